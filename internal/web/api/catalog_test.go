package api_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const catalogConfigTOML = `
public_url = "https://all.example"
[[collection]]
name = "brief"
host = "brief.example"
listing = "brief"
[[collection]]
name = "closed"
host = "closed.example"
no_api = true
[shop."a.test"]
affiliate = { ref = "wren" }
`

type catalogFixture struct {
	t       *testing.T
	handler http.Handler
}

func newWheyProduct(id, title, price string) model.Product {
	product := storetest.NewProduct(id, title, price)
	product.Brand = "Ironbark"
	product.Categories = []string{"Whey"}
	product.Description = "<p>Smooth and filling. " + strings.Repeat("It mixes well with water or milk. ", 20) + "Last sentence.</p>"

	return product
}

func requireNoError(t *testing.T, err error) {
	t.Helper()

	if err != nil {
		t.Fatal(err)
	}
}

func newCatalogFixture(t *testing.T, rateLimit int) *catalogFixture {
	settings := config.Default()
	settings.DataDirectory = t.TempDir()
	settings.RateLimit = rateLimit

	configPath := filepath.Join(settings.DataDirectory, "shopwren.toml")
	requireNoError(t, os.WriteFile(configPath, []byte(catalogConfigTOML), 0o600))
	requireNoError(t, settings.ReadFile(configPath))
	requireNoError(t, settings.Validate())

	now := time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)

	application, err := app.Open(t.Context(), &settings, app.Dependencies{
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Clock:  func() time.Time { return now },
	})

	requireNoError(t, err)
	t.Cleanup(func() { _ = application.Close() })

	seedCatalog(t, application.Store, now)
	requireNoError(t, application.UpdateDerivedDataAndIndex(t.Context()))

	return &catalogFixture{t: t, handler: application.NewHandler()}
}

// seedCatalog stores a.test with 20 days of history and a price drop, us.test with a matching offer in USD,
// and one shop for each collection of catalogConfigTOML.
func seedCatalog(t *testing.T, store *storage.Repositories, now time.Time) {
	const gtin = "4006381333931"

	euroProduct := newWheyProduct("tub", "Vanilla Whey", "30")
	euroProduct.Options = []string{"Size"}

	euroProduct.Variants = []model.Variant{
		{ID: "s", Name: "1 kg", GTIN: gtin, PriceState: euroProduct.Variants[0].PriceState},
		{ID: "l/5", Name: "5 kg", PriceState: model.NewPriceState(model.ParseAmount("110"), model.ParseAmount("220"), "EUR", model.OutOfStock)},
	}

	for daysAgo := 20; daysAgo >= 0; daysAgo-- {
		if daysAgo == 2 {
			euroProduct.Variants[0].Price = model.ParseAmount("24")
		}

		storetest.SeedCrawl(t, store, "a.test", now.AddDate(0, 0, -daysAgo), euroProduct, newWheyProduct("a/b c?", "Shaker <b>", "5"))
	}

	dollarProduct := newWheyProduct("7", "Vanilla Whey 1 kg", "19")
	dollarProduct.Variants[0].Currency = "USD"
	dollarProduct.Variants[0].GTIN = gtin
	storetest.SeedCrawl(t, store, "us.test", now, dollarProduct)

	for _, collection := range []string{"brief", "closed"} {
		shopName := collection + ".test"
		storetest.SeedCrawl(t, store, shopName, now, newWheyProduct("1", "Cocoa Whey 2 kg "+collection+"edition", "50"))

		shop := catalogstore.ShopParams{Name: shopName, StartURL: "https://" + shopName, Collections: []string{collection}}
		_, err := store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{shop})
		requireNoError(t, err)
	}
}

// expectResponse sends a GET request, checks the response's status and patterns (see expectPatterns), and returns its body.
func (f *catalogFixture) expectResponse(target string, expectedStatus int, patterns ...string) []byte {
	f.t.Helper()

	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))

	isProblem := response.Header().Get("Content-Type") == "application/problem+json"
	if response.Code != expectedStatus || (expectedStatus >= 400 && !isProblem) {
		f.t.Errorf("%s: got status %d, expected %d: %v %s", target, response.Code, expectedStatus, response.Header(), response.Body)
	}

	expectPatterns(f.t, target, response.Body.String(), patterns...)
	return response.Body.Bytes()
}

