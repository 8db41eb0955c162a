package api_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const optimizePath = "/api/v1/baskets/optimize"

// expectBasket posts a request, and checks the response's status and patterns.
func (f *catalogFixture) expectBasket(host, body string, expectedStatus int, patterns ...string) {
	f.t.Helper()

	request := httptest.NewRequest(http.MethodPost, "https://"+host+optimizePath, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")

	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, request)

	if response.Code != expectedStatus {
		f.t.Errorf("%s: got status %d, expected %d: %s", body, response.Code, expectedStatus, response.Body)
	}

	expectPatterns(f.t, body, response.Body.String(), patterns...)
}

func TestBasketRouteResolvesItemsAndCurrencies(t *testing.T) {
	f := newCatalogFixture(t, 0)
	product := f.expectResponse("/api/v1/shops/us.test/products/7", 200)
	match := string(regexp.MustCompile(`"match":"\w+"`).Find(product))

	f.expectBasket("all.example", `{"market":"DE","currency":"EUR","items":[{`+match+`,"quantity":2},
		{"match":null,"shop":"https://www.a.test/","variant_id":"a/b c?"},{"shop":"a.test","variant_id":"l/5"},{"shop":"us.test","variant_id":"7"}]}`, 200,
		`"total":null,"known_total":"77.00","currency":"EUR"`,
		`"shop":"a.test","claimed":false,"affiliate":true,"subtotal":"77.00","shipping":null`,
		`"variant_id":"s",.*ref=wren","quantity":3,"price":"24.00","total":"72.00"`,
		`"unavailable":\[\{"index":2,"match":null,"title":"Vanilla Whey","variant":"5 kg","quantity":1,"reason":"out_of_stock"\}\]`)

	f.expectBasket("all.example", `{"market":"US","items":[{`+match+`},{"shop":"a.test","variant_id":"a/b c?"}]}`, 200,
		`"known_total":"19.00","currency":"USD"`, `"title":"Shaker[^}]*"not_in_market"`)
	f.expectBasket("all.example", `{"items":[{"shop":"a.test","variant_id":"l/5"}]}`, 200, `"total":null`, `"orders":\[\]`)

	for body, expectedError := range map[string]string{
		`{"items":[{` + match + `}]}`:                                   `\[EUR USD\]`,
		`{"market":"US","currency":"EUR","items":[{` + match + `}]}`:    `market US are in USD`,
		`{"market":"Mars","items":[{` + match + `}]}`:                   `market: `,
		`{"currency":"euro","items":[{` + match + `}]}`:                 `currency: `,
		`{"items":[{` + match + `,"quantity":0}]}`:                      `items\[0\]: quantity: got 0`,
		`{"items":[{"shop":"a.test"}]}`:                                 `match, or shop and variant_id`,
		`{"items":[]}`:                                                  `got 0 items`,
		`{"items":[` + strings.Repeat(`{`+match+`},`, 20) + `{}` + `]}`: `got 21 items.*limit is 20`,
	} {
		f.expectBasket("all.example", body, 400, expectedError)
	}

	f.expectBasket("all.example", `{"currency":"EUR","items":[{`+match+`},{"match":"m0\u0000"}]}`, 404, `items\[1\]`)
	f.expectBasket("all.example", `{"items":[{"shop":"a.test","variant_id":"s","product_id":"other"}]}`, 404)
}

func TestBasketRouteObeysListingRules(t *testing.T) {
	f := newCatalogFixture(t, 0)

	f.expectBasket("closed.example", `{"items":[{"shop":"closed.test","variant_id":"1"}]}`, 403)
	f.expectBasket("all.example", `{"items":[{"shop":"closed.test","variant_id":"1"}]}`, 404, `!Cocoa`)
	f.expectBasket("brief.example", `{"items":[{"shop":"a.test","variant_id":"s"}]}`, 404)
	f.expectBasket("brief.example", `{"items":[{"shop":"brief.test","variant_id":"1"}]}`, 200, `"match":null`, `"price":"50.00"`)
}

func TestBasketRouteAndToolShareRateLimitOfForms(t *testing.T) {
	const body = `{"currency":"EUR","items":[{"shop":"a.test","variant_id":"s","quantity":2}]}`

	f := newCatalogFixture(t, 60)
	server := httptest.NewServer(f.handler)
	t.Cleanup(server.Close)

	session := connectMCP(t, server.URL)
	for callNumber := 1; callNumber <= 7; callNumber++ {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "optimize_basket", Arguments: json.RawMessage(body)})
		requireNoError(t, err)

		content, err := json.Marshal(result)
		requireNoError(t, err)

		if callNumber <= 6 {
			expectPatterns(t, "tool", string(content), `"known_total":"48.00"`, `!"isError":true`)
		} else {
			expectPatterns(t, "tool", string(content), `6 such requests a minute`)
		}
	}

	response, err := server.Client().Post(server.URL+optimizePath, "application/json", strings.NewReader(body))
	requireNoError(t, err)
	requireNoError(t, response.Body.Close())

	if response.StatusCode != http.StatusTooManyRequests {
		t.Errorf("got status %d, expected %d", response.StatusCode, http.StatusTooManyRequests)
	}
}

func TestBasketRouteAddsShippingAndObeysMinimumQuantity(t *testing.T) {
	installation := webtest.Open(t, webtest.Files{webtest.ConfigFileName: `
		shop."a.test" = { shipping = 4.90, free_shipping_from = 50 }
		shop."b.test" = { shipping = 3 }`})

	newProduct := func(id, title, gtin, price string) model.Product {
		product := storetest.NewProduct(id, title, price)
		product.Variants[0].ID = "default"
		product.Variants[0].GTIN = gtin

		return product
	}

	bar := storetest.NewProduct("bar", "Cocoa Bar", "2")
	bar.Variants[0].MinQuantity = 12

	storetest.SeedCrawl(t, installation.Store, "a.test", webtest.Now,
		newProduct("whey", "Vanilla Whey", "4006381333931", "25"), newProduct("oats", "Rolled Oats", "5901234123457", "14"), bar)
	storetest.SeedCrawl(t, installation.Store, "b.test", webtest.Now,
		newProduct("whey", "Vanilla Whey", "4006381333931", "30"), newProduct("oats", "Rolled Oats", "5901234123457", "9"))
	requireNoError(t, installation.UpdateDerivedData(t.Context()))

	f := &catalogFixture{t: t, handler: installation.Handler}
	f.expectBasket("all.example", `{"items":[{"shop":"a.test","variant_id":"default"}]}`, 400, `add product_id`)
	f.expectBasket("all.example", `{"items":[{"shop":"a.test","variant_id":"bar","quantity":12}]}`, 200, `"total":"28.90"`)

	f.expectBasket("all.example", `{"items":[{"shop":"b.test","product_id":"whey","variant_id":"default","quantity":2},
		{"shop":"b.test","product_id":"oats","variant_id":"default"},{"shop":"a.test","variant_id":"bar","quantity":11}]}`, 200,
		`^\{"total":"62.00"`, `"shop":"a.test",[^}]*"subtotal":"50.00","shipping":"0.00"`, `"shop":"b.test",[^}]*"subtotal":"9.00","shipping":"3.00"`,
		`"title":"Cocoa Bar"[^}]*"below_min_quantity"`, `"best_single_shop":\{"shop":"a.test","total":"64.00"\},"saving":"2.00"`)
}
