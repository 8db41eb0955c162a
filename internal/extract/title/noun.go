package title

import "github.com/shopwren/shopwren/internal/extract/token"

const (
	// maxQualifierDistance is the number of tokens on each side of a noun in which a qualifier counts.
	maxQualifierDistance = 3
	// minBulkGrams is more than one snack weighs.
	minBulkGrams = 400
	// maxScoopGrams is the most that a scoop holds.
	maxScoopGrams = 60
)

// nounContext describes a title outside its brand and clauses.
type nounContext struct {
	wordCount     int // without units
	hasMass       bool
	hasPackMass   bool // more than a scoop holds
	hasBulkMass   bool
	hasConsumable bool
	isEmpty       bool
	hasForm       bool // a form that is not also a flavor
	hasSupplement bool
}

func (b *builder) isProductToken(index int) bool {
	return b.kinds[index] != Brand && b.kinds[index] != Clause
}

func (b *builder) buildNounContext() nounContext {
	var context nounContext

	for index, current := range b.terms {
		if !b.isProductToken(index) {
			continue
		}

		if b.startsMass(index) {
			isBulk := b.terms[index+1].has(traitBulkUnit) || b.tokens[index].ParseGrouped() >= minBulkGrams
			context.hasMass = true
			context.hasPackMass = context.hasPackMass || isBulk || b.tokens[index].ParseGrouped() > maxScoopGrams
			context.hasBulkMass = context.hasBulkMass || isBulk
		}

		if b.tokens[index].Kind == token.Word && !b.startsSize(index-1) {
			context.wordCount++
		}

		context.hasConsumable = context.hasConsumable || current.class.HasAny(Consumable)
		context.isEmpty = context.isEmpty || current.has(traitEmpty)

		isDefinite := !current.has(traitFlavor | traitGeneric)
		context.hasForm = context.hasForm || isDefinite && current.class.HasAny(Forms)
		context.hasSupplement = context.hasSupplement || isDefinite && current.class.HasAny(Substance)
	}

	return context
}

// collectNouns sets b.nouns. It leaves out the ambiguous nouns that name no durable in this title.
func (b *builder) collectNouns(context nounContext) {
	b.nouns = b.nouns[:0]

	for index, current := range b.terms {
		if current.class == 0 || !b.isProductToken(index) {
			continue
		}

		// By the kilogram, a "drink" is a powder for one, and a "bar" is a blend of coffee.
		isPortion := current.class == Drink && !current.has(traitFlavor) || current.class == Bar && current.has(traitGeneric)
		if isPortion && context.hasBulkMass {
			continue
		}

		if !current.has(traitAmbiguous|traitPackaging) || b.namesDurable(index, context) {
			b.nouns = append(b.nouns, Noun{Class: current.class, Start: index, End: current.end, traits: current.traits})
		}
	}
}

// namesDurable tells "Steel Bottle" and "Creatine Club Tee" from "Zinc 1 Bottle" and "Grüner Tee".
func (b *builder) namesDurable(index int, context nounContext) bool {
	isLikely := b.terms[index].has(traitLikely)
	hasContent := context.hasPackMass || context.hasMass && !isLikely || context.hasForm

	if context.isEmpty || hasContent {
		return context.isEmpty
	}

	for other := index - maxQualifierDistance; other <= index+maxQualifierDistance; other++ {
		if b.getTerm(other).has(traitQualifier) && b.isProductToken(other) {
			return true
		}
	}

	isCounted := b.tokens.At(index-1).Kind == token.Number || b.startsSize(index-2)

	return b.terms[index].has(traitAmbiguous) && !isCounted && (context.hasSupplement || context.wordCount == 1 || isLikely && !context.hasConsumable)
}
