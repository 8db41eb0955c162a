package shopper

import (
	"cmp"

	"github.com/shopwren/shopwren/internal/model"
)

// buildAlertFormPath returns the path of the alert form for the current search and market.
// Price filters are in currency, unless the search specifies one.
func (r *pageRequest) buildAlertFormPath(kind string, markets []optionLink, currency model.Currency) string {
	formURL := r.pageURL.withOnlyParameters("q", "category", "brand", "shop", "currency", "size", "discount", "flavor", "origin", "roast", "process")
	formURL = formURL.withParameter("kind", kind)

	minPrice, maxPrice := r.pageURL.parsePriceRange()
	if minPrice.IsKnown() || maxPrice.IsKnown() {
		currency = cmp.Or(model.ParseCurrency(formURL.Get("currency")), currency, "EUR")
		formURL = formURL.withParameter("currency", string(currency)).withPriceRange(minPrice, maxPrice, currency)
	}

	for i, market := range r.Site.Markets {
		if markets[i].Current {
			formURL.Set("market", market.Code)
		}
	}

	formURL.Path = "/alerts"
	return formURL.String()
}

// resolveFilterCurrency returns the currency of the price filters: that of filter, which may be nil, else the one in the
// URL, else the market's. It returns "" if there is none.
func (r *pageRequest) resolveFilterCurrency(filter *priceFilter) model.Currency {
	if filter != nil {
		return filter.Currency
	}

	market, _ := r.Site.ResolveMarket(r.ResolveMarketCode())
	urlCurrency := model.ParseCurrency(cmp.Or(r.pageURL.Get("currency"), r.pageURL.Get("in")))

	return cmp.Or(urlCurrency, market.Currency)
}
