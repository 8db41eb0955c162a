package crawl_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/fakeweb/hostile"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

func TestOversizedHomePageIsNotReportedAsPlatformError(t *testing.T) {
	withFixture(t, func(f *fixture) {
		emptySite := f.addShop("empty.test", storefront.NewPlain(newNumberedShop(0)))
		emptySite.Override("/", hostile.GzipBomb("text/html", 65))

		shop := f.crawlAndExpect("empty.test", model.CrawlFailed, "https://empty.test/ is over the limit of 8 MiB")
		if strings.Contains(shop.LastCrawl.Reason, "WooCommerce") {
			f.Errorf("got reason %q, expected it to name no platform", shop.LastCrawl.Reason)
		}

		plainSite := f.addShop("plain.test", storefront.NewPlain(newNumberedShop(2)))
		plainSite.Override("/", hostile.GzipBomb("text/html", 65))
		f.crawlAndExpect("plain.test", model.CrawlComplete, "")
	})
}

// newChunkedHandler sends 4 KiB of spaces after each delay, and then calls next.
func newChunkedHandler(next http.Handler, delays ...time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, delay := range delays {
			_ = http.NewResponseController(w).Flush()
			time.Sleep(delay)
			fmt.Fprint(w, strings.Repeat(" ", 4<<10))
		}

		r.Header.Del("Accept-Encoding")
		next.ServeHTTP(w, r)
	})
}

func TestStalledBodyTimesOutAndSlowBodySucceeds(t *testing.T) {
	withFixture(t, func(f *fixture) {
		stalledHandler := hostile.SlowBody("application/json", time.Second)
		slowHandler := newChunkedHandler(storefront.NewShopify(newNumberedShop(2)), 40*time.Second, 25*time.Second, 20*time.Second)

		for i, testCase := range []struct {
			feedHandler http.Handler
			expected    model.CrawlOutcome
			maxDuration time.Duration // on the fake clock
		}{
			{stalledHandler, model.CrawlFailed, 15 * time.Second},
			{newChunkedHandler(stalledHandler, 0), model.CrawlFailed, 35 * time.Second},
			{slowHandler, model.CrawlComplete, 200 * time.Second},
		} {
			shopName := fmt.Sprintf("s%d.test", i)
			startedAt := time.Now()

			_, site := f.addShopifyShop(shopName)
			site.Override("/products.json", testCase.feedHandler)

			shops, err := f.crawler.Crawl(f.Context(), shopName, crawl.Options{})
			f.requireNoError(err)

			got := shops[0].LastCrawl
			elapsed := time.Since(startedAt)

			if got.Outcome != testCase.expected || elapsed > testCase.maxDuration {
				f.Errorf("%s: got %+v after %s, expected %s within %s", shopName, got, elapsed, testCase.expected, testCase.maxDuration)
			}

			if testCase.expected == model.CrawlFailed && !strings.Contains(got.Reason, "a few bytes at a time") {
				f.Errorf("%s: got reason %q, expected a stalled body", shopName, got.Reason)
			}
		}
	})
}

func TestConcurrentCrawlsShareMemoryPool(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.crawler.MaxMemoryBytes = 200 << 10 // about 1,000 products in addition to each crawl's unpooled memory

		shopNames := []string{"s0.test", "s1.test", "s2.test", "s3.test"}
		for _, shopName := range shopNames {
			f.addShopifyShop(shopName, storefront.NewNumberedProducts(700)...)
		}

		err := f.crawler.CrawlAll(f.Context(), shopNames, crawl.Options{}, func(shop *model.Shop) error {
			if shop.LastCrawl.Outcome != model.CrawlComplete || shop.LastCrawl.ProductCount != 700 {
				f.Errorf("%s: got %+v, expected a complete crawl of 700 products", shop.Name, shop.LastCrawl)
			}

			return nil
		})

		f.requireNoError(err)

		homePageRequestCount := 0
		for _, shopName := range shopNames {
			homePageRequestCount += f.web.Site(shopName).Requests().CountPath("/")
		}

		if homePageRequestCount <= len(shopNames) {
			f.Errorf("got %d home page requests, expected more from a crawl that restarted for lack of memory", homePageRequestCount)
		}

		f.addShopifyShop("large.test", storefront.NewNumberedProducts(1100)...)
		f.crawlAndExpect("large.test", model.CrawlPartial, "more memory than one crawl may take")
		f.crawlAndExpect("large.test", model.CrawlComplete, "")
	})
}
