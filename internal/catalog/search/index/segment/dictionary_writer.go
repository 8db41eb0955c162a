package segment

import (
	"cmp"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// DictionaryStats describes a dictionary that was written.
type DictionaryStats struct {
	Checksum     uint32 // which OpenDictionary requires
	SegmentCount int
	// BodySize and RecordsSize are in bytes. Writing a dictionary takes memory in proportion to BodySize.
	BodySize, RecordsSize int
}

// termKeyEntry is a hash slot that has no index yet.
type termKeyEntry struct {
	slot      hashSlot
	indexHash uint32 // the lower half of its key
}

// dictionaryWriter writes terms in ascending order of their texts. It buffers only the body and the current term.
type dictionaryWriter struct {
	writer             fileWriter
	entries            termEntriesWriter
	keys               []termKeyEntry
	prefixes, suffixes []affixEntry
	fuzzyBuckets       [fuzzyBucketCount][]fuzzyEntry

	// State of the current term.
	record              []byte
	positions           []byte
	positionsLengths    []int
	primaryDocFrequency int
	languages           analysis.Languages
	spellings           termSpellings
}

func newDictionaryWriter(output io.Writer) *dictionaryWriter {
	return &dictionaryWriter{writer: newFileWriter(output)}
}

// addPart adds the occurrences in one segment to the current term, which gets the surface form of its first part.
func (w *dictionaryWriter) addPart(part termPart, positions []byte) {
	if len(positions) <= maxInlinePositionsBytes {
		part.inlinePositions = positions
	} else {
		part.positionsLength = uint32(len(positions) + checksumSize)
		w.positions = append(w.positions, positions...)
		w.positionsLengths = append(w.positionsLengths, len(positions))
	}

	if spellings := decodeSpellings(part.spellings); len(w.record) == 0 {
		w.spellings = spellings
	} else {
		w.spellings.addAliases(spellings.aliases)
	}

	var postings Postings
	postings.decode(part.postings)

	w.primaryDocFrequency += postings.countPrimaryDocs()
	w.languages |= part.languages
	w.record = appendTermPart(w.record, part)
}

// finishTerm writes the current term, unless it has no part.
func (w *dictionaryWriter) finishTerm(token foldedToken) {
	if len(w.record) == 0 {
		return
	}

	info := termInfo{text: token.text, kind: token.kind, termSpellings: w.spellings}
	w.indexSpellings(TermOrdinal(w.entries.termCount), &info)
	w.entries.add(&info, w.writer.writeRecord(w.record))

	positions := w.positions
	for _, length := range w.positionsLengths {
		w.writer.writeRecord(positions[:length])
		positions = positions[length:]
	}

	w.record = w.record[:0]
	w.positions = w.positions[:0]
	w.positionsLengths = w.positionsLengths[:0]
	w.primaryDocFrequency = 0
	w.languages = 0
}

func (w *dictionaryWriter) indexSpellings(term TermOrdinal, info *termInfo) {
	info.forEachKey(w.languages, func(key TermKey, relation analysis.Relation) {
		slot := hashSlot{Hash: key.slotHash(), Entry: uint32(term+1)<<relationBitCount | uint32(relation)}
		w.keys = append(w.keys, termKeyEntry{slot: slot, indexHash: uint32(key)})
	})

	w.addAffixEntries(term, info, info.text, 0)

	if len(info.aliases) > 0 {
		w.addAffixEntries(term, info, info.aliases[0], aliasAffixFlag)
	}

	length := utf8.RuneCountInString(info.text)
	if info.kind == analysis.KindWord && length <= analysis.MaxFuzzyTermLength {
		bucket := &w.fuzzyBuckets[computeFuzzyBucket(length, w.primaryDocFrequency > 0)]
		*bucket = append(*bucket, fuzzyEntry{LetterMask: analysis.ComputeLetterMask(info.text), Term: term})
	}
}

func (w *dictionaryWriter) addAffixEntries(term TermOrdinal, info *termInfo, text string, flags affixFlags) {
	if w.languages&analysis.German != 0 {
		flags |= germanAffixFlag
	}

	entry := affixEntry{
		Term:                term,
		PrimaryDocFrequency: uint16(min(w.primaryDocFrequency, math.MaxUint16)),
		Length:              uint8(min(len(text), math.MaxUint8)),
		Flags:               flags,
	}

	inPrimaryField := w.primaryDocFrequency > 0

	if info.kind == analysis.KindWord || info.kind == analysis.KindAlphanumeric && inPrimaryField {
		entry.PackedAffix = packAffix(text, false)
		w.prefixes = append(w.prefixes, entry)
	}

	if info.kind == analysis.KindWord && inPrimaryField && len(text) >= 2*MinSuffixBytes {
		entry.PackedAffix = packAffix(text, true)
		w.suffixes = append(w.suffixes, entry)
	}
}

func (w *dictionaryWriter) finish(segmentCount int) (DictionaryStats, error) {
	compareAffixes := func(a, b affixEntry) int { return cmp.Compare(a.PackedAffix, b.PackedAffix) }
	slices.SortFunc(w.prefixes, compareAffixes)
	slices.SortFunc(w.suffixes, compareAffixes)

	fuzzyOffsets := []uint32{0}
	for i, bucket := range w.fuzzyBuckets {
		fuzzyOffsets = append(fuzzyOffsets, fuzzyOffsets[i]+uint32(len(bucket)))
	}

	sections := &[sectionCount][]byte{
		hashSlotsSection:    castToBytes(w.buildHashSlots()),
		prefixesSection:     castToBytes(w.prefixes),
		suffixesSection:     castToBytes(w.suffixes),
		fuzzyOffsetsSection: castToBytes(fuzzyOffsets),
		fuzzyEntriesSection: castToBytes(slices.Concat(w.fuzzyBuckets[:]...)),
	}

	w.entries.writeSections(sections)

	recordsSize := w.writer.length
	checksum, err := w.writer.finish(segmentCount, sections)
	stats := DictionaryStats{Checksum: checksum, SegmentCount: segmentCount, BodySize: w.writer.length - recordsSize, RecordsSize: recordsSize}

	return stats, err
}

// buildHashSlots returns a table with a load factor below 3/4.
func (w *dictionaryWriter) buildHashSlots() []hashSlot {
	slots := make([]hashSlot, len(w.keys)*4/3+1)

	for _, key := range w.keys {
		slotIndex := TermKey(key.indexHash).computeSlotIndex(len(slots))
		for slots[slotIndex].Entry != 0 {
			slotIndex = (slotIndex + 1) % len(slots)
		}

		slots[slotIndex] = key.slot
	}

	return slots
}
