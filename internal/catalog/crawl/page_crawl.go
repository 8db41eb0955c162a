package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/sitemap"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// Likely product pages are fetched first, so a site without a product in this many pages is not a shop.
	maxPagesWithoutProduct     = 20
	maxConsecutivePageFailures = 5

	// maxLeadingGonePages are not counted among them, since some platforms keep deleted products in their sitemaps.
	maxLeadingGonePages = 80

	// quotaSpreadPeriod is the period over whose crawls the daily page quota is divided: a day and a safety margin.
	quotaSpreadPeriod = 25 * time.Hour
)

// errSitemapsReordered also permits delisting, because the page of each omitted product decides whether it exists.
var errSitemapsReordered = errors.New("the sitemaps changed their order between parts, so new products may be missing")

// crawlProductPages crawls a shop without a product list, from its sitemap and product pages.
func (r *crawlRun) crawlProductPages(ctx context.Context, probe *homeProbe) error {
	info := platform.ExtractShopInfo(probe.response)
	probe.response = nil // frees the body

	root := probe.origin
	if r.isStorefrontRequired() {
		root = root.JoinPath(r.shop.StorefrontPath + "/")
	}

	if err := r.checkOwnRoot(root.String()); err != nil {
		return err
	}

	robots, err := r.session.GetRobots(ctx, probe.origin)
	if err != nil {
		return err
	}

	listing, err := r.discoverPages(ctx, probe, robots)
	if err != nil {
		return err
	}

	pages, err := r.planPageCrawl(ctx, listing, robots)
	if err != nil {
		return err
	}

	fetchErr := pages.fetchPages(ctx)

	for _, id := range pages.reader.ListActiveProductIDs() {
		r.products.markSkipped(id)
	}

	if r.products.seenCount() > 0 {
		r.state.Adapter = sitemap.PlatformName
		r.state.CatalogRoot = root.String()
		info.Currency = pages.currency
		r.mergeShopInfo(info)
	} else if fetchErr == nil && len(r.products.knownProducts) == 0 {
		noShopErr := newNoShopError(probe.origin, "no product list, and no product on the pages that its sitemap names")
		return cmp.Or(pages.firstErr, probe.err, noShopErr)
	}

	// A crawl with remaining pages is never complete, so a second crawl must confirm each missing product.
	if pages.firstErr == nil && pages.remainingCount > 0 {
		r.mayHavePageShift = true
	}

	return cmp.Or(fetchErr, listing.IncompleteErr, pages.buildIncompleteError())
}

func (r *crawlRun) discoverPages(ctx context.Context, probe *homeProbe, robots *fetch.Robots) (sitemap.Listing, error) {
	// Sitemaps may be on another host, such as a CDN.
	fetcher := sessionFetcher{
		session:      r.session,
		shouldFollow: func(target *url.URL) bool { return !model.MayBePersonalPage(target) },
	}

	source := sitemap.Source{Fetcher: fetcher, Cache: r.cache, Now: r.startedAt, ReserveMemory: r.memory.reserveWithinLimit}
	isOtherMarket := func(page sitemap.Page) bool { return r.isOtherMarketPage(page.URL) }

	listing, err := sitemap.Discover(ctx, source, probe.origin, probe.platformName, robots.File.Sitemaps)
	discoveredCount := len(listing.Pages)
	listing.Pages = slices.DeleteFunc(listing.Pages, isOtherMarket)

	if r.shop.Market != "" && !r.isStorefrontRequired() && discoveredCount > 0 && len(listing.Pages) == 0 && err == nil {
		return sitemap.Listing{}, newUnservedError("its sitemap has only pages of other markets; %s", storefrontAdvice)
	}

	if r.isStorefrontRequired() && len(listing.Pages) == 0 && (err == nil || platform.HasCause(err, platform.CauseNotFound)) {
		ownSitemap := probe.origin.JoinPath(r.shop.StorefrontPath, "sitemap.xml").String()
		listing, err = sitemap.Discover(ctx, source, probe.origin, "", []string{ownSitemap})
		listing.Pages = slices.DeleteFunc(listing.Pages, isOtherMarket)

		if len(listing.Pages) == 0 && (err == nil || platform.HasCause(err, platform.CauseNotFound)) {
			return sitemap.Listing{}, cmp.Or(probe.err, newUnservedError("it has no product list and no sitemap entry under %s", r.shop.StorefrontPath))
		}
	}

	if platform.HasCause(err, platform.CauseNotFound) || errors.Is(err, platform.ErrDisallowed) && probe.err != nil {
		return sitemap.Listing{}, cmp.Or(probe.err, newNoShopError(probe.origin, "neither a product list nor a sitemap"))
	}

	return listing, err
}

