package validation

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// KeepDecisions retains the decided entries of validated listings unless their value has changed. A decision therefore
// applies again when its finding recurs, as after a time in which the product was delisted or its shop was removed.
func (q *Queue) KeepDecisions(listings []*model.Listing) {
	decidedByProduct := map[uint32][]model.ReviewEntry{}
	for _, entry := range q.Stored {
		if entry.Status != model.ReviewOpen {
			decidedByProduct[entry.Product] = append(decidedByProduct[entry.Product], entry)
		}
	}

	for _, listing := range listings {
		for _, entry := range decidedByProduct[listing.Number] {
			if mayHaveReviewedValue(listing, entry.ReviewKey) {
				q.Entries = append(q.Entries, entry)
			}
		}
	}
}

// mayHaveReviewedValue is false if the lack of a finding shows that the value of key has changed.
func mayHaveReviewedValue(listing *model.Listing, key model.ReviewKey) bool {
	switch {
	case slices.Contains(missingFactKinds, key.Kind):
		return true
	case key.Kind == OutlierKind:
		// The peers can end this finding while the price stays the same.
		return hasReviewedOffer(listing, key, func(_ *model.Shop, offer *model.Offer) bool {
			return !offer.Price.IsKnown() || FormatMoney(offer.Price, offer.Currency) == key.Value
		})
	case key.Offer == model.AllOffers:
		return !hasReviewedOffer(listing, key, isFullyScreened)
	default:
		// The finding may be that of a single market.
		return hasReviewedOffer(listing, key, func(market *model.Shop, offer *model.Offer) bool {
			return !market.IsDropped && !isFullyScreened(market, offer)
		})
	}
}

// isFullyScreened reports whether offer has passed all checks, which end at its first exclusion.
func isFullyScreened(market *model.Shop, offer *model.Offer) bool {
	return IsPeerSource(market) && isComparable(offer)
}

// hasReviewedOffer reports whether an offer to which key applies satisfies isSelected in any market.
func hasReviewedOffer(listing *model.Listing, key model.ReviewKey, isSelected func(*model.Shop, *model.Offer) bool) bool {
	for _, view := range listing.ListMarkets() {
		for i := range view.Offers {
			offer := &view.Offers[i]
			if (key.Offer == model.AllOffers || key.Offer == offer.Number) && isSelected(view.Shop, offer) {
				return true
			}
		}
	}

	return false
}
