package productpage

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// ticimaxModel is the productDetailModel of a Ticimax page.
type ticimaxModel struct {
	Currency scalar                      `json:"productCurrency"`
	Product  ticimaxVariant              // the displayed variant
	Variants variantList[ticimaxVariant] `json:"products"` // empty for a product without options
	Options  variantList[struct {
		VariantID scalar `json:"urunID"`
		Name      scalar `json:"ekSecenekTipiTanim"`
		Value     scalar `json:"tanim"`
	}] `json:"productVariantData"`
}

// ticimaxVariant has net prices, each with its tax and with the text that the page displays.
type ticimaxVariant struct {
	ID          scalar
	SKU         scalar   `json:"stokKodu"`
	Barcode     scalar   `json:"barkod"`
	IsActive    *bool    `json:"aktif"`
	StockCount  *float64 `json:"stokAdedi"`
	Currency    scalar   `json:"paraBirimiKodu"`
	TaxRate     scalar   `json:"kdvOrani"`
	RegularNet  scalar   `json:"satisFiyati"`
	RegularTax  scalar   `json:"satisKDV"`
	RegularText scalar   `json:"satisFiyatiStr"`
	SaleNet     scalar   `json:"indirimliFiyati"`
	SaleTax     scalar   `json:"indirimliKDV"`
	SaleText    scalar   `json:"indirimliFiyatiStr"`
	CurrentNet  scalar   `json:"urunFiyatiOrjinal"`
	CurrentTax  scalar   `json:"urunFiyatiOrjinalKDV"`
}

func (e *extractor) extractTicimaxOffers() offerSet {
	product := decodeFirstEmbeddedObject[ticimaxModel](e, "productDetailModel =")
	if len(product.Variants) == 0 {
		product.Variants = append(product.Variants, product.Product)
	}

	set := offerSet{source: SourceTicimax}
	valuesByID := map[scalar][]string{}

	for _, option := range product.Options {
		if len(set.options) < maxOptionGroups && !slices.Contains(set.options, string(option.Name)) {
			set.options = append(set.options, string(option.Name))
		}

		if len(valuesByID[option.VariantID]) < maxOptionGroups {
			valuesByID[option.VariantID] = append(valuesByID[option.VariantID], sanitizeLabel(string(option.Value)))
		}
	}

	for _, entry := range product.Variants {
		if entry.IsActive != nil && !*entry.IsActive {
			continue
		}

		entry.Currency = cmp.Or(entry.Currency, product.Currency)
		variant := entry.toVariant(e.currencyHints)
		variant.Name = joinVariantName(valuesByID[entry.ID])
		set.variants = append(set.variants, variant)
	}

	return set
}

func (v ticimaxVariant) toVariant(hints price.CurrencyHints) model.Variant {
	currency := price.ParseCurrency(string(v.Currency), hints)
	regular := cmp.Or(v.addTax(v.RegularNet, v.RegularTax), v.addTax(v.CurrentNet, v.CurrentTax))
	sale := v.addTax(v.SaleNet, v.SaleTax)

	// A product that is priced in a foreign currency is sold at the converted price in its texts.
	displayed := price.Parse(string(v.RegularText), hints)
	isConverted := !displayed.Symbol.IsCompatibleWith(currency)

	if isConverted || !regular.IsKnown() {
		regular = displayed.Amount
		sale = price.Parse(string(v.SaleText), hints).Amount
		currency = cmp.Or(displayed.Symbol.ResolveCurrency(hints), currency)
	}

	variant := model.Variant{
		ID:         string(v.ID),
		SKU:        normalizeSKU(string(v.SKU)),
		GTIN:       normalizeGTIN(string(v.Barcode)),
		PriceState: buildSaleState(regular, sale),
	}

	variant.Currency = currency
	variant.Stock = convertStockCount(v.StockCount)

	return variant
}

// addTax returns an unknown amount if the variant states neither tax nor a rate.
func (v ticimaxVariant) addTax(net, tax scalar) model.Amount {
	switch {
	case tax != "":
		return roundToCents(net.toAmount().Float() + tax.toAmount().Float())
	case v.TaxRate != "":
		return roundToCents(net.toAmount().Float() * (1 + v.TaxRate.toAmount().Float()/100))
	default:
		return model.Amount{}
	}
}
