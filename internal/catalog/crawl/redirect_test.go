package crawl_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const day = 24 * time.Hour

func redirectWithStatus(status int, location string) http.Handler {
	return fakeweb.WithHeader("Location", location, fakeweb.Status(status))
}

// redirectToPrefix redirects each request to prefix, followed by its path and query.
func redirectToPrefix(status int, prefix string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, prefix+r.URL.RequestURI(), status)
	})
}

// assertTemporaryFailure crawls shopName and checks that its redirect to targetName is not treated as a move.
func (f *fixture) assertTemporaryFailure(shopName, targetName string) {
	f.Helper()

	shop := f.crawlAndExpect(shopName, model.CrawlFailed, "redirects temporarily to")
	if !shop.IsPublic() || shop.MovedTo != "" || strings.Contains(shop.LastCrawl.Reason, "remove") {
		f.Errorf("got %+v, expected a public shop and no advice to remove it", shop)
	}

	if _, err := f.store.Catalog.GetShop(f.Context(), targetName); !errors.Is(err, db.ErrNotFound) {
		f.Errorf("GetShop(%q): got error %v, expected ErrNotFound", targetName, err)
	}
}

func TestTemporaryRedirectToAnotherShopIsFailedCrawl(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.web.AddSite("status.test", fakeweb.Pages{"/": fakeweb.HTML("<p>Back soon")})
		f.web.AddSite("private.test", fakeweb.HTML("<p>Back soon")).SetRobots("User-agent: *\nDisallow: /")

		handler := storefront.NewShopify(newNumberedShop(3))
		site := f.addShop("a.test", handler)
		f.assertPublicAfterCrawl("a.test")

		for _, status := range []int{http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect} {
			for _, targetName := range []string{"status.test", "private.test"} {
				time.Sleep(day) // the cached robots.txt expires
				site.SetHandler(redirectWithStatus(status, "https://"+targetName+"/"))
				f.assertTemporaryFailure("a.test", targetName)

				site.SetHandler(handler)
				robotsCount := site.Requests().CountPath("/robots.txt")
				f.assertPublicAfterCrawl("a.test")

				if site.Requests().CountPath("/robots.txt") == robotsCount {
					f.Errorf("status %d: the page of %s is still cached as the shop's robots.txt", status, targetName)
				}
			}
		}
	})
}

func TestTemporaryRedirectIsMoveAfterSevenDaysOnEveryCrawl(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.web.AddSite("status.test", fakeweb.Pages{"/": fakeweb.HTML("<p>Back soon")})
		f.web.AddSite("new.test", storefront.NewShopify(newNumberedShop(3)))

		site := f.addShop("old.test", storefront.NewShopify(newNumberedShop(3)))
		f.assertPublicAfterCrawl("old.test")

		redirectForSevenCrawls := func() {
			site.SetHandler(redirectToPrefix(http.StatusFound, "https://new.test"))

			for range 7 {
				f.assertTemporaryFailure("old.test", "new.test")
				time.Sleep(day - time.Hour)
			}
		}

		// Another target restarts the period, and so does any other result.
		redirectForSevenCrawls()
		site.SetHandler(redirectWithStatus(http.StatusFound, "https://status.test/"))
		f.assertTemporaryFailure("old.test", "status.test")

		redirectForSevenCrawls()
		site.SetHandler(fakeweb.Disconnect())
		f.crawlAndExpect("old.test", model.CrawlFailed, "no HTTP answer")

		redirectForSevenCrawls()
		f.crawlAndExpect("old.test", model.CrawlRefused, "moved to new.test")
		f.assertHistory("new.test", "1", "1.00 USD in 0-0, 1.00 USD in 507-507")
	})
}

func TestMoveRequiresEveryHopToBePermanent(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.web.AddSite("new.test", storefront.NewShopify(newNumberedShop(3)))
		site := f.addShop("old.test", fakeweb.Pages{
			"/":     redirectWithStatus(http.StatusFound, "/down"),
			"/down": fakeweb.Redirect("https://new.test/"),
		})

		f.assertTemporaryFailure("old.test", "new.test")

		site.Override("/", redirectWithStatus(http.StatusPermanentRedirect, "/down"))
		f.crawlAndExpect("old.test", model.CrawlRefused, "moved to new.test")
	})
}

func TestHistoryDoesNotFollowMoveToUnrelatedOrTrackedShop(t *testing.T) {
	withFixture(t, func(f *fixture) {
		// Self-hosted platforms number their products from 1, so unrelated shops share IDs.
		f.web.AddSite("unrelated.test", storefront.NewShopify(storefront.New(storefront.Info{}, storefront.NewSimpleProduct(1, "Else", 700))))
		f.addShopifyShop("tracked.test", storefront.NewNumberedProducts(1)...)

		_, firstSite := f.addShopifyShop("a.test", storefront.NewNumberedProducts(1)...)
		_, secondSite := f.addShopifyShop("b.test", storefront.NewNumberedProducts(1)...)

		for _, shopName := range []string{"a.test", "b.test", "tracked.test"} {
			f.assertPublicAfterCrawl(shopName)
		}

		firstSite.SetHandler(fakeweb.RedirectToOrigin("https://unrelated.test"))
		secondSite.SetHandler(fakeweb.RedirectToOrigin("https://tracked.test"))
		f.crawlAndExpect("a.test", model.CrawlRefused, "moved to unrelated.test")
		f.crawlAndExpect("b.test", model.CrawlRefused, "moved to tracked.test")
		f.assertPublicAfterCrawl("tracked.test")

		f.assertHistory("unrelated.test", "1", "7.00 USD in 3-3")
		f.assertHistory("tracked.test", "1", "1.00 USD in 2-5")
	})
}

