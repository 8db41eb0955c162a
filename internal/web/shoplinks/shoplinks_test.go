package shoplinks_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/clicks"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const (
	browserUserAgent = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	siteConfigTOML   = `
[[collection]]
name = "default"
languages = ["en"]
[[collection]]
name = "tea"
host = "tea.example"
[shop."a.test"]
affiliate = { ref = "us" }
affiliate_url = "https://network.test/click?to={url}"
`
	affiliateURL = "https://network.test/click?to=https%3A%2F%2Fshop.test%2Fproducts%2Ftub%3Fref%3Dus"
)

func newInstallation(t *testing.T) *webtest.Installation {
	installation := webtest.Open(t, webtest.Files{webtest.ConfigFileName: siteConfigTOML})
	storetest.SeedCrawl(t, installation.Store, "a.test", webtest.Now, storetest.NewProduct("tub", "Whey Tub", "30"))
	storetest.SeedCrawl(t, installation.Store, "b.test", webtest.Now, storetest.NewProduct("tin", "Tea Tin", "5"))

	_, err := installation.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: "b.test", Collections: []string{"tea"}}})
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, installation.UpdateDerivedDataAndIndex(t.Context()))

	return installation
}

func TestAffiliateLinkIsDisclosedAndRedirectsToNetwork(t *testing.T) {
	installation := newInstallation(t)

	page := installation.SendGet("/alerts?shop=a.test&product=tub").Body.String()
	match := regexp.MustCompile(`href="(/go/[^"]+)" rel="sponsored nofollow">[^<]+</a> <span class="disclosure">affiliate link`).FindStringSubmatch(page)

	if match == nil {
		t.Fatalf("found no disclosed link in %s", page)
	}

	installation.ExpectRedirect(html.UnescapeString(match[1]), http.StatusFound, affiliateURL)
	installation.ExpectResponse("/api/v1/search?q=whey", http.StatusOK, regexp.QuoteMeta(affiliateURL), `"affiliate":true`)
}

func TestOnlyListedOffersAreRedirected(t *testing.T) {
	installation := newInstallation(t)
	installation.ExpectRedirect("http://tea.example/go/b.test?product=tin&url=https://other.test", http.StatusFound, "https://shop.test/products/tin")

	for _, target := range []string{
		"/go/other.test", "/go/a.test?product=tin", "/go/a.test?product=tub&variant=none", "/go/a.test?product=https://other.test",
		"/go/a.test?product=%00", "/go/a.test?market=none", "http://tea.example/go/a.test", "http://tea.example/go/a.test?product=tub",
	} {
		installation.ExpectRedirect(target, http.StatusNotFound, "")
	}

	_, err := installation.Store.Catalog.MarkShopRemoved(t.Context(), "b.test")
	storetest.RequireNoError(t, err)
	installation.ExpectRedirect("/go/b.test?product=tin", http.StatusNotFound, "")
}

func TestOnlyHumanClicksAreCounted(t *testing.T) {
	installation := newInstallation(t)
	sendClick := func(method, target, headerName, headerValue string) {
		request := httptest.NewRequestWithContext(t.Context(), method, target, nil)
		request.Header.Set("User-Agent", browserUserAgent)
		request.Header.Set(headerName, headerValue)

		response := installation.SendRequest(request)
		if response.Code != http.StatusFound || response.Header().Get("Set-Cookie") != "" {
			t.Errorf("%s with %s: got status %d and headers %v", target, headerValue, response.Code, response.Header())
		}
	}

	sendClick(http.MethodGet, "/go/a.test?product=tub", "Sec-Fetch-Dest", "document")
	sendClick(http.MethodGet, "/go/a.test", "User-Agent", "Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/120.0 Mobile Safari/537.36")
	sendClick(http.MethodGet, "http://tea.example/go/b.test?product=tin", "Accept", "text/html")

	sendClick(http.MethodHead, "/go/a.test", "Accept", "text/html")
	sendClick(http.MethodGet, "/go/a.test", "Sec-Purpose", "prefetch;prerender")
	sendClick(http.MethodGet, "/go/a.test", "Sec-Fetch-Dest", "image")
	sendClick(http.MethodGet, "/go/a.test", "User-Agent", "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)")
	sendClick(http.MethodGet, "/go/a.test", "User-Agent", "curl/8.14.1")
	sendClick(http.MethodGet, "/go/a.test", "User-Agent", "")

	storetest.RequireNoError(t, installation.Clicks.Flush(t.Context()))
	counts, err := installation.Clicks.ListCounts(t.Context(), clicks.Filter{})
	storetest.RequireNoError(t, err)

	today := webtest.Now.Truncate(24 * time.Hour)
	expected := []model.ClickCount{{Day: today, Shop: "a.test", Count: 2}, {Day: today, Collection: "tea", Shop: "b.test", Count: 1}}

	if !slices.Equal(counts, expected) {
		t.Errorf("got %v, expected %v", counts, expected)
	}
}

func TestNoRouteRedirectsToSuppliedHost(t *testing.T) {
	installation := newInstallation(t)
	wildcardPattern := regexp.MustCompile(`\{\w+(\.\.\.)?\}`)

	for _, supplied := range []string{"//other.test", `/\other.test`, "https://other.test", "/\t/other.test"} {
		parameters := url.Values{}
		for _, name := range []string{"url", "next", "to", "return", "back", "redirect", "page", "q"} {
			parameters.Set(name, supplied)
		}

		escapedPath := (&url.URL{Path: "/" + strings.TrimPrefix(supplied, "/")}).EscapedPath()
		patterns := []string{"GET " + escapedPath, "GET /." + escapedPath, "GET /en" + escapedPath, "GET " + escapedPath + "/../en"}

		for _, pattern := range append(patterns, installation.Handler.Patterns()...) {
			method, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " ")
			target := wildcardPattern.ReplaceAllString(path, url.PathEscape(supplied)) + "?" + parameters.Encode()

			request := httptest.NewRequestWithContext(t.Context(), method, "http://all.example"+target, strings.NewReader(parameters.Encode()))
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			request.Header.Set("Referer", "https://other.test/")

			if location := installation.SendRequest(request).Header().Get("Location"); location != "" && !config.IsLocalPath(location) {
				t.Errorf("%s %s: got a redirect to %q", method, target, location)
			}
		}
	}
}
