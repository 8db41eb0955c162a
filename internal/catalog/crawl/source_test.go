package crawl_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

func TestPlatformIsDetectedFromAnyStartURL(t *testing.T) {
	withFixture(t, func(f *fixture) {
		subdirectoryHandler := storefront.NewWooCommerce(newNumberedShop(3))
		subdirectoryHandler.BasePath = "/store"

		restRouteHandler := storefront.NewWooCommerce(newNumberedShop(3))
		restRouteHandler.PlainPermalinks = true

		f.web.AddSite("pasted.test", storefront.NewShopify(newNumberedShop(3)), fakeweb.WithWWW())
		f.web.AddSite("bare.test", storefront.NewShopify(newNumberedShop(3))).Override("/", fakeweb.HTML("<p>Welcome"))
		f.web.AddSite("subdirectory.test", subdirectoryHandler).Override("/", fakeweb.HTML("<p>Our blog"))
		f.web.AddSite("plain.test", restRouteHandler)
		f.web.AddSite("nohome.test", storefront.NewWooCommerce(newNumberedShop(3))).SetRobots("User-agent: *\nDisallow: /$")

		for startURL, expectedPlatform := range map[string]string{
			"https://WWW.pasted.test/cart?x=1":   "shopify",
			"bare.test":                          "shopify",
			"subdirectory.test/store/product/x/": "woocommerce",
			"plain.test":                         "woocommerce",
			"nohome.test":                        "woocommerce",
		} {
			f.registerShop(startURL, shops.Options{})

			shopURL, err := model.ParseShopURL(startURL)
			f.requireNoError(err)

			for range 2 {
				shop := f.crawlAndExpect(shopURL.Name, model.CrawlComplete, "")
				if shop.Platform != expectedPlatform || shop.LastCrawl.ProductCount != 3 || shop.Currency != "USD" {
					f.Errorf("%s: got %+v, expected 3 products in USD on %s", startURL, shop, expectedPlatform)
				}
			}
		}
	})
}

func TestFailedCrawlReportsActionableReason(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("blog.test", fakeweb.Pages{"/": fakeweb.HTML("<p>A blog")})
		f.addShop("broken.test", fakeweb.Pages{"/": fakeweb.Status(http.StatusServiceUnavailable)})
		f.registerShop("nowhere.test", shops.Options{})

		f.crawlAndExpect("blog.test", model.CrawlFailed, "check that this is the shop's own address")
		f.crawlAndExpect("broken.test", model.CrawlFailed, "answered 503")
		f.crawlAndExpect("nowhere.test", model.CrawlFailed, "nowhere.test")
	})
}

func TestBlockedShopIsUnlistedWithoutFallback(t *testing.T) {
	withFixture(t, func(f *fixture) {
		_, site := f.addShopifyShop("a.test", storefront.NewNumberedProducts(3)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		for robots, allowedTargets := range map[string][]string{
			"User-agent: *\nDisallow: /products.json":  {"/robots.txt", "/", "/meta.json"},
			"User-agent: *\nContent-Signal: search=no": {"/robots.txt"},
			"User-agent: Shopwren\nDisallow: /":        {"/robots.txt"},
		} {
			site.SetRobots(robots)
			time.Sleep(24 * time.Hour)
			previousRequestCount := len(site.Requests())

			shop := f.crawlAndExpect("a.test", model.CrawlRefused, "robots.txt")
			if shop.UnlistedReason != model.UnlistedBlocked {
				f.Errorf("%q: got UnlistedReason %q, expected %q", robots, shop.UnlistedReason, model.UnlistedBlocked)
			}

			for _, target := range site.Requests()[previousRequestCount:].Targets() {
				if !slices.Contains(allowedTargets, target) {
					f.Errorf("%q: got a request for %s, expected only %q", robots, target, allowedTargets)
				}
			}
		}

		site.SetRobots("")
		time.Sleep(24 * time.Hour)
		f.assertPublicAfterCrawl("a.test")
	})
}

func TestTransientNotFoundDoesNotSwitchAdapter(t *testing.T) {
	withFixture(t, func(f *fixture) {
		_, site := f.addShopifyShop("a.test", storefront.NewNumberedProducts(3)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		site.Override("/products.json", fakeweb.Status(http.StatusNotFound))
		f.crawlAndExpect("a.test", model.CrawlFailed, "404")

		targets := site.Requests().Targets()
		if slices.ContainsFunc(targets, func(target string) bool { return strings.Contains(target, "sitemap") }) {
			f.Errorf("got requests %q, expected none for a sitemap", targets)
		}
	})
}

func TestMovedShopInheritsHistoryOnlyWithSameProducts(t *testing.T) {
	withFixture(t, func(f *fixture) {
		for _, name := range []string{"same", "other"} {
			_, site := f.addShopifyShop("old-"+name+".test", storefront.NewNumberedProducts(3)...)
			f.crawlAndExpect(site.Host, model.CrawlComplete, "")
			site.SetHandler(fakeweb.RedirectToOrigin("https://" + name + ".test"))
		}

		f.web.AddSite("same.test", storefront.NewShopify(newNumberedShop(3)))
		otherCatalog := storefront.New(storefront.Info{}, storefront.NewSimpleProduct(1, "Else", 700))
		f.web.AddSite("other.test", storefront.NewShopify(otherCatalog))

		movedShop := f.crawlAndExpect("old-same.test", model.CrawlRefused, "moved to same.test")
		if movedShop.IsPublic() {
			f.Error("the moved shop is still public")
		}

		f.crawlAndExpect("old-other.test", model.CrawlRefused, "moved to other.test")
		f.assertHistory("same.test", "1", "1.00 USD in 0-0, 1.00 USD in 2-2")
		f.assertHistory("other.test", "1", "7.00 USD in 3-3")
		f.assertHistory("old-other.test", "1", "1.00 USD in 1-1")
	})
}

func TestSlowShopDoesNotBlockOtherCrawls(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("slow.test", fakeweb.Hang())
		shopNames := []string{"slow.test"}

		for i := range 30 {
			shopName := fmt.Sprintf("shop%d.test", i)
			f.addShopifyShop(shopName, storefront.NewNumberedProducts(1)...)
			shopNames = append(shopNames, shopName)
		}

		err := f.crawler.CrawlAll(f.Context(), shopNames, crawl.Options{}, func(shop *model.Shop) error {
			elapsed := time.Since(f.startedAt)
			if shop.Name != "slow.test" && (elapsed > 6*time.Second || shop.LastCrawl.Outcome != model.CrawlComplete) {
				f.Errorf("%s: got %s after %s, expected a complete crawl within 6s", shop.Name, shop.LastCrawl.Outcome, elapsed)
			}

			return nil
		})

		f.requireNoError(err)
	})
}
