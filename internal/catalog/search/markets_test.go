package search

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func (f *fixture) recordMarketCrawl(shopName, country string, products ...model.Product) {
	f.AdvanceClock(time.Second)
	storetest.SeedMarketCrawl(f, f.Store, shopName, country, f.Store.DB.Now(), products...)
}

// assertMarketHits runs query in the market with code, or in the default markets if that is empty.
func (f *fixture) assertMarketHits(code string, query Query, expected string) {
	f.Helper()

	if code != "" {
		var market config.Market
		f.RequireNoError(market.UnmarshalText([]byte(code)))

		query.Markets.Markets = []config.Market{market}
		query.ShopFilter = market.IncludesShop
	}

	result := f.runSearch(query)

	var hits []string
	for _, hit := range result.Hits {
		hits = append(hits, fmt.Sprintf("%s %s %s stale=%v", hit.Title, *hit.Market, hit.Price, hit.Stale))
	}

	got := strings.ReplaceAll(strings.Join(hits, ", "), " stale=false", "")
	if got != expected || result.Total != len(hits) {
		f.Errorf("%s in market %q: got %q with total %d, expected %q", formatQuery(query), code, got, result.Total, expected)
	}
}

func TestSearchSelectsOneMarketOfEachShop(t *testing.T) {
	t.Parallel()

	f := newFixture(t)

	// The markets have another order in each shop, and the variants of Whey differ between them.
	f.recordMarketCrawl("a.test", "US", newTestProduct("Whey", "10 USD in Vanilla", "10 USD in Cocoa", "30 USD in Mango"))
	f.recordMarketCrawl("a.test", "GB", newTestProduct("Whey", "9 GBP out Vanilla", "7 GBP in Cocoa", "5 GBP in Rhubarb"),
		newTestProduct("Scone", "2 GBP in"))

	f.recordMarketCrawl("b.test", "GB", newTestProduct("Oats", "6 GBP in"))
	f.recordMarketCrawl("b.test", "PL", newTestProduct("Oats", "4 EUR in"))
	f.recordMarketCrawl("b.test", "DE", newTestProduct("Oats", "8 EUR in"))
	f.recordMarketCrawl("c.test", "GB", newTestProduct("Rice", "3 GBP in"))

	for range 2 {
		f.assertMarketHits("", Query{Text: "whey"}, "Whey US 10.00")
		f.assertMarketHits("", Query{Text: "scone"}, "")
		f.assertMarketHits("GB", Query{Sort: SortByPrice}, "Scone GB 2.00, Rice GB 3.00, Whey GB 5.00, Oats GB 6.00")
		f.assertMarketHits("GB", Query{Text: "whey cocoa", MaxPrice: parseAmount("8"), Facets: true}, "Whey GB 7.00")
		f.assertMarketHits("GB", Query{Text: "whey cocoa", MaxPrice: parseAmount("6")}, "")
		f.assertMarketHits("GB", Query{Text: "whey vanilla", InStock: true}, "")
		f.assertMarketHits("GB", Query{Text: "whey rhubarb"}, "Whey GB 5.00")
		f.assertMarketHits("US", Query{Text: "whey mango", MinPrice: parseAmount("20")}, "Whey US 30.00")
		f.assertMarketHits("EU", Query{}, "Oats DE 8.00")

		// The second iteration reads the segments from their files.
		f.RequireNoError(f.index.Sync(f.Context()))
		f.reopenIndex()
	}

	f.AdvanceClock(2 * f.PriceTTL)
	f.recordMarketCrawl("b.test", "DE", newTestProduct("Oats", "8 EUR in"))
	f.assertMarketHits("DE", Query{}, "Oats DE 8.00")
	f.assertMarketHits("", Query{Text: "oats"}, "Oats GB 6.00 stale=true")
}

func TestCollapsingAndShippingUseSelectedMarket(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.recordMarketCrawl("a.test", "US", newTestProduct("Whey at a", "10 USD in"))
	f.recordMarketCrawl("a.test", "GB", newTestProduct("Whey at a", "9 GBP in"))
	f.recordMarketCrawl("b.test", "GB", newTestProduct("Whey at b", "8 GBP in"))

	numbers := []uint32{1, 2}
	f.assignGroups(numbers, func(uint32) int64 { return 1 })
	f.deriveFacts(numbers, func(listing *model.Listing) { listing.Facts.SharedAttributes.Flavor = "mango" })

	f.configureShipping("b.test", "3", "")
	f.settings.Shops["a.test"] = config.ShopSettings{
		Markets: map[string]config.ShippingTerms{"GB": {ShippingCost: config.Amount{Amount: parseAmount("1")}}},
	}

	f.assertMarketHits("GB", Query{Collapse: true, Facets: true, Flavors: []string{"mango"}}, "Whey at b GB 8.00")
	f.assertMarketHits("GB", Query{Collapse: true, Sort: SortByTotalPrice}, "Whey at a GB 9.00")
	f.assertMarketHits("US", Query{Collapse: true, Sort: SortByTotalPrice}, "Whey at a US 10.00")
}
