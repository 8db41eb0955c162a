package productpage

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

type wooVariation struct {
	ID           json.Number `json:"variation_id"`
	Attributes   map[string]string
	Price        json.Number `json:"display_price"`
	RegularPrice json.Number `json:"display_regular_price"`
	IsInStock    *bool       `json:"is_in_stock"`
	Availability string      `json:"availability_html"`
	SKU          string
	MinQuantity  scalar `json:"min_qty"`
}

// wooOption is a select element of the variation form, with the label of each value.
type wooOption struct {
	field  string
	labels map[string]string
}

// extractWooCommerceOffers parses the form of a variable product. Above 30 variations its data is only "false".
func (e *extractor) extractWooCommerceOffers() offerSet {
	if e.elements.variationForm == nil {
		return offerSet{}
	}

	var variations []wooVariation
	decodeFirstJSONValue(htmldoc.Attr(e.elements.variationForm, "data-product_variations"), &variations)
	options, names := e.extractWooOptions()
	set := offerSet{source: SourceWooCommerce, options: names}

	for _, variation := range variations[:min(len(variations), maxVariants)] {
		variant := variation.toVariant(options)
		set.variants = append(set.variants, variant)

		if count := parseMinQuantity(string(variation.MinQuantity)); count > 0 {
			e.statements = append(e.statements, termsStatement{variant: variant, terms: VariantTerms{MinQuantity: count}, mayBeOtherProduct: true})
		}
	}

	return set
}

func (e *extractor) extractWooOptions() (options []wooOption, names []string) {
	const maxOptions = 10
	labels := map[string]string{}
	for node := range e.elements.variationForm.Descendants() {
		field := htmldoc.Attr(node, "name")
		switch {
		case node.Data == "label":
			labels[htmldoc.Attr(node, "for")] = model.SanitizeLine(htmldoc.ExtractText(node))
		case node.Data == "select" && strings.HasPrefix(field, "attribute_") && len(options) < maxOptions:
			option := wooOption{field: field, labels: map[string]string{}}
			for choice := range node.ChildNodes() {
				option.labels[htmldoc.Attr(choice, "value")] = htmldoc.RawText(choice)
			}

			name := cmp.Or(labels[htmldoc.Attr(node, "id")], model.SanitizeLine(strings.TrimPrefix(field, "attribute_")))
			options = append(options, option)
			names = append(names, name)
		}
	}

	return options, names
}

func (v wooVariation) toVariant(options []wooOption) model.Variant {
	var values []string
	query := url.Values{}
	for _, option := range options {
		if value := v.Attributes[option.field]; value != "" { // an empty value matches any
			values = append(values, model.SanitizeLine(cmp.Or(option.labels[value], value)))
			query.Set(option.field, value)
		}
	}

	variant := model.Variant{
		ID:             v.ID.String(),
		Name:           joinVariantName(values),
		SKU:            normalizeSKU(v.SKU),
		Price:          price.ParseDecimal(v.Price.String()),
		CompareAtPrice: price.ParseDecimal(v.RegularPrice.String()),
		Stock:          model.ConvertStockFlag(v.IsInStock),
		Backorder:      strings.Contains(v.Availability, "available-on-backorder"),
	}

	if len(query) > 0 {
		variant.Link = "?" + query.Encode()
	}

	return variant
}
