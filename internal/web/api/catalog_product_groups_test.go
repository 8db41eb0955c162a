package api_test

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"testing"
)

func TestProductGroupListsEveryOffer(t *testing.T) {
	f := newCatalogFixture(t, 0)

	f.expectResponse("/api/v1/product-groups/g1", http.StatusOK,
		`"title":"Whey","brand":"Ironbark","page_url":"https://all.example/p/ironbark-whey/g1"`,
		`"price":"24.00".*"price":"110.00".*"price":"19.00"`, `ref=wren`, `"shop_count":2`, `!Last sentence|closed\.test|brief\.test`)

	f.expectResponse("/api/v1/product-groups/g1?market=us", http.StatusOK, `g1\?market=US`, `"shop_count":1`, `!a\.test`)

	f.expectResponse("/api/v1/product-groups/g1?market=JP", http.StatusNotFound, `no prices for the market`)
	f.expectResponse("/api/v1/product-groups/g1?market=Mars", http.StatusBadRequest, `market`)
	f.expectResponse("https://closed.example/api/v1/product-groups/g1", http.StatusForbidden)

	// The products 4 and 5 are a brief listing and one of a collection without an API.
	for _, id := range []string{"g4", "g5", "g99", "g01", "1", "%00"} {
		f.expectResponse("/api/v1/product-groups/"+id, http.StatusNotFound)
	}
}

func TestProductGroupOfferEqualsSearchHit(t *testing.T) {
	f := newCatalogFixture(t, 0)

	var group, results struct{ Offers, Products []map[string]any }
	requireNoError(t, json.Unmarshal(f.expectResponse("/api/v1/product-groups/g1", http.StatusOK), &group))
	requireNoError(t, json.Unmarshal(f.expectResponse("/api/v1/search?q=vanilla", http.StatusOK), &results))

	if len(results.Products) != 2 {
		t.Fatalf("got %d hits, expected 2", len(results.Products))
	}

	for _, hit := range results.Products {
		if !slices.ContainsFunc(group.Offers, func(offer map[string]any) bool { return reflect.DeepEqual(offer, hit) }) {
			t.Errorf("the hit %v is not among the offers %v", hit, group.Offers)
		}
	}
}
