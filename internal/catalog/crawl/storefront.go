package crawl

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// errNoStorefront means that a storefront path is only a page of the shop, so the catalog is found from the home page.
var errNoStorefront = errors.New("the path is no storefront")

// readStorefront reads the catalog under the market's storefront path.
func (r *crawlRun) readStorefront(ctx context.Context, origin *url.URL) error {
	storefrontURL := origin.JoinPath(r.shop.StorefrontPath + "/")

	probe, err := r.probeHomePage(ctx, storefrontURL)
	if movedErr, ok := errors.AsType[movedError](err); ok {
		// Only the home page shows whether the whole shop has moved.
		if _, err := r.probeHomePage(ctx, origin); err != nil {
			return err
		}

		return r.rejectStorefront("%s redirects to %s, which is another shop", storefrontURL, movedErr.targetURL.Hostname())
	}

	if err != nil {
		return err
	}

	if probe.status == http.StatusNotFound || probe.status == http.StatusGone {
		return r.rejectStorefront("%s answered %d", storefrontURL, probe.status)
	}

	// A page that was redirected by the crawler's location describes another market, but the product list may not be.
	if probe.response != nil && !r.isStorefrontURL(probe.response.URL) {
		probe.response = nil
	}

	if err := r.readStorefrontList(ctx, probe); !r.shouldTryNextSource(err) {
		return err
	}

	if !r.isStorefrontRequired() {
		return errNoStorefront
	}

	return r.crawlProductPages(ctx, probe)
}

// readStorefrontList reads the platform's product list under the storefront path.
func (r *crawlRun) readStorefrontList(ctx context.Context, probe *homeProbe) error {
	if probe.platformName != "" {
		r.state.Platform = probe.platformName
	} else {
		probe.adapter, probe.root = r.getPreviousAdapter()
	}

	if probe.adapter == nil {
		return errNoProductList
	}

	root := prependPath(probe.root, r.shop.StorefrontPath)
	err := r.runAdapter(ctx, probe.adapter, r.newShopFetcher(), root, probe.response)

	// As in tryCatalogSources, a short outage must not switch to a source with other product IDs.
	mayBeOutage := r.shop.Adapter == probe.adapter.Name() && r.shop.CatalogRoot == root.String()
	if r.shouldTryNextSource(err) && mayBeOutage && r.shop.FailureCount < crawlsToConfirmUnlisting {
		return platform.Errorf(platform.CauseBadResponse, "%v", err)
	}

	return err
}

// prependPath returns target under the directory path, unless it is there already.
func prependPath(target *url.URL, path string) *url.URL {
	if model.IsUnderPath(target.Path, path) {
		return target
	}

	prefixed := *target
	prefixed.Path = path + target.Path
	prefixed.RawPath = path + target.EscapedPath()

	return &prefixed
}

// isStorefrontRequired reports whether prices from outside the storefront path would be those of another market.
// A path such as /shop may be a mere page.
func (r *crawlRun) isStorefrontRequired() bool {
	if r.shop.Market == "" || r.shop.StorefrontPath == "" {
		return false
	}

	_, isLocale := model.ParseLocalePath(r.shop.StorefrontPath)

	return isLocale || r.shop.Markets != nil && r.shop != r.shop.Markets[0]
}

func (r *crawlRun) rejectStorefront(format string, args ...any) error {
	if !r.isStorefrontRequired() {
		return errNoStorefront
	}

	return newUnservedError(format, args...)
}

func (r *crawlRun) isStorefrontURL(target *url.URL) bool {
	return model.IsUnderPath(target.Path, r.shop.StorefrontPath)
}

// isPageOfMarket reports whether a product page shows the prices of this market, and of no other one of the shop.
func (r *crawlRun) isPageOfMarket(pageURL *url.URL) bool {
	if r.isStorefrontRequired() {
		return r.isStorefrontURL(pageURL)
	}

	if r.isOtherCountryURL(pageURL) {
		return false
	}

	for _, other := range r.shop.Markets {
		isOtherPath := other.StorefrontPath != "" && other.StorefrontPath != r.shop.StorefrontPath
		if isOtherPath && model.IsUnderPath(pageURL.Path, other.StorefrontPath) {
			return false
		}
	}

	return true
}

// isOtherCountryURL reports whether target is under a locale, such as /de-de, whose country is not the named market.
func (r *crawlRun) isOtherCountryURL(target *url.URL) bool {
	segment, _, _ := strings.Cut(strings.TrimPrefix(target.Path, "/"), "/")

	region, _ := model.ParseLocalePath(segment)
	if r.shop.Market == "" || region == "" {
		return false
	}

	country, err := config.ParseCountry(region)

	return err == nil && country != r.shop.Market
}

// isOtherMarketPage is the negation of isPageOfMarket for an unparsed URL.
func (r *crawlRun) isOtherMarketPage(rawURL string) bool {
	if r.shop.Market == "" && r.shop.Markets == nil && r.shop.StorefrontPath == "" {
		return false
	}

	pageURL, err := url.Parse(rawURL)

	return err == nil && !r.isPageOfMarket(pageURL)
}
