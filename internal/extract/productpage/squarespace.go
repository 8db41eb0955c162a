package productpage

import (
	"github.com/shopwren/shopwren/internal/model"
)

type squarespaceContext struct {
	Product struct {
		VariantAttributeNames shortList[string]
		Variants              variantList[squarespaceVariant]
	}
}

type squarespaceVariant struct {
	ID, SKU, GTIN    scalar
	Price, SalePrice struct{ CurrencyCode, DecimalValue scalar }
	OnSale           bool // SalePrice is also set without a sale
	Attributes       map[string]scalar
	Stock            struct {
		Unlimited bool
		Quantity  *float64
	}
}

func (e *extractor) extractSquarespaceOffers() offerSet {
	product := decodeFirstEmbeddedObject[squarespaceContext](e, "Static.SQUARESPACE_CONTEXT =").Product
	optionNames := product.VariantAttributeNames[:min(len(product.VariantAttributeNames), maxOptionGroups)]

	set := offerSet{source: SourceSquarespace}
	for _, name := range optionNames {
		set.options = append(set.options, sanitizeLabel(name))
	}

	for _, variant := range product.Variants {
		set.variants = append(set.variants, variant.toVariant(optionNames))
	}

	return set
}

func (v squarespaceVariant) toVariant(optionNames []string) model.Variant {
	var values []string
	for _, name := range optionNames {
		if value := v.Attributes[name]; value != "" {
			values = append(values, string(value))
		}
	}

	variant := model.Variant{
		ID:       string(v.ID),
		Name:     joinVariantName(values),
		SKU:      normalizeSKU(string(v.SKU)),
		GTIN:     normalizeGTIN(string(v.GTIN)),
		Price:    v.Price.DecimalValue.toAmount(),
		Currency: model.ParseCurrency(string(v.Price.CurrencyCode)),
		Stock:    convertStockCount(v.Stock.Quantity),
	}

	if v.OnSale {
		variant.CompareAtPrice = variant.Price
		variant.Price = v.SalePrice.DecimalValue.toAmount()
	}

	if v.Stock.Unlimited {
		variant.Stock = model.InStock
	}

	return variant
}
