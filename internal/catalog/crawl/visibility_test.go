package crawl_test

import (
	"errors"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func TestWooCommerceCatalogOnlyAndSearchOnlyProductsAreCrawled(t *testing.T) {
	withFixture(t, func(f *fixture) {
		products := storefront.NewNumberedProducts(5)
		products[1].Visibility = "catalog"
		products[2].Visibility = "search"
		products[3].Hidden = true

		catalog := storefront.New(storefront.Info{}, products...)
		site := f.addShop("a.test", storefront.NewWooCommerce(catalog))

		for range 2 {
			shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")
			if shop.LastCrawl.ProductCount != 4 {
				f.Fatalf("got %d products from requests %q, expected 4", shop.LastCrawl.ProductCount, site.Requests().Targets())
			}
		}

		catalog.UpdateProduct(2, func(product *storefront.Product) { product.Hidden = true })
		catalog.UpdateProduct(3, func(product *storefront.Product) { product.Visibility = "" })
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "2", "2.00 USD in 0-1, gone")
		f.assertHistory("a.test", "3", "3.00 USD in 0-2")

		shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")
		if shop.LastCrawl.RequestCount != 1 {
			f.Errorf("crawl without missing products: got %d requests, expected 1", shop.LastCrawl.RequestCount)
		}
	})
}

func TestWooCommercePasswordProtectedProductsAreNotListed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		products := storefront.NewNumberedProducts(150)
		products[1].Protected = true
		products[139].Protected = true

		catalog := storefront.New(storefront.Info{}, products...)
		f.addShop("a.test", storefront.NewWooCommerce(catalog))
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		catalog.UpdateProduct(3, func(product *storefront.Product) { product.Protected = true })
		time.Sleep(23 * time.Hour)

		for range 2 {
			shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")
			if shop.LastCrawl.ProductCount != 147 {
				f.Errorf("got %d products, expected 147", shop.LastCrawl.ProductCount)
			}

			f.assertHistory("a.test", "3", "3.00 USD in 0-0, gone")
		}

		for _, id := range []string{"2", "140"} {
			if _, err := f.store.Catalog.GetListing(f.Context(), "a.test", id); !errors.Is(err, db.ErrNotFound) {
				f.Errorf("product %s: got error %v, expected ErrNotFound", id, err)
			}
		}

		catalog.UpdateProduct(2, func(product *storefront.Product) { product.Protected = false })
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "2", "2.00 USD in 26-26")
	})
}
