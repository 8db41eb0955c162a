package nutrition

const (
	maxColumns   = 12
	maxRowValues = 2 * maxColumns // an energy column has two values

	// maxBarProteinGrams is the largest weight in "20 g protein bar" that is the protein and not the bar.
	maxBarProteinGrams = 50
)

// Lookahead limits, in tokens.
const (
	maxNutrientNameTokens = 20
	maxQualifierTokens    = 3
	maxSeparatorTokens    = 2 * maxColumns
	maxValueLineTokens    = 4 * maxColumns
)

// row is a nutrient with its values: a line of a table, or a phrase such as "25 g of protein".
type row struct {
	nutrient         tokenClass
	values           []amount
	isProse          bool
	isWeak           bool // see prose_protein.go
	tokenIndex       int
	headerLine       []*basis   // the bases of the last header line, for matching by cell
	columnCandidates [][]*basis // the possible bases of its values, most likely first
}

func (r row) isEnergy() bool {
	return r.nutrient&classEnergy != 0
}

// parseRow parses a nutrient name at start and the values after it. It returns the index after them, or 0 if there are none.
func (t *classifiedText) parseRow(start int) (row, int) {
	defaults, index := t.parseNutrientName(start)
	if !t.isClauseStart(start) && t.tokens.Text(index-1) != ":" && !t.hasClass(start+1, classQualifier) {
		return row{}, 0
	}

	// "Isolat de protéines : 27 g" is an ingredient.
	if t.hasClass(start, classProtein) && t.hasClass(start-1, classConnector) && t.isWord(start-1) && t.hasClass(start-2, classProductNoun) {
		return row{}, 0
	}

	result := row{nutrient: t.classifyRowNutrient(start), tokenIndex: start}

	for len(result.values) < maxRowValues {
		isFirst := len(result.values) == 0

		value, valueEnd := t.parseAmount(t.skipSeparators(index, isFirst))
		if valueEnd == 0 || !isFirst && t.isNextPhraseStart(valueEnd, value) {
			break
		}

		// A list of ingredients states shares so: "egg protein (1%)".
		if isFirst && (value.unit == unitPercent && t.tokens.Text(valueEnd) == ")" || t.isReferenceIntake(value, valueEnd)) {
			break
		}

		if value.unit == unitNone {
			value.unit = defaults.unit
		}

		value.isInexact = value.isInexact || defaults.isInexact
		value.basis = defaults.basis
		index = valueEnd

		trailingBasis, basisEnd := t.parseRepeatedValue(value, valueEnd)
		if trailingBasis == nil {
			trailingBasis, basisEnd = t.parseParenthesizedBasis(valueEnd)
		}

		if trailingBasis == nil {
			trailingBasis, basisEnd = t.parseTrailingBasis(valueEnd, false)
		}

		if trailingBasis != nil {
			value.basis = trailingBasis
			index = basisEnd
		}

		result.values = append(result.values, value)
	}

	if len(result.values) == 0 {
		return row{}, 0
	}

	return result, index
}

// classifyRowNutrient returns the class of the nutrient at index, or classOtherNutrient for a part of it, as in "sat. fat".
func (t *classifiedText) classifyRowNutrient(index int) tokenClass {
	followsAbbreviation := t.tokens.Text(index-1) == "." && t.hasClass(index-2, classSubNutrient)
	if followsAbbreviation || t.hasClass(index-1, classSubNutrient) || t.hasClass(index+1, classSubNutrient) {
		return classOtherNutrient
	}

	return t.classes[index] & classAnyNutrient
}

