package match

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// brandSuffixWordCount is the number of last words by which shops shorten a longer brand: "Anna Berger" for
// "Hofbäckerei Anna Berger".
const brandSuffixWordCount = 2

// hashBrandSuffix differs from hashSpelling, so that a suffix never merges two vendors.
func hashBrandSuffix(spelling string) int64 {
	return hashSpelling("*" + spelling)
}

// appendSuffixHash appends the hash of the brand's suffix, if it has one.
func (b *parsedBrand) appendSuffixHash(hashes []int64) []int64 {
	if b.suffix == nil {
		return hashes
	}

	return append(hashes, hashBrandSuffix(joinBrandWords(b.suffix)))
}

// extractBrandSuffix returns the last of coreWords, or nil if they may describe a product.
func extractBrandSuffix(parser *title.Parser, coreWords []string) []string {
	if len(coreWords) <= brandSuffixWordCount {
		return nil
	}

	words := coreWords[len(coreWords)-brandSuffixWordCount:]

	hasCommonWord := slices.ContainsFunc(words, func(word string) bool {
		return len(word) < minKeyWordLength || lookupTerm(word).class != classPlain || loadVocabulary().isDistinctive[word]
	})
	if hasCommonWord {
		return nil
	}

	if len(parser.Parse(strings.Join(words, " "), "").Nouns) > 0 {
		return nil
	}

	return words
}

// addBrandSuffix stores the suffix of vendor as a spelling of brand, unless another brand has it.
func (r *brandRegistry) addBrandSuffix(vendor *parsedBrand, brand string) {
	hash := hashBrandSuffix(joinBrandWords(vendor.suffix))
	if vendor.suffix == nil || r.stored[hash].Brand != "" {
		return
	}

	r.saveSpelling(catalogstore.BrandSpelling{Hash: hash, Brand: brand})
	r.addedBrands = append(r.addedBrands, vendor)
}

// findBrandBySuffix returns the one of candidates that is the suffix of a known brand.
func (r *brandRegistry) findBrandBySuffix(candidates []brandCandidate) (brandCandidate, catalogstore.BrandSpelling) {
	for _, candidate := range candidates {
		if len(candidate.words) == brandSuffixWordCount {
			return candidate, r.findSpelling(hashBrandSuffix(candidate.spelling))
		}
	}

	return brandCandidate{}, catalogstore.BrandSpelling{}
}
