package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"

	"github.com/shopwren/shopwren/internal/model"
)

// Market is a country, or the EU, with the currency in which its prices are compared.
// It is written as "US" or "EU", or as "TR:EUR" to override the default currency.
type Market struct {
	Code     string
	Currency model.Currency
}

const euMarketCode = "EU"

var euMemberStates = strings.Fields("AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK")

// ParseCountry returns the canonical ISO 3166 code of a country. It accepts aliases, such as UK for GB.
func ParseCountry(code string) (string, error) {
	region, err := language.ParseRegion(strings.TrimSpace(code))
	region = region.Canonicalize()

	if err != nil || !region.IsCountry() {
		return "", fmt.Errorf("market %q is not a country: use a code such as US, GB or DE", code)
	}

	return region.String(), nil
}

// UnmarshalText implements encoding.TextUnmarshaler. If only the currency is invalid, it still sets Code.
func (m *Market) UnmarshalText(text []byte) error {
	code, currencyOverride, _ := strings.Cut(strings.ToUpper(string(text)), ":")

	marketCode, defaultCurrency, err := parseMarketCode(code)
	m.Code = marketCode

	if err != nil {
		return err
	}

	currencyCode := cmp.Or(strings.TrimSpace(currencyOverride), defaultCurrency)
	m.Currency = model.Currency(currencyCode)

	if currencyCode == "" || !currency.IsValid(currencyCode) {
		return fmt.Errorf(`market %q has no known currency: write it as "%s:USD"`, text, m.Code)
	}

	return nil
}

// parseMarketCode returns an empty defaultCurrency for a country without a known currency.
func parseMarketCode(code string) (marketCode, defaultCurrency string, err error) {
	if strings.TrimSpace(code) == euMarketCode {
		return euMarketCode, "EUR", nil
	}

	country, err := ParseCountry(code)
	if err != nil {
		return "", "", fmt.Errorf("%w, or EU", err)
	}

	defaultCurrency, _ = currency.ForCountryCode(country)

	return country, defaultCurrency, nil
}

// IncludesShop reports whether shop, a view of one of its markets, sells in this market, by its country and currency.
// A pinned market overrides the shop's own country. If the country is unknown, only the currency is compared.
func (m Market) IncludesShop(shop *model.Shop) bool {
	return m.includes(cmp.Or(shop.Market, shop.Country), shop.Currency)
}

func (m Market) includes(country string, shopCurrency model.Currency) bool {
	if shopCurrency != m.Currency {
		return false
	}

	if country == "" || country == m.Code {
		return true
	}

	return m.Code == euMarketCode && slices.Contains(euMemberStates, country)
}

// MarketPreference selects one market of each shop. The zero value selects the default markets.
type MarketPreference struct {
	Markets []Market // in descending order of preference
	// IsRequired omits a shop that has several markets and serves none of Markets.
	IsRequired bool
}

// Select returns the view of shop for the first of p.Markets that it serves, or else its default market or nil.
func (p MarketPreference) Select(shop *model.Shop) *model.Shop {
	if shop.Markets == nil {
		return shop
	}

	for _, market := range p.Markets {
		if view := market.findView(shop); view != nil {
			return view
		}
	}

	if p.IsRequired && len(shop.ListActiveMarkets()) > 1 {
		return nil
	}

	return shop.DefaultMarket()
}

// findView prefers a country whose own currency is that of the market, so that EU takes one of the euro area.
func (m Market) findView(shop *model.Shop) *model.Shop {
	var fallback *model.Shop

	for _, view := range shop.Markets {
		if !view.IsPublic() || !m.IncludesShop(view) {
			continue
		}

		if IsMarketCurrency(view.Market, m.Currency, nil) {
			return view
		}

		fallback = cmp.Or(fallback, view)
	}

	return fallback
}

// IsMarketCurrency reports whether shopCurrency is that of country, or that of one of configured that includes it.
func IsMarketCurrency(country string, shopCurrency model.Currency, configured []Market) bool {
	ownCurrency, _ := currency.ForCountryCode(country)

	return model.Currency(ownCurrency) == shopCurrency ||
		slices.ContainsFunc(configured, func(market Market) bool { return market.includes(country, shopCurrency) })
}

// ListMarkets returns the markets of all collections.
func (c *Config) ListMarkets() []Market {
	var markets []Market
	for i := range c.Collections {
		markets = append(markets, c.Collections[i].Markets...)
	}

	return markets
}

// ResolveMarket parses a market code. If the collection configures that market, it returns the configured currency.
func (c *Collection) ResolveMarket(code string) (Market, error) {
	var market Market
	err := market.UnmarshalText([]byte(code))

	// A configured market supplies the currency, so it takes precedence over a currency error.
	for _, configured := range c.Markets {
		if configured.Code == market.Code {
			return configured, nil
		}
	}

	return market, err
}

func (c *Collection) validateMarkets() error {
	seenCodes := map[string]bool{}
	for _, market := range c.Markets {
		if seenCodes[market.Code] {
			return fmt.Errorf("markets: duplicate market %s", market.Code)
		}

		seenCodes[market.Code] = true
	}

	return nil
}
