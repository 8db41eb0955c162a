package crawl

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// detailCrawlThrottleDelay postpones the detail crawl of a shop that has throttled the crawler.
const detailCrawlThrottleDelay = time.Hour

// crawlRun is one crawl of one market of a shop.
type crawlRun struct {
	*shopCrawl

	shop                *model.Shop // the market's state before the crawl
	startedAt           time.Time
	earlierRequestCount int // of the earlier markets
	memory              *memoryAccount
	products            *productTracker
	cache               *responseCache
	quarantine          *catalogstore.QuarantinedCrawl // of an earlier crawl, or nil; loaded by finishCrawl

	state            model.CrawlState // the state after the crawl
	mayHavePageShift bool
	warnings         []string
	homeRedirectURL  *url.URL // the URL at which the last home page request was redirected temporarily, or nil
}

// crawlMarket crawls one market, and updates its CrawlState.
func (s *shopCrawl) crawlMarket(ctx context.Context, market *model.Shop) (err error) {
	run := &crawlRun{
		shopCrawl:           s,
		shop:                market,
		startedAt:           s.computeCrawlTime(market),
		earlierRequestCount: s.session.RequestCount(),
		memory:              &memoryAccount{reservation: s.reservation},
		state:               market.CrawlState,
	}

	run.cache = &responseCache{run: run}

	run.products, err = loadProductTracker(ctx, run)
	if err != nil {
		return err
	}

	readErr := run.readCatalog(ctx)
	s.session.ReleaseBody()
	run.cache.flush(ctx)

	if err := cmp.Or(ctx.Err(), run.products.storeErr, run.cache.err); err != nil {
		return err
	}

	if s.session.WasThrottled() {
		dueAt := s.Leases.Now().Add(detailCrawlThrottleDelay)
		if err := s.Catalog.PostponeDetailCrawl(ctx, market.ID, dueAt); err != nil {
			return err
		}
	}

	if err := run.finishWithinMemoryBudget(ctx, readErr); err != nil {
		return err
	}

	market.CrawlState = run.state

	return nil
}

func (r *crawlRun) countRequests() int { return r.session.RequestCount() - r.earlierRequestCount }

// computeCrawlTime returns the timestamp of a new crawl. The history has a resolution of one second,
// and its timestamps must increase even if the clock is set back.
func (c *Crawler) computeCrawlTime(shop *model.Shop) time.Time {
	now := c.Leases.Now().Truncate(time.Second)

	earliest := shop.LastSuccessAt.Add(time.Second)
	if now.Before(earliest) {
		return earliest
	}

	return now
}

// runAdapter reads the catalog at root. If a catalog exists there, it records the adapter and its summary in r.state.
func (r *crawlRun) runAdapter(
	ctx context.Context,
	adapter platform.Adapter,
	fetcher platform.Fetcher,
	root *url.URL,
	homePage *platform.Response,
) error {
	redirects := &redirectRecorder{Fetcher: fetcher}
	source := platform.Source{
		Fetcher:         redirects,
		Cache:           r.cache,
		Root:            root,
		HomePage:        homePage,
		Market:          r.shop.Market,
		Now:             r.startedAt,
		MaxProductPages: computePagesPerCrawl(r.Client.Policy().Catalog, r.options.Interval),
		KnownProducts:   r.products.snapshotKnownProducts(),
	}

	var (
		summary platform.Summary
		err     error
	)

	for batch, readErr := range adapter.ReadCatalog(ctx, source) {
		summary = batch.Summary
		r.products.hasSharedIDs = summary.Markets.HasSharedIDs && isOnlyAdapter(r.shop, adapter.Name())

		err = r.checkBatchMarket(&batch, root)
		if err == nil {
			err = r.applyBatch(ctx, &batch)
		}

		if err != nil {
			break
		}

		err = readErr
	}

	if err == nil || r.products.seenCount() > 0 {
		r.state.Adapter = adapter.Name()
		r.recordCatalogRoot(adapter, redirects.selectPermanentRoot(root, summary.Root))
		r.mayHavePageShift = summary.MayHavePageShift
		r.warnings = summary.Warnings
		r.mergeShopInfo(summary.Info)
	}

	return err
}

func (r *crawlRun) applyBatch(ctx context.Context, batch *platform.Batch) error {
	for _, id := range batch.UnchangedIDs {
		r.products.markUnchanged(id)
	}

	for _, id := range batch.SkippedIDs {
		r.products.markSkipped(id)
	}

	for _, product := range batch.Malformed {
		r.products.markMalformed(product)
	}

	for _, id := range batch.WithdrawnIDs {
		r.products.markWithdrawn(id)
	}

	if batch.MemoryDelta != 0 {
		if err := r.memory.reserveWithinLimit(batch.MemoryDelta); err != nil {
			return err
		}
	}

	if !batch.IsPageEnd {
		return nil
	}

	if err := r.rewriteProductLinks(batch.Changed); err != nil {
		return err
	}

	err := r.products.savePage(ctx, batch.Changed)

	r.lease.SetProgress(db.LeaseProgress{ProductCount: r.products.seenCount(), RequestCount: r.session.RequestCount()})

	if r.options.OnProgress != nil {
		r.options.OnProgress(r.shop.Name, r.products.seenCount(), r.session.RequestCount())
	}

	return err
}

func (r *crawlRun) mergeShopInfo(info model.ShopInfo) {
	stored := &r.state.ShopInfo
	stored.Title = cmp.Or(info.Title, stored.Title)
	stored.Description = cmp.Or(info.Description, stored.Description)
	stored.Language = cmp.Or(info.Language, stored.Language)
	stored.Country = cmp.Or(info.Country, stored.Country)

	if r.products.seenCount() > 0 {
		stored.Currency = info.Currency
	}
}
