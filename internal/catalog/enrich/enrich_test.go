package enrich

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestOnlyChangedProductsAreDerived(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		beansProduct := storetest.NewProduct("3", "Beans 250 g", "9")
		f.recordCrawl("a.test", wheyProduct, shakerProduct, beansProduct)
		f.assertEqual("writes in the first pass", f.updateFacts(), 3)
		f.assertEqual("unit price", f.getListing("3").Offers[0].UnitPrice(), "36.00")
		f.assertEqual("writes in the second pass", f.updateFacts(), 0)

		// This sentinel value survives until its product is derived again.
		wheyListing := f.getListing("1")
		wheyListing.Facts.Brand = "sentinel"
		f.requireNoError(f.store.Catalog.SaveFacts(f.Context(), db.Lease{}, []*model.Listing{wheyListing}))

		beansProduct.Title = "Beans 500 g"
		page := []catalogstore.PageProduct{
			{Product: &wheyProduct, Number: wheyListing.Number},
			{Product: &beansProduct, Number: f.getListing("3").Number},
		}

		f.requireNoError(f.store.Catalog.SaveProductPage(f.Context(), db.Lease{}, wheyListing.Shop.ID, f.now, page))
		f.assertEqual("writes after a change", f.updateFacts(), 1)
		f.assertEqual("unit price", f.getListing("3").Offers[0].UnitPrice(), "18.00")
		f.assertEqual("brand", f.getListing("1").Facts.Brand, "sentinel")

		f.restartEnricher()
		f.assertEqual("writes after a restart", f.updateFacts(), 0)

		f.restartEnricher()
		f.enricher.revision++
		f.assertEqual("writes after a new revision", f.updateFacts(), 1)
		f.assertEqual("brand", f.getListing("1").Facts.Brand, "")
	})
}

func TestCategoriesFollowSettingsAndMembership(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a.test", wheyProduct, shakerProduct)
		f.restartEnricher(newWheyCollection("whey"))
		f.updateFacts()
		f.assertEqual("categories outside the collection", f.getListing("1").Facts.Categories, "[]")

		shop := catalogstore.ShopParams{Name: "a.test", Collections: []string{"all", "whey"}}
		_, err := f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{shop})
		f.requireNoError(err)
		f.updateFacts()
		f.assertEqual("categories in the collection", f.getListing("1").Facts.Categories, "[protein-powder whey]")
		f.assertEqual("excluded collections of the shaker", f.getListing("2").Facts.ExcludedCollections, "[whey]")

		collection := newWheyCollection("whey")
		collection.Categories = []category.Rule{{Name: "gear", IncludePhrases: []string{"shaker"}}}
		f.restartEnricher(collection)
		f.assertEqual("writes after a new rule", f.updateFacts(), 1)
		f.assertEqual("shaker is listed", f.getListing("2").Facts.IsListedIn("whey"), true)
	})
}

func TestConflictingSettingsAreReappliedOnlyAfterCooldown(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a.test", wheyProduct)
		f.restartEnricher(newWheyCollection(config.DefaultCollection))
		f.updateFacts()

		otherEnricher := newEnricher(f.store, config.Collection{Name: "other"})
		f.requireNoError(otherEnricher.UpdateFacts(f.Context()))
		f.assertEqual("writes during the cooldown", f.updateFacts(), 0)

		f.now = f.now.Add(settingsOverrideCooldown)
		f.assertEqual("writes after the cooldown", f.updateFacts(), 1)
	})
}

func TestProcessWithoutConfigUsesStoredRules(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		collection := newWheyCollection(config.DefaultCollection)
		collection.DiscountWindow.Duration = 10 * day

		f.recordCrawl("a.test", wheyProduct)
		f.restartEnricher(collection)
		f.updateFacts()

		f.restartEnricher()
		f.assertEqual("writes", f.updateFacts(), 0)

		f.recordCrawl("a.test", wheyProduct, shakerProduct)
		f.enricher.revision++
		f.updateFacts()
		f.assertEqual("categories", f.getListing("1").Facts.Categories, "[protein-powder whey]")
		f.assertEqual("excluded collections of the new product", f.getListing("2").Facts.ExcludedCollections, "[default]")
	})
}

func TestCustomRulesStoredInFormat12AreApplied(t *testing.T) {
	const snapshot = `{"Revision":2,"Rules":{"default":{"CategorySets":null,"Categories":[` +
		`{"Name":"powder","Words":["whey"],"Not":["shaker"],"NotUnder":["merch"],"Eaten":false}` +
		`],"OnlyCategories":false,"DiscountWindow":"240h0m0s"}}}`

	forEachDatabase(t, func(f *fixture) {
		merchProduct := storetest.NewProduct("3", "Whey poster", "5")
		merchProduct.Categories = []string{"Merch"}

		f.recordCrawl("a.test", wheyProduct, shakerProduct, merchProduct)
		f.requireNoError(f.store.Catalog.SaveFactsCheckpoint(f.Context(), db.Lease{}, ConsumerName, 0, snapshot))
		f.updateFacts()

		f.assertEqual("categories with an include phrase", f.getListing("1").Facts.Categories, "[powder]")
		f.assertEqual("categories with an exclude phrase", f.getListing("2").Facts.Categories, "[]")
		f.assertEqual("categories with an excluded shop category", f.getListing("3").Facts.Categories, "[]")
	})
}

