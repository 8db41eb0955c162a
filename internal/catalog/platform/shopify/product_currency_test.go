package shopify

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
)

func buildProductDocument(price, currency string) string {
	return fmt.Sprintf(`{"product":{"id":1,"variants":[{"id":7,"price":%q,"price_currency":%q}]}}`, price, currency)
}

func TestProductCurrencyDecidesWithoutCookie(t *testing.T) {
	const (
		home      = `Shopify.currency = {"active":"EUR","rate":"1.0"};`
		converted = `Shopify.currency = {"active":"USD","rate":"1.1"};`
		fixedRate = `Shopify.currency = {"active":"USD","rate":"1.0"};`
	)

	inUSD := buildProductDocument("4.50", "USD")

	for name, testCase := range map[string]struct {
		home         string
		market       string
		redirectPage string // the page of the feed that redirects to /en-us/
		product      string // the product's document, or a status code
		expected     string // the currency, or "failure"
	}{
		"primary market":                {home: home, product: "503", expected: "EUR"},
		"converted":                     {home: converted, product: inUSD, expected: "USD"},
		"converted, feed is not":        {home: converted, product: buildProductDocument("4.50", "EUR"), expected: "EUR"},
		"converted, only product is":    {home: converted, product: buildProductDocument("4.95", "USD"), expected: "EUR"},
		"converted, product is not":     {home: converted, product: buildProductDocument("4.09", "EUR")},
		"converted, product not served": {home: converted, product: "404", expected: "EUR"},
		"converted, product down":       {home: converted, product: "503", expected: "failure"},
		"other currency at rate 1":      {home: fixedRate, product: inUSD, expected: "USD"},
		"pinned market":                 {home: home, market: "US", product: inUSD, expected: "USD"},
		"redirected":                    {home: home, redirectPage: "1", product: inUSD, expected: "USD"},
		"redirected, not served":        {home: home, redirectPage: "1", product: "404"},
		"redirected on a later page":    {home: home, redirectPage: "2", product: inUSD, expected: "failure"},
	} {
		shop := fakeShop{
			pages: []string{buildFeedJSON(buildProductJSON(1)), buildFeedJSON(buildProductJSON(2))},
			meta:  `{"currency":"EUR","country":"DE"}`,
		}

		productPath := "/products/tea.json"
		if testCase.redirectPage == "1" {
			productPath = "/en-us" + productPath
		}

		fetcher := &platformtest.FakeFetcher{Handler: func(w http.ResponseWriter, r *http.Request) {
			query := r.URL.Query()

			switch {
			case r.URL.Path == "/products.json" && query.Get("page") == testCase.redirectPage:
				http.Redirect(w, r, "/en-us"+r.URL.RequestURI(), http.StatusFound)
			case r.URL.Path == productPath && query.Get("country") == testCase.market:
				if status, err := strconv.Atoi(testCase.product); err == nil {
					w.WriteHeader(status)
				}

				_, _ = io.WriteString(w, testCase.product)
			case strings.HasPrefix(r.URL.Path, "/en-us/"):
				http.StripPrefix("/en-us", http.HandlerFunc(shop.handleRequest)).ServeHTTP(w, r)
			default:
				shop.handleRequest(w, r)
			}
		}}

		var recorder platformtest.Recorder

		homePage := platformtest.NewHomeResponse(testOrigin, testCase.home)
		_, err := runCrawl(&recorder, platform.Source{Fetcher: fetcher, HomePage: homePage, Market: testCase.market})

		got := "failure"
		if err == nil {
			got = string(recorder.Items["1"].Variants[0].Currency)
		}

		if got != testCase.expected {
			t.Errorf("%s: got %q after requests %q (error %v), expected %q", name, got, fetcher.Requests, err, testCase.expected)
		}
	}
}
