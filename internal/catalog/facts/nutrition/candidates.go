package nutrition

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// confidenceLevel ranks the forms in which a value can be stated. For each nutrient, only the highest level counts.
type confidenceLevel int

const (
	confidenceImpossible confidenceLevel = iota + 1 // more than 100 g, such as a package weight after the word "protein"
	confidencePercentage                            // "80% protein"
	confidenceProsePerServing
	confidenceProsePer100Grams
	confidenceRowPerServing
	confidenceRowPer100Grams
)

const (
	// minProsePercent is the minimum percentage in prose. A lower one is the share of an ingredient, as in a shampoo.
	minProsePercent = 10

	// roundingMarginGrams is the rounding error of a weight on a label, multiplied by referenceGrams.
	roundingMarginGrams = 0.6 * referenceGrams
	// energyMarginFactor scales that margin to kilocalories.
	energyMarginFactor = 10

	// columnTolerance is the relative difference within which two columns of a row agree.
	columnTolerance = 0.1
	// energyPairTolerance is the relative difference within which two numbers are one energy in kJ and kcal.
	energyPairTolerance = 0.05
)

// valueCandidate is one statement of a nutrient, normalized to 100 g.
type valueCandidate struct {
	value          float64
	confidence     confidenceLevel
	roundingMargin float64 // the error in value if the label rounds to whole numbers, which some do in spite of their decimals
	roundingError  float64 // the error in value from rounding to the digits that the label states
	basisGrams     float64
	isConverted    bool // from kilojoules
}

func (c valueCandidate) isConsistentWith(other valueCandidate, tolerance float64) bool {
	larger := max(c.value, other.value)
	smaller := min(c.value, other.value)

	return larger-smaller <= tolerance*larger+c.roundingMargin+other.roundingMargin
}

// buildCandidates returns the candidates that r states.
func (p *layoutParser) buildCandidates(r row) []valueCandidate {
	values := r.values
	isConverted := false

	if r.isEnergy() {
		values, isConverted = convertToKilocalories(values)
	} else if len(values) == 1 && values[0].unit == unitPercent {
		return p.buildPercentageCandidates(values[0], r.isProse)
	}

	var candidates []valueCandidate
	for _, value := range p.assignRowBases(r, values) {
		basisGrams := p.resolveGrams(value.basis)
		hasValidUnit := value.unit == unitGrams || value.unit == unitKilocalories || value.unit == unitNone

		if basisGrams == 0 || value.isInexact || !hasValidUnit {
			continue
		}

		candidate := newValueCandidate(r, value.value, basisGrams)
		candidate.roundingError = candidate.roundingMargin * value.lastDigitUnit()
		candidate.isConverted = isConverted

		if !r.isEnergy() && candidate.value > referenceGrams && len(values) == 1 {
			candidate.confidence = confidenceImpossible
		}

		candidates = append(candidates, candidate)
	}

	// If the columns contradict each other, both get the highest confidence, so that no value is selected.
	if len(candidates) > 1 && !candidates[0].isConsistentWith(candidates[1], columnTolerance) {
		return []valueCandidate{
			candidates[0],
			{value: candidates[1].value, confidence: confidenceRowPer100Grams, isConverted: isConverted},
			{value: candidates[0].value, confidence: confidenceRowPer100Grams, isConverted: isConverted},
		}
	}

	// A third column is often a serving with milk. One per 100 g is that of another flavor.
	firstCount := min(len(candidates), 2)
	otherFlavors := slices.DeleteFunc(candidates[firstCount:], func(c valueCandidate) bool { return c.basisGrams != referenceGrams })

	return candidates[:firstCount+len(otherFlavors)]
}

func newValueCandidate(r row, value, basisGrams float64) valueCandidate {
	candidate := valueCandidate{
		value:          value * referenceGrams / basisGrams,
		roundingMargin: roundingMarginGrams / basisGrams,
		basisGrams:     basisGrams,
	}

	if r.isEnergy() {
		candidate.roundingMargin *= energyMarginFactor
	}

	switch {
	case r.isProse && basisGrams == referenceGrams:
		candidate.confidence = confidenceProsePer100Grams
	case r.isProse:
		candidate.confidence = confidenceProsePerServing
	case basisGrams == referenceGrams:
		candidate.confidence = confidenceRowPer100Grams
	default:
		candidate.confidence = confidenceRowPerServing
	}

	return candidate
}

// buildPercentageCandidates returns a candidate for a row whose only value is percentage,
// unless it may be the share of an ingredient or of a reference intake.
func (p *layoutParser) buildPercentageCandidates(percentage amount, isProse bool) []valueCandidate {
	isContent := isProse && percentage.value >= minProsePercent || !isProse && !p.hasReferenceIntakes()

	if isContent && !percentage.isInexact && percentage.value < 100 {
		return []valueCandidate{newPercentageCandidate(percentage)}
	}

	return nil
}

