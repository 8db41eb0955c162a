package detailcrawl_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/detailcrawl"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

func (f *fixture) assertNotModifiedCount(site *fakeweb.Site, path string, expected int) {
	f.Helper()

	got := 0

	for _, request := range site.Requests() {
		if request.Path == path && request.Status == http.StatusNotModified {
			got++
		}
	}

	if got != expected {
		f.Errorf("got %d responses with status 304 for %s, expected %d", got, path, expected)
	}
}

func newRatedProduct(id int64, imageURLs ...string) storefront.Product {
	product := newProductWithImages(id, imageURLs...)
	product.Rating = 4
	product.ReviewCount = 1

	return product
}

func TestNotModifiedPageKeepsItsFacts(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := f.setUpShopifyShop(newRatedProduct(1))
		f.site.SetHandler(fakeweb.WithETags(storefront.NewShopify(catalog)))

		for range 2 {
			f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1})
		}

		f.assertNotModifiedCount(f.site, "/products/beans-1", 1)

		if got := f.loadListing("1").Facts.Rating; got == nil || got.Value != 4 {
			f.Errorf("got rating %+v, expected 4", got)
		}

		catalog.UpdateProduct(1, func(product *storefront.Product) { product.Rating = 5 })
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1})

		if got := f.loadListing("1").Facts.Rating; got.Value != 5 {
			f.Errorf("got rating %+v, expected 5", got)
		}
	})
}

func TestNotModifiedImageKeepsItsThumbnail(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const imageTTL = 90 * 24 * time.Hour

		serveImage := func(seed uint32) {
			f.cdn.Override("/a.png", fakeweb.WithETags(fakeweb.Content("image/png", string(generateNoiseImage(f.T, seed)))))
		}

		crawlThumbnail := func() string {
			f.crawlAndExpect(scheduledOptions, detailcrawl.Result{PageCount: 1, ImageCount: 1})
			time.Sleep(imageTTL)

			return f.loadListing("1").Page.Thumbnail
		}

		serveImage(1)
		f.setUpShopifyShop(newProductWithImages(1, "https://cdn.test/a.png"))

		first := crawlThumbnail()
		second := crawlThumbnail()
		f.assertNotModifiedCount(f.cdn, "/a.png", 1)

		serveImage(2)

		if third := crawlThumbnail(); first == "" || second != first || third == first {
			f.Errorf("got thumbnails %q, %q and %q, expected only the third to differ", first, second, third)
		}
	})
}

func TestVolatilePageIsReadMoreOften(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := f.setUpShopifyShop(newRatedProduct(1), newRatedProduct(2))

		for range 35 {
			catalog.UpdateProduct(1, func(product *storefront.Product) { product.ReviewCount++ })

			_, err := f.crawler.Crawl(f.Context(), testShopName, scheduledOptions)
			requireNoError(f.T, err)
			time.Sleep(24*time.Hour + time.Minute)
		}

		// The volatile page is read on days 0, 14, 21 and 25, and then every second day.
		volatile := f.site.Requests().CountPath("/products/beans-1")
		static := f.site.Requests().CountPath("/products/beans-2")

		if volatile != 8 || static != 3 {
			f.Errorf("got %d reads of the volatile page and %d of the static one, expected 8 and 3", volatile, static)
		}
	})
}
