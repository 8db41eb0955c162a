package crawl_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

func newCatalog(currency string, products ...storefront.Product) *storefront.Shop {
	return storefront.New(storefront.Info{Currency: currency}, products...)
}

// addMarket adds a market to a.test, with the storefront at path.
func (f *fixture) addMarket(country, path string) {
	f.registerShop("https://a.test"+path, shops.Options{Markets: []string{country}})
}

// crawlMarkets crawls a.test and checks the state of each market, formatted as "COUNTRY outcome unlistedReason".
func (f *fixture) crawlMarkets(expected string) *model.Shop {
	f.Helper()

	crawledShops, err := f.crawler.Crawl(f.Context(), "a.test", crawl.Options{})
	f.requireNoError(err)

	var states []string

	for _, market := range crawledShops[0].ListActiveMarkets() {
		state := fmt.Sprint(market.Market, " ", market.LastCrawl.Outcome, " ", market.UnlistedReason)
		if market.LastCrawl.Quarantined {
			state += "held"
		}

		states = append(states, strings.TrimSpace(state))
	}

	if got := strings.Join(states, ", "); got != expected {
		f.Fatalf("got markets %q (%s), expected %q", got, crawledShops[0].SummarizeLastCrawls().Reason, expected)
	}

	time.Sleep(time.Hour)

	return crawledShops[0]
}

// assertProducts checks all products, each formatted as its title and the listed offers of all markets.
func (f *fixture) assertProducts(expected ...string) {
	f.Helper()

	var products []string

	f.requireNoError(f.store.Catalog.ForEachListingBatch(f.Context(), nil, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		for _, listing := range batch {
			text := listing.Title + ":"

			for _, view := range listing.ListMarkets() {
				for _, offer := range view.ListedOffers() {
					text += fmt.Sprintf(" %s#%d=%s%s", view.Shop.Market, offer.Number, offer.Price, offer.Currency)
				}
			}

			products = append(products, text)
		}

		return nil
	}))

	if got := strings.Join(products, "\n"); got != strings.Join(expected, "\n") {
		f.Errorf("got products\n%s\nexpected\n%s", got, strings.Join(expected, "\n"))
	}
}

func (f *fixture) assertOfferURL(productID, country, expected string) {
	f.Helper()

	listing, err := f.store.Catalog.GetListing(f.Context(), "a.test", productID)
	f.requireNoError(err)

	view := listing.InMarket(listing.Shop.FindMarket(country))
	if got := view.OfferURL(&view.Offers[0]); got != expected {
		f.Errorf("got URL %s in market %s, expected %s", got, country, expected)
	}
}

func TestMarketsShareProductsAndVariantNumbers(t *testing.T) {
	withFixture(t, func(f *fixture) {
		newTea := func(title string, variants ...storefront.Variant) storefront.Product {
			return storefront.Product{ID: 1, Title: title, Options: []string{"Size"}, Variants: variants}
		}

		small := storefront.Variant{ID: 11, Values: []string{"Small"}, Price: 1000}
		large := storefront.Variant{ID: 12, Values: []string{"Large"}, Price: 2000}
		translatedLarge := storefront.Variant{ID: 12, Values: []string{"Groß"}, Price: 1900}
		exclusive := storefront.Variant{ID: 13, Values: []string{"Dose"}, Price: 3000}

		us := newCatalog("USD", newTea("Green Tea", small, large))
		de := newCatalog("EUR", newTea("Grüner Tee", exclusive, translatedLarge), storefront.NewSimpleProduct(2, "Kanne", 500))

		f.web.AddSite("a.test", storefront.MarketRouter{
			Default: storefront.NewShopify(us),
			ByPath:  map[string]http.Handler{"/de-de": storefront.NewShopify(de)},
		})

		f.addMarket("US", "")
		f.addMarket("DE", "/de-de/products/kanne")

		f.crawlMarkets("US complete, DE complete")
		f.assertProducts("Green Tea: US#0=10.00USD US#1=20.00USD DE#2=30.00EUR DE#1=19.00EUR", "Kanne: DE#0=5.00EUR")
		f.assertOfferURL("1", "US", "https://a.test/products/green-tea-1?variant=11&country=US")
		f.assertOfferURL("2", "DE", "https://a.test/de-de/products/kanne-2")

		us.Replace(newTea("Green Tea", small, storefront.Variant{ID: 14, Values: []string{"Huge"}, Price: 4000}),
			storefront.NewSimpleProduct(2, "Teapot", 600))
		de.SetPrice(12, 1800, 0)

		f.crawlMarkets("US complete, DE complete")
		f.assertProducts("Green Tea: US#0=10.00USD US#3=40.00USD DE#2=30.00EUR DE#1=18.00EUR", "Teapot: US#0=6.00USD DE#0=5.00EUR")
		f.assertOfferURL("2", "US", "https://a.test/products/teapot-2?country=US")

		de.Remove(1)
		f.crawlMarkets("US complete, DE complete")
		f.assertProducts("Green Tea: US#0=10.00USD US#3=40.00USD", "Teapot: US#0=6.00USD DE#0=5.00EUR")
	})
}

