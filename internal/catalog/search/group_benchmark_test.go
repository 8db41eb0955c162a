//go:build long

package search

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

// seedSharedRange stores shops that all sell the same products, each in three sizes and two flavors.
func (f *fixture) seedSharedRange() {
	random := rand.New(rand.NewPCG(1, 2))

	for shopIndex := range *productCountFlag / productsPerShop {
		products := make([]model.Product, productsPerShop)

		for i := range products {
			var variants []string
			for variantIndex := range 6 {
				price := float64((10+i%40)*(1+variantIndex/2)) * (1 + random.Float64()/4)
				variants = append(variants, fmt.Sprintf("%.2f EUR %s %dg", price, pickRandom(random, "in", "in", "in", "out"), 500<<(variantIndex/2)))
			}

			products[i] = newTestProduct(fmt.Sprint([]string{"whey", "coffee", "green tea"}[i%3], " blend ", i), variants...)
			products[i].ID = strconv.Itoa(i)
			products[i].Brand = fmt.Sprint("Brand ", i%80)
			products[i].Categories = []string{fmt.Sprint("Aisle ", random.IntN(200))}
		}

		shopName := fmt.Sprintf("shop%d.test", shopIndex)
		if shopIndex%2 == 0 {
			f.configureShipping(shopName, "4.90", "50")
		}

		numbers := f.RecordCrawl(shopName, products...)
		f.assignGroups(numbers, func(number uint32) int64 { return int64(number-numbers[0]) + 1 })

		f.deriveFacts(numbers, func(listing *model.Listing) {
			for i := range listing.Facts.Offers {
				listing.Facts.Offers[i].Attributes.Flavor = []string{"vanilla", "mango"}[i%2]
			}
		})
	}

	f.RequireNoError(f.index.Sync(f.Context()))
}

// BenchmarkGroupedSearch runs queries with all facets on shops that sell each other's range.
func BenchmarkGroupedSearch(b *testing.B) {
	f := newFixture(b)
	f.seedSharedRange()

	for _, workload := range []struct {
		name  string
		query Query
	}{
		{"empty", Query{}},
		{"few matches", Query{Text: "blend 17"}},
		{"broad word", Query{Text: "whey", InStock: true}},
		{"variant word", Query{Text: "whey 1kg"}},
		{"price filter", Query{MaxPrice: parseAmount("60")}},
		{"flavor filter", Query{Flavors: []string{"mango"}}},
		{"by price", Query{Sort: SortByPrice}},
		{"by total price", Query{Sort: SortByTotalPrice}},
		{"ranking", Query{Text: "whey", Sort: SortByUnitPrice, WithShipping: true, InStock: true, RankedOnly: true}},
	} {
		for _, collapse := range []bool{false, true} {
			query := workload.query
			query.Facets = true
			query.Collapse = collapse

			b.Run(fmt.Sprintf("%s/collapse=%t", workload.name, collapse), func(b *testing.B) {
				measureQueries(b, f.searcher, []Query{query})
			})
		}
	}
}
