package config

import (
	"github.com/shopwren/shopwren/internal/catalog/platform/merchantfeed"
	"github.com/shopwren/shopwren/internal/model"
)

// The functions in this file combine the file with a shop's model.OperatorSettings. Where both set a thing, the file wins.

// ConfiguredSettings states which settings of a shop the file decides.
type ConfiguredSettings struct {
	Shipping, Affiliate, FeedMapping bool
}

// FindConfiguredSettings takes a view of one market.
func (c *Config) FindConfiguredSettings(shop *model.Shop) ConfiguredSettings {
	settings := c.Shops[shop.Name]
	_, hasShipping := settings.getShippingTerms(shop)

	return ConfiguredSettings{Shipping: hasShipping, Affiliate: settings.IsAffiliate(), FeedMapping: settings.hasFeedMapping()}
}

// ResolveShippingTerms returns the operator's terms for the prices in currency of shop, a view of one market.
func (c *Config) ResolveShippingTerms(shop *model.Shop, currency model.Currency) model.ShippingTerms {
	if currency != shop.Currency {
		return model.ShippingTerms{}
	}

	settings := c.Shops[shop.Name]
	if terms, isSet := settings.getShippingTerms(shop); isSet {
		return model.ShippingTerms{Cost: terms.ShippingCost.Amount, FreeThreshold: terms.FreeShippingThreshold.Amount}
	}

	return model.ShippingTerms(shop.Settings.Shipping[shop.Market])
}

// ResolveAffiliate returns how links to shop are built.
func (c *Config) ResolveAffiliate(shop *model.Shop) Affiliate {
	if configured := c.Shops[shop.Name].Affiliate; configured.IsAffiliate() {
		return configured
	}

	return Affiliate{AffiliateParameters: shop.Settings.AffiliateParameters, AffiliateURL: shop.Settings.AffiliateURL}
}

// ResolveFeedMapping returns the description of a shop's feed, which may be the zero value.
func (c *Config) ResolveFeedMapping(shop *model.Shop) merchantfeed.Mapping {
	if settings := c.Shops[shop.Name]; settings.hasFeedMapping() {
		return settings.Mapping
	}

	return merchantfeed.Mapping{Columns: shop.Settings.FeedColumns, Currency: shop.Settings.FeedCurrency}
}

func (s *ShopSettings) hasFeedMapping() bool {
	return s.Columns != nil || s.Currency != ""
}
