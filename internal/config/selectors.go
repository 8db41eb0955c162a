package config

import (
	"fmt"

	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/model"
)

// GetShopSelectors returns the selectors for the product pages of a shop, or nil.
func (c *Config) GetShopSelectors(shopName string) *selector.Fields {
	return c.Shops[shopName].Selectors
}

func validateSelectors(fields *selector.Fields) error {
	if fields == nil {
		return nil
	}

	if fields.Currency != "" && model.ParseCurrency(fields.Currency) == "" {
		return fmt.Errorf("currency %q is not an ISO code such as EUR", fields.Currency)
	}

	return fields.Validate()
}
