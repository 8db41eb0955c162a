package match

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// unflavored is the canonical name of the absence of a flavor.
const unflavored = "unflavored"

// tokenOverlap counts the shared and the unique words of two offers, excluding their brands.
type tokenOverlap struct {
	sharedCount   float64
	onlyACount    float64
	onlyBCount    float64
	numbersDiffer bool // each offer has a term with a digit that the other lacks
}

func (o tokenOverlap) isIdentical() bool {
	return o.sharedCount > 0 && o.onlyACount == 0 && o.onlyBCount == 0
}

func (o tokenOverlap) hasUniqueTokensOnBothSides() bool {
	return o.onlyACount > 0 && o.onlyBCount > 0
}

// computeSimilarity returns a value from 0 to 1. The unique words of the longer name have a third of the weight,
// because some shops write longer titles.
func (o tokenOverlap) computeSimilarity() float64 {
	if o.sharedCount == 0 {
		return 0
	}

	return o.sharedCount / (o.sharedCount + min(o.onlyACount, o.onlyBCount) + max(o.onlyACount, o.onlyBCount)/3)
}

func computeTokenOverlap(a, b *offerRecord) tokenOverlap {
	countsA := countSharedTokens(a, b)
	countsB := countSharedTokens(b, a)

	return tokenOverlap{
		sharedCount:   (countsA.sharedCount + countsB.sharedCount) / 2,
		onlyACount:    countsA.missingCount,
		onlyBCount:    countsB.missingCount,
		numbersDiffer: countsA.hasMissingNumber && countsB.hasMissingNumber,
	}
}

// tokenCounts counts the terms of one offer that another offer has and lacks.
type tokenCounts struct {
	sharedCount      float64
	missingCount     float64
	hasMissingNumber bool
}

func countSharedTokens(offer, other *offerRecord) tokenCounts {
	features := offer.getFeatures()
	otherFeatures := other.getFeatures()

	var counts tokenCounts
	for _, t := range features.terms {
		switch {
		case isTokenOfEitherBrand(t, offer, other):
		case otherFeatures.containsTerm(t, features.tokenized):
			counts.sharedCount++
		case t.word == unflavored && !otherFeatures.hasClass(classFlavor):
			// Shops give the only variant of capsules this name.
		default:
			counts.missingCount++
			counts.hasMissingNumber = counts.hasMissingNumber || textnorm.HasDigit(t.word)
		}
	}

	return counts
}

func isTokenOfEitherBrand(t term, a, b *offerRecord) bool {
	return a.product.brand.hasWord(t.word) || b.product.brand.hasWord(t.word)
}

// isVariantTermMissing reports whether other lacks a word that distinguishes offer from its product's other variants.
func isVariantTermMissing(offer, other *offerRecord) bool {
	if offer.product.OfferCount <= 1 {
		return false
	}

	features := offer.getFeatures()

	return slices.ContainsFunc(features.variantTerms, func(t term) bool {
		return !isTokenOfEitherBrand(t, offer, other) && !other.getFeatures().containsTerm(t, features.tokenized)
	})
}

// hasSharedLeadingTerms reports whether other contains two of the terms before the "for" of offer, or the only one.
func hasSharedLeadingTerms(offer, other *offerRecord) bool {
	features := offer.getFeatures()

	sharedCount := 0
	for _, t := range features.leadingTerms() {
		if other.getFeatures().containsTerm(t, features.tokenized) && !other.product.brand.hasWord(t.word) {
			sharedCount++
		}
	}

	requiredCount := max(min(features.leadingTermCount, 2), 1)

	return sharedCount >= requiredCount
}

// containsTerm reports whether n contains target, a term of the name source.
// It also matches if either name writes two words of the other as one.
func (n *parsedName) containsTerm(target term, source tokenizedText) bool {
	if n.bigrams.rejectsWord(target.word) {
		return false
	}

	// One digit or a size such as "L" is too common a token to count.
	isDistinctive := len(target.word) > 1 || target.class == classPlain && !textnorm.IsDigit(target.word[0])
	if n.hasWord(target.word) || isDistinctive && n.tokenized.containsJoined(target.word) {
		return true
	}

	isCompoundOfTarget := func(compound string) bool {
		return len(compound) > len(target.word) && strings.Contains(compound, target.word) &&
			source.containsJoined(compound) && !source.containsToken(compound)
	}

	return slices.ContainsFunc(n.terms, func(t term) bool { return isCompoundOfTarget(t.word) }) ||
		slices.ContainsFunc(n.modelNumbers, isCompoundOfTarget)
}
