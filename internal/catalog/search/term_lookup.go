package search

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// typicalRelatedTermCount is the size of the stack buffers for appendRelatedTerms.
const typicalRelatedTermCount = 8

// baseForm is one stem of a query token.
type baseForm struct {
	key       segment.TermKey
	relation  analysis.Relation
	condition segment.TermCondition
}

func newBaseForm(stem string, relation analysis.Relation) baseForm {
	form := baseForm{key: segment.NewTermKey(stem), relation: relation}
	if relation != analysis.RelationExact {
		form.condition.Languages = analysis.ParseStemLanguage(stem)
	}

	return form
}

// expandForms returns the stems of token up to maxRelation. A token with digits is not stemmed.
func (e *queryExecution) expandForms(token string, maxRelation analysis.Relation) []baseForm {
	var (
		forms     []baseForm
		languages analysis.Languages
	)

	if maxRelation > analysis.RelationExact {
		languages = e.Languages()
	}

	for _, spelling := range analysis.ListFoldedVariants(token) {
		analysis.ForEachStem(spelling, languages, func(stem string, relation analysis.Relation) {
			if relation == analysis.RelationExact || relation <= maxRelation && !textnorm.HasDigit(token) {
				forms = append(forms, newBaseForm(stem, relation))
			}
		})
	}

	return forms
}

// relatedTerm is an indexed term with its relation to a query token.
type relatedTerm struct {
	term      segment.TermOrdinal
	relation  analysis.Relation
	condition segment.TermCondition
}

// appendRelatedTerms appends the terms of dictionary that share a stem with forms, each once per condition with
// its closest relation.
func appendRelatedTerms(terms []relatedTerm, dictionary *index.Dictionary, forms []baseForm, maxRelation analysis.Relation) []relatedTerm {
	for _, form := range forms {
		dictionary.Lookup(form.key, func(term segment.TermOrdinal, relation analysis.Relation) {
			relation = max(relation, form.relation)
			if relation > maxRelation {
				return
			}

			i := slices.IndexFunc(terms, func(related relatedTerm) bool { return related.term == term && related.condition == form.condition })
			if i >= 0 {
				terms[i].relation = min(terms[i].relation, relation)
			} else {
				terms = append(terms, relatedTerm{term: term, relation: relation, condition: form.condition})
			}
		})
	}

	return terms
}

func (e *queryExecution) hasTermInAnySegment(forms []baseForm, maxRelation analysis.Relation) bool {
	var buffer [typicalRelatedTermCount]relatedTerm

	return slices.ContainsFunc(e.Dictionaries, func(dictionary *index.Dictionary) bool {
		return len(appendRelatedTerms(buffer[:0], dictionary, forms, maxRelation)) > 0
	})
}

// dictionaryTerm is a term of one dictionary.
type dictionaryTerm struct {
	dictionary *index.Dictionary
	term       segment.TermOrdinal
}

// readPostings returns the postings of term by index.Reader.Slot. It reads them once per execution.
func (e *queryExecution) readPostings(dictionary *index.Dictionary, term segment.TermOrdinal) []segment.TermPostings {
	key := dictionaryTerm{dictionary: dictionary, term: term}

	bySlot, ok := e.postingsByTerm[key]
	if !ok {
		bySlot = dictionary.ReadPostings(term, &e.postingsBuffer)
		e.postingsByTerm[key] = bySlot
	}

	return bySlot
}

// addTerm adds term to c, or raises its weight if c has it already. It skips the segments that fail condition, and
// those with the term only in deleted or out-of-scope documents, so that a clause with postings has at least one match.
func (e *queryExecution) addTerm(c *clause, dictionary *index.Dictionary, term segment.TermOrdinal, kind expansion, condition segment.TermCondition) {
	bySlot := e.readPostings(dictionary, term)

	for segmentIndex, reader := range dictionary.AllReaders() {
		terms := bySlot[reader.Slot : reader.Slot+1]
		postings := &terms[0].Postings

		if !terms[0].Satisfies(condition) || !postings.Intersects(e.scopeDocs[segmentIndex]) {
			continue
		}

		expansions := c.postingsBySegment[segmentIndex]

		i := slices.IndexFunc(expansions, func(expanded expandedPostings) bool { return expanded.postings == postings })
		if i >= 0 {
			if kind.weight > expansions[i].weight {
				expansions[i].expansion = kind
			}

			continue
		}

		// Otherwise a description would match depending on the titles that share its segment.
		if kind == compoundHeadExpansion {
			postings = postings.FilterPrimaryField()
		}

		if postings.Intersects(e.scopeDocs[segmentIndex]) {
			c.addPostings(segmentIndex, expandedPostings{expansion: kind, postings: postings, terms: terms})
		}
	}
}
