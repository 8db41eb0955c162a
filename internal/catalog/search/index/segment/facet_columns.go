package segment

import (
	"math"

	"github.com/shopwren/shopwren/internal/model"
)

// A layer stores each distinct FacetMask once, those of offers first. Offers and documents have ordinals of them.

// A stored offer has its quantized price, followed by the ordinal of its mask.
const (
	maskOrdinalBitCount = 32 - quantizedPriceBitCount
	maxOfferMaskCount   = len(boostByStock) * (len(DiscountBuckets) + 1) * (len(PriceBuckets) + 1) * (FacetBitCount - FirstSizeBit + 1)

	// This does not compile if an offer can have more masks than the ordinal distinguishes.
	_ = uint(1<<maskOrdinalBitCount - maxOfferMaskCount)
)

// PackedOffers has the packed form of all offers of a layer.
type PackedOffers struct {
	offers []uint32
	masks  []FacetMask
}

// PackedOffers returns the packed form of all offers.
func (s *Segment) PackedOffers() PackedOffers {
	return PackedOffers{offers: s.readSection[uint32](packedOffersSection), masks: s.readSection[FacetMask](distinctFacetMasksSection)}
}

// Get returns the offer at index; see DocValues.FirstOffer.
func (p *PackedOffers) Get(index uint32) PackedOffer {
	offer := p.offers[index]
	return PackedOffer(offer>>maskOrdinalBitCount)<<FacetBitCount | PackedOffer(p.masks[offer%(1<<maskOrdinalBitCount)])
}

// FacetMasks has one mask per document.
type FacetMasks struct {
	ordinals IntegerColumn
	masks    []FacetMask
}

// FacetMasks returns, per document, the union of the facet masks of its offers, or of those in stock.
func (s *Segment) FacetMasks(inStockOnly bool) FacetMasks {
	section := facetMasksSection
	if inStockOnly {
		section = inStockFacetMasksSection
	}

	return FacetMasks{ordinals: s.readIntegerColumn(section), masks: s.readSection[FacetMask](distinctFacetMasksSection)}
}

// Get returns the mask of doc.
func (m *FacetMasks) Get(doc DocID) FacetMask { return m.masks[m.ordinals.Get(uint32(doc))] }

func (b *Builder) writeFacetSections(sections *[sectionCount][]byte) {
	var masks distinctValues[FacetMask]

	packedOffers := make([]uint32, len(b.offers))
	earliestExpiry := uint32(math.MaxUint32)

	for i := range b.offers {
		offer := &b.offers[i]
		packedOffers[i] = uint32(QuantizePrice(offer.Price))<<maskOrdinalBitCount | masks.getOrAssignOrdinal(offer.ComputeFacetMask(offer.Price))

		if offer.DiscountPercent > 0 {
			earliestExpiry = min(earliestExpiry, offer.DiscountExpiresAt)
		}
	}

	documentCount := len(b.productNumbers)
	ordinals := make([]uint32, documentCount)
	inStockOrdinals := make([]uint32, documentCount)
	inStockDocs := make(DocSet, ComputeDocSetLength(documentCount))

	for doc := range documentCount {
		var union, inStockUnion FacetMask

		for i := b.docValues[doc].FirstOffer; i < b.docValues[doc+1].FirstOffer; i++ {
			mask := masks.values[packedOffers[i]%(1<<maskOrdinalBitCount)]
			union |= mask

			if b.offers[i].Stock == model.InStock {
				inStockUnion |= mask
				inStockDocs.Add(DocID(doc))
			}
		}

		ordinals[doc] = masks.getOrAssignOrdinal(union)
		inStockOrdinals[doc] = masks.getOrAssignOrdinal(inStockUnion)
	}

	sections[distinctFacetMasksSection] = castToBytes(masks.values)
	sections[facetMasksSection] = encodeIntegerColumn(ordinals)
	sections[inStockFacetMasksSection] = encodeIntegerColumn(inStockOrdinals)
	sections[inStockDocsSection] = castToBytes(inStockDocs)
	sections[earliestExpirySection] = castToBytes([]uint32{earliestExpiry})
	sections[packedOffersSection] = castToBytes(packedOffers)
}
