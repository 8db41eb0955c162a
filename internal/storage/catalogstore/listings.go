package catalogstore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// LoadDepth selects the fields of a listing that are loaded.
type LoadDepth int

// The load depths.
const (
	// WithoutDescription loads all fields except the description.
	WithoutDescription LoadDepth = iota
	// WithDescription loads all fields.
	WithDescription
	// WithoutDetails loads the id, title, offers and facts, but no matches.
	WithoutDetails
)

// ListListings returns those of the products that still exist, in the order of numbers.
// Check Shop.IsPublic and Listed before showing one.
func (r *Repository) ListListings(ctx context.Context, numbers []uint32, depth LoadDepth) ([]*model.Listing, error) {
	listings, err := newListingLoader(r.db, depth).loadByNumbers(ctx, numbers)
	if err != nil {
		return nil, fmt.Errorf("list %d listings: %w", len(numbers), err)
	}

	indexByNumber := make(map[uint32]int, len(numbers))
	for i, number := range numbers {
		indexByNumber[number] = i
	}

	slices.SortFunc(listings, func(a, b *model.Listing) int { return indexByNumber[a.Number] - indexByNumber[b.Number] })
	return listings, nil
}

// GetListing returns a product by its shop's name and its platform id, or db.ErrNotFound.
func (r *Repository) GetListing(ctx context.Context, shopName, productID string) (*model.Listing, error) {
	loader := newListingLoader(r.db, WithDescription)

	listings, err := loader.loadWhere(ctx, `WHERE p.shop_id = (SELECT id FROM shops WHERE name = ? AND removed_at = 0) AND p.id = ?`, shopName, productID)
	if err == nil && len(listings) == 0 {
		err = db.ErrNotFound
	}

	if err != nil {
		return nil, fmt.Errorf("get product %q of shop %q: %w", productID, shopName, err)
	}

	return listings[0], nil
}

// ForEachListingBatch calls visit with batches of products in ascending number order, in constant memory. A nil bitmap
// selects all products. The function visit may use the database, and its error is returned unchanged.
func (r *Repository) ForEachListingBatch(
	ctx context.Context, products *roaring.Bitmap, depth LoadDepth, visit func(batch []*model.Listing) error,
) error {
	return newListingLoader(r.db, depth).forEachBatch(ctx, products, visit)
}

func (l *listingLoader) forEachBatch(ctx context.Context, products *roaring.Bitmap, visit func(batch []*model.Listing) error) error {
	l.limitsBatchBytes = true

	var lastNumber uint32
	for {
		batch, err := l.loadNextBatch(ctx, products, lastNumber)
		if err != nil {
			return fmt.Errorf("load listings after product %d: %w", lastNumber, err)
		}

		if len(batch) == 0 {
			return nil
		}

		lastNumber = batch[len(batch)-1].Number
		if err := visit(batch); err != nil {
			return err
		}
	}
}

// encodeListingNumbers returns the product numbers of listings as the argument for {in numbers}.
func encodeListingNumbers(session db.Session, listings []*model.Listing) any {
	numbers := make([]uint32, len(listings))
	for i, listing := range listings {
		numbers[i] = listing.Number
	}

	return db.EncodeList(session, numbers)
}

// ListProductsByURLSuffix returns the products of a shop whose URL ends with suffix, apart from trailing slashes.
func (r *Repository) ListProductsByURLSuffix(ctx context.Context, shopID int64, suffix string) (*roaring.Bitmap, error) {
	pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(suffix)

	products, err := queryProductSet(ctx, r.db.Session, `SELECT number FROM products WHERE shop_id = ? AND rtrim(url, '/') LIKE ? ESCAPE '!'`,
		shopID, pattern)

	return products, db.WrapError(err, "list products of shop %d whose URL ends with %q", shopID, suffix)
}
