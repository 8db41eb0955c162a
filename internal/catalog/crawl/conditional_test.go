package crawl_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/merchantfeed"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// crawlConditionally expects a complete crawl of site in which expectedCount responses have status 304.
func (f *fixture) crawlConditionally(site *fakeweb.Site, expectedCount int) *model.Shop {
	f.Helper()

	earlierCount := len(site.Requests())
	shop := f.crawlAndExpect(site.Host, model.CrawlComplete, "")
	requests := site.Requests()[earlierCount:]

	if got := requests.CountStatus(http.StatusNotModified); got != expectedCount {
		f.Fatalf("got %d responses with status 304 among %q, expected %d", got, requests.Targets(), expectedCount)
	}

	return shop
}

func newShopifyWithETags(catalog *storefront.Shop) *storefront.Shopify {
	handler := storefront.NewShopify(catalog)
	handler.ETags = true

	return handler
}

func TestNotModifiedListIsFullObservation(t *testing.T) {
	tests := map[string]struct {
		newHandler       func(*storefront.Shop) http.Handler
		notModifiedCount int // in the second crawl
	}{
		"Shopify": {func(shop *storefront.Shop) http.Handler { return newShopifyWithETags(shop) }, 2},
		"WooCommerce": {func(shop *storefront.Shop) http.Handler {
			return fakeweb.WithLastModified(storefront.NewWooCommerce(shop))
		}, 1},
		"Big Cartel": {func(shop *storefront.Shop) http.Handler { return fakeweb.WithETags(storefront.NewBigCartel(shop)) }, 2},
		"Lightspeed": {func(shop *storefront.Shop) http.Handler { return fakeweb.WithETags(storefront.NewLightspeed(shop)) }, 1},
		"VTEX": {func(shop *storefront.Shop) http.Handler {
			return fakeweb.WithVersionETag(storefront.NewVTEX(shop), shop.Version)
		}, 1},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				catalog := newNumberedShop(3)
				site := f.addShop("a.test", test.newHandler(catalog))
				f.crawlConditionally(site, 0)

				shop := f.crawlConditionally(site, test.notModifiedCount)
				if shop.LastCrawl.ProductCount != 3 || shop.Currency != "USD" {
					f.Errorf("got %+v, expected 3 products in USD", shop)
				}

				catalog.SetPrice(1, 150, 0)
				catalog.Remove(2)

				for range 3 {
					f.crawlAndExpect("a.test", model.CrawlComplete, "")
				}

				f.assertHistory("a.test", "1", "1.00 USD in 0-1, 1.50 USD in 2-4")
				f.assertHistory("a.test", "2", "2.00 USD in 0-1, gone")
				f.assertHistory("a.test", "3", "3.00 USD in 0-4")
			})
		})
	}
}

func TestOnlyChangedPageIsTransferred(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := newNumberedShop(200)
		site := f.addShop("a.test", fakeweb.WithETags(storefront.NewWooCommerce(catalog)))
		f.crawlConditionally(site, 0)

		catalog.SetPrice(150, 100, 0)
		f.crawlConditionally(site, 1)

		// The new product is on a third page, which the unchanged pages do not mention.
		catalog.Add(storefront.NewSimpleProduct(201, "New", 700))
		f.crawlConditionally(site, 2)

		f.assertHistory("a.test", "1", "1.00 USD in 0-2")
		f.assertHistory("a.test", "150", "150.00 USD in 0-0, 1.00 USD in 1-2")
		f.assertHistory("a.test", "201", "7.00 USD in 2-2")
	})
}

func TestWooCommerceVariationChangesWithoutItsParent(t *testing.T) {
	withFixture(t, func(f *fixture) {
		variants := []storefront.Variant{{ID: 11, Values: []string{"S"}, Price: 100}, {ID: 12, Values: []string{"L"}, Price: 200}}
		catalog := storefront.New(storefront.Info{}, storefront.Product{ID: 1, Title: "Tea", Options: []string{"Size"}, Variants: variants})
		site := f.addShop("a.test", fakeweb.WithETags(storefront.NewWooCommerce(catalog)))
		f.crawlConditionally(site, 0)

		catalog.SetStock(12, false)
		f.crawlConditionally(site, 0)
		f.assertHistory("a.test", "1", "1.00 USD in 0-1, 2.00 USD in 0-0, 2.00 USD out 1-1")
	})
}

