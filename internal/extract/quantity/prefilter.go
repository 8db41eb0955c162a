package quantity

import (
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// The prefilters run on the HTML of every description, and are much faster than parsing it.

// MayStateQuantity reports whether text, which may be HTML, has a number that a unit or a noun for pills follows closely.
func MayStateQuantity(text string) bool {
	const maxWordCount = 4 // as in "120 lemon balm extract capsules"

	var buffer [24]byte
	remainingWords := 0

	for offset := 0; offset < len(text); offset++ {
		switch c := text[offset]; {
		case c == '<':
			tagLength := strings.IndexByte(text[offset:], '>')
			if tagLength < 0 {
				return true // not markup, which the parser can tell
			}

			offset += tagLength
		case textnorm.IsDigit(c):
			remainingWords = maxWordCount
		case remainingWords > 0 && isWordByte(c):
			word := buffer[:0]
			for ; offset < len(text) && isWordByte(text[offset]) && len(word) < len(buffer); offset++ {
				word = append(word, text[offset])
			}

			offset--
			remainingWords--

			if isQuantityWord(word) {
				return true
			}
		}
	}

	return false
}

func isWordByte(c byte) bool {
	return c|0x20-'a' <= 'z'-'a' || c >= utf8.RuneSelf
}

// isQuantityWord reports whether word, which it converts to lower case, is a unit or a countable noun.
// A word with other than ASCII letters may be one.
func isQuantityWord(word []byte) bool {
	for index, c := range word {
		if c >= utf8.RuneSelf {
			return true
		}

		word[index] = c | 0x20
	}

	return IsUnit(string(word)) || loadVocabulary().classes.Classify(string(word)).HasAny(classAnyCountable)
}

// MayStateServings reports whether text, which may be HTML, contains a word for servings.
func MayStateServings(text string) bool {
	return loadVocabulary().servingsStems.occursIn(text)
}
