package catalogstore

import (
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// LastSeen partitions a market's listed products by the time at which they were last seen, newest first.
type LastSeen []LastSeenGroup

// LastSeenGroup holds the products that were last seen in the same crawl.
type LastSeenGroup struct {
	At       time.Time
	Products *roaring.Bitmap
}

// LookupProduct returns when product was last seen. It returns zero if it is delisted or its first crawl is not committed.
func (l LastSeen) LookupProduct(product uint32) time.Time {
	for _, group := range l {
		if group.Products.Contains(product) {
			return group.At
		}
	}

	return time.Time{}
}

// ApplyToListing sets SeenAt of the listed offers of listing.
func (l LastSeen) ApplyToListing(listing *model.Listing) {
	updateOfferSeenAt(listing.Offers, l.LookupProduct(listing.Number))
}

// GetLastSeen returns the last-seen times of the products of some markets, by market id.
func (r *Repository) GetLastSeen(ctx context.Context, marketIDs []int64) (map[int64]LastSeen, error) {
	lastSeenByMarket, err := queryLastSeen(ctx, r.db.Session, marketIDs)
	return lastSeenByMarket, db.WrapError(err, "get last-seen times of %d markets", len(marketIDs))
}

func queryLastSeen(ctx context.Context, session db.Session, marketIDs []int64) (map[int64]LastSeen, error) {
	lastSeenByMarket := make(map[int64]LastSeen, len(marketIDs))

	err := session.Each(ctx, func(row db.Scanner) error {
		var marketID int64
		var group LastSeenGroup

		if err := row.Scan(&marketID, db.ScanIntoTime(&group.At), db.ScanIntoBitmap(&group.Products)); err != nil {
			return err
		}

		lastSeenByMarket[marketID] = append(lastSeenByMarket[marketID], group)
		return nil
	}, `SELECT shop_id, at, products FROM last_seen WHERE shop_id {in numbers} ORDER BY at DESC`, db.EncodeList(session, marketIDs))

	return lastSeenByMarket, err
}

// removeFromLastSeen removes products from all groups of a market.
func removeFromLastSeen(ctx context.Context, tx db.Tx, marketID int64, products *roaring.Bitmap) error {
	lastSeenByMarket, err := queryLastSeen(ctx, tx.Session, []int64{marketID})
	if err != nil {
		return err
	}

	for _, group := range lastSeenByMarket[marketID] {
		if !group.Products.Intersects(products) {
			continue
		}

		group.Products.AndNot(products)
		if err := saveLastSeenGroup(ctx, tx, marketID, group); err != nil {
			return err
		}
	}

	return nil
}

func saveLastSeenGroup(ctx context.Context, tx db.Tx, marketID int64, group LastSeenGroup) error {
	if group.Products.IsEmpty() {
		return tx.Exec(ctx, `DELETE FROM last_seen WHERE shop_id = ? AND at = ?`, marketID, db.EncodeTime(group.At))
	}

	return tx.Exec(ctx, `INSERT INTO last_seen (shop_id, at, products) VALUES (?, ?, ?)
		ON CONFLICT (shop_id, at) DO UPDATE SET products = excluded.products`,
		marketID, db.EncodeTime(group.At), db.EncodeBitmap(group.Products))
}
