package match

import "slices"

const (
	// maxPriceRatio is the largest ratio of two shops' prices at which an offer without a size may be the other's size.
	maxPriceRatio = 1.6
	// maxConfirmingPriceRatio is the largest one at which prices confirm a reworded title that lacks the size or has boilerplate.
	maxConfirmingPriceRatio = 1.35
	// maxClosePriceRatio is the largest one at which the shops' ranges are evidence for a title that lacks a word.
	maxClosePriceRatio = 1.1
	// maxEqualPriceRatio allows for a different last digit.
	maxEqualPriceRatio = 1.02
)

// arePricesWithin reports whether the prices of a and b are comparable, and their ratio is at most maxRatio.
func arePricesWithin(a, b *offerRecord, maxRatio float64) bool {
	ratio := computePriceRatio(a, b)

	return ratio > 0 && ratio <= maxRatio
}

// isMuchCloserInPrice reports whether the price of other confirms the size of offer, and is far from that of rival.
func isMuchCloserInPrice(offer, rival, other *offerRecord) bool {
	return arePricesWithin(offer, other, maxConfirmingPriceRatio) &&
		computePriceRatio(rival, other) > maxConfirmingPriceRatio*computePriceRatio(offer, other)
}

// hasPriceGap reports whether only one of a and b states a net quantity, and their prices suggest two sizes.
func hasPriceGap(a, b *offerRecord) bool {
	if (a.Facts.Quantity == nil) == (b.Facts.Quantity == nil) || a.Servings > 0 && a.Servings == b.Servings {
		return false
	}

	return computePriceRatio(a, b) > maxPriceRatio
}

// arePricedAsTwoSizes reports whether a and b are foods that state no size, and their prices suggest two.
func arePricedAsTwoSizes(a, b *offerRecord) bool {
	return !a.isSized() && !b.isSized() && computePriceRatio(a, b) > maxPriceRatio && isFood(a) && isFood(b)
}

// computePriceRatio returns the higher price divided by the lower one, or 0 if they are not comparable.
func computePriceRatio(a, b *offerRecord) float64 {
	lowerPrice := min(a.PriceUnits, b.PriceUnits)
	if a.Currency != b.Currency || lowerPrice <= 0 {
		return 0
	}

	return float64(max(a.PriceUnits, b.PriceUnits)) / float64(lowerPrice)
}

// isRuledOutByPrice reports whether offer has a price gap to the sample, and no offer of it confirms the size by
// its own quantity or by a close price.
func (it *item) isRuledOutByPrice(offer *offerRecord) bool {
	if !slices.ContainsFunc(it.Sample, func(member *offerRecord) bool { return hasPriceGap(offer, member) }) {
		return false
	}

	return !slices.ContainsFunc(it.Sample, func(member *offerRecord) bool {
		isComparable := offer.Facts.Quantity != nil || member.Currency == offer.Currency && member.PriceUnits > 0
		return member.Facts.Quantity != nil && isComparable && !hasPriceGap(offer, member)
	})
}
