package notifystore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// isRetryable matches the messages that failed and still have their content, and those that wait after an error.
const isRetryable = `state IN ('failed', 'waiting') AND content <> '' AND (state = 'failed' OR error_message <> '')`

// AllMessages is the id that selects every message.
const AllMessages = "all"

// UndeliveredMessage is a message that the operator can retry.
type UndeliveredMessage struct {
	OutboxMessage
	State DeliveryState
	DueAt time.Time // the next attempt, or the time of the failure
}

// ListUndeliveredMessages returns at most limit messages that can be retried, newest first.
func (r *Repository) ListUndeliveredMessages(ctx context.Context, limit int) ([]UndeliveredMessage, error) {
	scanMessage := func(row db.Scanner) (UndeliveredMessage, error) {
		var message UndeliveredMessage

		err := row.Scan(&message.ID, &message.Channel, &message.Recipient, &message.Content, &message.LastError,
			&message.State, db.ScanIntoTime(&message.CreatedAt), db.ScanIntoTime(&message.DueAt))

		return message, err
	}

	messages, err := db.Collect(ctx, r.db.Session, scanMessage, `
		SELECT id, channel, recipient, content, error_message, state, created_at, due_at FROM outbox
		WHERE `+isRetryable+` ORDER BY created_at DESC, id LIMIT ?`, limit)

	return messages, db.WrapError(err, "list undelivered messages")
}

// CountUndeliveredMessages returns the number of messages that can be retried.
func (r *Repository) CountUndeliveredMessages(ctx context.Context) (int, error) {
	count, err := db.QueryValue[int](ctx, r.db.Session, `SELECT count(*) FROM outbox WHERE `+isRetryable)
	return count, db.WrapError(err, "count undelivered messages")
}

// RetryMessages makes an undelivered message due now, or all of them if messageID is AllMessages, and returns their number.
// None expires within minTTL.
func (r *Repository) RetryMessages(ctx context.Context, messageID string, minTTL time.Duration) (int, error) {
	now := r.db.Now()

	count, err := r.db.WriteWork(ctx, `
		UPDATE outbox SET state = 'waiting', error_message = '', due_at = ?1, expires_at = {greatest}(expires_at, ?2)
		WHERE `+isRetryable+` AND (id = ?3 OR ?3 = '`+AllMessages+`')`, db.EncodeTime(now), db.EncodeTime(now.Add(minTTL)), messageID)

	return int(count), db.WrapError(err, "retry message %q", messageID)
}
