// Package selector evaluates the operator's CSS selectors and JSON paths on a page.
package selector

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/theory/jsonpath"
	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

const (
	maxSelectorBytes = 1000
	// MaxMatches is the number of values that one selector may find. With more it finds none.
	MaxMatches = 2500
	// maxJSONBytes bounds the JSON that one selector decodes from elements or attributes.
	maxJSONBytes = 2 << 20
)

// Selector has the form "CSS @attribute $.path", in which each part is optional. The zero value is not set.
type Selector struct {
	source    string
	css       cascadia.SelectorGroup
	attribute string
	path      *jsonpath.Path
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Selector) UnmarshalText(text []byte) error {
	if len(text) > maxSelectorBytes {
		return fmt.Errorf("selector has %d bytes, the maximum is %d", len(text), maxSelectorBytes)
	}

	parsed, err := parseSelector(strings.TrimSpace(string(text)))
	if err != nil {
		return fmt.Errorf("invalid selector %q: %w", text, err)
	}

	*s = parsed

	return nil
}

func parseSelector(source string) (Selector, error) {
	if source == "" {
		return Selector{}, errors.New("it is empty")
	}

	parsed := Selector{source: source}
	cssText, pathText := splitAt(source, '$')
	cssText, attributeText := splitAt(cssText, '@')

	var err error

	if cssText != "" {
		parsed.css, err = cascadia.ParseGroup(cssText)
		if err != nil {
			return Selector{}, fmt.Errorf("CSS: %w", err)
		}
	}

	parsed.attribute = strings.ToLower(strings.TrimPrefix(attributeText, "@"))
	if attributeText != "" && (parsed.attribute == "" || strings.ContainsAny(parsed.attribute, " \t@")) {
		return Selector{}, fmt.Errorf("%q is not one attribute name", attributeText)
	}

	if pathText != "" {
		parsed.path, err = jsonpath.Parse(pathText)
		if err != nil {
			return Selector{}, fmt.Errorf("JSON path: %w", err)
		}
	}

	return parsed, nil
}

// splitAt splits text before the first marker that is not quoted, escaped or in brackets, like the "$" of [href$=".pdf"].
func splitAt(text string, marker byte) (before, from string) {
	var quote byte
	depth := 0

	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\':
			i++
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '"' || char == '\'':
			quote = char
		case char == '[' || char == '(':
			depth++
		case char == ']' || char == ')':
			depth--
		case char == marker && depth == 0:
			return strings.TrimSpace(text[:i]), text[i:]
		}
	}

	return text, ""
}

// IsSet reports whether the operator configured the selector.
func (s Selector) IsSet() bool { return s.source != "" }

// String returns the selector as it was configured.
func (s Selector) String() string { return s.source }

// Value is an element, a JSON value or an attribute's text. It is also the scope of a further selector.
type Value struct {
	element *html.Node
	data    any // decoded JSON, with numbers as json.Number

	// pageStates yields the JSON in the page's scripts. It is set only for the whole page.
	pageStates func() []any
}

// NewPage returns the scope of a whole page. A JSON path without CSS searches the values that listStates returns.
func NewPage(root *html.Node, listStates func() []any) Value {
	return Value{element: root, pageStates: listStates}
}

// Select returns the values that s finds in scope, in document order.
func (s Selector) Select(scope Value) []Value {
	values := s.selectElements(scope)
	if s.path != nil {
		values = s.selectJSON(values)
	}

	if len(values) > MaxMatches {
		return nil
	}

	return values
}

func (s Selector) selectElements(scope Value) []Value {
	if !s.IsSet() || scope.element == nil && (s.css != nil || s.attribute != "") {
		return nil
	}

	if s.css == nil && s.attribute == "" {
		return []Value{scope}
	}

	elements := []*html.Node{scope.element}
	if s.css != nil {
		elements = cascadia.QueryAll(scope.element, s.css)
	}

	var values []Value
	for _, element := range elements {
		switch {
		case s.attribute == "":
			values = append(values, Value{element: element})
		case htmldoc.HasAttr(element, s.attribute):
			values = append(values, Value{data: htmldoc.Attr(element, s.attribute)})
		}
	}

	return values
}

func (s Selector) selectJSON(containers []Value) []Value {
	var values []Value
	remainingBytes := maxJSONBytes

	for _, container := range containers {
		for _, root := range container.decodeJSON(&remainingBytes) {
			for _, node := range s.path.Select(root) {
				if node != nil {
					values = append(values, Value{data: node})
				}
			}
		}
	}

	return values
}

// decodeJSON returns the JSON in v. The JSON in a script may follow an assignment such as "var product =".
func (v Value) decodeJSON(remainingBytes *int) []any {
	if v.pageStates != nil {
		return v.pageStates()
	}

	text, isText := v.data.(string)
	if v.element != nil {
		text = htmldoc.RawText(v.element)
	} else if !isText {
		return []any{v.data}
	}

	start := strings.IndexAny(text, "{[")
	if start < 0 || len(text) > *remainingBytes {
		return nil
	}

	*remainingBytes -= len(text)

	decoder := json.NewDecoder(strings.NewReader(text[start:]))
	decoder.UseNumber()

	var root any
	if err := decoder.Decode(&root); err != nil {
		return nil
	}

	return []any{root}
}

// Text returns an element's visible text, at least its first minBytes, or a JSON scalar. It is "" for other JSON.
func (v Value) Text(minBytes int) string {
	if v.element != nil {
		return htmldoc.ExtractTextPrefix(v.element, minBytes)
	}

	switch data := v.data.(type) {
	case string:
		return data
	case json.Number:
		return data.String()
	case bool:
		return strconv.FormatBool(data)
	default:
		return ""
	}
}

// IsElement reports whether v is an element, whose text is formatted for people.
func (v Value) IsElement() bool { return v.element != nil }

// IsNumber reports whether v is a JSON number, in which a dot is always the decimal point.
func (v Value) IsNumber() bool {
	_, isNumber := v.data.(json.Number)
	return isNumber
}
