package detailcrawl_test

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"os"
	"testing"
	"testing/synctest"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/detailcrawl"
	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

const testShopName = "shop.test"

func TestMain(m *testing.M) {
	fakeweb.InitResolver()
	os.Exit(m.Run())
}

// fixture contains a detail crawler, its database, one shop and its CDN. They run on a fake clock.
type fixture struct {
	*testing.T

	crawler *detailcrawl.Crawler
	store   *storage.Repositories
	site    *fakeweb.Site
	cdn     *fakeweb.Site
	cdnMux  *http.ServeMux
}

// withFixture runs test, and then checks that none of its requests violated the crawl policy.
func withFixture(t *testing.T, test func(f *fixture), clientOptions ...func(*fetch.Options)) {
	t.Parallel()

	synctest.Test(t, func(t *testing.T) {
		web := fakeweb.NewInMemory()
		defer web.Close()

		store := storetest.NewSQLite(t).Open(t)
		crawler := newCrawler(store)
		crawler.Client = fetchtest.NewClient(t, store, web, clientOptions...)

		params := catalogstore.ShopParams{Name: testShopName, StartURL: "https://" + testShopName + "/"}
		_, err := store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{params})
		requireNoError(t, err)

		cdnMux := http.NewServeMux()

		test(&fixture{
			T:       t,
			crawler: crawler,
			store:   store,
			site:    web.AddSite(testShopName, http.NotFoundHandler()),
			cdn:     web.AddSite("cdn.test", cdnMux),
			cdnMux:  cdnMux,
		})

		for _, violation := range web.FindViolations() {
			t.Error(violation)
		}
	})
}

// newCrawler returns a crawler without a fetch client.
func newCrawler(store *storage.Repositories) *detailcrawl.Crawler {
	return &detailcrawl.Crawler{Catalog: store.Catalog, Leases: store.DB, MaxThumbnailBytes: 1 << 20}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()

	if err != nil {
		t.Fatal(err)
	}
}

// setUpShopifyShop serves the products and crawls their catalog.
func (f *fixture) setUpShopifyShop(products ...storefront.Product) *storefront.Shop {
	catalog := storefront.New(storefront.Info{Name: "A Shop"}, products...)
	f.site.SetHandler(storefront.NewShopify(catalog))
	f.runCatalogCrawl()

	return catalog
}

func (f *fixture) runCatalogCrawl() {
	f.Helper()

	crawler := &crawl.Crawler{Catalog: f.store.Catalog, OptOuts: f.store.Ownership, Leases: f.store.DB, Client: f.crawler.Client}

	shops, err := crawler.Crawl(f.Context(), testShopName, crawl.Options{Priority: policy.PriorityCatalog})
	if err != nil || shops[0].LastCrawl.Outcome != model.CrawlComplete {
		f.Fatalf("catalog crawl: got %+v and error %v, expected a complete crawl", shops, err)
	}
}

// crawlAndExpect runs a detail crawl and checks its result, except for RequestCount and Reason. It returns the reason.
func (f *fixture) crawlAndExpect(options detailcrawl.Options, expected detailcrawl.Result) string {
	f.Helper()

	got, err := f.crawler.Crawl(f.Context(), testShopName, options)
	expected.RequestCount = got.RequestCount
	expected.Reason = got.Reason

	if err != nil || got != expected {
		f.Fatalf("got %+v and error %v\nexpected %+v", got, err, expected)
	}

	return got.Reason
}

// loadListing derives the facts of all products and returns one of them.
func (f *fixture) loadListing(productID string) *model.Listing {
	f.Helper()

	enricher := enrich.New(enrich.Stores{Catalog: f.store.Catalog, DB: f.store.DB, Changes: f.store.Scheduler}, &config.Config{})
	requireNoError(f.T, enricher.UpdateFacts(f.Context()))

	listing, err := f.store.Catalog.GetListing(f.Context(), testShopName, productID)
	requireNoError(f.T, err)

	return listing
}

// generateNoiseImage returns a PNG that depends on seed, and whose thumbnail has about 6 KB.
func generateNoiseImage(t *testing.T, seed uint32) []byte {
	canvas := image.NewGray(image.Rect(0, 0, 96, 96))
	for i := range canvas.Pix {
		seed = seed*1664525 + 1013904223 // a linear congruential generator
		canvas.Pix[i] = byte(seed >> 24)
	}

	return encodePNG(t, canvas)
}

func encodePNG(t *testing.T, canvas image.Image) []byte {
	var encoded bytes.Buffer
	requireNoError(t, png.Encode(&encoded, canvas))

	return encoded.Bytes()
}

// serveImage serves content at path on the CDN, and returns its URL.
func (f *fixture) serveImage(path string, content []byte) string {
	f.cdnMux.Handle(path, fakeweb.Content("image/png", string(content)))
	return "https://cdn.test" + path
}

func (f *fixture) serveNoiseImage(path string, seed uint32) string {
	return f.serveImage(path, generateNoiseImage(f.T, seed))
}

func newProductWithImages(id int64, imageURLs ...string) storefront.Product {
	product := storefront.NewSimpleProduct(id, "Beans", 900)
	product.Images = imageURLs

	return product
}
