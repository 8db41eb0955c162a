//go:build long

package crawl_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

func TestShopifyShopWithMoreThan25000Products(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const productCount = 25_600

		// The feed omits the oldest 600 products.
		products := storefront.NewNumberedProducts(productCount)
		for i := range 700 {
			products[i].Category = []string{"Tea", "Mugs"}[i%2]
		}

		catalog := storefront.New(storefront.Info{}, products...)
		site := f.addShop("a.test", newShopifyWithETags(catalog))

		if shop := f.crawlConditionally(site, 0); shop.LastCrawl.ProductCount != productCount || shop.LastCrawl.RequestCount != 110 {
			f.Errorf("got %+v, expected %d products from 110 requests", shop.LastCrawl, productCount)
		}

		f.crawlConditionally(site, 104)

		// A product that leaves its collection still counts, so nothing is delisted.
		catalog.UpdateProduct(1, func(product *storefront.Product) { product.Category = "" })
		catalog.Remove(2)

		for range 2 {
			f.crawlAndExpect("a.test", model.CrawlPartial, "gave 25598 of the 25599")
		}

		f.assertHistory("a.test", "1", "1.00 USD in 0-1")
		f.assertHistory("a.test", "2", "2.00 USD in 0-1")

		catalog.Remove(1)

		for range 2 {
			f.crawlAndExpect("a.test", model.CrawlComplete, "")
		}

		f.assertHistory("a.test", "2", "2.00 USD in 0-1, gone")
		f.assertHistory("a.test", "3", "3.00 USD in 0-5")
	})
}
