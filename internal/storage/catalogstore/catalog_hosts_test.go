package catalogstore_test

import (
	"errors"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

var backendHost = model.CatalogHost{Name: "api.backend.test", Origin: "https://api.backend.test"}

func addShopWithHost(t *testing.T, store *storage.Repositories, shopName string, host model.CatalogHost) error {
	params := catalogstore.ShopParams{Name: shopName, StartURL: "https://" + shopName, CatalogHost: host}
	_, err := store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{params})

	return err
}

func assertConflict(t *testing.T, operation string, err error) {
	t.Helper()

	if !errors.Is(err, apperr.Conflict) {
		t.Errorf("%s: got error %v, expected a conflict", operation, err)
	}
}

func TestCatalogHostBelongsToOneShop(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		ctx := t.Context()

		storetest.RequireNoError(t, addShopWithHost(t, store, "a.test", backendHost))
		storetest.RequireNoError(t, addShopWithHost(t, store, "b.test", model.CatalogHost{}))

		assertConflict(t, "add the host as a shop", addShopWithHost(t, store, backendHost.Name, model.CatalogHost{}))
		assertConflict(t, "share the host", store.Catalog.SetCatalogHost(ctx, "b.test", backendHost))
		assertConflict(t, "name a shop as the host", store.Catalog.SetCatalogHost(ctx, "a.test", model.CatalogHost{Name: "b.test"}))

		_, err := store.Catalog.MarkShopRemoved(ctx, "a.test")
		storetest.RequireNoError(t, err)
		storetest.RequireNoError(t, store.Catalog.SetCatalogHost(ctx, "b.test", backendHost))
		assertConflict(t, "restore the first shop", store.Catalog.RestoreShop(ctx, "a.test"))
	})
}

func TestOptOutOfCatalogHostHidesAndErasesShop(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		ctx := t.Context()

		assertOptedOut := func(step string, expected bool) *model.Shop {
			t.Helper()

			shops, err := store.Catalog.ListShops(ctx)
			storetest.RequireNoError(t, err)

			if got := shops[0]; got.OptedOut != expected || got.CatalogHost != backendHost {
				t.Errorf("%s: got OptedOut %t and catalog host %v, expected %t and %v", step, got.OptedOut, got.CatalogHost, expected, backendHost)
			}

			return shops[0]
		}

		revokeOptOut := func(domain string) {
			_, err := store.Ownership.RevokeOptOut(ctx, domain)
			storetest.RequireNoError(t, err)
		}

		storetest.RequireNoError(t, addShopWithHost(t, store, "a.test", backendHost))
		originalID := assertOptedOut("added", false).ID

		storetest.RequireNoError(t, store.Ownership.SaveOptOut(ctx, "backend.test", true))
		assertOptedOut("opt-out that covers subdomains", true)
		assertConflict(t, "clear the host", store.Catalog.SetCatalogHost(ctx, "a.test", model.CatalogHost{}))
		assertConflict(t, "name an opted-out host", addShopWithHost(t, store, "b.test", model.CatalogHost{Name: "backend.test"}))

		storetest.RequireNoError(t, store.Ownership.SaveOptOut(ctx, "a.test", false))
		revokeOptOut("a.test")
		assertOptedOut("only the own host's opt-out revoked", true)

		storetest.RequireNoError(t, store.Catalog.PurgeOptedOutShops(ctx, store.DB.Now().Add(time.Second)))

		if assertOptedOut("erased", true).ID == originalID {
			t.Errorf("got shop ID %d after the erasure, expected a new row", originalID)
		}

		revokeOptOut("backend.test")
		assertOptedOut("both opt-outs revoked", false)
	})
}
