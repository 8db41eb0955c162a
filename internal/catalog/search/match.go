package search

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

const (
	// minPartialMatches is the number of matches below which a partial match requires fewer clauses.
	minPartialMatches = 100
	// partialMatchPruningThreshold is the number of partial matches above which the weakest are pruned.
	partialMatchPruningThreshold = 3000

	// A partial match expands each word of at least minRelaxedPrefixBytes to at most maxRelaxedPrefixTerms longer
	// terms per dictionary.
	minRelaxedPrefixBytes = 4
	maxRelaxedPrefixTerms = 4
)

// matchDocuments returns, per segment, the documents in scope that match the query text, or nil if there are none.
func (e *queryExecution) matchDocuments() []segment.DocSet {
	e.variantSelectors = make([]variantSelector, len(e.Readers))

	if e.attributeFilter != nil {
		e.attributeFilter.resolveOrdinals(e.Snapshot)
	}

	matches := make([]segment.DocSet, len(e.Readers))
	if e.hasNoTokens {
		return matches
	}

	required := selectClauses(e.positiveClauses, func(c *clause) bool { return !c.optional })
	sortByIDFDescending(required)

	for segmentIndex := range matches {
		matches[segmentIndex] = e.intersectClauses(segmentIndex, required)
	}

	e.prepareVariantSelectors(matches)
	e.removeVariantConflicts(matches)

	hasMatch := slices.ContainsFunc(matches, func(docs segment.DocSet) bool { return docs != nil })
	if !hasMatch && len(required) > 1 && e.ProductFilter == nil {
		e.relaxWithPrefixes(required)
		return e.matchPartially(required)
	}

	for segmentIndex, docs := range matches {
		e.applyExclusions(segmentIndex, docs)
	}

	return matches
}

func selectClauses(clauses []*clause, include func(*clause) bool) []*clause {
	return slices.DeleteFunc(slices.Clone(clauses), func(c *clause) bool { return !include(c) })
}

func sortByIDFDescending(clauses []*clause) {
	slices.SortStableFunc(clauses, func(a, b *clause) int { return cmp.Compare(b.idf, a.idf) })
}

// intersectClauses returns the documents in scope that match all clauses, or nil if a clause leaves none.
func (e *queryExecution) intersectClauses(segmentIndex int, clauses []*clause) segment.DocSet {
	if slices.ContainsFunc(clauses, func(c *clause) bool { return len(c.postingsBySegment[segmentIndex]) == 0 }) {
		return nil
	}

	docs := e.allocateSet(e.Readers[segmentIndex])
	copy(docs, e.scopeDocs[segmentIndex])

	for _, c := range clauses {
		hasDocs := docs.And(e.unionPostings(c, segmentIndex))
		if !hasDocs {
			return nil
		}
	}

	return docs
}

// unionPostings returns the documents that match c, in a read-only set that is valid until the next call.
func (e *queryExecution) unionPostings(c *clause, segmentIndex int) segment.DocSet {
	expansions := c.postingsBySegment[segmentIndex]
	if len(expansions) == 1 && expansions[0].postings.DenseDocs() != nil {
		return expansions[0].postings.DenseDocs()
	}

	docs := e.resetTempSet(e.Readers[segmentIndex])
	for _, expanded := range expansions {
		expanded.postings.AddTo(docs)
	}

	return docs
}

// applyExclusions removes the documents that match a negated clause from docs, which may be nil.
func (e *queryExecution) applyExclusions(segmentIndex int, docs segment.DocSet) {
	for _, c := range e.negatedClauses {
		if docs != nil && len(c.postingsBySegment[segmentIndex]) > 0 {
			docs.AndNot(e.unionPostings(c, segmentIndex))
		}
	}
}

