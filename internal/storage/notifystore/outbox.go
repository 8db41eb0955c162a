package notifystore

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// DeliveryState is the state of an outbox message. The values are stored.
type DeliveryState string

// The states of a message. All except the first two are final, but the operator can retry a failed message.
const (
	DeliveryWaiting   DeliveryState = "waiting"
	DeliverySending   DeliveryState = "sending"
	DeliverySent      DeliveryState = "sent"
	DeliveryUncertain DeliveryState = "unsure" // it may have arrived, so it is not sent again
	DeliveryFailed    DeliveryState = "failed"
	DeliveryWithdrawn DeliveryState = "withdrawn"
)

// OutboxMessage is one message to one destination.
type OutboxMessage struct {
	ID                   string
	Channel              string // empty for an email to Recipient
	Recipient            string
	Topic, Content       string
	CreatedAt, ExpiresAt time.Time
	LastError            string // of the previous attempt
	Interrupted          bool   // the previous sender did not record a result
}

// FromUnsentMessages is the FROM and WHERE clause for the messages whose due_at is the time of their next attempt.
const FromUnsentMessages = `FROM outbox WHERE state IN ('waiting', 'sending')`

// These statements need a condition appended.
const (
	finishMessagesWhere   = `UPDATE outbox SET state = ?, error_message = ?, due_at = ?, recipient = '', topic = '', content = '' WHERE `
	failMessagesWhere     = `UPDATE outbox SET state = ?, error_message = ?, due_at = ? WHERE `
	postponeMessagesWhere = `UPDATE outbox SET state = 'waiting', error_message = ?1, due_at = ?2 + {least}({greatest}(?2 - created_at, ?3), ?4) WHERE `
)

// EnqueueMessages inserts those of messages whose id is new.
func (r *Repository) EnqueueMessages(ctx context.Context, messages []OutboxMessage) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		return InsertMessages(ctx, tx, messages)
	})

	return db.WrapError(err, "enqueue %d messages", len(messages))
}

// InsertMessages is Repository.EnqueueMessages inside the caller's transaction.
func InsertMessages(ctx context.Context, tx db.Tx, messages []OutboxMessage) error {
	var values []any

	for _, message := range messages {
		createdAt := db.EncodeTime(message.CreatedAt)
		values = append(values, message.ID, message.Channel, message.Recipient, message.Topic, message.Content,
			string(DeliveryWaiting), createdAt, createdAt, db.EncodeTime(message.ExpiresAt))
	}

	if len(messages) > 0 {
		tx.SignalWork()
	}

	return tx.InsertRows(ctx, `INSERT INTO outbox (id, channel, recipient, topic, content, state, created_at, due_at, expires_at)
		VALUES {rows} ON CONFLICT DO NOTHING`, 9, values)
}

// ListDueChannels returns the channels that have a due message.
func (r *Repository) ListDueChannels(ctx context.Context) ([]string, error) {
	channels, err := db.Collect(ctx, r.db.Session, db.ScanOne[string],
		`SELECT DISTINCT channel `+FromUnsentMessages+` AND due_at <= ?`, db.EncodeTime(r.db.Now()))

	return channels, db.WrapError(err, "list channels with due messages")
}

// ClaimNextMessage returns the next due message of a channel, or db.ErrNotFound. No other sender can claim it within
// timeout. Interrupted messages come first.
func (r *Repository) ClaimNextMessage(ctx context.Context, channel string, timeout time.Duration) (OutboxMessage, error) {
	var message OutboxMessage

	err := r.db.Write(ctx, func(tx db.Tx) error {
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}

		message, err = claimMessage(ctx, tx, channel, DeliverySending, now, timeout)
		if errors.Is(err, db.ErrNotFound) {
			message, err = claimMessage(ctx, tx, channel, DeliveryWaiting, now, timeout)
		}

		return err
	})

	return message, db.WrapError(err, "claim next message of channel %q", channel)
}

func claimMessage(
	ctx context.Context, tx db.Tx, channel string, state DeliveryState, now time.Time, timeout time.Duration,
) (OutboxMessage, error) {
	row := tx.QueryRow(ctx, `UPDATE outbox SET state = 'sending', due_at = ?
		WHERE id = (SELECT id FROM outbox WHERE state = ? AND channel = ? AND due_at <= ? ORDER BY due_at LIMIT 1 {skip locked})
		RETURNING id, recipient, content, error_message, created_at, expires_at`,
		db.EncodeTime(now.Add(timeout)), string(state), channel, db.EncodeTime(now))

	message := OutboxMessage{Channel: channel, Interrupted: state == DeliverySending}
	err := row.Scan(&message.ID, &message.Recipient, &message.Content, &message.LastError,
		db.ScanIntoTime(&message.CreatedAt), db.ScanIntoTime(&message.ExpiresAt))

	return message, err
}

