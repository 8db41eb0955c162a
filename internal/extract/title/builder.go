package title

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/textcache"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// builder holds the state of one parse. Its slices are reused; the result gets copies.
type builder struct {
	title        *Title    // the result; a stage may set its own fields
	glossary     *Glossary // may be nil
	brand        string
	tokens       token.List
	kinds        []Kind // by token index; Line means that the token is still free
	spansByStart []Span // by token index; valid only at the first token of a marked span
	spans        []Span

	terms     []term // by token index
	brandKeys textcache.Cache[brandKey]
	nouns     []Noun

	isVariant bool // the text is a variant name

	quantityParser quantity.Parser
	isMarked       []bool // by token index, for quantityParser
}

// parse overwrites result with the parse of text, and returns it.
func (b *builder) parse(result *Title, text, brand string, isVariant bool) *Title {
	*result = Title{
		Tokens:         result.Tokens[:0],
		Spans:          result.Spans[:0],
		Nouns:          result.Nouns[:0],
		ModelNumbers:   result.ModelNumbers[:0],
		Specifications: result.Specifications[:0],
	}

	b.title = result
	b.brand = brand
	b.isVariant = isVariant
	b.tokens = token.Append(b.tokens[:0], text)
	b.resetSpans()

	if b.replaceDefinedWords() {
		b.resetSpans()
	}

	for _, stage := range stages {
		stage(b)
	}

	result.Tokens = append(result.Tokens, b.tokens...)
	result.Spans = append(result.Spans, b.listSpans()...)

	return result
}

// resetSpans looks up the terms of the tokens, and leaves only the brand marked.
func (b *builder) resetSpans() {
	b.terms = appendTerms(b.terms[:0], b.tokens)

	b.kinds = slices.Grow(b.kinds[:0], len(b.tokens))[:len(b.tokens)]
	clear(b.kinds)

	b.spansByStart = slices.Grow(b.spansByStart[:0], len(b.tokens))[:len(b.tokens)]

	markBrand(b)
}

// isFree reports whether start to end is a range of tokens that no stage has marked.
func (b *builder) isFree(start, end int) bool {
	if start < 0 || start >= end || end > len(b.kinds) {
		return false
	}

	return !slices.ContainsFunc(b.kinds[start:end], func(kind Kind) bool { return kind != Line })
}

// mark adds span if all its tokens are free, and does nothing otherwise.
func (b *builder) mark(span Span) {
	if span.Kind == Line || !b.isFree(span.Start, span.End) {
		return
	}

	for index := span.Start; index < span.End; index++ {
		b.kinds[index] = span.Kind
	}

	b.spansByStart[span.Start] = span
}

// listSpans returns the spans in order. Each run of free tokens is a Line span.
func (b *builder) listSpans() []Span {
	b.spans = b.spans[:0]

	for start := 0; start < len(b.kinds); {
		end := start
		for end < len(b.kinds) && b.kinds[end] == Line {
			end++
		}

		if end > start {
			b.spans = append(b.spans, Span{Kind: Line, Start: start, End: end})
		} else {
			b.spans = append(b.spans, b.spansByStart[start])
		}

		start = b.spans[len(b.spans)-1].End
	}

	return b.spans
}
