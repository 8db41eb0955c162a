package search

import (
	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

type clauseKind uint8

const (
	wordClause        clauseKind = iota // one word, with all expansions
	modelNumberClause                   // a number or model number, in any spacing
	measureClause                       // a number and a unit, in any equivalent unit
	phraseClause                        // tokens in this order
)

// clause is one condition of a query.
type clause struct {
	kind           clauseKind
	tokens         []string
	optional       bool // a stop word, which only contributes to the score
	quoted         bool // required even in a partial match
	isUnitOptional bool // a measure whose unit may be a stop word, as in "size 10 in black"
	isLast         bool // may be incomplete, because the user is still typing

	postingsBySegment [][]expandedPostings
	idf               float32
}

type queryToken struct {
	text          string
	kind          analysis.TokenKind
	joinsPrevious bool // no space separates it from the previous token
	isStopWord    bool
}

func tokenize(text string) []queryToken {
	var (
		tokens      []queryToken
		tokenizer   analysis.Tokenizer
		previousEnd int
	)

	tokenizer.Reset(text)

	for tokenizer.Next() {
		separator := text[previousEnd:tokenizer.Start]
		tokens = append(tokens, queryToken{
			text:          string(tokenizer.Text),
			kind:          tokenizer.Kind,
			joinsPrevious: len(tokens) > 0 && analysis.IsJoiningSeparator(separator),
			isStopWord:    analysis.IsStopWord(string(tokenizer.Text)),
		})

		if len(tokens) > 1 {
			reviseStopWords(&tokens[len(tokens)-2], separator, &tokens[len(tokens)-1])
		}

		previousEnd = tokenizer.End
	}

	return tokens
}

// reviseStopWords applies the rules that depend on two consecutive tokens.
func reviseStopWords(first *queryToken, separator string, second *queryToken) {
	switch {
	case separator == "'" || separator == "’":
		first.isStopWord = first.isStopWord || analysis.IsElidedStopWord(first.text)
	case (first.isStopWord || second.isStopWord) && analysis.IsStopWordException(first.text+" "+second.text):
		first.isStopWord = false
		second.isStopWord = false
	}
}

func newClause(kind clauseKind, tokens []queryToken) *clause {
	texts := make([]string, len(tokens))
	for i, token := range tokens {
		texts[i] = token.text
	}

	return &clause{kind: kind, tokens: texts}
}

// buildSingleClause returns one clause for all of tokens.
func buildSingleClause(tokens []queryToken, quoted bool) *clause {
	if !quoted {
		clauses := buildClauses(tokens)
		if len(clauses) == 1 {
			return clauses[0]
		}
	}

	phrase := newClause(phraseClause, tokens)
	phrase.quoted = quoted

	return phrase
}

func buildClauses(tokens []queryToken) []*clause {
	var clauses []*clause

	for len(tokens) > 0 {
		c, consumedCount := buildLeadingClause(tokens, len(clauses) == 0)
		clauses = append(clauses, c)
		tokens = tokens[consumedCount:]
	}

	return clauses
}

// buildLeadingClause returns the clause at the start of tokens, and the number of tokens that it consumes.
func buildLeadingClause(tokens []queryToken, isFirst bool) (*clause, int) {
	modelNumberLength := countModelNumberTokens(tokens)

	switch {
	case tokens[0].kind == analysis.KindIdeograph:
		return buildIdeographClause(tokens)
	case modelNumberLength > 1:
		return newClause(modelNumberClause, tokens[:modelNumberLength]), modelNumberLength
	case hasMeasurePrefix(tokens):
		return buildMeasureClause(tokens)
	case tokens[0].kind == analysis.KindWord:
		word := newClause(wordClause, tokens[:1])
		word.optional = tokens[0].isStopWord || !isFirst && hasMultiplierPrefix(tokens)

		return word, 1
	default:
		return newClause(modelNumberClause, tokens[:1]), 1
	}
}

// buildIdeographClause returns a bigram. Word boundaries are unknown, so consecutive bigrams overlap.
func buildIdeographClause(tokens []queryToken) (*clause, int) {
	if !isIdeographContinuation(tokens[1:]) {
		return newClause(phraseClause, tokens[:1]), 1
	}

	bigram := newClause(phraseClause, tokens[:2])
	if isIdeographContinuation(tokens[2:]) {
		return bigram, 1
	}

	return bigram, 2
}

func buildMeasureClause(tokens []queryToken) (*clause, int) {
	measure := newClause(measureClause, tokens[:2])
	unit := tokens[1]

	rest := tokens[2:]
	if len(rest) == 0 {
		return measure, 2
	}

	precedesWord := rest[0].kind == analysis.KindWord && !hasMultiplierPrefix(rest)
	measure.isUnitOptional = unit.isStopWord && !unit.joinsPrevious && precedesWord

	if unit.text == "fl" && rest[0].text == "oz" {
		return measure, 3
	}

	return measure, 2
}

func isIdeographContinuation(tokens []queryToken) bool {
	return len(tokens) > 0 && tokens[0].kind == analysis.KindIdeograph && tokens[0].joinsPrevious
}

func hasMeasurePrefix(tokens []queryToken) bool {
	return len(tokens) > 1 && tokens[0].kind == analysis.KindNumber && analysis.IsUnit([]byte(tokens[1].text))
}

func hasMultiplierPrefix(tokens []queryToken) bool {
	return len(tokens) > 1 && (tokens[0].text == "x" || tokens[0].text == "by") && tokens[1].kind == analysis.KindNumber
}

// countModelNumberTokens counts the tokens of a leading model number such as WH-1000XM4. Neither 4x8 nor 3-way is one.
func countModelNumberTokens(tokens []queryToken) int {
	const maxCountPrefixBytes = 2

	tokenCount := 0
	hasDigits := false

	for tokenCount < len(tokens) && (tokenCount == 0 || tokens[tokenCount].joinsPrevious) {
		rest := tokens[tokenCount:]
		if rest[0].kind == analysis.KindIdeograph || hasMeasurePrefix(rest) || hasMultiplierPrefix(rest) {
			break
		}

		hasDigits = hasDigits || rest[0].kind != analysis.KindWord
		tokenCount++
	}

	isCountedWord := tokenCount == 2 && len(tokens[0].text) <= maxCountPrefixBytes &&
		tokens[1].kind == analysis.KindWord && len(tokens[1].text) > maxCountPrefixBytes
	if !hasDigits || isCountedWord {
		return 0
	}

	return tokenCount
}
