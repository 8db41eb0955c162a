package htmldoc

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// Properties may be nested, so the text of each is truncated. Property.Node has the full text.
	maxPropertyTextBytes = 2000
	// Each itemref may traverse the whole page.
	maxItemReferences = 100
)

func isItemScope(node *html.Node) bool {
	for i := range node.Attr {
		if key := node.Attr[i].Key; key == "itemscope" || key == "itemtype" || key == "typeof" {
			return true
		}
	}

	return false
}

type itemScopeParser struct {
	items          map[*html.Node]*Item
	values         map[*html.Node]string // of properties, which itemref may share among items
	referenceCount int
}

// parseItemScopes parses microdata and RDFa Lite, which differ mainly in their attribute names.
func (d *Document) parseItemScopes() []*Item {
	items := make([]*Item, len(d.itemScopes))
	parser := itemScopeParser{items: make(map[*html.Node]*Item, len(items)), values: map[*html.Node]string{}}
	for i, node := range d.itemScopes {
		items[i] = newScopeItem(node)
		parser.items[node] = items[i]
	}

	for _, item := range items {
		for node := range item.Node.ChildNodes() {
			parser.collectProperties(item, node, true)
		}
	}

	if slices.ContainsFunc(d.itemScopes, func(node *html.Node) bool { return HasAttr(node, "itemref") }) {
		parser.resolveReferences(items, indexElementsByID(d.Root))
	}

	return items
}

func indexElementsByID(root *html.Node) map[string]*html.Node {
	elements := map[string]*html.Node{}
	for node := range root.Descendants() {
		if id := Attr(node, "id"); id != "" && elements[id] == nil {
			elements[id] = node
		}
	}

	return elements
}

// resolveReferences adds the properties that itemref attributes refer to, each element's once.
func (p *itemScopeParser) resolveReferences(items []*Item, elements map[string]*html.Node) {
	for _, item := range items {
		for id := range strings.FieldsSeq(Attr(item.Node, "itemref")) {
			if elements[id] == nil || p.referenceCount == maxItemReferences {
				continue
			}

			p.referenceCount++
			referred := &Item{Syntax: item.Syntax}
			isAdded := map[*html.Node]bool{item.Node: true}
			p.collectProperties(referred, elements[id], false)

			for _, property := range item.Properties {
				isAdded[property.Node] = true
			}

			for _, property := range referred.Properties {
				if !isAdded[property.Node] {
					item.addProperty(property)
				}
			}
		}
	}
}

func newScopeItem(node *html.Node) *Item {
	item := &Item{Syntax: Microdata, Node: node, ID: cmp.Or(Attr(node, "itemid"), Attr(node, "resource"))}
	if !HasAttr(node, "itemscope") && !HasAttr(node, "itemtype") {
		item.Syntax = RDFa
	}

	for name := range strings.FieldsSeq(cmp.Or(Attr(node, "itemtype"), Attr(node, "typeof"))) {
		item.Types = append(item.Types, TrimVocabularyPrefix(name))
	}

	return item
}

// collectProperties adds the properties of node and its descendants to item. It does not descend into nested items.
func (p *itemScopeParser) collectProperties(item *Item, node *html.Node, isInside bool) {
	if node.Type != html.ElementNode || node.DataAtom == atom.Template {
		return
	}

	inner := p.items[node]
	if names := item.readPropertyNames(node); names != "" {
		p.addProperty(item, names, node)
	}

	if inner == nil {
		for child := node.FirstChild; child != nil; child = child.NextSibling {
			p.collectProperties(item, child, isInside)
		}
	} else if isInside {
		inner.Parent = item
	}
}

func (i *Item) readPropertyNames(node *html.Node) string {
	if i.Syntax == RDFa {
		return cmp.Or(Attr(node, "property"), Attr(node, "rel"))
	}

	return Attr(node, "itemprop")
}

func (p *itemScopeParser) addProperty(item *Item, names string, node *html.Node) {
	property := Property{Item: p.items[node], Node: node}
	if property.Item == nil {
		if _, isRead := p.values[node]; !isRead {
			p.values[node] = strings.TrimSpace(readPropertyValue(node, names))
		}

		property.Text = p.values[node]
		if property.Text == "" {
			return
		}
	}

	for name := range strings.FieldsSeq(names) {
		property.Name = TrimVocabularyPrefix(name)
		item.addProperty(property)
	}
}

func readPropertyValue(node *html.Node, names string) string {
	// The standard allows content only on meta, but search engines read it on any element and shops rely on that.
	if content := Attr(node, "content"); content != "" {
		return content
	}

	switch node.DataAtom {
	case atom.A, atom.Area, atom.Link:
		if node.DataAtom != atom.A || names != "name" && names != "brand" {
			return Attr(node, "href")
		}
	case atom.Img, atom.Source, atom.Video, atom.Audio, atom.Embed, atom.Iframe:
		return cmp.Or(Attr(node, "data-src"), Attr(node, "src"))
	case atom.Data, atom.Meter, atom.Input:
		return Attr(node, "value")
	}

	return cmp.Or(Attr(node, "datetime"), Attr(node, "resource"), ExtractTextPrefix(node, maxPropertyTextBytes))
}
