package quantity

import (
	"slices"

	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

// This file decides from prices whether a variant that states no size has the size of the product.

const (
	// maxSizedPriceRatio is the ratio to the typical price from which a variant such as "Large" has another size.
	maxSizedPriceRatio = 1.3
	// maxPlainPriceRatio is that ratio for a name without any hint of a size, such as a flavor.
	maxPlainPriceRatio = 2.2
	// maxNumberedPriceRatio is that ratio for a name with a number, which may be a date or a code.
	maxNumberedPriceRatio = 1.7

	// A bare number counts packs if the price of each is within these ratios to the typical price.
	minPackPriceRatio = 0.6
	maxPackPriceRatio = 1.05
)

// getRegularPrice returns the price before a reduction, in units. It is 0 for an unknown price.
func getRegularPrice(variant *model.Variant) int64 {
	if !variant.Price.IsPositive() {
		return 0
	}

	return max(variant.Price.Units(), variant.CompareAtPrice.Units())
}

// getMaxPriceRatio returns how far the price of the variant may be from the typical one if it has the product's size.
func (v *variantStatement) getMaxPriceRatio() float64 {
	switch {
	case v.Class.HasAny(grammar.ClassSizeWord | grammar.ClassPack):
		return maxSizedPriceRatio
	case v.Class.HasAny(grammar.ClassBox) || hasNumber(v.name.Tokens):
		return maxNumberedPriceRatio
	}

	return maxPlainPriceRatio
}

// findTypicalPrice returns the regular price of the product's own size among the variants that isSelected, or 0.
// It is the median of the plain names, or else the minimum, since the other names tend to state a larger amount.
func (r *Resolver) findTypicalPrice(variants []model.Variant, isSelected func(int) bool) int64 {
	var minPrice int64
	r.prices = r.prices[:0]

	for i := range variants {
		price := getRegularPrice(&variants[i])
		if price == 0 || !isSelected(i) {
			continue
		}

		if minPrice == 0 || price < minPrice {
			minPrice = price
		}

		if r.variants[i].getMaxPriceRatio() == maxPlainPriceRatio {
			r.prices = append(r.prices, price)
		}
	}

	if len(r.prices) == 0 {
		return minPrice
	}

	slices.Sort(r.prices)

	return r.prices[(len(r.prices)-1)/2]
}

// isPriceOutlier reports whether the variant at index costs so much more or less than typicalPrice that it has another size.
func (r *Resolver) isPriceOutlier(variants []model.Variant, index int, typicalPrice int64) bool {
	regularPrice := getRegularPrice(&variants[index])
	if regularPrice == 0 || typicalPrice == 0 {
		return false
	}

	maxRatio := r.variants[index].getMaxPriceRatio()

	return float64(variants[index].Price.Units()) >= maxRatio*float64(typicalPrice) || float64(regularPrice)*maxRatio <= float64(typicalPrice)
}

// applyPrices clears the inherited size of the price outliers, whose names state another amount in unknown words.
// If a bare number in the name explains the price, it multiplies the size instead.
func (r *Resolver) applyPrices(results []Result, variants []model.Variant) {
	inheritsSize := func(i int) bool {
		return results[i].Source == model.SourceTitle || results[i].Source == model.SourceAttribute
	}

	// A variant such as "1 pack" has the product's own size too.
	typicalPrice := r.findTypicalPrice(variants, func(i int) bool {
		return inheritsSize(i) || results[i].Source == model.SourceTitleAndVariant && len(r.variants[i].Sizes) == 0 && r.variants[i].PackCount == 1
	})

	for i := range results {
		if !inheritsSize(i) || !r.isPriceOutlier(variants, i, typicalPrice) {
			continue
		}

		item := grammar.Size{Amount: results[i].Amount, Unit: results[i].Unit}
		packCount := r.variants[i].findPackCount(float64(getRegularPrice(&variants[i])) / float64(typicalPrice))
		results[i] = newResult(item.ToQuantity(float64(packCount)), model.SourceTitleAndVariant)
	}
}

// findPackCount returns the bare number in the variant's name that explains priceRatio, or 0.
func (v *variantStatement) findPackCount(priceRatio float64) int {
	for index := range v.name.Tokens {
		count := parseBareInteger(v.name.Tokens, index)
		if count <= 1 || count > maxBarePackCount {
			continue
		}

		if ratio := priceRatio / float64(count); ratio >= minPackPriceRatio && ratio <= maxPackPriceRatio {
			return count
		}
	}

	return 0
}
