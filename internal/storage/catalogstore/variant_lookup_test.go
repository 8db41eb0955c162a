package catalogstore_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestFindOffersByVariantSearchesAllMarketsOfOneShop(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		crawledAt := time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)

		newProduct := func(id string, variantIDs ...string) model.Product {
			product := storetest.NewProduct(id, "Tea", "5")
			priceState := product.Variants[0].PriceState
			product.Variants = nil

			for _, variantID := range variantIDs {
				product.Variants = append(product.Variants, model.Variant{ID: variantID, PriceState: priceState})
			}

			return product
		}

		storetest.SeedCrawl(t, store, "other.test", crawledAt, newProduct("green", "12"))
		numbers := storetest.SeedMarketCrawl(t, store, "a.test", "DE", crawledAt, newProduct("green", "123", "12"), newProduct("black", "12"))
		frenchNumbers := storetest.SeedMarketCrawl(t, store, "a.test", "FR", crawledAt, newProduct("white", "9"))

		keys := []model.ProductKey{{Variant: "123"}, {Product: "green", Variant: "12"}, {Variant: "9"}, {Variant: "2"}, {Variant: "12"}}
		found, err := store.Catalog.FindOffersByVariant(t.Context(), "a.test", keys, 8)
		storetest.RequireNoError(t, err)

		expected := [][]catalogstore.OfferKey{{{Product: numbers[0]}}, {{Product: numbers[0], Offer: 1}}, {{Product: frenchNumbers[0]}}, nil}
		if !reflect.DeepEqual(found[:4], expected) || len(found[4]) != 2 {
			t.Errorf("got %v, expected %v and then two offers", found, expected)
		}
	})
}
