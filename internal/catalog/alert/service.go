// Package alert notifies shoppers and the operator of price decreases, real discounts, restocks and new products.
//
// Processing has three stages: crawls become events, events are matched with watches, and each recipient's matches
// become an email. Each stage commits its result together with its progress, so a crash repeats nothing.
// A new watch, and the watch of an item in any shop, are instead evaluated against current offers; see state.go.
// Feeds and digests read the stored events. Package listing decides what a message may show, and package notify sends it.
package alert

import (
	"context"
	"embed"
	"log/slog"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// ConsumerName is the name of the change log cursor and of the lease.
	ConsumerName = "alerts"

	day            = 24 * time.Hour
	week           = 7 * day
	eventRetention = 30 * day
)

//go:embed messages
var files embed.FS

var messageCatalog = locale.Register("alert_mail", files)

// Service manages and evaluates alerts. It is safe for concurrent use, in any number of processes.
type Service struct {
	Events    EventStore
	Watches   WatchStore
	Catalog   CatalogStore
	Messages  MessageQueue
	ChangeLog ChangeLog
	Leases    LeaseManager
	Now       func() time.Time
	// UpdateDerivedData brings facts, matches and exclusions up to date.
	UpdateDerivedData func(context.Context) error

	Config   *config.Config
	Enricher *enrich.Enricher
	Index    *index.Index
	Listings *listing.Service
	Outbox   *notify.Outbox
	Log      *slog.Logger
}

// ProcessChanges enqueues notifications for the changes since the previous call. Without changes it writes nothing.
func (s *Service) ProcessChanges(ctx context.Context) error {
	pending, err := s.hasPendingWork(ctx)
	if err != nil || !pending {
		return err
	}

	return s.Leases.WithGlobalLease(ctx, ConsumerName, func(ctx context.Context, lease db.Lease) error {
		if err := s.detectEvents(ctx, lease); err != nil {
			return err
		}

		if err := s.startConfiguredAlerts(ctx); err != nil {
			return err
		}

		if err := s.matchEvents(ctx, lease); err != nil {
			return err
		}

		return s.enqueueEmails(ctx, lease)
	})
}

func (s *Service) hasPendingWork(ctx context.Context) (bool, error) {
	cursor, err := s.ChangeLog.GetConsumerCursor(ctx, ConsumerName)
	if err != nil {
		return false, err
	}

	latestPosition, err := s.ChangeLog.GetLatestChangePosition(ctx)
	if err != nil {
		return false, err
	}

	if latestPosition > cursor {
		return true, nil
	}

	events, err := s.Events.ListUnmatchedEvents(ctx, 1)
	if err != nil {
		return false, err
	}

	if len(events) > 0 {
		return true, nil
	}

	unstarted, err := s.listUnstartedConfiguredAlerts(ctx)
	if err != nil || len(unstarted) > 0 {
		return len(unstarted) > 0, err
	}

	recipients, err := s.listDueRecipients(ctx)
	return len(recipients) > 0, err
}

// PruneExpired deletes old events, and expired subscriptions with their email addresses.
func (s *Service) PruneExpired(ctx context.Context) error {
	return s.Events.PruneAlerts(ctx, s.Now().Add(-eventRetention))
}
