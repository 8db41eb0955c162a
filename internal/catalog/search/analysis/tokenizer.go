// Package analysis turns product text and queries into search terms: it tokenizes, folds and stems them.
// Index files depend on its output, so a change here requires a new segment.FormatVersion.
package analysis

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// TokenKind is the lexical category of a token. It determines which query expansions apply.
type TokenKind uint8

// The token kinds.
const (
	KindWord         TokenKind = iota // letters only; subject to stemming, prefix and fuzzy matching
	KindAlphanumeric                  // letters and digits, such as a model number
	KindNumber                        // 12, 1.5, 3/4 or 1-1/2
	KindIdeograph                     // one character of a script that is written without spaces
)

// MaxTokenBytes is the length at which a token is truncated. No word is longer, but pasted data can be.
const MaxTokenBytes = 96

// dimensionTokenRange is the number of tokens after a number in which an x separates dimensions, as in "4 ft x8".
// Elsewhere, "x8" is a model number.
const dimensionTokenRange = 2

// Token is one token of a text.
type Token struct {
	Text       []byte // lower case, with diacritics; valid until the next call of Next or Reset
	Kind       TokenKind
	Start, End int // byte offsets in the text
}

// Tokenizer iterates over the tokens of a text. When it is reused, it does not allocate for ASCII input.
type Tokenizer struct {
	Token
	input             string
	tokensSinceNumber int
}

// Reset starts tokenizing text.
func (t *Tokenizer) Reset(text string) {
	t.Text = slices.Grow(t.Text[:0], 32)
	t.input = text
	t.Kind = KindWord
	t.End = 0
	t.tokensSinceNumber = dimensionTokenRange
}

// Next advances to the next token and reports whether there is one.
func (t *Tokenizer) Next() bool {
	if t.scanASCIIWord() {
		return true
	}

	t.Text = t.Text[:0]

	if t.Kind == KindNumber && t.scanLengthUnitSymbol() {
		t.tokensSinceNumber++
		return true
	}

	for offset := t.End; offset < len(t.input); {
		r, size := decodeRune(t.input, offset)
		class := classifyRune(r)

		switch {
		case class == classLetter:
			t.scanWord(offset)
		case class == classDigit, r == '.' && t.isLeadingDecimalPoint(offset):
			t.scanNumber(offset)
		case class == classIdeograph:
			t.scanIdeograph(offset, r, size)
		default:
			offset += size
			continue
		}

		t.tokensSinceNumber++
		if t.Kind == KindNumber {
			t.tokensSinceNumber = 0
		}

		return true
	}

	t.End = len(t.input)

	return false
}

// scanASCIIWord is the fast path for most tokens: one space, then ASCII letters up to a space or simple punctuation.
// It reports whether it scanned a token.
func (t *Tokenizer) scanASCIIWord() bool {
	rest := t.input[t.End:]
	if len(rest) == 0 || rest[0] != ' ' {
		return false
	}

	rest = rest[1:]
	buffer := t.Text[:cap(t.Text)]

	for length := range min(len(rest), len(buffer), MaxTokenBytes) {
		buffer[length] = asciiLetters[rest[length]]
		if buffer[length] != 0 {
			continue
		}

		// A digit, an apostrophe or a non-ASCII rune may continue the word.
		if length == 0 || rest[length] >= '0' || rest[length] == '\'' {
			return false
		}

		t.Text = t.Text[:length]
		t.Kind = KindWord
		t.Start = t.End + 1
		t.End = t.Start + length
		t.tokensSinceNumber++

		return true
	}

	return false
}

var lengthUnitSymbols = [...]struct{ symbol, unit string }{
	{`"`, "in"}, {"''", "in"}, {"”", "in"}, {"″", "in"}, {"'", "ft"}, {"’", "ft"}, {"′", "ft"},
}

