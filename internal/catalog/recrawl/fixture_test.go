package recrawl_test

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/scheduler/schedulertest"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

const (
	day              = 24 * time.Hour
	dispatchInterval = 10 * time.Minute
)

func TestMain(m *testing.M) {
	fakeweb.InitResolver()
	os.Exit(m.Run())
}

// fixture is one crawling process and a fake web, on a fake clock.
type fixture struct {
	*testing.T
	web      *fakeweb.Web
	store    *storage.Repositories
	settings config.Config

	crawler        *crawl.Crawler
	simulator      *schedulertest.Simulator
	processContext context.Context
	cancel         context.CancelFunc
}

// withFixture runs test, and also fails it if a job returns an error or a request violates the crawl policy.
func withFixture(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{T: t, web: fakeweb.NewInMemory(), store: storetest.NewSQLite(t).Open(t), settings: config.Default()}
		defer f.web.Close()

		f.settings.Collections = []config.Collection{{Name: "coffee", HasStablePrices: true}}
		f.requireNoError(f.settings.Validate())
		f.startScheduler()
		defer f.stopScheduler()

		test(f)
		for _, violation := range f.web.FindViolations() {
			t.Error(violation)
		}
	})
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) startScheduler() {
	f.crawler = &crawl.Crawler{Catalog: f.store.Catalog, OptOuts: f.store.Ownership, Leases: f.store.DB, Client: fetchtest.NewClient(f, f.store, f.web)}
	jobType := f.newSchedule().NewJobType(f.crawler, slog.New(slog.DiscardHandler))
	f.simulator = schedulertest.NewSimulator(f, f.store, jobType)
	f.processContext, f.cancel = context.WithCancel(f.Context())
}

func (f *fixture) newSchedule() *recrawl.Schedule {
	return &recrawl.Schedule{
		Config:     &f.settings,
		Catalog:    f.store.Catalog,
		SiteStates: f.store.Crawler,
		Leases:     f.store.Scheduler,
		ChangeLog:  f.store.DB,
		Now:        f.store.DB.Now,
	}
}

func (f *fixture) stopScheduler() {
	f.cancel()
	f.simulator.Wait()
}

func (f *fixture) dispatchJobs() []scheduler.Job {
	return f.simulator.StartDueJobs(f.processContext)
}

func (f *fixture) runFor(duration time.Duration) {
	end := time.Now().Add(duration)
	for time.Now().Before(end) {
		f.dispatchJobs()
		time.Sleep(dispatchInterval)
	}
}

func (f *fixture) registerShop(name string, collections ...string) {
	params := catalogstore.ShopParams{Name: name, StartURL: "https://" + name + "/", Collections: collections}
	_, err := f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{params})
	f.requireNoError(err)
}

func newShopifyStorefront(productCount int) (*storefront.Shop, http.Handler) {
	shop := storefront.New(storefront.Info{Name: "A Shop"}, storefront.NewNumberedProducts(productCount)...)
	return shop, storefront.NewShopify(shop)
}

func (f *fixture) addShopifyShop(name string, collections ...string) *fakeweb.Site {
	f.registerShop(name, collections...)
	_, handler := newShopifyStorefront(2)

	return f.web.AddSite(name, handler)
}

func (f *fixture) getShopStatus(name string) recrawl.ShopStatus {
	statuses, err := f.newSchedule().ListShopStatuses(f.Context())
	f.requireNoError(err)

	for _, status := range statuses {
		if status.Name == name {
			return status
		}
	}

	f.Fatalf("%s has no status", name)
	return recrawl.ShopStatus{}
}

// assertShopState checks a shop's state and its number of crawls, and returns the crawls, newest first.
func (f *fixture) assertShopState(name string, expectedState recrawl.ShopState, expectedCrawlCount int) []model.Crawl {
	f.Helper()
	status := f.getShopStatus(name)
	crawls, err := f.store.Catalog.ListCrawls(f.Context(), status.ID, 1000)
	f.requireNoError(err)

	if status.State != expectedState || len(crawls) != expectedCrawlCount {
		f.Fatalf("%s is %s after %d crawls, expected %s after %d: %+v", name, status.State, len(crawls), expectedState, expectedCrawlCount, crawls)
	}

	return crawls
}
