package watchlist_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const (
	wheyKey   = "a.test/whey/whey"
	oatsKey   = "a.test/oats/oats"
	shakerKey = "a.test/a%2Fb%20c%3F/a%2Fb%20c%3F"
)

func TestTemplatesAndTranslations(t *testing.T) {
	storetest.RequireNoError(t, httpx.ValidateFiles(os.DirFS(".")))
}

func TestItemsAreAddedOnceAndEdited(t *testing.T) {
	f := newFixture(t, shopsTOML)
	f.crawlShop("a.test", newWhey("30"), newShaker("5"))
	f.crawlShop("b.test", newWhey("28"))

	v := f.newVisitor()
	if empty := v.getPage("/watchlist").expectText(200, "Nothing here yet"); len(empty.Cookies()) > 0 {
		t.Errorf("a GET without a list set the cookies %v", empty.Cookies())
	}

	offerKey := v.getPage("/product/a.test/whey").findInMarkup(`id="watch" name="item" value="([^"]+)"`)[0]
	v.addItem(offerKey).expectText(200, `On your watchlist: Vanilla Whey`, `€28.00 \+ €3.00 shipping b.test unclaimed More shops`)
	v.addItem(offerKey)
	v.addItem("b.test/whey/whey")
	v.addItem("a.test/none/none").expectText(404, "not added", "Vanilla Whey")

	list := v.addItem(shakerKey).expectText(200, `Shaker "<script>x</script>"`, `a.test affiliate link unclaimed`)
	ids := list.listEntryIDs()

	if len(ids) != 2 || list.Header.Get("Cache-Control") != "no-store" || !strings.Contains(list.markup, `content="noindex"`) {
		t.Fatalf("got the entries %v and the header %v, expected two entries on a private page", ids, list.Header)
	}

	v.postForm("/watchlist", ids[0], "4", ids[1], "1.5").expectText(400, "whole number from 0 to 999")

	if quantities := v.getPage("/watchlist").findInMarkup(`type="number" name="[^"]+" value="(\d+)"`); fmt.Sprint(quantities) != "[4 1]" {
		t.Errorf("got the quantities %v, expected [4 1]", quantities)
	}

	for range 2 {
		v.postForm("/watchlist", "remove", ids[0]).expectText(200, "Vanilla Whey", "!Shaker")
	}

	v.postForm("/de/watchlist", "remove", ids[1]).expectText(200, "Noch nichts gemerkt")

	v.client.Jar = nil
	v.addItem(wheyKey).expectText(200, "needs a cookie")
}

func TestChangesSincePreviousVisitAreShown(t *testing.T) {
	f := newFixture(t, shopsTOML)
	f.crawlShop("a.test", newWhey("30"), newOats("6"), markSoldOut(newShaker("5")))

	v := f.newVisitor()
	v.addItem(wheyKey)
	v.addItem(oatsKey)
	v.addItem(shakerKey).expectText(200, "Out of stock", "!changed since")

	// The whey had no match when it was added.
	f.AdvanceClock(time.Hour)
	f.crawlShop("b.test", newWhey("27.50"))
	f.crawlShop("a.test", newWhey("30"), newOats("6.50"), newShaker("5"))

	for range 2 {
		v.getPage("/watchlist").expectText(200, "3 items have changed", "Back in stock", `Up €0.50 from €6.00 Added`,
			`Down €2.50 from €30.00 Another shop is now cheapest Added on [^€]* at €30.00 €27.50`)
	}

	f.AdvanceClock(time.Hour)
	f.crawlShop("a.test", newWhey("27.50"), newOats("6.50"), newShaker("5"))
	v.getPage("/watchlist").expectText(200, "!changed since|Down|Another shop", `at €30.00 €27.50 \+ €3.00 shipping b.test`)

	// The match outlives the offer that was added, and the oats keep their name.
	f.AdvanceClock(time.Hour)
	f.crawlShop("a.test", markSoldOut(newShaker("5")))
	v.getPage("/watchlist").expectText(200, "2 items have changed", "Now sold out", `Rolled Oats 2 kg Taken off sale .* No longer listed a.test`,
		`Vanilla Whey Protein 1 kg Added [^€]* €30.00 €27.50`)

	f.AdvanceClock(72 * time.Hour)
	f.crawlShop("a.test", newOats("7"))
	v.getPage("/watchlist").expectText(200, "Available again", "Price no longer confirmed .* No current price", "!€27.50")
}

