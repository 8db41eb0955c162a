package search

import (
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// A searchWorker filters, counts and ranks the matches of a subset of the segments.
// A broad search has one worker per available CPU.
type searchWorker struct {
	*queryExecution
	*searchBuffers
	offerFilter *offerFilter
	topK        *topKHeap      // nil unless the execution ranks
	shippingRun *index.ShopRun // whose terms offerFilter has

	// These cover the products that pass the filters.
	spans []docSpan
	aggregateCounts
}

// aggregateCounts holds the counts that are summed over the workers.
type aggregateCounts struct {
	facetCounts    facetBitCounts
	currencyCounts map[model.Currency]int
}

func newAggregateCounts() aggregateCounts {
	return aggregateCounts{currencyCounts: map[model.Currency]int{}}
}

func (c *aggregateCounts) mergeCounts(other *aggregateCounts) {
	for bit, count := range other.facetCounts {
		c.facetCounts[bit] += count
	}

	for currency, count := range other.currencyCounts {
		c.currencyCounts[currency] += count
	}
}

func countDocs(sets []segment.DocSet) int {
	count := 0
	for _, docs := range sets {
		count += docs.Count()
	}

	return count
}

// createWorkers creates as many workers as matchCount justifies. The first uses the execution's buffers.
func (e *queryExecution) createWorkers(matchCount int) {
	e.workers = make([]*searchWorker, e.computeWorkerCount(matchCount))
	for i := range e.workers {
		buffers := e.searchBuffers
		if i > 0 {
			buffers = e.searcher.acquireBuffers()
		}

		filter := newOfferFilter(e.Query, e.now)
		filter.buffers = &buffers.variantBuffers

		e.workers[i] = &searchWorker{
			queryExecution:  e,
			searchBuffers:   buffers,
			offerFilter:     filter,
			spans:           buffers.spanBuffer[:0],
			aggregateCounts: newAggregateCounts(),
		}
	}
}

// forEachWorker calls run for all workers in parallel.
func (e *queryExecution) forEachWorker(run func(workerIndex int, worker *searchWorker)) {
	runParallel(e.cpuRecorder, len(e.workers), len(e.workers), func(workerIndex int) {
		run(workerIndex, e.workers[workerIndex])
	})
}
