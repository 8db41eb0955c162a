package search

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// computeTopKSize returns the number of best candidates that the search needs.
func (e *queryExecution) computeTopKSize() int {
	if e.needsTitleRescoring() {
		return max(e.Offset+e.Limit, rescoreWindowSize)
	}

	return e.Offset + e.Limit
}

func (e *queryExecution) needsTitleRescoring() bool {
	return e.Sort == SortByRelevance && len(e.positiveClauses) > 0
}

// rankResults returns the requested page. For SortByRelevance without Collapse, the workers' heaps are already filled.
func (e *queryExecution) rankResults() []rankedDoc {
	e.tierByUnit = e.computeUnitTiers()

	if e.Collapse {
		e.forEachWorker(func(workerIndex int, worker *searchWorker) {
			for i := workerIndex; i < len(e.sharedMembers.partitions); i += len(e.workers) {
				worker.rankGroups(e.sharedMembers.partitions[i].groups)
			}
		})
	} else if e.Sort != SortByRelevance {
		e.forEachWorker(func(_ int, worker *searchWorker) { worker.rankByOffer() })
	}

	var candidates []rankedDoc
	for _, worker := range e.workers {
		candidates = append(candidates, worker.topK.entries...)
	}

	sortRankedDocs(candidates)

	if e.needsTitleRescoring() {
		e.rescoreByTitle(candidates[:min(len(candidates), rescoreWindowSize)])
	}

	start := min(len(candidates), e.Offset)
	end := min(len(candidates), e.Offset+e.Limit)
	page := candidates[start:end]

	for i := range page {
		if e.Explain && e.Sort == SortByRelevance {
			page[i].explanation = e.explainScore(page[i])
		}

		if e.Collapse {
			e.workers[0].selectHitMember(&page[i])
		}
	}

	return page
}

// rankByOffer ranks the worker's spans by the sort key of each product's best offer.
func (w *searchWorker) rankByOffer() {
	for _, span := range w.spans {
		w.rankSpanByOffer(span)
	}
}

func (w *searchWorker) rankSpanByOffer(span docSpan) {
	topK := w.topK
	w.offerFilter.setProductState(span.currency, span.isStale)

	reader := w.Readers[span.segmentIndex]
	bounds := reader.SortBounds(w.offerFilter.order)
	docValues := reader.DocValues()

	for _, doc := range span.docs {
		// The bound rejects most documents without reading their offers.
		bound := w.computeOfferBound(reader, doc, bounds.Get(doc))
		if topK.isCompetitive(bound.tier, bound.key, &docValues[doc].ProductNumber) {
			offer := w.selectHitOffer(span.segmentIndex, doc)
			topK.insert(w.rankByHitOffer(span.segmentIndex, doc, &offer))
		}
	}
}

// The following methods require that the product state of the offer filter is that of doc.

// computeOfferBound returns a position that no offer of doc precedes. storedBound is its entry in the sort bounds.
func (w *searchWorker) computeOfferBound(reader *index.Reader, doc segment.DocID, storedBound float32) sortPosition {
	filter := w.offerFilter

	bound := sortPosition{key: float64(storedBound)}
	if filter.WithShipping {
		bound = w.addShippingToBound(reader, doc, bound.key)
	}

	return filter.adjustPosition(bound)
}

// selectHitOffer returns the offer that a hit of doc shows. The document must pass the filters.
func (w *searchWorker) selectHitOffer(segmentIndex int32, doc segment.DocID) segment.Offer {
	filter := w.offerFilter
	selector := &w.variantSelectors[segmentIndex]

	if w.WithShipping {
		w.setShippingState(selector.reader, doc)
	}

	offers := selector.loadOffers(filter.buffers, doc)

	var getPreference func(offerIndex int) int

	if selector.isNarrowed(doc) {
		preferences := selector.listPreferences(filter.buffers, doc)
		getPreference = func(offerIndex int) int { return preferences[offerIndex] }
	}

	return *filter.clearExpiredDiscount(&offers[filter.selectBestOffer(offers, getPreference)])
}

// rankByHitOffer returns doc at the position of offer, a result of selectHitOffer.
func (w *searchWorker) rankByHitOffer(segmentIndex int32, doc segment.DocID, offer *segment.Offer) rankedDoc {
	position := w.offerFilter.computeOfferKey(offer)
	position.tier += w.tierByUnit[offer.Unit]
	position = w.offerFilter.adjustPosition(position)

	return rankedDoc{
		sortKey:       position.key,
		productNumber: w.Readers[segmentIndex].DocValues()[doc].ProductNumber,
		tier:          position.tier,
		doc:           doc,
		segmentIndex:  segmentIndex,
	}
}

// computeUnitTiers returns the tier of each unit. For SortByUnitPrice, the most frequent unit in the results is first.
func (e *queryExecution) computeUnitTiers() [len(segment.Units)]uint8 {
	var tierByUnit [len(segment.Units)]uint8
	if e.Sort != SortByUnitPrice {
		return tierByUnit
	}

	var (
		units       []segment.Unit
		countByUnit [len(segment.Units)]int
	)

	for unit := segment.Unit(1); int(unit) < len(segment.Units); unit++ {
		units = append(units, unit)
		for bucket := range segment.SizeBuckets[unit] {
			countByUnit[unit] += e.facetCounts[segment.ComputeSizeBit(unit, bucket)]
		}
	}

	slices.SortStableFunc(units, func(a, b segment.Unit) int { return countByUnit[b] - countByUnit[a] })

	for tier, unit := range units {
		tierByUnit[unit] = uint8(tier)
	}

	return tierByUnit
}
