package catalogstore_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestGroupMemberQueries(t *testing.T) {
	const matchID = "m8000000000000000" // the smallest stored value

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		ctx := t.Context()

		saveMatches := func(update catalogstore.MatchUpdate) {
			update.Regrouped = roaring.New()
			update.Rematched = roaring.New()
			update.Outdated = roaring.New()
			update.Requeued = roaring.New()

			storetest.RequireNoError(t, store.Catalog.SaveMatches(ctx, db.Lease{}, &update))
		}

		storetest.SeedCrawl(t, store, "a.example", time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC),
			storetest.NewProduct("1", "Green Tea", "5"), storetest.NewProduct("2", "Tea", "5"), storetest.NewProduct("3", "Box", "9"))

		saveMatches(catalogstore.MatchUpdate{
			Groups:   []catalogstore.StoredGroup{{ID: 1, Title: "Tea", Record: []byte("{}")}},
			Products: []catalogstore.GroupProduct{{Product: 1, GroupID: 1}, {Product: 2, GroupID: 1}, {Product: 3, GroupID: 3}},
			Offers:   []catalogstore.ItemOffer{{Product: 2, GroupID: 1, MatchID: matchID}, {Product: 3, GroupID: 1, MatchID: matchID}},
		})

		named, err := store.Catalog.FindMembersWithGroupName(ctx, []string{"g1", "g3"})
		if got := fmt.Sprint(named); err != nil || got != "map[g1:[{2 {Tea }}]]" {
			t.Errorf("FindMembersWithGroupName: got %s, %v, expected product 2", got, err)
		}

		members, err := store.Catalog.ListGroupMemberNames(ctx, []string{"g1"})
		if err != nil || len(members["g1"]) != 2 {
			t.Errorf("ListGroupMemberNames: got %v, %v, expected products 1 and 2", members, err)
		}

		outside, err := store.Catalog.ListProductsOutsideGroup(ctx, "g1", []string{matchID})
		if err != nil || !slices.Equal(outside.ToArray(), []uint32{3}) {
			t.Errorf("ListProductsOutsideGroup: got %v, %v, expected product 3", outside, err)
		}

		// Product 9 does not exist, as after its shop was purged.
		saveMatches(catalogstore.MatchUpdate{Products: []catalogstore.GroupProduct{{Product: 9, GroupID: 1}}})
		saveMatches(catalogstore.MatchUpdate{RemovedProducts: []uint32{2, 9}})

		for product, expected := range map[uint32]string{2: "g1", 3: "g3", 9: ""} {
			if got, err := store.Catalog.GetLastGroupID(ctx, product); err != nil || got != expected {
				t.Errorf("GetLastGroupID(%d): got %q, %v, expected %q", product, got, err, expected)
			}
		}
	})
}
