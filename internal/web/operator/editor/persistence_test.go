package editor_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"testing"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const (
	senchaPage   = "/product/a.test/1?variant=100g&edit="
	settingsPage = "/operator/shops/a.test/settings"
)

// observer reads what the public gets from one process.
type observer struct {
	*app.App
	t *testing.T
}

func (o observer) getListing(shopName, productID string) *model.Listing {
	product, err := o.Store.Catalog.GetListing(o.t.Context(), shopName, productID)
	storetest.RequireNoError(o.t, err)

	return product
}

func (o observer) getPublicShop() *listing.Shop {
	view := o.ListingService.NewSiteView(config.Site{})

	shop, err := view.GetShop(o.t.Context(), "a.test")
	storetest.RequireNoError(o.t, err)
	storetest.RequireNoError(o.t, view.LoadCoupons(o.t.Context(), shop))

	return shop
}

func describeQuantities(o observer) any {
	var amounts []float64

	for _, shopName := range []string{"a.test", "b.test"} {
		for _, offer := range o.getListing(shopName, "1").Offers {
			amounts = append(amounts, offer.Facts.Quantity.Amount)
		}
	}

	return amounts
}

// describeSharing states, for b.test and c.test, whether it shares the group and the first item with a.test.
func describeSharing(o observer) any {
	sencha := o.getListing("a.test", "1")

	var text string

	for _, other := range []*model.Listing{o.getListing("b.test", "1"), o.getListing("c.test", "x/1")} {
		matchID := other.Offers[0].MatchID
		text += fmt.Sprintf("[group %t, item %t]", other.ProductGroupID == sencha.ProductGroupID, matchID != "" && matchID == sencha.Offers[0].MatchID)
	}

	return text
}

var edits = []struct {
	name                 string
	page, marker, fields string
	describe             func(observer) any
	expected             string
}{
	{"offer", senchaPage + "quantity", "save-fact", "value=2 x 60 g&scope=offer", describeQuantities, "[120 250 100 250]"},
	{"product", senchaPage + "quantity", "save-fact", "value=120 g&scope=product", describeQuantities, "[120 120 100 250]"},
	{"item", senchaPage + "quantity", "save-fact", "value=120 g&scope=item", describeQuantities, "[120 250 120 250]"},
	{
		"category", senchaPage + "category", "save-fact", "value=coffee&scope=item",
		func(o observer) any { return o.getListing("b.test", "1").Facts.Categories }, "[coffee]",
	},
	{
		"hide", senchaPage + "open", "hide-product", "hide=product",
		func(o observer) any { return o.getListing("a.test", "1").IsPublished() }, "false",
	},
	{
		"join items", senchaPage + "join&find=evening", `name="item"`, "item=c.test/x%252F1/x%252F1",
		describeSharing, "[group true, item true][group true, item true]",
	},
	{
		"join groups", senchaPage + "join&find=evening", `name="group"`, "group=c.test/x%252F1",
		describeSharing, "[group true, item true][group true, item false]",
	},
	{"split item", senchaPage + "split", "split-item", "", describeSharing, "[group true, item false][group false, item false]"},
	{"split group", senchaPage + "split", "split-group", "product=a.test/1", describeSharing, "[group false, item false][group false, item false]"},
	{
		"brand", "/operator/catalog/brands", `name="aliases"`, "name=Brightleaf&aliases=Morningside%0D%0A%0D%0ABL",
		func(o observer) any { return o.getListing("c.test", "x/1").BestBrand() }, "Brightleaf",
	},
	{
		"exclusion", "/operator/catalog/exclusions?words=SAMPLE&preview=1", `id="preview"`, "",
		func(o observer) any { return o.getListing("a.test", "2").Offers[0].ExclusionReason() }, "rule",
	},
	{
		"shipping", settingsPage, `id="market-"`, "shipping=4,90&free_shipping_from=40&feed=",
		func(o observer) any {
			return []any{o.getPublicShop().Shipping, o.getPublicShop().FreeShippingThreshold}
		}, "[4.90 40.00]",
	},
	{
		"feed", settingsPage, `id="market-"`, "feed=https://a.test/feed.xml",
		func(o observer) any { return o.getListing("a.test", "1").Shop.FeedURL }, "https://a.test/feed.xml",
	},
	{
		"feed format", settingsPage, `id="feed-format"`, "feed_columns=title=Name%0D%0Alink = URL%0D%0Aprice=Price, net&feed_currency=eur",
		func(o observer) any { return o.Config.ResolveFeedMapping(o.getListing("a.test", "1").Shop) }, "{map[link:URL price:Price, net title:Name] EUR}",
	},
	{
		"markets", settingsPage, `id="markets"`, "markets=de, uk",
		func(o observer) any { return o.getListing("a.test", "1").Shop.ListMarketCodes() }, "[DE GB]",
	},
	{
		"affiliate", settingsPage, `id="affiliate"`, "affiliate_url=https://network.test/?to={url}&affiliate=ref%3Dus",
		func(o observer) any { return o.getPublicShop().URL }, "https://network.test/?to=https%3A%2F%2Fa.test%3Fref%3Dus",
	},
	{
		"coupon", settingsPage, `id="add-coupon"`, "code=TEA10&percent=10&ends=2026-07-01",
		func(o observer) any { return len(o.getPublicShop().Coupons) }, "1",
	},
}

