package catalogstore_test

import (
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestListDueShopsOrdersByTimeAndLimitsEachGroup(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		ctx := t.Context()
		product := storetest.NewProduct("1", "Tea", "3")
		minutesAgo := func(minutes time.Duration) time.Time { return store.DB.Now().Add(-minutes * time.Minute) }

		crawls := []catalogstore.ScheduledCrawl{
			{Shop: "a.test", DueAt: minutesAgo(9), RateLimitGroup: "shared"},
			{Shop: "b.test", DueAt: minutesAgo(8), RateLimitGroup: "shared"},
			{Shop: "c.test", DueAt: minutesAgo(7), RateLimitGroup: "shared"},
			{Shop: "d.test", DueAt: minutesAgo(10)},
			{Shop: "e.test", DueAt: minutesAgo(1)},
			{Shop: "f.test", DueAt: minutesAgo(2), RateLimitGroup: "other"},
			{Shop: "later.test", DueAt: minutesAgo(-60), RateLimitGroup: "other"},
			{Shop: "paused.test", DueAt: minutesAgo(3), RateLimitGroup: "other"},
		}

		for _, crawl := range crawls {
			storetest.SeedCrawl(t, store, crawl.Shop, minutesAgo(60), product)
		}

		crawls = append(crawls,
			catalogstore.ScheduledCrawl{Shop: "paused.test"},
			catalogstore.ScheduledCrawl{Shop: "deleted.test", DueAt: minutesAgo(5)})

		storetest.RequireNoError(t, store.Catalog.ScheduleCrawls(ctx, crawls))

		expectedShops := []string{"d.test", "a.test", "b.test", "f.test"}

		dueShops, err := store.Catalog.ListDueShops(ctx, 10, 2, 1)
		if err != nil || !slices.Equal(dueShops, expectedShops) {
			t.Errorf("got due shops %v and error %v, expected %v", dueShops, err, expectedShops)
		}

		storetest.SeedCrawl(t, store, "a.test", minutesAgo(30), product)

		intervals, err := store.Catalog.GetMeanCrawlIntervals(ctx, []int64{1, 2}, minutesAgo(90))
		if err != nil || len(intervals) != 1 || intervals[1].Round(time.Minute) != 30*time.Minute {
			t.Errorf("got mean intervals %v and error %v, expected only 30m for shop 1", intervals, err)
		}
	})
}
