package nutrition

// minTransposedNutrients is the number of nutrient cells that make a line the header of a transposed table.
const minTransposedNutrients = 3

// parseTransposedTable parses a table with a column for each nutrient and a line for each basis.
// It returns the index after the table, or 0 if none begins at start.
func (p *layoutParser) parseTransposedTable(start int) int {
	if !p.hasCells || start > 0 && p.tokens.Text(start-1) != "\n" {
		return 0
	}

	headerCells, end := p.findCellStarts(start)

	nutrientCount := 0
	for _, cell := range headerCells {
		if p.hasClass(cell, classAnyNutrient) {
			nutrientCount++
		}
	}

	if nutrientCount < minTransposedNutrients {
		return 0
	}

	for end < len(p.tokens) {
		cells, lineEnd := p.findCellStarts(end)

		lineBasis := p.takeLineBasis(end, len(cells) > nutrientCount)
		if lineBasis == nil || len(cells) < nutrientCount || len(p.statedBases) > maxBases {
			break
		}

		p.statedBases = append(p.statedBases, lineBasis)
		p.addTransposedLine(headerCells, cells, lineBasis)
		end = lineEnd
	}

	return end
}

// takeLineBasis returns the basis of the table line at start, or nil: a basis in its first cell, a bare weight if that
// cell is a label, or else the single basis above the table, which applies to one line only.
func (p *layoutParser) takeLineBasis(start int, hasLabelCell bool) *basis {
	lineBasis, _ := p.parseBasis(start, false)
	if lineBasis != nil {
		return lineBasis
	}

	weight, _ := p.parseAmount(start)
	if hasLabelCell && weight.unit == unitGrams {
		return &basis{grams: weight.value}
	}

	if len(p.lastLineBases) == 1 {
		lineBasis = p.lastLineBases[0]
		p.lastLineBases = nil
	}

	return lineBasis
}

// addTransposedLine adds a row for each nutrient cell. It aligns the cells from the right,
// because the header may lack the cell above the bases.
func (p *layoutParser) addTransposedLine(headerCells, cells []int, lineBasis *basis) {
	for i := 1; i <= min(len(headerCells), len(cells)); i++ {
		headerCell := headerCells[len(headerCells)-i]

		value, end := p.parseAmount(cells[len(cells)-i])
		if end == 0 || !p.hasClass(headerCell, classAnyNutrient) {
			continue
		}

		value.basis = lineBasis

		if value.unit == unitNone {
			defaults, _ := p.parseNutrientName(headerCell)
			value.unit = defaults.unit
		}

		p.rows = append(p.rows, row{nutrient: p.classes[headerCell] & classAnyNutrient, values: []amount{value}})
	}
}

// findCellStarts returns the index of the first token of each cell in the line at start, and the index after the line.
func (t *classifiedText) findCellStarts(start int) (cellStarts []int, end int) {
	index := start
	for ; index < len(t.tokens) && t.tokens[index].Text != "\n"; index++ {
		if index == start || t.tokens[index-1].Text == "\t" {
			cellStarts = append(cellStarts, index)
		}
	}

	return cellStarts, index + 1
}