func newNoShopError(origin *url.URL, finding string) error {
	return platform.Errorf(platform.CauseNotFound,
		"%s shows %s; check that this is the shop's own address, or name its Google Merchant feed"+diagnostics.FeedAdvice, origin, finding)
}

// pageCrawl is the state of fetching the product pages in one crawl.
type pageCrawl struct {
	*crawlRun

	reader         *sitemap.Reader
	selectedURLs   []string
	remainingCount int // pages that are due but exceed this crawl's quota
	isReordered    bool
	currency       model.Currency
	firstErr       error // of the first page that failed
	failureCount   int
}

func (r *crawlRun) planPageCrawl(ctx context.Context, listing sitemap.Listing, robots *fetch.Robots) (*pageCrawl, error) {
	refusalErr := r.removeDisallowedPages(&listing, robots)

	records, err := loadPageRecords(ctx, r.Catalog, r.shop.MarketID)
	if err != nil {
		return nil, err
	}

	records = slices.DeleteFunc(records, func(record sitemap.PageRecord) bool { return r.isOtherMarketPage(record.URL) })

	for _, record := range records {
		textBytes := len(record.URL) + len(record.Title) + len(record.CanonicalURL) + len(record.Reading.Validator.ETag)
		r.memory.reservation.Reserve(bytesPerPageRecord + textBytes)
	}

	var selectors *selector.Fields
	if r.GetSelectors != nil {
		selectors = r.GetSelectors(r.shop.Name)
	}

	sitemap.ExpireClassifications(records, selectors)

	reader := sitemap.NewReader(listing, records)
	reader.Selectors = selectors
	reader.VersionHash = r.computeReaderHash()

	if err := r.Catalog.DeletePageRecords(ctx, r.shop.MarketID, reader.ListExpiredURLs(r.startedAt)); err != nil {
		return nil, err
	}

	hasLikelyProduct := slices.ContainsFunc(listing.Pages, func(page sitemap.Page) bool { return page.IsLikelyProduct })
	if refusalErr != nil && !hasLikelyProduct && len(reader.ListActiveProductIDs()) == 0 {
		return nil, refusalErr
	}

	maxPageCount := computePagesPerCrawl(r.Client.Policy().Catalog, r.options.Interval)
	maxPageCount = max(1, maxPageCount/len(r.shop.ListActiveMarkets())) // the markets share the shop's quota

	budget := sitemap.Budget{MaxPageCount: maxPageCount, FreshCrawlCount: computeFreshCrawlCount(r.options.Interval)}

	dueURLs := sitemap.SelectURLs(listing, records, r.startedAt, sitemap.Budget{MaxPageCount: len(listing.Pages) + len(records)})
	selectedURLs := sitemap.SelectURLs(listing, records, r.startedAt, budget)

	return &pageCrawl{
		crawlRun:       r,
		reader:         reader,
		selectedURLs:   selectedURLs,
		remainingCount: len(dueURLs) - len(selectedURLs),
		isReordered:    sitemap.IsReordered(listing, records),
	}, nil
}

