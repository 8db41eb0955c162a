package match

import (
	"slices"
	"strconv"
)

// ingredientRatio names the two ingredients of "Zinc & Iron 3:1".
type ingredientRatio struct {
	major, minor string
}

// addIngredientRatio reads the ratio in the tokens from start to end, if it is uneven and follows two joined ingredients.
func (b *nameBuilder) addIngredientRatio(start, end int) {
	const ratioTokenCount = 3

	tokens := b.source.Tokens
	if end-start != ratioTokenCount || !b.isConnector(start-2) {
		return
	}

	first := lookupTerm(tokens.Text(start - 3)).word
	second := lookupTerm(tokens.Text(start - 1)).word

	// A share that is no number counts as 0.
	firstShare, _ := strconv.ParseFloat(tokens.Text(start), 64)
	secondShare, _ := strconv.ParseFloat(tokens.Text(end-1), 64)

	if firstShare > secondShare {
		b.ratio = &ingredientRatio{major: first, minor: second}
	} else if firstShare < secondShare {
		b.ratio = &ingredientRatio{major: second, minor: first}
	}
}

// contradictsRatio reports whether n reverses ratio, which may be nil. A name without a ratio begins with its major ingredient.
func (n *parsedName) contradictsRatio(ratio *ingredientRatio) bool {
	if ratio == nil {
		return false
	}

	if n.ratio != nil {
		return n.ratio.major == ratio.minor && n.ratio.minor == ratio.major
	}

	minorIndex := slices.IndexFunc(n.terms, func(t term) bool { return t.word == ratio.minor })

	return minorIndex >= 0 && slices.ContainsFunc(n.terms[minorIndex:], func(t term) bool { return t.word == ratio.major })
}

func haveOppositeRatios(a, b *parsedName) bool {
	return a.contradictsRatio(b.ratio) || b.contradictsRatio(a.ratio)
}
