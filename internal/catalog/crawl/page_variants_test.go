package crawl_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
)

// buildSinglePageShop returns a site whose sitemap, at sitemapPath, names pagePaths. Only the last of them exists.
func buildSinglePageShop(homeHTML, sitemapPath, pageHTML string, pagePaths ...string) http.Handler {
	sitemap := "<urlset><url><loc>" + strings.Join(pagePaths, "</loc></url><url><loc>") + "</loc></url></urlset>"

	return fakeweb.Pages{
		"/":                         fakeweb.HTML(homeHTML),
		sitemapPath:                 fakeweb.Content("application/xml", sitemap),
		pagePaths[len(pagePaths)-1]: fakeweb.HTML(pageHTML),
	}
}

func TestProductOfferKeepsHistoryWhenVariantsAreRead(t *testing.T) {
	const (
		pageHTML = `<h1>Kettle</h1><script type="application/ld+json">{"@type":"Product","name":"Kettle","sku":"K",
			"offers":{"price":60,"priceCurrency":"EUR","availability":"InStock"}}</script>`
		variantFormat = `{"id":"v%d","price":{"currencyCode":"EUR","decimalValue":"%d"},"stock":{"unlimited":true},"attributes":{"Size":"%[1]d l"}}`
	)

	for name, testCase := range map[string]struct {
		prices   []int
		expected string
	}{
		"one has the price":  {[]int{50, 60}, "50.00 EUR in 1-1, 60.00 EUR in 0-1"},
		"all have the price": {[]int{60, 60}, "60.00 EUR in 0-1, 60.00 EUR in 1-1"},
		"none has the price": {[]int{50, 70}, "50.00 EUR in 1-1, 70.00 EUR in 1-1, 60.00 EUR in 0-0, gone"},
		"two of three have the price": {
			[]int{60, 60, 70}, "60.00 EUR in 1-1, 60.00 EUR in 1-1, 70.00 EUR in 1-1, 60.00 EUR in 0-0, gone",
		},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				site := f.addShop("a.test", buildSinglePageShop("", "/sitemap.xml", pageHTML, "/kettle"))
				f.crawlAndExpect("a.test", model.CrawlComplete, "")

				var variants []string
				for i, price := range testCase.prices {
					variants = append(variants, fmt.Sprintf(variantFormat, i+1, price))
				}

				site.Override("/kettle", fakeweb.HTML(pageHTML+`<script>Static.SQUARESPACE_CONTEXT =
					{"product":{"variantAttributeNames":["Size"],"variants":[`+strings.Join(variants, ",")+`]}}</script>`))
				f.crawlAndExpect("a.test", model.CrawlComplete, "")
				f.assertHistory("a.test", "sku:K", testCase.expected)
			})
		})
	}
}

func TestPlatformSitemapWithDeletedProductsIsCrawled(t *testing.T) {
	withFixture(t, func(f *fixture) {
		var pagePaths []string
		for number := range 30 {
			pagePaths = append(pagePaths, fmt.Sprintf("/urun/%02d", number))
		}

		homeHTML := `<script src="/8.4/storefront/assets/javascript/app.js"></script>`
		pageHTML := `<h1>Demlik</h1><p class="price">600,00 TL</p><button>Sepete Ekle</button>`
		f.addShop("a.test", buildSinglePageShop(homeHTML, "/xml/sitemap_product_1.xml", pageHTML, pagePaths...))

		shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")
		if shop.Platform != "ideasoft" || shop.LastCrawl.ProductCount != 1 {
			f.Errorf("got platform %q with %d products, expected ideasoft with 1", shop.Platform, shop.LastCrawl.ProductCount)
		}
	})
}
