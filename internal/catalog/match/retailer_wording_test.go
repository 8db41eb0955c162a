package match_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// assertShopMatches checks lines of the form "products of a :: products of b => matches" in both crawl orders.
// A ";" separates products and matches, and the brand of each product is Apex.
func assertShopMatches(t *testing.T, table string) {
	t.Helper()

	for line := range strings.Lines(strings.TrimSpace(table)) {
		t.Run(strings.TrimSpace(line), func(t *testing.T) {
			t.Parallel()

			shops, matches, _ := strings.Cut(line, "=>")
			productsA, productsB, _ := strings.Cut(shops, "::")
			productsByShop := map[string]string{"a": productsA, "b": productsB}

			var expected []string
			if matches = strings.TrimSpace(matches); matches != "" {
				expected = strings.Split(matches, "; ")
			}

			for _, shopNames := range [][]string{{"a", "b"}, {"b", "a"}} {
				f := newFixture(t, storetest.NewSQLite(t))
				f.collections = []config.Collection{{Name: config.DefaultCollection, CategorySets: []string{"supplements"}}}

				for _, name := range shopNames {
					f.recordCrawl(name, strings.Split("Apex |"+strings.ReplaceAll(productsByShop[name], ";", ";Apex |"), ";")...)
				}

				f.assertMatches(expected...)
			}
		})
	}
}

func TestBestBeforeDateDoesNotChangeItem(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm 90 Tablets :: Storm Tablets | 90ct (Best Before March 1, 2031) => a/0/0 b/0/0
		Storm Whey 1 kg | Mango :: Storm Whey MHD 03/2031 1 kg | Mango => a/0/0 b/0/0
		Storm Whey 1 kg | Mango :: Storm Whey 1 kg | Mango - Exp 05/31 | Mango => a/0/0 b/0/1
		Storm Whey 1 kg | Mango :: Storm Whey 1 kg (Exp 05/31) | Mango; Storm Whey 1 kg | Mango => a/0/0 b/1/0
		Storm Whey 1 kg | Mango :: Storm Whey 1 kg | Exp 05/31 Vanilla =>`)
}

func TestServingsMustFitWeightOfCategory(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm Protein | 28 Serves / Mango :: Storm | Mango / 2.27 kg =>
		Storm Protein | 70 Serves / Mango :: Storm | Mango / 2.27 kg => a/0/0 b/0/0
		Creatine Monohydrate | 60 Serves :: Creatine Monohydrate 1 kg =>
		Creatine Monohydrate | 60 Serves :: Creatine Monohydrate 300 g => a/0/0 b/0/0
		Storm Pre-Workout | 10 Serves / Mango :: Storm Pre-Workout | Mango / 600 g =>
		Storm Gainer | 100 Serves / Mango :: Storm Gainer | Mango / 2.7 kg =>`)
}

func TestShortenedFlavorMatchesUnlessShopSellsBoth(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, rangeReplacer.Replace(`
		Storm Whey 1 kg | Banana Milk | TWO_FLAVORS; RANGE_A :: Storm Whey 1 kg | Banana | TWO_FLAVORS; RANGE_B => TWO_MATCHES; a/0/2 b/0/2
		Storm Whey 1 kg | French Vanilla Bean | TWO_FLAVORS; RANGE_A :: Storm Whey 1 kg | Vanilla | TWO_FLAVORS; RANGE_B => TWO_MATCHES; a/0/2 b/0/2
		Storm Whey 1 kg | Chocolate Shake | Mango :: Storm Whey 1 kg | Chocolate Milkshake | Lime => a/0/0 b/0/0
		Storm Whey 1 kg | Milk Chocolate | TWO_FLAVORS; RANGE_A :: Storm Whey 1 kg | Chocolate | TWO_FLAVORS; RANGE_B => TWO_MATCHES; a/0/2 b/0/2
		Storm Whey 1 kg | Chocolate PB | Mango :: Storm Whey 1 kg | Chocolate Peanut Butter | Lime => a/0/0 b/0/0
		Storm Whey 1 kg | Milk Chocolate | Chocolate :: Storm Whey 1 kg | Chocolate | Lime => a/0/1 b/0/0
		Storm Whey 1 kg | Milk Chocolate | Dark Chocolate :: Storm Whey 1 kg | White Chocolate | Lime =>
		Storm Whey 1 kg | Banana Milk | Mango :: Storm Whey 1 kg | Banana Cream | Lime =>
		Storm Whey 1 kg | Banana Milk | Mango; RANGE_A :: Storm Whey 1 kg | Banana | Lime; RANGE_B =>`))
}

