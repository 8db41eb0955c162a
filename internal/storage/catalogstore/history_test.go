package catalogstore_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func newJanuaryDate(day int) time.Time {
	return time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC)
}

func TestHistoryHasPriceIntervalsAndObservationGaps(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		ctx := t.Context()

		// An empty price means that the shop does not list the coffee on that day.
		for i, price := range []string{"9.90", "9.90", "8.50", "", "", "8.50", "8.50"} {
			products := []model.Product{storetest.NewProduct("2", "Tea", "3")}
			if price != "" {
				products = append(products, storetest.NewProduct("1", "Coffee", price))
			}

			storetest.SeedCrawl(t, store, "a.test", newJanuaryDate(i+1), products...)
		}

		listing, err := store.Catalog.GetListing(ctx, "a.test", "1")
		storetest.RequireNoError(t, err)

		histories, err := store.Catalog.GetHistories(ctx, []*model.Listing{listing})
		storetest.RequireNoError(t, err)

		var intervals []string
		for _, interval := range histories[listing.Number].FilterByOffer(0) {
			intervals = append(intervals, fmt.Sprintf("%v %d-%d", interval.Price, interval.From.Day(), interval.Until.Day()))
		}

		if diff := cmp.Diff([]string{"9.90 1-2", "8.50 3-3", "8.50 6-7"}, intervals); diff != "" {
			t.Errorf("price intervals differ (-expected +actual):\n%s", diff)
		}

		observations, err := store.Catalog.GetObservations(ctx, listing.Shop.ID, time.Time{})
		storetest.RequireNoError(t, err)

		expectedPeriods := []model.Period{
			{From: newJanuaryDate(1), Until: newJanuaryDate(3)},
			{From: newJanuaryDate(6), Until: newJanuaryDate(7)},
		}
		if diff := cmp.Diff(expectedPeriods, observations.ListPeriods(listing.Number)); diff != "" {
			t.Errorf("observed periods differ (-expected +actual):\n%s", diff)
		}
	})
}
