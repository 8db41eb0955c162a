package shopify

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
)

func FuzzCurrencyIsValidOrUnknown(f *testing.F) {
	f.Add(`Shopify.currency = {"active":"EUR","rate":"1.0"}; Shopify.country = "DE";`, "DE")
	f.Add(`{"name":"Tea","country":"DE","currency":"EUR"}`, "")
	f.Add(`cart_currency=EUR; path=/`, "")

	f.Fuzz(func(t *testing.T, text, market string) {
		response := platformtest.NewHomeResponse(testOrigin, text)
		response.Header.Set("Set-Cookie", text)
		metadata, _ := parseMetadata(response)

		for _, currency := range []model.Currency{
			parseCurrencyCookie(response.Header),
			metadata.resolveMarketCurrency(market),
			parseStorefrontSettings(response).resolveMarketCurrency(market),
		} {
			if model.ParseCurrency(string(currency)) != currency {
				t.Errorf("%q: got the invalid currency %q", text, currency)
			}
		}
	})
}
