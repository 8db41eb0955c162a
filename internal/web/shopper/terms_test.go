package shopper_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// storeBeansWithTerms stores a product at 12.34 EUR whose page states terms.
func (f *fixture) storeBeansWithTerms(terms model.PurchaseTerms) {
	beans := storetest.NewProduct("beans", "Espresso Beans 250 g", "12.34")
	f.storeAndIndex(beans)

	listing, err := f.Store.Catalog.GetListing(f.t.Context(), "a.test", "beans")
	requireNoError(f.t, err)

	terms.Price = beans.Variants[0].Price
	terms.Currency = beans.Variants[0].Currency

	err = f.Store.Catalog.UpdatePageFacts(f.t.Context(), db.Lease{}, listing.Shop.ID, listing.Number, func(facts *model.PageFacts) {
		facts.SetTerms("", map[string]model.PageTerms{beans.Variants[0].ID: {PurchaseTerms: terms}})
	})

	requireNoError(f.t, err)
	f.deriveAndIndex()
}

var beansTerms = model.PurchaseTerms{
	SubscriptionPrice:     model.ParseAmount("10.55"),
	MinQuantity:           3,
	ShippingCost:          model.ParseAmount("4.95"),
	FreeShippingThreshold: model.ParseAmount("50"),
}

func TestTermsAreShownBesideThePrice(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeBeansWithTerms(beansTerms)

	f.expectResponse("/product/a.test/beans", 200, `€12.34`, `€10.55 per delivery`, `minimum order: 3`, `€4.95 shipping, free from €50`)
	f.expectResponse("/search?q=beans", 200, `€12.34`, `€10.55 per delivery`, `minimum order: 3`, `€4.95 shipping`)
	f.expectResponse("/api/v1/shops/a.test/products/beans", 200,
		`"price":"12.34"`, `"subscription_price":"10.55"`, `"min_quantity":3`, `"shipping":"4.95"`)
}

func TestBriefListingHidesTerms(t *testing.T) {
	f := newFixture(t, "[[collection]]\nname = \"default\"\nlisting = \"brief\"\n", nil)
	f.storeBeansWithTerms(beansTerms)

	for _, target := range []string{"/product/a.test/beans", "/search?q=beans", "/api/v1/shops/a.test/products/beans"} {
		f.expectResponse(target, 200, `12\.34`, `!10\.55`, `!4\.95`, `!minimum order`, `!"min_quantity":3`)
	}
}

func TestSubscriptionOnlyOfferShowsNoOneTimePrice(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeBeansWithTerms(model.PurchaseTerms{SubscriptionPrice: model.ParseAmount("10.55"), IsSubscriptionOnly: true})

	f.expectResponse("/product/a.test/beans", 200, `Subscription only`, `€10.55 per delivery`, `only as a subscription`)

	for _, target := range []string{
		"/product/a.test/beans", "/search?q=beans", "/api/v1/search?q=beans", "/api/v1/shops/a.test/products/beans",
		"/api/v1/shops/a.test/products/beans/history",
	} {
		f.expectResponse(target, 200, `!12\.34`, `!49\.36`)
	}
}
