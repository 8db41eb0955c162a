package assess

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// sharedIndicatorCache is a Store that queries the domains of each indicator once, because the members of a cluster
// have the same indicators. It serves one report, and is not safe for concurrent use.
type sharedIndicatorCache struct {
	Store
	rowsByQuery map[sharedIndicatorQuery][]assessmentstore.DomainIndicator
}

type sharedIndicatorQuery struct {
	indicator assessmentstore.Indicator
	limit     int
}

// newClusterReader returns an Assessor that can only load records, through a new sharedIndicatorCache.
func (a *Assessor) newClusterReader() *Assessor {
	cache := sharedIndicatorCache{Store: a.store, rowsByQuery: map[sharedIndicatorQuery][]assessmentstore.DomainIndicator{}}
	reader := &Assessor{store: cache, optOuts: a.optOuts, shops: a.shops, clock: a.clock}
	reader.protectedNames.Store(a.protectedNames.Load())

	return reader
}

func (c sharedIndicatorCache) ListDomainsSharingIndicator(
	ctx context.Context, indicator assessmentstore.DomainIndicator, limit int,
) ([]assessmentstore.DomainIndicator, error) {
	query := sharedIndicatorQuery{indicator: indicator.Indicator, limit: limit}

	if _, isCached := c.rowsByQuery[query]; !isCached {
		// This query excludes no domain, so it needs one more row.
		rows, err := c.Store.ListDomainsSharingIndicator(ctx, assessmentstore.DomainIndicator{Indicator: query.indicator}, limit+1)
		if err != nil {
			return nil, err
		}

		c.rowsByQuery[query] = rows
	}

	rows := slices.Clone(c.rowsByQuery[query])
	rows = slices.DeleteFunc(rows, func(row assessmentstore.DomainIndicator) bool { return row.Domain == indicator.Domain })

	return rows[:min(len(rows), limit)], nil
}
