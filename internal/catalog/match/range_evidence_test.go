package match_test

import (
	"cmp"
	"slices"
	"strconv"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestRangeEvidenceDecidesMissingWord(t *testing.T) {
	rangeA := []string{"Apex | Summit 500 g | Banana", "Apex | Glacier 700 g | Banana"}
	rangeB := []string{"Apex | Canyon 600 g | Banana", "Apex | Meadow 800 g | Banana"}

	tests := map[string]struct {
		lineA         string // "Storm" by default
		lineB, priceB string
		otherLinesB   []string
		isMatch       bool
	}{
		"only similar offer":           {lineB: "Apex | Storm Surge 1 kg | Mango", priceB: "10.50", otherLinesB: rangeB, isMatch: true},
		"distant price":                {lineB: "Apex | Storm Surge 1 kg | Mango", priceB: "15", otherLinesB: rangeB},
		"range of one line":            {lineB: "Apex | Storm Surge 1 kg | Mango", priceB: "10.50"},
		"edition":                      {lineB: "Apex | Storm Decaf 1 kg | Mango", priceB: "10", otherLinesB: rangeB},
		"further ingredient":           {lineB: "Apex | Storm with Guarana 1 kg | Mango", priceB: "10", otherLinesB: rangeB},
		"equally close line":           {lineB: "Apex | Storm Surge 1 kg | Mango", priceB: "10.50", otherLinesB: append([]string{"Apex | Storm Blaze 1 kg | Mango"}, rangeB...)},
		"two words, distant price":     {lineB: "Apex | Storm Blaze Nova 1 kg | Mango", priceB: "12", otherLinesB: rangeB},
		"emphatic word, distant price": {lineB: "Apex | Storm Extreme 1 kg | Mango", priceB: "12", otherLinesB: rangeB},
		"second emphatic word":         {lineA: "Storm Elite", lineB: "Apex | Storm Super Elite 1 kg | Mango", priceB: "10.50", otherLinesB: rangeB},
		"boilerplate of brand": {
			lineB: "Apex | Storm Carton 1 kg | Mango", priceB: "15", isMatch: true,
			otherLinesB: []string{"Apex | Canyon Carton 600 g | Banana", "Apex | Meadow Carton 800 g | Banana"},
		},
		"boilerplate of shop": {
			lineB: "Apex | Storm Carton 1 kg | Mango", priceB: "15", isMatch: true,
			otherLinesB: []string{"Dynamo | Canyon Carton 600 g | Banana", "Valdora | Meadow Carton 800 g | Banana"},
		},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			products := []model.Product{match.ParseTestProduct("0", test.lineB)}
			products[0].Variants[0].Price = model.ParseAmount(test.priceB)

			for _, line := range test.otherLinesB {
				products = append(products, match.ParseTestProduct(line, line))
			}

			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawl("a", slices.Concat([]string{"Apex | " + cmp.Or(test.lineA, "Storm") + " 1 kg | Mango"}, rangeA)...)
			f.recordCrawlProducts("b", products...)

			if test.isMatch {
				f.assertMatches("a/0/0 b/0/0")
			} else {
				f.assertMatches()
			}
		})
	}
}

func TestEmphaticWordThatShopWritesElsewhereNamesOtherLine(t *testing.T) {
	t.Parallel()

	stronger := match.ParseTestProduct("0", "Apex | Storm Extreme 1 kg | Mango")
	stronger.Variants[0].Price = model.ParseAmount("10.50")

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Apex | Storm 1 kg | Mango", "Apex | Summit Extreme 500 g | Banana", "Apex | Glacier 700 g | Banana")
	f.recordCrawlProducts("b", stronger, match.ParseTestProduct("1", "Apex | Canyon 600 g"), match.ParseTestProduct("2", "Apex | Meadow 800 g"))
	f.assertMatches()
}

func TestTitleBrandReplacesCompanyVendorInEveryCrawlOrder(t *testing.T) {
	tests := map[string]struct {
		lineA, lineB string
		isMatch      bool
	}{
		"abbreviated legal form": {"Valdora | Café molido Aurora 250 g", "Norda Iberia, S.A. | Café molido Aurora Valdora 250 g", true},
		"known legal form":       {"Valdora | Aurora Kaffee 250 g", "Norda GmbH | Valdora Aurora Kaffee 250 g", true},
		"no legal form":          {"Valdora | Café molido Aurora 250 g", "Norda | Café molido Aurora Valdora 250 g", false},
		"vendor in the title":    {"Norda | Aurora Kaffee Valdora 250 g", "Norda GmbH | Norda Aurora Kaffee Valdora 250 g", true},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			linesByShop := map[rune][]string{'a': {test.lineA}, 'b': {test.lineB}, 'c': {"Valdora | Zinc 90 Tablets"}}

			for _, order := range []string{"abc", "bac", "cba"} {
				f := newFixture(t, storetest.NewSQLite(t))
				for _, shop := range order {
					f.recordCrawl(string(shop), linesByShop[shop]...)
					f.computeMatchIDs()
				}

				if test.isMatch {
					f.assertMatches("a/0/0 b/0/0")
				} else {
					f.assertMatches()
				}
			}
		})
	}
}

