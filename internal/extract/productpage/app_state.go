package productpage

import (
	"cmp"
	"encoding/json"
	"iter"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// extractAppStateOffers handles client-rendered pages. It searches their embedded JSON state for objects with the
// page's title and a price, and uses that price if all such objects agree.
func (e *extractor) extractAppStateOffers() offerSet {
	search := appStateSearch{extractor: e, priceStates: map[model.PriceState]bool{}}

	for script, state := range e.decodeAppStates(`rice"`) {
		search.nuxtValues = nil
		if htmldoc.Attr(script, "id") == "__NUXT_DATA__" {
			search.nuxtValues, _ = state.([]any)
		}

		search.walk(state)
	}

	var variant model.Variant
	if len(search.priceStates) == 1 {
		for priceState := range search.priceStates {
			variant.PriceState = priceState
		}
	}

	return offerSet{source: SourceAppState, variants: []model.Variant{variant}}
}

// decodeAppStates yields each script that holds JSON state and contains one of keywords, with its decoded value.
func (e *extractor) decodeAppStates(keywords ...string) iter.Seq2[*html.Node, any] {
	const maxStateBytes = 2 << 20

	return func(yield func(*html.Node, any) bool) {
		totalBytes := 0

		for _, script := range e.document.Scripts() {
			text := htmldoc.RawText(script)
			start := findStateJSONStart(htmldoc.Attr(script, "type"), text)
			if start < 0 || totalBytes+len(text) > maxStateBytes || !containsAnyKeyword(text, keywords) {
				continue
			}

			totalBytes += len(text)
			decoder := json.NewDecoder(strings.NewReader(text[start:]))
			decoder.UseNumber()

			var state any
			if err := decoder.Decode(&state); err == nil && !yield(script, state) {
				return
			}
		}
	}
}

// findStateJSONStart returns the offset of the JSON in a data script or in an assignment such as
// `window.__STATE__ = {…}`. It returns -1 for other scripts.
func findStateJSONStart(scriptType, text string) int {
	const maxAssignmentBytes = 100

	start := strings.IndexAny(text, "{[")
	isStateAssignment := start >= 0 && start < maxAssignmentBytes && strings.Contains(text[:start], "__")

	if scriptType == "application/json" || isStateAssignment {
		return start
	}

	return -1
}

type appStateSearch struct {
	*extractor
	nuxtValues  []any // Nuxt serializes all values into one array, and objects hold indexes into it
	priceStates map[model.PriceState]bool
}

// walk searches value recursively. The JSON decoder limits the depth to 10,000 levels.
func (s *appStateSearch) walk(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			s.walk(element)
		}
	case map[string]any:
		name, _ := s.lookupField(value, "name", "title", "productName").(string)
		if name != "" && s.isTitle(model.SanitizeLine(name)) {
			priceState := s.extractPriceState(value, 0)
			if priceState.Price.IsPositive() {
				s.priceStates[priceState] = true
			}
		}

		for _, element := range value {
			s.walk(element)
		}
	}
}

// isTitle reports whether the page's title is name, optionally followed by a separator and the shop's name.
func (s *appStateSearch) isTitle(name string) bool {
	rest, found := strings.CutPrefix(s.Title, name)
	return found && (rest == "" || strings.HasPrefix(rest, " | ") || strings.HasPrefix(rest, " – ") || strings.HasPrefix(rest, " - "))
}

func (s *appStateSearch) lookupField(object map[string]any, keys ...string) any {
	for _, key := range keys {
		value := object[key]
		if number, isNumber := value.(json.Number); isNumber && s.nuxtValues != nil {
			index, err := number.Int64()
			if err == nil && index >= 0 && index < int64(len(s.nuxtValues)) {
				value = s.nuxtValues[index]
			}
		}

		if value != nil {
			return value
		}
	}

	return nil
}

// extractPriceState ignores an integer without a currency symbol, which may be in major or minor units.
func (s *appStateSearch) extractPriceState(object map[string]any, depth int) model.PriceState {
	const maxDepth = 3
	keys := []string{"salePrice", "finalPrice", "currentPrice", "sellingPrice", "price"}

	if depth > 0 {
		keys = append(keys, "current", "amount", "value")
	}

	var priceState model.PriceState

	switch value := s.lookupField(object, keys...).(type) {
	case map[string]any:
		if depth < maxDepth {
			priceState = s.extractPriceState(value, depth+1)
		}
	case json.Number:
		if strings.Contains(value.String(), ".") {
			priceState.Price = price.ParseDecimal(value.String())
		}
	case string:
		mention := s.parseMarkupPrice(htmldoc.Property{Text: value})
		if mention.Symbol != "" || strings.ContainsAny(value, ".,") {
			priceState.Price = mention.Amount
			priceState.Currency = mention.Symbol.ResolveCurrency(s.currencyHints)
		}
	}

	code, _ := s.lookupField(object, "currency", "currencyCode", "priceCurrency").(string)
	priceState.Currency = cmp.Or(model.ParseCurrency(code), priceState.Currency)

	return priceState
}
