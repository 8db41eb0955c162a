package search

import (
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// The index holds only the terms that shops state. The configured ones are applied to each search, so that a change
// of the configuration needs no rebuild.

// offerDetailsSource resolves segment.Offer.DetailsOrdinal.
type offerDetailsSource interface {
	OfferDetails(ordinal uint32) segment.OfferDetails
}

// listingDetails holds the details of the offers of a loaded listing.
type listingDetails []segment.OfferDetails

func (d *listingDetails) OfferDetails(ordinal uint32) segment.OfferDetails {
	return (*d)[ordinal]
}

// load replaces d with the details of listing, and makes indexedOffers, its listed offers, refer to them.
func (d *listingDetails) load(listing *model.Listing, indexedOffers []segment.Offer) {
	*d = (*d)[:0]

	for i := range indexedOffers {
		indexedOffers[i].DetailsOrdinal = uint32(i)
		*d = append(*d, index.BuildOfferDetails(listing, &listing.Offers[i]))
	}
}

// setShippingState prepares the offer filter for the shipping costs of doc.
func (w *searchWorker) setShippingState(reader *index.Reader, doc segment.DocID) {
	run := &reader.Runs[reader.DocValues()[doc].RunIndex]
	if run == w.shippingRun {
		return
	}

	w.shippingRun = run
	w.offerFilter.detailsSource = reader
	w.offerFilter.configuredShipping = w.searcher.settings.ResolveShippingTerms(run.Shop.Shop, run.Currency)
}

// addShippingToBound converts a lower bound of the keys of the offers of doc to one of the results of computeOfferKey.
func (w *searchWorker) addShippingToBound(reader *index.Reader, doc segment.DocID, key float64) sortPosition {
	// The stored bound of a derived price is rounded, by at most 0.5% or half a unit, and a key with shipping is not.
	const roundingMargin = 0.99

	w.setShippingState(reader, doc)
	configured := &w.offerFilter.configuredShipping

	switch {
	case *configured == (model.ShippingTerms{}) && !reader.StatedShippingDocs().Has(doc):
		return sortPosition{tier: unknownShippingTier, key: key}
	case w.offerFilter.order != segment.ByPrice:
		masks := reader.FacetMasks(false)
		return sortPosition{key: (key*roundingMargin - 1) * computeMinShippingFactor(configured, masks.Get(doc))}
	case configured.FreeThreshold.IsKnown():
		lowestFreePrice := max(key, float64(configured.FreeThreshold.Units()))
		return sortPosition{key: min(key+float64(configured.Cost.Units()), lowestFreePrice)}
	default:
		return sortPosition{key: key + float64(configured.Cost.Units())}
	}
}

// computeMinShippingFactor returns a lower bound of the ratio of the price with shipping to the price, for the offers in mask.
func computeMinShippingFactor(configured *model.ShippingTerms, mask segment.FacetMask) float64 {
	ceiling, isBounded := mask.ComputePriceCeiling()
	if !isBounded || !configured.Cost.IsKnown() {
		return 1
	}

	cost := configured.ComputeCost(model.AmountFromUnits(ceiling))

	return 1 + float64(cost.Units())/float64(ceiling)
}

// computeOfferKey returns the sort key of offer in its own currency. If the sort includes shipping and that is unknown,
// the key is the one without shipping, which orders such offers among themselves.
func (f *offerFilter) computeOfferKey(offer *segment.Offer) sortPosition {
	key := offer.SortKey(f.order)
	if !f.WithShipping {
		return sortPosition{key: key}
	}

	details := f.detailsSource.OfferDetails(offer.DetailsOrdinal)

	total := details.Shipping.WithOverride(f.configuredShipping).ComputeTotal(model.AmountFromUnits(offer.Price))
	if key == segment.Unranked || !total.IsKnown() {
		return sortPosition{tier: unknownShippingTier, key: key}
	}

	return sortPosition{key: float64(total.Units()) / selectDivisor(&details.Divisors, f.order)}
}

func selectDivisor(divisors *model.PriceDivisors, order segment.SortOrder) float64 {
	switch order {
	case segment.ByUnitPrice:
		return divisors.Unit
	case segment.ByProteinPrice:
		return divisors.Protein
	case segment.ByCreatinePrice:
		return divisors.Creatine
	case segment.ByServingPrice:
		return divisors.Serving
	default:
		return 1
	}
}

// computeSortPrice returns the amount by which a monetary sort orders offer, whose price with shipping is totalPrice.
func (q *Query) computeSortPrice(offer model.Offer, totalPrice model.Amount, nutrition *model.Nutrition) model.Amount {
	if q.WithShipping {
		offer.Price = totalPrice
	}

	switch q.Sort {
	case SortByPrice, SortByTotalPrice:
		return offer.Price
	case SortByUnitPrice:
		return offer.UnitPrice()
	case SortByProteinPrice:
		return offer.ProteinPrice(nutrition)
	case SortByCreatinePrice:
		return offer.CreatinePrice()
	case SortByServingPrice:
		return offer.ServingPrice(nutrition)
	default:
		return model.Amount{}
	}
}