func TestQuarantinedPricesAreNotConfirmedByStatus304(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := newNumberedShop(6)
		site := f.addShop("a.test", newShopifyWithETags(catalog))
		f.crawlConditionally(site, 0)

		for id := range int64(6) {
			catalog.SetPrice(id+1, (id+1)*300, 0)
		}

		f.crawlAndExpect("a.test", model.CrawlComplete, "held")
		f.crawlConditionally(site, 0)
		f.crawlConditionally(site, 2)
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 3.00 USD in 2-3")
	})
}

func TestWithheldProductReturnsDespiteUnchangedList(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.test", newShopifyWithETags(newNumberedShop(2)))
		shop := f.crawlConditionally(site, 0)

		listing, err := f.store.Catalog.GetListing(f.Context(), "a.test", "1")
		f.requireNoError(err)

		f.requireNoError(f.store.DB.WithLease(f.Context(), "a.test", "Catalog", func(ctx context.Context, lease db.Lease) error {
			return f.store.Catalog.WithholdProduct(ctx, lease, shop.ID, listing.Number)
		}))

		f.crawlConditionally(site, 1)
		f.crawlConditionally(site, 2)
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, gone")

		f.requireNoError(f.store.Catalog.ReleaseWithheldProduct(f.Context(), listing.Number))
		f.crawlConditionally(site, 1)
		f.crawlConditionally(site, 2)
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 1.00 USD in 3-4")
	})
}

func TestValidatorThatHidesChangeIsDetectedAndNoLongerUsed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := newNumberedShop(1)
		site := f.addShop("a.test", fakeweb.WithConstantETag(storefront.NewShopify(catalog)))
		f.crawlConditionally(site, 0)

		catalog.SetPrice(1, 200, 0)
		time.Sleep(platform.MaxCacheAge)
		f.crawlConditionally(site, 0)

		catalog.SetPrice(1, 300, 0)
		f.crawlConditionally(site, 1) // the empty page
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 2.00 USD in 73-73, 3.00 USD in 74-74")
	})
}

func TestShopifyCurrencyChangesUnderSameValidator(t *testing.T) {
	for _, hasCookie := range []bool{true, false} {
		t.Run(fmt.Sprint("cookie=", hasCookie), func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				catalog := newNumberedShop(1)
				shopify := storefront.NewShopify(catalog)
				shopify.NoCookie = !hasCookie

				site := f.addShop("a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					response := httptest.NewRecorder()
					shopify.ServeHTTP(response, r)
					w.Header()["Set-Cookie"] = response.Header().Values("Set-Cookie")

					fakeweb.WithConstantETag(shopify).ServeHTTP(w, r)
				}))

				f.crawlConditionally(site, 0)
				f.crawlConditionally(site, 2)

				catalog.SetCurrency("EUR")
				f.crawlAndExpect("a.test", model.CrawlComplete, "")
				f.assertHistory("a.test", "1", "1.00 USD in 0-1, 1.00 EUR in 2-2")
			})
		})
	}
}

func (f *fixture) addFeedShop(rows ...string) *fakeweb.Site {
	f.registerShop("a.test", shops.Options{FeedURL: "https://a.test/feed.tsv"})

	header := "id\ttitle\tlink\tavailability\tprice\tsale_price\tsale_price_effective_date\n"

	return f.web.AddSite("a.test", fakeweb.WithETags(fakeweb.Pages{"/feed.tsv": fakeweb.Text(header + strings.Join(rows, "\n"))}))
}

