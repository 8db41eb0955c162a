package listing

import "github.com/shopwren/shopwren/internal/model"

// ShippingTerms are a shipping cost, and the order value from which shipping is free. Either may be unknown.
type ShippingTerms = model.ShippingTerms

// selectShippingTerms prefers the operator's configuration, then the feed, then the product page.
func (s *Shop) selectShippingTerms(offer *model.Offer) ShippingTerms {
	var configured ShippingTerms
	if offer.Currency == s.Currency {
		configured = ShippingTerms{Cost: s.Shipping, FreeThreshold: s.FreeShippingThreshold}
	}

	return offer.StatedShippingTerms().WithOverride(configured)
}
