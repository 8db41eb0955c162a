package htmldoc

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/model"
)

// Items can share other items by @id, so these limits bound the cost of one lookup.
const (
	maxItemProperties    = 3000
	maxPropertyLineBytes = 4000
)

// Syntax is a way to embed structured data in a page.
type Syntax string

// The supported syntaxes.
const (
	JSONLD    Syntax = "JSON-LD"
	Microdata Syntax = "microdata"
	RDFa      Syntax = "RDFa"
)

// Item is an entity described by structured data, in the same form for every syntax.
// Items that refer to each other by @id may form cycles. All methods accept a nil item, so calls can be chained.
type Item struct {
	Syntax     Syntax
	Types      []string // without the vocabulary: "Product"
	ID         string
	Properties []Property // a name is repeated for each of its values
	Node       *html.Node // the element that starts a microdata or RDFa item
	Parent     *Item      // the enclosing item, or nil
}

// Property is one named value. It has either Text or Item.
type Property struct {
	Name     string // without the vocabulary
	Text     string // unsanitized; use NormalizedText for display
	IsNumber bool   // Text is a JSON number, so a point in it is a decimal point
	Item     *Item
	Node     *html.Node // the element of a microdata or RDFa property
}

// StructuredData is all structured data of a page.
type StructuredData struct {
	Items  []*Item // all items in pre-order, including nested ones
	Errors []error // one for each JSON-LD block that is not valid JSON, even if it was repaired
}

// ParseStructuredData parses the page's JSON-LD, microdata and RDFa Lite. The result is not cached.
func (d *Document) ParseStructuredData() StructuredData {
	data := parseJSONLD(d.scripts)
	data.Items = append(data.Items, d.parseItemScopes()...)

	return data
}

// FilterByType returns the items that have one of types.
func (d StructuredData) FilterByType(types ...string) []*Item {
	var items []*Item
	for _, item := range d.Items {
		if item.HasType(types...) {
			items = append(items, item)
		}
	}

	return items
}

// HasType reports whether the item has one of the types, in any letter case.
func (i *Item) HasType(types ...string) bool {
	return i != nil && slices.ContainsFunc(i.Types, func(itemType string) bool {
		return slices.ContainsFunc(types, func(candidate string) bool { return strings.EqualFold(itemType, candidate) })
	})
}

func (i *Item) addProperty(property Property) {
	if len(i.Properties) < maxItemProperties {
		i.Properties = append(i.Properties, property)
	}
}

// FindProperties returns the properties called name, in any letter case.
func (i *Item) FindProperties(name string) []Property {
	if i == nil {
		return nil
	}

	var values []Property
	for _, property := range i.Properties {
		if strings.EqualFold(property.Name, name) {
			values = append(values, property)
		}
	}

	return values
}

// FindProperty returns the first property of the first of names that has one.
func (i *Item) FindProperty(names ...string) Property {
	for _, name := range names {
		if values := i.FindProperties(name); len(values) > 0 {
			return values[0]
		}
	}

	return Property{}
}

// Text returns the normalized text of the result of FindProperty.
func (i *Item) Text(names ...string) string { return i.FindProperty(names...).NormalizedText() }

// EnumValue returns the first property called name as an enumeration member, in lower case and without the vocabulary.
// JSON-LD may write one as text or as {"@id": …}.
func (i *Item) EnumValue(name string) string {
	value := i.FindProperty(name)
	if value.Item != nil && value.Item.ID != "" {
		value = Property{Text: value.Item.ID}
	}

	return strings.ToLower(TrimVocabularyPrefix(value.NormalizedText()))
}

// FindItem returns the first item of the property name, or nil.
func (i *Item) FindItem(name string) *Item {
	if items := i.FindItems(name); len(items) > 0 {
		return items[0]
	}

	return nil
}

// FindItems returns the items of the property name.
func (i *Item) FindItems(name string) []*Item {
	var items []*Item
	for _, value := range i.FindProperties(name) {
		if value.Item != nil {
			items = append(items, value.Item)
		}
	}

	return items
}

// NormalizedText returns the value as one sanitized line without entities. For an item, such as a brand, it returns its name.
func (p Property) NormalizedText() string {
	if p.Item != nil {
		p = p.Item.FindProperty("name")
	}

	p.Text = p.Text[:min(len(p.Text), maxPropertyLineBytes)]
	if p.Node == nil && p.Name == "description" {
		return model.SanitizeLine(StripTags(p.Text))
	}

	// WordPress escapes names twice.
	return model.SanitizeLine(html.UnescapeString(html.UnescapeString(p.Text)))
}

// TrimVocabularyPrefix removes the vocabulary from name: "https://schema.org/InStock" and "schema:InStock" become "InStock".
func TrimVocabularyPrefix(name string) string {
	name = strings.TrimRight(strings.TrimSpace(name), "/")
	return name[strings.LastIndexAny(name, "/#:")+1:]
}
