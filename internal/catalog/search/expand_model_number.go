package search

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// maxModelNumberSplits is the number of letter-digit boundaries at which a model number is split.
const maxModelNumberSplits = 6

func (e *queryExecution) expandModelNumber(c *clause) {
	e.addModelNumber(c, c.tokens, exactExpansion)

	for _, tokens := range listSpacingVariants(c.tokens) {
		e.addModelNumber(c, tokens, respacedExpansion)
	}
}

// addModelNumber adds tokens as a phrase. Short tokens occur in most descriptions, where checking their order would
// be slow, so outside the primary fields a pair of them must match an indexed bigram.
func (e *queryExecution) addModelNumber(c *clause, tokens []string, kind expansion) {
	isBigram := len(tokens) == 2 &&
		max(len(tokens[0]), len(tokens[1])) <= analysis.MaxShortTokenBytes &&
		(isNumber(tokens[0]) || isNumber(tokens[1]))

	if isBigram {
		bigramTerm := analysis.AppendBigramTerm(nil, tokens[0], tokens[1])
		e.addWord(c, string(bigramTerm), analysis.RelationExact, kind)
	}

	e.addPhrase(c, tokens, analysis.RelationPlural, kind, isBigram)
}

func isNumber(token string) bool {
	return strings.Trim(token, "0123456789./-") == ""
}

// isLetterByte reports whether a byte of a lowercase token belongs to a letter, and not to a number.
func isLetterByte(char byte) bool { return char >= 'a' }

// listSpacingVariants returns the other tokenizations of a model number: split at one letter-digit boundary, joined,
// and split at all boundaries.
func listSpacingVariants(tokens []string) [][]string {
	joined := strings.Join(tokens, "")
	if !slices.ContainsFunc([]byte(joined), isLetterByte) {
		return nil // 2-4 is not 24
	}

	var (
		variants   [][]string
		fullySplit []string
		partStart  int
	)

	for offset := 1; offset < len(joined) && len(fullySplit) < maxModelNumberSplits; offset++ {
		if isLetterByte(joined[offset-1]) != isLetterByte(joined[offset]) {
			variants = append(variants, []string{joined[:offset], joined[offset:]})
			fullySplit = append(fullySplit, joined[partStart:offset])
			partStart = offset
		}
	}

	variants = append(variants, []string{joined})

	if len(fullySplit) > 1 {
		fullySplit = append(fullySplit, joined[partStart:])
		variants = append(variants, fullySplit)
	}

	return slices.DeleteFunc(variants, func(variant []string) bool { return slices.Equal(variant, tokens) })
}
