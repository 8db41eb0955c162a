package search

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

func TestCollapsedHitShowsCheapestBuyableOffer(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	numbers := slices.Concat(
		f.RecordCrawl("best-title.test", newTestProduct("Whey", "39 EUR in")),
		f.RecordCrawl("sold-out.test", newTestProduct("Whey natural", "20 EUR out")),
		f.RecordCrawl("cheap.test", newTestProduct("Natural whey of a long name", "35.49 EUR in"), newTestProduct("Whey sack", "90 EUR in")),
		f.RecordCrawl("pounds.test", newTestProduct("Whey tub", "25 GBP in")),
	)

	f.assignGroups(numbers, func(uint32) int64 { return 1 })
	f.configureShipping("best-title.test", "0", "")
	f.configureShipping("cheap.test", "4.90", "")

	for expected, query := range map[string]Query{
		"cheap.test 35.49 40.39":      {Text: "whey"},
		"pounds.test 25.00 unknown":   {Text: "whey", ConvertTo: "EUR", ExchangeRates: ExchangeRates{"EUR": 1, "GBP": 0.8}},
		"best-title.test 39.00 39.00": {Sort: SortByTotalPrice, Currency: "EUR"},
		"cheap.test 90.00 94.90":      {Text: "sack"},
	} {
		query.Collapse = true

		result := f.runSearch(query)
		if result.Total != 1 {
			t.Fatalf("%+v: got total %d, expected 1", query, result.Total)
		}

		hit := result.Hits[0]
		if got := fmt.Sprint(hit.Shop, " ", hit.Price, " ", hit.TotalPrice); got != expected || hit.ShopCount != 4 {
			t.Errorf("%+v: got %s in %d shops, expected %s in 4", query, got, hit.ShopCount, expected)
		}
	}
}

func TestCollapsedDealsShowBestDiscount(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	numbers := slices.Concat(
		f.RecordCrawl("a.test", newTestProduct("Tea at a", "9 EUR in"), newTestProduct("Mug", "7 EUR in")),
		f.RecordCrawl("b.test", newTestProduct("Tea at b", "5 EUR in")),
	)

	f.deriveFacts(numbers, func(listing *model.Listing) { f.setReduction(listing, 0, "10", time.Hour) })
	f.assignGroups([]uint32{numbers[0], numbers[2]}, func(uint32) int64 { return 1 })

	query := Query{Collapse: true, Sort: SortByDiscount, MinDiscount: 1, Facets: true}
	got := f.assertTitles(query, "Tea at b", "Mug").Facets.Discounts

	if expected := []DiscountFacet{{1, 2}, {10, 2}, {25, 2}, {50, 1}}; !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func TestSuggestionsCountGroups(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Cherry jam", "Cherry tea")

	for _, shopName := range []string{"b.test", "c.test", "d.test"} {
		f.assignGroups(f.RecordCrawlTitles(shopName, "Cheddar"), func(uint32) int64 { return 1 })
	}

	for expected, query := range map[string]Query{
		"[cherry cheddar]": {Text: "che"},
		"[cheddar cherry]": {Text: "che", HidesGroups: func(*model.Shop) bool { return true }},
	} {
		if got, err := f.searcher.Suggest(t.Context(), query); err != nil || fmt.Sprint(got) != expected {
			t.Errorf("got %q, %v, expected %s", got, err, expected)
		}
	}
}

func TestCategoryFacetsAreSeparateAndOmitHiddenLabels(t *testing.T) {
	t.Parallel()

	const productCount = MaxFacetValues + 5

	f := newFixture(t)
	f.settings.Collections = []config.Collection{{Name: "beans", CategorySets: []string{"coffee-and-tea"}}}
	f.reopenIndex()

	products := make([]model.Product, productCount)
	for i := range products {
		products[i] = newTestProduct(fmt.Sprint("Beans ", i), "9 EUR in")
		products[i].Brand = fmt.Sprint("Roaster ", i)
		products[i].Categories = []string{fmt.Sprint("Aisle ", i), "PAGEAPP_HIDDEN_PRODUCT"}
		products[i].Tags = []string{"PAGEAPP_HIDDEN_PRODUCT"}
	}

	numbers := f.RecordCrawl("a.test", products...)
	f.deriveFacts(numbers[:1], func(listing *model.Listing) { listing.Facts.Categories = []string{"decaf"} })
	f.assertTitles(Query{Text: "pageapp"})

	for expectedCount, query := range map[int]Query{MaxFacetValues: {Facets: true}, productCount: {Facets: true, AllFacetValues: true}} {
		facets := f.runSearch(query).Facets

		if !slices.Equal(facets.DerivedCategories, []FacetValue{{"decaf", 1}}) || facets.ShopCategories[0].Count != 1 ||
			len(facets.ShopCategories) != expectedCount || len(facets.Brands) != expectedCount {
			t.Errorf("got %+v, expected only decaf as derived, and %d brands and categories of shops", facets, expectedCount)
		}
	}
}
