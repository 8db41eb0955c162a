package search

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// needsExactCheckBit marks a document that only its exact offers can decide, because a quantized price equals a
// quantized bound of the price filter.
const needsExactCheckBit segment.FacetMask = 1 << 63

// filterDocuments filters docs, in place, to those with a passing offer. For each it appends the union of the facet
// masks of its passing offers to masks. If the query has InStock set, docs must all have an offer in stock.
func (f *offerFilter) filterDocuments(
	selector *variantSelector,
	docs []segment.DocID,
	masks []segment.FacetMask,
) ([]segment.DocID, []segment.FacetMask) {
	seg := selector.reader.Segment
	needsExactOffers := f.needsOfferScan || f.exchangeRate != 0 || f.filterByPrice && f.currency == "" ||
		f.RankedOnly && (f.isStale || f.currencyTier != 0)
	needsMasks := f.filterByPrice || f.unit != 0 || f.Facets || f.Sort == SortByUnitPrice || f.InStock && selector.offerMasks != nil ||
		selector.hasOfferFilter()

	if !needsExactOffers && !needsMasks {
		return docs, masks
	}

	firstMask := len(masks)
	masks = slices.Grow(masks, len(docs))[:firstMask+len(docs)]
	docMasks := masks[firstMask:]
	f.loadApproximateMasks(selector, docs, docMasks)

	// A document whose approximate mask has one of these bits is checked against its exact offers.
	recheckBits := needsExactCheckBit
	if needsExactOffers {
		recheckBits = math.MaxUint64
	} else if f.nowSeconds > seg.EarliestDiscountExpiry() {
		recheckBits |= segment.DiscountMask
	}

	countableBits := f.computeCountableBits()
	keptCount := 0

	for i, mask := range docMasks {
		if mask&f.sizeMask == 0 || mask&f.discountMask == 0 {
			mask = 0
		} else if mask&recheckBits != 0 {
			mask = f.scanExactOffers(selector, docs[i])
		}

		// Writing unconditionally avoids an unpredictable branch.
		docs[keptCount] = docs[i]
		docMasks[keptCount] = mask & countableBits

		if mask != 0 {
			keptCount++
		}
	}

	return docs[:keptCount], masks[:firstMask+keptCount]
}

// loadApproximateMasks sets masks[i] to a superset of the facet masks of the passing offers of docs[i].
func (f *offerFilter) loadApproximateMasks(selector *variantSelector, docs []segment.DocID, masks []segment.FacetMask) {
	seg := selector.reader.Segment

	if selector.hasOfferFilter() {
		f.newPackedOfferFilter().scanFilteredOffers(selector, f.buffers, docs, masks)
		return
	}

	if selector.offerMasks != nil {
		f.newPackedOfferFilter().scanSelectedOffers(selector, f.buffers, docs, masks)
		return
	}

	if f.filterByPrice && f.exchangeRate == 0 || f.unit != 0 && !f.needsOfferScan {
		f.newPackedOfferFilter().scanOffers(seg, docs, masks)
		return
	}

	storedMasks := seg.FacetMasks(f.InStock)
	for i, doc := range docs {
		masks[i] = storedMasks.Get(doc)
	}
}

// packedOfferFilter holds the price, stock and size filters in the form of packed offers.
type packedOfferFilter struct{ minPrice, maxPrice, requiredBits, sizeBits segment.PackedOffer }

// newPackedOfferFilter omits the price bounds unless the current product's prices need no conversion.
func (f *offerFilter) newPackedOfferFilter() packedOfferFilter {
	filter := packedOfferFilter{maxPrice: segment.QuantizePrice(math.MaxInt64)}
	filter.sizeBits = segment.PackedOffer(segment.PackedOffer(f.sizeMask).FacetMask())

	if f.filterByPrice && f.exchangeRate == 0 {
		filter.minPrice = segment.QuantizePrice(f.minPriceUnits)
		filter.maxPrice = segment.QuantizePrice(f.maxPriceUnits)
	}

	if f.InStock {
		filter.requiredBits = 1 << (segment.FirstStockBit + model.InStock)
	}

	return filter
}

// packedScanResult accumulates the offers of one document.
type packedScanResult struct{ passingBits, atBound segment.PackedOffer }

// buildMask returns the facet masks of the passing offers, and needsExactCheckBit if any price is at a bound.
func (r packedScanResult) buildMask() segment.FacetMask {
	return r.passingBits.FacetMask() | segment.FacetMask(r.atBound)&needsExactCheckBit
}

