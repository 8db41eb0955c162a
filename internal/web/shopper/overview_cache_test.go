package shopper

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search"
)

func TestOverviewIsCachedOnlyForLargeCatalogs(t *testing.T) {
	var cache overviewCache
	start := time.Now()

	for _, step := range []struct {
		name                        string
		market                      string
		elapsed                     time.Duration
		productCount, expectedCount int
	}{
		{"small catalog", "DE", 0, 5, 5},
		{"small catalog was not cached", "DE", 0, minProductsToCache, minProductsToCache},
		{"large catalog was cached", "DE", overviewTTL - time.Second, minProductsToCache + 1, minProductsToCache},
		{"another market has its own entry", "FR", time.Second, 7, 7},
		{"entry expires", "DE", overviewTTL, minProductsToCache + 2, minProductsToCache + 2},
	} {
		got, err := cache.getOrCompute(overviewKey{market: step.market}, start.Add(step.elapsed), func() (catalogOverview, error) {
			return catalogOverview{Total: step.productCount, Facets: &search.Facets{}}, nil
		})
		if err != nil || got.Total != step.expectedCount {
			t.Errorf("%s: got %d, %v, expected %d", step.name, got.Total, err, step.expectedCount)
		}
	}
}
