package model

import (
	"cmp"
	"math"
	"math/bits"
)

const (
	// baseUnitsPerPriceUnit is the number of grams in a kilogram, and of milliliters in a liter.
	baseUnitsPerPriceUnit = 1000
	// proteinReferenceGrams is the amount of protein that ProteinPrice refers to.
	proteinReferenceGrams = 30
	// nutritionBasisGrams is the amount of product that the nutrients in Nutrition refer to.
	nutritionBasisGrams = 100
)

// PriceUnit returns the unit that a unit price refers to: "kg", "l" or "item".
func (u Unit) PriceUnit() string {
	switch u {
	case UnitGram:
		return "kg"
	case UnitMilliliter:
		return "l"
	default:
		return "item"
	}
}

// UnitPrice returns the price per kilogram, liter or item. It is unknown if q is nil or price is not positive.
func (q *Quantity) UnitPrice(price Amount, currency Currency) Amount {
	switch {
	case q == nil:
		return Amount{}
	case q.Unit == UnitCount:
		return price.ScaleByRatio(1, q.Amount, currency)
	default:
		return price.ScaleByRatio(baseUnitsPerPriceUnit, q.Amount, currency)
	}
}

// UnitPrice returns the price per kilogram, liter or item, which may be unknown.
func (o *Offer) UnitPrice() Amount {
	return o.Facts.Quantity.UnitPrice(o.Price, o.Currency)
}

// ServingCount returns the stated or corrected number of servings, else the net weight divided by the serving size.
// It returns 0 if the number is unknown.
func (o *Offer) ServingCount(nutrition *Nutrition) float64 {
	servingSize, total := o.resolveServingRatio(nutrition)

	return total / servingSize
}

// ServingPrice returns the price of one of the servings that [Offer.ServingCount] counts, which may be unknown.
func (o *Offer) ServingPrice(nutrition *Nutrition) Amount {
	servingSize, total := o.resolveServingRatio(nutrition)

	return o.Price.ScaleByRatio(servingSize, total, o.Currency)
}

// resolveServingRatio returns the size of one serving and of the whole offer in a common unit. total is 0 if it is unknown.
func (o *Offer) resolveServingRatio(nutrition *Nutrition) (servingSize, total float64) {
	if o.Facts.Servings > 0 || o.Facts.ServingsSource == SourceCorrection {
		return 1, o.Facts.Servings
	}

	nutrition = o.ResolveNutrition(nutrition)
	if nutrition == nil || nutrition.ServingG == nil || *nutrition.ServingG <= 0 || *nutrition.ServingG > o.netWeightGrams() {
		return 1, 0
	}

	return *nutrition.ServingG, o.netWeightGrams()
}

// ResolveNutrition returns the nutrition of the offer's flavor, else productNutrition.
// The methods of Offer that take the product's nutrition call it themselves.
func (o *Offer) ResolveNutrition(productNutrition *Nutrition) *Nutrition {
	return cmp.Or(o.Facts.Nutrition, productNutrition)
}

// ProteinGrams returns the protein in the whole offer, or 0 if it is unknown.
// The net weight takes precedence over the servings, whose number and protein are both rounded.
func (o *Offer) ProteinGrams(nutrition *Nutrition) float64 {
	nutrition = o.ResolveNutrition(nutrition)
	if nutrition == nil || nutrition.ProteinG == nil || o.netWeightGrams() == 0 {
		return o.Facts.ProteinTotalG
	}

	return o.netWeightGrams() * *nutrition.ProteinG / nutritionBasisGrams
}

// ProteinPrice returns the price of the amount of product that contains 30 g of protein.
func (o *Offer) ProteinPrice(nutrition *Nutrition) Amount {
	return o.Price.ScaleByRatio(proteinReferenceGrams, o.ProteinGrams(nutrition), o.Currency)
}

// CreatinePrice returns the price of the amount of product that contains 1 g of creatine, which may be unknown.
func (o *Offer) CreatinePrice() Amount {
	return o.Price.ScaleByRatio(1, o.Facts.CreatineTotalG, o.Currency)
}

// PriceDivisors holds the numbers by which the price of an offer is divided for its unit, protein, creatine and
// serving price, before rounding. An unknown one is 0.
type PriceDivisors struct{ Unit, Protein, Creatine, Serving float64 }

// ComputePriceDivisors returns the divisors of the offer.
func (o *Offer) ComputePriceDivisors(nutrition *Nutrition) PriceDivisors {
	divisors := PriceDivisors{
		Protein:  o.ProteinGrams(nutrition) / proteinReferenceGrams,
		Creatine: o.Facts.CreatineTotalG,
		Serving:  o.ServingCount(nutrition),
	}

	if quantity := o.Facts.Quantity; quantity != nil {
		divisors.Unit = quantity.Amount
		if quantity.Unit != UnitCount {
			divisors.Unit /= baseUnitsPerPriceUnit
		}
	}

	return divisors
}

func (o *Offer) netWeightGrams() float64 {
	quantity := o.Facts.Quantity
	if quantity == nil || quantity.Unit != UnitGram {
		return 0
	}

	return quantity.Amount
}

// ScaleByRatio returns a * numerator / denominator. It computes in integers and rounds once, half up: to two
// decimals or to the currency's smaller minor unit, and to four decimals if the result is below one.
func (a Amount) ScaleByRatio(numerator, denominator float64, currency Currency) Amount {
	const (
		operandScale = 10_000
		maxOperand   = 1e10
	)

	// This form also rejects NaN.
	isInRange := numerator > 0 && numerator < maxOperand && denominator*operandScale >= 1 && denominator < maxOperand
	if !a.IsPositive() || !isInRange {
		return Amount{}
	}

	high, low := bits.Mul64(uint64(a.units), uint64(math.Round(numerator*operandScale)))
	divisor := uint64(math.Round(denominator * operandScale))
	if high >= divisor {
		return Amount{}
	}

	units, _ := bits.Div64(high, low, divisor)
	if units >= maxMajorUnits*unitsPerMajor {
		return Amount{}
	}

	if units < unitsPerMajor {
		return AmountFromUnits(divideRoundHalfUp(high, low, divisor))
	}

	roundingStep := uint64(math.Pow10(amountDecimals - max(currency.Decimals(), 2)))
	return AmountFromUnits(divideRoundHalfUp(high, low, divisor*roundingStep) * int64(roundingStep))
}

// divideRoundHalfUp divides the 128-bit number (high, low) by divisor.
func divideRoundHalfUp(high, low, divisor uint64) int64 {
	quotient, remainder := bits.Div64(high, low, divisor)
	if remainder >= divisor-remainder {
		quotient++
	}

	return int64(quotient)
}

// PercentBelow returns how far a is below reference, rounded to the nearest percent and at most 99.
// It returns 0 unless a is positive and below reference.
func (a Amount) PercentBelow(reference Amount) int {
	const maxPercent = 99

	if !a.IsPositive() || !reference.IsGreaterThan(a) {
		return 0
	}

	difference := uint64(reference.units - a.units)
	percent := divideRoundHalfUp(0, difference*100, uint64(reference.units))

	return int(min(percent, maxPercent))
}
