package productpage

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// ikasProduct is the product in the Next.js data of an ikas page.
type ikasProduct struct {
	Variants     variantList[ikasVariant]
	VariantTypes shortList[struct{ VariantType struct{ Name scalar } }]
}

type ikasVariant struct {
	ID, SKU          scalar
	BarcodeList      shortList[scalar]
	VariantValues    shortList[struct{ Name scalar }]
	Prices           shortList[ikasPrice]
	BundleSettings   *struct{}
	IsActive         *bool
	Deleted          bool
	SellIfOutOfStock bool
	Stock            *float64 // the sum of Stocks for the storefront's locations
	Stocks           shortList[struct{ StockCount float64 }]
}

type ikasPrice struct {
	PriceListID              scalar
	SellPrice, DiscountPrice scalar
	CampaignPrice            struct{ CampaignPrice scalar }
	Currency, CurrencyCode   scalar
}

// ikasConfig has a routing for each market of the shop.
type ikasConfig struct {
	StorefrontRoutingID scalar
	Routings            variantList[struct{ ID, PriceListID scalar }]
}

func (c ikasConfig) findPriceListID() scalar {
	for _, routing := range c.Routings {
		if routing.ID == c.StorefrontRoutingID {
			return routing.PriceListID
		}
	}

	return ""
}

func (e *extractor) extractIkasOffers() offerSet {
	product := decodeFirstEmbeddedObject[ikasProduct](e, `"pageSpecificData":{`)
	if len(product.Variants) == 0 {
		return offerSet{}
	}

	priceListID := decodeFirstEmbeddedObject[ikasConfig](e, `"configJson":{`).findPriceListID()
	set := offerSet{source: SourceIkas}

	for _, option := range product.VariantTypes {
		set.options = append(set.options, string(option.VariantType.Name))
	}

	for _, variant := range product.Variants {
		if !variant.Deleted && (variant.IsActive == nil || *variant.IsActive) {
			set.variants = append(set.variants, variant.toVariant(priceListID))
		}
	}

	return set
}

func (v ikasVariant) toVariant(priceListID scalar) model.Variant {
	var values []string
	for _, value := range v.VariantValues {
		values = append(values, string(value.Name))
	}

	variant := model.Variant{
		ID:         string(v.ID),
		Name:       joinVariantName(values),
		Link:       "?vid=" + url.QueryEscape(string(v.ID)),
		SKU:        normalizeSKU(string(v.SKU)),
		PriceState: v.findPriceState(priceListID),
	}

	for _, barcode := range v.BarcodeList {
		variant.GTIN = cmp.Or(variant.GTIN, normalizeGTIN(string(barcode)))
	}

	variant.Stock = convertStockCount(v.countStock())
	if v.SellIfOutOfStock {
		variant.Stock = model.InStock
	}

	return variant
}

// findPriceState returns the price in the storefront's price list. The default list has no ID.
// A bundle has none, since it costs the sum of its parts.
func (v ikasVariant) findPriceState(priceListID scalar) model.PriceState {
	index := slices.IndexFunc(v.Prices, func(entry ikasPrice) bool { return entry.PriceListID == priceListID })
	if index < 0 || v.BundleSettings != nil {
		return model.PriceState{}
	}

	entry := v.Prices[index]
	state := buildSaleState(entry.SellPrice.toAmount(), cmp.Or(entry.CampaignPrice.CampaignPrice, entry.DiscountPrice).toAmount())
	state.Currency = model.ParseCurrency(string(cmp.Or(entry.CurrencyCode, entry.Currency)))

	return state
}

// countStock returns nil if the variant has no stock data.
func (v ikasVariant) countStock() *float64 {
	if v.Stock != nil || len(v.Stocks) == 0 {
		return v.Stock
	}

	total := 0.0
	for _, location := range v.Stocks {
		total += location.StockCount
	}

	return &total
}
