package crawl_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

func TestPanicDuringCrawlReleasesMemory(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const panicMessage = "injected panic"

		// The robots.txt makes each crawl reserve more than half of the pool.
		f.crawler.MaxMemoryBytes = 1 << 20
		_, site := f.addShopifyShop("shop.test", storefront.NewNumberedProducts(2)...)
		site.SetRobots(strings.Repeat("# comment\n", 25_000))

		options := crawl.Options{OnProgress: func(string, int, int) { panic(panicMessage) }}

		// Each crawl panics while it holds one of the client's catalog page slots.
		pageSlotCount := 2*runtime.GOMAXPROCS(0) + 2
		for i := range pageSlotCount + 1 {
			err := apperr.RunWithRecover(func() error {
				_, err := f.crawler.Crawl(f.Context(), "shop.test", options)
				return err
			})
			if err == nil || !strings.Contains(err.Error(), panicMessage) {
				f.Fatalf("crawl %d: got %v, expected the recovered panic", i, err)
			}
		}

		f.crawlAndExpect("shop.test", model.CrawlComplete, "")
	})
}
