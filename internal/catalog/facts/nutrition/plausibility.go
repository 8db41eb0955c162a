package nutrition

import "github.com/shopwren/shopwren/internal/model"

// Limits for 100 g of food.
const (
	maxEnergyKcal = 930 // pure fat, as a US panel rounds it
	// maxTotalGrams is the maximum sum of the macronutrients, with a margin for rounding.
	maxTotalGrams = 108
)

// The stated energy may differ from that of the macronutrients by these margins.
const (
	minEnergyFactor     = 0.85
	maxEnergyFactor     = 1.15
	lowerMarginKcal     = 10
	upperMarginKcal     = 15
	unstatedKcalPerGram = 1.5 // for the weight that is not a stated macronutrient
)

// IsPlausible reports whether values can all be true of one food. It allows for the rounding on labels,
// and for fiber, polyols and alcohol, whose energy differs from that of sugar.
func IsPlausible(values *model.Nutrition) bool {
	macronutrients := []struct {
		grams                          *float64
		minKcalPerGram, maxKcalPerGram float64
	}{
		{grams: values.ProteinG, minKcalPerGram: 4, maxKcalPerGram: 4},
		{grams: values.FatG, minKcalPerGram: 9, maxKcalPerGram: 9},
		{grams: values.CarbohydrateG, minKcalPerGram: 0, maxKcalPerGram: 4},
	}

	var totalGrams, minKcal, maxKcal float64
	for _, nutrient := range macronutrients {
		if nutrient.grams == nil {
			maxKcal = maxEnergyKcal
			continue
		}

		grams := *nutrient.grams
		if grams < 0 || grams > referenceGrams {
			return false
		}

		totalGrams += grams
		minKcal += grams * nutrient.minKcalPerGram
		maxKcal += grams * nutrient.maxKcalPerGram
	}

	unstatedGrams := max(referenceGrams-totalGrams, 0)
	minKcal = max(minKcal*minEnergyFactor-lowerMarginKcal, 0)
	maxKcal = min(maxKcal*maxEnergyFactor+upperMarginKcal+unstatedKcalPerGram*unstatedGrams, maxEnergyKcal)

	energy := values.EnergyKcal

	return totalGrams <= maxTotalGrams && (energy == nil || minKcal <= *energy && *energy <= maxKcal)
}
