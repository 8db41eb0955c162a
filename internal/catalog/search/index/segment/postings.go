package segment

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Impact is the precomputed weight of a term in a document. Its upper seven bits are the saturated term frequency of
// BM25F. Its lowest bit is set if the term is in a primary field: the title, the brand or a category.
type Impact uint8

const (
	maxImpactWeight = 127
	primaryFieldBit = 1
)

// Weight returns the saturated term frequency, between 0 and 1.
func (i Impact) Weight() float32 { return float32(i>>1) * (1.0 / maxImpactWeight) }

// IsInPrimaryField reports whether the term is in the title, the brand or a category.
func (i Impact) IsInPrimaryField() bool { return i&primaryFieldBit != 0 }

// Postings are the documents that contain a term: a sorted list for a rare term, and a DocSet for a frequent one.
type Postings struct {
	sparseDocs []DocID
	denseDocs  DocSet
	impacts    []Impact // in document order
}

// Postings are dense if the term is in more than maxAlwaysSparseCount documents and in more than one of
// denseRatio documents.
const (
	maxAlwaysSparseCount = 64
	denseRatio           = 32
)

func isDense(docFrequency, documentCount int) bool {
	return docFrequency > maxAlwaysSparseCount && docFrequency > documentCount/denseRatio
}

// appendEmptyPostings appends the encoding of postings whose documents and impacts are all zero. It consists of the
// document frequency, the number of words if the postings may be dense, the documents, and the impacts.
func appendEmptyPostings(buffer []byte, docFrequency, documentCount int) []byte {
	buffer = binary.AppendUvarint(buffer, uint64(docFrequency))
	docsLength := docIDSize * docFrequency

	switch {
	case isDense(docFrequency, documentCount):
		buffer = binary.AppendUvarint(buffer, uint64(ComputeDocSetLength(documentCount)))
		docsLength = docSetWordSize * ComputeDocSetLength(documentCount)
	case docFrequency > maxAlwaysSparseCount:
		buffer = append(buffer, 0)
	}

	return append(buffer, make([]byte, docsLength+docFrequency)...)
}

// decode points p to the postings at the start of encoded, and returns the bytes after them.
func (p *Postings) decode(encoded []byte) (rest []byte) {
	docFrequency, rest := cutUvarint(encoded)

	var wordCount uint64
	if docFrequency > maxAlwaysSparseCount {
		wordCount, rest = cutUvarint(rest)
	}

	docsLength := docIDSize * docFrequency
	if wordCount > 0 {
		docsLength = docSetWordSize * wordCount
		p.denseDocs = castSlice[uint64](rest[:docsLength])
	} else {
		p.sparseDocs = castSlice[DocID](rest[:docsLength])
	}

	p.impacts = castSlice[Impact](rest[docsLength:][:docFrequency])

	return rest[docsLength+docFrequency:]
}

func (p *Postings) countPrimaryDocs() int {
	count := 0
	for _, impact := range p.impacts {
		count += int(impact & primaryFieldBit)
	}

	return count
}

// Len returns the number of documents.
func (p *Postings) Len() int { return len(p.impacts) }

// DenseDocs returns the documents if they are stored as a set, and otherwise nil.
func (p *Postings) DenseDocs() DocSet { return p.denseDocs }

// AddTo adds the documents to set.
func (p *Postings) AddTo(set DocSet) {
	if p.denseDocs != nil {
		set.Or(p.denseDocs)
	}

	for _, doc := range p.sparseDocs {
		set.Add(doc)
	}
}

// Intersects reports whether any of the documents is in set.
func (p *Postings) Intersects(set DocSet) bool {
	for i, word := range p.denseDocs {
		if word&set[i] != 0 {
			return true
		}
	}

	return slices.ContainsFunc(p.sparseDocs, set.Has)
}

// IntersectsInPrimaryField reports whether any document in set has the term in a primary field.
func (p *Postings) IntersectsInPrimaryField(set DocSet) bool {
	for i, doc := range p.sparseDocs {
		if p.impacts[i].IsInPrimaryField() && set.Has(doc) {
			return true
		}
	}

	impactIndex := 0
	for i, word := range p.denseDocs {
		for ; word != 0; word &= word - 1 {
			lowestBit := word & -word
			if p.impacts[impactIndex].IsInPrimaryField() && set[i]&lowestBit != 0 {
				return true
			}

			impactIndex++
		}
	}

	return false
}

// ForEach calls visit for each document that is in set, in ascending order.
func (p *Postings) ForEach(set DocSet, visit func(DocID, Impact)) {
	for i, doc := range p.sparseDocs {
		if set.Has(doc) {
			visit(doc, p.impacts[i])
		}
	}

	skippedDocs := 0
	for i, word := range p.denseDocs {
		for matches := word & set[i]; matches != 0; matches &= matches - 1 {
			doc := DocID(i*64 + bits.TrailingZeros64(matches))
			visit(doc, p.impacts[skippedDocs+countBitsBelowLowest(word, matches)])
		}

		skippedDocs += bits.OnesCount64(word)
	}
}

// FilterPrimaryField returns the postings of the documents that have the term in a primary field, which is p itself if all do.
func (p *Postings) FilterPrimaryField() *Postings {
	primaryCount := p.countPrimaryDocs()
	if primaryCount == p.Len() {
		return p
	}

	docs := p.sparseDocs
	if p.denseDocs != nil {
		docs = p.denseDocs.AppendTo(make([]DocID, 0, p.Len()))
	}

	// With a spare element the loop can write unconditionally, which avoids an unpredictable branch.
	keptDocs := make([]DocID, primaryCount+1)
	keptImpacts := make([]Impact, primaryCount+1)
	keptCount := 0

	for i, impact := range p.impacts {
		keptDocs[keptCount] = docs[i]
		keptImpacts[keptCount] = impact
		keptCount += int(impact & primaryFieldBit)
	}

	return &Postings{sparseDocs: keptDocs[:keptCount], impacts: keptImpacts[:keptCount]}
}

// countBitsBelowLowest counts the bits of word below the lowest set bit of mask.
func countBitsBelowLowest(word, mask uint64) int {
	lowerBits := (mask ^ (mask - 1)) >> 1
	return bits.OnesCount64(word & lowerBits)
}

// Scores has one element for every DocID.
type Scores [1 << 16]float32

// UpdateMaxScores raises the score of each document that is in set to at least floor + scale × its impact's weight.
// It duplicates the loop of ForEach, whose callbacks would take half the time of a broad search.
func (p *Postings) UpdateMaxScores(scores *Scores, set DocSet, floor, scale float32) {
	for i, doc := range p.sparseDocs {
		if set.Has(doc) {
			scores[doc] = max(scores[doc], floor+scale*p.impacts[i].Weight())
		}
	}

	skippedDocs := 0
	for i, word := range p.denseDocs {
		for matches := word & set[i]; matches != 0; matches &= matches - 1 {
			doc := DocID(i*64 + bits.TrailingZeros64(matches))
			impact := p.impacts[skippedDocs+countBitsBelowLowest(word, matches)]

			score := floor + scale*impact.Weight()
			if score > scores[doc] {
				scores[doc] = score
			}
		}

		skippedDocs += bits.OnesCount64(word)
	}
}
