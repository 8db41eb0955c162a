package doctor

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestExhaustedImageBudgetIsReported(t *testing.T) {
	store := storetest.NewSQLite(t).Open(t)
	settings := config.Default()
	storetest.SeedCrawl(t, store, "a.test", time.Now().Truncate(time.Second), storetest.NewProduct("1", "Beans", "9"))
	listing, err := store.Catalog.GetListing(t.Context(), "a.test", "1")
	storetest.RequireNoError(t, err)
	_, err = store.Catalog.SaveThumbnail(t.Context(), db.Lease{}, listing, make([]byte, 990_000), settings.Images.DiskBudget.Bytes)
	storetest.RequireNoError(t, err)
	assertFinding(t, NewImageBudgetCheck(store.Catalog, &settings), StatusPass, "1 of 2000 MB")
	settings.Images.DiskBudget.Bytes = 1e6
	assertFinding(t, NewImageBudgetCheck(store.Catalog, &settings), StatusWarn, "1 of 1 MB")
}
