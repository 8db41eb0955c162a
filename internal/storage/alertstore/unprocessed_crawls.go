package alertstore

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// UnprocessedCrawl describes the crawls of one market of a shop whose changes were not yet converted to events.
type UnprocessedCrawl struct {
	ShopID       int64
	MarketID     int64
	After, Until time.Time       // bound the crawls' start times; After is zero for a shop that was never processed
	WasComplete  bool            // there was a complete crawl by After
	IsComplete   bool            // there was a complete crawl by Until
	Products     *roaring.Bitmap // the changed products
	// UnconfirmedProducts have a price that is implausible unless it lasts. CreateEvents stores them for the next crawl.
	UnconfirmedProducts *roaring.Bitmap
}

// ListUnprocessedCrawls returns the shops that were crawled after position in the change log, and the latest position.
func (r *Repository) ListUnprocessedCrawls(ctx context.Context, position int64) ([]UnprocessedCrawl, int64, error) {
	const query = `SELECT coalesce(s.parent_id, s.id), s.id, c.processed_until, s.last_success_at, coalesce(c.is_complete, 0),
			s.last_crawl_outcome, s.last_crawl_quarantined, c.unconfirmed_products
		FROM shops s LEFT JOIN alert_checkpoints c ON c.shop_id = s.id
		WHERE (s.id {in numbers} OR s.parent_id {in numbers}) AND s.last_success_at > coalesce(c.processed_until, 0) ORDER BY s.id`

	var crawls []UnprocessedCrawl
	var latestPosition int64

	// One snapshot ensures that the changed products include every crawl that the shop's row reflects.
	err := r.db.Read(ctx, func(snapshot db.Session) error {
		productsByShop, lastPosition, err := queryChangedProducts(ctx, snapshot, position)
		if err != nil {
			return err
		}

		latestPosition = lastPosition
		shopIDs := db.EncodeList(snapshot, slices.Collect(maps.Keys(productsByShop)))

		crawls, err = db.Collect(ctx, snapshot, scanUnprocessedCrawl, query, shopIDs, shopIDs)
		for i := range crawls {
			crawls[i].Products = productsByShop[crawls[i].ShopID]
		}

		return err
	})

	return crawls, latestPosition, db.WrapError(err, "list unprocessed crawls after position %d", position)
}

// queryChangedProducts returns the changed products of each shop with an entry after position, and the last position.
// Unlike db.DrainChanges, it groups by shop and tolerates pruned entries.
func queryChangedProducts(ctx context.Context, session db.Session, position int64) (map[int64]*roaring.Bitmap, int64, error) {
	productsByShop := map[int64]*roaring.Bitmap{}
	lastPosition := position

	err := session.Each(ctx, func(row db.Scanner) error {
		change, err := db.ScanChange(row)
		if err != nil {
			return err
		}

		lastPosition = change.Position

		if productsByShop[change.ShopID] == nil {
			productsByShop[change.ShopID] = roaring.New()
		}

		if change.Kind == db.ProductsChanged {
			productsByShop[change.ShopID].Or(change.Products)
		}

		return nil
	}, `SELECT position, kind, shop_id, products FROM changes WHERE position > ? ORDER BY position`, position)

	return productsByShop, lastPosition, err
}

func scanUnprocessedCrawl(row db.Scanner) (UnprocessedCrawl, error) {
	var crawl UnprocessedCrawl
	var lastCrawl model.Crawl

	err := row.Scan(&crawl.ShopID, &crawl.MarketID, db.ScanIntoTime(&crawl.After), db.ScanIntoTime(&crawl.Until), &crawl.WasComplete,
		&lastCrawl.Outcome, &lastCrawl.Quarantined, db.ScanIntoBitmap(&crawl.UnconfirmedProducts))

	isLastComplete := lastCrawl.Outcome == model.CrawlComplete && !lastCrawl.Quarantined
	crawl.IsComplete = crawl.WasComplete || isLastComplete

	return crawl, err
}

// advanceCheckpoint marks crawl as processed. It reports false if that was already done, or if the shop was deleted.
func advanceCheckpoint(ctx context.Context, tx db.Tx, crawl UnprocessedCrawl) (bool, error) {
	rowCount, err := tx.ExecCount(ctx, `INSERT INTO alert_checkpoints (shop_id, processed_until, is_complete, unconfirmed_products)
		SELECT id, ?, ?, ? FROM shops WHERE id = ?
		ON CONFLICT (shop_id) DO UPDATE SET processed_until = excluded.processed_until, is_complete = excluded.is_complete,
			unconfirmed_products = excluded.unconfirmed_products
		WHERE alert_checkpoints.processed_until < excluded.processed_until`,
		db.EncodeTime(crawl.Until), db.EncodeBool(crawl.IsComplete), db.EncodeBitmap(crawl.UnconfirmedProducts), crawl.MarketID)

	return rowCount > 0, err
}
