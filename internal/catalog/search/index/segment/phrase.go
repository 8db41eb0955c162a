package segment

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// A document's token sequence consists of varints of term+1, with fieldTerminator after each field value.
// A phrase is therefore a substring of it. A segment stores the sequence of the primary fields.
const (
	fieldTerminator       = 0
	varintContinuationBit = 0x80
)

// MatchPhrase returns the candidates in which terms are consecutive within one field, each with the minimum impact
// of the terms. If primaryOnly is set, it matches only in the primary fields. The terms must come from dictionary.
func (s *Segment) MatchPhrase(dictionary *Dictionary, terms []TermPostings, candidates DocSet, primaryOnly bool) Postings {
	rarestFirst := make([]*TermPostings, len(terms))
	for i := range terms {
		rarestFirst[i] = &terms[i]
	}

	slices.SortFunc(rarestFirst, func(a, b *TermPostings) int { return a.Len() - b.Len() })

	var matches Postings
	rarestFirst[0].ForEach(candidates, func(doc DocID, impact Impact) {
		if !primaryOnly || impact.IsInPrimaryField() {
			matches.appendSparse(doc, impact)
		}
	})

	for _, term := range rarestFirst[1:] {
		matches = term.intersect(matches, primaryOnly)
	}

	switch {
	case matches.Len() == 0:
		return matches
	case primaryOnly:
		return s.filterByPrimaryTokens(matches, terms)
	default:
		return dictionary.filterByPositions(matches, terms)
	}
}

func (p *Postings) appendSparse(doc DocID, impact Impact) {
	p.sparseDocs = append(p.sparseDocs, doc)
	p.impacts = append(p.impacts, impact)
}

// postingsCursor finds ascending documents in postings.
type postingsCursor struct {
	*Postings
	skippedDocs  int // the number of documents before the current position
	skippedWords int // for dense postings, the number of bitmap words that skippedDocs covers
}

// seek returns the index of doc among the documents of the postings, if they have it.
func (c *postingsCursor) seek(doc DocID) (index int, ok bool) {
	if c.denseDocs == nil {
		index = c.skippedDocs
		for index < len(c.sparseDocs) && c.sparseDocs[index] < doc {
			index++
		}

		c.skippedDocs = index

		return index, index < len(c.sparseDocs) && c.sparseDocs[index] == doc
	}

	if !c.denseDocs.Has(doc) {
		return 0, false
	}

	c.skippedDocs += c.denseDocs[c.skippedWords : doc/64].Count()
	c.skippedWords = int(doc / 64)

	return c.skippedDocs + bits.OnesCount64(c.denseDocs[doc/64]&(1<<(doc%64)-1)), true
}

// intersect filters the sparse postings candidates, in place, to the documents that are also in p.
// Each keeps the lower of its two impacts.
func (p *Postings) intersect(candidates Postings, primaryOnly bool) Postings {
	matches := Postings{sparseDocs: candidates.sparseDocs[:0], impacts: candidates.impacts[:0]}
	cursor := postingsCursor{Postings: p}

	for i, doc := range candidates.sparseDocs {
		index, ok := cursor.seek(doc)
		if ok && (!primaryOnly || p.impacts[index].IsInPrimaryField()) {
			matches.appendSparse(doc, min(candidates.impacts[i], p.impacts[index]))
		}
	}

	return matches
}

// filterSparse filters the sparse postings p, in place, to the documents that include accepts.
func (p *Postings) filterSparse(include func(DocID) bool) Postings {
	matches := Postings{sparseDocs: p.sparseDocs[:0], impacts: p.impacts[:0]}

	for i, doc := range p.sparseDocs {
		if include(doc) {
			matches.appendSparse(doc, p.impacts[i])
		}
	}

	return matches
}

func (s *Segment) filterByPrimaryTokens(candidates Postings, terms []TermPostings) Postings {
	var pattern []byte
	for i := range terms {
		pattern = appendTerm(pattern, terms[i].Term)
	}

	return candidates.filterSparse(func(doc DocID) bool { return containsTerms(s.readPrimaryTokens(doc), pattern) })
}

func appendTerm(encoded []byte, term TermID) []byte {
	return binary.AppendUvarint(encoded, uint64(term)+1)
}

// cutToken is like cutUvarint for a token sequence. It has no branch on the length of the varint, which is unpredictable.
func cutToken(encoded []byte) (value uint32, rest []byte) {
	const (
		maxTokenBytes    = 4
		continuationBits = 0x80808080
	)

	if cap(encoded) < maxTokenBytes {
		longValue, rest := cutUvarint(encoded)
		return uint32(longValue), rest
	}

	word := binary.LittleEndian.Uint32(encoded[:maxTokenBytes])
	lastBits := ^word & continuationBits
	word &= lastBits ^ (lastBits - 1)
	value = word&0x7F | word>>1&(0x7F<<7) | word>>2&(0x7F<<14) | word>>3&(0x7F<<21)

	return value, encoded[bits.TrailingZeros32(lastBits)/8+1:]
}

// containsTerms reports whether pattern occurs in encoded at the start of a varint.
func containsTerms(encoded, pattern []byte) bool {
	for offset := 0; ; offset++ {
		distance := bytes.Index(encoded[offset:], pattern)
		if distance < 0 {
			return false
		}

		offset += distance
		if offset == 0 || encoded[offset-1] < varintContinuationBit {
			return true
		}
	}
}

func (s *Segment) readPrimaryTokens(doc DocID) []byte {
	return s.readDocBytes(primaryTokenOffsetsSection, primaryTokensSection, doc)
}

// AppendTitleTerms appends the terms of a document's title in order.
func (s *Segment) AppendTitleTerms(terms []TermID, doc DocID) []TermID {
	encoded := s.readPrimaryTokens(doc)
	for encoded[0] != fieldTerminator {
		var value uint32
		value, encoded = cutToken(encoded)
		terms = append(terms, TermID(value-1))
	}

	return terms
}
