package identity

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// pairProductOffer adds to pairs the variant that continues a product's only offer, when its variants are first read.
// That offer has the ID and often the SKU of the product, and the price of the variant that its page displayed.
func pairProductOffer(productID string, stored []model.Offer, observed []model.Variant, pairs map[int]int) {
	if len(stored) != 1 || len(pairs) > 0 || stored[0].ID != productID || stored[0].Name != "" {
		return
	}

	if index := findSameVariant(&stored[0].Variant, observed); index >= 0 {
		pairs[index] = 0
	}
}

// findSameVariant returns the index of the only variant with the GTIN or the price of offer, or -1.
// If all variants have that price, its history is that of each, and the first with the same stock continues it.
func findSameVariant(offer *model.Variant, variants []model.Variant) int {
	var gtinMatches, priceMatches []int

	for i, variant := range variants {
		canCompareGTINs := offer.GTIN != "" && variant.GTIN != ""
		hasSamePrice := offer.Price.IsKnown() && variant.Price == offer.Price && variant.Currency == offer.Currency

		if canCompareGTINs && variant.GTIN == offer.GTIN {
			gtinMatches = append(gtinMatches, i)
		}

		if hasSamePrice && (!canCompareGTINs || variant.GTIN == offer.GTIN) {
			priceMatches = append(priceMatches, i)
		}
	}

	switch {
	case len(gtinMatches) == 1:
		return gtinMatches[0]
	case len(priceMatches) == 1:
		return priceMatches[0]
	case len(priceMatches) == len(variants):
		return max(0, slices.IndexFunc(variants, func(variant model.Variant) bool { return variant.Stock == offer.Stock }))
	default:
		return -1
	}
}