func TestDatedSaleBeginsAndEndsInUnchangedFeed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		formatTime := func(offset time.Duration) string { return f.startedAt.Add(offset).UTC().Format(time.RFC3339) }
		period := formatTime(90*time.Minute) + "/" + formatTime(210*time.Minute)
		site := f.addFeedShop("1\tTea\thttps://a.test/tea\tin_stock\t9.00 USD\t7.00 USD\t" + period)

		for _, notModifiedCount := range []int{0, 1, 0, 1, 0, 1} {
			f.crawlConditionally(site, notModifiedCount)
		}

		f.assertHistory("a.test", "1", "9.00 USD in 0-1, 7.00 USD in 2-3, 9.00 USD in 4-5")
	})
}

func TestNotModifiedFeedKeepsMalformedProductAndObeysNewMapping(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addFeedShop("1\tTea\thttps://a.test/tea\tin_stock\t9.00\t\t", "2\t\thttps://a.test/mug\tin_stock\t5.00\t\t")

		for _, currency := range []string{"USD", "USD", "EUR"} {
			f.crawler.GetFeedMapping = func(*model.Shop) merchantfeed.Mapping { return merchantfeed.Mapping{Currency: currency} }
			f.crawlAndExpect("a.test", model.CrawlComplete, "id 2: it has no title")
		}

		f.assertHistory("a.test", "1", "9.00 USD in 0-1, 9.00 EUR in 2-2")

		if got := site.Requests().CountStatus(http.StatusNotModified); got != 1 {
			f.Errorf("got %d responses with status 304, expected 1", got)
		}
	})
}

func TestSitemapAndProductPagesAreRequestedConditionally(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := newNumberedShop(3)
		site := f.addShop("a.test", fakeweb.WithETags(storefront.NewPlain(catalog)))
		f.crawlConditionally(site, 0)

		shop := f.crawlConditionally(site, 4)
		if shop.LastCrawl.ProductCount != 3 || shop.Currency != "USD" {
			f.Errorf("got %+v, expected 3 products in USD", shop)
		}

		catalog.SetPrice(1, 250, 0)
		catalog.Remove(2)
		f.crawlConditionally(site, 1)
		f.crawlConditionally(site, 3)

		f.assertHistory("a.test", f.findProductID("a.test", "Product 1"), "1.00 USD in 0-1, 2.50 USD in 2-3")
		f.assertHistory("a.test", f.findProductID("a.test", "Product 2"), "2.00 USD in 0-1, gone")
		f.assertHistory("a.test", f.findProductID("a.test", "Product 3"), "3.00 USD in 0-3")

		// New selectors apply to each page, but not to the sitemap.
		fields := &selector.Fields{Currency: "USD"}
		f.requireNoError(fields.Price.UnmarshalText([]byte("i")))

		f.crawler.GetSelectors = func(string) *selector.Fields { return fields }
		f.crawlConditionally(site, 1)
	})
}

func TestMagentoPageIsReplayedWithItsTotals(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const template = `{"data":{"products":{"total_count":2,"page_info":{"total_pages":2},"items":[{"__typename":"SimpleProduct",
			"uid":"%d","name":"Tea %[1]d","url_key":"tea-%[1]d","stock_status":"IN_STOCK",
			"price_range":{"minimum_price":{"final_price":{"value":4,"currency":"EUR"}},"maximum_price":{"final_price":{"value":4}}}}]}}}`

		servePage := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			pageNumber := 1
			if strings.Contains(r.URL.Query().Get("query"), "currentPage:2") {
				pageNumber = 2
			}

			_, _ = fmt.Fprintf(w, template, pageNumber)
		})

		site := f.addShop("a.test", fakeweb.WithETags(fakeweb.Pages{"/": fakeweb.HTML("<p data-mage-init>"), "/graphql": servePage}))
		f.crawlConditionally(site, 0)

		if shop := f.crawlConditionally(site, 2); shop.Currency != "EUR" || shop.LastCrawl.RequestCount != 2 {
			f.Errorf("got %+v, expected EUR from 2 requests", shop)
		}

		f.assertHistory("a.test", "2", "4.00 EUR in 0-1")
	})
}
