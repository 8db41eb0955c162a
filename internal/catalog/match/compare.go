package match

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// comparisonResult is the result of comparing two offers in isolation.
type comparisonResult struct {
	score      float64 // an evidence level plus the name similarity; 0 without sufficient evidence
	isConflict bool    // the offers cannot be the same product
	isPhysical bool    // the conflict holds even under one GTIN
	reason     string
	// mayBeReworded is set for two foods of one brand that differ only in words, which matchBatch.scoreRewording weighs.
	mayBeReworded bool
}

func (r comparisonResult) isWordConflict() bool {
	return r.isConflict && (r.reason == "name" || r.reason == "variant")
}

// Evidence levels, weakest first. The name similarity, from 0 to 1, ranks offers within a level.
const (
	evidenceSimilarName = 2*iota + 1
	evidenceModelFamily
	evidenceRelatedModel
	evidenceSameName
	evidenceSameModel
	evidenceGTIN
)

// The name similarity that is required when the model numbers give weak evidence or none.
const (
	minSimilarityWithModel       = 0.3
	minSimilarityWithoutBrand    = 0.5
	minSimilarityWithModelFamily = 0.5
	minSimilarityOfDevices       = 0.67
	minSimilarityNameOnly        = 0.8
)

// minSharedTokensNameOnly is the number of words that two names must share if they have no common model number.
const minSharedTokensNameOnly = 4

func newConflictResult(reason string) comparisonResult {
	return comparisonResult{isConflict: true, reason: reason}
}

func newMatchResult(evidenceLevel float64, overlap tokenOverlap, reason string) comparisonResult {
	return comparisonResult{score: evidenceLevel + overlap.computeSimilarity(), reason: reason}
}

// compareOffers is symmetric, and depends only on a and b.
func compareOffers(a, b *offerRecord) comparisonResult {
	if reason := findPhysicalConflict(a, b); reason != "" {
		isInaccurate := mayBeInaccuracy(a, b, reason) && compareBrands(a.product, b.product) == brandSame
		return comparisonResult{isConflict: true, isPhysical: true, reason: reason, mayBeReworded: isInaccurate && mayBeReworded(a, b)}
	}

	brands := compareBrands(a.product, b.product)

	if haveSameGTIN(a, b) {
		overlap := computeTokenOverlap(a, b)
		if brands != brandDifferent || overlap.sharedCount > 0 {
			return newMatchResult(evidenceGTIN, overlap, "GTIN")
		}
	}

	if brands == brandDifferent {
		return newConflictResult("brand")
	}

	result := compareNames(a, b, brands)
	if result.score > 0 {
		result.score += computeTieBonus(a, b)
		return result
	}

	if brands != brandSame || result.reason == "model" {
		return result
	}

	result.mayBeReworded = mayBeReworded(a, b)

	return result
}

// mayBeInaccuracy reports whether the physical conflict with the given reason is the only one, and may be a rounded
// weight or a shop's word for another kind of pill.
func mayBeInaccuracy(a, b *offerRecord, reason string) bool {
	if reason == "form" {
		return arePills(a, b) && findAttributeConflict(a.getFeatures(), b.getFeatures()) == ""
	}

	return areQuantitiesClose(a, b) && findOtherConflict(a, b) == ""
}

// computeTieBonus breaks the tie between a shop's regular offer and its lot with a best-before date, and between
// its tub and its pouch of a food.
func computeTieBonus(a, b *offerRecord) float64 {
	haveSameLot := a.getFeatures().hasBestBeforeDate == b.getFeatures().hasBestBeforeDate
	haveSamePackage := !a.product.MayBeFood && !b.product.MayBeFood || a.isPouch() == b.isPouch()

	return 2 * minScoreMargin * float64(countTrue(haveSameLot)+countTrue(haveSamePackage))
}

// compareNames compares offers that have no common GTIN and no conflicting attribute or brand.
func compareNames(a, b *offerRecord, brands brandAgreement) comparisonResult {
	// Most pairs are different variants, which this detects without computing the full token overlap.
	if isVariantTermMissing(a, b) || isVariantTermMissing(b, a) {
		bothNameVariant := len(a.getFeatures().variantTerms) > 0 && len(b.getFeatures().variantTerms) > 0
		return comparisonResult{isConflict: bothNameVariant, reason: "variant"}
	}

	return scorePair(a, b, brands, computeTokenOverlap(a, b))
}

