package model

import "cmp"

// ShippingTerms are a shipping cost, and the order value from which shipping is free. Either may be unknown.
type ShippingTerms struct {
	Cost, FreeThreshold Amount
}

// StatedShippingTerms returns the terms of the feed, else those of the product page.
func (o *Offer) StatedShippingTerms() ShippingTerms {
	if o.ShippingCost.IsKnown() {
		return ShippingTerms{Cost: o.ShippingCost}
	}

	page := o.ResolveTerms()

	return ShippingTerms{Cost: page.ShippingCost, FreeThreshold: page.FreeShippingThreshold}
}

// WithOverride returns the terms that apply if the shop states t and the operator configured the argument.
// A configured threshold without a cost is combined with the stated cost.
func (t ShippingTerms) WithOverride(configured ShippingTerms) ShippingTerms {
	if configured.Cost.IsKnown() {
		return configured
	}

	return ShippingTerms{Cost: t.Cost, FreeThreshold: cmp.Or(configured.FreeThreshold, t.FreeThreshold)}
}

// ComputeCost returns the shipping cost of an order, which may be unknown.
func (t ShippingTerms) ComputeCost(orderValue Amount) Amount {
	if t.FreeThreshold.IsKnown() && orderValue.IsKnown() && !t.FreeThreshold.IsGreaterThan(orderValue) {
		return AmountFromUnits(0)
	}

	return t.Cost
}

// ComputeTotal returns orderValue plus its shipping cost. It is unknown if that cost is, or orderValue is not positive.
func (t ShippingTerms) ComputeTotal(orderValue Amount) Amount {
	cost := t.ComputeCost(orderValue)
	if !cost.IsKnown() || !orderValue.IsPositive() {
		return Amount{}
	}

	return AmountFromUnits(orderValue.Units() + cost.Units())
}
