package clicks_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/clicks"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// failingStore rejects writes while err is set.
type failingStore struct {
	clicks.Store
	err error
}

func (s *failingStore) AddClicks(ctx context.Context, counts []model.ClickCount) error {
	if s.err != nil {
		return s.err
	}

	return s.Store.AddClicks(ctx, counts)
}

func TestCountsAccumulateUntilPrunedOrShopIsDeleted(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		ctx := t.Context()
		firstDay := time.Date(2026, time.May, 31, 0, 0, 0, 0, time.UTC)
		secondDay := firstDay.AddDate(0, 0, 1)
		now := secondDay.Add(-time.Second).In(time.FixedZone("east", 7200))

		repositories := database.Open(t)
		storetest.SeedCrawl(t, repositories, "a.test", now, storetest.NewProduct("tub", "Tub", "1"))

		store := &failingStore{Store: repositories.Catalog}
		service := clicks.NewService(store, func() time.Time { return now })

		expectCounts := func(filter clicks.Filter, expected ...model.ClickCount) {
			t.Helper()

			counts, err := service.ListCounts(ctx, filter)
			if err != nil || !slices.Equal(counts, expected) {
				t.Errorf("%+v: got %v, %v, expected %v", filter, counts, err, expected)
			}
		}

		service.RecordClick("tea", "a.test")
		service.RecordClick("tea", "deleted.test")
		storetest.RequireNoError(t, service.Flush(ctx))

		service.RecordClick("tea", "a.test")
		store.err = errors.New("disk full")

		if err := service.Flush(ctx); err == nil {
			t.Error("got no error from a failed write")
		}

		store.err = nil
		now = secondDay
		service.RecordClick("tea", "a.test")
		storetest.RequireNoError(t, service.Flush(ctx))

		first := model.ClickCount{Day: firstDay, Collection: "tea", Shop: "a.test", Count: 2}
		second := model.ClickCount{Day: secondDay, Collection: "tea", Shop: "a.test", Count: 1}

		expectCounts(clicks.Filter{}, first, second)
		expectCounts(clicks.Filter{Shop: "a.test", From: firstDay, Until: firstDay}, first)

		storetest.RequireNoError(t, repositories.Catalog.PruneClicks(ctx, secondDay))
		expectCounts(clicks.Filter{}, second)

		storetest.RequireNoError(t, repositories.Catalog.DeleteShop(ctx, "a.test"))
		storetest.SeedCrawl(t, repositories, "a.test", now, storetest.NewProduct("tub", "Tub", "1"))
		expectCounts(clicks.Filter{})
	})
}
