// Package jsonlist splits a JSON array into its elements without decoding or validating them, so that an unchanged
// product is never decoded and a malformed product does not affect the others.
//
// Split and Reader are used in place of encoding/json/jsontext, and Element.Decode uses goccy/go-json in place of
// encoding/json/v2, because each standard variant makes a crawl more than 10% slower. The benchmarks compare them.
package jsonlist

import (
	"bytes"
	"errors"
	"fmt"
)

// These limits bound the memory that decoding allocates. They are well above a product with Shopify's 2,048 variants.
const (
	maxElements     = 100_000
	maxDepth        = 64
	maxContainers   = 50_000
	maxValues       = 100_000
	maxElementBytes = 4 << 20
)

// Errors of Split.
var (
	ErrNoList    = errors.New("it holds no list of products")
	ErrTruncated = errors.New("its JSON is cut off or malformed")
)

var errTooManyElements = fmt.Errorf("it lists more than %d products on one page", maxElements)

// Element is one JSON value. It aliases the input of Split or FindMember.
type Element struct{ Raw []byte }

// Split returns the elements of the array at the key path, or of text itself if path is empty.
// It fails unless the array and all enclosing objects are closed, and ignores any text after them.
func Split(text []byte, path ...string) ([]Element, error) {
	offset, err := findPathOffset(text, path)
	if err != nil {
		return nil, err
	}

	elements, offset, err := splitList(text, offset)
	if err != nil {
		return nil, err
	}

	for range path {
		offset, err = skipToObjectEnd(text, offset)
		if err != nil {
			return nil, err
		}
	}

	return elements, nil
}

// SplitValues returns the member values of the object at the key path, or the elements of an array there.
// PHP encodes a list that is keyed by ID as an object, and as an array when it is empty.
func SplitValues(text []byte, path ...string) ([]Element, error) {
	start, err := findPathOffset(text, path)
	if err != nil {
		return nil, err
	}

	offset, isObject := skipDelimiter(text, start, '{')
	if !isObject {
		return Split(text, path...)
	}

	var elements []Element

	for len(elements) < maxElements {
		if _, isClosed := skipDelimiter(text, offset, '}'); isClosed {
			return elements, nil
		}

		if len(elements) > 0 {
			nextStart, hasNext := skipDelimiter(text, offset, ',')
			if !hasNext {
				return nil, ErrTruncated
			}

			offset = nextStart
		}

		_, valueStart, err := readKey(text, offset)
		if err != nil {
			return nil, err
		}

		offset = findValueEnd(text, valueStart)
		if offset <= valueStart {
			return nil, ErrTruncated
		}

		elements = append(elements, Element{Raw: text[valueStart:offset]})
	}

	return nil, errTooManyElements
}

// splitList returns the elements of the array at start, and the offset after the array.
func splitList(text []byte, start int) ([]Element, int, error) {
	offset, isList := skipDelimiter(text, start, '[')
	if !isList {
		return nil, 0, ErrNoList
	}

	if listEnd, isClosed := skipDelimiter(text, offset, ']'); isClosed {
		return nil, listEnd, nil
	}

	var elements []Element

	for len(elements) < maxElements {
		valueEnd := findValueEnd(text, offset)
		if valueEnd <= offset {
			return nil, 0, ErrTruncated
		}

		elements = append(elements, Element{Raw: text[offset:valueEnd]})

		if listEnd, isClosed := skipDelimiter(text, valueEnd, ']'); isClosed {
			return elements, listEnd, nil
		}

		nextStart, hasNext := skipDelimiter(text, valueEnd, ',')
		if !hasNext {
			return nil, 0, ErrTruncated
		}

		offset = nextStart
	}

	return nil, 0, errTooManyElements
}

// findPathOffset returns the offset of the value at the key path.
func findPathOffset(text []byte, path []string) (int, error) {
	offset := skipSpace(text, 0)

	for _, key := range path {
		valueStart, err := findMemberOffset(text, offset, key)
		if err != nil {
			return 0, err
		}

		offset = valueStart
	}

	return offset, nil
}

