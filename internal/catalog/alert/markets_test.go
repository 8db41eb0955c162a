package alert_test

import (
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

func TestWatchReceivesOnlyEventsOfItsMarket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, web, crawler := newCrawlFixture(t)

		// Both markets have one currency, so only the market tells their events apart.
		de := storefront.New(storefront.Info{Currency: "EUR"}, storefront.NewSimpleProduct(1, "Tea", 2000))
		fr := storefront.New(storefront.Info{Currency: "EUR"}, storefront.NewSimpleProduct(1, "Tea", 2200))
		web.AddSite(shopName, storefront.MarketRouter{
			Default:   storefront.NewShopify(de),
			ByCountry: map[string]http.Handler{"FR": storefront.NewShopify(fr)},
		})

		params := catalogstore.ShopParams{Name: shopName, Markets: []model.MarketSettings{{Market: "DE"}, {Market: "FR"}}}
		_, err := f.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{params})
		f.requireNoError(err)

		crawlDaily := func(dayCount int) {
			for range dayCount {
				time.Sleep(day)

				_, err := crawler.Crawl(t.Context(), shopName, crawl.Options{})
				f.requireNoError(err)
				f.requireNoError(f.alerts.ProcessChanges(t.Context()))
			}
		}

		crawlDaily(31)
		fr.SetPrice(1, 1700, 0)
		crawlDaily(1)

		for _, watch := range []config.Watch{{Kind: config.AlertDrop}, newProductWatch("1", config.AlertDrop)} {
			for market, expectedCount := range map[string]int{"": 0, "DE": 0, "EU": 0, "GB": 0, "FR": 1} {
				watch.Market = market
				if titles := f.listFeedTitles(watch); len(titles) != expectedCount {
					t.Errorf("watch %+v: got entries %q, expected %d", watch, titles, expectedCount)
				}
			}
		}

		listing, err := f.Store.Catalog.GetListing(t.Context(), shopName, "1")
		f.requireNoError(err)

		var discounts []int
		for _, view := range listing.ListMarkets()[:2] {
			discounts = append(discounts, view.Offers[0].RealDiscountPercent(time.Now()))
		}

		if expected := []int{0, model.ParseAmount("17").PercentBelow(model.ParseAmount("22"))}; !slices.Equal(discounts, expected) {
			t.Errorf("got discounts %v in DE and FR, expected %v", discounts, expected)
		}
	})
}
