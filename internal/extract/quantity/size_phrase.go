package quantity

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// unitFirstStep divides the numbers that are accepted after "Gr.", which also abbreviates a German clothing size.
	unitFirstStep = 25
	// maxUnitFirstAmount excludes model numbers such as "LT 200".
	maxUnitFirstAmount = 5000
)

// parseSize parses a measurement at start with its attached counts, and adds it to the statement if it can be the
// net content. It reports whether there is a measurement.
func (p *Parser) parseSize(start int) bool {
	measurement, end := p.parseMeasurement(start)
	if end == 0 {
		return p.parseUnitFirstSize(start)
	}

	if total := p.joinThousands(start, end, measurement); total > 0 {
		measurement.Amount = total
		start--
	}

	switch {
	case p.isAlternative(start, end, measurement), p.isAfterStrengthMultiplier(start):
		p.statement.IsAmbiguous = true
		p.addSpan(SpanAmount, start-2, end)
	case p.mayFollowThousands(start, end, measurement):
		p.statement.IsAmbiguous = true
		p.addSpan(SpanAmount, start, end)
	case p.isModelNumber(start, end, measurement), p.isNonContentMeasurement(start, end, measurement):
		p.parseServingsOfSize(start, end)
		p.consumedTokenCount = max(p.consumedTokenCount, end)

		if p.firstDose.Amount == 0 && p.isDose(start, end) {
			p.firstDose = measurement
		}
	default:
		measurement.needsConsumable = p.resemblesModelNumber(start, measurement) || p.isNextToCapacity(start, end) ||
			p.isTypicalOfHardware(measurement)
		measurement.mayBeDose = measurement.Unit == model.UnitGram && measurement.Amount <= maxClaimGrams && p.isDose(start, end)
		p.addContentSize(start, end, measurement)
	}

	return true
}

// mayFollowThousands detects "2 270 g" in tokens[start:end]. The first digit may be its thousands, or the end of a name.
func (p *Parser) mayFollowThousands(start, end int, measurement Size) bool {
	const groupLength = 3

	isGroup := len(p.tokens[start].Text) == groupLength && !strings.ContainsAny(p.tokens[start].Text, ".,") && measurement.definition.factor == 1
	if !isGroup || len(p.tokens.Text(start-1)) != 1 || p.parseUnconsumedInteger(start-1) == 0 {
		return false
	}

	endsName := p.isAttachedHyphen(start-2) || p.tokens.Text(start-2) == "in" && p.getIntegerValue(start-3) > 0 // "Pro-7", "3 in 1"
	multiplier, _ := p.parseLeadingMultiplier(start, end)

	return multiplier == 0 && !endsName
}

// joinThousands returns the amount of "2 270 g", whose measurement is tokens[start:end], or 0 if the first digit may be a count
// or part of a name. It is neither before a leading zero, or if the total is whole pounds and the rest is no round size.
func (p *Parser) joinThousands(start, end int, measurement Size) float64 {
	const roundSizeStep, poundTolerance = 50, 0.001

	if !p.mayFollowThousands(start, end, measurement) {
		return 0
	}

	total := float64(p.getIntegerValue(start-1))*1000 + measurement.Amount
	pounds := total / model.GramsPerPound
	isWholePounds := measurement.Unit == model.UnitGram && math.Abs(pounds-math.Round(pounds)) <= poundTolerance*pounds

	if p.tokens[start].Text[0] == '0' || isWholePounds && math.Mod(measurement.Amount, roundSizeStep) != 0 {
		return total
	}

	return 0
}

