package jsonlist

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	arenaBlockBytes     = 64 << 10
	maxArenaStringBytes = arenaBlockBytes / 8
	unicodeEscapeBytes  = len(`\u0000`)
)

// Reader decodes selected values of an element in one pass, and skips the others without validating them.
// It decodes null as the zero value of any type. After an error, all reads return zero values.
//
// The returned strings do not alias the element, but share blocks of memory: clone a string that is retained for long.
type Reader struct {
	input          []byte
	offset         int
	err            error
	unescapeBuffer []byte
	stringArena    strings.Builder
}

// Reset starts reading element.
func (r *Reader) Reset(element Element) {
	r.input = element.Raw
	r.offset = 0

	r.err = element.checkLimits()
	if r.err != nil {
		r.input = nil
	}
}

// Finish releases the element and returns the first error.
func (r *Reader) Finish() error {
	r.input = nil
	r.offset = 0

	return r.err
}

// setSyntaxError records the first error and skips the remaining input.
func (r *Reader) setSyntaxError(expected string) {
	if r.err == nil {
		r.err = fmt.Errorf("its JSON lacks %s at byte %d", expected, r.offset)
	}

	r.offset = len(r.input)
}

// peekByte skips whitespace and returns the next byte, or 0 at the end of the input.
func (r *Reader) peekByte() byte {
	for ; r.offset < len(r.input); r.offset++ {
		char := r.input[r.offset]
		if !isSpace[char] {
			return char
		}
	}

	return 0
}

func (r *Reader) consumeByte(expected byte) bool {
	if r.peekByte() != expected {
		return false
	}

	r.offset++

	return true
}

// readRawValue consumes the next value and returns its JSON text.
func (r *Reader) readRawValue() []byte {
	r.peekByte()
	start := r.offset

	end := findValueEnd(r.input, start)
	if end <= start {
		r.setSyntaxError("a value")
		return nil
	}

	r.offset = end

	return r.input[start:end]
}

// expectNull consumes a null in place of the expected type. Any other value is an error.
func (r *Reader) expectNull(expected string) {
	start := r.offset

	value := r.readRawValue()
	if string(value) != "null" {
		r.offset = start
		r.setSyntaxError(expected)
	}
}

// enterContainer consumes the start of an object or array, and reports whether it has entries.
func (r *Reader) enterContainer(opener, closer byte, description string) bool {
	if r.consumeByte(opener) {
		return !r.consumeByte(closer)
	}

	r.expectNull(description)

	return false
}

// advanceToNextEntry skips the value at valueStart if it was not read, and reports whether another entry follows.
func (r *Reader) advanceToNextEntry(valueStart int, closer byte) bool {
	if r.offset == valueStart {
		r.readRawValue()
	}

	if r.consumeByte(',') {
		return true
	}

	if !r.consumeByte(closer) {
		r.setSyntaxError("a comma")
	}

	return false
}

// Keys returns an iterator over the keys of the next object. The loop body may read the value, which invalidates the key.
func (r *Reader) Keys() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		hasNext := r.enterContainer('{', '}', "an object")
		for hasNext {
			key := r.readObjectKey()
			valueStart := r.offset

			if !yield(key) {
				return
			}

			hasNext = r.advanceToNextEntry(valueStart, '}')
		}
	}
}

func (r *Reader) readObjectKey() []byte {
	// Fast path: nearly all keys have neither escapes nor surrounding whitespace.
	input := r.input
	start := r.offset

	if start < len(input) && input[start] == '"' {
		end := findQuoteOrBackslash(input, start+1)
		if end+1 < len(input) && input[end] == '"' && input[end+1] == ':' {
			r.offset = end + 2
			return input[start+1 : end]
		}
	}

	if r.peekByte() != '"' {
		r.setSyntaxError("a key")
	}

	key := r.readStringBytes()

	if !r.consumeByte(':') {
		r.setSyntaxError("a colon")
	}

	return key
}

// AppendList reads an array, and appends the result of readEntry for each of its elements to entries.
func AppendList[Entry any](entries []Entry, reader *Reader, readEntry func(*Reader) Entry) []Entry {
	hasNext := reader.enterContainer('[', ']', "a list")
	for hasNext {
		valueStart := reader.offset
		entries = append(entries, readEntry(reader))
		hasNext = reader.advanceToNextEntry(valueStart, ']')
	}

	return entries
}

// IsList reports whether the next value is an array.
func (r *Reader) IsList() bool { return r.peekByte() == '[' }

// ReadString reads a string.
func (r *Reader) ReadString() string {
	if r.peekByte() == '"' {
		return r.copyToArena(r.readStringBytes())
	}

	r.expectNull("a text")

	return ""
}

