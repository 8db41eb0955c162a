package detailcrawl

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform/sitemap"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/productpage"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func (r *crawlRun) isPageDue(listing *model.Listing, state catalogstore.DetailCrawlState) bool {
	// The catalog crawl of such a shop already fetches its pages, and needs the daily quota.
	if r.shop.Adapter == sitemap.PlatformName {
		return false
	}

	if !listing.IsListed() && !r.withheld.Contains(listing.Number) {
		return false
	}

	return !r.options.Scheduled || !state.PageDueAt.After(r.startedAt)
}

func (r *crawlRun) refreshPage(ctx context.Context, listing *model.Listing, state *catalogstore.DetailCrawlState) error {
	if !r.isPageDue(listing, *state) {
		return nil
	}

	err := r.fetchProductPage(ctx, listing, &state.Revalidation)

	ttl := computePageTTL(&state.Revalidation)
	if isGone(err) {
		ttl = gonePageTTL
	}

	dueAt, wasAttempted := r.computeNextDueTime(err, ttl)
	if wasAttempted {
		state.PageDueAt = dueAt
	}

	return err
}

func (r *crawlRun) fetchProductPage(ctx context.Context, listing *model.Listing, state *catalogstore.Revalidation) error {
	pageURL, err := parseResourceURL(buildPageURL(listing))
	if err != nil {
		return err
	}

	if !model.IsURLOfShop(r.shop.Name, pageURL) {
		return resourceError{error: fmt.Errorf("%s is not on %s, so it is not read", pageURL, r.shop.Name)}
	}

	shouldFollow := func(target *url.URL) bool {
		return model.IsURLOfShop(r.shop.Name, target) && !model.MayBePersonalPage(target)
	}

	validator := r.selectPageValidator(listing, state)
	request := fetch.Request{URL: pageURL, Kind: policy.ProductPage, ShouldFollow: shouldFollow, Validator: validator}

	response, err := r.fetchResource(ctx, request)
	r.recordPageStatus(listing, err)

	if err != nil {
		return err
	}

	if response.IsNotModified {
		r.result.PageCount++
		recordPageChange(state, false)

		return r.updatePageFacts(ctx, listing, func(*model.PageFacts) {}) // advances their fetch time
	}

	document, err := htmldoc.Parse(response.Body, response.Header.Get("Content-Type"), response.URL)
	if err != nil {
		return resourceError{error: fmt.Errorf("%s was fetched, but %w", pageURL, err)}
	}

	extraction := productpage.Extract(document)

	wasRedirected := strings.TrimSuffix(response.URL.Path, "/") != strings.TrimSuffix(pageURL.Path, "/")
	if !wasRedirected && extraction.IsProtected {
		return r.withholdProtectedProduct(ctx, listing)
	}

	// Shops often redirect the page of a discontinued product to another product.
	isOtherProduct := wasRedirected && extraction.ID != listing.ID && !strings.EqualFold(extraction.Title, listing.Title)
	if listing.Page.Status == model.PageGone && !wasRedirected && !extraction.IsProduct {
		// The page is back, although its markup is not understood.
		if err := r.updatePageFacts(ctx, listing, func(facts *model.PageFacts) { facts.Status = model.PageFound }); err != nil {
			return err
		}
	}

	if !extraction.IsProduct || isOtherProduct {
		return resourceError{error: fmt.Errorf("%s does not show this product", pageURL)}
	}

	source, err := r.saveTerms(ctx, listing, listing, response.URL, &extraction)
	if err != nil {
		return err
	}

	// An unchanged page says nothing about data that it lacks.
	if source != termsFromPage {
		response.Validator = httpcache.Validator{}
	}

	if err := r.savePageFacts(ctx, listing, &extraction); err != nil {
		return err
	}

	r.recordPageRead(listing, state, response.Validator)

	return nil
}

