package alert_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const (
	kettleGTIN  = "4006381333931"
	kettleTitle = "Zephyr Kettle"
)

func newKettle(state string) model.Product {
	product := newProduct("1", kettleTitle, state)
	product.Variants[0].GTIN = kettleGTIN

	return product
}

// storeShopCrawl stores a crawl of any shop, after the minimum interval between emails.
func (f *fixture) storeShopCrawl(name string, products ...model.Product) {
	f.Helper()
	f.now = f.now.Add(61 * time.Minute)
	storetest.SeedCrawl(f.T, f.Store, name, f.now, products...)
	f.requireNoError(f.alerts.ProcessChanges(f.Context()))
}

func (f *fixture) getMatchID(name string) string {
	f.Helper()
	stored, err := f.Store.Catalog.GetListing(f.Context(), name, "1")
	f.requireNoError(err)

	return stored.Offers[0].MatchID
}

func (f *fixture) expectFeedTitles(watch config.Watch, expected ...string) {
	f.Helper()

	var got []string
	for _, entry := range f.listFeedEntries(watch) {
		got = append(got, entry.Title)
	}

	if !slices.Equal(got, expected) {
		f.Errorf("got feed titles %q, expected %q", got, expected)
	}
}

func TestItemAlertReportsOnlyNewLowestPrice(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, "")
		for _, name := range []string{"a.test", "b.test", "c.test"} {
			f.storeShopCrawl(name, newKettle("25"))
		}

		f.storeShopCrawl("dollar.test", newKettle("24 USD"))

		watch := withTargetPrice(config.Watch{MatchID: f.getMatchID("a.test")}, "20")
		f.startSubscription("ann@example.org", watch)
		f.expectSubjects()

		const firstTitle = "Now €18.00, below €20: Zephyr Kettle at b.test"

		f.storeShopCrawl("b.test", newKettle("18"))
		if text := f.expectSubjects(firstTitle)[0].Text; !strings.Contains(text, "https://prices.test/en/p/") {
			t.Errorf("got %s, expected a link to the product group", text)
		}

		f.storeShopCrawl("a.test", newKettle("19"))
		f.storeShopCrawl("c.test", newKettle("18"))
		f.storeShopCrawl("a.test", newKettle("15 out"))
		f.storeShopCrawl("dollar.test", newKettle("14 USD"))
		f.expectSubjects()
		f.expectFeedTitles(watch, firstTitle)

		const secondTitle = "Now €17.00, below €20: Zephyr Kettle at new.test"

		f.storeShopCrawl("new.test", newKettle("17"))
		f.expectSubjects(secondTitle)
		f.expectFeedTitles(watch, secondTitle, firstTitle)
	})
}

func TestItemAlertReportsFirstRestockOnly(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeShopCrawl("a.test", newKettle("25 out"))
	f.storeShopCrawl("b.test", newKettle("24 out"))

	watch := config.Watch{Kind: config.AlertStock, MatchID: f.getMatchID("a.test")}
	f.startSubscription("ann@example.org", watch)

	const title = "Back in stock at €25.00: Zephyr Kettle at a.test"

	f.storeShopCrawl("a.test", newKettle("25"))
	f.expectSubjects(title)

	f.storeShopCrawl("b.test", newKettle("24"))
	f.expectSubjects()
	f.expectFeedTitles(watch, title)
}

func TestItemAlertFollowsOfferIntoMatchAndOutlastsIt(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeShopCrawl(shopName, newKettle("25"), newProduct("2", "Mug", "5"))

	watch := withTargetPrice(newProductWatch("1", ""), "20")
	watch.AnyShop = true
	f.startSubscription("ann@example.org", watch)

	f.storeShopCrawl("b.test", newKettle("19"))
	f.expectSubjects("Now €19.00, below €20: Zephyr Kettle at b.test")

	f.storeShopCrawl(shopName, newProduct("2", "Mug", "5"))
	f.storeShopCrawl("b.test", newKettle("18"))
	f.expectSubjects("Now €18.00, below €20: Zephyr Kettle at b.test")
}

func TestItemAlertFollowsMergedMatch(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	otherKettle := newProduct("1", "Boiling Jug", "19")
	otherKettle.Variants[0].GTIN = "5901234123457"

	f.storeShopCrawl("a.test", newKettle("25"))
	f.storeShopCrawl("b.test", newKettle("25"))
	f.storeShopCrawl("c.test", otherKettle)
	f.storeShopCrawl("d.test", otherKettle)

	// One of the two ids becomes a redirect.
	f.startSubscription("ann@example.org", withTargetPrice(config.Watch{MatchID: f.getMatchID("a.test")}, "20"))
	f.startSubscription("bob@example.org", withTargetPrice(config.Watch{MatchID: f.getMatchID("c.test")}, "18"))
	f.joinOffers("a.test", "c.test")
	f.expectSubjects("Now €19.00, below €20: Boiling Jug at c.test")

	f.storeShopCrawl("b.test", newKettle("17"))
	f.expectSubjects("Now €17.00, below €18: Zephyr Kettle at b.test", "Now €17.00, below €20: Zephyr Kettle at b.test")
}