// scorePair scores offers that have no common GTIN and no conflicting attribute.
func scorePair(a, b *offerRecord, brands brandAgreement, overlap tokenOverlap) comparisonResult {
	featuresA := a.getFeatures()
	featuresB := b.getFeatures()
	models := compareModelNumbers(a, b, brands)
	similarity := overlap.computeSimilarity()

	areConsumables := isConsumable(a) && isConsumable(b)
	areDifferentConsumables := areConsumables && overlap.hasUniqueTokensOnBothSides()

	switch {
	case models == modelDifferent, models < modelRelated && !areConsumables && areSameSeriesSKUs(a.SKU, b.SKU):
		return newConflictResult("model")
	case areConsumables && haveConflictingFlavors(featuresA, featuresB, overlap):
		return newConflictResult("name")
	case models == modelSameSKU, models == modelSameShortSKU && similarity >= minSimilarityWithModel && !areDifferentConsumables:
		return newMatchResult(evidenceSameModel, overlap, "model")
	case haveConflictingMeasures(a, b), isBundle(a) != isBundle(b):
		return newConflictResult("measure")
	case isAccessoryTo(a, b) || isAccessoryTo(b, a):
		return comparisonResult{reason: "accessory"}
	case models == modelSame && (brands >= brandLikelySame || similarity > 0) && !isFoodProductLine(a, b):
		return newMatchResult(evidenceSameModel, overlap, "model")
	case brands == brandSame && haveSameName(a, b, overlap) && haveSameMeasures(a, b) && !arePricedAsTwoSizes(a, b):
		return newMatchResult(evidenceSameName, overlap, "brand and name")
	case areConsumables, isFood(a), isFood(b):
		return comparisonResult{isConflict: areDifferentConsumables, reason: "name"}
	}

	return scoreByNameSimilarity(a, b, brands, models, overlap)
}

// scoreByNameSimilarity requires a higher name similarity, the weaker the agreement of the model numbers is.
func scoreByNameSimilarity(a, b *offerRecord, brands brandAgreement, models modelAgreement, overlap tokenOverlap) comparisonResult {
	similarity := overlap.computeSimilarity()
	isSameBrand := brands >= brandLikelySame

	if models == modelRelated && (similarity >= minSimilarityWithoutBrand || isSameBrand && similarity >= minSimilarityWithModel) {
		return newMatchResult(evidenceRelatedModel, overlap, "related model")
	}

	noMatch := comparisonResult{reason: "insufficient evidence"}
	if !isSameBrand || overlap.numbersDiffer || !haveSameTokens(a.getFeatures(), b.getFeatures(), classEdition) {
		return noMatch
	}

	// Shops describe one device in different words, while the other words of clothing name a fabric or a cut.
	areSimilarDevices := similarity >= minSimilarityOfDevices && (a.product.title.head & b.product.title.head).HasAny(title.Device)

	isSameSeries := models == modelSameSeriesNumber && (areSimilarDevices || !overlap.hasUniqueTokensOnBothSides())

	// Two different SKUs speak against one model, so the names must be closer.
	haveUnrelatedSKUs := !strings.HasPrefix(a.SKU, b.SKU) && !strings.HasPrefix(b.SKU, a.SKU)
	isContested := haveUnrelatedSKUs && similarity < minSimilarityOfDevices

	isSameFamily := models == modelSameFamily && !isContested || isSameSeries
	if isSameFamily && similarity >= minSimilarityWithModelFamily {
		return newMatchResult(evidenceModelFamily, overlap, "model family")
	}

	areNamesSimilar := similarity >= minSimilarityNameOnly && overlap.sharedCount >= minSharedTokensNameOnly
	if areNamesSimilar && hasUncontestedModelNumber(a, b) && (overlap.isIdentical() || a.SKU == "" && b.SKU == "") {
		return newMatchResult(evidenceSimilarName, overlap, "similar name")
	}

	return noMatch
}

