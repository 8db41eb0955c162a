package alertstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// WatchHit is an event that matches a subscriber's watch.
type WatchHit struct {
	WatchID string
	Event
}

func scanWatchHit(row db.Scanner) (WatchHit, error) {
	var hit WatchHit
	targets := append(hit.listScanTargets(), &hit.WatchID)
	err := row.Scan(targets...)

	return hit, err
}

// SaveEventMatches stores hits, enqueues messages and marks the events up to lastEventID as matched, in one transaction.
func (r *Repository) SaveEventMatches(
	ctx context.Context, lease db.Lease, lastEventID int64, hits []WatchHit, messages []notifystore.OutboxMessage,
) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		for _, hit := range hits {
			if err := insertWatchHit(ctx, tx, hit.WatchID, hit.ID); err != nil {
				return err
			}
		}

		if err := notifystore.InsertMessages(ctx, tx, messages); err != nil {
			return err
		}

		return tx.Exec(ctx, `UPDATE alert_events SET matched = 1 WHERE matched = 0 AND id <= ?`, lastEventID)
	})

	return db.WrapError(err, "save matches of events up to %d", lastEventID)
}

// insertWatchHit skips a hit whose watch or event was deleted meanwhile.
func insertWatchHit(ctx context.Context, tx db.Tx, watchID string, eventID int64) error {
	return tx.Exec(ctx, `INSERT INTO watch_hits (watch_id, event_id)
		SELECT w.id, e.id FROM watches w, alert_events e WHERE w.id = ? AND e.id = ?`, watchID, eventID)
}

// ListEmailsWithWatchHits returns the subscribers that have pending hits and were not mailed after mailedBy.
func (r *Repository) ListEmailsWithWatchHits(ctx context.Context, mailedBy time.Time) ([]string, error) {
	emails, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT DISTINCT s.email FROM watches w JOIN subscribers s ON s.email = w.email
		WHERE w.id IN (SELECT watch_id FROM watch_hits) AND s.mailed_at <= ?`, db.EncodeTime(mailedBy))

	return emails, db.WrapError(err, "list subscribers with watch hits last mailed by %v", mailedBy)
}

// ListWatchHits returns the pending hits of a subscriber, newest first.
func (r *Repository) ListWatchHits(ctx context.Context, email string) ([]WatchHit, error) {
	hits, err := db.Collect(ctx, r.db.Session, scanWatchHit, `SELECT `+eventColumns+`, w.id
		FROM watches w JOIN watch_hits h ON h.watch_id = w.id JOIN alert_events e ON e.id = h.event_id
		WHERE w.email = ? AND e.strike_id = 0 ORDER BY e.id DESC`, email)

	return hits, db.WrapError(err, "list watch hits by email")
}

// FlushWatchHits deletes the pending hits of a subscriber and enqueues the messages that report them.
// It does nothing if the subscriber was deleted meanwhile.
func (r *Repository) FlushWatchHits(ctx context.Context, lease db.Lease, email string, messages []notifystore.OutboxMessage) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if len(messages) > 0 {
			rowCount, err := tx.ExecCount(ctx, `UPDATE subscribers SET mailed_at = ? WHERE email = ?`, db.EncodeTime(r.db.Now()), email)
			if err != nil || rowCount == 0 {
				return err
			}
		}

		if err := tx.Exec(ctx, `DELETE FROM watch_hits WHERE watch_id IN (SELECT id FROM watches WHERE email = ?)`, email); err != nil {
			return err
		}

		return notifystore.InsertMessages(ctx, tx, messages)
	})

	return db.WrapError(err, "flush watch hits into %d messages", len(messages))
}
