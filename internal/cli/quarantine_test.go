package cli_test

import (
	"bufio"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// newQuarantineFixture has a shop whose six products have just become a hundred times as expensive.
func newQuarantineFixture(t *testing.T, database storetest.Database) *fixture {
	f := newFixture(t)
	f.env["SHOPWREN_DB"] = database.PostgresURL

	shop := storefront.New(storefront.Info{Currency: "EUR"}, storefront.NewNumberedProducts(6)...)
	f.startFakeWeb().AddSite("a.test", storefront.NewShopify(shop))
	f.assertCommand("crawl a.test", 0)

	for id := int64(1); id <= 6; id++ {
		shop.SetPrice(id, id*10_000, 0)
	}

	f.assertCommand("crawl a.test", 0, "held", "quarantine list")

	return f
}

func TestQuarantinedResultIsListedAndAccepted(t *testing.T) {
	storetest.ForEachDatabase(t, testQuarantinedResultIsListedAndAccepted)
}

func testQuarantinedResultIsListedAndAccepted(t *testing.T, database storetest.Database) {
	f := newQuarantineFixture(t, database)

	if output := f.assertCommand("shops", 0, "accept or reject"); strings.Contains(output, "nothing to do") {
		t.Errorf("got %s, expected the shop to need a decision", output)
	}

	var record struct {
		Shop, Reason, ID string
		Samples          []struct{ Before, After, URL string }
	}

	requireNoError(t, json.Unmarshal([]byte(f.assertCommand("quarantine list --json", 0)), &record))

	if record.Shop != "a.test" || record.Reason == "" || len(record.Samples) != 6 || record.Samples[0].After != "600.00" {
		t.Errorf("got %+v, expected a.test with six samples", record)
	}

	f.assertCommand("quarantine accept a.test --id 0", 1, `no such quarantined result to accept with --id "0"`)
	f.assertCommand("quarantine accept a.test --market GB", 1, `to accept with --market "GB"`)
	f.assertCommand("quarantine accept https://www.a.test/ --id "+record.ID, 0, "accepted")
	f.assertCommand("search product --json", 0, `"price":"600.00"`)
	f.assertCommand("shops --json", 0, `"state":"ok"`)
	f.assertCommand("quarantine accept a.test", 1, "no such quarantined result")
}

func TestRejectionAndStrikeSurviveBackupAndCrawls(t *testing.T) {
	storetest.ForEachDatabase(t, testRejectionAndStrikeSurviveBackupAndCrawls)
}

func testRejectionAndStrikeSurviveBackupAndCrawls(t *testing.T, database storetest.Database) {
	f := newQuarantineFixture(t, database)
	f.stdin = historyHeader + "a.test,1,1,0.07,,EUR,in,2020-01-01,2020-01-10\n"
	f.assertCommand("import history -", 0)
	f.assertCommand("delete history a.test/1 --from 2020-01-01 --until 2020-01-31", 0, "delete revert 1")
	f.assertCommand("quarantine reject a.test", 0, "rejected")

	backupPath := filepath.Join(t.TempDir(), "backup")
	f.assertCommand("backup "+backupPath, 0)
	f.env["SHOPWREN_DATA"] = t.TempDir()
	f.env["SHOPWREN_DB"] = ""
	f.assertCommand("restore "+backupPath, 0)

	f.assertCommand("crawl a.test", 0, "held")
	f.assertCommand("quarantine list", 0, "no such quarantined result")
	f.assertCommand("quarantine list --rejected", 0, "you rejected this result")

	if history := f.assertCommand("export history", 0); strings.Contains(history, "0.07") || strings.Contains(history, "600.00") {
		t.Errorf("got %s, expected neither the struck nor the rejected price", history)
	}

	f.assertCommand("delete list", 0, "a.test/1")
	f.assertCommand("delete revert 1", 0, "1 offer")
	f.assertCommand("delete revert 1", 1, "no struck-out period")
	f.assertCommand("quarantine reopen a.test", 0)
	f.assertCommand("quarantine accept a.test", 0)
	f.assertCommand("export history", 0, `"0.07"`, `"600.00"`)
}

func TestServeWithoutScheduledCrawlsRunsRequestedOne(t *testing.T) {
	f := newFixture(t)
	store := f.openStore()
	web := f.startFakeWeb()

	for _, name := range []string{"a.test", "b.test"} {
		web.AddSite(name, storefront.NewShopify(storefront.New(storefront.Info{}, storefront.NewNumberedProducts(2)...)))
	}

	f.assertCommand("add a.test b.test", 0)
	requireNoError(t, store.Catalog.CreateCrawlRequest(t.Context(), "b.test"))

	server := f.startCommand("serve --no-crawl --listen 127.0.0.1:0")

	lines := bufio.NewScanner(server.log)
	for lines.Scan() {
		if strings.Contains(lines.Text(), "catalog crawl finished") {
			break
		}
	}

	server.stop()
	server.discardLog()

	if line := lines.Text(); !strings.Contains(line, "b.test") || !strings.Contains(line, "complete") {
		t.Errorf("got the log line %q, expected a complete crawl of b.test", line)
	}
}

func TestAdditionRemovalAndRestoreAreUndone(t *testing.T) {
	f := newFixture(t)
	f.assertCommand("add a.test b.test --collection tea", 0)
	f.assertCommand("add a.test", 0, "already known")
	f.assertCommand("add a.test --collection coffee --market DE", 0)
	f.assertCommand("remove a.test --collection tea", 0)
	f.assertCommand("remove b.test", 0)
	f.assertCommand("add b.test", 0, "restored")

	f.assertCommand("changes undo 5", 0)
	f.assertCommand("shops --removed", 0, "b.test")
	f.assertCommand("changes undo 4", 0)
	f.assertCommand("changes undo 3", 0)
	f.assertCommand("shops --json", 0, `"collections":["coffee","tea"]`, "b.test")
	f.assertCommand("changes undo 2", 0)

	if output := f.assertCommand("shops --json", 0); strings.Contains(output, "coffee") {
		t.Errorf("got %s, expected no shop in the collection coffee", output)
	}

	f.assertCommand("changes undo 1", 0)
	f.assertCommand("shops --removed", 0, "a.test", "b.test")
	f.assertCommand("remove b.test --purge", 0)

	if output := f.assertCommand("changes list", 0, "a.test"); strings.Contains(output, "b.test") {
		t.Errorf("got %s, expected no entry of the erased shop", output)
	}
}

func TestQuarantinedResultIsNotCountedAsRead(t *testing.T) {
	f := newFixture(t)
	web := f.startFakeWeb()

	shop := storefront.New(storefront.Info{Currency: "EUR"}, storefront.NewNumberedProducts(6)...)
	web.AddSite("a.test", storefront.NewShopify(shop))
	web.AddSite("b.test", storefront.NewShopify(storefront.New(storefront.Info{Currency: "EUR"}, storefront.NewNumberedProducts(2)...)))
	f.assertCommand("crawl a.test", 0)

	for id := int64(1); id <= 6; id++ {
		shop.SetPrice(id, id*10_000, 0)
	}

	f.assertCommand("crawl a.test b.test", 0, "Read 1 of 2 shops completely: 2 products", "Quarantined: 1 shop")

	if output := f.assertCommand("shops", 0); !regexp.MustCompile(`a\.test +shopify +EUR +- `).MatchString(output) {
		t.Errorf("got %s, expected no product count for a.test", output)
	}
}
