package alert_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

var (
	dropWatch  = config.Watch{Kind: config.AlertDrop}
	stockWatch = config.Watch{Kind: config.AlertStock}
)

func (f *fixture) expectFeed(watch config.Watch, expected ...string) {
	f.Helper()

	if got := f.listFeedTitles(watch); !slices.Equal(got, expected) {
		f.Errorf("%s feed: got %q, expected %q", watch.Kind, got, expected)
	}
}

func TestEventsIgnoreImplausiblePricesAndDetectRelisting(t *testing.T) {
	// An empty state means that the shop does not list the product.
	testCases := []struct {
		states                                 [4]string
		expectedBelowCount, expectedStockCount int
	}{
		{[4]string{"20", "0.01", "20", "20"}, 0, 0},
		{[4]string{"20", "0.20", "16", "16"}, 1, 0},
		{[4]string{"20", "16", "0.01", "16"}, 1, 0},
		{[4]string{"20", "99999", "20", "20"}, 0, 0},
		{[4]string{"20", "2000", "20", "16"}, 1, 0},
		{[4]string{"0.01", "20", "16", "16"}, 1, 0},
		{[4]string{"99999", "20", "20", "16"}, 1, 0},
		{[4]string{"", "0.01", "0.01", "0.01"}, 0, 0},
		{[4]string{"", "0.01", "20", "20"}, 1, 0},
		{[4]string{"20 out", "0.01", "20", "20"}, 1, 1},
		{[4]string{"20", "99999 out", "20", "20"}, 1, 1},
		{[4]string{"20", "", "20", "20"}, 1, 1},
		{[4]string{"20", "", "", "22"}, 1, 1},
		{[4]string{"20", "", "20 out", "20 out"}, 0, 0},
		{[4]string{"20", "", "20 unknown", "20 unknown"}, 0, 0},
	}

	// The events must not depend on when the crawls are processed.
	for _, isProcessedAfterEachCrawl := range []bool{true, false} {
		storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
			f := newFixture(t, database, "")
			for crawlIndex := range 4 {
				var products []model.Product
				for i, testCase := range testCases {
					if state := testCase.states[crawlIndex]; state != "" {
						products = append(products, newProduct(fmt.Sprint(i), "Tea", state))
					}
				}

				f.storeCrawl(6*time.Hour, products...)
				if isProcessedAfterEachCrawl || crawlIndex == 3 {
					f.requireNoError(f.alerts.ProcessChanges(t.Context()))
				}
			}

			for i, testCase := range testCases {
				watch := newProductWatch(fmt.Sprint(i), config.AlertStock)
				belowTitles := f.listFeedTitles(withTargetPrice(watch, "100"))
				stockTitles := f.listFeedTitles(watch)

				if len(belowTitles) != testCase.expectedBelowCount || len(stockTitles) != testCase.expectedStockCount {
					t.Errorf("%q, processed after each crawl: %t: got %q and %q, expected %d and %d entries", testCase.states,
						isProcessedAfterEachCrawl, belowTitles, stockTitles, testCase.expectedBelowCount, testCase.expectedStockCount)
				}
			}
		})
	}
}

func newTeaCatalog(firstState, otherState string) []model.Product {
	products := []model.Product{newTeaProduct(firstState)}
	for i := range 7 {
		products = append(products, newProduct(fmt.Sprint("other-", i), "Black tea", otherState))
	}

	return products
}

func TestCatalogWidePlaceholderDoesNotSuppressNextDrop(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.seedPriceHistory(newTeaCatalog("20", "20")...)

	for _, price := range []string{"0.01", "0.01", "99999", "20"} {
		f.storeCrawlAndProcess(newTeaCatalog(price, price)...)
	}

	f.storeCrawlAndProcess(newTeaCatalog("16", "20")...)
	f.expectFeed(dropWatch, "Down 20% to €16.00: Green tea")
	f.expectFeed(catchAllWatch, "Now €16.00, below €1,000: Green tea")
}

