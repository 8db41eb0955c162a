package catalogstore

import (
	"context"
	"iter"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
)

// ListingSetVisitor receives a set of products, and the listings of those that exist, in ascending number order.
type ListingSetVisitor func(products *roaring.Bitmap, listings []*model.Listing) error

// ScanListings is like ForEachListingBatch, but reuses memory: the listings and their Offers are valid only during the
// call of visit. The strings and pointers in them stay valid.
func (r *Repository) ScanListings(
	ctx context.Context, products *roaring.Bitmap, depth LoadDepth, visit func(batch []*model.Listing) error,
) error {
	loader := newListingLoader(r.db, depth)

	return loader.forEachBatch(ctx, products, func(batch []*model.Listing) error {
		defer loader.buffer.reset()
		return visit(batch)
	})
}

// ScanListingRanges is like ScanListings, but divides products, including the deleted ones, into consecutive ranges.
// Each range except the last has at least minOfferCount offers.
func (r *Repository) ScanListingRanges(
	ctx context.Context, products *roaring.Bitmap, depth LoadDepth, minOfferCount int, visit ListingSetVisitor,
) error {
	loader := newListingLoader(r.db, depth)
	remaining := products.Clone()

	var listings []*model.Listing
	offerCount := 0

	err := loader.forEachBatch(ctx, products, func(batch []*model.Listing) error {
		listings = append(listings, batch...)
		for _, listing := range batch {
			offerCount += len(listing.Offers)
		}

		if offerCount < minOfferCount {
			return nil
		}

		numbers := remaining.Clone()
		remaining.RemoveRange(0, uint64(batch[len(batch)-1].Number)+1)
		numbers.AndNot(remaining)

		err := visit(numbers, listings)
		listings = nil
		offerCount = 0
		loader.buffer.reset()

		return err
	})
	if err != nil || remaining.IsEmpty() {
		return err
	}

	return visit(remaining, listings)
}

// ScanListingSets is like ScanListings, but calls visit once for each of productSets. It loads each shop only once.
func (r *Repository) ScanListingSets(
	ctx context.Context, productSets iter.Seq[*roaring.Bitmap], depth LoadDepth, visit ListingSetVisitor,
) error {
	loader := newListingLoader(r.db, depth)

	for products := range productSets {
		listings := make([]*model.Listing, 0, products.GetCardinality())

		err := loader.forEachBatch(ctx, products, func(batch []*model.Listing) error {
			listings = append(listings, batch...)
			return nil
		})
		if err != nil {
			return err
		}

		if err := visit(products, listings); err != nil {
			return err
		}

		loader.buffer.reset()
	}

	return nil
}
