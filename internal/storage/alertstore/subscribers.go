package alertstore

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// confirmationRequestCounter is incremented to serialize the transactions that count confirmation requests.
const confirmationRequestCounter = "mail request"

var (
	// ErrTooManyConfirmations means that ConfirmationLimits.MaxPerHour is reached. Visitors see its text.
	ErrTooManyConfirmations = errors.New("too many confirmations were asked for in the last hour")
	// ErrTooManyWatches means that a subscriber has the maximum number of watches.
	ErrTooManyWatches = errors.New("this address has too many alerts")
)

// ConfirmationLimits bound the number of confirmation emails.
type ConfirmationLimits struct {
	MaxUnconfirmed int // per mailbox
	MaxPerHour     int // across all mailboxes
}

// CreateUnconfirmedWatch stores an unconfirmed watch and enqueues confirmationEmail.
// It does nothing if the mailbox has too many unanswered confirmation requests, or has blocked them.
func (r *Repository) CreateUnconfirmedWatch(
	ctx context.Context, watch Watch, mailboxHash string, limits ConfirmationLimits, confirmationEmail notifystore.OutboxMessage,
) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		isAllowed, err := checkConfirmationLimits(ctx, tx, mailboxHash, limits)
		if err != nil || !isAllowed {
			return err
		}

		if err := insertConfirmationRequest(ctx, tx, mailboxHash, false, watch.ExpiresAt); err != nil {
			return err
		}

		if err := upsertWatch(ctx, tx, watch); err != nil {
			return err
		}

		return notifystore.InsertMessages(ctx, tx, []notifystore.OutboxMessage{confirmationEmail})
	})

	return db.WrapError(err, "create unconfirmed watch of subject %q", watch.Subject)
}

// checkConfirmationLimits reports whether the mailbox may receive another request, or returns ErrTooManyConfirmations.
func checkConfirmationLimits(ctx context.Context, tx db.Tx, mailboxHash string, limits ConfirmationLimits) (bool, error) {
	if _, err := tx.IncrementCounter(ctx, confirmationRequestCounter, 1); err != nil {
		return false, err
	}

	now := tx.DB.Now()
	row := tx.QueryRow(ctx, `SELECT count(*), coalesce(max(blocked), 0), (SELECT count(*) FROM confirmation_requests WHERE created_at > ?)
		FROM confirmation_requests WHERE mailbox_hash = ? AND expires_at > ?`, db.EncodeTime(now.Add(-time.Hour)), mailboxHash, db.EncodeTime(now))

	var unansweredCount, lastHourCount int
	var isBlocked bool

	if err := row.Scan(&unansweredCount, &isBlocked, &lastHourCount); err != nil {
		return false, err
	}

	if lastHourCount >= limits.MaxPerHour {
		return false, ErrTooManyConfirmations
	}

	return !isBlocked && unansweredCount < limits.MaxUnconfirmed, nil
}

func insertConfirmationRequest(ctx context.Context, tx db.Tx, mailboxHash string, blocked bool, expiresAt time.Time) error {
	return tx.Exec(ctx, `INSERT INTO confirmation_requests (mailbox_hash, blocked, created_at, expires_at) VALUES (?, ?, ?, ?)`,
		mailboxHash, db.EncodeBool(blocked), db.EncodeTime(tx.DB.Now()), db.EncodeTime(expiresAt))
}

// ConfirmWatch activates a watch, replacing any with equal settings, and returns the subscriber's token.
// It returns ErrTooManyWatches if the subscriber has maxWatches others, and db.ErrNotFound if the watch was deleted.
func (r *Repository) ConfirmWatch(ctx context.Context, watch Watch, mailboxHash string, maxWatches int) (string, error) {
	var token string

	err := r.db.Write(ctx, func(tx db.Tx) (err error) {
		token, err = db.QueryValue[string](ctx, tx.Session, `INSERT INTO subscribers (email, token) VALUES (?, ?)
			ON CONFLICT (email) DO UPDATE SET token = subscribers.token RETURNING token`, watch.Email, rand.Text())
		if err != nil {
			return err
		}

		if err := tx.Exec(ctx, `DELETE FROM watches WHERE email = ? AND settings = ? AND id <> ?`, watch.Email, watch.Settings, watch.ID); err != nil {
			return err
		}

		otherWatches, err := r.queryWatches(ctx, tx.Session, `w.email = ? AND w.confirmed = 1 AND w.id <> ?`, watch.Email, watch.ID)
		if err != nil {
			return err
		}

		if len(otherWatches) >= maxWatches {
			return ErrTooManyWatches
		}

		err = tx.ExecExisting(ctx, `UPDATE watches SET confirmed = 1, expires_at = ?, last_digest_at = ? WHERE id = ?`,
			db.EncodeTime(watch.ExpiresAt), db.EncodeTime(r.db.Now()), watch.ID)
		if err != nil {
			return err
		}

		return tx.Exec(ctx, `DELETE FROM confirmation_requests WHERE mailbox_hash = ? AND blocked = 0`, mailboxHash)
	})

	return token, db.WrapError(err, "confirm watch of subject %q", watch.Subject)
}

// BlockConfirmationRequests deletes the unconfirmed watches of email, and blocks confirmation requests to its mailbox until a time.
func (r *Repository) BlockConfirmationRequests(ctx context.Context, email, mailboxHash string, until time.Time) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM watches WHERE email = ? AND confirmed = 0`, email); err != nil {
			return err
		}

		return insertConfirmationRequest(ctx, tx, mailboxHash, true, until)
	})

	return db.WrapError(err, "block confirmation requests until %v", until)
}

// DeleteConfirmationRequests deletes a mailbox's confirmation requests, and any block on them.
func (r *Repository) DeleteConfirmationRequests(ctx context.Context, mailboxHash string) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM confirmation_requests WHERE mailbox_hash = ?`, mailboxHash)
	return db.WrapError(err, "delete confirmation requests")
}

// GetSubscriberEmail returns the email address of the subscriber with this token, or db.ErrNotFound.
func (r *Repository) GetSubscriberEmail(ctx context.Context, token string) (string, error) {
	email, err := db.QueryValue[string](ctx, r.db.Session, `SELECT email FROM subscribers WHERE token = ?`, token)
	return email, db.WrapError(err, "get subscriber by token")
}

// DeleteSubscriber deletes a subscriber with their watches, and withdraws the unsent messages of topic.
func (r *Repository) DeleteSubscriber(ctx context.Context, email, topic string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		// An empty email must not match the operator's watches.
		err := tx.ExecEach(ctx, []string{
			`DELETE FROM subscribers WHERE email = ? AND email <> ''`,
			`DELETE FROM watches WHERE email = ? AND email <> ''`,
		}, email)
		if err != nil {
			return err
		}

		return notifystore.MarkMessagesWithdrawn(ctx, tx, topic)
	})

	return db.WrapError(err, "delete subscriber")
}
