package cli

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/productpage"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// productRecord is the JSON representation of an inspected product page.
type productRecord struct {
	IsProduct bool    `json:"is_product"`
	Title     *string `json:"title"`
	Variant   *string `json:"variant"`
	model.PriceRecord
	Stock string  `json:"stock"`
	SKU   *string `json:"sku"`
	GTIN  *string `json:"gtin"`
	Brand *string `json:"brand"`
	model.FactsRecord
	UnitPrice *string           `json:"unit_price"`
	Servings  *float64          `json:"servings"`
	Rating    *model.Rating     `json:"rating"`
	Nutrition *model.Nutrition  `json:"nutrition"`
	NotGoods  bool              `json:"not_goods"`
	Sources   map[string]string `json:"sources"`

	Attributes model.AttributesRecord `json:"attributes"`
	Variants   []variantRecord        `json:"variants"`
	model.TermsRecord
}

// variantRecord is the JSON representation of one variant of an inspected product page.
type variantRecord struct {
	ID   *string `json:"variant_id"`
	Name *string `json:"variant"`
	model.PriceRecord
	Stock string  `json:"stock"`
	SKU   *string `json:"sku"`
	GTIN  *string `json:"gtin"`
}

func (inv *invocation) printProductPage(document *htmldoc.Document) error {
	selectors := inv.config.GetShopSelectors(model.DeriveShopName(document.URL.Hostname()))
	extraction := productpage.ExtractWithSelectors(document, selectors)

	glossary, err := title.NewGlossary(inv.config.Vocabulary)
	if err != nil {
		return err
	}

	listing, offer := deriveListing(&extraction, glossary)

	record := productRecord{
		IsProduct:   extraction.IsProduct,
		Title:       model.NilIfZero(listing.Title),
		Variant:     model.NilIfZero(offer.Name),
		PriceRecord: offer.PriceRecord(),
		Stock:       offer.Stock.String(),
		SKU:         model.NilIfZero(offer.SKU),
		GTIN:        model.NilIfZero(offer.GTIN),
		Brand:       model.NilIfZero(listing.Facts.Brand),
		FactsRecord: offer.Facts.Record(),
		UnitPrice:   offer.UnitPrice().FormatNullable(offer.Currency),
		Servings:    model.NilIfZero(offer.ServingCount(offer.ResolveNutrition(listing.Facts.Nutrition))),
		Rating:      listing.Facts.Rating,
		Nutrition:   offer.ResolveNutrition(listing.Facts.Nutrition),
		NotGoods:    listing.Facts.NotGoods,
		Sources:     collectFieldSources(&extraction, listing, offer),
		Attributes:  listing.Facts.ResolveAttributes(offer).Record(),
		Variants:    buildVariantRecords(extraction.Variants),
		TermsRecord: offer.TermsRecord(),
	}

	if !extraction.IsProduct {
		inv.printMessage("This does not appear to be a product page, so only its title was extracted.")
	}

	if selectors != nil && !offer.Price.IsKnown() {
		inv.printMessage("The selectors of this shop found no price, or several that differ.")
	}

	rows := []inspectionRow{
		{field: "title", value: listing.Title},
		{field: "variant", value: offer.Name},
		{field: "price", value: offer.Price.FormatDecimal(offer.Currency)},
		{field: "was", value: offer.CompareAtPrice.FormatDecimal(offer.Currency)},
		{field: "currency", value: string(offer.Currency)},
		{field: "stock", value: record.Stock},
		{field: "sku", value: offer.SKU},
		{field: "gtin", value: offer.GTIN},
		{field: "brand", value: listing.Facts.Brand},
		{field: "quantity", value: describeQuantity(offer)},
		{field: "servings", value: describeServings(record.Servings)},
		{field: "rating", value: describeRating(record.Rating)},
		{field: "nutrition", value: describeNutrition(record.Nutrition)},
	}

	if record.SubscriptionPrice != nil {
		rows = append(rows, inspectionRow{field: "subscription", value: *record.SubscriptionPrice + " per delivery"})
	}

	if record.MinQuantity != nil {
		rows = append(rows, inspectionRow{field: "minimum", value: strconv.Itoa(*record.MinQuantity)})
	}

	for i := range rows {
		rows[i].evidence = record.Sources[rows[i].field]
	}

	return inv.printInspection(record, appendVariantRows(rows, &extraction))
}

