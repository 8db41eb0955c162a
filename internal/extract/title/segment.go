package title

import "github.com/shopwren/shopwren/internal/extract/token"

// IsSeparator reports whether the token at index separates two segments of a title, as "|" or a spaced hyphen does.
func IsSeparator(tokens token.List, index int) bool {
	current := tokens.At(index)
	if current.Kind != token.Symbol {
		return false
	}

	switch current.Text {
	case "|", ",", ";", "(", ")", "[", "]", "•", "·", "\n", "\t":
		return true
	case "-", "/", ":":
		return !current.IsAdjacent || !tokens.At(index+1).IsAdjacent
	}

	return false
}

func containsSeparator(tokens token.List, start, end int) bool {
	for index := start; index < end; index++ {
		if IsSeparator(tokens, index) {
			return true
		}
	}

	return false
}

// startsMass reports whether a mass such as "500 g" begins at index.
func (b *builder) startsMass(index int) bool {
	return b.tokens.At(index).Kind == token.Number && b.getTerm(index+1).has(traitMassUnit)
}

// startsSize reports whether something like "500 ml", "2 x" or "60 capsules" begins at index.
// It only finds where a phrase ends; the quantity grammar reads the size.
func (b *builder) startsSize(index int) bool {
	next := b.getTerm(index + 1)
	return b.tokens.At(index).Kind == token.Number && (next.has(traitMassUnit|traitOtherUnit) || next.class.HasAny(Forms))
}
