package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform/merchantfeed"
	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/model"
)

// ShopSettings are the operator's settings for one shop. Amounts are in the shop's currency.
type ShopSettings struct {
	// ShippingTerms apply to the shop's first market, unless Markets has terms for it.
	ShippingTerms
	Markets map[string]ShippingTerms `toml:"market"` // by country code
	Affiliate
	// Selectors read the shop's product pages where the built-in extraction fails. They may be nil.
	Selectors *selector.Fields `toml:"select"`
	// Mapping describes the shop's feed.
	merchantfeed.Mapping

	Coupons       []ConfiguredCoupon `toml:"coupon"`
	parsedCoupons []model.Coupon
}

// ShippingTerms are the shipping costs of one market, in its currency.
type ShippingTerms struct {
	ShippingCost          Amount `toml:"shipping"`
	FreeShippingThreshold Amount `toml:"free_shipping_from"`
}

// getShippingTerms returns the terms for shop, a view of one market. Those of one market never apply to another.
func (s *ShopSettings) getShippingTerms(shop *model.Shop) (terms ShippingTerms, isSet bool) {
	if terms, ok := s.Markets[cmp.Or(shop.Market, shop.Country)]; ok {
		return terms, true
	}

	if shop.Markets == nil || shop.MarketID == shop.Markets[0].MarketID {
		terms = s.ShippingTerms
	}

	return terms, terms != ShippingTerms{}
}

// normalizeMarkets replaces the keys of s.Markets with canonical country codes.
func (s *ShopSettings) normalizeMarkets() error {
	if s.Markets == nil {
		return nil
	}

	termsByCountry := make(map[string]ShippingTerms, len(s.Markets))

	for _, code := range slices.Sorted(maps.Keys(s.Markets)) {
		country, err := ParseCountry(code)
		if err != nil {
			return err
		}

		if _, ok := termsByCountry[country]; ok {
			return fmt.Errorf("market %s is configured twice", country)
		}

		termsByCountry[country] = s.Markets[code]
	}

	s.Markets = termsByCountry

	return nil
}

// Amount is an amount of money, written as 4.90 or "4.90".
type Amount struct{ model.Amount }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Amount) UnmarshalText(text []byte) error {
	a.Amount = model.ParseAmount(strings.TrimSpace(string(text)))
	if !a.IsKnown() {
		return fmt.Errorf("invalid amount %q, expected a value such as 4.90, with a decimal point and no currency", text)
	}

	return nil
}

// validateShopSettings replaces the keys of c.Shops, which may be URLs, with canonical shop names.
func (c *Config) validateShopSettings() error {
	if c.Shops == nil {
		return nil
	}

	var errs errorList
	settingsByName := make(map[string]ShopSettings, len(c.Shops))

	for key, settings := range c.Shops {
		shopURL, err := model.ParseShopURL(key)
		if err != nil {
			errs.addf("shop.%q: %w", key, err)
			continue
		}

		if _, ok := settingsByName[shopURL.Name]; ok {
			errs.addf("shop.%q is configured twice", shopURL.Name)
		}

		if err := settings.normalizeMarkets(); err != nil {
			errs.addf("shop.%q: %w", key, err)
		}

		if err := settings.ValidateURLTemplate(); err != nil {
			errs.addf("shop.%q.affiliate_url: %w", key, err)
		}

		if err := settings.parseCoupons(shopURL.Name); err != nil {
			errs.addf("shop.%q.coupon: %w", key, err)
		}

		if err := validateSelectors(settings.Selectors); err != nil {
			errs.addf("shop.%q.select: %w", key, err)
		}

		if err := settings.Validate(); err != nil {
			errs.addf("shop.%q.%w", key, err)
		}

		settingsByName[shopURL.Name] = settings
	}

	c.Shops = settingsByName

	return errs.join()
}
