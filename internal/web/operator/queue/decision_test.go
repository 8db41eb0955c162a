package queue_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/review"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func describeOutlier(f *fixture) any { return f.getOffer("c.test", "whey").IsRanked() }

func describeZincMatch(f *fixture) any {
	matchID := f.getOffer("b.test", "zinc").MatchID
	return matchID != "" && matchID == f.getOffer("a.test", "zinc").MatchID
}

var decisionCases = map[string]struct {
	entry, form   string
	describeState func(*fixture) any
	expectedState string
}{
	"accept an outlier":  {"price_outlier", "decision=accept", describeOutlier, "true"},
	"dismiss an outlier": {"price_outlier", "decision=dismiss", describeOutlier, "false"},
	"join":               {"doubtful_match", "decision=join", describeZincMatch, "true"},
	"accept a match":     {"doubtful_match", "decision=accept", describeZincMatch, "true"},
	"keep apart":         {"doubtful_match", "decision=separate", describeZincMatch, "false"},
	"pick a shop's nutrition": {"item_conflict", "choice=protein%3D80+fat%3D5", func(f *fixture) any {
		return *f.getOffer("b.test", "whey").Nutrition().ProteinG
	}, "80"},
	"pick a quantity": {"quantity_conflict", "choice=250+g", func(f *fixture) any {
		return f.getOffer("c.test", "tea").Facts.Quantity
	}, "&{250 g}"},
	"type the quantity of an item": {"missing_quantity a.test", "value=2+x+250+g", func(f *fixture) any {
		return f.getOffer("b.test", "beans").Facts.Quantity
	}, "&{500 g}"},
	"dismiss a whole item": {"missing_quantity a.test", "decision=dismiss", func(f *fixture) any {
		return f.getOffer("b.test", "beans").Facts.Quantity
	}, "<nil>"},
	"choose a subcategory": {"missing_category", "choice=decaf", func(f *fixture) any {
		return f.getOffer("c.test", "blend").Listing.Facts.Categories
	}, "[coffee decaf]"},
	"type the protein": {"missing_nutrition c.test/casein", "value=77,5+g", func(f *fixture) any {
		offer := f.getOffer("c.test", "casein")
		return offer.ProteinGrams(offer.Nutrition())
	}, "697.5"},
}

func (f *fixture) countEntries(kind string) int {
	return len(slices.DeleteFunc(f.describeQueue(), func(line string) bool { return !strings.HasPrefix(line, kind) }))
}

func TestDecisionCanBeUndoneAndPersists(t *testing.T) {
	for name, test := range decisionCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
				f := newFixture(t, database)
				f.seedEachKind()

				formerQueue := slices.Sorted(slices.Values(f.describeQueue()))
				formerState := test.describeState(f)

				submitDecision := func() { f.submitForm(test.form+"&entry="+f.findEntryID(test.entry), http.StatusSeeOther) }
				assertDecided := func(step string) {
					f.assertEqual("state after "+step, test.describeState(f), test.expectedState)
					f.assertEqual("entries after "+step, f.countEntries(strings.TrimSuffix(test.entry, " a.test")), 0)
				}

				submitDecision()
				assertDecided("the decision")

				f.undoLastChange()
				f.assertEqual("state after the undo", test.describeState(f), formerState)
				f.assertEqual("queue after the undo", slices.Sorted(slices.Values(f.describeQueue())), formerQueue)

				submitDecision()

				for shopName, products := range f.productsByShop {
					for i := range products {
						products[i].Description += "<p>Now with a new label.</p>"
					}

					f.recordCrawl(shopName, products...)
				}

				assertDecided("a crawl")
				f.restartApp()
				assertDecided("a restart")
				f.restoreBackup()
				assertDecided("a restore")
			})
		})
	}
}

func TestSelectionIsOneChange(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.seedEachKind()

	formerCount := len(f.listEntries())
	f.submitForm("decision=accept&entry="+f.findEntryID("price_outlier")+"&entry="+f.findEntryID("doubtful_match"), http.StatusSeeOther)
	f.assertEqual("state", []any{describeOutlier(f), describeZincMatch(f)}, "[true true]")

	f.undoLastChange()
	f.assertEqual("state after the undo", []any{describeOutlier(f), describeZincMatch(f)}, "[false false]")
	f.assertEqual("entries after the undo", len(f.listEntries()), formerCount)
}

func TestInvalidDecisionChangesNothing(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.seedEachKind()

	formerQueue := f.describeQueue()
	outlier := "&entry=" + f.findEntryID("price_outlier")

	f.submitForm("decision=accept", http.StatusBadRequest, "Select at least one entry")
	f.submitForm("decision=accept&entry=first", http.StatusBadRequest)
	f.submitForm("decision=accept&entry=999"+outlier, http.StatusNotFound, "decided or has changed")
	f.submitForm("decision=join"+outlier, http.StatusBadRequest, "does not apply")
	f.submitForm("decision=explode"+outlier, http.StatusBadRequest, "does not apply")
	f.submitForm("value=+"+outlier, http.StatusBadRequest, "Give one quantity")
	f.submitForm("value=plenty"+outlier, http.StatusBadRequest, "Give one quantity")
	f.submitForm("value=1+kg&_version=outdated"+outlier, http.StatusConflict)
	f.submitForm(fmt.Sprintf("value=1+kg&entry=%s%s", f.findEntryID("missing_category"), outlier), http.StatusBadRequest, "does not apply")
	f.submitForm("choice=socks&entry="+f.findEntryID("missing_category"), http.StatusBadRequest, "Choose a category")
	f.assertEqual("queue", f.describeQueue(), formerQueue)

	f.submitForm("decision=dismiss"+outlier, http.StatusSeeOther)
	f.submitForm("decision=accept"+outlier, http.StatusConflict, "decided or has changed")
	f.assertEqual("is ranked", describeOutlier(f), false)
}

