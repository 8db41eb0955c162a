package crawl_test

import (
	"encoding/json"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func TestPriceIntervalEndsOnlyWhenPriceStateChanges(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog, _ := f.addShopifyShop("a.test", storefront.NewNumberedProducts(3)...)
		for _, change := range []func(){
			func() {},
			func() {
				catalog.UpdateProduct(1, func(product *storefront.Product) {
					product.Title = "Renamed"
					product.Handle = "renamed"
				})
			},
			func() { catalog.SetPrice(1, 90, 100) },
			func() { catalog.SetStock(1, false) },
			func() { catalog.Remove(1) },
			func() { catalog.Add(storefront.NewSimpleProduct(1, "Back", 90)) },
			func() { catalog.SetCurrency("EUR") },
		} {
			change()
			f.crawlAndExpect("a.test", model.CrawlComplete, "")
		}

		f.assertHistory("a.test", "1", "1.00 USD in 0-1, 0.90 USD in 2-2, 0.90 USD out 3-3, 0.90 USD in 5-5, 0.90 EUR in 6-6")
		f.assertHistory("a.test", "2", "2.00 USD in 0-5, 2.00 EUR in 6-6")
	})
}

func TestUnchangedCrawlWritesNoProductsAndRequestsOnlyProductList(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShopifyShop("a.test", storefront.NewNumberedProducts(3)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		position, err := f.store.DB.GetLatestChangePosition(f.Context())
		f.requireNoError(err)

		shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")
		if shop.LastCrawl.RequestCount != 2 || shop.Title != "A Shop" {
			f.Errorf("got %+v, expected 2 requests and the title A Shop", shop)
		}

		changes, err := f.store.DB.ListChanges(f.Context(), position, 9)
		f.requireNoError(err)

		if len(changes) != 1 || changes[0].Kind != db.ShopChanged {
			f.Errorf("got changes %+v, expected only ShopChanged", changes)
		}
	})
}

func TestOnlyCompleteCrawlsDelistProducts(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog, site := f.addShopifyShop("a.test", storefront.NewNumberedProducts(300)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		catalog.Remove(300)
		catalog.SetPrice(299, 500, 0)
		site.Override("/products.json?page=2", fakeweb.DisconnectAfter(`{"products":[`))
		f.crawlAndExpect("a.test", model.CrawlPartial, "page 2")
		f.crawlAndExpect("a.test", model.CrawlPartial, "page 2")
		f.assertHistory("a.test", "299", "299.00 USD in 0-0, 5.00 USD in 1-2")
		f.assertHistory("a.test", "1", "1.00 USD in 0-0")

		// With several pages, a product that is missing once may only have shifted to another page.
		site.ClearFailures()
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "300", "300.00 USD in 0-0")
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "300", "300.00 USD in 0-0, gone")
		f.assertHistory("a.test", "1", "1.00 USD in 0-4")
	})
}

func TestEmptyCatalogIsAcceptedAfterConfirmation(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog, _ := f.addShopifyShop("a.test", storefront.NewNumberedProducts(2)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		catalog.Replace()
		f.crawlAndExpect("a.test", model.CrawlFailed, "suddenly empty")
		f.crawlAndExpect("a.test", model.CrawlFailed, "suddenly empty")
		f.assertHistory("a.test", "1", "1.00 USD in 0-0")

		shop := f.crawlAndExpect("a.test", model.CrawlComplete, "is empty")
		if shop.UnlistedReason != model.UnlistedEmpty {
			f.Errorf("got UnlistedReason %q, expected %q", shop.UnlistedReason, model.UnlistedEmpty)
		}

		f.assertHistory("a.test", "1", "1.00 USD in 0-0, gone")

		catalog.Replace(storefront.NewNumberedProducts(2)...)
		f.assertPublicAfterCrawl("a.test")

		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 1.00 USD in 4-4")
	})
}

