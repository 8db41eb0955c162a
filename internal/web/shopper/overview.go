package shopper

import (
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// catalogOverview describes the products of a market, or of one category or brand in it.
// Pages show no shop, product or price from it, so it may be stale.
type catalogOverview struct {
	productCounts
	priceBases   []priceBasis        // most useful first; nil for a whole market
	brandsByName []search.FacetValue // set instead of priceBases if the query has AllFacetValues
}

// loadOverview returns the overview of the brands and categories of query, which must come from buildMarketQuery.
// It ignores all other filters, but not AllFacetValues.
func (r *pageRequest) loadOverview(query search.Query) (catalogOverview, error) {
	subject := search.Query{
		Collapse:       true,
		AllFacetValues: query.AllFacetValues,
		ShopFilter:     query.ShopFilter,
		Brands:         query.Brands,
		Categories:     query.Categories,
	}

	key := overviewKey{
		scope:             r.Site.Scope,
		market:            r.ResolveMarketCode(),
		brands:            joinNormalizedKeys(query.Brands),
		categories:        joinNormalizedKeys(query.Categories),
		hasAllFacetValues: query.AllFacetValues,
	}

	return r.overviewCache.getOrCompute(key, r.siteView.Now, func() (catalogOverview, error) { return r.computeOverview(subject) })
}

func joinNormalizedKeys(names []string) string {
	var keys strings.Builder
	for _, name := range names {
		keys.WriteString(analysis.NormalizeKey(name) + "\n")
	}

	return keys.String()
}

func (r *pageRequest) computeOverview(query search.Query) (catalogOverview, error) {
	counts, err := r.countProducts(query)
	if err != nil {
		return catalogOverview{}, err
	}

	if query.AllFacetValues {
		return catalogOverview{productCounts: counts, brandsByName: sortByName(counts.Facets.Brands)}, nil
	}

	if len(query.Brands)+len(query.Categories) == 0 {
		return catalogOverview{productCounts: counts}, nil
	}

	priceBases, err := r.listPriceBases(query, counts)

	return catalogOverview{productCounts: counts, priceBases: priceBases}, err
}
