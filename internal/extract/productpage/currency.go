package productpage

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// buildLayoutHints adds the markup's first currency to the hints, since it decides how "3.126" is read.
func (e *extractor) buildLayoutHints() price.CurrencyHints {
	hints := e.currencyHints
	for _, offer := range e.structuredData.FilterByType("Offer", "AggregateOffer") {
		hints.Declared = cmp.Or(hints.Declared, model.ParseCurrency(offer.Text("priceCurrency")))
	}

	return hints
}

// currencyValuePattern matches the text after "urrency" in `"currencyCode":"USD"` and `shopCurrency = 'USD'`.
var currencyValuePattern = regexp.MustCompile(`^(?:_?[cC]ode)?\\?["']?\s?[:=]\s?\\?["']([A-Z]{3})\\?["']`)

// findScriptCurrency resolves an ambiguous symbol such as $ if the scripts name exactly one currency that it can denote.
func (e *extractor) findScriptCurrency(symbol price.Symbol) model.Currency {
	const maxValueBytes = 20

	if symbol == "" {
		return ""
	}

	var found model.Currency
	for _, script := range e.document.Scripts() {
		_, rest, hasKey := strings.Cut(htmldoc.RawText(script), "urrency")
		for ; hasKey; _, rest, hasKey = strings.Cut(rest, "urrency") {
			match := currencyValuePattern.FindStringSubmatch(rest[:min(len(rest), maxValueBytes)])
			if match == nil || !symbol.IsCompatibleWith(model.Currency(match[1])) {
				continue
			}

			if found != "" && string(found) != match[1] {
				return ""
			}

			found = model.ParseCurrency(match[1])
		}
	}

	// USD is the default of analytics scripts, also in shops that charge pesos.
	if found == "USD" && !e.currencyHints.IsEnglish && e.document.Language() != "" {
		return ""
	}

	return found
}
