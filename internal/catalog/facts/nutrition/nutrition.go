// Package nutrition parses EU nutrition tables, US nutrition panels and prose in the EU languages and Turkish, and
// normalizes their values to 100 g. A value is unknown if the text is ambiguous or contradicts itself.
//
// The parser finds rows, which are a nutrient with its amounts (rows.go), and bases, which are the reference quantities
// such as "per 100 g" (basis.go). It assigns bases to rows by the layout (layout_parser.go), converts each row to
// candidates (candidates.go), and selects the candidates with the highest confidence. Protein and creatine are also
// resolved per serving and per piece (content.go), which needs no weight.
package nutrition

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxTextBytes is the number of bytes parsed of a text. It is many times the size of a long description.
	maxTextBytes = 128 << 10
	// referenceGrams is the weight to which values are normalized.
	referenceGrams  = 100
	minServingGrams = 0.1
	// consensusTolerance is the relative difference within which two statements of a value agree.
	consensusTolerance = 0.02
)

// Statement is what one text states about a product's nutrients.
type Statement struct {
	Values            *model.Nutrition // nil if there are none or they are implausible
	Protein, Creatine Content
	// ProteinClaim is the one weight that prose states without a basis, as in "packed with 20 g of protein", or 0.
	ProteinClaim float64
	// ProteinBound is the number in a claim such as "up to 25 g of protein" or "up to 80% protein", or 0.
	ProteinBound float64
	// PortionGrams is the weight of a serving or else of the amount that the directions name, or 0.
	// It is set with ProteinClaim and Protein.PerServing.
	PortionGrams float64
	// IsFromProse is true if no table states the protein.
	IsFromProse bool
	// IsContradictory is true if the text states values that cannot all be true of one food, as the tables of two flavors do.
	IsContradictory bool

	proteinShare valueCandidate // the source of Values.ProteinG
}

// RefineProtein replaces the protein per 100 g by that of other, if that states the same value more exactly.
func (s *Statement) RefineProtein(other Statement) {
	if !s.proteinShare.isRefinedBy(other.proteinShare) {
		return
	}

	values := *s.Values
	values.ProteinG = other.proteinShare.roundValue()
	s.Values = &values
	s.proteinShare = other.proteinShare
}

// Parse returns the nutrients in text, which is plain text with one line per table row and tabs between cells.
func Parse(text string) Statement {
	text = restoreLineBreaks(text[:min(len(text), maxTextBytes)])
	if !canContainWeight(text) {
		return Statement{}
	}

	return parseUnfiltered(text)
}

// textPool recycles the tokens of descriptions, which take six times the memory of their text.
var textPool = sync.Pool{New: func() any { return new(classifiedText) }}

func parseUnfiltered(text string) Statement {
	classified := textPool.Get().(*classifiedText)
	defer textPool.Put(classified)

	classified.reset(text)
	parser := parseLayout(*classified)

	candidates := map[tokenClass][]valueCandidate{}
	for _, r := range parser.rows {
		if r.nutrient&(classOtherNutrient|classCreatine) == 0 {
			candidates[r.nutrient] = append(candidates[r.nutrient], parser.buildCandidates(r)...)
		}
	}

	protein := selectConsensus(candidates[classProtein])
	values := &model.Nutrition{
		ServingG:      parser.resolveServingSize(candidates[classProtein]),
		ProteinG:      protein.roundValue(),
		FatG:          selectConsensus(candidates[classFat]).roundValue(),
		CarbohydrateG: selectConsensus(candidates[classCarbohydrate]).roundValue(),
		EnergyKcal:    selectConsensus(preferStatedKilocalories(candidates[classEnergy])).roundValue(),
	}

	if values.EnergyKcal != nil && *values.EnergyKcal > maxEnergyKcal {
		values.EnergyKcal = nil // mislabeled kilojoules, or the daily reference intake
	}

	proteinRows := parser.selectRows(classProtein)
	if !IsPlausible(values) || confusesProteinWithServing(proteinRows, values) {
		return Statement{IsContradictory: true}
	}

	statement := Statement{
		Creatine:        parser.resolveCreatine(),
		IsFromProse:     !hasTableRow(proteinRows),
		IsContradictory: values.ProteinG == nil && len(candidates[classProtein]) > 0,
		ProteinBound:    parser.findProteinBound(),
		proteinShare:    protein,
	}

	if !statement.IsContradictory {
		statement.Protein = parser.resolveContent(proteinRows)
		statement.ProteinClaim = parser.resolveProteinClaim(proteinRows)
	}

	if statement.ProteinClaim > 0 || statement.Protein.PerServing > 0 {
		statement.PortionGrams = cmp.Or(parser.resolveServingGrams(), parser.findDirectionGrams())
	}

	if *values != (model.Nutrition{}) {
		statement.Values = values
	}

	return statement
}

// confusesProteinWithServing detects prose such as "a 25 g scoop has 25 g of protein", which no powder does.
func confusesProteinWithServing(proteinRows []row, values *model.Nutrition) bool {
	const maxProsePercent = 98

	if values.ProteinG == nil || hasTableRow(proteinRows) {
		return false
	}

	hasOnlyWeakRows := !slices.ContainsFunc(proteinRows, func(r row) bool { return !r.isWeak })

	return *values.ProteinG > maxProsePercent || hasOnlyWeakRows && *values.ProteinG > maxWeakPer100Grams
}

func hasTableRow(rows []row) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return !r.isProse })
}

func parseLayout(text classifiedText) *layoutParser {
	parser := &layoutParser{classifiedText: text}
	parser.parseRows()
	repairOCRUnits(parser.rows)

	return parser
}

// selectConsensus returns the most exact form of the candidates with the highest confidence.
// It returns the zero value if they disagree, as the tables of two flavors do.
func selectConsensus(candidates []valueCandidate) valueCandidate {
	var best valueCandidate
	hasConflict := false

	for _, candidate := range candidates {
		switch {
		case candidate.confidence > best.confidence:
			best = candidate
			hasConflict = false
		case candidate.confidence == best.confidence && !candidate.isConsistentWith(best, consensusTolerance):
			hasConflict = true
		}
	}

	if hasConflict || math.IsNaN(best.value) {
		return valueCandidate{}
	}

	for _, candidate := range candidates {
		if best.isRefinedBy(candidate) {
			best = candidate
		}
	}

	return best
}

// roundValue returns the value of c with one decimal, or nil for the zero candidate.
func (c valueCandidate) roundValue() *float64 {
	if c.confidence == 0 {
		return nil
	}

	return new(roundToTenth(c.value))
}

// resolveServingSize returns the stated serving size, or else the first basis of a protein value that is not 100 g.
func (p *layoutParser) resolveServingSize(proteinCandidates []valueCandidate) *float64 {
	grams := p.findConsistentWeight(classServing, (*basis).totalGrams)
	for _, candidate := range proteinCandidates {
		if grams == 0 && candidate.basisGrams != referenceGrams {
			grams = candidate.basisGrams
		}
	}

	if grams < minServingGrams {
		return nil
	}

	return new(roundToTenth(grams))
}

func roundToTenth(value float64) float64 {
	return math.Round(value*10) / 10
}

// isWithinTolerance reports whether a and b differ by at most the fraction tolerance of the larger value.
func isWithinTolerance(a, b, tolerance float64) bool {
	return math.Abs(a-b) <= tolerance*max(a, b)
}
