package enrich

import (
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// listProductsToReview returns products with one finding each: of the price, the product and the offer.
func listProductsToReview() []model.Product {
	hidden := newProduct("Hidden Whey 1 kg", "=30")
	hidden.Tags = []string{"hidden"}

	return []model.Product{newProduct("Cheap Whey 1 kg", "=2"), hidden, newProduct("Sack Whey 25 kg", "=400")}
}

func (f *fixture) listOpenEntryIDs() []int64 {
	f.Helper()

	entries, err := f.store.Catalog.ListOpenReviewEntries(f.Context(), catalogstore.ReviewFilter{Limit: 100})
	f.requireNoError(err)

	var ids []int64
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}

	return ids
}

func (f *fixture) decideOpenEntries(status model.ReviewStatus) {
	f.Helper()

	f.requireNoError(f.store.Catalog.SaveReviewStatus(f.Context(), f.listOpenEntryIDs(), status))
	f.updateFacts()
}

// interruptionsByName suspend the validation of products, whose values stay the same.
var interruptionsByName = map[string]func(f *fixture, products []model.Product){
	"delisted": func(f *fixture, _ []model.Product) {
		f.recordCrawl("a.test")
		f.updateFacts()
	},
	"shop removed": func(f *fixture, _ []model.Product) {
		_, err := f.store.Catalog.MarkShopRemoved(f.Context(), "a.test")
		f.requireNoError(err)
		f.updateFacts()
		f.requireNoError(f.store.Catalog.RestoreShop(f.Context(), "a.test"))
	},
	"no price": func(f *fixture, products []model.Product) {
		for i := range products {
			products[i].Variants[0].Price = model.Amount{}
		}

		f.recordCrawl("a.test", products...)
		f.updateFacts()
	},
	"other exclusion": func(f *fixture, products []model.Product) {
		for i := range products {
			products[i].NotPurchasable = true
		}

		f.recordCrawl("a.test", products...)
		f.updateFacts()
	},
	"hidden by the operator": func(f *fixture, products []model.Product) {
		for _, valuesByVariant := range []map[string]string{{"": "yes"}, {}} {
			values := catalogstore.CorrectionValues{}
			for _, product := range products {
				values[catalogstore.CorrectionKey{Product: f.getListing(product.ID).Number, Field: model.HiddenField}] = valuesByVariant
			}

			f.requireNoError(f.store.Catalog.ReplaceCorrections(f.Context(), values))
			f.updateFacts()
		}
	},
}

func TestDecisionOutlastsInterruptedValidation(t *testing.T) {
	for name, interrupt := range interruptionsByName {
		t.Run(name, func(t *testing.T) {
			forEachDatabase(t, func(f *fixture) {
				f.restartEnricher(newFoodCollection())
				f.recordCrawl("a.test", listProductsToReview()...)
				f.updateFacts()
				f.assertEqual("open entries", len(f.listOpenEntries()), len(listProductsToReview()))
				f.decideOpenEntries(model.ReviewAccepted)

				interrupt(f, listProductsToReview())

				f.recordCrawl("a.test", listProductsToReview()...)
				f.updateFacts()

				for _, product := range listProductsToReview() {
					f.assertExclusions("a.test", product.ID, "ranked")
				}
			})
		})
	}
}

func TestDecisionEndsWithItsFinding(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	product := newProduct("Honey 500 g", "=9")

	crawlWithTags := func(tags ...string) {
		product.Tags = tags
		f.recordCrawl("a.test", product)
		f.updateFacts()
	}

	crawlWithTags("hidden")
	f.decideOpenEntries(model.ReviewAccepted)
	crawlWithTags()
	crawlWithTags("hidden")
	f.assertExclusions("a.test", product.ID, "hidden_tag")
}

func TestOutlierReasonNamesLimitOfUsualPrices(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.restartEnricher(newFoodCollection())
	f.recordCrawl("a.test", newProduct("Cheap Whey 1 kg", "=2"), newProduct("Typo Creatine 1 kg", "=2990"))
	f.updateFacts()

	var reasons []string
	for _, entry := range f.listOpenEntries() {
		reasons = append(reasons, entry.Reason)
	}

	slices.Sort(reasons)
	f.assertEqual("reasons", strings.Join(reasons, " "),
		"The price is 2.00 EUR, but usual prices in its category begin at about 5.00 EUR. "+
			"The price is 2990.00 EUR, but usual prices in its category end at about 250.00 EUR.")
}
