package alert_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

var catchAllWatch = withTargetPrice(config.Watch{}, "1000")

func TestEventDetectionByPriceAndStockSequence(t *testing.T) {
	testCases := []struct {
		states                                 [4]string
		expectedBelowCount, expectedStockCount int
	}{
		{[4]string{"12", "9", "9", "9"}, 1, 0},
		{[4]string{"12", "10", "11", "12"}, 0, 0},
		{[4]string{"12", "9", "8", "9"}, 2, 0},
		{[4]string{"12", "9", "12", "9"}, 1, 0}, // flapping
		{[4]string{"9", "0", "9", "0"}, 0, 0},
		{[4]string{"12", "0", "9", "9"}, 1, 0},
		{[4]string{"12", "?", "12", "?"}, 0, 0},
		{[4]string{"120 SEK", "9", "9", "9"}, 0, 0},
		{[4]string{"12", "9 USD", "9", "9"}, 0, 0},
		{[4]string{"12 USD out", "9", "9", "9"}, 0, 0},
		{[4]string{"12", "9 out", "9 out", "9 out"}, 0, 0},
		{[4]string{"12", "9 out", "9", "9"}, 1, 1},
		{[4]string{"12 out", "12", "12 out", "12"}, 0, 1},
		{[4]string{"12 out", "0", "0", "0"}, 0, 0},
		{[4]string{"12", "12 unknown", "12", "12"}, 0, 0},
		{[4]string{"12 out", "12 unknown", "12", "12"}, 0, 1},
	}

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, "")
		for crawlIndex := range 4 {
			var products []model.Product
			for i, testCase := range testCases {
				products = append(products, newProduct(fmt.Sprint(i), "Tea", testCase.states[crawlIndex]))
			}

			f.storeCrawlAndProcess(products...)
		}

		for i, testCase := range testCases {
			watch := newProductWatch(fmt.Sprint(i), config.AlertStock)
			belowTitles := f.listFeedTitles(withTargetPrice(watch, "10"))
			stockTitles := f.listFeedTitles(watch)

			if len(belowTitles) != testCase.expectedBelowCount || len(stockTitles) != testCase.expectedStockCount {
				t.Errorf("%q: got %q and %q, expected %d and %d entries",
					testCase.states, belowTitles, stockTitles, testCase.expectedBelowCount, testCase.expectedStockCount)
			}
		}
	})
}

func TestDropEventRequiresPriceBelowPriorLow(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.seedPriceHistory(newTeaProduct("10"), newProduct("2", "Coffee", "10"))
	f.storeCrawlAndProcess(newTeaProduct("10"), newProduct("2", "Coffee", "15"), newProduct("3", "Cocoa", "10"))
	f.storeCrawlAndProcess(newTeaProduct("8"), newProduct("2", "Coffee", "11"), newProduct("3", "Cocoa", "5"))

	if got := fmt.Sprint(f.listFeedTitles(config.Watch{Kind: config.AlertDrop})); got != "[Down 20% to €8.00: Green tea]" {
		t.Errorf("got %s, expected only the green tea", got)
	}
}

func TestImportedHistoryEmitsNoEvents(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeCrawlAndProcess(newTeaProduct("8"))
	firstCrawlAt := f.now

	importInterval := func(from, until time.Time) {
		shop, err := f.Store.Catalog.GetShop(t.Context(), shopName)
		f.requireNoError(err)
		state := model.NewPriceState(model.ParseAmount("20"), model.Amount{}, "EUR", model.InStock)
		interval := catalogstore.ImportedInterval{ProductID: "1", VariantID: "1", PriceState: state, From: from, Until: until}
		results, err := f.Store.Catalog.ImportHistory(t.Context(), db.Lease{}, shop.ID, []catalogstore.ImportedInterval{interval})
		f.requireNoError(err)

		if !results[0].Added {
			t.Fatalf("got %+v, expected the interval to be added", results)
		}

		f.requireNoError(f.alerts.ProcessChanges(t.Context()))
	}

	importInterval(firstCrawlAt.Add(-40*day), firstCrawlAt.Add(-time.Hour))
	f.storeCrawl(6*time.Hour, newTeaProduct("9"))
	importInterval(firstCrawlAt.Add(time.Hour), firstCrawlAt.Add(2*time.Hour)) // between two crawls, before the second is processed
	f.storeCrawlAndProcess(newTeaProduct("9"))

	if got := f.listFeedTitles(catchAllWatch); got != nil {
		t.Errorf("got %q, expected no events", got)
	}
}

func TestNewProductEventDetection(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	watch := config.Watch{Kind: config.AlertNew, Query: "tea"}
	f.storeCrawl(0, newTeaProduct("8"))
	f.finishCrawl(func(state *model.CrawlState) { state.LastCrawl.Outcome = model.CrawlPartial })
	f.requireNoError(f.alerts.ProcessChanges(t.Context()))
	catalog := []model.Product{newTeaProduct("8"), newProduct("2", "Tea that the first crawl did not reach", "8")}
	f.storeCrawlAndProcess(catalog...)
	f.storeCrawlAndProcess(catalog[:1]...)

	additions := []model.Product{newProduct("3", "White tea", "7"), newProduct("4", "Coffee", "7"), newProduct("5", "Free tea", "0")}
	f.storeCrawlAndProcess(append(catalog, additions...)...)
	catalog = nil

	for i := range 6 {
		catalog = append(catalog, newProduct(fmt.Sprint("moved-", i), "Tea under a new id", "8"))
	}

	f.storeCrawlAndProcess(catalog...)
	f.storeCrawlAndProcess(append(catalog, newProduct("3", "White tea", "7"), newProduct("4", "Coffee", "7"))...)

	if got := fmt.Sprint(f.listFeedTitles(watch)); got != "[New at €7.00: White tea]" {
		t.Errorf("got %s, expected only the white tea", got)
	}
}

