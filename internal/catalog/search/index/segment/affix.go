package segment

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

const (
	// MinSuffixBytes is the minimum length of a suffix, and of the text that precedes it in a term.
	MinSuffixBytes = 3

	packedAffixBytes = 8
)

// affixEntry indexes a term by its first eight bytes, or by its last eight bytes in reverse order.
type affixEntry struct {
	PackedAffix         uint64
	Term                TermOrdinal
	PrimaryDocFrequency uint16 // capped
	Length              uint8  // of the term, capped
	Flags               affixFlags
}

type affixFlags uint8

const (
	germanAffixFlag affixFlags = 1 << iota // a German document contains the term
	aliasAffixFlag                         // the entry is for the spelling with expanded umlauts
)

// appendSpelling appends the whole text that entry indexes.
func (d *Dictionary) appendSpelling(buffer []byte, entry *affixEntry) []byte {
	if entry.Flags&aliasAffixFlag != 0 {
		_, spellings := d.readKindAndSpellings(entry.Term)
		return append(buffer, spellings.aliases[0]...)
	}

	return d.appendTermText(buffer, entry.Term)
}

// packAffix packs the first or last eight bytes of text, with the outermost byte as the most significant.
func packAffix(text string, fromEnd bool) uint64 {
	var packed uint64
	for i := range min(len(text), packedAffixBytes) {
		offset := i
		if fromEnd {
			offset = len(text) - 1 - i
		}

		packed |= uint64(text[offset]) << (56 - 8*i)
	}

	return packed
}

// findAffixRange returns the sorted entries of section that match the first min(length, 8) bytes of packedAffix.
func (d *Dictionary) findAffixRange(section sectionID, packedAffix uint64, length int) []affixEntry {
	unusedBitCount := 64 - 8*min(length, packedAffixBytes)
	upperBound := packedAffix | (1<<unusedBitCount - 1)

	entryCount := d.countSectionEntries[affixEntry](section)
	readAffix := func(i int) uint64 { return d.readSectionRange[affixEntry](section, i, 1)[0].PackedAffix }

	start := sort.Search(entryCount, func(i int) bool { return readAffix(i) >= packedAffix })

	end := start
	for end < entryCount && readAffix(end) <= upperBound {
		end++
	}

	return d.readSectionRange[affixEntry](section, start, end-start)
}

// FindPrefixTerms returns up to maxTerms words and codes that start with any of prefixes, in descending order of their
// document frequency in the primary fields. If primaryOnly is set, that frequency must be positive.
func (d *Dictionary) FindPrefixTerms(prefixes []string, maxTerms int, primaryOnly bool) []TermOrdinal {
	// A sort key has the inverted frequency in its high half and the term in its low half.
	var sortKeys []uint64
	var buffer [analysis.MaxTokenBytes]byte

	for _, prefix := range prefixes {
		entries := d.findAffixRange(prefixesSection, packAffix(prefix, false), len(prefix))

		for i := range entries {
			entry := &entries[i]
			if primaryOnly && entry.PrimaryDocFrequency == 0 {
				continue
			}

			if len(prefix) <= packedAffixBytes || bytes.HasPrefix(d.appendSpelling(buffer[:0], entry), []byte(prefix)) {
				sortKeys = append(sortKeys, uint64(^entry.PrimaryDocFrequency)<<32|uint64(entry.Term))
			}
		}
	}

	slices.Sort(sortKeys)
	sortKeys = slices.Compact(sortKeys) // both spellings of a term may have the prefix

	terms := make([]TermOrdinal, min(len(sortKeys), maxTerms))
	for i := range terms {
		terms[i] = TermOrdinal(uint32(sortKeys[i]))
	}

	return terms
}

// ForEachSuffixTerm calls visit for each word of the primary fields that ends with suffix after a prefix of at least
// MinSuffixBytes. The function visit must not retain prefix.
func (d *Dictionary) ForEachSuffixTerm(suffix string, visit func(term TermOrdinal, prefix []byte, isGerman bool)) {
	entries := d.findAffixRange(suffixesSection, packAffix(suffix, true), len(suffix))

	var unpacked []byte
	for i := range entries {
		entry := &entries[i]

		var text []byte

		switch {
		case int(entry.Length) < MinSuffixBytes+len(suffix):
			continue
		case entry.Length <= packedAffixBytes:
			unpacked = binary.LittleEndian.AppendUint64(unpacked[:0], entry.PackedAffix)
			text = unpacked[packedAffixBytes-entry.Length:]
		default:
			unpacked = d.appendSpelling(unpacked[:0], entry)
			text = unpacked
		}

		if prefix, ok := bytes.CutSuffix(text, []byte(suffix)); ok {
			visit(entry.Term, prefix, entry.Flags&germanAffixFlag != 0)
		}
	}
}
