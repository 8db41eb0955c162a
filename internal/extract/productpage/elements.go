package productpage

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/layout"
	"github.com/shopwren/shopwren/internal/model"
)

// pageElements holds the elements and script data that extraction needs, collected in one traversal.
type pageElements struct {
	variationForm, description, breadcrumb, sku *html.Node
	orphanPrice, orphanCurrency                 *html.Node // microdata properties, with or without an enclosing item
	reviewBadges, images, tables, idInputs      []*html.Node
	optionFields                                []*html.Node // select elements and radio buttons
	labelsByFieldID                             map[string]*html.Node
	prestaShopDetails                           *html.Node
	ideaSoftGroups                              []*html.Node
	quantityField                               *html.Node
	isWooSubscription                           bool
	hasPasswordForm                             bool

	shopifyMeta     shopifyMeta
	shopifyCurrency model.Currency
	shopifyCountry  string
}

func collectPageElements(document *htmldoc.Document, page *layout.Page) pageElements {
	elements := pageElements{labelsByFieldID: map[string]*html.Node{}}
	elements.walk(document.Body, page)
	elements.parseShopifyGlobals(document)

	return elements
}

func (p *pageElements) walk(parent *html.Node, page *layout.Page) {
	for node := parent.FirstChild; node != nil; node = node.NextSibling {
		if node.Type == html.ElementNode && !htmldoc.IsNonRendered(node) {
			p.collectByTag(node, page)
			p.collectByClassOrID(node, page)
			p.walk(node, page)
		}
	}
}

func (p *pageElements) collectByTag(node *html.Node, page *layout.Page) {
	switch node.DataAtom {
	case atom.Img:
		p.images = append(p.images, node)
	case atom.Table, atom.Dl:
		p.tables = append(p.tables, node)
	case atom.Label:
		if fieldID := htmldoc.Attr(node, "for"); fieldID != "" {
			p.labelsByFieldID[fieldID] = node
		}
	case atom.Select, atom.Input:
		isOptionField := node.DataAtom == atom.Select || htmldoc.Attr(node, "type") == "radio"
		if isOptionField && len(p.optionFields) < maxVariants {
			p.optionFields = append(p.optionFields, node)
		}

		switch htmldoc.Attr(node, "name") {
		case "product", "id_product", "product_id", "products_id":
			p.idInputs = append(p.idInputs, node)
		case "quantity", "qty":
			if p.quantityField == nil && page.IsInMainProduct(node) {
				p.quantityField = node
			}
		case "post_password":
			p.hasPasswordForm = true
		}
	case atom.Meta:
		property := htmldoc.Attr(node, "itemprop")
		if property == "price" && p.orphanPrice == nil && page.IsInMainProduct(node) {
			p.orphanPrice = node
		} else if property == "priceCurrency" && p.orphanCurrency == nil && page.IsInMainProduct(node) {
			p.orphanCurrency = node
		}
	case atom.Form:
		if p.variationForm == nil && htmldoc.HasAttr(node, "data-product_variations") && page.IsInMainProduct(node) {
			p.variationForm = node
		}
	}
}

func (p *pageElements) collectByClassOrID(node *html.Node, page *layout.Page) {
	name := htmldoc.Attr(node, "class")
	if id := htmldoc.Attr(node, "id"); id != "" {
		name += " " + id
	}

	// "readcrumb" and "escription" omit the first letter to match it in either case.
	switch {
	case name == "":
	case strings.Contains(name, "product-type-") && page.ContainsTitle(node):
		p.isWooSubscription = htmldoc.HasAttrToken(node, "class", "product-type-subscription") ||
			htmldoc.HasAttrToken(node, "class", "product-type-variable-subscription")
	case strings.Contains(name, "jdgm-prev-badge"), strings.Contains(name, "loox-rating"):
		p.reviewBadges = append(p.reviewBadges, node)
	case p.prestaShopDetails == nil && strings.Contains(name, "product-details") && htmldoc.HasAttr(node, "data-product"):
		p.prestaShopDetails = node
	case strings.Contains(name, "variant-list-group") && htmldoc.HasAttr(node, "data-group-id") && page.IsInMainProduct(node):
		p.ideaSoftGroups = append(p.ideaSoftGroups, node)
	case p.breadcrumb == nil && strings.Contains(name, "readcrumb") && !page.ContainsTitle(node):
		p.breadcrumb = node
	case p.sku == nil && strings.Contains(name, "sku") && htmldoc.HasAttrToken(node, "class", "sku") && page.IsInMainProduct(node):
		p.sku = node
	case p.description == nil && strings.Contains(name, "escription") && hasDescriptionName(name) && isProductTextBlock(node, page):
		p.description = node
	}
}

func hasDescriptionName(names string) bool {
	for name := range strings.FieldsSeq(strings.ToLower(names)) {
		switch separatorRemover.Replace(name) {
		case "description", "productdescription", "tabdescription", "productsingledescription", "productdetaildescriptiontext":
			return true
		}
	}

	return false
}

func isProductTextBlock(node *html.Node, page *layout.Page) bool {
	return (node.DataAtom == atom.Div || node.DataAtom == atom.Section || node.DataAtom == atom.P) &&
		node.FirstChild != nil && !page.ContainsTitle(node) && page.IsInMainProduct(node)
}
