package listing_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/catalog/search"
)

func TestBriefListingIsNeitherCollapsedNorCounted(t *testing.T) {
	f := newFixture(t)
	matcher := match.New(match.Stores{Catalog: f.store.Catalog, DB: f.store.DB, Changes: f.store.Scheduler}, f.settings)
	requireNoError(t, matcher.Update(t.Context()))

	// The listings of a.test are brief on the main site, and complete in the collection "open".
	for scope, expected := range map[string]struct{ hitCount, shopCount int }{"open": {1, 2}, "": {2, 1}} {
		view := f.newView(scope)

		results, err := view.Search(t.Context(), search.Query{Text: "beans", Collapse: true})
		if err != nil || len(results.Hits) != expected.hitCount {
			t.Fatalf("scope %q: got %+v, %v, expected %d hits", scope, results, err, expected.hitCount)
		}

		for _, hit := range results.Hits {
			if hit.ShopCount != expected.shopCount || hit.TotalPrice.IsKnown() != (scope == "open") {
				t.Errorf("scope %q: got %+v, expected %d shops, and a total price only for a complete listing", scope, hit, expected.shopCount)
			}

			if hit.ProductGroupID == nil {
				continue
			}

			group, err := view.GetProductGroup(t.Context(), *hit.ProductGroupID)
			if err != nil || len(group.Products) != hit.ShopCount {
				t.Errorf("scope %q: got the group %+v, %v, expected %d shops", scope, group, err, hit.ShopCount)
			}
		}
	}
}
