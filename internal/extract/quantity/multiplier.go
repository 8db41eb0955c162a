package quantity

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
)

// This file parses the counts that are attached to a size.

const (
	// maxUnknownNounCount is the maximum count before a container noun that is not in the vocabulary.
	maxUnknownNounCount = 60
	// maxUnknownNounWords is the maximum length of that noun with its adjectives.
	maxUnknownNounWords = 2
)

// parseLeadingMultiplier returns the count before the size in tokens[start:end] and the count's first index.
// It returns 0 and start if there is none.
func (p *Parser) parseLeadingMultiplier(start, end int) (multiplier, first int) {
	if p.lastCount > 0 && p.isPerItemConnector(start-1) && start-1 == p.skipText(p.lastCountEnd, ".", "(") {
		return p.lastCount, start - 1 // "6 bottles of 1 l"
	}

	multiplier, first = p.parseFactors(start)
	if multiplier > 0 {
		return multiplier, first
	}

	multiplier, first = p.parseUnknownContainers(start)
	if multiplier > 0 {
		return multiplier, first
	}

	// "10 3g teabags", "12 - 12 oz cans", "6 à 330 ml"
	first = start - 1
	if text := p.tokens.Text(first); text == "-" || text == "a" {
		first--
	}

	nounIndex := p.findCountedNoun(end)
	precedesContainers := p.hasClass(nounIndex, classContainer|classBag|classTeaBag|ClassSachet|classPod|ClassBar) &&
		strings.HasSuffix(p.tokens.Text(nounIndex), "s")

	// In "Whey 80 2 kg Cookies", the noun begins a flavor.
	if measurement, _ := p.parseMeasurement(start); p.hasClass(nounIndex, ClassBar) && measurement.Amount >= minTubGrams {
		precedesContainers = false
	}

	multiplier = p.parseUnconsumedInteger(first)
	if multiplier > 0 && (precedesContainers || p.tokens.Text(start-1) == "a") {
		return multiplier, first
	}

	return 0, start
}

// parseFactors parses "2 x", "2 x 6 x", "2x(4 x" and "(6+2) x" before end. It returns their product and their first index.
func (p *Parser) parseFactors(end int) (product, first int) {
	first = end

	for product < maxCount {
		signIndex := first - 1
		if p.tokens.Text(signIndex) == "(" {
			signIndex--
		}

		if !p.isMultiplicationSign(signIndex) {
			break
		}

		factor, factorStart := p.parseSumBackward(signIndex - 1)
		if factor == 0 {
			break
		}

		product = max(product, 1) * factor
		first = factorStart
	}

	return product, first
}

// parseSumBackward parses "6", "6+2", "6+2 free" or "(6+2)" that ends at index last. It returns the value and the first index.
func (p *Parser) parseSumBackward(last int) (sum, first int) {
	if p.hasClass(last, classFree) && p.tokens.Text(last-2) == "+" && p.tokens[last-2].IsAdjacent {
		last--
	}

	isParenthesized := p.tokens.Text(last) == ")"
	if isParenthesized {
		last--
	}

	sum = p.parseUnconsumedInteger(last)
	first = last

	// With spaces and without parentheses, the plus joins two products: "Whey 80 + 2 x 60 g".
	isAttached := p.tokens.At(last).IsAdjacent && p.tokens.At(last-1).IsAdjacent
	if addend := p.parseUnconsumedInteger(last - 2); sum > 0 && addend > 0 && p.tokens.Text(last-1) == "+" && (isAttached || isParenthesized) {
		sum = sum + addend
		first = last - 2
	}

	if !isParenthesized {
		return sum, first
	}

	if p.tokens.Text(first-1) != "(" {
		return 0, 0
	}

	return sum, first - 1
}

// parseUnknownContainers parses a count, any plural noun and a connector before end: "2 barquettes de".
// It returns the count and its index, or zeros.
func (p *Parser) parseUnknownContainers(end int) (count, first int) {
	if !p.isPerItemConnector(end - 1) {
		return 0, 0
	}

	// "mit je"
	if p.hasClass(end-1, classEach) && p.hasClass(end-2, classConnector) {
		end--
	}

	isPlural := false
	for index := end - 2; index >= end-1-maxUnknownNounWords; index-- {
		noun := p.tokens.At(index)
		if noun.Kind != token.Word || p.hasClass(index, classUncounted|ClassPeriod|ClassDose|ClassServings) {
			break
		}

		isPlural = isPlural || canBePlural(noun.Text, p.tokens[end-1].Text)

		count = p.parseUnconsumedInteger(index - 1)
		if isPlural && count > 1 && count <= maxUnknownNounCount && !noun.IsAdjacent {
			return count, index - 1
		}
	}

	return 0, 0
}

// followsUnknownContainers detects "2 trays of" before the count at index. Such a noun may also be "vitamins", and multiply nothing.
func (p *Parser) followsUnknownContainers(index int) bool {
	count, first := p.parseUnknownContainers(index)
	return count > 0 && !p.isMultiplicationSign(index-1) && !isNonContentUnit(p.tokens.Text(first+1))
}

// canBePlural reports whether noun has a plural ending in the language of connector.
func canBePlural(noun, connector string) bool {
	switch connector {
	case "of", "de":
		return strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "ux")
	case "da", "di":
		return strings.HasSuffix(noun, "i") || strings.HasSuffix(noun, "e")
	case "van":
		return strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "en")
	}

	return true // a multiplication sign needs no plural, and a German one may have no ending
}

// isPerItemConnector reports whether the token at index joins a count to the size of one item.
func (p *Parser) isPerItemConnector(index int) bool {
	word := p.tokens.Text(index)
	return p.isMultiplicationSign(index) || p.hasClass(index, classEach) || p.hasClass(index, classConnector) && word != "with" && word != "con"
}

// parseTrailingMultiplier parses the count at start, after a size, as in "250 g x 2".
// It returns the count and the index after it, or zeros.
func (p *Parser) parseTrailingMultiplier(start int) (multiplier, end int) {
	start = p.skipText(start, ")", "(")
	if !p.isMultiplicationSign(start) {
		return 0, 0
	}

	multiplier = p.tokens.At(start + 1).ParseInteger()
	if multiplier == 0 {
		return 0, 0
	}

	end = start + 2

	_, unitEnd := p.parseUnit(end)
	if unitEnd > 0 || isNonContentUnit(p.tokens.Text(end)) || p.hasClass(end, ClassDelivery|ClassPeriod) {
		return 0, 0
	}

	// In "1 g x 90 softgels" the size is a dose, and in "900 g x 30 servings" it may be the total.
	nounIndex := p.findCountedNoun(end)
	if p.hasClass(nounIndex, ClassPill) || nounIndex < 0 && p.hasClass(end, ClassServings) {
		return 0, 0
	}

	return multiplier, max(end, nounIndex+1)
}