// parseNutrientName parses the full name of the nutrient at start, as in "Protein / Eiweiß (g, per 100 g):".
// It returns the unit, basis and inexactness that the name implies for its values, and the index after it.
func (t *classifiedText) parseNutrientName(start int) (defaults amount, end int) {
	if t.hasClass(start, classEnergy) {
		defaults.unit = t.unitAt(start)
	}

	nutrient := t.classes[start] & classAnyNutrient

	index := start + 1
	for ; index < start+maxNutrientNameTokens; index++ {
		nameBasis, basisEnd := t.parseBasis(index, true)
		if nameBasis != nil && !nameBasis.isPercentColumn && (nameBasis.isExplicit || nameBasis.portionClass&classServing != 0) {
			defaults.basis = nameBasis
			index = basisEnd - 1

			continue
		}

		statedUnit := t.unitAt(index)

		switch {
		case statedUnit != unitNone && defaults.unit != unitNone && statedUnit != defaults.unit:
			defaults.unit = unitNone // "kJ/kcal"
		case statedUnit != unitNone:
			defaults.unit = statedUnit
		case t.hasClass(index, classDryMatter):
			defaults.isInexact = true
		case t.tokens.Text(index) == ":":
			return defaults, index + 1
		case !t.isNutrientNamePart(index, nutrient):
			return defaults, index
		}
	}

	return defaults, index
}

// isNutrientNamePart reports whether the token at index can continue the name of nutrient.
func (t *classifiedText) isNutrientNamePart(index int, nutrient tokenClass) bool {
	switch t.tokens.Text(index) {
	case "basis", "matter", "i", "in", "(", ")", "[", "]", "/", "*", "†", "®", "™":
		return true
	case "-", "|":
		return t.hasClass(index+1, nutrient|classMonohydrate|classQualifier)
	case ",", "\t":
		return t.hasClass(index+1, classQualifier) || t.unitAt(index+1) != unitNone
	case ".":
		return !t.isSentenceEnd(index)
	case "'":
		return t.hasClass(index-1, classQualifier) // "dell'80%"
	}

	// In a bilingual row, the name after the slash may be in any language.
	isTranslation := t.tokens.Text(index-1) == "/" && t.isWord(index) && t.classes[index] == 0
	isCreatineForm := nutrient == classCreatine && t.hasClass(index, classMonohydrate|classCreatineSalt|classConnector)

	return isTranslation || isCreatineForm || t.hasClass(index, classQualifier|classSubNutrient|nutrient)
}

// isClauseStart distinguishes the row "Protein 30 g" from the product "Whey Protein 30 g", given the nutrient's index.
func (t *classifiedText) isClauseStart(index int) bool {
	if t.hasClass(index, classOtherNutrient|classEnergy|classCreatine) {
		return true
	}

	previous := index - 1
	for previous >= index-maxQualifierTokens && t.hasClass(previous, classQualifier|classSubNutrient) {
		previous--
	}

	// "High in protein (24 g per serving)"
	isExplained := t.hasClass(previous, classWithin) && t.hasClass(previous-1, classConnector) && t.tokens.Text(index+1) == "("

	return !t.isWord(previous) || isExplained ||
		t.unitAt(previous) != unitNone ||
		t.hasClass(previous, classAnyPortion|classHeading|classContains) ||
		t.tokens.Text(previous) == "facts"
}

// skipSeparators returns the index from start on at which a row's next value would begin.
func (t *classifiedText) skipSeparators(start int, isFirstValue bool) int {
	index := start
	for index < start+maxSeparatorTokens && t.isValueSeparator(index, isFirstValue) {
		index++
	}

	return index
}

func (t *classifiedText) isValueSeparator(index int, isFirstValue bool) bool {
	switch t.tokens.Text(index) {
	case "\t", "|", "/", "(", ")", "*", "-", "=", "<", "≤":
		return true
	case "\n":
		return t.hasOnlyValues(index + 1)
	case ".":
		return isFirstValue || t.hasClass(index-1, classAbbreviation)
	}

	return t.hasClass(index, classApproximate)
}

// hasOnlyValues reports whether the line at start has no words but units, and so continues the row above it.
func (t *classifiedText) hasOnlyValues(start int) bool {
	end := min(start+maxValueLineTokens, len(t.tokens))

	for index := start; index < end && t.tokens[index].Text != "\n"; index++ {
		if t.isWord(index) && !t.hasClass(index, classAnyUnit|classApproximate) {
			return false
		}
	}

	return true
}

