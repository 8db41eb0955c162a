package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/bigcartel"
	"github.com/shopwren/shopwren/internal/catalog/platform/lightspeed"
	"github.com/shopwren/shopwren/internal/catalog/platform/magento"
	"github.com/shopwren/shopwren/internal/catalog/platform/shopify"
	"github.com/shopwren/shopwren/internal/catalog/platform/sitemap"
	"github.com/shopwren/shopwren/internal/catalog/platform/vtex"
	"github.com/shopwren/shopwren/internal/catalog/platform/woocommerce"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/model"
)

// adapters contains the platforms that have a product list, in the order in which they are tried.
var adapters = []platform.Adapter{
	shopify.Adapter{},
	woocommerce.Adapter{},
	magento.Adapter{},
	bigcartel.Adapter{},
	lightspeed.Adapter{},
	vtex.Adapter{},
}

// homeProbeTTL is the interval between two home page requests. In between, a healthy shop serves only its product list.
const homeProbeTTL = 24 * time.Hour

var errNoProductList = platform.Errorf(platform.CauseNotFound, "no product list")

// readCatalog selects the source of the shop's products and reads it.
func (r *crawlRun) readCatalog(ctx context.Context) error {
	startURL, err := url.Parse(r.shop.StartURL)
	if err != nil {
		return err
	}

	if r.shop.CatalogHost.IsSet() {
		return r.readCatalogHost(ctx, startURL)
	}

	if r.shop.FeedURL != "" {
		return r.readConfiguredFeed(ctx, startURL)
	}

	if isDone, err := r.tryPreviousRoot(ctx); isDone {
		return err
	}

	origin := platform.BuildOriginURL(startURL)
	if r.shop.StorefrontPath != "" {
		if err := r.readStorefront(ctx, origin); !errors.Is(err, errNoStorefront) {
			return err
		}
	}

	probe, err := r.probeHomePage(ctx, origin)
	if err != nil {
		return err
	}

	return r.tryCatalogSources(ctx, probe, startURL)
}

// tryPreviousRoot reads the catalog where the last crawl found it. It returns false if the home page must be probed.
func (r *crawlRun) tryPreviousRoot(ctx context.Context) (bool, error) {
	adapter, root := r.getPreviousAdapter()
	if adapter == nil || !r.canSkipHomeProbe() {
		return false, nil
	}

	err := r.runAdapter(ctx, adapter, r.newShopFetcher(), root, nil)

	return !r.shouldTryNextSource(err) && !isRedirectDeclined(err), err
}

func (r *crawlRun) canSkipHomeProbe() bool {
	isFresh := r.startedAt.Sub(r.shop.HomepageFetchedAt) < homeProbeTTL
	return isFresh && r.shop.IsRootPermanent && r.shop.UnlistedReason == model.UnlistedNone && r.shop.FailureCount == 0
}

// getPreviousAdapter returns the adapter and root that earlier crawls used, or nil. It ignores a root on a former catalog host.
func (r *crawlRun) getPreviousAdapter() (platform.Adapter, *url.URL) {
	index := slices.IndexFunc(adapters, func(adapter platform.Adapter) bool { return adapter.Name() == r.shop.Adapter })

	root, err := url.Parse(r.shop.CatalogRoot)
	if index < 0 || err != nil || !r.isSourceURL(root) {
		return nil, nil
	}

	return adapters[index], root
}

// shouldTryNextSource reports whether err means that the source does not exist.
func (r *crawlRun) shouldTryNextSource(err error) bool {
	return platform.HasCause(err, platform.CauseNotFound) && r.products.seenCount() == 0
}

// checkOriginRobots returns an error if the robots.txt of origin is unavailable, or forbids its home page.
func (r *crawlRun) checkOriginRobots(ctx context.Context, origin *url.URL) error {
	robots, err := r.session.GetRobots(ctx, origin)
	if err != nil {
		return err
	}

	return r.Client.CheckRobots(robots, r.Client.Policy().Catalog, origin)
}

// tryCatalogSources tries the sources in order of likelihood, until one exists or fails in another way.
func (r *crawlRun) tryCatalogSources(ctx context.Context, probe *homeProbe, startURL *url.URL) error {
	if probe.platformName != "" {
		r.state.Platform = probe.platformName
	} else {
		probe.adapter, probe.root = r.getPreviousAdapter()

		if isFound, err := r.tryDefaultRoot(ctx, probe, startURL); isFound {
			return err
		}
	}

	if probe.adapter != nil {
		err := r.runAdapter(ctx, probe.adapter, r.newShopFetcher(), probe.root, probe.response)

		// Another source has different product IDs, so switching during a short outage would split the price history.
		mayBeOutage := r.shop.Adapter == probe.adapter.Name() && r.shop.FailureCount < crawlsToConfirmUnlisting
		if mayBeOutage || !r.shouldTryNextSource(err) {
			return err
		}

		probe.err = err
	}

	if err := r.trySubdirectory(ctx, probe, startURL); !r.shouldTryNextSource(err) {
		return err
	}

	if probe.adapter == nil && probe.platformName == "" && r.shop.Adapter != sitemap.PlatformName {
		if err := r.tryDefaultEndpoints(ctx, probe); !r.shouldTryNextSource(err) {
			return err
		}
	}

	return r.crawlProductPages(ctx, probe)
}

// trySubdirectory probes the first path segment of startURL, because a shop can be installed below another site.
func (r *crawlRun) trySubdirectory(ctx context.Context, rootProbe *homeProbe, startURL *url.URL) error {
	directory := getSubdirectory(startURL)
	if directory == "" || r.shop.Adapter == sitemap.PlatformName || !r.isPageOfMarket(startURL) {
		return errNoProductList
	}

	probe, err := r.probeHomePage(ctx, rootProbe.origin.JoinPath(directory+"/"))
	if _, ok := errors.AsType[movedError](err); ok {
		return errNoProductList
	}

	if err != nil {
		return err
	}

	if probe.adapter == nil || rootProbe.root != nil && probe.root.String() == rootProbe.root.String() {
		return errNoProductList
	}

	r.state.Platform = probe.platformName

	return r.runAdapter(ctx, probe.adapter, r.newShopFetcher(), probe.root, probe.response)
}

// tryDefaultEndpoints requests each platform's product list from a site whose home page shows no platform.
func (r *crawlRun) tryDefaultEndpoints(ctx context.Context, probe *homeProbe) error {
	for _, adapter := range adapters {
		root := adapter.GuessRoot(probe.origin)
		if root == nil {
			continue
		}

		err := r.runAdapter(ctx, adapter, r.newShopFetcher(), root, probe.response)
		if err == nil || r.products.seenCount() > 0 {
			r.state.Platform = adapter.Name()
			return err
		}

		// A site on another platform can respond to this request in any way.
		wrappedErr := fmt.Errorf("the site shows no platform, so the known ones were tried: %w", err)

		switch {
		case isUnusableResponse(err):
			probe.err = cmp.Or(probe.err, wrappedErr)
		case !isEndpointUnavailable(err):
			return wrappedErr
		}
	}

	return errNoProductList
}

func isUnusableResponse(err error) bool {
	cause := fetch.GetFailureCause(err)
	return platform.HasCause(err, platform.CauseBadResponse) || cause == fetch.BodyTooLarge || cause == fetch.BadRedirect
}

func isEndpointUnavailable(err error) bool {
	return platform.HasCause(err, platform.CauseNotFound) ||
		isRedirectDeclined(err) ||
		errors.Is(err, platform.ErrDisallowed) ||
		fetch.GetRefusalReason(err) == fetch.PersonalPage
}
