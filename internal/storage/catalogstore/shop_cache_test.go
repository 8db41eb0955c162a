package catalogstore_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestListShopsReflectsChangesFromOtherProcess(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		ctx := t.Context()
		reader := database.Open(t)
		writer := database.Open(t)

		addShops := func(labels ...string) {
			for _, label := range labels {
				shop := catalogstore.ShopParams{Name: label + ".example", StartURL: "https://" + label + ".example"}
				_, err := writer.Catalog.AddShops(ctx, []catalogstore.ShopParams{shop})
				storetest.RequireNoError(t, err)
			}
		}

		assertCacheIsCurrent := func(step string) {
			t.Helper()

			actual, err := reader.Catalog.ListShops(ctx)
			storetest.RequireNoError(t, err)

			expected, err := database.Open(t).Catalog.ListShops(ctx)
			storetest.RequireNoError(t, err)

			if !reflect.DeepEqual(actual, expected) {
				t.Errorf("%s: got %v, expected %v", step, actual, expected)
			}
		}

		assertCacheIsCurrent("no shops")

		addShops("b", "c", "d", "e", "f")
		assertCacheIsCurrent("first shops")

		addShops("a")
		assertCacheIsCurrent("shop that sorts first")

		storetest.RequireNoError(t, writer.Catalog.UpdateMarkets(ctx, "c.example", func(*model.Shop) []model.MarketSettings {
			return []model.MarketSettings{{Market: "DE"}}
		}))

		assertCacheIsCurrent("changed setting")

		storetest.RequireNoError(t, writer.Catalog.DeleteShop(ctx, "b.example"))
		assertCacheIsCurrent("deleted shop")

		storetest.RequireNoError(t, writer.Catalog.DeleteShop(ctx, "d.example"))
		addShops("d")
		assertCacheIsCurrent("shop deleted and added again")

		addShops("g", "h")
		storetest.RequireNoError(t, writer.DB.PruneChanges(ctx, time.Now().Add(time.Hour)))
		assertCacheIsCurrent("pruned change log")
	})
}