// findMemberOffset returns the offset of the value of key in the object at start.
func findMemberOffset(text []byte, start int, key string) (int, error) {
	offset, isObject := skipDelimiter(text, start, '{')
	if _, isEmpty := skipDelimiter(text, offset, '}'); !isObject || isEmpty {
		return 0, ErrNoList
	}

	for {
		name, valueStart, err := readKey(text, offset)
		if err != nil || string(name) == key {
			return valueStart, err
		}

		valueEnd := findValueEnd(text, valueStart)
		if valueEnd < 0 {
			return 0, ErrTruncated
		}

		nextStart, hasNext := skipDelimiter(text, valueEnd, ',')
		if !hasNext {
			if _, isClosed := skipDelimiter(text, valueEnd, '}'); isClosed {
				return 0, ErrNoList
			}

			return 0, ErrTruncated
		}

		offset = nextStart
	}
}

// readKey returns the name of the member at start, without unescaping it, and the offset of its value.
func readKey(text []byte, start int) ([]byte, int, error) {
	if start >= len(text) || text[start] != '"' {
		return nil, 0, ErrTruncated
	}

	keyEnd := findStringEnd(text, start)
	if keyEnd < 0 {
		return nil, 0, ErrTruncated
	}

	valueStart, found := skipDelimiter(text, keyEnd, ':')
	if !found {
		return nil, 0, ErrTruncated
	}

	return text[start+1 : keyEnd-1], valueStart, nil
}

// skipToObjectEnd returns the offset after the object that contains the value ending at valueEnd.
func skipToObjectEnd(text []byte, valueEnd int) (int, error) {
	for valueEnd >= 0 {
		if objectEnd, isClosed := skipDelimiter(text, valueEnd, '}'); isClosed {
			return objectEnd, nil
		}

		keyStart, hasNext := skipDelimiter(text, valueEnd, ',')
		if !hasNext {
			break
		}

		_, valueStart, err := readKey(text, keyStart)
		if err != nil {
			return 0, err
		}

		valueEnd = findValueEnd(text, valueStart)
	}

	return 0, ErrTruncated
}

// FindMember returns the value at the key path. Its Raw is nil if there is none.
func FindMember(text []byte, path ...string) Element {
	start, err := findPathOffset(text, path)
	if err != nil {
		return Element{}
	}

	end := findValueEnd(text, start)
	if end <= start {
		return Element{}
	}

	return Element{Raw: text[start:end]}
}

// AppendWithoutTimestamps appends text to destination, without the RFC 3339 values of one key at any depth.
// quotedKey includes its quotes.
func AppendWithoutTimestamps(destination, text, quotedKey []byte) []byte {
	// Searching for the T of a timestamp is much faster than searching for the key, whose bytes are all common in JSON.
	const prefixLength = len(`"2006-01-02`)

	copiedEnd := 0

	for offset := indexByteFrom(text, 0, 'T'); offset >= 0; offset = indexByteFrom(text, offset+1, 'T') {
		valueStart := offset - prefixLength
		if valueStart < copiedEnd || text[valueStart] != '"' || !endsWithKey(text[copiedEnd:valueStart], quotedKey) {
			continue
		}

		valueEnd := findStringEnd(text, valueStart)
		if valueEnd < 0 {
			break
		}

		destination = append(destination, text[copiedEnd:valueStart]...)
		copiedEnd = valueEnd
	}

	return append(destination, text[copiedEnd:]...)
}

// endsWithKey reports whether text ends with quotedKey and a colon, with optional whitespace around the colon.
func endsWithKey(text, quotedKey []byte) bool {
	text = trimTrailingSpace(text)
	if len(text) == 0 || text[len(text)-1] != ':' {
		return false
	}

	return bytes.HasSuffix(trimTrailingSpace(text[:len(text)-1]), quotedKey)
}

func trimTrailingSpace(text []byte) []byte {
	for len(text) > 0 && isSpace[text[len(text)-1]] {
		text = text[:len(text)-1]
	}

	return text
}
