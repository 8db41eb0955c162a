package analysis

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/model"
)

// The number of significant digits in a measure term.
const (
	exactDigitCount = 6
	// convertedDigitCount applies to imperial amounts in metric units, which labels round: 1 lb is 454 g.
	convertedDigitCount = 3
)

// maxMeasureAmount is the largest amount, in base units, that gets a measure term.
const maxMeasureAmount = 1e12

type unitDefinition struct {
	baseUnit          string
	factor            float64 // base units per unit
	significantDigits int
}

var unitDefinitions = buildUnitDefinitions()

func buildUnitDefinitions() map[string]unitDefinition {
	unitsBySpellings := map[string]unitDefinition{
		"mg": {"g", 0.001, exactDigitCount},
		"g gr gm gram grams gramm gramme grammes":        {"g", 1, exactDigitCount},
		"kg kgs kilo kilos kilogram kilograms kilogramm": {"g", 1000, exactDigitCount},
		"oz ounce ounces":                    {"g", model.GramsPerOunce, convertedDigitCount},
		"lb lbs pound pounds":                {"g", model.GramsPerPound, convertedDigitCount},
		"ml milliliter millilitre":           {"ml", 1, exactDigitCount},
		"cl":                                 {"ml", 10, exactDigitCount},
		"l lt ltr liter liters litre litres": {"ml", 1000, exactDigitCount},
		"fl floz":                            {"ml", model.MillilitersPerFluidOunce, convertedDigitCount},
		"qt quart quarts":                    {"ml", model.MillilitersPerQuart, convertedDigitCount},
		"gal gals gallon gallons":            {"ml", model.MillilitersPerGallon, convertedDigitCount},
		"mm":                                 {"mm", 1, exactDigitCount},
		"cm":                                 {"mm", 10, exactDigitCount},
		"m meter meters metre metres":        {"mm", 1000, exactDigitCount},
		"in inch inches zoll":                {"in", 1, exactDigitCount},
		"ft foot feet":                       {"in", 12, exactDigitCount},
		"v volt volts":                       {"v", 1, exactDigitCount},
		"w watt watts":                       {"w", 1, exactDigitCount},
		"amp amps ampere":                    {"a", 1, exactDigitCount},
	}

	units := map[string]unitDefinition{}
	for spellings, unit := range unitsBySpellings {
		for spelling := range strings.FieldsSeq(spellings) {
			units[spelling] = unit
		}
	}

	return units
}

// IsUnit reports whether token names a unit that AppendMeasureTerm supports.
func IsUnit(token []byte) bool {
	_, ok := unitDefinitions[string(token)]
	return ok
}

// IsMeasureTerm reports whether term is a result of AppendMeasureTerm.
func IsMeasureTerm(term string) bool { return strings.HasPrefix(term, "=") }

// IsMultipleOf reports whether the measure term total is about twice the measure term part, or more, in the same unit.
func IsMultipleOf(total, part string) bool {
	const minRatio = 1.9 // below 2, because converted amounts are rounded

	if total == part {
		return false
	}

	totalAmount, totalUnit := splitMeasureTerm(total)
	partAmount, partUnit := splitMeasureTerm(part)

	return totalUnit == partUnit && totalAmount >= minRatio*partAmount
}

func splitMeasureTerm(term string) (amount float64, unit string) {
	number := strings.TrimRightFunc(term, unicode.IsLetter)
	amount, _ = strconv.ParseFloat(strings.TrimPrefix(number, "="), 64) // 0 for an empty term

	return amount, term[len(number):]
}

// AppendMeasureTerm appends the term that all spellings of an amount share, such as "=1000g" for 1 kg.
// It appends nothing if unitName is unknown or amount is out of range.
func AppendMeasureTerm(term []byte, amount float64, unitName []byte) []byte {
	unit, ok := unitDefinitions[string(unitName)]
	if !ok {
		return term
	}

	amount *= unit.factor
	if amount <= 0 || amount > maxMeasureAmount {
		return term
	}

	magnitude := int(math.Floor(math.Log10(amount)))
	scale := math.Pow10(unit.significantDigits - 1 - magnitude)
	rounded := math.Round(amount*scale) / scale

	term = append(term, '=')
	term = strconv.AppendFloat(term, rounded, 'g', exactDigitCount, 64)

	return append(term, unit.baseUnit...)
}
