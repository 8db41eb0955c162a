package cli_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/cli"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// marketFixture has the shop a.test, which sells one tea in two sizes. Its German storefront lacks the small one.
type marketFixture struct {
	*fixture
}

func newMarketFixture(t *testing.T, database storetest.Database) *marketFixture {
	f := &marketFixture{fixture: newFixture(t)}
	f.useDatabase(database)
	f.env["SHOPWREN_CONTACT"] = "operator@bot.example"

	newCatalog := func(currency string, smallPrice, largePrice int64) *storefront.Shop {
		variants := []storefront.Variant{
			{ID: 11, Values: []string{"100 g"}, Price: smallPrice},
			{ID: 12, Values: []string{"500 g"}, Price: largePrice},
		}

		variants = slices.DeleteFunc(variants, func(variant storefront.Variant) bool { return variant.Price == 0 })

		product := storefront.Product{ID: 1, Title: "Sencha", Options: []string{"Size"}, Variants: variants}

		return storefront.New(storefront.Info{Currency: currency}, product)
	}

	f.startFakeWeb().AddSite("a.test", storefront.MarketRouter{
		Default:   storefront.NewShopify(newCatalog("USD", 1000, 4000)),
		ByCountry: map[string]http.Handler{"GB": storefront.NewShopify(newCatalog("GBP", 800, 3000))},
		ByPath:    map[string]http.Handler{"/de-de": storefront.NewShopify(newCatalog("EUR", 0, 3500))},
	})

	return f
}

func (f *marketFixture) useDatabase(database storetest.Database) {
	f.env["SHOPWREN_DATA"] = database.Directory
	f.env["SHOPWREN_DB"] = database.PostgresURL
}

func (f *marketFixture) crawlThreeMarkets() {
	list := writeTempFile(f.t, "shops.csv", "shop,market\na.test,US\na.test,uk\nhttps://a.test/de-de,DE\n")
	f.assertCommand("crawl --from "+list, 0, "complete", "US USD, GB GBP, DE EUR")
}

// listFields runs commandLine with --json, and returns the named fields of each record as one sorted line.
func (f *fixture) listFields(commandLine, fields string) []string {
	f.t.Helper()

	var lines []string

	for line := range strings.Lines(f.assertCommand(commandLine+" --json", 0)) {
		var record jsonRecord
		if json.Unmarshal([]byte(line), &record) != nil {
			continue // a message on standard error
		}

		var values []string
		for field := range strings.FieldsSeq(fields) {
			values = append(values, fmt.Sprint(record[field]))
		}

		lines = append(lines, strings.Join(values, " "))
	}

	slices.Sort(lines)

	return lines
}

func (f *fixture) assertFields(commandLine, fields string, expected ...string) {
	f.t.Helper()

	if diff := cmp.Diff(expected, f.listFields(commandLine, fields)); diff != "" {
		f.t.Errorf("%s (-expected +got):\n%s", commandLine, diff)
	}
}

func TestInvalidMarketIsNamedInError(t *testing.T) {
	f := newFixture(t)
	f.assertCommand("add a.test --market US --market Atlantis", 2, `market "Atlantis" is not a country`)
	f.assertCommand("add a.test --market EU", 2, `market "EU" is not a country`)
	f.assertCommand("add a.test --market US --market GB --feed https://a.test/feed.xml", 2, "only one market")
	f.assertCommand("add --from "+writeTempFile(t, "shops.csv", "shop,market\na.test,US\na.test,XX\n"), 1, "line 3", `"XX"`)
	f.assertCommand("set a.test --market GB --market Z9", 2, `"Z9"`)
	f.assertCommand("crawl --market GB", 2, "--market GB requires")
	f.assertCommand("search tea --market Z9", 2, `"Z9"`)
	f.assertCommand("shops --config "+writeTempFile(t, "a.toml", "[shop.\"a.test\".market.Mars]\nshipping = 4\n"), 2, `"Mars"`)
}

