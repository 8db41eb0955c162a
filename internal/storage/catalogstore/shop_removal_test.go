package catalogstore_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestRemovedShopIsNeverDue(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		crawledAt := time.Unix(1_770_000_000, 0)
		storetest.SeedCrawl(t, store, "a.test", crawledAt, storetest.NewProduct("1", "Tea", "3"))

		schedule := []catalogstore.ScheduledCrawl{{Shop: "a.test", DueAt: crawledAt}}
		assertDueCount := func(expected int) {
			t.Helper()

			catalogCrawls, err := store.Catalog.ListDueShops(t.Context(), 10, 10, 10)
			storetest.RequireNoError(t, err)

			detailCrawls, err := store.Catalog.ListShopsDueForDetailCrawl(t.Context(), 10)
			storetest.RequireNoError(t, err)

			if len(catalogCrawls) != expected || len(detailCrawls) != expected {
				t.Errorf("got catalog crawls %v and detail crawls %v, expected %d of each", catalogCrawls, detailCrawls, expected)
			}
		}

		storetest.RequireNoError(t, store.Catalog.ScheduleCrawls(t.Context(), schedule))
		assertDueCount(1)

		_, err := store.Catalog.MarkShopRemoved(t.Context(), "a.test")
		storetest.RequireNoError(t, err)
		assertDueCount(0)

		// A scheduler may have read the shop before its removal.
		storetest.RequireNoError(t, store.Catalog.ScheduleCrawls(t.Context(), schedule))
		assertDueCount(0)

		storetest.RequireNoError(t, store.Catalog.RestoreShop(t.Context(), "a.test"))
		storetest.RequireNoError(t, store.Catalog.ScheduleCrawls(t.Context(), schedule))
		assertDueCount(1)
	})
}

func TestRemovalStopsRunningCrawl(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		storetest.SeedCrawl(t, store, "a.test", time.Unix(1_770_000_000, 0), storetest.NewProduct("1", "Tea", "3"))

		err := store.DB.WithLease(t.Context(), "a.test", "Catalog", func(ctx context.Context, lease db.Lease) error {
			_, err := store.Catalog.MarkShopRemoved(ctx, "a.test")
			storetest.RequireNoError(t, err)

			return store.DB.WriteWithLease(ctx, lease, func(db.Tx) error { return nil })
		})
		if !errors.Is(err, db.ErrLeaseLost) {
			t.Errorf("got error %v, expected %v", err, db.ErrLeaseLost)
		}
	})
}

func TestRestoredShopIsNotDeleted(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		storetest.SeedCrawl(t, store, "a.test", time.Unix(1_770_000_000, 0), storetest.NewProduct("1", "Tea", "3"))

		removedAt, err := store.Catalog.MarkShopRemoved(t.Context(), "a.test")
		storetest.RequireNoError(t, err)
		storetest.RequireNoError(t, store.Catalog.RestoreShop(t.Context(), "a.test"))

		if err := store.Catalog.DeleteRemovedShop(t.Context(), "a.test", removedAt); !errors.Is(err, db.ErrNotFound) {
			t.Errorf("got error %v, expected %v", err, db.ErrNotFound)
		}
	})
}
