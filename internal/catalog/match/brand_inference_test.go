package match_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestTradeWordMarksBrandInTitle(t *testing.T) {
	t.Parallel()

	tests := []struct {
		name, first, second string // an empty second title equals the first
		isMatch             bool
	}{
		{"trade word", "Valdora Nutrition Storm Whey 2 kg", "Valdora Nutrition Whey Storm - 2000g", true},
		{"servings", "Valdora Labs Creatine 60 Servings", "Valdora Labs, Creatine, 300 g, 60 Servings", true},
		{"other brand", "Valdora Nutrition Storm Whey 2 kg", "Kivora Nutrition Storm Whey 2 kg", false},
		{"other size", "Valdora Nutrition Storm Whey 2 kg", "Valdora Nutrition Storm Whey 1 kg", false},
		{"other word", "Valdora Nutrition Storm Whey 2 kg", "Valdora Nutrition Storm Whey Isolate 2 kg", false},
		{"no size", "Valdora Nutrition Storm Whey", "", false},
		{"origin", "Ethiopia Yirgacheffe 250 g", "", false},
		{"origin before a comma", "Ethiopia Yirgacheffe, Washed Coffee, 250 g", "", false},
		{"farm before a comma", "Finca Miravalle, Washed, 250 g", "", false},
		{"blend", "House Blend 1 kg", "", false},
		{"substance", "Creatine Monohydrate 500 g", "", false},
		{"described substance", "Pure Whey Isolate 1 kg", "", false},
		{"claim", "Complete Nutrition Shake 500 g", "", false},
		{"trailing claim", "Creatine Monohydrate 500 g | Lab Tested", "", false},
		{"ingredient", "Nattokinase Supplement Storm 60 Capsules", "", false},
		{"herb", "Tongkat Ali, 60 Capsules, 30 Servings", "", false},
		{"herbal extract", "Bacopa Monnieri, Leaf Extract, 60 Capsules, 30 Servings", "", false},
	}

	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			first := match.ParseTestProduct("0", "| Title")
			first.Title = test.first

			second := match.ParseTestProduct("0", "| Title")
			second.Title = cmp.Or(test.second, test.first)

			for _, products := range [][]model.Product{{first, second}, {second, first}} {
				f := newFixture(t, storetest.NewSQLite(t))
				f.recordCrawlProducts("a", products[0])
				f.assertMatches()

				f.recordCrawlProducts("b", products[1])

				if test.isMatch {
					f.assertMatches("a/0/0 b/0/0")
				} else {
					f.assertMatches()
				}
			}
		})
	}
}

// formatTitles returns a product without a vendor for each combination of names and lines. format has a verb for each.
func formatTitles(format string, names, lines []string) []model.Product {
	var products []model.Product

	for _, name := range names {
		for _, line := range lines {
			product := match.ParseTestProduct(strconv.Itoa(len(products)), "| Title")
			product.Title = fmt.Sprintf(format, name, line)
			products = append(products, product)
		}
	}

	return products
}

func TestRepeatedNameIsBrandOfRetailer(t *testing.T) {
	t.Parallel()

	brands := []string{"Valdora", "Kivora", "Anton Berger"}
	supplements := []string{"Whey 1 kg", "Creatine 300 g", "BCAA 400 g", "Glutamine 500 g"}
	coffees := []string{"Lot One 250 g", "Peaberry 250 g", "Microlot 250 g", "Reserve 250 g"}

	tests := []struct {
		name, secondFormat string
		names, lines       []string
		expectedBrand      string
	}{
		{"first words", "%s %s", brands, supplements, "Anton Berger"},
		{"last segment", "%[2]s | %[1]s", brands, supplements, "Anton Berger"},
		{"origins", "%s %s", []string{"Ethiopia", "Kenya", "Colombia"}, coffees, ""},
		{"farms", "%s %s", []string{"Kivora Estate", "Finca Valdora", "Berger Farm"}, coffees, ""},
	}

	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawlProducts("a", formatTitles("%s %s", test.names, test.lines)...)
			f.assertBrands([]string{"a/11/0"}, "")

			f.recordCrawlProducts("b", formatTitles(test.secondFormat, test.names, test.lines)...)
			f.assertBrands([]string{"a/11/0", "b/11/0"}, test.expectedBrand, test.expectedBrand)

			expectedCount := 0
			if test.expectedBrand != "" {
				expectedCount = len(test.names) * len(test.lines)
			}

			if matches := f.listMatches(); len(matches) != expectedCount {
				t.Errorf("got matches %q, expected %d", matches, expectedCount)
			}
		})
	}
}

