package alert_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestStruckPriceLeavesFeedsUntilItIsRestored(t *testing.T) {
	// A price that is too low emits an event when it begins, and one that is too high when it ends.
	for _, wrongPrice := range []string{"6", "16"} {
		f := newFixture(t, storetest.NewSQLite(t), "")
		f.seedPriceHistory(newTeaProduct("10"))
		f.storeCrawlAndProcess(newTeaProduct(wrongPrice))

		request := model.HistoryStrike{Key: model.ProductKey{Shop: shopName}, From: f.now, Until: f.now}
		f.storeCrawlAndProcess(newTeaProduct("10"))

		assertEntryCount := func(expected int) {
			t.Helper()

			f.now = f.now.Add(day)
			if titles := f.listFeedTitles(catchAllWatch); len(titles) != expected {
				t.Errorf("wrong price %s: got feed %q, expected %d entries", wrongPrice, titles, expected)
			}
		}

		assertEntryCount(1)

		strike, err := f.HistoryStrikes.Strike(t.Context(), request, nil)
		f.requireNoError(err)
		assertEntryCount(0)

		_, err = f.HistoryStrikes.Revert(t.Context(), strike.ID, nil)
		f.requireNoError(err)
		assertEntryCount(1)
	}
}
