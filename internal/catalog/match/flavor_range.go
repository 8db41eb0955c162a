package match

import "github.com/shopwren/shopwren/internal/extract/textnorm"

const (
	// minSharedFlavorWordCount is the number of words that the common flavors of similar ranges have.
	// "Chocolate" and "Vanilla" alone do not reach it.
	minSharedFlavorWordCount = 4

	minEqualRangeFlavorCount = 4
	minEqualRangeShare       = 0.75
)

// flavorRangeAgreement is the result of comparing all flavors of two lines.
type flavorRangeAgreement uint8

const (
	flavorRangesUnrelated flavorRangeAgreement = iota
	flavorRangesSimilar                        // half of the shorter list is in the longer one
	flavorRangesEqual                          // most of the longer list is in the shorter one
)

// compareFlavorRanges compares the flavors in which the shops of a and b sell their lines.
func (r *rangeIndex) compareFlavorRanges(a, b *productRecord) flavorRangeAgreement {
	flavorsA := r.listFlavors(a)
	flavorsB := r.listFlavors(b)

	var flavorCount, wordCount int

	for flavor, length := range flavorsA {
		if flavorsB[flavor] > 0 {
			flavorCount++
			wordCount += length
		}
	}

	switch {
	case flavorCount >= minEqualRangeFlavorCount && float64(flavorCount) >= minEqualRangeShare*float64(max(len(flavorsA), len(flavorsB))):
		return flavorRangesEqual
	case flavorCount > 1 && wordCount >= minSharedFlavorWordCount && 2*flavorCount >= min(len(flavorsA), len(flavorsB)):
		return flavorRangesSimilar
	}

	return flavorRangesUnrelated
}

// listFlavors returns the number of words of each flavor, known or not, in the line of product.
func (r *rangeIndex) listFlavors(product *productRecord) map[signature]int {
	wordCounts := map[signature]int{}

	for _, offer := range r.listSiblings(product) {
		var flavor signature
		var wordCount int

		for _, t := range offer.getFeatures().terms {
			if t.class == classFlavor || offer.isVariantWord(t) && !textnorm.HasDigit(t.word) {
				flavor += computeSignature(t.word)
				wordCount++
			}
		}

		if wordCount > 0 {
			wordCounts[flavor] = wordCount
		}
	}

	return wordCounts
}
