package nutrition

import (
	"maps"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// maxHeadingBytes is the length of the longest line that can head a flavor's table.
const maxHeadingBytes = 80

// section is the text from a heading that names flavors up to the next one.
type section struct {
	flavors []string
	text    string
}

// hasTableHeading reports whether the first line has a word such as "nutrition", which a menu of flavors lacks.
func (s section) hasTableHeading() bool {
	line, _, _ := strings.Cut(s.text, "\n")

	for _, class := range newClassifiedText(line).classes {
		if class&classHeading != 0 {
			return true
		}
	}

	return false
}

// ParseFlavorTables returns the values by flavor of a text whose tables or columns are each below a heading for which
// findFlavors returns flavors, and their number. It omits a flavor whose values are unclear.
func ParseFlavorTables(text string, findFlavors func(line string) []string) (map[string]*model.Nutrition, int) {
	valuesByFlavor := map[string]*model.Nutrition{}
	tableCount := 0
	hasTableHeading := false

	text = text[:min(len(text), maxTextBytes)]

	sections := splitColumns(text, findFlavors)
	if sections == nil {
		sections = splitSections(text, findFlavors)
	}

	for _, part := range sections {
		statement := Parse(part.text)

		isTable := statement.Values != nil && statement.Values.ProteinG != nil && statement.Values.EnergyKcal != nil
		if !isTable && (!statement.IsContradictory || part.flavors == nil) {
			continue
		}

		// A table before the first heading suggests that the flavors are captions below their tables.
		if part.flavors == nil {
			return nil, 0
		}

		tableCount++
		hasTableHeading = part.hasTableHeading()

		for _, flavor := range part.flavors {
			previous, isRepeated := valuesByFlavor[flavor]

			valuesByFlavor[flavor] = statement.Values
			if !isTable || isRepeated && (previous == nil || *previous.ProteinG != *statement.Values.ProteinG) {
				valuesByFlavor[flavor] = nil
			}
		}
	}

	// A single table may follow a menu of flavors, whose last entry is then not its heading.
	if tableCount < 2 && !hasTableHeading {
		return nil, 0
	}

	maps.DeleteFunc(valuesByFlavor, func(_ string, values *model.Nutrition) bool { return values == nil })

	return valuesByFlavor, tableCount
}

// splitSections returns the sections of text. The first, which precedes all headings, has no flavors.
func splitSections(text string, findFlavors func(line string) []string) []section {
	var (
		sections      []section
		flavors       []string
		start, offset int
	)

	for line := range strings.Lines(text) {
		if lineFlavors := findHeadingFlavors(line, findFlavors); len(lineFlavors) > 0 {
			sections = append(sections, section{flavors: flavors, text: text[start:offset]})
			flavors = lineFlavors
			start = offset
		}

		offset += len(line)
	}

	return append(sections, section{flavors: flavors, text: text[start:]})
}

// splitColumns returns a section for each column of the first table that has a flavor above each, or nil if there is none.
// Each section repeats the line above the table and the first column, where the basis may be.
func splitColumns(text string, findFlavors func(line string) []string) []section {
	lines := strings.Split(text, "\n")

	for start, line := range lines {
		sections := findColumnFlavors(line, findFlavors)
		if sections == nil {
			continue
		}

		end := start
		for end < len(lines) && strings.Count(lines[end], "\t") == len(sections) {
			end++
		}

		for i := range sections {
			sections[i].text = extractColumn(lines[start:end], i+1)
			if start > 0 {
				sections[i].text = lines[start-1] + "\n" + sections[i].text
			}
		}

		return sections
	}

	return nil
}

// findColumnFlavors returns a section without text for each cell of line after the first, or nil unless several all name flavors.
func findColumnFlavors(line string, findFlavors func(line string) []string) []section {
	if columnCount := strings.Count(line, "\t"); columnCount < 2 || columnCount > maxColumns {
		return nil
	}

	var sections []section

	for _, cell := range strings.Split(line, "\t")[1:] {
		flavors := findHeadingFlavors(cell, findFlavors)
		if len(flavors) == 0 {
			return nil
		}

		sections = append(sections, section{flavors: flavors})
	}

	return sections
}

// extractColumn returns the table that consists of the first cell and the cell at columnIndex of each of lines.
func extractColumn(lines []string, columnIndex int) string {
	var table strings.Builder

	for _, line := range lines {
		cells := strings.Split(line, "\t")
		table.WriteString(cells[0] + "\t" + cells[columnIndex] + "\n")
	}

	return table.String()
}

// findHeadingFlavors returns the flavors of line, unless it is a table row, a list of ingredients or too long for a heading.
func findHeadingFlavors(line string, findFlavors func(line string) []string) []string {
	if len(line) > maxHeadingBytes {
		return nil
	}

	var words []string

	text := newClassifiedText(line)
	for index, class := range text.classes {
		isRow := class&classAnyNutrient != 0 && text.hasOwnValue(index)
		if isRow || class&(classOffTopic|classContrast|classIngredients) != 0 {
			return nil
		}

		// In "Nutrition Chocolate per 100 g", only one word is part of the flavor.
		if class&(classHeading|classPer|classGrams) == 0 && !text.isNumber(index) && !text.isBreak(index) {
			words = append(words, text.tokens[index].Text)
		}
	}

	return findFlavors(strings.Join(words, " "))
}
