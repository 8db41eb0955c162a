package detailcrawl_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/detailcrawl"
	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const beansPath = "/products/beans-1"

// buildProductData returns the body of /products/HANDLE.js for product 1.
func buildProductData(price, subscriptionPrice int, variantFields string) string {
	return fmt.Sprintf(`{"id":1,"title":"Beans","handle":"beans-1","variants":[{"id":1,"price":%d,"compare_at_price":null,%s
		"selling_plan_allocations":[{"selling_plan_id":5,"price":%d}]}]}`, price, variantFields, subscriptionPrice)
}

func serveProductData(body string) http.Handler { return fakeweb.Content("text/javascript", body) }

func (f *fixture) assertTerms(listing *model.Listing, expected string) {
	f.Helper()

	terms := listing.Offers[0].ResolveTerms()

	got := fmt.Sprintf("subscription %s, minimum %d, shipping %s", terms.SubscriptionPrice, terms.MinQuantity, terms.ShippingCost)
	if got != expected {
		f.Errorf("market %q: got %q, expected %q", listing.Shop.Market, got, expected)
	}
}

func TestSubscriptionPriceIsDroppedWhenPriceChanges(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := f.setUpShopifyShop(storefront.NewSimpleProduct(1, "Beans", 900))
		f.site.Override(beansPath+".js", serveProductData(buildProductData(900, 810, `"barcode":"4006381333931","quantity_rule":{"min":2},`)))
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1})

		listing := f.loadListing("1")
		f.assertTerms(listing, "subscription 8.10, minimum 2, shipping unknown")

		if offer := listing.Offers[0]; offer.Price.String() != "9.00" || offer.BestGTIN() != "4006381333931" || !offer.IsRanked() {
			f.Errorf("got %+v, expected a ranked offer at 9.00 with a GTIN", offer)
		}

		catalog.SetPrice(1, 950, 0)
		f.runCatalogCrawl()
		f.assertTerms(f.loadListing("1"), "subscription unknown, minimum 2, shipping unknown")
	})
}

func TestEmbeddedProductDataNeedsNoRequest(t *testing.T) {
	withFixture(t, func(f *fixture) {
		product := storefront.NewSimpleProduct(1, "Beans", 900)
		product.Details = "<script>var product = " + buildProductData(900, 810, "") + "</script>"

		f.setUpShopifyShop(product)
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1})
		f.assertTerms(f.loadListing("1"), "subscription 8.10, minimum 0, shipping unknown")

		if f.site.Requests().CountPath(beansPath+".js") > 0 {
			f.Errorf("got requests %q, expected none for the product data", f.site.Requests().Targets())
		}
	})
}

func TestSubscriptionOnlyOfferPublishesNoPrice(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.setUpShopifyShop(storefront.NewSimpleProduct(1, "Beans", 977))
		f.site.Override(beansPath+".js", serveProductData(buildProductData(977, 810, `"requires_selling_plan":true,`)))
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1})

		f.site.Override(beansPath+".js", fakeweb.Status(http.StatusInternalServerError))
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1})
		f.loadListing("1")

		var output bytes.Buffer

		exporter := export.NewExporter(f.store.Catalog, f.store.DB)
		requireNoError(f.T, exporter.WriteOffers(f.Context(), &output, export.CSV))
		requireNoError(f.T, exporter.WriteHistory(f.Context(), &output, export.CSV))

		got := output.String()
		if strings.Contains(got, "9.77") || !strings.Contains(got, "8.10") || !strings.Contains(got, "false,subscription_only") {
			f.Errorf("got exports\n%s\nexpected an excluded offer with only its subscription price", got)
		}
	})
}