func TestLastingLargeDecreaseIsReportedOnce(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, "")
		f.seedPriceHistory(newTeaProduct("100"))
		f.storeCrawlAndProcess(newTeaProduct("10"))
		f.expectFeed(catchAllWatch)

		for range 10 {
			f.storeUnchangedCrawl(day)
			f.requireNoError(f.alerts.ProcessChanges(t.Context()))
		}

		f.expectFeed(catchAllWatch, "Now €10.00, below €1,000: Green tea")
		f.storeCrawlAndProcess(newTeaProduct("8"))
		f.expectFeed(dropWatch, "Down 20% to €8.00: Green tea")
	})
}

// storeUnchangedCrawl commits a crawl that sees all products and adds none to the change log.
func (f *fixture) storeUnchangedCrawl(elapsed time.Duration) {
	f.now = f.now.Add(elapsed)

	shop, err := f.Store.Catalog.GetShop(f.Context(), shopName)
	f.requireNoError(err)
	shop.LastSuccessAt = f.now
	shop.LastCrawl.StartedAt = f.now

	products, err := f.Store.Catalog.ListProductNumbers(f.Context(), shop.ID)
	f.requireNoError(err)

	commit := catalogstore.CrawlCommit{ShopID: shop.ID, CrawlState: shop.CrawlState, Seen: products}
	f.requireNoError(f.Store.Catalog.CommitCrawl(f.Context(), db.Lease{}, commit))
}

func TestPendingEmailKeepsEventPriceDuringPlaceholder(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.seedPriceHistory(newTeaProduct("20"))
	f.subscribe("ann@example.org", catchAllWatch)
	f.subscribe("bob@example.org", dropWatch)

	f.storeCrawl(time.Hour, newTeaProduct("16"))
	f.storeCrawl(time.Hour, newTeaProduct("0.01"))
	f.expectSubjects("Down 20% to €16.00: Green tea", "Now €16.00, below €1,000: Green tea")
}

func TestRelistedVariantIsRestocked(t *testing.T) {
	product := newTeaProduct("10")
	product.Variants = append(product.Variants, newProduct("large", "", "30").Variants...)

	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeCrawlAndProcess(product)
	f.storeCrawlAndProcess(newTeaProduct("10"))
	f.storeCrawlAndProcess(product)

	if got := f.listFeedTitles(stockWatch); len(got) != 1 || !strings.Contains(got[0], "€30.00") {
		t.Errorf("got %q, expected one restock at €30.00", got)
	}
}

func TestRelistedCatalogRestocksOnlySoldOutProducts(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeCrawlAndProcess(newTeaCatalog("20 out", "20")...)
	f.storeCrawlAndProcess()
	f.storeCrawlAndProcess(newTeaCatalog("20", "20")...)

	if got := f.listFeedTitles(stockWatch); len(got) != 1 || !strings.Contains(got[0], "Green tea") {
		t.Errorf("got %q, expected only the green tea", got)
	}
}

func TestCrawlsBeforeFirstProcessingReachFeeds(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, "")
		f.storeCrawl(0, newTeaProduct("12"))

		for range 40 {
			f.storeCrawl(day, newTeaProduct("20"))
		}

		f.storeCrawl(day, newTeaProduct("16"), newProduct("2", "Coffee", "9"))
		for range 9 {
			f.storeUnchangedCrawl(day)
		}

		f.requireNoError(f.UpdateDerivedDataAndIndex(t.Context()))
		f.requireNoError(f.PruneExpiredDaily(t.Context()))
		f.requireNoError(f.alerts.ProcessChanges(t.Context()))
		f.expectFeed(dropWatch, "Down 20% to €16.00: Green tea")
		f.expectFeed(config.Watch{Kind: config.AlertNew}, "New at €9.00: Coffee")
	})
}