func TestConcurrentProcessesDeriveEachProductOnce(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		var products []model.Product
		for i := range 600 {
			products = append(products, storetest.NewProduct(strconv.Itoa(i), "Beans 250 g", "9"))
		}

		f.recordCrawl("a.test", products...)

		position, err := f.store.DB.GetLatestChangePosition(f.Context())
		f.requireNoError(err)

		var waitGroup sync.WaitGroup
		var errs [2]error

		for i := range errs {
			enricher := newEnricher(f.database.Open(f.T))
			waitGroup.Go(func() { errs[i] = enricher.UpdateFacts(f.Context()) })
		}

		waitGroup.Wait()
		f.requireNoError(errors.Join(errs[:]...))
		f.assertEqual("writes", f.countWritesSince(position), len(products))
	})
}

func TestUpdateHandlesDeletedShopAndPrunedChangeLog(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a.test", wheyProduct)
		f.recordCrawl("b.test", wheyProduct)

		deletedListing, err := f.store.Catalog.GetListing(f.Context(), "b.test", "1")
		f.requireNoError(err)
		f.requireNoError(f.store.Catalog.DeleteShop(f.Context(), "b.test"))
		f.requireNoError(f.store.Catalog.SaveFacts(f.Context(), db.Lease{}, []*model.Listing{deletedListing}))
		f.requireNoError(f.store.DB.PruneChanges(f.Context(), f.now.Add(day)))

		f.assertEqual("writes", f.updateFacts(), 1)
	})
}

func TestDiscountsAreComputedFromPriceHistory(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		dailyPrices := slices.Concat([]string{"15"}, slices.Repeat([]string{"20"}, 16), []string{"16"})
		for _, price := range dailyPrices {
			f.recordCrawl("a.test", storetest.NewProduct("1", "Whey", price))
		}

		assessOffer := func() (model.Offer, discount.Report) {
			f.updateFacts()

			listing := f.getListing("1")
			reports, err := f.enricher.AssessDiscounts(f.Context(), []*model.Listing{listing})
			f.requireNoError(err)

			return listing.Offers[0], reports[listing.Number][0]
		}

		offer, report := assessOffer()
		f.assertEqual("30-day prior low", report.PriorLow, "15.00")
		f.assertEqual("30-day observed days", report.PriorObservedDays, 17)
		f.assertEqual("30-day verdict", report.Verdict, discount.NotReduced)
		f.assertEqual("30-day discount", offer.RealDiscountPercent(f.now), 0)

		f.restartEnricher(config.Collection{Name: config.DefaultCollection, DiscountWindow: config.Duration{Duration: 10 * day}})
		offer, report = assessOffer()
		f.assertEqual("10-day prior low", report.PriorLow, "20.00")
		f.assertEqual("10-day verified percent", report.VerifiedPercent, 20)
		f.assertEqual("10-day discount", offer.RealDiscountPercent(f.now), 20)
		f.assertEqual("discount after the window", offer.RealDiscountPercent(f.now.Add(11*day)), 0)

		f.recordCrawl("a.test", storetest.NewProduct("1", "Whey", "19"))
		f.assertEqual("discount of a new price before the next pass", f.getListing("1").Offers[0].RealDiscountPercent(f.now), 0)
	})
}

// newAverageProduct returns a product with the average size of those in the real catalogs.
func newAverageProduct(index int) model.Product {
	product := storetest.NewProduct(strconv.Itoa(index), fmt.Sprintf("Hill Estate Washed Arabica, Lot %d", index), "9")
	product.Description = strings.Repeat("<p>Ripe cherries were <b>pulped</b> and dried slowly on raised beds.</p>", 25)
	product.Options = []string{"Size", "Grind"}
	product.Categories = []string{"Coffee"}
	product.Tags = []string{"new", "medium-roast", "washed"}

	sizes := []string{"250g", "500g", "1kg"}
	grinds := []string{"Whole bean", "Filter"}
	variant := product.Variants[0]
	product.Variants = nil

	for i := range 6 {
		variant.ID = strconv.Itoa(i)
		variant.Name = sizes[i%len(sizes)] + " / " + grinds[i%len(grinds)]
		product.Variants = append(product.Variants, variant)
	}

	return product
}

// BenchmarkFirstPass measures loading products, deriving their facts and storing them.
func BenchmarkFirstPass(b *testing.B) {
	products := make([]model.Product, 5000)
	for i := range products {
		products[i] = newAverageProduct(i)
	}

	for b.Loop() {
		b.StopTimer()
		store := storetest.NewSQLite(b).Open(b)
		storetest.SeedCrawl(b, store, "a.test", time.Unix(1e9, 0), products...)
		b.StartTimer()

		if err := newEnricher(store).UpdateFacts(b.Context()); err != nil {
			b.Fatal(err)
		}
	}

	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(products)), "µs/product")
}
