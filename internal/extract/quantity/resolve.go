package quantity

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// Relative tolerances within which two sizes describe the same quantity.
const (
	sameSizeTolerance  = 0.01
	totalSizeTolerance = 0.02 // a total against a rounded piece size times a count
	imperialTolerance  = 0.11 // shops equate 8 oz with 250 g
	densityTolerance   = 0.3  // a weight against a volume
)

const (
	// MaxSmallPackCount is the largest count that is assumed to mean packs and not the pieces in one pack.
	MaxSmallPackCount = 4
	// minBulkPackCount is the count from which an "n-pack" is treated as a box of n pieces.
	minBulkPackCount = 50
	// maxPillDoseGrams is the largest weight that is multiplied by a pill count and still is a dose.
	maxPillDoseGrams = 3
	// minPodGrams is the weight per piece from which capsules are coffee pods, which are sold by weight.
	minPodGrams = 4
	// minProteinBarGrams is the weight of a small protein bar.
	minProteinBarGrams = 25
	// minTubGrams is the weight of a small tub of protein powder.
	minTubGrams = 400
	// MinBottleGrams and maxBottleGrams bound the size of a ready drink, if its ounces are read as a weight.
	MinBottleGrams = 110
	maxBottleGrams = 570
)

// ResolveQuantity returns the total quantity, or the zero value if it is ambiguous.
// productClass helps to decide whether a count multiplies a size.
func (s *Statement) ResolveQuantity(productClass Class) model.Quantity {
	if s.IsAmbiguous {
		return model.Quantity{}
	}

	resolved := *s
	if s.PackCount == s.PieceCount && !s.hasNestedCounts {
		resolved.PackCount = 0 // the same count is stated twice
	}

	if len(s.Sizes) > 1 {
		resolved.removeClaims(productClass)
	}

	if len(resolved.Sizes) == 0 {
		return resolved.resolveCount(productClass)
	}

	merged, isConsistent := resolved.mergeSizes()
	merged, isUnitKnown := resolved.resolveOunces(merged, productClass)

	if !isConsistent || !isUnitKnown {
		return model.Quantity{}
	}

	return resolved.resolveSize(merged, productClass)
}

// resolveSize applies the counts of s to merged, its only size.
func (s *Statement) resolveSize(merged Size, productClass Class) model.Quantity {
	pieceClass := cmp.Or(s.PieceClass, productClass&ClassAnyPieceType) | productClass&(ClassTea|ClassProtein)
	packFactor := float64(max(s.PackCount, 1))

	if pieceClass == ClassTea && s.TotalCount() >= minTeaBagCount && merged.Unit == model.UnitGram {
		pieceClass = classTeaBag
	}

	// The sachets of a gel are heavier than those of a powder.
	if pieceClass == ClassSachet && productClass.HasAny(classGel) && merged.Unit == model.UnitGram && merged.Amount > maxPillDoseGrams {
		pieceClass = classGel
	}

	if merged.followsConnector && merged.Multiplier == s.PieceCount && pieceClass.HasAny(classTeaBag|ClassTea|classPod|ClassPill) &&
		merged.inferPieceMultiplier(s.PieceCount, pieceClass) == 1 {
		merged.Multiplier = 0
	}

	// "4 x 4 pieces 260 g"
	followsNestedCounts := s.hasNestedCounts && pieceClass == 0 && merged.followsCount && merged.Multiplier == 0 && !merged.IsPerPiece

	switch {
	case s.isSoldByCount(merged, pieceClass, productClass):
		return s.resolveCount(productClass)
	case merged.isTotal, followsNestedCounts && merged.Unit == model.UnitGram:
		return merged.ToQuantity(1)
	case merged.Multiplier > 0 && (s.PackCount == merged.Multiplier || s.PackCount*s.PieceCount == merged.Multiplier):
		return merged.ToQuantity(1) // the counts repeat the multiplier
	case merged.Multiplier > 0:
		return merged.ToQuantity(packFactor)
	case s.PieceCount > 0:
		return merged.ToQuantity(packFactor * merged.inferPieceMultiplier(s.PieceCount, pieceClass))
	case s.PackCount > 0:
		return merged.ToQuantity(s.inferPackMultiplier(merged, pieceClass))
	case productClass.HasAny(ClassBundle), isProteinOfBar(merged, productClass):
		return model.Quantity{}
	}

	return merged.ToQuantity(1)
}

