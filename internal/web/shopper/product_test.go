package shopper_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const (
	// groupPath has the number of the first product, which must be that of the first shop by name.
	groupPath       = "/p/ironbark-storm-whey/g1"
	groupConfigTOML = `
public_url = "https://all.example"
[[collection]]
name = "default"
category_sets = ["supplements"]
[[collection]]
name = "markets"
host = "markets.example"
markets = ["DE", "US"]
[[collection]]
name = "terse"
listing = "brief"
[shop."a.test"]
shipping = 4.90
free_shipping_from = 50
[shop."b.test"]
shipping = 0
[shop."gone.test"]
shipping = 0
`
)

// newStormWhey takes variants as "SIZE / FLAVOR = PRICE". A variant's ID is its name without spaces and the slash.
func newStormWhey(variants ...string) model.Product {
	product := newWheyProduct("storm", "Storm Whey", "1")
	product.Options = []string{"Size", "Flavor"}
	product.Variants = nil

	for _, variant := range variants {
		name, price, _ := strings.Cut(variant, " = ")
		product.Variants = append(product.Variants, model.Variant{
			ID:         strings.NewReplacer(" ", "", "/", "").Replace(name),
			Name:       name,
			PriceState: model.NewPriceState(model.ParseAmount(price), model.Amount{}, "EUR", model.InStock),
		})
	}

	return product
}

// newGroupFixture stores 1 kg of vanilla in shops with paid, free and unknown shipping, and in shops where it is sold
// out, stale, in USD or a brief listing.
func newGroupFixture(t *testing.T) *fixture {
	f := newFixture(t, groupConfigTOML, nil)

	soldOut := newStormWhey("1 kg / Vanilla = 20")
	soldOut.Variants[0].Stock = model.OutOfStock
	inDollars := newStormWhey("1 kg / Vanilla = 21")
	inDollars.Variants[0].Currency = "USD"

	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow,
		newStormWhey("500 g / Vanilla = 19", "1 kg / Vanilla = 30", "1 kg / Chocolate = 31", "2.5 kg / Chocolate = 60", "2.5 kg / Banana = 62"))
	storetest.SeedCrawl(t, f.Store, "b.test", fixedNow, newStormWhey("1 kg / Vanilla = 33", "2.5 kg / Chocolate = 65"))
	storetest.SeedCrawl(t, f.Store, "c.test", fixedNow, newStormWhey("1 kg / Vanilla = 25"))
	storetest.SeedCrawl(t, f.Store, "gone.test", fixedNow, soldOut)
	storetest.SeedCrawl(t, f.Store, "stale.test", fixedNow.Add(-5*day), newStormWhey("1 kg / Vanilla = 22"))
	storetest.SeedCrawl(t, f.Store, "us.test", fixedNow, inDollars)
	storetest.SeedCrawl(t, f.Store, "terse.test", fixedNow, newStormWhey("1 kg / Vanilla = 23", "1 kg / Mango = 24"))

	_, err := f.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{
		{Name: "b.test", Collections: []string{"markets"}},
		{Name: "c.test", Collections: []string{"markets"}},
		{Name: "us.test", Collections: []string{"markets"}},
		{Name: "terse.test", Collections: []string{"terse"}},
	})

	requireNoError(t, err)
	f.deriveAndIndex()

	return f
}

// findAll returns the first group of each match of pattern in the body of target.
func (f *fixture) findAll(target, pattern string) []string {
	body := strings.ReplaceAll(f.sendGet(target).Body.String(), "\u00a0", " ")

	var groups []string
	for _, match := range regexp.MustCompile("(?s)"+pattern).FindAllStringSubmatch(body, -1) {
		groups = append(groups, html.UnescapeString(match[1]))
	}

	return groups
}

func (f *fixture) expectAll(target, pattern string, expected ...string) {
	f.t.Helper()

	if got := f.findAll(target, pattern); !slices.Equal(got, expected) {
		f.t.Errorf("%s: %s matches %q, expected %q", target, pattern, got, expected)
	}
}

