package queue_test

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/review"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

func TestFilesAreValid(t *testing.T) {
	storetest.RequireNoError(t, httpx.ValidateFiles(os.DirFS(".")))
}

func TestOnlyExpectedFactsAreMissing(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))

	f.recordCrawl("a.test",
		newProduct("shirt", "Logo T-Shirt", "15", "", "S", "M"),
		newProduct("grinder", "Hand Coffee Grinder 450 g", "60", ""),
		newProduct("card", "Gift Card", "25", ""),
		newProduct("herb", "Ashwagandha 60 Capsules", "9", ""),
		newProduct("pasta", "Pasta 500 g", "2", ""),
		newProduct("coffee", "Harbor Coffee Beans 250 g", "9", ""),
		newProduct("booster", "Ignite Pre-Workout 30 Servings", "25", ""),
		newWhey("whey", "Glacier Whey 1 kg", "30", 80))

	f.assertEqual("queue", f.describeQueue(), "[]")

	f.recordCrawl("b.test", newProduct("casein", "Night Casein 900 g", "28", "", "Vanilla", "Banana"))
	f.assertEqual("queue", f.describeQueue(), "[missing_nutrition b.test/casein]")
}

func TestEntriesAreOrderedByRankingPosition(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database)

		soldOut := newProduct("sold-out", "Delta Whey 1 kg", "12", "")
		soldOut.Variants[0].Stock = model.OutOfStock

		f.recordCrawl("a.test", newProduct("bundle", "Build Your Bundle", "1", ""), soldOut,
			newProduct("small", "Alpha Whey 500 g", "18", ""), newProduct("large", "Bravo Whey 5 kg", "100", ""))
		f.assertEqual("queue", f.describeQueue(),
			"[missing_nutrition a.test/large missing_nutrition a.test/small missing_nutrition a.test/sold-out placeholder a.test/bundle]")

		f.recordCrawl("b.test", newWhey("cheap", "Echo Whey 1 kg", "16", 80))
		f.assertEqual("position after a cheaper offer", f.listEntries()[0].RankingPosition(), 2)
		f.assertEqual("position of a sold-out offer", f.listEntries()[2].RankingPosition(), 0)
	})
}

func TestPageShowsEvidence(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.seedEachKind()
	f.listEntries()

	f.expectPage(queuePath+"?kind=price_outlier", `The price is €3\.00, but about €\d+\.00`, "Based on: the same item in other shops",
		"About no. 1 by price", `c\.test.*a\.test.*€30\.00.*b\.test.*€32\.00`, `href="https://shop.test/products/whey"`,
		`href="/en/operator/products/c.test/whey\?variant=whey"`, "!Zinc")

	f.expectPage(queuePath+"?kind=item_conflict", `24 g protein.*\(description\).*<blockquote>Per 100 g: protein 24 g, fat 5 g<.*80 g protein`,
		`value="protein=24 fat=5"[^>]*>b.test is right.*value="protein=80 fat=5"[^>]*>a.test is right`)
	f.expectPage(queuePath+"?kind=missing_quantity", `Harbor Coffee Beans.*a\.test.*b\.test`, "!<article.*<article")
	f.expectPage(queuePath+"?kind=quantity_conflict", "500 g is right.*250 g is right")
	f.expectPage(queuePath+"?kind=doubtful_match", "Zinc 90 Tablets.*Zinc 25 mg 90 Tablets.*Join.*Keep apart")
	f.expectPage(queuePath+"?kind=missing_category", "Velocity &lt;b&gt;X", "Tastes like summer", `value="pre-workout"`)

	editorPath := "/operator/products/c.test/whey?variant=whey"
	f.assertEqual("status of the link to the product", f.sendRequest(http.MethodGet, editorPath, nil).Code, http.StatusSeeOther)

	for _, kind := range review.Kinds {
		f.expectPage("/de"+queuePath+"?kind="+string(kind), `!(kind|finding|source)\.[a-z]+_`)
	}
}

func TestFiltersAndPagination(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database)

		var placeholders []model.Product
		for i := range 25 {
			placeholders = append(placeholders, newProduct(fmt.Sprint(i), fmt.Sprintf("Machine M%d", i), "9999", ""))
		}

		gearShop := catalogstore.ShopParams{Name: "b.test", StartURL: "https://b.test", Collections: []string{"gear"}}

		_, err := f.Store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{gearShop})
		storetest.RequireNoError(t, err)

		f.recordCrawl("a.test", newProduct("casein", "Night Casein 900 g", "28", ""))
		f.recordCrawl("b.test", placeholders...)

		f.expectPage(queuePath, "All <b>26<", "No nutrition <b>1<", "Placeholder <b>25<")
		f.expectPage(queuePath+"?collection=default", "All <b>1<", "Night Casein", "!Machine")
		f.expectPage(queuePath+"?shop=https://www.A.test/", "Night Casein", "!Machine")
		f.expectPage(queuePath+"?shop=a.test&collection=gear", "Nothing to review")
		f.expectPage(queuePath+"?shop=unknown.test&after=x", "No shop in the catalog")

		firstPage := f.sendRequest(http.MethodGet, queuePath+"?collection=gear", nil).Body.String()
		nextPath := html.UnescapeString(regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(firstPage)[1])
		f.expectPage(nextPath, "Machine M20.*Machine M24", "!Machine M19", `!rel="next"`, "<option selected>gear")

		_, err = f.Store.Catalog.MarkShopRemoved(f.Context(), "b.test")
		storetest.RequireNoError(t, err)

		f.expectPage(queuePath, "All <b>1<", "!Machine")

		location := f.sendRequest(http.MethodGet, nextPath, nil).Header().Get("Location")
		f.assertEqual("redirect from an empty page", location, "/en"+queuePath+"?collection=gear")
	})
}
