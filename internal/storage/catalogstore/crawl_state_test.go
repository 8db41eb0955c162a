package catalogstore_test

import (
	"context"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestRedirectStateIsStored(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)

		_, err := store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: "a.test", StartURL: "https://a.test"}})
		storetest.RequireNoError(t, err)

		shop, err := store.Catalog.GetShop(t.Context(), "a.test")
		storetest.RequireNoError(t, err)

		if shop.IsRootPermanent {
			t.Error("got IsRootPermanent by default, expected false")
		}

		since := time.Unix(1_800_000_000, 0)
		shop.LastCrawl = model.Crawl{StartedAt: since, Outcome: model.CrawlFailed}
		shop.TemporaryRedirect = model.TemporaryRedirect{To: "status.test", Since: since}
		shop.IsRootPermanent = true

		err = store.DB.WithLease(t.Context(), "a.test", "Catalog", func(ctx context.Context, lease db.Lease) error {
			return store.Catalog.CommitCrawl(ctx, lease, catalogstore.CrawlCommit{ShopID: shop.ID, CrawlState: shop.CrawlState})
		})

		storetest.RequireNoError(t, err)

		got, err := store.Catalog.GetShop(t.Context(), "a.test")
		storetest.RequireNoError(t, err)

		if got.TemporaryRedirect.To != "status.test" || !got.TemporaryRedirect.Since.Equal(since) || !got.IsRootPermanent {
			t.Errorf("got %+v, expected %+v", got.CrawlState, shop.CrawlState)
		}
	})
}
