package nutrition

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/token"
)

const (
	// maxNutrientDistance is the number of tokens after an amount in which its nutrient must occur.
	maxNutrientDistance = 12
	// maxBoundDistance is the number of tokens from the start of "up to" in which an amount is a bound.
	maxBoundDistance  = 4
	milligramsPerGram = 1000
)

// amount is a number with its unit.
type amount struct {
	value      float64
	unit       unit
	isInexact  bool   // a bound, a range or an OCR error: it occupies its column, but has no usable value
	digits     string // the number as written
	isUnitless bool   // no unit follows the number
	tokenIndex int
	basis      *basis // a basis that is stated next to it, or nil
}

// parseAmount parses the amount at start. It returns the index after it, or 0 if there is none.
func (t *classifiedText) parseAmount(start int) (amount, int) {
	number := t.tokens.At(start)
	if number.Kind != token.Number {
		return amount{}, 0
	}

	result := amount{value: number.ParseDecimal(), digits: number.Text, tokenIndex: start}
	end := start + 1

	// In "1 680 kJ", the space groups thousands.
	group := t.tokens.At(end)
	if len(number.Text) == 1 && len(group.Text) == 3 && t.hasClass(end+1, classKilojoules|classMilligrams) {
		result.value = result.value*1000 + group.ParseDecimal()
		end++
	}

	// "30-gram"
	if t.isAttachedHyphen(end) && t.unitAt(end+1) == unitGrams {
		end++
	}

	// The unit may have a cell of its own.
	if t.tokens.Text(end) == "\t" && t.hasClass(end+1, classAnyUnit) && t.isBreak(end+2) {
		end++
	}

	result.unit = t.unitAt(end)

	// Turkish writes "%80".
	if result.unit == unitNone && number.IsAdjacent && t.tokens.Text(start-1) == "%" && !t.isNumber(start-2) {
		result.unit = unitPercent
		result.isInexact = t.isInexactNumber(start)

		return result, end
	}

	result.isUnitless = result.unit == unitNone
	hasUnknownSuffix := result.isUnitless && t.isWord(end) && t.tokens[end].IsAdjacent
	result.isInexact = hasUnknownSuffix || t.isInexactNumber(start)

	if !result.isUnitless || hasUnknownSuffix {
		end++
	}

	result.isInexact = result.isInexact || t.hasClass(end, classTrailingBound) || t.hasClass(end+2, classTrailingBound)

	return result, end
}

// parseGrouped returns the value of an amount in a small unit, in which the separator of "1.660" groups thousands.
func (a *amount) parseGrouped() float64 {
	if len(a.digits) == len("1.660") && !textnorm.IsDigit(a.digits[1]) && a.digits[0] != '0' && a.value < 10 {
		return a.value * 1000
	}

	return a.value
}

// lastDigitUnit returns 1 for a whole number, and else 0.1.
func (a *amount) lastDigitUnit() float64 {
	if strings.ContainsAny(a.digits, ".,") {
		return 0.1
	}

	return 1
}

// rangeConnectors are in the form of tokens, so "a" includes the French "à".
var rangeConnectors = []string{"-", "to", "bis", "a", "tot"}

// followsUpperBound reports whether a phrase such as "up to" or "jusqu'à" precedes the number at index in its clause.
func (t *classifiedText) followsUpperBound(index int) bool {
	for previous := index - 1; previous >= index-maxBoundDistance && !t.isBreak(previous) && !t.isNumber(previous); previous-- {
		// Of the English phrases with "up", only "up to" is a bound.
		precedesTo := t.tokens.Text(previous+1) == "to" || t.tokens.Text(previous+2) == "to"
		if t.hasClass(previous, classUpperBound) && (t.tokens.Text(previous) != "up" || precedesTo) {
			return true
		}
	}

	return false
}

// followsLowerBound reports whether "over" or "more than", but not "no more than", precedes the number at index.
func (t *classifiedText) followsLowerBound(index int) bool {
	if t.hasClass(index-1, classThan) {
		return t.hasClass(index-2, classLowerBound) && !t.hasClass(index-3, classAdvice)
	}

	// Without "de", the French "plus" is the English one.
	return t.hasClass(index-1, classLowerBound) && !t.hasClass(index-1, classBlend)
}

// isInexactNumber reports whether the number at index is a bound, part of a range, or attached to an unrelated word.
func (t *classifiedText) isInexactNumber(index int) bool {
	isComparison := t.hasClass(index-1, classThan) && t.hasClass(index-2, classBound|classLowerBound)
	isBound := t.hasClass(index-1, classBound) || isComparison || t.followsLowerBound(index) || t.followsUpperBound(index)
	isAttachedToWord := t.tokens[index].IsAdjacent && t.isWord(index-1) && !t.hasClass(index-1, classPer|classAnyNutrient)

	return isBound || isAttachedToWord || t.isRangeConnector(index-1) || t.beginsRange(index) ||
		t.mayBeDecimalComma(index-1) || t.mayBeDecimalComma(index+1)
}

