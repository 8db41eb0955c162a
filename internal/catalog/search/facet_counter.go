package search

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// sparseCounter counts occurrences of small integers. Draining it costs nothing for values that did not occur.
type sparseCounter struct {
	counts         []int32
	nonZeroIndexes []int32 // has the capacity for one more than all values
}

// ensureCapacity discards the counts if it must grow the counter.
func (c *sparseCounter) ensureCapacity(length int) {
	if len(c.counts) < length {
		c.counts = make([]int32, length+length/4)
		c.nonZeroIndexes = make([]int32, 0, len(c.counts)+1)
	}
}

// add requires a positive count for the first occurrence of value. It has no branch, which would be unpredictable.
func (c *sparseCounter) add(value, count int32) {
	length := len(c.nonZeroIndexes)
	c.nonZeroIndexes[:length+1][length] = value
	c.nonZeroIndexes = c.nonZeroIndexes[:length+int(encodeBool(c.counts[value] == 0))]
	c.counts[value] += count
}

// encodeBool returns 1 for true and 0 for false. It compiles to no branch.
func encodeBool(value bool) int32 {
	if value {
		return 1
	}

	return 0
}

// drain calls visit for each value that occurred, and resets the counter.
func (c *sparseCounter) drain(visit func(value, count int32)) {
	for _, value := range c.nonZeroIndexes {
		visit(value, c.counts[value])
		c.counts[value] = 0
	}

	c.nonZeroIndexes = c.nonZeroIndexes[:0]
}

// drainTopValues returns up to limit of the most frequent values with their names, and resets the counter.
func (c *sparseCounter) drainTopValues(names []string, limit int) []FacetValue {
	if len(c.nonZeroIndexes) <= limit {
		return c.drainSortedValues(names)
	}

	// Comparing names is expensive, so most values are rejected by their count alone.
	minCount := c.computeMinTopCount(limit)
	top := make([]FacetValue, 0, limit+1)

	c.drain(func(value, count int32) {
		if int(count) < minCount {
			return
		}

		candidate := FacetValue{Value: names[value], Count: int(count)}
		if len(top) == limit && compareByCountDescending(candidate, top[limit-1]) >= 0 {
			return
		}

		position, _ := slices.BinarySearchFunc(top, candidate, compareByCountDescending)
		top = slices.Insert(top, position, candidate)

		if len(top) >= limit {
			top = top[:limit]
			minCount = max(minCount, top[limit-1].Count)
		}
	})

	return top
}

func (c *sparseCounter) drainSortedValues(names []string) []FacetValue {
	values := make([]FacetValue, 0, len(c.nonZeroIndexes))
	c.drain(func(value, count int32) { values = append(values, FacetValue{Value: names[value], Count: int(count)}) })
	slices.SortFunc(values, compareByCountDescending)

	return values
}

// computeMinTopCount returns a lower bound of the counts of the limit most frequent values.
func (c *sparseCounter) computeMinTopCount(limit int) int {
	const maxBucket = 63

	var histogram [maxBucket + 1]int32
	for _, value := range c.nonZeroIndexes {
		histogram[min(c.counts[value], maxBucket)]++
	}

	minCount := maxBucket
	valueCount := histogram[minCount]

	for minCount > 0 && int(valueCount) < limit {
		minCount--
		valueCount += histogram[minCount]
	}

	return minCount
}

func compareByCountDescending(a, b FacetValue) int {
	if a.Count != b.Count {
		return b.Count - a.Count
	}

	return cmp.Compare(a.Value, b.Value)
}

// A facetCounter first counts a segment's distinct lists of names, which are far fewer than its documents, and then
// expands those counts to the names.
//
// It can also count each value once per set, such as a product group.
type facetCounter struct {
	listCounts, valueCounts sparseCounter

	setNumber      uint64
	lastSetNumbers []uint64 // per value, of the last set that counted it
}

func (c *facetCounter) startSet() { c.setNumber++ }

// isInSet reports whether value was added since startSet.
func (c *facetCounter) isInSet(value int32) bool {
	return c.lastSetNumbers[value] == c.setNumber
}

// addValueToSet counts value unless it was added since startSet.
func (c *facetCounter) addValueToSet(value int32) {
	c.valueCounts.add(value, encodeBool(!c.isInSet(value)))
	c.lastSetNumbers[value] = c.setNumber
}

func (c *facetCounter) addToSet(values []int32) {
	for _, value := range values {
		c.addValueToSet(value)
	}
}

func (c *facetCounter) ensureCapacity(listCount, valueCount int) {
	c.listCounts.ensureCapacity(listCount)
	c.valueCounts.ensureCapacity(valueCount)

	if len(c.lastSetNumbers) < valueCount {
		c.lastSetNumbers = make([]uint64, len(c.valueCounts.counts))
	}
}

func (c *facetCounter) expandListCounts(lists *index.OrdinalLists) {
	c.listCounts.drain(func(listIndex, count int32) {
		for _, ordinal := range lists.Get(listIndex) {
			c.valueCounts.add(ordinal, count)
		}
	})
}

// facetBitCounts holds, for each bit of a segment.FacetMask, the number of products that have it.
type facetBitCounts [64]int

// add computes a positional population count of masks. It counts all 64 bits at once, first in 4-bit counters and
// then in 8-bit counters; the chunk sizes are the maximum values of those counters.
func (c *facetBitCounts) add(masks []segment.FacetMask) {
	const (
		everyFourthBit = 0x1111111111111111
		lowNibbles     = 0x0F0F0F0F0F0F0F0F
		maxNibble      = 15
		maxByte        = 255
	)

	for batch := range slices.Chunk(masks, maxByte) {
		var byteCounters [8]segment.FacetMask

		for chunk := range slices.Chunk(batch, maxNibble) {
			var nibbles0, nibbles1, nibbles2, nibbles3 segment.FacetMask
			for _, mask := range chunk {
				nibbles0 += mask & everyFourthBit
				nibbles1 += mask >> 1 & everyFourthBit
				nibbles2 += mask >> 2 & everyFourthBit
				nibbles3 += mask >> 3 & everyFourthBit
			}

			for i, nibbles := range [...]segment.FacetMask{nibbles0, nibbles1, nibbles2, nibbles3} {
				byteCounters[i] += nibbles & lowNibbles
				byteCounters[i+4] += nibbles >> 4 & lowNibbles
			}
		}

		for bit := range segment.FacetBitCount {
			c[bit] += int(uint8(byteCounters[bit%8] >> (bit &^ 7)))
		}
	}
}
