package match_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
)

func (f *fixture) applyOverrides(update match.OverrideUpdate, planErr error) error {
	if planErr != nil {
		return planErr
	}

	f.requireNoError(f.matcher.SaveOverrides(f.Context(), update))

	return f.matcher.Update(f.Context())
}

func (f *fixture) mergeOffers(keys ...string) error {
	return f.applyOverrides(f.matcher.PlanItemJoin(f.Context(), f.findOffers(keys...)))
}

func (f *fixture) splitOffers(keys ...string) error {
	return f.applyOverrides(f.matcher.PlanItemSplit(f.Context(), f.findOffers(keys...)))
}

func TestMergeOverrideCombinesMatchesAndPersistsAcrossCrawls(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", fryer)
		f.recordCrawl("b", fryer)
		f.recordCrawl("c", kettle)
		f.assertMatches("a/0/0 b/0/0")

		f.requireNoError(f.mergeOffers("a/0/0", "c/0/"))
		f.assertMatches("a/0/0 b/0/0 c/0/0")

		f.recordCrawl("c")
		f.assertMatches("a/0/0 b/0/0")

		f.recordCrawl("c", kettle+" Mk2")
		f.recordCrawl("d", fryer)
		f.assertMatches("a/0/0 b/0/0 c/0/0 d/0/0")

		f.requireNoError(f.splitOffers("c/0/0"))
		f.assertMatches("a/0/0 b/0/0 d/0/0")
	})
}

func TestSplitOverridePersistsAcrossCrawlsUntilMerge(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		for _, shopName := range []string{"a", "b", "c"} {
			f.recordCrawl(shopName, fryer)
		}

		oldMatchID := f.computeMatchIDs()["b/0/0"]

		f.requireNoError(f.splitOffers("c/0/0"))
		f.assertMatches("a/0/0 b/0/0")

		f.recordCrawl("c", blackFryer)
		f.recordCrawl("d", fryer)
		f.assertMatches("a/0/0 b/0/0 d/0/0")

		f.requireNoError(f.mergeOffers("c/0/0", "d/0/0"))
		f.assertMatches("a/0/0 b/0/0 c/0/0 d/0/0")

		newMatchID := f.computeMatchIDs()["c/0/0"]
		if newMatchID != oldMatchID {
			f.Errorf("match ID: got %s, expected %s", newMatchID, oldMatchID)
		}
	})
}

func TestInvalidOverridesAreRejected(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		assertErrorContains := func(err error, expected string) {
			f.Helper()

			if err == nil || !strings.Contains(err.Error(), expected) {
				f.Errorf("got %v, expected an error that contains %q", err, expected)
			}
		}

		f.recordCrawl("a", kettle, fryer+" | Black | White")

		_, err := f.matcher.FindOffer(f.Context(), "a.example", "1", "")
		assertErrorContains(err, "has 2 variants")

		_, err = f.matcher.FindOffer(f.Context(), "a.example", "1", "7")
		assertErrorContains(err, "not found")

		assertErrorContains(f.mergeOffers("a/0/0", "a/1/0"), "two shops")
		assertErrorContains(f.splitOffers("a/0/0"), "not in a match")
	})
}