// isProteinOfBar reports whether size, which has no count, is too small for a protein bar and so is its protein.
func isProteinOfBar(size Size, productClass Class) bool {
	isProteinBar := productClass.HasAny(ClassBar) && productClass.HasAny(ClassProtein)

	return isProteinBar && size.Unit == model.UnitGram && size.Amount < minProteinBarGrams
}

// isSoldByCount reports whether s counts pills, so that weight is a dose, or a total that other shops omit.
func (s *Statement) isSoldByCount(weight Size, pieceClass, productClass Class) bool {
	if s.PieceCount == 0 || weight.Unit != model.UnitGram || pieceClass.HasAny(classPod) {
		return false
	}

	if weight.Multiplier > 0 || weight.IsPerPiece || pieceClass.HasAny(classGel) {
		return pieceClass.HasAny(ClassPill|classGel) && weight.Amount <= maxPillDoseGrams
	}

	// Shops also write "500 g" for a dose of 500 mg. Chews with protein are sold by weight.
	isSupplement := productClass.HasAny(ClassSupplement) && !productClass.HasAny(ClassProtein)

	return pieceClass.HasAny(ClassPill) && (isSupplement || weight.Amount/float64(s.PieceCount) < minPodGrams)
}

// removeClaims removes the protein in "shake, 25 g, 330 ml" and in "gainer, 60 g protein, 3 kg" or "whey 25 g, 1 kg",
// and the serving in "5 g, 100 servings, 500 g".
func (s *Statement) removeClaims(productClass Class) {
	hasVolume := slices.ContainsFunc(s.Sizes, func(size Size) bool { return size.Unit == model.UnitMilliliter })
	largest := slices.MaxFunc(s.Sizes, func(a, b Size) int { return cmp.Compare(a.Amount, b.Amount) }).Amount

	sizes := s.Sizes
	s.removeSizes(func(size Size) bool {
		isProtein := hasVolume && productClass.HasAny(ClassProtein) && size.Unit == model.UnitGram && size.Amount <= maxDoseGrams
		isServing := s.servings > 0 && s.TotalCount() == 1 && size.Unit == model.UnitGram && size.Amount <= maxDoseGrams &&
			size.Amount*float64(s.servings) <= largest*(1+imperialTolerance)

		isBesideTub := productClass.HasAny(ClassProtein) && s.TotalCount() == 1 && !productClass.HasAny(ClassBundle|ClassBar) &&
			size.Unit == model.UnitGram && size.Amount <= maxDoseGrams && largest >= minTubGrams

		return size.Multiplier == 0 && (size.mayBeDose || isProtein || isServing || isBesideTub)
	})

	if len(s.Sizes) == 0 {
		s.Sizes = sizes
	}
}

// resolveOunces converts the plain ounces of a liquid to fluid ounces. It reports false if they may be either.
func (s *Statement) resolveOunces(size Size, productClass Class) (Size, bool) {
	if size.definition != ounce || productClass.HasAny(ClassDry|ClassPill|ClassBar) {
		return size, true
	}

	isPackaged := size.Multiplier > 1 || s.TotalCount() > 1 || productClass.HasAny(ClassBox)
	if productClass.HasAny(classDrinkName) && !s.isFlavoredPowder(size, productClass, isPackaged) {
		productClass |= classLiquid
	}

	isLiquidDrink := productClass.HasAny(ClassDrink) && (isPackaged || productClass.HasAny(classLiquid))
	isBottleSize := productClass.HasAny(ClassShake) && s.servings == 0 && size.Amount >= MinBottleGrams && size.Amount <= maxBottleGrams

	if productClass.HasAny(classLiquid) && !productClass.HasAny(classViscous|ClassProtein) || isLiquidDrink {
		return size.toFluidOunces(), true
	}

	return size, !isBottleSize && !productClass.HasAny(classLiquid|classViscous|ClassDrink)
}

// isFlavoredPowder reports whether the name of a drink is only a flavor, as in "Pre-Workout Lemonade 12 oz".
func (s *Statement) isFlavoredPowder(size Size, productClass Class, isPackaged bool) bool {
	hasSmallServings := size.Amount <= maxDoseGrams*float64(s.servings)

	return hasSmallServings || productClass.HasAny(ClassSupplement) && !productClass.HasAny(ClassDrink) && !isPackaged
}

