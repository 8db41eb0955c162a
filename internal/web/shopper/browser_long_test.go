//go:build long

package shopper_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/demo"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// startDemoServer serves the demo shops that have a product list, with their history and images. It returns the server's URL.
func startDemoServer(t *testing.T) (*fixture, string) {
	demoApp, err := demo.Open(t.Context(), demo.Options{Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
	requireNoError(t, err)
	t.Cleanup(func() { demoApp.Close() })

	demoApp.ApplyPriceChanges()
	shops, _, err := demoApp.AddShops(t.Context())
	requireNoError(t, err)
	demoApp.Config.Shops[shops[0]] = config.ShopSettings{AffiliateParameters: map[string]string{"ref": "pantry"}}
	requireNoError(t, demoApp.Crawler.CrawlAll(t.Context(), shops, crawl.Options{}, func(*model.Shop) error { return nil }))
	requireNoError(t, demoApp.SeedHistoryAndThumbnails(t.Context(), shops))
	f := &fixture{App: demoApp.App, t: t, handler: demoApp.NewHandler()}

	return f, f.startServer()
}

// startServer indexes the catalog, starts a server and returns its URL.
func (f *fixture) startServer() string {
	f.deriveAndIndex()
	server := httptest.NewServer(f.handler)
	f.t.Cleanup(server.Close)

	return server.URL
}

func TestSearchFilterAndCompareInBrowser(t *testing.T) {
	_, siteURL := startDemoServer(t)
	browser := browsertest.Open(t, browsertest.Phone)
	expectText := func(selector, expected string) {
		t.Helper()
		if got := browser.ReadText(selector); !strings.Contains(got, expected) {
			t.Errorf("%s: %s contains %q, expected %q", browser.CurrentURL(), selector, got, expected)
		}
	}

	for _, viewport := range []browsertest.Viewport{browsertest.Phone, browsertest.DarkDesktop} {
		browser.SetViewport(viewport)
		browser.Navigate(siteURL)
		browser.SendKeys(".search input", "cof")
		browsertest.Evaluate[bool](browser, `new Promise(function wait(done) {
			document.querySelector("#suggestion-0")?.textContent == "coffee" ? done(true) : setTimeout(wait, 20, done) })`)
		browser.CheckAccessibility()
		browser.SendKeys(".search input", kb.ArrowDown)
		browser.ClickAndWaitForNavigation(".search button")
		expectText("h1", "coffee")

		if viewport == browsertest.Phone {
			browser.Click(".filters > summary")
		}

		browser.ClickAndWaitForNavigation(`.filters a[href*="shop=tidewater"]`)
		browser.ClickAndWaitForNavigation(`.switch a[href*="sort=unit_price"]`)
		expectText(".chip", "Tidewater Roasters")

		shopPaths := browsertest.Evaluate[[]string](browser,
			`[...new Set([...document.querySelectorAll(".rows .external")].map(link => link.pathname))]`)
		if len(shopPaths) != 1 {
			t.Errorf("the results of one shop link to %v, expected one shop", shopPaths)
		}

		secondTitle := browser.ReadText(".rows li:nth-child(2) h3")
		browser.Click(".rows li:nth-child(1) input")
		browser.Click(".rows li:nth-child(2) input")
		browser.CheckAccessibility()

		browser.ClickAndWaitForNavigation(".compare-bar button")
		expectText(".comparison thead th:nth-child(3)", secondTitle)
		browser.CheckAccessibility()

		browser.ClickAndWaitForNavigation(".comparison thead th:nth-child(3) a")
		expectText("h1", strings.TrimPrefix(secondTitle, "Tidewater Roasters "))
		expectText(".chart figcaption", "Not observed")
		browser.CheckAccessibility()
	}
}

// auditPages checks the accessibility of each page, given as "NAME PATH", in one viewport, rotating through them.
// If SHOPWREN_TEST_SCREENSHOTS is set, it saves a screenshot in every viewport.
func auditPages(t *testing.T, siteURL string, pages ...string) {
	browser := browsertest.Open(t, browsertest.Phone)
	viewports := []browsertest.Viewport{browsertest.Phone, browsertest.DarkDesktop, browsertest.DarkPhone, browsertest.Desktop}
	for i, page := range pages {
		name, target, _ := strings.Cut(page, " ")
		browser.Navigate(siteURL + target)

		for j, viewport := range viewports {
			audited := j == i%len(viewports)
			if audited || os.Getenv("SHOPWREN_TEST_SCREENSHOTS") != "" {
				browser.SetViewport(viewport)
				browser.SaveScreenshot(name)

				if audited {
					browser.CheckAccessibility()
				}
			}
		}
	}
}

// listOfferKeys returns the keys of the offers on a results page.
func (f *fixture) listOfferKeys(target string) []string {
	var keys []string
	for _, rest := range strings.Split(f.sendGet(target).Body.String(), `name="item" value="`)[1:] {
		keys = append(keys, rest[:strings.IndexByte(rest, '"')])
	}

	return keys
}

func buildProductPath(key string) string {
	return "/product/" + path.Dir(key) + "?variant=" + path.Base(key)
}

func TestDemoPagesAreAccessible(t *testing.T) {
	f, siteURL := startDemoServer(t)
	wheys := f.listOfferKeys("/search?q=whey")
	deals := f.listOfferKeys("/deals?shop=tidewater-roasters.example")

	auditPages(t, siteURL,
		"home /",
		"search /search?q=whey",
		"deals /de/deals?market=DE",
		"categories /tr/categories?market=US",
		"product "+buildProductPath(deals[0]),
		"whey /de"+buildProductPath(wheys[0]),
		"compare /compare?"+url.Values{"item": wheys[:3], "find": {"casein"}}.Encode(),
		"ranking /fr/category/whey?shipping=true",
		"brands /brands",
		"brand /brand/tidewater-roasters/coffee?market=US",
		"calculator /calculator?q=creatine&amount=5",
		"shops /shops",
		"shop /tr/shop/larkspur-coffee.example",
		"mixed /search?q=decaf&sort=price&market=all",
		"about /about",
		"legal /legal/demo",
		"missing /nowhere",
	)
}

func TestRealCatalogPagesAreAccessible(t *testing.T) {
	web, err := fakeweb.Start()
	requireNoError(t, err)
	t.Cleanup(web.Close)

	f := newFixture(t, "[[collection]]\nname = 'default'\ncategory_sets = ['supplements', 'coffee-and-tea']", func(options *fetch.Options) {
		*options = fetchtest.NewOptions(web)
		fetchtest.DisableRateLimits(options)
	})

	for _, file := range shareddata.Glob(t, "shopify/*.json.gz") {
		name := strings.TrimSuffix(path.Base(file), ".json.gz") + ".example"
		feed := shareddata.ReadFile(t, file)

		currency := "USD"
		if strings.HasSuffix(name, "-in.example") {
			currency = "INR"
		}

		_, err := web.Listen(name, http.HandlerFunc(func(writer http.ResponseWriter, r *http.Request) {
			writer.Header().Set("Powered-By", "Shopify")
			http.SetCookie(writer, &http.Cookie{Name: "cart_currency", Value: currency})

			switch {
			case r.URL.Path == "/products.json" && r.FormValue("page") == "1":
				_, _ = writer.Write(feed)
			case r.URL.Path == "/products.json":
				_, _ = io.WriteString(writer, `{"products":[]}`)
			case r.URL.Path != "/":
				http.NotFound(writer, r)
			}
		}))

		requireNoError(t, err)
		_, err = f.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: name, StartURL: "https://" + name}})
		requireNoError(t, err)
		_, err = f.Crawler.Crawl(t.Context(), name, crawl.Options{})
		requireNoError(t, err)
	}

	siteURL := f.startServer()
	product := buildProductPath(f.listOfferKeys("/search?q=attikan")[0])
	auditPages(t, siteURL, "real-search /search?q=estate", "real-home /", "real-product "+product,
		"real-ranking /category/coffee", "real-shop /shop/elsewedy-ar-page4.example", "real-categories /categories")
	f.clock = fixedNow.Add(5 * day)
	auditPages(t, siteURL, "stale-product "+product, "stale-search /search?q=estate")
}
