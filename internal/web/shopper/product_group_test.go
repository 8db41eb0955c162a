package shopper_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const otherItemPattern = `class="other-item"><a [^>]*>(.*?)</a>`

func TestPageAccountsForEveryShopOfGroup(t *testing.T) {
	f := newFixture(t, "", nil)

	soldOut := newStormWhey("1 kg / Mango = 20", "5 kg / Mango = 110")
	soldOut.Variants[0].Stock = model.OutOfStock

	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, newStormWhey("1 kg / Vanilla = 30"))
	storetest.SeedCrawl(t, f.Store, "b.test", fixedNow, newStormWhey("250 g / Vanilla = 9", "2 kg / Banana = 50", "2 kg / Vanilla = 55"))
	storetest.SeedCrawl(t, f.Store, "c.test", fixedNow, newStormWhey("1 kg / Chocolate = 33", "1 kg / Banana = 32", "2 kg / Vanilla = 56"))
	storetest.SeedCrawl(t, f.Store, "d.test", fixedNow, soldOut)
	f.deriveAndIndex()

	const target = "/product/a.test/storm"

	f.expectResponse("/search?q=storm", http.StatusOK, `in 4 shops`)
	f.expectResponse(target, http.StatusOK, `in 3 more shops`, `/go/b\.test`)
	f.expectAll(target, sellerPattern, "c.test", "b.test", "d.test")
	f.expectAll(target, otherItemPattern, "1 kg, Banana", "2 kg, Vanilla", "5 kg, Mango")
	f.expectAll(target, `<small>(\d) shops?</small>`, "1", "1", "2", "1", "1", "1", "1", "1")

	otherItemPath := f.findAll(target, `class="other-item"><a href="([^"]+)"`)[1]
	f.expectAll(otherItemPath, sellerPattern, "b.test", "c.test", "a.test", "d.test")
}

func TestLongListOfOtherShopsIsShortenedUntilRequested(t *testing.T) {
	f := newFixture(t, "", nil)
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, newStormWhey("2 kg / Vanilla = 55"))

	for number := range 21 {
		storetest.SeedCrawl(t, f.Store, fmt.Sprintf("shop%d.test", number), fixedNow, newStormWhey("1 kg / Vanilla = 30"))
	}

	f.deriveAndIndex()

	allOffersPath := f.findAll("/product/a.test/storm", `href="([^"#]*offers=all)#other-shops`)[0]
	for target, expected := range map[string]int{"/product/a.test/storm": 20, allOffersPath: 21} {
		if got := len(f.findAll(target, otherItemPattern)); got != expected {
			t.Errorf("%s: got %d other shops, expected %d", target, got, expected)
		}
	}
}

func TestDelistedProductShowsOtherShops(t *testing.T) {
	f := newFixture(t, groupConfigTOML, nil)
	shopNames := []string{"b.test", "hidden.test", "optout.test", "terse.test"}
	shaker := storetest.NewProduct("shaker", "Steel Shaker", "5")

	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, newStormWhey("1 kg / Vanilla = 30", "2 kg / Banana = 55"))
	for _, shopName := range shopNames {
		storetest.SeedCrawl(t, f.Store, shopName, fixedNow, newStormWhey("2 kg / Banana = 57"), shaker, storetest.NewProduct("own", "Towel", "7"))
	}

	_, err := f.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: "terse.test", Collections: []string{"terse"}}})
	requireNoError(t, err)
	f.deriveAndIndex()

	_, err = f.Corrections.Set(t.Context(), model.ProductKey{Shop: "hidden.test", Product: "storm"}, model.HiddenField, "yes")
	requireNoError(t, err)
	f.deriveAndIndex()

	for _, shopName := range shopNames {
		storetest.SeedCrawl(t, f.Store, shopName, fixedNow.Add(time.Minute), shaker)
	}

	requireNoError(t, f.Store.Ownership.SaveOptOut(t.Context(), "optout.test", false))

	// The first iteration precedes the matching pass.
	for range 2 {
		for _, target := range []string{"/product/b.test/storm", "/product/b.test/storm?variant=2kgBanana"} {
			f.expectResponse(target, http.StatusOK, `offer from your link is no longer listed`, `2.kg, Banana</p>`, `€55.00`, `!€57`,
				`canonical" href="[^"]*`+groupPath+`"`)
		}

		for _, key := range []string{"hidden.test/storm", "optout.test/storm", "terse.test/storm", "b.test/own", "b.test/none"} {
			f.expectResponse("/product/"+key, http.StatusNotFound, `!Storm`)
		}

		f.deriveAndIndex()
	}
}

