package productpage

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxSelectedLineBytes = 1000
	maxSelectedTextBytes = 64 << 10
)

// selection applies the operator's selectors to one page. A field that has a selector is never guessed:
// it is unknown if the selector finds nothing, or several values that differ.
type selection struct {
	*extractor
	fields *selector.Fields
	page   selector.Value
}

func newSelection(e *extractor, fields *selector.Fields) selection {
	listStates := sync.OnceValue(func() []any {
		var states []any
		for _, state := range e.decodeAppStates("") {
			states = append(states, state)
		}

		return states
	})

	return selection{extractor: e, fields: fields, page: selector.NewPage(e.document.Root, listStates)}
}

// selectUnique returns the one distinct non-zero result of convert for the values that field finds in scope.
func selectUnique[Result comparable](field selector.Selector, scope selector.Value, convert func(selector.Value) Result) Result {
	var unique, zero Result

	for _, value := range field.Select(scope) {
		result := convert(value)
		if result != zero && unique != zero && result != unique {
			return zero
		}

		unique = cmp.Or(unique, result)
	}

	return unique
}

func readSelectedLine(value selector.Value) string {
	return model.SanitizeLine(value.Text(maxSelectedLineBytes))
}

// overrideField replaces *target if field is set.
func overrideField[Result comparable](
	s selection, name string, target *Result, field selector.Selector, scope selector.Value, convert func(selector.Value) Result,
) {
	if field.IsSet() {
		*target = selectUnique(field, scope, convert)
		s.Sources[name] = Source("selector " + field.String())
	}
}

// applyOffers replaces the title and the offers, and reports whether the selectors found a price.
func (s selection) applyOffers() bool {
	overrideField(s, "title", &s.Title, s.fields.Title, s.page, readSelectedLine)

	switch {
	case s.fields.Variants.IsSet():
		s.applyVariants()
	case s.fields.Price.IsSet():
		s.Offer = model.Variant{Currency: s.Offer.Currency, Stock: s.Offer.Stock, Backorder: s.Offer.Backorder}
		s.applyOfferFields(&s.Offer, &s.fields.OfferFields, s.page)
		s.Variants = []model.Variant{s.Offer}
	default:
		return false
	}

	return s.Title != "" && slices.ContainsFunc(s.Variants, func(variant model.Variant) bool { return variant.Price.IsKnown() })
}

func (s selection) applyVariants() {
	fields := &s.fields.Variant
	pageCurrency := s.Offer.Currency
	seenIDs := map[string]bool{}

	s.Variants = nil
	s.Options = nil
	s.Sources["variants"] = Source("selector " + s.fields.Variants.String())

	for _, scope := range s.fields.Variants.Select(s.page) {
		variant := model.Variant{Name: selectUnique(fields.Name, scope, readSelectedLine), Currency: pageCurrency}
		s.applyOfferFields(&variant, &fields.OfferFields, scope)

		variant.ID = cmp.Or(selectUnique(fields.ID, scope, readSelectedLine), variant.Name)
		if variant.Name != "" && !seenIDs[variant.ID] {
			seenIDs[variant.ID] = true
			s.Variants = append(s.Variants, variant)
		}
	}

	if len(s.Variants) == 0 {
		s.Variants = []model.Variant{{Currency: pageCurrency}}
	}

	s.Offer = s.Variants[0]
}

func (s selection) applyOfferFields(offer *model.Variant, fields *selector.OfferFields, scope selector.Value) {
	current := price.Mention{Amount: offer.Price}
	compareAt := price.Mention{Amount: offer.CompareAtPrice}

	overrideField(s, "price", &current, fields.Price, scope, s.readPrice)
	overrideField(s, "was", &compareAt, fields.CompareAtPrice, scope, s.readPrice)
	overrideField(s, "stock", &offer.Stock, fields.Stock, scope, readSelectedStock)
	overrideField(s, "sku", &offer.SKU, fields.SKU, scope, readSelectedLine)

	overrideField(s, "gtin", &offer.GTIN, fields.GTIN, scope, func(value selector.Value) string {
		return normalizeGTIN(readSelectedLine(value))
	})

	if fields.SoldOut.IsSet() {
		s.Sources["stock"] = Source("selector " + fields.SoldOut.String())

		if len(fields.SoldOut.Select(scope)) > 0 {
			offer.Stock = model.OutOfStock
		} else if !fields.Stock.IsSet() {
			offer.Stock = model.InStock
		}
	}

	offer.Backorder = offer.Backorder && offer.Stock == model.InStock
	offer.PriceState = model.NewPriceState(current.Amount, compareAt.Amount, s.resolveCurrency(current.Symbol, offer.Currency), offer.Stock)
}

