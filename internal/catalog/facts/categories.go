package facts

import (
	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/model"
)

// deriveCategories sets facts.Categories, and fills namesByCollection with the part that each collection assigns.
// It returns the built-in categories, whether or not a collection has them. The quantities must be derived first.
func (d *Deriver) deriveCategories(
	facts *model.Facts,
	listing *model.Listing,
	collections []Collection,
	namesByCollection [][]string,
) category.Result {
	product := category.Product{Listing: listing, Titles: &d.titles, Description: &d.description}

	for i := range listing.Offers {
		offer := &facts.Offers[listing.Offers[i].Number]
		product.Servings = max(product.Servings, offer.Servings)

		if offer.Quantity == nil || product.Quantity.Unit != "" {
			continue
		}

		product.Quantity = *offer.Quantity
		if offer.Quantity.Unit == model.UnitGram && offer.Servings > 0 {
			product.ServingGrams = offer.Quantity.Amount / offer.Servings
		}
	}

	builtIn := d.classifier.Classify(&product)

	for i, collection := range collections {
		namesByCollection[i] = collection.Categories.Assign(&product, builtIn)
		facts.Categories = append(facts.Categories, namesByCollection[i]...)
	}

	return builtIn
}
