package quantity

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
)

const (
	ouncesPerPound = 16
	// mixedNumberLimit is the exclusive upper bound of the integer part in a mixed number such as "1 1/2".
	mixedNumberLimit = 20
)

// parseMeasurement parses a number with its unit at start. It returns the index after them, or 0 if there is none.
func (p *Parser) parseMeasurement(start int) (Size, int) {
	value, unitIndex := p.parseNumber(start)
	if unitIndex == start {
		return Size{}, 0
	}

	number := p.tokens[start]
	isSingleNumber := unitIndex == start+1 && number.Kind == token.Number

	// "12-ounce", "half a kilo"
	if p.isAttachedHyphen(unitIndex) && p.tokens.At(unitIndex+1).IsAdjacent || number.Text == "half" && p.tokens.Text(unitIndex) == "a" {
		unitIndex++
	}

	unit, end := p.parseUnit(unitIndex)
	if end == 0 {
		return Size{}, 0
	}

	// "1.000 g" and "1,000 lb" are a thousand, but "1.000 kg" is one.
	if isSingleNumber && (unit.factor == 1 || unit.isImperial && strings.Contains(number.Text, ",")) {
		value = number.ParseGrouped()
	}

	measurement := newSize(value, unit)

	// French writes "1kg500".
	if p.tokens[unitIndex].Text == "kg" && p.getIntegerValue(start) > 0 && p.isAttachedGrams(unitIndex+1) {
		measurement.Amount += float64(p.getIntegerValue(end))
		end++
	}

	if unit != pound {
		return measurement, end
	}

	// Ounces add to pounds in "1 lb 4 oz", unless they restate them.
	nextUnit, nextEnd := p.parseUnit(end + 1)
	ounceCount := p.tokens.At(end).ParseDecimal()

	if nextUnit == ounce && ounceCount < ouncesPerPound && ounceCount != value*ouncesPerPound {
		measurement.Amount += ounceCount * ounce.factor
		end = nextEnd
	}

	return measurement, end
}

// isAttachedGrams reports whether the token at index is three digits that end a word.
func (p *Parser) isAttachedGrams(index int) bool {
	number := p.tokens.At(index)
	return number.IsAdjacent && len(number.Text) == len("500") && p.getIntegerValue(index) > 0 && p.tokens.At(index+1).Kind != token.Word
}

// parseNumber parses 2, 2.5, 1/2, 1 1/2, 1-1/2, 1½ or "half". It returns the index after it, or start if there is none.
func (p *Parser) parseNumber(start int) (value float64, end int) {
	fraction, end := p.parseFraction(start)
	if end > start {
		return fraction, end
	}

	number := p.tokens[start]
	if number.Kind != token.Number {
		// "one pound", but not "One L-Carnitine"
		if count := p.getIntegerValue(start); count > 0 && p.vocabulary.units.Get(p.tokens.Text(start+1)) == pound {
			return float64(count), start + 1
		}

		return 0, start
	}

	fractionStart := start + 1
	if p.isAttachedHyphen(fractionStart) {
		fractionStart++
	}

	fraction, end = p.parseFraction(fractionStart)
	if end > fractionStart && p.tokens[fractionStart].Kind != token.Word {
		integer := number.ParseInteger()
		if integer > 0 && integer < mixedNumberLimit {
			return number.ParseDecimal() + fraction, end
		}
	}

	return number.ParseDecimal(), start + 1
}

// parseFraction parses a common fraction. It returns the index after it, or start if there is none.
func (p *Parser) parseFraction(start int) (value float64, end int) {
	first := p.tokens.At(start)
	if first.Kind != token.Number {
		if fraction := p.vocabulary.numbers.Get(first.Text); fraction > 0 && fraction < 1 {
			return fraction, start + 1
		}

		return 0, start
	}

	if p.tokens.Text(start+1) != "/" {
		return 0, start
	}

	numerator := first.ParseInteger()
	denominator := p.tokens.At(start + 2).ParseInteger()

	if !isCommonFraction(numerator, denominator) {
		return 0, start
	}

	return float64(numerator) / float64(denominator), start + 3
}

// isCommonFraction accepts the proper fractions in halves, thirds, quarters and eighths that are in lowest terms.
func isCommonFraction(numerator, denominator int) bool {
	if numerator == 0 || numerator >= denominator {
		return false
	}

	switch denominator {
	case 2, 3:
		return true
	case 4, 8:
		return numerator%2 == 1
	}

	return false
}

// parseUnit parses the unit at index. It returns the index after it, or 0 if there is none.
func (p *Parser) parseUnit(index int) (unitDefinition, int) {
	word := p.tokens.Text(index)

	if word == "fl" || word == "fluid" {
		next := index + 1
		if p.tokens.Text(next) == "." {
			next++
		}

		if p.vocabulary.units.Get(p.tokens.Text(next)) == ounce {
			return fluidOunce, p.skipDot(next + 1)
		}
	}

	if unit := p.vocabulary.units.Get(word); unit.isKnown() {
		return unit, p.skipDot(index + 1)
	}

	// In "250gx2", the unit and the x are one token. It is reduced to the x, and is not consumed.
	if name, hasSign := strings.CutSuffix(word, "x"); hasSign && p.tokens.At(index+1).Kind == token.Number {
		if unit := p.vocabulary.units.Get(name); unit.isKnown() {
			p.tokens[index].Text = "x"
			return unit, index
		}
	}

	return unitDefinition{}, 0
}

// skipDot returns the index after the dot of an abbreviation at index, or index if there is none.
func (p *Parser) skipDot(index int) int {
	t := p.tokens.At(index)
	if t.Text == "." && t.IsAdjacent {
		return index + 1
	}

	return index
}
