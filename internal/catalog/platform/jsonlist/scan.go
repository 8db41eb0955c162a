package jsonlist

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// findValueEnd returns the offset after the value at start, without validating it, or -1 if text ends first.
func findValueEnd(text []byte, start int) int {
	if start >= len(text) {
		return -1
	}

	switch text[start] {
	case '"':
		return findStringEnd(text, start)
	case '{':
		return findContainerEnd(text, start, '}')
	case '[':
		return findContainerEnd(text, start, ']')
	}

	for offset := start; offset < len(text); offset++ {
		if isLiteralTerminator[text[offset]] {
			return offset
		}
	}

	return -1
}

var isLiteralTerminator = [256]bool{',': true, '}': true, ']': true, ' ': true, '\n': true, '\r': true, '\t': true}

func isNumberStart(char byte) bool { return char == '-' || char >= '0' && char <= '9' }

// findContainerEnd returns the offset after the object or array at start, or -1. It searches only for brackets of the
// container's own type, and scans strings only if such a bracket may be inside one.
func findContainerEnd(text []byte, start int, closer byte) int {
	opener := text[start]
	offset := start + 1 // never inside a string
	nextCloser := start

	for depth := 1; depth > 0; {
		if nextCloser < offset {
			nextCloser = indexByteFrom(text, offset, closer)
			if nextCloser < 0 {
				return -1
			}
		}

		nextBracket := nextCloser
		depthChange := -1

		nextOpener := indexByteFrom(text[:nextCloser], offset, opener)
		if nextOpener >= 0 {
			nextBracket = nextOpener
			depthChange = 1
		}

		if !isBeforeOpeningQuote(text[nextBracket:]) {
			offset = skipStrings(text, offset, nextBracket)
			if offset < 0 {
				return -1
			}

			if offset > nextBracket {
				continue // the bracket was inside a string
			}
		}

		offset = nextBracket + 1
		depth += depthChange
	}

	return offset
}

// isBeforeOpeningQuote reports whether a string opens within a few bytes, which proves that text does not start inside
// a string. An unescaped quote before a letter is an opening quote, because JSON allows no letter after a closing quote.
func isBeforeOpeningQuote(text []byte) bool {
	const lookaheadBytes = 10

	for offset := 1; offset < min(lookaheadBytes, len(text)-1) && text[offset] != '\\'; offset++ {
		if text[offset] == '"' {
			return text[offset+1] >= 'a' && text[offset+1] <= 'z'
		}
	}

	return false
}

// skipStrings advances from offset, which is outside any string, to target. If target is inside a string,
// it returns the offset after that string, or -1 if the string is unterminated.
func skipStrings(text []byte, offset, target int) int {
	for offset >= 0 && offset < target {
		quoteOffset := indexByteFrom(text[:target], offset, '"')
		if quoteOffset < 0 {
			return target
		}

		offset = findStringEnd(text, quoteOffset)
	}

	return offset
}

// findStringEnd returns the offset after the string at start, or -1 if it is unterminated.
func findStringEnd(text []byte, start int) int {
	for offset := findQuoteOrBackslash(text, start+1); offset < len(text); offset = findQuoteOrBackslash(text, offset+2) {
		if text[offset] == '"' {
			return offset + 1
		}
	}

	return -1
}

// findQuoteOrBackslash returns the offset of the next quote or backslash, or an offset at or past the end of text.
// The match is usually too close for bytes.IndexByte to be faster, so it tests eight bytes at once in a uint64:
// XOR turns each matching byte into zero, and subtracting 1 from a zero byte sets its high bit.
func findQuoteOrBackslash(text []byte, offset int) int {
	const (
		lowBits     = 0x0101010101010101
		highBits    = 0x80 * lowBits
		quotes      = '"' * lowBits
		backslashes = '\\' * lowBits
	)

	for ; offset <= len(text)-8; offset += 8 {
		word := binary.LittleEndian.Uint64(text[offset : offset+8 : offset+8])

		matches := (((word ^ quotes) - lowBits) | ((word ^ backslashes) - lowBits)) &^ word & highBits
		if matches != 0 {
			return offset + bits.TrailingZeros64(matches)/8
		}
	}

	for offset < len(text) && text[offset] != '"' && text[offset] != '\\' {
		offset++
	}

	return offset
}

func indexByteFrom(text []byte, offset int, char byte) int {
	distance := bytes.IndexByte(text[offset:], char)
	if distance < 0 {
		return -1
	}

	return offset + distance
}

var isSpace = [256]bool{' ': true, '\n': true, '\r': true, '\t': true}

func skipSpace(text []byte, offset int) int {
	for offset < len(text) && isSpace[text[offset]] {
		offset++
	}

	return offset
}

// skipDelimiter reports whether delimiter is the next token at offset, and returns the offset of the token after it.
// Otherwise it returns the offset of the next token.
func skipDelimiter(text []byte, offset int, delimiter byte) (int, bool) {
	offset = skipSpace(text, offset)
	if offset < len(text) && text[offset] == delimiter {
		return skipSpace(text, offset+1), true
	}

	return offset, false
}
