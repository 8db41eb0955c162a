package config_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestInvalidMarketsAreRejected(t *testing.T) {
	assertRejected(t, map[string]string{
		"[[collection]]\nname = 'a'\nmarkets = ['Europe']":     `"EUROPE" is not a country`,
		"[[collection]]\nname = 'a'\nmarkets = ['US:dollars']": "no known currency",
		"[[collection]]\nname = 'a'\nmarkets = ['uk', 'GB']":   "duplicate market GB",
	})
}

func TestMarketIncludesShopByCountryAndCurrency(t *testing.T) {
	cfg := mustLoadConfig(t, "[[collection]]\nname = 'a'\nmarkets = ['us', 'UK', 'EU', 'DE', 'TR:EUR']")

	for _, test := range []struct{ pinnedMarket, country, currency, expected string }{
		{"", "US", "USD", "US"},
		{"GB", "US", "GBP", "GB"},
		{"", "FR", "EUR", "EU"},
		{"", "DE", "EUR", "EU DE"},
		{"", "TR", "EUR", "TR"},
		{"", "", "EUR", "EU DE TR"},
		{"", "SE", "SEK", ""},
		{"", "CA", "USD", ""},
		{"GB", "US", "USD", ""},
	} {
		shop := &model.Shop{Market: test.pinnedMarket}
		shop.Country = test.country
		shop.Currency = model.Currency(test.currency)

		var codes []string
		for _, market := range cfg.Collections[0].Markets {
			if market.IncludesShop(shop) {
				codes = append(codes, market.Code)
			}
		}

		got := strings.Join(codes, " ")
		if got != test.expected {
			t.Errorf("%+v: got markets %q", test, got)
		}
	}
}
