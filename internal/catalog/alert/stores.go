package alert

import (
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// EventStore stores offer events and their matches with watches.
type EventStore interface {
	ListUnprocessedCrawls(ctx context.Context, after int64) (crawls []alertstore.UnprocessedCrawl, position int64, err error)
	CreateEvents(
		ctx context.Context, lease db.Lease, crawl alertstore.UnprocessedCrawl, events []alertstore.Event, cooldown time.Duration,
	) error
	ForEachEvent(
		ctx context.Context, products *roaring.Bitmap, kinds alertstore.EventKinds, period model.Period, visit func(alertstore.Event) bool,
	) error
	ListUnmatchedEvents(ctx context.Context, limit int) ([]alertstore.Event, error)
	SaveEventMatches(
		ctx context.Context, lease db.Lease, lastEventID int64, hits []alertstore.WatchHit, messages []notifystore.OutboxMessage,
	) error
	ListEmailsWithWatchHits(ctx context.Context, lastEmailedBy time.Time) ([]string, error)
	ListWatchHits(ctx context.Context, email string) ([]alertstore.WatchHit, error)
	FlushWatchHits(ctx context.Context, lease db.Lease, email string, messages []notifystore.OutboxMessage) error
	GetWatchStates(ctx context.Context, watchIDs []string) (map[string]alertstore.WatchState, error)
	SaveWatchState(ctx context.Context, state alertstore.WatchState, events []alertstore.Event, messages []notifystore.OutboxMessage) error
	PruneAlerts(ctx context.Context, eventsBefore time.Time) error
}

// WatchStore stores watches, subscribers and confirmation requests.
type WatchStore interface {
	GetWatch(ctx context.Context, id string) (alertstore.Watch, error)
	SaveWatch(ctx context.Context, watch alertstore.Watch) error
	DeleteWatch(ctx context.Context, email, id string) (bool, error)
	ListWatchesBySubject(ctx context.Context, subjects []string) ([]alertstore.Watch, error)
	ListItemWatches(ctx context.Context) ([]alertstore.Watch, error)
	ListWatchesByEmail(ctx context.Context, email string) ([]alertstore.Watch, error)
	ListWatchesDueForDigest(ctx context.Context, subject string, periodEnd time.Time) ([]alertstore.Watch, error)
	EnqueueDigest(ctx context.Context, watchID string, periodEnd time.Time, messages []notifystore.OutboxMessage) error

	CreateUnconfirmedWatch(
		ctx context.Context, watch alertstore.Watch, mailboxHash string, limits alertstore.ConfirmationLimits, message notifystore.OutboxMessage,
	) error
	ConfirmWatch(ctx context.Context, watch alertstore.Watch, mailboxHash string, maxWatches int) (token string, err error)
	BlockConfirmationRequests(ctx context.Context, email, mailboxHash string, until time.Time) error
	DeleteConfirmationRequests(ctx context.Context, mailboxHash string) error
	CountSubscribers(ctx context.Context, subject string) (alertstore.SubscriberCounts, error)
	GetSubscriberEmail(ctx context.Context, token string) (string, error)
	DeleteSubscriber(ctx context.Context, email, outboxTopic string) error
}

// CatalogStore reads products and their price histories.
type CatalogStore interface {
	ForEachListingBatch(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
	ListProductNumbers(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	ListAppliedCrawls(ctx context.Context, shopID int64, after, until time.Time) ([]model.Crawl, error)
	GetObservations(ctx context.Context, shopID int64, since time.Time) (catalogstore.Observations, error)
	ResolveMatchIDs(ctx context.Context, matchIDs []string) (map[string]string, error)
	ListItemOffersByProduct(ctx context.Context, products *roaring.Bitmap) ([]catalogstore.ItemOffer, error)
	GetHistories(ctx context.Context, listings []*model.Listing) (map[uint32]catalogstore.History, error)
}

// MessageQueue adds messages to the outbox.
type MessageQueue interface {
	EnqueueMessages(ctx context.Context, messages []notifystore.OutboxMessage) error
}

// ChangeLog tracks a consumer's position in the change log.
type ChangeLog interface {
	db.ChangeLister
	GetLatestChangePosition(ctx context.Context) (int64, error)
	GetConsumerCursor(ctx context.Context, name string) (int64, error)
	AdvanceConsumerCursor(ctx context.Context, name string, position int64) error
}

// LeaseManager runs a job in at most one process at a time.
type LeaseManager interface {
	WithGlobalLease(ctx context.Context, job string, work func(context.Context, db.Lease) error) error
}
