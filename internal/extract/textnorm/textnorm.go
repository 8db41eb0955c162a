// Package textnorm folds text, so that spellings of a word that differ only in case, diacritics or Unicode
// compatibility forms compare equal.
//
// Folding maps each rune on its own:
//
//   - Runes become lower case.
//   - Diacritics are removed, whether precomposed (é) or combining (U+0300 to U+036F). Other marks are kept,
//     because in scripts such as Japanese and Devanagari they distinguish letters.
//   - Letters without a decomposition are replaced by their usual spelling: ß by ss, ı by i, ø by o.
//   - Compatibility forms of letters (ﬁ, ℓ) and full-width ASCII are replaced by the plain form.
//     Symbols such as ™, ² and ½ are kept, so that they do not join the adjacent word or number.
//
// Stored facts, match blocking keys and search index terms depend on the result.
// CONTRIBUTING.md lists the revisions to raise after a change.
package textnorm

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold returns the folded form of text. It does not allocate if text is lower-case ASCII.
func Fold(text string) string {
	if isLowerASCII(text) {
		return text
	}

	var buffer [64]byte

	return string(Append(buffer[:0], text))
}

// Append appends the folded form of text to dst. It allocates only to grow dst.
// Each byte of invalid UTF-8 becomes U+FFFD.
func Append(dst []byte, text string) []byte {
	for _, r := range text {
		if r < utf8.RuneSelf {
			dst = append(dst, lowerASCII[r])
		} else {
			dst = AppendRune(dst, r)
		}
	}

	return dst
}

// AppendRune appends the folded form of r to dst. It allocates only to grow dst.
// The folded form of a letter is never empty; that of a combining diacritic is.
func AppendRune(dst []byte, r rune) []byte {
	if uint32(r) < uint32(len(foldedByRune)) {
		return append(dst, foldedByRune[r]...)
	}

	return appendFoldedRune(dst, r)
}

// foldedByRune holds the folded runes up to the end of the Cyrillic blocks, since decomposing one takes several lookups.
var foldedByRune = buildFoldedRunes()

func buildFoldedRunes() (table [0x530]string) {
	for r := range rune(len(table)) {
		table[r] = string(appendFoldedRune(nil, r))
	}

	return table
}

func appendFoldedRune(dst []byte, r rune) []byte {
	r = FoldWidth(r)

	switch {
	case uint32(r) < utf8.RuneSelf:
		return append(dst, lowerASCII[r])
	case isDiacritic(r):
		return dst
	}

	decomposition := decomposeLetter(r)
	if len(decomposition) == 0 {
		return appendBaseRune(dst, r)
	}

	for len(decomposition) > 0 {
		component, size := utf8.DecodeRune(decomposition)
		decomposition = decomposition[size:]

		if !isDiacritic(component) {
			dst = appendBaseRune(dst, component)
		}
	}

	return dst
}

// FoldWidth maps a full-width form (U+FF01 to U+FF5E) to its ASCII character. It returns any other rune unchanged.
func FoldWidth(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - ('！' - '!')
	}

	return r
}

// IsASCII reports whether text contains only ASCII characters.
func IsASCII[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}

	return true
}

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool {
	return c-'0' <= 9
}

// HasDigit reports whether text contains an ASCII digit.
func HasDigit(text string) bool {
	for offset := range len(text) {
		if IsDigit(text[offset]) {
			return true
		}
	}

	return false
}

// LowerASCII converts only the letters A to Z to lower case, so that each byte keeps its offset.
func LowerASCII(text string) string {
	start := 0
	for start < len(text) && lowerASCII[text[start]] == text[start] {
		start++
	}

	if start == len(text) {
		return text
	}

	var lower strings.Builder
	lower.Grow(len(text))
	lower.WriteString(text[:start])

	var buffer [128]byte
	for start < len(text) {
		chunk := buffer[:copy(buffer[:], text[start:])]
		for i, c := range chunk {
			chunk[i] = lowerASCII[c]
		}

		lower.Write(chunk)
		start += len(chunk)
	}

	return lower.String()
}

// lowerASCII maps each byte to itself, except the letters A to Z.
var lowerASCII = buildLowerASCIITable()

func buildLowerASCIITable() [256]byte {
	var table [256]byte
	for c := range table {
		table[c] = byte(c)
	}

	for c := byte('A'); c <= 'Z'; c++ {
		table[c] = c - 'A' + 'a'
	}

	return table
}

func isLowerASCII(text string) bool {
	for _, c := range []byte(text) {
		if c >= utf8.RuneSelf || lowerASCII[c] != c {
			return false
		}
	}

	return true
}

// isDiacritic reports whether r is in the Unicode block Combining Diacritical Marks.
func isDiacritic(r rune) bool {
	return 0x0300 <= r && r <= 0x036F
}

// decomposeLetter returns the NFKD decomposition of r if r is a letter that consists only of letters and diacritics.
// Otherwise it returns nil.
func decomposeLetter(r rune) []byte {
	// The ordinal indicators decompose to o and a, but shops use them like symbols, as in "20ºC".
	if r == 'º' || r == 'ª' || !unicode.IsLetter(r) {
		return nil
	}

	var encoded [utf8.UTFMax]byte
	size := utf8.EncodeRune(encoded[:], r)

	decomposition := norm.NFKD.Properties(encoded[:size]).Decomposition()
	if bytes.ContainsFunc(decomposition, isNeitherLetterNorDiacritic) {
		return nil
	}

	return decomposition
}

func isNeitherLetterNorDiacritic(r rune) bool {
	return !isDiacritic(r) && !unicode.IsLetter(r)
}

// appendBaseRune appends r in lower case, and replaces the letters that have no Unicode decomposition.
func appendBaseRune(dst []byte, r rune) []byte {
	r = unicode.ToLower(r)

	switch r {
	case 'ß':
		return append(dst, "ss"...)
	case 'æ':
		return append(dst, "ae"...)
	case 'œ':
		return append(dst, "oe"...)
	case 'þ':
		return append(dst, "th"...)
	case 'đ', 'ð':
		return append(dst, 'd')
	case 'ı':
		return append(dst, 'i')
	case 'ł':
		return append(dst, 'l')
	case 'ø':
		return append(dst, 'o')
	case 'ς':
		return append(dst, "σ"...)
	}

	return utf8.AppendRune(dst, r)
}
