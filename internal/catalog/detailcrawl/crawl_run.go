package detailcrawl

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// crawlRun is one detail crawl of one shop, under its lease.
type crawlRun struct {
	*Crawler

	options   Options
	lease     db.Lease
	shop      *model.Shop
	session   *fetch.Session
	startedAt time.Time

	states               map[uint32]catalogstore.DetailCrawlState // by product number
	withheld             *roaring.Bitmap                          // the products whose pages required a password
	thumbnailHashByURL   map[string]string                        // by the URL of the source image
	hasThumbnailCapacity bool

	hasWorkingPage bool     // a product page of the shop was found, in this crawl or an earlier one
	goneProducts   []uint32 // those whose pages newly responded with 404 or 410

	productDataFailureCount int   // consecutive failures of Shopify's /products/HANDLE.js
	productDataErr          error // the last of them

	consecutiveFailures map[sourceKey]int
	disabledSources     map[sourceKey]error // not requested again in this crawl, with the reason
	deferralErr         error               // the reason why the first product was deferred
	result              Result
}

// refreshStep updates one kind of detail of a product, and records that in its state.
type refreshStep func(context.Context, *model.Listing, *catalogstore.DetailCrawlState) error

func (c *Crawler) runCrawl(ctx context.Context, lease db.Lease, options Options) (Result, error) {
	shop, err := c.Catalog.GetShop(ctx, lease.Shop)
	if err != nil || !shop.IsPublic() {
		return Result{}, err
	}

	run := &crawlRun{
		Crawler:             c,
		options:             options,
		lease:               lease,
		shop:                shop,
		startedAt:           c.Leases.Now(),
		thumbnailHashByURL:  map[string]string{},
		consecutiveFailures: map[sourceKey]int{},
		disabledSources:     map[sourceKey]error{},
	}

	if err := run.loadState(ctx); err != nil {
		return Result{}, err
	}

	dueNumbers, err := run.listDueProducts(ctx)
	if err != nil {
		return Result{}, err
	}

	sessionOptions := fetch.SessionOptions{Priority: policy.PriorityDetails, Lease: lease}
	sessionOptions.SetCatalogHost(shop)

	run.session = c.Client.OpenSession(c.Client.Policy().Catalog, shop.Name, sessionOptions)
	defer run.session.Close()

	if err := run.crawlProducts(ctx, dueNumbers); err != nil {
		return run.result, err
	}

	if err := run.saveGonePages(ctx); err != nil {
		return run.result, err
	}

	run.result.RequestCount = run.session.RequestCount()

	nextCrawlDelay := day
	if run.deferralErr != nil {
		run.result.Reason = model.SanitizeLine(run.deferralErr.Error())
	} else if run.result.RemainingCount > 0 {
		nextCrawlDelay = backlogDelay
	}

	err = c.Catalog.PostponeDetailCrawl(ctx, shop.ID, c.Leases.Now().Add(nextCrawlDelay))

	return run.result, err
}

func (r *crawlRun) loadState(ctx context.Context) error {
	thumbnailBytes, err := r.Catalog.GetThumbnailBytes(ctx)
	if err != nil {
		return err
	}

	r.hasThumbnailCapacity = thumbnailBytes+minThumbnailBytes <= r.MaxThumbnailBytes

	r.withheld, err = r.Catalog.ListWithheldProducts(ctx, r.shop.ID)
	if err != nil {
		return err
	}

	r.states, err = r.Catalog.GetDetailCrawlStates(ctx, r.shop.ID)

	return err
}

