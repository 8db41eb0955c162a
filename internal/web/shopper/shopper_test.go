package shopper_test

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const siteConfigTOML = `
public_url = "https://all.example"
[[collection]]
name = "default"
category_sets = ["supplements"]
[[collection]]
name = "markets"
host = "markets.example"
markets = ["DE", "US"]
[shop."a.test"]
shipping = 4.90
free_shipping_from = 50
affiliate = { ref = "wren" }
[[web.page]]
name = "imprint"
title = "Legal notice"
text = "Wren **Ltd** <script>alert(1)</script>"
[[web.page]]
name = "imprint"
language = "de"
title = "Impressum"
text = "Wren GmbH"
`

func newWheyProduct(id, title, price string) model.Product {
	product := storetest.NewProduct(id, title, price)
	product.Brand = "Ironbark"
	product.Description = "<p>Per 100 g: energy 380 kcal, protein 75 g, fat 5 g.</p>" +
		"<p>" + strings.Repeat("Mixes well. ", 30) + "Last sentence.</p>"

	return product
}

// newSeededFixture stores a real discount, an observation gap and an out-of-stock period at a.test, the same product at
// b.test, a stale shop, and a shop with prices in USD.
func newSeededFixture(t *testing.T) *fixture {
	f := newFixture(t, siteConfigTOML, nil)
	tub := newWheyProduct("tub", "Vanilla Whey Protein 1 kg", "30")
	tub.Variants[0].GTIN = "4006381333931"
	tub.Rating = &model.Rating{Value: 4.5, Count: new(1200)}
	sack := newWheyProduct("sack", "Plain Whey Protein 5 kg", "110")
	specialCharacters := storetest.NewProduct("a/b c?", `Shaker "<script>x</script>"`, "5")
	sack.Variants[0].CompareAtPrice = model.ParseAmount("220")

	for daysAgo := 45; daysAgo >= 0; daysAgo-- {
		tub.Variants[0].Stock = model.InStock
		if daysAgo >= 12 && daysAgo <= 14 {
			tub.Variants[0].Stock = model.OutOfStock
		}

		if daysAgo == 2 {
			tub.Variants[0].Price = model.ParseAmount("24")
		}

		isObservationGap := daysAgo >= 35 && daysAgo <= 39
		if !isObservationGap {
			storetest.SeedCrawl(t, f.Store, "a.test", fixedNow.Add(-time.Duration(daysAgo)*day), tub, sack, specialCharacters)
		}
	}

	tub.Variants[0].Price = model.ParseAmount("23")
	storetest.SeedCrawl(t, f.Store, "b.test", fixedNow, tub)
	storetest.SeedCrawl(t, f.Store, "stale.test", fixedNow.Add(-5*day), newWheyProduct("old", "Forgotten Whey Protein 1 kg", "9"))
	usdProduct := newWheyProduct("far", "Faraway Whey Protein 1 kg", "1234.5")
	usdProduct.Variants[0].Currency = "USD"
	storetest.SeedCrawl(t, f.Store, "us.test", fixedNow, usdProduct)

	_, err := f.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{
		{Name: "b.test", Collections: []string{"default", "markets"}},
		{Name: "us.test", Collections: []string{"default", "markets"}},
	})

	requireNoError(t, err)
	f.deriveAndIndex()

	return f
}

func TestTemplatesAndTranslations(t *testing.T) {
	requireNoError(t, httpx.ValidateFiles(os.DirFS(".")))
}

func TestOwnShippingCostAppliesWithoutConfiguredTerms(t *testing.T) {
	f := newFixture(t, siteConfigTOML, nil)

	rack := storetest.NewProduct("rack", "Squat Rack", "300")
	rack.Variants[0].ShippingCost = model.ParseAmount("29.90")
	storetest.SeedCrawl(t, f.Store, "b.test", fixedNow, rack, storetest.NewProduct("bench", "Flat Bench", "90"))
	f.deriveAndIndex()

	f.expectResponse("/search?q=rack", 200, `€29.90 shipping<`, `!free shipping`)
	f.expectResponse("/search?q=bench", 200, `Flat Bench`, `!free shipping`)
}

