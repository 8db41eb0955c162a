package ownership_test

import (
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

func TestRequestLogIncludesCatalogHost(t *testing.T) {
	runOnEachEngine(t, func(f *fixture) {
		f.web.AddSite("a.example", fakeweb.Pages{"/": fakeweb.HTML("<title>A</title>")})
		backend := f.web.AddSite("backend.example", storefront.NewShopify(storefront.New(storefront.Info{})))

		host := model.CatalogHost{Name: "backend.example", Origin: "https://backend.example"}
		params := catalogstore.ShopParams{Name: "a.example", StartURL: "https://a.example/", CatalogHost: host}

		_, err := f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{params})
		f.requireNoError(err)
		f.crawlShop("a.example")

		for domain, expectedLog := range map[string]fakeweb.Log{"a.example": f.web.Requests(), "backend.example": backend.Requests()} {
			member := ownertest.ClaimDomain(f.T, f.store, domain).Member

			logged, _, err := f.ListRequests(f.Context(), member, time.Time{}, 100)
			f.requireNoError(err)

			var got, expected []string

			for _, request := range logged {
				got = append(got, request.Shop+request.Path())
			}

			for _, request := range expectedLog {
				expected = append(expected, request.Host+request.Target)
			}

			// On loopback, requests to the two hosts can have the same timestamp.
			slices.Sort(got)
			slices.Sort(expected)

			if len(got) == 0 || !slices.Equal(got, expected) {
				f.Errorf("log of %s: got %q, expected %q", domain, got, expected)
			}
		}
	})
}
