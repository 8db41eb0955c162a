package validation

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// minDistinctSizeRatio is the size ratio from which two variants cannot have the same regular price.
	minDistinctSizeRatio = 1.8
	// maxExplainedRatio is how far a price may be from the nearest one that another variant explains.
	maxExplainedRatio = 1.1
	// minUnexplainedRatio is the distance from which another variant contradicts a price. Flavors differ by less.
	minUnexplainedRatio = 1.5
)

// sizeRange holds the cases with the smallest and the largest weight among those that share a price.
type sizeRange struct {
	smallest, largest *priceCase
}

func (r sizeRange) isConflict() bool {
	return getSize(r.largest.offer) >= getSize(r.smallest.offer)*minDistinctSizeRatio
}

// compareSharedPrices sets the evidence about prices that were copied from a variant of another weight.
// The category evidence of cases must be set.
func compareSharedPrices(cases []priceCase) {
	rangesByPrice := groupSizesByPrice(cases)
	if rangesByPrice == nil {
		return
	}

	reference := findReferencePrice(cases, rangesByPrice)

	for i := range cases {
		current := &cases[i]
		current.hasOtherSize = len(rangesByPrice) > 1

		// Outside a category, a weight may be a rating, as that of a fishing lure is.
		sizes := rangesByPrice[current.offer.Price]
		if getUnit(current.offer) != model.UnitGram || len(current.product.Facts.Categories) == 0 || !sizes.isConflict() {
			continue
		}

		current.hasSizeConflict = true

		plausible := sizes.selectPlausibleCase(reference)
		ratio := getSize(current.offer) / getSize(plausible.offer)

		// A sale explains only a low price.
		if ratio >= minDistinctSizeRatio && !current.isReduced || 1/ratio >= minDistinctSizeRatio {
			expectedPrice := current.offer.Price.Float() * math.Pow(ratio, sizeExponent)
			current.sharedPrice = evidence{level: levelOutlier, isHigh: ratio < 1, expectedPrice: expectedPrice}
		}
	}
}

// groupSizesByPrice returns nil if cases do not have several weights.
func groupSizesByPrice(cases []priceCase) map[model.Amount]sizeRange {
	hasOtherSize := func(other priceCase) bool {
		return getUnit(other.offer) == model.UnitGram && getSize(other.offer) != getSize(cases[0].offer)
	}
	if !slices.ContainsFunc(cases, hasOtherSize) {
		return nil
	}

	rangesByPrice := map[model.Amount]sizeRange{}
	for i := range cases {
		current := &cases[i]
		if getUnit(current.offer) != model.UnitGram {
			continue
		}

		sizes, isListed := rangesByPrice[current.offer.Price]
		if !isListed || getSize(current.offer) < getSize(sizes.smallest.offer) {
			sizes.smallest = current
		}

		if !isListed || getSize(current.offer) > getSize(sizes.largest.offer) {
			sizes.largest = current
		}

		rangesByPrice[current.offer.Price] = sizes
	}

	return rangesByPrice
}

// findReferencePrice returns the median of the regular prices that are in no conflict, or the zero value.
func findReferencePrice(cases []priceCase, rangesByPrice map[model.Amount]sizeRange) sizedPrice {
	var group []sizedPrice
	for i := range cases {
		offer := cases[i].offer
		if getUnit(offer) == model.UnitGram && !cases[i].isReduced && !rangesByPrice[offer.Price].isConflict() {
			group = append(group, newSizedPrice(offer))
		}
	}

	if len(group) == 0 {
		return sizedPrice{}
	}

	_, upper := findWeightedMedians(group)

	return upper
}

// selectPlausibleCase returns the case to which the shared price belongs. The product's other prices decide first, and
// then its category. The default is the smallest, because a price that is too low would lead a ranking.
func (r sizeRange) selectPlausibleCase(reference sizedPrice) *priceCase {
	if r.largest.isReduced {
		return r.smallest
	}

	if reference.size > 0 {
		smallestRatio := compareSizes(newSizedPrice(r.smallest.offer), reference)
		largestRatio := compareSizes(newSizedPrice(r.largest.offer), reference)

		switch {
		case smallestRatio <= maxExplainedRatio:
			return r.smallest
		case smallestRatio >= minUnexplainedRatio && largestRatio >= 1/maxExplainedRatio:
			return r.largest
		}
	}

	isSmallestTooHigh := r.smallest.category.level >= levelUnusual && r.smallest.category.isHigh
	if isSmallestTooHigh && r.largest.category.level == levelConfirmed {
		return r.largest
	}

	return r.smallest
}
