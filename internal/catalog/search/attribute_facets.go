package search

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// attributeScanner finds the attribute lists of the offers that pass the filters, in the documents of one span.
type attributeScanner struct {
	filter       *offerFilter
	selector     *variantSelector
	packedFilter packedOfferFilter

	docAttributes   segment.DocAttributesColumn
	offerAttributes segment.IntegerColumn
	packedOffers    segment.PackedOffers

	needsScan, needsExactOffers bool
}

// newAttributeScanner requires that the product state of f is that of the span.
func (f *offerFilter) newAttributeScanner(selector *variantSelector) attributeScanner {
	return attributeScanner{
		filter:           f,
		selector:         selector,
		packedFilter:     f.newPackedOfferFilter(),
		docAttributes:    selector.reader.DocAttributes(),
		offerAttributes:  selector.reader.OfferAttributes(),
		packedOffers:     selector.reader.PackedOffers(),
		needsScan:        f.filterByPrice || f.unit != 0 || f.needsOfferScan || selector.hasOfferFilter(),
		needsExactOffers: f.needsOfferScan || f.filterByPrice && f.exchangeRate != 0,
	}
}

// appendLists appends the indexes of lists that together have the values of the passing offers of doc. None is empty.
func (s *attributeScanner) appendLists(lists []int32, doc segment.DocID) []int32 {
	listIndex := s.selector.docValues[doc].AttributeList
	if listIndex == 0 {
		return lists
	}

	switch row := s.docAttributes.Get(doc); {
	case row.IsUniform:
	case s.needsScan || s.selector.isCandidate(doc):
		return s.scanOffers(lists, doc)
	case s.filter.InStock:
		listIndex = row.InStock
	}

	if listIndex == 0 {
		return lists
	}

	return append(lists, int32(listIndex))
}

func (s *attributeScanner) scanOffers(lists []int32, doc segment.DocID) []int32 {
	// Sizes of one flavor have the same list, and comparing with a few recent ones saves most tests.
	const maxComparedLists = 8

	var offers []segment.Offer // loaded on first use

	firstList := len(lists)
	firstOffer, offerIndexes := s.selector.selectOfferIndexes(s.filter.buffers, doc)

	for _, offerIndex := range offerIndexes {
		listIndex := int32(s.offerAttributes.Get(firstOffer + offerIndex))
		if listIndex == 0 || slices.Contains(lists[max(firstList, len(lists)-maxComparedLists):], listIndex) {
			continue
		}

		result := s.packedFilter.addOffer(packedScanResult{}, s.packedOffers.Get(firstOffer+offerIndex))
		if result.passingBits == 0 {
			continue
		}

		isDecided := !s.needsExactOffers && result.buildMask()&needsExactCheckBit == 0
		if !isDecided && offers == nil {
			offers = s.selector.loadOffers(s.filter.buffers, doc)
		}

		if isDecided || s.filter.acceptsOffer(s.filter.clearExpiredDiscount(&offers[offerIndex])) {
			lists = append(lists, listIndex)
		}
	}

	return lists
}

// countAttributeFacets counts each attribute value once for each document of spans that has a passing offer with it.
func (w *searchWorker) countAttributeFacets(segmentIndex int, spans []docSpan) {
	selector := &w.variantSelectors[segmentIndex]
	attributeLists := &selector.reader.Ordinals().Attributes

	if !hasAttributes(selector.reader) {
		return
	}

	counter := &w.attributeCounter
	counter.ensureCapacity(attributeLists.Len(), len(w.facetNames.Attributes))

	listIndexes := w.attributeLists

	for _, span := range spans {
		w.offerFilter.setProductState(span.currency, span.isStale)
		scanner := w.offerFilter.newAttributeScanner(selector)

		for _, doc := range span.docs {
			listIndexes = scanner.appendLists(listIndexes[:0], doc)
			if len(listIndexes) == 1 {
				counter.listCounts.add(listIndexes[0], 1)
				continue
			}

			counter.startSet()

			for _, listIndex := range listIndexes {
				counter.addToSet(attributeLists.Get(listIndex))
			}
		}
	}

	w.attributeLists = listIndexes
	counter.expandListCounts(attributeLists)
}

// hasAttributes reports whether the segment has any attribute list besides the empty one.
func hasAttributes(reader *index.Reader) bool {
	return reader.Ordinals().Attributes.Len() > 1
}
