package crawl_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

// pagedPlatform describes the product list of a platform.
type pagedPlatform struct {
	pageSize   int
	newHandler func(products []storefront.Product) http.Handler
}

var pagedPlatforms = map[string]pagedPlatform{
	"shopify":     {250, newShopifyHandler},
	"woocommerce": {100, newWooCommerceHandler},
	"magento":     {100, newMagentoHandler},
}

func newShopifyHandler(products []storefront.Product) http.Handler {
	return storefront.NewShopify(storefront.New(storefront.Info{}, products...))
}

func newWooCommerceHandler(products []storefront.Product) http.Handler {
	return storefront.NewWooCommerce(storefront.New(storefront.Info{}, products...))
}

// newMagentoHandler serves products on two pages.
func newMagentoHandler(products []storefront.Product) http.Handler {
	return http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		writer.Header().Set("X-Magento-Tags", "store")

		if request.URL.Path != "/graphql" {
			return
		}

		page := products[:100]
		if isSecondPage(request) {
			page = products[100:]
		}

		var items []string
		for _, product := range page {
			items = append(items, fmt.Sprintf(`{"__typename":"SimpleProduct","uid":"%[1]d","name":%[2]q,"url_key":"p%[1]d","stock_status":"IN_STOCK",`+
				`"price_range":{"minimum_price":{"final_price":{"value":%[1]d,"currency":"USD"}}}}`, product.ID, product.Title))
		}

		_, _ = fmt.Fprintf(writer, `{"data":{"products":{"total_count":%d,"page_info":{"total_pages":2},"items":[%s]}}}`,
			len(products), strings.Join(items, ","))
	})
}

func isSecondPage(request *http.Request) bool {
	query := request.URL.Query()
	return query.Get("page") == "2" || strings.Contains(query.Get("query"), "currentPage:2")
}

// routeSecondPage serves the second page of a list from secondPageHandler.
func routeSecondPage(defaultHandler, secondPageHandler http.Handler) http.Handler {
	return http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		if isSecondPage(request) {
			secondPageHandler.ServeHTTP(writer, request)
			return
		}

		defaultHandler.ServeHTTP(writer, request)
	})
}

// repeatFirstPageEntries returns a two-page list in which count entries of each page have replaced those of the other.
func repeatFirstPageEntries(platformName string, products []storefront.Product, count int) http.Handler {
	newHandler := pagedPlatforms[platformName].newHandler
	reordered := slices.Clone(products)

	for i := range count {
		j := len(products) - 1 - i
		reordered[i], reordered[j] = reordered[j], reordered[i]
	}

	// The fake WooCommerce sorts by ID, so its second page needs a list in which those entries rank last.
	if platformName == "woocommerce" {
		reordered = slices.Concat(products[:count], products[:len(products)-count])
	}

	return routeSecondPage(newHandler(products), newHandler(reordered))
}

func TestReorderedListIsPartialAndDelistsNothing(t *testing.T) {
	for platformName, paged := range pagedPlatforms {
		for _, repeatedCount := range []int{1, paged.pageSize / 2} {
			t.Run(fmt.Sprint(platformName, "/", repeatedCount), func(t *testing.T) {
				withFixture(t, func(f *fixture) {
					products := storefront.NewNumberedProducts(2 * paged.pageSize)
					site := f.addShop("a.test", paged.newHandler(products))
					shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")

					site.SetHandler(repeatFirstPageEntries(platformName, products, repeatedCount))

					for range 3 {
						f.crawlAndExpect("a.test", model.CrawlPartial, "changed its order")
					}

					knownProducts, err := f.store.Catalog.GetKnownProducts(f.Context(), shop)
					f.requireNoError(err)

					for id, product := range knownProducts {
						if !product.IsListed {
							f.Errorf("product %s is delisted, expected it to stay listed", id)
						}
					}
				})
			})
		}
	}
}

func TestReorderedListIsPartialInFirstCrawl(t *testing.T) {
	for platformName, paged := range pagedPlatforms {
		t.Run(platformName, func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				products := storefront.NewNumberedProducts(2 * paged.pageSize)
				f.addShop("a.test", repeatFirstPageEntries(platformName, products, paged.pageSize/2))
				f.crawlAndExpect("a.test", model.CrawlPartial, "changed its order")
			})
		})
	}
}

func TestReorderedVariationListKeepsStoredPrices(t *testing.T) {
	withFixture(t, func(f *fixture) {
		products := storefront.NewNumberedProducts(2)
		for i := range products {
			products[i].Options = []string{"Size"}
			products[i].Variants = nil

			for size := range 60 {
				variant := storefront.Variant{ID: int64(100*(i+1) + size), Values: []string{fmt.Sprint(size)}, Price: 500}
				products[i].Variants = append(products[i].Variants, variant)
			}
		}

		handler := newWooCommerceHandler(products)
		site := f.addShop("a.test", handler)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		site.SetHandler(routeSecondPage(handler, http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
			firstEntriesURL := strings.NewReplacer("per_page=100", "per_page=20", "page=2", "page=1").Replace(request.URL.String())
			recorder := httptest.NewRecorder()
			handler.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, firstEntriesURL, nil))

			writer.Header().Set("X-Wp-Totalpages", "2")
			_, _ = recorder.Body.WriteTo(writer)
		})))

		f.crawlAndExpect("a.test", model.CrawlPartial, "variation list changed its order")
		f.assertHistory("a.test", "2", strings.Join(slices.Repeat([]string{"5.00 USD in 0-0"}, 60), ", "))
	})
}

func TestReorderedSitemapPagesDelistNoLiveProduct(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := newNumberedShop(3)
		site := f.addShop("a.test", storefront.NewPlain(catalog))
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		serveSitemap := func(path, root, element string, locations ...string) {
			body := "<" + root + ">"
			for _, location := range locations {
				body += fmt.Sprintf("<%[1]s><loc>https://a.test%[2]s</loc></%[1]s>", element, location)
			}

			site.Override(path, fakeweb.Content("application/xml", body+"</"+root+">"))
		}

		serveSitemap("/sitemap.xml", "sitemapindex", "sitemap", "/products-1.xml", "/products-2.xml")
		serveSitemap("/products-1.xml", "urlset", "url", "/shop/product-1-1")
		serveSitemap("/products-2.xml", "urlset", "url", "/shop/product-1-1")
		catalog.Remove(3)

		f.crawlAndExpect("a.test", model.CrawlPartial, "changed their order")
		f.assertHistory("a.test", f.findProductID("a.test", "Product 2"), "2.00 USD in 0-1")
		f.assertHistory("a.test", f.findProductID("a.test", "Product 3"), "3.00 USD in 0-0, gone")
	})
}
