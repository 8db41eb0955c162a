package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/shopify"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

// mayBeHeadless reports whether a catalog host could serve the product list that the crawl did not find.
func (r *crawlRun) mayBeHeadless() bool {
	isOwnSource := !r.shop.CatalogHost.IsSet() && r.shop.FeedURL == ""
	return isOwnSource && (r.state.Platform == "" || r.state.Platform == shopify.Adapter{}.Name())
}

// readCatalogHost reads the product list from the shop's catalog host, if both hosts permit the crawl.
// The session applies the opt-outs, backoffs, request delays and robots.txt rules of both hosts to each request.
func (r *crawlRun) readCatalogHost(ctx context.Context, startURL *url.URL) error {
	origin, err := url.Parse(r.shop.CatalogHost.Origin + "/")
	if err != nil {
		return err
	}

	// The result holds for all markets.
	if !r.areHostsChecked {
		r.hostsErr = r.checkHosts(ctx, platform.BuildOriginURL(startURL), origin)
		r.areHostsChecked = true
	}

	if r.hostsErr != nil {
		return r.hostsErr
	}

	if r.shop.FeedURL != "" {
		return r.readConfiguredFeed(ctx, startURL)
	}

	if isDone, err := r.tryPreviousRoot(ctx); isDone {
		return err
	}

	// The market's path may exist only on the shop's own host. The country parameter then selects the market.
	if r.shop.StorefrontPath != "" {
		if err := r.readCatalogHostPath(ctx, origin, r.shop.StorefrontPath); !r.shouldTryNextSource(err) {
			return err
		}
	}

	return r.readCatalogHostPath(ctx, origin, "")
}

// checkHosts reads both robots.txt files, and then the shop's own home page.
func (r *crawlRun) checkHosts(ctx context.Context, shopOrigin, catalogOrigin *url.URL) error {
	if err := r.checkOriginRobots(ctx, shopOrigin); err != nil {
		return err
	}

	if err := r.checkOriginRobots(ctx, catalogOrigin); err != nil {
		return fmt.Errorf("catalog host %s: %w", r.shop.CatalogHost.Name, err)
	}

	return r.checkOwnHomePage(ctx, shopOrigin)
}

// checkOwnHomePage returns an error if the shop's own host has moved, is closed or down, or refuses the crawler.
func (r *crawlRun) checkOwnHomePage(ctx context.Context, shopOrigin *url.URL) error {
	fetcher := sessionFetcher{session: r.session}

	response, err := fetcher.Get(ctx, shopOrigin, policy.HTML)
	if fetch.GetFailureCause(err) == fetch.BodyTooLarge {
		return nil
	}

	if err != nil {
		return convertDeclinedRedirect(err)
	}

	if response.IsChallenge() {
		return platform.ClassifyFailure(response, "home page", 1, nil)
	}

	if err := shopify.CheckClosure(response); err != nil {
		return err
	}

	if response.Status == http.StatusOK || response.Status == http.StatusNotFound {
		return nil
	}

	return newHomePageError(response)
}

// readCatalogHostPath reads the product list under path. It has no fallback to product pages, which are on the shop's own host.
func (r *crawlRun) readCatalogHostPath(ctx context.Context, origin *url.URL, path string) error {
	probe, err := r.probeHomePage(ctx, origin.JoinPath(path+"/"))

	// A catalog host often redirects its pages to the shop's own host, which is no move.
	if _, ok := errors.AsType[movedError](err); ok {
		probe = &homeProbe{origin: origin}
	} else if err != nil {
		return err
	}

	if probe.response != nil && !model.IsUnderPath(probe.response.URL.Path, path) {
		probe.response = nil
	}

	candidates := adapters
	if probe.adapter != nil {
		candidates = []platform.Adapter{probe.adapter}
	}

	var firstErr error

	for _, adapter := range candidates {
		root := cmp.Or(probe.root, adapter.GuessRoot(probe.origin))
		if root == nil || !r.isSourceURL(root) {
			continue
		}

		err := r.runAdapter(ctx, adapter, r.newShopFetcher(), prependPath(root, path), probe.response)
		if err == nil || r.products.seenCount() > 0 {
			r.state.Platform = adapter.Name()
		}

		if !r.shouldTryNextSource(err) && !isRedirectDeclined(err) || r.products.seenCount() > 0 {
			return err
		}

		firstErr = cmp.Or(firstErr, err)
	}

	return platform.Errorf(platform.CauseNotFound, "catalog host %s: %v", r.shop.CatalogHost.Name, cmp.Or[error](firstErr, errNoProductList))
}

// isSourceURL reports whether target is on the host from which the product list is read.
func (r *crawlRun) isSourceURL(target *url.URL) bool {
	return model.IsURLOfShop(cmp.Or(r.shop.CatalogHost.Name, r.shop.Name), target)
}

// isMarketSelectedAtHostRoot reports whether a list at the root of the catalog host can have the prices of a market with a path.
func (r *crawlRun) isMarketSelectedAtHostRoot(summary *platform.Summary, root *url.URL) bool {
	return r.shop.CatalogHost.IsSet() && summary.Markets.SelectsCountry && root.Path == "/"
}

// rewriteProductLinks moves the links of items from the catalog host to the shop's own host, under the market's path.
func (r *crawlRun) rewriteProductLinks(items []platform.Item) error {
	if !r.shop.CatalogHost.IsSet() {
		return nil
	}

	startURL, err := url.Parse(r.shop.StartURL)
	if err != nil {
		return err
	}

	for i := range items {
		product := &items[i].Product
		product.URL = r.rewriteLink(product.URL, startURL)

		for j := range product.Variants {
			product.Variants[j].Link = r.rewriteLink(product.Variants[j].Link, startURL)
		}
	}

	return nil
}

func (r *crawlRun) rewriteLink(link string, startURL *url.URL) string {
	target, err := url.Parse(link)
	if err != nil || target.Host == "" || !r.isSourceURL(target) {
		return link
	}

	target.Scheme = startURL.Scheme
	target.Host = startURL.Host

	if r.isStorefrontRequired() {
		target = prependPath(target, r.shop.StorefrontPath)
	}

	return target.String()
}
