package title

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/quantity"
)

// dominantClasses decide wherever they stand in a phrase: a shirt is a shirt, whatever supplement it names.
const dominantClasses = Merchandise | Vessel | Cosmetic

// boundary is the strongest break between two nouns.
type boundary uint8

const (
	noBoundary       boundary = iota
	segmentBoundary           // a separator such as "|"
	modifierBoundary          // "de", "with" or a mass: what follows only describes what precedes
)

// markProductType lists the nouns and marks the head noun. It reads the nouns from left to right, and lets each one
// replace the head so far or not.
func markProductType(b *builder) {
	if !slices.ContainsFunc(b.terms, func(t term) bool { return t.class != 0 }) {
		return
	}

	context := b.buildNounContext()
	b.collectNouns(context)

	var head Noun
	isModified := false // head follows a substance in its phrase, so it is no flavor: "Protein Cookie"
	gap := noBoundary
	position := 0

	for _, noun := range b.nouns {
		gap = max(gap, b.findBoundary(position, noun.Start))
		position = noun.End

		if head.Class != 0 && !replacesHead(noun, head, gap, isModified, context) {
			continue
		}

		isModified = head.Class.HasAny(Substance) && gap == noBoundary
		head = noun
		gap = noBoundary
	}

	b.title.Head = head
	b.title.Nouns = append(b.title.Nouns, b.nouns...)

	b.mark(Span{Kind: ProductType, Start: head.Start, End: head.End})
}

// findBoundary returns the strongest boundary among the tokens from start to end.
func (b *builder) findBoundary(start, end int) boundary {
	if start == 0 {
		return noBoundary
	}

	result := noBoundary
	for index := start; index < end; index++ {
		// In "Mocha 20 g Protein Bar", the mass belongs to the noun at end.
		isClaim := b.startsClaim(index) && index+2 == end && quantity.ClassifyWords(b.tokens[end:end+1]).HasAny(quantity.ClassProtein)

		if b.startsMass(index) && !isClaim || b.isClauseMarker(index) || b.terms[index].has(traitLinker) {
			return modifierBoundary
		}

		if IsSeparator(b.tokens, index) {
			result = segmentBoundary
		}
	}

	return result
}

func (n Noun) has(traits trait) bool {
	return n.traits&traits != 0
}

// replacesHead reports whether noun, which follows head after gap, is the better head.
func replacesHead(noun, head Noun, gap boundary, isModified bool, context nounContext) bool {
	continuesPhrase := gap == noBoundary && !head.has(traitHeadFirst)

	switch {
	case head.Class.HasAny(dominantClasses):
		isBrewName := noun.Class.HasAny(Brew) && head.Class == Merchandise && context.hasMass // "Top Hat Espresso 250 g"
		return continuesPhrase && (isBrewName || !noun.Class.HasAny(Consumable))              // "mug warmer"
	case noun.Class.HasAny(dominantClasses):
		// After a separator, a mass shows that the first segment is the product: "Coffee - Mug Blend 250 g".
		return gap == noBoundary || gap == segmentBoundary && !context.hasMass && !context.hasForm
	case !head.Class.HasAny(Consumable):
		return continuesPhrase && !noun.has(traitHeadFirst) // "kettle chips", but not "Moulin Café"
	case !noun.Class.HasAny(Consumable):
		return gap == noBoundary && (continuesPhrase || !noun.has(traitHeadFirst)) // "Café Grinder"
	case noun.has(traitFlavor):
		return continuesPhrase && replacesWithFlavorNoun(noun, head, context)
	case head.has(traitFlavor):
		return replacesFlavorNoun(noun, head, gap, isModified, context)
	case head.Class.HasAny(Forms):
		return continuesPhrase && replacesForm(noun, head)
	case noun.Class.HasAny(Bar|Snack|Food) && !head.has(traitGeneric) && noun.Start > head.End:
		// Apart from a definite substance, it may be an unknown flavor: "Whey - Oats & Honey", "Whey Graham Cracker 2 kg".
		return !context.hasBulkMass && (gap == noBoundary || !noun.Class.HasAny(Food))
	case noun.Class.HasAny(Forms):
		return true
	}

	return continuesPhrase && !noun.has(traitGeneric) || head.has(traitGeneric) && gap == noBoundary
}

// replacesForm tells "Oats Bar" from "Protein Bar Almond Spread", and "Energy Drink Powder" from "Porridge Powder".
func replacesForm(noun, head Noun) bool {
	switch {
	case !noun.Class.HasAny(Forms):
		return false
	case head.Class.HasAny(Food):
		return !noun.Class.HasAny(Powder)
	}

	return head.has(traitGeneric) || !noun.has(traitGeneric) && !noun.Class.HasAny(Food)
}

// replacesWithFlavorNoun tells "Protein Cookie" and "Chocolate Coffee" from "Whey Cookie" and "Coffee Chocolate 1 kg".
func replacesWithFlavorNoun(noun, head Noun, context nounContext) bool {
	formsCompound := noun.Start == head.End && !noun.has(traitGeneric)

	switch {
	case head.Class.HasAny(Brew):
		return noun.Class.HasAny(Brew) || formsCompound
	case head.has(traitFlavor):
		return true
	}

	return head.Class == Substance && head.has(traitGeneric) && (formsCompound || !context.hasBulkMass)
}

// replacesFlavorNoun reports whether noun shows that head is a flavor, as in "Carrot Cake Whey".
func replacesFlavorNoun(noun, head Noun, gap boundary, isModified bool, context nounContext) bool {
	if noun.Class.HasAny(Forms) {
		// The form of coffee may stand anywhere ("café en capsules"); that of a food only in its phrase.
		return gap == noBoundary && !head.has(traitHeadFirst) || head.Class.HasAny(Brew) && noun.Class.HasAny(Powder|Capsule) ||
			gap == segmentBoundary && !isModified && !head.Class.HasAny(Brew)
	}

	// "Granola Protein 350 g" is a granola, and "Banana Bread Protein 1 kg" is not.
	if noun.has(traitGeneric) && !head.has(traitGeneric) && !head.Class.HasAny(Brew) && context.hasMass && !context.hasBulkMass {
		return false
	}

	if gap == noBoundary {
		return !head.has(traitHeadFirst) || !noun.has(traitGeneric|traitHeadFirst)
	}

	return gap == segmentBoundary && !isModified && !noun.has(traitGeneric)
}
