package crawl_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

const (
	ownHost     = "a.test"
	catalogHost = "backend.test"
)

// addHeadlessShop adds a shop whose own host serves only a home page, and whose catalog host is served by backend.
func (f *fixture) addHeadlessShop(backend http.Handler) {
	f.web.AddSite(ownHost, fakeweb.Pages{"/": fakeweb.HTML("<title>Tea</title>")})
	f.web.AddSite(catalogHost, backend)
	f.registerShop(ownHost, shops.Options{CatalogHost: catalogHost})
}

func newTeaCatalog(currency string, price int64) *storefront.Shop {
	return newCatalog(currency, storefront.Product{ID: 1, Title: "Tea", Variants: []storefront.Variant{{ID: 11, Price: price}}})
}

// forEachHost runs test for each of the two hosts of a headless shop, after one successful crawl.
func forEachHost(t *testing.T, name string, test func(f *fixture, site *fakeweb.Site)) {
	for _, host := range []string{ownHost, catalogHost} {
		t.Run(name+" on "+host, func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				f.addHeadlessShop(storefront.NewShopify(newTeaCatalog("USD", 1000)))
				f.assertPublicAfterCrawl(ownHost)
				test(f, f.web.Site(host))
			})
		})
	}
}

// crawlAndListTargets is crawlAndExpect for the headless shop. It also returns the request targets of that crawl.
func (f *fixture) crawlAndListTargets(expectedOutcome model.CrawlOutcome, expectedReason string) (*model.Shop, []string) {
	f.Helper()

	previousCount := len(f.web.Requests())
	shop := f.crawlAndExpect(ownHost, expectedOutcome, expectedReason)

	return shop, f.web.Requests()[previousCount:].Targets()
}

func TestCatalogHostServesMarketsAndLinksStayOnOwnHost(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addHeadlessShop(storefront.MarketRouter{
			Default:   storefront.NewShopify(newTeaCatalog("USD", 1000)),
			ByCountry: map[string]http.Handler{"GB": storefront.NewShopify(newTeaCatalog("GBP", 800))},
			ByPath: map[string]http.Handler{
				"/de-de": storefront.NewShopify(newTeaCatalog("EUR", 900)),
				"/en-gb": http.NotFoundHandler(),
				"/ja-jp": http.NotFoundHandler(),
			},
		})

		f.addMarket("US", "")
		f.addMarket("DE", "/de-de")
		f.addMarket("GB", "/en-gb")
		f.addMarket("JP", "/ja-jp")

		for range 2 {
			f.crawlMarkets("US complete, DE complete, GB complete, JP failed unserved")
			f.assertProducts("Tea: US#0=10.00USD DE#0=9.00EUR GB#0=8.00GBP")
			f.assertOfferURL("1", "US", "https://a.test/products/tea-1?country=US")
			f.assertOfferURL("1", "DE", "https://a.test/de-de/products/tea-1")
			f.assertOfferURL("1", "GB", "https://a.test/en-gb/products/tea-1?country=GB")
		}

		if got := f.web.Site(ownHost).Requests().Targets(); !slices.Equal(got, []string{"/robots.txt", "/", "/robots.txt", "/"}) {
			f.Errorf("got requests %q to the own host, expected robots.txt and the home page once per crawl", got)
		}

		f.addMarket("GB", "/uk")
		f.crawlMarkets("US complete, DE complete, GB complete, JP failed unserved")
		f.assertOfferURL("1", "GB", "https://a.test/uk/products/tea-1?country=GB")
	})
}

func TestCatalogHostRewritesAbsoluteLinks(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addHeadlessShop(storefront.NewWooCommerce(newTeaCatalog("USD", 1000)))
		f.assertPublicAfterCrawl(ownHost)
		f.assertOfferURL("1", "", "https://a.test/product/tea-1/")
	})
}

