package validation

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// minBargainGrams exempts samples, whose adjusted price is low even if their unit price is ordinary.
	minBargainGrams = 450
	// ordinaryProteinPrice is what referenceGrams of a plain whey cost in euros. Premium brands can raise the median to twice that.
	ordinaryProteinPrice = 20
)

// isReduced reports whether the shop shows a crossed-out price, or the offer had a higher one.
func isReduced(offer *model.Offer, intervals []model.PriceInterval) bool {
	return offer.CompareAtPrice.IsKnown() || slices.ContainsFunc(intervals, func(interval model.PriceInterval) bool {
		return interval.Currency == offer.Currency && interval.Price.IsGreaterThan(offer.Price)
	})
}

// isUnexplainedBargain finds a low price that is probably the low end of a range. A sale, another size or a
// best-before date explains it.
func (c *priceCase) isUnexplainedBargain() bool {
	// The raw material sets a floor for animal protein. Elsewhere, plain goods do cost a third of branded ones.
	categories := c.product.Facts.Categories
	if !c.bargain.isBargain || !slices.Contains(categories, "protein-powder") || slices.Contains(categories, "plant-protein") {
		return false
	}

	isLargePack := getUnit(c.offer) == model.UnitGram && getSize(c.offer) >= minBargainGrams
	hasAgreeingSize := c.variants.level == levelConfirmed && c.hasOtherSize
	isShortDated := containsPhrase(c.product.Title, sectionDateLabel) || containsPhrase(c.offer.Name, sectionDateLabel)

	scale := computePriceScale(c.offer)
	isOrdinary := scale > 0 && c.offer.Price.Float() >= ordinaryProteinPrice*scale

	return isLargePack && !isOrdinary && !c.isReduced && !hasAgreeingSize && !isShortDated && !c.hasOwnLimit(false)
}
