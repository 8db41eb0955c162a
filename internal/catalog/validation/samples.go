package validation

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/model"
)

// sizeExponent models the bulk discount: price grows with size to this power, so that a sachet may cost three times
// as much per kilogram as a large bag.
const sizeExponent = 0.75

// isComparable reports whether the offer's price is validated against peers, and is a peer of other prices.
// An outlier remains a peer, because otherwise each verdict would depend on earlier verdicts.
func isComparable(offer *model.Offer) bool {
	reason := offer.ExclusionReason()
	return offer.Price.IsPositive() && (reason == "" || reason == model.ExcludedPriceOutlier)
}

// The lowest bit of a peer group's ID is set for an item.
func isItemGroup(id model.PeerGroupID) bool {
	return id&1 == 1
}

// buildItemSample returns false if the offer has no peers in other shops.
func buildItemSample(offer *model.Offer) (model.PriceSample, bool) {
	if offer.MatchID == "" || offer.Currency == "" {
		return model.PriceSample{}, false
	}

	hash := xxh3.HashStringSeed(offer.MatchID, xxh3.HashString(string(offer.Currency)))

	return model.PriceSample{Group: model.PeerGroupID(hash | 1), Bucket: convertToBucket(offer.Price.Float())}, true
}

// buildCategorySample returns false if the offer has no unit price.
func buildCategorySample(offer *model.Offer, category string) (model.PriceSample, bool) {
	quantity := offer.Facts.Quantity
	if quantity == nil || quantity.Amount <= 0 || offer.Currency == "" {
		return model.PriceSample{}, false
	}

	hash := xxh3.HashStringSeed(category, xxh3.HashString(string(offer.Currency)+string(quantity.Unit)))

	return model.PriceSample{Group: model.PeerGroupID(hash &^ 1), Bucket: convertToBucket(adjustPriceForSize(offer))}, true
}

// adjustPriceForSize returns a price that is comparable between pack sizes.
func adjustPriceForSize(offer *model.Offer) float64 {
	return offer.Price.Float() / computeSizeFactor(offer)
}

func computeSizeFactor(offer *model.Offer) float64 {
	return math.Pow(getSize(offer), sizeExponent)
}

// getSize returns the net quantity, or 1 if it is unknown.
func getSize(offer *model.Offer) float64 {
	if offer.Facts.Quantity == nil {
		return 1
	}

	return cmp.Or(offer.Facts.Quantity.Amount, 1)
}

// ListSamples returns what all markets of a screened listing contribute to the distributions, sorted and without duplicates.
// Twenty flavors at one price are therefore one sample of their category.
func ListSamples(listing *model.Listing) []model.PriceSample {
	var samples []model.PriceSample
	for _, view := range listing.ListMarkets() {
		if IsPeerSource(view.Shop) {
			samples = appendSamples(samples, view)
		}
	}

	slices.SortFunc(samples, model.PriceSample.Compare)

	return slices.Compact(samples)
}

// IsPeerSource reports whether the prices of one market of a shop are validated against peers, and are peers themselves.
func IsPeerSource(market *model.Shop) bool {
	return market.IsPublic() && !market.IsDropped
}

func appendSamples(samples []model.PriceSample, listing *model.Listing) []model.PriceSample {
	for i := range listing.Offers {
		offer := &listing.Offers[i]
		if !isComparable(offer) {
			continue
		}

		if sample, ok := buildItemSample(offer); ok {
			samples = append(samples, sample)
		}

		for _, category := range listing.Facts.Categories {
			if sample, ok := buildCategorySample(offer, category); ok {
				samples = append(samples, sample)
			}
		}
	}

	return samples
}
