package pricehistory_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/pricehistory"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestTimelineOmitsPlaceholderPrice(t *testing.T) {
	store := storetest.NewSQLite(t).Open(t)
	for i, price := range []string{"20", "99999", "16"} {
		crawledAt := time.Unix(1_700_000_000, 0).Add(time.Duration(i) * time.Hour)
		storetest.SeedCrawl(t, store, "shop.test", crawledAt, storetest.NewProduct("1", "Tea", price))
	}

	listing, err := store.Catalog.GetListing(t.Context(), "shop.test", "1")
	storetest.RequireNoError(t, err)

	enricher := enrich.New(enrich.Stores{Catalog: store.Catalog, DB: store.DB, Changes: store.Scheduler}, &config.Config{})
	timeline, err := pricehistory.NewService(store.Catalog, nil, enricher).GetTimeline(t.Context(), listing, &listing.Offers[0])
	storetest.RequireNoError(t, err)

	if len(timeline.Intervals) != 2 {
		t.Errorf("got intervals %v, expected only those at 20 and 16", timeline.Intervals)
	}
}
