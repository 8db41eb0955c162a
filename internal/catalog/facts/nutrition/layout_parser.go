package nutrition

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxBases limits the work on a text that consists only of bases.
	maxBases = 200

	// Distances in sentences. A header applies to table rows up to maxHeaderDistance after it, and to prose up to
	// maxProseHeaderDistance. Header lines up to maxHeaderLineGap apart form one header.
	maxHeaderDistance      = 12
	maxProseHeaderDistance = 1
	maxHeaderLineGap       = 2

	// maxColumnHeadingTokens is the length of a line that can be the heading of one column.
	maxColumnHeadingTokens = 10
)

// layoutParser finds the rows of a text, and for each row the bases that its values may refer to.
type layoutParser struct {
	classifiedText
	basisResolver
	rows                 []row
	hasSeveralStatements bool

	headerBases         []*basis // the bases of the current header, which may span several lines
	lastLineBases       []*basis // the bases of its last line
	isHeaderStacked     bool     // its last two lines head different columns, so the last alone must not label a row
	isLastLineShort     bool
	isHeaderUsed        bool // a row has followed the header
	isTablePrepared     bool // a line such as "when cooked" precedes the current table
	sentencesSinceMatch int  // the number of sentences since the last header line or row
}

func (p *layoutParser) parseRows() {
	for index := 0; index < len(p.tokens); {
		if p.tokens[index].Text == model.NutritionSeparator {
			p.clearHeader()
			p.hasSeveralStatements = true
		}

		end := p.skipValuesAboveLabels(index)
		if end == 0 {
			end = p.parseTransposedTable(index)
		}

		if end == 0 {
			end = p.parseSentence(index)
		}

		index = end
	}

	p.markRestatedBounds()
	p.removeContradictedRows()
	p.clearColumnsAboveBasisNote()
	p.applySingleBasis()
}

// sentenceState holds what a sentence or line contains besides its rows.
type sentenceState struct {
	bases               []*basis
	headerWeights       []*basis   // weights that are bases if the line is a header
	fallbackWeights     []*basis   // weights that are bases if the sentence has rows and no other basis
	isOffTopic          bool       // it is about other food, or is dietary advice
	classes             tokenClass // of its words outside rows and bases
	isAboutPreparedFood bool       // a word such as "cooked" comes before its first basis
	contrastIndex       int        // of its first word of classContrast
}

// addWord records what the token at index, which has class, says about the sentence.
func (s *sentenceState) addWord(index int, class tokenClass) {
	if class&classContrast != 0 && s.classes&classContrast == 0 {
		s.contrastIndex = index
	}

	if class&classPrepared != 0 && len(s.bases)+len(s.headerWeights) == 0 {
		s.isAboutPreparedFood = true
	}

	s.classes |= class
}

// isComparison reports whether a word such as "while" may set rows, which are those of s, against another food.
// It does not in "each bar has 15 g of protein, while staying low in sugar".
func (s *sentenceState) isComparison(rows []row) bool {
	if s.classes&classContrast == 0 {
		return false
	}

	isAboutProduct := slices.ContainsFunc(s.bases, func(b *basis) bool { return b.portionClass != 0 }) ||
		len(s.bases) == 0 && s.classes&classContains != 0
	followsContrast := func(r row) bool { return r.tokenIndex > s.contrastIndex && r.nutrient != classOtherNutrient }

	return !isAboutProduct || slices.ContainsFunc(rows, followsContrast)
}

// parseSentence parses the sentence or line at start, and returns the index after it.
func (p *layoutParser) parseSentence(start int) int {
	var sentence sentenceState
	firstRowIndex := len(p.rows)

	index := start
	for index < len(p.tokens) && !p.isSentenceEnd(index) {
		if p.isPlainToken(index) {
			index++
			continue
		}

		sentence.isOffTopic = sentence.isOffTopic || p.isOffTopicWord(index)
		sentence.addWord(index, p.classes[index])
		index = p.parseElement(&sentence, index)
	}

	// Beside the word "ingredients", a share may be that of an ingredient.
	isOffTopic := sentence.isOffTopic || sentence.isComparison(p.rows[firstRowIndex:])
	if isOffTopic || sentence.classes&classIngredients != 0 || len(p.rows) > firstRowIndex && p.listsSharesOfWhole(start, index) {
		keptRows := slices.DeleteFunc(p.rows[firstRowIndex:], func(r row) bool {
			return isOffTopic && r.isProse || r.values[0].unit == unitPercent
		})

		p.rows = p.rows[:firstRowIndex+len(keptRows)]
	}

	rows := p.rows[firstRowIndex:]

	bases := p.collectBases(&sentence, index)
	if len(bases) == 0 && len(rows) > 0 {
		bases = sentence.fallbackWeights
	}

	isShortLine := index-start <= maxColumnHeadingTokens

	p.markPartialProtein(rows, index)
	p.applyPreparationLine(&sentence, rows, isShortLine)
	p.assignColumns(rows, p.removeTranslations(bases), isShortLine)

	return index + 1
}

