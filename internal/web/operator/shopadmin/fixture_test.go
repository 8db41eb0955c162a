package shopadmin_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/quarantine"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const (
	shopsPath      = "/operator/shops"
	shopPath       = "/operator/shops/a.test"
	quarantinePath = "/operator/quarantine"
	productCount   = 6
)

// fixture is an installation with a signed-in operator, and a fake web that has the shop a.test.
type fixture struct {
	*webtest.Installation
	t       *testing.T
	site    *fakeweb.Site
	catalog *storefront.Shop
}

func newFixture(t *testing.T) *fixture {
	web, err := fakeweb.Start()
	storetest.RequireNoError(t, err)
	t.Cleanup(func() { web.Close() })

	f := &fixture{t: t, catalog: storefront.New(storefront.Info{Currency: "EUR"}, storefront.NewNumberedProducts(productCount)...)}
	f.site = web.AddSite("a.test", storefront.NewShopify(f.catalog))

	files := webtest.Files{webtest.ConfigFileName: `contact = "operator@example.org"`}
	f.Installation = webtest.OpenWithClient(t, files, func(options *fetch.Options) {
		*options = fetchtest.NewOptions(web)
		fetchtest.DisableRateLimits(options)
	})

	f.SignInOperator()

	return f
}

// newCrawledFixture has crawled a.test once.
func newCrawledFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.submitForm(shopsPath, url.Values{"shops": {"a.test"}}, http.StatusOK)
	f.crawlShop()

	return f
}

func (f *fixture) submitForm(path string, values url.Values, expectedStatus int, patterns ...string) {
	f.t.Helper()
	webtest.CheckResponse(f.t, path, f.SendForm(path, values), expectedStatus, patterns...)
}

// crawlShop crawls a.test, and advances the clock by an hour.
func (f *fixture) crawlShop() {
	_, err := f.Crawler.Crawl(f.t.Context(), "a.test", crawl.Options{})
	storetest.RequireNoError(f.t, err)
	f.AdvanceClock(time.Hour)
}

// runRequestedCrawl does what the scheduler of any process does.
func (f *fixture) runRequestedCrawl() {
	storetest.RequireNoError(f.t, f.CrawlSchedule.NewRequestJobType(f.Crawler, f.Logger).Run(f.t.Context(), "a.test"))
}

// quarantinePrices crawls all prices at factor times their regular value, and returns the ID of the result.
func (f *fixture) quarantinePrices(factor int64) string {
	for id := int64(1); id <= productCount; id++ {
		f.catalog.SetPrice(id, id*100*factor, 0)
	}

	f.crawlShop()

	entries, _, err := f.Quarantine.List(f.t.Context(), quarantine.Filter{})
	storetest.RequireNoError(f.t, err)

	return entries[0].ResultID
}

// crawlWrongPrice makes the history of product 2 €2.00, €0.77 and €2.00.
func (f *fixture) crawlWrongPrice() {
	for _, cents := range []int64{77, 200} {
		f.catalog.SetPrice(2, cents, 0)
		f.crawlShop()
	}
}

func (f *fixture) undoLastChange() {
	entries, err := f.Audit.List(f.t.Context(), 0, 1)
	storetest.RequireNoError(f.t, err)

	_, err = f.Audit.Undo(f.t.Context(), entries[0].ID)
	storetest.RequireNoError(f.t, err)
}
