package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/shopwren/shopwren/internal/model"
)

const watchlistItemCount = 20

// prepareGroupRequests fills the client's watchlist, and returns the requests that concern product groups and baskets.
// products must belong to shop 0, whose items are the most widely sold.
func (s *server) prepareGroupRequests(ctx context.Context, products []model.Product) ([]request, error) {
	var items []jsonObject

	for _, product := range products[:min(len(products), watchlistItemCount)] {
		if err := s.submitForm(ctx, "/watchlist/add", "item="+url.QueryEscape(formatOfferKey(product))); err != nil {
			return nil, err
		}

		items = append(items, jsonObject{"shop": formatShopName(0), "product_id": product.ID, "variant_id": product.Variants[0].ID})
	}

	groupPath, pagePath, err := s.findGroupPaths(ctx, products[0])
	if err != nil {
		return nil, err
	}

	basket := jsonObject{"currency": "USD", "items": items}

	return []request{
		{name: "/p/…", path: pagePath},
		{name: "/api/v1/product-groups/…", path: groupPath},
		{name: "/watchlist", path: "/watchlist"},
		{name: "/watchlist/order", path: "/watchlist/order"},
		{name: "POST /api/v1/baskets/optimize", path: "/api/v1/baskets/optimize", body: basket},
		newToolRequest("optimize_basket", basket),
		{name: "/go/…", path: "/go/" + formatShopName(0) + "?product=" + products[0].ID, isRedirect: true},
	}, nil
}

// findGroupPaths returns the paths of the group of product in the API and on the site.
func (s *server) findGroupPaths(ctx context.Context, product model.Product) (groupPath, pagePath string, err error) {
	var results struct {
		Products []struct {
			GroupID string `json:"product_group"`
		}
	}

	searchPath := "/api/v1/search?" + url.Values{"shop": {formatShopName(0)}, "q": {product.Variants[0].SKU}}.Encode()
	if err := s.sendRequest(ctx, http.MethodGet, searchPath, nil, &results); err != nil {
		return "", "", err
	}

	if len(results.Products) == 0 {
		return "", "", fmt.Errorf("GET %s found no product", searchPath)
	}

	var group struct {
		PageURL string `json:"page_url"`
	}

	groupPath = "/api/v1/product-groups/" + results.Products[0].GroupID
	if err := s.sendRequest(ctx, http.MethodGet, groupPath, nil, &group); err != nil {
		return "", "", err
	}

	pageURL, err := url.Parse(group.PageURL)
	if err != nil {
		return "", "", fmt.Errorf("parse page_url of %s: %w", groupPath, err)
	}

	return groupPath, pageURL.RequestURI(), nil
}