func TestUnservedShopifyMarketGetsNoPrices(t *testing.T) {
	newShopify := func(currency string) http.Handler {
		return storefront.NewShopify(newCatalog(currency, storefront.NewSimpleProduct(1, "Tea", 900)))
	}

	redirect := func(prefix string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, prefix+"/products.json?limit=250&page="+r.URL.Query().Get("page"), http.StatusFound)
		})
	}

	for _, test := range []struct {
		name, country, path string
		overrides           map[string]http.Handler
		expectedReason      string
	}{
		{"own currency", "JP", "", nil, "it answered in USD"},
		{"missing path", "GB", "/en-gb", nil, "answered 404"},
		{"path in another currency", "GB", "/de-de", nil, "it answered in EUR"},
		{"redirect to another country", "FR", "", map[string]http.Handler{"/products.json?country=FR": redirect("/de-de")}, "redirects to"},
		{"redirect to the root", "EC", "/de-de", map[string]http.Handler{"/de-de/products.json": redirect("")}, "redirects to"},
		{"no shipping", "EC", "", map[string]http.Handler{
			"/meta.json": fakeweb.Text(`{"country":"US","currency":"USD","ships_to_countries":["US","DE"]}`),
		}, "ships to"},
	} {
		t.Run(test.name, func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				router := storefront.MarketRouter{Default: newShopify("USD"), ByPath: map[string]http.Handler{"/de-de": newShopify("EUR")}}
				site := f.web.AddSite("a.test", router)

				for pattern, handler := range test.overrides {
					site.Override(pattern, handler)
				}

				f.addMarket("US", "")
				f.addMarket(test.country, test.path)

				summary := f.crawlMarkets("US complete, " + test.country + " failed unserved").SummarizeLastCrawls()
				if summary.Outcome != model.CrawlPartial || !strings.Contains(summary.Reason, test.expectedReason) {
					t.Errorf("got %s (%s), expected partial (%s)", summary.Outcome, summary.Reason, test.expectedReason)
				}

				f.assertProducts("Tea: US#0=9.00USD")
			})
		})
	}
}

func TestMarketMayHaveForeignCurrency(t *testing.T) {
	withFixture(t, func(f *fixture) {
		shopify := storefront.NewShopify(newCatalog("USD", storefront.NewSimpleProduct(1, "Tea", 1000)))
		shopify.Markets = map[string]storefront.Market{"CH": {Currency: "EUR", Rate: 0.9}}

		f.web.AddSite("a.test", shopify)
		f.crawler.ConfiguredMarkets = []config.Market{{Code: "TR", Currency: "USD"}}
		f.addMarket("CH", "")
		f.addMarket("TR", "")

		// The second crawl does not request /meta.json, which confirmed the currency.
		f.crawlMarkets("CH complete, TR complete")
		f.crawlMarkets("CH complete, TR complete")
		f.assertProducts("Tea: CH#0=9.00EUR TR#0=10.00USD")
	})
}

