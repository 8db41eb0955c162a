package nutrition

import "math"

// basisState is the progress of parseBasisParts.
type basisState struct {
	followsNutrient        bool
	hasWeight              bool
	isInOunces             bool    // a weight in grams may still replace the weight
	pendingCount           float64 // a number that is not yet assigned to a portion
	hasInexactCount        bool    // "1-2 scoops"
	weightStart, weightEnd int
}

// parseBasisParts parses counts, portions and one weight in any order into b. It returns the index after the last part.
func (t *classifiedText) parseBasisParts(b *basis, state *basisState, start int) (end int) {
	for index := start; index < start+maxBasisTokens; index++ {
		word := t.tokens.Text(index)
		number, numberEnd := t.parseBasisWeight(index)
		b.isDaily = b.isDaily || t.hasClass(index, classDaily)

		switch {
		case numberEnd > 0 && number.unit != unitNone:
			if !t.canBeBasisWeight(b, *state, number, index, numberEnd) || !b.trySetWeight(number) {
				return end
			}

			state.hasWeight = true
			state.isInOunces = number.unit == unitOunces
			state.weightStart = index
			state.weightEnd = numberEnd
			end = numberEnd
			index = numberEnd - 1
		case (numberEnd > 0 || t.hasClass(index, classAnyNumberWord)) && (!state.hasWeight || t.tokens.Text(index-1) == "("):
			state.pendingCount, index = t.parsePortionCount(index)
			state.hasInexactCount = number.isInexact
			b.isUnusable = b.isUnusable || math.IsNaN(state.pendingCount)
		case b.isHundredGrams() && t.hasClass(index, classServing) && t.isNumber(index+1) && t.unitAt(index+2) == unitGrams:
			return end // two columns: "per 100 g serving 30 g"
		case state.hasWeight && !b.isExplicit && t.startsServingSizeField(index):
			return end // the weight ends another field: "net weight: 500 g serving size: 30 g"
		case t.hasClass(index, classAnyPortion) && (!state.hasWeight || b.portionClass == 0 || state.pendingCount > 0):
			b.portionClass |= t.classes[index] & (classAnyPortion | classPack)
			b.portionCount = max(b.portionCount, state.pendingCount)
			state.pendingCount = 0
			end = index + 1
		case t.hasClass(index, classSize), word == ")" && end == index:
			end = index + 1
		case word == "x" && state.pendingCount > 0 && (b.isExplicit || b.portionClass&classServing != 0):
		case !t.isBasisFiller(*state, index):
			return end
		}
	}

	return end
}

// startsServingSizeField reports whether the label "serving size" is at index, and a colon or a number follows it.
func (t *classifiedText) startsServingSizeField(index int) bool {
	return t.hasClass(index, classServing) && t.hasClass(index+1, classSize) && (t.tokens.Text(index+2) == ":" || t.isNumber(index+2))
}

// parsePortionCount parses a count such as "2", "two", "1/2" or "1 1/2" at start. It returns the index of its last token.
func (t *classifiedText) parsePortionCount(start int) (count float64, lastIndex int) {
	if fraction := t.parseFraction(start); fraction > 0 {
		return fraction, start + 2
	}

	if !t.isNumber(start) {
		return t.parseNumberWord(start), start
	}

	count = t.tokens[start].ParseDecimal()
	if fraction := t.parseFraction(start + 1); fraction > 0 {
		return count + fraction, start + 3
	}

	return count, start
}

// parseFraction returns the value of a proper fraction at start, or 0. The slash of "1/30 g" is none.
func (t *classifiedText) parseFraction(start int) float64 {
	if !t.isNumber(start) || t.tokens.Text(start+1) != "/" || !t.isNumber(start+2) || t.unitAt(start+3) != unitNone {
		return 0
	}

	fraction := t.tokens[start].ParseDecimal() / t.tokens[start+2].ParseDecimal()
	if fraction < 1 {
		return fraction
	}

	return 0
}

// resolveTotalWeight returns the weight of all portions of b, where the stated one may be that of each, or 0 if it is unknown.
func (t *classifiedText) resolveTotalWeight(b *basis, state *basisState) float64 {
	if state.hasInexactCount {
		return 0
	}

	previous := state.weightStart - 1
	count := max(b.portionCount, state.pendingCount)
	followsPortion := t.hasClass(previous-1, classAnyPortion)
	precedesEach := t.hasClass(state.weightEnd, classPer) && !t.isWord(state.weightEnd+1) && !t.isNumber(state.weightEnd+1)

	switch {
	case count <= 1:
	case precedesEach, t.tokens.Text(previous) == "x", followsPortion && t.tokens.Text(previous) == "a":
		return b.grams * count // "2 scoops (30 g each)", "2 x 30 g scoops", "2 Messlöffel à 30 g"
	case followsPortion && t.hasClass(previous, classFiller) && !t.hasClass(previous, classApproximate):
		return 0 // "2 scoops of 30 g" can mean both
	}

	return b.grams
}

// canBeBasisWeight is false if weight, in tokens[start:end], is a second weight or the value of a nutrient.
func (t *classifiedText) canBeBasisWeight(b *basis, state basisState, weight amount, start, end int) bool {
	if state.hasWeight && (!state.isInOunces || weight.unit != unitGrams) {
		return false
	}

	isParenthesized := t.tokens.Text(start-1) == "(" || t.tokens.Text(end) == ")"
	if b.portionClass == 0 || isParenthesized {
		return true
	}

	isNutrientValue := state.followsNutrient && !t.hasClass(start-1, classFiller) || t.findNutrientAfter(end) > 0

	return !isNutrientValue
}

// isBasisFiller reports whether the token at index can occur between the parts of a basis.
func (t *classifiedText) isBasisFiller(state basisState, index int) bool {
	word := t.tokens.Text(index)

	switch word {
	case "(", "'", "=", "-", "~":
		return true
	case ".":
		return t.hasClass(index-1, classAbbreviation)
	case "/":
		isTranslation := t.hasClass(index-1, classServing) && t.hasClass(index+1, classServing)
		return state.pendingCount > 0 || state.isInOunces || isTranslation
	case ":":
		return !state.followsNutrient && !state.hasWeight
	case "\t", "\n":
		// The weight may be in the cell after "serving size", or in parentheses on the next line.
		followsSize := t.hasClass(index-1, classSize) || t.hasClass(index-2, classSize) && t.tokens.Text(index-1) == ":"
		return !state.hasWeight && (followsSize || word == "\n" && t.tokens.Text(index+1) == "(")
	}

	return t.hasClass(index, classFiller|classApproximate)
}

// parseBasisWeight is parseAmount for a basis. It repairs "1009" and "(319)", which are OCR errors for 100 g and 31 g.
func (t *classifiedText) parseBasisWeight(start int) (amount, int) {
	weight, end := t.parseAmount(start)

	isParenthesized := t.tokens.Text(start-1) == "(" && t.tokens.Text(end) == ")"
	if weight.digits == "1009" || len(weight.digits) == 3 && isParenthesized {
		weight.repairOCRUnit()
	}

	return weight, end
}
