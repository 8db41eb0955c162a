package match

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const (
	// minStrengthLength is the number of digits from which a bare number may be a strength, as in "Carnitine 1000".
	minStrengthLength = 3
	// maxServingsRatio allows for the flavors of one size, whose servings differ a little.
	maxServingsRatio = 1.2
	// typicalPriceRatio replaces the ratio of prices in two currencies.
	typicalPriceRatio = 1.25
)

// alignedOffer is an offer whose words are aligned with those of another.
type alignedOffer struct {
	*offerRecord
	wordAlignment
	hasExplanation  bool                 // words of a later segment were removed from missing
	hasSubtitle     bool                 // words that may also name an edition were
	minFlavorRanges flavorRangeAgreement // confirms the subtitle
}

// alignedPair is two foods of one brand.
type alignedPair [2]alignedOffer

// lacksVariantWord reports whether the other offer lacks a word that distinguishes o from its product's other variants.
func (o *alignedOffer) lacksVariantWord() bool {
	return slices.ContainsFunc(o.missing, func(t term) bool {
		mayBeSize := textnorm.IsDigit(t.word[0]) && o.Facts.Quantity == nil
		return o.isVariantWord(t) && (o.product.OfferCount > 1 || mayBeSize)
	})
}

// isVariantWord reports whether t is a word of the variant's name that does not only describe it.
func (o *offerRecord) isVariantWord(t term) bool {
	isSameWord := func(variantTerm term) bool { return variantTerm.word == t.word }

	return !t.isDescriptive && slices.ContainsFunc(o.getFeatures().variantTerms, isSameWord)
}

// isQuantityNumber reports whether t is the offer's net quantity without its unit.
func (o *offerRecord) isQuantityNumber(t term) bool {
	return o.Facts.Quantity != nil && textnorm.IsDigit(t.word[0]) && strings.TrimSuffix(t.word, ".0") == strconv.Itoa(int(o.Facts.Quantity.Amount))
}

func alignOffer(offer, other *offerRecord) alignedOffer {
	aligned := alignedOffer{offerRecord: offer}
	aligned.wordAlignment = alignWords(&offer.getFeatures().parsedName, &other.getFeatures().parsedName, offer.product, other.product)

	aligned.removeMissingWords(offer.isQuantityNumber)

	alias := listFlavorAlias(offer, other)
	aligned.removeMissingWords(func(t term) bool { return slices.Contains(alias, t) })

	return aligned
}

// removeMissingWords counts the missing words for which isIgnorable holds as descriptions, and reports whether there are any.
func (o *alignedOffer) removeMissingWords(isIgnorable func(term) bool) bool {
	formerCount := len(o.missing)

	for index, t := range slices.Backward(o.missing) {
		if isIgnorable(t) {
			o.missing = slices.Delete(o.missing, index, index+1)
			o.leadingCount -= countTrue(index < o.leadingCount)
			o.descriptiveCount++
		}
	}

	return len(o.missing) < formerCount
}

// removeBrandExtensions removes the "Sport" of "Valdora Sport Whey", unless the other title has a word in its position.
func (p *alignedPair) removeBrandExtensions(getRanges func() *rangeIndex) {
	if p[0].leadingCount > 0 && p[1].leadingCount > 0 {
		return
	}

	for side := range p {
		offer := &p[side]

		offer.removeMissingWords(func(t term) bool {
			return t.followsBrand && !offer.isVariantWord(t) && getRanges().isBrandExtension(t, offer.product, p[1-side].product)
		})
	}
}

// isTypeOmitted reports whether only the title of side names a product type.
// "Storm" may be "Storm Whey Isolate", but not "Storm Isolate", and "Storm Whey" is neither.
func (p *alignedPair) isTypeOmitted(side int) bool {
	otherHasType := slices.ContainsFunc(p[side].shared, isProductType) ||
		slices.ContainsFunc(p[1-side].shared, isProductType) || slices.ContainsFunc(p[1-side].missing, isProductType)

	return !otherHasType && slices.ContainsFunc(p[side].missing, func(t term) bool { return t.isNoun && !t.isDistinctive })
}

