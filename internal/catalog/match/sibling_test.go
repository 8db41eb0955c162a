package match_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestRewordedTitleMatchesUnlessASiblingContradicts(t *testing.T) {
	const (
		plainWhey = "Apex | Storm Whey 1 kg | Vanilla | Mango"
		rangeWhey = "Apex | Athlete Storm Whey 1 kg | Vanilla | Banana"
	)

	tests := map[string]struct {
		shopA, shopB    []string
		expectedMatches []string
		expectedReviews []model.ReviewKind
	}{
		"omitted range": {
			shopA: []string{plainWhey}, shopB: []string{rangeWhey},
			expectedMatches: []string{"a/0/0 b/0/0"},
		},
		"range that distinguishes two products": {
			shopA: []string{plainWhey}, shopB: []string{rangeWhey, "Apex | Storm Whey 2 kg | Vanilla"},
		},
		"omitted strength": {
			shopA: []string{"Apex | Zinc 25 mg 90 Tablets"}, shopB: []string{"Apex | Zinc 90 Tablets"},
			expectedMatches: []string{"a/0/0 b/0/0"},
		},
		"omitted strength of a line with two strengths": {
			shopA: []string{"Apex | Zinc 25 mg 90 Tablets", "Apex | Zinc 50 mg 60 Tablets"}, shopB: []string{"Apex | Zinc 90 Tablets"},
			expectedReviews: []model.ReviewKind{"doubtful_match"},
		},
		"further word in two flavors": {
			shopA: []string{plainWhey}, shopB: []string{"Apex | Storm Whey Surge 1 kg | Vanilla | Mango"},
			expectedReviews: []model.ReviewKind{"doubtful_match"},
		},
		"embellished flavor": {
			shopA: []string{plainWhey}, shopB: []string{"Apex | Storm Whey | 1 kg / French Vanilla"},
			expectedReviews: []model.ReviewKind{"doubtful_match"},
		},
		"embellishment that distinguishes two flavors": {
			shopA: []string{plainWhey}, shopB: []string{"Apex | Storm Whey | 1 kg / French Vanilla | 2 kg / Vanilla"},
		},
		"missing size of a line with one size": {
			shopA: []string{plainWhey}, shopB: []string{"Apex | Storm Whey | Vanilla"},
			expectedMatches: []string{"a/0/0 b/0/0"},
		},
		"missing size of a line with two sizes": {
			shopA: []string{plainWhey, "Apex | Storm Whey 2 kg | Banana"}, shopB: []string{"Apex | Storm Whey | Vanilla"},
			expectedReviews: []model.ReviewKind{"doubtful_match"},
		},
		"unknown word after the name": {
			shopA: []string{"Apex | Storm 1 kg | Vanilla"}, shopB: []string{"Apex | Storm Surge 1 kg | Vanilla"},
			expectedReviews: []model.ReviewKind{"doubtful_match"},
		},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			for _, crawls := range [][]string{{"a", "b"}, {"b", "a"}} {
				f := newFixture(t, storetest.NewSQLite(t))
				linesByShop := map[string][]string{"a": test.shopA, "b": test.shopB}

				for _, shopName := range crawls {
					f.recordCrawl(shopName, linesByShop[shopName]...)
					f.computeMatchIDs()
				}

				f.assertMatches(test.expectedMatches...)

				if crawls[0] == "a" {
					f.assertReviewKinds(test.expectedReviews...)
				}
			}
		})
	}
}
