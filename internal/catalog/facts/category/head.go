package category

import (
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// minTubServings is more servings than a cake, a bottle or an appliance has.
	minTubServings = 14
	// minSoftgelCount is more than a box of energy gels holds.
	minSoftgelCount = 50
)

// reviseHead returns product, or a copy with another head noun if the size or the variants contradict the title's.
func reviseHead(product *Product) *Product {
	class := inferHeadClass(product)
	if class == product.Titles.Title.Head.Class {
		return product
	}

	parsed := *product.Titles.Title
	parsed.Head = title.Noun{Class: class, Start: parsed.Head.Start, End: parsed.Head.End}

	revised := *product
	revised.Titles = &title.Product{Title: &parsed, Variants: product.Titles.Variants}

	return &revised
}

// inferHeadClass returns the class of the thing that product is.
func inferHeadClass(product *Product) title.Class {
	head := product.Titles.Title.Head
	quantity := product.Quantity
	isTub := product.Servings >= minTubServings && (quantity.Unit == "" || isOneLargePack(product))

	switch {
	case head.IsFlavor() && head.Class.HasAny(title.Snack|title.Food|title.Drink) && head.Start > 0 && isTub:
		return 0 // "Titan Birthday Cake, 60 servings"
	case head.IsFlavor() && isOneLargePack(product) && quantity.Amount >= minPowderGrams && followsPowderName(product):
		return title.Substance // "Titan Iso 5 lb Cookies"
	case head.IsFlavor() && isOneLargePack(product) && quantity.Amount >= minPowderGrams && isFlavorSegment(product):
		return 0 // "Titan - Chocolate Cookies" in "900 g / Chocolate"
	case head.Class.HasAny(title.Brew) && isTub && followsSupplement(product.Titles.Title):
		return title.Substance // "Protein Vanilla Chai, 20 servings"
	case head.IsFlavor() && head.Class == title.Food && precedesKindOfTea(product.Titles.Title):
		return title.Substance | title.Brew // pressed tea: "Cake 357 g Puerh Raw Tea"
	case head.Class == title.Capsule && collectEvidence(product.Titles.Title.Tokens[head.Start:head.End])[roleHint].hasAny(tea):
		return title.Substance | title.Brew // unlike a capsule, a pod may hold tea
	case head.Class == title.Device && isTub && hasFlavoredVariant(product):
		return 0 // "Sledge Hammer" in "30 servings / Cherry"
	case head.Class == title.Drink && head.IsGeneric() && quantity.Unit == model.UnitCount && quantity.Amount >= minSoftgelCount:
		return title.Capsule // "120 gels"
	case head.Class == title.Drink && !head.IsFlavor() && (isTub || isOneLargePack(product) && quantity.Amount >= minPowderGrams):
		return title.Powder // "Protein Water" in "25 servings"
	case head.Class == title.Substance && head.IsGeneric() && countsVariantPieces(product, title.Bar):
		return title.Bar // "Titan Protein" in "12 bars"
	}

	return head.Class
}

// countsVariantPieces reports whether the first variant's name counts several pieces of class.
func countsVariantPieces(product *Product, class title.Class) bool {
	variants := product.Titles.Variants
	return len(variants) > 0 && variants[0].Head.Class == class && variants[0].Statement.TotalCount() > 1
}

// isFlavorSegment reports whether the head noun is a snack after a separator, and the variants have flavors.
func isFlavorSegment(product *Product) bool {
	parsed := product.Titles.Title

	return parsed.Head.Class.HasAny(title.Snack) && followsSeparator(parsed) && hasFlavoredVariant(product)
}

// followsSupplement reports whether the first noun of parsed is a substance, and other words separate it from the head noun.
func followsSupplement(parsed *title.Title) bool {
	first := parsed.Nouns[0]
	return first.Class == title.Substance && first.End < parsed.Head.Start
}

// followsPowderName reports whether a word such as "isolate" precedes the head noun, or "mass" does in the size of a gainer.
func followsPowderName(product *Product) bool {
	parsed := product.Titles.Title
	likely := collectEvidence(parsed.Tokens[:parsed.Head.Start])[roleLikely]

	return likely.hasAny(proteinPowder) || likely.hasAny(gainer) && product.Quantity.Amount >= minGainerTubGrams
}

// precedesKindOfTea reports whether both a tea and a word of the tea trade follow the head noun. A flavor names only the tea.
func precedesKindOfTea(parsed *title.Title) bool {
	phrases := collectEvidence(parsed.Tokens[parsed.Head.End:max(parsed.Head.End, parsed.SubjectEnd)])

	return (phrases[roleDefinite] & phrases[roleLikely]).hasAny(tea)
}

// followsSeparator reports whether the head noun is outside the first segment of parsed.
func followsSeparator(parsed *title.Title) bool {
	for index := 1; index < parsed.Head.Start; index++ {
		if title.IsSeparator(parsed.Tokens, index) {
			return true
		}
	}

	return false
}
