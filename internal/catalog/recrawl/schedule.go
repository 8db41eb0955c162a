// Package recrawl decides when each shop's catalog is crawled next. It holds the recrawl and backoff policy,
// the scheduler job that applies it, and the shop status that operators see.
package recrawl

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// CatalogStore reads shops and stores their due times.
type CatalogStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ListShops(ctx context.Context) ([]*model.Shop, error)
	ListShopsByID(ctx context.Context, ids []int64) ([]*model.Shop, error)
	ListDueShops(ctx context.Context, limit, maxPerGroup, maxWithoutGroup int) ([]string, error)
	ScheduleCrawls(ctx context.Context, crawls []catalogstore.ScheduledCrawl) error
	GetSchedulePosition(ctx context.Context) (int64, error)
	SaveSchedulePosition(ctx context.Context, position int64) error
	GetMeanCrawlIntervals(ctx context.Context, marketIDs []int64, since time.Time) (map[int64]time.Duration, error)
	GetQuarantineStatuses(ctx context.Context) (map[int64]model.QuarantineStatus, error)
	ListCrawls(ctx context.Context, marketID int64, limit int) ([]model.Crawl, error)
	requestStore
}

// SiteStateStore reads the backoff and rate limit group of sites.
type SiteStateStore interface {
	GetSiteStates(ctx context.Context, sites []string) (map[string]crawlerstore.SiteState, error)
	GetBackedOffSiteStates(ctx context.Context) (map[string]crawlerstore.SiteState, error)
}

// LeaseStore reports which shops are being crawled.
type LeaseStore interface {
	ListLeasedShops(ctx context.Context, job string) ([]string, error)
	GetLeaseProgress(ctx context.Context, shopName, job string) (db.LeaseProgress, error)
}

// ChangeLog reads the change log.
type ChangeLog interface {
	GetLatestChangePosition(ctx context.Context) (int64, error)
	ListChanges(ctx context.Context, after int64, limit int) ([]db.Change, error)
}

// Schedule computes the crawl times and statuses of shops. It is safe for concurrent use.
type Schedule struct {
	Config     *config.Config
	Catalog    CatalogStore
	SiteStates SiteStateStore
	Leases     LeaseStore
	ChangeLog  ChangeLog
	Now        func() time.Time
}

// computeNextCrawls returns the next crawl of each shop, in the order of shops.
// No crawl is due before the backoff that its site requested has ended.
func (s *Schedule) computeNextCrawls(ctx context.Context, shops []*model.Shop) ([]catalogstore.ScheduledCrawl, error) {
	sites := make([]string, 0, len(shops))
	for _, shop := range shops {
		sites = append(sites, model.DeriveSite(shop.Name))

		if shop.CatalogHost.IsSet() {
			sites = append(sites, model.DeriveSite(shop.CatalogHost.Name))
		}
	}

	siteStates, err := s.SiteStates.GetSiteStates(ctx, sites)
	if err != nil {
		return nil, err
	}

	crawls := make([]catalogstore.ScheduledCrawl, len(shops))
	for i, shop := range shops {
		crawls[i] = s.computeNextCrawl(shop, siteStates)
	}

	return crawls, nil
}

func (s *Schedule) computeNextCrawl(shop *model.Shop, siteStates map[string]crawlerstore.SiteState) catalogstore.ScheduledCrawl {
	siteState := siteStates[model.DeriveSite(shop.Name)]

	// A catalog host gets most of the requests, so its rate limit group applies.
	if shop.CatalogHost.IsSet() {
		ownBackoffUntil := siteState.BackoffUntil
		siteState = siteStates[model.DeriveSite(shop.CatalogHost.Name)]
		siteState.BackoffUntil = model.MaxTime(siteState.BackoffUntil, ownBackoffUntil)
	}

	dueAt := computeNextCrawlTime(shop, s.Config.ResolveCrawlInterval(shop))
	if !dueAt.IsZero() && dueAt.Before(siteState.BackoffUntil) {
		dueAt = siteState.BackoffUntil.Add(time.Second).Truncate(time.Second)
	}

	return catalogstore.ScheduledCrawl{Shop: shop.Name, DueAt: dueAt, RateLimitGroup: siteState.RateLimitGroup}
}

// countDueShops computes the backlog from the shops, because stored due times are stale while no scheduler runs.
func (s *Schedule) countDueShops(ctx context.Context) (int, error) {
	shops, err := s.Catalog.ListShops(ctx)
	if err != nil {
		return 0, err
	}

	crawls, err := s.computeNextCrawls(ctx, shops)
	if err != nil {
		return 0, err
	}

	now := s.Now()
	dueCount := 0

	for _, crawl := range crawls {
		if isDue(crawl, now) {
			dueCount++
		}
	}

	return dueCount, nil
}

func isDue(crawl catalogstore.ScheduledCrawl, now time.Time) bool {
	return !crawl.DueAt.IsZero() && !crawl.DueAt.After(now)
}
