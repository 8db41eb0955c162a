package catalogstore

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const quarantineColumns = `market_id, result_id, crawled_at, anomaly, description, requires_decision, rejected_at, summary`

// QuarantinedCrawl is a quarantine with the observations that accepting it applies. The bitmaps contain product numbers.
type QuarantinedCrawl struct {
	model.Quarantine
	Result QuarantinedResult

	Affected *roaring.Bitmap // show the anomaly
	Seen     *roaring.Bitmap
	Delisted *roaring.Bitmap
	New      *roaring.Bitmap // had no offers in any market, and must still have none

	// Offers is not set by GetQuarantinedCrawl; see GetQuarantinedOffers.
	Offers map[uint32]ObservedOffers
}

// QuarantinedResult holds the remaining effects of a quarantined crawl. The JSON names are a storage format.
type QuarantinedResult struct {
	Outcome         model.CrawlOutcome `json:"outcome"`
	Reason          string             `json:"reason"`
	Currency        model.Currency     `json:"currency"`
	IdentityChanges []IdentityChange   `json:"identity_changes"`
}

// ObservedOffers contains the variants of a new or changed product.
type ObservedOffers struct {
	ProductID   string
	ProductURL  string // set only in a further market
	Fingerprint uint64
	Variants    []model.Variant
}

// QuarantineUpdate is the effect of a crawl on its market's quarantine. The zero value changes nothing.
type QuarantineUpdate struct {
	Replacement *QuarantinedCrawl
	// Remaining replaces the affected products of a quarantine whose result is superseded. If it is empty, the quarantine ends.
	Remaining *roaring.Bitmap
	// Accepted is the crawl whose result the commit applies, which may precede the last one. Its log entry is updated.
	Accepted *model.Crawl
}

func updateQuarantine(ctx context.Context, tx db.Tx, marketID int64, update QuarantineUpdate) error {
	if crawl := update.Accepted; crawl != nil {
		err := tx.Exec(ctx, `UPDATE crawls SET outcome = ?, reason = ?, quarantined = 0 WHERE shop_id = ? AND started_at = ?`,
			string(crawl.Outcome), crawl.Reason, marketID, db.EncodeTime(crawl.StartedAt))
		if err != nil {
			return err
		}
	}

	switch {
	case update.Replacement != nil:
		return replaceQuarantinedCrawl(ctx, tx, update.Replacement)
	case update.Remaining == nil:
		return nil
	case update.Remaining.IsEmpty():
		return deleteQuarantine(ctx, tx, marketID)
	}

	if err := tx.Exec(ctx, `DELETE FROM quarantined_offers WHERE market_id = ?`, marketID); err != nil {
		return err
	}

	return tx.Exec(ctx, `UPDATE quarantined_crawls SET affected_products = ? WHERE market_id = ?`, db.EncodeBitmap(update.Remaining), marketID)
}

func deleteQuarantine(ctx context.Context, tx db.Tx, marketID int64) error {
	return tx.Exec(ctx, `DELETE FROM quarantined_crawls WHERE market_id = ?`, marketID)
}

func replaceQuarantinedCrawl(ctx context.Context, tx db.Tx, crawl *QuarantinedCrawl) error {
	summary, err := db.EncodeJSON(crawl.QuarantineSummary)
	if err != nil {
		return err
	}

	result, err := db.EncodeJSON(crawl.Result)
	if err != nil {
		return err
	}

	if err := deleteQuarantine(ctx, tx, crawl.MarketID); err != nil {
		return err
	}

	err = tx.Exec(ctx, `INSERT INTO quarantined_crawls (`+quarantineColumns+`,
		affected_products, seen_products, delisted_products, new_products, result) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)`,
		crawl.MarketID, crawl.ResultID, db.EncodeTime(crawl.CrawledAt), crawl.Anomaly, crawl.Description,
		db.EncodeBool(crawl.RequiresDecision), db.EncodeTime(crawl.RejectedAt), summary,
		db.EncodeBitmap(crawl.Affected), db.EncodeBitmap(crawl.Seen), db.EncodeBitmap(crawl.Delisted), db.EncodeBitmap(crawl.New), result)
	if err != nil {
		return err
	}

	return insertQuarantinedOffers(ctx, tx, crawl)
}

func insertQuarantinedOffers(ctx context.Context, tx db.Tx, crawl *QuarantinedCrawl) error {
	const statement = `INSERT INTO quarantined_offers (product, market_id, id, fingerprint, url, offers) VALUES {rows}`

	for batch := range slices.Chunk(slices.Sorted(maps.Keys(crawl.Offers)), maxBatchRowCount) {
		var values []any

		for _, number := range batch {
			observed := crawl.Offers[number]
			offers := model.AppendInitialOffers(nil, observed.Variants, crawl.CrawledAt)
			values = append(values, int64(number), crawl.MarketID, observed.ProductID,
				int64(observed.Fingerprint), observed.ProductURL, encodeOffers(offers))
		}

		if err := tx.InsertRows(ctx, statement, 6, values); err != nil {
			return err
		}
	}

	return nil
}