// listsSharesOfWhole reports whether several percentages in tokens[start:end] add up to 100, as those of a blend or of the energy do.
// The nutrients of a food do not, since it also has water and ash.
func (t *classifiedText) listsSharesOfWhole(start, end int) bool {
	const wholePercent = 100

	var sum float64

	for index := start; index < end; index++ {
		if share, _ := t.parseAmount(index); share.unit == unitPercent && share.value < wholePercent {
			sum += share.value
		}
	}

	return math.Abs(sum-wholePercent) < 1
}

// isPlainToken reports whether the token at index can begin no basis, row or weight, which is true of most.
func (p *layoutParser) isPlainToken(index int) bool {
	t := &p.tokens[index]
	return p.classes[index] == 0 && t.Kind != token.Number && t.Text != "/" && t.Text != "%"
}

// isOffTopicWord detects a word of advice, a list of ingredients, added milk as in "with 200 ml milk", and a doubled portion.
func (p *layoutParser) isOffTopicWord(index int) bool {
	isAddedLiquid := p.hasClass(index, classLiquid) && (p.tokens.Text(index-1) == "ml" && !p.isBreak(index+1) || p.isMixedInto(index))
	beginsList := p.hasClass(index, classIngredients) && (!p.isWord(index-1) && !p.isNumber(index-1) || p.tokens.Text(index+1) == ":")

	isDoubledPortion := p.hasClass(index, classDouble) &&
		slices.ContainsFunc([]int{index - 1, index + 1, index + 2}, func(other int) bool { return p.hasClass(other, classServing|classScoop) })

	return isAddedLiquid || beginsList || isDoubledPortion || p.hasClass(index, classOffTopic)
}

// collectBases returns the bases of sentence, which ends at end, including its header weights if it can be a header.
func (p *layoutParser) collectBases(sentence *sentenceState, end int) []*basis {
	continuesHeader := p.sentencesSinceMatch == 0 && !p.isHeaderUsed && len(p.headerBases) > 0

	canBeHeader := continuesHeader || sentence.classes&classHeading != 0 || len(sentence.bases) > 0 ||
		slices.ContainsFunc(sentence.headerWeights, (*basis).isHundredGrams) || p.isWeightLine(end+1) && p.tokens.Text(end+1) == "100"
	if canBeHeader {
		sentence.bases = append(sentence.bases, sentence.headerWeights...)
		slices.SortFunc(sentence.bases, func(a, b *basis) int { return a.tokenIndex - b.tokenIndex })
	}

	// "Typical values (cooked) | per 100 g"
	if sentence.classes&classHeading != 0 && sentence.isAboutPreparedFood {
		for _, b := range sentence.bases {
			b.isUnusable = true
		}
	}

	return sentence.bases
}

// parseElement parses a basis, a row or a weight at start, or skips one token. It returns the index after that.
func (p *layoutParser) parseElement(sentence *sentenceState, start int) int {
	if p.isWord(start) && !p.hasClass(start, classPer|classAnyPortion|classAnyNumberWord|classAnyNutrient) {
		return start + 1
	}

	statedBasis, end := p.parseBasis(start, false)
	if statedBasis != nil {
		if !p.followsPrice(start) {
			sentence.bases = append(sentence.bases, statedBasis)
		}

		return end
	}

	parsedRow, end := p.parseTableOrProseRow(start)
	if end == 0 {
		return p.parseBareWeight(sentence, start)
	}

	p.rows = append(p.rows, parsedRow)

	for _, value := range parsedRow.values {
		if value.basis != nil {
			sentence.bases = append(sentence.bases, value.basis)
		}
	}

	if shareRow, shareEnd := p.parseShareOfServing(parsedRow, end); shareEnd > 0 {
		p.rows = append(p.rows, shareRow)
		return shareEnd
	}

	return end
}

