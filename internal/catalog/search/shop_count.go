package search

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// shopMark is what countGroupShops knows of a shop. A positive value is the number of the last group that counted it.
type shopMark int32

const (
	uncheckedShop shopMark = 0
	uncountedShop shopMark = -1
)

// listShopCounts returns the Hit.ShopCount of each of listings.
func (e *queryExecution) listShopCounts(listings []*model.Listing) []int {
	shopCount := len(e.ShopNames())
	e.shopMarks = slices.Grow(e.shopMarks[:0], shopCount)[:shopCount]
	clear(e.shopMarks)

	counts := make([]int, len(listings))
	countByGroup := map[string]int{}

	for i, listing := range listings {
		groupID := listing.ProductGroupID
		if groupID == "" || e.HidesGroups != nil && e.HidesGroups(listing.Shop) {
			counts[i] = 1
			continue
		}

		if _, ok := countByGroup[groupID]; !ok {
			countByGroup[groupID] = e.countGroupShops(groupID, shopMark(i+1))
		}

		counts[i] = countByGroup[groupID]
	}

	return counts
}

// countGroupShops counts the shops in scope that have a product of the group, pass the ShopFilter and show their groups.
func (e *queryExecution) countGroupShops(groupID string, groupNumber shopMark) int {
	count := 0

	e.ForEachPostings(index.BuildGroupKey(groupID), &e.transientPostings, func(segmentIndex int, postings *segment.Postings) {
		reader := e.Readers[segmentIndex]
		docValues := reader.DocValues()

		postings.ForEach(e.scopeDocs[segmentIndex], func(doc segment.DocID, _ segment.Impact) {
			if e.markShop(&reader.Runs[docValues[doc].RunIndex], groupNumber) {
				count++
			}
		})
	})

	return count
}

// markShop reports whether the shop of run counts, and was not counted for groupNumber yet.
func (e *queryExecution) markShop(run *index.ShopRun, groupNumber shopMark) bool {
	mark := &e.shopMarks[run.Ordinal]
	if *mark == uncheckedShop && (e.hidesGroups(run) || e.ShopFilter != nil && !e.ShopFilter(run.Shop.Shop)) {
		*mark = uncountedShop
	}

	if *mark == uncountedShop || *mark == groupNumber {
		return false
	}

	*mark = groupNumber

	return true
}
