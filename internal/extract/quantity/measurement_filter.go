package quantity

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// This file detects the measurements that are not a net content. In each function, the measurement is tokens[start:end].

const (
	// maxDoseGrams is the maximum weight of a nutrient in one serving.
	maxDoseGrams = 50
	// minLoadGrams is the minimum weight that is more likely a load rating than the content of an unknown product.
	minLoadGrams = 27_000
	// maxDoseVolume is the maximum denominator of a concentration, as in "250mg/5ml".
	maxDoseVolume = 10
	// maxClaimGrams is the maximum weight that is a claim about a nutrient if the text has another size.
	maxClaimGrams = 100
	// maxBarProteinGrams is the maximum protein in a bar. In "45 g protein bar", the weight is that of the bar.
	maxBarProteinGrams = 34
	// minMixedDrinkGrams is just below 8 oz.
	minMixedDrinkGrams = 225
	// maxCapitalLMilliliters is the largest volume written with a capital L. A larger one is a trouser length, such as 34L.
	maxCapitalLMilliliters = 25_000
	// maxModelPrefixLength is the maximum length of the letters before the number in a model number such as AF300G.
	maxModelPrefixLength = 4

	// A range with spaces, such as "250 - 500 g", has a round lower bound of at least a fifth of the upper one.
	minRangeRatio = 0.2
	rangeStep     = 25
)

// isAlternative detects "250-500 g", "250/500 g" and "1 or 2 kg", which do not state what size the price is for.
func (p *Parser) isAlternative(start, end int, measurement Size) bool {
	otherIndex := start - 2

	other := p.tokens.At(otherIndex)
	if other.Kind != token.Number || otherIndex < p.consumedTokenCount || p.isPartOfName(otherIndex) {
		return false
	}

	connector := p.tokens.At(start - 1)
	if connector.Text == "-" && p.hasClass(p.findCountedNoun(end), classContainer|classBag) {
		return false // "6-12 oz cans"
	}

	if connector.Text != "-" && connector.Text != "/" && connector.Text != "," {
		return p.hasClass(start-1, classRange)
	}

	ratio := other.ParseDecimal() * measurement.definition.factor / measurement.Amount

	hasNoSpaces := connector.IsAdjacent && p.tokens[start].IsAdjacent
	if hasNoSpaces && (ratio < 1 || connector.Text == "/") {
		return true
	}

	return minRangeRatio <= ratio && ratio < 1 && other.ParseInteger()%rangeStep == 0
}

// isAfterStrengthMultiplier detects "Cover 2X 12 oz", in which 2X may be a count or part of the name.
func (p *Parser) isAfterStrengthMultiplier(start int) bool {
	sign := p.tokens.At(start - 1)
	isCapitalSuffix := sign.Text == "x" && sign.IsCapitalized && sign.IsAdjacent

	return isCapitalSuffix && !p.tokens[start].IsAdjacent && p.tokens.At(start-3).Kind == token.Word
}

// isModelNumber detects names that look like measurements: AF300G, XR-200G, or the trouser length 34L.
func (p *Parser) isModelNumber(start, end int, measurement Size) bool {
	number := p.tokens[start]
	previous := p.tokens.At(start - 1)

	next := p.tokens.At(end)
	if next.IsAdjacent && next.Kind == token.Number && p.tokens.Text(end-1) != "." {
		return true
	}

	unit := p.tokens.At(start + 1)
	hasPrefix := number.IsAdjacent && previous.Kind == token.Word && previous.Text != "x" && len(previous.Text) <= maxModelPrefixLength

	switch {
	case hasPrefix:
		return !p.hasClass(start-1, ClassBox|ClassDry|ClassTea)
	case len(unit.Text) != 1 || unit.Text == "x": // the remaining cases have a one-letter unit
		return false
	case !unit.IsAdjacent && p.isAttachedHyphen(start+2) && p.tokens.At(start+3).IsAdjacent:
		return true // "1000 L-Carnitine"
	case !unit.IsCapitalized:
		return false
	case unit.Text == "l":
		return measurement.Amount > maxCapitalLMilliliters
	}

	prefix := p.tokens.Text(start - 2)
	isShortPrefix := len(prefix) <= 2 && prefix != "."

	return unit.IsAdjacent && number.IsAdjacent && previous.Text == "-" && previous.IsAdjacent && isShortPrefix
}

// resemblesModelNumber detects the network "5G" and the memory size "64G", which are weights only of a consumable.
func (p *Parser) resemblesModelNumber(start int, measurement Size) bool {
	unit := p.tokens.At(start + 1)
	value := int(measurement.Amount)
	isPowerOfTwo := value&(value-1) == 0

	return unit.Text == "g" && unit.IsCapitalized && unit.IsAdjacent && (value <= maxNetworkGeneration || isPowerOfTwo)
}

// isNonContentMeasurement detects implausible amounts, limits, labeled capacities, rates and doses.
func (p *Parser) isNonContentMeasurement(start, end int, measurement Size) bool {
	isPlausible := measurement.Amount > 0 && measurement.Amount <= maxSizeAmount // false for NaN
	if !isPlausible || p.isYear(start) || p.isLimit(start, end) || p.isPartOfRate(start, end, measurement) {
		return true
	}

	// In "8 oz sticks", it is the water that one stick is mixed with.
	if measurement.definition == ounce && measurement.Amount >= minMixedDrinkGrams && p.hasClass(end, ClassSachet) {
		return true
	}

	if measurement.Unit != model.UnitGram || measurement.Amount > maxDoseGrams {
		return false
	}

	isBarWeight := measurement.Amount > maxBarProteinGrams && p.hasClass(end+1, ClassBar)
	isServing := p.isMultiplicationSign(end) && p.getIntegerValue(end+1) > 1 && p.findServingsNounEnd(end+2) > 0 // "6 g x 20 servings"

	return isServing || !isBarWeight && p.isDose(start, end)
}