// relaxWithPrefixes lets "nail" match "nailer" and "bath" match "bathroom". It applies only to partial matches.
func (e *queryExecution) relaxWithPrefixes(clauses []*clause) {
	for _, c := range clauses {
		if c.kind == wordClause && len(c.tokens[0]) >= minRelaxedPrefixBytes {
			e.addPrefixExpansions(c, maxRelaxedPrefixTerms, true, prefixExpansion)
			c.idf = e.computeIDF(c)
		}
	}

	sortByIDFDescending(clauses)
}

// matchPartially returns the documents that match the most clauses, and lowers the number of required clauses until
// there are minPartialMatches. Quoted clauses are always required.
func (e *queryExecution) matchPartially(clauses []*clause) []segment.DocSet {
	quoted := selectClauses(clauses, func(c *clause) bool { return c.quoted })
	unquoted := selectClauses(clauses, func(c *clause) bool { return !c.quoted && c.hasPostings() })

	// A level is the minimum number of unquoted clauses that a document matches.
	minLevel := 1
	if len(quoted) > 0 {
		minLevel = 0
	}

	levelsBySegment := make([][]segment.DocSet, len(e.Readers))
	for segmentIndex := range levelsBySegment {
		levelsBySegment[segmentIndex] = e.groupByMatchedClauseCount(segmentIndex, quoted, unquoted)
	}

	matches := make([]segment.DocSet, len(e.Readers))
	level := len(unquoted) + 1
	matchCount := 0

	for level > minLevel && matchCount < minPartialMatches {
		level--
		matchCount = 0

		for segmentIndex, levels := range levelsBySegment {
			if level < len(levels) {
				matches[segmentIndex] = levels[level]
				matchCount += levels[level].Count()
			}
		}
	}

	e.isPartial = matchCount > 0
	if matchCount > partialMatchPruningThreshold {
		e.pruneLowIDFMatches(matches, levelsBySegment, level, unquoted)
	}

	e.prepareVariantSelectors(matches)

	return matches
}

// pruneLowIDFMatches removes the matches at level that have only the most frequent terms, as long as
// minPartialMatches remain. They would rank last, and cause most of the work.
func (e *queryExecution) pruneLowIDFMatches(
	matches []segment.DocSet,
	levelsBySegment [][]segment.DocSet,
	level int,
	rarestFirst []*clause,
) {
	kept := make([]segment.DocSet, len(matches))
	for segmentIndex, levels := range levelsBySegment {
		if matches[segmentIndex] == nil {
			continue
		}

		kept[segmentIndex] = e.allocateSet(e.Readers[segmentIndex])
		if level+1 < len(levels) {
			copy(kept[segmentIndex], levels[level+1])
		}
	}

	for _, c := range rarestFirst {
		keptCount := 0
		for segmentIndex, docs := range matches {
			if docs != nil {
				kept[segmentIndex].OrIntersection(docs, e.unionPostings(c, segmentIndex))
				keptCount += kept[segmentIndex].Count()
			}
		}

		if keptCount >= minPartialMatches {
			copy(matches, kept)
			return
		}
	}
}

// groupByMatchedClauseCount returns, at index n, the documents that match all quoted clauses and at least n of the
// unquoted ones.
func (e *queryExecution) groupByMatchedClauseCount(segmentIndex int, quoted, unquoted []*clause) []segment.DocSet {
	candidates := e.intersectClauses(segmentIndex, quoted)
	if candidates == nil {
		return nil
	}

	e.applyExclusions(segmentIndex, candidates)
	levels := []segment.DocSet{candidates}

	for _, c := range unquoted {
		if len(c.postingsBySegment[segmentIndex]) == 0 {
			continue
		}

		clauseDocs := e.unionPostings(c, segmentIndex)
		if levels[len(levels)-1].Count() > 0 {
			levels = append(levels, e.allocateSet(e.Readers[segmentIndex]))
		}

		for level := len(levels) - 1; level > 0; level-- {
			levels[level].OrIntersection(levels[level-1], clauseDocs)
		}
	}

	return levels
}
