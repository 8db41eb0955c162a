package validation

import (
	"cmp"
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxVariantRatio is lower than maxItemRatio, because compareSizes has already allowed for the bulk discount.
	maxVariantRatio = 5
	// maxUnsizedVariantRatio applies without quantities, where variants may be a machine and its spare lid.
	maxUnsizedVariantRatio = 50
)

// evidence is a verdict with the price that its source suggests.
type evidence struct {
	verdict
	expectedPrice float64
}

// compareVariants returns the evidence of each offer's sibling variants, parallel to offers.
func compareVariants(offers []*model.Offer) []evidence {
	results := make([]evidence, len(offers))
	if len(offers) < 2 {
		return results
	}

	for _, unit := range [...]model.Unit{"", model.UnitGram, model.UnitMilliliter, model.UnitCount} {
		var group []sizedPrice
		for index, offer := range offers {
			if getUnit(offer) == unit && offer.Currency == offers[0].Currency {
				member := newSizedPrice(offer)
				member.offerIndex = index
				group = append(group, member)
			}
		}

		if len(group) < 2 {
			continue
		}

		maxRatio := float64(maxVariantRatio)
		if unit == "" {
			maxRatio = maxUnsizedVariantRatio
		}

		lower, upper := findWeightedMedians(group)
		for _, member := range group {
			result := evidence{verdict: classifyAgainstMedians(compareSizes(member, lower), compareSizes(member, upper), maxRatio)}

			reference := upper
			if result.isHigh {
				reference = lower
			}

			result.expectedPrice = reference.price * math.Pow(member.size/reference.size, sizeExponent)
			results[member.offerIndex] = result
		}
	}

	return results
}

func getUnit(offer *model.Offer) model.Unit {
	if offer.Facts.Quantity == nil {
		return ""
	}

	return offer.Facts.Quantity.Unit
}

type sizedPrice struct {
	offerIndex    int
	price, size   float64
	adjustedPrice float64
	weight        float64
}

func newSizedPrice(offer *model.Offer) sizedPrice {
	return sizedPrice{price: offer.Price.Float(), size: getSize(offer)}
}

// findWeightedMedians sorts group. Each size has one vote, so that the many flavors of a mispriced size are no majority.
func findWeightedMedians(group []sizedPrice) (lower, upper sizedPrice) {
	const tolerance = 1e-9

	countsBySize := map[float64]float64{}
	for _, member := range group {
		countsBySize[member.size]++
	}

	for i := range group {
		member := &group[i]
		member.adjustedPrice = member.price / math.Pow(member.size, sizeExponent)
		member.weight = 1 / countsBySize[member.size]
	}

	slices.SortFunc(group, func(a, b sizedPrice) int {
		return cmp.Or(cmp.Compare(a.adjustedPrice, b.adjustedPrice), cmp.Compare(a.size, b.size))
	})

	remainingWeight := float64(len(countsBySize)) / 2
	for i, member := range group {
		remainingWeight -= member.weight

		if remainingWeight < -tolerance {
			return member, member
		}

		if remainingWeight < tolerance {
			return member, group[i+1]
		}
	}

	return group[0], group[0]
}

// compareSizes returns the ratio of a's price to the nearest price that reference explains. That is any price between
// no bulk discount, and one with which price grows with the square root of size.
func compareSizes(a, reference sizedPrice) float64 {
	sizeRatio := a.size / reference.size
	priceRatio := a.price / reference.price

	minRatio := min(sizeRatio, math.Sqrt(sizeRatio))
	maxRatio := max(sizeRatio, math.Sqrt(sizeRatio))

	return priceRatio / min(max(priceRatio, minRatio), maxRatio)
}
