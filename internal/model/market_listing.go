package model

import (
	"iter"
	"slices"
)

// ListMarkets returns the views of the product in the order of [Shop.ListMarkets].
func (l *Listing) ListMarkets() []*Listing {
	if l.Markets == nil {
		return []*Listing{l}
	}

	return l.Markets
}

// GroupByMarket yields all views of listings: the first of each product, then the second, and so on.
// No group has two views of one product, so results for a group can be keyed by product number.
func GroupByMarket(listings []*Listing) iter.Seq[[]*Listing] {
	return func(yield func([]*Listing) bool) {
		for index := 0; ; index++ {
			var group []*Listing

			for _, listing := range listings {
				if views := listing.ListMarkets(); index < len(views) {
					group = append(group, views[index])
				}
			}

			if len(group) == 0 || !yield(group) {
				return
			}
		}
	}
}

// InMarket returns the view of the product in market, a view of its shop. It returns nil if that was not loaded.
func (l *Listing) InMarket(market *Shop) *Listing {
	if l.Shop.MarketID == market.MarketID {
		return l
	}

	for _, view := range l.Markets {
		if view.Shop.MarketID == market.MarketID {
			return view
		}
	}

	return nil
}

// AddAbsentOffers appends to each of the views of one product an absent offer for each variant that it lacks.
// The offer numbers of every view are then dense.
func AddAbsentOffers(views []*Listing) {
	var variantsByNumber []*Variant

	for _, view := range views {
		for i := range view.Offers {
			offer := &view.Offers[i]
			for len(variantsByNumber) <= offer.Number {
				variantsByNumber = append(variantsByNumber, nil)
			}

			if variantsByNumber[offer.Number] == nil {
				variantsByNumber[offer.Number] = &offer.Variant
			}
		}
	}

	for _, view := range views {
		view.Offers = appendAbsentOffers(view.Offers, variantsByNumber)
	}
}

func appendAbsentOffers(offers []Offer, variantsByNumber []*Variant) []Offer {
	if len(offers) == len(variantsByNumber) {
		return offers
	}

	isPresent := make([]bool, len(variantsByNumber))
	for i := range offers {
		isPresent[offers[i].Number] = true
	}

	for number, variant := range variantsByNumber {
		if !isPresent[number] && variant != nil {
			offers = append(offers, Offer{ID: variant.ID, Name: variant.Name, SKU: variant.SKU, GTIN: variant.GTIN, Number: number, IsAbsent: true})
		}
	}

	return offers
}

// SetFacts sets the facts of the product in all its views, and copies those of each offer to it.
func (l *Listing) SetFacts(facts Facts) {
	if l.Markets == nil {
		l.setViewFacts(facts, true)
		return
	}

	for _, view := range l.Markets {
		view.setViewFacts(facts, view.Shop.IsOriginalMarket())
	}
}

func (l *Listing) setViewFacts(facts Facts, isOriginalMarket bool) {
	l.Facts = facts

	for i := range l.Offers {
		offer := &l.Offers[i]
		offer.Facts = getOrZero(facts.Offers, offer.Number)

		if !isOriginalMarket {
			offer.Facts.PriceFacts = getOrZero(facts.Markets[l.Shop.Market], offer.Number)
		}
	}
}

func getOrZero[Value any](values []Value, index int) (value Value) {
	if index < len(values) {
		return values[index]
	}

	return value
}

// CollectOfferFacts is the inverse of SetFacts. It returns Facts.Offers and Facts.Markets for the offers of all views.
func (l *Listing) CollectOfferFacts() (offers []OfferFacts, markets map[string][]PriceFacts) {
	offers = make([]OfferFacts, len(l.Offers))
	for i := range l.Offers {
		offers[l.Offers[i].Number] = l.Offers[i].Facts
	}

	for _, view := range l.Markets {
		priceFacts := make([]PriceFacts, len(offers))
		for i := range view.Offers {
			priceFacts[view.Offers[i].Number] = view.Offers[i].Facts.PriceFacts
		}

		if view.Shop.IsOriginalMarket() {
			for number := range offers {
				offers[number].PriceFacts = priceFacts[number]
			}
		} else if priceFacts = trimTrailingZeros(priceFacts); priceFacts != nil {
			if markets == nil {
				markets = map[string][]PriceFacts{}
			}

			markets[view.Shop.Market] = priceFacts
		}
	}

	return trimTrailingZeros(offers), markets
}

func trimTrailingZeros[Value comparable](values []Value) []Value {
	var zero Value

	for i, value := range slices.Backward(values) {
		if value != zero {
			return values[:i+1]
		}
	}

	return nil
}
