package alert_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/quarantine"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestMain(m *testing.M) {
	fakeweb.InitResolver()
	os.Exit(m.Run())
}

// newCrawlFixture opens an installation with one shop, and a crawler for an in-memory web. Call it inside synctest.Test.
func newCrawlFixture(t *testing.T) (*fixture, *fakeweb.Web, *crawl.Crawler) {
	t.Helper()

	web := fakeweb.NewInMemory()
	t.Cleanup(web.Close)

	settings := config.Default()
	settings.DataDirectory = t.TempDir()
	f := &fixture{T: t}

	application, err := app.Open(t.Context(), &settings, app.Dependencies{Logger: slog.New(slog.DiscardHandler)})
	f.requireNoError(err)
	t.Cleanup(func() { f.requireNoError(application.Close()) })

	f.App = application
	f.alerts = application.NewAlertService()

	_, err = f.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: shopName, StartURL: "https://" + shopName}})
	f.requireNoError(err)

	crawler := &crawl.Crawler{
		Catalog: f.Store.Catalog,
		OptOuts: f.Store.Ownership,
		Leases:  f.Store.DB,
		Client:  fetchtest.NewClient(t, f.Store, web),
	}

	return f, web, crawler
}

func TestFailedAndQuarantinedCrawlsEmitNoEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, web, crawler := newCrawlFixture(t)

		newProducts := func(count int, cents int64) []storefront.Product {
			var products []storefront.Product
			for id := range int64(count) {
				products = append(products, storefront.NewSimpleProduct(id+1, fmt.Sprint("Tea ", id+1), cents))
			}

			return products
		}

		shop := storefront.New(storefront.Info{Name: "A Shop", Currency: "EUR"}, newProducts(8, 2000)...)
		shopHandler := storefront.NewShopify(shop)
		site := web.AddSite(shopName, shopHandler)

		expectCrawl := func(expectedCrawl, expectedFeed string) {
			t.Helper()

			time.Sleep(2 * time.Hour)
			shops, err := crawler.Crawl(t.Context(), shopName, crawl.Options{})
			f.requireNoError(err)
			f.requireNoError(f.alerts.ProcessChanges(t.Context()))
			lastCrawl := shops[0].LastCrawl

			feed := fmt.Sprint(f.listFeedTitles(catchAllWatch))
			if fmt.Sprint(lastCrawl.Outcome, " quarantined:", lastCrawl.Quarantined) != expectedCrawl || feed != expectedFeed {
				t.Fatalf("got crawl %+v and feed %s, expected %s and %s", lastCrawl, feed, expectedCrawl, expectedFeed)
			}
		}

		expectCrawl("complete quarantined:false", "[]")
		shop.Replace(newProducts(9, 20)...)
		expectCrawl("complete quarantined:true", "[]")

		site.SetHandler(http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
			writer.WriteHeader(http.StatusInternalServerError)
		}))

		expectCrawl("failed quarantined:false", "[]")
		site.SetHandler(shopHandler)
		shop.Replace()
		expectCrawl("failed quarantined:true", "[]")
		shop.Replace(newProducts(8, 2000)...)
		expectCrawl("complete quarantined:false", "[]")

		// The operator accepts each change of the whole catalog, but a placeholder price emits no event.
		for _, cents := range []int64{1, 2000} {
			shop.Replace(newProducts(8, cents)...)
			expectCrawl("complete quarantined:true", "[]")

			entries, _, err := f.Quarantine.List(t.Context(), quarantine.Filter{})
			f.requireNoError(err)
			f.requireNoError(f.Quarantine.Accept(t.Context(), entries[0].GetReference()))

			expectCrawl("complete quarantined:false", "[]")
		}

		shop.Replace(append(newProducts(7, 2000), storefront.NewSimpleProduct(8, "Tea 8", 1500))...)
		expectCrawl("complete quarantined:false", "[Now €15.00, below €1,000: Tea 8]")
	})
}
