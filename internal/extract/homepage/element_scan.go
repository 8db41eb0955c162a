package homepage

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// elementScan holds the results of one traversal of the DOM, other than text and links.
type elementScan struct {
	icons              []icon
	strikethroughNodes []*html.Node
	cartMarker         string   // the class, label or form action that indicates a cart
	cartWidget         string   // the class or ID of a cart's counter, button or drawer
	buyButtonMarker    string   // the class or form action that indicates a buy button
	productTileCount   int      // elements marked up as a product in a list
	scriptedLinkLabels []string // of anchors that a script handles, which lead to no URL

	hasEmptyMountPoint bool
	mountPointCount    int
	hasNoscriptHint    bool // a noscript element mentions JavaScript
	hasFrame           bool
}

// icon is an element that may depict a payment method.
type icon struct {
	node      *html.Node
	labelText string // its file name, alternative text and classes
}

const (
	cartClasses = "minicart|mini-cart|mini_cart|cart-icon|icon-cart|cart-count|cart-drawer|header-cart|cart-link|cart-btn|cart-button|" +
		"cart-widget|cart-total|shopping-cart|shopping_cart|shoppingcart|shopping-bag|shopping-basket|blockcart|basket|warenkorb|koszyk|snipcart"
	cartWidgetNames    = "minicart|cartcount|cartbadge|cartqty|cartdrawer|cartsidebar|carttoggle|cartbtn|cartbutton|headercart"
	buyButtonClasses   = "add-to-cart|add_to_cart|addtocart|tocart|add-to-basket|add-to-bag|btn-buy|buy-button|/cart/add"
	productTileClasses = "product-item|product-card|product-box|product-thumb|product-miniature|product-tile|product-title|product-name|" +
		"product-price|productlist-item|type-product|product_name|product-grid-item"
	strikethroughClasses = "old|compare|was|strike|regular|original|line-through|before|uvp|rrp|list|crossed"
)

const (
	maxClassBytes     = 200
	maxIconLabelBytes = 600
)

func scanElements(document *htmldoc.Document) elementScan {
	var scan elementScan
	scan.walk(document.Body)

	if head := htmldoc.PreviousElement(document.Body); head != nil {
		for node := range head.ChildNodes() {
			scan.collectScriptMarkers(node)
		}
	}

	return scan
}

func (s *elementScan) walk(parent *html.Node) {
	for node := parent.FirstChild; node != nil; node = node.NextSibling {
		if node.Type != html.ElementNode || node.DataAtom == atom.Template {
			continue
		}

		class := model.TruncateBytes(htmldoc.Attr(node, "class"), maxClassBytes)
		s.collectIcon(node, class)
		s.collectCommerceMarkers(node, class)
		s.collectScriptMarkers(node)
		s.collectScriptedLink(node)

		if node.DataAtom != atom.Svg {
			s.walk(node)
		}
	}
}

func (s *elementScan) collectIcon(node *html.Node, class string) {
	var labels []string
	switch {
	case node.DataAtom == atom.Img:
		labels = []string{
			extractFileName(htmldoc.Attr(node, "src")),
			extractFileName(htmldoc.Attr(node, "data-src")),
			htmldoc.Attr(node, "alt"),
		}
	case node.DataAtom == atom.Svg:
		labels = []string{htmldoc.Attr(node, "aria-labelledby")}
		for child := range node.ChildNodes() {
			if child.Data == "title" || child.Data == "use" {
				labels = append(labels, htmldoc.RawText(child), extractFileName(htmldoc.Attr(child, "href")))
			}
		}
	case class == "" || node.FirstChild != nil && strings.TrimSpace(node.FirstChild.Data) != "":
		return
	}

	labels = append(labels, class, htmldoc.Attr(node, "title"), htmldoc.Attr(node, "aria-label"))
	labelText := model.TruncateBytes(strings.Join(labels, "\n"), maxIconLabelBytes)
	s.icons = append(s.icons, icon{node: node, labelText: labelText})
}

func (s *elementScan) collectScriptedLink(node *html.Node) {
	const maxLabelBytes = 60

	if node.DataAtom != atom.A {
		return
	}

	if href := htmldoc.Attr(node, "href"); href == "" || strings.HasPrefix(href, "javascript:") {
		s.scriptedLinkLabels = append(s.scriptedLinkLabels, htmldoc.ExtractTextPrefix(node, maxLabelBytes))
	}
}

func extractFileName(rawURL string) string {
	if strings.HasPrefix(rawURL, "data:") {
		return ""
	}

	path, _, _ := strings.Cut(rawURL, "?")
	fileName := path[strings.LastIndexByte(path, '/')+1:]

	return strings.ReplaceAll(fileName, "%20", " ")
}

func (s *elementScan) collectCommerceMarkers(node *html.Node, class string) {
	if s.cartMarker == "" && (class == "cart" || htmldoc.Attr(node, "id") == "cart") {
		s.cartMarker = "cart"
	}

	if node.DataAtom == atom.Form {
		class += " " + htmldoc.Attr(node, "action")
	}

	if s.cartMarker == "" && (node.DataAtom == atom.A || node.DataAtom == atom.Button) {
		s.cartMarker = findCartKeyword(cmp.Or(htmldoc.Attr(node, "aria-label"), htmldoc.Attr(node, "title")))
	}

	class = strings.ToLower(class)
	if s.cartWidget == "" {
		s.cartWidget = cmp.Or(findCartWidget(class), findCartWidget(strings.ToLower(htmldoc.Attr(node, "id"))))
	}

	if isStrikethrough(node, class) {
		s.strikethroughNodes = append(s.strikethroughNodes, node)
	}

	if strings.Contains(class, "product") && findFirstMarker(class, productTileClasses) != "" {
		s.productTileCount++
	}

	if !hasCommerceSubstring(class) {
		return
	}

	// A cart glyph alone is no evidence: agencies use it to decorate their "e-commerce" entry.
	isSymbol := node.DataAtom == atom.I || node.DataAtom == atom.Svg
	if s.cartMarker == "" && !isSymbol {
		s.cartMarker = findFirstMarker(class, cartClasses)
	}

	if s.buyButtonMarker == "" {
		s.buyButtonMarker = findFirstMarker(class, buyButtonClasses)
	}
}

var nameSeparatorRemover = strings.NewReplacer("-", "", "_", "")

// findCartWidget returns the entry of cartWidgetNames that a lower-case class or ID contains in any spelling, or "".
func findCartWidget(name string) string {
	if !strings.Contains(name, "cart") || strings.Contains(name, "add") {
		return ""
	}

	return findFirstMarker(nameSeparatorRemover.Replace(name), cartWidgetNames)
}

// findCartKeyword returns the cart keyword in the label of a control, such as "View your cart", or "".
func findCartKeyword(label string) string {
	match, ok := getVocabulary().commerceKeywords.FindFirst(model.TruncateBytes(label, 40))
	if ok && match.Label == cartKeyword && len(label) < 30 {
		return label[match.Start:match.End]
	}

	return ""
}

// hasCommerceSubstring is a cheap prefilter for cartClasses and buyButtonClasses.
func hasCommerceSubstring(class string) bool {
	return class != "" && findFirstMarker(class, "cart|ba|buy|korb|koszyk") != ""
}

func isStrikethrough(node *html.Node, class string) bool {
	return node.DataAtom == atom.Del || node.DataAtom == atom.S || node.DataAtom == atom.Strike ||
		strings.Contains(class, "price") && findFirstMarker(class, strikethroughClasses) != "" ||
		strings.Contains(class, "line-through") || strings.Contains(htmldoc.Attr(node, "style"), "line-through")
}
