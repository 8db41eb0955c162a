package title

import "github.com/shopwren/shopwren/internal/extract/token"

// ParseBrand returns the folded words of a brand field, and those that remain without suffixes such as "Nutrition"
// or "GmbH". Both are nil if the field holds no brand but a product type or a placeholder.
func (p *Parser) ParseBrand(text string) (words, coreWords []string) {
	if len(text) > maxBrandBytes {
		return nil, nil
	}

	p.builder.tokens = token.Append(p.builder.tokens[:0], text)
	tokens := p.builder.tokens

	coreLength := buildBrandKey(tokens).coreLength
	if coreLength == 0 && isCompound(tokens) {
		coreLength = len(tokens[0].Text)
	}

	if coreLength == 0 {
		return nil, nil
	}

	coreCount := 0
	for index, t := range tokens {
		if isIgnoredInBrand(t) || index == 0 && t.Text == "the" {
			continue
		}

		if coreLength > 0 {
			coreLength -= len(t.Text)
			coreCount++
		}

		words = append(words, token.List{t}.JoinAlphanumerics())
	}

	return words, words[:coreCount]
}

// isCompound reports whether tokens are one word that only ends or begins like a known one, as "Vitaprotein" does.
func isCompound(tokens token.List) bool {
	if len(tokens) != 1 || tokens[0].Kind != token.Word {
		return false
	}

	isWholeWord := false
	loadVocabulary().MatchAt(tokens, 0, func(candidate entry, _ int) {
		isWholeWord = isWholeWord || candidate.specificity >= wholeWordBonus
	})

	return !isWholeWord
}

// IsUnknownWord reports whether the token at index is a word of the product line that begins no phrase of the vocabulary.
func (t *Title) IsUnknownWord(index int) bool {
	if t.Tokens.At(index).Kind != token.Word || lookupTerm(t.Tokens, index).end != 0 {
		return false
	}

	for span := range t.SelectSpans(Line) {
		if span.Start <= index && index < span.End {
			return true
		}
	}

	return false
}

// IsBrandSuffix reports whether the token at index begins a trade word or a legal form, such as "Nutrition" or "GmbH".
func (t *Title) IsBrandSuffix(index int) bool {
	return t.Tokens.At(index).Kind == token.Word && lookupTerm(t.Tokens, index).has(traitBrandSuffix)
}
