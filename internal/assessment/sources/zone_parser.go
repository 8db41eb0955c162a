package sources

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/shopwren/shopwren/internal/extract/tabular"
)

const (
	initialLineBufferBytes = 64 << 10
	maxZoneLineBytes       = 1 << 20
)

// zoneParser parses the owner names and record types of the master file format (RFC 1035, section 5).
// It does not allocate per record, because a zone has up to hundreds of millions.
type zoneParser struct {
	// Names are in lowercase, without the trailing dot.
	origin []byte
	apex   []byte
	owner  []byte

	ownerReported    bool // whether an NS record of the current owner has been seen
	parenthesisDepth int
	fields           [][]byte
	scratch          []byte
}

// readDelegations calls visit for each delegated name. The name is valid only during the call.
func readDelegations(content io.Reader, visit func(name []byte) error) error {
	scanner := bufio.NewScanner(tabular.NewTextReader(content))
	scanner.Buffer(make([]byte, 0, initialLineBufferBytes), maxZoneLineBytes)

	var parser zoneParser
	for lineNumber := 1; scanner.Scan(); lineNumber++ {
		isDelegation, err := parser.parseLine(scanner.Bytes())
		if err != nil {
			return fmt.Errorf("line %d: %w", lineNumber, err)
		}

		if isDelegation {
			if err := visit(parser.owner); err != nil {
				return err
			}
		}
	}

	switch {
	case errors.Is(scanner.Err(), bufio.ErrTooLong):
		return errors.New("invalid zone file: a line is longer than 1 MiB")
	case scanner.Err() == nil && parser.parenthesisDepth > 0:
		return errors.New("invalid zone file: unclosed parenthesis")
	}

	return scanner.Err()
}

// parseLine reports whether line is a delegation: the first NS record among consecutive records of one owner.
func (z *zoneParser) parseLine(line []byte) (bool, error) {
	isContinuation := z.parenthesisDepth > 0
	fields := z.splitFields(line)
	if isContinuation || len(fields) == 0 {
		return false, nil
	}

	if line[0] == '$' {
		return false, z.applyDirective(fields)
	}

	// A line that starts with whitespace inherits the previous owner.
	if line[0] > ' ' {
		z.setOwner(fields[0])
		fields = fields[1:]
	}

	switch recordType := findRecordType(fields); {
	case isKeyword(recordType, "soa"):
		z.apex = append(z.apex[:0], z.owner...)
		if len(z.origin) == 0 {
			z.origin = append(z.origin, z.owner...)
		}
	case isKeyword(recordType, "ns") && !z.ownerReported:
		if len(z.owner) == 0 {
			return false, errors.New(`relative name without an origin: begin the file with a line such as "$ORIGIN com."`)
		}

		z.ownerReported = true
		return bytes.IndexByte(z.owner, '.') > 0 && !bytes.Equal(z.owner, z.apex), nil
	}

	return false, nil
}

func (z *zoneParser) applyDirective(fields [][]byte) error {
	switch {
	case isKeyword(fields[0], "$origin") && len(fields) > 1:
		name := fields[1]
		if len(z.origin) == 0 && !bytes.HasSuffix(name, []byte(".")) {
			name = append(bytes.Clone(name), '.')
		}

		z.origin = z.appendAbsoluteName(nil, name)
	case isKeyword(fields[0], "$include"):
		return errors.New("$INCLUDE is not supported: concatenate the files first")
	}

	return nil
}

func (z *zoneParser) setOwner(name []byte) {
	z.scratch = z.appendAbsoluteName(z.scratch[:0], name)
	if !bytes.Equal(z.scratch, z.owner) {
		z.owner, z.scratch = z.scratch, z.owner
		z.ownerReported = false
	}
}

// appendAbsoluteName appends the absolute form of name in lowercase, or nothing if name is relative and there is no origin.
func (z *zoneParser) appendAbsoluteName(buffer, name []byte) []byte {
	name, absolute := bytes.CutSuffix(name, []byte("."))
	if !absolute && (len(z.origin) == 0 || string(name) == "@") {
		return append(buffer, z.origin...)
	}

	for _, character := range name {
		if 'A' <= character && character <= 'Z' {
			character += 'a' - 'A'
		}

		buffer = append(buffer, character)
	}

	if absolute {
		return buffer
	}

	buffer = append(buffer, '.')
	return append(buffer, z.origin...)
}

// splitFields returns the fields before any comment, and tracks the depth of unquoted parentheses.
func (z *zoneParser) splitFields(line []byte) [][]byte {
	z.fields = z.fields[:0]
	start := 0
	quoted := false

	for offset := 0; offset < len(line); offset++ {
		switch character := line[offset]; {
		case character == '\\':
			offset++
		case character > ';': // fast path for letters
		case character == '"':
			quoted = !quoted
		case quoted:
		case character == ';':
			line = line[:offset]
		case character <= ' ' || character == '(' || character == ')':
			z.appendField(line[start:offset])
			start = offset + 1
			z.updateParenthesisDepth(character)
		}
	}

	z.appendField(line[start:])
	return z.fields
}

func (z *zoneParser) appendField(field []byte) {
	if len(field) > 0 {
		z.fields = append(z.fields, field)
	}
}

func (z *zoneParser) updateParenthesisDepth(character byte) {
	if character == '(' {
		z.parenthesisDepth++
	} else if character == ')' && z.parenthesisDepth > 0 {
		z.parenthesisDepth--
	}
}

// findRecordType skips the TTL and the class, which are optional and may appear in either order.
func findRecordType(fields [][]byte) []byte {
	for _, field := range fields {
		if field[0] > '9' && !isKeyword(field, "in") {
			return field
		}
	}

	return nil
}

func isKeyword(field []byte, word string) bool {
	return len(field) == len(word) && bytes.EqualFold(field, []byte(word))
}
