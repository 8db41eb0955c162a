package attribute

import (
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/token"
)

const (
	// maxDescriptionBytes bounds the HTML that is read. What follows is usually about the shop or other products.
	maxDescriptionBytes = 16 << 10
	// maxValueTokens bounds the text after a label.
	maxValueTokens = 16
)

// scanDescription returns the labeled statements of a description, such as "Process: washed".
// Prose is not read, because it also speaks of other coffees.
func (p *Parser) scanDescription(description *htmldoc.Fragment) evidence {
	if markup := description.Markup(); len(markup) > maxDescriptionBytes {
		description = htmldoc.NewFragment(markup[:maxDescriptionBytes])
	}

	p.tokens = token.Append(p.tokens[:0], description.ExtractText())

	var found evidence

	for index := 0; index < len(p.tokens); index++ {
		labeledField, start := matchStatementLabel(p.tokens, index)
		if start == 0 {
			continue
		}

		end := findValueEnd(p.tokens, start)

		// The grind in a description is a recommendation.
		if labeledField != grindField {
			found.scanField(labeledField, p.tokens[start:end], true)
		}

		index = end - 1
	}

	return found
}

// matchStatementLabel returns the field whose label and separator begin at index, and the index of its value, or 0.
func matchStatementLabel(tokens token.List, index int) (labeledField field, valueStart int) {
	labeledField, end := loadVocabulary().labels.MatchLongest(tokens, index)
	if end == 0 {
		return noField, 0
	}

	switch tokens.Text(end) {
	case ":":
	case "-", "|", "/", "\t", "\n":
		if tokens.At(index-1).Kind == token.Word {
			return noField, 0 // the end of a phrase: "a medium roast - sweet and round"
		}
	default:
		return noField, 0
	}

	valueStart = end + 1
	for tokens.At(valueStart).Kind == token.Symbol && valueStart-end < maxValueTokens {
		valueStart++
	}

	return labeledField, valueStart
}

// findValueEnd returns the index of the end of the line, of the sentence, or of the next label.
func findValueEnd(tokens token.List, start int) int {
	limit := min(len(tokens), start+maxValueTokens)

	for index := start; index < limit; index++ {
		switch tokens[index].Text {
		case "\n", "\t", "|", ".", ";", "•":
			return index
		case ":":
			return max(start, index-1)
		}
	}

	return limit
}
