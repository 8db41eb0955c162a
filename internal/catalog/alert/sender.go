package alert

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// DeliveryCounter counts the outbox messages that are pending or were completed since a given time.
type DeliveryCounter interface {
	CountDeliveries(ctx context.Context, since time.Time) ([]notifystore.DeliveryCount, error)
}

// Sender runs the periodic alert tasks once, for installations that run no scheduler.
type Sender struct {
	Alerts     *Service
	Outbox     *notify.Outbox
	Deliveries DeliveryCounter
	Now        func() time.Time
}

// DeliverySummary is the number of messages of one channel in one delivery state.
type DeliverySummary struct {
	Channel      string // empty for email to subscribers
	State        string
	MessageCount int
	Undelivered  bool // the messages failed or are still pending
}

// SendDue evaluates all alerts, attempts each due message once and prunes expired data.
// It summarizes the messages that this call completed and those that are still pending.
func (s *Sender) SendDue(ctx context.Context) ([]DeliverySummary, error) {
	// Stored times have millisecond precision.
	startedAt := s.Now().Truncate(time.Millisecond)

	tasks := []func(context.Context) error{
		s.Alerts.ProcessChanges,
		s.Alerts.EnqueueDigests,
		s.Outbox.DeliverPending,
		s.Alerts.PruneExpired,
		s.Outbox.PruneExpired,
	}

	// A failed task does not prevent the later ones.
	var errs []error
	for _, task := range tasks {
		errs = append(errs, task(ctx))
	}

	if err := errors.Join(errs...); err != nil {
		return nil, err
	}

	counts, err := s.Deliveries.CountDeliveries(ctx, startedAt)
	if err != nil {
		return nil, err
	}

	summaries := make([]DeliverySummary, len(counts))
	for i, count := range counts {
		summaries[i] = DeliverySummary{
			Channel:      count.Channel,
			State:        string(count.State),
			MessageCount: count.Count,
			Undelivered:  count.State != notifystore.DeliverySent && count.State != notifystore.DeliveryWithdrawn,
		}
	}

	return summaries, nil
}