func TestOmittedRatioSeriesAndPackCount(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		BCAA 2:1:1 300 g | Mango :: BCAA 300 g | Mango => a/0/0 b/0/0
		Carnitine 1000, 60 Capsules :: Carnitine 2000, 60 Capsules =>
		BCAA 2:1:1 300 g | Mango :: BCAA 4:1:1 300 g | Mango =>
		BCAA 2:1:1 300 g | Mango; BCAA 8:1:1 300 g | Mango :: BCAA 300 g | Mango =>
		Storm Summit Series 1 kg | Mango :: Storm 1 kg | Mango => a/0/0 b/0/0
		Storm Pro Series 1 kg | Mango :: Storm 1 kg | Mango =>
		Storm Summit Series 1 kg | Mango :: Storm Valley Series 1 kg | Mango =>
		Storm Protein Bar | 12 Pack / Mango :: Storm Protein Bar | Mango => a/0/0 b/0/0
		Storm Protein Bar | 12 Pack / Mango | 6 Pack / Mango :: Storm Protein Bar | Mango =>`)
}

func TestOtherProductWithSameLineDoesNotPreventMatch(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm 1 kg | Mango; Storm Gold Whey 1 kg | Lime :: Storm Whey 1 kg | Mango => a/0/0 b/0/0
		Pump Pre-Workout | 30 Serves / Mango; Pump Protein | 30 Serves / Lime :: Pump | 30 Serves / Mango => a/0/0 b/0/0`)
}

func TestBarAtPriceOfOnePieceDoesNotMatchBox(t *testing.T) {
	t.Parallel()

	bar := match.ParseTestProduct("0", "Apex | Storm Protein Bar | Mango")
	bar.Variants[0].Price = model.ParseAmount("7")

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Apex | Storm Protein Bar 12 x 55 g | Mango")
	f.recordCrawlProducts("b", bar)
	f.assertMatches()
}

func TestSecondFlavorOrGummiesNameOtherItem(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm Whey 1 kg | Chocolate Honeycomb | Mango :: Storm Whey 1 kg | Chocolate | Lime =>
		Storm Whey 1 kg | Vanilla Latte | Mango :: Storm Whey 1 kg | Vanilla | Lime =>
		Storm Whey 1 kg | Banane Honig | Mango :: Storm Whey 1 kg | Banana | Lime =>
		Storm Whey 1 kg | Banane Honig | Mango :: Storm Whey 1 kg | Banana Honey | Lime => a/0/0 b/0/0
		Creatine | 60 Serves :: Creatine Gummies | 60 Serves =>
		Storm Sleep | 60 ct :: Storm Sleep Gummies | 60 ct => a/0/0 b/0/0`)
}

func TestSynonymsAndShopNotesDoNotChangeItem(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm BCAA | 30 Serves / Grape :: Storm BCAAs | 30 Serves / Grape => a/0/0 b/0/0
		Storm Non-Stim | 30 Serves / Grape :: Storm Caffeine Free | 30 Serves / Grape => a/0/0 b/0/0
		Storm Non-Stim | 30 Serves / Grape :: Storm Sugar Free | 30 Serves / Grape =>
		Storm Plant Protein 1 kg | Mango :: Storm Vegan Protein 1 kg | Mango => a/0/0 b/0/0
		Storm Casein 1 kg | Mango :: Storm Micellar Casein 1 kg | Mango => a/0/0 b/0/0
		Storm Whey 1 kg | Mango | Lime :: Storm Whey 1 kg | Mango (Limited Edition) | Peach => a/0/0 b/0/0`)
}
