package validation

import (
	"math"

	"github.com/shopwren/shopwren/internal/model"
)

// priceRange holds the lowest and highest retail price in euros, including clearance sales and premium brands.
type priceRange struct{ low, high float64 }

// referenceGrams is the size to which priceRangesByCategory refers. Other sizes are scaled with sizeExponent.
const referenceGrams = 1000

// priceRangesByCategory is the prior for built-in categories, which needs no peers.
var priceRangesByCategory = map[string]priceRange{
	"protein-powder":      {5, 180},
	"gainer":              {3, 100},
	"protein-snacks":      {3, 150},
	"creatine":            {6, 250},
	"amino-acids":         {6, 280},
	"pre-workout":         {10, 350},
	"collagen":            {6, 450},
	"hydration":           {3, 450},
	"carbohydrate-powder": {1, 120},
	"fat-burner":          {8, 700},
	"coffee":              {3, 600},
	"tea":                 {1.5, 2000},
}

// priceLevelsByCurrency is approximately what one euro buys, in the currencies whose value is stable enough for a prior.
var priceLevelsByCurrency = map[model.Currency]float64{
	"EUR": 1, "USD": 1.1, "GBP": 0.85, "CHF": 1.1, "CAD": 1.5, "AUD": 1.7, "NZD": 1.9,
	"PLN": 4, "DKK": 7.5, "SEK": 11, "NOK": 12, "CZK": 24,
}

// computePriceScale returns the factor from a price in euros for referenceGrams to one for offer, or 0 if it is unknown.
func computePriceScale(offer *model.Offer) float64 {
	if getUnit(offer) != model.UnitGram {
		return 0
	}

	return priceLevelsByCurrency[offer.Currency] * math.Pow(getSize(offer)/referenceGrams, sizeExponent)
}

// comparePriceRange returns an outlier if the offer is outside the range of one of categories. Its expected price is the limit.
func comparePriceRange(offer *model.Offer, categories []string) evidence {
	scale := computePriceScale(offer)
	if scale == 0 {
		return evidence{}
	}

	for _, category := range categories {
		limits, hasRange := priceRangesByCategory[category]
		if !hasRange {
			continue
		}

		price := offer.Price.Float()

		if limit := min(max(price, limits.low*scale), limits.high*scale); limit != price {
			return evidence{level: levelOutlier, isHigh: price > limit, expectedPrice: limit}
		}
	}

	return evidence{}
}
