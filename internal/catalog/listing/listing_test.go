package listing_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const configTOML = `
[web]
rates = "rates.csv"
[[collection]]
name = "open"
[[collection]]
name = "terse"
listing = "brief"
[shop."https://www.A.test/"]
shipping = 4.90
free_shipping_from = "40"
affiliate = { ref = "our site" }
`

var fixedNow = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)

type fixture struct {
	*listing.Service
	store    *storage.Repositories
	settings *config.Config
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFixture creates a.test in both collections, and b.test, with stale prices in dollars, in the collection "open".
func newFixture(t *testing.T) *fixture {
	directory := t.TempDir()
	configPath := filepath.Join(directory, "c.toml")
	requireNoError(t, os.WriteFile(filepath.Join(directory, "rates.csv"), []byte("Date, USD,\n1 June 2026, 2.0,\n"), 0o600))
	requireNoError(t, os.WriteFile(configPath, []byte(configTOML), 0o600))

	settings := config.Default()
	requireNoError(t, settings.ReadFile(configPath))
	requireNoError(t, settings.Validate())

	store := storetest.Database{Directory: directory, Clock: func() time.Time { return fixedNow }}.Open(t)
	_, err := store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{
		{Name: "a.test", StartURL: "https://a.test", Collections: []string{"open", "terse"}},
		{Name: "b.test", StartURL: "https://b.test", Collections: []string{"open"}},
	})

	requireNoError(t, err)

	beans := storetest.NewProduct("beans", "Espresso beans 500 g", "12")
	beans.Brand = "Kestrel"
	beans.Description = "<p>" + strings.Repeat("Dark and sweet. ", 30) + "The end.</p>"
	beans.Variants[0].Link = "?variant=1"
	sack := storetest.NewProduct("sack", "Espresso sack 5 kg", "80")
	delisted := storetest.NewProduct("gone", "Gone", "1")

	for _, daysAgo := range []time.Duration{9, 8, 2, 1} {
		storetest.SeedCrawl(t, store, "a.test", fixedNow.Add(-daysAgo*24*time.Hour), beans, sack, delisted)
	}

	storetest.SeedCrawl(t, store, "a.test", fixedNow, beans, sack)

	beans.Variants[0].Currency = "USD"
	storetest.SeedCrawl(t, store, "b.test", fixedNow.Add(-25*time.Hour), beans)

	enricher := enrich.New(enrich.Stores{Catalog: store.Catalog, DB: store.DB, Changes: store.Scheduler}, &settings)
	requireNoError(t, enricher.UpdateFacts(t.Context()))

	searchIndex := index.Open(store.Catalog, store.DB, filepath.Join(directory, "index"), settings.ComputeFreshnessTTL)
	t.Cleanup(func() { requireNoError(t, searchIndex.Close()) })

	service := listing.New(listing.Dependencies{
		Catalog:       store.Catalog,
		Organizations: store.Ownership,
		Searcher:      search.NewSearcher(searchIndex, store.DB, &settings),
		Clock:         store.DB,
	}, &settings)

	return &fixture{Service: service, store: store, settings: &settings}
}

// newView returns the view of the collection scope, or of the main site if scope is empty.
func (f *fixture) newView(scope string) *listing.SiteView {
	return f.NewSiteView(f.settings.ResolveSiteByScope(scope))
}

func (f *fixture) requireProduct(t *testing.T, scope, shopName, productID string) *listing.Product {
	t.Helper()

	product, err := f.newView(scope).GetProduct(t.Context(), shopName, productID)
	requireNoError(t, err)

	return product
}

func TestOnlyClaimedShopShowsDescriptionAndFullListing(t *testing.T) {
	f := newFixture(t)

	standard := f.requireProduct(t, "open", "a.test", "beans")
	unitPrice := standard.BestOffer().UnitPrice()
	if standard.Description != "" || standard.Snippet == "" || standard.Brand != "Kestrel" || unitPrice.String() != "24.00" {
		t.Errorf("standard listing: got %+v with unit price %s", standard, unitPrice)
	}

	for _, scope := range []string{"terse", ""} {
		brief := f.requireProduct(t, scope, "a.test", "beans")
		histories, err := f.newView(scope).GetPriceHistories(t.Context(), brief)
		requireNoError(t, err)

		if brief.Snippet == "" || brief.Brand != "" || brief.BestOffer().Facts != (model.OfferFacts{}) || histories != nil {
			t.Errorf("brief listing in scope %q: got %+v", scope, brief)
		}
	}

	stored, err := f.store.Catalog.GetListing(t.Context(), "a.test", "beans")
	requireNoError(t, err)
	stored.Shop.Claimed = true

	claimed := f.newView("terse").PresentProduct(stored)
	if !strings.HasSuffix(claimed.Description, "The end.") || claimed.Brand == "" {
		t.Errorf("claimed listing: got %+v, expected the full description and a brand", claimed)
	}
}

