package review

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/catalog/facts/nutrition"
	"github.com/shopwren/shopwren/internal/catalog/facts/quantity"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxExcerptLength = 280
	// maxSearchedLength bounds the work for a page of entries with long descriptions.
	maxSearchedLength = 4000
)

// FindSource returns where the offer's value of field was read. It is empty if there is no value.
func (o Offer) FindSource(field model.CorrectionField) model.FactSource {
	switch field {
	case model.QuantityField:
		return o.Facts.QuantitySource
	case model.NutritionField:
		return cmp.Or(o.Facts.NutritionSource, o.Listing.Facts.NutritionSource)
	default:
		return ""
	}
}

// QuoteText returns the sentences about field from the text in which its value was read, or else from the description.
// It returns "" for a value from the title or the variant name.
func (o Offer) QuoteText(field model.CorrectionField) string {
	if field != model.QuantityField && field != model.NutritionField {
		return o.Listing.Facts.Snippet
	}

	var text string

	switch o.FindSource(field) {
	case model.SourceTitle, model.SourceVariant, model.SourceTitleAndVariant, model.SourceCorrection, model.SourceItem:
		return ""
	case model.SourceAttribute:
		text = facts.FormatAttributeTable(o.Listing.Attributes)
	case model.SourcePage:
		text = o.Listing.Page.Nutrition
	case model.SourceLabel:
		text = o.Listing.Page.Label
	default:
		text = htmldoc.NewFragment(o.Listing.Description).ExtractPrefix((maxSearchedLength + 1) * utf8.UTFMax)
	}

	isRelevant := func(sentence string) bool { return parseQuantity(sentence) != nil }
	if field == model.NutritionField {
		isRelevant = nutrition.HasKeyword
	}

	var sentences []string
	text = model.TruncateWithEllipsis(text, maxSearchedLength)

	for sentence := range strings.Lines(strings.ReplaceAll(text, ". ", ".\n")) {
		if strings.ContainsAny(sentence, "0123456789") && isRelevant(sentence) {
			sentences = append(sentences, model.SanitizeLine(sentence))
		}
	}

	return model.TruncateWithEllipsis(cmp.Or(strings.Join(sentences, " · "), o.Listing.Facts.Snippet), maxExcerptLength)
}

// parseQuantity returns nil unless text states one quantity.
func parseQuantity(text string) *model.Quantity {
	result := quantity.Parse(text, "")
	if !result.IsKnown() {
		return nil
	}

	return &result.Quantity
}
