package shopper

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

// productDetails is what the shops state about the selected item. Each part comes from the first shop that states it.
type productDetails struct {
	ImagePath, Snippet, GTIN string
	Categories               []optionLink
	Attributes               []model.Attribute
	RatedProduct             *listing.Product // the one with the most ratings, or nil
	DescribedProduct         *listing.Product // of a claimed shop, or nil

	GTINSource, CategoriesSource model.FactSource

	Nutrition     []nutritionRow
	NutritionNote string
}

type nutritionRow struct{ Name, Value string }

func (r *pageRequest) buildProductDetails(comparison *listing.Comparison) (productDetails, error) {
	// The oldest offer precedes the cheapest, so that the texts do not change with the prices.
	offers := slices.Concat([]*listing.Offer{cmp.Or(comparison.RequestedOffer, comparison.Selected.Reference)}, comparison.Selected.Offers)

	var details productDetails
	for _, offer := range offers {
		r.addMissingDetails(&details, offer)
	}

	for _, product := range comparison.Products {
		details.ImagePath = cmp.Or(details.ImagePath, product.ImagePath)
	}

	claimedIndex := slices.IndexFunc(offers, func(offer *listing.Offer) bool { return offer.Product.Shop.Claimed })
	if claimedIndex < 0 {
		return details, nil
	}

	claimed := offers[claimedIndex].Product

	described, err := r.siteView.GetProduct(r.Context(), claimed.Shop.Name, claimed.ID)
	if err != nil && !errors.Is(err, apperr.NotFound) {
		return productDetails{}, err
	}

	details.DescribedProduct = described

	return details, nil
}

func (r *pageRequest) addMissingDetails(details *productDetails, offer *listing.Offer) {
	product := offer.Product

	details.ImagePath = cmp.Or(details.ImagePath, product.ImagePath)
	details.Snippet = cmp.Or(details.Snippet, product.Snippet)

	if details.GTIN == "" {
		details.GTIN = offer.GTIN
		details.GTINSource = offer.Facts.GTINSource
	}

	if len(details.Categories) == 0 {
		details.Categories = r.buildProductCategoryLinks(product)
		details.CategoriesSource = product.CategoriesSource
	}

	if len(details.Attributes) == 0 {
		details.Attributes = product.Attributes
	}

	if product.Rating != nil && (details.RatedProduct == nil || countRatings(product) > countRatings(details.RatedProduct)) {
		details.RatedProduct = product
	}

	if nutrition := offer.ResolveNutrition(); nutrition != nil && len(details.Nutrition) == 0 {
		details.Nutrition = r.buildNutritionRows(nutrition)
		details.NutritionNote = r.formatNutritionNote(offer)
	}
}

func countRatings(product *listing.Product) int {
	if product.Rating.Count == nil {
		return 0
	}

	return *product.Rating.Count
}

func (r *pageRequest) formatNutritionNote(offer *listing.Offer) string {
	switch {
	case offer.Facts.NutritionSource != "":
		return r.T("nutrition.from_other_shop")
	case offer.Product.NutritionSource == model.SourceLabel:
		return r.T("nutrition.from_label")
	default:
		return r.T("nutrition.from_text")
	}
}

// buildProductCategoryLinks uses the shop's own categories only for a product that has none of the site's.
func (r *pageRequest) buildProductCategoryLinks(product *listing.Product) []optionLink {
	const maxLinks = 3

	var links []optionLink
	for _, name := range product.Categories {
		if r.resolveSiteCategory(name) != "" {
			links = append(links, r.buildCategoryLink(name))
		}
	}

	if len(links) > 0 {
		return links[:min(len(links), maxLinks)]
	}

	// The page of a derived category does not list a product that only its shop calls so.
	for _, name := range product.ShopCategories {
		if !slices.Contains(product.ShadowedCategories, name) {
			links = append(links, r.buildCategoryLink(name))
		}
	}

	return links[:min(len(links), maxLinks)]
}

func (r *pageRequest) buildNutritionRows(nutrition *model.Nutrition) []nutritionRow {
	var rows []nutritionRow
	for _, nutrient := range nutrients {
		if value := r.formatNutrient(nutrient, nutrition); value != "" {
			rows = append(rows, nutritionRow{Name: r.T("nutrition." + nutrient.name), Value: value})
		}
	}

	return rows
}

type nutrient struct {
	name, unit string
	getValue   func(*model.Nutrition) *float64
}

var nutrients = []nutrient{
	{name: "energy", unit: "kcal", getValue: func(n *model.Nutrition) *float64 { return n.EnergyKcal }},
	{name: "protein", unit: "g", getValue: func(n *model.Nutrition) *float64 { return n.ProteinG }},
	{name: "carbohydrate", unit: "g", getValue: func(n *model.Nutrition) *float64 { return n.CarbohydrateG }},
	{name: "fat", unit: "g", getValue: func(n *model.Nutrition) *float64 { return n.FatG }},
}

// formatNutrient returns the nutrient's value rounded to one decimal, with its unit, or "" if it is unknown.
func (r *pageRequest) formatNutrient(nutrient nutrient, nutrition *model.Nutrition) string {
	if nutrition == nil {
		return ""
	}

	value := nutrient.getValue(nutrition)
	if value == nil {
		return ""
	}

	rounded := math.Round(*value*10) / 10
	return r.Locale.FormatNumber(rounded) + "\u00a0" + nutrient.unit
}
