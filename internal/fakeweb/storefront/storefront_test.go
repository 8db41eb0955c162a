package storefront_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

const storeAPIPath = "/wp-json/wc/store/v1/products"

func sendGet(handler http.Handler, target string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "https://shop.example"+target, nil))

	return response
}

// assertResponse checks the status of the response to target, and that its headers or body contain each substring.
func assertResponse(t *testing.T, handler http.Handler, target string, expectedStatus int, substrings ...string) {
	t.Helper()

	response := sendGet(handler, target)
	if response.Code != expectedStatus {
		t.Errorf("GET %s: got status %d, expected %d", target, response.Code, expectedStatus)
	}

	var dump strings.Builder
	_ = response.Header().Write(&dump)
	dump.WriteString(response.Body.String())

	for _, substring := range substrings {
		if !strings.Contains(dump.String(), substring) {
			t.Errorf("GET %s: response does not contain %s:\n%.1500s", target, substring, dump.String())
		}
	}
}

func decodeJSON[T any](t *testing.T, content []byte) T {
	t.Helper()

	var value T
	if err := json.Unmarshal(content, &value); err != nil {
		t.Fatal(err)
	}

	return value
}

func newSampleShop() *storefront.Shop {
	mug := storefront.NewSimpleProduct(1, "Mug", 900)
	beans := storefront.Product{
		ID:      2,
		Title:   "Beans & Co",
		Handle:  "beans",
		Options: []string{"Size"},
		Hidden:  true,
		Images:  []string{"/b.png"},
		Variants: []storefront.Variant{
			{ID: 21, Values: []string{"250 g"}, Price: 850, CompareAtPrice: 990},
			{ID: 22, Values: []string{"1 kg"}, Price: 2900, SoldOut: true},
		},
	}

	return storefront.New(storefront.Info{Name: "Roaster", Currency: "GBP"}, mug, beans)
}

func TestShopify(t *testing.T) {
	shop := newSampleShop()
	shopify := storefront.NewShopify(shop)
	shopify.Markets = map[string]storefront.Market{"DE": {Currency: "EUR", Rate: 1.2}}
	shopify.PageCountry = "DE"

	assertResponse(t, shopify, "/products.json?limit=1", 200,
		`{"products":[{"id":2,`, `"price":"8.50"`, `"compare_at_price":"9.90"`, "cart_currency=GBP")
	assertResponse(t, shopify, "/products.json?limit=1&page=2&country=DE", 200,
		"Default Title", `"price":"10.80"`, "cart_currency=EUR")
	assertResponse(t, shopify, "/products.json?limit=250&page=100", 200, `{"products":[]}`)
	assertResponse(t, shopify, "/products.json?limit=250&page=101", 400)
	assertResponse(t, shopify, "/meta.json", 200, `"currency":"GBP"`)
	assertResponse(t, shopify, "/", 200, `Shopify.currency = {"active":"EUR","rate":"1.2"}`)

	shop.SetPrice(1, 700, 0)
	shop.Remove(2)
	assertResponse(t, shopify, "/products.json", 200, `{"products":[{"id":1,`, `"price":"7.00"`)

	shopify.Locked.Store(true)
	assertResponse(t, shopify, "/", 302, "/password")
	assertResponse(t, shopify, "/password", 200, "storefront_password")
	assertResponse(t, shopify, "/products.json", 401)
}

func TestShopifyResponsesDifferOnlyInTimestamp(t *testing.T) {
	raw := storefront.NewRawShopify(storefront.Info{}, []json.RawMessage{[]byte(`{"id":1,"updated_at": "x"}`)})
	for _, shopify := range []http.Handler{raw, storefront.NewShopify(newSampleShop())} {
		first := sendGet(shopify, "/products.json").Body
		second := sendGet(shopify, "/products.json").Body
		if first.String() == second.String() || first.Len() != second.Len() {
			t.Errorf("expected bodies that differ only in their timestamps, got:\n%s\n%s", first, second)
		}
	}
}

