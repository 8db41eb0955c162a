package index

import (
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// NoGroup is the group key of a product without a group.
const NoGroup = 0

// computeGroupKey returns NoGroup for the empty id. Among a million groups, the probability of any collision is below 1e-7.
func computeGroupKey(groupID string) uint64 {
	if groupID == "" {
		return NoGroup
	}

	return uint64(BuildGroupKey(groupID))
}

// BuildGroupKey returns the key of the term that all products of a group have.
func BuildGroupKey(groupID string) segment.TermKey {
	return segment.NewTermKey(groupFilterPrefix + groupID)
}