func TestPricesSelectOneOfTwoSizes(t *testing.T) {
	for price, expected := range map[string][]string{"58": {"a/0/1 b/0/0"}, "43": nil} {
		t.Run(price, func(t *testing.T) {
			t.Parallel()

			sized := match.ParseTestProduct("0", "Apex | Storm Pre-Workout | 25 Serves / Mango | 50 Serves / Mango")
			sized.Variants[0].Price = model.ParseAmount("36")
			sized.Variants[1].Price = model.ParseAmount("56")

			unsized := match.ParseTestProduct("0", "Apex | Storm Pre-Workout | Mango")
			unsized.Variants[0].Price = model.ParseAmount(price)

			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawlProducts("a", sized)
			f.recordCrawlProducts("b", unsized)
			f.assertMatches(expected...)
		})
	}
}

func TestCommonLinesDoNotConfirmOtherName(t *testing.T) {
	const sharedRange = "Summit 500 g; Glacier 700 g; Canyon 600 g"

	tests := map[string]struct {
		productsA, productsB string
		isMatch              bool
	}{
		"further word":               {"Storm 1 kg; " + sharedRange, "Storm Surge 1 kg; " + sharedRange, false},
		"word before a substance":    {"Collagen 300 g; " + sharedRange, "Marine Collagen 300 g; " + sharedRange, false},
		"other form of a substance":  {"Creatine Monohydrate 300 g; " + sharedRange, "Creatine HCL 300 g; " + sharedRange, false},
		"two names":                  {"Zinc Citrate 90 Tablets; " + sharedRange, "Zinc Picolinate 90 Tablets; " + sharedRange, false},
		"further type":               {"Storm Whey 1 kg; " + sharedRange, "Storm Whey Creatine 1 kg; " + sharedRange, false},
		"edition":                    {"Storm 1 kg; " + sharedRange, "Storm Plus 1 kg; " + sharedRange, false},
		"two strengths":              {"Zinc 400, 90 Capsules; " + sharedRange, "Zinc 200 mg 90 Capsules; " + sharedRange, false},
		"softgels as capsules":       {"Lecithin 90 Softgels; " + sharedRange, "Lecithin 90 Capsules; " + sharedRange, true},
		"tablets of a proper name":   {"Storm 90 Tablets; " + sharedRange, "Storm 90 Capsules; " + sharedRange, true},
		"tablets of a substance":     {"Creatine 90 Tablets; " + sharedRange, "Creatine 90 Capsules; " + sharedRange, false},
		"shop that sells both forms": {"Storm 90 Tablets; Storm 30 Capsules; " + sharedRange, "Storm 90 Capsules; " + sharedRange, false},
		"gummies":                    {"Storm 90 Gummies; " + sharedRange, "Storm 90 Capsules; " + sharedRange, false},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			// The prices differ too much to confirm the pair.
			var products []model.Product
			for index, line := range listRangeProducts(test.productsB) {
				products = append(products, match.ParseTestProduct(strconv.Itoa(index), line))
				products[index].Variants[0].Price = model.ParseAmount("13")
			}

			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawl("a", listRangeProducts(test.productsA)...)
			f.recordCrawlProducts("b", products...)

			if isMatched := areMatched(f.computeMatchIDs(), "a/0/0", "b/0/0"); isMatched != test.isMatch {
				t.Errorf("got matched = %t, expected %t", isMatched, test.isMatch)
			}
		})
	}
}

func TestFoodsWithoutSizesRequireClosePrices(t *testing.T) {
	t.Parallel()

	for price, expected := range map[string][]string{"12": {"a/0/0 b/0/0"}, "24": nil} {
		product := match.ParseTestProduct("0", "Apex | Storm Whey Protein")
		product.Variants[0].Price = model.ParseAmount(price)

		f := newFixture(t, storetest.NewSQLite(t))
		f.recordCrawl("a", "Apex | Storm Whey Protein")
		f.recordCrawlProducts("b", product)
		f.assertMatches(expected...)
	}
}
