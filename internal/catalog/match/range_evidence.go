package match

import (
	"math"
	"slices"
)

const (
	// minRangeLineCount is the number of a brand's lines from which a shop's range is evidence.
	minRangeLineCount = 3
	// maxRivalMargin is the lead in words from which a rival line is irrelevant.
	maxRivalMargin = 2
)

// rivalLine is another line of a shop. margin is how many more words separate it from the other shop's title.
type rivalLine struct {
	product *productRecord
	margin  float64
}

// countLines returns the number of lines that the shop of product has of its brand.
func (r *rangeIndex) countLines(product *productRecord) int {
	return len(r.getBrandRange(product).offersByLine)
}

// isBoilerplate reports whether t says nothing about product.
// A word is informative if the shop of other writes it in a few lines of the brand, and so omits it on purpose.
func (r *rangeIndex) isBoilerplate(t term, product, other *productRecord) bool {
	return !t.precedesConnector && r.isFrequent(t, product) && (r.countOtherLines(other, t.word) == 0 || r.isFrequent(t, other))
}

// isFrequent reports whether the shop of product writes t in most lines of the brand, or for several brands.
func (r *rangeIndex) isFrequent(t term, product *productRecord) bool {
	lineCount := countTrue(product.title.hasWord(t.word)) + r.countOtherLines(product, t.word)
	if lineCount >= minRangeLineCount && 2*lineCount > r.countLines(product) {
		return true
	}

	return !t.isNoun && r.getShopUsage(product.ShopID).isBoilerplate(t.word)
}

// listRivalLines returns the further lines of the shop of product that share a word with other.
func (r *rangeIndex) listRivalLines(product, other *productRecord) []rivalLine {
	lines, ok := r.rivalLines[[2]*productRecord{product, other}]
	if ok {
		return lines
	}

	distance := computeLineDistance(product, other)

	for _, stem := range other.line.stems[:min(len(other.line.stems), maxComparedStemCount)] {
		for _, rival := range r.getBrandRange(product).linesByStem[stem] {
			isListed := slices.ContainsFunc(lines, func(line rivalLine) bool { return line.product == rival })
			if !isListed && rival.line.withoutDescriptions != product.line.withoutDescriptions {
				lines = append(lines, rivalLine{product: rival, margin: computeLineDistance(rival, other) - distance})
			}
		}
	}

	r.rivalLines[[2]*productRecord{product, other}] = lines

	return lines
}

// hasCloserLine reports whether the shop of offer sells a line in the form of other that is closer to it.
func (r *rangeIndex) hasCloserLine(offer, other *offerRecord) bool {
	hasForm := func(rival *offerRecord) bool { return !haveConflictingForms(rival, other) }

	return slices.ContainsFunc(r.listRivalLines(offer.product, other.product), func(line rivalLine) bool {
		return line.margin < 0 && slices.ContainsFunc(r.listSiblings(line.product), hasForm)
	})
}

// computeRivalMargin returns the number of words by which offer is closer to other than any line that its shop sells in
// the size, form and flavor of other. It is infinite if there is no such line.
func (r *rangeIndex) computeRivalMargin(offer, other *offerRecord) float64 {
	isCompatible := func(rival *offerRecord) bool { return mayBeSameOffer(rival, other) }

	margin := math.Inf(1)
	for _, line := range r.listRivalLines(offer.product, other.product) {
		if line.margin < margin && slices.ContainsFunc(r.listSiblings(line.product), isCompatible) {
			margin = line.margin
		}
	}

	return margin
}

// mayBeSameOffer reports whether the sizes, forms and flavors of a and b can agree.
func mayBeSameOffer(a, b *offerRecord) bool {
	return compareSizes(a, b) != sizeDifferent && !haveConflictingForms(a, b) && areFlavorsCompatible(a, b)
}

// addRangeFeatures sets the features that compare the pair with the other offers of both shops.
func (r *rangeIndex) addRangeFeatures(features *featureVector, pair *alignedPair) {
	a := pair[0].offerRecord
	b := pair[1].offerRecord

	margin := min(r.computeRivalMargin(a, b), r.computeRivalMargin(b, a))
	features.set(featureCloserLine, r.hasCloserLine(a, b) || r.hasCloserLine(b, a))
	features.set(featureCloserOffer, margin < 0)

	if margin <= 0 || min(r.countLines(a.product), r.countLines(b.product)) < minRangeLineCount {
		return
	}

	if pair[0].hasAbbreviation || pair[1].hasAbbreviation ||
		slices.ContainsFunc(slices.Concat(pair[0].missing, pair[1].missing), pair.mayBeUnknownFlavor) {
		return
	}

	flavorRanges := r.compareFlavorRanges(a.product, b.product)
	features[featureMutualBest] = min(margin, maxRivalMargin) / maxRivalMargin
	features.set(featureSimilarFlavors, flavorRanges >= flavorRangesSimilar)
	features.set(featureDoubtfulSubtitle, flavorRanges < max(pair[0].minFlavorRanges, pair[1].minFlavorRanges))

	// The closest offer is often a sibling product, if one shop does not sell the counterpart.
	hasSameSize := compareSizes(a, b) == sizeSame
	isConfirmed := flavorRanges == flavorRangesEqual || hasSameSize && (features[featureEqualWords] > 0 || arePricesWithin(a, b, maxClosePriceRatio))

	features.set(featureConfirmedPair, isConfirmed)
	features.set(featureEqualPrice, hasSameSize && arePricesWithin(a, b, maxEqualPriceRatio))
}
