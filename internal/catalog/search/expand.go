package search

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// maxPhraseSequences is the number of term sequences per segment that a phrase expands to.
const maxPhraseSequences = 8

// expansion is a way in which a document can satisfy a clause, with the weight of its score.
// The names appear in score explanations.
type expansion struct {
	name   string
	weight float32
}

var (
	exactExpansion        = expansion{name: "exact", weight: 1}
	pluralExpansion       = expansion{name: "inflected", weight: 0.94}
	derivedExpansion      = expansion{name: "derived", weight: 0.6}
	respacedExpansion     = expansion{name: "spaced differently", weight: 0.75}
	compoundHeadExpansion = expansion{name: "last part of a compound", weight: 0.4}
	unitlessExpansion     = expansion{name: "number without its unit", weight: 0.7}
	completionExpansion   = expansion{name: "completed", weight: 0.55}
	prefixExpansion       = expansion{name: "beginning of a longer word", weight: 0.4}
	synonymExpansion      = expansion{name: "synonym", weight: 0.85}
	categoryExpansion     = expansion{name: "name of a category", weight: 0.85}
	fuzzyExpansion        = expansion{name: "corrected", weight: 0.4}

	expansionByRelation = [...]expansion{
		analysis.RelationExact:   exactExpansion,
		analysis.RelationPlural:  pluralExpansion,
		analysis.RelationDerived: derivedExpansion,
	}
)

// combineWith returns the expansion that results from applying outer and then x.
func (x expansion) combineWith(outer expansion) expansion {
	if outer == exactExpansion {
		return x
	}

	return expansion{name: outer.name, weight: outer.weight * x.weight}
}

// expandedPostings holds the postings of one expansion of a clause in one segment.
type expandedPostings struct {
	expansion
	postings *segment.Postings
	terms    []segment.TermPostings // several for a phrase
}

// initPostings gives c empty lists of postings, with capacity for a typical word.
func (e *queryExecution) initPostings(c *clause) {
	const typicalExpansionCount = 6

	c.postingsBySegment = make([][]expandedPostings, len(e.Readers))
	for segmentIndex := range c.postingsBySegment {
		c.postingsBySegment[segmentIndex] = segment.AllocateFromArena(&e.expansionArena, typicalExpansionCount)[:0]
	}
}

func (c *clause) addPostings(segmentIndex int, expanded expandedPostings) {
	c.postingsBySegment[segmentIndex] = append(c.postingsBySegment[segmentIndex], expanded)
}

func (c *clause) hasPostings() bool {
	return slices.ContainsFunc(c.postingsBySegment, func(expansions []expandedPostings) bool { return len(expansions) > 0 })
}

// expandClauses finds the postings and the IDF of all clauses.
func (e *queryExecution) expandClauses() {
	for _, c := range e.negatedClauses {
		e.expandExactAndInflected(c, analysis.RelationPlural)
		e.addSynonyms([]*clause{c})
	}

	for _, c := range e.positiveClauses {
		e.expandExactAndInflected(c, analysis.RelationDerived)
	}

	for i := 1; i < len(e.positiveClauses); i++ {
		e.addConcatenation(e.positiveClauses[i-1], e.positiveClauses[i])
	}

	e.addSynonyms(e.positiveClauses)

	for _, c := range e.positiveClauses {
		if c.kind == wordClause && !c.optional {
			e.expandApproximate(c)
		}

		c.idf = e.computeIDF(c)
	}
}

func (e *queryExecution) expandExactAndInflected(c *clause, maxRelation analysis.Relation) {
	e.initPostings(c)

	switch c.kind {
	case wordClause:
		e.addWord(c, c.tokens[0], maxRelation, exactExpansion)
	case phraseClause:
		e.addPhrase(c, c.tokens, analysis.RelationExact, exactExpansion, false)
	case measureClause:
		e.expandMeasure(c)
	case modelNumberClause:
		e.expandModelNumber(c)
	}
}

func (e *queryExecution) expandMeasure(c *clause) {
	number := c.tokens[0]
	unit := c.tokens[1]

	measureTerm := analysis.AppendMeasureTerm(nil, analysis.ParseNumber(number), []byte(unit))
	e.addWord(c, string(measureTerm), analysis.RelationExact, exactExpansion)

	if c.isUnitOptional {
		e.addWord(c, number, analysis.RelationExact, unitlessExpansion)
	}
}

// expandApproximate adds the compound, prefix and spelling expansions of a word.
func (e *queryExecution) expandApproximate(c *clause) {
	word := c.tokens[0]
	e.addDecompoundedPhrases(c, word)

	for _, spelling := range analysis.ListFoldedVariants(word) {
		e.addCompoundHeadMatches(c, spelling)
	}

	if !c.hasPostings() {
		e.expandUnknownWord(c)
	} else if c.isLast && !e.hasPrimaryFieldMatch(c) {
		e.addPrefixExpansions(c, maxPrefixExpansions, true, completionExpansion)
	}
}

func (e *queryExecution) hasPrimaryFieldMatch(c *clause) bool {
	for segmentIndex, expansions := range c.postingsBySegment {
		for _, expanded := range expansions {
			if len(expanded.terms) > 1 || expanded.postings.IntersectsInPrimaryField(e.scopeDocs[segmentIndex]) {
				return true
			}
		}
	}

	return false
}

