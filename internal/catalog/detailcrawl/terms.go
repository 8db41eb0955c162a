package detailcrawl

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform/shopify"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/productpage"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// maxProductDataFailures is the number of consecutive failures of /products/HANDLE.js after which a crawl stops requesting it.
const maxProductDataFailures = 3

// termsSource tells where the terms of a page's product came from.
type termsSource int

const (
	termsFromPage termsSource = iota
	termsFromProductData
	termsIncomplete // the request for the product data failed, perhaps only for now
)

// buildPageURL returns the URL at which the product's page shows the prices of the view's market.
func buildPageURL(view *model.Listing) string {
	shop := view.Shop
	if shop.Adapter != shopify.PlatformName || shop.Market == "" || shop.StorefrontPath != "" || strings.Contains(view.URL, "?") {
		return view.URL
	}

	return view.URL + "?country=" + url.QueryEscape(shop.Market)
}

// refreshFurtherMarkets reads the terms of the markets whose page is not that of listing. It runs before refreshPage,
// so that the product stays due if the daily quota ends between two of its markets.
func (r *crawlRun) refreshFurtherMarkets(ctx context.Context, listing *model.Listing, state *catalogstore.DetailCrawlState) error {
	if !r.isPageDue(listing, *state) {
		return nil
	}

	isRead := map[string]bool{buildPageURL(listing): true}

	var firstErr error

	for _, view := range listing.ListMarkets() {
		pageURL := buildPageURL(view)
		if isRead[pageURL] || !view.IsListed() || !view.Shop.IsPublic() {
			continue
		}

		isRead[pageURL] = true

		err := r.fetchMarketTerms(ctx, listing, view)
		if err != nil && !isResourceError(err) {
			return err
		}

		firstErr = cmp.Or(firstErr, err)
	}

	return firstErr
}

func (r *crawlRun) fetchMarketTerms(ctx context.Context, listing, view *model.Listing) error {
	pageURL, err := parseResourceURL(buildPageURL(view))
	if err != nil {
		return err
	}

	response, err := r.fetchWithinPath(ctx, pageURL)
	if err != nil {
		return err
	}

	document, err := htmldoc.Parse(response.Body, response.Header.Get("Content-Type"), response.URL)
	if err != nil {
		return resourceError{error: fmt.Errorf("%s was fetched, but %w", pageURL, err)}
	}

	extraction := productpage.Extract(document)
	if !extraction.IsProduct {
		return resourceError{error: fmt.Errorf("%s does not show this product", pageURL)}
	}

	_, err = r.saveTerms(ctx, listing, view, response.URL, &extraction)

	return err
}

// fetchWithinPath requests a product page, and follows only a redirect that keeps its path.
func (r *crawlRun) fetchWithinPath(ctx context.Context, target *url.URL) (*fetch.Response, error) {
	if !model.IsURLOfShop(r.shop.Name, target) {
		return nil, resourceError{error: fmt.Errorf("%s is not on %s, so it is not read", target, r.shop.Name)}
	}

	shouldFollow := func(location *url.URL) bool {
		return model.IsURLOfShop(r.shop.Name, location) && strings.TrimSuffix(location.Path, "/") == strings.TrimSuffix(target.Path, "/")
	}

	return r.fetchResource(ctx, fetch.Request{URL: target, Kind: policy.ProductPage, ShouldFollow: shouldFollow})
}

// saveTerms stores the terms of extraction, which was read at finalURL for view, for each market with that page.
// It may add the variants of Shopify's product data to extraction.
func (r *crawlRun) saveTerms(
	ctx context.Context, listing, view *model.Listing, finalURL *url.URL, extraction *productpage.Extraction,
) (termsSource, error) {
	if !isPageOfMarket(view, finalURL) {
		return termsFromPage, nil
	}

	source, err := r.completeShopifyData(ctx, view, extraction)
	if err != nil {
		return source, err
	}

	termsByMarket := map[string]map[string]model.PageTerms{}

	for _, other := range listing.ListMarkets() {
		hasStoredTerms := len(listing.Page.Terms[other.Shop.Market]) > 0

		// A transient failure must not bring back the price of a subscription-only offer.
		if buildPageURL(other) != buildPageURL(view) || source == termsIncomplete && hasStoredTerms {
			continue
		}

		if terms := mapTermsToOffers(other, extraction); len(terms) > 0 || hasStoredTerms {
			termsByMarket[other.Shop.Market] = terms
		}
	}

	if len(termsByMarket) == 0 {
		return source, nil
	}

	return source, r.updatePageFacts(ctx, listing, func(facts *model.PageFacts) {
		for market, terms := range termsByMarket {
			facts.SetTerms(market, terms)
		}
	})
}