// parseUnitFirstSize parses the Italian word order, "gr. 250" or "kg 1", in which the number is at index.
// It reports whether there is such a size.
func (p *Parser) parseUnitFirstSize(index int) bool {
	unitIndex := index - 1
	if p.tokens.Text(unitIndex) == "." {
		unitIndex--
	}

	name := p.tokens.Text(unitIndex)
	isLast := p.tokens.At(index+1).Kind != token.Word && p.tokens.Text(index+1) != "%" || p.isMultiplicationSign(index+1)

	unit := p.vocabulary.units.Get(name)
	if !unit.isKnown() || unit.isImperial || utf8.RuneCountInString(name) != len("kg") || unitIndex < p.consumedTokenCount || p.tokens[index].IsAdjacent || !isLast {
		return false
	}

	value := p.tokens[index].ParseDecimal()
	if unit.factor == 1 {
		value = p.tokens[index].ParseGrouped()
	}

	isPlausible := value > 0 && value*unit.factor <= maxUnitFirstAmount && math.Mod(value*unit.factor, unitFirstStep) == 0
	if isPlausible {
		p.addContentSize(unitIndex, index+1, newSize(value, unit))
	}

	return isPlausible
}

// addContentSize adds the measurement in tokens[start:end] with its multipliers and its bonus, and consumes them.
func (p *Parser) addContentSize(start, end int, measurement Size) {
	// "500+100 g"
	if p.tokens.Text(start-1) == "+" && p.tokens[start].IsAdjacent && p.tokens[start-1].IsAdjacent {
		if regularAmount := float64(p.parseUnconsumedInteger(start-2)) * measurement.definition.factor; regularAmount > measurement.Amount {
			measurement.Amount += regularAmount
			start -= 2
		}
	}

	multiplier, multiplierStart := p.parseLeadingMultiplier(start, end)
	if multiplier > 0 && p.followsUnknownContainers(multiplierStart) {
		p.statement.IsAmbiguous = true
	}

	measurement.Multiplier = multiplier
	measurement.followsConnector = multiplier > 0 && multiplierStart == start-1 && p.hasClass(start-1, classConnector)
	measurement.followsCount = p.statement.PieceCount > 0
	end = p.addBonus(&measurement, end)
	p.addSpan(SpanPackCount, multiplierStart, start)
	p.addSpan(SpanAmount, start, end)

	if trailingMultiplier, multiplierEnd := p.parseTrailingMultiplier(end); trailingMultiplier > 0 {
		measurement.Multiplier = max(multiplier, 1) * trailingMultiplier
		p.addSpan(SpanPackCount, end, multiplierEnd)
		end = multiplierEnd
	}

	measurement.IsPerPiece = p.hasClass(p.skipText(end, ",", "/"), classEach) || p.hasClass(start-1, classEach) ||
		p.hasClass(end, classRate) && p.hasClass(end+1, classAnyCountable|ClassBox)
	measurement.isTotal = p.hasClass(end, classTotal) || p.hasClass(start-1, classTotal) || p.hasClass(start-2, classTotal)

	p.statement.addSize(measurement)

	if p.hasBundledItem(end) {
		p.statement.IsAmbiguous = true
	}
}

// addBonus adds the "+ 100 g free" at start to measurement, and returns the index after it, or start if there is none.
func (p *Parser) addBonus(measurement *Size, start int) int {
	if p.tokens.Text(start) != "+" || start+1 == len(p.tokens) {
		return start
	}

	bonus, end := p.parseMeasurement(start + 1)
	if end == 0 || bonus.Unit != measurement.Unit || !p.hasClass(end, classFree) || p.tokens.At(end+1).Kind == token.Word {
		return start
	}

	// A bonus of a whole piece is added once, and a smaller one to each piece.
	if bonus.Amount >= measurement.Amount {
		bonus.Amount /= float64(max(measurement.Multiplier, 1))
	}

	measurement.Amount += bonus.Amount

	return end + 1
}

// hasBundledItem detects a second product at index, as in "Whey 1 kg + creatine". A free gift does not count.
func (p *Parser) hasBundledItem(index int) bool {
	if p.tokens.Text(index) == ")" {
		index++
	}

	connector := p.tokens.Text(index)
	if connector != "+" && connector != "&" || p.tokens.At(index+1).Kind == token.None || p.isMaskedAt(index+1) {
		return false
	}

	// "+ 1 free" adds to the product itself.
	if p.getIntegerValue(index+1) > 0 && p.hasClass(index+2, classFree) && p.tokens.At(index+3).Kind != token.Word {
		return true
	}

	return !p.hasClass(index+1, classFree) && !p.hasClass(index+2, classFree) && !p.hasClass(index+3, classFree)
}