func TestDismissalOutlastsDelisting(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	casein := newProduct("casein", "Night Casein 900 g", "28", "")

	f.recordCrawl("a.test", casein)
	f.submitForm("decision=dismiss&entry="+f.findEntryID("missing_nutrition"), http.StatusSeeOther)
	f.recordCrawl("a.test")
	f.recordCrawl("a.test", casein)
	f.assertEqual("queue", f.describeQueue(), "[]")
}

func TestQuantityAppliesToFlavorsAtOnePrice(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))

	whey := newProduct("whey", "Glacier Whey", "30", "Per 100 g: protein 80 g", "Vanilla", "Banana", "Vanilla Family Pack")
	whey.Variants[2].Price = model.ParseAmount("55")
	f.recordCrawl("a.test", whey)
	f.assertEqual("entries", f.countEntries("missing_quantity"), 2)

	f.submitForm("value=1+kg&entry="+f.findEntryID("missing_quantity"), http.StatusSeeOther)

	offers := f.getOffer("a.test", "whey").Listing.Offers
	f.assertEqual("unit prices", []any{offers[0].UnitPrice().Float(), offers[1].UnitPrice().Float(), offers[2].Facts.Quantity}, "[30 30 <nil>]")
}

func TestMissingFactCannotBeAccepted(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.seedEachKind()

	formerQueue := f.describeQueue()

	for _, kind := range []string{"missing_category", "missing_quantity", "missing_nutrition"} {
		f.submitForm("decision=accept&entry="+f.findEntryID("price_outlier")+"&entry="+f.findEntryID(kind), http.StatusBadRequest, "does not apply")
		f.expectPage(queuePath+"?kind="+kind, `!value="accept"`)
	}

	f.assertEqual("queue", f.describeQueue(), formerQueue)
}

func TestWholesaleQuantityCanBeCorrected(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a.test", newProduct("gainer", "Mass Gainer 54kg", "58", "", "Vanilla", "Banana"))

	form := "value=5.4+kg"
	for _, entry := range f.listEntries() {
		if entry.Kind == model.ReviewKind(model.ExcludedWholesale) {
			form += fmt.Sprintf("&entry=%d", entry.ID)
		}
	}

	f.submitForm(form, http.StatusSeeOther)
	f.assertEqual("is ranked", f.getOffer("a.test", "gainer").IsRanked(), true)
	f.expectPage(queuePath, `Corrected in review</b> · Mass Gainer 54kg \(a.test\) &#43;1`)
}

func TestProteinCanBePercentage(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a.test", newProduct("casein", "Night Casein 900 g", "28", ""))

	f.submitForm("value=70+%25&entry="+f.findEntryID("missing_nutrition"), http.StatusSeeOther)
	f.assertEqual("protein", *f.getOffer("a.test", "casein").Nutrition().ProteinG, 70)
}

func TestUnknownFilterIsNoEmptyQueue(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.seedEachKind()
	f.expectPage(queuePath+"?shop=typo.test", "No shop in the catalog has this address", "!Nothing to review")

	err := f.Review.ForEachEntry(t.Context(), review.Filter{Collection: "typo"}, func(review.Entry) {})
	f.assertEqual("error", err, `no shop is in the collection "typo": expected one of [default]`)
}

func TestChoiceSettlesConflictWithinItem(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))

	recordStorm := func(shopName, title, productType string) {
		product := newProduct("storm", title, "25", "")
		product.Categories = []string{productType}
		f.recordCrawl(shopName, product)
	}

	recordStorm("a.test", "Storm 300 g", "Pre-Workout")
	recordStorm("b.test", "Storm 12 oz", "Fat Burner")

	keys := []model.ProductKey{f.getOffer("a.test", "storm").Key(), f.getOffer("b.test", "storm").Key()}
	storetest.RequireNoError(t, f.Joins.JoinItems(t.Context(), keys))

	f.assertEqual("conflicts", f.countEntries("item_conflict"), 2)
	f.expectPage(queuePath, "different quantities", "300 g is right", "340.19 g is right", "different categories", "Fat burners is right",
		"!queue-categories", `<option value="creatine">`)

	for _, entry := range f.listEntries() {
		choice := slices.Max(entry.ListChoices())
		f.submitForm(fmt.Sprintf("choice=%s&entry=%d", url.QueryEscape(choice), entry.ID), http.StatusSeeOther)
	}

	f.assertEqual("entries after the choices", f.describeQueue(), "[]")
	f.assertEqual("quantity", f.getOffer("a.test", "storm").Facts.Quantity, "&{340.19 g}")
	f.assertEqual("categories", f.getOffer("b.test", "storm").Listing.Facts.Categories, "[pre-workout]")
}