// ReadStringMember reads an object and returns the string value of its member name.
func (r *Reader) ReadStringMember(name string) string {
	value := ""

	for key := range r.Keys() {
		if string(key) == name {
			value = r.ReadString()
		}
	}

	return value
}

// ReadScalar reads a string or number. It skips any other valid value and returns "".
func (r *Reader) ReadScalar() Scalar {
	char := r.peekByte()

	switch {
	case char == '"':
		return Scalar(r.copyToArena(r.readStringBytes()))
	case isNumberStart(char):
		return Scalar(r.copyToArena(r.readRawValue()))
	case char == '{' || char == '[':
		r.readRawValue()
	default:
		r.ReadOptionalBool()
	}

	return ""
}

// ReadOptionalBool returns pointers to these, to avoid an allocation.
var (
	trueValue  = true
	falseValue = false
)

// ReadOptionalBool reads a boolean, and returns nil for null. The caller must not write through the pointer.
func (r *Reader) ReadOptionalBool() *bool {
	r.peekByte()
	start := r.offset

	switch string(r.readRawValue()) {
	case "true":
		return &trueValue
	case "false":
		return &falseValue
	}

	r.offset = start
	r.expectNull("true or false")

	return nil
}

// copyToArena copies text into a shared block. A product has dozens of strings, and allocating one costs more than parsing it.
func (r *Reader) copyToArena(text []byte) string {
	if len(text) > maxArenaStringBytes {
		return string(text)
	}

	if r.stringArena.Cap()-r.stringArena.Len() < len(text) {
		r.stringArena.Reset()
		r.stringArena.Grow(arenaBlockBytes)
	}

	start := r.stringArena.Len()
	r.stringArena.Write(text)

	return r.stringArena.String()[start:]
}

// readStringBytes reads the string at the current offset. The result is valid until the next string is read.
func (r *Reader) readStringBytes() []byte {
	start := r.offset + 1

	end := findQuoteOrBackslash(r.input, start)
	if end < len(r.input) && r.input[end] == '"' {
		r.offset = end + 1
		return r.input[start:end]
	}

	return r.unescapeString(start)
}

var escapeTable = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescapeString reads the string whose content starts at offset into unescapeBuffer.
func (r *Reader) unescapeString(offset int) []byte {
	input := r.input
	unescaped := r.unescapeBuffer[:0]

	for end := findQuoteOrBackslash(input, offset); end < len(input); end = findQuoteOrBackslash(input, offset) {
		unescaped = append(unescaped, input[offset:end]...)

		if input[end] == '"' {
			r.offset = end + 1
			r.unescapeBuffer = unescaped

			return unescaped
		}

		if end+1 < len(input) && escapeTable[input[end+1]] != 0 {
			unescaped = append(unescaped, escapeTable[input[end+1]])
			offset = end + 2

			continue
		}

		codePoint, escapeLength := decodeEscapedRune(input[end:])
		if codePoint < 0 {
			break
		}

		unescaped = utf8.AppendRune(unescaped, codePoint)
		offset = end + escapeLength
	}

	r.setSyntaxError("a whole text with valid escapes")

	return nil
}

// decodeEscapedRune decodes the \u escape or surrogate pair at the start of text. It returns -1 if the escape is invalid.
func decodeEscapedRune(text []byte) (codePoint rune, escapeLength int) {
	firstUnit := decodeEscapedCodeUnit(text)
	if !utf16.IsSurrogate(firstUnit) {
		return firstUnit, unicodeEscapeBytes
	}

	secondUnit := decodeEscapedCodeUnit(text[unicodeEscapeBytes:])

	codePoint = utf16.DecodeRune(firstUnit, secondUnit)
	if codePoint == utf8.RuneError {
		return codePoint, unicodeEscapeBytes
	}

	return codePoint, 2 * unicodeEscapeBytes
}

// decodeEscapedCodeUnit returns the UTF-16 code unit of the \u escape at the start of text, or -1.
func decodeEscapedCodeUnit(text []byte) rune {
	const lowercaseBit = 0x20

	if len(text) < unicodeEscapeBytes || text[0] != '\\' || text[1] != 'u' {
		return -1
	}

	var unit rune

	for _, char := range text[2:unicodeEscapeBytes] {
		lowercase := char | lowercaseBit

		switch {
		case char >= '0' && char <= '9':
			unit = unit<<4 | rune(char-'0')
		case lowercase >= 'a' && lowercase <= 'f':
			unit = unit<<4 | rune(lowercase-'a'+10)
		default:
			return -1
		}
	}

	return unit
}
