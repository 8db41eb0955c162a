// Package profile discovers an organization's profile on its own site, and lets its members review and publish it.
//
// A discovery is a short crawl. It runs under a lease in the process that received the request. Its state is stored
// in the database, so any process can report it. A discovery whose lease expired before it ended was interrupted.
package profile

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

const (
	interruptedMessage = "the visit broke off before its end; ask for another"

	discoveryPollInterval = 100 * time.Millisecond
)

// Service runs discoveries and manages profiles. Errors for end users are of package apperr. The caller must close it.
type Service struct {
	store        Store
	catalog      CatalogStore
	suppressions assess.SuppressionList
	leases       Leaser
	clock        Clock
	client       *fetch.Client
	logger       *slog.Logger

	backgroundContext context.Context // parent of all discoveries, which outlive their requests
	cancelBackground  context.CancelFunc
	mutex             sync.Mutex // prevents a discovery from starting during Close
	activeDiscoveries sync.WaitGroup
}

// NewService creates a Service. It starts no goroutine.
func NewService(dependencies Dependencies) *Service {
	backgroundContext, cancelBackground := context.WithCancel(context.Background())

	return &Service{
		store:             dependencies.Store,
		catalog:           dependencies.Catalog,
		suppressions:      dependencies.Suppressions,
		leases:            dependencies.Leases,
		clock:             dependencies.Clock,
		client:            dependencies.Client,
		logger:            cmp.Or(dependencies.Logger, slog.New(slog.DiscardHandler)),
		backgroundContext: backgroundContext,
		cancelBackground:  cancelBackground,
	}
}

// Close cancels the running discoveries and waits for them to return.
func (s *Service) Close() {
	s.mutex.Lock()
	s.cancelBackground()
	s.mutex.Unlock()

	s.activeDiscoveries.Wait()
}

// JobPolicy returns the limits of a discovery.
func (s *Service) JobPolicy() policy.Job { return s.client.Policy().Profile }

// StartDiscovery starts a discovery of member's site in the background, unless one is running.
// It returns apperr.RateLimited within the policy's MinInterval after the previous discovery.
func (s *Service) StartDiscovery(ctx context.Context, member ownership.Member) error {
	job := s.JobPolicy()

	crawl, isNew, err := s.store.StartProfileCrawl(ctx, member.Domain, job.Name, job.MinInterval)
	if err != nil {
		return err
	}

	if !crawl.Running {
		remaining := crawl.ActiveAt.Add(job.MinInterval).Sub(s.clock.Now())
		retryAfter := max(remaining, 0).Truncate(time.Second) + time.Second

		const format = "%s was read a moment ago; ask again in %.0f seconds"
		return apperr.RateLimited.Errorf(format, member.Domain, retryAfter.Seconds()).WithRetryAfter(retryAfter)
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()

	if isNew && s.backgroundContext.Err() == nil {
		s.activeDiscoveries.Go(func() { s.runDiscoveryWithLease(crawl) })
	}

	return nil
}

// WaitForDiscovery waits until no discovery of member's site is running, and returns the review.
func (s *Service) WaitForDiscovery(ctx context.Context, member ownership.Member) (Review, error) {
	for {
		review, err := s.GetReview(ctx, member)
		if err != nil || !review.Discovery.Running {
			return review, err
		}

		select {
		case <-ctx.Done():
			return review, ctx.Err()
		case <-time.After(discoveryPollInterval):
		}
	}
}

func (s *Service) runDiscoveryWithLease(crawl ownershipstore.ProfileCrawl) {
	discover := func(ctx context.Context, lease db.Lease) error { return s.runDiscovery(ctx, lease, crawl) }

	err := apperr.RunWithRecover(func() error {
		return s.leases.AwaitLease(s.backgroundContext, crawl.Domain, s.JobPolicy().Name, nil, discover)
	})

	// db.ErrNotFound means that a new claim or an opt-out ended the discovery.
	if err != nil && s.backgroundContext.Err() == nil && !errors.Is(err, db.ErrNotFound) {
		s.logger.Error("profile discovery failed", "domain", crawl.Domain, "error", err)
	}
}