func TestAlreadyMetAlertReportsCurrentOfferOnce(t *testing.T) {
	tests := map[string]config.Watch{
		"Now €18.00, below €20: Zephyr Kettle":              withTargetPrice(newProductWatch("1", ""), "20"),
		"Now €18.00, below €30: Zephyr Kettle":              withTargetPrice(config.Watch{Query: "kettle"}, "30"),
		"In stock at €18.00: Zephyr Kettle":                 newProductWatch("1", config.AlertStock),
		"In stock at €19.00: Zephyr Kettle":                 {Kind: config.AlertStock, Shops: []string{"b.test"}, ProductID: "1"},
		"Now €18.00, below €20: Zephyr Kettle at shop.test": withTargetPrice(config.Watch{Shops: []string{"b.test"}, ProductID: "1", AnyShop: true}, "20"),
	}

	for title, watch := range tests {
		f := newFixture(t, storetest.NewSQLite(t), "")
		f.storeShopCrawl("b.test", newKettle("19"))
		f.storeShopCrawl(shopName, newKettle("18"))
		f.expectFeedTitles(watch, title)

		id := f.requestSubscription("ann@example.org", "en", watch)
		for range 2 {
			_, err := f.alerts.ConfirmSubscription(t.Context(), id)
			f.requireNoError(err)
		}

		if text := f.expectSubjects(title)[0].Text; !strings.Contains(text, "already meets") {
			t.Errorf("got %s, expected it to say that the alert is already met", text)
		}

		f.storeShopCrawl(shopName, newKettle("18"))
		f.expectSubjects()
	}
}

func TestConfiguredAlertsReportCurrentOfferOnce(t *testing.T) {
	const configuration = `
		channel = [{ name = "operator", email = "operator@example.org" }]
		alert = [
			{ name = "item", kind = "below", below = 20, currency = "EUR", shops = ["shop.test"], product = "1", any_shop = true },
			{ name = "product", kind = "below", below = 19, currency = "EUR", shops = ["shop.test"], product = "1" },
		]`

	// With two crawls, the offer is both already met and the subject of an event.
	for _, prices := range [][]string{{"18"}, {"25", "18"}} {
		f := newFixture(t, storetest.NewSQLite(t), configuration)
		f.expectSubjects()

		for _, price := range prices {
			f.storeCrawl(time.Hour, newKettle(price))
		}

		f.expectSubjects("Now €18.00, below €19: Zephyr Kettle", "Now €18.00, below €20: Zephyr Kettle at shop.test")

		f.storeCrawl(time.Hour, newKettle("18"))
		f.expectSubjects()

		f.storeShopCrawl("b.test", newKettle("17"))
		f.expectSubjects("Now €17.00, below €20: Zephyr Kettle at b.test")
	}
}

func TestSearchAlertListsProductGroupOnce(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeShopCrawl("a.test", newKettle("25"))
	f.storeShopCrawl("b.test", newKettle("25"))

	watch := withTargetPrice(config.Watch{Query: "kettle"}, "20")
	f.startSubscription("ann@example.org", watch)

	f.now = f.now.Add(time.Minute)
	storetest.SeedCrawl(t, f.Store, "a.test", f.now, newKettle("19"))
	f.storeShopCrawl("b.test", newKettle("18"))

	f.expectSubjects("Now €18.00, below €20: Zephyr Kettle")
	f.expectFeedTitles(watch, "Now €18.00, below €20: Zephyr Kettle")
}

func TestAttributeFilterAppliesToChangedOffer(t *testing.T) {
	newWhey := func(vanillaPrice, chocolatePrice string) model.Product {
		return newTwoVariantProduct("Whey Protein 1 kg", "Vanilla", vanillaPrice, "Chocolate", chocolatePrice)
	}

	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeShopCrawl(shopName, newWhey("25", "25"))
	f.startSubscription("ann@example.org", withTargetPrice(config.Watch{Flavors: []string{"vanilla"}}, "20"))

	f.storeShopCrawl(shopName, newWhey("25", "18"))
	f.expectSubjects()

	f.storeShopCrawl(shopName, newWhey("19", "18"))
	f.expectSubjects("Now €19.00, below €20: Whey Protein 1 kg, Vanilla")
}

