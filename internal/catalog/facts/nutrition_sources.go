package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts/nutrition"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// nutritionText is one of a product's texts, with what it states.
type nutritionText struct {
	nutrition.Statement
	text   string
	source model.FactSource
}

// deriveNutrition sets the nutrition of the product or of its flavors, unless it is corrected, and the offers' nutrient
// totals. It runs after the corrections, because the totals depend on quantities and servings.
func (d *Deriver) deriveNutrition(facts *model.Facts, listing *model.Listing) {
	d.hasNutrientInTitle = nutrition.HasKeyword(listing.Title)
	texts := d.parseNutritionTexts(facts, listing)

	var titleShare nutrition.Statement

	if facts.NutritionSource != model.SourceCorrection {
		titleShare = nutrition.ParseTitleProteinShare(listing.Title)
		if isProteinBound(titleShare.Protein.Per100Grams, texts) {
			titleShare = nutrition.Statement{}
		}

		d.assignNutrition(facts, listing, texts, titleShare)
		applyItemNutrition(facts, listing)
	}

	d.deriveProteinTotals(facts, listing, texts, titleShare.Protein)
	d.deriveCreatineTotals(facts, listing, texts)
}

// isProteinBound reports whether one of texts states the number of a title's claim as an upper bound.
func isProteinBound(claim float64, texts []nutritionText) bool {
	return claim > 0 && slices.ContainsFunc(texts, func(text nutritionText) bool { return text.ProteinBound == claim })
}

// parseNutritionTexts returns the texts of listing that mention a nutrient, the most reliable first.
func (d *Deriver) parseNutritionTexts(facts *model.Facts, listing *model.Listing) []nutritionText {
	var texts []nutritionText

	addText := func(text string, source model.FactSource) {
		if text == "" {
			return
		}

		statement := nutrition.Parse(text)
		if d.contradictsProduct(statement, facts, listing) {
			statement = nutrition.Statement{Creatine: statement.Creatine}
		}

		texts = append(texts, nutritionText{Statement: statement, text: text, source: source})
	}

	addText(listing.Page.Nutrition, model.SourcePage)

	if slices.ContainsFunc(listing.Attributes, hasNutritionKeyword) {
		addText(FormatAttributeTable(listing.Attributes), model.SourceAttribute)
	}

	if nutrition.HasKeyword(listing.Description) {
		addText(d.description.ExtractText(), model.SourceDescription)
	}

	// OCR text is the least reliable, so it only fills in for the shop's own text.
	if !slices.ContainsFunc(texts, func(text nutritionText) bool { return text.Values != nil && text.Values.ProteinG != nil }) {
		addText(listing.Page.Label, model.SourceLabel)
	}

	return texts
}

// assignNutrition uses the first text with a table for each flavor, or else the best one, with the most exact form of its protein.
func (d *Deriver) assignNutrition(facts *model.Facts, listing *model.Listing, texts []nutritionText, titleShare nutrition.Statement) {
	var best nutritionText

	for i := range texts {
		text := &texts[i]

		if d.assignFlavorTables(facts, listing, text) {
			facts.Nutrition = text.Values
			facts.NutritionSource = text.source

			return
		}

		if scoreStatement(text.Statement) > scoreStatement(best.Statement) {
			best = *text
		}
	}

	best.RefineProtein(titleShare)

	for _, text := range texts {
		best.RefineProtein(text.Statement)
	}

	facts.Nutrition = best.Values
	facts.NutritionSource = best.source
}

// assignFlavorTables sets each offer's nutrition from the table under its flavor, and reports whether any offer has one.
// If the only table is that of some flavors, it clears the nutrients of text, which do not apply to the others.
func (d *Deriver) assignFlavorTables(facts *model.Facts, listing *model.Listing, text *nutritionText) bool {
	hasProtein := text.Values != nil && text.Values.ProteinG != nil
	hasTable := !text.IsFromProse && strings.Contains(text.text, "\t")

	if !text.IsContradictory && !hasProtein && !hasTable {
		return false
	}

	offersByFlavor := map[string][]*model.OfferFacts{}

	for i := range listing.Offers {
		offer := &facts.Offers[listing.Offers[i].Number]
		if flavor := resolveFlavor(facts, offer); flavor != "" {
			offersByFlavor[flavor] = append(offersByFlavor[flavor], offer)
		}
	}

	if len(offersByFlavor) == 0 {
		return false
	}

	valuesByFlavor, tableCount := nutrition.ParseFlavorTables(text.text, func(line string) []string {
		heading := d.titleParser.ParseVariant(line)
		if flavor := heading.ReadAsFlavor(); offersByFlavor[flavor] != nil {
			return []string{flavor}
		}

		var flavors []string
		for span := range heading.SelectSpans(title.Flavor) {
			flavors = append(flavors, span.Value)
		}

		return flavors
	})

	assignedCount := 0

	for flavor, values := range valuesByFlavor {
		for _, offer := range offersByFlavor[flavor] {
			offer.Nutrition = values
			assignedCount++
		}
	}

	if tableCount == 1 && assignedCount > 0 && assignedCount < len(listing.Offers) {
		text.Statement = nutrition.Statement{Creatine: text.Creatine}
	}

	return assignedCount > 0
}

func resolveFlavor(facts *model.Facts, offer *model.OfferFacts) string {
	return cmp.Or(offer.Attributes.Flavor, facts.SharedAttributes.Flavor)
}

func hasNutritionKeyword(attribute model.Attribute) bool {
	return nutrition.HasKeyword(attribute.Name) || nutrition.HasKeyword(attribute.Value)
}

// FormatAttributeTable returns one line for each attribute, with a tab between its name and value.
func FormatAttributeTable(attributes []model.Attribute) string {
	var table strings.Builder
	for _, attribute := range attributes {
		table.WriteString(attribute.Name + "\t" + attribute.Value + "\n")
	}

	return table.String()
}

// scoreStatement counts the known values. Protein outweighs all other values together, and in a table it does so twice.
func scoreStatement(statement nutrition.Statement) int {
	values := statement.Values
	if values == nil {
		return 0
	}

	otherValues := [...]*float64{values.ServingG, values.FatG, values.CarbohydrateG, values.EnergyKcal}
	proteinScore := len(otherValues) + 1

	score := 0
	for _, value := range otherValues {
		if value != nil {
			score++
		}
	}

	switch {
	case values.ProteinG == nil:
		return score
	case statement.IsFromProse:
		return score + proteinScore
	}

	return score + 2*proteinScore
}