func TestMarketsAreAddedReplacedAndReported(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newMarketFixture(t, database)
		f.crawlThreeMarkets()

		const offerFields = "market variant_id price currency listed"

		f.assertFields("export offers", offerFields, "DE 12 35.00 EUR true",
			"GB 11 8.00 GBP true", "GB 12 30.00 GBP true", "US 11 10.00 USD true", "US 12 40.00 USD true")
		f.assertFields("search sencha", "market price", "US 10.00")
		f.assertFields("search sencha 500g --market GB", "market price", "GB 30.00")
		f.assertFields("search sencha --market EU --sort unit_price", "market unit_price url",
			"DE 70.00 https://a.test/de-de/products/sencha-1?variant=12")
		f.assertFields("history a.test/1/12 --market DE", "market price", "DE 35.00")

		f.assertCommand("crawl a.test --market JP", 1, "partial", "does not serve the market JP")
		f.assertCommand("shops", 0, "unserved", "market JP")
		f.assertFields("search sencha --market JP", "market price")

		var doctorOutput strings.Builder

		cli.Run(t.Context(), []string{"doctor"}, f.newProcess(&doctorOutput, &doctorOutput))

		if !strings.Contains(doctorOutput.String(), "does not serve JP at a.test") {
			t.Errorf("doctor does not report the market:\n%s", &doctorOutput)
		}

		f.assertCommand("set a.test --market DE --market GB", 0, "markets DE, GB")
		f.assertCommand("crawl", 0, "DE EUR, GB GBP")
		f.assertFields("search sencha", "market price", "DE 35.00")
		f.assertFields("search sencha --market US", "market price")
		f.assertFields("export offers", offerFields, "DE 12 35.00 EUR true",
			"GB 11 8.00 GBP true", "GB 12 30.00 GBP true", "US 11 10.00 USD false", "US 12 40.00 USD false")

		f.assertCommand("remove a.test --purge", 0)
		f.assertCommand("add a.test --market GB", 0, "added (markets: GB)")
	})
}

func TestHistoryImportAndBackupCarryMarkets(t *testing.T) {
	const fields = "market variant_id price currency from until"

	source := newMarketFixture(t, storetest.NewSQLite(t))
	source.crawlThreeMarkets()
	source.stdin = `{"shop":"a.test","product_id":"1","variant_id":"12","price":"33","currency":"GBP","market":"GB","from":"2020-01-01","until":"2020-01-02"}`
	source.assertCommand("import history -", 0, "Added 1 row")

	expected := source.listFields("export history", fields)
	backupPath := filepath.Join(t.TempDir(), "backup")
	source.assertCommand("backup "+backupPath, 0)

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		restored := newMarketFixture(t, database)
		restored.assertCommand("restore "+backupPath, 0)
		restored.assertFields("export history", fields, expected...)
		restored.assertCommand("crawl", 0, "US USD, GB GBP, DE EUR")
	})

	for _, format := range []string{"csv", "jsonl", "parquet"} {
		path := writeTempFile(t, "history."+format, source.assertCommand("export history --format "+format, 0))

		source.assertCommand("delete history a.test --from 2020-01-01 --until 2020-12-31", 0, "1 offer")
		source.assertCommand("import history "+path, 0, "Added 1 row")
		source.assertFields("export history", fields, expected...)
	}

	const header = "shop,product_id,variant_id,price,was,currency,stock,from,until"

	for input, expectedError := range map[string]string{
		header + ",market\na.test,1,12,5,,EUR,in,2019-01-01,2019-01-02,FR": "has no market FR",
		header + ",market\na.test,1,12,5,,USD,in,2019-01-01,2019-01-02,":   "market is empty",
		header + ",market\na.test,1,11,5,,EUR,in,2019-01-01,2019-01-02,DE": "no such offer",
		header + "\na.test,1,12,5,,GBP,in,2019-01-01,2019-01-02":           "needs the column market",
	} {
		source.stdin = input
		source.assertCommand("import history -", 1, expectedError)
	}
}

