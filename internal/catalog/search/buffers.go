package search

import (
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// searchBuffers is scratch memory that successive searches reuse.
type searchBuffers struct {
	setArena           []uint64
	expansionArena     []expandedPostings
	offerMaskArena     []segment.OfferMask
	tempSetBuffer      [(segment.MaxDocuments + 1) / 64]uint64
	docBuffer          []segment.DocID
	spanBuffer         []docSpan
	postingsBuffer     segment.PostingsBuffer
	postingsByTerm     map[dictionaryTerm][]segment.TermPostings // all that are in postingsBuffer
	transientPostings  segment.PostingsBuffer                    // for postings that no clause retains
	prefetchSink       byte                                      // keeps the compiler from eliminating prefetch loads
	facetMaskBuffer    []segment.FacetMask
	storedFieldsBuffer segment.StoredFieldsBuffer
	attributeLists     []int32
	shopMarks          []shopMark
	variantBuffers
	collapseBuffers

	// These are all zero between uses.
	clauseScores, scores                                         segment.Scores
	shopCounter, brandCounter, categoryCounter, attributeCounter facetCounter
}

func (s *Searcher) acquireBuffers() *searchBuffers {
	buffers, ok := s.bufferPool.Get().(*searchBuffers)
	if !ok {
		return &searchBuffers{postingsByTerm: map[dictionaryTerm][]segment.TermPostings{}}
	}

	buffers.setArena = buffers.setArena[:0]
	buffers.offerMaskArena = buffers.offerMaskArena[:0]
	buffers.docBuffer = buffers.docBuffer[:0]

	return buffers
}

// returnBuffers first releases the postings and the references to them, so that idle buffers stay small.
func (s *Searcher) returnBuffers(buffers *searchBuffers) {
	buffers.postingsBuffer.Reset()
	buffers.transientPostings.Reset()
	clear(buffers.postingsByTerm)
	clear(buffers.expansionArena)
	buffers.expansionArena = buffers.expansionArena[:0]

	s.bufferPool.Put(buffers)
}

// releaseBuffers returns the buffers of the execution and its workers to the pool.
func (e *queryExecution) releaseBuffers() {
	e.searcher.returnBuffers(e.searchBuffers)

	if e.sharedMembers != nil {
		e.sharedMembers.release()
	}

	for _, worker := range e.workers {
		if worker.searchBuffers != e.searchBuffers {
			e.searcher.returnBuffers(worker.searchBuffers)
		}
	}
}

// allocateSet returns an empty set for the segment of reader.
func (b *searchBuffers) allocateSet(reader *index.Reader) segment.DocSet {
	return allocateZeros(&b.setArena, reader.DocSetLength())
}

// allocateOfferMasks returns one zero mask for each document of reader.
func (b *searchBuffers) allocateOfferMasks(reader *index.Reader) []segment.OfferMask {
	return allocateZeros(&b.offerMaskArena, reader.Len())
}

func allocateZeros[Value any](arena *[]Value, length int) []Value {
	values := segment.AllocateFromArena(arena, length)
	clear(values)

	return values
}

// resetTempSet returns an empty set for the segment of reader. It is valid until the next call.
func (b *searchBuffers) resetTempSet(reader *index.Reader) segment.DocSet {
	set := b.tempSetBuffer[:reader.DocSetLength()]
	clear(set)

	return set
}
