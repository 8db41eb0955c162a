package search

import (
	"context"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const (
	// MaxSuggestions is the maximum number of results of [Searcher.Suggest].
	MaxSuggestions = 8
	// maxCompletionCandidates is the number of terms per dictionary whose co-occurrences are counted.
	maxCompletionCandidates = 48
)

// Suggest completes the last word of query.Text with the terms of titles, brands and categories that occur in the most
// product groups together with the preceding words. If no term starts with the last word, it suggests spelling
// corrections. Every suggestion matches at least one product. Of the other fields, only Scope and HidesGroups apply.
func (s *Searcher) Suggest(ctx context.Context, query Query) ([]string, error) {
	if _, err := parseQuery(query.Text); err != nil {
		return nil, err
	}

	suggestions := []string{}

	precedingText, lastWord := cutLastWord(query.Text)
	if lastWord == "" {
		return suggestions, nil
	}

	var completions []termFrequency

	err := s.execute(ctx, &Query{Text: precedingText, Scope: query.Scope, HidesGroups: query.HidesGroups}, func(execution *queryExecution) error {
		completions = execution.findCompletions(lastWord)
		return nil
	})
	if err != nil {
		return nil, err
	}

	for _, completion := range completions {
		suggestions = append(suggestions, precedingText+completion.surfaceForm)
	}

	return suggestions, nil
}

// cutLastWord splits text before its last token. It returns empty strings if that token is negated.
func cutLastWord(text string) (precedingText, lastWord string) {
	var tokenizer analysis.Tokenizer
	tokenizer.Reset(text)

	for tokenizer.Next() {
		precedingText = text[:tokenizer.Start]
		lastWord = string(tokenizer.Text)
	}

	if strings.HasSuffix(" "+precedingText, " -") {
		return "", ""
	}

	return strings.TrimLeft(precedingText, " "), lastWord
}

// findCompletions returns the completions of lastWord within the matches of the execution's query.
func (e *queryExecution) findCompletions(lastWord string) []termFrequency {
	// The query is the text before lastWord, so its words are complete, and punctuation alone matches everything.
	for _, c := range e.positiveClauses {
		c.isLast = false
	}

	e.hasNoTokens = false
	e.expandClauses()

	matches := e.matchDocuments()
	if e.isPartial {
		return nil
	}

	prefix := textnorm.Fold(lastWord)
	frequencies := e.countTermsInMatches(matches, func(dictionary *index.Dictionary) []segment.TermOrdinal {
		return dictionary.FindPrefixTerms(analysis.ListFoldedVariants(lastWord), maxCompletionCandidates, true)
	})

	maxEdits := computeMaxEditDistance(prefix)
	if len(frequencies) == 0 && maxEdits > 0 && !textnorm.HasDigit(prefix) {
		frequencies = e.countTermsInMatches(matches, func(dictionary *index.Dictionary) []segment.TermOrdinal {
			return dictionary.FindFuzzyTerms(prefix, maxEdits, true)
		})
	}

	return frequencies.listMostFrequent(MaxSuggestions)
}

// countTermsInMatches counts, for each of the terms that findTerms returns, the product groups of the matches with it.
func (e *queryExecution) countTermsInMatches(matches []segment.DocSet, findTerms func(*index.Dictionary) []segment.TermOrdinal) termFrequencies {
	groupedDocs := make([]segment.DocSet, len(matches))
	for segmentIndex, docs := range matches {
		if docs != nil {
			groupedDocs[segmentIndex] = e.selectDocsShowingGroups(e.Readers[segmentIndex], docs)
		}
	}

	termsByText := map[string][]dictionaryTerm{}
	for _, dictionary := range e.Dictionaries {
		for _, term := range findTerms(dictionary) {
			text := dictionary.TermText(term)
			termsByText[text] = append(termsByText[text], dictionaryTerm{dictionary: dictionary, term: term})
		}
	}

	frequencies := termFrequencies{}

	var groupKeys []uint64
	for _, terms := range termsByText {
		groupKeys = groupKeys[:0]
		for _, found := range terms {
			groupKeys = e.appendGroupKeys(groupKeys, found, matches, groupedDocs)
		}

		if len(groupKeys) > 0 {
			frequencies.add(terms[0], e.groupTable.countGroups(groupKeys))
		}
	}

	return frequencies
}

// appendGroupKeys appends the group key of each of matches that has a term, or index.NoGroup if groupedDocs lacks it.
func (e *queryExecution) appendGroupKeys(keys []uint64, found dictionaryTerm, matches, groupedDocs []segment.DocSet) []uint64 {
	e.transientPostings.Reset()
	bySlot := found.dictionary.ReadPostings(found.term, &e.transientPostings)

	for segmentIndex, reader := range found.dictionary.AllReaders() {
		if matches[segmentIndex] == nil || !bySlot[reader.Slot].Satisfies(segment.TermCondition{InPrimaryField: true}) {
			continue
		}

		docValues := reader.DocValues()

		bySlot[reader.Slot].ForEach(matches[segmentIndex], func(doc segment.DocID, _ segment.Impact) {
			if groupedDocs[segmentIndex].Has(doc) {
				keys = append(keys, docValues[doc].GroupKey)
			} else {
				keys = append(keys, index.NoGroup)
			}
		})
	}

	return keys
}

// selectDocsShowingGroups returns those of docs whose shops do not hide their groups.
func (e *queryExecution) selectDocsShowingGroups(reader *index.Reader, docs segment.DocSet) segment.DocSet {
	if e.HidesGroups == nil {
		return docs
	}

	selected := e.allocateSet(reader)

	for i := range reader.Runs {
		if run := &reader.Runs[i]; run.Shop != nil && !e.hidesGroups(run) {
			selected.AddRange(int(run.Start), int(run.End))
		}
	}

	selected.And(docs)

	return selected
}
