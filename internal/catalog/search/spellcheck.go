package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const (
	// maxPrefixExpansions is the number of terms per dictionary that a prefix expands to.
	maxPrefixExpansions = 32
	// minInnerPrefixRunes is the minimum length of a prefix that is not the last word of the query.
	minInnerPrefixRunes = 3

	maxSpellingCandidates = 5
	// A spelling candidate loses candidateFrequencyPenalty of its weight per factor of e that it is less frequent than
	// the best one, down to minCandidateLikelihood.
	candidateFrequencyPenalty = 0.08
	minCandidateLikelihood    = 0.5

	// The minimum word lengths for one and two edits.
	minRunesForOneEdit  = 4
	minRunesForTwoEdits = 7
)

// expandUnknownWord expands a word that no product contains, as a prefix or as a misspelling.
func (e *queryExecution) expandUnknownWord(c *clause) {
	word := textnorm.Fold(c.tokens[0])
	if c.isLast || utf8.RuneCountInString(word) >= minInnerPrefixRunes {
		e.addPrefixExpansions(c, maxPrefixExpansions, false, completionExpansion)
	}

	if c.isLast && c.hasPostings() {
		return
	}

	candidates := e.findSpellingCandidates(word)
	if len(candidates) == 0 {
		return
	}

	// A more frequent term is more likely, but the other clauses may still select a rarer one.
	for _, candidate := range candidates {
		frequencyRatio := float64(candidates[0].count) / float64(candidate.count)
		likelihood := 1 - candidateFrequencyPenalty*float32(math.Log(frequencyRatio))

		weighted := fuzzyExpansion
		weighted.weight *= max(minCandidateLikelihood, likelihood)
		e.addWord(c, candidate.text, analysis.RelationPlural, weighted)
	}

	e.corrections = append(e.corrections, Correction{Original: c.tokens[0], Corrected: candidates[0].surfaceForm})
}

// addPrefixExpansions adds up to maxTerms terms per dictionary that start with the clause's word.
func (e *queryExecution) addPrefixExpansions(c *clause, maxTerms int, primaryOnly bool, kind expansion) {
	prefixes := analysis.ListFoldedVariants(c.tokens[0])

	for _, dictionary := range e.Dictionaries {
		for _, term := range dictionary.FindPrefixTerms(prefixes, maxTerms, primaryOnly) {
			e.addTerm(c, dictionary, term, kind, segment.TermCondition{InPrimaryField: primaryOnly})
		}
	}
}

// findSpellingCandidates returns the most frequent terms at the smallest edit distance from word.
// Terms of the primary fields take precedence, because descriptions contain many misspellings.
func (e *queryExecution) findSpellingCandidates(word string) []termFrequency {
	for maxEdits := 1; maxEdits <= computeMaxEditDistance(word); maxEdits++ {
		for _, inPrimaryField := range [...]bool{true, false} {
			frequencies := e.countFuzzyTerms(word, maxEdits, inPrimaryField)
			if len(frequencies) > 0 {
				return frequencies.listMostFrequent(maxSpellingCandidates)
			}
		}
	}

	return nil
}

func (e *queryExecution) countFuzzyTerms(word string, maxEdits int, inPrimaryField bool) termFrequencies {
	frequencies := termFrequencies{}
	condition := segment.TermCondition{InPrimaryField: inPrimaryField}

	for _, dictionary := range e.Dictionaries {
		for _, term := range dictionary.FindFuzzyTerms(word, maxEdits, inPrimaryField) {
			bySlot := e.readPostings(dictionary, term)
			count := 0

			for segmentIndex, reader := range dictionary.AllReaders() {
				if postings := &bySlot[reader.Slot]; postings.Satisfies(condition) && postings.Intersects(e.scopeDocs[segmentIndex]) {
					count += postings.Len()
				}
			}

			if count > 0 {
				frequencies.add(dictionaryTerm{dictionary: dictionary, term: term}, count)
			}
		}
	}

	return frequencies
}

func computeMaxEditDistance(word string) int {
	runeCount := utf8.RuneCountInString(word)

	switch {
	case runeCount < minRunesForOneEdit:
		return 0
	case runeCount < minRunesForTwoEdits:
		return 1
	default:
		return 2
	}
}

// termFrequency is a term with its document count across segments.
type termFrequency struct {
	text, surfaceForm string
	count             int
}

// termFrequencies is keyed by the folded text.
type termFrequencies map[string]termFrequency

func (f termFrequencies) add(found dictionaryTerm, count int) {
	text := found.dictionary.TermText(found.term)

	frequency, ok := f[text]
	if !ok {
		frequency = termFrequency{text: text, surfaceForm: found.dictionary.SurfaceForm(found.term)}
	}

	frequency.count += count
	f[text] = frequency
}

func (f termFrequencies) listMostFrequent(limit int) []termFrequency {
	sorted := slices.SortedFunc(maps.Values(f), func(a, b termFrequency) int {
		return cmp.Or(b.count-a.count, cmp.Compare(a.text, b.text))
	})

	return sorted[:min(len(sorted), limit)]
}
