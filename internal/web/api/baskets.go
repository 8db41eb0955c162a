package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/basket"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/orderplan"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// The pointers let a client send null, as in the records that it copies the values from.
type basketRequest struct {
	Market   *string      `json:"market,omitempty" nullable:"true" doc:"Only shops that sell in this country, or in the EU." jsonschema:"a country code or EU"`
	Currency *string      `json:"currency,omitempty" nullable:"true" doc:"By default that of the market, or the only one of the items." jsonschema:"such as EUR"`
	Items    []basketItem `json:"items" doc:"1 to 20 items." jsonschema:"1 to 20 items, each with match, or with shop and variant_id"`
}

type basketItem struct {
	Match     *string `json:"match,omitempty" nullable:"true" doc:"The match of a hit or an offer." jsonschema:"the match of an offer"`
	Shop      string  `json:"shop,omitempty" doc:"With variant_id, in place of match. The item of that offer may be ordered from any shop."`
	VariantID string  `json:"variant_id,omitempty"`
	ProductID string  `json:"product_id,omitempty" doc:"Needed only if several products of the shop have this variant_id."`
	Quantity  *int    `json:"quantity,omitempty" doc:"1 to 999; 1 by default." jsonschema:"1 to 999; 1 by default"`
}

const basketDescription = "Finds the cheapest way to order up to 20 items across shops, with shipping and free-shipping thresholds. " +
	"The result is exact. Each item's whole quantity comes from one shop. A shop with unknown shipping is used only for an item " +
	"that no other shop has, and total is then null. Items that cannot be bought are listed in unavailable, and are not in the totals. " +
	"Amounts are decimals in major currency units."

