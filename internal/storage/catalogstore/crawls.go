package catalogstore

import (
	"cmp"
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// CrawlCommit is the whole effect of a crawl on the stored state of one market of a shop.
type CrawlCommit struct {
	ShopID     int64
	MarketID   int64            // 0 means ShopID, the original market
	CrawlState model.CrawlState // its LastCrawl is this crawl
	Updates    []OfferUpdate
	Seen       *roaring.Bitmap // the products whose stored offers, after Updates, equal what the shop showed; may be nil
	Missing    *roaring.Bitmap // the new result of ListMissingProducts; nil keeps the previous one

	IdentityChanges []IdentityChange
	Quarantine      QuarantineUpdate
}

// CommitCrawl applies a crawl in one transaction, so that a crash leaves all of it or nothing.
func (r *Repository) CommitCrawl(ctx context.Context, lease db.Lease, commit CrawlCommit) error {
	commit.MarketID = cmp.Or(commit.MarketID, commit.ShopID)
	furtherMarketID := getFurtherMarketID(&model.Shop{ID: commit.ShopID, MarketID: commit.MarketID})

	changedProducts := roaring.New()
	delistedProducts := roaring.New()

	for _, update := range commit.Updates {
		changedProducts.Add(update.Product)
		if !hasListedOffer(update.Offers) {
			delistedProducts.Add(update.Product)
		}
	}

	for _, change := range commit.IdentityChanges {
		changedProducts.Add(change.Product)
		if change.Replacement != 0 {
			changedProducts.Add(change.Replacement)
		}
	}

	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := applyIdentityChanges(ctx, tx, commit.ShopID, commit.IdentityChanges); err != nil {
			return err
		}

		if err := updateOffers(ctx, tx, furtherMarketID, commit.Updates); err != nil {
			return err
		}

		if commit.Seen != nil {
			startedAt := cmp.Or(commit.Quarantine.Accepted, &commit.CrawlState.LastCrawl).StartedAt
			if err := recordObservation(ctx, tx, commit.MarketID, startedAt, commit.Seen, delistedProducts); err != nil {
				return err
			}
		}

		if err := recordCrawl(ctx, tx, commit); err != nil {
			return err
		}

		if err := updateQuarantine(ctx, tx, commit.MarketID, commit.Quarantine); err != nil {
			return err
		}

		if err := tx.AppendChange(ctx, db.ProductsChanged, commit.ShopID, changedProducts); err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.ShopChanged, commit.ShopID, nil)
	})

	return db.WrapError(err, "commit crawl of shop %d", commit.ShopID)
}