const (
	sellerPattern = `class="offer-seller".*?href="/en/shop/([^"]+)"`
	choicePattern = `<strong dir="auto">(.*?)</strong>`
)

func TestOffersAscendByPriceWithShipping(t *testing.T) {
	f := newGroupFixture(t)

	f.expectAll(groupPath, sellerPattern, "b.test", "a.test", "c.test", "gone.test", "stale.test", "us.test")
	f.expectResponse(groupPath, http.StatusOK, `<h1[^>]*>Storm Whey</h1>`, `from €25.00 in 3 shops`,
		`€34.90 <small>with shipping.{0,40}€30.00 &#43; €4.90 shipping, free from €50`, `€25.00</p>\s*<p>shipping cost unknown</p>`,
		`Cheaper before shipping: €25.00 at c.test`, `Offers in USD</h3>.*\$21.00`, `!terse\.test|Mango|Last sentence`)

	f.expectResponse("/product/a.test/storm?variant=1kgVanilla", http.StatusOK, `Better offer: €33.00 with shipping at b.test`,
		`rel="canonical" href="https://all.example/en`+groupPath+`"`, `class="requested".{0,120}a\.test`)
	f.expectResponse("/product/a.test/storm?variant=2.5kgChocolate", http.StatusOK, `free shipping \(orders from €50.00\)`)
}

func TestChoicesKeepOtherSelection(t *testing.T) {
	f := newGroupFixture(t)

	f.expectAll(groupPath, choicePattern, "500 g", "1 kg", "2.5 kg · Chocolate", "Vanilla", "Chocolate", "Banana · 2.5 kg")
	f.expectAll(groupPath, `</strong> <span>(.*?)</span>`, "€19.00", "from €25.00", "from €60.00", "from €25.00", "€31.00", "€62.00")
	f.expectResponse(groupPath, http.StatusOK, `€24.00/kg</small> <span class="badge good">lowest unit price`)

	chocolatePath := f.findAll(groupPath, `<li><a href="([^"]+)"[^>]*>\s*<strong dir="auto">Chocolate<`)[0]
	f.expectAll(chocolatePath, choicePattern, "500 g · Vanilla", "1 kg", "2.5 kg", "Vanilla", "Chocolate", "Banana · 2.5 kg")
	f.expectResponse(chocolatePath, http.StatusOK, `1 kg, Chocolate</p>`, `€35.90`, `!no longer listed`)

	for _, item := range []string{"m0", "a.test/storm/none", "%00"} {
		f.expectResponse(groupPath+"?item="+item, http.StatusOK, `no longer listed`, `1 kg, Vanilla</p>`)
	}
}

func TestProductPageShowsOneMarketAndCurrency(t *testing.T) {
	f := newGroupFixture(t)
	const siteURL = "https://markets.example"

	f.expectResponse(siteURL+groupPath, http.StatusOK, `€33.00`, `!\$|a\.test|another market`)
	f.expectResponse(siteURL+groupPath+"?market=US", http.StatusOK, `\$21.00`, `!€`, `canonical" href="[^"]*g1\?market=US"`)
	f.expectResponse(siteURL+"/product/us.test/storm", http.StatusOK, `your market \(DE\)`, `\$21.00`, `!€`)

	f.expectAll(groupPath+"?currency=USD", sellerPattern, "us.test", "b.test", "a.test", "c.test", "gone.test", "stale.test")
	f.expectAll(groupPath+"?currency=USD", choicePattern)
}

func TestBriefListingStaysOutOfGroup(t *testing.T) {
	f := newGroupFixture(t)

	f.expectResponse("/product/terse.test/storm", http.StatusOK, `€23.00`, `€24.00`, `unclaimed`, `/go/terse.test`,
		`canonical" href="[^"]*/product/terse.test/storm"`, `!Ironbark|/kg|id="history"|Nutrition per|a\.test`)
}