func TestDerivedCategoryIgnoresShopCategoryOfSameName(t *testing.T) {
	f := newFixture(t, siteConfigTOML, nil)

	powder := storetest.NewProduct("powder", "Creatine Monohydrate 500 g", "20")
	scoop := storetest.NewProduct("scoop", "Measuring Scoop", "2")
	scoop.Categories = []string{"Creatine", "Kitchen"}
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, powder, scoop)

	// This shop's only collection has no categories, but the main site also shows its products.
	_, err := f.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: "c.test", Collections: []string{"markets"}}})
	requireNoError(t, err)
	storetest.SeedCrawl(t, f.Store, "c.test", fixedNow, scoop)
	f.deriveAndIndex()

	f.expectResponse("/category/creatine?per=pack", 200, `Monohydrate`, `!Scoop`)
	f.expectResponse("/search?category=Creatine", 200, `Monohydrate`, `!Scoop`)
	f.expectResponse("/search?category=Kitchen", 200, `Scoop`)
	f.expectResponse("/search?q=creatine", 200, `Scoop`)
	f.expectResponse("/product/a.test/scoop", 200, `/category/Kitchen`, `!/category/creatine`)
}

func TestPageStatusAndContent(t *testing.T) {
	f := newSeededFixture(t)
	f.expectResponse("/", 200, `Real deals.*Vanilla.*−20%.*Best value`, `!Real deals.*5 kg.*Best value`)

	f.expectResponse("/search?q=vanila", 200, `read “vanila” as “vanilla”`, `unclaimed`, `noindex`, `4.5/5 \(1,200\)`, `!Last sentence`)
	f.expectResponse("/search?q=vanilla&shop=a.test", 200, `€4.90 shipping, free from €50<`, `rel="sponsored`, `affiliate link`)

	f.expectResponse("/search?q=vanilla+whey+zebra", 200, `No product has all`)
	f.expectResponse("/search?q=forgotten", 200, `out of date.*5 days ago`)
	f.expectResponse("/search?q=shaker", 200, `!<script>x`)
	f.expectResponse("/search?q=whey&sort=price", 200, `one currency at a time`, `€23.00.*€110.00`, `!€24.00`, `!Faraway`)
	f.expectResponse("/search?q=whey&sort=price&in=USD", 200, `\$1,234.50`, `!Vanilla`)
	f.expectResponse("/search?size=5000-g&min_price=200&max_price=99,50&currency=eur", 200, `1 product<`, `Plain Whey.*free shipping`)
	f.expectResponse("/de/search?q=faraway", 200, `1\.234,50 \$`, `gerade eben`)
	f.expectResponse("/search?min_price=1,0,0", 400, `min_price`)
	f.expectResponse("/search?sort=best", 400, `unit_price`)
	f.expectResponse("/category/whey", 200, `€22.00<small>/kg.*€23.00<small>/kg`, `!Forgotten`)
	f.expectResponse("/brand/ironbark?per=protein", 200, `€0.88<small>/30 g protein`)
	f.expectResponse("/brand/ironbark?per=pack", 200, `€23.00.*€110.00`, `!€24.00`)
	f.expectResponse("/brand/Nobody", 404)
	f.expectResponse("/calculator?q=whey&amount=25&per=protein", 200, `€22.00<small>/month.*lasts 150 days`)
	f.expectResponse("/calculator?item=a.test/tub/tub&amount=50", 200, `€34.50<small>.*€36.00<small>`)
	f.expectResponse("/calculator?q=whey&amount=NaN", 200, `aria-invalid`, `!/month`)

	f.expectResponse("/product/a.test/tub", 200, `A real drop: 20% below €30.00`, `class="gap"`, `<rect class="sold-out"`, `class="prior-low"`,
		`€23.00 at b.test`, `Protein</dt><dd>75 g`, `"price":"24.00","priceCurrency":"EUR"`, `!Last sentence`,
		`rel="canonical" href="https://all.example/en/p/ironbark-whey-protein/g1"`)

	f.expectResponse("/product/a.test/sack", 200, `shows 50% off, but`, `!real drop`)
	f.expectResponse("/product/stale.test/old", 200, `may have changed`, `!"offers"`)
	f.expectResponse("/product/a.test/a%2Fb%20c%3F", 200, `!<script>x`)
	f.expectResponse("/product/a.test/none", 404)
	f.expectResponse("/compare?item=a.test/tub/tub&item=a.test/sack/sack&item=a.test/none/none", 200,
		`€22.00/kg <span class="badge good">`, `no longer listed`)
	f.expectResponse("/compare?item=a.test/tub/tub&item=us.test/far/far&find=plain", 200,
		`different currencies`, `!>lowest<`, `Plain Whey`)
	f.expectResponse("/shop/a.test", 200, `3 products`, `Is it yours`, `1 Jun 2026, 12:00 UTC`)
	f.expectResponse("/legal/imprint", 200, `<strong>Ltd</strong>`, `!<script>alert`)
	f.expectResponse("/de/legal/imprint", 200, `Wren GmbH`, `>Impressum</a>`)
	f.expectResponse("/suggest?q=whey+van", 200, `^\["whey vanilla"\]`)
	f.expectResponse("/robots.txt", 200, `Disallow: /de/search`, `Sitemap: https://all.example/sitemap.xml`)
	f.expectResponse("/sitemap-shop.xml?name=a.test&part=2", 404)
}

