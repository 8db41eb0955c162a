// Package title parses a product's title, or a variant's name, into typed spans.
// Facts, categories, matching and the search index all read that one result.
package title

import (
	"iter"

	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// Kind is the role of a span in a title.
type Kind uint8

// The span kinds.
const (
	Line        Kind = iota // words of no other kind, which name the product line
	Brand                   // masked before anything else is read
	ProductType             // a noun that says what a thing is
	Flavor
	Quantity
	Servings
	PackCount
	ModelNumber
	Clause // a gift or an accessory: "+ free shaker", "for iPhone 15"
	Noise  // marketing words, stop words and punctuation
)

// Span is a run of tokens with one role.
type Span struct {
	Kind       Kind
	Start, End int    // token indexes; End is exclusive
	Value      string // the canonical form, for the kinds that have one
}

// Title is a parsed text. It is immutable, so that identical texts can share one.
type Title struct {
	Tokens token.List
	Spans  []Span // in order; they cover all tokens and do not overlap

	Head  Noun   // the noun that decides what the thing is; its Class is 0 if no noun is known
	Nouns []Noun // in order: all known nouns outside the brand and the clauses, including Head

	// Statement is what the Quantity, PackCount and Servings spans state.
	Statement quantity.Statement

	// ModelNumbers also lists those that overlap another span, such as a clause. A Value has only letters and digits.
	ModelNumbers   []Span
	Specifications []Specification

	// SubjectEnd is the index of the first "for", "with" or "+" after a word, or else the number of tokens.
	SubjectEnd int

	// IsBundle is true if the title lists different products, as "Whey 2 kg + Creatine 300 g" and "Whey & Creatine Stack" do.
	IsBundle bool
	// MayBeBundle is true if the title has a word such as "pack" or "stack" and states no count.
	MayBeBundle bool
}

// Product holds the parsed texts of one product.
type Product struct {
	Title    *Title
	Variants []*Title // the variants' names, in the order of model.Product.Variants
}

// SelectSpans returns the spans of one kind, in order.
func (t *Title) SelectSpans(kind Kind) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for _, span := range t.Spans {
			if span.Kind == kind && !yield(span) {
				return
			}
		}
	}
}
