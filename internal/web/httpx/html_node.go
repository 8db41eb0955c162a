package httpx

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func setAttribute(node *html.Node, key, value string) {
	setBooleanAttribute(node, key, false)
	node.Attr = append(node.Attr, html.Attribute{Key: key, Val: value})
}

func setBooleanAttribute(node *html.Node, key string, isSet bool) {
	node.Attr = slices.DeleteFunc(node.Attr, func(attribute html.Attribute) bool { return attribute.Key == key })
	if isSet {
		node.Attr = append(node.Attr, html.Attribute{Key: key})
	}
}

// getText returns the content of an element that can hold only text, such as a textarea.
func getText(node *html.Node) string {
	if node.FirstChild == nil {
		return ""
	}

	return node.FirstChild.Data
}

func newTextElement(name atom.Atom, class, text string) *html.Node {
	element := &html.Node{Type: html.ElementNode, DataAtom: name, Data: name.String(), Attr: []html.Attribute{{Key: "class", Val: class}}}
	element.AppendChild(&html.Node{Type: html.TextNode, Data: text})

	return element
}
