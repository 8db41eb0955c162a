package catalogstore

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// CacheEntry is the validator of a response, and what a crawl has read from it.
type CacheEntry struct {
	Key       int64
	Validator httpcache.Validator
	Content   string
}

// GetCacheEntry returns an entry of a market, or the zero value if there is none.
func (r *Repository) GetCacheEntry(ctx context.Context, marketID, key int64) (CacheEntry, error) {
	entry := CacheEntry{Key: key}

	err := r.db.QueryRow(ctx, `SELECT validator, content FROM cache_entries WHERE shop_id = ? AND request_hash = ?`, marketID, key).
		Scan(db.ScanIntoJSON(&entry.Validator), &entry.Content)
	if errors.Is(err, db.ErrNotFound) {
		return CacheEntry{}, nil
	}

	return entry, db.WrapError(err, "get cache entry %d of market %d", key, marketID)
}

// SaveCacheEntries replaces entries of a market, and deletes its entries that were fetched before pruneBefore.
// An entry without a validator or with an erased value is deleted instead.
func (r *Repository) SaveCacheEntries(
	ctx context.Context, lease db.Lease, marketID int64, entries []CacheEntry, pruneBefore time.Time,
) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		redactor, err := assessmentstore.QueryRedactor(ctx, tx.Session)
		if err != nil {
			return err
		}

		for _, entry := range entries {
			text := entry.Validator.ETag + "\n" + entry.Content
			if redactor.RedactText(text) != text {
				entry.Validator = httpcache.Validator{}
			}

			if err := saveCacheEntry(ctx, tx, marketID, entry); err != nil {
				return err
			}
		}

		return tx.Exec(ctx, `DELETE FROM cache_entries WHERE shop_id = ? AND fetched_at < ?`, marketID, db.EncodeTime(pruneBefore))
	})

	return db.WrapError(err, "save %d cache entries of market %d", len(entries), marketID)
}

func saveCacheEntry(ctx context.Context, tx db.Tx, marketID int64, entry CacheEntry) error {
	if entry.Validator.IsZero() {
		return tx.Exec(ctx, `DELETE FROM cache_entries WHERE shop_id = ? AND request_hash = ?`, marketID, entry.Key)
	}

	validator, err := db.EncodeJSON(entry.Validator)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `INSERT INTO cache_entries (shop_id, request_hash, fetched_at, validator, content) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (shop_id, request_hash) DO UPDATE SET fetched_at = excluded.fetched_at, validator = excluded.validator, content = excluded.content`,
		marketID, entry.Key, db.EncodeTime(entry.Validator.FetchedAt), validator, entry.Content)
}