func TestOptOutSuppressesAlertsAtEveryStage(t *testing.T) {
	assertAlertsSuppressedAtEveryStage(t, func(f *fixture) {
		f.requireNoError(f.Store.Ownership.SaveOptOut(t.Context(), shopName, false))
	})
}

func TestRemovalSuppressesAlertsAtEveryStage(t *testing.T) {
	assertAlertsSuppressedAtEveryStage(t, func(f *fixture) {
		_, err := f.Shops.Remove(t.Context(), shopName)
		f.requireNoError(err)
	})
}

func assertAlertsSuppressedAtEveryStage(t *testing.T, excludeShop func(*fixture)) {
	for _, stage := range []string{"crawl", "matching", "outbox"} {
		f := newFixture(t, storetest.NewSQLite(t), "")
		f.storeCrawlAndProcess(newTeaProduct("12"))
		f.subscribe("ann@example.org", catchAllWatch)

		if stage == "matching" { // after this email, the next event waits for the email interval
			f.storeCrawlAndProcess(newTeaProduct("11"))
			f.expectSubjects("Now €11.00, below €1,000: Green tea")
		}

		f.storeCrawl(time.Minute, newTeaProduct("9"))
		if stage != "crawl" {
			f.requireNoError(f.alerts.ProcessChanges(t.Context()))
		}

		excludeShop(f)
		f.now = f.now.Add(2 * time.Hour)
		f.expectSubjects()

		if f.listFeedTitles(catchAllWatch) != nil {
			t.Errorf("exclusion after stage %q: the feed still lists the shop", stage)
		}
	}
}

func TestBriefListingAlertsOmitPriceHistory(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "[[collection]]\nname = 'default'\nlisting = 'brief'\n[shop.'shop.test']\naffiliate = { ref = 'us' }")
	f.seedPriceHistory(newTeaProduct("10"))
	f.subscribe("ann@example.org", catchAllWatch)
	f.subscribe("bob@example.org", config.Watch{Kind: config.AlertDrop})
	f.storeCrawlAndProcess(newTeaProduct("8"))

	text := f.expectSubjects("Now €8.00, below €1,000: Green tea")[0].Text
	if strings.Contains(text, "10.00") || strings.Contains(text, "Hidden") || !strings.Contains(text, "(unclaimed)") ||
		!strings.Contains(text, "commission): https://shop.test/products/1?ref=us") {
		t.Errorf("got %q, expected the unclaimed label and affiliate link without history or description", text)
	}

	f.storeCrawlAndProcess(newTeaProduct("7"))
	dropTitles := f.listFeedTitles(config.Watch{Kind: config.AlertDrop})
	belowTitles := f.listFeedTitles(catchAllWatch)

	if dropTitles != nil || len(belowTitles) != 1 {
		t.Errorf("got %q and %q, expected 0 and 1 entries", dropTitles, belowTitles)
	}
}

func TestSearchFiltersApplyToEventOffer(t *testing.T) {
	newSizedProduct := func(id, small, large string) model.Product {
		product := newProduct(id, "Tea "+id, small)
		product.Variants = append(product.Variants, newProduct(id+"-large", "", large).Variants...)
		product.Variants[0].Name = "250 g"
		product.Variants[1].Name = "1 kg"

		return product
	}

	f := newFixture(t, storetest.NewSQLite(t), "")
	f.seedPriceHistory(newSizedProduct("1", "10", "30"))

	parseWatch := func(rawQuery string) config.Watch {
		query, _ := url.ParseQuery(rawQuery)
		watch, err := alert.ParseWatch(query)
		f.requireNoError(err)

		return watch
	}

	f.subscribe("ann@example.org", parseWatch("kind=drop&size=1000-g"))
	f.subscribe("bob@example.org", parseWatch("kind=drop&min_price=20&currency=EUR"))
	f.storeCrawlAndProcess(newSizedProduct("1", "8", "30"), newSizedProduct("2", "5", "15"))
	f.expectSubjects()

	for query, expectedPrice := range map[string]string{
		"kind=new":                                       "€5.00",
		"kind=new&size=1000-g":                           "€15.00",
		"kind=new&size=100-250g":                         "",
		"kind=new&size=250-ml":                           "",
		"kind=new&min_price=15&currency=EUR":             "€15.00",
		"kind=new&max_price=4.99&currency=EUR":           "",
		"kind=new&max_price=10&size=1000-g&currency=EUR": "",
		"kind=drop&discount=20":                          "€8.00",
		"kind=drop&discount=21":                          "",
		"kind=new&discount=1":                            "",
	} {
		got := f.listFeedTitles(parseWatch(query))
		if len(got) != min(len(expectedPrice), 1) || !strings.Contains(fmt.Sprint(got), expectedPrice) {
			t.Errorf("%s: got %q, expected %q", query, got, expectedPrice)
		}
	}

	f.storeCrawlAndProcess(newSizedProduct("1", "8", "24"), newSizedProduct("2", "5", "15"))
	emails := f.deliverEmails()
	if len(emails) != 2 {
		t.Errorf("got %+v, expected 2 emails", emails)
	}
}
