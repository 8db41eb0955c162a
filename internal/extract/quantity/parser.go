// Package quantity is the grammar of sizes, counts and servings in shop text: "2 x 250 g", "60 capsules", "30 servings".
// It parses tokens into a [Statement], which holds everything that they state and resolves it to one value.
package quantity

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
)

// SpanKind is what a run of tokens states.
type SpanKind uint8

// The span kinds.
const (
	SpanAmount    SpanKind = iota // a size or a piece count
	SpanPackCount                 // a factor of the amount
	SpanServings
)

// Span is a run of tokens that is part of a statement.
type Span struct {
	Kind       SpanKind
	Start, End int // token indexes; End is exclusive
}

// Parser parses token lists, and reuses its buffers between calls.
// The zero value is ready to use. It is not safe for concurrent use.
type Parser struct {
	vocabulary         *lexicon
	tokens             token.List
	classes            []Class // by token index
	integers           []int   // by token index: the value of an integer or a number word, or 0
	starts             []int   // the indexes of the tokens that can begin a phrase
	isMasked           []bool
	spans              []Span
	consumedTokenCount int // the tokens before this index belong to a phrase that is already parsed
	lastCount          int // the pack or piece count that ends at lastCountEnd
	lastCountEnd       int
	firstDose          Size // the first weight of a nutrient
	statement          Statement
}

// Parse returns the statement in tokens, and its spans, which are valid until the next call.
// isMasked is nil or has an entry for each token. A masked token, such as a brand's, states nothing.
func (p *Parser) Parse(tokens token.List, isMasked []bool) (Statement, []Span) {
	*p = Parser{
		vocabulary: loadVocabulary(),
		tokens:     append(p.tokens[:0], tokens...),
		classes:    slices.Grow(p.classes[:0], len(tokens))[:len(tokens)],
		integers:   slices.Grow(p.integers[:0], len(tokens))[:len(tokens)],
		starts:     p.starts[:0],
		spans:      p.spans[:0],
		isMasked:   isMasked,
	}

	for index := range p.tokens {
		p.classifyToken(index)
	}

	p.classifyProduct()

	for _, index := range p.starts {
		if index >= p.consumedTokenCount && !p.isMaskedAt(index) {
			p.parsePhrase(index)
		}
	}

	return p.statement, p.spans
}

// classifyToken sets the class and the integer value of the token at index, and adds it to p.starts if it can begin a phrase.
func (p *Parser) classifyToken(index int) {
	t := &p.tokens[index]
	if t.Kind == token.Number {
		p.classes[index] = 0
		p.integers[index] = t.ParseInteger()
		p.starts = append(p.starts, index)

		return
	}

	if strings.HasPrefix(t.Text, "x") {
		p.trimAttachedSign(index)
	}

	class := p.vocabulary.classes.Classify(t.Text)
	number := p.vocabulary.numbers.Get(t.Text)

	p.classes[index] = class
	p.integers[index] = int(number)

	if number != 0 || class.HasAny(classPromotion|classDouble) || t.Text == "dozen" {
		p.starts = append(p.starts, index)
	}
}

// trimAttachedSign removes the multiplication sign from the noun at index in "12xSachets", where both are one token.
func (p *Parser) trimAttachedSign(index int) {
	if !p.tokens[index].IsAdjacent || p.tokens.At(index-1).Kind != token.Number {
		return
	}

	noun := p.tokens[index].Text[len("x"):]
	if p.vocabulary.classes.Classify(noun).HasAny(classAnyCountable | ClassBox) {
		p.tokens[index].Text = noun
	}
}

// parsePhrase parses the phrase that begins at index, if there is one.
func (p *Parser) parsePhrase(index int) {
	if p.parsePromotion(index) {
		return
	}

	t := p.tokens[index]
	if t.Kind != token.Number && p.vocabulary.numbers.Get(t.Text) == 0 {
		p.parseCountWord(index)
		return
	}

	if !p.parseSize(index) && !p.parseServings(index) {
		p.parseCount(index)
	}
}

// addSpan records tokens[start:end], without the tokens of earlier spans, and consumes them.
func (p *Parser) addSpan(kind SpanKind, start, end int) {
	if len(p.spans) > 0 {
		start = max(start, p.spans[len(p.spans)-1].End)
	}

	if start < end {
		p.spans = append(p.spans, Span{Kind: kind, Start: start, End: end})
	}

	p.consumedTokenCount = max(p.consumedTokenCount, end)
}

// hasClass reports whether the token at index has any class in mask. It is false if index is out of range.
func (p *Parser) hasClass(index int, mask Class) bool {
	return index >= 0 && index < len(p.classes) && p.classes[index]&mask != 0
}

func (p *Parser) isMaskedAt(index int) bool {
	return index >= 0 && index < len(p.isMasked) && p.isMasked[index]
}

// isAttachedHyphen reports whether the token at index is a hyphen without a space before it.
func (p *Parser) isAttachedHyphen(index int) bool {
	t := p.tokens.At(index)
	return t.Text == "-" && t.IsAdjacent
}

func (p *Parser) isMultiplicationSign(index int) bool {
	text := p.tokens.Text(index)
	return text == "x" || text == "*"
}

// skipText returns the index after the token at index if its text is one of texts, and index otherwise.
func (p *Parser) skipText(index int, texts ...string) int {
	if slices.Contains(texts, p.tokens.Text(index)) {
		return index + 1
	}

	return index
}

// classifyProduct sets the statement's class from the classes of the words.
func (p *Parser) classifyProduct() {
	for index, class := range p.classes {
		if class == 0 || p.isMaskedAt(index) {
			continue
		}

		if class.HasAny(ClassSingle) && p.hasClass(index+1, ClassDose) && !p.hasClass(index+1, ClassBox) {
			class |= ClassSample // "single serving"
		}

		if index+1 < len(p.classes) && p.tokens[index+1].Text != "/" && !p.hasClass(index+1, classAnyCountable|ClassBox) {
			class &^= ClassSingle // "single origin"
		}

		// Only a number makes "cap" or "gum" a pill.
		if !class.HasAny(classSingularNoun) || !class.HasAny(ClassPill) {
			p.statement.Class |= p.classifyPiece(index)
		}

		p.statement.Class |= class &^ ClassAnyPieceType
	}
}

// classifyPiece returns the piece type that the word at index names. For bags and cups it depends on the previous word.
func (p *Parser) classifyPiece(index int) Class {
	previous := p.tokens.Text(index - 1)

	switch {
	case p.tokens[index].Text == "cups" && previous != "k" && p.tokens.Text(index-2) != "k":
		return 0 // only K-Cups are pods
	case !p.hasClass(index, classBag|ClassSachet):
	case p.hasClass(index-1, ClassTea) || previous == "pyramid":
		return classTeaBag
	case previous == "drip" || previous == "pour" || previous == "dip":
		return classPod
	}

	return p.classes[index] & ClassAnyPieceType
}
