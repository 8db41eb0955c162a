package nutrition

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
)

const (
	// averageTokenBytes estimates the number of tokens in a text.
	averageTokenBytes    = 4
	maxAbbreviationBytes = 5
)

// classifiedText holds the tokens of a text with their classes.
type classifiedText struct {
	tokens   token.List
	classes  []tokenClass // by token index
	hasCells bool         // the text has a tab
}

func newClassifiedText(text string) classifiedText {
	var result classifiedText
	result.reset(text)

	return result
}

// reset classifies text, and reuses the memory of t.
func (t *classifiedText) reset(text string) {
	tokens := token.Append(slices.Grow(t.tokens[:0], len(text)/averageTokenBytes), text)
	classes := slices.Grow(t.classes[:0], len(tokens))
	vocabulary := loadVocabulary()

	for index := range tokens {
		var class tokenClass
		if tokens[index].Kind != token.Number {
			class = vocabulary.Get(tokens[index].Text)
		}

		if class&classServingAfterPer != 0 && index > 0 && classes[index-1]&classPer != 0 {
			class |= classServing | classPiece
		}

		classes = append(classes, class)
	}

	*t = classifiedText{tokens: tokens, classes: classes, hasCells: strings.Contains(text, "\t")}
}

// hasClass reports whether the token at index has any class in mask. It is false if index is out of range.
func (t *classifiedText) hasClass(index int, mask tokenClass) bool {
	return index >= 0 && index < len(t.classes) && t.classes[index]&mask != 0
}

func (t *classifiedText) isNumber(index int) bool {
	return t.tokens.At(index).Kind == token.Number
}

func (t *classifiedText) isWord(index int) bool {
	return t.tokens.At(index).Kind == token.Word
}

// isAttachedHyphen reports whether the token at index is a hyphen without a space before it.
func (t *classifiedText) isAttachedHyphen(index int) bool {
	return t.tokens.Text(index) == "-" && t.tokens[index].IsAdjacent
}

// unitAt returns the unit that the token at index names, or unitNone.
func (t *classifiedText) unitAt(index int) unit {
	return unit(t.findClassOrdinal(index, classAnyUnit))
}

// parseNumberWord returns the value of a word such as "two" at index, or 0.
func (t *classifiedText) parseNumberWord(index int) float64 {
	return float64(t.findClassOrdinal(index, classAnyNumberWord))
}

// findClassOrdinal returns the position, from 1, of the token's class among the consecutive bits of mask, or 0 if it has none.
func (t *classifiedText) findClassOrdinal(index int, mask tokenClass) int {
	if !t.hasClass(index, mask) {
		return 0
	}

	return bits.TrailingZeros64(uint64(t.classes[index]&mask)) - bits.TrailingZeros64(uint64(mask)) + 1
}

// precedesPortion reports whether one of the two tokens after index names a portion.
func (t *classifiedText) precedesPortion(index int) bool {
	return t.hasClass(index+1, classAnyPortion) || t.hasClass(index+2, classAnyPortion)
}

// isBreak reports whether a cell, a line or the text ends at index.
func (t *classifiedText) isBreak(index int) bool {
	text := t.tokens.Text(index)
	return text == "\t" || text == "\n" || text == ""
}

func (t *classifiedText) isSentenceEnd(index int) bool {
	switch t.tokens[index].Text {
	case "\n", "!", "?":
		return true
	case ".":
		// Many abbreviations precede a number, and not all are in the vocabulary.
		precedesAmount := t.isNumber(index+1) && !t.tokens[index+1].IsAdjacent && len(t.tokens.Text(index-1)) > maxAbbreviationBytes

		return !t.hasClass(index-1, classAbbreviation) && (t.tokens.At(index+1).IsCapitalized || precedesAmount)
	}

	return false
}