func TestClosedShopIsUnlistedAndKeepsProducts(t *testing.T) {
	withFixture(t, func(f *fixture) {
		handler := storefront.NewShopify(newNumberedShop(2))
		f.addShop("a.test", handler)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		handler.Locked.Store(true)

		for crawlNumber := 1; crawlNumber <= 3; crawlNumber++ {
			shop := f.crawlAndExpect("a.test", model.CrawlFailed, "password")
			if shop.IsPublic() != (crawlNumber < 3) {
				f.Errorf("crawl %d: got UnlistedReason %q, expected one only from the third crawl", crawlNumber, shop.UnlistedReason)
			}
		}

		f.assertHistory("a.test", "1", "1.00 USD in 0-0")

		handler.Locked.Store(false)
		f.assertPublicAfterCrawl("a.test")
	})
}

func TestMalformedProductDoesNotFailCrawl(t *testing.T) {
	withFixture(t, func(f *fixture) {
		newHandler := func(firstPrice, secondProductJSON string) *storefront.Shopify {
			firstProductJSON := `{"id":1,"title":"A","handle":"a","variants":[{"id":1,"price":"` + firstPrice + `","available":true}]}`
			return storefront.NewRawShopify(storefront.Info{}, []json.RawMessage{[]byte(firstProductJSON), []byte(secondProductJSON)})
		}

		site := f.addShop("a.test", newHandler("1.00", `{"id":2,"title":"B","handle":"b","variants":[{"id":2,"price":"2.00","available":true}]}`))
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		site.SetHandler(newHandler("99999999999999999999.00", `{"id":2,"title":"B","variants":"none"}`))
		f.crawlAndExpect("a.test", model.CrawlComplete, "one malformed product")
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, unknown USD in 1-1")
		f.assertHistory("a.test", "2", "2.00 USD in 0-0")
	})
}

// newScaledProducts returns 12 products at pricePercent of their regular price.
// Their compare-at price is compareAtFactor times the regular price.
func newScaledProducts(pricePercent, compareAtFactor int64) []storefront.Product {
	products := storefront.NewNumberedProducts(12)
	for i := range products {
		variant := &products[i].Variants[0]
		regularPrice := variant.Price
		variant.Price = regularPrice * pricePercent / 100
		variant.CompareAtPrice = regularPrice * compareAtFactor
	}

	return products
}

func TestUniformPriceChangeIsQuarantinedUntilConfirmed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog, _ := f.addShopifyShop("a.test", newScaledProducts(100, 0)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		catalog.Replace(append(newScaledProducts(10_000, 0), storefront.NewSimpleProduct(99, "New", 990_000))...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held: the prices of 12 of 12 products moved by one factor, 100")
		f.assertHistory("a.test", "99", "")

		catalog.Replace(newScaledProducts(100, 0)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "1", "1.00 USD in 0-2")

		catalog.Replace(newScaledProducts(10_000, 0)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held")
		catalog.Replace(newScaledProducts(200, 0)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held")
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "1", "1.00 USD in 0-2, 2.00 USD in 5-5")
	})
}

func TestSaleTransitionsAreNotQuarantined(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog, _ := f.addShopifyShop("a.test")
		for _, products := range [][]storefront.Product{
			newScaledProducts(100, 0),
			newScaledProducts(80, 1),
			newScaledProducts(50, 1),
			newScaledProducts(100, 0),
		} {
			catalog.Replace(products...)
			f.crawlAndExpect("a.test", model.CrawlComplete, "")
		}

		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 0.80 USD in 1-1, 0.50 USD in 2-2, 1.00 USD in 3-3")
	})
}

func TestMassDelistingIsQuarantinedUntilConfirmed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog, _ := f.addShopifyShop("a.test", storefront.NewNumberedProducts(12)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		catalog.Replace(storefront.NewNumberedProducts(2)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held: 10 of 12 products vanished")
		f.assertHistory("a.test", "12", "12.00 USD in 0-0")

		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "12", "12.00 USD in 0-0, gone")
	})
}
