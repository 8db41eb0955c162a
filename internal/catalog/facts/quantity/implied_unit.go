package quantity

import (
	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// The range in which a number without a unit is the weight of a protein powder in grams.
const (
	minBareTubGrams = 400
	maxBareTubGrams = 12_000
)

// applyImpliedUnits reads the sizes whose unit only the product type gives: "60c" of a vitamin, and "1800" of a whey.
func (r *Resolver) applyImpliedUnits(parsed *title.Title) {
	const proteinPowder = grammar.ClassProtein | grammar.ClassDry

	if !r.base.IsEmpty() {
		return
	}

	isPill := parsed.Head.Class == title.Substance && !r.productClass.HasAny(grammar.ClassNutrient|proteinPowder)
	isProteinPowder := parsed.Head.Class.HasAny(title.Substance|title.Powder) && r.productClass&proteinPowder == proteinPowder

	if isPill {
		applySuffixedCount(&r.base, parsed.Tokens)
	}

	for i := range r.variants {
		switch variant := &r.variants[i]; {
		case len(variant.Sizes) > 0 || variant.TotalCount() > 1:
		case isPill:
			applySuffixedCount(&variant.Statement, variant.name.Tokens)
		case isProteinPowder:
			r.applyBareWeight(variant)
		}
	}
}

// applySuffixedCount reads "60c" (cápsulas), "60u" (unidades) and "60N" (numbers). "30C" is a homeopathic potency.
func applySuffixedCount(statement *grammar.Statement, tokens token.List) {
	for index, number := range tokens {
		suffix := tokens.At(index + 1)
		isCountSuffix := suffix.Text == "c" && !suffix.IsCapitalized || suffix.Text == "u" || suffix.Text == "n"
		isWholeWord := !number.IsAdjacent && suffix.IsAdjacent && !tokens.At(index+2).IsAdjacent

		if number.Kind == token.Number && isCountSuffix && isWholeWord && isSupplyCount(number.ParseInteger()) {
			statement.PieceCount = number.ParseInteger()
			statement.PieceClass = grammar.ClassPill
		}
	}
}

// applyBareWeight reads an option value that is only a number as grams.
func (r *Resolver) applyBareWeight(variant *variantStatement) {
	for index, number := range variant.name.Tokens {
		if !isBareNumber(variant.name.Tokens, index) {
			continue
		}

		weight := r.titleParser.ParseVariant(number.Text + " g").Statement
		if grams := weight.FirstSize().Amount; grams >= minBareTubGrams && grams <= maxBareTubGrams {
			variant.Sizes = weight.Sizes
			variant.IsAmbiguous = false
		}
	}
}
