package title

import "github.com/shopwren/shopwren/internal/extract/token"

// markNoise marks punctuation, stop words and marketing phrases.
func markNoise(b *builder) {
	for index, t := range b.tokens {
		switch {
		case t.Kind == token.Symbol:
			b.mark(Span{Kind: Noise, Start: index, End: index + 1})
		case b.terms[index].has(traitNoise):
			b.mark(Span{Kind: Noise, Start: index, End: b.terms[index].end})
		}
	}
}
