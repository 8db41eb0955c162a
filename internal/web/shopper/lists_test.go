package shopper_test

import (
	"html"
	"net/http"
	"regexp"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const listConfigTOML = `
public_url = "https://all.example"
[[collection]]
name = "default"
languages = ["en", "de"]
category_sets = ["supplements"]
[[brand]]
name = "Möller & Söhne"
aliases = ["MuS"]
[shop."a.test"]
shipping = 9
[shop."b.test"]
shipping = 1
`

func newBrandedProduct(id, brand, title, price string) model.Product {
	product := storetest.NewProduct(id, title, price)
	product.Brand = brand

	return product
}

// newListFixture stores one whey in three shops. c.test is the cheapest, but its shipping is unknown.
func newListFixture(t *testing.T) *fixture {
	f := newFixture(t, listConfigTOML, nil)
	newWhey := func(brand, price string) model.Product {
		return newBrandedProduct("whey", brand, "Summit Whey Protein Vanilla 1 kg", price)
	}

	soldOut := newBrandedProduct("collagen", "Ironbark", "Marine Collagen 300 g", "19")
	soldOut.Variants[0].Stock = model.OutOfStock

	shaker := newBrandedProduct("shaker", "Ironbark", "Steel Shaker", "8")
	shaker.Categories = []string{"Kitchen", "SHOPSTORM_HIDDEN_PRODUCT"}

	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, newWhey("Möller & Söhne", "30"), soldOut, shaker,
		newBrandedProduct("cocoa", "Ironbark", "Ridge Whey Protein Chocolate 1 kg", "31"),
		newBrandedProduct("sample", "Ironbark", "Trail Whey Protein", "33"),
		newBrandedProduct("surge", "Ironbark", "Surge Pre-Workout 300 g, 30 servings", "30"),
		newBrandedProduct("bulk", "Ironbark", "Boulder Pre-Workout 600 g, 20 servings", "30"))

	storetest.SeedCrawl(t, f.Store, "b.test", fixedNow, newWhey("MÖLLER & SÖHNE", "34"))
	storetest.SeedCrawl(t, f.Store, "c.test", fixedNow, newWhey("MuS", "28"),
		newBrandedProduct("plain", "Ironbark", "Valley Whey Protein Banana 1 kg", "10"))
	f.deriveAndIndex()

	return f
}

func TestSearchListsAProductGroupOnce(t *testing.T) {
	f := newListFixture(t)
	f.expectResponse("/search?q=summit", 200, `1 product<`, `from</small> €28.00`, `in 3 shops`, `href="/en/p/[a-z-]*summit-whey-protein/`,
		`1 kg</span><span>Vanilla`, `shipping may be extra`, `!€30.00`)
	f.expectResponse("/search?q=ridge", 200, `!from</small>`, `!in 1 shops`)
	f.expectResponse("/shop/a.test?q=summit", 200, `Summit Whey Protein Vanilla 1 kg.*€30.00`, `!in 3 shops`)
}

func TestOrderWithShippingPutsUnknownShippingLast(t *testing.T) {
	f := newListFixture(t)
	f.expectResponse("/search?q=whey&sort=total_price", 200, `€35.00.*€34.00 &#43; €1.00 shipping.*€40.00.*€42.00.*Valley.*€10.00.*may be extra`)
	f.expectResponse("/category/whey", 200, `€10.00<small>/kg.*€28.00<small>/kg.*€31.00<small>/kg`)
	f.expectResponse("/category/whey?shipping=true", 200, `€35.00<small>/kg.*€40.00<small>/kg.*€10.00<small>/kg.*may be extra`)
}

func TestComparisonNamesLowestTotalOnlyIfAllAreKnown(t *testing.T) {
	f := newListFixture(t)
	known := "/compare?item=a.test/whey/whey&item=b.test/whey/whey"

	f.expectResponse(known, 200, `€39.00</td><td>€35.00 <span class="badge good">`)
	f.expectResponse(known+"&item=c.test/whey/whey", 200, `€39.00</td><td>€35.00</td><td>–`)
}

func TestCalculatorTakesOuncesAndRefusesUnknownUnits(t *testing.T) {
	f := newFixture(t, "[[collection]]\nname = 'default'\nmarkets = ['US', 'DE']", nil)
	beans := storetest.NewProduct("beans", "House Coffee 12 oz", "12")
	beans.Variants[0].Currency = "USD"
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, beans)
	f.deriveAndIndex()

	f.expectResponse("/calculator?q=coffee&amount=1&per=oz", 200, `\$30.0\d<small>/month.*lasts 12 days`)
	f.expectResponse("/calculator?q=coffee&amount=1&per=cup", 200, `Choose one of the units`, `!/month`)
	f.expectResponse("/calculator", 200, `value="oz"`)
	f.expectResponse("/calculator?market=DE", 200, `!value="oz"`)
}

func TestBrandOfAnotherMarketLinksToThatMarket(t *testing.T) {
	f := newSeededFixture(t)
	onlyInUS := newBrandedProduct("far", "Prairie", "Faraway Whey Protein 1 kg", "20")
	onlyInUS.Variants[0].Currency = "USD"
	storetest.SeedCrawl(t, f.Store, "us.test", fixedNow, onlyInUS)
	f.deriveAndIndex()

	f.expectResponse("https://markets.example/brand/prairie", 200, `shops of another do`, `market=US"><span>US</span> <small>1<`, `noindex`)
}

