package model

import "math"

// StatedQuantity is a net quantity that a page states as a measurement, or implies by a unit price.
// The JSON names are a storage format.
type StatedQuantity struct {
	Unit Unit `json:"unit"`
	// Min and Max differ by the rounding of a unit price.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

const (
	// A stated quantity outside this range is an error of the shop.
	minStatedAmount = 0.1
	maxStatedAmount = 1e6

	// quantityTolerance covers rounded conversions, as in "12 oz (340 g)".
	quantityTolerance = 0.02
	// maxQuantitySpread is the ratio of Max to Min up to which a unit price determines the quantity.
	maxQuantitySpread = 1.05
)

// NewStatedQuantity returns the zero value if quantity is implausible.
func NewStatedQuantity(quantity Quantity) StatedQuantity {
	return newQuantityRange(quantity.Unit, quantity.Amount, quantity.Amount)
}

// InferStatedQuantity returns the quantity that costs price if reference costs unitPrice, or the zero value.
func InferStatedQuantity(price, unitPrice Amount, reference Quantity, currency Currency) StatedQuantity {
	roundingStep := math.Pow10(amountDecimals - currency.Decimals())
	for roundingStep > 1 && math.Mod(float64(unitPrice.units), roundingStep) != 0 {
		roundingStep /= 10
	}

	total := reference.Amount * float64(price.units)
	maxError := roundingStep * 0.501 // a tie may have been rounded either way

	return newQuantityRange(reference.Unit, total/(float64(unitPrice.units)+maxError), total/(float64(unitPrice.units)-maxError))
}

func newQuantityRange(unit Unit, minAmount, maxAmount float64) StatedQuantity {
	isPlausible := minAmount >= minStatedAmount && minAmount <= maxAmount && maxAmount <= maxStatedAmount // false for NaN

	// One piece says nothing about its content.
	if !isPlausible || unit == "" || unit == UnitCount && maxAmount < 2 {
		return StatedQuantity{}
	}

	return StatedQuantity{Unit: unit, Min: minAmount, Max: maxAmount}
}

// Resolve returns the amount in the range that has the fewest significant digits, or nil if the range is too wide.
func (s StatedQuantity) Resolve() *Quantity {
	if s.Unit == "" || s.Max > s.Min*maxQuantitySpread {
		return nil
	}

	minExponent := -2
	if s.Unit == UnitCount {
		minExponent = 0
	}

	const precision = 100

	midpoint := (s.Min + s.Max) / 2
	for exponent := 6; exponent >= minExponent; exponent-- {
		step := math.Pow10(exponent)

		// Sizes such as 250 and 375 are more common than their neighbors.
		for _, size := range [...]float64{step, step / 2, step / 4} {
			amount := math.Round(math.Round(midpoint/size)*size*precision) / precision
			if amount >= s.Min && amount <= s.Max && (s.Unit != UnitCount || amount == math.Trunc(amount)) {
				return &Quantity{Amount: amount, Unit: s.Unit}
			}
		}
	}

	if s.Unit == UnitCount {
		return nil
	}

	return &Quantity{Amount: math.Round(midpoint*precision) / precision, Unit: s.Unit}
}

// Contradicts reports whether quantity has the same unit and lies outside the range.
func (s StatedQuantity) Contradicts(quantity Quantity) bool {
	return s.Unit == quantity.Unit && (quantity.Amount < s.Min*(1-quantityTolerance) || quantity.Amount > s.Max*(1+quantityTolerance))
}
