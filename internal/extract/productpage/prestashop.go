package productpage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// prestaShopProduct is the displayed combination in PrestaShop 1.7 and later.
type prestaShopProduct struct {
	Price             scalar `json:"price_amount"`
	RegularPrice      scalar `json:"price_without_reduction"`
	ShowPrice         scalar `json:"show_price"`
	AvailableForOrder scalar `json:"available_for_order"`
	Availability      scalar
	Quantity          scalar
	Attributes        map[string]struct{ Reference, EAN13, UPC scalar } // by group; each repeats the combination's identifiers
}

func (e *extractor) extractPrestaShopOffers() offerSet {
	if e.elements.prestaShopDetails == nil {
		return offerSet{}
	}

	var product prestaShopProduct
	decodeFirstJSONValue(htmldoc.Attr(e.elements.prestaShopDetails, "data-product"), &product)

	if product.ShowPrice == "0" {
		return offerSet{}
	}

	variant := model.Variant{Price: product.Price.toAmount()}

	// The regular price always includes tax, so it is taken only where the page shows it.
	if regular := roundToCents(product.RegularPrice.toAmount().Float()); e.layout.HasAmount(regular) {
		variant.CompareAtPrice = regular
	}

	switch {
	case product.Availability == "unavailable", product.AvailableForOrder == "0":
		variant.Stock = model.OutOfStock
	case slices.Contains([]scalar{"available", "in_stock", "last_remaining_items"}, product.Availability):
		variant.Stock = model.InStock
	}

	for _, key := range slices.Sorted(maps.Keys(product.Attributes)) {
		attribute := product.Attributes[key]
		variant.SKU = cmp.Or(variant.SKU, normalizeSKU(string(attribute.Reference)))
		variant.GTIN = cmp.Or(variant.GTIN, normalizeGTIN(string(attribute.EAN13)), normalizeGTIN(string(attribute.UPC)))
	}

	variant.Backorder = variant.Stock == model.InStock && product.Quantity != "" && !product.Quantity.toAmount().IsPositive()

	return offerSet{source: SourcePrestaShop, variants: []model.Variant{variant}}
}

func (e *extractor) expandPrestaShopOptions() {
	groups := e.parseOptionFields(func(field *html.Node) bool {
		return strings.HasPrefix(htmldoc.Attr(field, "name"), "group[") && htmldoc.HasAttr(field, "data-product-attribute")
	})

	e.expandOptions(groups, SourcePrestaShop, nil)
}

// prestaShopCombination is a variant in PrestaShop 1.6 and thirty bees.
type prestaShopCombination struct {
	Values           map[string]scalar `json:"attributes_values"`
	NetSurcharge     float64           `json:"price"`
	Ecotax           float64
	Quantity         *float64
	Reference, EAN13 scalar
	Discount         struct {
		Price, Reduction scalar
		Type             scalar `json:"reduction_type"`
		IncludesTax      scalar `json:"reduction_tax"`
	} `json:"specific_price"`
}

// extractPrestaShopCombinations computes the prices as the theme's script does. It returns nothing unless the page
// shows one of them, since customer groups and currencies change the computation.
func (e *extractor) extractPrestaShopCombinations() offerSet {
	combinations := decodeFirstEmbeddedObject[map[string]prestaShopCombination](e, "var combinations =")
	if len(combinations) == 0 || e.readScriptVariable("currencyRate") != 1.0 {
		return offerSet{}
	}

	netPrice, _ := e.readScriptVariable("productBasePriceTaxExcl").(float64)
	taxRate, _ := e.readScriptVariable("taxRate").(float64)
	allowsBackorder := e.readScriptVariable("allowBuyWhenOutOfStock") == true

	set := offerSet{source: SourcePrestaShop}
	ids := slices.Sorted(maps.Keys(combinations))

	for _, id := range ids[:min(len(ids), maxVariants)] {
		variant := combinations[id].toVariant(netPrice, 1+taxRate/100)
		variant.ID = model.SanitizeLine(id)

		if allowsBackorder && variant.Stock == model.OutOfStock {
			variant.Stock = model.InStock
			variant.Backorder = true
		}

		set.variants = append(set.variants, variant)
	}

	if !slices.ContainsFunc(set.variants, func(variant model.Variant) bool { return e.isPriceVisible(variant.Price) }) {
		return offerSet{}
	}

	return set
}

// readScriptVariable returns the JSON value in "var name = value", or nil.
func (e *extractor) readScriptVariable(name string) any {
	const maxValueBytes = 40

	source := e.findScriptAfter("var " + name + " =")
	source, _, _ = strings.Cut(source[:min(len(source), maxValueBytes)], ";")

	var value any
	decodeFirstJSONValue(source, &value)

	return value
}

func (c prestaShopCombination) toVariant(netPrice, taxFactor float64) model.Variant {
	var values []string
	for _, key := range slices.Sorted(maps.Keys(c.Values)) {
		values = append(values, string(c.Values[key]))
	}

	regular := (netPrice + c.NetSurcharge) * taxFactor
	reduction := c.Discount.Reduction.toAmount().Float()

	switch {
	case c.Ecotax != 0 || c.Discount.Price.toAmount().IsPositive():
		regular = 0
	case c.Discount.Type == "percentage":
		reduction *= regular
	case c.Discount.IncludesTax == "0":
		reduction *= taxFactor
	}

	variant := model.Variant{
		Name:       joinVariantName(values),
		SKU:        normalizeSKU(string(c.Reference)),
		GTIN:       normalizeGTIN(string(c.EAN13)),
		PriceState: buildSaleState(roundToCents(regular), roundToCents(regular-reduction)),
	}

	variant.Stock = convertStockCount(c.Quantity)

	return variant
}