func (r *crawlRun) savePageFacts(ctx context.Context, listing *model.Listing, extraction *productpage.Extraction) error {
	if r.withheld.Contains(listing.Number) {
		if err := r.Catalog.ReleaseWithheldProduct(ctx, listing.Number); err != nil {
			return err
		}
	}

	r.result.PageCount++

	return r.updatePageFacts(ctx, listing, func(facts *model.PageFacts) {
		facts.Status = model.PageFound
		facts.Rating = extraction.Rating
		facts.GTINs = mapGTINsToVariants(listing.Offers, extraction.Variants)
		facts.Nutrition = extraction.NutritionText
		facts.LabelImages = extraction.LabelImages

		facts.Image = ""
		if len(listing.Images) == 0 && len(extraction.Images) > 0 {
			facts.Image = extraction.Images[0]
		}
	})
}

// updatePageFacts applies update to the stored facts, and also to listing, which the later steps read.
func (r *crawlRun) updatePageFacts(ctx context.Context, listing *model.Listing, update func(*model.PageFacts)) error {
	update(&listing.Page)
	return r.Catalog.UpdatePageFacts(ctx, r.lease, r.shop.ID, listing.Number, update)
}

// withholdProtectedProduct delists a product whose page requires a password. That needs the catalog crawl's lease.
func (r *crawlRun) withholdProtectedProduct(ctx context.Context, listing *model.Listing) error {
	r.result.PageCount++

	if !listing.IsListed() {
		return nil
	}

	r.session.ReleaseBody()
	listing.Offers = nil // makes the later steps skip its images

	catalogJobName := r.Client.Policy().Catalog.Name

	return r.Leases.AwaitLease(ctx, r.shop.Name, catalogJobName, nil, func(ctx context.Context, lease db.Lease) error {
		return r.Catalog.WithholdProduct(ctx, lease, r.shop.ID, listing.Number)
	})
}

// mapGTINsToVariants returns the GTINs of pageVariants by offer ID. It omits a GTIN that does not identify exactly one offer.
func mapGTINsToVariants(offers []model.Offer, pageVariants []model.Variant) map[string]string {
	offers = slices.DeleteFunc(slices.Clone(offers), func(offer model.Offer) bool { return !offer.Listed })
	if len(offers) == 1 && len(pageVariants) == 1 && pageVariants[0].GTIN != "" {
		return map[string]string{offers[0].ID: pageVariants[0].GTIN}
	}

	index := newOfferIndex(offers)

	variantCountByGTIN := map[string]int{}
	for _, variant := range pageVariants {
		variantCountByGTIN[variant.GTIN]++
	}

	gtinByOfferID := map[string]string{}

	for _, variant := range pageVariants {
		offerID := index.findOfferID(variant)
		if offerID != "" && variant.GTIN != "" && variantCountByGTIN[variant.GTIN] == 1 {
			gtinByOfferID[offerID] = variant.GTIN
		}
	}

	return gtinByOfferID
}

// offerIndex finds the stored offer that corresponds to a variant on a product page.
type offerIndex struct {
	ids      map[string]bool
	idsBySKU map[string][]string
}

func newOfferIndex(offers []model.Offer) offerIndex {
	index := offerIndex{ids: map[string]bool{}, idsBySKU: map[string][]string{}}
	for _, offer := range offers {
		index.ids[offer.ID] = true
		index.idsBySKU[offer.SKU] = append(index.idsBySKU[offer.SKU], offer.ID)
	}

	return index
}

// findOfferID matches variant by the parameter "variant" of its link, its ID or a unique SKU. It returns "" without a match.
func (x offerIndex) findOfferID(variant model.Variant) string {
	link, err := url.Parse(variant.Link)
	if err == nil {
		linkedID := link.Query().Get("variant")
		if x.ids[linkedID] {
			return linkedID
		}
	}

	if x.ids[variant.ID] {
		return variant.ID
	}

	if variant.SKU != "" && len(x.idsBySKU[variant.SKU]) == 1 {
		return x.idsBySKU[variant.SKU][0]
	}

	return ""
}
