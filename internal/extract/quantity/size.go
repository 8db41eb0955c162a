package quantity

import (
	"math"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxSizeAmount is the maximum size in grams or milliliters. A larger one is a load rating or a tank capacity.
	maxSizeAmount = 60_000
	// maxTotalAmount is the maximum of a size multiplied by its counts.
	maxTotalAmount = 20 * maxSizeAmount
	// maxNetworkGeneration is the largest number of grams, as in "5G", that can name a mobile network.
	maxNetworkGeneration = 6
	// minUntypedTotalGrams is the weight from which "8 pieces 200 g" states the total.
	minUntypedTotalGrams = 100
	// maxCrateMilliliters is the largest total for which a count before a volume counts bottles, and not washes or glasses.
	maxCrateMilliliters = 12_000
	// The weights of most packaged food, which few titles of durables state.
	minRetailGrams = 50
	maxRetailGrams = 1000
	// minTeaBagCount is the count from which bags of a tea bag's weight are tea bags.
	minTeaBagCount = 12
)

// Size is a weight or volume that a text states.
type Size struct {
	Amount     float64 // in Unit
	Unit       model.Unit
	Multiplier int  // the attached count, as in "2 x 250 g"; 0 if there is none
	IsPerPiece bool // stated to be the size of one piece

	definition       unitDefinition // the unit in the text
	isTotal          bool           // stated to be the size of all pieces
	followsCount     bool           // "8 pieces 200 g"
	followsConnector bool           // "10 pods of 52 g", in which the size is sometimes the total
	needsConsumable  bool           // for any other product it is a model number or a capacity
	mayBeDose        bool           // "60 g protein"
}

func newSize(value float64, definition unitDefinition) Size {
	return Size{Amount: value * definition.factor, Unit: definition.unit, definition: definition}
}

func (s Size) totalAmount() float64 {
	return s.Amount * float64(max(s.Multiplier, 1))
}

// IsSameAmount reports whether s and other, without their multipliers, are equal but for rounding.
func (s Size) IsSameAmount(other Size) bool {
	return s.Unit == other.Unit && isWithinTolerance(s.Amount, other.Amount, sameSizeTolerance)
}

// ToQuantity returns the total amount times factor, rounded to three decimals.
// The result is unknown if it is 0 or above maxTotalAmount.
func (s Size) ToQuantity(factor float64) model.Quantity {
	amount := math.Round(s.totalAmount()*factor*1000) / 1000
	if amount == 0 || amount > maxTotalAmount {
		return model.Quantity{}
	}

	return model.Quantity{Amount: amount, Unit: s.Unit}
}

// toFluidOunces reinterprets a size in ounces as fluid ounces, which is their meaning next to a volume.
func (s Size) toFluidOunces() Size {
	if s.definition == ounce {
		s.Amount = s.Amount / ounce.factor * fluidOunce.factor
		s.Unit = fluidOunce.unit
		s.definition = fluidOunce
	}

	return s
}

// isNetContent reports whether s can be the content of a product of productClass, and not its capacity or own weight.
func (s Size) isNetContent(productClass Class) bool {
	if productClass.HasAny(ClassConsumable) {
		return true
	}

	isRetailWeight := s.Unit == model.UnitGram && !s.definition.isImperial && isBetween(s.Amount, minRetailGrams, maxRetailGrams)
	isCapacity := productClass.HasAny(ClassLikelyDurable) && !isRetailWeight ||
		productClass.HasAny(ClassEquipment) && (s.Unit == model.UnitMilliliter || s.definition == ounce)
	isNetwork := productClass.HasAny(classWirelessDevice) && s.Unit == model.UnitGram && s.Amount <= maxNetworkGeneration

	return !productClass.HasAny(ClassDurable) && !isCapacity && !isNetwork && !s.needsConsumable
}

// inferPieceMultiplier returns the factor for a size that is stated next to a piece count: 1 if it can only be the
// total, pieceCount if it can only be the size of one piece, and 0 if that is ambiguous.
func (s Size) inferPieceMultiplier(pieceCount int, pieceClass Class) float64 {
	count := float64(pieceCount)
	canBePerPiece := pieceClass.IsPlausiblePieceAmount(s.Amount)
	canBeTotal := pieceClass.IsPlausiblePieceAmount(s.Amount / count)
	isUntyped := !pieceClass.HasAny(ClassAnyPieceType|classBag) || pieceClass&ClassAnyPieceType == classGel && s.Unit == model.UnitMilliliter
	isBottle := isUntyped && s.Unit == model.UnitMilliliter && (s.Amount*count <= maxCrateMilliliters || !s.followsCount)
	isTypicalTotal := s.followsCount && s.Unit == model.UnitGram && s.Amount >= minUntypedTotalGrams

	switch {
	case s.IsPerPiece, pieceCount == 1, canBePerPiece && !canBeTotal, isBottle:
		return count
	case !canBePerPiece && (canBeTotal || isTypicalTotal):
		return 1
	case pieceClass.HasAny(classBag) && pieceCount >= minTeaBagCount && isBetween(s.Amount/count, 1.2, 3):
		return 1 // a tea that is named only by its herb
	}

	return 0
}

// IsPlausiblePieceAmount reports whether one piece of class c can have amount grams or milliliters.
func (c Class) IsPlausiblePieceAmount(amount float64) bool {
	switch {
	case c.HasAny(classTeaBag), c.HasAny(ClassTea) && c.HasAny(ClassSachet|classBag):
		return isBetween(amount, 1, 6)
	case c.HasAny(classPod):
		return isBetween(amount, 4, 20)
	case c.HasAny(ClassPill): // includes coffee capsules
		return isBetween(amount, 0.1, 18)
	case c.HasAny(ClassProtein) && c.HasAny(ClassSachet|classBag):
		return isBetween(amount, 15, 130)
	case c.HasAny(ClassSachet):
		return isBetween(amount, 1, 60)
	case c.HasAny(ClassBar | classGel):
		return isBetween(amount, 15, 130)
	case c.HasAny(classBag):
		return isBetween(amount, 1, 1000)
	}

	return false
}

func isBetween(value, minValue, maxValue float64) bool {
	return minValue <= value && value <= maxValue
}

// isWithinTolerance reports whether a and b differ by at most the fraction tolerance of the larger value.
func isWithinTolerance(a, b, tolerance float64) bool {
	return math.Abs(a-b) <= tolerance*max(a, b)
}
