package nutrition

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/token"
)

// maxTableLineTokens limits the search for the ends of a table's line.
const maxTableLineTokens = 120

// cellPosition locates a token in a line of tab-separated cells.
type cellPosition struct {
	index, cellCount int
}

// locateCell returns the position of the token at index. cellCount is 0 if the line is too long for a table.
func (t *classifiedText) locateCell(index int) cellPosition {
	start := index
	for start > max(index-maxTableLineTokens, 0) && t.tokens[start-1].Text != "\n" {
		start--
	}

	position := cellPosition{cellCount: 1}

	for current := start; current < len(t.tokens) && t.tokens[current].Text != "\n"; current++ {
		if current-start >= maxTableLineTokens {
			return cellPosition{}
		}

		if t.tokens[current].Text != "\t" {
			continue
		}

		position.cellCount++
		if current < index {
			position.index++
		}
	}

	return position
}

// assignRowBases returns those of values, which belong to r, whose basis is known.
func (p *layoutParser) assignRowBases(r row, values []amount) []amount {
	assigned := p.assignByCell(values, r.headerLine)
	if len(assigned) == 0 {
		assigned = assignBases(values, r.columnCandidates)
	}

	return p.removePreparedPortions(assigned)
}

// assignByCell assigns to each value the basis in the header cell above it, so that empty cells and columns without a basis,
// such as reference intakes in grams, shift nothing. It returns nil unless the lines have the same cells.
func (p *layoutParser) assignByCell(values []amount, headerLine []*basis) []amount {
	basisByCell := map[cellPosition]*basis{}

	for _, b := range headerLine {
		position := p.locateCell(b.tokenIndex)
		if position.index == 0 || basisByCell[position] != nil && !b.isPercentColumn {
			return nil
		}

		basisByCell[position] = cmp.Or(basisByCell[position], b)
	}

	var assigned []amount

	for _, value := range values {
		cellBasis := basisByCell[p.locateCell(value.tokenIndex)]
		if cellBasis == nil || value.unit == unitPercent {
			continue
		}

		if value.basis != nil || slices.ContainsFunc(assigned, func(a amount) bool { return a.basis == cellBasis }) {
			return nil
		}

		value.basis = cellBasis
		assigned = append(assigned, value)
	}

	return assigned
}

// removeTranslations removes the second basis of "per 100 g / pour 100 g", which heads the same column as the first.
func (p *layoutParser) removeTranslations(bases []*basis) []*basis {
	if len(bases) > maxRowValues {
		return bases
	}

	return slices.CompactFunc(bases, func(a, b *basis) bool {
		return a.isEquivalentTo(b) && !a.isBoundToValue && p.locateCell(a.tokenIndex) == p.locateCell(b.tokenIndex)
	})
}

// isEquivalentTo reports whether b and other differ only in their position.
func (b *basis) isEquivalentTo(other *basis) bool {
	moved := *b
	moved.tokenIndex = other.tokenIndex

	return moved == *other
}

// headsOtherColumn reports whether line and header have both "per 100 g" and another explicit basis between them.
func headsOtherColumn(line, header []*basis) bool {
	if len(line) != 1 {
		return false
	}

	return slices.ContainsFunc(header, func(b *basis) bool {
		return b.isExplicit && line[0].isExplicit && !b.isPercentColumn && b.isHundredGrams() != line[0].isHundredGrams()
	})
}

// parseRepeatedValue parses the label that follows a cell for screen readers, as in "8 g, per serving 8 g".
// It returns the basis and the index after the repeated value, or nil and 0.
func (t *classifiedText) parseRepeatedValue(value amount, start int) (*basis, int) {
	if t.tokens.Text(start) == "\n" {
		start++
	}

	if !t.hasClass(start, classPer) {
		return nil, 0
	}

	for index := start; index < min(start+maxColumnHeadingTokens, len(t.tokens)); index++ {
		if t.tokens[index].Text != value.digits {
			continue
		}

		label := classifiedText{tokens: t.tokens[:index], classes: t.classes[:index]}

		labelBasis, labelEnd := label.parseBasis(start, false)
		if labelBasis != nil && labelEnd >= index-1 {
			labelBasis.isBoundToValue = true
			_, end := t.parseAmount(index)

			return labelBasis, end
		}
	}

	return nil, 0
}