func TestEntriesThatBecomeOneItemAreJoined(t *testing.T) {
	f := newFixture(t, shopsTOML)
	f.crawlShop("a.test", newWhey("30"))
	f.crawlShop("b.test", newProduct("whey", "Mystery Tub", "", "", "29"))

	v := f.newVisitor()
	v.addItem(wheyKey)
	v.postForm("/watchlist", v.addItem("b.test/whey/whey").listEntryIDs()[1], "3")

	f.crawlShop("b.test", newWhey("29"))
	v.getPage("/watchlist/order").expectText(200, `3 × €30.00|3 × €29.00`, `!1 × `)

	if ids := v.getPage("/watchlist").listEntryIDs(); len(ids) != 1 {
		t.Errorf("got the entries %v, expected one", ids)
	}
}

func TestNothingOfOptedOutShopIsShown(t *testing.T) {
	f := newFixture(t, shopsTOML)
	f.crawlShop("a.test", newWhey("20"), newOats("6"))
	f.crawlShop("b.test", newWhey("28"))

	v := f.newVisitor()
	v.addItem(wheyKey)
	shared := v.addItem(oatsKey).getSharedList()

	storetest.RequireNoError(t, f.Store.Ownership.SaveOptOut(t.Context(), "a.test", false))

	for _, path := range []string{"/watchlist", "/watchlist/shared?list=" + shared, "/watchlist/order"} {
		v.getPage(path).expectText(200, "A product that we no longer show", "Vanilla Whey", "€28.00", "!Oats|a.test")
	}
}

func TestSharedLinkChangesNoListUntilCopied(t *testing.T) {
	f := newFixture(t, shopsTOML)
	f.crawlShop("a.test", newWhey("30"), newOats("6"), newShaker("5"))

	sharer := f.newVisitor()
	sharer.addItem(wheyKey)
	ids := sharer.addItem(oatsKey).listEntryIDs()
	shared := sharer.postForm("/watchlist", ids[0], "2", ids[1], "5").getSharedList()

	recipient := f.newVisitor()
	recipient.addItem(wheyKey)
	recipient.addItem(shakerKey)
	f.crawlShop("a.test", newWhey("30"), newOats("5.50"), newShaker("5"))

	opened := recipient.getPage("/watchlist/shared?list="+shared).expectText(200, `Down €0.50`, "Quantity: 5", "Copy to my watchlist", "!Shaker|Added")
	ordered := recipient.getPage("/watchlist/order?list="+shared).expectText(200, `€161.00`, "!Shaker")

	if len(opened.Cookies())+len(ordered.Cookies()) > 0 {
		t.Errorf("a shared link set the cookies %v and %v", opened.Cookies(), ordered.Cookies())
	}

	recipient.postForm("/watchlist/shared", "list", shared)
	copied := recipient.postForm("/watchlist/shared", "list", shared).expectText(200, `Oats.*at €5.50.*Shaker.*Whey`, "!Down")

	if quantities := copied.findInMarkup(`type="number" name="[^"]+" value="(\d+)"`); fmt.Sprint(quantities) != "[2 1 1]" {
		t.Errorf("got the quantities %v, expected [2 1 1]", quantities)
	}

	recipient.postForm("/watchlist", "remove", ids[0]).expectText(200, "!Oats")
	sharer.getPage("/watchlist").expectText(200, "Oats", "!Shaker")

	truncated := shared[:len(shared)-3]
	recipient.getPage("/watchlist/shared?list="+truncated).expectText(400, "link is incomplete")
	recipient.getPage("/watchlist/order?list="+truncated).expectText(400, "link is incomplete")
	recipient.postForm("/watchlist/shared", "list", truncated).expectText(400, "link is incomplete")
}

func TestOrderPageShowsOrdersSavingAndOmissions(t *testing.T) {
	f := newFixture(t, shopsTOML)
	f.crawlShop("a.test", newWhey("25"), newOats("14"), markSoldOut(newShaker("5")))
	f.crawlShop("b.test", newWhey("30"), newOats("9"))
	f.crawlShop("c.test", newOats("8"), newProduct("tea", "Jasmine Tea 100 g", "", "", "8"))

	v := f.newVisitor()
	v.getPage("/watchlist/order").expectText(200, "nothing to order")
	v.addItem(shakerKey)
	v.addItem(oatsKey)

	ordered := v.postForm("/watchlist", v.addItem(wheyKey).listEntryIDs()[0], "2", "order", "").expectText(200,
		`Not included: Shaker .* – Out of stock`,
		`Total with shipping €62.00 from 2 shops You save €2.00. The best single shop is a.test, at €64.00`,
		`a.test unclaimed .*affiliate link.* 2 × €25.00 .* Subtotal €50.00 Shipping free Total €50.00`,
		`b.test unclaimed .* Subtotal €9.00 Shipping €3.00 Total €12.00`, `!c.test`)

	ordered.findInMarkup(`href="(/go/b.test\?product=oats)`)

	teaID := v.addItem("c.test/tea/tea").listEntryIDs()[0]
	v.getPage("/watchlist/order").expectText(200, `Total without the unknown shipping €70.00 from 3 shops`, `Subtotal €8.00 Shipping unknown`, `!You save`)
	v.postForm("/watchlist", teaID, "0", "order", "").expectText(200, `Total with shipping €62.00`, `!Tea`)
}

