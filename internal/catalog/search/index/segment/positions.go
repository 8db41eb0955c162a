package segment

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// The positions of a term in a segment are a record of its dictionary, or in its termPart if they are few.
// A position is the index of a token in the token sequence of all fields of a document. The record consists of a bitmap
// and of varints, with the bit of each byte of the varints set if a document starts there. A document's first varint is
// a position, and each further one the distance from the previous one. The documents are those of the term's postings.
//
// Many positions are between 128 and 255, so these varints differ from the usual ones. A distance below
// minTwoByteDistance is one byte. A greater first byte has the upper bits of the excess, and the next the lower eight.
// The first byte longDistanceMarker precedes a uint32.
const (
	minTwoByteDistance = 248
	longDistanceMarker = 255
	minLongDistance    = minTwoByteDistance + (longDistanceMarker-minTwoByteDistance)<<8
)

func appendDistance(buffer []byte, distance uint32) []byte {
	switch {
	case distance < minTwoByteDistance:
		return append(buffer, byte(distance))
	case distance < minLongDistance:
		excess := distance - minTwoByteDistance
		return append(buffer, byte(minTwoByteDistance+excess>>8), byte(excess))
	default:
		return binary.LittleEndian.AppendUint32(append(buffer, longDistanceMarker), distance)
	}
}

// decodeDistance returns the result of appendDistance at the start of encoded, and its length in bytes.
func decodeDistance(encoded []byte) (distance, length int) {
	switch first := int(encoded[0]); {
	case first < minTwoByteDistance:
		return first, 1
	case first < longDistanceMarker:
		return minTwoByteDistance + (first-minTwoByteDistance)<<8 + int(encoded[1]), 2
	default:
		return int(binary.LittleEndian.Uint32(encoded[1:])), 5
	}
}

// computePositionsLength returns the length of a record's content with varintBytes bytes of varints.
func computePositionsLength(varintBytes uint32) uint32 { return varintBytes + (varintBytes+7)/8 }

// forEachTokenSequence calls visit with the encoded primary and secondary tokens of each document, in order.
func (b *Builder) forEachTokenSequence(visit func(primary, secondary []byte)) {
	var secondary []byte
	chunks := b.secondaryTokens.chunks

	for doc := range b.productNumbers {
		length := b.secondaryTokenOffsets[doc+1] - b.secondaryTokenOffsets[doc]
		for len(secondary) == 0 && length > 0 {
			secondary = chunks[0]
			chunks = chunks[1:]
		}

		visit(b.primaryTokens[b.primaryTokenOffsets[doc]:b.primaryTokenOffsets[doc+1]], secondary[:length])
		secondary = secondary[length:]
	}
}

// positionsWriter is the state of one term while positions are inverted.
type positionsWriter struct {
	lastPosition uint32 // counted from the start of the segment
	offset       uint32 // of the next varint
	bitmapBase   uint32 // plus the offset of a byte, this is the offset of its bit
}

// writePositions advances each term's writer by its varints. It writes them unless content is nil.
func (b *Builder) writePositions(writers []positionsWriter, content []byte) {
	position := uint32(0)

	b.forEachTokenSequence(func(primary, secondary []byte) {
		documentStart := position + 1

		for _, tokens := range [...][]byte{primary, secondary} {
			for len(tokens) > 0 {
				var token uint32
				token, tokens = cutToken(tokens)
				position++

				if token != fieldTerminator {
					writers[token-1].add(content, position, documentStart)
				}
			}
		}
	})
}

func (w *positionsWriter) add(content []byte, position, documentStart uint32) {
	distance := position - max(w.lastPosition, documentStart)

	if content == nil {
		var buffer [8]byte
		w.offset += uint32(len(appendDistance(buffer[:0], distance)))
	} else {
		// The difference underflows, which sets its top bit, for the first position of a document.
		isFirst := uint8((w.lastPosition - documentStart) >> 31)
		bit := w.bitmapBase + w.offset
		content[bit/8] |= isFirst << (bit % 8)
		w.offset += uint32(len(appendDistance(content[w.offset:w.offset], distance)))
	}

	w.lastPosition = position
}

