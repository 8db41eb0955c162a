package alertstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// Watch is a stored alert of a subscriber or of the operator.
type Watch struct {
	ID        string // a subscriber's is the secret of its confirmation link, so errors omit it
	Email     string // empty for the operator's
	Token     string // the subscriber's; empty until one of their watches is confirmed
	Subject   string // the key by which events find the watch
	Settings  string
	Confirmed bool
	ExpiresAt time.Time // zero for never
	IsItem    bool      // it watches an item in any shop
	MatchID   string    // of its WatchState; set only by queries
}

func scanWatch(row db.Scanner) (Watch, error) {
	var watch Watch
	err := row.Scan(
		&watch.ID, &watch.Email, &watch.Token, &watch.Subject, &watch.Settings, &watch.Confirmed, db.ScanIntoTime(&watch.ExpiresAt),
		&watch.IsItem, &watch.MatchID,
	)

	return watch, err
}

// queryWatches returns the unexpired watches that match condition.
func (r *Repository) queryWatches(ctx context.Context, session db.Session, condition string, args ...any) ([]Watch, error) {
	query := `SELECT w.id, w.email, coalesce(s.token, ''), w.subject, w.settings, w.confirmed, w.expires_at, w.is_item, coalesce(t.match_id, '')
		FROM watches w LEFT JOIN subscribers s ON s.email = w.email LEFT JOIN watch_states t ON t.watch_id = w.id
		WHERE (w.expires_at = 0 OR w.expires_at > ?) AND ` + condition + ` ORDER BY w.expires_at, w.id`

	args = append([]any{db.EncodeTime(r.db.Now())}, args...)

	return db.Collect(ctx, session, scanWatch, query, args...)
}

// GetWatch returns a subscriber's watch by its id, or db.ErrNotFound.
func (r *Repository) GetWatch(ctx context.Context, watchID string) (Watch, error) {
	watches, err := r.queryWatches(ctx, r.db.Session, `w.id = ? AND w.email <> ''`, watchID)
	if err == nil && len(watches) == 0 {
		err = db.ErrNotFound
	}

	if err != nil {
		return Watch{}, fmt.Errorf("get watch: %w", err)
	}

	return watches[0], nil
}

// ListWatchesBySubject returns the confirmed watches with one of subjects.
func (r *Repository) ListWatchesBySubject(ctx context.Context, subjects []string) ([]Watch, error) {
	watches, err := r.queryWatches(ctx, r.db.Session, `w.confirmed = 1 AND w.subject {in texts}`, db.EncodeList(r.db.Session, subjects))
	return watches, db.WrapError(err, "list watches of %d subjects", len(subjects))
}

// ListItemWatches returns the confirmed watches of items.
func (r *Repository) ListItemWatches(ctx context.Context) ([]Watch, error) {
	watches, err := r.queryWatches(ctx, r.db.Session, `w.confirmed = 1 AND w.is_item = 1`)
	return watches, db.WrapError(err, "list watches of items")
}

// ListWatchesByEmail returns all watches of an email address, or those of the operator if email is empty.
func (r *Repository) ListWatchesByEmail(ctx context.Context, email string) ([]Watch, error) {
	watches, err := r.queryWatches(ctx, r.db.Session, `w.email = ?`, email)
	return watches, db.WrapError(err, "list watches by email")
}

// ListWatchesDueForDigest returns the confirmed watches of a subject that have had no digest since a time.
func (r *Repository) ListWatchesDueForDigest(ctx context.Context, subject string, since time.Time) ([]Watch, error) {
	watches, err := r.queryWatches(ctx, r.db.Session, `w.confirmed = 1 AND w.subject = ? AND w.last_digest_at < ?`, subject, db.EncodeTime(since))
	return watches, db.WrapError(err, "list watches of subject %q without a digest since %v", subject, since)
}

// EnqueueDigest enqueues the digest of a watch for digestAt, unless the watch was deleted or already had that digest.
func (r *Repository) EnqueueDigest(ctx context.Context, watchID string, digestAt time.Time, messages []notifystore.OutboxMessage) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		rowCount, err := tx.ExecCount(ctx, `UPDATE watches SET last_digest_at = ?1 WHERE id = ?2 AND last_digest_at < ?1`, db.EncodeTime(digestAt), watchID)
		if err != nil || rowCount == 0 {
			return err
		}

		return notifystore.InsertMessages(ctx, tx, messages)
	})

	return db.WrapError(err, "enqueue digest for %v", digestAt)
}

// SaveWatch inserts or replaces one of the operator's watches, and deletes its state.
func (r *Repository) SaveWatch(ctx context.Context, watch Watch) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM watch_states WHERE watch_id = ?`, watch.ID); err != nil {
			return err
		}

		return upsertWatch(ctx, tx, watch)
	})

	return db.WrapError(err, "save watch of subject %q", watch.Subject)
}

func upsertWatch(ctx context.Context, tx db.Tx, watch Watch) error {
	return tx.Exec(ctx, `INSERT INTO watches (id, email, subject, settings, confirmed, expires_at, last_digest_at, is_item)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET subject = excluded.subject, settings = excluded.settings, is_item = excluded.is_item`,
		watch.ID, watch.Email, watch.Subject, watch.Settings,
		db.EncodeBool(watch.Confirmed), db.EncodeTime(watch.ExpiresAt), db.EncodeTime(tx.DB.Now()), db.EncodeBool(watch.IsItem))
}

// DeleteWatch deletes a watch of an email address, or of the operator if email is empty. It reports whether it existed.
func (r *Repository) DeleteWatch(ctx context.Context, email, watchID string) (bool, error) {
	rowCount, err := r.db.WriteOne(ctx, `DELETE FROM watches WHERE email = ? AND id = ?`, email, watchID)
	return rowCount > 0, db.WrapError(err, "delete watch")
}