func TestOldGroupPathsRedirect(t *testing.T) {
	f := newGroupFixture(t)
	storetest.SeedCrawl(t, f.Store, "d.test", fixedNow, newWheyProduct("other", "Thunder Blend 1 kg", "29"))
	f.deriveAndIndex()

	mergedPath := f.findAll("/product/d.test/other", `canonical" href="https://all.example/en([^"]+)"`)[0]
	f.expectResponse(mergedPath, http.StatusOK, `Thunder Blend`)

	offers := []model.ProductKey{{Shop: "c.test", Product: "storm", Variant: "1kgVanilla"}, {Shop: "d.test", Product: "other"}}
	requireNoError(t, f.Joins.JoinItems(t.Context(), offers))
	f.deriveAndIndex()

	for target, expected := range map[string]string{
		"/de/p/old-title/g1?days=30": "/de" + groupPath + "?days=30",
		mergedPath:                   groupPath,
	} {
		response := f.sendGet(target)
		if location := response.Header().Get("Location"); response.Code != http.StatusMovedPermanently || location != expected {
			t.Errorf("%s: got status %d to %q, expected 301 to %q", target, response.Code, location, expected)
		}
	}

	f.expectResponse(groupPath, http.StatusOK, `from €25.00 in 4 shops`)
	f.expectResponse("/p/storm-whey/g999", http.StatusNotFound)
}

func TestSitemapsListEachGroupOnce(t *testing.T) {
	f := newGroupFixture(t)

	// The group's first product is not on the second site.
	for siteURL, expected := range map[string][]string{
		"https://all.example":     {groupPath, "/product/terse.test/storm"},
		"https://markets.example": {groupPath},
	} {
		var paths []string
		for _, sitemapURL := range f.findAll(siteURL+"/sitemap.xml", `<loc>([^<]*sitemap-shop[^<]*)`) {
			paths = append(paths, f.findAll(sitemapURL, `/en(/p(?:roduct)?/[^<]*)`)...)
		}

		if !slices.Equal(paths, expected) {
			t.Errorf("%s: got %q, expected %q", siteURL, paths, expected)
		}
	}
}

func TestMarkupHasOnlyBuyableOffers(t *testing.T) {
	f := newGroupFixture(t)
	scripts := f.findAll(groupPath, `application/ld\+json">(.*?)</script>`)

	var group struct {
		ProductGroupID string
		VariesBy       []string
		HasVariant     []struct{ Offers map[string]any }
	}

	requireNoError(t, json.Unmarshal([]byte(scripts[0]), &group))

	offers := group.HasVariant[0].Offers
	got := fmt.Sprintln(group.ProductGroupID, group.VariesBy, len(group.HasVariant),
		offers["@type"], offers["lowPrice"], offers["highPrice"], offers["priceCurrency"], offers["offerCount"])

	if expected := "g1 [https://schema.org/size flavor] 5 AggregateOffer 25.00 33.00 EUR 3\n"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}

	f.expectAll(groupPath, `"ListItem","position":\d,"name":"(.*?)"`, "Shopwren", "Protein powder", "Ironbark", "Storm Whey")
}

func TestChartShowsLowestObservedPrice(t *testing.T) {
	f := newFixture(t, groupConfigTOML, nil)
	f.clock = time.Date(2027, time.January, 20, 12, 0, 0, 0, time.UTC)

	// The cheaper shop is sold out from 5 to 8 January and not observed from 10 to 14. Neither is from 27 to 30 December.
	for daysAgo := 30; daysAgo >= 0; daysAgo-- {
		if daysAgo >= 21 && daysAgo <= 24 {
			continue
		}

		crawledAt := f.clock.AddDate(0, 0, -daysAgo)

		cheaper := newStormWhey("1 kg / Vanilla = 30")
		if daysAgo >= 12 && daysAgo <= 15 {
			cheaper.Variants[0].Stock = model.OutOfStock
		}

		if daysAgo < 6 || daysAgo > 10 {
			storetest.SeedCrawl(t, f.Store, "a.test", crawledAt.Add(-time.Hour), cheaper)
		}

		storetest.SeedCrawl(t, f.Store, "b.test", crawledAt, newStormWhey("1 kg / Vanilla = 33"))
	}

	f.deriveAndIndex()

	f.expectAll(groupPath, `<title>(€.*?)</title>`,
		"€30.00, 21 Dec 2026 – 26 Dec 2026", "€33.00, 26 Dec 2026 – 26 Dec 2026", "€30.00, 31 Dec 2026 – 5 Jan 2027", "€33.00, 5 Jan 2027 – 9 Jan 2027",
		"€30.00, 9 Jan 2027 – 9 Jan 2027", "€33.00, 9 Jan 2027 – 15 Jan 2027", "€30.00, 15 Jan 2027 – 20 Jan 2027")

	f.expectAll(groupPath, `<rect class="(gap|sold-out)"`, "gap")
	f.expectAll(groupPath, `<tspan[^>]*> (\d+)`, "2026", "2026", "2027", "2027")
	f.expectAll(groupPath, `legend-series[^>]*>(.*?)<`)

	f.expectAll(groupPath+"?line=b.test&line=other.test", `<title>(\w+\.test.*?)</title>`,
		"b.test: €33.00, 21 Dec 2026 – 26 Dec 2026", "b.test: €33.00, 31 Dec 2026 – 20 Jan 2027")
}

