package match_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestModelLikeNameOfFoodIsNoModelNumber(t *testing.T) {
	tests := map[string]struct {
		lineA, lineB string
		isMatch      bool
	}{
		"flavors in the titles":     {"Apex | XR200 Strawberry, 70 Servings", "Apex | XR200 Cosmic Swirl, 70 Servings", false},
		"flavor in one title":       {"Apex | XR200 2 kg", "Apex | XR200 - 70 Servings / Strawberry", false},
		"flavor without a size":     {"Apex | XR200 Vanilla 2 kg", "Apex | XR200 Strawberry", false},
		"servings beside a weight":  {"Apex | XR200 Whey 2 kg | Mango", "Apex | XR200 | Mango, 12 Servings", false},
		"weight beside a sample":    {"Apex | XR200 2 kg | Mango", "Apex | XR200 Sample | Mango", false},
		"other line":                {"Apex | XR200 Clear | Mango, 20 Servings", "Apex | XR200 Hydrolyzed | Mango", false},
		"same flavor and servings":  {"Apex | XR200 | Mango, 70 Servings", "Apex | XR200 70 Servings | Mango", true},
		"same flavor without sizes": {"Apex | XR200 | Mango", "Apex | Apex XR-200 | Mango", true},
		"color named after a food":  {"Apex | XR200 Wireless | Mint", "Apex | XR200 Bluetooth Stereo | Mint", true},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawl("a", test.lineA)
			f.recordCrawl("b", test.lineB)

			if test.isMatch {
				f.assertMatches("a/0/0 b/0/0")
			} else {
				f.assertMatches()
			}
		})
	}
}

func TestEqualTitlesWithDifferentGTINsAreNoDuplicates(t *testing.T) {
	t.Parallel()

	for _, shopNames := range [][2]string{{"a", "b"}, {"b", "a"}} {
		linesByShop := map[string][]string{
			"a": {"Apex | Storm Whey 1 kg"},
			"b": {"Apex | Storm Whey 1 kg | #4006381333931", "Apex | Storm Whey 1 kg | #0036000291452"},
		}

		f := newFixture(t, storetest.NewSQLite(t))
		for _, shopName := range shopNames {
			f.recordCrawl(shopName, linesByShop[shopName]...)
		}

		f.assertMatches()
	}
}

func TestReadyDrinkDoesNotMatchPowder(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Apex | Storm | Mango, 40 Servings")
	f.recordCrawl("b", "Apex | Storm RTD Pre-Workout | Mango")
	f.assertMatches()
}

func TestOfferWithoutFlavorDoesNotLinkTwoFlavors(t *testing.T) {
	tests := map[string][3]string{
		"model-like name": {"Apex | XR200 2 kg", "Apex | XR200 Strawberry, 70 Servings", "Apex | XR200 Cosmic Swirl, 70 Servings"},
		"shared GTIN and overlapping flavors": {
			"Apex | Storm Whey 1 kg | =4006381333931",
			"Apex | Storm Whey 1 kg | Chocolate Mint =4006381333931",
			"Apex | Storm Whey 1 kg | Chocolate Banana =4006381333931",
		},
		"shared SKU": {
			"Apex | Storm Whey 1 kg | #SW1000X",
			"Apex | Storm Whey 1 kg | Chocolate Mint #SW1000X",
			"Apex | Storm Whey 1 kg | Chocolate Banana #SW1000X",
		},
		"embellished flavors": {
			"Apex | Storm Whey 1 kg | Berry",
			"Apex | Storm Whey 1 kg | Berry Yoghurt",
			"Apex | Storm Whey 1 kg | Berry Sorbet",
		},
	}

	for name, lines := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			for _, order := range [][3]int{{0, 1, 2}, {1, 0, 2}, {1, 2, 0}} {
				f := newFixture(t, storetest.NewSQLite(t))
				for _, index := range order {
					f.recordCrawl(string(rune('a'+index)), lines[index])
					f.computeMatchIDs()
				}

				if areMatched(f.computeMatchIDs(), "b/0/0", "c/0/0") {
					t.Errorf("crawl order %v: got one item for %q and %q", order, lines[1], lines[2])
				}
			}
		})
	}
}

func TestFlavorIsSampledAfterManyOffersWithoutOne(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	for _, name := range []string{"Storm", "Sturm", "Orage", "Tormenta"} {
		f.recordCrawl(strings.ToLower(name), "Apex | "+name+" Whey 1 kg | =4006381333931")
	}

	f.recordCrawl("b", "Apex | Storm Whey 1 kg | Mango =4006381333931")
	f.recordCrawl("c", "Apex | Storm Whey 1 kg | Banana =4006381333931")

	if areMatched(f.computeMatchIDs(), "b/0/0", "c/0/0") {
		t.Error("got one item for mango and banana")
	}
}