func TestUnitsAndLinksFollowShownMarket(t *testing.T) {
	f := newFixture(t, "[[collection]]\nname = 'default'\nmarkets = ['DE', 'US']\ncategory_sets = ['supplements']", nil)

	currencyByShop := map[string]model.Currency{"uk.test": "GBP", "us.test": "USD"}
	for _, shopName := range slices.Sorted(maps.Keys(currencyByShop)) {
		product := newStormWhey("2 lb / Vanilla = 30", "5 lb / Vanilla = 60")
		for i := range product.Variants {
			product.Variants[i].Currency = currencyByShop[shopName]
		}

		storetest.SeedCrawl(t, f.Store, shopName, fixedNow, product)
	}

	f.deriveAndIndex()

	f.expectResponse("/product/us.test/storm", http.StatusOK, `your market \(DE\)`, `\$15.00/lb`, `!/kg`,
		`watchlist/add">(<input[^>]*>|\s)*<input type="hidden" name="market" value="US"`, `/shop/us\.test\?market=US`)

	for _, target := range []string{"/product/us.test/storm", "/product/uk.test/storm", groupPath + "?market=US"} {
		paths := f.findAll(target, `href="(/en/(?:brand|category)/[^"]+)"`)
		if len(paths) < 2 {
			t.Errorf("%s: got the links %q, expected a brand and a category", target, paths)
		}

		for _, path := range paths {
			f.expectResponse(path, http.StatusOK, `Storm Whey`)
		}
	}
}

func TestProductOfFurtherMarketHasPage(t *testing.T) {
	f := newFixture(t, "[[collection]]\nname = 'default'\nmarkets = ['DE', 'US']", nil)

	exported := newStormWhey("2 lb / Vanilla = 30")
	exported.Variants[0].Currency = "USD"

	storetest.SeedMarketCrawl(t, f.Store, "a.test", "DE", fixedNow, storetest.NewProduct("shaker", "Steel Shaker", "5"))
	storetest.SeedMarketCrawl(t, f.Store, "a.test", "US", fixedNow, exported)
	f.deriveAndIndex()

	f.expectResponse("/product/a.test/storm", http.StatusOK, `your market \(DE\)`, `\$15.00/lb`, `!no longer listed`)
}

func TestGroupIsNamedByVisibleProduct(t *testing.T) {
	f := newFixture(t, groupConfigTOML, nil)

	for i, title := range []string{"Storm Whey Protein Powder", "Storm Whey", "Storm Whey Protein"} {
		product := newStormWhey(fmt.Sprintf("1 kg / Vanilla = %d", 30+i))
		product.Title = title
		product.Variants[0].GTIN = "4006381333931"

		storetest.SeedCrawl(t, f.Store, []string{"a.test", "short.test", "c.test"}[i], fixedNow, product)
	}

	_, err := f.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{
		{Name: "a.test", Collections: []string{"markets"}},
		{Name: "c.test", Collections: []string{"markets"}},
	})

	requireNoError(t, err)
	f.deriveAndIndex()

	expectName := func(siteURL, title, slug string) {
		t.Helper()

		path := "/p/" + slug + "/g1"
		f.expectResponse(siteURL+"/search?q=storm&sort=price", http.StatusOK, `<h3><a href="/en`+path+`\?[^>]*>Ironbark `+title+`</a>`)
		f.expectResponse(siteURL+path, http.StatusOK, `<h1[^>]*>`+title+`</h1>`)
		f.expectResponse(siteURL+"/api/v1/product-groups/g1", http.StatusOK, `"title":"`+title+`","brand":"Ironbark","page_url":"[^"]*`+path)
	}

	expectName("https://all.example", "Storm Whey", "ironbark-storm-whey")
	expectName("https://markets.example", "Storm Whey Protein", "ironbark-storm-whey-protein")

	// No matching pass follows the opt-out.
	requireNoError(t, f.Store.Ownership.SaveOptOut(t.Context(), "short.test", false))
	expectName("https://all.example", "Storm Whey Protein", "ironbark-storm-whey-protein")
}

func TestIdenticallyNamedVariantsHaveDifferentLabels(t *testing.T) {
	f := newFixture(t, "", nil)

	product := newStormWhey("1 kg / Vanilla = 30", "1 kg / Vanilla = 32", "1 kg / Banana = 31")
	product.Variants[1].ID = "second"

	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, product)
	f.deriveAndIndex()

	f.expectAll("/product/a.test/storm", choicePattern, "1 kg / Vanilla (1)", "1 kg / Vanilla (2)", "Banana")
}

func TestComparisonShowsCouponWithoutTerms(t *testing.T) {
	f := newFixture(t, "[[shop.'a.test'.coupon]]\ncode = 'TEN'\npercent = 10\nends = 2099-01-01\ncondition = 'New customers'", nil)
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, newStormWhey("1 kg / Vanilla = 30"))
	f.deriveAndIndex()

	f.expectResponse("/compare?item=a.test/storm/1kgVanilla", http.StatusOK, `/shop/a\.test#coupons"><strong>[^<]+</strong>.*>TEN<`, `!New customers`)
}

func TestCouponPriceDoesNotRepeatLabelOfCode(t *testing.T) {
	f := newFixture(t, "[[shop.'a.test'.coupon]]\ncode = 'TEN'\npercent = 10\nends = 2099-01-01", nil)
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, newStormWhey("1 kg / Vanilla = 30"))
	f.deriveAndIndex()

	for _, language := range []string{"en", "de", "tr", "fr", "es", "it", "nl"} {
		target := "/" + language + "/product/a.test/storm"
		label := f.findAll(target, `class="visually-hidden">([^<]+) </span><code`)[0]

		f.expectResponse(target, http.StatusOK, `!(?i)`+label+`</strong>`)
	}
}
