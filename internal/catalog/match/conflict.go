package match

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// quantityTolerance makes 5 lb equal 2.27 kg and 2 lb equal 900 g, but keeps 12 oz apart from 350 g.
	quantityTolerance = 0.015
	// maxNetworkGeneration is the largest amount, as in "5G", that is more likely a mobile network than a weight.
	maxNetworkGeneration = 5
)

// variantAttributes are the token classes in which two matching offers must have a common value, if both have any.
var variantAttributes = [...]struct {
	class tokenClass
	name  string
}{
	{class: classColor, name: "color"},
	{class: classFlavor, name: "flavor"},
	{class: classGrind, name: "grind"},
	{class: classSize, name: "size"},
	{class: classMaterial, name: "material"},
}

// areQuantitiesEqual allows for the rounding of weights and volumes.
func areQuantitiesEqual(a, b model.Quantity) bool {
	if a.Unit == model.UnitCount {
		return a == b
	}

	tolerance := quantityTolerance * max(a.Amount, b.Amount)

	return a.Unit == b.Unit && math.Abs(a.Amount-b.Amount) <= tolerance
}

// haveConflictingQuantities is false for the count and the weight of one GTIN or one pack count, as with 12 bars and 12 x 60 g.
func haveConflictingQuantities(a, b *offerRecord) bool {
	if a.Facts.Quantity == nil || b.Facts.Quantity == nil {
		// The offer without a quantity would otherwise take that of a single piece.
		return a.Facts.Quantity != nil && hasPackCountAlone(b, a) || b.Facts.Quantity != nil && hasPackCountAlone(a, b)
	}

	isCountAndContent := (a.Facts.Quantity.Unit == model.UnitCount) != (b.Facts.Quantity.Unit == model.UnitCount)
	if isCountAndContent && (haveSameGTIN(a, b) || countPieces(a) > 1 && countPieces(a) == countPieces(b)) {
		return false
	}

	return !areQuantitiesEqual(*a.Facts.Quantity, *b.Facts.Quantity)
}

// hasPackCountAlone reports whether offer states a pack count, while other is a weight or volume without one.
func hasPackCountAlone(offer, other *offerRecord) bool {
	return isSoldByWeightOrVolume(other) &&
		offer.getFeatures().listMeasureValues(unitPack) != nil && other.getFeatures().listMeasureValues(unitPack) == nil
}

// isConsumable identifies food and similar goods, where one more word in the name means another product.
func isConsumable(offer *offerRecord) bool {
	return isSoldByWeightOrVolume(offer) || isFood(offer)
}

// isFood reports whether the name, the servings or a flavor show that the product is eaten or drunk.
func isFood(offer *offerRecord) bool {
	features := offer.getFeatures()
	if offer.Servings > 0 || offer.product.MayBeFood && features.baseFlavors != nil {
		return !features.head.HasAny(title.Durable)
	}

	hasSize := offer.Facts.Quantity != nil || features.listMeasureValues(unitServings) != nil

	return features.head.HasAny(title.Consumable) && (hasSize || len(features.modelNumbers) == 0) || features.forms != nil && hasSize
}

func isSoldByWeight(offer *offerRecord) bool {
	return isSoldByWeightOrVolume(offer) && offer.Facts.Quantity.Unit == model.UnitGram
}

func isSoldByWeightOrVolume(offer *offerRecord) bool {
	return offer.Facts.Quantity != nil && offer.Facts.Quantity.Unit != model.UnitCount && offer.Facts.Quantity.Amount > maxNetworkGeneration
}

// findPhysicalConflict returns the name of what makes a and b different things whatever their names are, or "".
func findPhysicalConflict(a, b *offerRecord) string {
	if haveConflictingQuantities(a, b) || hasImpossibleServing(a, b) || hasImpossibleServing(b, a) {
		return "quantity"
	}

	return findOtherConflict(a, b)
}

