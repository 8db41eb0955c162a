package catalogstore_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// seedFurtherMarket stores a shop whose original market is dropped and was never crawled, and returns its default market.
func seedFurtherMarket(t *testing.T, store *storage.Repositories, product model.Product) *model.Shop {
	t.Helper()

	_, err := store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: "a.example", StartURL: "https://a.example"}})
	storetest.RequireNoError(t, err)

	storetest.SeedMarketCrawl(t, store, "a.example", "GB", time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC), product)

	shop, err := store.Catalog.GetShop(t.Context(), "a.example")
	storetest.RequireNoError(t, err)

	return shop
}

func TestFurtherMarketIsNoShopOfItsOwn(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		shop := seedFurtherMarket(t, store, storetest.NewProduct("1", "Tea", "5"))

		shops, err := store.Catalog.ListShops(t.Context())
		if err != nil || len(shops) != 1 || shops[0].Market != "GB" {
			t.Errorf("got shops %+v, %v; expected one in market GB", shops, err)
		}

		dueNames, err := store.Catalog.ListShopsDueForDetailCrawl(t.Context(), 10)
		if err != nil || !slices.Equal(dueNames, []string{"a.example"}) {
			t.Errorf("got detail crawls %q, %v; expected a.example", dueNames, err)
		}

		shop.FailureCount = 1
		commit := catalogstore.CrawlCommit{ShopID: shop.ID, MarketID: shop.MarketID, CrawlState: shop.CrawlState}
		storetest.RequireNoError(t, store.Catalog.CommitCrawl(t.Context(), db.Lease{}, commit))

		if dueNames, err := store.Catalog.ListShopsDueForDetailCrawl(t.Context(), 10); err != nil || len(dueNames) > 0 {
			t.Errorf("got detail crawls %q, %v; expected none while the only active market fails", dueNames, err)
		}
	})
}

func TestErasureAndOptOutCoverFurtherMarkets(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		const email = "ann@mail.example"

		ctx := t.Context()
		store := database.Open(t)

		product := storetest.NewProduct("1", "Tea", "5")
		product.Variants[0].Name = "For " + email
		seedFurtherMarket(t, store, product)

		_, err := store.Privacy.RedactMentions(ctx, redact.New(redact.ListHashes(redact.KindEmail, email)))
		storetest.RequireNoError(t, err)

		listing, err := store.Catalog.GetListing(ctx, "a.example", "1")
		if err != nil || strings.Contains(listing.Offers[0].Name, email) {
			t.Fatalf("got listing %+v, %v; expected a redacted variant name", listing, err)
		}

		storetest.RequireNoError(t, store.Ownership.SaveOptOut(ctx, "a.example", false))
		storetest.RequireNoError(t, store.Catalog.PurgeOptedOutShops(ctx, time.Now().Add(time.Hour)))

		shop, err := store.Catalog.GetShop(ctx, "a.example")
		if err != nil || !shop.OptedOut || shop.Market != "GB" || shop.Markets != nil || !shop.LastSuccessAt.IsZero() {
			t.Errorf("got shop %+v, %v; expected only the setting of market GB", shop, err)
		}
	})
}