func TestSearchDoesNotLeakFieldsHiddenByBriefListing(t *testing.T) {
	f := newFixture(t)
	view := f.NewSiteView(f.settings.MainSite())

	results, err := view.Search(t.Context(), search.Query{Facets: true, Sort: search.SortByPrice})
	requireNoError(t, err)

	if results.Total != 3 || results.Facets.Brands[0].Count != 1 || len(results.Facets.Sizes) != 1 {
		t.Errorf("got %d hits with facets %+v, expected 3 hits and the brand and size of one", results.Total, results.Facets)
	}

	for _, hit := range results.Hits {
		isBrief := hit.Shop == "a.test"
		hasAffiliateParam := strings.Contains(hit.URL, "ref=")

		if hit.Listing != nil || hit.UnitPrice.IsKnown() == isBrief || hit.Affiliate != isBrief || hasAffiliateParam != isBrief {
			t.Errorf("hit with isBrief=%v: got %+v", isBrief, hit)
		}

		if !isBrief && hit.Converted.Price.String() != "6.00" {
			t.Errorf("12 USD: got %+v, expected 6.00 EUR", hit.Converted)
		}
	}

	results, err = view.Search(t.Context(), search.Query{Brands: []string{"Kestrel"}})
	if err != nil || results.Total != 1 {
		t.Errorf("search by brand: got %+v, %v, expected 1 hit", results, err)
	}
}

func TestUnlistedProductsReturnNotFound(t *testing.T) {
	f := newFixture(t)
	assertNotFound := func(scope, shopName, productID string) {
		t.Helper()

		if _, err := f.newView(scope).GetProduct(t.Context(), shopName, productID); !errors.Is(err, apperr.NotFound) {
			t.Errorf("product %q of %s in scope %q: got error %v, expected NotFound", productID, shopName, scope, err)
		}
	}

	assertNotFound("open", "a.test", "gone")
	assertNotFound("open", "a.test", "\xff")
	assertNotFound("terse", "b.test", "beans")

	blocked, err := f.store.Catalog.GetShop(t.Context(), "a.test")
	requireNoError(t, err)

	blocked.UnlistedReason = model.UnlistedBlocked
	blocked.LastCrawl.StartedAt = fixedNow.Add(time.Second)
	commit := catalogstore.CrawlCommit{ShopID: blocked.ID, CrawlState: blocked.CrawlState}
	requireNoError(t, f.store.Catalog.CommitCrawl(t.Context(), db.Lease{}, commit))
	assertNotFound("open", "a.test", "beans")

	shops, err := f.NewSiteView(f.settings.MainSite()).ListShops(t.Context())
	if err != nil || len(shops) != 1 {
		t.Errorf("ListShops: got %v, %v, expected 1 shop", shops, err)
	}
}

func TestOffersIncludeShippingAffiliateParamsAndStaleness(t *testing.T) {
	f := newFixture(t)
	product := f.requireProduct(t, "open", "a.test", "beans")
	beans := product.BestOffer()
	sack := f.requireProduct(t, "open", "a.test", "sack").BestOffer()
	staleBeans := f.requireProduct(t, "open", "b.test", "beans").BestOffer()

	if beans.URL != "https://shop.test/products/beans?variant=1&ref=our+site" || beans.Stale || !staleBeans.Stale {
		t.Errorf("got %+v and %+v, expected a fresh affiliate offer and a stale offer", beans, staleBeans)
	}

	shipping := beans.Shipping.String() + " " + sack.Shipping.String() + " " + staleBeans.Shipping.String()
	if shipping != "4.90 0.00 unknown" {
		t.Errorf("shipping: got %s, expected 4.90 0.00 unknown", shipping)
	}

	usage := listing.DailyUsage{Amount: 20, Unit: model.UnitGram}
	monthlyCost := beans.ComputeMonthlyCost(usage)
	supplyDays := beans.ComputeSupplyDays(usage)

	if monthlyCost.String() != "14.40" || supplyDays != 25 {
		t.Errorf("20 g per day: got %s per month and %g days of supply, expected 14.40 and 25", monthlyCost, supplyDays)
	}

	histories, err := f.newView("open").GetPriceHistories(t.Context(), product)
	if err != nil || len(histories["beans"].ObservedPeriods) != 2 {
		t.Errorf("history with a gap of 6 days: got %+v, %v, expected 2 observed periods", histories["beans"], err)
	}
}

func TestSearchRecordsHaveTheJSONOfSearch(t *testing.T) {
	f := newFixture(t)

	for _, scope := range []string{"", "open", "terse"} {
		query := search.Query{Text: "espresso", Facets: true}

		results, err := f.newView(scope).Search(t.Context(), query)
		requireNoError(t, err)
		expected, err := json.Marshal(results)
		requireNoError(t, err)

		records, err := f.newView(scope).SearchRecords(t.Context(), query)
		requireNoError(t, err)
		actual, err := json.Marshal(records)
		requireNoError(t, err)

		if len(records.Hits) == 0 || string(actual) != string(expected) {
			t.Errorf("scope %q: got %s, expected %s with hits", scope, actual, expected)
		}

		for _, hit := range results.Hits {
			if offer := hit.PublicOffer; hit.URL != offer.URL || hit.Affiliate != offer.Product.Shop.Affiliate {
				t.Errorf("scope %q: got the link %s, expected that of its offer, %s", scope, hit.URL, offer.URL)
			}
		}
	}
}
