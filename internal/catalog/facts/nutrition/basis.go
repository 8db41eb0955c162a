package nutrition

import (
	"cmp"
	"math"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxServingGrams = 600
	maxPieceGrams   = 150 // a heavier bag or bar is the package, not a serving
)

// Lookahead limits, in tokens.
const (
	maxBasisTokens         = 18
	maxPercentHeaderTokens = 12
)

// basis is the reference quantity of a value: 100 g, a serving, two scoops.
type basis struct {
	grams           float64    // 0 if it is not stated
	portionClass    tokenClass // serving, scoop or piece, or several as in "serving size: 2 scoops"
	portionCount    float64    // the number of scoops or pieces
	isExplicit      bool       // introduced by "per" or similar, and not only a mention of a serving
	isUnusable      bool       // not an amount of the product as sold: prepared food, body weight
	isPrepared      bool       // the reason why it is unusable: cooked, drained, with milk or dry matter
	isDaily         bool       // a dose for a whole day
	isVolume        bool       // in milliliters, so that only its portion is usable
	isPercentColumn bool       // the header of a column of reference intakes
	isBoundToValue  bool       // applies only to the value before it
	tokenIndex      int
}

func (b *basis) isHundredGrams() bool {
	return b.grams == referenceGrams && !b.isUnusable
}

func (b *basis) totalGrams() float64 {
	return b.grams
}

func (b *basis) gramsPerPortion() float64 {
	return b.grams / b.countPortions()
}

// countPortions returns the number of scoops or pieces, which is 1 if none is stated.
func (b *basis) countPortions() float64 {
	return cmp.Or(b.portionCount, 1)
}

// trySetWeight sets the weight of b, and reports whether weight has a unit of weight or volume.
func (b *basis) trySetWeight(weight amount) bool {
	switch weight.unit {
	case unitGrams:
		b.grams = weight.value
	case unitOunces:
		b.grams = weight.value * model.GramsPerOunce
	case unitMilliliters:
		b.isVolume = true
	default:
		return false
	}

	if weight.isInexact || math.IsNaN(b.grams) {
		b.isUnusable = true
	}

	return true
}

// parseBasis parses the basis at start. It returns the basis and the index after it, or nil and 0.
// If followsNutrient is set, an amount after a colon or outside parentheses is the nutrient's value, not the basis weight.
func (t *classifiedText) parseBasis(start int, followsNutrient bool) (*basis, int) {
	if t.tokens.Text(start) == "%" {
		return t.parsePercentColumn(start)
	}

	if t.hasClass(start-1, classServingCount) && t.hasClass(start, classPer) {
		return nil, 0
	}

	partsStart := t.skipPerPrefix(start)
	isExplicit := partsStart > start

	if isExplicit && t.hasClass(partsStart, classUnusableBasis) {
		return &basis{tokenIndex: start, isExplicit: true, isUnusable: true}, partsStart + 1
	}

	if servings, end := t.parseSeveralServings(start, partsStart); servings != nil {
		return servings, end
	}

	if !isExplicit && !t.canStartImplicitBasis(start) {
		return nil, 0
	}

	result := basis{tokenIndex: start, isExplicit: isExplicit}
	state := basisState{followsNutrient: followsNutrient}
	end := t.parseBasisParts(&result, &state, partsStart)
	result.grams = t.resolveTotalWeight(&result, &state)
	isBareWeight := state.hasWeight && result.portionClass == 0

	if isBareWeight && t.hasContainsMarker(end) {
		result.isExplicit = true
	}

	if !result.isComplete(state.hasWeight) {
		return nil, 0
	}

	end = t.skipAlternativeUnit(&result, end)
	end = t.divideIntoServings(&result, end)

	// Amino acids are stated per 100 g of protein.
	if isBareWeight {
		nutrientIndex := t.findNutrientAfter(end)
		if nutrientIndex > 0 && t.hasClass(nutrientIndex, classProtein) && t.tokens.Text(nutrientIndex+1) != "powder" {
			result.isUnusable = true
			end = nutrientIndex + 1
		}
	}

	isTooHeavy := result.grams > maxServingGrams || result.portionClass&classAnyPortion == classPiece && result.grams > maxPieceGrams
	result.isPrepared = t.isPrepared(end, !result.isExplicit) || t.hasPreparationFootnote(end)
	result.isUnusable = result.isUnusable || isTooHeavy || result.isPrepared

	return new(result), end
}

