package productpage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

var (
	skuLabelPattern   = regexp.MustCompile(`(?i)^(sku|item (no|number|code)|product code|art(ikel)?[.\- ]*(nr|nummer)|réf(érence)?|referencia|codice( articolo| prodotto)?|stok kodu|ürün kodu|артикул|код( товара)?)[.# ]*$`)
	gtinLabelPattern  = regexp.MustCompile(`(?i)^(ean|gtin|upc|isbn|jan|barcode|barkod)[\- ]?(8|12|13|14|code)? ?$`)
	brandLabelPattern = regexp.MustCompile(`(?i)^(brand|marke|hersteller|marque|marca|merk|marka|manufacturer|бренд|производитель) ?$`)
)

func (e *extractor) extractIdentifiers() {
	e.ID = e.findPlatformProductID()
	var gtin string
	for _, item := range e.mainItems {
		sku := cmp.Or(normalizeSKU(item.Text("productGroupID")), extractSKU(item))
		setIfUnset(e, "sku", &e.SKU, sku, Source(item.Syntax))
		setIfUnset(e, "gtin", &gtin, extractGTIN(item), Source(item.Syntax))
	}

	if len(e.Variants) == 1 {
		setIfUnset(e, "sku", &e.SKU, e.Offer.SKU, e.offerSource)
		setIfUnset(e, "gtin", &gtin, e.Offer.GTIN, e.offerSource)
	}

	element := e.elements.sku
	if element != nil && element.FirstChild == element.LastChild && !strings.Contains(htmldoc.RawText(element), ":") {
		setIfUnset(e, "sku", &e.SKU, normalizeSKU(htmldoc.RawText(element)), SourceVisible)
	}

	metaGTIN := e.document.Meta("product:ean", "product:upc", "product:isbn", "og:upc", "book:isbn")
	setIfUnset(e, "gtin", &gtin, normalizeGTIN(metaGTIN), SourceMetaTags)

	if e.SKU == "" {
		setIfUnset(e, "sku", &e.SKU, normalizeSKU(e.findLabeledValue(skuLabelPattern)), SourceVisible)
	}

	if gtin == "" {
		setIfUnset(e, "gtin", &gtin, normalizeGTIN(e.findLabeledValue(gtinLabelPattern)), SourceVisible)
	}

	e.assignOfferIdentifiers(gtin)
}

func (e *extractor) assignOfferIdentifiers(gtin string) {
	if len(e.Variants) == 1 {
		variant := &e.Variants[0]
		variant.SKU = cmp.Or(variant.SKU, e.SKU)
		variant.GTIN = cmp.Or(variant.GTIN, gtin)
		e.Offer.SKU = e.SKU
		e.Offer.GTIN = gtin

		return
	}

	// Themes copy the selected variant's SKU and GTIN to the product.
	// In WooCommerce it is the variants that inherit the product's SKU.
	isVariantSKU := slices.ContainsFunc(e.Variants, func(variant model.Variant) bool { return variant.SKU == e.SKU })
	isSharedSKU := !slices.ContainsFunc(e.Variants, func(variant model.Variant) bool { return variant.SKU != e.SKU })

	if isVariantSKU && !isSharedSKU && e.offerSource != SourceWooCommerce {
		e.SKU = ""
		delete(e.Sources, "sku")
	}

	delete(e.Sources, "gtin")
	variant := e.Offer
	e.Offer.SKU = e.SKU
	e.Offer.GTIN = ""
	setIfUnset(e, "sku", &e.Offer.SKU, variant.SKU, e.offerSource)
	setIfUnset(e, "gtin", &e.Offer.GTIN, variant.GTIN, e.offerSource)
}

// findLabeledValue returns the value of the attribute whose name matches label, or else the text after such a label.
func (e *extractor) findLabeledValue(label *regexp.Regexp) string {
	for _, attribute := range e.Attributes {
		if label.MatchString(attribute.Name) {
			return attribute.Value
		}
	}

	return e.layout.FindLabeledValue(label.MatchString)
}

func (e *extractor) findPlatformProductID() string {
	if id := e.elements.shopifyMeta.Product.ID; id != "" {
		return id.String()
	}

	for class := range strings.FieldsSeq(htmldoc.Attr(e.document.Body, "class")) {
		if id, isWordPress := strings.CutPrefix(class, "postid-"); isWordPress && isDigits(id) {
			return id
		}
	}

	return e.findFormProductID()
}

// findFormProductID returns the product ID in the order form of Magento, PrestaShop, OpenCart, BigCommerce and
// osCommerce. It returns "" if the forms have different IDs.
func (e *extractor) findFormProductID() string {
	id := ""
	for _, input := range e.elements.idInputs {
		value := htmldoc.Attr(input, "value")
		switch {
		case !isDigits(value) || value == "0" || !e.layout.IsInMainProduct(input.Parent):
		case id != "" && id != value:
			return ""
		default:
			id = value
		}
	}

	return id
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func extractSKU(item *htmldoc.Item) string { return normalizeSKU(item.Text("sku")) }

// normalizeSKU returns "" for the placeholders that templates write if there is no SKU.
func normalizeSKU(text string) string {
	const maxSKUBytes = 64
	sku := model.SanitizeLine(text)
	switch strings.ToLower(strings.Trim(sku, "-–.?0 ")) {
	case "", "n/a", "n. a", "n.a", "n. v", "n.v", "n/d", "nd", "na", "none", "null", "undefined", "sku", "default":
		return ""
	}

	if len(sku) > maxSKUBytes || strings.Contains(sku, "{") {
		return ""
	}

	return sku
}

func extractGTIN(item *htmldoc.Item) string {
	for _, name := range [...]string{"gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn", "ean"} {
		if gtin := normalizeGTIN(item.Text(name)); gtin != "" {
			return gtin
		}
	}

	return ""
}

// normalizeGTIN returns the digits of text, or "" if they are not a valid GTIN.
func normalizeGTIN(text string) string {
	if digits := separatorRemover.Replace(text); model.IsValidGTIN(digits) {
		return digits
	}

	return ""
}

func (e *extractor) extractBrand() {
	for _, item := range e.mainItems {
		setIfUnset(e, "brand", &e.Brand, normalizeBrand(item.Text("brand", "manufacturer")), Source(item.Syntax))
	}

	setIfUnset(e, "brand", &e.Brand, normalizeBrand(e.elements.shopifyMeta.Product.Vendor), SourceShopify)
	setIfUnset(e, "brand", &e.Brand, normalizeBrand(e.document.Meta("product:brand", "og:brand")), SourceMetaTags)

	if e.Brand == "" {
		setIfUnset(e, "brand", &e.Brand, normalizeBrand(e.findLabeledValue(brandLabelPattern)), SourceVisible)
	}
}

func normalizeBrand(text string) string {
	const maxBrandBytes = 100
	if len(text) > maxBrandBytes || strings.Contains(text, "://") {
		return ""
	}

	return model.SanitizeLine(text)
}
