// Package notify delivers messages by email, webhook and ntfy, through an outbox in the database.
//
// A message is enqueued once per deduplication key, and [Outbox.DeliverPending] in any process sends it. Its row is
// updated before and after sending. If a process crashes between the two updates, the delivery is uncertain:
// a webhook is sent again with the same webhook-id, and an email or ntfy message is never sent again.
package notify

import (
	"context"
	"log/slog"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// DeduplicationTTL is how long a deduplication key is kept after its message reached a final state.
const DeduplicationTTL = 30 * 24 * time.Hour

// RetryPeriodDays is how long a failed message keeps its recipient and content, so that the operator can retry it.
const RetryPeriodDays = 3

// Store holds the outbox and the channels that the operator added.
type Store interface {
	ListDueChannels(ctx context.Context) ([]string, error)
	ClaimNextMessage(ctx context.Context, channel string, leaseTTL time.Duration) (notifystore.OutboxMessage, error)
	FinishMessage(ctx context.Context, id string, state notifystore.DeliveryState, errorMessage string) error
	PostponeMessage(ctx context.Context, id, errorMessage string, backoff notifystore.Backoff) error
	PostponeChannel(ctx context.Context, channel, errorMessage string, backoff notifystore.Backoff) error
	WithdrawMessages(ctx context.Context, topic string) error
	CountDeliveries(ctx context.Context, since time.Time) ([]notifystore.DeliveryCount, error)
	PruneOutbox(ctx context.Context, eraseBefore, deleteBefore time.Time) error

	ListChannels(ctx context.Context) ([]string, error)
	SaveChannel(ctx context.Context, name, encodedSettings string) error
	DeleteChannel(ctx context.Context, name string) (bool, error)
}

// ShopStore looks up the shops that a message refers to.
type ShopStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
}

// Clock returns the database's time.
type Clock interface {
	Now() time.Time
}

// Outbox prepares messages and delivers them.
type Outbox struct {
	store    Store
	shops    ShopStore
	clock    Clock
	settings *config.Config
	logger   *slog.Logger
}

// New returns an Outbox. It starts no goroutine. A nil logger discards the log.
func New(store Store, shops ShopStore, clock Clock, settings *config.Config, logger *slog.Logger) *Outbox {
	if logger == nil {
		logger = slog.New(slog.DiscardHandler)
	}

	return &Outbox{store: store, shops: shops, clock: clock, settings: settings, logger: logger}
}

// CanSendEmail reports whether a mail server is configured.
func (o *Outbox) CanSendEmail() bool { return o.settings.Mail.Host != "" }

// CancelTopic withdraws the unsent messages of topic.
func (o *Outbox) CancelTopic(ctx context.Context, topic string) error {
	return o.store.WithdrawMessages(ctx, topic)
}

// PruneExpired fails the messages whose TTL has passed, and applies RetryPeriodDays and DeduplicationTTL.
func (o *Outbox) PruneExpired(ctx context.Context) error {
	now := o.clock.Now()
	return o.store.PruneOutbox(ctx, now.AddDate(0, 0, -RetryPeriodDays), now.Add(-DeduplicationTTL))
}
