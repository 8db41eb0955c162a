package listing

import "github.com/shopwren/shopwren/internal/model"

// DaysPerMonth is the length of the month in a monthly cost.
const DaysPerMonth = 30

// DailyUsage is the amount of a product that a shopper consumes per day.
type DailyUsage struct {
	Amount     float64
	Unit       model.Unit // ignored if one of the flags is set
	IsServings bool       // Amount is a number of servings
	IsProtein  bool       // Amount is in grams of protein
	IsCreatine bool       // Amount is in grams of creatine
}

// ComputeSupplyDays returns the number of days that the offer lasts, or 0 if its content is unknown in the unit of
// usage.
func (o *Offer) ComputeSupplyDays(usage DailyUsage) float64 {
	return o.computeUsableAmount(usage) / usage.Amount
}

// ComputeMonthlyCost returns the cost of one month's usage without shipping.
// It is unknown if [Offer.ComputeSupplyDays] returns 0.
func (o *Offer) ComputeMonthlyCost(usage DailyUsage) model.Amount {
	return o.Price.ScaleByRatio(usage.Amount*DaysPerMonth, o.computeUsableAmount(usage), o.Currency)
}

func (o *Offer) computeUsableAmount(usage DailyUsage) float64 {
	quantity := o.Facts.Quantity

	switch {
	case usage.IsServings:
		return o.ServingCount(o.Product.Nutrition)
	case usage.IsProtein:
		return o.ProteinGrams(o.Product.Nutrition)
	case usage.IsCreatine:
		return o.Facts.CreatineTotalG
	case quantity == nil || quantity.Unit != usage.Unit:
		return 0
	}

	return quantity.Amount
}