func (p *layoutParser) parseTableOrProseRow(start int) (row, int) {
	if p.hasClass(start, classAnyNutrient) {
		return p.parseRow(start)
	}

	return p.parseProseRow(start)
}

// parseBareWeight adds a weight without "per" to sentence if it may be a basis. It returns the index after the weight,
// or start+1 if there is none.
func (p *layoutParser) parseBareWeight(sentence *sentenceState, start int) int {
	weight, end := p.parseAmount(start)
	if end == 0 || weight.unit == unitOunces || p.tokens.Text(start-1) == "+" {
		return start + 1
	}

	weightBasis := basis{tokenIndex: start, isExplicit: true}

	isWeight := weightBasis.trySetWeight(weight)
	if !isWeight {
		return start + 1
	}

	if p.isPrepared(end, false) || weightBasis.grams > maxServingGrams {
		weightBasis.isUnusable = true
	}

	switch {
	case p.isHeaderWeight(start, end, sentence.classes&classHeading != 0):
		sentence.headerWeights = append(sentence.headerWeights, new(weightBasis))
	case p.isFallbackWeight(start, end):
		sentence.fallbackWeights = append(sentence.fallbackWeights, new(weightBasis))
	}

	return end
}

// isHeaderWeight reports whether the weight in tokens[start:end] can be the header of a column or a list.
func (p *layoutParser) isHeaderWeight(start, end int, hasHeading bool) bool {
	next := p.tokens.Text(end)
	if p.tokens.Text(start) == "100" && (hasHeading || next == ":") {
		return true
	}

	if p.isBreak(start-1) && (p.isBreak(end) || p.tokens.Text(start-1) == "\t" || next == "*" || p.isNumber(end)) {
		return true
	}

	return p.isBreak(end) && (hasHeading || p.unitAt(start-1) == unitGrams) || p.endsFlattenedHeader(start, end)
}

// endsFlattenedHeader detects the second weight of "per 30 g 100 g energy", in a table that has lost its line breaks.
func (p *layoutParser) endsFlattenedHeader(start, end int) bool {
	hasHundredGrams := p.tokens.Text(start) == "100" || p.tokens.Text(start-2) == "100"
	return hasHundredGrams && p.unitAt(start-1) == unitGrams && p.hasClass(end, classAnyNutrient)
}

// isFallbackWeight detects the weight tokens[start:end] in "in 100 g" and "100 g of powder contain".
func (p *layoutParser) isFallbackWeight(start, end int) bool {
	precedesConnector := p.hasClass(end, classConnector)
	followsIn := p.hasClass(start-1, classWithin) && (precedesConnector || !p.isWord(end))
	precedesContains := p.hasClass(end+1, classContains) || precedesConnector && p.hasClass(end+2, classContains)

	return followsIn || precedesContains
}

// assignColumns sets the column candidates of a sentence's rows. If it has no rows, its bases become a header line.
func (p *layoutParser) assignColumns(rows []row, bases []*basis, isShortLine bool) {
	if len(bases) > maxColumns || len(p.statedBases) > maxBases {
		p.clearHeader()
		return
	}

	p.statedBases = append(p.statedBases, bases...)
	unboundBases := slices.DeleteFunc(slices.Clone(bases), func(b *basis) bool { return b.isBoundToValue })

	if len(rows) == 0 {
		p.sentencesSinceMatch++

		if len(unboundBases) > 0 {
			p.extendHeader(unboundBases, isShortLine)
		} else if p.sentencesSinceMatch > maxHeaderDistance {
			p.clearHeader()
		}

		return
	}

	for i := range rows {
		rows[i].columnCandidates = p.selectColumnCandidates(&rows[i], unboundBases, bases)

		if len(unboundBases) == 0 {
			rows[i].headerLine = p.lastLineBases
		}
	}

	if len(unboundBases) > 0 && !rows[0].isProse {
		p.headerBases = unboundBases
		p.lastLineBases = unboundBases
		p.isHeaderStacked = false
	}

	p.isHeaderUsed = true
	p.sentencesSinceMatch = 0
}

func (p *layoutParser) clearHeader() {
	p.headerBases = nil
	p.lastLineBases = nil
}