// addWord adds the terms that are related to token, up to maxRelation.
func (e *queryExecution) addWord(c *clause, token string, maxRelation analysis.Relation, kind expansion) {
	forms := e.expandForms(token, maxRelation)

	var buffer [typicalRelatedTermCount]relatedTerm
	for _, dictionary := range e.Dictionaries {
		for _, related := range appendRelatedTerms(buffer[:0], dictionary, forms, maxRelation) {
			e.addTerm(c, dictionary, related.term, expansionByRelation[related.relation].combineWith(kind), related.condition)
		}
	}
}

// phraseToken is one token of a phrase, with the forms that may stand for it.
type phraseToken struct {
	forms       []baseForm
	maxRelation analysis.Relation
}

// addPhrase adds the documents in which tokens are consecutive. The last token may be inflected up to maxRelation.
func (e *queryExecution) addPhrase(c *clause, tokens []string, maxRelation analysis.Relation, kind expansion, primaryOnly bool) {
	if len(tokens) == 1 {
		e.addWord(c, tokens[0], maxRelation, kind)
		return
	}

	phrase := make([]phraseToken, len(tokens))
	phrase[len(phrase)-1].maxRelation = maxRelation

	for i, token := range tokens {
		phrase[i].forms = e.expandForms(token, phrase[i].maxRelation)
		if !e.hasTermInAnySegment(phrase[i].forms, phrase[i].maxRelation) {
			return
		}
	}

	sequencesBySegment := make([][][]segment.TermPostings, len(e.Readers))
	candidateCount := 0

	for _, dictionary := range e.Dictionaries {
		alternatives := e.readPhrasePostings(dictionary, phrase)

		for segmentIndex, reader := range dictionary.AllReaders() {
			sequencesBySegment[segmentIndex] = listTermSequences(alternatives, reader.Slot)
			for _, terms := range sequencesBySegment[segmentIndex] {
				candidateCount += min(terms[0].Len(), terms[len(terms)-1].Len())
			}
		}
	}

	runParallel(e.cpuRecorder, e.computeWorkerCount(candidateCount), len(e.Readers), func(segmentIndex int) {
		reader := e.Readers[segmentIndex]

		for _, terms := range sequencesBySegment[segmentIndex] {
			if postings := reader.MatchPhrase(reader.Dictionary, terms, e.scopeDocs[segmentIndex], primaryOnly); postings.Len() > 0 {
				c.addPostings(segmentIndex, expandedPostings{expansion: kind, postings: new(postings), terms: terms})
			}
		}
	})
}

// termAlternative is a term that may stand for a token of a phrase.
type termAlternative struct {
	bySlot    []segment.TermPostings
	condition segment.TermCondition
}

// readPhrasePostings returns the alternatives of each token of phrase in dictionary.
func (e *queryExecution) readPhrasePostings(dictionary *index.Dictionary, phrase []phraseToken) [][]termAlternative {
	var buffer [typicalRelatedTermCount]relatedTerm
	alternatives := make([][]termAlternative, len(phrase))

	for i, token := range phrase {
		for _, related := range appendRelatedTerms(buffer[:0], dictionary, token.forms, token.maxRelation) {
			alternatives[i] = append(alternatives[i], termAlternative{bySlot: e.readPostings(dictionary, related.term), condition: related.condition})
		}
	}

	return alternatives
}

// listTermSequences returns the sequences of one alternative per token that the segment in slot has.
func listTermSequences(alternativesByToken [][]termAlternative, slot int) [][]segment.TermPostings {
	isInSegment := func(alternative termAlternative) bool {
		return alternative.bySlot[slot].Satisfies(alternative.condition)
	}

	for _, alternatives := range alternativesByToken {
		if !slices.ContainsFunc(alternatives, isInSegment) {
			return nil
		}
	}

	sequences := [][]segment.TermPostings{nil}

	for _, alternatives := range alternativesByToken {
		var (
			terms    []*segment.TermPostings
			extended [][]segment.TermPostings
		)

		for _, alternative := range alternatives {
			if term := &alternative.bySlot[slot]; isInSegment(alternative) && !slices.Contains(terms, term) {
				terms = append(terms, term)
			}
		}

		for _, term := range terms {
			for _, sequence := range sequences {
				extended = append(extended, append(slices.Clip(sequence), *term))
			}
		}

		sequences = extended[:min(len(extended), maxPhraseSequences)]
	}

	return sequences
}

// computeIDF returns the inverse document frequency of BM25. All expansions of a clause share it, because a rare
// misspelling would otherwise outrank the exact term.
func (e *queryExecution) computeIDF(c *clause) float32 {
	docFrequency := 0

	for segmentIndex, expansions := range c.postingsBySegment {
		postingCount := 0
		for _, expanded := range expansions {
			postingCount += expanded.postings.Len()
		}

		docFrequency += min(postingCount, e.Readers[segmentIndex].Len())
	}

	docFrequency = min(docFrequency, e.DocumentCount) // the layers of a segment repeat its postings
	odds := (float64(e.DocumentCount-docFrequency) + 0.5) / (float64(docFrequency) + 0.5)

	return float32(math.Log(1 + odds))
}
