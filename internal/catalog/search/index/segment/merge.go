package segment

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"
)

// The limits on the sums over the sources of [MergeDictionaries].
const (
	// maxMergedBodySize keeps the memory of a merge below that of a [Builder].
	maxMergedBodySize = 128 << 20
	// maxMergedRecordsSize leaves a margin for the 32 bits of a file offset.
	maxMergedRecordsSize = 3 << 30
	// maxMergedSegments bounds the postings of one term, which a search reads as a whole.
	maxMergedSegments = 64
)

// CanMergeDictionaries reports whether sources are small enough for [MergeDictionaries].
func CanMergeDictionaries(sources []DictionaryStats) bool {
	var total DictionaryStats
	for _, source := range sources {
		total.SegmentCount += source.SegmentCount
		total.BodySize += source.BodySize
		total.RecordsSize += source.RecordsSize
	}

	return total.SegmentCount <= maxMergedSegments && total.BodySize <= maxMergedBodySize && total.RecordsSize <= maxMergedRecordsSize
}

// MergeSource is a dictionary with the segments to keep of it.
type MergeSource struct {
	Dictionary *Dictionary
	NewSlots   map[int]int // by the slot in Dictionary
}

// MergeDictionaries writes one dictionary for the segments of sources, whose new slots must be consecutive from 0.
// A term keeps the surface form of its first segment that is kept. The segments themselves do not change.
func MergeDictionaries(output io.Writer, sources []MergeSource) (stats DictionaryStats, err error) {
	files := make([]*File, len(sources))
	for i, source := range sources {
		files[i] = &source.Dictionary.File
	}

	corruptionErr := RecoverCorruption(files, func() { stats, err = writeMergedTerms(newDictionaryWriter(output), sources) })

	return stats, cmp.Or(corruptionErr, err)
}

func writeMergedTerms(writer *dictionaryWriter, sources []MergeSource) (DictionaryStats, error) {
	scanners := make([]*termScanner, len(sources))
	segmentCount := 0

	for i, source := range sources {
		scanners[i] = newTermScanner(source.Dictionary)
		segmentCount += len(source.NewSlots)
	}

	for indexes := appendNextSources(nil, scanners); len(indexes) > 0; indexes = appendNextSources(indexes[:0], scanners) {
		token := scanners[indexes[0]].readToken()

		for _, i := range indexes {
			scanners[i].readParts(func(part termPart, positions []byte) {
				if newSlot, isKept := sources[i].NewSlots[part.slot]; isKept {
					part.slot = newSlot
					writer.addPart(part, positions)
				}
			})
		}

		writer.finishTerm(token)
	}

	return writer.finish(segmentCount)
}

// appendNextSources appends the indexes of the scanners whose term has the smallest text.
func appendNextSources(indexes []int, scanners []*termScanner) []int {
	for i, scanner := range scanners {
		if !scanner.hasTerm() {
			continue
		}

		order := 0
		if len(indexes) > 0 {
			order = bytes.Compare(scanner.text, scanners[indexes[0]].text)
		}

		if order < 0 {
			indexes = indexes[:0]
		}

		if order <= 0 {
			indexes = append(indexes, i)
		}
	}

	return indexes
}

// termScanner reads all terms of a dictionary in order.
type termScanner struct {
	dictionary        *Dictionary
	reader            *bufio.Reader
	term, termCount   TermOrdinal
	text              []byte // of term
	record, positions []byte
}

func newTermScanner(dictionary *Dictionary) *termScanner {
	scanner := &termScanner{
		dictionary: dictionary,
		reader:     bufio.NewReaderSize(io.NewSectionReader(dictionary.source, 0, math.MaxUint32), writeBufferSize),
		termCount:  TermOrdinal(dictionary.countTerms()),
	}

	scanner.moveTo(0)

	return scanner
}

func (s *termScanner) hasTerm() bool { return s.term < s.termCount }

func (s *termScanner) moveTo(term TermOrdinal) {
	s.term = term
	if s.hasTerm() {
		s.text = s.dictionary.appendTermText(s.text[:0], term)
	}
}

func (s *termScanner) readToken() foldedToken {
	kind, _ := s.dictionary.readKindAndSpellings(s.term)
	return foldedToken{text: string(s.text), kind: kind}
}

// readParts calls visit for each part of the current term, and moves to the next term.
func (s *termScanner) readParts(visit func(part termPart, positions []byte)) {
	s.record = s.readNextRecord(s.record, s.dictionary.readRecordLocation(s.term).Length)

	for rest := s.record; len(rest) > 0; {
		var part termPart
		rest = part.decode(rest)

		positions := part.inlinePositions
		if part.positionsLength > 0 {
			s.positions = s.readNextRecord(s.positions, part.positionsLength)
			positions = s.positions
		}

		visit(part, positions)
	}

	s.moveTo(s.term + 1)
}

func (s *termScanner) readNextRecord(buffer []byte, length uint32) []byte {
	record := slices.Grow(buffer[:0], int(length))[:length]
	if _, err := io.ReadFull(s.reader, record); err != nil {
		panic(ErrCorrupt)
	}

	return verifyRecord(record)
}