// expectPatterns checks that text matches each regular expression. A pattern with the prefix "!" must not match.
func expectPatterns(t *testing.T, label, text string, patterns ...string) {
	t.Helper()

	for _, pattern := range patterns {
		expression, isNegated := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?s)"+expression).MatchString(text) == isNegated {
			t.Errorf("%s: pattern %s failed on %.1500s", label, pattern, text)
		}
	}
}

func TestProductHistoryAndShopRoutes(t *testing.T) {
	const productPath = "/api/v1/shops/www.a.test/products/tub"

	f := newCatalogFixture(t, 0)

	f.expectResponse(productPath, 200,
		`"claimed":false,"snippet":"Smooth`, `"description":null`, `!Last sentence`, `"page":"https://all.example/product/a.test/tub"`,
		`"variant_id":"s".*"discount":20.*"variant_id":"l/5".*"price":"110.00","was":"220.00".*"stock":"out".*"unit_price":"22.00"`)

	f.expectResponse("/api/v1/shops/a.test/products/a%2Fb%20c%3F", 200, `Shaker <b>`)

	f.expectResponse(productPath+"/history?variant_id=s", 200, `"verdict":"reduced","discount":20`, `"prior_low":"30.00"`, `!110.00`,
		`"price":"30.00","was":null,"currency":"EUR","stock":"in","from":"2026-05-12T12:00:00Z","until":"2026-05-29T12:00:00Z"\},\{"price":"24.00"`)
	f.expectResponse(productPath+"/history", 200, `30.00.*110.00`)
	f.expectResponse(productPath+"/history?variant_id=xl", 404, `no variant`)
	f.expectResponse(productPath+"/elsewhere", 200, `"variant_id":"s","offers":\[\{"shop":"us.test".*"currency":"USD"`)

	f.expectResponse("/api/v1/shops/brief.test/products/1", 200, `"brand":null`, `"quantity":null`, `"price":"50.00"`)
	f.expectResponse("/api/v1/shops/brief.test/products/1/history", 403, `claims`)

	for _, hiddenTarget := range []string{
		"/api/v1/shops/closed.test",
		"/api/v1/shops/closed.test/products/1",
		"http://brief.example" + productPath,
		"/api/v1/shops/a.test/products/%00",
	} {
		f.expectResponse(hiddenTarget, 404)
	}

	f.expectResponse("/api/v1/shops?limit=1&offset=1", 200, `"total":3,"shops":\[\{"shop":"brief.test"[^{]*\]`)
	f.expectResponse("/api/v1/shops?offset=9", 200, `"shops":\[\]`)
	f.expectResponse("/api/v1/shops/a.test", 200, `"products":2,"last_read":"2026-06-01T12:00:00Z"`, `"shipping":null`)

	f.expectResponse("/api/v1/suggestions?q=brie", 200, `briefedition`)
	f.expectResponse("/api/v1/suggestions?q=clos", 200, `!closededition`)

	f.expectResponse("/llms.txt", 200, `^# Shopwren\n\n> `, `\(https://all.example/mcp\)`)
	f.expectResponse("http://closed.example/llms.txt", 200, `https://closed.example/deals`, `!/mcp`)

	f.expectResponse("/.well-known/ucp", 200,
		`"transport":"mcp","endpoint":"https://all.example/mcp"`, `catalog.lookup.*catalog.search`, `"payment_handlers":\{\}`)
	f.expectResponse("http://closed.example/.well-known/ucp", 404)
}

func TestResponsesMatchOpenAPISchemas(t *testing.T) {
	f := newCatalogFixture(t, 0)
	openAPIJSON := string(f.expectResponse("/openapi.json", 200))
	openAPIJSON = strings.ReplaceAll(openAPIJSON, "#/components/schemas/", "#/$defs/")

	var document struct {
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}

	requireNoError(t, json.Unmarshal([]byte(openAPIJSON), &document))

	const productPath = "shops/a.test/products/tub"
	for path, schemaName := range map[string]string{
		"search":                   "Results",
		"search?currency=EUR":      "Results",
		"search?facets=false":      "Results",
		"shops":                    "ListedShops",
		productPath:                "ListedProduct",
		productPath + "/history":   "PriceHistory",
		productPath + "/elsewhere": "OtherOffers",
	} {
		schema := &jsonschema.Schema{Ref: "#/$defs/" + schemaName, Defs: document.Components.Schemas}

		resolvedSchema, err := schema.Resolve(nil)
		requireNoError(t, err)

		var response any
		requireNoError(t, json.Unmarshal(f.expectResponse("/api/v1/"+path, 200), &response))

		if err := resolvedSchema.Validate(response); err != nil {
			t.Errorf("%s: response does not match schema %s: %v", path, schemaName, err)
		}
	}
}

