package quantity

import "github.com/shopwren/shopwren/internal/extract/token"

// parseServings parses "30 servings", "2 x 30 servings" or "servings: 30" around the number at index.
// It reports whether there is such a phrase.
func (p *Parser) parseServings(index int) bool {
	start := index
	end := p.findServingsNounEnd(index + 1)
	if end == 0 {
		start = p.findServingsLabel(index)
		end = index + 1
	}

	if start < 0 {
		return false
	}

	count := p.parseInteger(index)
	if count == 0 {
		return false
	}

	s := &p.statement
	s.hasLeadingPackCount = s.PackCount > 1

	switch factor := p.parseInteger(index - 2); {
	case factor > 0 && p.isMultiplicationSign(index-1) && index-2 >= p.consumedTokenCount:
		p.addPacks(factor, index-2, index)
	case p.isAlternativeCount(index):
		s.hasAmbiguousServings = true
		start = index - 2
	}

	p.addServings(count, start, end)

	// "8 portions of 20 g" is a net weight, but "30 servings of 5 g" may count an active ingredient.
	if !s.Class.HasAny(ClassNutrient) && len(s.Sizes) == 0 {
		p.lastCount = count
		p.lastCountEnd = end
	}

	return true
}

// parseServingsOfSize parses "60 x 5 g servings" around the dose in tokens[start:end].
func (p *Parser) parseServingsOfSize(start, end int) {
	if !p.hasClass(end, ClassServings) || !p.isMultiplicationSign(start-1) {
		return
	}

	if count := p.parseUnconsumedInteger(start - 2); count > 0 {
		p.addServings(count, start-2, end+1)
	}
}

// addServings sets the servings that tokens[start:end] state, and consumes them.
func (p *Parser) addServings(count, start, end int) {
	s := &p.statement
	s.hasAmbiguousServings = s.hasAmbiguousServings || s.servings != 0 && s.servings != count
	s.servings = count
	p.addSpan(SpanServings, start, end)
}

// findServingsNounEnd returns the index after the noun in "30 servings", "30-serving" or "30 daily servings", or 0.
// start is the index after the number.
func (p *Parser) findServingsNounEnd(start int) int {
	index := start
	if p.isAttachedHyphen(index) || p.hasClass(index, ClassDose|classFiller|ClassSingle) && p.hasClass(index+1, ClassServings) {
		index++
	}

	// "10 single serve sachets" counts the sachets, and "Whey 80 Servings: 30" has a label.
	isLabel := p.tokens.Text(index+1) == ":" && p.tokens.At(index+2).Kind == token.Number
	if !p.hasClass(index, ClassServings) || isLabel || p.hasClass(index, classModifier) && p.findCountedNoun(index) >= 0 {
		return 0
	}

	return index + 1
}

// findServingsLabel returns the start of "servings:" or "servings per container: about" before the number at index, or -1.
func (p *Parser) findServingsLabel(index int) int {
	if p.hasClass(index+1, classAnyCountable|ClassDose|classUncounted) || isNonContentUnit(p.tokens.Text(index+1)) || p.beginsRange(index) {
		return -1
	}

	last := p.skipFillersBackward(index - 1)
	hasSeparator := p.tokens.Text(last) == ":" || p.tokens.Text(last) == "\t"

	if hasSeparator {
		last = p.skipFillersBackward(last - 1)
	}

	switch {
	case p.hasClass(last, ClassBox|ClassPack) && p.hasClass(last-1, classRate) && p.hasClass(last-2, ClassServings):
		return last - 2
	case p.hasClass(last, ClassCountLabel) && !p.hasClass(last, ClassPack) && p.hasClass(last-1, ClassServings):
		return last - 1 // "serving count", but not "each serving packs"
	case hasSeparator && p.hasClass(last, ClassServings) && !p.hasClass(last, ClassDose) && last >= p.consumedTokenCount:
		return last
	}

	return -1
}

// beginsRange reports whether the number at index is the lower end of "22-30", "22 to 30" or "22 a 30".
func (p *Parser) beginsRange(index int) bool {
	isJoined := p.hasClass(index+1, classRange|classFiller|classConnector) || p.tokens.Text(index+1) == "-"

	return isJoined && p.getIntegerValue(index+2) > p.getIntegerValue(index) && !IsUnit(p.tokens.Text(index+3))
}

// skipFillersBackward returns the last index up to index whose token is not part of "approx." or "about".
func (p *Parser) skipFillersBackward(index int) int {
	const maxFillerCount = 4

	for range maxFillerCount {
		text := p.tokens.Text(index)
		if !p.hasClass(index, classFiller) && text != "~" && (text != "." || !p.hasClass(index-1, classFiller|ClassWeightLabel)) {
			break
		}

		index--
	}

	return index
}
