package crawl_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestMain(m *testing.M) {
	fakeweb.InitResolver()
	os.Exit(m.Run())
}

// fixture contains a crawler, its database and a fake web. They run on a fake clock.
type fixture struct {
	*testing.T

	web       *fakeweb.Web
	store     *storage.Repositories
	crawler   *crawl.Crawler
	startedAt time.Time
}

// withFixture runs test, and then checks that none of its requests violated the crawl policy.
func withFixture(t *testing.T, test func(f *fixture)) {
	t.Parallel()

	synctest.Test(t, func(t *testing.T) {
		web := fakeweb.NewInMemory()
		defer web.Close()

		store := storetest.NewSQLite(t).Open(t)
		crawler := &crawl.Crawler{
			Catalog: store.Catalog,
			OptOuts: store.Ownership,
			Leases:  store.DB,
			Client:  fetchtest.NewClient(t, store, web),
		}

		test(&fixture{T: t, web: web, store: store, crawler: crawler, startedAt: time.Now()})

		for _, violation := range web.FindViolations() {
			t.Error(violation)
		}
	})
}

func (f *fixture) requireNoError(err error) {
	f.Helper()

	if err != nil {
		f.Fatal(err)
	}
}

// newNumberedShop returns a shop whose product n has the ID n and a price of n dollars.
func newNumberedShop(productCount int) *storefront.Shop {
	return storefront.New(storefront.Info{}, storefront.NewNumberedProducts(productCount)...)
}

// registerShop adds a shop to the database, without a site.
func (f *fixture) registerShop(rawURL string, options shops.Options) {
	f.Helper()

	shopURL, err := model.ParseShopURL(rawURL)
	f.requireNoError(err)

	params, err := shops.NewParams(shopURL, options)
	f.requireNoError(err)

	_, err = f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{params})
	f.requireNoError(err)
}

func (f *fixture) addShop(shopName string, handler http.Handler) *fakeweb.Site {
	f.registerShop(shopName, shops.Options{})
	return f.web.AddSite(shopName, handler)
}

func (f *fixture) addShopifyShop(shopName string, products ...storefront.Product) (*storefront.Shop, *fakeweb.Site) {
	catalog := storefront.New(storefront.Info{Name: "A Shop"}, products...)
	site := f.addShop(shopName, storefront.NewShopify(catalog))

	return catalog, site
}

// crawlAndExpect crawls a shop, checks the outcome, and advances the clock to the next full hour.
// The crawl's reason must contain expectedReason, or be empty if that is empty.
func (f *fixture) crawlAndExpect(shopName string, expectedOutcome model.CrawlOutcome, expectedReason string) *model.Shop {
	f.Helper()

	crawledShops, err := f.crawler.Crawl(f.Context(), shopName, crawl.Options{})
	f.requireNoError(err)

	got := crawledShops[0].LastCrawl
	if got.Outcome != expectedOutcome || !strings.Contains(got.Reason, expectedReason) || expectedReason == "" && got.Reason != "" {
		f.Fatalf("%s: got %s (%s), expected %s (%s)", shopName, got.Outcome, got.Reason, expectedOutcome, expectedReason)
	}

	nextHour := time.Now().Truncate(time.Hour).Add(time.Hour)
	time.Sleep(time.Until(nextHour))

	return crawledShops[0]
}

func (f *fixture) assertPublicAfterCrawl(shopName string) {
	f.Helper()

	shop := f.crawlAndExpect(shopName, model.CrawlComplete, "")
	if !shop.IsPublic() {
		f.Errorf("%s: got UnlistedReason %q, expected a public shop", shopName, shop.UnlistedReason)
	}
}

// assertHistory checks a product's price history. Each interval is formatted as "price currency stock from-until",
// in hours since the start of the test, and a delisted offer ends with "gone".
func (f *fixture) assertHistory(shopName, productID, expected string) {
	f.Helper()

	listing, err := f.store.Catalog.GetListing(f.Context(), shopName, productID)
	f.requireNoError(err)

	histories, err := f.store.Catalog.GetHistories(f.Context(), []*model.Listing{listing})
	f.requireNoError(err)

	var entries []string

	for _, offer := range listing.Offers {
		for _, interval := range histories[listing.Number].FilterByOffer(offer.Number) {
			fromHour := interval.From.Sub(f.startedAt).Hours()
			untilHour := interval.Until.Sub(f.startedAt).Hours()
			entries = append(entries, fmt.Sprintf("%s %s %s %.0f-%.0f", interval.Price, interval.Currency, interval.Stock, fromHour, untilHour))
		}

		if !offer.Listed {
			entries = append(entries, "gone")
		}
	}

	if got := strings.Join(entries, ", "); got != expected {
		f.Errorf("history of product %s at %s:\n     got %s\nexpected %s", productID, shopName, got, expected)
	}
}
