package title

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
)

// maxFlavorTokens bounds the name of a flavor. A longer text is a sentence.
const maxFlavorTokens = 12

// flavorRun is a sequence of flavor terms and of the connectors between them.
type flavorRun struct {
	start, end int
	hasFlavor  bool
	isExplicit bool // it has a marker such as "flavor", or says "unflavored"
}

// markFlavors marks the flavors of a title or of a variant's name.
func markFlavors(b *builder) {
	if !b.isVariant && b.title.Head.Class.HasAny(Durable|Cosmetic) {
		return
	}

	for index := 0; index < len(b.tokens); {
		run := b.scanFlavorRun(index)
		index = max(run.end, index+1)

		switch {
		case !run.hasFlavor:
		case b.isVariant:
			index = b.markVariantFlavor(run)
		case run.isExplicit || b.isFlavorOfProduct(run):
			b.markFlavor(run.start, run.end)
		}
	}
}

// scanFlavorRun returns the run that begins at start, which may be empty.
func (b *builder) scanFlavorRun(start int) flavorRun {
	run := flavorRun{start: start, end: start}

	for index := start; index < len(b.tokens) && index-start < maxFlavorTokens; {
		term, end := matchFlavorTerm(b.tokens, index)
		if !b.isAvailableForFlavor(index, end) || b.isSegmentSeparator(index) {
			break
		}

		switch term.role {
		case roleFlavor, roleModifier, roleMarker:
			run.end = end
			run.hasFlavor = run.hasFlavor || term.role == roleFlavor
			run.isExplicit = run.isExplicit || term.role == roleMarker || term.name == Unflavored
		case roleConnector:
			if index == start {
				return run
			}
		default:
			return run
		}

		index = end
	}

	return run
}

// isAvailableForFlavor also accepts the head noun of a variant's name, which is a flavor in "Cookies & Cream".
func (b *builder) isAvailableForFlavor(start, end int) bool {
	return !slices.ContainsFunc(b.kinds[start:end], func(kind Kind) bool {
		return kind != Line && (kind != ProductType || !b.isVariant)
	})
}

// isSegmentSeparator distinguishes the dash of "Whey - Vanilla" from the hyphen of "Lemon-Lime".
func (b *builder) isSegmentSeparator(index int) bool {
	return b.tokens[index].Text == "-" && !b.tokens[index].IsAdjacent
}

// isFlavorOfProduct reports whether run, which has no marker, is a flavor and not what the product is made of.
func (b *builder) isFlavorOfProduct(run flavorRun) bool {
	if b.readFlavorRole(run.end) == roleIngredientNoun || b.readFlavorRole(run.start-1) == roleIngredientPreposition {
		return false
	}

	head := b.title.Head.Class
	if head != 0 {
		return !head.HasAny(Capsule) // "Cranberry capsules"
	}

	// Without a known noun, only a name with a net quantity or servings has a flavor, and only after the name.
	followsName := slices.Contains(b.kinds[max(0, run.start-maxFlavorTokens):run.start], Line)
	endsName := b.tokens.At(run.end).Kind != token.Word
	kinds := b.kinds[:min(len(b.kinds), run.end+maxFlavorTokens)]

	return followsName && endsName && (slices.Contains(kinds, Quantity) || slices.Contains(kinds, Servings))
}

func (b *builder) readFlavorRole(index int) flavorRole {
	if b.tokens.At(index).Kind != token.Word {
		return roleNone
	}

	term, _ := matchFlavorTerm(b.tokens, index)

	return term.role
}

// markVariantFlavor extends run over the unknown words around it, as in "Cosmic Berry", and returns the index after it.
func (b *builder) markVariantFlavor(run flavorRun) int {
	start, end := run.start, run.end

	for end-start < maxFlavorTokens && b.isUnknownWord(start-1) {
		start--
	}

	for end < len(b.tokens) && end-start < maxFlavorTokens {
		if b.isUnknownWord(end) {
			end++
			continue
		}

		nextRun := b.scanFlavorRun(end)
		if nextRun.end == end {
			break
		}

		end = nextRun.end
	}

	if head := b.title.Head; head.Start < end && head.End > start {
		b.unmarkHead()
	}

	b.markFlavor(start, end)

	return end
}

