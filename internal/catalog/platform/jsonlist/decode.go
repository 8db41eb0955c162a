package jsonlist

import (
	"bytes"
	"errors"
	"fmt"

	json "github.com/goccy/go-json"
)

// Decode unmarshals the element into value. The result does not alias the element.
func (e Element) Decode(value any) (err error) {
	if err := e.checkLimits(); err != nil {
		return err
	}

	// The decoder omits checks for speed, and input from a shop must never crash the process.
	defer func() {
		if panicValue := recover(); panicValue != nil {
			err = fmt.Errorf("its JSON cannot be decoded: %v", panicValue)
		}
	}()

	return json.Unmarshal(e.Raw, value)
}

func (e Element) checkLimits() error {
	switch {
	case len(e.Raw) == 0:
		return errors.New("it is missing")
	case len(e.Raw) > maxElementBytes:
		return fmt.Errorf("its JSON is larger than %d MiB", maxElementBytes>>20)
	case len(e.Raw) > maxValues && bytes.Count(e.Raw, []byte(",")) > maxValues: // each null in an array decodes to a whole struct
		return fmt.Errorf("its JSON has more than %d values", maxValues)
	default:
		return e.checkNesting()
	}
}

func (e Element) checkNesting() error {
	openBracketCount := bytes.Count(e.Raw, []byte("{")) + bytes.Count(e.Raw, []byte("["))
	if openBracketCount <= maxDepth {
		return nil
	}

	depth := 0
	containerCount := 0

	for offset := 0; offset >= 0 && offset < len(e.Raw); {
		switch e.Raw[offset] {
		case '"':
			offset = findStringEnd(e.Raw, offset)
			continue
		case '{', '[':
			depth++
			containerCount++
		case '}', ']':
			depth--
		}

		if depth > maxDepth || containerCount > maxContainers {
			return fmt.Errorf("its JSON is nested more than %d deep or has more than %d parts", maxDepth, maxContainers)
		}

		offset++
	}

	return nil
}

// Clone returns a copy of the element that does not alias the input of Split.
func (e Element) Clone() Element { return Element{Raw: bytes.Clone(e.Raw)} }

// FindScalar returns the string or number at the key path, or "" for any other value.
func (e Element) FindScalar(path ...string) string {
	member := FindMember(e.Raw, path...)

	var scalar Scalar
	if err := scalar.UnmarshalJSON(member.Raw); err != nil {
		return ""
	}

	return string(scalar)
}

// FindBool returns the boolean at the key path, or nil for any other value.
func (e Element) FindBool(path ...string) *bool {
	switch string(FindMember(e.Raw, path...).Raw) {
	case "true":
		return new(true)
	case "false":
		return new(false)
	default:
		return nil
	}
}

// Scalar is a JSON string, or the literal text of a JSON number. Shops send both for IDs, prices and SKUs.
// Unmarshaling any other value leaves it unchanged.
type Scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(text []byte) error {
	switch {
	case len(text) == 0:
	case isNumberStart(text[0]):
		*s = Scalar(text)
	case text[0] != '"':
	case len(text) >= 2 && bytes.IndexByte(text, '\\') < 0:
		*s = Scalar(text[1 : len(text)-1])
	default:
		var unescaped string // decoding into s would move it to the heap in all cases

		err := Element{Raw: text}.Decode(&unescaped)
		*s = Scalar(unescaped)

		return err
	}

	return nil
}
