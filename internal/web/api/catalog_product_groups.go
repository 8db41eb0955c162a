package api

import (
	"context"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

type productGroup struct {
	Title   string        `json:"title" doc:"Without size and flavor."`
	Brand   *string       `json:"brand"`
	PageURL string        `json:"page_url" doc:"URL of the group's page on this site."`
	Offers  []listing.Hit `json:"offers" doc:"One hit for each offer. Within a currency, buyable offers come first, by total_price."`
}

type productGroupParameters struct {
	ID     string `path:"id" doc:"The product_group of a hit or an offer. The id of a merged group keeps working."`
	Market string `query:"market" example:"DE" doc:"Only shops that sell in this country, or in the EU, in its currency, with their prices there."`
}

func (c catalogHandler) getProductGroup(ctx context.Context, params *productGroupParameters) (*Body[*productGroup], error) {
	group, err := c.loadProductGroup(ctx, params.ID, params.Market)
	if err != nil {
		return nil, err
	}

	return &Body[*productGroup]{Body: group}, nil
}

type productGroupArguments struct {
	ID     string `json:"id" jsonschema:"a product_group id, or a product or variant id from search_catalog"`
	Market string `json:"market,omitempty" jsonschema:"a country code or EU, for only the shops that sell there"`
}

// handleProductGroupTool declares no output schema, because none can be derived from the Go type of an amount.
func (c catalogHandler) handleProductGroupTool(ctx context.Context, arguments productGroupArguments) (any, error) {
	if !strings.Contains(arguments.ID, "/") {
		return c.loadProductGroup(ctx, arguments.ID, arguments.Market)
	}

	key, err := model.ParseProductKey(arguments.ID)
	if err != nil {
		return nil, apperr.Invalid.Errorf("%w", err)
	}

	_, product, _, err := c.findProduct(ctx, key, arguments.Market)
	if err != nil {
		return nil, err
	}

	if product.GroupID == "" {
		return nil, apperr.NotFound.Errorf("this site lists no product group of %s", product.Key())
	}

	return c.loadProductGroup(ctx, product.GroupID, arguments.Market)
}

func (c catalogHandler) loadProductGroup(ctx context.Context, id, marketCode string) (*productGroup, error) {
	siteView, err := c.newSiteView(ctx, "")
	if err != nil {
		return nil, err
	}

	siteView, err = siteView.WithMarketCode(marketCode)
	if err != nil {
		return nil, err
	}

	group, err := siteView.GetProductGroup(ctx, id)
	if err != nil {
		return nil, err
	}

	hits := siteView.ListGroupHits(group, marketCode)
	if len(hits) == 0 {
		return nil, apperr.NotFound.Errorf("product group %q has no prices for the market %q", id, marketCode)
	}

	pagePath := group.PagePath()
	if marketCode != "" {
		pagePath += "?market=" + url.QueryEscape(strings.ToUpper(marketCode))
	}

	return &productGroup{Title: group.Title, Brand: model.NilIfZero(group.Brand), PageURL: c.BuildAbsoluteURL(ctx, pagePath), Offers: hits}, nil
}
