package search

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

// newVariantProduct parses each variant from "NAME|PRICE|STOCK". The name is also the variant's ID.
func newVariantProduct(title string, variants ...string) model.Product {
	product := newTestProduct(title)
	for _, text := range variants {
		fields := strings.Split(text, "|")
		variant := newTestProduct(title, fields[1]+" EUR "+fields[2]).Variants[0]
		variant.ID = fields[0]
		variant.Name = fields[0]
		product.Variants = append(product.Variants, variant)
	}

	return product
}

func (f *fixture) assertVariants(query Query, expected ...string) Result {
	f.Helper()
	result := f.runSearch(query)

	var got []string
	for _, hit := range result.Hits {
		got = append(got, hit.Title+": "+hit.VariantID)
	}

	if !slices.Equal(got, expected) || result.Total != len(expected) {
		f.Errorf("%s by %q: got %q with total %d, expected %q", query.Text, query.Sort, got, result.Total, expected)
	}

	return result
}

func newWheyFixture(t *testing.T) *fixture {
	f := newFixture(t)
	numbers := f.RecordCrawl("a.test",
		newVariantProduct("Alpha Whey",
			"250g / Vanilla|9|in", "1000g / Vanilla|32|out", "1000g / Chocolate|30|in", "5000g / Chocolate|100|in"),
		newVariantProduct("Beta Whey", "250g / Vanilla|12|in", "1000g / Vanilla|25|in", "5000g / Strawberry|120|in"),
	)

	f.deriveFacts(numbers, nil)
	return f
}

func TestQueryTextSelectsOfferForSortsAndFilters(t *testing.T) {
	f := newWheyFixture(t)

	for _, sort := range []Sort{SortByPrice, SortByUnitPrice} {
		f.assertVariants(Query{Text: "whey 1kg", Sort: sort}, "Beta Whey: 1000g / Vanilla", "Alpha Whey: 1000g / Chocolate")
	}

	for _, text := range []string{"whey chocolate", "whey chocolates", "whey choco", "chcoolate whey", `whey "chocolate"`} {
		f.assertVariants(Query{Text: text}, "Alpha Whey: 1000g / Chocolate")
	}

	f.assertVariants(Query{Text: "whey", Sort: SortByPrice}, "Alpha Whey: 250g / Vanilla", "Beta Whey: 250g / Vanilla")
	f.assertVariants(Query{Text: "whey vanilla 1 kg"}, "Beta Whey: 1000g / Vanilla", "Alpha Whey: 1000g / Vanilla")
	f.assertVariants(Query{Text: "whey vanilla 1kg", InStock: true}, "Beta Whey: 1000g / Vanilla")
	f.assertVariants(Query{Text: "whey 1kg", MaxPrice: parseAmount("26")}, "Beta Whey: 1000g / Vanilla")
	f.assertVariants(Query{Text: "whey 1kg", Size: SizeRange{Unit: model.UnitGram, Min: 2000}})
}

func TestFacetsCountOnlySelectedOffers(t *testing.T) {
	facets := newWheyFixture(t).runSearch(Query{Text: "whey 1kg", Facets: true}).Facets

	if len(facets.Sizes) != 1 || facets.Sizes[0].Min != 1000 || facets.Sizes[0].Count != 2 {
		t.Errorf("got sizes %+v, expected only two products from 1000 g", facets.Sizes)
	}

	if len(facets.Prices) != 2 {
		t.Errorf("got prices %+v, expected the buckets from 20 and from 30", facets.Prices)
	}
}

func TestOneOfferMustHaveAllSelectingTerms(t *testing.T) {
	f := newWheyFixture(t)

	if result := f.runSearch(Query{Text: "whey strawberry 1kg"}); !result.Partial || result.Total == 0 {
		t.Errorf("got partial %t and total %d, expected a partial result", result.Partial, result.Total)
	}

	f.RecordCrawl("b.test", newVariantProduct("Gamma Whey", "1 kg / Strawberry|40|in", "1 kg / Plain|20|in"))

	if f.assertVariants(Query{Text: "whey strawberry 1kg"}, "Gamma Whey: 1 kg / Strawberry").Partial {
		t.Error("got a partial result, expected a complete one")
	}
}

