package quantity

import "github.com/shopwren/shopwren/internal/extract/token"

// This file decides whether a number can be a count.

// getIntegerValue returns the value of the integer or number word at index, or 0 for any other token.
func (p *Parser) getIntegerValue(index int) int {
	if index < 0 || index >= len(p.integers) {
		return 0
	}

	return p.integers[index]
}

// parseInteger returns the count at index, or 0 if the token is not an integer, is a year or is part of a name.
func (p *Parser) parseInteger(index int) int {
	count := p.getIntegerValue(index)
	isYear := 1900 < count && count < 2100 && count != 2000

	if count == 0 || count > maxCount || isYear || p.isMaskedAt(index) || p.tokens[index].Kind == token.Number && p.isPartOfName(index) {
		return 0
	}

	return count
}

// parseUnconsumedInteger is like parseInteger, but returns 0 for a token of an earlier phrase.
func (p *Parser) parseUnconsumedInteger(index int) int {
	if index < p.consumedTokenCount {
		return 0
	}

	return p.parseInteger(index)
}

// isPartOfName detects the numbers in "V60", "Omega 3", "No. 4", "3-in-1", "10:1" and "$5".
func (p *Parser) isPartOfName(index int) bool {
	isAdjacent := p.tokens[index].IsAdjacent
	previous := p.tokens.At(index - 1)
	isRatio := previous.Text == ":" && previous.IsAdjacent && p.tokens.At(index-2).Kind == token.Number

	// In "sucre4x100g", only a space is missing.
	isFactor := len(previous.Text) > maxModelPrefixLength && p.isMultiplicationSign(index+1)

	isPills := isAdjacent && len(previous.Text) > maxModelPrefixLength && p.isPillCount(index) // "alanine150 capsules"
	endsWord := previous.Kind == token.Word && previous.Text != "x" && !isFactor && !isPills

	if isAdjacent && (endsWord || isRatio || isCurrencySymbol(previous.Text)) {
		return true
	}

	prefixIndex := index - 1

	if previous.IsAdjacent && (previous.Text == "." || previous.Text == "-" && isAdjacent) {
		prefixIndex--
		prefix := p.tokens.At(prefixIndex)

		isShortPrefix := previous.Text == "-" && prefix.Text != "." && len(prefix.Text) <= 2 && prefixIndex >= p.consumedTokenCount
		followsDose := isDoseUnit(prefix.Text) && p.isPillCount(index) // "500mg-100 softgels"

		if prefix.Kind == token.Number || isShortPrefix && !followsDose {
			return true
		}
	}

	if prefixIndex < p.consumedTokenCount || !p.hasClass(prefixIndex, classNamePrefix) {
		return false
	}

	// "Size 4" and "Omega 3 softgels" are names, but "pack size 4" and "Omega 90 softgels" are counts.
	isPackSize := p.tokens.Text(prefixIndex) == "size" && p.hasClass(prefixIndex-1, ClassPack)

	return !p.isPillCount(index) && !isPackSize && !p.hasClass(index+1, ClassServings)
}

// isPillCount reports whether the number at index is a usual number of pills, and a noun for pills follows.
func (p *Parser) isPillCount(index int) bool {
	value := p.getIntegerValue(index)
	return value >= minSingularNounCount && value%2 == 0 && p.hasClass(p.findCountedNoun(index+1), ClassPill)
}

// isAlternativeCount detects the second number of "60/120", "60 - 90" and "150 or 300".
func (p *Parser) isAlternativeCount(index int) bool {
	other := p.parseUnconsumedInteger(index - 2)
	if other == 0 {
		return false
	}

	switch p.tokens.Text(index - 1) {
	case "/":
		return p.tokens[index].IsAdjacent || p.tokens.Text(index-3) == "("
	case "-": // a range is narrow, and "Whey 80 - 30 servings" is none
		count := p.getIntegerValue(index)
		return other < count && count <= 2*other
	}

	return p.hasClass(index-1, classRange)
}

// beginsPhrase reports whether the number at index follows nothing, punctuation or a dose, and so does not end a name.
func (p *Parser) beginsPhrase(index int) bool {
	previous := p.tokens.At(index - 1)
	return previous.Kind != token.Word || isNonContentUnit(previous.Text) || p.hasClass(index-1, classContainsVerb|classFiller)
}
