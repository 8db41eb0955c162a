package phrase

import (
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// The symbols of the trie's alphabet. Each rune maps to exactly one symbol.
const (
	symbolSeparator   = iota // white space or punctuation
	symbolOtherLetter        // a letter that does not fold to one of a to z, α to ω, or а to я
	symbolLetterA
	symbolGreekAlpha = symbolLetterA + 26
	symbolCyrillicA  = symbolGreekAlpha + 'ω' - 'α' + 1
	symbolDigit0     = symbolCyrillicA + 'я' - 'а' + 1
	alphabetSize     = symbolDigit0 + 10
)

// tableRuneCount covers the Unicode blocks from Basic Latin to Cyrillic.
const tableRuneCount = 0x500

var symbolByRune = buildSymbolTable()

// decodeSymbol returns the symbol of the rune at offset, and the size of the rune in bytes.
func decodeSymbol(text string, offset int) (symbol uint8, size int) {
	if text[offset] < utf8.RuneSelf {
		return symbolByRune[text[offset]], 1
	}

	r, size := utf8.DecodeRuneInString(text[offset:])

	return lookupSymbol(r), size
}

func lookupSymbol(r rune) uint8 {
	switch {
	case r < tableRuneCount:
		return symbolByRune[r]
	case unicode.IsLetter(r):
		return symbolOtherLetter
	default:
		return symbolSeparator
	}
}

func buildSymbolTable() [tableRuneCount]uint8 {
	var table [tableRuneCount]uint8
	for r := range rune(tableRuneCount) {
		table[r] = computeSymbol(r)
	}

	return table
}

func computeSymbol(r rune) uint8 {
	var buffer [utf8.UTFMax]byte
	folded := textnorm.AppendRune(buffer[:0], r)
	baseRune, _ := utf8.DecodeRune(folded)

	switch {
	case '0' <= r && r <= '9':
		return uint8(symbolDigit0 + r - '0')
	case !unicode.IsLetter(r), r == 'º', r == 'ª': // the ordinal indicators end an abbreviation, as in "nº"
		return symbolSeparator
	case baseRune == 'ħ':
		return symbolLetterA + 'h' - 'a'
	case 'a' <= baseRune && baseRune <= 'z': // a rune has one symbol, so ß matches a single s, and æ an a
		return symbolLetterA + folded[0] - 'a'
	case 'α' <= baseRune && baseRune <= 'ω':
		return uint8(symbolGreekAlpha + baseRune - 'α')
	case 'а' <= baseRune && baseRune <= 'я':
		return uint8(symbolCyrillicA + baseRune - 'а')
	default:
		return symbolOtherLetter
	}
}
