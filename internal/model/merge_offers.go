package model

import "time"

// MergeOffers updates a product's stored offers with the variants that were observed at seenAt. It returns the new
// offers and the price intervals that ended. An offer that was not observed is kept as delisted. One that is listed
// again keeps its number and starts a new price interval. An absent offer only supplies its number.
func MergeOffers(stored []Offer, observed []Variant, seenAt time.Time) (offers []Offer, ended []PriceInterval) {
	storedByID := make(map[string]*Offer, len(stored))
	for i := range stored {
		if !stored[i].IsAbsent || storedByID[stored[i].ID] == nil {
			storedByID[stored[i].ID] = &stored[i]
		}
	}

	offers = make([]Offer, 0, max(len(stored), len(observed)))
	observedIDs := make(map[string]bool, len(observed))
	nextNumber := len(stored)

	for _, variant := range observed {
		if observedIDs[variant.ID] {
			continue
		}

		observedIDs[variant.ID] = true
		offer := Offer{Variant: variant, Listed: true, Since: seenAt, SeenAt: seenAt}
		previous := storedByID[variant.ID]

		switch {
		case previous == nil:
			offer.Number = nextNumber
			nextNumber++
		case previous.IsAbsent:
			offer.Number = previous.Number
		case previous.Listed && previous.PriceState == variant.PriceState:
			offer.Number = previous.Number
			offer.Since = previous.Since
			offer.Relisted = previous.Relisted
		default:
			offer.Number = previous.Number
			offer.Relisted = !previous.Listed
			ended = append(ended, previous.LatestInterval())
		}

		offers = append(offers, offer)
	}

	for _, offer := range stored {
		if !observedIDs[offer.ID] && !offer.IsAbsent {
			offer.Listed = false
			offers = append(offers, offer)
		}
	}

	return offers, ended
}

// AppendInitialOffers appends the offers that [MergeOffers] would return for a new product.
// The IDs of the observed variants must be distinct.
func AppendInitialOffers(offers []Offer, observed []Variant, seenAt time.Time) []Offer {
	for number := range observed {
		offers = append(offers, Offer{Variant: observed[number], Number: number, Listed: true, Since: seenAt, SeenAt: seenAt})
	}

	return offers
}
