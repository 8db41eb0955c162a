package match

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// batchLimits determine how a backlog is divided into batches.
type batchLimits struct {
	// offerCount is the number of offers after which a batch is resolved and saved. It bounds the memory.
	offerCount int
	// unsortedProductCount is the size up to which a backlog has too few batches to be worth sorting by maker.
	unsortedProductCount uint64
}

var defaultBatchLimits = batchLimits{offerCount: 12_000, unsortedProductCount: 10_000}

// backlogEntry is a changed product of a backlog that is sorted by maker.
type backlogEntry struct {
	maker      signature // 0 for a product that only leaves its group
	number     uint32
	offerCount int32
}

// matchBacklog resolves products in batches.
//
// In the order of their numbers, each batch loads, parses and rewrites most groups of its brands again, so the work for
// a product grows with the catalog. A large backlog is therefore read twice: in that order to learn the brands, which
// needs the titles of whole shops, and then maker by maker, so that a product and its candidates are in one batch.
func (p *matchPass) matchBacklog(ctx context.Context, products *roaring.Bitmap) error {
	if products.GetCardinality() <= p.limits.unsortedProductCount {
		return p.forEachBatch(ctx, products, func(numbers *roaring.Bitmap, listings []*model.Listing) error {
			return p.newBatch().matchProducts(ctx, numbers, listings)
		})
	}

	var entries []backlogEntry

	err := p.forEachBatch(ctx, products, func(numbers *roaring.Bitmap, listings []*model.Listing) error {
		batchEntries, err := p.newBatch().scanProducts(ctx, numbers, listings)
		entries = append(entries, batchEntries...)

		return err
	})
	if err != nil {
		return err
	}

	slices.SortFunc(entries, func(x, y backlogEntry) int {
		return cmp.Or(cmp.Compare(x.maker, y.maker), cmp.Compare(x.number, y.number))
	})

	matchMakers := func(numbers *roaring.Bitmap, listings []*model.Listing) error {
		// The titles of a few makers do not show whether their shop is a retailer.
		batch := p.newBatch()
		batch.brands.isInferenceDisabled = true

		return batch.matchProducts(ctx, numbers, listings)
	}

	return p.stores.Catalog.ScanListingSets(ctx, splitEntries(entries, p.limits.offerCount), catalogstore.WithoutDetails, matchMakers)
}

// forEachBatch calls visit with consecutive ranges of products, and the listings of those that exist.
func (p *matchPass) forEachBatch(ctx context.Context, products *roaring.Bitmap, visit catalogstore.ListingSetVisitor) error {
	return p.stores.Catalog.ScanListingRanges(ctx, products, catalogstore.WithoutDetails, p.limits.offerCount, visit)
}

// scanProducts saves the brands of listings, records the word usage of their shops, and returns an entry for each of
// numbers that changed. It resolves no product, so a pass that is interrupted afterward finds them all changed again.
func (b *matchBatch) scanProducts(ctx context.Context, numbers *roaring.Bitmap, listings []*model.Listing) ([]backlogEntry, error) {
	if err := b.addChangedProducts(ctx, numbers, listings, false); err != nil {
		return nil, err
	}

	entries := make([]backlogEntry, 0, b.changedProducts.GetCardinality())
	removedProducts := b.changedProducts.Clone()

	for _, product := range b.pendingProducts {
		entries = append(entries, backlogEntry{maker: product.hashMaker(), number: product.Number, offerCount: int32(product.OfferCount)})
		removedProducts.Remove(product.Number)
	}

	for number := range roaring.Values(removedProducts) {
		entries = append(entries, backlogEntry{number: number, offerCount: 1})
	}

	b.recordShopUsage()

	if len(b.brands.changed) == 0 {
		return entries, nil
	}

	brandBatch := b.newBatch()
	brandBatch.brands = b.brands

	return entries, brandBatch.save(ctx)
}

// hashMaker returns the high half of most keys of the product.
func (p *productRecord) hashMaker() signature {
	if p.hasWordKeys() {
		return hashText(p.brand.keyPrefix)
	}

	return hashText(p.getMakerPrefix())
}

// splitEntries yields the products of each batch of entries.
func splitEntries(entries []backlogEntry, maxOfferCount int) iter.Seq[*roaring.Bitmap] {
	return func(yield func(*roaring.Bitmap) bool) {
		for remaining := entries; len(remaining) > 0; {
			count := countBatchEntries(remaining, maxOfferCount)

			numbers := roaring.New()
			for _, entry := range remaining[:count] {
				numbers.Add(entry.number)
			}

			if !yield(numbers) {
				return
			}

			remaining = remaining[count:]
		}
	}
}

// countBatchEntries returns the number of leading entries that form a batch. It divides the products of one maker only
// if they have more than maxOfferCount offers.
func countBatchEntries(entries []backlogEntry, maxOfferCount int) int {
	var offerCount, makerStart int

	for index, entry := range entries {
		if entry.maker != entries[makerStart].maker {
			makerStart = index
		}

		if offerCount >= maxOfferCount {
			return cmp.Or(makerStart, index)
		}

		offerCount += int(entry.offerCount)
	}

	return len(entries)
}
