package htmldoc

import (
	"strings"

	"golang.org/x/net/html"
)

// Attr returns the value of the attribute name, or "".
func Attr(node *html.Node, name string) string {
	for i := range node.Attr {
		if node.Attr[i].Key == name {
			return node.Attr[i].Val
		}
	}

	return ""
}

// HasAttr reports whether the attribute name is present, even if it is empty.
func HasAttr(node *html.Node, name string) bool {
	for i := range node.Attr {
		if node.Attr[i].Key == name {
			return true
		}
	}

	return false
}

// HasAttrToken reports whether a token list attribute, such as class or rel, contains token in any letter case.
func HasAttrToken(node *html.Node, name, token string) bool {
	for listed := range strings.FieldsSeq(Attr(node, name)) {
		if strings.EqualFold(listed, token) {
			return true
		}
	}

	return false
}

// RawText returns the content of a raw text element, such as script or title.
func RawText(node *html.Node) string {
	if node.FirstChild == nil || node.FirstChild.Type != html.TextNode {
		return ""
	}

	return node.FirstChild.Data
}

// NextElement returns the next sibling element, or nil.
func NextElement(node *html.Node) *html.Node {
	for node = node.NextSibling; node != nil && node.Type != html.ElementNode; {
		node = node.NextSibling
	}

	return node
}

// PreviousElement returns the previous sibling element, or nil.
func PreviousElement(node *html.Node) *html.Node {
	for node = node.PrevSibling; node != nil && node.Type != html.ElementNode; {
		node = node.PrevSibling
	}

	return node
}
