package quantity

import (
	"cmp"

	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

// resolveVariant combines the statement in a variant's name with the product's base statement.
func (r *Resolver) resolveVariant(variant grammar.Statement) Result {
	base := r.base
	productClass := r.productClass | variant.Class&(grammar.ClassAnyPieceType|grammar.ClassDry)

	if productClass.HasAny(grammar.ClassShake) && isCaseOfBottles(&variant, &base) {
		productClass = productClass&^grammar.ClassDry | grammar.ClassDrink | grammar.ClassBox
	}

	// For a subscription, the text does not state reliably whether the price is for one delivery or for all.
	if variant.IsRecurring || base.IsRecurring {
		return Result{}
	}

	switch {
	case productClass.HasAny(grammar.ClassSubscription) && len(variant.Sizes)+len(base.Sizes) == 0 && variant.PieceCount+base.PieceCount == 0:
		return Result{} // the packs of each delivery
	case len(variant.Sizes) > 0 || variant.IsAmbiguous:
		return resolveVariantSize(variant, base, productClass)
	case !variant.IsEmpty():
		return resolveVariantCount(variant, base, productClass)
	case r.isOtherProduct(&variant):
		return Result{}
	case !r.isPieceOfMultipack(&variant):
		return newResult(base.ResolveQuantity(productClass), r.baseSource)
	case len(base.Sizes) == 1 && base.FirstSize().Multiplier > 1 && !base.IsAmbiguous:
		piece := base.FirstSize()
		piece.Multiplier = 1

		return newResult(piece.ToQuantity(1), model.SourceTitleAndVariant)
	}

	return Result{}
}

// isCaseOfBottles reports whether the statements count more pieces than a bundle of tubs has, each larger than a sachet.
func isCaseOfBottles(variant, base *grammar.Statement) bool {
	count := max(variant.TotalCount(), variant.FirstSize().Multiplier, base.TotalCount(), base.FirstSize().Multiplier)
	pieceAmount := cmp.Or(variant.FirstSize().Amount, base.FirstSize().Amount)
	hasSmallPieces := (variant.PieceClass | base.PieceClass).HasAny(grammar.ClassAnySmallPiece)

	return count >= grammar.MaxSmallPackCount && pieceAmount >= grammar.MinBottleGrams && !hasSmallPieces
}

// newResult returns the zero Result if quantity is unknown.
func newResult(quantity model.Quantity, source model.FactSource) Result {
	result := Result{Quantity: quantity, Source: source}
	if !result.IsKnown() {
		return Result{}
	}

	return result
}

// isOtherProduct reports whether variant is a sample or a bundle of a regular product.
func (r *Resolver) isOtherProduct(variant *grammar.Statement) bool {
	const mask = grammar.ClassSample | grammar.ClassBundle

	return variant.Class.HasAny(mask) && !r.productClass.HasAny(mask)
}

// isPieceOfMultipack reports whether variant is a single piece, and the product has several. Pills are not sold singly.
func (r *Resolver) isPieceOfMultipack(variant *grammar.Statement) bool {
	hasPieces := r.base.PieceCount > 1 && !r.base.PieceClass.HasAny(grammar.ClassPill)

	return variant.Class.HasAny(grammar.ClassSingle) && (hasPieces || r.base.PackCount > 1 || r.base.FirstSize().Multiplier > 1)
}

// resolveVariantSize resolves a variant that states a size. Of the base statement, only a count still applies.
func resolveVariantSize(variant, base grammar.Statement, productClass grammar.Class) Result {
	variantSize := variant.FirstSize()
	if variantSize.Multiplier > 0 || variant.PackCount > 0 || variant.PieceCount > 0 {
		return newResult(variant.ResolveQuantity(productClass), model.SourceVariant)
	}

	repeatsBaseSize := len(base.Sizes) == 1 && len(variant.Sizes) == 1 && !base.IsAmbiguous && base.FirstSize().IsSameAmount(variantSize)
	baseHasCount := base.PackCount > 0 && !base.HasBareMultiplier || base.PieceCount > 0

	switch {
	case repeatsBaseSize:
		return newResult(base.ResolveQuantity(productClass), model.SourceVariant)
	case len(base.Sizes) == 0 && baseHasCount && !variant.Class.HasAny(grammar.ClassDry):
		variant.MergeCounts(&base)
		variant.IsBoxCount = true // the variant may state the size of one piece or of all

		return newResult(variant.ResolveQuantity(productClass), model.SourceTitleAndVariant)
	case variantSize.IsPerPiece:
		return Result{} // "40 g each", of an unknown number of pieces
	case len(base.Sizes) > 0:
		productClass &^= grammar.ClassBundle
	}

	return newResult(variant.ResolveQuantity(productClass), model.SourceVariant)
}

// resolveVariantCount resolves a variant that states only a count, which usually multiplies the base quantity.
func resolveVariantCount(variant, base grammar.Statement, productClass grammar.Class) Result {
	if base.IsEmpty() {
		return newResult(variant.ResolveQuantity(productClass), model.SourceVariant)
	}

	count := variant.TotalCount()
	baseMultiplier := base.FirstSize().Multiplier
	baseCount := cmp.Or(baseMultiplier, base.PackCount, base.PieceCount)
	baseQuantity := base.ResolveQuantity(productClass &^ grammar.ClassBundle)

	// The base size cannot be the size of one of the variant's small pieces.
	countsOtherPieces := variant.PieceClass.HasAny(grammar.ClassAnySmallPiece) &&
		(baseCount > 0 && baseMultiplier == 0 || variant.PieceClass.HasAny(grammar.ClassPill) ||
			!variant.PieceClass.IsPlausiblePieceAmount(base.FirstSize().Amount))

	// The variant counts packs, each of which holds the whole base quantity.
	countsBasePacks := variant.PieceCount == 0 && (count > 1 && count <= grammar.MaxSmallPackCount ||
		base.PieceCount > 0 && baseMultiplier == 0 ||
		count == 1 && baseCount > grammar.MaxSmallPackCount && variant.Class.HasAny(grammar.ClassBox|grammar.ClassPack))

	// "12 x 330 ml" with the variant "24 pack"
	replacesMultiplier := baseMultiplier > 0 && (variant.PieceCount > 0 || min(count, baseMultiplier) > grammar.MaxSmallPackCount)

	item := grammar.Size{Amount: baseQuantity.Amount, Unit: baseQuantity.Unit}

	switch {
	case count == baseCount:
		return newResult(baseQuantity, model.SourceTitle)
	case variant.IsBoxCount && count > grammar.MaxSmallPackCount && len(base.Sizes) == 0 && base.PieceClass.HasAny(grammar.ClassBar):
		return Result{} // beside "box of 12", the number in "Protein 33 Bars" may be a name
	case countsOtherPieces:
		return newResult(variant.ResolveQuantity(productClass), model.SourceVariant)
	case baseCount == 0, countsBasePacks:
		return newResult(item.ToQuantity(float64(count)), model.SourceTitleAndVariant)
	case replacesMultiplier:
		item.Amount /= float64(baseCount)
		return newResult(item.ToQuantity(float64(count)), model.SourceTitleAndVariant)
	case len(base.Sizes) == 0:
		return newResult(variant.ResolveQuantity(productClass), model.SourceVariant)
	}

	return Result{}
}
