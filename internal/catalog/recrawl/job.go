package recrawl

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

const (
	jobName           = "catalogue" // a documented metric label
	scheduleBatchSize = 500

	// Shops that wait for one saturated rate limit group must not occupy every worker, or other shops would be late too.
	// So a group's concurrent crawls are limited to its requests per second times this factor, which keeps it saturated
	// even if its sites respond slowly.
	shopsPerGroupRequestRate = 16
	maxGroupRequestRate      = 1000
	// maxInitialCrawls limits the shops whose rate limit group is not known yet.
	maxInitialCrawls = crawl.MaxConcurrency * 3 / 4
)

// crawlJob runs catalog crawls, and keeps the stored due times current by consuming the change log.
type crawlJob struct {
	schedule *Schedule
	crawler  *crawl.Crawler
	logger   *slog.Logger

	isInitialized bool  // every shop was scheduled with this process's configuration
	position      int64 // of the last change that any process has applied
}

// NewJobType returns the scheduler job that crawls catalogs when they are due.
func (s *Schedule) NewJobType(crawler *crawl.Crawler, logger *slog.Logger) scheduler.JobType {
	job := &crawlJob{schedule: s, crawler: crawler, logger: logger}

	return scheduler.JobType{
		Name:           jobName,
		Priority:       policy.PriorityCatalog,
		MaxConcurrency: crawl.MaxConcurrency,
		MayBeDue:       job.mayBeDue,
		ListDue:        job.listDueShops,
		Run:            job.runCrawl,
		CountBacklog:   s.countDueShops,
	}
}

func (j *crawlJob) mayBeDue(pending schedulerstore.PendingWork) bool {
	return !j.isInitialized || pending.Position != j.position || pending.Due[schedulerstore.WorkCatalogCrawls]
}

func (j *crawlJob) listDueShops(ctx context.Context, limit int) ([]string, error) {
	updateSchedule := j.scheduleChangedShops
	if !j.isInitialized {
		updateSchedule = j.scheduleAllShops
	}

	if err := updateSchedule(ctx); err != nil {
		return nil, err
	}

	groupRequestRate := min(max(j.crawler.Client.Policy().GroupRequestsPerSecond, 1), maxGroupRequestRate)
	maxPerGroup := int(shopsPerGroupRequestRate * groupRequestRate)

	return j.schedule.Catalog.ListDueShops(ctx, limit, maxPerGroup, maxInitialCrawls)
}

func (j *crawlJob) scheduleAllShops(ctx context.Context) error {
	j.isInitialized = false

	position, err := j.schedule.ChangeLog.GetLatestChangePosition(ctx)
	if err != nil {
		return err
	}

	shops, err := j.schedule.Catalog.ListShops(ctx)
	if err != nil {
		return err
	}

	if err := j.scheduleShops(ctx, shops); err != nil {
		return err
	}

	j.position = position
	j.isInitialized = true

	return nil
}

// scheduleChangedShops leaves the change log to another process while that process keeps consuming it,
// so that many processes update the schedule no more often than one.
func (j *crawlJob) scheduleChangedShops(ctx context.Context) error {
	storedPosition, err := j.schedule.Catalog.GetSchedulePosition(ctx)
	if err != nil {
		return err
	}

	if storedPosition > j.position {
		j.position = storedPosition
		return nil
	}

	changes, err := db.DrainChanges(ctx, j.schedule.ChangeLog, j.position)
	if errors.Is(err, db.ErrChangesPruned) {
		return j.scheduleAllShops(ctx)
	}

	if err != nil || changes.EntryCount == 0 {
		return err
	}

	shops, err := j.schedule.Catalog.ListShopsByID(ctx, slices.Sorted(maps.Keys(changes.ShopIDs)))
	if err != nil {
		return err
	}

	if err := j.scheduleShops(ctx, shops); err != nil {
		return err
	}

	j.position = changes.Position

	return j.schedule.Catalog.SaveSchedulePosition(ctx, j.position)
}

func (j *crawlJob) scheduleShops(ctx context.Context, shops []*model.Shop) error {
	for batch := range slices.Chunk(shops, scheduleBatchSize) {
		crawls, err := j.schedule.computeNextCrawls(ctx, batch)
		if err != nil {
			return err
		}

		if err := j.schedule.Catalog.ScheduleCrawls(ctx, crawls); err != nil {
			return err
		}
	}

	return nil
}

// runCrawl recomputes the due time first, because a pause, a manual crawl or a backoff may have changed it.
func (j *crawlJob) runCrawl(ctx context.Context, shopName string) error {
	shop, err := j.schedule.Catalog.GetShop(ctx, shopName)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}

	if err != nil {
		return err
	}

	crawls, err := j.schedule.computeNextCrawls(ctx, []*model.Shop{shop})
	if err != nil {
		return err
	}

	if !isDue(crawls[0], j.schedule.Now()) {
		return j.schedule.Catalog.ScheduleCrawls(ctx, crawls)
	}

	options := crawl.Options{Priority: policy.PriorityCatalog, Interval: j.schedule.Config.ResolveCrawlInterval(shop)}
	if shop.Markets != nil {
		startedAt := j.schedule.Now()
		options.IsMarketDue = func(market *model.Shop) bool { return isMarketDue(market, options.Interval, startedAt) }
	}

	return j.crawlAndLog(ctx, shopName, options)
}

func (j *crawlJob) crawlAndLog(ctx context.Context, shopName string, options crawl.Options) error {
	crawledShops, err := j.crawler.Crawl(ctx, shopName, options)

	for _, crawledShop := range crawledShops {
		j.logCrawl(ctx, crawledShop)
	}

	return err
}

func (j *crawlJob) logCrawl(ctx context.Context, shop *model.Shop) {
	level := slog.LevelInfo
	if slices.ContainsFunc(shop.ListActiveMarkets(), hasProblem) {
		level = slog.LevelWarn
	}

	lastCrawl := shop.SummarizeLastCrawls()
	attributes := []any{
		"shop", shop.Name,
		"outcome", lastCrawl.Outcome,
		"products", lastCrawl.ProductCount,
		"requests", lastCrawl.RequestCount,
	}

	if lastCrawl.Reason != "" {
		attributes = append(attributes, "reason", lastCrawl.Reason)
	}

	j.logger.Log(ctx, level, "catalog crawl finished", attributes...)
}
