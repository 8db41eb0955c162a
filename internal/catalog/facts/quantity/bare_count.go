package quantity

import (
	"slices"

	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	daysPerMonth = 30
	// maxSupplyCount is the largest pill count that is accepted without a noun.
	maxSupplyCount = 240
	// maxTrailingPillCount is that count at the end of a title, where a larger number may be a weight in grams.
	maxTrailingPillCount = 120
	// minCapsuleCount is the smallest such count that is one of capsules or pods, and not of their packs.
	minCapsuleCount = 10
)

// isSupplyCount reports whether number is a usual pill count, which lasts whole months.
func isSupplyCount(number int) bool {
	return number > 0 && number%daysPerMonth == 0 && number <= maxSupplyCount
}

// applyBareCounts accepts the counts without a noun that the product type explains: "Magnesium x 60", "Caramel / 12x".
func (r *Resolver) applyBareCounts(product *model.Product, parsed *title.Title) {
	count := parseTrailingCount(parsed.Tokens)
	hasOtherAmount := len(r.base.Sizes) > 0 || r.base.PieceCount > 0 || r.base.PackCount > 0 && r.base.PackCount != count

	isPillCount := isSupplyCount(count) && count <= maxTrailingPillCount && r.isPillProduct(product, parsed)
	isCapsuleCount := count >= minCapsuleCount && count <= maxSupplyCount && parsed.Head.Class == title.Capsule

	if (isPillCount || isCapsuleCount) && !hasOtherAmount {
		r.base.PackCount = 0
		r.base.HasBareMultiplier = false
		r.base.PieceCount = count
		r.base.PieceClass = grammar.ClassPill
	}

	// "6x" may also be a potency or a magnification, which have no flavor.
	if head := parsed.Head.Class; head != 0 && !head.HasAny(title.Bar|title.Snack|title.Food|title.Drink) {
		return
	}

	for i := range r.variants {
		variant := &r.variants[i]
		if variant.HasBareMultiplier && variant.PackCount > grammar.MaxSmallPackCount {
			variant.HasBareMultiplier = parsed.Head.Class == 0 && variant.name.FindFlavor() == ""
		}
	}
}

// parseTrailingCount returns the number of an "x 60" that follows a word and ends tokens, or 0.
func parseTrailingCount(tokens token.List) int {
	last := len(tokens) - 1
	if tokens.At(last).Kind != token.Number || tokens.Text(last-1) != "x" || tokens.At(last-2).Kind != token.Word {
		return 0
	}

	return tokens[last].ParseInteger()
}

// isPillProduct reports whether the title, or else a category of the shop, names a substance such as a vitamin.
func (r *Resolver) isPillProduct(product *model.Product, parsed *title.Title) bool {
	if parsed.Head.Class != 0 {
		return isPillSubstance(parsed)
	}

	return slices.ContainsFunc(product.Categories, func(category string) bool { return isPillSubstance(r.titleParser.Parse(category, "")) })
}

// isPillSubstance excludes nutrients and specific substances such as creatine, whose number may count servings or grams.
func isPillSubstance(parsed *title.Title) bool {
	return parsed.Head.Class == title.Substance && parsed.Head.IsGeneric() && !parsed.Statement.Class.HasAny(grammar.ClassNutrient)
}