func TestOnlyPermanentRedirectToAnotherHostOfShopIsRemembered(t *testing.T) {
	for status, isRemembered := range map[int]bool{
		http.StatusMovedPermanently:  true,
		http.StatusPermanentRedirect: true,
		http.StatusFound:             false,
		http.StatusTemporaryRedirect: false,
	} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				site := f.addShop("a.test", redirectToPrefix(status, "https://www.a.test"))
				f.web.AddSite("www.a.test", storefront.NewShopify(newNumberedShop(3)))
				f.assertPublicAfterCrawl("a.test")

				requestCount := len(site.Requests())
				f.assertPublicAfterCrawl("a.test")

				if targets := site.Requests()[requestCount:].Targets(); (len(targets) == 0) != isRemembered {
					f.Errorf("got requests %q to a.test, expected isRemembered=%t", targets, isRemembered)
				}
			})
		})
	}
}

// geoShop is a Shopify shop without a currency cookie. Its product costs 10.00 EUR, and 11.00 USD below /en-us/.
type geoShop struct {
	primary, market *storefront.Shopify
}

func newGeoShop() geoShop {
	catalog := storefront.New(storefront.Info{Currency: "EUR", Country: "DE"}, storefront.NewSimpleProduct(1, "Tea", 1000))
	shop := geoShop{primary: storefront.NewShopify(catalog), market: storefront.NewShopify(catalog)}

	shop.primary.NoCookie = true
	shop.market.NoCookie = true
	shop.market.Markets = map[string]storefront.Market{"US": {Currency: "USD", Rate: 1.1}}
	shop.market.PageCountry = "US"
	shop.market.FeedCountry = "US"

	return shop
}

// buildHandler returns a handler that redirects to /en-us/ with redirectStatus, unless that is 0.
func (s geoShop) buildHandler(redirectStatus int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/en-us/"):
			http.StripPrefix("/en-us", s.market).ServeHTTP(w, r)
		case redirectStatus == 0, slices.Contains([]string{"/robots.txt", "/meta.json"}, r.URL.Path):
			s.primary.ServeHTTP(w, r)
		default:
			redirectToPrefix(redirectStatus, "/en-us").ServeHTTP(w, r)
		}
	})
}

func TestGeoRedirectUsesMarketCurrencyAndIsNotRemembered(t *testing.T) {
	withFixture(t, func(f *fixture) {
		shop := newGeoShop()
		site := f.addShop("a.test", shop.buildHandler(0))

		for _, redirectStatus := range []int{0, http.StatusFound, http.StatusFound, 0} {
			site.SetHandler(shop.buildHandler(redirectStatus))
			f.assertPublicAfterCrawl("a.test")
		}

		f.assertHistory("a.test", "1", "10.00 EUR in 0-0, 11.00 USD in 1-2, 10.00 EUR in 3-3")
	})
}

func TestConvertedShopKeepsCurrencyBetweenHomePageRequests(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("a.test", newGeoShop().market)
		f.assertPublicAfterCrawl("a.test")
		f.assertPublicAfterCrawl("a.test")
		f.assertHistory("a.test", "1", "11.00 USD in 0-1")
	})
}

func TestRootOfEarlierReleaseIsDerivedAgain(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("a.test", newGeoShop().buildHandler(0))
		f.assertPublicAfterCrawl("a.test")

		// The state of a migrated shop whose last crawl followed a geo-redirect.
		f.requireNoError(f.store.DB.Write(f.Context(), func(tx db.Tx) error {
			return tx.Exec(f.Context(), `UPDATE shops SET catalog_root = 'https://a.test/en-us/', is_root_permanent = 0`)
		}))

		f.assertPublicAfterCrawl("a.test")
		f.assertHistory("a.test", "1", "10.00 EUR in 0-1")
	})
}

func TestStoredRootIsVerifiedWhenHomePageShowsNoPlatform(t *testing.T) {
	withFixture(t, func(f *fixture) {
		shop := newGeoShop()
		site := f.addShop("a.test", shop.buildHandler(http.StatusMovedPermanently))
		site.Override("/", fakeweb.HTML("<p>Welcome"))
		f.assertPublicAfterCrawl("a.test")

		site.SetHandler(shop.buildHandler(0))
		time.Sleep(day)
		f.assertPublicAfterCrawl("a.test")
		f.assertHistory("a.test", "1", "11.00 USD in 0-0, 10.00 EUR in 25-25")
	})
}

func TestTemporaryRedirectOfProductPageDelistsOnlyAfterSevenDays(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.test", storefront.NewPlain(newNumberedShop(3)))
		f.assertPublicAfterCrawl("a.test")

		productID := f.findProductID("a.test", storefront.NewNumberedProducts(3)[1].Title)
		site.Override("/shop/product-2*", redirectWithStatus(http.StatusFound, "https://status.test/"))

		for range 7 {
			time.Sleep(day - time.Hour)
			f.crawlAndExpect("a.test", model.CrawlPartial, "redirects temporarily to status.test")
		}

		f.assertHistory("a.test", productID, "2.00 USD in 0-0")

		time.Sleep(day)
		f.assertPublicAfterCrawl("a.test")
		f.assertHistory("a.test", productID, "2.00 USD in 0-0, gone")
	})
}
