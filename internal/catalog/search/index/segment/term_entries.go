package segment

import (
	"encoding/binary"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// A dictionary has one length-prefixed entry per term, in blocks of termsPerBlock. An entry consists of
//
//   - a varint with the length of the prefix that the term shares with the first of its block, hasSpellingsFlag and the kind,
//   - the varints of its record's offset from that of the block, and of the record's length,
//   - with hasSpellingsFlag, the length-prefixed spellings, and
//   - the rest of the text.
const (
	termsPerBlock = 8

	termKindBitCount  = 3
	termKindMask      = 1<<termKindBitCount - 1
	hasSpellingsFlag  = 1 << termKindBitCount
	prefixLengthShift = termKindBitCount + 1
)

// termBlock locates the entry and the record of the first term of a block. A sentinel follows the last block.
type termBlock struct{ EntryOffset, RecordOffset uint32 }

// termEntriesWriter collects the entries of a dictionary.
type termEntriesWriter struct {
	blocks    []termBlock
	entries   []byte
	termCount int

	firstText        string // of the last block
	entry, spellings []byte // scratch memory
}

func (w *termEntriesWriter) add(info *termInfo, record recordLocation) {
	prefixLength := 0

	if w.termCount%termsPerBlock == 0 {
		w.blocks = append(w.blocks, termBlock{EntryOffset: uint32(len(w.entries)), RecordOffset: record.Offset})
		w.firstText = info.text
	} else {
		for prefixLength < min(len(info.text), len(w.firstText)) && info.text[prefixLength] == w.firstText[prefixLength] {
			prefixLength++
		}
	}

	w.spellings = appendSpellings(w.spellings[:0], &info.termSpellings)

	flags := uint64(prefixLength)<<prefixLengthShift | uint64(info.kind)
	if len(w.spellings) > 0 {
		flags |= hasSpellingsFlag
	}

	recordOffset := record.Offset - w.blocks[len(w.blocks)-1].RecordOffset
	w.entry = appendUvarints(w.entry[:0], flags, uint64(recordOffset), uint64(record.Length))

	if len(w.spellings) > 0 {
		w.entry = appendLengthPrefixed(w.entry, w.spellings)
	}

	w.entry = append(w.entry, info.text[prefixLength:]...)
	w.entries = appendLengthPrefixed(w.entries, w.entry)
	w.termCount++
}

func (w *termEntriesWriter) writeSections(sections *[sectionCount][]byte) {
	w.blocks = append(w.blocks, termBlock{EntryOffset: uint32(len(w.entries))})

	sections[termCountSection] = binary.AppendUvarint(nil, uint64(w.termCount))
	sections[termBlocksSection] = castToBytes(w.blocks)
	sections[termEntriesSection] = w.entries
}

func (d *Dictionary) countTerms() int {
	count, _ := cutUvarint(d.readSection[byte](termCountSection))
	return int(count)
}

// findEntry returns the encoded entry of term, that of the first term of its block, and the block's record offset.
func (d *Dictionary) findEntry(term TermOrdinal) (entry, firstEntry []byte, recordOffset uint32) {
	blocks := d.readSectionRange[termBlock](termBlocksSection, int(term/termsPerBlock), 2)
	rest := d.readSectionRange[byte](termEntriesSection, int(blocks[0].EntryOffset), int(blocks[1].EntryOffset-blocks[0].EntryOffset))

	firstEntry, rest = cutLengthPrefixed(rest)
	entry = firstEntry

	for range term % termsPerBlock {
		entry, rest = cutLengthPrefixed(rest)
	}

	return entry, firstEntry, blocks[0].RecordOffset
}

// cutEntryHeader returns the varints at the start of entry. The record's offset is relative to that of the block.
func cutEntryHeader(entry []byte) (flags uint64, record recordLocation, rest []byte) {
	flags, rest = cutUvarint(entry)
	offset, rest := cutUvarint(rest)
	length, rest := cutUvarint(rest)

	return flags, recordLocation{Offset: uint32(offset), Length: uint32(length)}, rest
}

func splitEntry(entry []byte) (flags uint64, spellings, textSuffix []byte) {
	flags, _, textSuffix = cutEntryHeader(entry)
	if flags&hasSpellingsFlag != 0 {
		spellings, textSuffix = cutLengthPrefixed(textSuffix)
	}

	return flags, spellings, textSuffix
}

func (d *Dictionary) readRecordLocation(term TermOrdinal) recordLocation {
	entry, _, blockOffset := d.findEntry(term)
	_, record, _ := cutEntryHeader(entry)
	record.Offset += blockOffset

	return record
}

func (d *Dictionary) appendTermText(buffer []byte, term TermOrdinal) []byte {
	entry, firstEntry, _ := d.findEntry(term)
	flags, _, suffix := splitEntry(entry)
	_, _, firstText := splitEntry(firstEntry)

	buffer = append(buffer, firstText[:flags>>prefixLengthShift]...)

	return append(buffer, suffix...)
}

func (d *Dictionary) readKindAndSpellings(term TermOrdinal) (analysis.TokenKind, termSpellings) {
	entry, _, _ := d.findEntry(term)
	flags, spellings, _ := splitEntry(entry)

	return analysis.TokenKind(flags & termKindMask), decodeSpellings(spellings)
}