func TestConvertedAmountsAreLabeled(t *testing.T) {
	rates := filepath.Join(t.TempDir(), "eurofxref.csv")
	requireNoError(t, os.WriteFile(rates, []byte("Date, USD, \n01 June 2026, 1.25, \n"), 0o600))
	f := newFixture(t, fmt.Sprintf("[web]\nrates = %q", rates), nil)
	usdProduct := newWheyProduct("far", "Faraway Whey 2 kg", "50")
	usdProduct.Variants[0].Currency = "USD"
	storetest.SeedCrawl(t, f.Store, "us.test", fixedNow, usdProduct)
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, newWheyProduct("near", "Nearby Whey 2 kg", "45"))
	f.deriveAndIndex()
	f.expectResponse("/search?sort=price", 200, `\$50.00.*≈ €40.00, converted.*€45.00`, `!one currency at a time`)
	f.expectResponse("/brand/ironbark", 200, `\$25.00<small>/kg.*≈ €20.00/kg, converted.*€22.50<small>`)
	f.expectResponse("/calculator?q=whey&amount=20", 200, `\$15.00<small>/month.*≈ €12.00/month, converted.*€13.50<small>`)
}

func TestSiteIsScopedToCollectionAndSelectedMarket(t *testing.T) {
	f := newSeededFixture(t)
	f.expectResponse("https://markets.example/product/a.test/tub", 404)
	f.expectResponse("https://markets.example/product/b.test/tub", 200, `!a\.test`)
	f.expectResponse("https://markets.example/search", 200, `Vanilla`, `!Faraway`)
	f.expectResponse("https://markets.example/search?market=all", 200, `Vanilla`, `Faraway`)
	response := f.sendGet("https://markets.example/?market=US").Result()
	defer response.Body.Close()

	body := f.sendGet("https://markets.example/search", response.Cookies()...).Body.String()
	if !strings.Contains(body, "Faraway") || strings.Contains(body, "Vanilla") {
		t.Error("the market cookie did not restrict the results to US")
	}
}

func TestSitemapEntriesAndInternalLinksResolve(t *testing.T) {
	f := newSeededFixture(t)
	links := regexp.MustCompile(`<loc>https://all.example(/sitemap[^<]*|/tr/[^<]*)</loc>|<a [^>]*href="(/tr/[^"#]*)`)
	depths := map[string]int{"/sitemap.xml": 0}
	queue := []string{"/sitemap.xml"}

	for ; len(queue) > 0; queue = queue[1:] {
		response := f.sendGet(queue[0])
		if response.Code != http.StatusOK {
			t.Errorf("%s: got status %d, expected 200", queue[0], response.Code)
		}

		for _, link := range links.FindAllStringSubmatch(response.Body.String(), -1) {
			next := html.UnescapeString(link[1] + link[2])
			if depths[next] == 0 && next != "/tr/bot" && depths[queue[0]] < 3 {
				depths[next] = depths[queue[0]] + 1
				queue = append(queue, next)
			}
		}
	}

	if depths["/tr/p/shaker-script-x-script/g3"] != 2 || depths["/tr/category/whey"] != 2 {
		t.Error("the sitemaps lack a product or a category")
	}
}

func TestPagesRenderWithEmptyCatalog(t *testing.T) {
	f := newFixture(t, "", nil)
	for page := range strings.FieldsSeq("/ /search /deals /categories /shops /calculator /compare /about /sitemap.xml /sitemap-pages.xml") {
		f.expectResponse(page, 200)
	}
}
