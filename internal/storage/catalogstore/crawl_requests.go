package catalogstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// CreateCrawlRequest stores the request for a crawl of a shop. It keeps an earlier request, and skips an unknown or removed shop.
func (r *Repository) CreateCrawlRequest(ctx context.Context, shopName string) error {
	_, err := r.db.WriteWork(ctx, `INSERT INTO crawl_requests (shop, requested_at)
		SELECT name, CAST(? AS BIGINT) FROM shops WHERE name = ? AND removed_at = 0 ON CONFLICT DO NOTHING`, db.EncodeTime(r.db.Now()), shopName)

	return db.WrapError(err, "request crawl of shop %q", shopName)
}

// GetCrawlRequestTime returns when a crawl of a shop was requested, or db.ErrNotFound.
func (r *Repository) GetCrawlRequestTime(ctx context.Context, shopName string) (time.Time, error) {
	var requestedAt time.Time
	err := r.db.QueryRow(ctx, `SELECT requested_at FROM crawl_requests WHERE shop = ?`, shopName).Scan(db.ScanIntoTime(&requestedAt))

	return requestedAt, db.WrapError(err, "get crawl request of shop %q", shopName)
}

// ListRequestedShops returns the names of at most limit shops with a crawl request, the oldest first.
func (r *Repository) ListRequestedShops(ctx context.Context, limit int) ([]string, error) {
	shopNames, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT shop FROM crawl_requests ORDER BY requested_at, shop LIMIT ?`, limit)
	return shopNames, db.WrapError(err, "list up to %d crawl requests", limit)
}

// DeleteCrawlRequest deletes the crawl request of a shop, if there is one.
func (r *Repository) DeleteCrawlRequest(ctx context.Context, shopName string) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM crawl_requests WHERE shop = ?`, shopName)
	return db.WrapError(err, "delete crawl request of shop %q", shopName)
}
