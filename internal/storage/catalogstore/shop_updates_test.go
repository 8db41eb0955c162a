package catalogstore_test

import (
	"errors"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestDeleteShopAppendsChangesAndRevokesLease(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		ctx := t.Context()
		numbers := storetest.SeedCrawl(t, store, "a.test", newJanuaryDate(1), storetest.NewProduct("1", "Coffee", "9.90"))

		lease, err := store.DB.AcquireLease(ctx, "a.test", "Catalog")
		storetest.RequireNoError(t, err)

		position, err := store.DB.GetLatestChangePosition(ctx)
		storetest.RequireNoError(t, err)

		storetest.RequireNoError(t, store.Catalog.DeleteShop(ctx, "a.test"))

		changes, err := store.DB.ListChanges(ctx, position, 10)
		if err != nil || len(changes) != 3 || !changes[0].Products.Contains(numbers[0]) || changes[1].Kind != db.DataErased {
			t.Errorf("got changes %v and error %v, expected one each for the product, the erasure and the shop", changes, err)
		}

		listings, err := store.Catalog.ListListings(ctx, numbers, catalogstore.WithDescription)
		if err != nil || len(listings) > 0 {
			t.Errorf("got listings %v and error %v, expected none", listings, err)
		}

		if err := store.Catalog.CommitCrawl(ctx, lease, catalogstore.CrawlCommit{}); !errors.Is(err, db.ErrLeaseLost) {
			t.Errorf("CommitCrawl after DeleteShop: got error %v, expected ErrLeaseLost", err)
		}
	})
}

func TestDeleteUnknownShopReturnsWrappedNotFound(t *testing.T) {
	const expected = `delete shop "a.test": not found`

	store := storetest.NewSQLite(t).Open(t)

	err := store.Catalog.DeleteShop(t.Context(), "a.test")
	if !errors.Is(err, db.ErrNotFound) || err.Error() != expected {
		t.Errorf("got error %v, expected ErrNotFound with the text %s", err, expected)
	}
}
