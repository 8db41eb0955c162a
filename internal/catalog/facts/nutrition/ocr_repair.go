package nutrition

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// repairOCRUnits repairs the most common OCR error, a g recognized as 9. If any row of a table has an explicit unit,
// a value without one that ends in 9 is assumed to have this error.
func repairOCRUnits(rows []row) {
	if !slices.ContainsFunc(rows, row.hasExplicitGrams) {
		return
	}

	for _, r := range rows {
		if !r.isWeightRow() {
			continue
		}

		for i := range r.values {
			r.values[i].repairOCRUnit()
		}
	}
}

// isWeightRow reports whether r is a table row whose values are weights.
func (r row) isWeightRow() bool {
	return !r.isProse && !r.isEnergy()
}

func (r row) hasExplicitGrams() bool {
	return r.isWeightRow() && slices.ContainsFunc(r.values, func(a amount) bool { return a.unit == unitGrams && !a.isUnitless })
}

// repairOCRUnit reinterprets the trailing 9 of an amount without a unit as grams.
func (a *amount) repairOCRUnit() {
	digits, endsInNine := strings.CutSuffix(a.digits, "9")
	if a.unit != unitNone || !endsInNine {
		return
	}

	value, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	if err == nil && textnorm.IsDigit(digits[len(digits)-1]) {
		a.value = value
		a.unit = unitGrams
	}
}