func TestRobotsOfEitherHostStopsCrawl(t *testing.T) {
	for _, test := range []struct {
		name, robots, expectedReason string
		expectsOnlyRobots            bool
	}{
		{"disallowed bot", "User-agent: Shopwren\nDisallow: /", "disallows", true},
		{"disallowed list", "User-agent: *\nDisallow: /products.json", "disallows", false},
		{"search signal", "User-agent: *\nContent-Signal: search=no", "search=no", true},
	} {
		forEachHost(t, test.name, func(f *fixture, site *fakeweb.Site) {
			site.SetRobots(test.robots)

			// The second crawl starts from the home page, and must not try another source.
			for range 2 {
				shop, targets := f.crawlAndListTargets(model.CrawlRefused, "robots.txt of "+site.Host)
				allowed := []string{"/robots.txt"}

				if !test.expectsOnlyRobots {
					allowed = append(allowed, "/", "/meta.json")
				}

				isForbidden := func(target string) bool { return !slices.Contains(allowed, target) }
				if shop.UnlistedReason != model.UnlistedBlocked || slices.ContainsFunc(targets, isForbidden) {
					f.Errorf("got UnlistedReason %q and requests %q, expected blocked and only %q", shop.UnlistedReason, targets, allowed)
				}
			}

			site.SetRobots("")
			f.assertPublicAfterCrawl(ownHost)
		})
	}

	forEachHost(t, "unavailable file", func(f *fixture, site *fakeweb.Site) {
		site.Override("/robots.txt", fakeweb.Status(http.StatusServiceUnavailable))

		_, targets := f.crawlAndListTargets(model.CrawlRefused, site.Host+" is down")
		if slices.ContainsFunc(targets, func(target string) bool { return target != "/robots.txt" }) {
			f.Errorf("got requests %q, expected only robots.txt", targets)
		}
	})
}

func TestOptOutOfEitherHostStopsRequests(t *testing.T) {
	forEachHost(t, "opt-out", func(f *fixture, site *fakeweb.Site) {
		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), site.Host, false))

		shop, targets := f.crawlAndListTargets(model.CrawlRefused, "opted out")
		if shop.IsPublic() || len(targets) > 0 {
			f.Errorf("got IsPublic %t and requests %q, expected false and none", shop.IsPublic(), targets)
		}

		_, err := f.store.Ownership.RevokeOptOut(f.Context(), site.Host)
		f.requireNoError(err)
		f.assertPublicAfterCrawl(ownHost)
	})
}

func TestRefusalOfEitherHostStopsCrawl(t *testing.T) {
	forEachHost(t, "backoff", func(f *fixture, site *fakeweb.Site) {
		site.OverrideNext(1, fakeweb.Throttle("6000"))
		f.crawlAndExpect(ownHost, model.CrawlFailed, site.Host+" asked for fewer requests")

		if _, targets := f.crawlAndListTargets(model.CrawlRefused, site.Host+" asked for fewer requests"); len(targets) > 0 {
			f.Errorf("got requests %q during the backoff, expected none", targets)
		}

		f.assertPublicAfterCrawl(ownHost)
	})

	forEachHost(t, "challenge", func(f *fixture, site *fakeweb.Site) {
		site.SetHandler(fakeweb.WithHeader("Cf-Mitigated", "challenge", fakeweb.Status(http.StatusForbidden)))

		for range 2 {
			_, targets := f.crawlAndListTargets(model.CrawlFailed, "bot check")
			if len(targets) > 4 {
				f.Errorf("got requests %q, expected none after the challenge", targets)
			}
		}
	})

	forEachHost(t, "closed shop", func(f *fixture, site *fakeweb.Site) {
		closed := storefront.NewShopify(newTeaCatalog("USD", 1000))
		closed.Locked.Store(true)
		site.SetHandler(closed)

		var shop *model.Shop
		for range 3 {
			shop = f.crawlAndExpect(ownHost, model.CrawlFailed, site.Host+" is closed")
		}

		if shop.UnlistedReason != model.UnlistedClosed {
			f.Errorf("got UnlistedReason %q, expected closed", shop.UnlistedReason)
		}
	})
}

func TestRequestDelayOfEitherHostAppliesToBoth(t *testing.T) {
	const delay = 20 * time.Second

	assertDelay := func(f *fixture, hosts ...string) {
		previousCounts := map[string]int{}
		for _, host := range hosts {
			previousCounts[host] = len(f.web.Site(host).Requests())
		}

		f.assertPublicAfterCrawl(ownHost)

		for host, previousCount := range previousCounts {
			requests := f.web.Site(host).Requests()[previousCount:]
			if gap := requests[1].StartedAt.Sub(requests[0].StartedAt); gap < delay {
				f.Errorf("got %s between two requests to %s, expected at least %s", gap, host, delay)
			}
		}
	}

	forEachHost(t, "owner's delay", func(f *fixture, site *fakeweb.Site) {
		f.requireNoError(f.store.Crawler.SetRequestDelay(f.Context(), site.Host, crawlerstore.RequestDelayByOwner, delay))
		assertDelay(f, ownHost, catalogHost)
	})

	forEachHost(t, "Crawl-delay", func(f *fixture, site *fakeweb.Site) {
		site.SetRobots("User-agent: *\nCrawl-delay: 20")
		assertDelay(f, ownHost, catalogHost)
	})
}