// classifyMissingWord returns the feature that counts the missing word at index, or false if the word names another
// product whatever else agrees.
func (p *alignedPair) classifyMissingWord(side, index int, ranges *rangeIndex) (feature, bool) {
	offer := &p[side]
	t := offer.missing[index]

	switch {
	case isProductType(t) && p.isTypeOmitted(side):
		return featureOmittedType, true
	case t.isSpecification, isAllDigits(t.word) && len(t.word) >= minStrengthLength:
		return featureOmittedSpecification, true
	case t.namesEdition() || offer.product.parser.parseVariant(t.word).baseFlavors != nil:
		return 0, false
	case ranges.isBoilerplate(t, offer.product, p[1-side].product) && !p.mayBeUnknownFlavor(t):
		return featureBoilerplateWord, true
	case t.isDistinctive:
		// A word after "with" or "+" is a further ingredient.
		return featureFoodWord, slices.Contains(offer.product.title.leadingTerms(), t)
	case t.isNoun:
		return featureTypeWord, true
	case slices.Contains(loadVocabulary().emphaticWords, t.word):
		return featureEmphaticWord, true
	case index < offer.leadingCount:
		return featureLeadingWord, true
	}

	return featureTrailingWord, true
}

// computeFeatures returns false if the words of a and b show two products. It does not depend on their order.
// It calls getRanges as late as possible, because most pairs end here.
func computeFeatures(a, b *offerRecord, getRanges func() *rangeIndex) (*featureVector, bool) {
	pair := &alignedPair{alignOffer(a, b), alignOffer(b, a)}
	if pair[0].lacksVariantWord() || pair[1].lacksVariantWord() || pair.isSubstanceInTwoForms(getRanges) {
		return nil, false
	}

	pair.removeBrandExtensions(getRanges)
	pair.removeExplanations(getRanges)

	var counts [2]featureVector

	for side, offer := range pair {
		if !slices.ContainsFunc(offer.shared, func(t term) bool { return !isAllDigits(t.word) }) {
			return nil, false
		}

		for index := range offer.missing {
			missingFeature, ok := pair.classifyMissingWord(side, index, getRanges())
			if !ok {
				return nil, false
			}

			counts[side][missingFeature]++
		}
	}

	// "Storm Gold Whey" and "Summit Pure Whey" are two names, and "Carnitine 1000" and "Carnitine 2000" two strengths.
	haveOwnSpecifications := (counts[0][featureOmittedSpecification] > 0 || !containsSpecifications(a, b)) &&
		(counts[1][featureOmittedSpecification] > 0 || !containsSpecifications(b, a))
	if min(counts[0].countInformativeWords(), counts[1].countInformativeWords()) > 1 || haveOwnSpecifications {
		return nil, false
	}

	features := pair.computePairFeatures()
	features.set(featureEqualWords, len(pair[0].missing)+len(pair[1].missing) == 0 && features[featureSubtitle]+features[featureExplanation] == 0)
	features.set(featureSubstitution, pair[0].hasOwnWord() && pair[1].hasOwnWord() && features[featureEqualWords] == 0)
	features.set(featureTwoNames, counts[0].hasOwnName() && counts[1].hasOwnName())
	getRanges().addRangeFeatures(features, pair)

	haveSimilarFlavors := features[featureSimilarFlavors] > 0
	features.set(featureBareSubstance, pair.mayNameOtherSubstance(0, &counts, haveSimilarFlavors) || pair.mayNameOtherSubstance(1, &counts, haveSimilarFlavors))

	for side := range pair {
		pair.addWordFeatures(features, side, getRanges())

		// A phrase of several words is one difference.
		for index, count := range counts[side] {
			features[index] += math.Sqrt(count)
		}
	}

	return features, true
}

// isSubstanceInTwoForms reports whether tablets and capsules have no proper name, so that the maker may sell both.
func (p *alignedPair) isSubstanceInTwoForms(getRanges func() *rangeIndex) bool {
	if !haveConflictingForms(p[0].offerRecord, p[1].offerRecord) || areBothEncapsulated(p[0].offerRecord, p[1].offerRecord) {
		return false
	}

	return !p[0].hasProperName(getRanges()) || !p[1].hasProperName(getRanges())
}

// countInformativeWords returns the number of missing words that are no boilerplate, strength or omitted product type.
func (v *featureVector) countInformativeWords() float64 {
	return v[featureEmphaticWord] + v[featureLeadingWord] + v[featureTrailingWord] +
		v[featureTypeWord] + v[featureFoodWord]
}

// hasOwnName includes boilerplate, because each of two shops may sell only one of a brand's ranges.
func (v *featureVector) hasOwnName() bool {
	return v.countInformativeWords()+v[featureBoilerplateWord] > 0
}

