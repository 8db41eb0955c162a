package shopper

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

const resultsPerPage = 24

// resultsView is a list of offers that the user can filter and sort.
type resultsView struct {
	*listing.Results
	Text                       string
	Entries                    []*offerView
	Markets, Currencies, Sorts []optionLink
	ShippingChoices            []optionLink // empty unless the order can include shipping
	ActiveFilters              []optionLink // each links to the list without that filter
	UnfilteredPath, AlertPath  string
	FilterGroups               []filterGroup
	Price                      *priceFilter
	Pager                      pagination
}

func (r *pageRequest) showSearchResults() error {
	query, markets := r.buildMarketQuery()
	r.NoIndex = true

	return r.renderResults("search", query, markets)
}

func (r *pageRequest) showDeals() error {
	query, markets := r.buildMarketQuery()
	query.MinDiscount = 1
	query.InStock = true
	query.Sort = search.SortByDiscount
	r.setCanonicalPath("market", "page")

	return r.renderResults("deals", query, markets)
}

func (r *pageRequest) renderResults(name string, query search.Query, markets []optionLink) error {
	page, err := r.findFilteredResults(query)
	if err != nil {
		return err
	}

	alertKind := ""
	if name == "deals" {
		alertKind = config.AlertDrop
	}

	page.Markets = markets
	page.AlertPath = r.buildAlertFormPath(alertKind, markets, r.resolveFilterCurrency(page.Price))

	return r.Render(name, page)
}

// findFilteredResults runs the page's base query, narrowed by the URL's parameters.
func (r *pageRequest) findFilteredResults(query search.Query) (*resultsView, error) {
	if err := r.pageURL.applyToQuery(&query); err != nil {
		return nil, err
	}

	// The price with shipping is a sort order of its own.
	offersShippingChoice := query.Sort.IsMonetary() && query.Sort != search.SortByPrice && query.Sort != search.SortByTotalPrice
	query.WithShipping = query.WithShipping && offersShippingChoice

	page, err := r.findResults(query)
	if err != nil {
		return nil, err
	}

	if offersShippingChoice {
		page.ShippingChoices = r.buildShippingLinks(page.Entries)
	}

	return page, nil
}

// findResults returns the requested page of the results of query, with links to narrow and sort them.
func (r *pageRequest) findResults(query search.Query) (*resultsView, error) {
	query.Facets = true

	page, err := r.findResultPage(query)
	if err != nil {
		return nil, err
	}

	page.Price = r.buildPriceFilter(page.Facets)
	page.Sorts = r.buildSortLinks(&query, page.Results)
	page.UnfilteredPath = r.pageURL.withOnlyParameters("q", "market", "per", "shipping").String()
	page.ActiveFilters = r.buildActiveFilterLinks(r.resolveFilterCurrency(page.Price))
	page.FilterGroups = r.buildFilterGroups(page.Results)

	return page, nil
}

// findResultPage returns the rows of the requested page of query.
func (r *pageRequest) findResultPage(query search.Query) (*resultsView, error) {
	query.Limit = resultsPerPage
	query.Offset = (r.pageURL.parsePageNumber() - 1) * resultsPerPage

	results, currencies, err := r.searchInOneCurrency(query)
	if err != nil {
		return nil, err
	}

	entries, err := r.buildRows(results.Hits, &query)
	if err != nil {
		return nil, err
	}

	return &resultsView{
		Results:    results,
		Text:       query.Text,
		Entries:    entries,
		Currencies: currencies,
		Pager:      r.pageURL.buildPagination(results.Total, resultsPerPage),
	}, nil
}

// searchInOneCurrency runs query. If that would compare prices in several currencies, it restricts the search to the
// currency in the "in" parameter, or else the most frequent one, and also returns a link for each currency.
func (r *pageRequest) searchInOneCurrency(query search.Query) (*listing.Results, []optionLink, error) {
	results, err := r.siteView.Search(r.Context(), query)
	mixedErr, isMixed := errors.AsType[*search.MixedCurrenciesError](err)
	if !isMixed {
		return results, nil, err
	}

	counts, err := r.countProducts(query)
	if err != nil {
		return nil, nil, err
	}

	// The counts also cover currencies in which no product has a value for the sort.
	currencyCounts := slices.DeleteFunc(slices.Clone(counts.Facets.Currencies), func(count search.FacetValue) bool {
		return !slices.Contains(mixedErr.Currencies, model.Currency(count.Value))
	})

	query.Currency = model.ParseCurrency(r.pageURL.Get("in"))
	if !slices.Contains(mixedErr.Currencies, query.Currency) {
		query.Currency = mixedErr.Currencies[0]
		if len(currencyCounts) > 0 {
			query.Currency = model.Currency(currencyCounts[0].Value)
		}
	}

	currencies := buildFacetLinks(currencyCounts, func(code string) optionLink {
		return optionLink{Page: r.pageURL.withParameter("in", code).String(), Text: code, Current: code == string(query.Currency)}
	})

	results, err = r.siteView.Search(r.Context(), query)
	return results, currencies, err
}

// productCounts are the total and the facets of a query.
type productCounts struct {
	Total  int
	Facets *search.Facets
}

// countProducts runs query without its price filters and sort order, so that mixed currencies are no error.
func (r *pageRequest) countProducts(query search.Query) (productCounts, error) {
	query.WithShipping = false
	query.Sort = search.SortByRelevance
	query.MinPrice = model.Amount{}
	query.MaxPrice = model.Amount{}
	query.RankedOnly = false
	query.Facets = true
	query.Limit = 1
	query.Offset = 0

	results, err := r.siteView.Search(r.Context(), query)
	if err != nil {
		return productCounts{}, err
	}

	return productCounts{Total: results.Total, Facets: results.Facets}, nil
}

func (r *pageRequest) serveSuggestions() error {
	suggestions, err := r.siteView.Suggest(r.Context(), r.pageURL.Get("q"))
	if err != nil {
		return err
	}

	r.Writer.Header().Set("Content-Type", "application/json")
	r.Writer.Header().Set("Cache-Control", "max-age=60")

	return json.NewEncoder(r.Writer).Encode(suggestions)
}
