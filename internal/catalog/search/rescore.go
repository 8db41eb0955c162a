package search

import (
	"math/bits"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// rescoreWindowSize is the number of top candidates that are rescored by title. It is the same for every page.
const rescoreWindowSize = 40

// The boosts that a title can add, as fractions of the score. BM25F ignores term order and position.
const (
	adjacencyBoost float32 = 0.2  // the terms are adjacent and in query order
	headNounBoost  float32 = 0.1  // the query's head noun is the title's, as "table" is in "Oak table with drawer"
	subjectBoost   float32 = 0.08 // the terms precede any "for" or "with", so the product is not an accessory for them
	coverageBoost  float32 = 0.08 // the title has few other terms
)

// matchedTitle is the title of one candidate, with the clauses that each of its terms matches.
type matchedTitle struct {
	terms       []segment.TermID
	clauseMasks []uint64 // parallel to terms; one bit per positive clause
	segment.TitleLayout
}

// rescoreByTitle applies the title boost to candidates and sorts them again.
// No score decreases, so they stay ahead of all other candidates.
func (e *queryExecution) rescoreByTitle(candidates []rankedDoc) {
	var title matchedTitle
	for i := range candidates {
		if e.Collapse {
			candidates[i] = e.workers[0].rescoreGroup(&title, candidates[i].members)
		} else {
			e.applyTitleBoost(&title, &candidates[i])
		}
	}

	sortRankedDocs(candidates)
}

// applyTitleBoost uses title as a buffer.
func (e *queryExecution) applyTitleBoost(title *matchedTitle, candidate *rankedDoc) {
	e.loadTitle(title, candidate)

	candidate.titleBoost = e.computeTitleBoost(title)
	candidate.sortKey *= float64(candidate.titleBoost)
}

// loadTitle overwrites title with that of candidate, and reuses its slices.
func (e *queryExecution) loadTitle(title *matchedTitle, candidate *rankedDoc) {
	reader := e.Readers[candidate.segmentIndex]
	title.terms = reader.AppendTitleTerms(title.terms[:0], candidate.doc)
	title.TitleLayout = reader.DocValues()[candidate.doc].TitleLayout

	title.clauseMasks = append(title.clauseMasks[:0], make([]uint64, len(title.terms))...)
	for clauseIndex, c := range e.positiveClauses {
		for _, expanded := range c.postingsBySegment[candidate.segmentIndex] {
			title.markOccurrences(expanded.terms, 1<<clauseIndex)
		}
	}
}

// markOccurrences sets clauseBit for all terms of each occurrence of phrase.
func (t *matchedTitle) markOccurrences(phrase []segment.TermPostings, clauseBit uint64) {
	firstTerm := phrase[0].Term

	for start, term := range t.terms {
		if term != firstTerm || !hasPhrasePrefix(t.terms[start:], phrase) {
			continue
		}

		for i := range phrase {
			t.clauseMasks[start+i] |= clauseBit
		}
	}
}

func hasPhrasePrefix(terms []segment.TermID, phrase []segment.TermPostings) bool {
	for i := range phrase {
		if i == len(terms) || terms[i] != phrase[i].Term {
			return false
		}
	}

	return true
}

func (e *queryExecution) computeTitleBoost(title *matchedTitle) float32 {
	var (
		adjacentClauses, subjectClauses, previousMask uint64
		matchedTermCount                              int
		matchesHeadNoun                               bool
	)

	headClauseBit := e.findHeadClauseBit()

	for position, mask := range title.clauseMasks {
		// A clause is adjacent if the preceding clause matches the previous term or the same term.
		adjacentClauses |= mask & ((previousMask | mask) << 1)
		previousMask = mask

		if mask != 0 {
			matchedTermCount++
		}

		if position < int(title.SubjectTermCount) {
			subjectClauses |= mask
			matchesHeadNoun = matchesHeadNoun || mask&headClauseBit != 0 && title.IsHeadNoun(position)
		}
	}

	boost := 1 + subjectBoost*e.computeIDFShare(subjectClauses) +
		coverageBoost*float32(matchedTermCount)/float32(max(1, len(title.terms)))

	if len(e.positiveClauses) > 1 {
		boost += adjacencyBoost * float32(bits.OnesCount64(adjacentClauses)) / float32(len(e.positiveClauses)-1)
	}

	if matchesHeadNoun {
		boost += headNounBoost
	}

	return boost
}

// findHeadClauseBit returns the bit of the query's head noun: the last word before any long stop word.
func (e *queryExecution) findHeadClauseBit() uint64 {
	const maxShortStopWordBytes = 2

	var headClauseBit uint64
	for clauseIndex, c := range e.positiveClauses {
		if c.optional && headClauseBit != 0 && len(c.tokens[0]) > maxShortStopWordBytes {
			break
		}

		if c.kind == wordClause && !c.optional {
			headClauseBit = 1 << clauseIndex
		}
	}

	return headClauseBit
}

// computeIDFShare returns the fraction of the required clauses' total IDF that belongs to those in clauseMask.
func (e *queryExecution) computeIDFShare(clauseMask uint64) float32 {
	var selectedIDF, totalIDF float32

	for clauseIndex, c := range e.positiveClauses {
		if c.optional {
			continue
		}

		totalIDF += c.idf
		if clauseMask>>clauseIndex&1 != 0 {
			selectedIDF += c.idf
		}
	}

	return selectedIDF / totalIDF
}
