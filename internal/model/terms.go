package model

import "math"

// MaxMinQuantity is the largest minimum order quantity that is accepted.
const MaxMinQuantity = 100_000

// PurchaseTerms are the conditions of buying one variant in one market, apart from its price.
// A zero field is unknown. The JSON names are a storage format.
type PurchaseTerms struct {
	// Price and Currency are those with which the terms were read.
	Price    Amount   `json:"price,omitzero"`
	Currency Currency `json:"currency,omitempty"`

	SubscriptionPrice  Amount `json:"subscription,omitzero"`      // per delivery
	IsSubscriptionOnly bool   `json:"subscription_only,omitzero"` // Price is then not a one-time price
	MinQuantity        int    `json:"min_quantity,omitzero"`      // at least 2

	ShippingCost          Amount `json:"shipping,omitzero"`
	FreeShippingThreshold Amount `json:"free_shipping_from,omitzero"`
}

// IsEmpty reports whether the terms state nothing but a price.
func (t PurchaseTerms) IsEmpty() bool {
	return t == PurchaseTerms{Price: t.Price, Currency: t.Currency}
}

// RestrictTo returns the terms that still hold for an offer with the given prices.
func (t PurchaseTerms) RestrictTo(state PriceState) PurchaseTerms {
	if t.Currency != state.Currency {
		return PurchaseTerms{IsSubscriptionOnly: t.IsSubscriptionOnly}
	}

	hasNoPriceToCompare := t.IsSubscriptionOnly && !state.Price.IsKnown()
	if t.Price != state.Price && !hasNoPriceToCompare {
		t.SubscriptionPrice = Amount{}
	}

	return t
}

// NormalizeMinQuantity returns count if it is a plausible minimum order quantity above 1, and otherwise 0.
func NormalizeMinQuantity(count float64) int {
	if count > 1 && count <= MaxMinQuantity && count == math.Trunc(count) {
		return int(count)
	}

	return 0
}

// PageTerms is what a product page states about one variant in one market. The JSON names are a storage format.
type PageTerms struct {
	PurchaseTerms
	Quantity StatedQuantity `json:"quantity,omitzero"`
}

// SetTerms replaces the terms of one market.
func (f *PageFacts) SetTerms(market string, termsByVariantID map[string]PageTerms) {
	if len(termsByVariantID) == 0 {
		delete(f.Terms, market)
		return
	}

	if f.Terms == nil {
		f.Terms = map[string]map[string]PageTerms{}
	}

	f.Terms[market] = termsByVariantID
}

// ResolveTerms returns the derived terms that hold at the offer's current price.
func (o *Offer) ResolveTerms() PurchaseTerms {
	if o.Facts.Terms == nil {
		return PurchaseTerms{}
	}

	return o.Facts.Terms.RestrictTo(o.PriceState)
}

// IsSubscriptionOnly reports whether the offer has no one-time price, whatever the shop's product list states.
func (o *Offer) IsSubscriptionOnly() bool {
	return o.Facts.Terms != nil && o.Facts.Terms.IsSubscriptionOnly
}

// MaskSubscriptionOnlyPrice makes the prices of a subscription-only offer unknown. Call it before publishing the offer,
// and never on one that is saved.
func (o *Offer) MaskSubscriptionOnlyPrice() {
	if !o.IsSubscriptionOnly() {
		return
	}

	o.Facts.Terms = new(o.ResolveTerms())
	o.Facts.Reduction = nil
	o.Price = Amount{}
	o.CompareAtPrice = Amount{}
}

// TermsRecord is the published form of [PurchaseTerms].
type TermsRecord struct {
	SubscriptionPrice *string `json:"subscription_price" parquet:"subscription_price" doc:"Lowest recurring price per delivery."`
	MinQuantity       *int    `json:"min_quantity" parquet:"min_quantity" doc:"Smallest order. Null unless the shop states more than 1."`
}

// TermsRecord returns the published form of the offer's terms.
func (o *Offer) TermsRecord() TermsRecord {
	terms := o.ResolveTerms()
	return TermsRecord{SubscriptionPrice: terms.SubscriptionPrice.FormatNullable(o.Currency), MinQuantity: NilIfZero(terms.MinQuantity)}
}