// resolveCurrency prefers the configured currency to the page's, unless the price's own symbol contradicts it.
func (s selection) resolveCurrency(symbol price.Symbol, pageCurrency model.Currency) model.Currency {
	currency := cmp.Or(model.ParseCurrency(s.fields.Currency), pageCurrency)
	if symbol == "" || currency != "" && symbol.IsCompatibleWith(currency) {
		return currency
	}

	return symbol.ResolveCurrency(s.currencyHints)
}

// readPrice returns no price for a text with several, such as a range or a sale with its old price.
func (s selection) readPrice(value selector.Value) price.Mention {
	text := readSelectedLine(value)

	if s.fields.MinorUnits && !value.IsElement() {
		decimals := s.resolveCurrency("", s.Offer.Currency).Decimals()
		return price.Mention{Amount: model.ParseMinorUnits(text, decimals)}
	}

	if value.IsNumber() {
		return price.Mention{Amount: price.ParseDecimal(text)}
	}

	first := price.Parse(text, s.currencyHints)
	for mention := range price.Scan(price.NormalizeDigits(text), s.currencyHints) {
		if mention.Amount != first.Amount && (mention.Symbol != "" || first.Symbol == "") {
			return price.Mention{}
		}
	}

	if !value.IsElement() && first.Symbol == "" {
		return price.Mention{Amount: s.parseMarkupPrice(htmldoc.Property{Text: text}).Amount}
	}

	return price.Mention{Amount: first.Amount, Symbol: first.Symbol}
}

func readSelectedStock(value selector.Value) model.Stock {
	text := readSelectedLine(value)

	if count, err := strconv.ParseFloat(text, 64); err == nil {
		return model.ConvertStockFlag(new(count > 0))
	}

	if isAvailable, err := strconv.ParseBool(text); err == nil {
		return model.ConvertStockFlag(&isAvailable)
	}

	stock, _ := parseAvailability(text)

	return stock
}

// applyDetails replaces the other fields, after the extractor has set them.
func (s selection) applyDetails() {
	readText := func(value selector.Value) string { return value.Text(maxSelectedTextBytes) }

	overrideField(s, "brand", &s.Brand, s.fields.Brand, s.page, readSelectedLine)
	overrideField(s, "nutrition", &s.NutritionText, s.fields.Nutrition, s.page, readText)

	overrideField(s, "description", &s.Description, s.fields.Description, s.page, func(value selector.Value) string {
		if value.IsElement() {
			return formatTextAsHTML(readText(value))
		}

		return readText(value)
	})

	if s.fields.Image.IsSet() {
		s.applyImage()
	}

	// The page's own offer fields describe a single offer, and must not be copied to several variants.
	if !s.fields.Variants.IsSet() && len(s.Variants) == 1 {
		s.applyOfferFields(&s.Variants[0], &s.fields.OfferFields, s.page)
		s.applyOfferFields(&s.Offer, &s.fields.OfferFields, s.page)
		overrideField(s, "sku", &s.SKU, s.fields.SKU, s.page, readSelectedLine)
	}
}

func (s selection) applyImage() {
	s.Images = nil
	s.Sources["images"] = Source("selector " + s.fields.Image.String())

	for _, value := range s.fields.Image.Select(s.page) {
		imageURL := s.document.ResolveURL(readSelectedLine(value))
		if imageURL != nil && !value.IsElement() {
			s.Images = []string{imageURL.String()}
			return
		}
	}
}

func formatTextAsHTML(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "\n", "<br>")
}
