package catalogstore

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// abbreviatedCurrencies are stored in price intervals as one letter, "a" for the first, so the order must not change.
// The full code would be a tenth of such a row.
var abbreviatedCurrencies = [...]model.Currency{
	"USD", "EUR", "GBP", "CAD", "AUD", "NZD", "CHF", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF",
	"RON", "TRY", "INR", "JPY", "CNY", "KRW", "SGD", "HKD", "BRL", "MXN", "ZAR", "AED", "ILS",
}

// encodeCurrency returns a value of the column price_intervals.currency.
func encodeCurrency(currency model.Currency) string {
	index := slices.Index(abbreviatedCurrencies[:], currency)
	if index < 0 {
		return string(currency)
	}

	return string(rune('a' + index))
}

func decodeCurrency(encoded string) model.Currency {
	if len(encoded) != 1 || int(encoded[0]-'a') >= len(abbreviatedCurrencies) {
		return model.Currency(encoded)
	}

	return abbreviatedCurrencies[encoded[0]-'a']
}
