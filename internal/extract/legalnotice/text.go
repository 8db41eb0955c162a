package legalnotice

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/model"
)

// compileLazily compiles expression on first use. Compiling all of this package's patterns at init would delay every command.
func compileLazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// takePrefix and takeSuffix bound the text that is searched around a match, so that run time stays linear on very long lines.
func takePrefix(text string, maxBytes int) string { return model.TruncateBytes(text, maxBytes) }

func takeSuffix(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-maxBytes):], "")
}

// countRunes measures text so that a limit means the same in Latin, Greek and Cyrillic.
func countRunes(text string) int { return utf8.RuneCountInString(text) }

func extractDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}

		return r
	}, text)
}

func isCapitalized(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// maxLabelBytes is the size of the prefix of a text that is searched for a leading label.
const maxLabelBytes = 80

// hasLeadingPhrase reports whether text starts with a phrase of set.
func hasLeadingPhrase[Label comparable](set phraseSet[Label], text string) bool {
	match, ok := set.FindFirst(takePrefix(text, maxLabelBytes))
	return ok && match.Start == 0
}

// hasTrailingPhrase reports whether text ends with a phrase of set, apart from the punctuation of a label.
func hasTrailingPhrase[Label comparable](set phraseSet[Label], text string) bool {
	match, ok := set.findLast(text)
	return ok && strings.Trim(text[match.End:], " .:") == ""
}

// isOnlyPhrase reports whether text consists of a phrase of set and at most three other bytes.
func isOnlyPhrase[Label comparable](set phraseSet[Label], text string) bool {
	match, ok := set.FindFirst(text)
	return ok && len(text)-(match.End-match.Start) < 4
}