// invertPositions returns the positions of each term. They are empty for a term that is no token.
func (b *Builder) invertPositions() termBytes {
	writers := make([]positionsWriter, len(b.terms))
	b.writePositions(writers, nil)

	offsets := make([]uint32, len(writers)+1)
	for term, writer := range writers {
		offsets[term+1] = offsets[term] + computePositionsLength(writer.offset)

		varintsOffset := offsets[term+1] - writer.offset
		writers[term] = positionsWriter{offset: varintsOffset, bitmapBase: 8*offsets[term] - varintsOffset}
	}

	content := make([]byte, offsets[len(writers)])
	b.writePositions(writers, content)

	return termBytes{content: content, offsets: offsets}
}

// positionsCursor reads the positions of one term in ascending documents.
type positionsCursor struct {
	postingsCursor
	record, bitmap, varints []byte

	skippedBytes  int // of bitmap
	skippedStarts int // the number of bits that are set in those bytes
}

func (c *positionsCursor) reset(dictionary *Dictionary, term *TermPostings) {
	record := c.record
	content := term.inlinePositions

	if len(content) == 0 {
		record = dictionary.readRecord(term.positions, record)
		content = record
	}

	bitmapLength := (len(content) + 8) / 9

	*c = positionsCursor{Postings: &term.Postings, record: record, bitmap: content[:bitmapLength], varints: content[bitmapLength:]}
}

// findStart returns the offset in varints of the document with index among those of the postings.
func (c *positionsCursor) findStart(index int) int {
	const wordSize = 8

	for c.skippedBytes+wordSize <= len(c.bitmap) {
		startCount := bits.OnesCount64(binary.LittleEndian.Uint64(c.bitmap[c.skippedBytes:]))
		if c.skippedStarts+startCount > index {
			break
		}

		c.skippedBytes += wordSize
		c.skippedStarts += startCount
	}

	for c.skippedStarts+bits.OnesCount8(c.bitmap[c.skippedBytes]) <= index {
		c.skippedStarts += bits.OnesCount8(c.bitmap[c.skippedBytes])
		c.skippedBytes++
	}

	starts := c.bitmap[c.skippedBytes]
	for range index - c.skippedStarts {
		starts &= starts - 1
	}

	return 8*c.skippedBytes + bits.TrailingZeros8(starts)
}

// appendPositions appends the positions in doc, which must have the term, each reduced by shift.
func (c *positionsCursor) appendPositions(positions []int, doc DocID, shift int) []int {
	index, _ := c.seek(doc)
	position := -shift

	for offset := c.findStart(index); ; {
		distance, length := decodeDistance(c.varints[offset:])
		position += distance
		positions = append(positions, position)
		offset += length

		if offset == len(c.varints) || c.bitmap[offset/8]>>(offset%8)&1 != 0 {
			return positions
		}
	}
}

// phraseScanner is the scratch memory of filterByPositions.
type phraseScanner struct {
	cursors           []positionsCursor
	starts, positions []int
}

var phraseScannerPool = sync.Pool{New: func() any { return new(phraseScanner) }}

// filterByPositions filters the sparse postings candidates, which have all of terms, to those in which they are consecutive.
func (d *Dictionary) filterByPositions(candidates Postings, terms []TermPostings) Postings {
	scanner := phraseScannerPool.Get().(*phraseScanner)
	defer phraseScannerPool.Put(scanner)

	scanner.cursors = slices.Grow(scanner.cursors[:0], len(terms))[:len(terms)]

	for i := range terms {
		if terms[i].positions.Length == 0 && len(terms[i].inlinePositions) == 0 {
			return Postings{}
		}

		scanner.cursors[i].reset(d, &terms[i])
	}

	return candidates.filterSparse(scanner.containsPhrase)
}

func (s *phraseScanner) containsPhrase(doc DocID) bool {
	s.starts = s.cursors[0].appendPositions(s.starts[:0], doc, 0)

	for i := 1; i < len(s.cursors) && len(s.starts) > 0; i++ {
		s.positions = s.cursors[i].appendPositions(s.positions[:0], doc, i)
		s.starts = intersectSorted(s.starts, s.positions)
	}

	return len(s.starts) > 0
}

// intersectSorted filters values, in place, to those that are also in others. Both must be ascending.
func intersectSorted(values, others []int) []int {
	common := values[:0]

	for _, value := range values {
		for len(others) > 0 && others[0] < value {
			others = others[1:]
		}

		if len(others) > 0 && others[0] == value {
			common = append(common, value)
		}
	}

	return common
}
