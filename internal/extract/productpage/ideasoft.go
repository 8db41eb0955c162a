package productpage

import (
	"regexp"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// The product in an IdeaSoft page is a JavaScript literal, whose keys have no quotes.
var (
	ideaSoftPricePattern   = regexp.MustCompile(`,\s*salePrice: ?([0-9.]+)`)
	ideaSoftSKUPattern     = regexp.MustCompile(`,\s*sku: ?("(?:[^"\\]|\\.)*")`)
	ideaSoftVariantPattern = regexp.MustCompile(`,\s*variantName: ?("(?:[^"\\]|\\.)*")`)
)

// extractIdeaSoftOffers reads salePrice, which includes tax and discounts. The literal's currency is that of the
// shop's base price, so it is left to the markup.
func (e *extractor) extractIdeaSoftOffers() offerSet {
	const maxLiteralBytes = 4096

	literal := e.findScriptAfter("pageParams = {product:")
	literal = literal[:min(len(literal), maxLiteralBytes)]

	readField := func(pattern *regexp.Regexp) scalar {
		var value scalar
		if match := pattern.FindStringSubmatch(literal); match != nil {
			decodeFirstJSONValue(match[1], &value)
		}

		return value
	}

	variant := model.Variant{
		Name:  string(readField(ideaSoftVariantPattern)),
		SKU:   normalizeSKU(string(readField(ideaSoftSKUPattern))),
		Price: readField(ideaSoftPricePattern).toAmount(),
	}

	return offerSet{source: SourceIdeaSoft, variants: []model.Variant{variant}}
}

// expandIdeaSoftOptions lists the variants by name. The page loads their prices with a POST request.
func (e *extractor) expandIdeaSoftOptions() {
	if len(e.elements.ideaSoftGroups) > maxOptionGroups {
		return
	}

	var groups []optionGroup
	seenGroupIDs := map[string]bool{}

	for _, element := range e.elements.ideaSoftGroups {
		if groupID := htmldoc.Attr(element, "data-group-id"); !seenGroupIDs[groupID] {
			seenGroupIDs[groupID] = true
			groups = append(groups, parseIdeaSoftGroup(element))
		}
	}

	e.expandOptions(groups, SourceIdeaSoft, nil)
}

func parseIdeaSoftGroup(element *html.Node) optionGroup {
	var group optionGroup
	seenIDs := map[string]bool{"": true}

	for node := range element.Descendants() {
		if htmldoc.HasAttrToken(node, "class", "variant-group-title") && group.name == "" {
			group.name = sanitizeLabel(extractLabelText(node))
		}

		id := sanitizeLabel(htmldoc.Attr(node, "data-option-id"))
		label := sanitizeLabel(htmldoc.Attr(node, "data-option-title"))

		if label != "" && !seenIDs[id] && len(group.values) < maxVariants {
			seenIDs[id] = true
			group.values = append(group.values, optionValue{id: id, label: label})
		}
	}

	return group
}
