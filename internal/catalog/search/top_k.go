package search

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// rankedDoc is a candidate hit. Candidates are ordered by tier, then by sortKey, then by productNumber.
type rankedDoc struct {
	sortKey                 float64
	productNumber           uint32
	tier                    uint8
	doc                     segment.DocID
	segmentIndex            int32
	staticBoost, titleBoost float32
	members                 memberRange // of its group, in a collapsed search
	explanation             *Explanation
}

// A tier is the sum of the tier of the unit, which keeps unit prices of different units apart, and of the first two of
// these that apply. unrankedTier follows all such sums.
const (
	unknownCurrencyTier = uint8(len(segment.Units))
	unknownShippingTier = 2 * unknownCurrencyTier
	unrankedTier        = 2 * unknownShippingTier
)

// sortPosition is the tier and the sort key of an offer, or a bound of them.
type sortPosition struct {
	key  float64
	tier uint8
}

func (p sortPosition) precedes(other sortPosition) bool {
	return p.tier < other.tier || p.tier == other.tier && p.key < other.key
}

func (d *rankedDoc) compare(other *rankedDoc) int {
	switch {
	case d.tier != other.tier:
		return int(d.tier) - int(other.tier)
	case d.sortKey != other.sortKey:
		return cmp.Compare(d.sortKey, other.sortKey)
	default:
		return cmp.Compare(d.productNumber, other.productNumber)
	}
}

func sortRankedDocs(docs []rankedDoc) {
	slices.SortFunc(docs, func(a, b rankedDoc) int { return a.compare(&b) })
}

// maxInitialHeapCapacity avoids a large allocation for a deep page of a query with few matches.
const maxInitialHeapCapacity = 256

// topKHeap keeps the best candidates. Once it is full, entries is a binary heap with the worst candidate at the root.
type topKHeap struct {
	entries   []rankedDoc
	capacity  int
	threshold rankedDoc // what a candidate must beat
}

func newTopKHeap(capacity int) *topKHeap {
	return &topKHeap{
		entries:   make([]rankedDoc, 0, min(capacity, maxInitialHeapCapacity)),
		capacity:  capacity,
		threshold: rankedDoc{tier: unrankedTier + 1},
	}
}

// isCompetitive reports whether a candidate beats the threshold.
// It dereferences productNumber only for a tie, which usually saves a cache miss.
func (h *topKHeap) isCompetitive(tier uint8, sortKey float64, productNumber *uint32) bool {
	if tier != h.threshold.tier {
		return tier < h.threshold.tier
	}

	return sortKey < h.threshold.sortKey || sortKey == h.threshold.sortKey && *productNumber < h.threshold.productNumber
}

func (h *topKHeap) insert(candidate rankedDoc) {
	if !h.isCompetitive(candidate.tier, candidate.sortKey, &candidate.productNumber) {
		return
	}

	if len(h.entries) == h.capacity {
		h.entries[0] = candidate
		h.siftDown(0)
		h.threshold = h.entries[0]

		return
	}

	h.entries = append(h.entries, candidate)
	if len(h.entries) == h.capacity {
		for parent := h.capacity/2 - 1; parent >= 0; parent-- {
			h.siftDown(parent)
		}

		h.threshold = h.entries[0]
	}
}

func (h *topKHeap) siftDown(parent int) {
	entries := h.entries

	for {
		child := 2*parent + 1
		if child+1 < len(entries) && entries[child+1].compare(&entries[child]) > 0 {
			child++
		}

		if child >= len(entries) || entries[child].compare(&entries[parent]) <= 0 {
			return
		}

		entries[parent], entries[child] = entries[child], entries[parent]
		parent = child
	}
}
