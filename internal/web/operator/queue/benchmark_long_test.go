//go:build long

package queue_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// seedLargeQueue makes 100,000 entries in 10,000 shops. The cheapest items, which the first page shows, have 100 shops each.
func (f *fixture) seedLargeQueue() {
	const shopCount, productCount, shopsPerItem = 10_000, 10, 100

	for shopIndex := range shopCount {
		params := catalogstore.ShopParams{Name: fmt.Sprintf("shop%d.test", shopIndex), StartURL: "https://shop.test"}
		if shopIndex == shopCount-1 {
			params.Collections = []string{"last"}

			_, err := f.Store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{params})
			storetest.RequireNoError(f, err)
		}

		products := make([]model.Product, productCount)
		for i := range products {
			price := fmt.Sprintf("%d.%02d", 20+shopIndex/shopsPerItem/4, (shopIndex*7+i)%100)
			title := fmt.Sprintf("Glacier Whey %d g", 900+100*i)

			if shopIndex == shopCount-1 {
				price = "9999"
			}

			products[i] = newProduct(fmt.Sprint(i), title, price, "<p>Mixes well with water or milk. Take 30 g a day.</p>")
			products[i].Brand = fmt.Sprintf("Brand%c%c", 'a'+shopIndex/shopsPerItem/10, 'a'+shopIndex/shopsPerItem%10)
		}

		storetest.SeedCrawl(f, f.Store, params.Name, f.crawledAt, products...)
	}

	f.assertEqual("entries", len(f.listEntries()), shopCount*productCount)
}

func BenchmarkQueue(b *testing.B) {
	f := newFixture(b, storetest.NewSQLite(b))
	f.seedLargeQueue()

	for _, query := range []string{
		"", "after=1007-90000", "kind=placeholder", "kind=expired", "collection=default", "collection=last", "shop=shop9000.test",
		"kind=expired&collection=default",
	} {
		b.Run("page?"+query, func(b *testing.B) {
			for b.Loop() {
				if response := f.sendRequest(http.MethodGet, queuePath+"?"+query, nil); response.Code != http.StatusOK {
					b.Fatalf("got status %d, expected 200", response.Code)
				}
			}
		})
	}

	b.Run("count", func(b *testing.B) {
		for b.Loop() {
			_, err := f.Review.CountOpen(b.Context())
			storetest.RequireNoError(b, err)
		}
	})

	b.Run("priorities", func(b *testing.B) {
		for b.Loop() {
			storetest.RequireNoError(b, f.Review.UpdatePriorities(b.Context()))
		}
	})
}
