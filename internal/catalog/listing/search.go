package listing

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

// Results is one page of search results. Its JSON is that of search.Result, plus the affiliate flag of each hit.
type Results struct {
	Total       int                 `json:"total"`
	Hits        []Hit               `json:"products"`
	Facets      *search.Facets      `json:"facets"`
	Partial     bool                `json:"partial"`
	Corrections []search.Correction `json:"corrections"`
}

// Hit is the public part of a search hit. PublicOffer replaces the embedded Listing and Offer, which are nil.
type Hit struct {
	search.Hit
	Affiliate   bool   `json:"affiliate"`
	PublicOffer *Offer `json:"-"` // nil in the results of SearchRecords
}

// Search runs query on the site. It sets the query's scope and exchange rates. ConvertTo defaults to the currency
// of the site's first market, or to the euro. An invalid query returns apperr.Invalid.
//
// Brief listings are excluded from a query that filters or sorts by a field that they hide, and from the facets of
// such fields. They also hide their groups, so each is a result of its own.
func (v *SiteView) Search(ctx context.Context, query search.Query) (*Results, error) {
	result, err := v.runSearch(ctx, query)
	if err != nil {
		return nil, err
	}

	return v.presentResults(result, func(hit *Hit, listing *model.Listing) {
		hit.PublicOffer = v.PresentProduct(listing).FindOffer(hit.VariantID)
	}), nil
}

// SearchRecords is like Search, but sets only the fields that the JSON of the results has, in a fraction of the time.
func (v *SiteView) SearchRecords(ctx context.Context, query search.Query) (*Results, error) {
	result, err := v.runSearch(ctx, query)
	if err != nil {
		return nil, err
	}

	return v.presentResults(result, func(*Hit, *model.Listing) {}), nil
}

func (v *SiteView) runSearch(ctx context.Context, query search.Query) (search.Result, error) {
	query.Scope = v.searchScope()
	query.ExchangeRates = v.exchangeRates.getRates()

	if query.ConvertTo == "" {
		query.ConvertTo = v.defaultCurrency()
	}

	callerFilter := query.ShopFilter
	excludeBrief := usesRestrictedFields(&query)

	// A shop filter slows the search down, so it is set only if there can be brief listings.
	var matchedBriefShop atomic.Bool
	if v.hasBriefListings() {
		query.HidesGroups = v.isBrief
		query.ShopFilter = func(shop *model.Shop) bool {
			if callerFilter != nil && !callerFilter(shop) {
				return false
			}

			if !v.isBrief(shop) {
				return true
			}

			matchedBriefShop.Store(true)
			return !excludeBrief
		}
	}

	result, err := v.searcher.Search(ctx, query)
	if err != nil {
		return search.Result{}, classifySearchError(err)
	}

	if result.Facets != nil && matchedBriefShop.Load() && !excludeBrief {
		query.ShopFilter = v.excludeBriefShops(callerFilter)
		if err := v.recountRestrictedFacets(ctx, query, result.Facets); err != nil {
			return search.Result{}, err
		}
	}

	return result, nil
}

// recountRestrictedFacets replaces the facets of the fields that brief listings hide with those of query.
func (v *SiteView) recountRestrictedFacets(ctx context.Context, query search.Query, facets *search.Facets) error {
	query.Limit = 1
	query.Offset = 0

	result, err := v.searcher.Search(ctx, query)
	if err != nil {
		return err
	}

	facets.Brands = result.Facets.Brands
	facets.Flavors = result.Facets.Flavors
	facets.Origins = result.Facets.Origins
	facets.Roasts = result.Facets.Roasts
	facets.Processes = result.Facets.Processes
	facets.Sizes = result.Facets.Sizes
	facets.Discounts = result.Facets.Discounts

	return nil
}

// FindMatchingProducts returns the site's products that match all terms and filters of query.
// Brief listings are excluded as in [SiteView.Search].
func (v *SiteView) FindMatchingProducts(ctx context.Context, query search.Query) (search.Matches, error) {
	query.Scope = v.searchScope()
	if usesRestrictedFields(&query) {
		query.ShopFilter = v.excludeBriefShops(query.ShopFilter)
	}

	matches, err := v.searcher.FindMatchingProducts(ctx, query)
	if err != nil {
		return search.Matches{}, classifySearchError(err)
	}

	return matches, nil
}

// Suggest returns completions of a partial query. An invalid query has none.
func (v *SiteView) Suggest(ctx context.Context, text string) ([]string, error) {
	query := search.Query{Text: text, Scope: v.searchScope()}
	if v.hasBriefListings() {
		query.HidesGroups = v.isBrief
	}

	suggestions, err := v.searcher.Suggest(ctx, query)
	if errors.Is(err, search.ErrInvalidQuery) {
		return []string{}, nil
	}

	return suggestions, err
}

func classifySearchError(err error) error {
	if errors.Is(err, search.ErrInvalidQuery) {
		return apperr.Invalid.Errorf("%w", err)
	}

	return err
}

// excludeBriefShops narrows shopFilter, which may be nil, to the shops that have full listings.
func (v *SiteView) excludeBriefShops(shopFilter func(*model.Shop) bool) func(*model.Shop) bool {
	return func(shop *model.Shop) bool {
		return !v.isBrief(shop) && (shopFilter == nil || shopFilter(shop))
	}
}

func (v *SiteView) searchScope() search.Scope {
	return search.Scope{Collection: v.Site.Scope, ExcludedCollections: v.excludedCollections, Markets: v.markets}
}

func (v *SiteView) defaultCurrency() model.Currency {
	if len(v.Site.Markets) > 0 {
		return v.Site.Markets[0].Currency
	}

	return "EUR"
}

// usesRestrictedFields reports whether query filters or sorts by a field that brief listings hide.
func usesRestrictedFields(query *search.Query) bool {
	if query.HasAttributeFilter() || query.IncludesShipping() {
		return true
	}

	switch query.Sort {
	case "", search.SortByRelevance, search.SortByPrice:
		return len(query.Brands) > 0 || query.Size != search.SizeRange{} || query.MinDiscount > 0
	default:
		return true
	}
}

// presentResults calls completeHit for each visible hit, with its listing in the view's market.
func (v *SiteView) presentResults(result search.Result, completeHit func(*Hit, *model.Listing)) *Results {
	results := &Results{
		Total:       result.Total,
		Hits:        make([]Hit, 0, len(result.Hits)),
		Facets:      result.Facets,
		Partial:     result.Partial,
		Corrections: result.Corrections,
	}

	for i := range result.Hits {
		listing := v.selectVisibleListing(result.Hits[i].Listing)
		if listing == nil {
			results.Total--
			continue
		}

		affiliate := v.settings.ResolveAffiliate(listing.Shop)
		results.Hits = append(results.Hits, Hit{Hit: result.Hits[i], Affiliate: affiliate.IsAffiliate()})

		hit := &results.Hits[len(results.Hits)-1]
		hit.URL = affiliate.BuildLink(hit.URL)
		hit.Listing = nil
		hit.Offer = nil

		if v.isBrief(listing.Shop) {
			hit.RedactForBriefListing()
		}

		completeHit(hit, listing)
	}

	return results
}