// listDueProducts returns the numbers of the products with a due page, image or label, ordered by their page's due time.
// It also fills thumbnailHashByURL and sets hasWorkingPage.
func (r *crawlRun) listDueProducts(ctx context.Context) ([]uint32, error) {
	numbers, err := r.Catalog.ListProductNumbers(ctx, r.shop.ID)
	if err != nil {
		return nil, err
	}

	var dueNumbers []uint32

	err = r.Catalog.ForEachListingBatch(ctx, numbers, catalogstore.WithoutDescription, func(listings []*model.Listing) error {
		for _, listing := range listings {
			r.hasWorkingPage = r.hasWorkingPage || listing.Page.Status != ""

			state := r.states[listing.Number]
			if listing.Page.Thumbnail != "" && state.ImageDueAt.After(r.startedAt) {
				r.thumbnailHashByURL[state.ImageURL] = listing.Page.Thumbnail
			}

			if r.isPageDue(listing, state) || r.isImageDue(listing, state) || areLabelsDue(listing, state) {
				dueNumbers = append(dueNumbers, listing.Number)
			}
		}

		return nil
	})
	if err != nil {
		return nil, err
	}

	slices.SortStableFunc(dueNumbers, func(a, b uint32) int {
		return r.states[a].PageDueAt.Compare(r.states[b].PageDueAt)
	})

	return dueNumbers, nil
}

func (r *crawlRun) crawlProducts(ctx context.Context, numbers []uint32) error {
	r.result.RemainingCount = len(numbers)
	if r.options.Scheduled {
		numbers = numbers[:min(len(numbers), maxProductsPerSession)]
	}

	for i, number := range numbers {
		previousRequestCount := r.session.RequestCount()

		err := r.crawlProduct(ctx, number)
		r.session.ReleaseBody()

		if _, ok := errors.AsType[abortError](err); ok {
			r.deferralErr = err
			return nil
		}

		if err != nil {
			return err
		}

		if r.options.OnProgress != nil {
			r.options.OnProgress(i+1, r.session.RequestCount())
		}

		hasSentRequest := r.session.RequestCount() > previousRequestCount
		if r.options.Scheduled && hasSentRequest && i < len(numbers)-1 {
			if err := sleep(ctx, productDelay); err != nil {
				return err
			}
		}
	}

	return nil
}

func (r *crawlRun) crawlProduct(ctx context.Context, number uint32) error {
	listings, err := r.Catalog.ListListings(ctx, []uint32{number}, catalogstore.WithDescription)
	if err != nil {
		return err
	}

	if len(listings) == 0 {
		return db.ErrNotFound
	}

	listing := listings[0]

	// A manual crawl continues for a shop that was already paused when the crawl began.
	isPaused := listing.Shop.Paused && (r.options.Scheduled || !r.shop.Paused)
	if isPaused || !listing.Shop.IsPublic() {
		return abortError{error: errors.New("the shop was paused or left the listings meanwhile")}
	}

	// The state is saved even after an error, because earlier steps may have succeeded.
	state := r.states[number]
	refreshErr := r.refreshProduct(ctx, listing, &state)

	if state != r.states[number] {
		if err := r.Catalog.SaveDetailCrawlState(ctx, r.lease, number, state); err != nil {
			return err
		}
	}

	return refreshErr
}

// refreshProduct runs all steps for a product. It returns only the errors that end the crawl.
func (r *crawlRun) refreshProduct(ctx context.Context, listing *model.Listing, state *catalogstore.DetailCrawlState) error {
	isDeferred := false

	for _, refresh := range []refreshStep{r.refreshFurtherMarkets, r.refreshPage, r.refreshImage, r.refreshLabels} {
		err := refresh(ctx, listing, state)

		if resourceErr, ok := errors.AsType[resourceError](err); ok {
			r.result.SkippedCount++
			r.result.Reason = cmp.Or(r.result.Reason, model.SanitizeLine(resourceErr.Error()))
		} else if _, ok := errors.AsType[deferredError](err); ok {
			r.deferralErr = cmp.Or(r.deferralErr, err)
			isDeferred = true
		} else if err != nil {
			return err
		}
	}

	if !isDeferred {
		r.result.RemainingCount--
	}

	return nil
}

// computeNextDueTime returns when to fetch a resource again whose fetch ended with err.
// It returns false if err means that the resource was not attempted.
func (r *crawlRun) computeNextDueTime(err error, ttl time.Duration) (time.Time, bool) {
	if isTransient(err) {
		ttl = retryDelay
	}

	return r.Leases.Now().Add(ttl), err == nil || isResourceError(err)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
