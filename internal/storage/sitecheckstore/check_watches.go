package sitecheckstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// FromCheckWatches is the FROM and WHERE clause for the organizations that have a periodic check. It is due at coalesce(w.due_at, 0).
const FromCheckWatches = `FROM organizations o LEFT JOIN check_watches w ON w.domain = o.domain
	WHERE o.opted_out_at = 0 AND EXISTS (SELECT 1 FROM members m WHERE m.domain = o.domain)`

// ListDueCheckWatches returns the domains of the organizations whose periodic check is due, the longest overdue first.
func (r *Repository) ListDueCheckWatches(ctx context.Context, limit int) ([]string, error) {
	domains, err := db.Collect(ctx, r.db.Session, db.ScanOne[string],
		`SELECT o.domain `+FromCheckWatches+` AND coalesce(w.due_at, 0) <= ? ORDER BY coalesce(w.due_at, 0) LIMIT ?`,
		db.EncodeTime(r.db.Now()), limit)

	return domains, db.WrapError(err, "list up to %d due check watches", limit)
}

// GetCheckDueTime returns when an organization's periodic check is due, which is not before its claim, or db.ErrNotFound.
func (r *Repository) GetCheckDueTime(ctx context.Context, domain string) (time.Time, error) {
	const query = `SELECT CASE WHEN w.due_at > o.claimed_at THEN w.due_at ELSE o.claimed_at END
		FROM organizations o LEFT JOIN check_watches w ON w.domain = o.domain WHERE o.domain = ?`

	var dueAt time.Time
	err := r.db.QueryRow(ctx, query, domain).Scan(db.ScanIntoTime(&dueAt))

	return dueAt, db.WrapError(err, "get due time of the check of domain %q", domain)
}

// GetCheckWatchState returns the JSON state that the last periodic check of a domain saved, or db.ErrNotFound.
func (r *Repository) GetCheckWatchState(ctx context.Context, domain string) (string, error) {
	state, err := db.QueryValue[string](ctx, r.db.Session, `SELECT state FROM check_watches WHERE domain = ?`, domain)
	return state, db.WrapError(err, "get check watch of domain %q", domain)
}

// SaveCheckWatch stores the result of a periodic check and enqueues its alerts in one transaction,
// so that no alert is lost or sent twice.
func (r *Repository) SaveCheckWatch(ctx context.Context, domain, state string, dueAt time.Time, alerts []notifystore.OutboxMessage) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		err := tx.Exec(ctx, `INSERT INTO check_watches (domain, due_at, state) VALUES (?, ?, ?)
			ON CONFLICT (domain) DO UPDATE SET due_at = excluded.due_at, state = excluded.state`, domain, db.EncodeTime(dueAt), state)
		if err != nil {
			return err
		}

		return notifystore.InsertMessages(ctx, tx, alerts)
	})

	return db.WrapError(err, "save check watch of domain %q", domain)
}
