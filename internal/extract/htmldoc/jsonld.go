package htmldoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

const (
	maxJSONLDDepth = 32
	maxJSONLDItems = 50_000
	maxJSONLDBytes = 2 << 20 // of all blocks together
)

type jsonLDParser struct {
	StructuredData
	itemsByID map[string]*Item // by @id
}

func parseJSONLD(scripts []*html.Node) StructuredData {
	parser := jsonLDParser{itemsByID: map[string]*Item{}}
	blockNumber := 0
	totalBytes := 0

	for _, script := range scripts {
		if !strings.Contains(strings.ToLower(Attr(script, "type")), "ld+json") {
			continue
		}

		blockNumber++
		totalBytes += len(RawText(script))
		if totalBytes > maxJSONLDBytes {
			parser.Errors = append(parser.Errors, fmt.Errorf("JSON-LD from block %d on was skipped: it exceeds %d MiB", blockNumber, maxJSONLDBytes>>20))
			break
		}

		if err := parser.parseBlock(RawText(script)); err != nil {
			parser.Errors = append(parser.Errors, fmt.Errorf("JSON-LD block %d is not valid JSON: %w", blockNumber, err))
		}
	}

	parser.resolveReferences()
	return parser.StructuredData
}

func (p *jsonLDParser) parseBlock(text string) error {
	values, err := decodeJSONValues(text)
	if err != nil {
		values, _ = decodeJSONValues(repairJSON(text))
	} else if len(values) > 1 {
		err = errors.New("it contains more than one top-level value")
	}

	p.addValue(nil, "", values, 0)
	return err
}

func decodeJSONValues(text string) ([]any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()

	var values []any
	for {
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return values, nil
		}

		if err != nil {
			return values, err
		}

		values = append(values, value)
	}
}

// addValue adds value as the property name of owner, which is nil at the top level.
func (p *jsonLDParser) addValue(owner *Item, name string, value any, depth int) {
	if depth > maxJSONLDDepth || len(p.Items) >= maxJSONLDItems {
		return
	}

	property := Property{Name: name}
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			p.addValue(owner, name, element, depth+1)
		}
	case map[string]any:
		if wrapped := unwrapValueObject(value); wrapped != nil {
			p.addValue(owner, name, wrapped, depth+1)
		} else {
			property.Item = p.buildItem(owner, value, depth)
		}
	case string:
		property.Text = strings.TrimSpace(value)
	case json.Number:
		property.Text = value.String()
		property.IsNumber = true
	case bool:
		property.Text = strconv.FormatBool(value)
	}

	if owner != nil && (property.Text != "" || property.Item != nil) {
		owner.addProperty(property)
	}
}

func unwrapValueObject(object map[string]any) any {
	for _, keyword := range [...]string{"@value", "@list", "@set"} {
		if value := object[keyword]; value != nil {
			return value
		}
	}

	if object["@type"] == nil {
		return object["@graph"]
	}

	return nil
}

func (p *jsonLDParser) buildItem(parent *Item, object map[string]any, depth int) *Item {
	item := &Item{Syntax: JSONLD, Parent: parent, Types: parseTypes(object["@type"])}
	item.ID, _ = object["@id"].(string)
	p.Items = append(p.Items, item)

	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !strings.HasPrefix(key, "@") {
			p.addValue(item, TrimVocabularyPrefix(key), object[key], depth+1)
		}
	}

	p.addValue(nil, "", object["@graph"], depth+1)
	if item.ID != "" && len(item.Properties) > 0 && p.itemsByID[item.ID] == nil {
		p.itemsByID[item.ID] = item
	}

	return item
}

func parseTypes(value any) []string {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}

	var types []string
	for _, element := range list {
		if name, isText := element.(string); isText {
			types = append(types, TrimVocabularyPrefix(name))
		}
	}

	return types
}

// resolveReferences replaces each bare {"@id": …} with the item that has that id.
func (p *jsonLDParser) resolveReferences() {
	isReference := func(item *Item) bool { return item != nil && len(item.Properties) == 0 && p.itemsByID[item.ID] != nil }
	for _, item := range p.Items {
		for i, property := range item.Properties {
			if isReference(property.Item) {
				item.Properties[i].Item = p.itemsByID[property.Item.ID]
			}
		}
	}

	p.Items = slices.DeleteFunc(p.Items, isReference)
}