// removeDisallowedPages removes the pages that robots disallows from listing, and returns the first refusal.
func (r *crawlRun) removeDisallowedPages(listing *sitemap.Listing, robots *fetch.Robots) error {
	job := r.Client.Policy().Catalog

	var firstRefusalErr error

	listing.Pages = slices.DeleteFunc(listing.Pages, func(page sitemap.Page) bool {
		pageURL, err := url.Parse(page.URL)
		if err != nil {
			return true
		}

		if pageURL.Scheme+"://"+pageURL.Host != robots.Origin {
			return false
		}

		refusalErr := r.Client.CheckRobots(robots, job, pageURL)
		firstRefusalErr = cmp.Or(firstRefusalErr, refusalErr)

		return refusalErr != nil
	})

	return firstRefusalErr
}

// computePagesPerCrawl divides the daily page quota among the scheduled crawls, so that none finds it exhausted.
func computePagesPerCrawl(job policy.Job, interval time.Duration) int {
	if interval <= 0 {
		return job.MaxDailyProductPages
	}

	crawlCount := int(quotaSpreadPeriod/interval) + 1

	return max(1, job.MaxDailyProductPages/crawlCount)
}

// computeFreshCrawlCount returns the number of crawls after which a page must be read again, with a crawl to spare for delays.
func computeFreshCrawlCount(interval time.Duration) int {
	if interval <= 0 {
		return 1
	}

	return int((model.ComputeFreshnessTTL(interval) - 1) / interval)
}

func (p *pageCrawl) fetchPages(ctx context.Context) error {
	consecutiveFailures := 0
	goneCount := 0

	for i, pageURL := range p.selectedURLs {
		if i == maxPagesWithoutProduct+min(goneCount, maxLeadingGonePages) && len(p.products.knownProducts) == 0 {
			return nil
		}

		result, pageErr := p.fetchPage(ctx, pageURL)
		if fetch.GetRefusalReason(pageErr) == fetch.QuotaExhausted {
			p.remainingCount += len(p.selectedURLs) - i
			return nil
		}

		if ctx.Err() != nil || pageErr != nil && !isPageSpecific(pageErr) {
			return pageErr
		}

		if pageErr == nil {
			consecutiveFailures = 0
		} else {
			consecutiveFailures++
			p.failureCount++
			p.firstErr = cmp.Or(p.firstErr, pageErr)
		}

		if result.Record.Outcome == sitemap.OutcomeGone {
			goneCount++
		}

		if err := p.savePageResult(ctx, result); err != nil {
			return err
		}

		if consecutiveFailures == maxConsecutivePageFailures {
			return pageErr
		}
	}

	return nil
}

// isPageSpecific reports whether err affects only one page, rather than the whole shop or this process.
func isPageSpecific(err error) bool {
	if platformErr, ok := errors.AsType[*platform.Error](err); ok {
		return platformErr.Cause != platform.CauseBotChallenge
	}

	cause := fetch.GetFailureCause(err)
	if cause != 0 && cause != fetch.Throttled {
		return true
	}

	reason := fetch.GetRefusalReason(err)

	return reason == fetch.Disallowed || reason == fetch.PersonalPage || reason == fetch.OutOfScope
}

func (p *pageCrawl) fetchPage(ctx context.Context, pageURL string) (sitemap.Result, error) {
	target, err := url.Parse(pageURL)
	if err != nil {
		return sitemap.Result{}, err
	}

	fetcher := sessionFetcher{
		session:      p.session,
		shouldFollow: func(location *url.URL) bool { return p.isShopURL(location) && !model.MayBePersonalPage(location) },
	}

	var validator httpcache.Validator
	if p.mayUseValidators() {
		validator = p.reader.SelectValidator(pageURL, p.Leases.Now(), p.products.isUnchanged)
	}

	response, err := fetcher.GetIfModified(ctx, target, policy.ProductPage, validator)
	if redirectErr, ok := errors.AsType[*fetch.RedirectDeclinedError](err); ok {
		return p.readDeclinedRedirect(pageURL, redirectErr)
	}

	if err != nil {
		return sitemap.Result{Record: p.reader.BuildFailureRecord(pageURL, p.Leases.Now())}, err
	}

	return p.readMarketPage(pageURL, response)
}