// isNextPhraseStart reports whether value, which follows a row's first value and ends at valueEnd, begins another phrase.
func (t *classifiedText) isNextPhraseStart(valueEnd int, value amount) bool {
	return t.hasClass(valueEnd, classAnyPortion) || value.unit != unitPercent && t.findNutrientAfter(valueEnd) > 0
}

// parseTrailingBasis parses a basis that applies to the value before start, as in "80 g per 100 g".
// It returns the basis and the index after it, or nil and 0. See parseBasis for followsNutrient.
func (t *classifiedText) parseTrailingBasis(start int, followsNutrient bool) (*basis, int) {
	word := t.tokens.Text(start)

	switch {
	case t.hasClass(start, classWithin) && t.tokens.Text(start+1) == "100" && t.unitAt(start+2) == unitGrams:
	case word == "in", word == "(" && t.hasClass(start+1, classPer), word == "/" && t.hasClass(start+1, classAnyPortion):
		start++
	case word != "/" && !t.hasClass(start, classPer):
		return nil, 0
	}

	trailingBasis, end := t.parseBasis(start, followsNutrient)
	if trailingBasis == nil || trailingBasis.isPercentColumn {
		return nil, 0
	}

	// A basis before a colon or before a row is the header of what follows.
	if t.tokens.Text(end) == ":" || t.hasClass(end, classAnyNutrient) && t.hasOwnValue(end) {
		return nil, 0
	}

	trailingBasis.isBoundToValue = true

	return trailingBasis, end
}

// parseProseRow parses "25 g of protein", "80% protein" or "120 kcal". It returns the index after it, or 0 if there is none.
func (t *classifiedText) parseProseRow(start int) (row, int) {
	value, end := t.parseAmount(start)

	// "Mix 30 g of protein with water" states a dose of the powder.
	if end == 0 || t.hasClass(start-1, classAdvice) && t.precedesProtein(end) {
		return row{}, 0
	}

	if value.unit == unitKilocalories {
		return t.completeProseRow(classEnergy, value, end)
	}

	// "25g+ of protein"
	hasPlusSign := t.tokens.Text(end) == "+" && t.tokens[end].IsAdjacent && value.unit == unitGrams && value.value >= minWeakGrams
	if hasPlusSign {
		end++
	}

	nutrient, nutrientEnd := t.parseProseNutrient(value, end)
	if nutrientEnd == 0 {
		return t.parseWeakProteinRow(value, end)
	}

	if hasPlusSign && nutrient != classProtein {
		return row{}, 0
	}

	result, end := t.completeProseRow(nutrient, value, nutrientEnd)
	result.isWeak = result.isWeak || hasPlusSign || nutrient == classProtein && t.hasClass(start-1, classIncluding)

	return result, end
}

// completeProseRow parses what follows the name of nutrient, which ends at nutrientEnd. It returns the index after the row.
func (t *classifiedText) completeProseRow(nutrient tokenClass, value amount, nutrientEnd int) (row, int) {
	end := nutrientEnd

	trailingBasis, basisEnd := t.parseTrailingBasis(end, false)

	// In a list that has lost its line breaks, the weight begins the next item: "25 g protein per serving 5 g aminos".
	if trailingBasis != nil && value.unit == unitGrams && trailingBasis.portionClass != 0 && trailingBasis.grams < value.value {
		trailingBasis, basisEnd = t.parseTrailingBasis(end, true)
	}

	if trailingBasis != nil {
		value.basis = trailingBasis
		end = basisEnd
	}

	isLowerBound := nutrient == classProtein && t.isTightLowerBound(value)
	value.isInexact = value.isInexact && !isLowerBound || t.precedesDryMatter(end) || nutrient == classProtein && t.isNoContent(value, end)

	return row{nutrient: nutrient, values: []amount{value}, isProse: true, isWeak: isLowerBound, tokenIndex: value.tokenIndex}, end
}

