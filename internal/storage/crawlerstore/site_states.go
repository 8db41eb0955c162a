package crawlerstore

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// lockRow runs selectQuery for key and scans its row into columns. If there is no row, it first runs upsertQuery.
// A single upsert with RETURNING would rewrite the row on PostgreSQL, and build a temporary table on SQLite.
func lockRow(ctx context.Context, tx db.Tx, selectQuery, upsertQuery, key string, columns ...any) error {
	err := tx.QueryRow(ctx, selectQuery, key).Scan(columns...)
	if !errors.Is(err, db.ErrNotFound) {
		return err
	}

	if err := tx.Exec(ctx, upsertQuery, key); err != nil {
		return err
	}

	return tx.QueryRow(ctx, selectQuery, key).Scan(columns...)
}

func lockSite(ctx context.Context, tx db.Tx, site string) (policy.SiteState, error) {
	const (
		selectQuery = `SELECT permit_nonce <> '', ended_at, backoff_until, crawl_delay_ms, reservation_priority, reservation_expires_at
			FROM site_states WHERE site = ? {for update}`
		upsertQuery = `INSERT INTO site_states (site) VALUES (?)
			ON CONFLICT (site) DO UPDATE SET permit_nonce = site_states.permit_nonce`
	)

	var row struct {
		policy.SiteState
		crawlDelayMillis int64
	}

	err := lockRow(ctx, tx, selectQuery, upsertQuery, site,
		&row.HasActivePermit, db.ScanIntoTime(&row.EndedAt), db.ScanIntoTime(&row.BackoffUntil), &row.crawlDelayMillis,
		&row.Reservation.Priority, db.ScanIntoTime(&row.Reservation.ExpiresAt))
	if err != nil {
		return policy.SiteState{}, err
	}

	row.CrawlDelay = time.Duration(row.crawlDelayMillis) * time.Millisecond
	return row.SiteState, nil
}

func lockRateLimitGroup(ctx context.Context, tx db.Tx, name string) (policy.GroupState, error) {
	const (
		selectQuery = `SELECT next_at, unthrottled_count, backoff_until, backoff_ms, reservation_priority, reservation_expires_at
			FROM rate_limit_groups WHERE name = ? {for update}`
		upsertQuery = `INSERT INTO rate_limit_groups (name) VALUES (?)
			ON CONFLICT (name) DO UPDATE SET next_at = rate_limit_groups.next_at`
	)

	var row struct {
		policy.GroupState
		backoffMillis int64
	}

	err := lockRow(ctx, tx, selectQuery, upsertQuery, name,
		db.ScanIntoTime(&row.NextRequestAt), &row.UnthrottledCount, db.ScanIntoTime(&row.BackoffUntil), &row.backoffMillis,
		&row.Reservation.Priority, db.ScanIntoTime(&row.Reservation.ExpiresAt))
	if err != nil {
		return policy.GroupState{}, err
	}

	row.BackoffDuration = time.Duration(row.backoffMillis) * time.Millisecond
	return row.GroupState, nil
}

// SiteState is the part of a site's rate limit state that scheduling depends on.
type SiteState struct {
	RateLimitGroup string
	BackoffUntil   time.Time // the later of the site's backoff and its group's
}

// GetSiteStates returns the state of each of sites that has been requested recently.
func (r *Repository) GetSiteStates(ctx context.Context, sites []string) (map[string]SiteState, error) {
	states, err := r.querySiteStates(ctx, `site {in texts}`, db.EncodeList(r.db.Session, sites))
	return states, db.WrapError(err, "get states of %d sites", len(sites))
}

// GetBackedOffSiteStates returns the states of the sites that have a current or past backoff.
func (r *Repository) GetBackedOffSiteStates(ctx context.Context) (map[string]SiteState, error) {
	states, err := r.querySiteStates(ctx, `site_states.backoff_until > 0
		OR rate_limit_group IN (SELECT name FROM rate_limit_groups WHERE backoff_until > 0)`)

	return states, db.WrapError(err, "get states of sites with a backoff")
}

func (r *Repository) querySiteStates(ctx context.Context, condition string, args ...any) (map[string]SiteState, error) {
	const query = `SELECT site, rate_limit_group, {greatest}(site_states.backoff_until, coalesce(rate_limit_groups.backoff_until, 0))
		FROM site_states LEFT JOIN rate_limit_groups ON rate_limit_groups.name = rate_limit_group WHERE `

	states := map[string]SiteState{}
	scanRow := func(row db.Scanner) error {
		var site string
		var state SiteState

		if err := row.Scan(&site, &state.RateLimitGroup, db.ScanIntoTime(&state.BackoffUntil)); err != nil {
			return err
		}

		states[site] = state
		return nil
	}

	err := r.db.Each(ctx, scanRow, query+condition, args...)

	return states, err
}
