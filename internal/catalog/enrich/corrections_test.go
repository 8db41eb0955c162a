package enrich

import (
	"errors"
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestCorrectionsPersistAcrossCrawlsAndParserRevisions(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.restartEnricher(newWheyCollection(config.DefaultCollection))
		f.recordCrawl("a.test", wheyProduct, shakerProduct)

		for _, correction := range []model.Correction{
			{Field: model.QuantityField, Value: "2 x 400 G"},
			{Field: model.ServingsField, Value: "16.5"},
			{Field: model.GTINField, Value: "4006381333931"},
			{Field: model.BrandField, Value: "Fjell"},
			{Field: model.NutritionField, Value: "protein=78,5 serving=30"},
			{Field: model.CategoryField, Value: "Creatine"},
		} {
			f.requireNoError(f.enricher.ValidateCorrection(f.Context(), f.getListing("2"), correction))
			storetest.SeedCorrection(f, f.store, f.getListing("2").Number, correction)
		}

		notGoodsCorrection := model.Correction{Field: model.NotGoodsField, Value: "yes"}
		storetest.SeedCorrection(f, f.store, f.getListing("1").Number, notGoodsCorrection)

		renamedProduct := shakerProduct
		renamedProduct.Title = "Something 5 kg"
		f.recordCrawl("a.test", wheyProduct, renamedProduct)
		f.enricher.revision++
		f.updateFacts()

		listing := f.getListing("2")
		offer := &listing.Offers[0]
		f.assertEqual("quantity", *offer.Facts.Quantity, "{800 g}")
		f.assertEqual("quantity source", offer.Facts.QuantitySource, "correction")
		f.assertEqual("servings", offer.ServingCount(listing.Facts.Nutrition), 16.5)
		f.assertEqual("GTIN", offer.BestGTIN(), "4006381333931")
		f.assertEqual("brand", listing.Facts.Brand, "Fjell")
		f.assertEqual("protein", *listing.Facts.Nutrition.ProteinG, 78.5)
		f.assertEqual("categories", listing.Facts.Categories, "[creatine]")
		f.assertEqual("excluded collections", listing.Facts.ExcludedCollections, "[]")

		notGoodsListing := f.getListing("1")
		f.assertEqual("not goods", notGoodsListing.Facts.NotGoods, true)
		f.assertEqual("unit price of non-goods", notGoodsListing.Offers[0].UnitPrice(), "unknown")

		deletion := catalogstore.CorrectionValues{{Product: listing.Number, Field: model.QuantityField}: nil}
		f.requireNoError(f.store.Catalog.ReplaceCorrections(f.Context(), deletion))
		f.updateFacts()
		f.assertEqual("quantity after deletion", *f.getListing("2").Offers[0].Facts.Quantity, "{5000 g}")

		remainingCorrections, err := f.store.Catalog.ListCorrections(f.Context(), "a.test")
		f.requireNoError(err)
		f.assertEqual("remaining corrections", len(remainingCorrections), 6)
	})
}

func TestInvalidCorrectionsAreRejected(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		product := wheyProduct
		product.Variants = append(slices.Clone(wheyProduct.Variants), model.Variant{ID: "9"})

		f.restartEnricher(newWheyCollection(config.DefaultCollection))
		f.recordCrawl("a.test", product)

		for _, correction := range []model.Correction{
			{Field: model.QuantityField, Value: "plenty"},
			{Field: model.QuantityField, Value: " "},
			{Field: model.ServingsField, Value: "0"},
			{Field: model.ServingsField, Value: "NaN"},
			{Field: model.QuantityField, Value: "1 kg", VariantID: "7"},
			{Field: model.BrandField, Value: "Fjell", VariantID: "9"},
			{Field: model.GTINField, Value: "4006381333932", VariantID: "9"},
			{Field: model.GTINField, Value: "4006381333931"},
			{Field: model.NutritionField, Value: "protein=80 fat=50"},
			{Field: model.NutritionField, Value: "protein=nan"},
			{Field: model.NutritionField, Value: "salt=1"},
			{Field: model.CategoryField, Value: "wey"},
			{Field: model.NotGoodsField, Value: "maybe"},
			{Field: "price", Value: "1"},
		} {
			err := f.enricher.ValidateCorrection(f.Context(), f.getListing("1"), correction)
			if !errors.Is(err, ErrInvalidCorrection) {
				f.Errorf("%+v: got %v, expected ErrInvalidCorrection", correction, err)
			}
		}
	})
}

func TestCategoryCorrectionAddsParentsThatTheCollectionHas(t *testing.T) {
	for expected, collection := range map[string]config.Collection{
		"[protein-powder whey]": {Name: config.DefaultCollection, CategorySets: []string{"supplements"}},
		"[whey]":                {Name: config.DefaultCollection, Categories: []category.Rule{{Name: "whey", IncludePhrases: []string{"whey"}}}},
	} {
		t.Run(expected, func(t *testing.T) {
			forEachDatabase(t, func(f *fixture) {
				f.restartEnricher(collection)
				f.recordCrawl("a.test", shakerProduct)

				storetest.SeedCorrection(f, f.store, f.getListing("2").Number, model.Correction{Field: model.CategoryField, Value: "whey"})
				f.updateFacts()
				f.assertEqual("categories", f.getListing("2").Facts.Categories, expected)
			})
		})
	}
}
