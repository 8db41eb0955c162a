package index_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestIndexOfOtherDatabaseIsIgnored(t *testing.T) {
	t.Parallel()

	other := newFixture(t)
	other.RecordCrawlTitles("a.test", "Coffee")
	other.RequireNoError(other.index.Sync(t.Context()))

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Tea")
	f.Directory = other.Directory
	f.index = f.OpenIndex()
	f.assertTitles(search.Query{Text: "tea"}, "Tea")
}

func TestRestoredDatabaseIsDetected(t *testing.T) {
	t.Parallel()

	t.Run("at startup", func(t *testing.T) { runDatabaseRestoreScenario(t, false) })
	t.Run("while running", func(t *testing.T) { runDatabaseRestoreScenario(t, true) })
}

func runDatabaseRestoreScenario(t *testing.T, whileRunning bool) {
	originalDatabase := storetest.NewSQLite(t)
	restoredDatabase := storetest.NewSQLite(t)

	// Both databases have the same ID, because one is a copy of the other.
	store, err := storage.Open(t.Context(), originalDatabase.Options)
	if err != nil {
		t.Fatal(err)
	}

	if err := store.DB.Close(); err != nil {
		t.Fatal(err)
	}

	if err := os.CopyFS(restoredDatabase.Directory, os.DirFS(originalDatabase.Directory)); err != nil {
		t.Fatal(err)
	}

	original := newFixtureWithDatabase(t, originalDatabase)
	original.RecordCrawlTitles("a.test", "Coffee")
	original.RequireNoError(original.index.Sync(t.Context()))
	original.assertTitles(search.Query{}, "Coffee")

	restored := newFixtureWithDatabase(t, restoredDatabase)
	restored.AdvanceClock(time.Hour)
	restored.RecordCrawlTitles("a.test", "Tea")
	restored.Directory = original.Directory

	if whileRunning {
		restored.index = original.index
		restored.index.ReplaceDatabase(restored.Store.Catalog, restored.Store.DB)
	} else {
		restored.index = restored.OpenIndex()
	}

	restored.assertTitles(search.Query{Text: "tea"}, "Tea")
}

func TestPrunedChangeLogLosesNoProducts(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Coffee")
	f.assertTitles(search.Query{}, "Coffee")

	f.RecordCrawlTitles("b.test", "Tea")
	f.RequireNoError(f.Store.DB.PruneChanges(t.Context(), f.Store.DB.Now().Add(time.Hour)))
	f.assertTitles(search.Query{}, "Coffee", "Tea")
}

func TestSaveIsIncremental(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("large.test", generateTitles(500)...)
	f.RequireNoError(f.index.Sync(t.Context()))
	largeSegment := f.listFiles(index.SegmentSuffix)[0]

	for i := range 31 {
		f.RecordCrawlTitles(fmt.Sprint(i, ".test"), "Mug")
		f.RequireNoError(f.index.Sync(t.Context()))

		if count := len(f.listFiles(index.SegmentSuffix)); i < 7 && count != i+2 {
			t.Errorf("got %d segments after %d small saves, expected no merge yet", count, i+1)
		}
	}

	segments := f.listFiles(index.SegmentSuffix)
	manifests := f.listFiles(index.ManifestSuffix)

	if len(segments) > 8 || !slices.Contains(segments, largeSegment) || len(manifests) != 1 {
		t.Errorf("got files %v, expected one manifest and at most 8 segments including %s", f.listFiles(""), largeSegment)
	}

	f.RecordCrawlTitles("large.test", generateTitles(100)...)
	f.RequireNoError(f.index.Sync(t.Context()))

	if slices.Contains(f.listFiles(index.SegmentSuffix), largeSegment) {
		t.Error("a segment of mostly delisted products was not merged")
	}
}

// startConsumer runs the index's consumer until the test ends.
func (f *fixture) startConsumer(reportError func(error)) {
	var consumer sync.WaitGroup
	consumer.Go(func() { f.index.ConsumeChanges(f.Context(), reportError) })
	f.Cleanup(consumer.Wait)
}

func TestConsumerAppliesExternalChangesDuringSearches(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.startConsumer(func(err error) { t.Error(err) })

	for productCount := 1; productCount <= 3; productCount++ {
		f.RecordCrawlTitles("a.test", generateTitles(productCount)...)
		if productCount == 2 {
			f.RequireNoError(f.OpenIndex().Sync(t.Context()))
		}

		for {
			result, err := f.search(search.Query{Text: "tea", Facets: true})
			f.RequireNoError(err)

			if result.Total == productCount {
				break
			}

			time.Sleep(5 * time.Millisecond)
		}
	}
}

