package match_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// correctQuantity corrects the first product of each shop. An empty value deletes the correction.
func (f *fixture) correctQuantity(value string, shopNames ...string) {
	f.Helper()

	listings := f.listListings()
	values := catalogstore.CorrectionValues{}

	for _, shopName := range shopNames {
		key := catalogstore.CorrectionKey{Product: listings[shopName+"/0"].Number, Field: model.QuantityField}
		values[key] = map[string]string{}

		if value != "" {
			values[key]["0"] = value
		}
	}

	f.requireNoError(f.store.Catalog.ReplaceCorrections(f.Context(), values))
}

func (f *fixture) recordCorrectedWhey() {
	f.Helper()

	f.recordCrawl("a", whey)
	f.recordCrawl("b", whey)
	f.correctQuantity("900 g", "a", "b")
	f.assertMatches("a/0/0 b/0/0")
}

func TestQuantityCorrectionOfItemReachesLaterShop(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCorrectedWhey()

		f.recordCrawl("c", whey)
		f.recordCrawl("d", "Apex | Summit Whey")
		f.assertMatches("a/0/0 b/0/0 c/0/0 d/0/0")
		f.assertItemFacts("c", "[900]")
		f.assertItemFacts("d", "[900]")
		f.assertReviewKinds()

		for _, shopName := range []string{"c", "a"} {
			f.recordCrawl(shopName, "Apex | Apex Summit Whey, 1 kg")
			f.assertMatches("a/0/0 b/0/0 c/0/0 d/0/0")
			f.assertItemFacts("c", "[900]")
		}
	})
}

func TestLaterShopLosesDeletedQuantityCorrection(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCorrectedWhey()
		f.recordCrawl("c", whey)

		f.correctQuantity("", "b")
		f.assertMatches("b/0/0 c/0/0")
		f.assertItemFacts("c", "[]")

		f.correctQuantity("", "a")
		f.assertMatches("a/0/0 b/0/0 c/0/0")
	})
}

func TestQuantityCorrectionOfOneOfferStaysWithIt(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", whey)
	f.recordCrawl("b", "Apex | Summit Whey 900 g")
	f.correctQuantity("900 g", "a")
	f.assertMatches("a/0/0 b/0/0")

	f.recordCrawl("c", whey)
	f.assertMatches("a/0/0 b/0/0")
	f.assertItemFacts("c", "[]")
}

func TestQuantityCorrectionDoesNotReachOfferOfOtherSize(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCorrectedWhey()

	// This shop sells both sizes.
	f.recordCrawl("c", whey, "Apex | Summit Whey 900 g")
	f.assertMatches("a/0/0 b/0/0 c/1/0")

	f.requireNoError(f.store.Catalog.DeleteShop(f.Context(), "c.example"))

	expensive := match.ParseTestProduct("0", whey)
	expensive.Variants[0].Price = model.ParseAmount("19")
	f.recordCrawlProducts("d", expensive)
	f.assertMatches("a/0/0 b/0/0")
}
