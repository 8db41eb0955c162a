package crawl

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/shopwren/shopwren/internal/catalog/platform/sitemap"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// loadPageRecords returns the decoded records of all pages of a market.
func loadPageRecords(ctx context.Context, store pageStore, marketID int64) ([]sitemap.PageRecord, error) {
	encodedRecords, err := store.ListPageRecords(ctx, marketID)
	if err != nil {
		return nil, err
	}

	records := make([]sitemap.PageRecord, len(encodedRecords))
	for i, encoded := range encodedRecords {
		if err := json.Unmarshal([]byte(encoded), &records[i]); err != nil {
			return nil, fmt.Errorf("decode page record of market %d: %w", marketID, err)
		}

		encodedRecords[i] = "" // so that a large shop does not hold both forms in memory
	}

	return records, nil
}

// savePageRecord stores record as JSON.
func savePageRecord(ctx context.Context, store pageStore, lease db.Lease, marketID int64, record sitemap.PageRecord) error {
	encoded, err := db.EncodeJSON(record)
	if err != nil {
		return fmt.Errorf("encode record of page %q: %w", record.URL, err)
	}

	return store.SavePageRecord(ctx, lease, marketID, record.URL, encoded)
}