func (f fixture) openProcess(settings config.Config) observer {
	process, err := app.Open(f.t.Context(), &settings, app.Dependencies{Logger: slog.New(slog.DiscardHandler), Clock: f.Store.DB.Now})
	storetest.RequireNoError(f.t, err)
	f.t.Cleanup(func() { storetest.RequireNoError(f.t, process.Close()) })
	storetest.RequireNoError(f.t, process.UpdateDerivedData(f.t.Context()))

	return observer{App: process, t: f.t}
}

// restoreBackup opens a copy of the installation in database.
func (f fixture) restoreBackup(database storetest.Database) observer {
	var backup bytes.Buffer
	storetest.RequireNoError(f.t, f.WriteBackup(f.t.Context(), &backup))

	settings := *f.Config
	settings.DataDirectory = f.t.TempDir()
	settings.DatabaseURL = database.PostgresURL
	storetest.RequireNoError(f.t, app.RestoreBackup(f.t.Context(), &settings, &backup))

	return f.openProcess(settings)
}

func TestEachEditPersistsAndCanBeUndone(t *testing.T) {
	for _, edit := range edits {
		t.Run(edit.name, func(t *testing.T) {
			t.Parallel()

			storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
				f := newFixture(t)
				f.SignInOperator()

				expectState := func(stage string, process observer, expected string) {
					if actual := fmt.Sprint(edit.describe(process)); actual != expected {
						t.Errorf("%s: got %s, expected %s", stage, actual, expected)
					}
				}

				runningProcess := f.openProcess(*f.Config)
				original := fmt.Sprint(edit.describe(runningProcess))

				if original == edit.expected {
					t.Fatalf("got %s before the edit, expected another value", original)
				}

				f.loadForm(edit.page, edit.marker).submit(edit.fields)
				expectState("in another process", runningProcess, edit.expected)

				f.recordCrawls("SKU-77")
				expectState("after a crawl and a restart", f.openProcess(*f.Config), edit.expected)

				restored := f.restoreBackup(database)
				expectState("after a restore", restored, edit.expected)

				entries, err := restored.Audit.List(t.Context(), 0, 10)
				if err != nil || len(entries) != 1 {
					t.Fatalf("got the log entries %v and error %v, expected one entry", entries, err)
				}

				_, err = restored.Audit.Undo(t.Context(), entries[0].ID)
				storetest.RequireNoError(t, err)
				expectState("after the undo", restored, original)
			})
		})
	}
}
