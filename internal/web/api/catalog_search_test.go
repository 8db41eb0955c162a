package api_test

import "testing"

func TestSearchRouteCollapsesGroupsAndFiltersAttributes(t *testing.T) {
	f := newCatalogFixture(t, 0)
	const searchPath = "/api/v1/search?"

	f.expectResponse(searchPath+"q=vanilla", 200, `"total":2,`, `"shop_count":2`, `!"shop_count":1`)
	f.expectResponse(searchPath+"q=vanilla&collapse=true", 200,
		`"total":1,`, `"price":"24.00","currency":"EUR"`, `"shop_count":2`, `"flavor":\[\{"value":"vanilla","count":1\}\]`)
	f.expectResponse(searchPath+"q=vanilla&collapse=true&market=US", 200, `"total":1,`, `"shop":"us.test"`, `"shop_count":1`)

	f.expectResponse(searchPath+"flavor=Vanilla&flavor=mango", 200, `"total":2,`)
	f.expectResponse(searchPath+"flavor=vanilla&origin=kenya", 200, `"total":0,`)
	f.expectResponse(searchPath+"sort=total_price", 400, `EUR, USD`)
	f.expectResponse(searchPath+"sort=serving_price&currency=USD", 200, `"total_price":null,"serving_price":null,"sort_price":null`)

	// The only chocolate flavor is that of a brief listing.
	f.expectResponse(searchPath+"collapse=true", 200, `"total":3,`, `!"value":"(chocolate|cocoa)"`)
	f.expectResponse(searchPath+"collection=brief&sort=price&with_shipping=true", 200, `"total":0,`)
}
