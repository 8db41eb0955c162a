package facts

import (
	"cmp"
	"fmt"
	"math"

	"github.com/shopwren/shopwren/internal/model"
)

// SetTerms sets Facts.Terms of the offers of each market. The product list takes precedence over the page.
func SetTerms(listing *model.Listing) {
	for _, view := range listing.ListMarkets() {
		termsByVariantID := listing.Page.Terms[view.Shop.Market]

		for i := range view.Offers {
			offer := &view.Offers[i]

			terms := termsByVariantID[offer.ID].RestrictTo(offer.PriceState)
			terms.Price = offer.Price
			terms.Currency = offer.Currency
			terms.MinQuantity = cmp.Or(offer.MinQuantity, terms.MinQuantity)

			if offer.SubscriptionPrice.IsKnown() {
				terms.SubscriptionPrice = offer.SubscriptionPrice
				terms.IsSubscriptionOnly = !offer.Price.IsKnown()
			}

			if !terms.IsEmpty() {
				offer.Facts.Terms = new(terms)
			}
		}
	}
}

// Conflicts returns the review entries of the last derived listing. The result is valid until the next call of Derive.
func (d *Deriver) Conflicts() []model.ReviewEntry {
	return d.conflicts
}

// applyStatedQuantities sets the quantity of each offer from its page if its text states none.
// If the two disagree, either may be wrong, so the quantity is unknown until the operator decides.
func (d *Deriver) applyStatedQuantities(facts *model.Facts, listing *model.Listing) {
	if len(listing.Page.Terms) == 0 || listing.HasPriceRange {
		return
	}

	for number, stated := range collectStatedQuantities(listing) {
		offer := &facts.Offers[number]

		switch {
		case stated.Unit == "" || offer.QuantitySource == model.SourceCorrection:
		case offer.Quantity == nil:
			offer.Quantity = stated.Resolve()
			if offer.Quantity != nil {
				offer.QuantitySource = model.SourcePage
			}
		case stated.Contradicts(*offer.Quantity):
			entry := buildConflictEntry(listing.Number, number, offer, stated)
			d.conflicts = append(d.conflicts, entry)

			if d.ReviewEntries[entry.ReviewKey].Status != model.ReviewAccepted {
				offer.Quantity = nil
				offer.QuantitySource = model.SourceConflict
			}
		}
	}
}

// collectStatedQuantities returns by offer number the statement of the first market that lists the offer and has one.
func collectStatedQuantities(listing *model.Listing) []model.StatedQuantity {
	quantities := make([]model.StatedQuantity, len(listing.Offers))

	for _, view := range listing.ListMarkets() {
		for _, offer := range view.ListedOffers() {
			if !view.Shop.IsDropped {
				quantities[offer.Number] = cmp.Or(quantities[offer.Number], listing.Page.Terms[view.Shop.Market][offer.ID].Quantity)
			}
		}
	}

	return quantities
}

func buildConflictEntry(product uint32, offerNumber int, offer *model.OfferFacts, stated model.StatedQuantity) model.ReviewEntry {
	approximation := &model.Quantity{Amount: math.Round((stated.Min + stated.Max) / 2), Unit: stated.Unit}
	expected := cmp.Or(stated.Resolve(), approximation).FormatValue()
	derived := offer.Quantity.FormatValue()

	return model.ReviewEntry{
		ReviewKey: model.ReviewKey{Product: product, Offer: offerNumber, Kind: model.ReviewQuantityConflict, Value: derived},
		Reason:    fmt.Sprintf("The quantity is %s by the %s, but %s by the page's unit price or measurement.", derived, offer.QuantitySource, expected),
		Evidence:  model.ReviewEvidence{Source: string(model.SourcePage), Expected: expected},
	}
}