func listQuarantineScanTargets(quarantine *model.Quarantine) []any {
	return []any{
		&quarantine.MarketID, &quarantine.ResultID, db.ScanIntoTime(&quarantine.CrawledAt), &quarantine.Anomaly, &quarantine.Description,
		&quarantine.RequiresDecision, db.ScanIntoTime(&quarantine.RejectedAt), db.ScanIntoJSON(&quarantine.QuarantineSummary),
	}
}

// GetQuarantinedCrawl returns the quarantined crawl of a market, or db.ErrNotFound.
func (r *Repository) GetQuarantinedCrawl(ctx context.Context, marketID int64) (*QuarantinedCrawl, error) {
	crawl := new(QuarantinedCrawl)
	targets := append(listQuarantineScanTargets(&crawl.Quarantine), db.ScanIntoBitmap(&crawl.Affected), db.ScanIntoBitmap(&crawl.Seen),
		db.ScanIntoBitmap(&crawl.Delisted), db.ScanIntoBitmap(&crawl.New), db.ScanIntoJSON(&crawl.Result))

	err := r.db.QueryRow(ctx, `SELECT `+quarantineColumns+`, affected_products, seen_products, delisted_products, new_products, result
		FROM quarantined_crawls WHERE market_id = ?`, marketID).Scan(targets...)
	if err != nil {
		return nil, db.WrapError(err, "get quarantined crawl of market %d", marketID)
	}

	return crawl, nil
}

// GetQuarantinedOffers returns the observed offers of a market's quarantined crawl, by product number.
func (r *Repository) GetQuarantinedOffers(ctx context.Context, marketID int64) (map[uint32]ObservedOffers, error) {
	observedByProduct := map[uint32]ObservedOffers{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var number uint32
		var fingerprint int64
		var observed ObservedOffers
		var offers []model.Offer

		if err := row.Scan(&number, &observed.ProductID, &fingerprint, &observed.ProductURL, scanIntoOffers(&offers)); err != nil {
			return err
		}

		observed.Fingerprint = uint64(fingerprint)
		for i := range offers {
			observed.Variants = append(observed.Variants, offers[i].Variant)
		}

		observedByProduct[number] = observed
		return nil
	}, `SELECT product, id, fingerprint, url, offers FROM quarantined_offers WHERE market_id = ?`, marketID)

	return observedByProduct, db.WrapError(err, "get quarantined offers of market %d", marketID)
}

// ListQuarantines returns the quarantines of some markets, in no particular order.
func (r *Repository) ListQuarantines(ctx context.Context, marketIDs []int64) ([]model.Quarantine, error) {
	quarantines, err := db.Collect(ctx, r.db.Session, func(row db.Scanner) (model.Quarantine, error) {
		var quarantine model.Quarantine
		err := row.Scan(listQuarantineScanTargets(&quarantine)...)

		return quarantine, err
	}, `SELECT `+quarantineColumns+` FROM quarantined_crawls WHERE market_id {in numbers}`,
		db.EncodeList(r.db.Session, marketIDs))

	return quarantines, db.WrapError(err, "list quarantines of %d markets", len(marketIDs))
}

// GetQuarantineStatuses returns the status of every quarantine, by market id.
func (r *Repository) GetQuarantineStatuses(ctx context.Context) (map[int64]model.QuarantineStatus, error) {
	statuses := map[int64]model.QuarantineStatus{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var quarantine model.Quarantine
		if err := row.Scan(&quarantine.MarketID, &quarantine.RequiresDecision, db.ScanIntoTime(&quarantine.RejectedAt)); err != nil {
			return err
		}

		statuses[quarantine.MarketID] = quarantine.GetStatus()
		return nil
	}, `SELECT market_id, requires_decision, rejected_at FROM quarantined_crawls`)

	return statuses, db.WrapError(err, "get quarantine statuses")
}

// SetQuarantineRejectedAt rejects a market's quarantined result, or lifts the rejection if rejectedAt is zero.
func (r *Repository) SetQuarantineRejectedAt(ctx context.Context, lease db.Lease, marketID int64, rejectedAt time.Time) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		return tx.Exec(ctx, `UPDATE quarantined_crawls SET rejected_at = ? WHERE market_id = ?`, db.EncodeTime(rejectedAt), marketID)
	})

	return db.WrapError(err, "set rejection time of market %d to %v", marketID, rejectedAt)
}

// DeleteQuarantine discards a market's quarantined result.
func (r *Repository) DeleteQuarantine(ctx context.Context, lease db.Lease, marketID int64) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error { return deleteQuarantine(ctx, tx, marketID) })
	return db.WrapError(err, "delete quarantine of market %d", marketID)
}
