package productpage

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// nameShopwareVariant names the offer after the selected options. In Shopware each variant has a page of its own,
// which states nothing about the others.
func (e *extractor) nameShopwareVariant() {
	groups := e.parseOptionFields(isShopwareOptionField)

	selected := findSelectedCombination(groups)
	if selected == nil {
		return
	}

	e.Variants[0].Name = selected.toVariant().Name
	e.Offer.Name = e.Variants[0].Name
	e.Options = listGroupNames(groups)
	e.Sources["variants"] = SourceShopware

	// With the group's ID as their SKU, the variants' pages would be copies of one product.
	e.SKU = cmp.Or(e.Variants[0].SKU, e.SKU)
	e.Offer.SKU = e.SKU
}

// isShopwareOptionField matches the configurator of Shopware 6, and that of Shopware 5.
func isShopwareOptionField(field *html.Node) bool {
	if strings.Contains(htmldoc.Attr(field, "class"), "product-detail-configurator") {
		return true
	}

	return strings.HasPrefix(htmldoc.Attr(field, "name"), "group[") && htmldoc.HasAttr(field, "data-ajax-select-variants")
}
