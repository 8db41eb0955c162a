package segment

import (
	"github.com/zeebo/xxh3"
)

// The variants section has the variants of each document that has several, in chunks of up to chunkVariantCount.
// A chunk consists of varints: the number of its variants, the index of each one's offer, and the offset of its key list.
// A key list has the distinct keys of the variants, followed by a variantMask for each key. Many products have the same
// sizes or colors, so both are stored as distinctBytes.
const (
	chunkVariantCount = 16
	// maxVariantTerms is the number of terms by which a query can select a variant.
	maxVariantTerms = 253
)

// variantMask has one bit for each variant of a chunk.
type variantMask = uint16

// Sizes in bytes.
const (
	variantKeySize  = 4
	variantMaskSize = 2
)

// A variant key is a TermID or the hash of a code, followed by the index of its option in the variant's name and by
// one of these kinds, in ascending order of specificity.
const (
	sharedKeyKind       uint32 = iota // a term that describes the whole product; it only completes a phrase
	packItemKeyKind                   // the size of one item of a multipack, as in "5 x 1 kg"
	productLevelKeyKind               // a distinctive word that the product also has outside its options
	distinctiveKeyKind                // any other term that distinguishes the variant from others
	codeKeyKind                       // a SKU or GTIN
)

const (
	keyKindBitCount = 3
	keyKindMask     = 1<<keyKindBitCount - 1
	maxOptionIndex  = 3
	keyTermShift    = keyKindBitCount + 2
)

func encodeTermKey(term TermID, optionIndex int, kind uint32) uint32 {
	return uint32(term)<<keyTermShift | uint32(min(optionIndex, maxOptionIndex))<<keyKindBitCount | kind
}

// decodeOptionBit returns 1<<optionIndex for a result of encodeTermKey.
func decodeOptionBit(key uint32) uint8 { return 1 << (key >> keyKindBitCount & maxOptionIndex) }

func isKeyOfTerm(key uint32, term TermID) bool {
	return key>>keyTermShift == uint32(term) && key&keyKindMask != codeKeyKind
}

// EncodeCodeKey returns the key of a SKU or GTIN, given as the concatenation of its tokens. The key is never 0.
func EncodeCodeKey(code []byte) uint32 { return uint32(xxh3.Hash(code))<<keyKindBitCount | codeKeyKind }

func (s *Segment) readVariantChunks(doc DocID) []byte {
	offsets := s.readIntegerColumn(variantOffsetsSection)
	chunks, _ := cutLengthPrefixed(s.readSection[byte](variantsSection)[offsets.Get(uint32(doc)):])

	return chunks
}

// OfferMask has one bit for each of the first offers of a document that a term selects. It spares most searches the
// variants section. The mask 0 means that the term selects nothing.
type OfferMask uint8

const (
	// UnresolvedOfferMask means that only [Segment.SelectVariants] can decide.
	UnresolvedOfferMask OfferMask = 0xFF

	maxMaskedOffers = 7
)

func encodeOfferIndex(offerIndex int) OfferMask {
	if offerIndex >= maxMaskedOffers {
		return UnresolvedOfferMask
	}

	return 1 << offerIndex
}

// ComputeOfferMask returns the mask of the offers of variants.
func ComputeOfferMask(variants []SelectedVariant) OfferMask {
	var mask OfferMask
	for _, variant := range variants {
		mask |= encodeOfferIndex(int(variant.OfferIndex))
	}

	return mask
}

// decodeMarkers returns the marker postings of the term: the documents in which it is distinctive, with OfferMasks as
// their impacts.
func (t *TermPostings) decodeMarkers() (markers Postings) {
	if len(t.encodedMarkers) > 0 {
		markers.decode(t.encodedMarkers)
	}

	return markers
}

// addOfferMasks sets masks[doc] for each of docs in which a term of phrase is distinctive. The mask is unresolved for
// a phrase of several terms, and if it was set already.
func addOfferMasks(masks []OfferMask, docs DocSet, phrase []TermPostings) {
	addMask := func(doc DocID, impact Impact) {
		if masks[doc] == 0 && len(phrase) == 1 {
			masks[doc] = OfferMask(impact)
		} else {
			masks[doc] = UnresolvedOfferMask
		}
	}

	for i := range phrase {
		markers := phrase[i].decodeMarkers()
		markers.ForEach(docs, addMask)
	}
}

// IsDistinctive reports whether a term of phrase distinguishes the variants of any of docs.
func IsDistinctive(phrase []TermPostings, docs DocSet) bool {
	for i := range phrase {
		if markers := phrase[i].decodeMarkers(); markers.Intersects(docs) {
			return true
		}
	}

	return false
}