func TestAnomalyAndLossOfMarketAffectOnlyThatMarket(t *testing.T) {
	withFixture(t, func(f *fixture) {
		us := newCatalog("USD", storefront.NewNumberedProducts(6)...)
		gb := newCatalog("GBP", storefront.NewNumberedProducts(6)...)
		site := f.web.AddSite("a.test", storefront.MarketRouter{
			Default:   storefront.NewShopify(us),
			ByCountry: map[string]http.Handler{"GB": storefront.NewShopify(gb)},
		})

		f.addMarket("GB", "")
		f.addMarket("US", "")
		f.crawlMarkets("GB complete, US complete")

		for id := int64(1); id <= 6; id++ {
			gb.SetPrice(id, id*300, 0)
		}

		f.crawlMarkets("GB complete held, US complete")
		f.crawlMarkets("GB complete, US complete")

		site.Override("/products.json?country=GB", storefront.NewShopify(us))
		f.crawlMarkets("GB failed, US complete")
		f.crawlMarkets("GB failed, US complete")

		if shop := f.crawlMarkets("GB failed unserved, US complete"); shop.Market != "US" {
			t.Errorf("got default market %s, expected US", shop.Market)
		}

		site.ClearFailures()
		f.crawlMarkets("GB complete, US complete")
		f.assertHistory("a.test", "1", "1.00 GBP in 0-0, 3.00 GBP in 2-2, 3.00 GBP in 6-6")
	})
}

func TestThrottlingEndsAllMarkets(t *testing.T) {
	withFixture(t, func(f *fixture) {
		shopify := storefront.NewShopify(newNumberedShop(1))
		shopify.Markets = map[string]storefront.Market{"GB": {Currency: "GBP", Rate: 1}}

		f.web.AddSite("a.test", shopify).Override("/products.json?country=US", fakeweb.Throttle("3000"))
		f.addMarket("US", "")
		f.addMarket("GB", "")

		if shop := f.crawlMarkets("US failed, GB refused"); shop.FindMarket("GB").LastCrawl.RequestCount != 0 {
			t.Error("the second market sent a request after status 429")
		}
	})
}

func TestSeparateInstallationsAreJoinedByEvidenceAndNotByID(t *testing.T) {
	withFixture(t, func(f *fixture) {
		newProduct := func(id int64, title, sku string, price int64) storefront.Product {
			product := storefront.NewSimpleProduct(id, title, price)
			product.Variants[0].SKU = sku

			return product
		}

		de := newCatalog("EUR", newProduct(1, "Sencha", "T-1", 100), newProduct(2, "Assam", "T-2", 200))
		gb := newCatalog("GBP", newProduct(1, "Assam", "T-2", 300), newProduct(2, "Kettle", "K-1", 400))

		subdirectory := storefront.NewWooCommerce(gb)
		subdirectory.BasePath = "/uk"

		f.web.AddSite("a.test", storefront.NewWooCommerce(de)).Override("/uk/*", subdirectory)
		f.addMarket("DE", "")
		f.addMarket("GB", "/uk/")
		f.addMarket("AT", "")

		const states = "DE complete, GB complete, AT failed unserved"

		f.crawlMarkets(states)
		f.assertProducts("Sencha: DE#0=1.00EUR", "Assam: DE#0=2.00EUR GB#0=3.00GBP", "Kettle: GB#0=4.00GBP")

		gb.SetPrice(1, 310, 0)
		gb.SetPrice(2, 410, 0)
		de.SetPrice(2, 210, 0)
		f.crawlMarkets(states)
		f.crawlMarkets(states)
		f.assertProducts("Sencha: DE#0=1.00EUR", "Assam: DE#0=2.10EUR GB#0=3.10GBP", "Kettle: GB#0=4.10GBP")
	})
}

