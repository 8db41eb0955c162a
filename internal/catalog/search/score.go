package search

import "github.com/shopwren/shopwren/internal/catalog/search/index/segment"

const (
	// termPresenceWeight is the share of a term's score that a product gets for containing it in any field.
	// BM25F determines the rest.
	termPresenceWeight float32 = 0.15
	// stopWordWeight scales the score of stop words such as "for".
	stopWordWeight float32 = 0.3
)

// computeMaxScore returns the maximum that one expansion of the clause can add to a score.
func (c *clause) computeMaxScore(expanded *expandedPostings) float32 {
	if c.optional {
		return c.idf * expanded.weight * stopWordWeight
	}

	return c.idf * expanded.weight
}

// rankByRelevance scores the spans of one segment and inserts the competitive documents into the heap.
func (w *searchWorker) rankByRelevance(segmentIndex int, spans []docSpan) {
	w.scoreSegment(segmentIndex, spans)

	reader := w.Readers[segmentIndex]
	docValues := reader.DocValues()
	topK := w.topK
	scores := &w.scores
	baseScore := w.baseScore

	for _, span := range spans {
		w.offerFilter.setProductState(span.currency, span.isStale)
		freshnessBoost := w.offerFilter.freshnessBoost

		for _, doc := range span.docs {
			// The stored boost is negated, like every key of a descending sort.
			negatedBoost := docValues[doc].StaticBoost * freshnessBoost
			score := scores[doc] + baseScore
			scores[doc] = 0

			if topK.isCompetitive(0, float64(score*negatedBoost), &docValues[doc].ProductNumber) {
				topK.insert(w.rankByScore(int32(segmentIndex), doc, score))
			}
		}
	}
}

// rankByScore applies the static boost to score. The product state of the offer filter must be that of doc.
func (w *searchWorker) rankByScore(segmentIndex int32, doc segment.DocID, score float32) rankedDoc {
	selector := &w.variantSelectors[segmentIndex]
	negatedBoost := selector.reader.DocValues()[doc].StaticBoost

	// The stored boost is that of the best of all offers, so it is only a bound for the selected ones.
	if selector.isNarrowed(doc) {
		offers := selector.loadOffers(w.offerFilter.buffers, doc)
		_, offerIndexes := selector.selectOfferIndexes(w.offerFilter.buffers, doc)
		negatedBoost = 0

		for _, offerIndex := range offerIndexes {
			negatedBoost = min(negatedBoost, float32(offers[offerIndex].SortKey(segment.ByStaticBoost)))
		}
	}

	negatedBoost *= w.offerFilter.freshnessBoost

	return rankedDoc{
		sortKey:       float64(score * negatedBoost),
		productNumber: selector.docValues[doc].ProductNumber,
		doc:           doc,
		segmentIndex:  segmentIndex,
		staticBoost:   -negatedBoost,
	}
}

// scoreSegment sets the score of each document in spans to the sum, over the clauses, of its best expansion's score.
func (w *searchWorker) scoreSegment(segmentIndex int, spans []docSpan) {
	if len(w.positiveClauses) == 0 {
		return
	}

	docs := w.resetTempSet(w.Readers[segmentIndex])
	for _, span := range spans {
		for _, doc := range span.docs {
			docs.Add(doc)
		}
	}

	for clauseIndex, c := range w.positiveClauses {
		// The first clause writes to the totals directly, which saves a pass.
		target := &w.clauseScores
		if clauseIndex == 0 {
			target = &w.scores
		}

		expansions := c.postingsBySegment[segmentIndex]
		for i := range expansions {
			maxScore := c.computeMaxScore(&expansions[i])
			expansions[i].postings.UpdateMaxScores(target, docs, maxScore*termPresenceWeight, maxScore*(1-termPresenceWeight))
		}

		if clauseIndex > 0 && len(expansions) > 0 {
			w.accumulateClauseScores(spans)
		}
	}
}

// accumulateClauseScores adds clauseScores to scores and resets clauseScores.
func (b *searchBuffers) accumulateClauseScores(spans []docSpan) {
	for _, span := range spans {
		for _, doc := range span.docs {
			b.scores[doc] += b.clauseScores[doc]
			b.clauseScores[doc] = 0
		}
	}
}
