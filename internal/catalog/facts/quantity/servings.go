package quantity

import (
	"math"
	"slices"

	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

// resolveServings sets the servings that the variant states, or else those of the product if it is the same package.
func (r *Resolver) resolveServings(results []Result, variants []model.Variant) {
	if r.base.IsRecurring || r.baseServings == 0 && !slices.ContainsFunc(r.variants, func(v variantStatement) bool { return v.HasServings() }) {
		return
	}

	typicalPrice := r.findTypicalPrice(variants, func(i int) bool { return r.variants[i].IsEmpty() && !r.variants[i].HasServings() })
	baseQuantity := r.base.ResolveQuantity(r.productClass)
	hasOnePackage := r.hasOnePackage()

	for i := range results {
		result := &results[i]
		variant := &r.variants[i]

		switch {
		case variant.IsRecurring:
		case variant.HasServings():
			r.setVariantServings(result, variant, hasOnePackage)
		case r.isOtherProduct(&variant.Statement) || r.isPieceOfMultipack(&variant.Statement):
		case variant.IsEmpty() && !r.isPriceOutlier(variants, i, typicalPrice),
			result.IsKnown() && result.Quantity == baseQuantity,
			r.base.IsEmpty() && hasOnePackage && len(variant.Sizes) > 0:
			result.setServings(r.baseServings, r.baseServingsSource)
		case result.Source == model.SourceTitleAndVariant && result.Unit == baseQuantity.Unit:
			result.setServings(int(math.Round(float64(r.baseServings)*result.Amount/baseQuantity.Amount)), result.Source)
		case r.base.IsEmpty() && len(variant.Sizes) == 0 && variant.PieceCount == 0:
			result.setServings(r.baseServings*variant.PackCount, model.SourceTitleAndVariant)
		}

		if r.isWeightOfServing(result) {
			*result = Result{Servings: result.Servings, ServingsSource: result.ServingsSource}
		}
	}
}

// isWeightOfServing detects "Creatine 5 g, 60 servings", whose weight is less than one gram for each serving.
func (r *Resolver) isWeightOfServing(result *Result) bool {
	isSmallWeight := result.Unit == model.UnitGram && result.Amount <= maxClaimGrams

	return isSmallWeight && result.Amount < float64(result.Servings) && r.productClass.HasAny(grammar.ClassNutrient)
}

// setVariantServings sets the servings that variant states. If they differ from those of the product or of other
// variants, the product's size cannot be that of this variant, and is cleared.
func (r *Resolver) setVariantServings(result *Result, variant *variantStatement, hasOnePackage bool) {
	servings := variant.ResolveServings()

	isBasePackage := servings == r.baseServings || r.baseServings == 0 && hasOnePackage
	if variant.IsEmpty() && !isBasePackage {
		*result = Result{}
	}

	// The variant may state the servings of one of the title's packs.
	if packCount := max(r.base.PackCount, r.base.FirstSize().Multiplier); packCount <= 1 || servings == packCount {
		result.setServings(servings, model.SourceVariant)
	}
}

func (r *Result) setServings(servings int, source model.FactSource) {
	if servings > 0 {
		r.Servings = servings
		r.ServingsSource = source
	}
}

// hasOnePackage reports whether all variants state the same size, counts and servings, which may be none.
func (r *Resolver) hasOnePackage() bool {
	return !slices.ContainsFunc(r.variants, func(variant variantStatement) bool {
		first := &r.variants[0]

		return variant.IsAmbiguous || variant.FirstSize() != first.FirstSize() || variant.TotalCount() != first.TotalCount() ||
			variant.ResolveServings() != first.ResolveServings()
	})
}
