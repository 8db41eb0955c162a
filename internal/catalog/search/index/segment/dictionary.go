package segment

import (
	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// Dictionary holds the terms of one or more segments, each of which has a slot in it. It is safe for concurrent use.
//
// A term has one record with a termPart for each segment that contains it, followed by a record of positions for each
// of those parts that has many. The terms are in ascending order of their texts.
type Dictionary struct{ File }

// TermID identifies a folded token within one segment.
type TermID uint32

// TermOrdinal identifies a folded token within one dictionary.
type TermOrdinal uint32

// hashSlot is a slot of an open-addressing hash table from stems to terms. The stems are not stored: the slot index
// and 32 more bits of the hash distinguish them.
type hashSlot struct {
	Hash  uint32
	Entry uint32 // (term+1)<<relationBitCount | relation; 0 in an empty slot
}

const (
	relationBitCount = 2
	relationMask     = 1<<relationBitCount - 1
)

// OpenDictionary maps the dictionary at path. It returns ErrCorrupt if the file is missing or does not match checksum.
func OpenDictionary(path string, checksum uint32) (*Dictionary, error) {
	d := new(Dictionary)
	if err := d.open(path, checksum, true); err != nil {
		return nil, err
	}

	return d, nil
}

// DictionaryFromBytes returns an in-memory dictionary with a copy of content.
func DictionaryFromBytes(content []byte) *Dictionary {
	d := new(Dictionary)
	d.loadBytes(content)

	return d
}

// Verify reads the whole dictionary and returns ErrCorrupt if a checksum does not match.
func (d *Dictionary) Verify() error {
	return d.runValidation(func() {
		d.verifyBody()

		for scanner := newTermScanner(d); scanner.hasTerm(); {
			scanner.readParts(func(termPart, []byte) {})
		}
	})
}

// TermKey is the hash of a stem, a measure or a filter term. It can be looked up in any dictionary.
type TermKey uint64

// NewTermKey returns the key of text.
func NewTermKey(text string) TermKey {
	return TermKey(xxh3.HashString(text[:min(len(text), maxFilterTermBytes)]))
}

func (k TermKey) computeSlotIndex(slotCount int) int {
	return int(uint64(uint32(k)) * uint64(slotCount) >> 32)
}

func (k TermKey) slotHash() uint32 { return uint32(k >> 32) }

// Lookup calls visit for each term that has key as a stem, with the term's relation to that stem.
func (d *Dictionary) Lookup(key TermKey, visit func(TermOrdinal, analysis.Relation)) {
	// Most probe sequences end within this many slots.
	const batchSize = 16

	slotCount := d.countSectionEntries[hashSlot](hashSlotsSection)
	slotIndex := key.computeSlotIndex(slotCount)

	for probeCount := 0; probeCount < slotCount; {
		slots := d.readSectionRange[hashSlot](hashSlotsSection, slotIndex, min(batchSize, slotCount-slotIndex))

		for _, slot := range slots {
			if slot.Entry == 0 {
				return
			}

			if slot.Hash == key.slotHash() {
				visit(TermOrdinal(slot.Entry>>relationBitCount-1), analysis.Relation(slot.Entry&relationMask))
			}
		}

		probeCount += len(slots)
		slotIndex = (slotIndex + len(slots)) % slotCount
	}
}

// TermText returns the folded text of term.
func (d *Dictionary) TermText(term TermOrdinal) string {
	var buffer [analysis.MaxTokenBytes]byte
	return string(d.appendTermText(buffer[:0], term))
}

// SurfaceForm returns term in lowercase, with the diacritics that a shop used.
func (d *Dictionary) SurfaceForm(term TermOrdinal) string {
	if _, spellings := d.readKindAndSpellings(term); spellings.surfaceForm != "" {
		return spellings.surfaceForm
	}

	return d.TermText(term)
}