// isYear detects the Bulgarian "2025 г.", whose abbreviation for "year" is also that for grams.
func (p *Parser) isYear(start int) bool {
	const minYear, maxYear = 1950, 2039

	year := p.getIntegerValue(start)

	return minYear <= year && year <= maxYear && year%100 != 0 && slices.Contains(loadVocabulary().yearUnits, p.tokens.Text(start+1))
}

// isLimit detects "up to 5 kg", "capacity: 2 l" and "240 g drained".
func (p *Parser) isLimit(start, end int) bool {
	const minUnambiguousLength = len("load") + 1

	isCapacity := func(index int) bool {
		return p.hasClass(index, ClassCapacity) && len(p.tokens[index].Text) >= minUnambiguousLength
	}

	if isCapacity(start-1) || isCapacity(end) || p.hasClass(start-2, ClassCapacity) && p.tokens.Text(start-1) == ":" {
		return true
	}

	// "Pro", "Max" and "Pour Over" are more likely part of a product name.
	word := p.tokens.Text(start - 1)

	return p.hasClass(start-1, classLimit) && word != "pro" && word != "max" && p.tokens.Text(start-2) != "pour"
}

// isTypicalOfHardware detects a container in quarts or gallons and a heavy weight in pounds, which are mostly capacities and loads.
func (p *Parser) isTypicalOfHardware(measurement Size) bool {
	if measurement.Unit == model.UnitGram {
		return measurement.definition == pound && measurement.Amount >= minLoadGrams
	}

	return measurement.definition.isImperial && measurement.definition.factor >= model.MillilitersPerQuart && p.statement.Class.HasAny(ClassBox|ClassCapacity)
}

// isNextToCapacity detects "load" and "tank", which may also end the name of a consumable.
func (p *Parser) isNextToCapacity(start, end int) bool {
	return p.hasClass(start-1, ClassCapacity) || p.hasClass(end, ClassCapacity)
}

// isPartOfRate detects "3,96 € / 100 g", "pro 100 g", "80 g/m2" and "250mg/5ml".
func (p *Parser) isPartOfRate(start, end int, measurement Size) bool {
	if p.tokens.Text(end) == "/" && p.tokens[end].IsAdjacent && isRateUnit(p.tokens.Text(end+1)) {
		return true
	}

	previous := p.tokens.At(start - 1)
	if previous.Text != "/" {
		return previous.Text == "pro" && !previous.IsCapitalized
	}

	numeratorUnit := p.tokens.Text(start - 2)
	isUnitPrice := isCurrencySymbol(numeratorUnit) || isCurrencySymbol(p.tokens.Text(start-3))
	isConcentration := isDoseUnit(numeratorUnit) && p.tokens[start].IsAdjacent && measurement.Amount <= maxDoseVolume

	return isUnitPrice || isConcentration
}

// isDose detects a nutrient or a serving next to the measurement: "20 g of protein", "5 g per serving", "protein: 20 g".
func (p *Parser) isDose(start, end int) bool {
	if p.tokens.Text(end) == "of" && p.hasClass(end+1, ClassProtein) || start == 0 && p.beginsProteinClaim(start, end) {
		return true
	}

	next := end
	if p.hasClass(next, classConnector) || p.tokens.Text(next) == "d" && p.tokens.Text(next+1) == "'" {
		next++
	}

	switch p.tokens.Text(next) {
	case "'", "whey", "plant", "net", "added", "vegan", "total":
		next++
	case "high":
		return p.hasClass(next+1, ClassProtein) && p.tokens[start].ParseDecimal() <= maxBarProteinGrams
	}

	// "Dose" after a weight is the German word for a can.
	precedesDoseWord := p.hasClass(next, ClassNutrient) ||
		p.hasClass(next, ClassDose|ClassServings) && !p.hasClass(next, ClassBox) ||
		p.hasClass(next, classRate) && p.hasClass(next+1, ClassDose)

	followsDoseWord := p.hasClass(start-1, ClassDose) && !p.hasClass(start-1, ClassBox) ||
		p.tokens.Text(start-1) == ":" && p.hasClass(start-2, ClassNutrient|ClassDose) ||
		p.hasClass(start-2, ClassDose) && p.hasClass(start-1, classNamePrefix|classConnector)

	return precedesDoseWord || followsDoseWord
}

// beginsProteinClaim detects the adjectives between a weight and its protein, as in "25 g grass fed protein".
func (p *Parser) beginsProteinClaim(start, end int) bool {
	const maxAdjectiveCount = 3

	for index := end; index <= end+maxAdjectiveCount && p.tokens.At(index).Kind == token.Word; index++ {
		if p.hasClass(index, ClassBox|classAnyCountable) {
			return false
		}

		if p.hasClass(index, ClassProtein) && p.hasClass(index, ClassNutrient) {
			return !p.hasClass(index+1, ClassBar) || p.tokens[start].ParseDecimal() <= maxBarProteinGrams
		}
	}

	return false
}

func isCurrencySymbol(text string) bool {
	switch text {
	case "€", "$", "£", "₺", "₹", "eur", "tl", "rs", "chf":
		return true
	}

	return false
}
