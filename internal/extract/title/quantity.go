package title

import (
	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/token"
)

var kindsByQuantitySpan = [...]Kind{quantity.SpanAmount: Quantity, quantity.SpanPackCount: PackCount, quantity.SpanServings: Servings}

// markQuantities marks sizes, counts and servings outside the brand and the clauses, and sets the title's statement.
func markQuantities(b *builder) {
	b.isMarked = b.isMarked[:0]
	for _, kind := range b.kinds {
		b.isMarked = append(b.isMarked, kind != Line)
	}

	for index := range b.tokens {
		if b.beginsNumericBrand(index) {
			b.isMarked[index] = true
			b.isMarked[index+1] = true
		}
	}

	statement, spans := b.quantityParser.Parse(b.tokens, b.isMarked)
	b.title.Statement = statement

	for _, span := range spans {
		b.mark(Span{Kind: kindsByQuantitySpan[span.Kind], Start: span.Start, End: span.End})
	}
}

// beginsNumericBrand detects a brand that reads as a count and is not in the brand field: "4Pack Nutrition", or a leading "4PAK".
func (b *builder) beginsNumericBrand(index int) bool {
	if b.tokens[index].Kind != token.Number {
		return false
	}

	word := b.tokens.At(index + 1)
	if word.Kind != token.Word || !word.IsAdjacent || !word.IsCapitalized {
		return false
	}

	if b.getTerm(index + 2).has(traitBrandSuffix) {
		return quantity.ClassifyWords(b.tokens[index+1 : index+2]).HasAny(quantity.ClassPack)
	}

	return index == 0 && b.terms[1].has(traitBrandSpelling)
}
