package ucp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	defaultPageSize = 10
	maxPageSize     = 50
)

// requestFilters holds the fields that all three request types share.
type requestFilters struct {
	Context struct {
		Country  string `json:"address_country,omitempty" jsonschema:"the buyer's country, such as DE"`
		Currency string `json:"currency,omitempty" jsonschema:"the currency for filtering or sorting by price, such as EUR"`
	} `json:"context,omitzero"`
	Filters struct {
		Categories []string `json:"categories,omitempty"`
		Price      struct {
			Min *int64 `json:"min,omitempty"`
			Max *int64 `json:"max,omitempty"`
		} `json:"price,omitzero" jsonschema:"in minor units of context.currency"`
		Available bool `json:"available,omitempty" jsonschema:"only offers that are in stock"`
	} `json:"filters,omitzero"`
}

type searchRequest struct {
	Query string `json:"query,omitempty" jsonschema:"search terms, a \"quoted phrase\" and -excluded terms; typos are corrected"`
	requestFilters
	Sort         search.Sort `json:"sort,omitempty" jsonschema:"relevance, price, total_price, unit_price, protein_price, creatine_price, serving_price, rating, discount or newest_drop"`
	WithShipping bool        `json:"with_shipping,omitempty" jsonschema:"a sort by any price includes shipping, as total_price does; unknown shipping sorts last"`
	Collapse     bool        `json:"collapse,omitempty" jsonschema:"only the best offer of a product that several shops sell"`
	Attributes   struct {
		Flavors   []string `json:"flavor,omitempty"`
		Origins   []string `json:"origin,omitempty"`
		Roasts    []string `json:"roast,omitempty"`
		Processes []string `json:"process,omitempty"`
	} `json:"attributes,omitzero" jsonschema:"filters by English names, such as vanilla, ethiopia, light and washed"`
	Pagination struct {
		Cursor string `json:"cursor,omitempty"`
		Limit  int    `json:"limit,omitempty"`
	} `json:"pagination,omitzero"`
}

type pagination struct {
	Cursor      string `json:"cursor,omitempty"`
	HasNextPage bool   `json:"has_next_page"`
	TotalCount  int    `json:"total_count"`
}

// buildFilterQuery converts a request's filters to a query.
// Price bounds are in the buyer's currency, or by default in that of the site's first market.
func (c *toolCall) buildFilterQuery(request *requestFilters, sort search.Sort) (search.Query, error) {
	currency := model.ParseCurrency(request.Context.Currency)
	if currency == "" && request.Context.Currency != "" {
		return search.Query{}, apperr.Invalid.Errorf("context.currency: invalid value %q; expected a code such as EUR", request.Context.Currency)
	}

	// The country is only a hint and may be a name instead of a code, so an unknown one is ignored.
	site := &c.siteView.Site
	market, _ := site.ResolveMarket(request.Context.Country)

	currency = cmp.Or(currency, market.Currency)
	if currency == "" && len(site.Markets) > 0 {
		currency = site.Markets[0].Currency
	}

	if market.Currency == currency && market.Code != "" {
		c.siteView = c.siteView.WithMarket(market)
	}

	query := search.Query{Categories: request.Filters.Categories, InStock: request.Filters.Available, Sort: sort}
	if market.Currency == currency && slices.Contains(site.Markets, market) {
		query.ShopFilter = market.IncludesShop
	}

	bounds := request.Filters.Price

	hasPriceBound := bounds.Min != nil || bounds.Max != nil
	if hasPriceBound && currency == "" {
		return search.Query{}, apperr.Invalid.Errorf("filters.price requires context.currency, such as EUR")
	}

	if hasPriceBound || sort.IsMonetary() {
		query.Currency = currency
	}

	query.MinPrice = parseMinorUnits(bounds.Min, currency)
	query.MaxPrice = parseMinorUnits(bounds.Max, currency)

	if (bounds.Min != nil && !query.MinPrice.IsKnown()) || (bounds.Max != nil && !query.MaxPrice.IsKnown()) {
		return search.Query{}, apperr.Invalid.Errorf("filters.price: a bound is negative or too large")
	}

	return query, nil
}

// parseMinorUnits returns an unknown amount if minorUnits is nil or out of range.
func parseMinorUnits(minorUnits *int64, currency model.Currency) model.Amount {
	if minorUnits == nil {
		return model.Amount{}
	}

	return model.ParseMinorUnits(strconv.FormatInt(*minorUnits, 10), currency.Decimals())
}

func hasFilters(query *search.Query) bool {
	return len(query.Categories) > 0 || query.InStock || query.MinPrice.IsKnown() || query.MaxPrice.IsKnown()
}

func (c *toolCall) searchCatalog(ctx context.Context, request *searchRequest) error {
	c.Products = []*product{} // UCP requires the list in error responses too

	query, err := c.buildFilterQuery(&request.requestFilters, request.Sort)
	if err != nil {
		return err
	}

	query.Text = strings.TrimSpace(request.Query)
	query.WithShipping = request.WithShipping
	query.Collapse = request.Collapse
	query.Flavors = request.Attributes.Flavors
	query.Origins = request.Attributes.Origins
	query.Roasts = request.Attributes.Roasts
	query.Processes = request.Attributes.Processes
	query.Limit = min(cmp.Or(request.Pagination.Limit, defaultPageSize), maxPageSize)

	query.Offset, err = strconv.Atoi(cmp.Or(request.Pagination.Cursor, "0"))
	if err != nil {
		return apperr.Invalid.Errorf("pagination.cursor: invalid value %q; expected the cursor of the previous page", request.Pagination.Cursor)
	}

	if query.Text == "" && query.Sort == "" && !hasFilters(&query) && !query.HasAttributeFilter() {
		return apperr.Invalid.Errorf("a query, a filter or a sort is required")
	}

	results, err := c.siteView.Search(ctx, query)
	if err != nil {
		return err
	}

	c.Pagination = &pagination{TotalCount: results.Total}

	nextOffset := query.Offset + query.Limit
	if nextOffset < results.Total && nextOffset+query.Limit <= search.MaxResultWindow {
		c.Pagination.HasNextPage = true
		c.Pagination.Cursor = strconv.Itoa(nextOffset)
	}

	for _, correction := range results.Corrections {
		content := fmt.Sprintf("No product matches %q, so it was corrected to %q.", correction.Original, correction.Corrected)
		c.addMessage("info", "corrected", content)
	}

	if results.Partial {
		c.addMessage("info", "partial_match", "No product matches all search terms. These products match most of them.")
	}

	for _, hit := range results.Hits {
		c.appendProduct(c.buildProduct(hit.PublicOffer))
	}

	return nil
}
