package match

import (
	"cmp"
	"maps"
	"slices"
)

// maxSimilarGroupCount bounds the groups in which a food is searched under other words.
const maxSimilarGroupCount = 16

// selectSimilarGroupIDs returns the groups of the product's brand that share most of its words. A rare word counts more.
func (b *matchBatch) selectSimilarGroupIDs(product *pendingProduct) []int64 {
	if len(product.wordKeys) == 0 {
		return nil
	}

	weightsByID := map[int64]float64{}
	for _, key := range product.wordKeys {
		postings := b.index.postingsByKey[key]
		for _, p := range postings {
			weightsByID[p.groupID] += 1 + 1/float64(len(postings))
		}
	}

	ids := slices.SortedFunc(maps.Keys(weightsByID), func(x, y int64) int {
		if order := cmp.Compare(weightsByID[y], weightsByID[x]); order != 0 {
			return order
		}

		return cmp.Or(cmp.Compare(b.getCreationIndex(x), b.getCreationIndex(y)), cmp.Compare(x, y))
	})

	return ids[:min(len(ids), maxSimilarGroupCount)]
}

// getCreationIndex returns 0 for a stored group, which may not be loaded yet.
func (b *matchBatch) getCreationIndex(groupID int64) int {
	if group := b.groups[groupID]; group != nil {
		return group.creationIndex
	}

	return 0
}

func (b *matchBatch) findSimilarGroups(product *pendingProduct) []*productGroup {
	var groups []*productGroup
	for _, id := range b.selectSimilarGroupIDs(product) {
		if group := b.findGroup(id); group != nil && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}

	return groups
}
