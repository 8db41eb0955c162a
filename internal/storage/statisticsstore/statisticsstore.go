// Package statisticsstore counts the rows of the logs by day, and stores the latest statistics.
package statisticsstore

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Repository runs this package's queries on one database.
type Repository struct{ db *db.DB }

// New returns a Repository on database.
func New(database *db.DB) *Repository { return &Repository{db: database} }

// DayCount is the number of events on one day in UTC.
type DayCount struct {
	Day                 time.Time
	Count, FailureCount int
}

// CountCrawls counts the crawls since a time. Those that read no product list are failures.
func (r *Repository) CountCrawls(ctx context.Context, since time.Time) ([]DayCount, error) {
	return r.countByDay(ctx, "crawls", since, `
		SELECT started_at / 86400000 * 86400000, count(*), count(*) FILTER (WHERE outcome IN ('failed', 'refused'))
		FROM crawls WHERE started_at >= ? GROUP BY 1`)
}

// CountRequests counts the crawler's requests since a time. Those that got a 429 or a server error are failures.
func (r *Repository) CountRequests(ctx context.Context, since time.Time) ([]DayCount, error) {
	return r.countByDay(ctx, "requests", since, `
		SELECT sent_at / 86400000 * 86400000, count(*), count(*) FILTER (WHERE status = 429 OR status >= 500)
		FROM request_log WHERE sent_at >= ? GROUP BY 1`)
}

// CountClicks counts the clicks from pages to shops since a time.
func (r *Repository) CountClicks(ctx context.Context, since time.Time) ([]DayCount, error) {
	return r.countByDay(ctx, "clicks", since, `SELECT day, CAST(sum(click_count) AS BIGINT), 0 FROM shop_clicks WHERE day >= ? GROUP BY 1`)
}

func (r *Repository) countByDay(ctx context.Context, subject string, since time.Time, query string) ([]DayCount, error) {
	scanCount := func(row db.Scanner) (DayCount, error) {
		var count DayCount

		err := row.Scan(db.ScanIntoTime(&count.Day), &count.Count, &count.FailureCount)

		return count, err
	}

	counts, err := db.Collect(ctx, r.db.Session, scanCount, query, db.EncodeTime(since))

	return counts, db.WrapError(err, "count %s since %v", subject, since)
}

// LoadStatistics decodes what SaveStatistics stored under name into target, which is unchanged if there is none.
func (r *Repository) LoadStatistics(ctx context.Context, name string, target any) error {
	encoded, err := r.db.GetSetting(ctx, "statistics "+name)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}

	if err == nil {
		err = db.ScanIntoJSON(target).Scan(encoded)
	}

	return db.WrapError(err, "load %s statistics", name)
}

// SaveStatistics stores value under name.
func (r *Repository) SaveStatistics(ctx context.Context, name string, value any) error {
	encoded, err := db.EncodeJSON(value)
	if err == nil {
		err = r.db.Write(ctx, func(tx db.Tx) error { return tx.SaveSetting(ctx, "statistics "+name, encoded) })
	}

	return db.WrapError(err, "save %s statistics", name)
}
