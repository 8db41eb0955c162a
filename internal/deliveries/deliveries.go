// Package deliveries shows the operator what the outbox sent, and retries what it could not send.
package deliveries

import (
	"context"
	"encoding/json/v2"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

const (
	// CountedDays is the period of CountByChannel.
	CountedDays = 7
	// AllMessages is the id that selects every undelivered message.
	AllMessages = notifystore.AllMessages
	// retryTTL is how long the delivery of a retried message is attempted.
	retryTTL = 24 * time.Hour
)

// Store reads and changes the outbox.
type Store interface {
	CountDeliveries(ctx context.Context, since time.Time) ([]notifystore.DeliveryCount, error)
	CountUndeliveredMessages(ctx context.Context) (int, error)
	ListUndeliveredMessages(ctx context.Context, limit int) ([]notifystore.UndeliveredMessage, error)
	RetryMessages(ctx context.Context, messageID string, minTTL time.Duration) (int, error)
}

// Service lists and retries deliveries.
type Service struct {
	Store Store
	Audit *audit.Log
	Now   func() time.Time
}

// ChannelCounts are the numbers of one channel's messages in each state.
type ChannelCounts struct {
	Channel                          string // empty for email to subscribers
	Sent, Waiting, Failed, Uncertain int
}

// CountByChannel counts the waiting messages, and those that were completed in the last CountedDays.
func (s *Service) CountByChannel(ctx context.Context) ([]ChannelCounts, error) {
	counts, err := s.Store.CountDeliveries(ctx, s.Now().AddDate(0, 0, -CountedDays))
	if err != nil {
		return nil, err
	}

	var channels []ChannelCounts

	for _, count := range counts {
		if len(channels) == 0 || channels[len(channels)-1].Channel != count.Channel {
			channels = append(channels, ChannelCounts{Channel: count.Channel})
		}

		channel := &channels[len(channels)-1]

		switch count.State {
		case notifystore.DeliverySent:
			channel.Sent += count.Count
		case notifystore.DeliveryWaiting, notifystore.DeliverySending:
			channel.Waiting += count.Count
		case notifystore.DeliveryFailed:
			channel.Failed += count.Count
		case notifystore.DeliveryUncertain:
			channel.Uncertain += count.Count
		case notifystore.DeliveryWithdrawn:
		}
	}

	return channels, nil
}

// Undelivered is a message that failed, or that waits for another attempt after an error.
type Undelivered struct {
	ID            string     `json:"id"`
	Channel       *string    `json:"channel"`
	Recipient     *string    `json:"recipient"`
	Subject       string     `json:"subject"`
	ErrorMessage  *string    `json:"error"` // nil if it expired without an attempt
	CreatedAt     time.Time  `json:"created_at"`
	NextAttemptAt *time.Time `json:"next_attempt_at"` // nil if it failed
}

// CountUndelivered returns the number of messages that can be retried.
func (s *Service) CountUndelivered(ctx context.Context) (int, error) {
	return s.Store.CountUndeliveredMessages(ctx)
}

// ListUndelivered returns at most limit messages that can be retried, newest first.
func (s *Service) ListUndelivered(ctx context.Context, limit int) ([]Undelivered, error) {
	rows, err := s.Store.ListUndeliveredMessages(ctx, limit)
	if err != nil {
		return nil, err
	}

	messages := make([]Undelivered, len(rows))

	for i, row := range rows {
		// A message that cannot be decoded has that error as its LastError.
		var content notify.Message
		_ = json.Unmarshal([]byte(row.Content), &content)

		messages[i] = Undelivered{
			ID:           row.ID,
			Channel:      model.NilIfZero(row.Channel),
			Recipient:    model.NilIfZero(row.Recipient),
			Subject:      content.Subject,
			ErrorMessage: model.NilIfZero(row.LastError),
			CreatedAt:    row.CreatedAt.UTC(),
		}

		if row.State == notifystore.DeliveryWaiting {
			messages[i].NextAttemptAt = new(row.DueAt.UTC())
		}
	}

	return messages, nil
}

// Retry makes the undelivered message with this id due now, or all of them if id is AllMessages. It returns their number.
func (s *Service) Retry(ctx context.Context, id string) (int, error) {
	count, err := s.Store.RetryMessages(ctx, id, retryTTL)

	switch {
	case err != nil:
		return 0, err
	case count == 0 && id != AllMessages:
		return 0, apperr.NotFound.Errorf("message %q is not waiting for a retry: it was sent, withdrawn or erased", id)
	case count == 0:
		return 0, nil
	}

	// The entry names no recipient, because it outlasts the message.
	change := audit.Change{Action: "delivery.retry", Detail: "× " + strconv.Itoa(count)}

	return count, s.Audit.Record(ctx, change, func(context.Context) error { return nil })
}
