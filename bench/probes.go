package main

import (
	"context"
	"errors"
	"slices"
)

// probeQueries have results that do not depend on an engine's stemming or typo tolerance.
var probeQueries = []string{"", `"dewalt"`, `"ryobi"`, `"makita"`}

// probedFacets hold only what the shops serve. The others depend on Shopwren's brand names and derived facts.
var probedFacets = []string{"shop", "category", "currency", "stock"}

// maxProbeDifference is the number of products by which two counts may differ, because tokenizers disagree on a few
// of a million titles.
const maxProbeDifference = 2

// probeResults holds, for each probe query, its total and then the sorted counts of each facet.
type probeResults [][]int

func (r probeResults) agreesWith(other probeResults) bool {
	areClose := func(a, b int) bool { return max(a-b, b-a) <= maxProbeDifference }

	return slices.EqualFunc(r, other, func(a, b []int) bool { return slices.EqualFunc(a, b, areClose) })
}

// runProbes returns the results on which all engines must agree.
// The probes are not collapsed, because Shopwren finds its groups and the peers are given theirs.
func (e *engine) runProbes(ctx context.Context) (probeResults, error) {
	var results probeResults

	for i, text := range probeQueries {
		query := newFilteredQuery(text, i)
		query.isCollapsed = false

		result, err := e.search(ctx, query)
		if err != nil {
			return nil, err
		}

		if text == "" && result.total == 0 {
			return nil, errors.New("the empty query matched no products")
		}

		counts := []int{result.total}
		for _, name := range probedFacets {
			counts = append(counts, slices.Sorted(slices.Values(result.facetCounts[name]))...)
		}

		results = append(results, counts)
	}

	return results, nil
}
