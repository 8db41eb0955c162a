package productpage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

func (e *extractor) extractRating() {
	for _, item := range e.mainItems {
		setIfUnset(e, "rating", &e.Rating, parseAggregateRating(item.FindItem("aggregateRating")), Source(item.Syntax))
	}

	// Review plugins write a separate item that refers to the product.
	for _, item := range e.structuredData.FilterByType("AggregateRating") {
		reviewed := item.FindProperty("itemReviewed")
		isProduct := reviewed.Item == nil || reviewed.Item.HasType(productTypes...)
		if slices.Contains(e.mainItems, reviewed.Item) || isProduct && reviewed.NormalizedText() == e.Title {
			setIfUnset(e, "rating", &e.Rating, parseAggregateRating(item), Source(item.Syntax))
		}
	}

	for _, badge := range e.elements.reviewBadges {
		id := cmp.Or(htmldoc.Attr(badge, "data-id"), htmldoc.Attr(badge.Parent, "data-id"))
		hasSameID := id != "" && id == e.ID
		isIDUnknown := id == "" || e.ID == ""

		if hasSameID || isIDUnknown && e.layout.IsInMainProduct(badge) {
			value := cmp.Or(htmldoc.Attr(badge, "data-average-rating"), htmldoc.Attr(badge, "data-rating"))
			count := cmp.Or(htmldoc.Attr(badge, "data-number-of-reviews"), htmldoc.Attr(badge, "data-raters"))
			setIfUnset(e, "rating", &e.Rating, parseRating(value, "", count), SourceReviewBadge)
		}
	}
}

func parseAggregateRating(item *htmldoc.Item) *model.Rating {
	return parseRating(item.Text("ratingValue"), item.Text("bestRating"), item.Text("ratingCount", "reviewCount"))
}

// parseRating converts a rating to a scale of 5. It returns nil if the count is 0 or the value is out of range.
func parseRating(valueText, bestText, countText string) *model.Rating {
	const maxScale = 100

	if countText == "0" {
		return nil
	}

	valueText, scaleText, _ := strings.Cut(valueText, "/")
	scaleText = cmp.Or(bestText, scaleText, "5")
	scale, _ := strconv.ParseFloat(normalizeDecimalPoint(scaleText), 64)
	countText = groupSeparatorRemover.Replace(strings.TrimSuffix(countText, ".0"))

	return model.ParseRating(normalizeDecimalPoint(valueText), min(scale, maxScale), countText)
}

var groupSeparatorRemover = strings.NewReplacer(",", "", ".", "", " ", "", "(", "", ")", "")

func normalizeDecimalPoint(decimal string) string {
	return strings.Replace(strings.TrimSpace(decimal), ",", ".", 1)
}