func TestMagentoStoreViewIsReadUnderItsPath(t *testing.T) {
	withFixture(t, func(f *fixture) {
		newStoreView := func(title, currency string) http.Handler {
			return fakeweb.Pages{
				"/": fakeweb.HTML(`<script type="text/x-magento-init">{}</script>`),
				"/graphql": fakeweb.Text(fmt.Sprintf(`{"data":{"products":{"total_count":1,"page_info":{"total_pages":1},"items":[
					{"__typename":"SimpleProduct","uid":"MQ==","sku":"T","name":%q,"url_key":"t","url_suffix":".html",
					"price_range":{"minimum_price":{"final_price":{"value":5,"currency":%q}},"maximum_price":{"final_price":{"value":5}}}}]}}}`,
					title, currency)),
			}
		}

		f.web.AddSite("a.test", storefront.MarketRouter{
			Default: newStoreView("Tea", "GBP"),
			ByPath:  map[string]http.Handler{"/french": newStoreView("Thé", "EUR")},
		})

		f.addMarket("GB", "")
		f.addMarket("FR", "/french")

		f.crawlMarkets("GB complete, FR complete")
		f.assertProducts("Tea: GB#0=5.00GBP FR#0=5.00EUR")
	})
}

func TestProductPagesAreAssignedToMarketsByPath(t *testing.T) {
	withFixture(t, func(f *fixture) {
		newPage := func(price, currency string) http.Handler {
			return fakeweb.HTML(fmt.Sprintf(`<h1>Sencha</h1><script type="application/ld+json">{"@type":"Product","name":"Sencha","sku":"T-1",
				"offers":{"@type":"Offer","price":%q,"priceCurrency":%q}}</script>`, price, currency))
		}

		site := f.web.AddSite("a.test", fakeweb.Pages{
			"/":    fakeweb.HTML("<p>Tea</p>"),
			"/fr/": fakeweb.HTML("<p>Thé</p>"),
			"/sitemap.xml": fakeweb.Text(`<urlset><url><loc>https://a.test/fr/product/sencha</loc></url>
				<url><loc>https://a.test/product/sencha</loc></url></urlset>`),
			"/product/sencha":    newPage("5.00", "EUR"),
			"/fr/product/sencha": newPage("6.00", "EUR"),
		})

		f.addMarket("DE", "")
		f.addMarket("FR", "/fr/")

		f.crawlMarkets("DE complete, FR complete")
		f.assertProducts("Sencha: DE#0=5.00EUR FR#0=6.00EUR")

		site.Override("/fr/product/sencha", http.RedirectHandler("/product/sencha", http.StatusFound))
		time.Sleep(48 * time.Hour)
		f.crawlMarkets("DE complete, FR failed")
		f.assertProducts("Sencha: DE#0=5.00EUR FR#0=6.00EUR")
	})
}

