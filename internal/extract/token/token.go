// Package token splits shop text into folded words, numbers and symbols for the fact parsers.
package token

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// Kind is the lexical category of a token.
type Kind uint8

// The token kinds.
const (
	None   Kind = iota // returned for an index outside a List
	Word               // letters, folded by textnorm
	Number             // digits with their separators, as in 1.000,5
	Symbol             // any other character, including a line break or a tab
)

const (
	softHyphen     = '\u00AD'
	firstGreekRune = '\u0370' // Cyrillic follows Greek
)

// initialFoldedBytes holds the non-ASCII words of most texts.
const initialFoldedBytes = 128

// Token is one word, number or symbol. The compiler keeps a struct of at most four fields in registers.
type Token struct {
	Text string
	Kind Kind
	Typography
	Offset int32 // of its first byte in the text
}

// Typography is what a token's folded text does not show.
type Typography struct {
	IsAdjacent    bool // no white space separates it from the previous token
	IsCapitalized bool // a word that began with one of A to Z, or with a Greek or Cyrillic capital
	IsAccented    bool // a word that folding shortened, as it does "thé"
}

// List is the token sequence of a text.
type List []Token

// At returns the token at index, or a token of kind None if index is out of range.
func (l List) At(index int) Token {
	if uint(index) >= uint(len(l)) {
		return Token{}
	}

	return l[index]
}

// Text returns the text of the token at index, or "" if index is out of range.
func (l List) Text(index int) string {
	return l.At(index).Text
}

// Words returns the texts of all tokens except symbols.
func (l List) Words() []string {
	var words []string
	for _, t := range l {
		if t.Kind != Symbol {
			words = append(words, t.Text)
		}
	}

	return words
}

// JoinAlphanumerics returns the letters and digits of all tokens, without separators.
func (l List) JoinAlphanumerics() string {
	if len(l) == 1 && l[0].Kind == Word {
		return l[0].Text
	}

	joined := make([]byte, 0, 64)
	for _, t := range l {
		switch t.Kind {
		case Word:
			joined = append(joined, t.Text...)
		case Number:
			for offset := range len(t.Text) {
				if isDigitAt(t.Text, offset) {
					joined = append(joined, t.Text[offset])
				}
			}
		case None, Symbol:
		}
	}

	return string(joined)
}

// Append appends the tokens of text to list, so that callers can reuse its memory.
func Append(list List, text string) List {
	// The ASCII words share the memory of lowerText, and all other words that of folded.
	lowerText := textnorm.LowerASCII(text)
	var folded strings.Builder

	isAdjacent := false

	for offset := 0; offset < len(text); {
		if text[offset] == ' ' {
			isAdjacent = false
			offset++

			continue
		}

		t := Token{Text: cutASCIIWord(lowerText[offset:]), Kind: Word}
		t.IsCapitalized = text[offset] != lowerText[offset]
		size := len(t.Text)

		if size == 0 {
			t, size = scanToken(&folded, text[offset:], isAdjacent)
		}

		t.IsAdjacent = isAdjacent
		t.Offset = int32(offset)

		if t.Kind != None {
			list = append(list, t)
		}

		isAdjacent = t.Kind != None && text[offset] != '\n' && text[offset] != '\t'
		offset += size
	}

	return list
}

// cutASCIIWord returns the letters a to z at the start of lowerText, or "" if a non-ASCII rune may continue them.
func cutASCIIWord(lowerText string) string {
	for size, c := range []byte(lowerText) {
		if c-'a' <= 'z'-'a' {
			continue
		}

		if c >= utf8.RuneSelf {
			return ""
		}

		return lowerText[:size]
	}

	return lowerText
}

// scanToken returns the token at the start of text, whose kind is None for white space, and its size in text.
func scanToken(folded *strings.Builder, text string, isAdjacent bool) (t Token, size int) {
	r, size := utf8.DecodeRuneInString(text)

	switch {
	case isDigitAt(text, 0) || r == '.' && !isAdjacent && isDigitAt(text, 1):
		size = scanNumber(text)
		return Token{Text: text[:size], Kind: Number}, size
	case unicode.IsLetter(r):
		t.Kind = Word
		t.Text, size = scanWord(folded, text)
		t.IsCapitalized = isCapital(r)
		t.IsAccented = len(t.Text) < size

		// Cyrillic and Greek keyboards type a multiplication sign with the letter that resembles x.
		if t.Text == "х" || t.Text == "χ" {
			t.Text = "x"
		}

		if r >= firstGreekRune {
			t.Text = replaceLookalikeInitial(t.Text)
		}

		return t, size
	case r != '\n' && r != '\t' && unicode.IsSpace(r):
		return Token{}, size
	}

	return newSymbolToken(r, text[:size]), size
}

// latinByCyrillic has the folded Cyrillic letters whose capitals resemble Latin ones.
var latinByCyrillic = map[rune]string{
	'а': "a", 'в': "b", 'с': "c", 'е': "e", 'н': "h", 'к': "k", 'м': "m", 'о': "o", 'р': "p", 'т': "t", 'х': "x",
}

// replaceLookalikeInitial repairs a Latin word whose first letter was typed on a Cyrillic keyboard.
func replaceLookalikeInitial(word string) string {
	initial, size := utf8.DecodeRuneInString(word)

	rest := word[size:]
	if rest == "" || cutASCIIWord(rest) != rest || latinByCyrillic[initial] == "" {
		return word
	}

	return latinByCyrillic[initial] + rest
}

// newSymbolToken maps typographic variants of a symbol to ASCII. A multiplication sign becomes the word "x".
func newSymbolToken(r rune, text string) Token {
	switch r {
	case '×', '✕', '✖':
		return Token{Text: "x", Kind: Word}
	case '‐', '‑', '‒', '–', '—', '−':
		text = "-"
	case '’', '‘', '´', '`':
		text = "'"
	case '⁄':
		text = "/"
	case '（':
		text = "("
	case '）':
		text = ")"
	case '：':
		text = ":"
	}

	return Token{Text: text, Kind: Symbol}
}

func isDigitAt(text string, offset int) bool {
	return offset < len(text) && textnorm.IsDigit(text[offset])
}

func isCapital(r rune) bool {
	return 'A' <= r && r <= 'Z' || r >= firstGreekRune && unicode.IsUpper(r)
}

// scanWord returns the folded word at the start of text, which it appends to folded, and its size in text.
func scanWord(folded *strings.Builder, text string) (word string, size int) {
	if folded.Cap() == 0 {
		folded.Grow(min(len(text), initialFoldedBytes))
	}

	start := folded.Len()
	size = writeFoldedWord(folded, text)

	return folded.String()[start:], size
}

// writeFoldedWord writes the word at the start of text to folded, and returns its size in text.
// Soft hyphens and nonspacing marks are dropped and do not end the word.
func writeFoldedWord(folded *strings.Builder, text string) int {
	var buffer [16]byte
	for offset, r := range text {
		switch {
		case uint32(r|0x20-'a') <= 'z'-'a':
			folded.WriteByte(byte(r) | 0x20)
		case r < utf8.RuneSelf:
			return offset
		case unicode.IsLetter(r):
			folded.Write(textnorm.AppendRune(buffer[:0], r))
		case r != softHyphen && !unicode.Is(unicode.Mn, r):
			return offset
		}
	}

	return len(text)
}
