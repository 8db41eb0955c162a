package nutrition

import "slices"

// A weak row is prose that usually states the protein: a lower bound, or a weight with unknown words before "protein".
// It counts only if no other row contradicts it.
const (
	// minWeakGrams excludes the doses of added ingredients, and the bounds at which one gram is a large error.
	minWeakGrams = 12
	// maxWeakGrams excludes the weights of bars and packs.
	maxWeakGrams = 55
	// minWeakPercent does the same for shares.
	minWeakPercent = 60
	// maxWeakPer100Grams is the protein of an isolate. A larger share is that of the ingredient in the serving.
	maxWeakPer100Grams = 90

	maxUnknownModifiers = 3
	// maxGovernorDistance is the number of tokens before an amount in which its verb or preposition must occur.
	maxGovernorDistance = 8
)

// parseWeakProteinRow parses a weak row whose amount is value and ends at valueEnd.
// It returns the index after the row, or 0 if there is none.
func (t *classifiedText) parseWeakProteinRow(value amount, valueEnd int) (row, int) {
	isWeight := value.unit == unitGrams && value.value >= minWeakGrams && value.value <= maxWeakGrams
	if !isWeight {
		return row{}, 0
	}

	index := t.findModifiedProtein(valueEnd)
	if index == 0 {
		return row{}, 0
	}

	end := index + 1
	isGoverned, isDirection := t.findGovernor(value.tokenIndex)

	// In "30 g of Titan Protein contain", the weight is that of the product.
	if isDirection || t.completesProductName(end) || t.hasClass(end, classContains) {
		return row{}, 0
	}

	result, end := t.completeProseRow(classProtein, value, end)
	if !isGoverned && result.values[0].basis == nil {
		return row{}, 0
	}

	result.isWeak = true

	return result, end
}

// findModifiedProtein returns the index of the noun in "25 g of silky whey protein", given the index after the amount, or 0.
func (t *classifiedText) findModifiedProtein(amountEnd int) int {
	unknownCount := 0

	for index := amountEnd; index < amountEnd+maxNutrientDistance && unknownCount <= maxUnknownModifiers; index++ {
		text := t.tokens.Text(index)

		switch {
		case t.hasClass(index, classProtein|classProteinCompound):
			if t.hasOwnValue(index) {
				return 0
			}

			return index
		case t.hasClass(index, classAnyNutrient), index == amountEnd && text == "-":
			return 0
		case t.canPrecedeNutrient(index, amountEnd), text == "®", text == "™":
		case text == "," || t.hasClass(index, classAnd):
			// After an unknown word, it may join two ingredients: "40 g of oats and whey protein".
			if !t.hasClass(index-1, classConnector) && t.tokens.Text(index-1) != "," || t.hasClass(index-1, classProductNoun) {
				return 0
			}
		case t.isWord(index) && t.classes[index] == 0:
			unknownCount++
		default:
			return 0
		}
	}

	return 0
}

// findGovernor reports whether a word such as "provides" or "with" precedes the amount at index in its clause,
// and whether a word such as "mix" does.
func (t *classifiedText) findGovernor(index int) (isGoverned, isDirection bool) {
	for previous := index - 1; previous >= max(index-maxGovernorDistance, 0) && !t.isSentenceEnd(previous); previous-- {
		if t.hasClass(previous, classAdvice) {
			return false, true
		}

		if t.hasClass(previous, classContains) {
			return true, false
		}

		isGoverned = isGoverned || t.hasClass(previous, classWith)
	}

	return isGoverned, false
}

// isTightLowerBound reports whether value is a bound such as "over 23 g", which shops state for 23.4 g.
// It can only understate the protein.
func (t *classifiedText) isTightLowerBound(value amount) bool {
	isLarge := value.unit == unitGrams && value.value >= minWeakGrams || value.unit == unitPercent && value.value >= minWeakPercent
	return isLarge && t.followsLowerBound(value.tokenIndex) && !t.beginsRange(value.tokenIndex)
}

