// Package facts derives structured facts, such as net quantity, nutrition and categories, from a product's stored text.
// The parsers are in its subpackages. It does not access storage; package enrich does.
package facts

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts/attribute"
	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/facts/quantity"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/textcache"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// Revision must be incremented whenever a parser returns other values. All stored facts are then derived again.
const Revision = 10

// Collection holds the category rules of one of a shop's collections.
type Collection struct {
	Name           string
	Categories     *category.Set
	OnlyCategories bool // exclude the products that are in none of the categories
}

// Deriver derives the facts of listings, and reuses its buffers between calls.
// The zero value is ready to use. It is not safe for concurrent use.
type Deriver struct {
	// ReviewEntries holds the operator's decisions about quantity conflicts. It may be nil.
	ReviewEntries map[model.ReviewKey]model.ReviewEntry

	conflicts          []model.ReviewEntry
	builtInCategories  category.Result // of the current product
	hasNutrientInTitle bool
	titleParser        title.Parser
	parsedTitle        title.Title
	titles             title.Product    // the parsed texts of the current product
	description        htmldoc.Fragment // of the current product
	quantityResolver   quantity.Resolver
	classifier         category.Classifier
	goodsCategories    textcache.Cache[bool]
	variants           []model.Variant

	attributeParser *attribute.Parser
}

// SetGlossary extends the vocabulary of titles and variant names with glossary, which may be nil. It must precede Derive.
func (d *Deriver) SetGlossary(glossary *title.Glossary) {
	d.titleParser.SetGlossary(glossary)
}

// Derive returns all facts of listing except those of each market: see SetTerms and package discount.
func (d *Deriver) Derive(listing *model.Listing, collections []Collection, corrections []model.Correction) model.Facts {
	product := d.buildProduct(listing)
	d.conflicts = d.conflicts[:0]
	d.description = *htmldoc.NewFragment(listing.Description)

	facts := model.Facts{Snippet: buildSnippet(&d.description), Offers: make([]model.OfferFacts, len(listing.Offers))}
	facts.Brand, facts.BrandSource = extractBrand(&listing.Details)
	facts.Rating, facts.RatingSource = listing.SelectRating()

	// A brand correction is applied first, because the brand is masked in the title.
	applyCorrections(&facts, listing, corrections, func(field model.CorrectionField) bool { return field == model.BrandField })
	d.parseTitles(&product, facts.Brand)
	facts.TitleParts = locateTitleParts(d.titles.Title)

	// A not-goods correction is applied next, because it decides whether the other facts are derived.
	facts.NotGoods = d.isNotGoods(&product)
	applyCorrections(&facts, listing, corrections, func(field model.CorrectionField) bool { return field == model.NotGoodsField })

	categoriesByCollection := make([][]string, len(collections))
	d.builtInCategories = category.Result{}

	if !facts.NotGoods {
		d.deriveOffers(facts.Offers, listing, &product)
		d.builtInCategories = d.deriveCategories(&facts, listing, collections, categoriesByCollection)
		d.removePackCounts(facts.Offers, listing)
	}

	applyCorrections(&facts, listing, corrections, func(field model.CorrectionField) bool { return field != model.NotGoodsField })
	addParentCategories(&facts, collections)

	if !facts.NotGoods {
		d.applyStatedQuantities(&facts, listing)
		applyItemOfferFacts(&facts, listing)
		applyItemCategories(&facts, listing, collections, categoriesByCollection)
		d.deriveAttributes(&facts, listing, d.builtInCategories)
		d.deriveNutrition(&facts, listing)
		applyItemServings(&facts, listing)
	}

	slices.Sort(facts.Categories)
	facts.Categories = slices.Compact(facts.Categories)

	for i, collection := range collections {
		if collection.OnlyCategories && !isInCollection(&facts, collection, categoriesByCollection[i]) {
			facts.ExcludedCollections = append(facts.ExcludedCollections, collection.Name)
		}
	}

	return facts
}

// isInCollection reports whether a product has a category of collection.
// classifiedCategories is the result of the collection's rules, which a correction overrides.
func isInCollection(facts *model.Facts, collection Collection, classifiedCategories []string) bool {
	if facts.CategoriesSource != model.SourceCorrection {
		return len(classifiedCategories) > 0
	}

	return slices.ContainsFunc(collection.Categories.Names(), func(name string) bool {
		return slices.Contains(facts.Categories, name)
	})
}

// buildProduct converts listing to the parsers' input. The result is valid until the next call.
func (d *Deriver) buildProduct(listing *model.Listing) model.Product {
	d.variants = d.variants[:0]
	for i := range listing.Offers {
		d.variants = append(d.variants, listing.Offers[i].Variant)

		// The last price of an unlisted offer is not comparable with the current prices.
		if !listing.Offers[i].Listed {
			d.variants[i].PriceState = model.PriceState{}
		}
	}

	return model.Product{Title: listing.Title, Description: listing.Description, Details: listing.Details, Variants: d.variants}
}

// Titles returns the parsed texts of the last derived listing. The result is valid until the next call of Derive.
func (d *Deriver) Titles() *title.Product {
	return &d.titles
}

// IsClassified reports whether the last derived listing is a known kind of goods, even one that no collection has a category for.
func (d *Deriver) IsClassified() bool {
	return d.builtInCategories.HasAny()
}

// parseTitles sets d.titles. Variant names are parsed without the brand, so that all products share their results.
func (d *Deriver) parseTitles(product *model.Product, brand string) {
	d.titleParser.ParseInto(&d.parsedTitle, product.Title, brand)
	d.titles.Title = &d.parsedTitle

	d.titles.Variants = d.titles.Variants[:0]
	for i := range product.Variants {
		d.titles.Variants = append(d.titles.Variants, d.titleParser.ParseVariant(product.Variants[i].Name))
	}

	d.parsedTitle.IsBundle = d.parsedTitle.IsBundle || d.isDescribedBundle()
}

// deriveOffers sets the quantities, servings and GTINs in factsByOfferNumber.
func (d *Deriver) deriveOffers(factsByOfferNumber []model.OfferFacts, listing *model.Listing, product *model.Product) {
	quantities := d.quantityResolver.Resolve(product, &d.titles, &d.description, &d.titleParser)

	for i := range listing.Offers {
		offer := &listing.Offers[i]
		offerFacts := &factsByOfferNumber[offer.Number]

		if quantities[i].IsKnown() {
			offerFacts.Quantity = &quantities[i].Quantity
			offerFacts.QuantitySource = quantities[i].Source
		}

		offerFacts.Servings = float64(quantities[i].Servings)
		offerFacts.ServingsSource = quantities[i].ServingsSource

		pageGTIN := listing.Page.GTINs[offer.ID]
		if offer.GTIN == "" && pageGTIN != "" {
			offerFacts.GTIN = pageGTIN
			offerFacts.GTINSource = model.SourcePage
		}
	}
}

// extractBrand returns the brand field, or else the value of a brand attribute.
func extractBrand(details *model.Details) (string, model.FactSource) {
	if details.Brand != "" {
		return details.Brand, ""
	}

	for _, attribute := range details.Attributes {
		switch strings.ToLower(attribute.Name) {
		case "brand", "manufacturer", "marke", "hersteller", "marque", "marca", "merk", "marka":
			return attribute.Value, model.SourceAttribute
		}
	}

	return "", ""
}
