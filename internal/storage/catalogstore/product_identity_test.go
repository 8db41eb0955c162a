package catalogstore_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestIdentityChangesMoveTextCorrectionsAndWatches(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		ctx := t.Context()
		store := database.Open(t)
		numbers := storetest.SeedCrawl(t, store, "a.test", time.Unix(1_800_000_000, 0),
			storetest.NewProduct("1", "Assam", "1"), storetest.NewProduct("2", "Sencha", "2"))

		assam, err := store.Catalog.GetListing(ctx, "a.test", "1")
		storetest.RequireNoError(t, err)
		storetest.SeedCorrection(t, store, assam.Number, model.Correction{Field: "quantity", VariantID: "1", Value: "1 kg"})

		for _, id := range []string{"1", "2"} {
			settings := `{"below":"1.50","product":"` + id + `","variant":"1"}`
			watch := alertstore.Watch{ID: id, Subject: "a.test/" + id, Confirmed: true, Settings: settings}
			storetest.RequireNoError(t, store.Alert.SaveWatch(ctx, watch))
		}

		page := []catalogstore.PageProduct{{Product: new(storetest.NewProduct("2~pending", "Assam Tea", "1"))}}
		storetest.RequireNoError(t, store.Catalog.SaveProductPage(ctx, db.Lease{}, assam.Shop.ID, time.Now(), page))

		storetest.RequireNoError(t, store.Catalog.UpdatePageFacts(ctx, db.Lease{}, assam.Shop.ID, page[0].Number, func(facts *model.PageFacts) {
			facts.LabelImages = []string{"label.png"}
		}))

		storetest.RequireNoError(t, store.Catalog.CommitCrawl(ctx, db.Lease{}, catalogstore.CrawlCommit{
			ShopID:     assam.Shop.ID,
			CrawlState: assam.Shop.CrawlState,
			IdentityChanges: []catalogstore.IdentityChange{
				{Product: numbers[0], OldID: "1", NewID: "2", Replacement: page[0].Number, NewVariantIDs: map[string]string{"1": "7"}},
				{Product: numbers[1], OldID: "2", NewID: "1"},
			},
		}))

		assam, err = store.Catalog.GetListing(ctx, "a.test", "2")
		storetest.RequireNoError(t, err)

		if assam.Number != numbers[0] || assam.Title != "Assam Tea" || len(assam.Page.LabelImages) != 1 {
			t.Errorf("got %+v, expected product %d with the replacement's title and page facts", assam, numbers[0])
		}

		corrections, err := store.Catalog.ListCorrections(ctx, "a.test")
		if err != nil || len(corrections) != 1 || corrections[0].VariantID != "7" {
			t.Errorf("got corrections %+v and error %v, expected one for variant 7", corrections, err)
		}

		for subject, expectedSettings := range map[string]string{
			"a.test/2": `{"below":"1.50","product":"2","variant":"7"}`,
			"a.test/1": `{"below":"1.50","product":"1","variant":"1"}`,
		} {
			watches, err := store.Alert.ListWatchesBySubject(ctx, []string{subject})
			if err != nil || len(watches) != 1 || watches[0].Settings != expectedSettings {
				t.Errorf("subject %s: got watches %+v and error %v, expected settings %s", subject, watches, err, expectedSettings)
			}
		}
	})
}
