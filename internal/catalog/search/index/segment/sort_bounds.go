package segment

import (
	"math"
	"math/bits"
	"slices"
)

// SortBounds has, per document, a lower bound of the sort keys of its offers.
//
// Most orders rank few documents. If so, the section has the set of those documents, the number of them before each
// word of the set, and their bounds. Otherwise it has a bound for each document.
type SortBounds struct {
	values        []float32
	rankedDocs    DocSet // nil if values has all documents
	earlierCounts []uint32
}

// Sizes in bytes.
const (
	sortBoundSize    = 4
	earlierCountSize = 4
)

// SortBounds returns the bounds for order.
func (s *Segment) SortBounds(order SortOrder) SortBounds {
	content := s.readSection[byte](sortBoundsSection + sectionID(order))
	if len(content) == sortBoundSize*s.Len() {
		return SortBounds{values: castSlice[float32](content)}
	}

	countsOffset := docSetWordSize * ComputeDocSetLength(s.Len())
	valuesOffset := countsOffset + earlierCountSize*ComputeDocSetLength(s.Len())

	return SortBounds{
		rankedDocs:    castSlice[uint64](content[:countsOffset]),
		earlierCounts: castSlice[uint32](content[countsOffset:valuesOffset]),
		values:        castSlice[float32](content[valuesOffset:]),
	}
}

// Get returns the bound of doc, which is Unranked if none of its offers has a key.
func (b *SortBounds) Get(doc DocID) float32 {
	if b.rankedDocs == nil {
		return b.values[doc]
	}

	// The shift leaves the bits up to that of doc, which becomes the top bit.
	word := b.rankedDocs[doc/64] << (63 - doc%64)
	if word>>63 == 0 {
		return float32(Unranked)
	}

	return b.values[int(b.earlierCounts[doc/64])+bits.OnesCount64(word)-1]
}

func encodeSortBounds(bounds []float32) []byte {
	sparse := SortBounds{rankedDocs: make(DocSet, ComputeDocSetLength(len(bounds)))}

	for doc, bound := range bounds {
		if doc%64 == 0 {
			sparse.earlierCounts = append(sparse.earlierCounts, uint32(len(sparse.values)))
		}

		if float64(bound) != Unranked {
			sparse.rankedDocs.Add(DocID(doc))
			sparse.values = append(sparse.values, bound)
		}
	}

	content := slices.Concat(castToBytes(sparse.rankedDocs), castToBytes(sparse.earlierCounts), castToBytes(sparse.values))
	if 2*len(content) > sortBoundSize*len(bounds) {
		return castToBytes(bounds)
	}

	return content
}

// computeSortBounds returns the minimum sort key of each document's offers, rounded down to a float32.
func (b *Builder) computeSortBounds(order SortOrder) []float32 {
	bounds := make([]float32, len(b.productNumbers))
	for doc := range bounds {
		minKey := computeMinSortKey(b.getOffers(doc), order)

		bounds[doc] = float32(minKey)
		if float64(bounds[doc]) > minKey {
			bounds[doc] = math.Nextafter32(bounds[doc], float32(math.Inf(-1)))
		}
	}

	return bounds
}
