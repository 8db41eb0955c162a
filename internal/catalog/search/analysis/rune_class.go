package analysis

import (
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const (
	softHyphen = '\u00AD'

	firstCombiningMark        = 0x0300
	firstCJKRune              = 0x2E80
	firstCJKCompatibilityRune = 0xF900
)

type runeClass uint8

const (
	classSeparator runeClass = iota
	classLetter
	classDigit
	classCombiningMark
	classIdeograph
)

// asciiLetters maps each ASCII letter to its lower case, and every other byte to 0.
var asciiLetters = buildASCIILetterTable()

func buildASCIILetterTable() [256]byte {
	var table [256]byte
	for c := byte('a'); c <= 'z'; c++ {
		table[c] = c
		table[c-'a'+'A'] = c
	}

	return table
}

// decodeRune returns the rune at offset, with full-width forms mapped to ASCII.
// At the end of text it returns a space of size 0.
func decodeRune(text string, offset int) (r rune, size int) {
	if offset >= len(text) {
		return ' ', 0
	}

	if text[offset] < utf8.RuneSelf {
		return rune(text[offset]), 1
	}

	return decodeNonASCIIRune(text, offset)
}

func decodeNonASCIIRune(text string, offset int) (r rune, size int) {
	r, size = utf8.DecodeRuneInString(text[offset:])
	return textnorm.FoldWidth(r), size
}

func classifyRune(r rune) runeClass {
	switch {
	case r >= utf8.RuneSelf:
		return classifyNonASCIIRune(r)
	case asciiLetters[r] != 0:
		return classLetter
	case r >= '0' && r <= '9':
		return classDigit
	default:
		return classSeparator
	}
}

func classifyNonASCIIRune(r rune) runeClass {
	switch {
	case r >= firstCJKRune && (r == 'ー' || r == 'ｰ' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)):
		return classIdeograph
	case unicode.IsLetter(r) && r != 'º' && !isVoicingMark(r):
		return classLetter
	case unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
		return classCombiningMark
	default:
		return classSeparator
	}
}

// isVoicingMark reports whether r is a combining or half-width dakuten or handakuten.
func isVoicingMark(r rune) bool {
	return r == 0x3099 || r == 0x309A || r == 0xFF9E || r == 0xFF9F
}
