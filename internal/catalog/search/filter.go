package search

import (
	"slices"
	"sort"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// sparseMatchRatio is the ratio of documents to matches above which the doc values of the matches are prefetched.
const sparseMatchRatio = 4

// docSpan is a list of matching documents of one segment that have the same currency and staleness.
type docSpan struct {
	docs         []segment.DocID
	currency     model.Currency
	segmentIndex int32
	isStale      bool
}

// applyFilters reduces matches to the spans of documents that pass all filters. It calls collect for each segment
// immediately, while the segment's doc values are still in the CPU cache. The workers must have been created.
func (e *queryExecution) applyFilters(
	matches []segment.DocSet,
	collect func(worker *searchWorker, segmentIndex int, spans []docSpan),
) error {
	e.applyTermFilter(matches, index.BuildBrandKeys(e.Brands))
	e.applyTermFilter(matches, index.BuildCategoryKeys(e.Categories))

	if e.attributeFilter != nil {
		for _, keys := range e.attributeFilter.termKeys {
			e.applyTermFilter(matches, keys)
		}
	}

	e.forEachWorker(func(workerIndex int, worker *searchWorker) {
		for segmentIndex := workerIndex; segmentIndex < len(matches); segmentIndex += len(e.workers) {
			docs := matches[segmentIndex]
			if docs == nil {
				continue
			}

			spans := worker.filterSegment(segmentIndex, docs)
			if len(spans) > 0 {
				collect(worker, segmentIndex, spans)
			}
		}

		worker.spanBuffer = worker.spans
	})

	var seenCurrencies []model.Currency
	for _, worker := range e.workers {
		e.mergeCounts(&worker.aggregateCounts)
		seenCurrencies = append(seenCurrencies, worker.offerFilter.seenCurrencies...)
	}

	return e.validateCurrencies(seenCurrencies)
}

// applyTermFilter removes the matches that have none of keys, unless keys is empty.
func (e *queryExecution) applyTermFilter(matches []segment.DocSet, keys []segment.TermKey) {
	if len(keys) == 0 {
		return
	}

	for segmentIndex, allowedDocs := range e.ListFilterDocs(keys, &e.transientPostings) {
		matches[segmentIndex].And(allowedDocs)
	}
}

// filterSegment applies the filters other than the term filters, and returns the spans that it added.
func (w *searchWorker) filterSegment(segmentIndex int, docs segment.DocSet) []docSpan {
	reader := w.Readers[segmentIndex]

	if w.ProductFilter != nil {
		allowedDocs := w.resetTempSet(reader)
		reader.AddProductDocs(allowedDocs, w.ProductFilter)
		docs.And(allowedDocs)
	}

	if w.InStock {
		docs.And(reader.InStockDocs())
	}

	// With a price filter this shortcut would hide currencies from validateCurrencies.
	if w.MinDiscount > 0 && !w.offerFilter.filterByPrice {
		docs.And(reader.DiscountedDocs())
	}

	firstSpan := len(w.spans)
	w.addSpans(segmentIndex, docs)

	return w.spans[firstSpan:]
}

// addSpans splits set into spans, and applies the shop and offer filters to them.
func (w *searchWorker) addSpans(segmentIndex int, set segment.DocSet) {
	reader := w.Readers[segmentIndex]
	docValues := reader.DocValues()
	nowMicros := w.now.UnixMicro()

	firstDoc := len(w.docBuffer)
	w.docBuffer = set.AppendTo(w.docBuffer)
	w.facetMaskBuffer = w.facetMaskBuffer[:0]
	docs := w.docBuffer[firstDoc:]

	if len(docs) < reader.Len()/sparseMatchRatio {
		w.prefetchDocValues(reader, docs)
	}

	span := docSpan{docs: docs[:0], segmentIndex: int32(segmentIndex)}
	for len(docs) > 0 {
		run := &reader.Runs[docValues[docs[0]].RunIndex]
		docCount := countDocsBefore(docs, int(run.End))

		isStale := nowMicros > run.AnyFreshUntil
		if !isStale && nowMicros > run.AllFreshUntil {
			docCount, isStale = w.countDocsWithSameStaleness(reader, run.Shop, docs[:docCount])
		}

		if w.acceptsShopRun(run) {
			if run.Currency != span.currency || isStale != span.isStale {
				w.addSpan(span)
				span.docs = docs[:0]
				span.currency = run.Currency
				span.isStale = isStale
			}

			span.docs = append(span.docs, docs[:docCount]...) // compacts in place, over the rejected documents
		}

		docs = docs[docCount:]
	}

	w.addSpan(span)

	if !w.Collapse {
		w.facetCounts.add(w.facetMaskBuffer)
	}
}

func (q *Query) acceptsShopRun(run *index.ShopRun) bool {
	return (q.Currency == "" || run.Currency == q.Currency) &&
		(len(q.Shops) == 0 || slices.Contains(q.Shops, run.Shop.Name)) &&
		(q.ShopFilter == nil || q.ShopFilter(run.Shop.Shop))
}

// prefetchDocValues loads the values of docs in branch-free loops, so that the cache misses overlap.
func (w *searchWorker) prefetchDocValues(reader *index.Reader, docs []segment.DocID) {
	docValues := reader.DocValues()
	packedOffers := reader.PackedOffers()

	var sink uint32
	for _, doc := range docs {
		sink += docValues[doc].FirstOffer + docValues[int(doc)+1].FirstOffer
	}

	if w.offerFilter.filterByPrice {
		for _, doc := range docs {
			firstOffer := docValues[doc].FirstOffer
			lastOffer := docValues[int(doc)+1].FirstOffer - 1
			sink += uint32(packedOffers.Get(firstOffer) + packedOffers.Get(lastOffer))
		}
	}

	w.prefetchSink += byte(sink)
}

// countDocsBefore counts the sorted docs that are below end. Most runs are short, so it starts with a linear scan.
func countDocsBefore(docs []segment.DocID, end int) int {
	const linearScanLength = 8

	for i, doc := range docs[:min(len(docs), linearScanLength)] {
		if int(doc) >= end {
			return i
		}
	}

	maxCount := min(len(docs), end-int(docs[0]))
	return sort.Search(maxCount, func(i int) bool { return int(docs[i]) >= end })
}

// countDocsWithSameStaleness counts the leading docs of one shop that are as fresh or stale as the first.
// A shop has both kinds only after partial crawls.
func (e *queryExecution) countDocsWithSameStaleness(
	reader *index.Reader,
	shop *index.ShopState,
	docs []segment.DocID,
) (count int, isStale bool) {
	docValues := reader.DocValues()
	isStale = shop.IsProductStale(docValues[docs[0]].ProductNumber, e.now)

	count = 1
	for count < len(docs) && shop.IsProductStale(docValues[docs[count]].ProductNumber, e.now) == isStale {
		count++
	}

	return count, isStale
}

// addSpan applies the offer filter to span, and keeps the span if any document remains.
func (w *searchWorker) addSpan(span docSpan) {
	if len(span.docs) == 0 {
		return
	}

	selector := &w.variantSelectors[span.segmentIndex]
	w.offerFilter.setProductState(span.currency, span.isStale)
	span.docs, w.facetMaskBuffer = w.offerFilter.filterDocuments(selector, span.docs, w.facetMaskBuffer)

	if len(span.docs) > 0 {
		w.spans = append(w.spans, span)
		w.currencyCounts[span.currency] += len(span.docs)
	}
}