func TestRedirectsNeverChangeCatalogHost(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addHeadlessShop(storefront.NewShopify(newTeaCatalog("USD", 1000)))
		thirdSite := f.web.AddSite("third.test", storefront.NewShopify(newTeaCatalog("USD", 5000)))

		f.web.Site(catalogHost).Override("/", fakeweb.RedirectToOrigin("https://"+ownHost))
		f.assertPublicAfterCrawl(ownHost)

		f.web.Site(catalogHost).Override("/products.json", fakeweb.RedirectToOrigin("https://third.test"))

		shop := f.crawlAndExpect(ownHost, model.CrawlFailed, "catalog host backend.test: ")
		if shop.CatalogHost.Name != catalogHost || len(thirdSite.Requests()) > 0 {
			f.Errorf("got catalog host %q and requests %q to the redirect target", shop.CatalogHost.Name, thirdSite.Requests().Targets())
		}

		f.addShop("old.test", fakeweb.RedirectToOrigin("https://"+catalogHost))
		f.crawlAndExpect("old.test", model.CrawlRefused, "cannot also be a shop")

		f.web.Site(ownHost).Override("/", fakeweb.RedirectToOrigin("https://third.test"))
		f.crawlAndExpect(ownHost, model.CrawlRefused, "moved to third.test")

		successor, err := f.store.Catalog.GetShop(f.Context(), "third.test")
		f.requireNoError(err)

		if successor.CatalogHost.IsSet() {
			f.Errorf("got catalog host %q for the successor, expected none", successor.CatalogHost.Name)
		}
	})
}

func TestClearedCatalogHostGetsNoRequest(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addHeadlessShop(storefront.NewShopify(newTeaCatalog("USD", 1000)))
		f.assertPublicAfterCrawl(ownHost)

		previousCount := len(f.web.Site(catalogHost).Requests())

		f.requireNoError(f.store.Catalog.SetCatalogHost(f.Context(), ownHost, model.CatalogHost{}))
		f.web.Site(ownHost).SetHandler(storefront.NewShopify(newTeaCatalog("USD", 1000)))
		f.assertPublicAfterCrawl(ownHost)
		f.assertHistory(ownHost, "1", "10.00 USD in 0-1")

		if got := f.web.Site(catalogHost).Requests()[previousCount:]; len(got) > 0 {
			f.Errorf("got requests %q to the former catalog host, expected none", got.Targets())
		}
	})
}

func TestUnusableCatalogHostIsNamedInError(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addHeadlessShop(http.NotFoundHandler())
		f.crawlAndExpect(ownHost, model.CrawlFailed, "catalog host backend.test: no public Shopify product feed")

		f.registerShop(ownHost, shops.Options{CatalogHost: "unknown.test"})
		f.crawlAndExpect(ownHost, model.CrawlFailed, "catalog host unknown.test: ")

		// The site exists only in the in-memory network, at an address outside the client's allowed range.
		privateSite := f.web.AddSite("private.test", storefront.NewShopify(newTeaCatalog("USD", 1000)), fakeweb.WithIP("10.1.2.3"))

		f.registerShop(ownHost, shops.Options{CatalogHost: "private.test"})
		f.crawlAndExpect(ownHost, model.CrawlRefused, "catalog host private.test: ")

		if privateSite.ConnectionCount() > 0 {
			f.Errorf("got %d connections to a private address, expected none", privateSite.ConnectionCount())
		}
	})
}

func TestHeadlessShopFailureMentionsCatalogHostFlag(t *testing.T) {
	withFixture(t, func(f *fixture) {
		headless := storefront.NewShopify(newTeaCatalog("USD", 1000))
		headless.Headless = true

		f.addShop("detected.test", headless).Override("/sitemap.xml", http.NotFoundHandler())
		f.crawlAndExpect("detected.test", model.CrawlFailed, "--catalog-host")

		f.addShop("undetected.test", fakeweb.Pages{"/": fakeweb.HTML("<title>Tea</title>")})
		f.crawlAndExpect("undetected.test", model.CrawlFailed, "--catalog-host")
	})
}