// findOtherConflict is findPhysicalConflict without the quantity.
func findOtherConflict(a, b *offerRecord) string {
	switch {
	case haveDifferentGTINs(a, b) && !a.IsGTINFromSKU && !b.IsGTINFromSKU:
		return "GTIN"
	case haveConflictingForms(a, b):
		return "form"
	case !haveSameGTIN(a, b) && haveConflictingServings(a, b):
		return "servings"
	case !haveSameGTIN(a, b) && haveConflictingPackages(a, b):
		return "package"
	}

	return findAttributeConflict(a.getFeatures(), b.getFeatures())
}

// findAttributeConflict returns the name of an attribute whose values rule out a match, or "" if there is none.
func findAttributeConflict(a, b *offerFeatures) string {
	for _, attribute := range variantAttributes {
		if areDisjoint(a.tokensByClass[attribute.class], b.tokensByClass[attribute.class]) {
			return attribute.name
		}
	}

	switch {
	case !isSubset(a.baseFlavors, b.baseFlavors) && !isSubset(b.baseFlavors, a.baseFlavors):
		return "flavor"
	case hasMeasureConflict(a, b, unitPack):
		return "pack count"
	case hasMeasureConflict(a, b, "gb"), hasMeasureConflict(a, b, "tb"):
		return "capacity"
	case haveOppositeRatios(&a.parsedName, &b.parsedName):
		return "ratio"
	case !haveSameTokens(a, b, classCondition):
		return "condition"
	}

	return ""
}

// areDisjoint reports whether a and b are both non-empty and have no common element.
func areDisjoint(a, b []string) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}

	return !slices.ContainsFunc(a, func(word string) bool { return slices.Contains(b, word) })
}

// haveSameTokens reports whether a and b have the same words of class.
func haveSameTokens(a, b *offerFeatures, class tokenClass) bool {
	return len(a.tokensByClass[class]) == len(b.tokensByClass[class]) && isSubset(a.tokensByClass[class], b.tokensByClass[class])
}

func isSubset(subset, words []string) bool {
	return !slices.ContainsFunc(subset, func(word string) bool { return !slices.Contains(words, word) })
}

// hasMeasureConflict reports whether a and b both have measures in unit, but no common value.
func hasMeasureConflict(a, b *offerFeatures, unit string) bool {
	hasUnit := func(m measure) bool { return m.unit == unit }
	if !slices.ContainsFunc(a.measures, hasUnit) || !slices.ContainsFunc(b.measures, hasUnit) {
		return false
	}

	return !slices.ContainsFunc(a.measures, func(m measure) bool { return hasUnit(m) && slices.Contains(b.measures, m) })
}

// haveConflictingMeasures reports whether a and b conflict in any unit. Weights and volumes in the names count only if
// neither offer has a parsed quantity.
func haveConflictingMeasures(a, b *offerRecord) bool {
	featuresA := a.getFeatures()
	featuresB := b.getFeatures()

	for _, m := range featuresA.measures {
		if m.unit != unitNetQuantity && m.unit != unitServings && hasMeasureConflict(featuresA, featuresB, m.unit) {
			return true
		}
	}

	return a.Facts.Quantity == nil && b.Facts.Quantity == nil && hasMeasureConflict(featuresA, featuresB, unitNetQuantity)
}

// haveConflictingServings is false beside two net quantities, because shops count the servings of one size differently.
func haveConflictingServings(a, b *offerRecord) bool {
	return (a.Facts.Quantity == nil || b.Facts.Quantity == nil) && hasMeasureConflict(a.getFeatures(), b.getFeatures(), unitServings)
}

// haveConflictingFlavors reports whether a and b both name a flavor or grind, and differ in their flavors or words.
func haveConflictingFlavors(a, b *offerFeatures, overlap tokenOverlap) bool {
	if !a.hasFlavorOrGrind() || !b.hasFlavorOrGrind() {
		return false
	}

	return overlap.hasUniqueTokensOnBothSides() || !haveSameTokens(a, b, classFlavor)
}