func TestLimitsAreStated(t *testing.T) {
	f := newFixture(t, shopsTOML)

	var products []model.Product
	for i := range 41 {
		products = append(products, storetest.NewProduct(fmt.Sprint(i), fmt.Sprintf("Dumbbell %d kg", i+1), "10"))
	}

	f.crawlShop("a.test", products...)

	v := f.newVisitor()
	addProduct := func(index int) *page { return v.addItem(fmt.Sprintf("a.test/%d/%d", index, index)) }

	for i := range 20 {
		addProduct(i)
	}

	v.getPage("/watchlist/order").expectText(200, `€200.00 from 1 shop One shop is cheapest`)
	addProduct(20)
	v.getPage("/watchlist/order").expectText(400, "up to 20 different items")

	for i := 21; i < 40; i++ {
		addProduct(i)
	}

	addProduct(0).expectText(200)
	addProduct(40).expectText(409, "at most 40 items", "Dumbbell 40 kg", "!Dumbbell 41 kg")

	f.Config.RateLimit = 60
	for range 6 {
		v.getPage("/watchlist/order").expectText(400)
	}

	v.getPage("/watchlist/order").expectText(429)
	v.getPage("/watchlist").expectText(200)
}

func TestMarketsAndCurrenciesStayApart(t *testing.T) {
	f := newFixture(t, "[[collection]]\nname = 'default'\nmarkets = ['DE', 'US']\n"+shopsTOML)

	dollarWhey := newWhey("24")
	dollarWhey.Variants[0].Currency = "USD"

	f.crawlShop("a.test", newWhey("30"), newOats("6"))
	f.crawlShop("us.test", dollarWhey)

	v := f.newVisitor()
	v.addItem(wheyKey)
	v.addItem(oatsKey).expectText(200, `€30.00`, `!\$|More shops`)

	v.postForm("/watchlist", "market", "US").expectText(200, `\$24.00`, `Rolled Oats .* Not sold in this market`, `!€|changed since`)
	v.getPage("/watchlist/order").expectText(200, `Not included: Rolled Oats`, `\$24.00`, `!€`)

	v.postForm("/watchlist", "market", "all")
	v.getPage("/watchlist/order").expectText(200, `EUR USD Total with shipping €40.90`)
	v.getPage("/watchlist/order?currency=USD").expectText(200, `Not included: Rolled Oats`, `!€`)
}

func TestListTakesMarketOfAddedItem(t *testing.T) {
	f := newFixture(t, "[[collection]]\nname = 'default'\nmarkets = ['DE', 'US']\n"+shopsTOML)

	dollarWhey := newWhey("24")
	dollarWhey.Variants[0].Currency = "USD"

	f.crawlShop("a.test", newOats("6"))
	f.crawlShop("us.test", dollarWhey)

	v := f.newVisitor()
	v.getPage("/search?market=US")
	v.addItem("us.test/whey/whey").expectText(200, `\$24.00`, `!now shows`)

	v.addItem(oatsKey).expectText(200, `now shows the market of this item: DE\.`, `€6.00`, `!\$`)
	v.getPage("/watchlist/order").expectText(200, `Not included: Vanilla Whey`, `€10.90`)

	v.addItem("us.test/whey/whey").expectText(200, `now shows the market of this item: US\.`, `\$24.00`, `!€`)
}

func TestHeaderLinksWatchlistOutsideMenu(t *testing.T) {
	for _, menu := range []string{"", `menu.header = [{ url = "/deals" }]`, `menu.header = [{ url = "/watchlist" }]`} {
		f := newFixture(t, "[[collection]]\nname = 'default'\n"+menu)
		f.ExpectResponse("/en/deals", 200, `<a class="bookmark" href="/en/watchlist">.*?<span>Watchlist</span>`)
	}
}