// readMarketPage reads a page unless it shows another market, as after a redirect by the crawler's location.
func (p *pageCrawl) readMarketPage(pageURL string, response *platform.Response) (sitemap.Result, error) {
	now := p.Leases.Now()
	failure := sitemap.Result{Record: p.reader.BuildFailureRecord(pageURL, now)}

	result, err := p.reader.ReadPage(pageURL, response, now)
	if err != nil || result.Record.Outcome != sitemap.OutcomeProduct {
		return result, err
	}

	if !p.isPageOfMarket(response.URL) {
		return failure, newUnservedError("%s redirects to %s", pageURL, response.URL)
	}

	if err := p.checkCurrency(result.Record.Reading.Currency); err != nil {
		return failure, err
	}

	return result, nil
}

// readDeclinedRedirect treats a page as gone, unless its redirect to another shop may be an outage.
func (p *pageCrawl) readDeclinedRedirect(pageURL string, redirectErr *fetch.RedirectDeclinedError) (sitemap.Result, error) {
	now := p.Leases.Now()
	target := redirectErr.TargetURL

	if !p.isShopURL(target) && fetch.FindTemporaryRedirect(redirectErr.Hops) != nil {
		record, mayBeOutage := p.reader.BuildRedirectRecord(pageURL, now, p.Client.Policy().TemporaryMovePeriod)
		if mayBeOutage {
			err := platform.Errorf(platform.CauseBadResponse, "%s redirects temporarily to %s", pageURL, target.Hostname())
			return sitemap.Result{Record: record}, err
		}
	}

	return p.reader.ReadPage(pageURL, &platform.Response{URL: target, Status: http.StatusGone}, now)
}

// savePageResult stores the page record before the product. After a crash, a product without a record could get a new ID.
func (p *pageCrawl) savePageResult(ctx context.Context, result sitemap.Result) error {
	if err := savePageRecord(ctx, p.Catalog, p.lease, p.shop.MarketID, result.Record); err != nil {
		return err
	}

	if result.Record.Outcome != sitemap.OutcomeProduct {
		return nil
	}

	item := result.Item
	p.currency = cmp.Or(p.currency, result.Record.Reading.Currency)

	if p.products.isUnchanged(item.ID, item.Fingerprint) {
		return p.applyBatch(ctx, &platform.Batch{IsPageEnd: true, UnchangedIDs: []string{item.ID}})
	}

	if err := p.applyBatch(ctx, &platform.Batch{IsPageEnd: true, Changed: []platform.Item{item}}); err != nil {
		return err
	}

	productNumber := p.products.knownProducts[item.ID].Number
	keepsText := p.products.textPrecedence.Contains(productNumber)

	return p.Catalog.UpdatePageFacts(ctx, p.lease, p.shop.ID, productNumber, func(facts *model.PageFacts) {
		facts.SetTerms(p.shop.Market, result.Extraction.MapTerms(item.Variants, p.shop.Market))

		if !keepsText {
			facts.Nutrition = result.Extraction.NutritionText
			facts.LabelImages = result.Extraction.LabelImages
		}
	})
}

func (p *pageCrawl) buildIncompleteError() error {
	switch {
	case p.firstErr != nil:
		return fmt.Errorf("%d of %d pages failed, and are tried again in the next crawl; the first: %w",
			p.failureCount, len(p.selectedURLs), p.firstErr)
	case p.remainingCount > 0:
		return fmt.Errorf("%w, at most %d product pages a day: %d are left for later ones",
			platform.ErrPagesRemaining, p.Client.Policy().Catalog.MaxDailyProductPages, p.remainingCount)
	case p.isReordered:
		return errSitemapsReordered
	default:
		return nil
	}
}
