package crawl_test

import (
	"errors"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func TestRedirectDoesNotAddErasedShop(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.web.AddSite("erased.test", storefront.NewShopify(newNumberedShop(3)))
		f.addShop("old.test", fakeweb.RedirectToOrigin("https://erased.test"))

		if err := f.store.Assessment.SuppressIndicatorHash(f.Context(), redact.ComputeHash(redact.KindDomain, "erased.test")); err != nil {
			f.Fatal(err)
		}

		f.crawlAndExpect("old.test", model.CrawlRefused, "or whose data was erased")

		if _, err := f.store.Catalog.GetShop(f.Context(), "erased.test"); !errors.Is(err, db.ErrNotFound) {
			f.Errorf("GetShop: got error %v, expected db.ErrNotFound", err)
		}
	})
}