// parseSeveralServings parses "in two servings", "two servings a day provide" and "2 servings per bar", whose number is at
// countIndex. It returns the basis that begins at start and the index after it, or nil and 0.
func (t *classifiedText) parseSeveralServings(start, countIndex int) (*basis, int) {
	const maxCount = 4

	if !t.hasClass(countIndex+1, classServingCount) {
		return nil, 0
	}

	count, _ := t.parsePortionCount(countIndex)
	end := countIndex + 2
	precedesVerb := t.hasClass(end, classContains) || t.hasClass(end+1, classContains) || t.hasClass(end+2, classContains)

	switch {
	case !(count > 1 && count <= maxCount):
	case t.hasClass(end, classPer) && t.hasClass(end+1, classPiece) && !t.hasClass(end+1, classPack):
		return &basis{tokenIndex: start, portionClass: classServing | classPiece, portionCount: 1 / count}, end + 2
	case precedesVerb || t.hasClass(countIndex-1, classPer|classWithin):
		return &basis{tokenIndex: start, isExplicit: countIndex > start, isUnusable: true, portionCount: count}, end
	}

	return nil, 0
}

// divideIntoServings reduces b to one serving if a count follows it, as in "serving size: 1 cookie = 2 servings".
// It returns the index after that count, or else end.
func (t *classifiedText) divideIntoServings(b *basis, end int) int {
	if b.portionClass&classServing == 0 || t.tokens.Text(end) != "=" || !t.hasClass(end+2, classServingCount) {
		return end
	}

	count, _ := t.parsePortionCount(end + 1)
	if count > 1 {
		b.portionCount = b.countPortions() / count
		b.grams /= count
	}

	return end + 3
}

// skipAlternativeUnit returns the index after the second unit of "100 g / 100 ml" or "100 g (or ml)", or else end.
// It heads the same column, and must not count as another.
func (t *classifiedText) skipAlternativeUnit(b *basis, end int) int {
	const maxSeparatorCount = 3

	if !b.isHundredGrams() {
		return end
	}

	index := end
	for index < end+maxSeparatorCount && (t.tokens.Text(index) == "/" || t.tokens.Text(index) == "(" || t.hasClass(index, classOr)) {
		index++
	}

	if index > end && t.tokens.Text(index) == "100" {
		index++
	}

	if t.unitAt(index) != unitMilliliters {
		return end
	}

	return index + 1
}

// isComplete reports whether the parsed parts are sufficient for a basis.
func (b *basis) isComplete(hasWeight bool) bool {
	if b.portionClass == 0 {
		return hasWeight && b.isExplicit
	}

	return b.portionClass&classServing != 0 || b.isExplicit || hasWeight || b.portionCount != 0
}

// skipPerPrefix returns the index after a "per", a "por cada", the slash of "/100 g" or the "in" of "80 g in 100 g", or else start.
func (t *classifiedText) skipPerPrefix(start int) int {
	followsValue := t.hasClass(start, classWithin) && t.hasClass(start-1, classGrams|classProtein)
	isPerHundred := t.tokens.Text(start+1) == "100" && (followsValue || t.tokens.Text(start) == "/" && !t.isNumber(start-1))
	if !isPerHundred && !t.hasClass(start, classPer) {
		return start
	}

	if t.tokens.Text(start+1) == "cada" {
		return start + 2
	}

	return start + 1
}

// canStartImplicitBasis reports whether the token at index is a number, a portion, or a number word before a portion.
func (t *classifiedText) canStartImplicitBasis(index int) bool {
	if t.isNumber(index) || t.hasClass(index, classAnyPortion) {
		return true
	}

	return t.precedesPortion(index) && t.hasClass(index, classAnyNumberWord)
}

// hasContainsMarker reports whether the weight before end is marked as a basis, as in "100 g contain" or the Turkish "100 g'da".
func (t *classifiedText) hasContainsMarker(end int) bool {
	hasSuffix := t.tokens.Text(end) == "'" && t.tokens.At(end+1).IsAdjacent
	return hasSuffix || t.hasClass(end, classContains) || t.hasClass(end-1, classContains)
}

// parsePercentColumn parses a column header such as "%RI" or "% daily value per serving".
func (t *classifiedText) parsePercentColumn(start int) (*basis, int) {
	isHeader := t.hasClass(start+1, classReferenceIntake) || t.hasClass(start+2, classReferenceIntake) || t.isBreak(start+1)
	if !isHeader || t.isNumber(start-1) {
		return nil, 0
	}

	end := start + 1
	for end < start+maxPercentHeaderTokens && !t.isBreak(end) && !t.hasClass(end, classAnyNutrient) {
		end++
	}

	return &basis{tokenIndex: start, isExplicit: true, isPercentColumn: true}, end
}