func buildVariantRecords(variants []model.Variant) []variantRecord {
	records := make([]variantRecord, len(variants))
	for i, variant := range variants {
		records[i] = variantRecord{
			ID:          model.NilIfZero(variant.ID),
			Name:        model.NilIfZero(variant.Name),
			PriceRecord: variant.PriceRecord(),
			Stock:       variant.Stock.String(),
			SKU:         model.NilIfZero(variant.SKU),
			GTIN:        model.NilIfZero(variant.GTIN),
		}
	}

	return records
}

func appendVariantRows(rows []inspectionRow, extraction *productpage.Extraction) []inspectionRow {
	if len(extraction.Variants) < 2 {
		return rows
	}

	for i, variant := range extraction.Variants {
		priceText := cmp.Or(variant.Price.FormatDecimal(variant.Currency), "no price")
		rows = append(rows, inspectionRow{
			field:    fmt.Sprintf("variant %d", i+1),
			value:    fmt.Sprintf("%s: %s, stock %s", variant.Name, priceText, variant.Stock),
			evidence: string(extraction.Sources["variants"]),
		})
	}

	return rows
}

// deriveListing returns the page's product as a crawl would store it, and the offer that the page shows first.
func deriveListing(extraction *productpage.Extraction, glossary *title.Glossary) (*model.Listing, *model.Offer) {
	listing := &model.Listing{Shop: &model.Shop{}, Title: extraction.Title, Description: extraction.Description, Details: extraction.Details}
	listing.Page.Nutrition = extraction.NutritionText

	listing.Page.SetTerms("", extraction.MapTerms(extraction.Variants, ""))

	variants := []model.Variant{extraction.Offer}
	for _, variant := range extraction.Variants {
		if variant.ID != extraction.Offer.ID {
			variants = append(variants, variant)
		}
	}

	for number, variant := range variants {
		listing.Offers = append(listing.Offers, model.Offer{Variant: variant, Number: number, Listed: true})
	}

	firstOffer := &listing.Offers[0]

	if extraction.IsProduct {
		var deriver facts.Deriver
		deriver.SetGlossary(glossary)

		listing.Facts = deriver.Derive(listing, nil, nil)
		firstOffer.Facts = listing.Facts.Offers[0]
		facts.SetTerms(listing)
	}

	return listing, firstOffer
}

// collectFieldSources returns the source of each field that has one.
func collectFieldSources(extraction *productpage.Extraction, listing *model.Listing, offer *model.Offer) map[string]string {
	sources := map[string]string{}
	for field, source := range extraction.Sources {
		sources[field] = string(source)
	}

	sources["brand"] = cmp.Or(string(listing.Facts.BrandSource), sources["brand"])
	sources["quantity"] = string(offer.Facts.QuantitySource)
	sources["servings"] = string(offer.Facts.ServingsSource)
	sources["nutrition"] = string(listing.Facts.NutritionSource)

	maps.DeleteFunc(sources, func(_, source string) bool { return source == "" })

	return sources
}

func describeServings(servings *float64) string {
	if servings == nil {
		return ""
	}

	return fmt.Sprintf("%.6g", *servings)
}

func describeQuantity(offer *model.Offer) string {
	quantity := offer.Facts.Quantity
	if quantity == nil {
		return ""
	}

	text := fmt.Sprintf("%.10g %s", quantity.Amount, quantity.Unit)

	unitPrice := offer.UnitPrice()
	if unitPrice.IsKnown() {
		text += fmt.Sprintf(", %s per %s", unitPrice.FormatDecimal(offer.Currency), quantity.Unit.PriceUnit())
	}

	return text
}

func describeRating(rating *model.Rating) string {
	switch {
	case rating == nil:
		return ""
	case rating.Count == nil:
		return fmt.Sprintf("%g of 5", rating.Value)
	default:
		return fmt.Sprintf("%g of 5 from %d ratings", rating.Value, *rating.Count)
	}
}

func describeNutrition(nutrition *model.Nutrition) string {
	if nutrition == nil {
		return ""
	}

	var parts []string
	addIfKnown := func(format string, value *float64) {
		if value != nil {
			parts = append(parts, fmt.Sprintf(format, *value))
		}
	}

	addIfKnown("%g%% protein", nutrition.ProteinG)
	addIfKnown("%g%% fat", nutrition.FatG)
	addIfKnown("%g%% carbohydrate", nutrition.CarbohydrateG)
	addIfKnown("%g kcal per 100 g", nutrition.EnergyKcal)
	addIfKnown("%g g per serving", nutrition.ServingG)

	return strings.Join(parts, ", ")
}
