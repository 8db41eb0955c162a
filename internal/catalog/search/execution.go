package search

import (
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/cputime"
	"github.com/shopwren/shopwren/internal/model"
)

// queryExecution is the state of one query on one snapshot.
type queryExecution struct {
	*Query
	*index.Snapshot
	*searchBuffers
	parsedQuery
	searcher    *Searcher
	now         time.Time
	cpuRecorder cputime.Recorder
	scopeDocs   []segment.DocSet // per segment; read-only

	variantSelectors []variantSelector // per segment; set only for those with matches

	corrections []Correction
	isPartial   bool

	attributeFilter *attributeFilter // may be nil
	facetNames      index.FacetNames

	baseScore  float32 // 1 without clauses, where the static boost alone decides
	tierByUnit [len(segment.Units)]uint8

	workers       []*searchWorker
	sharedMembers *memberPartitions // nil unless the search collapses
	aggregateCounts
}

// search returns a result without hits, and the page from which the hits are built.
func (e *queryExecution) search() (Result, resultPage, error) {
	e.expandClauses()

	if e.Facets {
		e.facetNames = e.LoadFacetOrdinals()
	}

	if len(e.positiveClauses) == 0 {
		e.baseScore = 1
	}

	matches := e.matchDocuments()
	matchCount := countDocs(matches)
	e.createWorkers(matchCount)

	if e.Collapse {
		e.sharedMembers = acquirePartitions(matchCount/e.searcher.minWorkPerWorker + 1)
	}

	for _, worker := range e.workers {
		worker.topK = newTopKHeap(e.computeTopKSize())
	}

	err := e.applyFilters(matches, (*searchWorker).collectSegment)

	result := Result{Partial: e.isPartial, Corrections: e.corrections}
	for _, count := range e.currencyCounts {
		result.Total += count
	}

	if e.Collapse {
		result.Total = e.buildGroups()
	}

	// This must precede the error check, because it resets the pooled counters.
	if e.Facets {
		result.Facets = e.collectFacets()
	}

	if err != nil {
		return Result{}, resultPage{}, err
	}

	return result, e.loadPage(e.rankResults()), nil
}

// collectSegment counts the facets and the relevance scores of one segment's filtered matches.
func (w *searchWorker) collectSegment(segmentIndex int, spans []docSpan) {
	if w.Collapse {
		w.collectMembers(segmentIndex, spans)
		return
	}

	if w.Facets {
		w.countSegmentFacets(segmentIndex, spans)
		w.countAttributeFacets(segmentIndex, spans)
	}

	if w.Sort == SortByRelevance {
		w.rankByRelevance(segmentIndex, spans)
	}
}

// collectMatches returns the products that match all clauses and filters.
func (e *queryExecution) collectMatches() (Matches, error) {
	e.expandClauses()
	docsBySegment := e.matchDocuments()
	e.createWorkers(countDocs(docsBySegment))

	// One worker handles each segment, so the elements need no lock.
	spansBySegment := make([][]docSpan, len(e.Readers))

	err := e.applyFilters(docsBySegment, func(_ *searchWorker, segmentIndex int, spans []docSpan) {
		spansBySegment[segmentIndex] = spans
	})
	if err != nil {
		return Matches{}, err
	}

	matches := Matches{Products: roaring.New(), variantsByProduct: map[uint32]variantSet{}}
	if e.isPartial {
		return matches, nil
	}

	for _, span := range slices.Concat(spansBySegment...) {
		selector := &e.variantSelectors[span.segmentIndex]

		for _, doc := range span.docs {
			number := selector.docValues[doc].ProductNumber
			matches.Products.Add(number)

			if variants := selector.selectVariants(&e.variantBuffers, doc); len(variants) > 0 {
				var listing model.Listing
				selector.reader.LoadListing(&listing, doc, &e.storedFieldsBuffer)
				matches.variantsByProduct[number] = newVariantSet(&listing, variants)
			}
		}
	}

	return matches, nil
}
