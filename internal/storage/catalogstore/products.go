package catalogstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ListProductNumbers returns all products of a shop, listed or not.
func (r *Repository) ListProductNumbers(ctx context.Context, shopID int64) (*roaring.Bitmap, error) {
	products, err := queryProductNumbers(ctx, r.db.Session, shopID)
	return products, db.WrapError(err, "list product numbers of shop %d", shopID)
}

func queryProductNumbers(ctx context.Context, session db.Session, shopID int64) (*roaring.Bitmap, error) {
	return queryProductSet(ctx, session, `SELECT number FROM products WHERE shop_id = ?`, shopID)
}

// queryProductSet runs a query whose single column is a product number.
func queryProductSet(ctx context.Context, session db.Session, query string, args ...any) (*roaring.Bitmap, error) {
	numbers, err := db.Collect(ctx, session, db.ScanOne[uint32], query, args...)
	return roaring.BitmapOf(numbers...), err
}

// encodeProductSet returns products as the argument for {in numbers}.
func encodeProductSet(session db.Session, products *roaring.Bitmap) any {
	return db.EncodeList(session, products.ToArray())
}

// GetOffersByProduct returns the stored offers of some products in a shop's original market, by product number.
// The caller holds the shop's lease.
func (r *Repository) GetOffersByProduct(ctx context.Context, shopID int64, products *roaring.Bitmap) (map[uint32][]model.Offer, error) {
	offersByProduct := make(map[uint32][]model.Offer, products.GetCardinality())
	if products.IsEmpty() {
		return offersByProduct, nil
	}

	lastSeenByShop, err := queryLastSeen(ctx, r.db.Session, []int64{shopID})
	if err != nil {
		return nil, fmt.Errorf("get last-seen times of shop %d: %w", shopID, err)
	}

	lastSeen := lastSeenByShop[shopID]
	err = r.db.Each(ctx, func(row db.Scanner) error {
		var number uint32
		var offers []model.Offer

		if err := row.Scan(&number, scanIntoOffers(&offers)); err != nil {
			return err
		}

		updateOfferSeenAt(offers, lastSeen.LookupProduct(number))
		offersByProduct[number] = offers

		return nil
	}, `SELECT number, offers FROM products WHERE number {in numbers}`, encodeProductSet(r.db.Session, products))

	return offersByProduct, db.WrapError(err, "get offers of shop %d", shopID)
}

// OfferUpdate replaces a product's offers, and adds the price intervals that the change closed.
type OfferUpdate struct {
	Product         uint32
	Fingerprint     uint64
	Offers          []model.Offer
	ClosedIntervals []model.PriceInterval

	// ID and URL are those of the product in a further market. They are empty for a product that was not observed.
	ID, URL string
}

// updateOffers applies updates to the market with furtherMarketID, or to the shop's original market if that is 0.
func updateOffers(ctx context.Context, tx db.Tx, furtherMarketID int64, updates []OfferUpdate) error {
	for batch := range slices.Chunk(updates, maxBatchRowCount) {
		var err error
		if furtherMarketID == 0 {
			err = updateOriginalOffers(ctx, tx, batch)
		} else {
			err = upsertMarketOffers(ctx, tx, furtherMarketID, batch)
		}

		if err != nil {
			return err
		}

		if err := insertPriceIntervals(ctx, tx, furtherMarketID, batch); err != nil {
			return err
		}
	}

	return nil
}

func updateOriginalOffers(ctx context.Context, tx db.Tx, updates []OfferUpdate) error {
	for _, update := range updates {
		isListed := hasListedOffer(update.Offers)

		err := tx.Exec(ctx, `UPDATE products SET offers = ?, listed = ?, fingerprint = ? WHERE number = ?`,
			encodeOffers(update.Offers), db.EncodeBool(isListed), int64(update.Fingerprint), int64(update.Product))
		if err != nil {
			return err
		}
	}

	return nil
}
