package match_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const (
	whey         = "Apex | Summit Whey 1 kg"
	wheyWithGTIN = whey + " | =4006381333931"
)

func (f *fixture) recordProtein(shopName, line string, proteinGrams int) {
	f.Helper()

	product := match.ParseTestProduct("0", line)
	product.Description = fmt.Sprintf("<p>Nutrition per 100 g: protein %d g, fat 5 g, carbohydrate 6 g</p>", proteinGrams)
	f.recordCrawlProducts(shopName, product)
}

// assertItemFacts compares the facts that a shop's first offer has from its item.
func (f *fixture) assertItemFacts(shopName, expected string) {
	f.Helper()

	facts := f.listListings()[shopName+"/0"].Offers[0].Facts

	var got []any
	if facts.GTINSource == model.SourceItem {
		got = append(got, facts.GTIN)
	}

	if facts.QuantitySource == model.SourceItem {
		got = append(got, facts.Quantity.Amount)
	}

	if facts.NutritionSource == model.SourceItem {
		got = append(got, *facts.Nutrition.ProteinG)
	}

	if fmt.Sprint(got) != expected {
		f.Fatalf("item facts of shop %s: got %v, expected %s", shopName, got, expected)
	}
}

func (f *fixture) assertReviewKinds(expected ...model.ReviewKind) []model.ReviewEntry {
	f.Helper()
	f.computeMatchIDs()

	entries, err := f.store.Catalog.ListOpenReviewEntries(f.Context(), catalogstore.ReviewFilter{Limit: 100})
	f.requireNoError(err)

	var got []model.ReviewKind
	for _, entry := range entries {
		got = append(got, entry.Kind)
	}

	if !slices.Equal(got, expected) {
		f.Fatalf("review entries: got %+v, expected the kinds %q", entries, expected)
	}

	return entries
}

func TestItemSharesFactsWhileTheirSourceStays(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", whey)
		f.recordCrawl("b", "Apex | Gipfel Molkenprotein | =4006381333931")
		f.assertItemFacts("a", "[]")

		f.recordProtein("c", wheyWithGTIN, 80)
		f.assertItemFacts("a", "[4006381333931 80]")
		f.assertItemFacts("b", "[1000 80]")
		f.assertItemFacts("c", "[]")

		f.recordProtein("c", wheyWithGTIN, 78)
		f.assertItemFacts("b", "[1000 78]")

		shop := f.getShop("c")
		shop.UnlistedReason = model.UnlistedBlocked
		f.saveCrawlState(shop)
		f.assertItemFacts("a", "[4006381333931]")

		f.requireNoError(f.store.Catalog.DeleteShop(f.Context(), "b.example"))
		f.assertItemFacts("a", "[]")

		records, err := db.Collect(f.Context(), f.store.DB.Session, db.ScanOne[[]byte], `SELECT record FROM product_groups WHERE merged_into = 0`)
		f.requireNoError(err)

		for _, record := range records {
			tables, err := catalogstore.DecodeGroupTables(record)
			if err != nil || strings.Contains(fmt.Sprint(tables), "Molkenprotein") {
				f.Errorf("got group %v and error %v, expected it to lack the title of the deleted shop", tables, err)
			}
		}
	})
}

func TestSharedGTINIsNoEvidence(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", whey)
		f.recordCrawl("b", wheyWithGTIN)
		f.assertItemFacts("a", "[4006381333931]")

		f.recordCrawl("a", "Apex | Summit Casein 1 kg")
		f.assertMatches()
		f.assertItemFacts("a", "[]")
	})
}

func TestConflictingFactsAreReviewedAndNotShared(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", whey)
		f.recordProtein("b", whey, 80)
		f.recordProtein("c", whey, 24)
		f.assertItemFacts("a", "[]")
		f.assertReviewKinds("item_conflict")

		f.recordProtein("c", whey, 79)
		f.assertItemFacts("a", "[80]")
		f.assertReviewKinds()

		f.recordCrawl("d", "Valdora | Oro 1 kg | =036000291452")
		f.recordCrawl("e", "Valdora | Oro 500 g | =036000291452")
		f.assertReviewKinds("item_conflict")
	})
}

func TestConflictEndsWhenEitherShopChanges(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordProtein("a", whey, 24)
		f.computeMatchIDs()
		f.recordProtein("b", whey, 80)
		f.assertReviewKinds("item_conflict")

		f.recordProtein("a", whey, 30)
		f.assertReviewKinds("item_conflict")

		f.recordProtein("a", whey, 79)
		f.assertReviewKinds()

		f.recordProtein("a", whey, 24)
		f.assertReviewKinds("item_conflict")

		f.recordCrawl("b")
		f.assertReviewKinds()
	})
}

func TestConflictingCategoriesAreReviewed(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.collections = []config.Collection{{Name: config.DefaultCollection, CategorySets: []string{"supplements"}}}

	recordType := func(shopName, productType string) {
		product := match.ParseTestProduct("0", "Valdora | Storm 300 g | Mango | Lemon")
		product.Categories = []string{productType}
		f.recordCrawlProducts(shopName, product)
	}

	recordType("a", "Pre-Workout")
	recordType("b", "Fat Burner")

	const expected = "The product is in fat-burner, and another shop's in pre-workout for the same item."
	if entry := f.assertReviewKinds("item_conflict")[0]; entry.Reason != expected {
		t.Errorf("reason: got %q, expected %q", entry.Reason, expected)
	}

	recordType("b", "Pre-Workout")
	f.assertReviewKinds()
}

func TestItemSharesServings(t *testing.T) {
	const powder = "Apex | Summit Whey 990 g"

	forEachDatabase(t, func(f *fixture) {
		recordDescription := func(shopName, description string) {
			product := match.ParseTestProduct("0", powder)
			product.Description = description
			f.recordCrawlProducts(shopName, product)
		}

		assertServings := func(shopName, expected string) {
			f.Helper()

			listing := f.listListings()[shopName+"/0"]
			offer := &listing.Offers[0]

			if got := fmt.Sprintf("%v %s", offer.ServingCount(listing.Facts.Nutrition), offer.Facts.ServingsSource); got != expected {
				f.Errorf("servings of shop %s: got %q, expected %q", shopName, got, expected)
			}
		}

		recordDescription("a", "")
		recordDescription("b", "A tub has 33 servings.")
		recordDescription("c", "Serving size: 45 g. Per 100 g: protein 80 g, fat 5 g")
		assertServings("a", "33 other shop")
		assertServings("b", "33 description")
		assertServings("c", "22 ")

		f.recordCrawl("c")
		recordDescription("d", "A tub has 40 servings.")
		f.assertMatches("a/0/0 b/0/0 d/0/0")
		assertServings("a", "0 ")

		f.recordCrawl("d")
		assertServings("a", "33 other shop")

		f.recordCrawl("b")
		assertServings("a", "0 ")
	})
}
