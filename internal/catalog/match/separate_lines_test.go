package match_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestGTINCopiedFromAnotherLineMakesNoMatch(t *testing.T) {
	t.Parallel()

	const (
		baseLine    = "Apex | Ember 300 g | Mango =4006381333931"
		secondLine  = "Apex | Ember Surge 300 g | Mango #5901234123457"
		copiedGTIN  = "Apex | Ember Surge 300 g | Mango #4006381333931"
		otherFlavor = "Apex | Ember Surge 300 g | Lemon #5901234123457"
	)

	for _, order := range [][]string{{"a", "b"}, {"b", "a"}} {
		linesByShop := map[string][]string{"a": {baseLine, secondLine}, "b": {copiedGTIN}}

		f := newFixture(t, storetest.NewSQLite(t))
		for _, shopName := range order {
			f.recordCrawl(shopName, linesByShop[shopName]...)
			f.computeMatchIDs()
		}

		f.assertMatches("a/1/0 b/0/0")
		f.assertGroups("a/0", "a/1 b/0")
		f.assertReviewKinds(model.ReviewItemConflict)
	}

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", baseLine, otherFlavor)
	f.recordCrawl("b", copiedGTIN)
	f.assertMatches("a/0/0 b/0/0")
}

func TestSubtitlesDoNotHideThatAShopSellsBothLines(t *testing.T) {
	t.Parallel()

	const (
		longName  = "Apex | Royal Ember Stim Free Pre-Workout | Mango"
		shortName = "Apex | Ember Stim Free Pre-Workout | Mango"
	)

	tests := map[string]struct {
		shopA, shopC    []string
		expectedMatches []string
	}{
		"no shop sells both":      {shopA: []string{longName}, expectedMatches: []string{"a/0/0 b/0/0"}},
		"first shop sells both":   {shopA: []string{longName, "Apex | Ember 300 g | Lemon"}},
		"another shop sells both": {shopA: []string{longName}, shopC: []string{"Apex | Royal Ember 300 g | Cherry", "Apex | Ember 300 g | Lemon"}},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawl("a", test.shopA...)
			f.recordCrawl("c", test.shopC...)
			f.computeMatchIDs()

			f.recordCrawl("b", shortName)
			f.assertMatches(test.expectedMatches...)
		})
	}
}