// scanLengthUnitSymbol scans the symbol in 48" or 6' as the name of its unit, and reports whether there is one.
func (t *Tokenizer) scanLengthUnitSymbol() bool {
	if t.End == len(t.input) || t.input[t.End] == ' ' {
		return false
	}

	for _, entry := range lengthUnitSymbols {
		rest, hasSymbol := strings.CutPrefix(t.input[t.End:], entry.symbol)
		if !hasSymbol {
			continue
		}

		// An apostrophe before a letter starts a suffix, as in "the 80's" or "6'lı".
		next, _ := decodeRune(rest, 0)
		if entry.unit == "ft" && classifyRune(next) == classLetter && next|0x20 != 'x' {
			return false
		}

		t.Token = Token{Text: append(t.Text, entry.unit...), Kind: KindWord, Start: t.End, End: t.End + len(entry.symbol)}

		return true
	}

	return false
}

func (t *Tokenizer) scanWord(start int) {
	text := t.Text
	offset := start

	for ; offset < len(t.input) && asciiLetters[t.input[offset]] != 0; offset++ {
		text = append(text, asciiLetters[t.input[offset]])
	}

	t.Text = text
	t.Kind = KindWord
	t.Start = start
	t.End = offset

	if offset < len(t.input) && t.input[offset] != ' ' {
		t.scanRestOfWord()
	}

	for len(t.Text) > MaxTokenBytes {
		_, size := utf8.DecodeLastRune(t.Text)
		t.Text = t.Text[:len(t.Text)-size]
	}
}

// scanRestOfWord is the slow path of scanWord, for digits, non-ASCII letters, soft hyphens and possessives.
func (t *Tokenizer) scanRestOfWord() {
	needsNormalization := false

	for t.End < len(t.input) {
		r, size := decodeRune(t.input, t.End)
		class := classifyRune(r)

		if class == classDigit {
			if t.Kind == KindWord && t.tokensSinceNumber < dimensionTokenRange && isDimensionSeparator(t.Text) {
				t.unreadMultiplicationSign()
				return
			}

			t.Kind = KindAlphanumeric
		}

		if class == classLetter || class == classDigit || class == classCombiningMark {
			t.Text = utf8.AppendRune(t.Text, unicode.ToLower(r))
			needsNormalization = needsNormalization || r >= firstCombiningMark
		} else if r != softHyphen && !t.isPossessiveApostrophe(r, t.End+size) {
			break
		}

		t.End += size
	}

	// Tokens keep their diacritics, so equivalent encodings of them must become equal here.
	if needsNormalization {
		normalized := bytes.ToLower(norm.NFKC.Bytes(t.Text))
		t.Text = append(t.Text[:0], normalized...)
	}
}

// unreadMultiplicationSign removes the x of "2ftx4" from the current token, so that it becomes the next one.
func (t *Tokenizer) unreadMultiplicationSign() {
	if len(t.Text) > 1 && t.input[t.End-1]|0x20 == 'x' {
		t.Text = t.Text[:len(t.Text)-1]
		t.End--
	}
}

// isDimensionSeparator reports whether letters is "x", or a unit followed by "x".
func isDimensionSeparator(letters []byte) bool {
	unit, ok := bytes.CutSuffix(letters, []byte("x"))
	return ok && (len(unit) == 0 || IsUnit(unit))
}

// isPossessiveApostrophe reports whether r, which ends at the offset end, is an apostrophe before a word-final s.
func (t *Tokenizer) isPossessiveApostrophe(r rune, end int) bool {
	if r != '\'' && r != '’' {
		return false
	}

	suffix, size := decodeRune(t.input, end)
	next, _ := decodeRune(t.input, end+size)

	return suffix|0x20 == 's' && classifyRune(next) == classSeparator
}

// scanIdeograph scans one ideograph or kana. It maps katakana to hiragana, because the same word is written in either.
func (t *Tokenizer) scanIdeograph(start int, r rune, size int) {
	end := start + size

	next, nextSize := decodeRune(t.input, end)
	hasVoicingMark := isVoicingMark(next)

	if hasVoicingMark {
		end += nextSize
	}

	if r >= firstCJKCompatibilityRune || hasVoicingMark {
		normalized := norm.NFKC.String(t.input[start:end])
		r, _ = utf8.DecodeRuneInString(normalized)
	}

	if r >= 'ァ' && r <= 'ヶ' {
		r -= 'ァ' - 'ぁ'
	}

	t.Token = Token{Text: utf8.AppendRune(t.Text, r), Kind: KindIdeograph, Start: start, End: end}
}