// isNoContent reports whether the phrase that begins with value and ends at end states a daily need, an increase or one of two values.
func (t *classifiedText) isNoContent(value amount, end int) bool {
	// alternativeTolerance is the difference between two flavors.
	const alternativeTolerance = 0.25

	isDaily := t.hasClass(end, classDaily) || t.tokens.Text(end) == "a" && t.tokens.Text(end+1) == "day"
	isIncrease := t.hasClass(end, classWithin) && t.hasClass(end+1, classLowerBound) // "30% de protéines en plus"

	if isDaily && value.basis == nil || value.unit == unitPercent && (isIncrease || t.hasClass(end, classReferenceIntake)) {
		return true
	}

	// "between 22 and 24 g", "24/22 g"
	connector := value.tokenIndex - 1
	isJoined := (t.hasClass(connector, classAnd|classOr) || t.tokens.Text(connector) == "/") && t.isNumber(connector-1)

	return isJoined && isWithinTolerance(t.tokens[connector-1].ParseDecimal(), value.value, alternativeTolerance)
}

// precedesProtein reports whether the amount before amountEnd is one of protein.
func (t *classifiedText) precedesProtein(amountEnd int) bool {
	index := t.findNutrientAfter(amountEnd)
	return index > 0 && t.hasClass(index, classProtein)
}

// precedesDryMatter reports whether a phrase such as "on a dry basis" begins at start.
func (t *classifiedText) precedesDryMatter(start int) bool {
	for index := start; index <= start+maxQualifierTokens && !t.isBreak(index) && !t.isSentenceEnd(index); index++ {
		if t.hasClass(index, classDryMatter) {
			return true
		}
	}

	return false
}

// parseProseNutrient parses the nutrient that value, which ends at valueEnd, refers to.
// It returns its class and the index after it, or zeros.
func (t *classifiedText) parseProseNutrient(value amount, valueEnd int) (tokenClass, int) {
	index := t.findNutrientAfter(valueEnd)
	if index == 0 {
		return 0, 0
	}

	// A percentage must precede the nutrient directly, or with one filler word such as "of".
	isNear := index == valueEnd || index == valueEnd+1 && t.hasClass(valueEnd, classFiller)

	hasValidUnit := value.unit == unitGrams || value.unit == unitMilligrams && t.hasClass(index, classCreatine) ||
		value.unit == unitPercent && isNear
	if !hasValidUnit {
		return 0, 0
	}

	end := index + 1
	for t.hasClass(index, classCreatine) && t.hasClass(end, classMonohydrate|classCreatineSalt) {
		end++
	}

	isProteinOfBar := value.unit == unitGrams && t.hasClass(end, classBar)
	if t.completesProductName(end) && (!isProteinOfBar || value.value > maxBarProteinGrams) {
		return 0, 0
	}

	if t.hasClass(index-1, classSubNutrient) || t.hasClass(end, classSubNutrient) && t.tokens.Text(end) != "from" {
		return classOtherNutrient, end
	}

	return t.classes[index] & classAnyNutrient, end
}

// completesProductName reports whether the words from start on make the nutrient before them the name of a product or an
// ingredient, as in "30 g protein powder" and "30 g de proteína de suero aislada". The weight is then not that of protein.
func (t *classifiedText) completesProductName(start int) bool {
	// maxSourceTokens allows for "del siero del latte".
	const maxSourceTokens = 4

	index := start

	switch {
	case t.isAttachedHyphen(start):
		index++
	case t.hasClass(start, classWithin):
		return t.hasClass(start+1, classProductNoun)
	case t.hasClass(start, classFiller):
		for index < start+maxSourceTokens && t.canNameSource(index) {
			index++
		}

		return t.hasClass(index, classProductNoun)
	}

	return t.hasClass(index, classProductNoun|classBar)
}

// canNameSource reports whether the token at index can be part of a nutrient's source, such as "de suero de leche".
func (t *classifiedText) canNameSource(index int) bool {
	isModifier := t.hasClass(index, classFiller|classConnector|classLiquid) && !t.hasClass(index, classProductNoun)
	return t.isWord(index) && (isModifier || t.classes[index] == 0)
}
