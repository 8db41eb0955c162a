package search

import (
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

const (
	// The minimum length of each part of a decompounded word that is not indexed, and of one that is.
	minUnknownWordPartBytes = 2
	minIndexedWordPartBytes = 3
	// minSecondaryPartBytes is the minimum length of each part for a match outside the primary fields.
	minSecondaryPartBytes = 4
	// minLinkedPartBytes is the minimum length of a first part including its linking letter.
	minLinkedPartBytes = 4

	maxDecompoundedWordBytes = 2 * analysis.MaxFuzzyTermLength
)

// addConcatenation lets "fire pit" match "firepit", which then satisfies both clauses.
func (e *queryExecution) addConcatenation(first, second *clause) {
	if first.kind != wordClause || second.kind != wordClause && second.kind != modelNumberClause {
		return
	}

	joined := first.tokens[0] + strings.Join(second.tokens, "")
	e.addWord(first, joined, analysis.RelationPlural, respacedExpansion)
	e.addWord(second, joined, analysis.RelationPlural, respacedExpansion)
}

// addDecompoundedPhrases lets "firepit" match "fire pit". For a word that is indexed, only the primary fields count,
// because a description may contain "car pet" by chance.
func (e *queryExecution) addDecompoundedPhrases(c *clause, word string) {
	if len(word) > maxDecompoundedWordBytes {
		return
	}

	isIndexed := c.hasPostings()

	minPartBytes := minUnknownWordPartBytes
	if isIndexed {
		minPartBytes = minIndexedWordPartBytes
	}

	for offset := minPartBytes; offset <= len(word)-minPartBytes; offset++ {
		if !utf8.RuneStart(word[offset]) {
			continue
		}

		primaryOnly := isIndexed || min(offset, len(word)-offset) < minSecondaryPartBytes
		e.addPhrase(c, []string{word[:offset], word[offset:]}, analysis.RelationPlural, respacedExpansion, primaryOnly)

		// German compounds can have a linking letter, as in Arbeit-s-hose.
		hasLinkingLetter := word[offset-1] == 's' || word[offset-1] == 'n'
		if hasLinkingLetter && !isIndexed && offset >= minLinkedPartBytes {
			e.addPhrase(c, []string{word[:offset-1], word[offset:]}, analysis.RelationPlural, respacedExpansion, false)
		}
	}
}

// addCompoundHeadMatches lets "bohne" match "Kaffeebohnen" and "case" match "bookcases".
func (e *queryExecution) addCompoundHeadMatches(c *clause, word string) {
	if len(word) < segment.MinSuffixBytes || analysis.IsDerivationalSuffix(word) {
		return
	}

	indexedWordCache := map[string]bool{}
	for _, head := range analysis.ListCompoundHeads(word) {
		e.addCompounds(c, head, indexedWordCache)
	}
}

// addCompounds adds the terms that end with head and are probably compounds.
func (e *queryExecution) addCompounds(c *clause, head analysis.CompoundHead, indexedWordCache map[string]bool) {
	for _, dictionary := range e.Dictionaries {
		dictionary.ForEachSuffixTerm(head.Text, func(term segment.TermOrdinal, modifier []byte, isGerman bool) {
			condition := segment.TermCondition{InPrimaryField: true}

			isCompound := !head.GermanOnly && (analysis.IsLikelyCompound(modifier, head.Text) || e.isIndexedWord(modifier, indexedWordCache))
			if !isCompound {
				condition.Languages = analysis.German
			}

			if isCompound || isGerman {
				e.addTerm(c, dictionary, term, compoundHeadExpansion, condition)
			}
		})
	}
}

func (e *queryExecution) isIndexedWord(word []byte, cache map[string]bool) bool {
	if isIndexed, ok := cache[string(word)]; ok {
		return isIndexed
	}

	forms := []baseForm{{key: segment.NewTermKey(string(word))}}
	isIndexed := e.hasTermInAnySegment(forms, analysis.RelationExact)
	cache[string(word)] = isIndexed

	return isIndexed
}
