package category

import (
	"slices"
	"strings"

	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// minPowderGrams is the smallest size that speaks for a protein powder rather than a food with protein.
	minPowderGrams = 450
	// maxStimulantGrams is the largest size that speaks for a pre-workout or a fat burner.
	maxStimulantGrams = 1500
	// maxCreatineTubGrams is the largest usual size of a creatine.
	maxCreatineTubGrams = 1000
	// maxFatBurnerGrams is the largest usual size of a fat burner. A larger tub is a diet protein.
	maxFatBurnerGrams = 600
	// maxIngredientGrams is the largest usual size of a supplement that is taken by the teaspoon.
	maxIngredientGrams = 1500
	// maxTeaGrams is the largest usual size of a tea.
	maxTeaGrams = 2500
	// maxSnackGrams is the largest size that speaks for one snack.
	maxSnackGrams = 150
	// minCoffeeBagGrams is the smallest usual bag of coffee. A roaster's chocolate and tea weigh less.
	minCoffeeBagGrams = 200
	// minBrewPortions is the smallest count that speaks for tea bags or coffee pods rather than a set of cups.
	minBrewPortions = 10
	// minPouchServings is more servings than a food with protein has.
	minPouchServings = 7
	// minDrinkMilliliters is the smallest volume that speaks for a drink with vitamins rather than a supplement.
	minDrinkMilliliters = 200
)

// isAmbiguous reports whether best may only describe something else, as in "Coffee Break" or "Protein Skyr 200 g".
func isAmbiguous(best mention, product *Product) bool {
	parsed := product.Titles.Title
	quantity := product.Quantity
	isFood := quantity.Unit == model.UnitGram && !parsed.Head.Class.HasAny(title.Forms)

	switch best.category {
	case coffee, tea:
		return best.isGeneric && best.modifiesUnknownWord(parsed)
	case proteinPowder:
		isSmallFood := isFood && quantity.Amount < minPowderGrams && product.Servings < minPouchServings
		return best.isGeneric && (precedesNoun(parsed, best.end) || isSmallFood)
	case omega3:
		return isFood && quantity.Amount > maxSnackGrams || best.isGeneric && !parsed.Head.Class.HasAny(title.Capsule)
	case vitaminsAndMinerals:
		return quantity.Unit == model.UnitMilliliter && quantity.Amount >= minDrinkMilliliters
	}

	return false
}

// isWeighedFood reports whether product is sold by weight, with neither servings nor a form such as a powder.
func isWeighedFood(product *Product) bool {
	return product.Quantity.Unit == model.UnitGram && product.Servings == 0 && !product.Titles.Title.Head.Class.HasAny(supplementForms)
}

// precedesNoun reports whether the token at index is a word, other than a flavor or a word such as "for".
func precedesNoun(parsed *title.Title, index int) bool {
	if parsed.Tokens.At(index).Kind != token.Word || index == parsed.SubjectEnd {
		return false
	}

	isFlavor := slices.ContainsFunc(parsed.Spans, func(span title.Span) bool { return span.Kind == title.Flavor && span.Start == index })
	isFood := slices.ContainsFunc(parsed.Nouns, func(noun title.Noun) bool { return noun.Start >= index && !noun.IsGeneric() })

	return !isFlavor || isFood
}

// fitsShopSpecialty reports whether product has a usual size of category, and neither a noun nor a label that says otherwise.
func fitsShopSpecialty(category mask, product *Product) bool {
	if len(product.Listing.Categories) > 0 || product.Titles.Title.Head.Class != 0 {
		return false
	}

	return category != coffee || isCoffeeBag(product.Quantity)
}

func isCoffeeBag(quantity model.Quantity) bool {
	return quantity.Unit == model.UnitGram && quantity.Amount >= minCoffeeBagGrams
}

// hasTastingNotes reports whether the head noun may only describe a taste, as in "Brazil - Chocolate, Almond 250 g".
func hasTastingNotes(product *Product) bool {
	parsed := product.Titles.Title
	return parsed.Head.IsFlavor() && isCoffeeBag(product.Quantity) && followsSeparator(parsed)
}

// selectByQuantity returns the categories whose products are typically sold in the product's size or form.
func selectByQuantity(product *Product) mask {
	const notBySize = proteinPowder | gainer | proteinSnacks | omega3

	var categories mask

	head := product.Titles.Title.Head.Class
	if head.HasAny(title.Forms) && !head.HasAny(title.Drink) {
		categories = selectByHead(head)
	}

	if product.Servings > 0 && product.Quantity.Unit == "" && categories == 0 {
		return mainCategories &^ (brews | proteinSnacks | omega3)
	}

	if product.Quantity.Unit == model.UnitCount && product.Quantity.Amount >= minBrewPortions && categories == 0 {
		return brews
	}

	if product.Quantity.Unit != model.UnitGram {
		return categories
	}

	if product.Quantity.Amount >= minPowderGrams {
		categories |= proteinPowder | gainer
	}

	categories |= mainCategories &^ notBySize
	if product.Quantity.Amount > maxStimulantGrams {
		categories &^= preWorkout | fatBurner
	}

	return categories
}