// joinOffers merges the items of the shops' first products, as the operator would.
func (f *fixture) joinOffers(shopNames ...string) {
	f.Helper()

	var offers []model.ProductKey
	for _, name := range shopNames {
		offers = append(offers, model.ProductKey{Shop: name, Product: "1", Variant: "1"})
	}

	f.requireNoError(f.Joins.JoinItems(f.Context(), offers))
}

func TestDigestListsProductGroupOnce(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	storeCrawls := func(elapsed time.Duration, firstPrice, secondPrice string) {
		f.storeCrawl(elapsed, newKettle(firstPrice))
		storetest.SeedCrawl(t, f.Store, "b.test", f.now, newKettle(secondPrice))
		f.requireNoError(f.alerts.ProcessChanges(t.Context()))
	}

	// The prices fall on a Sunday, and the digest is due on the next morning.
	for range 18 {
		storeCrawls(day, "25", "25")
	}

	storeCrawls(day, "19", "18")
	storeCrawls(20*time.Hour, "19", "18")

	entries := f.listFeedEntries(config.Watch{Kind: config.AlertDigest})
	if len(entries) != 1 || strings.Count(entries[0].Text, kettleTitle) != 1 || !strings.Contains(entries[0].Text, "€18.00") {
		t.Errorf("got %+v, expected one digest with only the cheaper offer", entries)
	}
}

func TestSearchAlertListsProductGroupInEachCurrency(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeShopCrawl("a.test", newKettle("25 out"))
	f.storeShopCrawl("b.test", newKettle("30 USD out"))

	watch := config.Watch{Kind: config.AlertStock, Query: "kettle"}
	f.startSubscription("ann@example.org", watch)

	f.now = f.now.Add(time.Minute)
	storetest.SeedCrawl(t, f.Store, "a.test", f.now, newKettle("25"))
	f.storeShopCrawl("b.test", newKettle("30 USD"))

	f.expectEmailWithTexts("€25.00", "$30.00")

	if entries := f.listFeedEntries(watch); len(entries) != 2 {
		t.Errorf("got %+v, expected one entry for each currency", entries)
	}
}

func TestEmailReportsEachAlertOfOneProduct(t *testing.T) {
	newWhey := func(smallPrice, largePrice string) model.Product {
		return newTwoVariantProduct("Whey Protein", "1 kg", smallPrice, "2 kg", largePrice)
	}

	f := newFixture(t, storetest.NewSQLite(t), "")
	f.storeShopCrawl(shopName, newWhey("25", "45"))
	f.startSubscription("ann@example.org", withTargetPrice(config.Watch{Query: "whey"}, "20"))

	largeWatch := withTargetPrice(newProductWatch("1", ""), "40")
	largeWatch.VariantID = "2"
	largeWatch.AnyShop = true
	f.startSubscription("ann@example.org", largeWatch)

	f.storeShopCrawl(shopName, newWhey("19", "39"))
	f.expectEmailWithTexts("€19.00", "€39.00")
}

func (f *fixture) expectEmailWithTexts(expectedTexts ...string) {
	f.Helper()

	emails := f.deliverEmails()
	if len(emails) != 1 {
		f.Fatalf("got %+v, expected 1 email", emails)
	}

	for _, expected := range expectedTexts {
		if !strings.Contains(emails[0].Text, expected) {
			f.Errorf("got %s, expected it to contain %q", emails[0].Text, expected)
		}
	}
}

func TestSubscriptionOfMatchKeepsNameAfterDelisting(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	mug := newProduct("2", "Mug", "5")
	f.storeShopCrawl("a.test", newKettle("25"), mug)
	f.storeShopCrawl("b.test", newKettle("26"), mug)

	id := f.requestSubscription("ann@example.org", "en", withTargetPrice(config.Watch{MatchID: f.getMatchID("a.test")}, "20"))
	f.storeShopCrawl("a.test", mug)
	f.storeShopCrawl("b.test", mug)

	subscription, err := f.alerts.GetSubscription(t.Context(), id)
	f.requireNoError(err)

	subject, err := f.alerts.GetSubject(t.Context(), f.Config.MainSite(), subscription.Watch)
	f.requireNoError(err)

	if subject.Title != kettleTitle || subject.Offer != nil {
		t.Errorf("got %+v, expected the title %q without an offer", subject, kettleTitle)
	}
}

func newTwoVariantProduct(title, firstName, firstPrice, secondName, secondPrice string) model.Product {
	product := newProduct("1", title, firstPrice)
	product.Variants = append(product.Variants, newProduct("2", "", secondPrice).Variants...)
	product.Variants[0].Name = firstName
	product.Variants[1].Name = secondName

	return product
}
