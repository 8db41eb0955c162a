package basket

import "math/bits"

// Buckets of reduced costs have a logarithmic width: a key has 6 bits for the magnitude and mantissaBits for the leading digits.
const (
	mantissaBits          = 4
	reducedCostBucketBits = 6 + mantissaBits
)

// partIndex lists the sets of items that can be part of a cheaper partition, by highest item and by reduced cost.
type partIndex struct {
	parts      []itemSet
	isIndexed  []uint64 // a bit set
	bucketEnds []int    // offsets into parts, by bucket key
}

// newPartIndex sorts the sets whose reduced cost is at most gap by counting sort.
func newPartIndex(costs []int64, bound *lowerBound, gap int64) *partIndex {
	index := &partIndex{
		isIndexed:  make([]uint64, (len(costs)+63)/64),
		bucketEnds: make([]int, MaxItems<<reducedCostBucketBits),
	}

	for part := itemSet(1); int(part) < len(costs); part++ {
		if reducedCost := bound.computeReducedCost(part, costs[part]); reducedCost <= gap && !isDecomposable(part, costs) {
			index.isIndexed[part/64] |= 1 << (part % 64)
			index.bucketEnds[computeBucketKey(bits.Len32(part)-1, reducedCost)]++
		}
	}

	// Each count becomes the start of its bucket, and filling the bucket moves it to the end.
	partCount := 0
	for key, count := range index.bucketEnds {
		index.bucketEnds[key] = partCount
		partCount += count
	}

	index.parts = make([]itemSet, partCount)
	for part := itemSet(1); int(part) < len(costs); part++ {
		if index.contains(part) {
			end := &index.bucketEnds[computeBucketKey(bits.Len32(part)-1, bound.computeReducedCost(part, costs[part]))]
			index.parts[*end] = part
			*end++
		}
	}

	return index
}

// isDecomposable reports whether ordering one item of part separately costs no more. Some cheapest partition has no such part.
func isDecomposable(part itemSet, costs []int64) bool {
	for rest := part; rest != 0; rest &= rest - 1 {
		item := rest & -rest
		if item != part && costs[part^item]+costs[item] <= costs[part] {
			return true
		}
	}

	return false
}

func computeBucketKey(highestIndex int, reducedCost int64) int {
	shift := max(0, bits.Len64(uint64(reducedCost))-mantissaBits-1)

	return highestIndex<<reducedCostBucketBits + shift<<mantissaBits + int(reducedCost>>shift)
}

func (p *partIndex) contains(part itemSet) bool {
	return p.isIndexed[part/64]>>(part%64)&1 != 0
}

// listParts returns the parts with the given highest item whose reduced cost is at most slack, and a few just above it.
func (p *partIndex) listParts(highestIndex int, slack int64) []itemSet {
	start := 0
	if highestIndex > 0 {
		start = p.bucketEnds[computeBucketKey(highestIndex, 0)-1]
	}

	return p.parts[start:p.bucketEnds[computeBucketKey(highestIndex, slack)]]
}
