package crawl_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

func TestShiftingLightspeedListDelistsNothing(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const productCount = 150

		handler := storefront.NewLightspeed(newNumberedShop(productCount))
		f.addShop("shop.example", handler)
		f.crawlAndExpect("shop.example", model.CrawlComplete, "")

		handler.IgnoresSort.Store(true)

		var shop *model.Shop
		for range 3 {
			shop = f.crawlAndExpect("shop.example", model.CrawlPartial, "changed its order")
		}

		products, err := f.store.Catalog.GetKnownProducts(f.Context(), shop)
		f.requireNoError(err)

		if len(products) != productCount {
			f.Errorf("got %d products, expected %d", len(products), productCount)
		}

		for id, product := range products {
			if !product.IsListed {
				f.Errorf("product %s was delisted", id)
			}
		}
	})
}

func TestFailingLightspeedPageKeepsVariantsAndPermitsDelisting(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := newNumberedShop(5)
		catalog.Add(storefront.Product{
			ID:       10,
			Title:    "Tea",
			Options:  []string{"Size"},
			Variants: []storefront.Variant{{ID: 11, Values: []string{"100 g"}, Price: 400}, {ID: 12, Values: []string{"1 kg"}, Price: 3000}},
		})

		var isPageDown atomic.Bool

		handler := storefront.NewLightspeed(catalog)
		f.addShop("shop.example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if isPageDown.Load() && strings.HasPrefix(r.URL.Path, "/tea") {
				w.WriteHeader(http.StatusInternalServerError)
				return
			}

			handler.ServeHTTP(w, r)
		}))

		f.crawlAndExpect("shop.example", model.CrawlComplete, "")

		isPageDown.Store(true)
		catalog.Remove(1)
		f.crawlAndExpect("shop.example", model.CrawlPartial, "answered 500")

		f.assertHistory("shop.example", "10", "4.00 USD in 0-0, 30.00 USD in 0-0")
		f.assertHistory("shop.example", "1", "1.00 USD in 0-0, gone")
	})
}
