package category

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// gap is the strongest break between two phrases of a title.
type gap uint8

const (
	noGap          gap = iota
	conjunctionGap     // "+" or "&"
	segmentGap         // a separator such as "|"
)

// mention is a phrase that names a main category.
type mention struct {
	category   mask
	isGeneric  bool
	isLeading  bool // in the first segment that has words
	start, end int
}

// titleReading is what a title says about categories.
type titleReading struct {
	evidence         // of the phrases outside the brand, the clauses and the ingredients
	best     mention // its category is 0 if no phrase names one
	allowed  mask    // the main categories that fit the head noun

	terms, repeatedTerms mask // the categories of at least one term or stem, and of at least two
	finalLikely          mask // the categories of the likely words that modify no unknown word
	hasFlavor            bool
	lastTerm             string // its repetition is no second term

	gap       gap // since best
	isLeading bool
}

// readTitle finds the mention that decides the category of parsed.
func readTitle(parsed *title.Title) titleReading {
	reading := titleReading{allowed: selectByHead(parsed.Head.Class), isLeading: true}
	isSnack := parsed.Head.Class.HasAny(title.Bar | title.Snack)
	hasWord := false
	isIngredient := false
	next := 0

	for _, span := range parsed.Spans {
		// A snack's brand may be its only mention of protein.
		if span.Kind == title.Clause || span.Kind == title.Brand && !isSnack {
			continue
		}

		reading.hasFlavor = reading.hasFlavor || span.Kind == title.Flavor

		for index := max(next, span.Start); index < span.End; index = next {
			var meaning evidence
			meaning, next = matchPhrase(parsed.Tokens, index)

			if span.Kind != title.Line {
				meaning[roleStem] = 0
			}

			switch text := parsed.Tokens[index].Text; {
			case title.IsSeparator(parsed.Tokens, index):
				reading.gap = segmentGap
				reading.isLeading = !hasWord
				isIngredient = false
			case text == "+" || text == "&":
				reading.gap = max(reading.gap, conjunctionGap)
			case index == parsed.SubjectEnd:
				isIngredient = true
			case !isIngredient:
				hasWord = hasWord || parsed.Tokens[index].Kind == token.Word
				reading.addPhrase(parsed, &meaning, index, next)
			}
		}
	}

	return reading
}

func (r *titleReading) addPhrase(parsed *title.Title, meaning *evidence, start, end int) {
	if *meaning == (evidence{}) {
		return
	}

	// "Pre" in "pre-cut" is only a prefix.
	if next := parsed.Tokens.At(end); next.Text == "-" && next.IsAdjacent && parsed.Tokens.At(end+1).IsAdjacent {
		meaning[roleLikely] &^= preWorkout
	}

	// A French participle such as "feuilletée" ends like a German tea.
	if word := parsed.Tokens[start]; word.IsAccented && strings.HasSuffix(word.Text, "tee") {
		meaning[roleLikely] &^= tea
	}

	if meaning[roleNot].hasAny(otherSupplement) && parsed.Tokens.At(start-1).Kind == token.Number {
		meaning[roleNot] = mainCategories
	}

	// Gainers are named for the energy of a serving: "Bulk 1200".
	if meaning[roleHint].hasAny(gainer) {
		meaning[roleHint] &^= gainer

		if isServingEnergy(parsed.Tokens, end) {
			meaning[roleLikely] |= gainer
		}
	}

	// "High Protein" is a noun where no word follows: "High Protein + Creatine".
	if meaning[roleLikely].hasAny(proteinSnacks) && !parsed.Head.IsFlavor() && parsed.Tokens.At(end).Kind != token.Word {
		meaning[roleGeneric] |= proteinPowder
	}

	r.add(meaning)
	r.addWeakWords(parsed, meaning, start, end)

	definite := meaning[roleDefinite]
	generic := meaning[roleGeneric]

	// A supplement that the title parser does not know makes a later food its flavor: "Hydration Lemonade".
	isKnownNoun := slices.ContainsFunc(parsed.Nouns[:min(len(parsed.Nouns), maxCheckedNouns)], func(noun title.Noun) bool {
		return noun.Start < end && start < noun.End
	})
	if parsed.Head.IsFlavor() && start < parsed.Head.Start && !isKnownNoun {
		r.allowed |= definite & mainCategories &^ (brews | otherSupplement)
	}

	// A herb before a kind of tea is its ingredient: "Ginseng Herbal Tea".
	if definite.hasAny(tea) && r.best.category == otherSupplement && r.gap != segmentGap && parsed.Head.Class == title.Substance {
		r.allowed |= tea
	}

	mentionsProtein := (definite | generic).hasAny(proteinPowder) || (meaning[roleHint] | meaning[roleLikely]).hasAny(proteinSnacks)
	if mentionsProtein && parsed.Head.Class.HasAny(title.Bar|title.Snack) && !r.allowed.hasAny(proteinPowder) {
		definite |= proteinSnacks
	}

	// A supplement beside a head such as "coffee" fits neither, and still keeps the product out of that category.
	candidates := mainCategories
	if r.allowed != brews {
		candidates = r.allowed
	}

	found := mention{category: (definite & candidates).selectFirst(), isLeading: r.isLeading, start: start, end: end}
	if found.category == 0 {
		found.category = (generic & candidates).selectFirst()
		found.isGeneric = true
	}

	if found.category != 0 && (r.best.category == 0 || found.outweighs(r.best, r.gap)) {
		r.best = found
		r.gap = noGap
	}
}

