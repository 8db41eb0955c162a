package match

import (
	"math"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// singlePiece is the canonical word for one bar or bottle, as opposed to a box.
	singlePiece   = "single"
	maxPieceGrams = 150

	// Shops cut a weight above minRoundedAmount grams to one decimal of a kilogram, and call 2 lb "1 kg".
	minRoundedAmount        = 1000
	maxRoundingRatio        = 1.035
	maxRatioAtEqualServings = 1.11

	// maxPossibleProteinServing holds even against a GTIN.
	maxPossibleProteinServing = 100
)

// portionClasses are the forms that makers sell beside a powder of the same name.
const portionClasses = title.Bar | title.Snack | title.Drink

// servingRange bounds a serving, in grams or milliliters.
type servingRange struct{ low, high float64 }

func (r servingRange) contains(amount float64) bool {
	return r.low <= amount && amount <= r.high
}

var (
	anyServingRange     = servingRange{1, 350}
	proteinServingRange = servingRange{20, 55}

	// servingRangesByCategory applies to weights.
	servingRangesByCategory = map[string]servingRange{
		"protein-powder": proteinServingRange,
		"gainer":         {50, 350},
		"creatine":       {2, 12},
		"amino-acids":    {1, 25},
		"pre-workout":    {3, 35},
		"collagen":       {2, 30},
	}
)

// sizeAgreement is the result of comparing the sizes of two foods.
type sizeAgreement uint8

const (
	sizeDifferent sizeAgreement = iota
	sizeUnknown                 // the offers state no size in a common unit, or only close ones
	sizeSame
)

func (m measure) isSize() bool {
	return m.unit == unitNetQuantity || m.unit == unitServings || m.unit == unitPack
}

func compareSizes(a, b *offerRecord) sizeAgreement {
	piecesA := countPieces(a)
	piecesB := countPieces(b)
	arePortions := (a.getFeatures().head | b.getFeatures().head).HasAny(portionClasses) ||
		a.getFeatures().hasWord(singlePiece) || b.getFeatures().hasWord(singlePiece)
	hasPackCount := a.getFeatures().listMeasureValues(unitPack) != nil || b.getFeatures().listMeasureValues(unitPack) != nil

	// One bar costs far less than a box, so a close price stands in for the count that a shop omits.
	isCountOmitted := arePortions && (mayOmitCount(a, piecesB) && piecesA == 0 || mayOmitCount(b, piecesA) && piecesB == 0) &&
		arePricesWithin(a, b, maxConfirmingPriceRatio)

	switch {
	case (arePortions || hasPackCount) && piecesA != piecesB && !isCountOmitted, isPieceBesideBulk(a, b), isPieceBesideBulk(b, a):
		return sizeDifferent
	case haveConflictingQuantities(a, b) && areQuantitiesClose(a, b):
		return sizeUnknown
	case haveConflictingQuantities(a, b):
		return sizeDifferent
	case a.Facts.Quantity != nil && b.Facts.Quantity != nil, arePortions && min(piecesA, piecesB) > 0:
		return sizeSame
	case hasMeasureConflict(a.getFeatures(), b.getFeatures(), unitServings):
		return sizeDifferent
	case a.Servings > 0 && a.Servings == b.Servings:
		return sizeSame
	case a.Servings > 0 && b.Servings > 0, hasUnreadSize(a, b), hasUnreadSize(b, a), hasImplausibleServing(a, b), hasImplausibleServing(b, a):
		return sizeDifferent
	case a.getFeatures().hasSpecialSize() != b.getFeatures().hasSpecialSize():
		return sizeDifferent
	}

	return sizeUnknown
}

// mayOmitCount reports whether the servings of offer allow for pieceCount bars or bottles.
func mayOmitCount(offer *offerRecord, pieceCount float64) bool {
	return offer.Servings <= 1 || offer.Servings == pieceCount
}