func TestReadRoutesAreRateLimited(t *testing.T) {
	f := newCatalogFixture(t, 2)
	f.expectResponse("/api/v1/search", 200)
	f.expectResponse("/api/v1/shops", 200)
	f.expectResponse("/api/v1/search", 429, `2 such requests a minute`)
}

func TestSearchRoute(t *testing.T) {
	f := newCatalogFixture(t, 0)
	const searchPath = "/api/v1/search?"

	f.expectResponse(searchPath+"q=&limit=&in_stock=&currency=&min_price=&max_price=&shop=&category=&collection=&sort=", 200,
		`"total":4,`, `"facets":\{"shop"`, `!closed.test`, `!Last sentence`)

	f.expectResponse(searchPath+"q=vanila&shop=https://www.A.test/x", 200, `"total":1,`, `"read":"vanilla"`, `"affiliate":true`,
		`"shop":"a.test","product_id":"tub","title":"Vanilla Whey","snippet":"Smooth[^"]*","claimed":false,"variant_id":"s","variant":"1 kg",`+
			`"url":"[^"]*ref=wren","price":"24.00","currency":"EUR","stock":"in","quantity":\{"amount":1000,"unit":"g"\},"unit_price":"24.00",`+
			`"seen_at":"2026-06-01T12:00:00Z","stale":false`)

	f.expectResponse(searchPath+"sort=price", 400, `EUR, USD`)
	f.expectResponse(searchPath+"max_price=20", 400, `EUR, USD`)
	f.expectResponse(searchPath+"sort=price&currency=eur&limit=1&offset=1&facets=false", 200,
		`"total":3,`, `"price":"24.00"`, `!Shaker`, `"facets":null`)
	f.expectResponse(searchPath+"currency=EUR&min_price=100", 200, `"total":1,`, `"variant":"5 kg"`)
	f.expectResponse(searchPath+"currency=EUR&min_price=100&in_stock=true", 200, `"total":0,"products":\[\]`)
	f.expectResponse(searchPath+"limit=0&category=Whey&shop=a.test&shop=us.test", 200, `"total":3,"products":\[\]`)
	f.expectResponse(searchPath+"min_discount=20&unit=g&max_size=1000&brand=ironbark", 200, `"total":1,`, `"discount":20`)
	f.expectResponse(searchPath+"collection=Brief", 200, `"total":1,`, `"quantity":null,"unit_price":null`, `!Ironbark`)
	f.expectResponse("http://brief.example"+searchPath+"collection=default", 400, `only`)
	f.expectResponse(searchPath+"collection=closed", 403)
	f.expectResponse("http://closed.example"+searchPath, 403, `pages only`)

	for _, invalidQuery := range []string{"currency=euro", "min_price=1,5", "max_price=-1", "market=Narnia", "shop=%20%3F", "collection=%00"} {
		parameterName, _, _ := strings.Cut(invalidQuery, "=")
		f.expectResponse(searchPath+invalidQuery, 400, parameterName)
	}

	f.expectResponse(searchPath+"sort=best", 422, `unit_price`)
	f.expectResponse(searchPath+"limit=1001", 422, `1000`)
	f.expectResponse("/api/v1/suggestions?q=whey+van", 200, `\["whey vanilla"\]`)
}

func TestCORSAllowsOnlyAPIReads(t *testing.T) {
	f := newCatalogFixture(t, 0)
	for request, expected := range map[string]string{
		"GET /api/v1/search":                  "*",
		"GET /api/v1/shops/nobody.test":       "*",
		"GET /openapi.json":                   "*",
		"GET /search":                         "",
		"OPTIONS /api/v1/shops/a.test/tokens": "",
		"POST /api/v1/checks":                 "",
	} {
		method, path, _ := strings.Cut(request, " ")
		response := httptest.NewRecorder()
		f.handler.ServeHTTP(response, httptest.NewRequest(method, path, nil))

		if got := response.Header().Get("Access-Control-Allow-Origin"); got != expected {
			t.Errorf("%s: got Access-Control-Allow-Origin %q, expected %q", request, got, expected)
		}
	}
}