func TestSelectingTerms(t *testing.T) {
	coded := newVariantProduct("Shaker", "Small|5|in", "Large|8|in")
	coded.Variants[1].SKU = "SH-700-B"
	coded.Variants[1].GTIN = "4006381333931"

	var manyVariants []string
	for i := range 300 {
		manyVariants = append(manyVariants, fmt.Sprintf("%d cm|%d|in", i+1, 10+i))
	}

	f := newFixture(t)
	numbers := f.RecordCrawl("a.test",
		coded,
		newVariantProduct("Rope", manyVariants...),
		newVariantProduct("Rice", "5 x 1 kg|4|in", "1 kg|5|in", "5 x 200 g|6|out"),
		newVariantProduct("Oats", "Bag|3|in", "Twin pack|5|in"),
		newVariantProduct("Protein Bars", "1 bar|2|out", "Box of 12|20|in"),
		newVariantProduct("Cocoa Casein", "Banana|10|in", "Cocoa|12|in"),
		newVariantProduct("House Roast", "Light Roast|10|in", "Dark Roast|12|in", "Decaf|8|in"),
		newVariantProduct("Riegel", "Kokos|1|in", "Nuss-Müsli|2|in"),
	)

	f.deriveFacts(numbers, func(listing *model.Listing) {
		switch listing.Title {
		case "Oats":
			listing.Facts.Offers[1].Quantity = &model.Quantity{Amount: 1000, Unit: model.UnitGram}
		case "Rice":
			listing.Facts.Offers[0].Quantity = &model.Quantity{Amount: 5000, Unit: model.UnitGram}
		}
	})

	f.assertVariants(Query{Text: "rope 2.5m", MaxPrice: parseAmount("100")})

	for text, expected := range map[string]string{
		"sh-700-b":       "Shaker: Large",
		"4006381333931":  "Shaker: Large",
		"rope 2.5m":      "Rope: 250 cm",
		"rice 1kg":       "Rice: 1 kg",
		"rice 5 x 1kg":   "Rice: 5 x 1 kg",
		"oats 1kg":       "Oats: Twin pack",
		"protein bar":    "Protein Bars: Box of 12",
		"cocoa casein":   "Cocoa Casein: Cocoa",
		"house roast":    "House Roast: Decaf",
		`"dark roast"`:   "House Roast: Dark Roast",
		"riegel muesli":  "Riegel: Nuss-Müsli",
		"riegel of nuss": "Riegel: Nuss-Müsli",
	} {
		f.assertVariants(Query{Text: text}, expected)
		f.assertVariants(Query{Text: text, InStock: true, Facets: true, Sort: SortByPrice}, expected)
	}
}

// findCheapestPrice is the oracle: the lowest price in stock, up to maxPrice, of a variant whose name has all words.
func findCheapestPrice(product model.Product, words []string, maxPrice model.Amount) model.Amount {
	var cheapest model.Amount

	for _, variant := range product.Variants {
		lacksWord := slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(strings.Fields(variant.Name), word) })
		if lacksWord || variant.Stock != model.InStock || variant.Price.IsGreaterThan(maxPrice) {
			continue
		}

		if !cheapest.IsKnown() || cheapest.IsGreaterThan(variant.Price) {
			cheapest = variant.Price
		}
	}

	return cheapest
}

func TestVariantSelectionMatchesOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	products := make([]model.Product, 200)

	for i := range products {
		var variants []string
		for j := range 1 + random.IntN(14) {
			name := fmt.Sprint(pickRandom(random, "250g", "1kg", "5kg"), " / ", pickRandom(random, "vanilla", "cocoa", "plain"), " / n", j)
			variants = append(variants, fmt.Sprint(name, "|", 1+random.IntN(12), "|", pickRandom(random, "in", "in", "out")))
		}

		products[i] = newVariantProduct(fmt.Sprint("Whey p", i), variants...)

		// A tag that names a flavor of the product must not change the selection.
		if i%2 == 0 {
			products[i].Tags = []string{strings.Fields(variants[0])[2]}
		}
	}

	f := newFixture(t)
	f.RecordCrawl("a.test", products...)

	for _, text := range []string{"1kg", "cocoa", "5kg vanilla"} {
		for _, maxPrice := range []model.Amount{{}, parseAmount("5"), parseAmount("7.50")} {
			expected := map[string]model.Amount{}
			for _, product := range products {
				if price := findCheapestPrice(product, strings.Fields(text), maxPrice); price.IsKnown() {
					expected[product.Title] = price
				}
			}

			result := f.runSearch(Query{Text: text, InStock: true, MaxPrice: maxPrice, Sort: SortByPrice, Limit: 20, Facets: true})
			lowestPrices := slices.SortedFunc(maps.Values(expected), model.Amount.Compare)

			if result.Total != len(expected) || len(result.Hits) != min(20, len(expected)) {
				t.Fatalf("%s up to %s: got total %d, expected %d", text, maxPrice, result.Total, len(expected))
			}

			for rank, hit := range result.Hits {
				if hit.Price != expected[hit.Title] || hit.Price != lowestPrices[rank] {
					t.Errorf("%s up to %s: got %s at rank %d, expected %s", text, maxPrice, hit.Price, rank, lowestPrices[rank])
				}
			}
		}
	}
}

func TestExpandedUmlautsMatchPartsOfWords(t *testing.T) {
	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Espressoröstung", "Kaffeemuehle", "Teapot", "Frühstücksmüsli")

	f.assertTitles(Query{Text: "roestung"}, "Espressoröstung")
	f.assertTitles(Query{Text: "espressoroe"}, "Espressoröstung")
	f.assertTitles(Query{Text: "mühle"}, "Kaffeemuehle")
	f.assertTitles(Query{Text: "kaffeemü"}, "Kaffeemuehle")
	f.assertTitles(Query{Text: "muesli"}, "Frühstücksmüsli")
	f.assertTitles(Query{Text: "poet"})
}