// haveSameName reports whether a and b have the same words and model numbers.
func haveSameName(a, b *offerRecord, overlap tokenOverlap) bool {
	featuresA := a.getFeatures()
	featuresB := b.getFeatures()
	hasName := overlap.sharedCount > 0 || len(featuresA.modelNumbers) > 0 || featuresA.hasNoun && featuresA.head == featuresB.head

	return hasName && overlap.onlyACount+overlap.onlyBCount == 0 && containsModelNumbers(a, b) && containsModelNumbers(b, a)
}

// containsModelNumbers reports whether other has each model number of offer, or a related one.
func containsModelNumbers(offer, other *offerRecord) bool {
	return !slices.ContainsFunc(offer.getFeatures().modelNumbers, func(modelNumber string) bool {
		return lookupModelNumber(modelNumber, other, brandSame) < modelRelated && !other.getFeatures().tokenized.containsJoined(modelNumber)
	})
}

// isFoodProductLine distinguishes a product line with many flavors, such as "ISO100", from a model number:
// an offer is food or is sold by weight, and neither name contains the other's SKU.
func isFoodProductLine(a, b *offerRecord) bool {
	if !isSoldByWeight(a) && !isSoldByWeight(b) && !isFood(a) && !isFood(b) {
		return false
	}

	return !a.getFeatures().tokenized.containsJoined(b.SKU) && !b.getFeatures().tokenized.containsJoined(a.SKU)
}

// hasUncontestedModelNumber reports whether one name has a model number, which marks a manufacturer's product,
// while the other offer has no number that could identify a different model.
func hasUncontestedModelNumber(a, b *offerRecord) bool {
	if a.SKU != "" && b.SKU != "" {
		return false
	}

	numbersA := a.getFeatures().modelNumbers
	numbersB := b.getFeatures().modelNumbers

	if len(numbersA) == 0 || len(numbersB) == 0 {
		return len(numbersA)+len(numbersB) > 0
	}

	return slices.ContainsFunc(numbersA, isAllDigits) != slices.ContainsFunc(numbersB, isAllDigits)
}

// haveSameMeasures reports whether neither name states a size or a measure that the other offer lacks.
// Equal servings stand in for a net quantity.
func haveSameMeasures(a, b *offerRecord) bool {
	haveSameSize := areBothSized(a, b)
	return isMeasureSubset(a, b, haveSameSize) && isMeasureSubset(b, a, haveSameSize)
}

// areBothSized reports whether a and b both state a net quantity, or state equal servings.
func areBothSized(a, b *offerRecord) bool {
	servingsA := a.getFeatures().listMeasureValues(unitServings)
	servingsB := b.getFeatures().listMeasureValues(unitServings)

	return a.Facts.Quantity != nil && b.Facts.Quantity != nil || servingsA != nil && slices.Equal(servingsA, servingsB)
}

// isMeasureSubset reports whether other has each measure of offer, with or without its unit.
func isMeasureSubset(offer, other *offerRecord, haveSameSize bool) bool {
	features := other.getFeatures()

	for _, m := range offer.getFeatures().measures {
		isCount := offer.Facts.Quantity != nil && offer.Facts.Quantity.Unit == model.UnitCount
		isReplaced := haveSameSize && (m.unit == unitNetQuantity || m.unit == unitServings || m.unit == unitPack && isCount)

		// The "2" of "2-Lamp" does not stand for the "2-Pack" of an offer that has both.
		hasBareNumber := features.hasWord(m.number) && !offer.getFeatures().hasWord(m.number)

		if !isReplaced && !hasBareNumber && !slices.Contains(features.measures, m) {
			return false
		}
	}

	return true
}

// isAccessoryTo reports whether offer is an accessory for other, as "AF400UK liner" is for "air fryer AF400UK".
// An accessory word that other lacks does not count if the model number is the offer's own: its SKU, or the end of its title.
func isAccessoryTo(offer, other *offerRecord) bool {
	features := offer.getFeatures()

	if features.lastModelMayBeReference && !features.tokenized.containsJoined(offer.SKU) && !hasSharedLeadingTerms(offer, other) {
		return true
	}

	if features.tokensByClass[classAccessory] == nil || slices.Contains(features.modelNumbers, offer.SKU) {
		return false
	}

	if other.getFeatures().hasClass(classAccessory) {
		return false
	}

	return !offer.product.title.endsWithModelNumber || lookupTerm(features.tokenized.firstToken()).class == classAccessory
}
