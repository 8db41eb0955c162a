package enrich

import (
	"fmt"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const day = 24 * time.Hour

var (
	wheyProduct   = storetest.NewProduct("1", "Whey 1 kg", "20")
	shakerProduct = storetest.NewProduct("2", "Whey shaker 700 ml", "5")
)

// fixture holds an Enricher and a database with a fake clock.
type fixture struct {
	*testing.T
	database storetest.Database
	store    *storage.Repositories
	enricher *Enricher
	now      time.Time
}

func forEachDatabase(t *testing.T, test func(f *fixture)) {
	t.Parallel()

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		test(newFixture(t, database))
	})
}

func newFixture(t *testing.T, database storetest.Database) *fixture {
	f := &fixture{T: t, database: database, now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
	f.database.Clock = func() time.Time { return f.now }
	f.store = f.database.Open(t)
	f.restartEnricher()

	return f
}

func newEnricher(store *storage.Repositories, collections ...config.Collection) *Enricher {
	stores := Stores{Catalog: store.Catalog, DB: store.DB, Changes: store.Scheduler}
	return New(stores, &config.Config{Collections: collections})
}

func newWheyCollection(name string) config.Collection {
	return config.Collection{Name: name, CategorySets: []string{"supplements"}, OnlyCategories: true}
}

func (f *fixture) restartEnricher(collections ...config.Collection) {
	f.enricher = newEnricher(f.store, collections...)
}

func (f *fixture) requireNoError(err error) {
	f.Helper()

	if err != nil {
		f.Fatal(err)
	}
}

// recordCrawl advances the clock by one day and stores a crawl that found products.
func (f *fixture) recordCrawl(shopName string, products ...model.Product) {
	f.now = f.now.Add(day)
	storetest.SeedCrawl(f.T, f.store, shopName, f.now, products...)
}

// updateFacts runs UpdateFacts and returns the number of products whose facts were written.
func (f *fixture) updateFacts() uint64 {
	f.Helper()

	position, err := f.store.DB.GetLatestChangePosition(f.Context())
	f.requireNoError(err)
	f.requireNoError(f.enricher.UpdateFacts(f.Context()))

	return f.countWritesSince(position)
}

func (f *fixture) countWritesSince(position int64) uint64 {
	changes, err := f.store.DB.ListChanges(f.Context(), position, 1000)
	f.requireNoError(err)

	var writeCount uint64
	for _, change := range changes {
		writeCount += change.Products.GetCardinality()
	}

	return writeCount
}

// getListing loads a product of the shop a.test.
func (f *fixture) getListing(productID string) *model.Listing {
	f.Helper()

	listing, err := f.store.Catalog.GetListing(f.Context(), "a.test", productID)
	f.requireNoError(err)

	return listing
}

// assertEqual compares the default formats of actual and expected.
func (f *fixture) assertEqual(description string, actual, expected any) {
	f.Helper()

	if fmt.Sprint(actual) != fmt.Sprint(expected) {
		f.Errorf("%s: got %v, expected %v", description, actual, expected)
	}
}