// mayBeUnknownFlavor reports whether the missing word t follows the size of a food that is no pill and has no common flavor.
func (p *alignedPair) mayBeUnknownFlavor(t term) bool {
	return t.isAppended && p[0].getFeatures().forms == nil && p[1].getFeatures().forms == nil && !p.haveFlavors()
}

// mayNameOtherSubstance reports whether the title of side adds a word where little else identifies the product, as in
// "Acetyl Carnitine". counts classifies the missing words of each title.
func (p *alignedPair) mayNameOtherSubstance(side int, counts *[2]featureVector, haveSimilarFlavors bool) bool {
	hasSharedName := slices.ContainsFunc(p[0].shared, isName) && slices.ContainsFunc(p[1].shared, isName)
	wordCount := counts[side].countInformativeWords()
	replacesType := counts[1-side][featureOmittedType] > 0

	switch {
	case wordCount == 0:
		return false
	case p.haveFlavors() && (hasSharedName || haveSimilarFlavors):
		return replacesType && wordCount > counts[side][featureLeadingWord]
	}

	return !hasSharedName || !p[0].isSized() || !p[1].isSized() || replacesType
}

// namesEdition reports whether t is a word such as "Plus", "Decaf" or "K2", as opposed to a further ingredient.
func (t term) namesEdition() bool {
	isPlainWord := t.class == classPlain && len(t.word) > 1 && !textnorm.HasDigit(t.word) && !loadVocabulary().isDistinctive[t.word]

	return t.isDistinctive && (!t.isIngredient || !isPlainWord)
}

func isName(t term) bool {
	return !t.isNoun && !t.isDescriptive
}

// haveFlavors reports whether both offers state a known flavor, or share a word of a variant's name.
func (p *alignedPair) haveFlavors() bool {
	return p[0].getFeatures().baseFlavors != nil && p[1].getFeatures().baseFlavors != nil ||
		slices.ContainsFunc(p[0].shared, p[0].isVariantWord) || slices.ContainsFunc(p[1].shared, p[1].isVariantWord)
}

func (o *offerRecord) isSized() bool {
	return o.Facts.Quantity != nil || o.Servings > 0
}

func (p *alignedPair) computePairFeatures() *featureVector {
	a := p[0].offerRecord
	b := p[1].offerRecord

	features := &featureVector{featureBias: 1}
	features.set(featureEqualFlavor, p.haveFlavors())
	features.set(featureUnknownSize, compareSizes(a, b) == sizeUnknown)
	features.set(featureOmittedSpecification, isSpecificationOmitted(a, b))
	features.set(featureEmbellishedFlavor, haveUnequalFlavorWords(a, b) || haveFlavorAlias(a, b))
	features.set(featureExplanation, p[0].hasExplanation || p[1].hasExplanation)
	features.set(featureSubtitle, p[0].hasSubtitle || p[1].hasSubtitle)
	features.set(featureOtherForm, haveConflictingForms(a, b))
	features[featurePriceGap] = min(math.Log(cmp.Or(computePriceRatio(a, b), typicalPriceRatio)), 1)

	if fewerServings := min(a.Servings, b.Servings); fewerServings > 1 {
		areFarApart := max(a.Servings, b.Servings) > maxServingsRatio*fewerServings
		features[featureServingsAgreement] = float64(countTrue(a.Servings == b.Servings) - countTrue(areFarApart))
	}

	return features
}

func (o *alignedOffer) hasOwnWord() bool {
	return len(o.missing) > 0 || o.descriptiveCount > 0 && !o.hasExplanation && !o.hasSubtitle
}

// addWordFeatures adds one offer's half of the features that weigh a word by the number of the brand's lines that have it.
func (p *alignedPair) addWordFeatures(features *featureVector, side int, ranges *rangeIndex) {
	offer := &p[side]
	computeWeight := func(t term) float64 { return 1 / math.Sqrt(float64(1+ranges.countOtherLines(offer.product, t.word))) }

	var sharedWeight, missingWeight float64
	for _, t := range offer.shared {
		sharedWeight += computeWeight(t)
	}

	contrastiveCount := 0
	for _, t := range offer.missing {
		missingWeight += computeWeight(t)
		contrastiveCount += countTrue(!isAllDigits(t.word) && ranges.countOtherLines(p[1-side].product, t.word) > 0)
	}

	features[featureWeightedOverlap] += sharedWeight / (sharedWeight + missingWeight) / 2
	features[featureContrastiveWord] += math.Sqrt(float64(contrastiveCount))
}