func TestSiteShowsOnlyItsMarket(t *testing.T) {
	f := newMarketFixture(t, storetest.NewSQLite(t))
	f.env["SHOPWREN_CONFIG"] = writeTempFile(t, "shopwren.toml", `
		[[collection]]
		name = "default"
		markets = ["GB", "EU"]

		[[collection]]
		name = "europe"
		markets = ["EU"]

		[[collection]]
		name = "japan"
		markets = ["JP"]

		[shop."a.test"]
		shipping = 5.55
		market.UK.shipping = 3.33`)

	f.crawlThreeMarkets()

	for _, collection := range []string{"default", "europe", "japan"} {
		f.assertCommand("add a.test --collection "+collection, 0)
	}

	baseURL := f.startServerWithoutCrawling()

	for _, test := range []struct{ path, expected, unexpected string }{
		{"/api/v1/search?q=sencha", `"market":"GB"`, "USD"},
		{"/api/v1/search?q=sencha&market=US", `"price":"10.00"`, "GBP"},
		{"/api/v1/search?q=sencha&collection=europe", `"price":"35.00"`, "GBP"},
		{"/api/v1/search?q=sencha&collection=japan", `"total":0`, "Sencha"},
		{"/api/v1/shops/a.test/products/1", `"shipping":"3.33"`, "USD"},
		{"/api/v1/shops/a.test/products/1?market=US", `"shipping":"5.55"`, "GBP"},
		{"/api/v1/shops/a.test/products/1?market=DE", `"shipping":null`, "GBP"},
		{"/api/v1/shops/a.test/products/1?market=JP", "no prices for the market", "Sencha"},
		{"/search?q=sencha", "£8.00", "$"},
		{"/search?q=sencha&market=EU", "&amp;market=EU", "£"},
		{"/product/a.test/1", "£8.00", "€35"},
		{"/product/a.test/1?market=EU", "€35.00", "£"},
		{"/shop/a.test?market=EU", "/go/a.test?market=EU", "£"},
	} {
		if _, body := fetchURL(t, baseURL+test.path); !strings.Contains(body, test.expected) || strings.Contains(body, test.unexpected) {
			t.Errorf("%s: expected %q and no %q in\n%.3000s", test.path, test.expected, test.unexpected, body)
		}
	}
}

func TestFormat12HistoryStaysInItsMarket(t *testing.T) {
	const shopName = "paper-lantern-tea.example"

	for pinned, expectedMarket := range map[string]string{"": "<nil>", "US": "US"} {
		f := newFixture(t)
		f.env["SHOPWREN_CONTACT"] = "operator@bot.example"

		path := filepath.Join(f.env["SHOPWREN_DATA"], db.SQLiteFileName)
		requireNoError(t, os.WriteFile(path, readGzipFile(t, filepath.Join("testdata/format-12", snapshotDatabaseFile)), 0o600))

		database, err := sql.Open("sqlite", path)
		requireNoError(t, err)

		_, err = database.Exec(`UPDATE shops SET market = ?`, pinned)
		requireNoError(t, errors.Join(err, database.Close()))

		const fields = "market shop product_id variant_id price currency from until"

		before := f.listFields("export history", fields)
		if slices.ContainsFunc(before, func(row string) bool { return !strings.HasPrefix(row, expectedMarket+" ") }) || len(before) == 0 {
			t.Fatalf("pinned market %q: got %d rows, expected all under %s", pinned, len(before), expectedMarket)
		}

		// The new market has a variant that the shop already had.
		var productID, variantID int64

		row := before[slices.IndexFunc(before, func(row string) bool { return strings.Contains(row, shopName) })]
		_, err = fmt.Sscanf(row, expectedMarket+" "+shopName+" %d %d", &productID, &variantID)
		requireNoError(t, err)

		product := storefront.Product{ID: productID, Title: "Tea", Variants: []storefront.Variant{{ID: variantID, Price: 700}}}
		f.startFakeWeb().AddSite(shopName, storefront.NewShopify(storefront.New(storefront.Info{Currency: "GBP"}, product)))
		f.assertCommand("set "+shopName+" --market GB", 0)
		f.assertCommand("crawl "+shopName, 0)

		after := f.listFields("export history", fields)
		isNew := func(row string) bool { return strings.HasPrefix(row, "GB ") }

		if diff := cmp.Diff(before, slices.DeleteFunc(slices.Clone(after), isNew)); diff != "" || len(after) != len(before)+1 {
			t.Errorf("pinned market %q: got %d rows, expected %d; changes of the earlier ones:\n%s", pinned, len(after), len(before)+1, diff)
		}
	}
}

func TestReplacingUnnamedMarketPrintsWarning(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		const warning = "the prices that it had without a market are unlisted"

		f := newMarketFixture(t, database)
		f.assertCommand("crawl a.test", 0, "complete")
		f.assertCommand("add a.test --market GB", 0, warning)
		f.assertCommand("crawl a.test --market GB", 0, warning)

		if output := f.assertCommand("add a.test --market US", 0); strings.Contains(output, warning) {
			t.Errorf("got the warning after the named market was crawled:\n%s", output)
		}
	})
}