func (b *builder) isUnknownWord(index int) bool {
	if b.tokens.At(index).Kind != token.Word || b.kinds[index] != Line || b.readFlavorRole(index) != roleNone {
		return false
	}

	return !slices.ContainsFunc(b.title.Nouns, func(noun Noun) bool { return noun.Start <= index && index < noun.End })
}

func (b *builder) unmarkHead() {
	// Another span may have kept the head from being marked.
	if head := b.title.Head; b.kinds[head.Start] == ProductType {
		clear(b.kinds[head.Start:head.End])
	}

	b.title.Head = Noun{}
}

func (b *builder) markFlavor(start, end int) {
	b.mark(Span{Kind: Flavor, Start: start, End: end, Value: normalizeFlavor(b.tokens[start:end])})
}

// FindFlavor returns the canonical name of the title's flavor. It returns "" if there is none, or several that differ.
func (t *Title) FindFlavor() string {
	flavor := ""
	for span := range t.SelectSpans(Flavor) {
		if flavor != "" && flavor != span.Value {
			return ""
		}

		flavor = span.Value
	}

	return flavor
}

// ReadAsFlavor returns the canonical name of a text that is known to name a flavor, such as the value of an option
// called "Flavor". Unlike FindFlavor it accepts invented names. Sizes and remarks in parentheses are left out.
func (t *Title) ReadAsFlavor() string {
	var tokens token.List
	for _, span := range t.Spans {
		if len(tokens) > 0 && t.Tokens[span.Start].Text == "(" {
			break
		}

		if span.Kind != Quantity && span.Kind != Servings && span.Kind != PackCount {
			tokens = append(tokens, t.Tokens[span.Start:span.End]...)
		}
	}

	// A number that remains belongs to a dose or a date, which shops also put under such an option.
	hasNumber := slices.ContainsFunc(tokens, func(t token.Token) bool { return t.Kind == token.Number })
	if hasNumber || len(tokens) > maxFlavorTokens {
		return t.FindFlavor()
	}

	return normalizeFlavor(tokens)
}

// normalizeFlavor translates the known terms, drops connectors and markers, and puts the flavors in a fixed order.
func normalizeFlavor(tokens token.List) string {
	var terms, flavors []flavorTerm

	for index := 0; index < len(tokens); {
		term, end := matchFlavorTerm(tokens, index)
		isPossessive := term.name == "s" && tokens[index].IsAdjacent
		isName := tokens[index].Kind == token.Word && term.role != roleConnector && term.role != roleMarker && !isPossessive
		index = end

		if !isName || slices.Contains(terms, term) {
			continue
		}

		terms = append(terms, term)
		if term.role == roleFlavor {
			flavors = append(flavors, term)
		}
	}

	if len(terms) == 1 && terms[0].role == roleUnflavoredOption {
		return Unflavored
	}

	slices.SortFunc(flavors, func(a, b flavorTerm) int { return cmp.Compare(a.rank, b.rank) })

	names := make([]string, len(terms))
	for i, term := range terms {
		if term.role == roleFlavor {
			term, flavors = flavors[0], flavors[1:]
		}

		if term.name == Unflavored {
			return Unflavored // "Natural Unflavored"
		}

		names[i] = term.name
	}

	return strings.Join(names, " ")
}

// ListBaseFlavors returns the canonical names of the known flavors in span, without modifiers and unknown words.
func (t *Title) ListBaseFlavors(span Span) []string {
	var names []string

	for index := span.Start; index < span.End; {
		term, end := matchFlavorTerm(t.Tokens, index)
		if term.role == roleFlavor {
			names = append(names, term.name)
		}

		index = max(end, index+1)
	}

	return names
}
