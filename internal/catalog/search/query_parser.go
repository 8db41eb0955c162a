package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// parsedQuery is the query text as clauses.
type parsedQuery struct {
	positiveClauses, negatedClauses []*clause
	hasNoTokens                     bool // the text is not blank but has no tokens, so nothing matches
}

func parseQuery(text string) (parsedQuery, error) {
	if len(text) > MaxQueryBytes {
		return parsedQuery{}, newInvalidQueryError("the text has %d bytes; the maximum is %d", len(text), MaxQueryBytes)
	}

	var parsed parsedQuery
	tokenCount := 0

	for _, fragment := range splitFragments(text) {
		tokens := tokenize(fragment.text)
		tokenCount += len(tokens)

		switch {
		case len(tokens) == 0:
			continue
		case fragment.negated:
			parsed.negatedClauses = append(parsed.negatedClauses, buildSingleClause(tokens, fragment.quoted))
		case fragment.quoted:
			parsed.positiveClauses = append(parsed.positiveClauses, buildSingleClause(tokens, true))
		default:
			parsed.positiveClauses = append(parsed.positiveClauses, buildClauses(tokens)...)
		}
	}

	if tokenCount > MaxQueryTokens {
		return parsedQuery{}, newInvalidQueryError("the text has %d words; the maximum is %d", tokenCount, MaxQueryTokens)
	}

	parsed.hasNoTokens = tokenCount == 0 && strings.TrimSpace(text) != ""

	if len(parsed.positiveClauses) > 0 {
		parsed.positiveClauses[len(parsed.positiveClauses)-1].isLast = true
	}

	// A query that has only stop words requires all of them.
	if !slices.ContainsFunc(parsed.positiveClauses, func(c *clause) bool { return !c.optional }) {
		for _, c := range parsed.positiveClauses {
			c.optional = false
		}
	}

	return parsed, nil
}

// queryFragment is a phrase, an exclusion, or the plain text between them.
type queryFragment struct {
	text            string
	quoted, negated bool
}

func isQuote(r rune) bool {
	return strings.ContainsRune(`"“”„«»`, r)
}

// splitFragments separates phrases and exclusions from plain text. Both must start at the start of a word, so 48" and
// semi-gloss are plain text.
func splitFragments(text string) []queryFragment {
	var fragments []queryFragment
	plainStart := 0

	for offset := 0; offset < len(text); {
		rest, isNegated := strings.CutPrefix(text[offset:], "-")
		firstRune, runeSize := utf8.DecodeRuneInString(rest)
		fragment := queryFragment{negated: isNegated}

		switch {
		case isQuote(firstRune):
			fragment.text, rest = cutAtFunc(rest[runeSize:], isQuote)
			fragment.quoted = true
		case isNegated && (unicode.IsLetter(firstRune) || unicode.IsDigit(firstRune)):
			fragment.text, rest = cutAtFunc(rest, unicode.IsSpace)
		default:
			_, rest = cutAtFunc(rest, unicode.IsSpace)
			offset = len(text) - len(rest)

			continue
		}

		fragments = append(fragments, queryFragment{text: text[plainStart:offset]}, fragment)
		offset = len(text) - len(rest)
		plainStart = offset
	}

	return append(fragments, queryFragment{text: text[plainStart:]})
}

// cutAtFunc is like strings.Cut, with the first rune that satisfies isSeparator as the separator.
func cutAtFunc(text string, isSeparator func(rune) bool) (before, after string) {
	end := strings.IndexFunc(text, isSeparator)
	if end < 0 {
		return text, ""
	}

	_, runeSize := utf8.DecodeRuneInString(text[end:])

	return text[:end], text[end+runeSize:]
}
