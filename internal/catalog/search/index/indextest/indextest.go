// Package indextest provides a test fixture for the search index and its consumers.
package indextest

import (
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// Fixture is a database with a fake clock, and a directory for its index.
type Fixture struct {
	testing.TB
	Store *storage.Repositories

	// OpenIndex uses the current values of these fields.
	Directory string
	PriceTTL  time.Duration

	elapsedSeconds atomic.Int64
}

// New opens database with a clock that starts on January 1, 2027.
func New(t testing.TB, database storetest.Database) *Fixture {
	t.Helper()

	f := &Fixture{TB: t, Directory: t.TempDir(), PriceTTL: 72 * time.Hour}
	database.Clock = func() time.Time {
		return time.Date(2027, time.January, 1, 0, 0, int(f.elapsedSeconds.Load()), 0, time.UTC)
	}

	f.Store = database.Open(t)

	return f
}

// RequireNoError ends the test if err is not nil.
func (f *Fixture) RequireNoError(err error) {
	f.Helper()

	if err != nil {
		f.Fatal(err)
	}
}

// OpenIndex opens an independent index on the directory, as another process would. It is closed when the test ends.
func (f *Fixture) OpenIndex() *index.Index {
	return f.OpenIndexWithCatalog(f.Store.Catalog)
}

// OpenIndexWithCatalog is like OpenIndex, but the index reads from catalog.
func (f *Fixture) OpenIndexWithCatalog(catalog index.Catalog) *index.Index {
	priceTTL := f.PriceTTL
	opened := index.Open(catalog, f.Store.DB, f.Directory, func(*model.Shop) time.Duration { return priceTTL })
	f.Cleanup(func() { f.RequireNoError(opened.Close()) })

	return opened
}

// AdvanceClock advances the database's clock by the whole seconds of duration.
func (f *Fixture) AdvanceClock(duration time.Duration) {
	f.elapsedSeconds.Add(int64(duration.Seconds()))
}

// RecordCrawl advances the clock by one second and stores a complete crawl. It returns the product numbers.
func (f *Fixture) RecordCrawl(shopName string, products ...model.Product) []uint32 {
	f.Helper()
	f.AdvanceClock(time.Second)

	return storetest.SeedCrawl(f, f.Store, shopName, f.Store.DB.Now(), products...)
}

// RecordCrawlTitles calls RecordCrawl with one product per title. A product's ID is its index in titles.
func (f *Fixture) RecordCrawlTitles(shopName string, titles ...string) []uint32 {
	f.Helper()

	products := make([]model.Product, len(titles))
	for i, title := range titles {
		products[i] = storetest.NewProduct(strconv.Itoa(i), title, "10")
	}

	return f.RecordCrawl(shopName, products...)
}
