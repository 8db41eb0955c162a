package db_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestPruneChangesKeepsUnconsumedEntries(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		ctx := t.Context()

		for day := 1; day <= 3; day++ {
			crawledAt := time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC)
			storetest.SeedCrawl(t, store, "a.test", crawledAt, storetest.NewProduct("1", "Coffee", "9.90"))
		}

		storetest.RequireNoError(t, store.DB.AdvanceConsumerCursor(ctx, "facts", 5))
		storetest.RequireNoError(t, store.DB.PruneChanges(ctx, store.DB.Now().Add(time.Hour)))

		changes, err := store.DB.ListChanges(ctx, 5, 1)
		if err != nil || len(changes) != 1 {
			t.Errorf("ListChanges after the cursor: got %v and error %v, expected one change", changes, err)
		}

		if _, err := store.DB.ListChanges(ctx, 0, 1); !errors.Is(err, db.ErrChangesPruned) {
			t.Errorf("ListChanges after position 0: got error %v, expected ErrChangesPruned", err)
		}

		if _, err := db.DrainChanges(ctx, store.DB, 0); !errors.Is(err, db.ErrChangesPruned) {
			t.Errorf("DrainChanges after position 0: got error %v, expected ErrChangesPruned", err)
		}
	})
}

func TestDrainChangesMergesAllBatchesAndFiltersKinds(t *testing.T) {
	const shopCount = 2500 // more than two batches

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		changeLog := database.Open(t).DB
		ctx := t.Context()

		shopIDs := make([]int64, shopCount)
		for i := range shopIDs {
			shopIDs[i] = int64(i + 1)
		}

		err := changeLog.Write(ctx, func(tx db.Tx) error {
			storetest.RequireNoError(t, tx.AppendChange(ctx, db.ProductsChanged, 1, roaring.BitmapOf(1)))
			storetest.RequireNoError(t, tx.AppendChange(ctx, db.ProductsChanged, 1, roaring.BitmapOf(2)))
			storetest.RequireNoError(t, tx.AppendChanges(ctx, db.ShopChanged, shopIDs, nil))
			storetest.RequireNoError(t, tx.AppendChange(ctx, db.FactsChanged, 1, roaring.BitmapOf(3)))

			return tx.AppendChange(ctx, db.MatchesChanged, 0, roaring.BitmapOf(4))
		})

		storetest.RequireNoError(t, err)

		changes, err := db.DrainChanges(ctx, changeLog, 1, db.ProductsChanged, db.FactsChanged)
		storetest.RequireNoError(t, err)

		if changes.Position != shopCount+4 || changes.EntryCount != shopCount+3 || len(changes.ShopIDs) != shopCount {
			t.Errorf("got position %d, %d entries and %d shops, expected %d, %d and %d",
				changes.Position, changes.EntryCount, len(changes.ShopIDs), shopCount+4, shopCount+3, shopCount)
		}

		if !slices.Equal(changes.Products.ToArray(), []uint32{2, 3}) {
			t.Errorf("got products %v, expected {2,3}", changes.Products)
		}

		remaining, err := db.DrainChanges(ctx, changeLog, changes.Position)
		if err != nil || remaining.Position != changes.Position || remaining.EntryCount != 0 {
			t.Errorf("at the end of the log: got %+v and error %v, expected no entries at the same position", remaining, err)
		}
	})
}

func TestListChangesSeesEachCommitOfAnotherProcess(t *testing.T) {
	// The fake clock stands still, so no confirmation expires.
	synctest.Test(t, func(t *testing.T) {
		database := storetest.NewSQLite(t)
		reader := database.Open(t).DB
		writer := database.Open(t).DB

		assertChangeCount := func(phase string, position int64, expected int) {
			t.Helper()

			// The second call can use what the first has confirmed.
			for range 2 {
				changes, err := reader.ListChanges(t.Context(), position, 10)
				if err != nil || len(changes) != expected {
					t.Errorf("%s: got %d changes after position %d and error %v, expected %d", phase, len(changes), position, err, expected)
				}
			}
		}

		appendChange := func(beforeCommit func() error) error {
			return writer.Write(t.Context(), func(tx db.Tx) error {
				return errors.Join(tx.AppendChange(t.Context(), db.ShopChanged, 1, nil), beforeCommit())
			})
		}

		commit := func() error { return nil }

		storetest.RequireNoError(t, appendChange(commit))
		assertChangeCount("at the end", 1, 0)
		storetest.RequireNoError(t, appendChange(commit))
		assertChangeCount("after a commit", 1, 1)

		storetest.RequireNoError(t, appendChange(func() error {
			assertChangeCount("before a commit", 2, 0)
			return nil
		}))
		assertChangeCount("after a commit that began before the last call", 2, 1)

		_ = appendChange(func() error { return errors.New("roll back") })
		assertChangeCount("after a rollback", 3, 0)
		storetest.RequireNoError(t, appendChange(commit))
		assertChangeCount("after the position of a rollback was used again", 3, 1)

		storetest.RequireNoError(t, os.Truncate(filepath.Join(database.Directory, db.SQLiteFileName+"-position"), 0))
		assertChangeCount("at the end, with an outdated file", 4, 0)
		assertChangeCount("before the end, with an outdated file", 3, 1)
	})
}
