package facts

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// applyItemOfferFacts gives each offer the GTIN and the quantity that it lacks and another shop states for its item.
// A correction to "none" has a source, and is kept.
func applyItemOfferFacts(facts *model.Facts, listing *model.Listing) {
	for i := range listing.Offers {
		item := listing.Offers[i].ItemFacts
		if item == nil {
			continue
		}

		offer := &facts.Offers[listing.Offers[i].Number]

		if item.GTIN != "" && offer.GTINSource == "" && listing.Offers[i].GTIN == "" {
			offer.GTIN = item.GTIN
			offer.GTINSource = model.SourceItem
		}

		if item.Quantity != nil && (offer.Quantity == nil && offer.QuantitySource == "" || repeatsWrongQuantity(offer, item)) {
			offer.ReplacedQuantity = offer.Quantity
			offer.Quantity = item.Quantity
			offer.QuantitySource = model.SourceItem
		}
	}
}

// repeatsWrongQuantity reports whether offer states the quantity that the operator corrected for its whole item.
func repeatsWrongQuantity(offer *model.OfferFacts, item *model.ItemFacts) bool {
	isStated := offer.Quantity != nil && offer.QuantitySource != model.SourceCorrection
	return isStated && item.ReplacedQuantity != nil && *offer.Quantity == *item.ReplacedQuantity
}

// applyItemNutrition sets the nutrition of single offers, because that of one flavor says nothing about the others.
func applyItemNutrition(facts *model.Facts, listing *model.Listing) {
	if facts.Nutrition != nil {
		return
	}

	for i := range listing.Offers {
		item := listing.Offers[i].ItemFacts
		offer := &facts.Offers[listing.Offers[i].Number]

		if item != nil && item.Nutrition != nil && offer.Nutrition == nil {
			offer.Nutrition = item.Nutrition
			offer.NutritionSource = model.SourceItem
		}
	}
}

// applyItemServings gives each offer the servings of its item, unless its own serving size yields them.
// It runs after the nutrient totals are derived, because the other shop's serving may have another size.
func applyItemServings(facts *model.Facts, listing *model.Listing) {
	for i := range listing.Offers {
		item := listing.Offers[i].ItemFacts
		offer := &facts.Offers[listing.Offers[i].Number]

		if item == nil || item.Servings == 0 || offer.Servings > 0 || offer.ServingsSource != "" {
			continue
		}

		derived := model.Offer{Facts: *offer}
		if offer.NutritionSource == model.SourceItem || derived.ServingCount(facts.Nutrition) == 0 {
			offer.Servings = item.Servings
			offer.ServingsSource = model.SourceItem
		}
	}
}

// applyItemCategories gives a product without a category those that collections define and all its items share.
// categoriesByCollection is parallel to collections.
func applyItemCategories(facts *model.Facts, listing *model.Listing, collections []Collection, categoriesByCollection [][]string) {
	hasItemFacts := slices.ContainsFunc(listing.Offers, func(offer model.Offer) bool { return offer.ItemFacts != nil })
	if !hasItemFacts || len(facts.Categories) > 0 || facts.CategoriesSource != "" {
		return
	}

	for index, collection := range collections {
		for _, name := range collection.Categories.Names() {
			// The shops that dispute a category may sell only some of the product's flavors.
			isMissingInItem := slices.ContainsFunc(listing.Offers, func(offer model.Offer) bool {
				return offer.ItemFacts != nil && !slices.Contains(offer.ItemFacts.Categories, name)
			})
			if isMissingInItem {
				continue
			}

			categoriesByCollection[index] = append(categoriesByCollection[index], name)
			facts.Categories = append(facts.Categories, name)
			facts.CategoriesSource = model.SourceItem
		}
	}
}