func (c catalogHandler) registerBasketOptimizer() {
	RegisterRoute(c.API, httpx.FormLimits, huma.Operation{
		OperationID: "optimize-basket",
		Method:      http.MethodPost,
		Path:        "/api/v1/baskets/optimize",
		Tags:        []string{"Catalog"},
		Summary:     "Find the cheapest way to order a list of items",
		Description: basketDescription,
	}, func(ctx context.Context, input *Body[basketRequest]) (*Body[*basketPlan], error) {
		plan, err := c.optimizeBasket(ctx, input.Body)
		return &Body[*basketPlan]{Body: plan}, err
	})

	RegisterTool(c.API, httpx.FormLimits, &mcp.Tool{
		Name:        "optimize_basket",
		Title:       "Find the cheapest order",
		Description: basketDescription + " A variant id SHOP/PRODUCT_ID/VARIANT_ID of the other tools has shop, product_id and variant_id, percent-encoded.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, c.optimizeBasket)
}

func (c catalogHandler) optimizeBasket(ctx context.Context, request basketRequest) (*basketPlan, error) {
	siteView, err := c.newSiteView(ctx, "")
	if err != nil {
		return nil, err
	}

	if len(request.Items) == 0 || len(request.Items) > basket.MaxItems {
		return nil, apperr.Invalid.Errorf("items: got %d items; the minimum is 1 and the limit is %d", len(request.Items), basket.MaxItems)
	}

	currency, err := request.parseCurrency(siteView)
	if err != nil {
		return nil, err
	}

	demands, err := request.resolveDemands(ctx, siteView)
	if err != nil {
		return nil, err
	}

	if currencies := orderplan.ListCurrencies(demands); currency == "" && len(currencies) > 0 {
		if len(currencies) > 1 {
			return nil, apperr.Invalid.Errorf("currency: the items are offered in %v; name a currency or a market", currencies)
		}

		currency = currencies[0]
	}

	plan, err := orderplan.Build(ctx, demands, currency)
	if err != nil {
		return nil, err
	}

	return newBasketPlan(plan, demands), nil
}

func getOptionalText(text *string) string { return *cmp.Or(text, new("")) }

// parseCurrency returns the requested currency, else that of the market, else "".
func (r basketRequest) parseCurrency(siteView *listing.SiteView) (model.Currency, error) {
	code := getOptionalText(r.Currency)

	currency := model.ParseCurrency(code)
	if code != "" && currency == "" {
		return "", apperr.Invalid.Errorf("currency: got %.20q; expected a code such as EUR", code)
	}

	if getOptionalText(r.Market) == "" {
		return currency, nil
	}

	market, err := siteView.Site.ResolveMarket(*r.Market)
	if err != nil {
		return "", apperr.Invalid.Errorf("market: %w", err)
	}

	if currency != "" && currency != market.Currency {
		return "", apperr.Invalid.Errorf("currency: got %s, but the prices of market %s are in %s", currency, market.Code, market.Currency)
	}

	return market.Currency, nil
}

// resolveDemands returns one demand for each of the request's items.
func (r basketRequest) resolveDemands(ctx context.Context, siteView *listing.SiteView) ([]orderplan.Demand, error) {
	for index := range r.Items {
		if err := r.Items[index].normalize(); err != nil {
			return nil, apperr.Invalid.Errorf("items[%d]: %w", index, err)
		}
	}

	refs, itemIndexes, err := r.listCandidateRefs(ctx, siteView)
	if err != nil {
		return nil, err
	}

	candidates, err := siteView.ResolveItems(ctx, refs, getOptionalText(r.Market))
	if err != nil {
		return nil, err
	}

	demands := make([]orderplan.Demand, len(r.Items))
	for i, candidate := range candidates {
		index := itemIndexes[i]
		current := demands[index].Item

		// A delisted offer is reported only if no listed one has its variant ID.
		switch {
		case candidate.Title == "":
		case current == nil || current.NamedOffer == nil:
			demands[index] = orderplan.Demand{Item: candidate, Quantity: *r.Items[index].Quantity}
		case candidate.NamedOffer != nil:
			return nil, r.Items[index].newAmbiguityError(index)
		}
	}

	for index, demand := range demands {
		if demand.Item == nil {
			return nil, r.Items[index].newNotFoundError(index)
		}
	}

	return demands, nil
}

func (i *basketItem) normalize() (err error) {
	i.Quantity = cmp.Or(i.Quantity, new(1))
	if *i.Quantity < 1 || *i.Quantity > basket.MaxQuantity {
		return apperr.Invalid.Errorf("quantity: got %d; expected 1 to %d", *i.Quantity, basket.MaxQuantity)
	}

	if getOptionalText(i.Match) != "" {
		return nil
	}

	if i.Shop == "" || i.VariantID == "" {
		return apperr.Invalid.Errorf("expected match, or shop and variant_id")
	}

	i.Match = nil
	i.Shop, err = parseShopName(i.Shop)

	return err
}

// listCandidateRefs returns what the request's items may refer to, and the index of the item for each reference.
func (r basketRequest) listCandidateRefs(ctx context.Context, siteView *listing.SiteView) ([]listing.ItemRef, []int, error) {
	var refs []listing.ItemRef
	var itemIndexes []int

	keysByShop := map[string][]model.ProductKey{}
	indexesByShop := map[string][]int{}

	for index, item := range r.Items {
		if item.Match != nil {
			refs = append(refs, listing.ItemRef{MatchID: *item.Match})
			itemIndexes = append(itemIndexes, index)

			continue
		}

		keysByShop[item.Shop] = append(keysByShop[item.Shop], model.ProductKey{Product: item.ProductID, Variant: item.VariantID})
		indexesByShop[item.Shop] = append(indexesByShop[item.Shop], index)
	}

	for shopName, keys := range keysByShop {
		refsByKey, err := siteView.ListVariantRefs(ctx, shopName, keys)
		if err != nil {
			return nil, nil, err
		}

		for i, index := range indexesByShop[shopName] {
			for _, ref := range refsByKey[i] {
				refs = append(refs, ref)
				itemIndexes = append(itemIndexes, index)
			}
		}
	}

	return refs, itemIndexes, nil
}

func (i basketItem) newAmbiguityError(index int) error {
	return apperr.Invalid.Errorf("items[%d]: several products of %s have the variant %.100q; add product_id", index, i.Shop, i.VariantID)
}

func (i basketItem) newNotFoundError(index int) error {
	if i.Match != nil {
		return apperr.NotFound.Errorf("items[%d]: this site lists no offer with the match %.100q", index, *i.Match)
	}

	return apperr.NotFound.Errorf("items[%d]: this site lists no variant %.100q of %s", index, i.VariantID, i.Shop)
}