func TestLocaleOfOtherCountryDoesNotServeMarket(t *testing.T) {
	page := fakeweb.HTML(`<h1>Tea</h1><script type="application/ld+json">{"@type":"Product","name":"Tea","sku":"T-1",
		"offers":{"@type":"Offer","price":"9.00","priceCurrency":"EUR"}}</script>`)

	newPageShop := func(listedPath, servedPath string) http.Handler {
		pages := fakeweb.Pages{
			"/":            fakeweb.HTML("<p>Tea</p>"),
			"/sitemap.xml": fakeweb.Text("<urlset><url><loc>https://a.test" + listedPath + "</loc></url></urlset>"),
			listedPath:     http.RedirectHandler(servedPath, http.StatusFound),
		}

		pages[servedPath] = page

		return pages
	}

	newRedirectingShop := func(path string) http.Handler {
		subdirectory := storefront.NewWooCommerce(newCatalog("EUR", storefront.NewSimpleProduct(1, "Tea", 900)))
		subdirectory.BasePath = path

		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/" {
				http.Redirect(w, r, path+"/", http.StatusFound)
				return
			}

			subdirectory.ServeHTTP(w, r)
		})
	}

	for _, test := range []struct {
		name     string
		handler  http.Handler
		isServed bool
	}{
		{"list of another country", newRedirectingShop("/de-de"), false},
		{"list of the country", newRedirectingShop("/en-fr"), true},
		{"list of a region", newRedirectingShop("/en-eu"), true},
		{"redirected page", newPageShop("/product/tea", "/de-de/product/tea"), false},
		{"page of another country", newPageShop("/de-de/product/tea", "/de-de/product/tea"), false},
		{"page of a language", newPageShop("/product/tea", "/en/product/tea"), true},
	} {
		t.Run(test.name, func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				f.web.AddSite("a.test", test.handler)
				f.addMarket("FR", "")

				if test.isServed {
					f.crawlMarkets("FR complete")
					f.assertProducts("Tea: FR#0=9.00EUR")

					return
				}

				f.crawlMarkets("FR failed unserved")
				f.assertProducts()
			})
		})
	}

	t.Run("list of a later market", func(t *testing.T) {
		withFixture(t, func(f *fixture) {
			f.web.AddSite("a.test", newRedirectingShop("/de"))
			f.addMarket("FR", "")
			f.addMarket("DE", "/de")

			f.crawlMarkets("FR failed unserved, DE complete")
			f.assertProducts("Tea: DE#0=9.00EUR")
		})
	})
}

func TestEachMarketReadsItsOwnFeed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		newFeed := func(title, price string) http.Handler {
			return fakeweb.Text("id\ttitle\tlink\tprice\n7\t" + title + "\thttps://a.test/7\t" + price + "\n")
		}

		f.web.AddSite("a.test", fakeweb.Pages{"/us.tsv": newFeed("Tea", "5.00 USD"), "/de.tsv": newFeed("Tee", "4.00 EUR")})

		for _, market := range [][2]string{{"US", "us"}, {"DE", "de"}, {"AT", "de"}, {"GB", "us"}} {
			f.registerShop("a.test", shops.Options{Markets: market[:1], FeedURL: "https://a.test/" + market[1] + ".tsv"})
		}

		f.crawlMarkets("US complete, DE complete, AT failed unserved, GB failed unserved")
		f.assertProducts("Tea: US#0=5.00USD DE#0=4.00EUR")
	})
}

func TestLocalePathSelectsStorefrontOfNewShopOnly(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.web.AddSite("a.test", storefront.MarketRouter{
			Default: storefront.NewShopify(newCatalog("USD", storefront.NewSimpleProduct(1, "Tea", 900))),
			ByPath:  map[string]http.Handler{"/en-gb": storefront.NewShopify(newCatalog("GBP", storefront.NewSimpleProduct(1, "Tea", 700)))},
		})

		f.registerShop("https://a.test/en-gb", shops.Options{})
		f.registerShop("https://a.test/en-us/products/tea", shops.Options{})

		if shop := f.crawlMarkets("complete"); shop.Country != "GB" {
			t.Errorf("got country %q, expected GB", shop.Country)
		}

		f.assertProducts("Tea: #0=7.00GBP")
	})
}

func TestMovedShopPassesOnItsMarkets(t *testing.T) {
	withFixture(t, func(f *fixture) {
		shopify := storefront.NewShopify(newNumberedShop(1))
		shopify.Markets = map[string]storefront.Market{"GB": {Currency: "GBP", Rate: 2}}

		f.web.AddSite("b.test", shopify)
		site := f.web.AddSite("a.test", shopify)

		f.addMarket("GB", "")
		f.addMarket("US", "")
		f.crawlMarkets("GB complete, US complete")

		site.SetHandler(fakeweb.RedirectToOrigin("https://b.test"))
		f.crawlMarkets("GB refused moved, US refused moved")
		f.assertHistory("b.test", "1", "2.00 GBP in 0-0, 2.00 GBP in 1-1")
	})
}
