package quantity

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// unitDefinition converts a unit in shop text to grams or milliliters.
type unitDefinition struct {
	factor     float64
	unit       model.Unit
	isImperial bool
}

func (d unitDefinition) isKnown() bool {
	return d.factor != 0
}

var (
	ounce      = unitDefinition{factor: model.GramsPerOunce, unit: model.UnitGram, isImperial: true}
	pound      = unitDefinition{factor: model.GramsPerPound, unit: model.UnitGram, isImperial: true}
	fluidOunce = unitDefinition{factor: model.MillilitersPerFluidOunce, unit: model.UnitMilliliter, isImperial: true}
)

// unitsBySection is keyed by the sections of the vocabulary. Milligrams are deliberately missing, because they state a dose.
var unitsBySection = map[string]unitDefinition{
	"gram":        {factor: 1, unit: model.UnitGram},
	"kilogram":    {factor: 1000, unit: model.UnitGram},
	"milliliter":  {factor: 1, unit: model.UnitMilliliter},
	"centiliter":  {factor: 10, unit: model.UnitMilliliter},
	"deciliter":   {factor: 100, unit: model.UnitMilliliter},
	"liter":       {factor: 1000, unit: model.UnitMilliliter},
	"ounce":       ounce,
	"pound":       pound,
	"fluid ounce": fluidOunce,
	"pint":        {factor: model.MillilitersPerPint, unit: model.UnitMilliliter, isImperial: true},
	"quart":       {factor: model.MillilitersPerQuart, unit: model.UnitMilliliter, isImperial: true},
	"gallon":      {factor: model.MillilitersPerGallon, unit: model.UnitMilliliter, isImperial: true},
}

// IsUnit reports whether the folded word names a unit of weight or volume.
func IsUnit(word string) bool {
	return loadVocabulary().units.Get(word).isKnown()
}

// LookupUnit returns the quantity of one unit of weight or volume, such as "kg" or "fl. oz", or the zero value.
func LookupUnit(name string) model.Quantity {
	definition := loadVocabulary().units.Get(unitNameCleaner.Replace(strings.ToLower(name)))
	return model.Quantity{Amount: definition.factor, Unit: definition.unit}
}

var unitNameCleaner = strings.NewReplacer(" ", "", ".", "", "_", "")

// HasStrength reports whether tokens contain the unit of a dose.
func HasStrength(tokens token.List) bool {
	return slices.ContainsFunc(tokens, func(t token.Token) bool { return isDoseUnit(t.Text) })
}

func isDoseUnit(word string) bool {
	return slices.Contains(loadVocabulary().doseUnits, word)
}

// isNonContentUnit reports whether word is a unit of length, dose or concentration.
func isNonContentUnit(word string) bool {
	switch word {
	case "mm", "cm", "m", "in", "inch", "ft", `"`, "'", "%":
		return true
	}

	return isDoseUnit(word)
}

// isRateUnit reports whether word can be the denominator of a rate, as in "g/m2".
func isRateUnit(word string) bool {
	switch word {
	case "m", "qm", "sqm", "yd", "l", "min", "h", "hr", "day", "s":
		return true
	}

	return false
}