// areQuantitiesClose reports whether two weights may be one that a shop has rounded, as 2.27 kg is to 2.2 kg.
func areQuantitiesClose(a, b *offerRecord) bool {
	if !isSoldByWeightOrVolume(a) || !isSoldByWeightOrVolume(b) || a.Facts.Quantity.Unit != b.Facts.Quantity.Unit {
		return false
	}

	smaller := min(a.Facts.Quantity.Amount, b.Facts.Quantity.Amount)
	ratio := max(a.Facts.Quantity.Amount, b.Facts.Quantity.Amount) / smaller

	if a.Servings > 1 && a.Servings == b.Servings {
		return ratio <= maxRatioAtEqualServings
	}

	return smaller > minRoundedAmount && ratio <= maxRoundingRatio
}

// hasSpecialSize reports whether the name says that the offer is a sample, a sachet or several packages.
func (n *parsedName) hasSpecialSize() bool {
	return slices.ContainsFunc(loadVocabulary().specialSizes, n.containsToken)
}

// countPieces returns the number of bars, bottles or bags of an offer, or 0 if it is unknown.
func countPieces(offer *offerRecord) float64 {
	features := offer.getFeatures()
	quantity := offer.Facts.Quantity

	if quantity != nil && quantity.Unit == model.UnitCount {
		return quantity.Amount
	}

	if counts := features.listMeasureValues(unitPack); counts != nil {
		count, _ := strconv.ParseFloat(counts[0], 64) // 0 if it is no number
		return count
	}

	if quantity != nil || features.hasWord(singlePiece) {
		return 1
	}

	return 0
}

// isPieceBesideBulk reports whether offer is a single piece or a ready drink of unknown weight, while other holds many servings.
func isPieceBesideBulk(offer, other *offerRecord) bool {
	quantity := other.Facts.Quantity
	isBulk := other.Servings > 1 || quantity != nil && quantity.Unit == model.UnitGram && quantity.Amount > maxPieceGrams
	isDrink := offer.Servings == 0 && (offer.getFeatures().head &^ other.getFeatures().head).HasAny(title.Drink)

	return isBulk && offer.Facts.Quantity == nil && (isDrink || offer.getFeatures().hasWord(singlePiece))
}

// hasUnreadSize reports whether the name of offer states a size that gave it no net quantity, and other does not state it.
func hasUnreadSize(offer, other *offerRecord) bool {
	if offer.Facts.Quantity != nil {
		return false
	}

	sizes := offer.getFeatures().listMeasureValues(unitNetQuantity)

	return sizes != nil && !slices.Contains(other.getFeatures().listMeasureValues(unitNetQuantity), sizes[0])
}

// hasImplausibleServing reports whether the servings of offer cannot divide the net quantity of other.
func hasImplausibleServing(offer, other *offerRecord) bool {
	if offer.Servings == 0 || other.Facts.Quantity == nil {
		return false
	}

	if !isSoldByWeightOrVolume(other) {
		isPills := other.Facts.Quantity.Unit == model.UnitCount && other.getFeatures().forms != nil
		return isPills && math.Mod(other.Facts.Quantity.Amount, offer.Servings) != 0
	}

	amount := other.Facts.Quantity.Amount / offer.Servings
	if offer.product.title.isProteinPowder() || other.product.title.isProteinPowder() {
		return !proteinServingRange.contains(amount)
	}

	isOutsideCategory := func(category string) bool {
		limits, hasRange := servingRangesByCategory[category]
		return hasRange && isSoldByWeight(other) && !limits.contains(amount)
	}

	return !anyServingRange.contains(amount) ||
		slices.ContainsFunc(offer.Facts.Categories, isOutsideCategory) || slices.ContainsFunc(other.Facts.Categories, isOutsideCategory)
}

// hasImpossibleServing reports whether the name of offer, a protein powder, states far too few servings for the net
// quantity of other. Shops copy the GTIN of one size to another.
func hasImpossibleServing(offer, other *offerRecord) bool {
	if offer.Facts.Quantity != nil || offer.Servings == 0 || !isSoldByWeight(other) {
		return false
	}

	return other.Facts.Quantity.Amount/offer.Servings > maxPossibleProteinServing &&
		offer.getFeatures().listMeasureValues(unitServings) != nil && offer.product.title.isProteinPowder()
}

func (n *parsedName) isProteinPowder() bool {
	words := loadVocabulary()
	isGainer := slices.ContainsFunc(words.gainerWords, n.tokenized.containsToken)

	return !isGainer && slices.ContainsFunc(words.proteinWords, n.tokenized.containsToken)
}
