package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// catalogHandler serves the catalog data that listing.Service exposes to API clients.
type catalogHandler struct {
	*API
	listings *listing.Service
}

// RegisterCatalog registers the routes that read shops, products and prices.
func RegisterCatalog(a *API, listings *listing.Service) {
	const productPath = "/shops/{shop}/products/{product_id}"

	c := catalogHandler{API: a, listings: listings}
	newOperation := func(id, path, summary string) huma.Operation {
		return huma.Operation{OperationID: id, Method: http.MethodGet, Path: "/api/v1" + path, Summary: summary, Tags: []string{"Catalog"}}
	}

	RegisterRoute(a, httpx.ReadLimits, newOperation("search", "/search", "Search products"), c.searchProducts)
	RegisterRoute(a, httpx.StaticLimits, newOperation("suggest", "/suggestions", "Autocomplete a search query"), c.listSuggestions)
	RegisterRoute(a, httpx.ReadLimits, newOperation("list-shops", "/shops", "List shops"), c.listShops)
	RegisterRoute(a, httpx.ReadLimits, newOperation("get-shop", "/shops/{shop}", "Get a shop"), c.getShop)
	RegisterRoute(a, httpx.ReadLimits, newOperation("get-product", productPath, "Get a product with its variants"), c.getProduct)

	RegisterRoute(a, httpx.ReadLimits,
		newOperation("get-history", productPath+"/history", "Get a product's price history"),
		c.getPriceHistory)

	RegisterRoute(a, httpx.ReadLimits,
		newOperation("get-elsewhere", productPath+"/elsewhere", "List offers of the same product in other shops"),
		c.listOtherOffers)

	RegisterTool(a, httpx.ReadLimits, &mcp.Tool{
		Name:        "get_price_history",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		Description: "Get the price and stock history of a product or variant, and whether its price is below its prior low. " +
			"Amounts are decimals in major currency units.",
	}, c.handlePriceHistoryTool)

	RegisterRoute(a, httpx.ReadLimits,
		newOperation("get-product-group", "/product-groups/{id}", "List the offers of all sizes and flavors of a product, in all shops"),
		c.getProductGroup)

	RegisterTool(a, httpx.ReadLimits, &mcp.Tool{
		Name:        "get_product_group",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		Description: "List every shop's offers of all sizes and flavors of a product. Offers with the same match are the same item. " +
			"Amounts are decimals in major currency units; total_price includes shipping, and is null if shipping is unknown.",
	}, c.handleProductGroupTool)

	c.registerBasketOptimizer()

	a.Server.Handle("GET /llms.txt", httpx.StaticLimits, serveLLMsText)
}

func (c catalogHandler) newSiteView(ctx context.Context, collection string) (*listing.SiteView, error) {
	return c.listings.NewAPIView(c.ResolveSite(ctx), collection)
}

// parseShopName returns the canonical shop name for a host name or any URL of the shop.
func parseShopName(nameOrURL string) (string, error) {
	shopURL, err := model.ParseShopURL(nameOrURL)
	if err != nil {
		return "", apperr.Invalid.Errorf("shop: %w", err)
	}

	return shopURL.Name, nil
}