// selectByVariants returns the categories that the product's quantity and variant names do not rule out.
func selectByVariants(product *Product) mask {
	allowed := mainCategories
	if product.Quantity.Unit == model.UnitMilliliter {
		allowed &^= dryGoods
	}

	if isOneLargePack(product) && product.Quantity.Amount > maxStimulantGrams {
		allowed &^= fatBurner
	}

	parsed := product.Titles.Title
	if isOneLargePack(product) && !parsed.Head.Class.HasAny(title.Bar|title.Snack) {
		allowed &^= proteinSnacks
	}

	if isCaseOfShakes(product) {
		allowed &^= dryGoods
	}

	// The first variant's form stands for all, unless the title states one.
	if variants := product.Titles.Variants; len(variants) > 0 && !parsed.Head.Class.HasAny(title.Forms) {
		allowed &= selectByVariantHead(variants[0].Head.Class, parsed.Head.Class)
	}

	if product.Quantity.Unit == "" && hasClothingSizes(product.Listing.Offers) {
		return 0
	}

	return allowed
}

// isCaseOfShakes reports whether product is a number of shakes that are no sachets, and so are ready to drink.
func isCaseOfShakes(product *Product) bool {
	parsed := product.Titles.Title
	if product.Quantity.Unit != model.UnitCount || !parsed.Statement.Class.HasAny(grammar.ClassShake) || parsed.Head.Class != title.Substance {
		return false
	}

	hasSachets := func(name *title.Title) bool { return name.Statement.Class.HasAny(grammar.ClassAnySmallPiece) }

	return !hasSachets(parsed) && !slices.ContainsFunc(product.selectCheckedVariants(), hasSachets)
}

func isOneLargePack(product *Product) bool {
	isLarge := product.Quantity.Unit == model.UnitGram && product.Quantity.Amount > maxSnackGrams
	return isLarge && !hasPackCount(product.Titles.Title) && !slices.ContainsFunc(product.selectCheckedVariants(), hasPackCount)
}

// isProteinSnack tells "Whey Protein Cookie 75 g" from a powder of that flavor, which has a large pack or servings.
func isProteinSnack(product *Product) bool {
	parsed := product.Titles.Title
	if parsed.Head.Class != title.Substance || isOneLargePack(product) || product.Servings > 0 && product.Quantity.Unit == "" {
		return false
	}

	return slices.ContainsFunc(parsed.Nouns, func(noun title.Noun) bool {
		return noun.Start == parsed.Head.End && noun.Class.HasAny(title.Snack) && parsed.Tokens.Text(noun.End) != "&"
	})
}

// isProteinTub tells "Protein Cookies & Cream 2 kg" from a protein cookie.
func isProteinTub(product *Product) bool {
	return product.Titles.Title.Head.Class == title.Substance && isOneLargePack(product) && product.Quantity.Amount >= minPowderGrams
}

// isSnackBox reports whether the title or the first variant states several pieces that are heavier than a sachet of powder: "12 x 50 g".
func isSnackBox(product *Product) bool {
	const minPieceCount, minPieceGrams = 6, 45

	parsed := product.Titles.Title
	size := parsed.Statement.FirstSize()

	if variants := product.Titles.Variants; size.Unit == "" && len(variants) > 0 {
		size = variants[0].Statement.FirstSize()
	}

	isSnackSize := size.Unit == model.UnitGram && size.Amount >= minPieceGrams && size.Amount <= maxSnackGrams

	return parsed.Head.Class == title.Substance && size.Multiplier >= minPieceCount && isSnackSize
}

// selectByFlavor returns the categories that are typically sold in flavors, if a variant of product has one.
func selectByFlavor(product *Product) mask {
	if !hasFlavoredVariant(product) || product.Titles.Title.Head.Class.HasAny(title.Drink) {
		return 0
	}

	return blends | proteinPowder | proteinSnacks | aminoAcids | hydration
}

func hasFlavoredVariant(product *Product) bool {
	return slices.ContainsFunc(product.selectCheckedVariants(), func(variant *title.Title) bool { return variant.FindFlavor() != "" })
}

func selectByVariantHead(variantClass, titleClass title.Class) mask {
	// Beside a substance, "bar" may be part of a flavor.
	if variantClass.HasAny(title.Capsule) || variantClass.HasAny(title.Bar) && (titleClass == 0 || titleClass.HasAny(title.Brew)) {
		return selectByHead(variantClass)
	}

	return mainCategories
}

func hasPackCount(parsed *title.Title) bool {
	return slices.ContainsFunc(parsed.Spans, func(span title.Span) bool { return span.Kind == title.PackCount })
}

func hasClothingSizes(offers []model.Offer) bool {
	for i := range min(len(offers), maxCheckedVariants) {
		for value := range strings.SplitSeq(offers[i].Name, " / ") {
			switch value {
			case "XS", "M", "XL", "XXL", "2XL", "X-Large":
				return true
			}
		}
	}

	return false
}
