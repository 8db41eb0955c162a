package shopper

import (
	"sync"
	"time"
)

// An overview of minProductsToCache products takes about a millisecond to compute. A larger one is kept for overviewTTL.
// The minimum also bounds the number of entries, whatever names visitors request.
const (
	minProductsToCache = 1000
	overviewTTL        = time.Minute
)

type overviewKey struct {
	scope, market, brands, categories string
	hasAllFacetValues                 bool
}

type cachedOverview struct {
	catalogOverview
	computedAt time.Time
}

// overviewCache caches large overviews, which its callers must not modify. It is safe for concurrent use.
type overviewCache struct {
	entries sync.Map // cachedOverview by overviewKey
}

func (c *overviewCache) getOrCompute(key overviewKey, now time.Time, compute func() (catalogOverview, error)) (catalogOverview, error) {
	if entry, ok := c.entries.Load(key); ok {
		cached := entry.(cachedOverview)
		if now.Sub(cached.computedAt).Abs() < overviewTTL {
			return cached.catalogOverview, nil
		}
	}

	overview, err := compute()
	if err != nil {
		return catalogOverview{}, err
	}

	// The total counts a group once, but the work grows with the shops that sell it.
	productCount := 0
	for _, shop := range overview.Facets.Shops {
		productCount += shop.Count
	}

	if max(productCount, overview.Total) >= minProductsToCache {
		c.entries.Store(key, cachedOverview{catalogOverview: overview, computedAt: now})
	}

	return overview, nil
}
