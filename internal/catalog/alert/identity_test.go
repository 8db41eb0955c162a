package alert_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

func TestRotatedIDsEmitNoEventsUntilPriceDrops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, web, crawler := newCrawlFixture(t)

		shop := storefront.New(storefront.Info{Currency: "EUR"})
		web.AddSite(shopName, storefront.NewShopify(shop))

		rotateIDs := func(offset int64) {
			var products []storefront.Product

			for i := range int64(6) {
				product := storefront.NewSimpleProduct((i+offset)%6+1, fmt.Sprint("Tea ", i), (i+1)*1000)
				product.Handle = fmt.Sprint("tea-", i)
				products = append(products, product)
			}

			shop.Replace(products...)
		}

		expectFeedAfterCrawl := func(expected string) {
			t.Helper()

			time.Sleep(2 * time.Hour)
			_, err := crawler.Crawl(t.Context(), shopName, crawl.Options{})
			f.requireNoError(err)
			f.requireNoError(f.alerts.ProcessChanges(t.Context()))

			if feed := fmt.Sprint(f.listFeedTitles(catchAllWatch)); feed != expected {
				t.Fatalf("got feed %s, expected %s", feed, expected)
			}
		}

		rotateIDs(0)
		expectFeedAfterCrawl("[]")
		rotateIDs(1)
		expectFeedAfterCrawl("[]")

		const expectedFeed = "[Now €8.00, below €1,000: Tea 0]"

		shop.SetPrice(2, 800, 0)
		expectFeedAfterCrawl(expectedFeed)
		rotateIDs(2)
		shop.SetPrice(3, 800, 0)
		expectFeedAfterCrawl(expectedFeed)
	})
}
