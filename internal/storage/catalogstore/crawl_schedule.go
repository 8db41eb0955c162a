package catalogstore

import (
	"context"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// schedulePositionKey is the name of the setting that GetSchedulePosition returns. It is not a consumer cursor,
// which would keep the change log from being pruned while no scheduler runs.
const schedulePositionKey = "schedule_position"

// ScheduledCrawl is the next crawl of a shop.
type ScheduledCrawl struct {
	Shop           string
	DueAt          time.Time // zero for never
	RateLimitGroup string    // empty if unknown
}

// ScheduleCrawls stores when shops are due. It writes only rows that differ, and skips deleted and removed shops.
func (r *Repository) ScheduleCrawls(ctx context.Context, crawls []ScheduledCrawl) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		for _, crawl := range crawls {
			if err := saveScheduledCrawl(ctx, tx, crawl); err != nil {
				return err
			}
		}

		return nil
	})

	return db.WrapError(err, "schedule %d crawls", len(crawls))
}

func saveScheduledCrawl(ctx context.Context, tx db.Tx, crawl ScheduledCrawl) error {
	if crawl.DueAt.IsZero() {
		return tx.Exec(ctx, `DELETE FROM scheduled_crawls WHERE shop = ?`, crawl.Shop)
	}

	return tx.Exec(ctx, `INSERT INTO scheduled_crawls (shop, due_at, rate_limit_group)
		SELECT name, CAST(? AS BIGINT), CAST(? AS TEXT) FROM shops WHERE name = ? AND removed_at = 0
		ON CONFLICT (shop) DO UPDATE SET due_at = excluded.due_at, rate_limit_group = excluded.rate_limit_group
		WHERE scheduled_crawls.due_at <> excluded.due_at OR scheduled_crawls.rate_limit_group <> excluded.rate_limit_group`,
		db.EncodeTime(crawl.DueAt), crawl.RateLimitGroup, crawl.Shop)
}

// GetSchedulePosition returns the position of the last change that the stored due times reflect, or 0.
func (r *Repository) GetSchedulePosition(ctx context.Context) (int64, error) {
	position, err := db.QueryValue[int64](ctx, r.db.Session,
		`SELECT coalesce(max(CAST(value AS BIGINT)), 0) FROM settings WHERE name = ?`, schedulePositionKey)

	return position, db.WrapError(err, "get schedule position")
}

// SaveSchedulePosition sets the result of GetSchedulePosition.
func (r *Repository) SaveSchedulePosition(ctx context.Context, position int64) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		return tx.SaveSetting(ctx, schedulePositionKey, strconv.FormatInt(position, 10))
	})

	return db.WrapError(err, "save schedule position %d", position)
}

// ListDueShops returns the names of at most limit due shops, the longest overdue first. It includes at most
// maxPerGroup shops of each rate limit group, and at most maxWithoutGroup shops whose group is unknown.
func (r *Repository) ListDueShops(ctx context.Context, limit, maxPerGroup, maxWithoutGroup int) ([]string, error) {
	const query = `SELECT shop FROM (
			SELECT shop, due_at, rate_limit_group, row_number() OVER (PARTITION BY rate_limit_group ORDER BY due_at, shop) AS rank_in_group
			FROM scheduled_crawls WHERE due_at <= ?
		) AS due
		WHERE rate_limit_group <> '' AND rank_in_group <= ? OR rate_limit_group = '' AND rank_in_group <= ?
		ORDER BY due_at, shop LIMIT ?`

	shopNames, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], query, db.EncodeTime(r.db.Now()), maxPerGroup, maxWithoutGroup, limit)
	return shopNames, db.WrapError(err, "list up to %d due shops", limit)
}