// addWeakWords records the terms, stems and likely words in meaning, which belongs to the tokens from start to end.
func (r *titleReading) addWeakWords(parsed *title.Title, meaning *evidence, start, end int) {
	terms := meaning[roleTerm] | meaning[roleStem]

	// Many brands are named after vitamins, and a title begins with its brand.
	if start == 0 && parsed.Tokens.At(end).Kind == token.Word {
		terms &^= vitaminsAndMinerals
	}

	if word := parsed.Tokens[start].Text; terms != 0 && word != r.lastTerm {
		r.repeatedTerms |= r.terms & terms
		r.terms |= terms
		r.lastTerm = word
	}

	if meaning[roleLikely] == 0 {
		return
	}

	if parsed.Tokens.At(end).Kind != token.Word {
		r.finalLikely |= meaning[roleLikely]
	}

	// "Titan Mass - Vanilla Ice Cream" is no ice cream.
	if parsed.Head.IsFlavor() && r.isLeading && start < parsed.Head.Start && followsSeparator(parsed) {
		r.allowed |= meaning[roleLikely] & mixtures
	}
}

// isServingEnergy reports whether the token at index is a number without a unit, in the kcal range of a gainer's serving.
func isServingEnergy(tokens token.List, index int) bool {
	const minKilocalories, maxKilocalories = 600, 2000

	if tokens.At(index).Kind != token.Number || tokens.At(index+1).Kind == token.Word {
		return false
	}

	value := tokens[index].ParseInteger()

	return value >= minKilocalories && value <= maxKilocalories
}

// maxCheckedNouns keeps the work for each phrase constant.
const maxCheckedNouns = 16

// outweighs reports whether m decides instead of earlier. Among equals, the first is the main ingredient.
func (m mention) outweighs(earlier mention, distance gap) bool {
	switch {
	case m.category == earlier.category:
		return earlier.isGeneric && !m.isGeneric
	case m.category == otherSupplement:
		return earlier.isGeneric && !earlier.category.hasAny(brews|proteinPowder) && distance == noGap // "Calcium HMB"
	case earlier.category.hasAny(brews):
		return distance == noGap || !m.category.hasAny(brews) && !m.isGeneric // "Espresso Chai"
	case m.category.hasAny(brews):
		return earlier.category == otherSupplement && distance != segmentGap // "Turmeric & Ginger Tea"
	case earlier.category.hasAny(blends):
		return false
	case m.category.hasAny(blends):
		return distance != segmentGap || earlier.category == otherSupplement
	}

	isWeaker := earlier.isGeneric || earlier.category == otherSupplement

	return isWeaker && distance == noGap && (!m.isGeneric || m.category == proteinPowder)
}

// modifiesUnknownWord reports whether m is directly followed by a word that nothing explains, as in "Coffee Break".
func (m mention) modifiesUnknownWord(parsed *title.Title) bool {
	if parsed.Tokens.At(m.end).Kind != token.Word {
		return false
	}

	for span := range parsed.SelectSpans(title.Line) {
		if span.Start <= m.end && m.end < span.End {
			return m.end != parsed.SubjectEnd
		}
	}

	return false
}