// parseShareOfServing parses the share in "20 g of protein per serving (80%)", given that row and the index after it.
// It returns the index after the share, or 0 if there is none.
func (t *classifiedText) parseShareOfServing(weightRow row, start int) (row, int) {
	// A label also states protein as a share of the reference intake, which is about 50 g.
	const referenceIntakeGrams, referenceIntakeTolerance = 50, 0.15

	weight := weightRow.values[0]
	if weightRow.nutrient != classProtein || !weightRow.isProse || weight.basis == nil || t.tokens.Text(start) != "(" {
		return row{}, 0
	}

	share, end := t.parseAmount(start + 1)
	isReferenceIntake := isWithinTolerance(share.value/referenceGrams, weight.value/referenceIntakeGrams, referenceIntakeTolerance)

	if share.unit != unitPercent || t.tokens.Text(end) != ")" || share.value < minWeakPercent || isReferenceIntake {
		return row{}, 0
	}

	return row{nutrient: classProtein, values: []amount{share}, isProse: true, isWeak: true, tokenIndex: start + 1}, end
}

// markPartialProtein makes the protein inexact if the first that rows state is one of several sources, as in
// "20 g of whey protein and 5 g of casein". rows are those of the sentence that ends at end.
func (t *classifiedText) markPartialProtein(rows []row, end int) {
	first := slices.IndexFunc(rows, func(r row) bool { return r.nutrient == classProtein })
	if first < 0 {
		return
	}

	next := rows[first].values[0].tokenIndex + 1
	for next < end && !t.isNumber(next) {
		next++
	}

	addend, addendEnd := t.parseAmount(next)
	isAdded := t.hasClass(next-1, classAnd|classBlend) && !t.hasClass(next-1, classWith)

	if !isAdded || addend.unit != unitGrams || !t.namesProteinSource(addendEnd) {
		return
	}

	for _, r := range rows {
		if r.nutrient == classProtein {
			r.values[0].isInexact = true
		}
	}
}

// namesProteinSource detects "of soy protein", "of micellar casein" and "from peas" after the amount that ends at amountEnd.
func (t *classifiedText) namesProteinSource(amountEnd int) bool {
	if index := t.findNutrientAfter(amountEnd); index > 0 {
		return t.hasClass(index, classProtein)
	}

	// The connectors are the sources of protein and their adjectives.
	end := amountEnd
	for end < amountEnd+maxNutrientDistance && t.isWord(end) && t.hasClass(end, classConnector) {
		end++
	}

	endsPhrase := !t.isWord(end) && !t.isNumber(end) && !t.isAttachedHyphen(end) || t.hasClass(end, classPer|classWithin|classFunctionWord)
	hasSource := end > amountEnd && !t.hasClass(end-1, classFiller)

	return hasSource && endsPhrase || t.hasClass(end, classProteinCompound) || t.hasClass(amountEnd, classSubNutrient)
}

// markRestatedBounds makes "25 g protein" inexact where the text also says "up to 25 g protein": it is that of the best flavor.
func (p *layoutParser) markRestatedBounds() {
	bound := p.findProteinBound()

	for _, r := range p.rows {
		if value := &r.values[0]; r.nutrient == classProtein && r.isProse && value.value == bound {
			value.isInexact = true
		}
	}
}

// findProteinBound returns the first number that prose states as a bound of the protein, or 0.
func (p *layoutParser) findProteinBound() float64 {
	for _, r := range p.rows {
		if r.nutrient == classProtein && r.isProse && r.values[0].isInexact {
			return r.values[0].value
		}
	}

	return 0
}

// removeContradictedRows removes the weak rows whose amount is not the only one of its unit that the other rows state.
func (p *layoutParser) removeContradictedRows() {
	type statedAmounts struct {
		consensus
		hasInexact bool
	}

	var amountsByUnit [unitOther + 1]statedAmounts

	for _, r := range p.rows {
		if r.nutrient == classProtein && !r.isWeak {
			stated := &amountsByUnit[r.values[0].unit]
			stated.add(r.values[0].value, false)
			stated.hasInexact = stated.hasInexact || r.values[0].isInexact
		}
	}

	p.rows = slices.DeleteFunc(p.rows, func(r row) bool {
		value := r.values[0]
		stated := amountsByUnit[value.unit]

		return r.isWeak && (stated.hasInexact || stated.grams > 0 && stated.getGrams() != value.value)
	})
}
