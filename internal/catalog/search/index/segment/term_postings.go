package segment

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// termPart is the part of a term's record that belongs to one segment.
type termPart struct {
	slot            int
	term            TermID
	languages       analysis.Languages // of the documents that contain the term
	inlinePositions []byte             // if they are too short for a record of their own
	positionsLength uint32             // of the part's record of positions; 0 if it has none
	spellings       []byte             // encoded; each part has its own, so that a merge drops them with their segment
	postings        []byte             // encoded, and followed by the marker postings if there are any
}

// maxInlinePositionsBytes covers most terms, for which the checksum of a record would take more than their positions.
const maxInlinePositionsBytes = 16

// appendTermPart uses the lowest bit of two varints as flags: of the slot if there are spellings, and of the length of
// the positions if they are inline.
func appendTermPart(buffer []byte, part termPart) []byte {
	slotAndFlag := uint64(part.slot)<<1 | uint64(min(len(part.spellings), 1))

	lengthAndFlag := uint64(part.positionsLength) << 1
	if len(part.inlinePositions) > 0 {
		lengthAndFlag = uint64(len(part.inlinePositions))<<1 | 1
	}

	buffer = appendUvarints(buffer, slotAndFlag, uint64(part.term), uint64(part.languages), lengthAndFlag)
	buffer = append(buffer, part.inlinePositions...)
	buffer = appendLengthPrefixed(buffer, part.postings)

	if len(part.spellings) > 0 {
		buffer = appendLengthPrefixed(buffer, part.spellings)
	}

	return buffer
}

// decode reads the result of appendTermPart into the zero value p, and returns the bytes after it.
func (p *termPart) decode(record []byte) (rest []byte) {
	slotAndFlag, rest := cutUvarint(record)
	term, rest := cutUvarint(rest)
	languages, rest := cutUvarint(rest)
	lengthAndFlag, rest := cutUvarint(rest)

	p.slot = int(slotAndFlag >> 1)
	p.term = TermID(term)
	p.languages = analysis.Languages(languages)

	if length := lengthAndFlag >> 1; lengthAndFlag&1 != 0 {
		p.inlinePositions = rest[:length]
		rest = rest[length:]
	} else {
		p.positionsLength = uint32(length)
	}

	p.postings, rest = cutLengthPrefixed(rest)

	if slotAndFlag&1 != 0 {
		p.spellings, rest = cutLengthPrefixed(rest)
	}

	return rest
}

// TermPostings holds the occurrences of a term in one segment. Its postings are empty if the segment lacks the term.
type TermPostings struct {
	Postings
	Ordinal   TermOrdinal
	Term      TermID
	languages analysis.Languages

	positions       recordLocation
	inlinePositions []byte
	encodedMarkers  []byte
}

// TermCondition restricts an expansion to the segments in which its term occurs in a certain way, so that sharing a
// dictionary does not extend a rule to further segments. The zero value accepts any occurrence.
type TermCondition struct {
	Languages      analysis.Languages // if not empty, a document in one of these must have the term
	InPrimaryField bool               // a document must have the term in a primary field
}

// Satisfies reports whether the segment has the term, and its occurrences satisfy condition.
func (t *TermPostings) Satisfies(condition TermCondition) bool {
	return t.Len() > 0 &&
		(condition.Languages == 0 || t.languages&condition.Languages != 0) &&
		(!condition.InPrimaryField || slices.ContainsFunc(t.impacts, Impact.IsInPrimaryField))
}

func (d *Dictionary) readTermRecord(location recordLocation, buffer *PostingsBuffer) []byte {
	if buffer.copiedBytes+int(location.Length) > maxCopiedPostingsBytes {
		return verifyRecord(d.records[location.Offset:][:location.Length])
	}

	return d.readRecord(location, buffer.allocateBytes(int(location.Length)))
}

// ReadPostings returns the occurrences of term, indexed by the slot of each segment.
func (d *Dictionary) ReadPostings(term TermOrdinal, buffer *PostingsBuffer) []TermPostings {
	location := d.readRecordLocation(term)
	record := d.readTermRecord(location, buffer)

	bySlot := AllocateFromArena(&buffer.terms, int(d.Count)) // Reset cleared them

	for positionsOffset := location.Offset + location.Length; len(record) > 0; {
		var part termPart
		record = part.decode(record)

		postings := &bySlot[part.slot]
		postings.Ordinal = term
		postings.Term = part.term
		postings.languages = part.languages
		postings.positions = recordLocation{Offset: positionsOffset, Length: part.positionsLength}
		postings.inlinePositions = part.inlinePositions
		postings.encodedMarkers = postings.decode(part.postings)

		positionsOffset += part.positionsLength
	}

	return bySlot
}
