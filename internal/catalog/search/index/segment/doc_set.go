package segment

import (
	"iter"
	"math/bits"
)

// DocID is the index of a document in a segment. Documents are ordered by product number.
type DocID = uint16

// MaxDocuments limits a DocID to 16 bits and a DocSet to 8 KiB, which fits in the L1 cache.
const MaxDocuments = 1<<16 - 1

// Sizes in bytes.
const (
	docIDSize      = 2
	docSetWordSize = 8
)

// DocSet is a bitset of the documents of one segment.
type DocSet []uint64

// ComputeDocSetLength returns the length of a DocSet for documentCount documents.
func ComputeDocSetLength(documentCount int) int { return (documentCount + 63) / 64 }

// Has reports whether doc is in the set.
func (s DocSet) Has(doc DocID) bool { return s[doc/64]>>(doc%64)&1 != 0 }

// Add adds doc to the set.
func (s DocSet) Add(doc DocID) { s[doc/64] |= 1 << (doc % 64) }

// Remove removes doc from the set.
func (s DocSet) Remove(doc DocID) { s[doc/64] &^= 1 << (doc % 64) }

// AddRange adds the documents in the half-open range [start, end).
func (s DocSet) AddRange(start, end int) {
	for start < end {
		count := min(end-start, 64-start%64)
		s[start/64] |= (1<<count - 1) << (start % 64)
		start += count
	}
}

// And intersects the set with other, and reports whether the result is non-empty.
func (s DocSet) And(other DocSet) bool {
	var remainingBits uint64
	for i, word := range other[:len(s)] {
		s[i] &= word
		remainingBits |= s[i]
	}

	return remainingBits != 0
}

// AndNot removes the documents of other.
func (s DocSet) AndNot(other DocSet) {
	for i, word := range other[:len(s)] {
		s[i] &^= word
	}
}

// Or adds the documents of other.
func (s DocSet) Or(other DocSet) {
	for i, word := range other[:len(s)] {
		s[i] |= word
	}
}

// OrIntersection adds the documents that are in both a and b.
func (s DocSet) OrIntersection(a, b DocSet) {
	a = a[:len(s)]
	b = b[:len(s)]
	for i := range s {
		s[i] |= a[i] & b[i]
	}
}

// Count returns the number of documents.
func (s DocSet) Count() int {
	count := 0
	for _, word := range s {
		count += bits.OnesCount64(word)
	}

	return count
}

// All yields the documents in ascending order. The caller may remove the current one.
func (s DocSet) All() iter.Seq[DocID] {
	return func(yield func(DocID) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(DocID(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// AppendTo appends the documents to docs in ascending order.
func (s DocSet) AppendTo(docs []DocID) []DocID {
	for doc := range s.All() {
		docs = append(docs, doc)
	}

	return docs
}
