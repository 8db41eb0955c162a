package validation

import (
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

var missingFactKinds = []model.ReviewKind{model.ReviewMissingCategory, model.ReviewMissingQuantity, model.ReviewMissingNutrition}

// proteinCategories are the built-in categories that shoppers rank by the price of protein.
var proteinCategories = []string{"protein-powder", "gainer", "protein-snacks"}

// builtInForms are the head nouns that suggest a built-in category. Unclassified capsules are mostly herbs, which have none.
const builtInForms = title.Substance | title.Powder

// FindMissingFacts adds an entry to queue for each fact that a screened product lacks, if goods of its kind have that
// fact and a ranking needs it. isClassified states that the classifier knows the product's kind.
func FindMissingFacts(product Product, isClassified bool, queue *Queue) {
	if !IsPeerSource(product.Shop) {
		return
	}

	switch {
	case len(product.Facts.Categories) > 0:
		product.findMissingQuantities(queue)

		if product.lacksProtein() {
			queue.fileMissingFact(product.Number, model.AllOffers, model.ReviewMissingNutrition, "No protein content was found, so it has no price of protein.")
		}
	case product.Facts.CategoriesSource == "" && product.expectsCategory(isClassified):
		queue.fileMissingFact(product.Number, model.AllOffers, model.ReviewMissingCategory, "No category was found, so it is in no ranking.")
	}
}

func (q *Queue) fileMissingFact(product uint32, offerNumber int, kind model.ReviewKind, reason string) {
	key := model.ReviewKey{Product: product, Offer: offerNumber, Kind: kind}
	q.Entries = append(q.Entries, model.ReviewEntry{ReviewKey: key, Reason: reason})
}

func (p Product) hasComparableOffer(isSelected func(*model.Offer) bool) bool {
	for i := range p.Offers {
		if isComparable(&p.Offers[i]) && isSelected(&p.Offers[i]) {
			return true
		}
	}

	return false
}

// expectsCategory reports whether the product resembles the goods for which its collections have categories.
func (p Product) expectsCategory(isClassified bool) bool {
	head := p.Titles.Title.Head.Class
	if isClassified || head.HasAny(title.Durable) {
		return false
	}

	// Nothing is known about the operator's own categories, except that a ranking by unit price needs a quantity.
	if !p.Rules.HasCategorySets {
		return len(p.Rules.CustomCategories) > 0 && p.hasComparableOffer(hasQuantity)
	}

	if head != 0 && !head.HasAny(builtInForms) {
		return false
	}

	return p.hasComparableOffer(func(offer *model.Offer) bool {
		hasAttributes := offer.Facts.Attributes.WithDefaults(p.Facts.SharedAttributes) != model.DerivedAttributes{}
		return hasWeight(offer) && (head != 0 || offer.Facts.Servings > 0 || hasAttributes)
	})
}

func hasQuantity(offer *model.Offer) bool {
	return offer.Facts.Quantity != nil
}

func hasWeight(offer *model.Offer) bool {
	return getUnit(offer) == model.UnitGram
}

// LacksQuantity reports whether offer could be ranked but has no quantity, for no reason such as a correction or a conflict.
func LacksQuantity(offer *model.Offer) bool {
	return isComparable(offer) && !hasQuantity(offer) && offer.Facts.QuantitySource == ""
}

// findMissingQuantities files one entry for each price, because the flavors of one size share theirs.
func (p Product) findMissingQuantities(queue *Queue) {
	if p.HasPriceRange || !p.hasComparableOffer(LacksQuantity) {
		return
	}

	if !p.hasBuiltInCategory() && !p.Titles.Title.Head.Class.HasAny(title.Consumable|title.Cosmetic) {
		return
	}

	// A pre-workout is ranked by the price of a serving.
	hasServings := func(offer *model.Offer) bool { return offer.Facts.Servings > 0 }
	if slices.Contains(p.Facts.Categories, "pre-workout") && p.hasComparableOffer(hasServings) {
		return
	}

	firstNumbersByPrice := map[model.Amount]int{}
	for i := range p.Offers {
		offer := &p.Offers[i]

		firstNumber, isKnown := firstNumbersByPrice[offer.Price]
		if LacksQuantity(offer) && (!isKnown || offer.Number < firstNumber) {
			firstNumbersByPrice[offer.Price] = offer.Number
		}
	}

	for _, number := range slices.Sorted(maps.Values(firstNumbersByPrice)) {
		queue.fileMissingFact(p.Number, number, model.ReviewMissingQuantity, "No quantity was found, so it has no unit price.")
	}
}

// lacksProtein requires a weight, without which the protein per 100 g would yield no price.
func (p Product) lacksProtein() bool {
	isRankedByProtein := slices.ContainsFunc(proteinCategories, func(name string) bool { return slices.Contains(p.Facts.Categories, name) })
	if !isRankedByProtein || p.Facts.NutritionSource == model.SourceCorrection {
		return false
	}

	// A correction applies to the whole product, and would replace the values that some of its flavors have.
	hasProtein := func(offer *model.Offer) bool { return offer.ProteinGrams(p.Facts.Nutrition) > 0 }

	return p.hasComparableOffer(hasWeight) && !p.hasComparableOffer(hasProtein)
}