// FinishMessage sets the final state of a message. It erases the recipient and content, unless the message failed and so may be retried.
func (r *Repository) FinishMessage(ctx context.Context, messageID string, state DeliveryState, errorMessage string) error {
	statement := finishMessagesWhere
	if state == DeliveryFailed {
		statement = failMessagesWhere
	}

	_, err := r.db.WriteOne(ctx, statement+`id = ?`, string(state), errorMessage, db.EncodeTime(r.db.Now()), messageID)

	return db.WrapError(err, "finish message %q with state %q", messageID, state)
}

// WithdrawMessages cancels the unsent messages of a topic.
func (r *Repository) WithdrawMessages(ctx context.Context, topic string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		return MarkMessagesWithdrawn(ctx, tx, topic)
	})

	return db.WrapError(err, "withdraw messages by topic")
}

// MarkMessagesWithdrawn is Repository.WithdrawMessages inside the caller's transaction.
func MarkMessagesWithdrawn(ctx context.Context, tx db.Tx, topic string) error {
	return tx.Exec(ctx, finishMessagesWhere+`state IN ('waiting', 'sending', 'failed') AND topic = ?`,
		string(DeliveryWithdrawn), "", db.EncodeTime(tx.DB.Now()), topic)
}

// Backoff bounds the delay before a retry. Within the bounds, the delay equals the age of the message.
type Backoff struct {
	MinDelay, MaxDelay time.Duration
}

// PostponeMessage schedules a retry of a claimed message that was not delivered.
func (r *Repository) PostponeMessage(ctx context.Context, messageID, errorMessage string, backoff Backoff) error {
	_, err := r.db.WriteOne(ctx, postponeMessagesWhere+`id = ?5 AND state = 'sending'`,
		errorMessage, db.EncodeTime(r.db.Now()), backoff.MinDelay.Milliseconds(), backoff.MaxDelay.Milliseconds(), messageID)

	return db.WrapError(err, "postpone message %q", messageID)
}

// PostponeChannel postpones all due messages of a failing channel.
func (r *Repository) PostponeChannel(ctx context.Context, channel, errorMessage string, backoff Backoff) error {
	_, err := r.db.WriteOne(ctx, postponeMessagesWhere+`state = 'waiting' AND channel = ?5 AND due_at <= ?2`,
		errorMessage, db.EncodeTime(r.db.Now()), backoff.MinDelay.Milliseconds(), backoff.MaxDelay.Milliseconds(), channel)

	return db.WrapError(err, "postpone messages of channel %q", channel)
}

// PruneOutbox marks expired messages as failed, erases the recipient and content of those that failed before eraseBefore,
// and deletes those that reached a final state before deleteBefore.
func (r *Repository) PruneOutbox(ctx context.Context, eraseBefore, deleteBefore time.Time) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		err := tx.Exec(ctx, `UPDATE outbox SET state = 'failed', due_at = ?1
			WHERE state IN ('waiting', 'sending') AND expires_at < ?1`, db.EncodeTime(r.db.Now()))
		if err != nil {
			return err
		}

		err = tx.Exec(ctx, `UPDATE outbox SET recipient = '', topic = '', content = ''
			WHERE state = 'failed' AND due_at < ? AND content <> ''`, db.EncodeTime(eraseBefore))
		if err != nil {
			return err
		}

		return tx.Exec(ctx, `DELETE FROM outbox WHERE state NOT IN ('waiting', 'sending') AND due_at < ?`, db.EncodeTime(deleteBefore))
	})

	return db.WrapError(err, "prune outbox before %v", deleteBefore)
}

// DeliveryCount is the number of a channel's messages in one state.
type DeliveryCount struct {
	Channel      string
	State        DeliveryState
	Count        int
	ErrorMessage string // of one of the messages
}

// CountDeliveries counts the waiting messages, and those that reached a final state since a time.
func (r *Repository) CountDeliveries(ctx context.Context, since time.Time) ([]DeliveryCount, error) {
	counts, err := db.Collect(ctx, r.db.Session, scanDeliveryCount, `SELECT channel, state, count(*), max(error_message) FROM outbox
		WHERE state = 'waiting' OR due_at >= ? GROUP BY channel, state ORDER BY channel, state`, db.EncodeTime(since))

	return counts, db.WrapError(err, "count deliveries since %v", since)
}

func scanDeliveryCount(row db.Scanner) (DeliveryCount, error) {
	var count DeliveryCount
	err := row.Scan(&count.Channel, &count.State, &count.Count, &count.ErrorMessage)

	return count, err
}