func TestBrandMayBeginWithDigitAndVaryInSpacingAndPlural(t *testing.T) {
	t.Parallel()

	lines := []string{"Whey 1 kg", "Creatine 300 g", "BCAA 400 g", "Glutamine 500 g"}

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawlProducts("a", formatTitles("%s %s", []string{"Valdora", "Kivora", "4 Peaks"}, lines)...)
	f.recordCrawlProducts("b", formatTitles("%[2]s - %[1]s", []string{"Valdora", "Kivora", "4Peaks"}, lines)...)
	f.recordCrawlProducts("c", formatTitles("%s %s", []string{"Valdora", "Kivora", "4 Peak"}, lines)...)
	f.recordCrawlProducts("d", formatTitles("%s %s", []string{"Valdora", "Kivora", "6 Peaks"}, lines)...)

	const expected = "a/8/0 b/8/0 c/8/0"
	if matches := f.listMatches(); !slices.Contains(matches, expected) {
		t.Errorf("got matches %q, expected them to contain %q", matches, expected)
	}
}

func TestBrandIsGuessedInEveryCrawlOrder(t *testing.T) {
	t.Parallel()

	tests := map[string]map[string]string{
		"maker that omits its brand": {"valdora": "| Storm Whey 1 kg", "retailer": "Valdora | Storm Whey 1 kg"},
		"brand inside the title":     {"market": "| Storm Whey Valdora 1 kg", "retailer": "Valdora | Storm Whey 1 kg"},
	}

	for name, linesByShop := range tests {
		t.Run(name, func(t *testing.T) {
			shops := slices.Sorted(maps.Keys(linesByShop))

			for _, order := range [][]string{shops, {shops[1], shops[0]}} {
				f := newFixture(t, storetest.NewSQLite(t))
				f.recordCrawl(order[0], linesByShop[order[0]])
				f.assertMatches()

				f.recordCrawl(order[1], linesByShop[order[1]])
				f.assertMatches(shops[0] + "/0/0 " + shops[1] + "/0/0")
			}
		})
	}
}

func TestVendorReplacesInferredName(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	lines := []string{"Whey 1 kg", "Creatine 300 g", "BCAA 400 g", "Glutamine 500 g"}

	f.recordCrawlProducts("a", formatTitles("%s %s", []string{"Anna Berger", "Valdora", "Kivora"}, lines)...)
	f.assertMatches()

	f.recordCrawl("b", "Hofbäckerei Anna Berger | Whey 1 kg")
	f.assertMatches("a/0/0 b/0/0")
}

func TestTitlesWithoutSizeDoNotHideSupplementRetailer(t *testing.T) {
	t.Parallel()

	lines := []string{"| Norvik Glutamine 500 g", "| Norvik Creatine 300 g", "| Norvik Whey 1 kg"}
	for _, name := range []string{"Aldo", "Brisk", "Corvo", "Dunmo", "Elvar", "Frigg", "Gorm"} {
		lines = append(lines, "| "+name+" Whey 2 kg", "| "+name+" Casein")
	}

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("first", lines...)
	f.recordCrawl("second", lines...)

	if !areMatched(f.computeMatchIDs(), "first/0/0", "second/0/0") {
		t.Errorf("got no match for %q", lines[0])
	}
}
