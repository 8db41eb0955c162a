package nutrition

import "slices"

// maxPreparationTokens is the number of tokens after a basis in which a word can mark it as prepared.
const maxPreparationTokens = 9

// isPrepared reports whether the words from start on state that the preceding basis is cooked, mixed with milk or dry matter.
func (t *classifiedText) isPrepared(start int, mayBeDirection bool) bool {
	for index := start; index < start+maxPreparationTokens; index++ {
		if t.isBreak(index) || t.tokens.Text(index) == ":" || t.hasClass(index, classPer|classAnyNutrient) || t.isSentenceEnd(index) {
			break
		}

		// "Mix 1 scoop (30 g) with water or milk" is a direction, and no basis that includes the milk.
		isOptional := mayBeDirection && (t.hasClass(index-2, classOr) || t.hasClass(index-1, classOr) || t.hasClass(index+1, classOr))

		includesLiquid := t.hasClass(index, classLiquid) && !t.hasClass(index+1, classProtein) && !isOptional

		if t.hasClass(index, classPrepared) || includesLiquid || t.isDryMatterName(index) {
			return true
		}
	}

	return false
}

// isDryMatterName detects "dry matter", "matière sèche" and "Trockenmasse" at index. "Dry" alone is the food as sold.
func (t *classifiedText) isDryMatterName(index int) bool {
	hasAdjective := t.hasClass(index-1, classDryMatter) || t.hasClass(index, classDryMatter) || t.hasClass(index+1, classDryMatter)
	return hasAdjective && t.hasClass(index, classUnusableBasis)
}

// hasPreparationFootnote reports whether asterisks at start refer to a footnote such as "*prepared with milk".
func (t *classifiedText) hasPreparationFootnote(start int) bool {
	// maxFootnoteDistance is the number of tokens of a long table.
	const maxFootnoteDistance = 400

	markCount := t.countAsterisks(start)
	if markCount == 0 {
		return false
	}

	for index := start + markCount; index < min(start+maxFootnoteDistance, len(t.tokens)); index++ {
		if t.tokens[index-1].Text == "\n" && t.countAsterisks(index) == markCount {
			return t.isPrepared(index+markCount, false)
		}
	}

	return false
}

func (t *classifiedText) countAsterisks(start int) int {
	const maxCount = 4

	count := 0
	for count < maxCount && t.tokens.Text(start+count) == "*" {
		count++
	}

	return count
}

// removePreparedPortions removes the values that are proportional to one per 100 g of the prepared food, as the second
// in "per 100 g cooked | per 170 g serving" is.
func (p *layoutParser) removePreparedPortions(values []amount) []amount {
	index := slices.IndexFunc(values, func(a amount) bool { return a.basis.isPrepared && a.basis.grams == referenceGrams })
	if index < 0 {
		return values
	}

	preparedValue := values[index].value

	return slices.DeleteFunc(values, func(a amount) bool {
		return isWithinTolerance(a.value*referenceGrams, preparedValue*p.resolveGrams(a.basis), columnTolerance)
	})
}

// isMixedInto detects the liquid at index in "mixed with milk" and "mit Milch zubereitet", unless it is one of two choices.
func (t *classifiedText) isMixedInto(index int) bool {
	hasVerb := t.hasClass(index-2, classAdvice|classPrepared) || t.hasClass(index+1, classPrepared)
	return hasVerb && t.hasClass(index-1, classWith) && !t.hasClass(index+1, classOr|classProtein)
}

// applyPreparationLine makes the bases of a table unusable if a line such as "when cooked" is above it or in its header.
// rows are those of sentence.
func (p *layoutParser) applyPreparationLine(sentence *sentenceState, rows []row, isShortLine bool) {
	switch {
	case len(rows) > 0:
		p.isTablePrepared = p.isTablePrepared && !rows[0].isProse
	case len(sentence.bases) == 0:
		isHeading := sentence.classes&classHeading != 0
		p.isTablePrepared = isShortLine && sentence.isAboutPreparedFood || isHeading && p.isTablePrepared
	}

	if !p.isTablePrepared {
		return
	}

	bases := sentence.bases
	if len(rows) > 0 && len(bases) == 0 && !p.isHeaderUsed {
		bases = p.headerBases
	}

	for _, b := range bases {
		b.isUnusable = true
	}

	p.isTablePrepared = len(rows) == 0
}
