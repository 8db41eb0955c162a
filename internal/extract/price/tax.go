package price

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

const unitsPerCent = 100

// taxPercentages are the standard and common reduced rates of value-added tax.
var taxPercentages = []float64{
	1, 2.1, 2.5, 2.6, 4, 5, 5.5, 6, 7, 7.7, 8, 8.1, 9,
	10, 11, 12, 13, 13.5, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 25.5, 27,
}

// IsGrossOf reports whether gross is net plus value-added tax at a common rate, allowing for the rounding of both.
func IsGrossOf(gross, net model.Amount) bool {
	const tolerance = 1.2 * unitsPerCent

	if !net.IsPositive() || !gross.IsGreaterThan(net) || IsEqualWithinCent(net, gross) {
		return false
	}

	return slices.ContainsFunc(taxPercentages, func(percentage float64) bool {
		return math.Abs(float64(net.Units())*(1+percentage/100)-float64(gross.Units())) <= tolerance
	})
}

// IsEqualWithinCent tolerates a stated amount that has more decimals than the visible one.
func IsEqualWithinCent(stated, visible model.Amount) bool {
	difference := stated.Units() - visible.Units()

	return stated.IsKnown() && max(difference, -difference) < unitsPerCent
}
