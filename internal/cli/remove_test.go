package cli_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/cli"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// removalFixture has two shops with a matching product, of which a.example has a price history. Its clock is injected.
type removalFixture struct {
	*fixture
	store *storage.Repositories
	now   time.Time
}

func newRemovalFixture(t *testing.T, database storetest.Database) *removalFixture {
	f := &removalFixture{fixture: newFixture(t), now: time.Date(2027, 1, 10, 12, 0, 0, 0, time.UTC)}
	f.env["SHOPWREN_DATA"] = database.Directory
	f.env["SHOPWREN_DB"] = database.PostgresURL
	f.dependencies.Clock = func() time.Time { return f.now }

	database.Clock = f.dependencies.Clock
	f.store = database.Open(t)

	storetest.SeedCrawl(t, f.store, "a.example", f.now.Add(-2*time.Hour), storetest.NewProduct("1", "Zephyr Kettle KT200UK", "35"))
	storetest.SeedCrawl(t, f.store, "a.example", f.now.Add(-time.Hour), storetest.NewProduct("1", "Zephyr Kettle KT200UK", "30"))
	storetest.SeedCrawl(t, f.store, "b.example", f.now.Add(-time.Hour), storetest.NewProduct("2", "Zephyr KT-200UK kettle", "28"))

	f.assertCommand("add a.example --collection kettles", 0)
	f.assertCommand("pause b.example", 0) // so that 'crawl' only prunes

	return f
}

func (f *removalFixture) assertOutputOmits(commandLine string, expectedStatus int, text string) {
	f.t.Helper()

	if output := f.assertCommand(commandLine, expectedStatus); strings.Contains(output, text) {
		f.t.Errorf("%s: expected no %q in the output\n%s", commandLine, text, output)
	}
}

// maskMatchIDs replaces the random id that a match gets each time it is formed.
func maskMatchIDs(output string) string {
	return regexp.MustCompile(`\bm[0-9a-f]{16}\b`).ReplaceAllString(output, "MATCH_ID")
}

func TestRemoveRefusesWrongCalls(t *testing.T) {
	f := newRemovalFixture(t, storetest.NewSQLite(t))
	expectedShops := f.assertCommand("shops --json", 0)

	for _, arg := range []string{"https://a.example/products/1", "a.example/1", "https://a.example/?p=1", "https://a.example/#/product/1"} {
		f.assertCommand("remove b.example "+arg, 2, "may mean one product")
		f.assertCommand("remove --purge "+arg, 2, "may mean one product")
	}

	f.assertCommand("remove a.example --collection=", 2, "invalid collection name")
	f.assertCommand("remove a.example --collection --purge", 2, "invalid collection name")
	f.assertCommand("remove a.example --collection ketles", 2, "no shop is in the collection ketles")
	f.assertCommand("remove a.example --collection kettles --purge", 2, "purge")
	f.assertCommand("remove b.example --collection kettles", 1, "b.example is not in the collection kettles")
	f.assertCommand("remove b.example --collection default", 2, "default")

	status := cli.Run(t.Context(), []string{"remove", "a.example", "--collection", " "}, f.newProcess(io.Discard, io.Discard))
	if status != 2 {
		t.Errorf("blank collection: got status %d, expected 2", status)
	}

	f.assertCommand("shops --json", 0, expectedShops)
}

