package search

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

func generateFacetedProduct(random *rand.Rand, number int) model.Product {
	var variants []string
	for range 1 + random.IntN(3) {
		price := pickRandom(random, "?", "4.99", "5", "19", "60")
		stock := pickRandom(random, "in", "out", "?")
		size := pickRandom(random, "", "99g", "250g", "1000g", "750ml", "30count")
		variants = append(variants, price+" EUR "+stock+" "+size)
	}

	title := fmt.Sprint(pickRandom(random, "tea ", "mug "), number)
	product := newTestProduct(title, variants...)
	product.Brand = pickRandom(random, "", "Käse & Co", "KASE CO", "Wren")
	product.Categories = []string{pickRandom(random, "Gifts", "Sale"), pickRandom(random, "sale", "New")}

	return product
}

func TestFacetCountsEqualFilteredTotals(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	random := rand.New(rand.NewPCG(1, 1))

	for _, shopName := range []string{"a.test", "b.test"} {
		products := make([]model.Product, 400)
		for i := range products {
			products[i] = generateFacetedProduct(random, i)
		}

		numbers := f.RecordCrawl(shopName, products...)
		f.deriveFacts(numbers, func(listing *model.Listing) {
			f.setReduction(listing, 0, pickRandom(random, "1", "20", "70"), time.Hour)
		})

		f.RequireNoError(f.index.Sync(t.Context()))
	}

	f.assertFacetCounts(Query{})
	f.assertFacetCounts(Query{Text: "tea", InStock: true})
	f.assertFacetCounts(Query{MinPrice: parseAmount("5"), MaxPrice: parseAmount("19.99")})
}

// assertFacetCounts compares each facet count of baseQuery with the total after adding that value as a filter.
func (f *fixture) assertFacetCounts(baseQuery Query) {
	baseQuery.Facets = true
	baseQuery.Limit = 1
	facets := f.runSearch(baseQuery).Facets
	assertionCount := 0

	assertTotal := func(facetCount int, addFilter func(*Query)) {
		query := baseQuery
		addFilter(&query)
		assertionCount++

		total := f.runSearch(query).Total
		if total != facetCount {
			f.Errorf("%+v: got total %d, expected the facet count %d", query, total, facetCount)
		}
	}

	for _, value := range facets.Shops {
		assertTotal(value.Count, func(q *Query) { q.Shops = []string{value.Value} })
	}

	for _, value := range facets.Brands {
		assertTotal(value.Count, func(q *Query) { q.Brands = []string{value.Value} })
	}

	for _, value := range facets.Categories {
		assertTotal(value.Count, func(q *Query) { q.Categories = []string{value.Value} })
	}

	for _, value := range facets.Prices {
		assertTotal(value.Count, func(q *Query) {
			q.MinPrice = value.Min
			q.MaxPrice = value.Max
		})
	}

	for _, value := range facets.Sizes {
		assertTotal(value.Count, func(q *Query) { q.Size = SizeRange{Unit: value.Unit, Min: value.Min, Below: *value.Below} })
	}

	for _, value := range facets.Discounts {
		assertTotal(value.Count, func(q *Query) { q.MinDiscount = value.Min })
	}

	assertTotal(facets.Stock[0].Count, func(q *Query) { q.InStock = true })

	if len(facets.Brands) != 2 || len(facets.Categories) != 3 || assertionCount < 18 {
		f.Errorf("got facets %+v, expected 2 brands, 3 categories and at least 18 values", facets)
	}
}
