package catalogstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ListPageRecords returns the records of all pages of a market, in the encoding that SavePageRecord received.
func (r *Repository) ListPageRecords(ctx context.Context, marketID int64) ([]string, error) {
	records, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT record FROM page_records WHERE shop_id = ?`, marketID)
	return records, db.WrapError(err, "list page records of market %d", marketID)
}

// SavePageRecord inserts or replaces the encoded record that a crawl keeps of a page.
func (r *Repository) SavePageRecord(ctx context.Context, lease db.Lease, marketID int64, pageURL, record string) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := redactTexts(ctx, tx.Session, &record); err != nil {
			return err
		}

		return tx.Exec(ctx, `INSERT INTO page_records (shop_id, url, record) VALUES (?, ?, ?)
			ON CONFLICT (shop_id, url) DO UPDATE SET record = excluded.record`, marketID, pageURL, record)
	})

	return db.WrapError(err, "save record of page %q", pageURL)
}

// DeletePageRecords deletes the records of some pages of a market.
func (r *Repository) DeletePageRecords(ctx context.Context, marketID int64, pageURLs []string) error {
	for batch := range slices.Chunk(pageURLs, maxBatchRowCount) {
		_, err := r.db.WriteOne(ctx, `DELETE FROM page_records WHERE shop_id = ? AND url {in texts}`, marketID, db.EncodeList(r.db.Session, batch))
		if err != nil {
			return fmt.Errorf("delete %d page records of market %d: %w", len(batch), marketID, err)
		}
	}

	return nil
}