func TestRemovedShopIsHiddenUntilAddRestoresIt(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newRemovalFixture(t, database)
		f.assertCommand("correct set a.example/1 brand Zephyr", 0)
		f.assertCommand("match show b.example/2", 0, "a.example")

		listCommands := []string{"shops --json", "search kettle --json", "export offers", "export history", "correct list", "__complete pause a"}
		expectedOutputs := map[string]string{}

		for _, commandLine := range listCommands {
			expectedOutputs[commandLine] = maskMatchIDs(f.assertCommand(commandLine, 0, "a.example"))
		}

		f.assertCommand("remove https://www.a.example/ --json", 0, `"removed":true`, `"erase_at":"2027-02-09T12:00:00Z"`)

		for _, commandLine := range listCommands {
			f.assertOutputOmits(commandLine, 0, "a.example")
		}

		f.assertCommand("match show b.example/2", 1, "is in no match")
		f.assertCommand("history a.example/1", 1)
		f.assertCommand("resume a.example", 1, "not found")
		f.assertCommand("remove a.example", 1, "not found")
		f.assertCommand("crawl", 0, "no shop to crawl")
		f.assertCommand("shops --removed --json", 0, `"shop":"a.example"`, `"erase_at":"2027-02-09T12:00:00Z"`)

		f.assertCommand("add a.example", 0, "a.example: restored")

		for _, commandLine := range listCommands {
			if output := maskMatchIDs(f.assertCommand(commandLine, 0)); output != expectedOutputs[commandLine] {
				t.Errorf("%s: got\n%s\nexpected\n%s", commandLine, output, expectedOutputs[commandLine])
			}
		}

		f.assertCommand("match show b.example/2", 0, "a.example")
		f.assertOutputOmits("shops --removed", 0, "a.example")
	})
}

func TestRunningServerHidesRemovedShopAtOnce(t *testing.T) {
	database := storetest.NewSQLite(t)
	f := newRemovalFixture(t, database)
	f.assertCommand("search kettle --json", 0, "a.example")

	settings := config.Default()
	settings.DataDirectory = database.Directory
	settings.Resolver = f.env["SHOPWREN_RESOLVER"]

	application, err := app.Open(t.Context(), &settings, app.Dependencies{Logger: slog.New(slog.DiscardHandler), Clock: f.dependencies.Clock})
	requireNoError(t, err)
	defer application.Close()

	handler := application.NewHandler()
	assertVisibility := func(expected bool) {
		t.Helper()

		for path, text := range map[string]string{
			"/search?shop=a.example":  "Zephyr",
			"/shops":                  "a.example",
			"/shop/a.example":         "a.example",
			"/product/a.example/1":    "a.example",
			"/product/b.example/2":    "a.example",
			"/api/v1/search?q=kettle": `"product_id":"1"`,
			"/api/v1/shops":           "a.example",
			"/api/v1/shops/a.example": "a.example",
		} {
			response := httptest.NewRecorder()
			handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))

			isVisible := response.Code == http.StatusOK && strings.Contains(response.Body.String(), text)
			if isVisible != expected {
				t.Errorf("GET %s: got status %d and visibility %t, expected visibility %t", path, response.Code, isVisible, expected)
			}
		}
	}

	assertVisibility(true)

	f.assertCommand("remove a.example", 0)
	assertVisibility(false)

	f.assertCommand("add a.example", 0)
	assertVisibility(true)
}

func TestRemovedShopIsErasedAfter30Days(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newRemovalFixture(t, database)
		f.assertCommand("remove a.example b.example", 0)

		f.now = f.now.Add(30*24*time.Hour - time.Minute)
		f.assertCommand("crawl", 0)
		f.assertCommand("add b.example --json", 0, `"restored":true`)

		f.now = f.now.Add(25 * time.Hour)
		f.assertCommand("crawl", 0)
		f.assertCommand("add a.example --json", 0, `"added":true`, `"restored":false`)

		f.assertOutputOmits("export history", 0, "a.example")
		f.assertCommand("export history", 0, "b.example")
	})
}

func TestRemoveWithPurgeErasesAtOnce(t *testing.T) {
	f := newRemovalFixture(t, storetest.NewSQLite(t))

	f.assertCommand("remove b.example", 0)
	f.assertCommand("remove a.example b.example --purge", 0, "a.example: removed and erased", "b.example: removed and erased")
	f.assertCommand("add a.example b.example", 0, "a.example: added", "b.example: added")
	f.assertOutputOmits("export history", 0, ".example")
}

func TestOptOutErasureDoesNotRestoreRemovedShop(t *testing.T) {
	f := newRemovalFixture(t, storetest.NewSQLite(t))
	f.assertCommand("remove a.example", 0)
	f.assertCommand("owner optout a.example", 0)

	requireNoError(t, f.store.Catalog.PurgeOptedOutShops(t.Context(), f.now))

	f.assertOutputOmits("shops", 0, "a.example")
	f.assertCommand("shops --removed", 0, "a.example")
}