// addOffer is branch-free, because whether a price passes is unpredictable.
func (f packedOfferFilter) addOffer(result packedScanResult, offer segment.PackedOffer) packedScanResult {
	price := offer.QuantizedPrice()

	// Each difference underflows, which sets its top bit, if the offer fails that test.
	failed := ((price - f.minPrice) | (f.maxPrice - price) | (offer&f.requiredBits - f.requiredBits) | (offer&f.sizeBits - 1)) >> 63
	result.passingBits |= offer & (failed - 1)
	result.atBound |= ((price ^ f.minPrice) - 1) | ((price ^ f.maxPrice) - 1)

	return result
}

// scanOffers sets masks[i] to the facet masks of the offers of docs[i] that pass.
func (f packedOfferFilter) scanOffers(seg *segment.Segment, docs []segment.DocID, masks []segment.FacetMask) {
	packedOffers := seg.PackedOffers()
	docValues := seg.DocValues()

	for i, doc := range docs {
		var result packedScanResult

		end := docValues[int(doc)+1].FirstOffer
		for offerIndex := docValues[doc].FirstOffer; offerIndex < end; offerIndex++ {
			result = f.addOffer(result, packedOffers.Get(offerIndex))
		}

		masks[i] = result.buildMask()
	}
}

// scanSelectedOffers is like scanOffers, but skips the offers that selector excludes.
func (f packedOfferFilter) scanSelectedOffers(selector *variantSelector, buffers *variantBuffers, docs []segment.DocID, masks []segment.FacetMask) {
	packedOffers := selector.reader.PackedOffers()
	docValues := selector.reader.DocValues()

	for i, doc := range docs {
		firstOffer := docValues[doc].FirstOffer
		offerMask := selector.offerMasks[doc]

		var result packedScanResult
		if offerMask == 0 || offerMask == segment.UnresolvedOfferMask {
			end := docValues[int(doc)+1].FirstOffer
			for offerIndex := firstOffer; offerIndex < end; offerIndex++ {
				result = f.addOffer(result, packedOffers.Get(offerIndex))
			}
		} else {
			for remaining := uint8(offerMask); remaining != 0; remaining &= remaining - 1 {
				result = f.addOffer(result, packedOffers.Get(firstOffer+uint32(bits.TrailingZeros8(remaining))))
			}
		}

		// The variants are read only if an offer passes.
		if offerMask == segment.UnresolvedOfferMask && result.passingBits != 0 {
			result = f.scanOfferIndexes(selector, buffers, doc)
		}

		masks[i] = result.buildMask()
	}
}

func (f packedOfferFilter) scanOfferIndexes(selector *variantSelector, buffers *variantBuffers, doc segment.DocID) packedScanResult {
	firstOffer, offerIndexes := selector.selectOfferIndexes(buffers, doc)
	packedOffers := selector.reader.PackedOffers()

	var result packedScanResult
	for _, offerIndex := range offerIndexes {
		result = f.addOffer(result, packedOffers.Get(firstOffer+offerIndex))
	}

	return result
}

// scanFilteredOffers is like scanSelectedOffers, but also applies the filters of selector.
func (f packedOfferFilter) scanFilteredOffers(selector *variantSelector, buffers *variantBuffers, docs []segment.DocID, masks []segment.FacetMask) {
	packedOffers := selector.reader.PackedOffers()

	for i, doc := range docs {
		var result packedScanResult

		if selector.isCandidate(doc) {
			result = f.scanOfferIndexes(selector, buffers, doc)
		} else {
			end := selector.docValues[int(doc)+1].FirstOffer
			for offerIndex := selector.docValues[doc].FirstOffer; offerIndex < end; offerIndex++ {
				if selector.acceptsOffer(offerIndex) {
					result = f.addOffer(result, packedOffers.Get(offerIndex))
				}
			}
		}

		masks[i] = result.buildMask()
	}
}

// computeCountableBits returns the facet bits that count for the current product: a stale product has no discount,
// and a price in an unknown currency has no bucket.
func (f *offerFilter) computeCountableBits() segment.FacetMask {
	var excludedBits segment.FacetMask
	if f.isStale {
		excludedBits |= segment.DiscountMask
	}

	if f.currency == "" {
		excludedBits |= segment.PriceMask
	}

	return ^excludedBits
}

// scanExactOffers returns the union of the facet masks of the passing offers of doc.
func (f *offerFilter) scanExactOffers(selector *variantSelector, doc segment.DocID) segment.FacetMask {
	if f.RankedOnly {
		if bounds := selector.reader.SortBounds(f.order); float64(bounds.Get(doc)) == segment.Unranked {
			return 0
		}
	}

	offers := selector.loadOffers(f.buffers, doc)
	_, offerIndexes := selector.selectOfferIndexes(f.buffers, doc)

	var mask segment.FacetMask

	for _, offerIndex := range offerIndexes {
		if offer := f.clearExpiredDiscount(&offers[offerIndex]); f.acceptsOffer(offer) {
			mask |= offer.ComputeFacetMask(f.convertUnits(offer.Price))
		}
	}

	return mask
}
