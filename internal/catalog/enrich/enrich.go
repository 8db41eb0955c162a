// Package enrich keeps the derived facts of each product up to date, validates offers, and evaluates discounts against price history.
//
// It consumes the change log. The parsers themselves are in package facts.
package enrich

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ConsumerName is the name of the change log cursor and of the lease.
const ConsumerName = "facts"

// Enricher derives facts with one configuration. It is safe for concurrent use.
type Enricher struct {
	stores   Stores
	settings *config.Config
	revision int

	mutex              sync.Mutex
	rulesByFingerprint map[uint64]*shopRules
	settingsAppliedAt  time.Time // when this process last replaced the stored settings
}

// New returns an Enricher that derives facts with settings.
func New(stores Stores, settings *config.Config) *Enricher {
	return &Enricher{
		stores:             stores,
		settings:           settings,
		revision:           facts.Revision,
		rulesByFingerprint: map[uint64]*shopRules{},
	}
}

// UpdateFacts derives the facts of all products that changed, or whose rules or parser revision changed.
// It blocks while another process holds the lease. After an interruption, the next call resumes the work.
func (e *Enricher) UpdateFacts(ctx context.Context) error {
	hasWork, err := e.hasPendingWork(ctx)
	if err != nil {
		return fmt.Errorf("check for outdated facts: %w", err)
	}

	if !hasWork {
		return nil
	}

	err = e.stores.DB.WithGlobalLease(ctx, ConsumerName, func(ctx context.Context, lease db.Lease) error {
		pass := e.newPass(lease)
		if err := pass.processBacklog(ctx); err != nil || !pass.hasAffectedProducts {
			return err
		}

		// A verdict changes no sample, so this pass creates no further work.
		return e.newPass(lease).processBacklog(ctx)
	})
	if err != nil {
		return fmt.Errorf("update facts: %w", err)
	}

	return nil
}

func (e *Enricher) hasPendingWork(ctx context.Context) (bool, error) {
	cursor, err := e.stores.DB.GetConsumerCursor(ctx, ConsumerName)
	if err != nil {
		return false, err
	}

	latestPosition, err := e.stores.DB.GetLatestChangePosition(ctx)
	if err != nil {
		return false, err
	}

	_, newSnapshot, err := e.resolvePendingSettings(ctx)
	if err != nil {
		return false, err
	}

	return latestPosition != cursor || newSnapshot != "", nil
}
