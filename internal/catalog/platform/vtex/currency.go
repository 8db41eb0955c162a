package vtex

import (
	"context"
	"regexp"
	"strings"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// segmentPath describes the sales channel of a visitor without cookies.
const segmentPath = "api/segments"

// cultureCurrencyPattern matches the currency in the runtime settings of a VTEX IO page.
var cultureCurrencyPattern = regexp.MustCompile(`"culture"\s*:\s*\{[^{}]{0,500}?"currency"\s*:\s*"([A-Z]{3})"`)

// readCurrency sets the currency, which the list does not name, and the sales channel that it belongs to.
func (r *catalogReader) readCurrency(ctx context.Context) error {
	response, err := platform.FetchOptional(ctx, r.source.Fetcher, r.root.JoinPath(segmentPath), policy.HTML, "VTEX sales channel")
	if err != nil {
		return err
	}

	if response != nil {
		segment := jsonlist.Element{Raw: response.Body}

		r.info.Currency = model.ParseCurrency(segment.FindScalar("currencyCode"))
		if r.info.Currency != "" {
			r.salesChannel = model.TruncateBytes(segment.FindScalar("channel"), 20)
			return nil
		}
	}

	homePage, err := r.source.LoadHomePage(ctx)
	if homePage != nil {
		r.info.Currency = extractCurrency(homePage)
	}

	return err
}

// extractCurrency reads the runtime settings of a page, or else the currency symbol and country in its meta tags.
func extractCurrency(page *platform.Response) model.Currency {
	if match := cultureCurrencyPattern.FindSubmatch(page.Body); match != nil {
		return model.ParseCurrency(string(match[1]))
	}

	document, err := htmldoc.Parse(page.Body, page.Header.Get("Content-Type"), page.URL)
	if err != nil {
		return ""
	}

	symbol := document.Meta("currency")
	if code := model.ParseCurrency(symbol); code != "" || symbol == "" {
		return code
	}

	country, err := language.ParseRegion(document.Meta("country"))
	if err != nil {
		return ""
	}

	countryCurrency, _ := currency.ForCountryCode(country.String()) // empty if there is none

	code := model.Currency(countryCurrency)
	if !price.Symbol(strings.ToLower(symbol)).IsCompatibleWith(code) {
		return ""
	}

	return code
}
