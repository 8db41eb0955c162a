package productpage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// magentoConfig is the JSON configuration of the option lists and swatches of a Magento 2 configurable product.
type magentoConfig struct {
	ProductID    scalar
	Attributes   map[string]magentoAttribute
	OptionPrices map[string]struct {
		OldPrice, FinalPrice struct{ Amount scalar }
	}
	SKU         map[string]string
	PriceFormat struct{ Precision int }

	// Magento 2.4.5 and later state whether sold-out variants are listed. If so, Salable has the others,
	// by attribute and option.
	CanDisplayShowOutOfStockStatus *bool
	Salable                        map[string]map[string][]scalar
}

type magentoAttribute struct {
	Label   scalar
	Options variantList[struct {
		Label    scalar
		Products variantList[scalar]
	}]
}

func (e *extractor) extractMagentoOffers() offerSet {
	productID, scripts := e.findMagentoSources()
	if productID == "" {
		return offerSet{}
	}

	// The Hyvä theme passes the configuration to a function. Product cards have one each.
	for _, marker := range [...]string{`"jsonConfig":`, `"spConfig":`, `{"attributes":{`} {
		for config := range decodeEmbeddedObjects[magentoConfig](e, scripts, marker) {
			if len(config.OptionPrices) > 0 && string(config.ProductID) == productID {
				return config.toOfferSet()
			}
		}
	}

	return offerSet{}
}

// findMagentoSources returns the ID in the main order form, and the page's scripts.
// Hyvä themes may have both within template elements, and the forms of other products outside.
func (e *extractor) findMagentoSources() (productID string, scripts []*html.Node) {
	if !htmldoc.HasAttrToken(e.document.Body, "class", "catalog-product-view") {
		return e.findFormProductID(), e.document.Scripts()
	}

	for node := range e.document.Root.Descendants() {
		switch {
		case node.DataAtom == atom.Script:
			scripts = append(scripts, node)
		case node.DataAtom == atom.Input && htmldoc.Attr(node, "name") == "product":
			if strings.HasPrefix(htmldoc.Attr(node.Parent, "id"), "product_addtocart_form") {
				productID = cmp.Or(productID, htmldoc.Attr(node, "value"))
			}
		}
	}

	return cmp.Or(productID, e.findFormProductID()), scripts
}

// collectSalableIDs returns the set of variants in c.Salable.
func (c magentoConfig) collectSalableIDs() map[string]bool {
	salableIDs := map[string]bool{}
	for _, idsByOption := range c.Salable {
		for _, ids := range idsByOption {
			for _, id := range ids {
				salableIDs[string(id)] = true
			}
		}
	}

	return salableIDs
}

func (c magentoConfig) toOfferSet() offerSet {
	set := offerSet{source: SourceMagento}
	values := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(c.Attributes)) {
		set.options = append(set.options, string(c.Attributes[key].Label))
		for _, option := range c.Attributes[key].Options {
			for _, id := range option.Products {
				if len(values[string(id)]) < maxOptionGroups {
					values[string(id)] = append(values[string(id)], sanitizeLabel(string(option.Label)))
				}
			}
		}
	}

	salableIDs := c.collectSalableIDs()

	ids := slices.Sorted(maps.Keys(c.OptionPrices))
	for _, id := range ids[:min(len(ids), maxVariants)] {
		prices := c.OptionPrices[id]
		variant := model.Variant{
			ID:             model.SanitizeLine(id),
			Name:           joinVariantName(values[id]),
			SKU:            normalizeSKU(c.SKU[id]),
			Price:          c.roundPrice(prices.FinalPrice.Amount),
			CompareAtPrice: c.roundPrice(prices.OldPrice.Amount),
		}

		if listsSoldOut := c.CanDisplayShowOutOfStockStatus; listsSoldOut != nil {
			variant.Stock = model.ConvertStockFlag(new(salableIDs[id] || !*listsSoldOut && len(values[id]) > 0))
		}

		set.variants = append(set.variants, variant)
	}

	return set
}

// roundPrice rounds an amount with tax as the page does, unless the currency has more than two decimals.
func (c magentoConfig) roundPrice(amount scalar) model.Amount {
	if c.PriceFormat.Precision > 2 {
		return amount.toAmount()
	}

	return roundToCents(amount.toAmount().Float())
}