// isPageOfMarket reports false if the shop redirected to another market's page, as by the crawler's location.
func isPageOfMarket(view *model.Listing, finalURL *url.URL) bool {
	requestedURL, err := url.Parse(view.URL)
	if err != nil || view.Shop.Market == "" {
		return err == nil
	}

	return findLocalePrefix(finalURL) == findLocalePrefix(requestedURL) &&
		model.IsUnderPath(finalURL.Path, view.Shop.StorefrontPath) == model.IsUnderPath(requestedURL.Path, view.Shop.StorefrontPath)
}

func findLocalePrefix(pageURL *url.URL) string {
	prefix, _, _ := strings.Cut(strings.TrimPrefix(pageURL.Path, "/"), "/")
	if _, isLocale := model.ParseLocalePath(prefix); !isLocale {
		return ""
	}

	return strings.ToLower(prefix)
}

// completeShopifyData requests /products/HANDLE.js if the page lacks the data of a listed variant.
func (r *crawlRun) completeShopifyData(ctx context.Context, view *model.Listing, extraction *productpage.Extraction) (termsSource, error) {
	if view.Shop.Adapter != shopify.PlatformName || hasAllVariantData(view, extraction) {
		return termsFromPage, nil
	}

	if r.productDataFailureCount < maxProductDataFailures {
		err := r.fetchProductData(ctx, view, extraction)
		if err == nil {
			r.productDataFailureCount = 0
			return termsFromProductData, nil
		}

		if !isResourceError(err) {
			return termsIncomplete, err
		}

		r.productDataFailureCount++
		r.productDataErr = err
	}

	if isTransient(r.productDataErr) {
		return termsIncomplete, nil
	}

	return termsFromPage, nil
}

func (r *crawlRun) fetchProductData(ctx context.Context, view *model.Listing, extraction *productpage.Extraction) error {
	dataURL, err := parseResourceURL(buildPageURL(view))
	if err != nil {
		return err
	}

	dataURL.Path += ".js"
	dataURL.RawPath = ""

	response, err := r.fetchWithinPath(ctx, dataURL)
	if err != nil {
		return err
	}

	if err := extraction.ApplyShopifyProduct(response.Body, view.ID); err != nil {
		return resourceError{error: err}
	}

	return nil
}

func hasAllVariantData(view *model.Listing, extraction *productpage.Extraction) bool {
	isComplete := map[string]bool{}
	for i, variant := range extraction.Variants {
		isComplete[variant.ID] = extraction.Terms[i].IsComplete
	}

	for _, offer := range view.ListedOffers() {
		if !isComplete[offer.ID] {
			return false
		}
	}

	return true
}

// mapTermsToOffers returns the terms of the page's variants by offer ID.
func mapTermsToOffers(view *model.Listing, extraction *productpage.Extraction) map[string]model.PageTerms {
	offers := view.ListedOffers()
	index := newOfferIndex(offers)

	offersByID := make(map[string]*model.Offer, len(offers))
	for i := range offers {
		offersByID[offers[i].ID] = &offers[i]
	}

	termsByOfferID := map[string]model.PageTerms{}

	for i, variant := range extraction.Variants {
		offer := offersByID[index.findOfferID(variant)]
		if len(offers) == 1 && len(extraction.Variants) == 1 {
			offer = &offers[0]
		}

		if offer == nil {
			continue
		}

		// The same price shows that a page without a currency has that of the offer.
		stated := extraction.Terms[i]
		if (stated.Currency == "" || offer.Currency == "") && stated.Price == offer.Price {
			stated.Currency = offer.Currency
		}

		// A storefront for several countries names one of them, so only another price shows another market.
		isOtherCountry := extraction.Country != "" && view.Shop.Market != "" && extraction.Country != view.Shop.Market
		if isOtherCountry && stated.Price != offer.Price {
			stated = productpage.VariantTerms{IsSubscriptionOnly: stated.IsSubscriptionOnly}
		}

		if terms, isStated := stated.SelectMarket(cmp.Or(view.Shop.Market, view.Shop.Country)); isStated {
			termsByOfferID[offer.ID] = terms
		}
	}

	return termsByOfferID
}
