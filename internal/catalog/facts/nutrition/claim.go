package nutrition

import (
	"slices"
	"strings"
)

// The weights that a claim without a basis can state for one serving or piece.
const (
	minClaimGrams = 5
	maxClaimGrams = 60
)

// resolveProteinClaim returns the protein that all prose agrees on, if none of it has a basis.
// It returns 0 if the text mentions 100 g anywhere, since that may be the basis in words that are not understood.
func (p *layoutParser) resolveProteinClaim(proteinRows []row) float64 {
	var claim consensus

	for _, r := range proteinRows {
		if r.isProse && r.values[0].unit == unitPercent {
			continue
		}

		grams := r.values[0].convertToGrams()
		if !r.isProse || r.values[0].basis != nil || grams == 0 || p.refersToSeveralPortions(r) {
			return 0
		}

		claim.add(grams, false)
	}

	grams := claim.getGrams()
	if grams < minClaimGrams || grams > maxClaimGrams || p.mentionsHundredGrams() {
		return 0
	}

	return grams
}

// refersToSeveralPortions reports whether r has a basis such as "two scoops", which may or may not be a serving.
func (p *layoutParser) refersToSeveralPortions(r row) bool {
	values := p.assignRowBases(r, slices.Clone(r.values))
	return slices.ContainsFunc(values, func(value amount) bool { return value.basis.portionCount > 1 })
}

func (t *classifiedText) mentionsHundredGrams() bool {
	for index := range t.tokens {
		if t.tokens[index].Text == "100" && t.hasClass(index+1, classGrams|classMilliliters) {
			return true
		}
	}

	return false
}

// findDirectionGrams returns the weight in "mix 30 g with water" or "mix 30 g of powder", or 0 if there is none or they differ.
func (t *classifiedText) findDirectionGrams() float64 {
	var direction consensus

	for index, class := range t.classes {
		if class&classAdvice == 0 {
			continue
		}

		weight, end := t.parseAmount(index + 1)
		isOfProduct := t.hasClass(end, classWith|classWithin|classProductNoun) || t.hasClass(end, classConnector) && t.hasClass(end+1, classProductNoun)

		if weight.unit == unitGrams && isOfProduct {
			direction.add(weight.convertToGrams(), false)
		}
	}

	return direction.getGrams()
}

// ParseTitleProtein returns the protein that a title states with a basis, or else as a claim without one.
func ParseTitleProtein(title string) (content Content, claimGrams float64) {
	if !canContainWeight(title) {
		return Content{}, 0
	}

	parser := parseLayout(newClassifiedText(title))

	var claim consensus

	for _, r := range parser.selectRows(classProtein) {
		switch {
		case !r.isProse || r.isWeak: // in a title, such a weight is that of the pack
		case r.values[0].basis != nil:
			return parser.resolveContent([]row{r}), 0
		default:
			claim.add(r.values[0].convertToGrams(), false)
		}
	}

	if grams := claim.getGrams(); grams >= minClaimGrams && grams <= maxClaimGrams {
		return Content{}, grams
	}

	return Content{}, 0
}

// ParseTitleProteinShare returns the share in a title such as "32% Protein Bar" or "Whey - 80% Protein", as Protein.Per100Grams.
// Before any other word, it may be the share of an ingredient: "80% Protein Concentrate".
func ParseTitleProteinShare(title string) Statement {
	// maxPercent excludes "100% Protein", which states that there is no other ingredient.
	const maxPercent = 92

	if !strings.Contains(title, "%") {
		return Statement{}
	}

	text := newClassifiedText(title)

	var (
		share      consensus
		percentage amount
	)

	for index := range text.tokens {
		value, end := text.parseAmount(index)
		if end == 0 || value.unit != unitPercent || value.isInexact || !text.hasClass(end, classProtein) {
			continue
		}

		if !text.isWord(end+1) || text.hasClass(end+1, classBar) {
			share.add(value.value, false)
			percentage = value
		}
	}

	if percent := share.getGrams(); percent < minProsePercent || percent > maxPercent {
		return Statement{}
	}

	return Statement{Protein: Content{Per100Grams: percentage.value}, proteinShare: newPercentageCandidate(percentage)}
}