func TestBriefListingsOfferNoOrderWithShipping(t *testing.T) {
	f := newFixture(t, "[[collection]]\nname = 'default'\nlisting = 'brief'\ncategory_sets = ['supplements']\n[shop.'a.test']\nshipping = 2", nil)
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, storetest.NewProduct("whey", "Ridge Whey Protein 1 kg", "31"))
	f.deriveAndIndex()

	f.expectResponse("/search", 200, `Ridge`, `!sort=total_price`)
	f.expectResponse("/category/whey", 200, `Ridge`, `!shipping=true`)
}

func TestPreWorkoutIsRankedByServing(t *testing.T) {
	f := newListFixture(t)
	f.expectResponse("/category/pre-workout", 200, `Surge.*€1.00<small>/serving.*Boulder.*€1.50<small>/serving`)
	f.expectResponse("/category/pre-workout?per=g", 200, `Boulder.*€50.00<small>/kg.*Surge`)
	f.expectResponse("/calculator?category=pre-workout&per=serving&amount=2", 200, `€60.00<small>/month.*lasts 15 days`)
}

func TestFiltersShowNamesAndCurrencies(t *testing.T) {
	f := newListFixture(t)

	shop, err := f.Store.Catalog.GetShop(t.Context(), "b.test")
	requireNoError(t, err)

	shop.Title = "Bulk Barn"
	commit := catalogstore.CrawlCommit{ShopID: shop.ID, MarketID: shop.MarketID, CrawlState: shop.CrawlState}
	requireNoError(t, f.Store.Catalog.CommitCrawl(t.Context(), db.Lease{}, commit))

	f.expectResponse("/search", 200, `shop=b.test"><span>Bulk Barn`)
	f.expectResponse("/search?shop=b.test", 200, `filter </span>Bulk Barn</a>`)
	f.expectResponse("/de/category/whey", 200, `flavor=chocolate"><span>Schokolade`)
	f.expectResponse("/category/whey?flavor=chocolate", 200, `1 product<`, `Ridge`, `!Summit`)
	f.expectResponse("/search?max_price=20", 200, `up to €20</a>`)
}

func TestBrandHasOneCanonicalPage(t *testing.T) {
	f := newListFixture(t)

	for target, expected := range map[string]string{
		"/en/brand/M%C3%B6ller%20&%20S%C3%B6hne": "/en/brand/moller-sohne",
		"/de/brand/MuS?per=pack":                 "/de/brand/moller-sohne?per=pack",
		"/en/brand/IRONBARK/Whey":                "/en/brand/ironbark/whey",
		"/en/category/Pre-Workout":               "/en/category/pre-workout",
	} {
		response := f.sendGet(target)
		if location := response.Header().Get("Location"); response.Code != http.StatusMovedPermanently || location != expected {
			t.Errorf("%s: got status %d and location %q, expected 301 and %q", target, response.Code, location, expected)
		}
	}

	f.expectResponse("/brand/moller-sohne", 200, `<h1>Möller &amp; Söhne`, `in 3 shops`, `"BreadcrumbList"`)
	f.expectResponse("/brand/ironbark/whey", 200, `<h1>Whey by Ironbark`, `Ridge`, `!Summit`, `!Surge`)
	f.expectResponse("/brand/moller-sohne/collagen", 404)
	f.expectResponse("/brand/ironbark/Kitchen", 404)
	f.expectResponse("/brands", 200, `<h2>I</h2>.*Ironbark.*<h2>M</h2>.*Möller`, `!MuS`, `!MÖLLER`)
	f.expectResponse("/sitemap-brands.xml?category=whey", 200, `/de/brand/ironbark/whey<`, `!moller`)
}

func TestCategoriesPageOmitsShopsOwnCategories(t *testing.T) {
	f := newListFixture(t)
	f.expectResponse("/categories", 200, `Whey`, `!Kitchen`, `!(?i)shopstorm`)
	f.expectResponse("/search?q=ironbark", 200, `!category=Kitchen`, `!(?i)shopstorm`)
}

func TestEveryLinkWithACountLeadsToThatManyProducts(t *testing.T) {
	f := newListFixture(t)
	linkPattern := regexp.MustCompile(`<li><a href="([^"]+)"[^>]*><span>[^<]*</span> <small>(\d+)</small>`)

	for _, page := range []string{"/", "/categories", "/brands", "/category/whey", "/brand/ironbark", "/search"} {
		links := linkPattern.FindAllStringSubmatch(f.sendGet(page).Body.String(), -1)
		if len(links) == 0 {
			t.Errorf("%s has no link with a count", page)
		}

		for _, link := range links {
			f.expectResponse(html.UnescapeString(link[1]), 200, `<ol class="rows">`, `(>|Show all )`+link[2]+` products?<`)
		}
	}
}

func TestHomePageShowsFeaturedRankings(t *testing.T) {
	newListFixture(t).expectResponse("/", 200, `Best value: Protein powder.*Valley.*Best value: Pre-workout.*/serving`, `!Best value: Whey`)

	f := newFixture(t, "[[collection]]\nname = 'default'\ncategory_sets = ['supplements']\nfeatured_categories = ['Whey']", nil)
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, newBrandedProduct("whey", "Ironbark", "Ridge Whey Protein 1 kg", "31"))
	f.deriveAndIndex()
	f.expectResponse("/", 200, `Best value: Whey`, `!Best value: Protein powder`)
}