// mayBeDecimalComma detects the comma at index in "78, 5 g", which is a decimal separator or separates two numbers.
func (t *classifiedText) mayBeDecimalComma(index int) bool {
	if t.tokens.Text(index) != "," || !t.isNumber(index-1) || !t.isNumber(index+1) {
		return false
	}

	end := index + 2
	if t.hasClass(end, classGrams|classPercent) {
		end++
	}

	// In "calories 120, 24 g protein", two digits begin a phrase.
	digitCount := len(t.tokens[index+1].Text)

	return digitCount == 1 || digitCount == 2 && !t.isWord(end)
}

// beginsRange reports whether the number at index is the low end of a range.
func (t *classifiedText) beginsRange(index int) bool {
	return t.isRangeConnector(index+1) || t.isRangeConnector(index+2) && !t.isNumber(index+1)
}

// isRangeConnector reports whether the token at index joins two numbers, as in "20-25 g" and "20 g to 25 g".
func (t *classifiedText) isRangeConnector(index int) bool {
	text := t.tokens.Text(index)
	if !t.isNumber(index+1) || !slices.Contains(rangeConnectors, text) {
		return false
	}

	if t.isNumber(index - 1) {
		return true
	}

	// A dash between two weights may separate the columns of a table.
	unitText := t.tokens.Text(index - 1)
	isUnitRepeated := t.isNumber(index-2) && unitText == t.tokens.Text(index+2)

	return isUnitRepeated && (text != "-" || unitText == "%")
}

// findNutrientAfter returns the index of the nutrient in "25 g of whey protein", given the index after the amount.
// It returns 0 if there is none, or if the nutrient has its own value, as in "30 g protein 24 g".
func (t *classifiedText) findNutrientAfter(amountEnd int) int {
	for index := amountEnd; index < amountEnd+maxNutrientDistance; index++ {
		// In "collagen protein", the first nutrient is a modifier.
		isModifier := t.hasClass(index, classOtherNutrient) && t.hasClass(index+1, classProtein) ||
			t.hasClass(index, classCreatine) && t.hasClass(index+1, classCreatine)

		if t.hasClass(index, classAnyNutrient) && !isModifier {
			if t.hasOwnValue(index) {
				return 0
			}

			return index
		}

		if index == amountEnd && t.tokens.Text(index) == "-" || !t.canPrecedeNutrient(index, amountEnd) {
			break
		}
	}

	return 0
}

// canPrecedeNutrient reports whether the token at index can stand between the amount before amountEnd and its nutrient.
func (t *classifiedText) canPrecedeNutrient(index, amountEnd int) bool {
	word := t.tokens.Text(index)
	if t.hasClass(index, classConnector|classSubNutrient|classOtherNutrient|classMonohydrate) || word == "total" || word == "matieres" {
		return true
	}

	// Apart from a footnote mark, the rest needs a connector before it, as in "of".
	if index == amountEnd {
		return word == "*" || word == "†"
	}

	switch word {
	case ",":
		return t.hasClass(index-1, classConnector) && t.hasClass(index+1, classConnector) && !t.hasClass(index-1, classProductNoun)
	case "100":
		return t.unitAt(index+1) == unitPercent
	}

	if t.unitAt(index) == unitPercent {
		return t.tokens.Text(index-1) == "100"
	}

	// An unknown word may be half of an adjective: "top-quality", "dairy-free".
	precedesConnector := t.isAttachedHyphen(index+1) && t.hasClass(index+2, classConnector)
	followsConnector := t.isAttachedHyphen(index-1) && t.hasClass(index-2, classConnector)

	return t.isWord(index) && (precedesConnector || followsConnector)
}

// isReferenceIntake reports whether value, which ends at valueEnd, is a share such as "25% RDI" or "25% of calories".
func (t *classifiedText) isReferenceIntake(value amount, valueEnd int) bool {
	isOfEnergy := t.hasClass(valueEnd, classConnector) && t.hasClass(valueEnd+1, classEnergy)
	return value.unit == unitPercent && (t.hasClass(valueEnd, classReferenceIntake) || isOfEnergy)
}

// hasOwnValue reports whether the nutrient at index is followed by an amount that does not begin another phrase.
func (t *classifiedText) hasOwnValue(index int) bool {
	separator := t.tokens.Text(index + 1)
	if separator == ":" || separator == "\t" {
		index++
	}

	value, end := t.parseAmount(index + 1)
	if end == 0 || value.unit == unitKilocalories && !t.hasClass(index, classEnergy) || t.isReferenceIntake(value, end) {
		return false
	}

	if !t.hasClass(end, classAnyNutrient|classConnector|classAnyPortion) {
		return true
	}

	// The word after the amount does not take it if it has a value of its own.
	return t.tokens.Text(end+1) == ":" || t.isNumber(end+1) && !t.hasClass(end+3, classAnyNutrient)
}