func (s *Statement) resolveCount(productClass Class) model.Quantity {
	hasCount := s.PieceCount > 0 || s.PackCount > 0 && !s.HasBareMultiplier
	isAssortment := productClass.HasAny(ClassBundle) && s.PieceCount > 0 && s.PieceClass == 0 // "12 pcs tool kit"

	// The count of a few tubs is not the amount of powder or pills in them.
	isSupplement := productClass.HasAny(ClassSupplement) && !productClass.HasAny(ClassDrink|ClassProtein)
	isBulk := (productClass.HasAny(ClassDry|ClassPill) || isSupplement) && !productClass.HasAny(ClassBar) || s.servings > 0
	countsTubs := (isBulk || s.Class.HasAny(classContainer) && !productClass.HasAny(ClassConsumable)) && s.PieceCount == 0 && s.PackCount <= MaxSmallPackCount

	if !hasCount || isAssortment || countsTubs {
		return model.Quantity{}
	}

	return model.Quantity{Amount: float64(s.TotalCount()), Unit: model.UnitCount}
}

// inferPackMultiplier is like Size.inferPieceMultiplier for packs, which multiply the size unless it is clearly the total.
func (s *Statement) inferPackMultiplier(statedSize Size, pieceClass Class) float64 {
	if !s.IsBoxCount {
		pieceClass &^= classGel // a pack of gels may be of any kind, such as shower gel
	}

	pieceMultiplier := statedSize.inferPieceMultiplier(s.PackCount, pieceClass)
	isSmallWeight := statedSize.Unit == model.UnitGram && statedSize.Amount < minUntypedTotalGrams
	mayBeTotal := s.mayPrecedeTotal && isSmallWeight || s.precedesSizeInParentheses

	if mayBeTotal || s.IsBoxCount || s.PackCount >= minBulkPackCount || pieceMultiplier == 1 && s.PackCount > MaxSmallPackCount {
		return pieceMultiplier
	}

	return float64(s.PackCount)
}

// mergeSizes reduces the sizes to one, and reports whether they are consistent.
func (s *Statement) mergeSizes() (Size, bool) {
	merged := s.Sizes[0]
	for _, next := range s.Sizes[1:] {
		var isConsistent bool

		merged, isConsistent = s.reconcileSizes(merged, next)
		if !isConsistent {
			return Size{}, false
		}
	}

	return merged, true
}

// reconcileSizes merges two sizes, and reports whether they describe the same quantity, as in "2 lb (907 g)",
// "500 g (2 x 250 g)" or "12 bars, 60 g, 720 g". The metric value takes precedence.
func (s *Statement) reconcileSizes(a, b Size) (Size, bool) {
	if a.Unit != b.Unit {
		a = a.toFluidOunces()
		b = b.toFluidOunces()
	}

	if a.Unit != b.Unit {
		return a, isWithinTolerance(a.totalAmount(), b.totalAmount(), densityTolerance) && a.totalAmount() != b.totalAmount()
	}

	tolerance := sameSizeTolerance
	if a.definition.isImperial != b.definition.isImperial {
		tolerance = imperialTolerance
	}

	if a.definition.isImperial && !b.definition.isImperial {
		a, b = b, a
	}

	if isWithinTolerance(a.totalAmount(), b.totalAmount(), tolerance) {
		if a.Multiplier == 0 && b.Multiplier > 0 {
			a.Amount /= float64(b.Multiplier)
			a.Multiplier = b.Multiplier
		}

		a.IsPerPiece = a.IsPerPiece || b.IsPerPiece

		return a, true
	}

	if isWithinTolerance(a.Amount, b.Amount, tolerance) && (a.Multiplier == 0 || b.Multiplier == 0) {
		a.Multiplier = max(a.Multiplier, b.Multiplier)
		return a, true
	}

	return s.reconcileTotalAndPiece(a, b, max(tolerance, totalSizeTolerance))
}

// reconcileTotalAndPiece returns the larger size as the total, and reports whether it is the smaller one times a count.
func (s *Statement) reconcileTotalAndPiece(total, piece Size, tolerance float64) (Size, bool) {
	if total.totalAmount() < piece.totalAmount() {
		total, piece = piece, total
	}

	total.isTotal = true

	for _, count := range [...]int{s.PackCount, s.PieceCount, s.PackCount * s.PieceCount} {
		if isWithinTolerance(total.totalAmount(), piece.totalAmount()*float64(count), tolerance) {
			return total, true
		}
	}

	return total, false
}