func TestSlowReadDelaysNoRefreshAndKeepsItsSnapshot(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Green tea")
	f.RequireNoError(f.index.Sync(t.Context()))

	err := f.index.Read(t.Context(), func(snapshot *index.Snapshot) error {
		// Each save replaces the file of the snapshot before it.
		for _, title := range []string{"Black tea", "White tea"} {
			f.RecordCrawlTitles("a.test", title)
			f.RequireNoError(f.index.Sync(t.Context()))
			f.assertTitles(search.Query{Text: "tea"}, title)
		}

		var listing model.Listing
		snapshot.Readers[0].LoadListing(&listing, 0, new(segment.StoredFieldsBuffer))

		if listing.Title != "Green tea" {
			t.Errorf("got title %q from the earlier snapshot, expected %q", listing.Title, "Green tea")
		}

		return nil
	})
	f.RequireNoError(err)
}

// panickingCatalog panics in its first call of ListShops.
type panickingCatalog struct {
	index.Catalog
	hasPanicked atomic.Bool
}

func (c *panickingCatalog) ListShops(ctx context.Context) ([]*model.Shop, error) {
	if c.hasPanicked.CompareAndSwap(false, true) {
		panic("injected panic")
	}

	return c.Catalog.ListShops(ctx)
}

func TestConsumerReportsPanicAndIndexStaysUsable(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Tea")
	f.index = f.OpenIndexWithCatalog(&panickingCatalog{Catalog: f.Store.Catalog})

	reportedErrors := make(chan error, 1)
	f.startConsumer(func(err error) { reportedErrors <- err })

	message := (<-reportedErrors).Error()
	if !strings.Contains(message, "injected panic") || !strings.Contains(message, "ListShops") {
		t.Errorf("got error %q, expected the panic with its stack", message)
	}

	f.assertTitles(search.Query{}, "Tea")
}

func TestSearchRefreshesIndexWithoutConsumer(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.assertTitles(search.Query{})
	f.RecordCrawlTitles("a.test", "Tea")
	f.index.ExpireSnapshot()

	result, err := f.search(search.Query{})
	if err != nil || result.Total != 1 {
		t.Errorf("got %+v, %v, expected 1 hit", result, err)
	}

	f.RequireNoError(f.index.Close())

	if _, err := f.search(search.Query{}); !errors.Is(err, index.ErrClosed) {
		t.Errorf("search after Close: got error %v, expected ErrClosed", err)
	}
}

func (f *fixture) marshalJSON(value any) string {
	encoded, err := json.Marshal(value)
	f.RequireNoError(err)

	return string(encoded)
}

func TestHitsReflectDatabaseWhileIndexLags(t *testing.T) {
	t.Parallel()

	for _, unrelatedChangeCount := range []int{0, 30} {
		f := newFixture(t)
		for _, shopName := range []string{"repriced.test", "seen.test", "removed.test", "untouched.test"} {
			f.RecordCrawlTitles(shopName, "Tea")
		}

		f.refreshAndSearch(search.Query{})
		f.index.SimulateStalledConsumer()

		for i := range unrelatedChangeCount {
			f.RecordCrawlTitles(fmt.Sprint(i, ".test"), "Mug")
		}

		f.RecordCrawl("repriced.test", storetest.NewProduct("0", "Tea", "12"))
		f.RecordCrawlTitles("seen.test", "Tea")
		f.RequireNoError(f.Store.Catalog.DeleteShop(t.Context(), "removed.test"))

		lagging, err := f.search(search.Query{Text: "tea"})
		f.RequireNoError(err)

		got := f.marshalJSON(lagging)
		expected := f.marshalJSON(f.refreshAndSearch(search.Query{Text: "tea"}))

		if got != expected || lagging.Total != 3 {
			t.Fatalf("after %d unrelated changes: got\n%s\nexpected 3 hits as after a refresh:\n%s", unrelatedChangeCount, got, expected)
		}

		if lagging.Hits[0].Price.String() != "12.00" || !lagging.Hits[1].SeenAt.Equal(f.Store.DB.Now()) {
			t.Errorf("after %d unrelated changes: got %s, expected the new price and observation time", unrelatedChangeCount, got)
		}
	}
}
