package match_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// decisionCase is a catalog with a decision of the operator. It leaves no open review entry.
type decisionCase struct {
	linesByShop map[string][]string
	decide      func(f *fixture)
	expected    []string // the matches
}

func (f *fixture) dismissEntries(kinds ...model.ReviewKind) {
	f.Helper()

	for _, entry := range f.assertReviewKinds(kinds...) {
		f.requireNoError(f.store.Catalog.SaveReviewStatus(f.Context(), []int64{entry.ID}, model.ReviewDismissed))
	}
}

var decisionCasesByName = map[string]decisionCase{
	"join": {
		linesByShop: map[string][]string{"a": {fryer}, "b": {fryer}, "c": {kettle}, "d": {kettle}},
		decide:      func(f *fixture) { f.requireNoError(f.mergeOffers("a/0/0", "c/0/0")) },
		expected:    []string{"a/0/0 b/0/0 c/0/0 d/0/0"},
	},
	"split": {
		linesByShop: map[string][]string{"a": {fryer}, "b": {fryer}, "c": {fryer}},
		decide:      func(f *fixture) { f.requireNoError(f.splitOffers("c/0/0")) },
		expected:    []string{"a/0/0 b/0/0"},
	},
	"quantity correction": {
		linesByShop: map[string][]string{"a": {whey}, "b": {whey}, "c": nil, "d": nil},
		decide: func(f *fixture) {
			f.correctQuantity("900 g", "a", "b")
			f.computeMatchIDs()
			f.recordCrawl("c", whey)
			f.recordCrawl("d", whey)
		},
		expected: []string{"a/0/0 b/0/0 c/0/0 d/0/0"},
	},
	"quantity correction of some shops": {
		linesByShop: map[string][]string{"a": {whey}, "b": {whey}, "c": {whey}, "d": {whey}},
		decide:      func(f *fixture) { f.correctQuantity("900 g", "a", "b") },
		expected:    []string{"a/0/0 b/0/0", "c/0/0 d/0/0"},
	},
	"dismissed GTIN conflict": {
		linesByShop: map[string][]string{"a": {"Valdora | Oro 1 kg | =036000291452"}, "b": {"Valdora | Oro 500 g | =036000291452"}},
		decide:      func(f *fixture) { f.dismissEntries("item_conflict") },
	},
	"dismissed quantity conflict": {
		linesByShop: map[string][]string{"a": {whey}, "b": {"Apex | Summit Whey 900 g"}},
		decide: func(f *fixture) {
			f.requireNoError(f.mergeOffers("a/0/0", "b/0/0"))
			f.dismissEntries("item_conflict")
		},
		expected: []string{"a/0/0 b/0/0"},
	},
	"dismissed doubtful match": {
		linesByShop: map[string][]string{
			"a": {"Apex | Zinc 25 mg 90 Tablets", "Apex | Zinc 50 mg 60 Tablets"},
			"b": {"Apex | Zinc 25 mg 90 Tablets", "Apex | Zinc 50 mg 60 Tablets"},
			"c": {"Apex | Zinc 90 Tablets"},
		},
		decide:   func(f *fixture) { f.dismissEntries("doubtful_match") },
		expected: []string{"a/0/0 b/0/0", "a/1/0 b/1/0"},
	},
}

// absencesByName take the products of a shop out of matching, and then bring them back.
var absencesByName = map[string]func(f *fixture, shopName string){
	"delisted": func(f *fixture, shopName string) {
		products := f.productsByShop[shopName]

		f.recordCrawl(shopName)
		f.computeMatchIDs()
		f.recordCrawlProducts(shopName, products...)
	},
	"removed": func(f *fixture, shopName string) {
		_, err := f.store.Catalog.MarkShopRemoved(f.Context(), shopName+".example")
		f.requireNoError(err)
		f.computeMatchIDs()
		f.requireNoError(f.store.Catalog.RestoreShop(f.Context(), shopName+".example"))
	},
}

func TestDecisionOutlastsAbsenceOfEachShop(t *testing.T) {
	for caseName, testCase := range decisionCasesByName {
		for absenceName, leaveAndReturn := range absencesByName {
			t.Run(caseName+"/"+absenceName, func(t *testing.T) {
				t.Parallel()

				f := newFixture(t, storetest.NewSQLite(t))
				shopNames := slices.Sorted(maps.Keys(testCase.linesByShop))

				for _, shopName := range shopNames {
					f.recordCrawl(shopName, testCase.linesByShop[shopName]...)
					f.computeMatchIDs()
				}

				testCase.decide(f)
				f.assertMatches(testCase.expected...)

				for _, shopName := range shopNames {
					t.Logf("absence of shop %s", shopName)
					leaveAndReturn(f, shopName)
					f.assertMatches(testCase.expected...)
					f.assertReviewKinds()
				}
			})
		}
	}
}

func TestInheritedCorrectionOutlastsAbsenceOfAllCorrectedShops(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCorrectedWhey()
		f.recordCrawl("c", whey)
		f.assertMatches("a/0/0 b/0/0 c/0/0")

		f.recordCrawl("a")
		f.recordCrawl("b")
		f.assertMatches()

		f.recordCrawl("a", whey)
		f.assertMatches()

		f.recordCrawl("b", whey)
		f.assertMatches("a/0/0 b/0/0 c/0/0")
		f.assertItemFacts("c", "[900]")
	})
}

func TestConflictAmongJoinedOffersLeavesNoWork(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		for _, shopName := range []string{"a", "b", "c"} {
			f.recordCrawl(shopName, whey)
		}

		f.recordCrawl("d", "Apex | Summit Whey 900 g")
		f.computeMatchIDs()
		f.requireNoError(f.mergeOffers("a/0/0", "b/0/0", "c/0/0", "d/0/0"))

		f.recordCrawl("a", "Apex | Apex Summit Whey, 1 kg")
		f.assertMatches("a/0/0 b/0/0 c/0/0 d/0/0")

		// The conflict of quantities requeues its products, which must end.
		position, err := f.store.DB.GetLatestChangePosition(f.Context())
		f.requireNoError(err)
		f.computeMatchIDs()

		changes, err := f.store.DB.ListChanges(f.Context(), position, 1)
		if err != nil || len(changes) > 0 {
			f.Errorf("got the changes %v and error %v from a further pass, expected none", changes, err)
		}
	})
}
