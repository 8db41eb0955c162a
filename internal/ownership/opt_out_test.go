package ownership_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

func TestSubdomainCoverageDependsOnProofMethod(t *testing.T) {
	runOnEachEngine(t, func(f *fixture) {
		f.seedShops("a.example", "one.a.example", "two.a.example", "xa.example")

		f.proveOwnership(ownership.PurposeOptOut, ownership.MethodFile, "www.a.example")
		f.assertOptedOut("a.example")

		f.proveOwnership(ownership.PurposeOptOut, ownership.MethodDNS, "a.example")
		f.assertOptedOut("a.example one.a.example two.a.example")

		f.proveOwnership(ownership.PurposeClaim, ownership.MethodFile, "a.example")
		f.assertOptedOut("one.a.example two.a.example")

		tenant := f.proveOwnership(ownership.PurposeClaim, ownership.MethodDNS, "one.a.example")
		f.assertOptedOut("two.a.example")

		f.proveOwnership(ownership.PurposeOptOut, ownership.MethodDNS, "a.example")
		f.assertOptedOut("a.example one.a.example two.a.example")
		_, err := f.authorizeByToken("one.a.example", tenant.Token)
		f.requireErrorKind(err, apperr.Unauthorized)

		f.proveOwnership(ownership.PurposeOptOut, ownership.MethodFile, "two.a.example")
		f.proveOwnership(ownership.PurposeClaim, ownership.MethodDNS, "a.example")
		f.assertOptedOut("two.a.example")
	})
}

// crawlShop adds the shop at rawURL to the catalog, crawls it, and returns its new state.
func (f *fixture) crawlShop(rawURL string) *model.Shop {
	f.Helper()

	shopURL, err := model.ParseShopURL(rawURL)
	f.requireNoError(err)

	params, err := shops.NewParams(shopURL, shops.Options{})
	f.requireNoError(err)

	_, err = f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{params})
	f.requireNoError(err)

	crawler := &crawl.Crawler{Catalog: f.store.Catalog, OptOuts: f.store.Ownership, Leases: f.store.DB, Client: f.Client}
	crawledShops, err := crawler.Crawl(f.Context(), params.Name, crawl.Options{})
	f.requireNoError(err)

	return crawledShops[0]
}

func TestOptOutAppliesToHostVariantsAndRedirects(t *testing.T) {
	const host = "xn--bcher-kva.example"

	f := newSQLiteFixture(t)
	site := f.getOrCreateSite(host)
	f.proveOwnership(ownership.PurposeOptOut, ownership.MethodDNS, "Bücher.example")

	for _, rawURL := range []string{host, "http://WWW.BÜCHER.example./shop", "https://" + host + ":443", "shop.bücher.example"} {
		shop := f.crawlShop(rawURL)
		if shop.LastCrawl.Outcome != model.CrawlRefused || shop.IsPublic() {
			t.Errorf("%s: got %+v, expected a refused crawl and a hidden shop", rawURL, shop)
		}

		f.requireNoError(f.store.Catalog.DeleteShop(f.Context(), shop.Name))
	}

	f.web.AddSite("old.example", fakeweb.Pages{"/": fakeweb.RedirectToOrigin("https://www." + host)})
	f.crawlShop("old.example")
	f.assertOptedOut("")

	if len(site.Requests()) > 0 {
		t.Errorf("the opted-out site received requests for %v", site.Requests().Targets())
	}
}

func TestOptOutStopsRunningCrawl(t *testing.T) {
	f := newSQLiteFixture(t)
	shopHandler := storefront.NewShopify(storefront.New(storefront.Info{Name: "A"}, storefront.NewNumberedProducts(600)...))
	site := f.web.AddSite("a.example", shopHandler)

	challenge := f.startChallenge(ownership.PurposeOptOut, "a.example")
	f.publishCode(ownership.MethodDNS, challenge, challenge.Code)

	// The opt-out completes while the first page of products is being served.
	site.Override("/products.json", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := f.completeChallenge(ownership.MethodDNS, challenge); err != nil {
			t.Error(err)
		}

		shopHandler.ServeHTTP(w, r)
	}))

	outcome := f.crawlShop("a.example").LastCrawl.Outcome

	requests := site.Requests()
	if requests.CountPath("/products.json") != 1 || requests[len(requests)-1].Path != "/products.json" || outcome == model.CrawlComplete {
		t.Errorf("got outcome %s after %v, expected the crawl to stop after the first page of products", outcome, requests.Targets())
	}

	f.assertOptedOut("a.example")
}

func TestDataIsErasedThirtyDaysAfterOptOut(t *testing.T) {
	runOnEachEngine(t, func(f *fixture) {
		ctx := f.Context()
		f.seedShops("a.example", "back.example", "late.a.example", "stays.example")

		_, err := f.store.Catalog.AddShops(ctx, []catalogstore.ShopParams{{Name: "a.example", Collections: []string{"tea"}}})
		f.requireNoError(err)

		manager := f.proveOwnership(ownership.PurposeClaim, ownership.MethodFile, "a.example").Member
		f.requireNoError(f.UpdateSettings(ctx, manager, ownership.SettingsUpdate{Description: new("Ours")}))

		pruneAndAssertRetained := func(expected map[string]bool) {
			f.Helper()
			f.requireNoError(f.PruneExpired(ctx))

			for shopName, isRetained := range expected {
				_, err := f.store.Catalog.GetListing(ctx, shopName, "1")
				if (err == nil) != isRetained {
					f.Errorf("%s: got error %v, expected retained = %t", shopName, err, isRetained)
				}
			}
		}

		f.proveOwnership(ownership.PurposeOptOut, ownership.MethodFile, "a.example")
		f.proveOwnership(ownership.PurposeOptOut, ownership.MethodFile, "back.example")

		f.advanceClock(ownership.ErasureDelay - time.Hour)
		f.proveOwnership(ownership.PurposeOptOut, ownership.MethodDNS, "a.example")
		f.proveOwnership(ownership.PurposeClaim, ownership.MethodFile, "back.example")
		pruneAndAssertRetained(map[string]bool{"a.example": true})

		f.advanceClock(time.Hour)
		pruneAndAssertRetained(map[string]bool{"a.example": false, "back.example": true, "late.a.example": true})

		f.advanceClock(ownership.ErasureDelay)
		pruneAndAssertRetained(map[string]bool{"back.example": true, "late.a.example": false, "stays.example": true})
		f.assertOptedOut("a.example late.a.example")

		manager = f.proveOwnership(ownership.PurposeClaim, ownership.MethodFile, "a.example").Member
		settings, err := f.GetSettings(ctx, manager)
		f.requireNoError(err)

		shop := settings.Shop
		if settings.Description != "" || !shop.IsPublic() || !shop.LastSuccessAt.IsZero() || shop.Collections[0] != "tea" {
			f.Errorf("after a new claim: got %+v and %+v, expected a public shop that kept only its collection", settings, shop)
		}
	})
}
