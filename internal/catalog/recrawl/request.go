package recrawl

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

const (
	requestJobName = "requested-crawl"
	// maxRequestedCrawls is low because their requests take precedence over those of scheduled crawls.
	maxRequestedCrawls = 8
)

type requestStore interface {
	CreateCrawlRequest(ctx context.Context, shopName string) error
	GetCrawlRequestTime(ctx context.Context, shopName string) (time.Time, error)
	ListRequestedShops(ctx context.Context, limit int) ([]string, error)
	DeleteCrawlRequest(ctx context.Context, shopName string) error
}

// RequestCrawl enqueues an immediate crawl of shop, which any process with a scheduler runs. A running crawl satisfies it.
func (s *Schedule) RequestCrawl(ctx context.Context, shop *model.Shop) error {
	if shop.OptedOut {
		return apperr.Conflict.Errorf("%s is not visited, because the shop's owner opted out; only the owner can undo that", shop.Name)
	}

	if !s.Config.CanCrawl() {
		return apperr.Conflict.Errorf("no shop is crawled until the server is started with --contact EMAIL, by which site owners reach you")
	}

	progress, err := s.GetCrawlProgress(ctx, shop.Name)
	if err != nil || progress.IsRunning {
		return err
	}

	return s.Catalog.CreateCrawlRequest(ctx, shop.Name)
}

// CrawlProgress describes the requested or running crawl of a shop, in any process.
type CrawlProgress struct {
	IsRequested bool
	IsRunning   bool
	db.LeaseProgress
}

// GetCrawlProgress returns the zero value unless a crawl of the shop is requested or running.
func (s *Schedule) GetCrawlProgress(ctx context.Context, shopName string) (CrawlProgress, error) {
	_, requestErr := s.Catalog.GetCrawlRequestTime(ctx, shopName)
	if requestErr != nil && !errors.Is(requestErr, db.ErrNotFound) {
		return CrawlProgress{}, requestErr
	}

	progress, leaseErr := s.Leases.GetLeaseProgress(ctx, shopName, s.Config.CrawlPolicy().Catalog.Name)
	if leaseErr != nil && !errors.Is(leaseErr, db.ErrNotFound) {
		return CrawlProgress{}, leaseErr
	}

	return CrawlProgress{IsRequested: requestErr == nil, IsRunning: leaseErr == nil, LeaseProgress: progress}, nil
}

// NewRequestJobType returns the scheduler job that runs requested crawls. It is interactive, so 'serve --no-crawl' runs it too.
func (s *Schedule) NewRequestJobType(crawler *crawl.Crawler, logger *slog.Logger) scheduler.JobType {
	job := &crawlJob{schedule: s, crawler: crawler, logger: logger}

	return scheduler.JobType{
		Name:           requestJobName,
		Priority:       policy.PriorityInteractive,
		MaxConcurrency: maxRequestedCrawls,
		MayBeDue:       scheduler.NewDuePredicate(schedulerstore.WorkCrawlRequests),
		ListDue:        s.Catalog.ListRequestedShops,
		Run:            job.runRequestedCrawl,
	}
}

func (j *crawlJob) runRequestedCrawl(ctx context.Context, shopName string) error {
	err := j.crawlIfRequested(ctx, shopName)

	// A lost lease means that a pause, a removal or a decision has stopped the crawl, which must not start again.
	if err != nil && !errors.Is(err, db.ErrNotFound) && !errors.Is(err, db.ErrLeaseLost) {
		return err
	}

	return j.schedule.Catalog.DeleteCrawlRequest(ctx, shopName)
}

// crawlIfRequested skips the markets that another run has crawled since the request.
func (j *crawlJob) crawlIfRequested(ctx context.Context, shopName string) error {
	requestedAt, err := j.schedule.Catalog.GetCrawlRequestTime(ctx, shopName)
	if err != nil {
		return err
	}

	shop, err := j.schedule.Catalog.GetShop(ctx, shopName)
	if err != nil {
		return err
	}

	options := crawl.Options{
		Priority: policy.PriorityInteractive,
		Interval: j.schedule.Config.ResolveCrawlInterval(shop),
		IsMarketDue: func(market *model.Shop) bool {
			return market.LastCrawl.StartedAt.Before(requestedAt.Truncate(time.Second))
		},
	}

	if !slices.ContainsFunc(shop.ListActiveMarkets(), options.IsMarketDue) {
		return nil
	}

	return j.crawlAndLog(ctx, shopName, options)
}
