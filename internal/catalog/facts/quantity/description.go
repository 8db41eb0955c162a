package quantity

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxDescriptionBytes is the size of the longest description that is read. A prefix could lack a contradiction.
	maxDescriptionBytes = 64 << 10
	// maxSamePackagePriceRatio is the largest ratio between the regular prices of variants that share a description's values.
	maxSamePackagePriceRatio = 1.15
	// maxStrengthPriceRatio is that ratio if each variant states a strength, such as "50 mg".
	maxStrengthPriceRatio = 1.5
	// maxClaimGrams is the largest weight in a title that the description may reveal as a nutrient's.
	maxClaimGrams = 40
	// maxServingGrams is the largest plausible serving, that of a weight gainer.
	maxServingGrams = 500
)

// applyDescription fills in what only the description states, if it applies to all variants.
func (r *Resolver) applyDescription(results []Result, product *model.Product, description *htmldoc.Fragment) {
	const excludedClasses = grammar.ClassLikelyDurable | grammar.ClassDurable | grammar.ClassEquipment | grammar.ClassSubscription

	markup := description.Markup()
	if len(results) == 0 || markup == "" || len(markup) > maxDescriptionBytes || r.productClass.HasAny(excludedClasses) {
		return
	}

	first := &r.variants[0]
	isMultipack := max(r.base.PackCount, r.base.FirstSize().Multiplier, first.PackCount, first.FirstSize().Multiplier) > 1

	needsQuantity := r.base.IsEmpty() && first.IsEmpty()
	needsServings := r.baseServings == 0 && !r.base.HasServings() && !first.HasServings() && !isMultipack && !r.base.IsAmbiguous
	needsWeight := r.base.PieceClass.HasAny(grammar.ClassBar) && results[0].Unit == model.UnitCount
	hasSmallWeight := results[0].Unit == model.UnitGram && results[0].Amount <= maxClaimGrams
	mayBeClaim := hasSmallWeight && r.productClass.HasAny(grammar.ClassNutrient|grammar.ClassBar)

	if !needsQuantity && !needsServings && !needsWeight && !mayBeClaim || !r.isUniform(product.Variants) {
		return
	}

	isRelevant := (needsQuantity || needsWeight) && grammar.MayStateQuantity(markup) ||
		needsServings && grammar.MayStateServings(markup)
	if !isRelevant && !mayBeClaim {
		return
	}

	prose := r.proseParser.Parse(description.ExtractText(), r.productClass)

	for i := range results {
		result := &results[i]

		// "Protein Bites 18 g" whose description says "18 g of protein"
		if mayBeClaim && prose.Dose.IsSameAmount(grammar.Size{Amount: result.Amount, Unit: result.Unit}) {
			result.Quantity = model.Quantity{}
			result.Source = ""
		}

		// The description may state the weight of the same number of bars.
		weighsSamePieces := needsWeight && prose.Quantity.Unit == model.UnitGram && float64(prose.PieceCount) == result.Amount

		if needsQuantity && prose.Quantity.Amount > 0 || weighsSamePieces {
			result.Quantity = prose.Quantity
			result.Source = model.SourceDescription
		}

		if needsServings && r.areServingsPlausible(&prose, result.Quantity) {
			result.setServings(prose.Servings, model.SourceDescription)
		}
	}
}

// isUniform reports whether nothing in the names and prices of variants suggests that their packages differ.
func (r *Resolver) isUniform(variants []model.Variant) bool {
	var minPrice, maxPrice int64
	for i := range variants {
		price := getRegularPrice(&variants[i])
		if price > 0 && (minPrice == 0 || price < minPrice) {
			minPrice = price
		}

		maxPrice = max(maxPrice, price)
	}

	hasOtherPackage := slices.ContainsFunc(r.variants, func(variant variantStatement) bool {
		return variant.IsRecurring || r.isOtherProduct(&variant.Statement)
	})

	maxRatio := maxStrengthPriceRatio
	if slices.ContainsFunc(r.variants, func(variant variantStatement) bool { return !grammar.HasStrength(variant.name.Tokens) }) {
		maxRatio = maxSamePackagePriceRatio
	}

	return float64(maxPrice) <= maxRatio*float64(minPrice) && !hasOtherPackage && r.hasOnePackage()
}

// areServingsPlausible is false if the servings in prose belong to another package than quantity, as they do in a
// description that a sample or a bundle shares with the regular product.
func (r *Resolver) areServingsPlausible(prose *grammar.Prose, quantity model.Quantity) bool {
	if r.productClass.HasAny(grammar.ClassSample | grammar.ClassBundle) {
		return false
	}

	stated := grammar.Size{Amount: prose.Quantity.Amount, Unit: prose.Quantity.Unit}
	if prose.ServingsSize.Amount > 0 && quantity.Unit == model.UnitGram {
		stated = prose.ServingsSize
	}

	size := grammar.Size{Amount: quantity.Amount, Unit: quantity.Unit}
	if stated.Unit == size.Unit && !stated.IsSameAmount(size) {
		return false
	}

	switch quantity.Unit {
	case model.UnitCount:
		return float64(prose.Servings) <= quantity.Amount
	case model.UnitGram:
		return quantity.Amount <= maxServingGrams*float64(prose.Servings)
	default:
		return true
	}
}
