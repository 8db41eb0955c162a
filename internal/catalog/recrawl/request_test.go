package recrawl_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/scheduler/schedulertest"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// runOnlyRequestedCrawls replaces the scheduler with one like that of 'serve --no-crawl'.
func (f *fixture) runOnlyRequestedCrawls() {
	f.simulator = schedulertest.NewSimulator(f, f.store, f.newSchedule().NewRequestJobType(f.crawler, slog.New(slog.DiscardHandler)))
}

func (f *fixture) requestCrawl(name string) {
	f.requireNoError(f.newSchedule().RequestCrawl(f.Context(), f.getShopStatus(name).Shop))
}

func (f *fixture) getCrawlProgress(name string) recrawl.CrawlProgress {
	progress, err := f.newSchedule().GetCrawlProgress(f.Context(), name)
	f.requireNoError(err)

	return progress
}

func TestRequestedCrawlRunsOnceAndPublishesItsProgress(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.settings.ContactEmail = "operator@example.org"
		f.runOnlyRequestedCrawls()

		_, handler := newShopifyStorefront(600)
		f.registerShop("a.test")
		f.web.AddSite("a.test", handler)
		f.addShopifyShop("b.test")

		f.requestCrawl("a.test")
		f.requestCrawl("a.test")
		f.dispatchJobs()

		maxProductCount := 0
		for progress := f.getCrawlProgress("a.test"); progress.IsRequested; progress = f.getCrawlProgress("a.test") {
			maxProductCount = max(maxProductCount, progress.ProductCount)

			time.Sleep(500 * time.Millisecond)
		}

		if maxProductCount < 250 {
			f.Errorf("got a progress of at most %d products, expected at least one page", maxProductCount)
		}

		f.runFor(time.Minute)
		f.assertShopState("a.test", recrawl.StateHealthy, 1)
		f.assertShopState("b.test", recrawl.StateNew, 0)
	})
}

func TestRemovalCancelsCrawlRequest(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := &fixture{T: t, store: database.Open(t), settings: config.Default()}
		f.settings.ContactEmail = "operator@example.org"
		f.registerShop("a.test")
		f.requestCrawl("a.test")

		shopsByState, err := f.newSchedule().GroupShopsByState(t.Context())
		f.requireNoError(err)

		if !f.getCrawlProgress("a.test").IsRequested || len(shopsByState[recrawl.StateNew]) != 1 {
			t.Fatalf("got the shops %v, expected a new one with a crawl request", shopsByState)
		}

		_, err = f.store.Catalog.MarkShopRemoved(t.Context(), "a.test")
		f.requireNoError(err)

		if f.getCrawlProgress("a.test").IsRequested {
			t.Error("the removed shop still has a crawl request")
		}
	})
}
