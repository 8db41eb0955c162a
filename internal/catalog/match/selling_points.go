package match

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// The minimum size of a marketplace title, and of a segment that is a selling point.
const (
	minMarketplaceTitleBytes   = 100
	minMarketplaceSegmentCount = 4
	minSellingPointWordCount   = 4
)

// removeSellingPoints returns text, the source of parsed, without the "|" segments in which marketplaces advertise a
// food: the long ones after the size, except that of the first flavor. It returns false if there are none.
func removeSellingPoints(text string, parsed *title.Title) (string, bool) {
	if len(text) < minMarketplaceTitleBytes || !parsed.Head.Class.HasAny(title.Consumable) {
		return "", false
	}

	segments := strings.Split(text, "|")
	if len(segments) < minMarketplaceSegmentCount {
		return "", false
	}

	sizeIndex := findSegmentIndex(parsed, title.Quantity, title.Servings)
	if sizeIndex < 0 {
		return "", false
	}

	flavorIndex := findSegmentIndex(parsed, title.Flavor)
	packIndex := findSegmentIndex(parsed, title.PackCount)
	quantityIndex := findSegmentIndex(parsed, title.Quantity)

	var retained []string
	for index, segment := range segments {
		isIdentifying := index <= sizeIndex || index == flavorIndex || index == packIndex || index == quantityIndex
		if isIdentifying || len(strings.Fields(segment)) < minSellingPointWordCount {
			retained = append(retained, segment)
		}
	}

	return strings.Join(retained, "|"), len(retained) < len(segments)
}

// findSegmentIndex returns the index of the "|" segment with the first span of one of kinds, or -1.
func findSegmentIndex(parsed *title.Title, kinds ...title.Kind) int {
	spanIndex := slices.IndexFunc(parsed.Spans, func(span title.Span) bool { return slices.Contains(kinds, span.Kind) })
	if spanIndex < 0 {
		return -1
	}

	segmentIndex := 0
	for _, t := range parsed.Tokens[:parsed.Spans[spanIndex].Start] {
		if t.Kind == token.Symbol && t.Text == "|" {
			segmentIndex++
		}
	}

	return segmentIndex
}