// extendHeader adds the bases of one line to the header, or starts a new header with them.
func (p *layoutParser) extendHeader(bases []*basis, isShortLine bool) {
	if len(bases) == 1 && bases[0].isPercentColumn {
		if !p.isHeaderUsed && len(p.headerBases) < maxColumns {
			p.headerBases = append(slices.Clip(p.headerBases), bases...)
		}

		return
	}

	if p.isHeaderUsed || p.sentencesSinceMatch > maxHeaderLineGap || len(p.headerBases) > maxColumns {
		p.headerBases = nil
	}

	p.isHeaderStacked = isShortLine && p.isLastLineShort && p.sentencesSinceMatch == 1 && headsOtherColumn(bases, p.headerBases)
	p.isLastLineShort = isShortLine
	p.headerBases = append(slices.Clip(p.headerBases), bases...)
	p.lastLineBases = bases
	p.isHeaderUsed = false
	p.sentencesSinceMatch = 0
}

// selectColumnCandidates returns the possible column lists of r, most likely first.
// The bases of its own sentence take precedence over the header.
func (p *layoutParser) selectColumnCandidates(r *row, unboundBases, sentenceBases []*basis) [][]*basis {
	precedingCount := 0
	for precedingCount < len(unboundBases) && unboundBases[precedingCount].tokenIndex < r.tokenIndex {
		precedingCount++
	}

	precedingBases := unboundBases[:precedingCount]

	switch {
	case precedingCount > 0 && len(r.values) == 1:
		return [][]*basis{{findNearestBasis(precedingBases)}}
	case precedingCount > 0:
		return [][]*basis{precedingBases, filterExplicitBases(precedingBases)}
	case len(unboundBases) > 0:
		return [][]*basis{unboundBases[:1]}
	case len(sentenceBases) > 0 && len(r.values) == 1 && r.values[0].basis == nil:
		return [][]*basis{sentenceBases[len(sentenceBases)-1:]} // "25 g protein and 2 g fat per scoop"
	case r.isProse && p.sentencesSinceMatch > maxProseHeaderDistance:
		return nil
	case p.isHeaderStacked && !r.isProse:
		return [][]*basis{filterExplicitBases(p.headerBases), p.headerBases}
	case len(filterExplicitBases(p.lastLineBases)) > 0:
		return [][]*basis{p.lastLineBases, filterExplicitBases(p.headerBases), p.headerBases}
	}

	return [][]*basis{filterExplicitBases(p.headerBases), p.headerBases, p.lastLineBases}
}

// findNearestBasis returns the last of bases, but skips a bare "serving" that refers to the basis before it.
func findNearestBasis(bases []*basis) *basis {
	for _, b := range slices.Backward(bases) {
		if b.isExplicit || b.grams > 0 || b.portionCount > 0 {
			return b
		}
	}

	return bases[len(bases)-1]
}

func filterExplicitBases(bases []*basis) []*basis {
	return slices.DeleteFunc(slices.Clone(bases), func(b *basis) bool { return !b.isExplicit })
}

// clearColumnsAboveBasisNote handles a "per 100 g" that heads no values. It may be a note on the table above it,
// whose serving size is then not the basis.
func (p *layoutParser) clearColumnsAboveBasisNote() {
	index := slices.IndexFunc(p.statedBases, (*basis).isHundredGrams)
	if index < 0 {
		return
	}

	note := p.statedBases[index]
	if note.isBoundToValue || p.precedesValues(note) {
		return
	}

	for i := range p.rows {
		r := &p.rows[i]
		if !r.isProse && r.tokenIndex < note.tokenIndex && len(filterExplicitBases(slices.Concat(r.columnCandidates...))) == 0 {
			r.columnCandidates = nil
			r.headerLine = nil
		}
	}
}

// precedesValues reports whether a weight or an energy closely follows b, even that of an unknown nutrient.
func (t *classifiedText) precedesValues(b *basis) bool {
	const basisTokenCount = 3 // "per 100 g"

	for index := b.tokenIndex + basisTokenCount; index < b.tokenIndex+maxBasisTokens; index++ {
		if t.isNumber(index) && t.hasClass(index+1, classGrams|classMilligrams|classKilocalories|classKilojoules) {
			return true
		}
	}

	return false
}

// applySingleBasis handles a table whose only basis is stated below it.
func (p *layoutParser) applySingleBasis() {
	if len(p.statedBases) != 1 || p.hasSeveralStatements {
		return
	}

	for i := range p.rows {
		r := &p.rows[i]
		if !r.isProse && r.tokenIndex < p.statedBases[0].tokenIndex {
			r.columnCandidates = append(r.columnCandidates, p.statedBases)
		}
	}
}
