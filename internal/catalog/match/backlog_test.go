package match_test

import (
	"maps"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const blender = "Kivora | Blender BL300UK"

func TestSortedBacklogKeepsIDsAndOverrides(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.matcher.SetBatchLimits(1, 0)

		f.recordCrawl("a", fryer, kettle)
		f.recordCrawl("b", fryer, kettle)
		f.recordCrawl("c", fryer, blender)
		f.assertMatches("a/0/0 b/0/0 c/0/0", "a/1/0 b/1/0")

		f.requireNoError(f.splitOffers("c/0/0"))
		f.requireNoError(f.mergeOffers("a/1/0", "c/1/0"))
		formerIDs := f.computeMatchIDs()

		f.recordCrawl("a", blackFryer, kettle+" Steel")
		f.recordCrawl("c", blackFryer, blender+" Steel")
		f.assertMatches("a/0/0 b/0/0", "a/1/0 b/1/0 c/1/0")

		if matchIDs := f.computeMatchIDs(); !maps.Equal(matchIDs, formerIDs) {
			f.Errorf("match IDs: got %v, expected %v", matchIDs, formerIDs)
		}

		f.recordCrawl("b", fryer)
		f.recordCrawl("d", fryer, kettle)
		f.recordCrawl("a")
		f.assertMatches("b/0/0 d/0/0")
	})
}

// The two fryers of shop b tie only if they are in one batch. Otherwise the first one takes the item.
func TestSortedBacklogResolvesMakerInOneBatch(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.matcher.SetBatchLimits(3, 0)

	f.recordCrawl("a", fryer)
	f.recordCrawl("b", blackFryer, blender, "Valdora | Toaster TS100UK", whiteFryer)
	f.assertMatches()
}

func TestSortedBacklogKnowsBoilerplateOfOtherBatches(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.matcher.SetBatchLimits(1, 0)

	f.recordCrawl("a", "Apex | Storm 1 kg | Mango")
	f.recordCrawl("b", "Apex | Storm Carton 1 kg | Mango", "Dynamo | Canyon Carton 600 g | Banana", "Valdora | Meadow Carton 800 g | Banana")
	f.assertMatches("a/0/0 b/0/0")
}

func TestSortedBacklogInfersBrandsFromWholeShops(t *testing.T) {
	t.Parallel()

	products := formatTitles("%s %s", []string{"Valdora", "Kivora", "Norvex", "Belmira"}, []string{"Whey 1 kg", "Creatine 500 g", "Casein 900 g"})

	f := newFixture(t, storetest.NewSQLite(t))
	f.matcher.SetBatchLimits(1, 0)
	f.recordCrawlProducts("a", products...)
	f.recordCrawlProducts("b", products...)

	if matches := f.listMatches(); len(matches) != len(products) {
		t.Errorf("matches: got %q, expected %d", matches, len(products))
	}
}
