package cli_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestInvalidCatalogHostIsNamedInError(t *testing.T) {
	f := newFixture(t)
	f.assertCommand("add a.test --catalog-host backend", 2, "invalid catalog host", `"backend"`)
	f.assertCommand("add a.test --catalog-host backend.test/products.json", 2, `"backend.test/products.json" has a path`)
	f.assertCommand("add a.test --catalog-host www.a.test", 2, `"www.a.test" is the shop's own host`)
	f.assertCommand("add a.test b.test --catalog-host backend.test", 2, "exactly one shop")
	f.assertCommand("add --from "+writeTempFile(t, "shops.csv", "shop,catalog_host\na.test,backend.test\nb.test,ftp://c.test\n"), 1,
		"line 3", `"ftp://c.test"`)
	f.assertFields("shops", "shop catalog_host", "a.test backend.test")
	f.assertCommand("set a.test --catalog-host backend", 2, `"backend"`)
	f.assertCommand("add backend.test", 1, "both list the products of catalog host backend.test")
}

func TestCatalogHostIsSetCrawledAndCleared(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := &marketFixture{fixture: newFixture(t)}
		f.useDatabase(database)
		f.env["SHOPWREN_CONTACT"] = "operator@bot.example"

		product := storefront.Product{ID: 1, Title: "Sencha", Variants: []storefront.Variant{{ID: 11, Price: 1000}}}

		web := f.startFakeWeb()
		web.AddSite("a.test", fakeweb.Pages{"/": fakeweb.HTML("<title>Tea</title>")})
		web.AddSite("backend.test", storefront.NewShopify(storefront.New(storefront.Info{}, product)))

		const expectedHit = "a.test https://a.test/products/sencha-1"

		f.assertCommand("crawl a.test", 1, "--catalog-host")
		f.assertCommand("crawl a.test --catalog-host backend.test", 0, "complete")
		f.assertCommand("shops", 0, "shopify at backend.test")
		f.assertFields("search sencha", "shop url", expectedHit)

		f.assertCommand("owner optout backend.test", 0)
		f.assertFields("search sencha", "shop url")
		f.assertCommand("set a.test --catalog-host=", 1, "backend.test opted out")
		f.assertCommand("add a.test", 0, "neither crawled nor listed")
		f.assertCommand("owner undo backend.test", 0)
		f.assertFields("search sencha", "shop url", expectedHit)

		f.assertCommand("set a.test --catalog-host=", 0)
		f.assertFields("shops", "shop catalog_host", "a.test <nil>")
		f.assertCommand("set a.test --catalog-host Backend.test", 0, "with the catalog host backend.test")

		f.assertCommand("domains show backend.test --json", 0, `"kind":"listing"`)
		f.assertCommand("domains erase backend.test", 0)
		f.assertFields("shops", "shop")
	})
}
