package crawl_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform/sitemap"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

// findProductID returns the ID in the page record with the given title, or "".
func (f *fixture) findProductID(shopName, title string) string {
	shop, err := f.store.Catalog.GetShop(f.Context(), shopName)
	f.requireNoError(err)

	records, err := f.store.Catalog.ListPageRecords(f.Context(), shop.ID)
	f.requireNoError(err)

	for _, encoded := range records {
		var record sitemap.PageRecord
		f.requireNoError(json.Unmarshal([]byte(encoded), &record))

		if record.Title == title {
			return record.ProductID
		}
	}

	return ""
}

func TestShopWithoutProductListIsCrawledFromSitemap(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := newNumberedShop(3)
		site := f.addShop("a.test", storefront.NewPlain(catalog))

		shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")
		if shop.LastCrawl.ProductCount != 3 || shop.Currency != "USD" {
			f.Errorf("got %+v, expected 3 products in USD", shop)
		}

		catalog.SetPrice(1, 250, 0)
		catalog.Remove(2)
		site.Override("/shop/product-3*", fakeweb.Status(http.StatusBadGateway))
		f.crawlAndExpect("a.test", model.CrawlPartial, "1 of 2 pages failed")
		f.assertHistory("a.test", f.findProductID("a.test", "Product 2"), "2.00 USD in 0-0")

		site.ClearFailures()
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", f.findProductID("a.test", "Product 1"), "1.00 USD in 0-0, 2.50 USD in 1-2")
		f.assertHistory("a.test", f.findProductID("a.test", "Product 2"), "2.00 USD in 0-0, gone")
		f.assertHistory("a.test", f.findProductID("a.test", "Product 3"), "3.00 USD in 0-2")
	})
}

func TestLargeShopIsCrawledWithinDailyPageLimit(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.crawler.Client = fetchtest.NewClient(f, f.store, f.web, func(options *fetch.Options) {
			options.Policy.Catalog.MaxDailyProductPages = 8
		})

		site := f.addShop("a.test", storefront.NewPlain(newNumberedShop(12)))
		f.crawlAndExpect("a.test", model.CrawlPartial, "several crawls")
		f.crawlAndExpect("a.test", model.CrawlRefused, "at most 8 product pages a day")

		pageRequestCount := strings.Count(fmt.Sprint(site.Requests().Targets()), "/shop/")
		if pageRequestCount > 8 {
			f.Errorf("got %d product page requests in one day, expected at most 8", pageRequestCount)
		}

		time.Sleep(24 * time.Hour)
		f.crawlAndExpect("a.test", model.CrawlPartial, "several crawls")

		for number := 1; number <= 12; number++ {
			if f.findProductID("a.test", fmt.Sprint("Product ", number)) == "" {
				f.Errorf("product %d has no page record", number)
			}
		}
	})
}

func TestNonShopSiteIsAbandonedEarly(t *testing.T) {
	withFixture(t, func(f *fixture) {
		var sitemap strings.Builder
		for i := range 500 {
			fmt.Fprintf(&sitemap, "https://blog.test/story-%d\n", i)
		}

		site := f.addShop("blog.test", fakeweb.HTML("<h1>A story</h1>"))
		site.Override("/sitemap.xml", fakeweb.Text(sitemap.String()))

		shop := f.crawlAndExpect("blog.test", model.CrawlFailed, "no product on the pages")
		if shop.LastCrawl.RequestCount > 30 {
			f.Errorf("got %d requests, expected at most 30", shop.LastCrawl.RequestCount)
		}
	})
}

func TestConfiguredFeedCanBeOnAnotherHost(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const feed = "id\ttitle\tlink\tprice\tavailability\n7\tTea\thttps://a.test/tea\t4.50 GBP\tin_stock\n"

		site := f.web.AddSite("a.test", fakeweb.Pages{})
		f.web.AddSite("feeds.test", fakeweb.Pages{"/a.txt": fakeweb.Text(feed)})
		f.registerShop("a.test", shops.Options{FeedURL: "https://feeds.test/a.txt"})
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "7", "4.50 GBP in 0-0")

		site.SetRobots("User-agent: Shopwren\nDisallow: /")
		time.Sleep(24 * time.Hour)
		f.crawlAndExpect("a.test", model.CrawlRefused, "robots.txt")
	})
}

func TestRedirectToPersonalPageIsNotFollowed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.test", storefront.NewPlain(newNumberedShop(3)))
		site.Override("/shop/product-2*", fakeweb.Redirect("/index.php?controller=authentication"))
		site.Override("/shop/product-3*", fakeweb.Redirect("/mon-compte"))

		shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")
		targets := fmt.Sprint(site.Requests().Targets())

		if shop.LastCrawl.ProductCount != 1 || strings.Contains(targets, "authentication") || strings.Contains(targets, "compte") {
			f.Errorf("got %d products from requests %s, expected 1 product and no personal page", shop.LastCrawl.ProductCount, targets)
		}
	})
}

func TestPagesRemovedFromSitemapArePruned(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.test", storefront.NewPlain(newNumberedShop(3)))
		site.Override("/other/*", fakeweb.HTML("<p>News"))

		for _, step := range []struct {
			delay               time.Duration
			paths               string
			expectedRecordCount int
		}{
			{0, "shop/product-1-1 shop/product-2-2 other/a other/b", 4},
			{29 * 24 * time.Hour, "shop/product-1-1 other/b", 4},
			{2 * 24 * time.Hour, "shop/product-1-1 other/b", 3},
		} {
			time.Sleep(step.delay)

			var entries strings.Builder
			for path := range strings.FieldsSeq(step.paths) {
				fmt.Fprintf(&entries, "<url><loc>https://a.test/%s</loc></url>", path)
			}

			site.Override("/sitemap.xml", fakeweb.Content("application/xml", "<urlset>"+entries.String()+"</urlset>"))
			shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")

			records, err := f.store.Catalog.ListPageRecords(f.Context(), shop.ID)
			if err != nil || len(records) != step.expectedRecordCount {
				f.Errorf("sitemap %s: got records %+v and error %v, expected %d", step.paths, records, err, step.expectedRecordCount)
			}
		}

		f.assertHistory("a.test", f.findProductID("a.test", "Product 2"), "2.00 USD in 0-0, gone")
	})
}
