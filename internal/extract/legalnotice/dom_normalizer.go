package legalnotice

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

var boilerplateNames = map[string]bool{
	"footer": true, "site-footer": true, "page-footer": true, "main-footer": true, "footer-main": true, "colophon": true,
	"header": true, "site-header": true, "masthead": true, "topbar": true, "top-bar": true, "navbar": true, "sidebar": true,
	"banner": true, "navigation": true, "contentinfo": true, "complementary": true,
}

// domNormalizer copies a DOM tree. It moves boilerplate to boilerplateRoot and decodes obfuscated email addresses.
type domNormalizer struct{ boilerplateRoot *html.Node }

func (n domNormalizer) copyChildren(parent, source *html.Node, isClassified bool) {
	isPreformatted := source.DataAtom == atom.Pre || strings.Contains(htmldoc.Attr(source, "class"), "whitespace-pre")
	for node := range source.ChildNodes() {
		switch {
		case node.Type == html.TextNode && isPreformatted:
			for line := range strings.Lines(node.Data) {
				appendText(parent, line)
				if strings.HasSuffix(line, "\n") {
					parent.AppendChild(newElement(atom.Br))
				}
			}
		case node.Type == html.TextNode:
			appendText(parent, node.Data)

			if next := node.NextSibling; next != nil && next.DataAtom == atom.A && isSeparatedByCSS(node, next) {
				appendText(parent, " ")
			}
		case node.Type == html.ElementNode:
			n.copyElement(parent, node, isClassified)
		}
	}
}

// copyElement appends a copy of node to parent. isClassified is set if an ancestor is known to be boilerplate or content.
func (n domNormalizer) copyElement(parent, node *html.Node, isClassified bool) {
	if email := deobfuscateEmail(node); email != "" {
		appendText(parent, " "+email+" ")
		return
	}

	if htmldoc.IsNonRendered(node) || node.DataAtom == atom.Select || isHiddenSpan(node) || isInputLabel(node) {
		return
	}

	if !isClassified && IsBoilerplate(node) {
		parent = n.boilerplateRoot
		isClassified = true
		parent.AppendChild(newElement(atom.Br))
		appendText(parent, headingMarker)
	}

	clone := newElement(node.DataAtom)
	parent.AppendChild(clone)

	switch node.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		headingLevel := int(node.Data[1] - '0')
		appendText(clone, strings.Repeat(headingMarker, headingLevel))
	case atom.I, atom.Span, atom.Img:
		appendText(clone, inferIconLabel(node))
	}

	n.copyChildren(clone, node, isClassified || node.DataAtom == atom.Article)
	if node.DataAtom == atom.A {
		appendLinkTarget(clone, htmldoc.Attr(node, "href"))
	}

	if isStyledAsBlock(node) {
		parent.AppendChild(newElement(atom.Br))
	} else if isLabelBeforeElement(node) {
		appendText(parent, ": ")
	} else if isSeparatedByCSS(node, node.NextSibling) {
		parent.AppendChild(newElement(atom.Br))
	}
}

// isInputLabel reports whether node labels a form field, whose value is the visitor's.
func isInputLabel(node *html.Node) bool {
	if node.DataAtom != atom.Label {
		return false
	}

	next := htmldoc.NextElement(node)

	return htmldoc.HasAttr(node, "for") || next != nil && next.DataAtom == atom.Input
}

// isSeparatedByCSS reports whether two adjacent inline elements would join two words, as the items of a flex container do.
// Elements of one type may also be parts of a word or an email address, so their text must change its case or kind.
func isSeparatedByCSS(left, right *html.Node) bool {
	if right == nil || right.Type != html.ElementNode || htmldoc.IsBlock(left) || htmldoc.IsBlock(right) {
		return false
	}

	leftText := left
	for leftText.LastChild != nil {
		leftText = leftText.LastChild
	}

	rightText := right
	for rightText.FirstChild != nil {
		rightText = rightText.FirstChild
	}

	if leftText.Type != html.TextNode || rightText.Type != html.TextNode {
		return false
	}

	last, _ := utf8.DecodeLastRuneInString(leftText.Data)
	first, _ := utf8.DecodeRuneInString(rightText.Data)
	if keepAlphanumeric(string([]rune{last, first})) != string([]rune{last, first}) {
		return false
	}

	startsWord := !unicode.IsUpper(last) && unicode.IsUpper(first)
	startsNumber := unicode.IsLower(last) && unicode.IsDigit(first)

	return left.DataAtom != right.DataAtom || startsWord || startsNumber
}

func isStyledAsBlock(node *html.Node) bool {
	for name := range strings.FieldsSeq(htmldoc.Attr(node, "class")) {
		if name == "block" || name == "d-block" {
			return true
		}
	}

	return hasInlineStyle(node, "display:block")
}

// hasInlineStyle reports whether the style attribute of node contains declaration, ignoring spaces.
func hasInlineStyle(node *html.Node, declaration string) bool {
	style := strings.ReplaceAll(htmldoc.Attr(node, "style"), " ", "")
	return strings.Contains(style, declaration)
}

// isLabelBeforeElement reports whether node is a field label that is separated from its value only by CSS.
func isLabelBeforeElement(node *html.Node) bool {
	next := node.NextSibling
	if next == nil || next.Type != html.ElementNode || htmldoc.IsBlock(node) || htmldoc.IsBlock(next) {
		return false
	}

	child := node.FirstChild
	if child == nil || child != node.LastChild || child.Type != html.TextNode {
		return false
	}

	label := child.Data
	if len(label) < 4 || len(label) > 30 || !isCapitalized(label) || strings.Contains(label, ":") {
		return false
	}

	// Before a link, "Company" is a menu heading.
	isNameLabel := isOnlyPhrase(nameLabels, label) && next.DataAtom != atom.A
	isKnownLabel := isNameLabel || isOnlyPhrase(emailLabels, label) || isOnlyPhrase(addressLabels, label)

	return isKnownLabel && !strings.HasPrefix(htmldoc.ExtractTextPrefix(next, 1), ":")
}

// IsBoilerplate reports whether node is a header, footer, sidebar or menu, which every page of a site repeats.
func IsBoilerplate(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Footer, atom.Nav, atom.Aside, atom.Header:
		return true
	}

	names := htmldoc.Attr(node, "class") + " " + htmldoc.Attr(node, "id") + " " + htmldoc.Attr(node, "role")
	for name := range strings.FieldsSeq(names) {
		if boilerplateNames[name] {
			return true
		}
	}

	return false
}

// isHiddenSpan detects the hidden text that is inserted into an email address to mislead harvesters.
func isHiddenSpan(node *html.Node) bool {
	return node.DataAtom == atom.Span && hasInlineStyle(node, "display:none")
}

// inferIconLabel returns the text that an icon represents, or "". An icon may be all that distinguishes a phone from a fax number.
func inferIconLabel(node *html.Node) string {
	if node.FirstChild != nil {
		return ""
	}

	names := strings.ToLower(htmldoc.Attr(node, "class") + htmldoc.Attr(node, "alt"))
	switch {
	case strings.Contains(names, "fax") || strings.Contains(names, "-print"):
		return " Fax "
	case strings.Contains(names, "phone") || strings.Contains(names, "telefon"):
		return " Tel "
	case names == "@" || names == "at" || strings.HasSuffix(names, "fa-at"):
		return "@"
	}

	return ""
}

func newElement(tag atom.Atom) *html.Node { return &html.Node{Type: html.ElementNode, DataAtom: tag} }

func appendText(parent *html.Node, text string) {
	if text != "" {
		parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	}
}
