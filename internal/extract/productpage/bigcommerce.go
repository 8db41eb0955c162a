package productpage

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const bigCommerceMarker = "var BCData ="

// bigCommerceData describes the displayed variant, or the whole product if no option is selected.
type bigCommerceData struct {
	Attributes struct {
		SKU, UPC, GTIN       scalar
		InStock, Purchasable *bool
		InStockValues        variantList[scalar] `json:"in_stock_attributes"`
		ModifierValues       variantList[scalar] `json:"available_modifier_values"`
		Price                struct {
			Gross        bigCommerceMoney `json:"with_tax"`
			Net          bigCommerceMoney `json:"without_tax"`
			RegularGross bigCommerceMoney `json:"non_sale_price_with_tax"`
			RegularNet   bigCommerceMoney `json:"non_sale_price_without_tax"`
			Range        *struct{}        `json:"price_range"`
		}
	} `json:"product_attributes"`
}

type bigCommerceMoney struct{ Value, Currency scalar }

func (e *extractor) extractBigCommerceOffers() offerSet {
	attributes := decodeFirstEmbeddedObject[bigCommerceData](e, bigCommerceMarker).Attributes

	current := attributes.Price.Gross
	regular := attributes.Price.RegularGross

	if current.Value == "" {
		current = attributes.Price.Net
		regular = attributes.Price.RegularNet
	}

	variant := model.Variant{
		SKU:            normalizeSKU(string(attributes.SKU)),
		GTIN:           cmp.Or(normalizeGTIN(string(attributes.GTIN)), normalizeGTIN(string(attributes.UPC))),
		Price:          current.Value.toAmount(),
		CompareAtPrice: regular.Value.toAmount(),
		Currency:       model.ParseCurrency(string(current.Currency)),
		Stock:          model.ConvertStockFlag(attributes.InStock),
	}

	if model.ConvertStockFlag(attributes.Purchasable) == model.OutOfStock {
		variant.Stock = model.OutOfStock
	}

	return offerSet{source: SourceBigCommerce, variants: []model.Variant{variant}}
}

func (e *extractor) expandBigCommerceOptions() {
	groups := e.parseOptionFields(func(field *html.Node) bool { return strings.HasPrefix(htmldoc.Attr(field, "name"), "attribute[") })
	if len(groups) == 0 {
		return
	}

	attributes := decodeFirstEmbeddedObject[bigCommerceData](e, bigCommerceMarker).Attributes
	if attributes.InStock == nil {
		return
	}

	// A modifier, such as a delivery interval or an engraving, makes no variant.
	groups = slices.DeleteFunc(groups, func(group optionGroup) bool {
		return slices.ContainsFunc(group.values, func(value optionValue) bool {
			return slices.Contains(attributes.ModifierValues, scalar(value.id))
		})
	})

	// With a range, the price is its low end, even if the form has a default.
	hasPriceRange := attributes.Price.Range != nil
	if hasPriceRange {
		clearSelection(groups)
	}

	offer := e.Variants[0]
	hasUniformPrice := !hasPriceRange && findSelectedCombination(groups) == nil

	e.expandOptions(groups, SourceBigCommerce, func(variant *model.Variant, values combination) {
		if hasUniformPrice {
			variant.Price = offer.Price
			variant.CompareAtPrice = offer.CompareAtPrice
		}

		variant.Stock = cmp.Or(variant.Stock, deriveBigCommerceStock(values, attributes.InStockValues, offer.Stock))
	})

	if hasUniformPrice && len(e.Variants) > 1 {
		e.Variants = e.Variants[1:] // the variants have the price of the unnamed offer
		e.HasPriceRange = false
	}
}

func clearSelection(groups []optionGroup) {
	for _, group := range groups {
		for i := range group.values {
			group.values[i].isSelected = false
		}
	}
}

// deriveBigCommerceStock derives a variant's stock from inStockValues, the option values that occur in any variant in stock.
func deriveBigCommerceStock(values combination, inStockValues []scalar, productStock model.Stock) model.Stock {
	hasSoldOutValue := slices.ContainsFunc(values, func(value optionValue) bool { return !slices.Contains(inStockValues, scalar(value.id)) })

	switch {
	case len(inStockValues) == 0 && productStock != model.OutOfStock:
		return model.StockUnknown
	case hasSoldOutValue:
		return model.OutOfStock
	case len(values) == 1:
		return model.InStock
	default:
		return model.StockUnknown
	}
}