func TestLongOfferListIsShortenedUntilRequested(t *testing.T) {
	f := newFixture(t, "", nil)
	for number := range 22 {
		storetest.SeedCrawl(t, f.Store, fmt.Sprintf("shop%d.test", number), fixedNow, newStormWhey(fmt.Sprintf("1 kg / Vanilla = %d", 30+number)))
	}

	f.deriveAndIndex()

	allOffersPath := f.findAll(groupPath, `href="([^"#]*offers=all)`)[0]
	for target, expected := range map[string]int{groupPath: 20, "/product/shop21.test/storm": 21, allOffersPath: 22} {
		if got := len(f.findAll(target, sellerPattern)); got != expected {
			t.Errorf("%s: got %d offers, expected %d", target, got, expected)
		}
	}
}

func TestOnlyClaimedShopDescribesItem(t *testing.T) {
	f := newGroupFixture(t)
	ownertest.ClaimDomain(t, f.Store, "c.test")
	f.deriveAndIndex()

	f.expectResponse(groupPath, http.StatusOK, `c\.test</a> <span[^>]*>claimed by its owner`, `In the words of c\.test.*Last sentence`)
	f.expectResponse("/product/a.test/storm?variant=1kgChocolate", http.StatusOK, `unclaimed`, `!Last sentence`)
}

func TestItemIncludesOfferOfOtherGroup(t *testing.T) {
	f := newFixture(t, "", nil)

	whey := newStormWhey("1 kg / Vanilla = 30")
	whey.Variants[0].GTIN = "4006381333931"
	assortment := newStormWhey("1 kg / Vanilla = 28", "3 kg / Lime = 70")
	assortment.Title = "Clearance Tubs"
	assortment.Variants[0].Name = "Storm Whey 1 kg / Vanilla"
	assortment.Variants[0].GTIN = whey.Variants[0].GTIN

	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, whey)
	f.deriveAndIndex()

	other := newStormWhey("3 kg / Lime = 72", "5 kg / Lime = 99")
	other.Title = assortment.Title
	assortment.Variants = append(assortment.Variants, other.Variants[1])
	storetest.SeedCrawl(t, f.Store, "b.test", fixedNow, other)
	f.deriveAndIndex()

	storetest.SeedCrawl(t, f.Store, "c.test", fixedNow, assortment)
	f.deriveAndIndex()

	f.expectAll(groupPath, sellerPattern, "c.test", "a.test")
	f.expectAll("/api/v1/product-groups/g1", `"variant_id":"(\w+)"`, "1kgVanilla", "1kgVanilla")

	// The markup of an item does not depend on the selected one.
	assortmentPath := f.findAll("/product/b.test/storm", `canonical" href="[^"]*(/p/[^"]+)"`)[0]
	for _, target := range []string{assortmentPath, assortmentPath + "?item=c.test/storm/1kgVanilla"} {
		f.expectAll(target, `"offerCount":(\d+)`, "2", "2", "2")
	}
}