// parseParenthesizedBasis parses either weight in parentheses of "24 g (30 g); 80 g (100 g)" at start. A single one is a value,
// as in "80 g (24 g)". It returns the basis and the index of the next value, or nil and 0.
func (t *classifiedText) parseParenthesizedBasis(start int) (*basis, int) {
	const basisTokenCount = 4

	grams := t.parseParenthesizedGrams(start)
	if grams == 0 {
		return nil, 0
	}

	end := start + basisTokenCount

	otherGrams := t.findParenthesizedGrams(end, 1)
	if otherGrams == 0 {
		otherGrams = t.findParenthesizedGrams(start-1, -1)
	} else if t.tokens.Text(end) == ";" || t.tokens.Text(end) == "," {
		end++
	}

	if otherGrams == 0 || (grams == referenceGrams) == (otherGrams == referenceGrams) {
		return nil, 0
	}

	return &basis{grams: grams, isExplicit: true, isBoundToValue: true, tokenIndex: start}, end
}

// findParenthesizedGrams returns the nearest weight in parentheses from start on, forward or backward by step, or 0.
// Only the values of the same row may precede it.
func (t *classifiedText) findParenthesizedGrams(start, step int) float64 {
	// maxDistance allows for "; 1660 kJ / 390 kcal" and one pair of parentheses.
	const maxDistance = 10

	for distance := range maxDistance {
		index := start + distance*step
		if t.isBreak(index) || t.isWord(index) && !t.hasClass(index, classAnyUnit) {
			break
		}

		if grams := t.parseParenthesizedGrams(index); grams > 0 {
			return grams
		}
	}

	return 0
}

// parseParenthesizedGrams returns the weight of "(30 g)" at start, or 0.
func (t *classifiedText) parseParenthesizedGrams(start int) float64 {
	if t.tokens.Text(start) != "(" || t.tokens.Text(start+3) != ")" {
		return 0
	}

	weight, _ := t.parseAmount(start + 1)

	return weight.convertToGrams()
}

// currencySymbols are in the form of tokens, so "zl" is "zł".
var currencySymbols = []string{"€", "$", "£", "₺", "eur", "chf", "tl", "zl", "kr"}

// followsPrice reports whether the basis at start is that of a unit price, as in "€2.28 per 100 g".
func (t *classifiedText) followsPrice(start int) bool {
	isCurrency := func(index int) bool { return slices.Contains(currencySymbols, t.tokens.Text(index)) }
	return isCurrency(start-1) && t.isNumber(start-2) || t.isNumber(start-1) && isCurrency(start-2)
}

// skipValuesAboveLabels returns the index after alternating lines such as "24 g", "Protein", "5 g", "BCAA", or 0 if none
// begin at start. Read as rows, each nutrient would get the value of the next, and the first line may also be a basis.
func (t *classifiedText) skipValuesAboveLabels(start int) int {
	const minPairCount = 2

	if !t.isNumber(start) || !t.beginsValuesAboveLabels(start) {
		return 0
	}

	isNumberToken := func(t token.Token) bool { return t.Kind == token.Number }
	end := start
	pairCount := 0

	for t.isNumber(end) && t.hasOnlyValues(end) {
		_, labelStart := t.findCellStarts(end)
		_, labelEnd := t.findCellStarts(labelStart)

		if !t.isWord(labelStart) || slices.ContainsFunc(t.tokens[labelStart:labelEnd-1], isNumberToken) {
			break
		}

		end = labelEnd
		pairCount++
	}

	if pairCount < minPairCount {
		return 0
	}

	return end
}

// beginsValuesAboveLabels reports whether the number at start is a weight above a nutrient, or an energy above its label and a weight.
func (t *classifiedText) beginsValuesAboveLabels(start int) bool {
	if t.tokens.Text(start+1) == "\n" && t.hasClass(start+2, classEnergy) {
		return t.isWeightLine(start + 4)
	}

	return t.isWeightLine(start) && t.tokens.Text(start) != "100" && t.hasClass(start+3, classAnyNutrient&^classEnergy)
}

// isWeightLine reports whether the rest of the line from start on is a weight in grams.
func (t *classifiedText) isWeightLine(start int) bool {
	return t.isNumber(start) && t.unitAt(start+1) == unitGrams && t.tokens.Text(start+2) == "\n"
}
