package shopper

import (
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

var decimalParameterNames = []string{"min_price", "max_price", "amount"}

// normalizeDecimalParameters rewrites the numbers in the URL of r from the page's language to plain decimals, so that
// links to other pages and languages keep their value. It leaves invalid numbers for the page to report.
func normalizeDecimalParameters(r *httpx.Request) {
	values := r.URL.Query()

	for _, name := range decimalParameterNames {
		if !values.Has(name) {
			continue
		}

		if decimal := r.Locale.ParseDecimal(values.Get(name)); decimal != "" {
			values.Set(name, locale.DisambiguateDecimal(decimal))
			r.URL.RawQuery = values.Encode()
		}
	}
}

// formatDecimalField returns the value of the form field for the parameter name. Invalid text stays as it was typed.
func (r *pageRequest) formatDecimalField(name string) string {
	text := r.pageURL.Get(name)
	if !model.ParseAmount(text).IsKnown() {
		return text
	}

	return r.Locale.FormatDecimalInput(text)
}