func TestTermsAreReadPerMarket(t *testing.T) {
	withFixture(t, func(f *fixture) {
		markets := []model.MarketSettings{{Market: "US"}, {Market: "DE"}, {Market: "GB"}}
		_, err := f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{{Name: testShopName, Markets: markets}})
		requireNoError(f.T, err)

		shop := storefront.NewShopify(storefront.New(storefront.Info{Name: "A Shop"}, storefront.NewSimpleProduct(1, "Beans", 900)))
		shop.Markets = map[string]storefront.Market{"DE": {Currency: "EUR", Rate: 2}, "GB": {Currency: "GBP", Rate: 3}}
		f.site.SetHandler(shop)

		// The shop responds to GB with the data of its default market.
		f.site.Override(beansPath+".js", storefront.MarketRouter{
			Default:   serveProductData(buildProductData(900, 810, "")),
			ByCountry: map[string]http.Handler{"DE": serveProductData(buildProductData(1800, 1500, `"quantity_rule":{"min":3},`))},
		})

		f.runCatalogCrawl()
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1})

		views := f.loadListing("1").ListMarkets()
		f.assertTerms(views[0], "subscription 8.10, minimum 0, shipping unknown")
		f.assertTerms(views[1], "subscription 15.00, minimum 3, shipping unknown")
		f.assertTerms(views[2], "subscription unknown, minimum 0, shipping unknown")
	})
}

func TestStatedQuantityFillsGapOrIsReviewed(t *testing.T) {
	withFixture(t, func(f *fixture) {
		var products []storefront.Product

		for i, title := range []string{"Beans", "Beans 250 g", "Beans 1 kg"} {
			product := storefront.NewSimpleProduct(int64(i+1), title, 900)
			product.Details = "<p>$36.00 / kg</p>"
			products = append(products, product)
		}

		f.setUpShopifyShop(products...)
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 3})

		assertQuantity := func(productID, expected string) {
			facts := f.loadListing(productID).Offers[0].Facts
			if got := fmt.Sprint(facts.Quantity, " ", facts.QuantitySource); got != expected {
				f.Errorf("product %s: got quantity %q, expected %q", productID, got, expected)
			}
		}

		assertQuantity("1", "&{250 g} page")
		assertQuantity("2", "&{250 g} title")
		assertQuantity("3", "<nil> conflict")

		entries, err := f.store.Catalog.ListOpenReviewEntries(f.Context(), catalogstore.ReviewFilter{Limit: 9})
		if err != nil || len(entries) != 1 || entries[0].Kind != "quantity_conflict" {
			f.Fatalf("got review entries %+v and error %v, expected one quantity conflict", entries, err)
		}

		requireNoError(f.T, f.store.Catalog.SaveReviewStatus(f.Context(), []int64{entries[0].ID}, model.ReviewAccepted))
		assertQuantity("3", "&{1000 g} title")
	})
}

func TestShopCrawledFromPagesHasTerms(t *testing.T) {
	const pageFormat = `<h1>Beans</h1><script type="application/ld+json">{"@type":"Product","name":"Beans","sku":"B",
		"offers":{"price":9,"priceCurrency":"EUR","eligibleQuantity":{"minValue":2},
		"priceSpecification":{"price":8,"priceComponentType":"Subscription"},
		"shippingDetails":{"shippingDestination":{"addressCountry":"DE"},"shippingRate":{"value":%d,"currency":"EUR"}}}}</script>`

	withFixture(t, func(f *fixture) {
		for _, cost := range []int{4, 5} {
			f.site.SetHandler(fakeweb.Pages{
				"/":            fakeweb.HTML(""),
				"/sitemap.xml": fakeweb.Content("application/xml", "<urlset><url><loc>/beans</loc></url></urlset>"),
				"/beans":       fakeweb.HTML(fmt.Sprintf(pageFormat, cost)),
			})

			f.runCatalogCrawl()
			f.assertTerms(f.loadListing("sku:B"), fmt.Sprintf("subscription 8.00, minimum 2, shipping %d.00", cost))
			time.Sleep(24 * time.Hour) // on the fake clock
		}
	})
}