func newPercentageCandidate(percentage amount) valueCandidate {
	// nominalPercentStep divides the shares that name a grade of raw material, such as "80%".
	const nominalPercentStep = 5

	candidate := valueCandidate{value: percentage.value, confidence: confidencePercentage, roundingMargin: 1, basisGrams: referenceGrams}
	candidate.roundingError = roundingMarginGrams / referenceGrams * percentage.lastDigitUnit()

	if math.Mod(percentage.value, nominalPercentStep) == 0 {
		candidate.roundingError = nominalPercentStep
	}

	return candidate
}

func (p *layoutParser) hasReferenceIntakes() bool {
	return slices.ContainsFunc(p.statedBases, func(b *basis) bool { return b.isPercentColumn })
}

// assignBases returns the values whose basis is known: their own, or that of their column in the first of
// columnCandidates that has a matching number of columns.
func assignBases(values []amount, columnCandidates [][]*basis) []amount {
	var assigned, unassigned []amount
	for _, value := range values {
		if value.basis != nil {
			assigned = append(assigned, value)
		} else {
			unassigned = append(unassigned, value)
		}
	}

	withoutPercent := slices.DeleteFunc(slices.Clone(unassigned), func(a amount) bool { return a.unit == unitPercent })
	withUnit := slices.DeleteFunc(slices.Clone(withoutPercent), func(a amount) bool { return a.unit == unitNone })

	for _, columns := range columnCandidates {
		weightColumns := slices.DeleteFunc(slices.Clone(columns), func(b *basis) bool { return b.isPercentColumn })
		if len(weightColumns) == 0 {
			continue
		}

		switch {
		case len(withoutPercent) == len(weightColumns):
			return append(pairWithColumns(withoutPercent, weightColumns), assigned...)
		case len(unassigned) == len(columns):
			return append(pairWithColumns(unassigned, columns), assigned...)
		case len(withUnit) == len(weightColumns):
			return append(pairWithColumns(withUnit, weightColumns), assigned...)
		}
	}

	return assigned
}

// pairWithColumns sets the basis of each of values to the column with the same index, and returns values.
func pairWithColumns(values []amount, columns []*basis) []amount {
	for i := range values {
		values[i].basis = columns[i]
	}

	return values
}

// convertToKilocalories returns one value for each column of an energy row: its kilocalories if the row has any,
// and else its converted kilojoules. Percentages are kept.
func convertToKilocalories(values []amount) (kilocalories []amount, isConverted bool) {
	values = slices.Clone(values)

	for i := range values {
		value := &values[i]
		value.value = value.parseGrouped()

		if i == 0 {
			continue
		}

		previous := &values[i-1]
		if previous.unit == unitNone && isWithinTolerance(previous.value, value.value*model.KilojoulesPerKilocalorie, energyPairTolerance) {
			previous.unit = unitKilojoules
			value.unit = unitKilocalories
		}
	}

	keptUnit := unitKilojoules
	if slices.ContainsFunc(values, func(a amount) bool { return a.unit == unitKilocalories }) {
		keptUnit = unitKilocalories
	}

	values = slices.DeleteFunc(values, func(a amount) bool { return a.unit != keptUnit && a.unit != unitPercent })

	for i := range values {
		if values[i].unit == unitKilojoules {
			values[i].value /= model.KilojoulesPerKilocalorie
			values[i].unit = unitKilocalories
		}
	}

	return values, keptUnit == unitKilojoules
}

// isRefinedBy reports whether other states the value of c more exactly: as a share instead of the whole grams of a serving,
// or with decimals. A value on a smaller basis never does, since labels compute it from that per 100 g.
func (c valueCandidate) isRefinedBy(other valueCandidate) bool {
	if other.basisGrams < c.basisGrams || other.roundingError >= c.roundingError || other.confidence <= confidenceImpossible {
		return false
	}

	margin := c.roundingError
	if other.basisGrams != c.basisGrams {
		margin *= 1 + c.value/referenceGrams // the weight of the serving is rounded as well
	}

	return math.Abs(other.value-c.value) <= margin
}

// preferStatedKilocalories drops the candidates that were converted from kilojoules if a table states kilocalories.
func preferStatedKilocalories(candidates []valueCandidate) []valueCandidate {
	if !slices.ContainsFunc(candidates, func(c valueCandidate) bool { return !c.isConverted && c.confidence >= confidenceRowPerServing }) {
		return candidates
	}

	return slices.DeleteFunc(candidates, func(c valueCandidate) bool { return c.isConverted })
}