func recordCrawl(ctx context.Context, tx db.Tx, commit CrawlCommit) error {
	if err := saveCrawlState(ctx, tx, commit.MarketID, commit.CrawlState); err != nil {
		return err
	}

	if commit.Missing != nil {
		err := tx.Exec(ctx, `UPDATE shops SET missing_products = ? WHERE id = ?`, db.EncodeBitmap(commit.Missing), commit.MarketID)
		if err != nil {
			return err
		}
	}

	crawl := commit.CrawlState.LastCrawl

	return tx.Exec(ctx, `INSERT INTO crawls (shop_id, started_at, outcome, reason, quarantined, product_count, request_count)
		VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		commit.MarketID, db.EncodeTime(crawl.StartedAt), string(crawl.Outcome), crawl.Reason,
		db.EncodeBool(crawl.Quarantined), crawl.ProductCount, crawl.RequestCount)
}

func saveCrawlState(ctx context.Context, tx db.Tx, marketID int64, state model.CrawlState) error {
	if err := redactTexts(ctx, tx.Session, &state.Title, &state.Description); err != nil {
		return err
	}

	crawl := state.LastCrawl

	return tx.Exec(ctx, `UPDATE shops SET (`+crawlStateColumns+`) = (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?) WHERE id = ?`,
		state.Title, state.Description, state.Language, string(state.Currency), state.Country,
		state.StartURL, state.Platform, state.Adapter, state.CatalogRoot, string(state.UnlistedReason), state.MovedTo,
		db.EncodeTime(crawl.StartedAt), string(crawl.Outcome), crawl.Reason,
		db.EncodeBool(crawl.Quarantined), crawl.ProductCount, crawl.RequestCount,
		db.EncodeTime(state.LastSuccessAt), db.EncodeTime(state.HomepageFetchedAt),
		state.FailureCount, state.Anomaly, state.AnomalyCount, state.PartialCount,
		state.TemporaryRedirect.To, db.EncodeTime(state.TemporaryRedirect.Since), db.EncodeBool(state.IsRootPermanent),
		marketID)
}

// ListMissingProducts returns the listed products that the market's last complete crawl did not see.
func (r *Repository) ListMissingProducts(ctx context.Context, marketID int64) (*roaring.Bitmap, error) {
	var products *roaring.Bitmap
	err := r.db.QueryRow(ctx, `SELECT missing_products FROM shops WHERE id = ?`, marketID).Scan(db.ScanIntoBitmap(&products))

	return products, db.WrapError(err, "list missing products of market %d", marketID)
}

// ListCrawls returns a market's latest crawls, newest first.
func (r *Repository) ListCrawls(ctx context.Context, marketID int64, limit int) ([]model.Crawl, error) {
	crawls, err := db.Collect(ctx, r.db.Session, scanCrawl, `SELECT started_at, outcome, reason, quarantined, product_count, request_count
		FROM crawls WHERE shop_id = ? ORDER BY started_at DESC LIMIT ?`, marketID, limit)

	return crawls, db.WrapError(err, "list crawls of market %d", marketID)
}

// ListAppliedCrawls returns a market's crawls that stored prices and started in (after, until], oldest first.
func (r *Repository) ListAppliedCrawls(ctx context.Context, marketID int64, after, until time.Time) ([]model.Crawl, error) {
	crawls, err := db.Collect(ctx, r.db.Session, scanCrawl, `SELECT started_at, outcome, reason, quarantined, product_count, request_count
		FROM crawls WHERE shop_id = ? AND started_at > ? AND started_at <= ? AND quarantined = 0 AND outcome IN ('complete', 'partial')
		ORDER BY started_at`, marketID, db.EncodeTime(after), db.EncodeTime(until))

	return crawls, db.WrapError(err, "list applied crawls of market %d after %v", marketID, after)
}

func scanCrawl(row db.Scanner) (model.Crawl, error) {
	var crawl model.Crawl
	err := row.Scan(db.ScanIntoTime(&crawl.StartedAt), &crawl.Outcome, &crawl.Reason,
		&crawl.Quarantined, &crawl.ProductCount, &crawl.RequestCount)

	return crawl, err
}

// GetMeanCrawlIntervals returns, by market id, the mean time between the crawls that stored prices since a time.
// It omits markets with fewer than two such crawls.
func (r *Repository) GetMeanCrawlIntervals(ctx context.Context, marketIDs []int64, since time.Time) (map[int64]time.Duration, error) {
	const query = `SELECT shop_id, max(started_at) - min(started_at), count(*) - 1 FROM crawls
		WHERE shop_id {in numbers} AND started_at >= ? AND quarantined = 0 AND outcome IN ('complete', 'partial')
		GROUP BY shop_id HAVING count(*) > 1`

	intervals := map[int64]time.Duration{}
	err := r.db.Each(ctx, func(row db.Scanner) error {
		var marketID, spanMillis, intervalCount int64
		if err := row.Scan(&marketID, &spanMillis, &intervalCount); err != nil {
			return err
		}

		intervals[marketID] = time.Duration(spanMillis/intervalCount) * time.Millisecond
		return nil
	}, query, db.EncodeList(r.db.Session, marketIDs), db.EncodeTime(since))

	return intervals, db.WrapError(err, "get mean crawl intervals since %v", since)
}

// PruneCrawls deletes the records of crawls that started before a time. It keeps price history and observations.
func (r *Repository) PruneCrawls(ctx context.Context, before time.Time) error {
	// The condition on shop_id lets the query use the primary key instead of a full scan.
	_, err := r.db.WriteOne(ctx, `DELETE FROM crawls WHERE shop_id IN (SELECT id FROM shops) AND started_at < ?`, db.EncodeTime(before))
	return db.WrapError(err, "prune crawls before %v", before)
}