func TestWooCommerce(t *testing.T) {
	woo := storefront.NewWooCommerce(newSampleShop())
	assertResponse(t, woo, storeAPIPath+"?per_page=1", 200,
		"X-Wp-Totalpages: 2", `Beans \u0026#038; Co`, `"value":"250-g"`, `"max_amount":"2900"`)
	assertResponse(t, woo, storeAPIPath+"?catalog_visibility=visible&_fields=id", 200, `[{"id":1}]`)
	assertResponse(t, woo, storeAPIPath+"?type=variation&catalog_visibility=visible&orderby=id&order=asc&_fields=id", 200,
		`[{"id":21},{"id":22}]`)
	assertResponse(t, woo, storeAPIPath+"?per_page=101", 400, "rest_invalid_param")

	woo = storefront.NewWooCommerce(newSampleShop())
	woo.BasePath = "/laden"
	woo.PlainPermalinks = true
	woo.Decimals = 3
	woo.BodyPrefix = "Warning: x\n"
	woo.RateLimit = 1
	woo.RateWindow = time.Hour

	assertResponse(t, woo, "/", 301, "https://shop.example/laden/")
	assertResponse(t, woo, "/laden/", 200, `<https://shop.example/laden/index.php?rest_route=/>; rel="https://api.w.org/"`)
	assertResponse(t, woo, "/laden"+storeAPIPath, 404)
	assertResponse(t, woo, "/laden/?rest_route=/wc/store/v1/products", 200, "Warning: x\n[", `"price":"9000"`)
	assertResponse(t, woo, "/laden/?rest_route=/wc/store/v1/products", 400, "rate_limit_exceeded", "Ratelimit-Retry-After: ")
}

func TestPlainShop(t *testing.T) {
	plain := storefront.NewPlain(newSampleShop())
	assertResponse(t, plain, "/robots.txt", 200, "Sitemap: https://shop.example/sitemap.xml")
	assertResponse(t, plain, "/sitemap.xml", 200, "<loc>https://shop.example/shop/beans</loc>")
	assertResponse(t, plain, "/shop/beans", 200, `"@type":"ProductGroup"`, `"price":"8.50"`, "OutOfStock", "<del>£9.90</del>")
	assertResponse(t, plain, "/products.json", 404)
}

func TestShopifyFieldsMatchRecordedFeed(t *testing.T) {
	type object = map[string]json.RawMessage
	type feed struct{ Products []object }

	recordedPath := shareddata.Glob(t, "shopify/*.json.gz")[0]
	recordedProduct := decodeJSON[feed](t, shareddata.ReadFile(t, recordedPath)).Products[0]

	response := sendGet(storefront.NewShopify(newSampleShop()), "/products.json")
	fakeProduct := decodeJSON[feed](t, response.Body.Bytes()).Products[0]

	assertSameFields := func(fake, recorded object) {
		actual := slices.Sorted(maps.Keys(fake))
		expected := slices.Sorted(maps.Keys(recorded))

		if !slices.Equal(actual, expected) {
			t.Errorf("got fields %v, expected %v", actual, expected)
		}
	}

	assertSameFields(fakeProduct, recordedProduct)
	for _, field := range []string{"variants", "images", "options"} {
		fakeItems := decodeJSON[[]object](t, fakeProduct[field])
		recordedItems := decodeJSON[[]object](t, recordedProduct[field])
		assertSameFields(fakeItems[0], recordedItems[0])
	}
}

func TestReplayNormalizesRequestsAndRewritesHost(t *testing.T) {
	directory := os.DirFS(shareddata.ResolvePath(t, "woocommerce/recorded"))
	replay, err := storefront.NewReplayHandler(directory, "")
	if err != nil {
		t.Fatal(err)
	}

	assertResponse(t, replay, "/", 200, "<https://shop.example/wp-json/>")
	assertResponse(t, replay, storeAPIPath+"?order=asc&orderby=id&per_page=100", 200,
		"X-Wp-Totalpages: 2", `https:\/\/shop.example\/product\/`)
	assertResponse(t, replay, "/?rest_route=/&_fields=home", 200, `{"home":"https:\/\/shop.example"}`)
	assertResponse(t, replay, storeAPIPath+"?per_page=7", 501)
}

func TestRawWooCommerceListsVariationsSeparately(t *testing.T) {
	raw := storefront.NewRawWooCommerce(storefront.Info{}, []json.RawMessage{
		[]byte(`{"id":9}`), []byte(`{"id":4,"type":"variation","parent":3}`), []byte(`{"id":3,"type":"variable"}`),
	})

	assertResponse(t, raw, storeAPIPath+"?orderby=id&order=asc", 200, `[{"id":3,"type":"variable"},{"id":9}]`)
	assertResponse(t, raw, storeAPIPath+"?type=variation", 200, `[{"id":4,"type":"variation","parent":3}]`)
}
