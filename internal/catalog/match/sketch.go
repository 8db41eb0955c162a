package match

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const (
	// minSketchSimilarity is below minSimilarityNameOnly, because a sketch counts a compound and its parts as different words.
	minSketchSimilarity = 0.72
	// numberPrefixLength is the number of leading digits that represent a number in a sketch.
	numberPrefixLength = 2
	// sketchBytes is the size of an encoded sketch.
	sketchBytes = 32
)

// sketch summarizes one or more descriptions in bit sets of hashes. It is stored with each key for a single word, which
// many products of a brand have in common, so that most of their groups are neither loaded nor compared.
type sketch struct {
	anyWords    uint64 // the words and the brand of any description
	commonWords uint64 // the words of all descriptions
	numbers     uint64 // the numbers in the title and the SKU
	codes       uint64 // the numbers that may identify a model
}

// universalSketch may match every sketch.
var universalSketch = sketch{anyWords: math.MaxUint64, numbers: math.MaxUint64, codes: math.MaxUint64}

// newTitleSketch returns the sketch of a title of brand.
func newTitleSketch(name *parsedName, brand *parsedBrand) sketch {
	var result sketch
	for _, t := range name.terms {
		if !brand.hasWord(t.word) {
			result.commonWords |= hashWord(t.word)
		}
	}

	// Another title has the brand among its terms if its vendor field is empty.
	result.anyWords = result.commonWords
	for _, word := range brand.words {
		result.anyWords |= hashWord(word)
	}

	return result.addNumbers(name)
}

// addNumbers returns s with the numbers of a title or a variant name.
func (s sketch) addNumbers(name *parsedName) sketch {
	for _, modelNumber := range name.modelNumbers {
		digits := findLongestDigitRun(modelNumber)
		if len(digits) < numberPrefixLength {
			return universalSketch
		}

		s.codes |= hashNumbers(digits)
	}

	for _, t := range name.terms {
		if len(t.word) >= minSeriesNumberLength {
			s.codes |= hashNumbers(t.word)
		}
	}

	s.numbers |= s.codes | hashNumbers(string(name.tokenized))

	return s
}

// computeSketch returns the sketch of the product with offers, or universalSketch if it may match without similar words
// or a common number.
func (p *productRecord) computeSketch(offers []*offerRecord) sketch {
	if p.title.modelNumbers == nil && p.hasWordKeys() {
		return universalSketch
	}

	result := p.line.sketch
	titleNumbers := result.numbers

	for _, offer := range offers {
		if offer.SKU != "" && !textnorm.HasDigit(offer.SKU) {
			return universalSketch
		}

		// A SKU that the title does not confirm is usually the shop's own number.
		skuNumbers := hashNumbers(offer.SKU)
		result.numbers |= skuNumbers
		result.codes |= skuNumbers & titleNumbers

		if textnorm.HasDigit(offer.Name) {
			result = result.addNumbers(p.parser.parseVariant(offer.Name))
		}
	}

	return result
}

func hashWord(word string) uint64 {
	return 1 << (hashText(word) % 64)
}

// hashNumbers returns one bit for the prefix of each number in text. A single digit continues after a space, as "4 0" does for "4.0".
func hashNumbers(text string) uint64 {
	var set uint64

	for index := 0; index+1 < len(text); index++ {
		if !textnorm.IsDigit(text[index]) || index > 0 && textnorm.IsDigit(text[index-1]) {
			continue
		}

		next := text[index+1]
		if next == ' ' && index+2 < len(text) {
			next = text[index+2]
		}

		if textnorm.IsDigit(next) {
			set |= 1 << ((10*(text[index]-'0') + next - '0') % 64)
		}
	}

	return set
}

// merge returns a sketch that may match whatever s or other may match.
func (s sketch) merge(other sketch) sketch {
	return sketch{
		anyWords:    s.anyWords | other.anyWords,
		commonWords: s.commonWords & other.commonWords,
		numbers:     s.numbers | other.numbers,
		codes:       s.codes | other.codes,
	}
}

// mayMatch reports whether a description of s and one of other may have a model number or most of their words in common.
func (s sketch) mayMatch(other sketch) bool {
	if s.codes&other.numbers != 0 || s.numbers&other.codes != 0 || s == universalSketch || other == universalSketch {
		return true
	}

	overlap := tokenOverlap{
		sharedCount: float64(bits.OnesCount64(s.anyWords & other.anyWords)),
		onlyACount:  float64(bits.OnesCount64(s.commonWords &^ other.anyWords)),
		onlyBCount:  float64(bits.OnesCount64(other.commonWords &^ s.anyWords)),
	}

	return overlap.computeSimilarity() >= minSketchSimilarity
}

// appendEncoded appends the stored form of s.
func (s sketch) appendEncoded(encoded []byte) []byte {
	encoded = slices.Grow(encoded, sketchBytes)
	for _, set := range [...]uint64{s.anyWords, s.commonWords, s.numbers, s.codes} {
		encoded = binary.LittleEndian.AppendUint64(encoded, set)
	}

	return encoded
}

// decodeSketch reads the first sketchBytes of encoded.
func decodeSketch(encoded []byte) sketch {
	return sketch{
		anyWords:    binary.LittleEndian.Uint64(encoded),
		commonWords: binary.LittleEndian.Uint64(encoded[8:]),
		numbers:     binary.LittleEndian.Uint64(encoded[16:]),
		codes:       binary.LittleEndian.Uint64(encoded[24:]),
	}
}
