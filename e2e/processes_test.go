//go:build long

package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// The fixture's cleanup verifies the request delay.
func TestTwoProcessesShareTheRequestDelayOfAShop(t *testing.T) {
	t.Parallel()

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		t.Parallel()

		f := newFixture(t)
		f.setChildEnv("SHOPWREN_DB", database.PostgresURL)
		site := f.addShopifySite("a.test", 3)

		first := f.start("crawl", site.URL())
		second := f.start("crawl", site.URL())

		f.waitForExit(first, 0)
		f.waitForExit(second, 0)

		requests := site.Requests()
		if requests.CountPath("/products.json") != 4 {
			t.Errorf("got requests %v, expected 4 for /products.json", requests.Targets())
		}

		f.assertOfferCount(3)
	})
}

func TestInterruptReleasesTheLeaseAndKeepsStoredProducts(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	site := f.addShopifySite("a.test", 300)
	secondPageRequested := make(chan struct{})

	site.OverrideTimes("/products.json?page=2", 1, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(secondPageRequested)
		<-r.Context().Done()
	}))

	crawl := f.start("crawl", site.URL())

	<-secondPageRequested

	if err := crawl.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}

	f.waitForExit(crawl, 1)
	f.assertOfferCount(250)

	nextCrawl := f.start("crawl")
	f.waitForExit(nextCrawl, 0)
	f.assertOfferCount(300)

	if strings.Contains(nextCrawl.stderr.String(), "waiting") {
		t.Errorf("the next crawl waited for the lease: %s", &nextCrawl.stderr)
	}
}

func TestBackupToPostgresAndBackPreservesExports(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	postgresURL := storetest.NewPostgres(t).PostgresURL

	shop, handler := newShopifyShop(20)
	shop.Add(storefront.NewSimpleProduct(99, "Bäckerkaffee 2 x 250 g", 1290))
	site := f.web.AddSite("a.test", handler)
	f.run(0, "crawl", site.URL())

	shop.SetPrice(99, 990, 1290)
	shop.Remove(2)

	// Back up during a crawl.
	crawl := f.start("crawl")
	f.run(0, "backup", "concurrent")
	f.waitForExit(crawl, 0)
	f.run(0, "restore", "concurrent", "--data", "from-concurrent")
	f.assertOfferCount(21, "--data", "from-concurrent")

	// The restored request log cannot rule out a request that was made after the backup.
	timestamp := time.Now().Format("02/Jan/2006:15:04:05 -0700")
	accessLogLine := `192.0.2.7 - - [` + timestamp + `] "GET /unlogged HTTP/1.1" 200 1 "-" "Shopwren-Catalog/1"`

	for dataDirectory, expectedVerdict := range map[string]string{"data": "not_ours", "from-concurrent": "cannot_tell"} {
		p := f.start("was-this-you", accessLogLine, "--site", "a.test", "--json", "--data", dataDirectory)
		_ = p.Wait()

		if !strings.Contains(p.stdout.String(), `"verdict":"`+expectedVerdict) {
			t.Errorf("%s: got %s, expected verdict %s", dataDirectory, p.getCombinedOutput(), expectedVerdict)
		}
	}

	exportAll := func(flags ...string) string {
		offers := f.run(0, append(flags, "export", "offers")...)
		history := f.run(0, append(flags, "export", "history")...)
		hits := f.run(0, append(flags, "search", "backerkaffee", "--json")...)

		return offers + history + hits
	}

	expected := exportAll()

	f.run(0, "backup", "first")
	f.run(1, "restore", "first") // the database is not empty
	f.run(0, "restore", "first", "--db", postgresURL)
	f.run(0, "backup", "second", "--db", postgresURL)
	f.run(0, "restore", "second", "--data", "from-postgres")

	onPostgres := exportAll("--db", postgresURL)
	if onPostgres != expected {
		t.Errorf("exports on PostgreSQL: got\n%s\nexpected\n%s", onPostgres, expected)
	}

	onSQLite := exportAll("--data", "from-postgres")
	if onSQLite != expected {
		t.Errorf("exports after moving back to SQLite: got\n%s\nexpected\n%s", onSQLite, expected)
	}
}
