package api

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

type searchParameters struct {
	Text         string   `query:"q" doc:"Search terms, a \"quoted phrase\" and -excluded terms. An empty query matches all products."`
	Limit        int      `query:"limit" default:"20" minimum:"0" maximum:"1000"`
	Offset       int      `query:"offset" minimum:"0" doc:"Number of products to skip."`
	Sort         string   `query:"sort" enum:"relevance,price,total_price,unit_price,protein_price,creatine_price,serving_price,rating,discount,newest_drop"`
	WithShipping bool     `query:"with_shipping" doc:"A sort by any price includes shipping, as total_price does. Unknown shipping sorts last."`
	Collapse     bool     `query:"collapse" doc:"One hit per product group. The total, the facets and offset then count groups."`
	InStock      bool     `query:"in_stock"`
	Currency     string   `query:"currency" example:"EUR"`
	MinPrice     string   `query:"min_price" example:"12.50"`
	MaxPrice     string   `query:"max_price" example:"30"`
	Shops        []string `query:"shop,explode"`
	Brands       []string `query:"brand,explode"`
	Categories   []string `query:"category,explode"`
	Flavors      []string `query:"flavor,explode" doc:"A value of the flavor facet, such as vanilla."`
	Origins      []string `query:"origin,explode" doc:"A value of the origin facet, such as ethiopia."`
	Roasts       []string `query:"roast,explode" doc:"A value of the roast facet, such as light."`
	Processes    []string `query:"process,explode" doc:"A value of the process facet, such as washed."`
	Collection   string   `query:"collection"`
	Market       string   `query:"market" example:"DE" doc:"Only shops that sell in this country, or in the EU, in its currency, with their prices there."`
	Unit         string   `query:"unit" enum:"g,ml,count" doc:"Only offers whose net content has this unit."`
	MinSize      float64  `query:"min_size" doc:"Minimum net content. Requires unit."`
	MaxSize      float64  `query:"max_size" doc:"Maximum net content. Requires unit."`
	MinDiscount  int      `query:"min_discount" doc:"Minimum percent below the lowest price of the preceding weeks."`
	Facets       bool     `query:"facets" default:"true"`
}

func (c catalogHandler) searchProducts(ctx context.Context, params *searchParameters) (*Body[*listing.Results], error) {
	siteView, err := c.newSiteView(ctx, params.Collection)
	if err != nil {
		return nil, err
	}

	query, err := params.buildQuery(&siteView.Site)
	if err != nil {
		return nil, err
	}

	siteView, err = siteView.WithMarketCode(params.Market)
	if err != nil {
		return nil, err
	}

	results, err := siteView.SearchRecords(ctx, query)
	if err != nil {
		return nil, err
	}

	// limit=0 requests only the total and the facets, but the query has a limit of at least 1.
	if params.Limit == 0 {
		results.Hits = results.Hits[:0]
	}

	return &Body[*listing.Results]{Body: results}, nil
}

func (p *searchParameters) buildQuery(site *config.Site) (search.Query, error) {
	query := search.Query{
		Text:         p.Text,
		Limit:        max(p.Limit, 1),
		Offset:       p.Offset,
		Sort:         search.Sort(p.Sort),
		WithShipping: p.WithShipping,
		Collapse:     p.Collapse,
		Facets:       p.Facets,
		InStock:      p.InStock,
		Currency:     model.ParseCurrency(p.Currency),
		MinPrice:     model.ParseAmount(p.MinPrice),
		MaxPrice:     model.ParseAmount(p.MaxPrice),
		Shops:        removeEmptyStrings(p.Shops),
		Brands:       removeEmptyStrings(p.Brands),
		Categories:   removeEmptyStrings(p.Categories),
		Flavors:      removeEmptyStrings(p.Flavors),
		Origins:      removeEmptyStrings(p.Origins),
		Roasts:       removeEmptyStrings(p.Roasts),
		Processes:    removeEmptyStrings(p.Processes),
		Size:         search.SizeRange{Unit: model.Unit(p.Unit), Min: p.MinSize, Max: p.MaxSize},
		MinDiscount:  p.MinDiscount,
	}

	for i, nameOrURL := range query.Shops {
		shopName, err := parseShopName(nameOrURL)
		if err != nil {
			return search.Query{}, err
		}

		query.Shops[i] = shopName
	}

	if p.Market != "" {
		market, err := site.ResolveMarket(p.Market)
		if err != nil {
			return search.Query{}, apperr.Invalid.Errorf("market: %w", err)
		}

		query.ShopFilter = market.IncludesShop
	}

	switch {
	case p.Currency != "" && query.Currency == "":
		return search.Query{}, newInvalidParameterError("currency", p.Currency, "EUR")
	case p.MinPrice != "" && !query.MinPrice.IsKnown():
		return search.Query{}, newInvalidParameterError("min_price", p.MinPrice, "12.50")
	case p.MaxPrice != "" && !query.MaxPrice.IsKnown():
		return search.Query{}, newInvalidParameterError("max_price", p.MaxPrice, "12.50")
	}

	return query, nil
}

func removeEmptyStrings(values []string) []string {
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

func newInvalidParameterError(name, value, example string) error {
	return apperr.Invalid.Errorf("%s: invalid value %q; expected a value such as %s", name, value, example)
}

type suggestParameters struct {
	Text       string `query:"q"`
	Collection string `query:"collection"`
}

type completions struct {
	Suggestions []string `json:"suggestions"`
}

func (c catalogHandler) listSuggestions(ctx context.Context, params *suggestParameters) (*Body[completions], error) {
	siteView, err := c.newSiteView(ctx, params.Collection)
	if err != nil {
		return nil, err
	}

	suggestions, err := siteView.Suggest(ctx, params.Text)
	if err != nil {
		return nil, err
	}

	return &Body[completions]{Body: completions{Suggestions: suggestions}}, nil
}