// countGroups returns the number of product groups of all listings.
func (f *fixture) countGroups() int {
	f.Helper()

	groupIDs := map[string]bool{}
	err := f.store.Catalog.ForEachListingBatch(f.Context(), nil, catalogstore.WithoutDescription, func(listings []*model.Listing) error {
		for _, listing := range listings {
			groupIDs[listing.ProductGroupID] = true
		}

		return nil
	})

	f.requireNoError(err)

	return len(groupIDs)
}

func TestProductsOfOneItemShareGroup(t *testing.T) {
	tests := map[string]struct {
		linesByShop        map[string][]string
		expectedMatchCount int
		expectedGroupCount int
	}{
		"reworded titles": {map[string][]string{
			"a": {"Apex | Storm Whey 1 kg | Mango", "Apex | Storm Whey Isolate 1 kg | Banana"},
			"b": {"Apex | Storm 1 kg | Mango | Banana"},
		}, 2, 1},
		"GTINs of flavors": {map[string][]string{
			"a": {"Apex | Sturm Mango 1 kg | =4006381333931", "Apex | Orage Banane 1 kg | =036000291452"},
			"b": {"Apex | Storm 1 kg | Mango =4006381333931 | Banana =036000291452"},
		}, 2, 1},
		"offer that links two items": {map[string][]string{
			"a": {"Zephyr | Fritteuse | Black =4006381333931 | White"},
			"b": {"Zephyr | Air Fryer AF400UK | Black | Red"},
			"c": {"Zephyr | Cooker AF400UK | Black =4006381333931"},
		}, 1, 1},
		"GTINs of an assortment": {map[string][]string{
			"a": {"Apex | Cumin 50 g | =4006381333931", "Apex | Paprika 50 g | =036000291452"},
			"b": {"Apex | Spices 50 g | Cumin =4006381333931 | Paprika =036000291452"},
		}, 2, 2},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			f := newFixture(t, storetest.NewSQLite(t))
			for _, shopName := range slices.Sorted(maps.Keys(test.linesByShop)) {
				f.recordCrawl(shopName, test.linesByShop[shopName]...)
			}

			if matches := f.listMatches(); len(matches) != test.expectedMatchCount {
				t.Errorf("matches: got %q, expected %d", matches, test.expectedMatchCount)
			}

			if count := f.countGroups(); count != test.expectedGroupCount {
				t.Errorf("got %d groups, expected %d", count, test.expectedGroupCount)
			}
		})
	}
}

func TestRewordedMatchSurvivesChangeOfOneProduct(t *testing.T) {
	tests := map[string]struct {
		changedLine string
		expected    []string
	}{
		"new variant": {"Apex | Storm Surge 1 kg | Mango | Cherry", []string{"a/0/0 b/0/0"}},
		"new GTIN":    {"Apex | Storm Surge 1 kg | Mango =4006381333931", []string{"a/0/0 b/0/0"}},
		"other line":  {"Apex | Storm Blaze Nova 1 kg | Mango", nil},
		"other size":  {"Apex | Storm Surge 2 kg | Mango", nil},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			rangeB := []string{"Apex | Canyon 600 g | Banana", "Apex | Meadow 800 g | Banana"}

			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawl("a", "Apex | Storm 1 kg | Mango", "Apex | Summit 500 g | Banana", "Apex | Glacier 700 g | Banana")
			f.recordCrawl("b", slices.Concat([]string{"Apex | Storm Surge 1 kg | Mango"}, rangeB)...)
			f.assertMatches("a/0/0 b/0/0")

			f.recordCrawl("b", slices.Concat([]string{test.changedLine}, rangeB)...)
			f.assertMatches(test.expected...)
		})
	}
}

func TestNumberWithoutUnitIsNoMissingSize(t *testing.T) {
	t.Parallel()

	for title, size := range map[string]string{"Storm": "1800", "XR200": "1800.0"} {
		unitless := match.ParseTestProduct("0", "Apex | "+title+" | Mango")
		unitless.Variants[0].Name = "Mango / " + size

		f := newFixture(t, storetest.NewSQLite(t))
		f.recordCrawl("a", "Apex | "+title+" 900 g | Mango")
		f.recordCrawlProducts("b", unitless)
		f.assertMatches()
	}
}
