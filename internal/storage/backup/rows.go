package backup

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// The stream is a sequence of items, each a tag and a payload. A table item is followed by the values of its rows.
const (
	tagTable = 'T' // like tagText: the names of the table and its columns, separated by spaces
	tagEnd   = 'E'
	tagNull  = '0'
	tagInt   = 'i' // a varint
	tagFloat = 'f' // the IEEE 754 bits as a varint
	tagText  = 's' // a varint length and that many bytes
	tagBytes = 'b' // like tagText

	maxValueBytes = 256 << 20
)

// rowWriter implements db.DumpWriter.
type rowWriter struct {
	writer io.Writer
	buffer []byte
}

func appendVarintItem(buffer []byte, tag byte, number int64) []byte {
	buffer = append(buffer, tag)
	return binary.AppendVarint(buffer, number)
}

func appendLengthPrefixedItem[Payload string | []byte](buffer []byte, tag byte, payload Payload) []byte {
	buffer = appendVarintItem(buffer, tag, int64(len(payload)))
	return append(buffer, payload...)
}

func (w *rowWriter) BeginTable(table db.Table) error {
	names := table.Name + " " + strings.Join(table.Columns, " ")
	item := appendLengthPrefixedItem(w.buffer[:0], tagTable, names)
	_, err := w.writer.Write(item)

	return err
}

func (w *rowWriter) WriteRow(values []any) error {
	row := w.buffer[:0]

	for i, value := range values {
		switch value := value.(type) {
		case nil:
			row = append(row, tagNull)
		case int64:
			row = appendVarintItem(row, tagInt, value)
		case float64:
			row = appendVarintItem(row, tagFloat, int64(math.Float64bits(value)))
		case string:
			row = appendLengthPrefixedItem(row, tagText, value)
		case []byte:
			row = appendLengthPrefixedItem(row, tagBytes, value)
		default:
			return fmt.Errorf("column %d has unsupported type %T", i, value)
		}
	}

	w.buffer = row
	_, err := w.writer.Write(row)

	return err
}

func (w *rowWriter) writeEndTag() error {
	_, err := w.writer.Write([]byte{tagEnd})
	return err
}

// rowReader implements db.DumpReader.
type rowReader struct {
	reader      *bufio.Reader
	columnCount int
	payload     bytes.Buffer
}

var errMalformedStream = errors.New("malformed item stream")

func newCorruptionError(cause error) error {
	return fmt.Errorf("the backup is truncated or corrupt (%w); nothing was restored", cause)
}

func (r *rowReader) NextTable() (*db.Table, error) {
	tag, value, err := r.readItem()
	if err != nil {
		return nil, newCorruptionError(err)
	}

	if tag == tagEnd {
		return nil, r.checkEndOfStream()
	}

	// A table needs a column, because empty rows would never consume the input.
	text, _ := value.(string)
	names := strings.Split(text, " ")

	if tag != tagTable || len(names) < 2 {
		return nil, newCorruptionError(errMalformedStream)
	}

	table := &db.Table{Name: names[0], Columns: names[1:]}
	r.columnCount = len(table.Columns)

	return table, nil
}

// checkEndOfStream reads past the end tag, which makes the decompressor verify the stream's checksum.
func (r *rowReader) checkEndOfStream() error {
	_, err := r.reader.ReadByte()

	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return newCorruptionError(err)
	default:
		return newCorruptionError(errMalformedStream)
	}
}

func endsTable(tag byte) bool {
	return tag == tagTable || tag == tagEnd
}

func (r *rowReader) AppendRow(values []any) ([]any, bool, error) {
	// A read error is reported by readItem below.
	nextTag, _ := r.reader.Peek(1)
	if len(nextTag) == 1 && endsTable(nextTag[0]) {
		return values, false, nil
	}

	for range r.columnCount {
		tag, value, err := r.readItem()
		if err != nil {
			return nil, false, newCorruptionError(err)
		}

		if endsTable(tag) {
			return nil, false, newCorruptionError(errMalformedStream)
		}

		values = append(values, value)
	}

	return values, true, nil
}

func (r *rowReader) readItem() (tag byte, value any, err error) {
	tag, err = r.reader.ReadByte()
	if err != nil || tag == tagNull || tag == tagEnd {
		return tag, nil, err
	}

	number, err := binary.ReadVarint(r.reader)
	if err != nil {
		return tag, nil, err
	}

	switch tag {
	case tagInt:
		return tag, number, nil
	case tagFloat:
		return tag, math.Float64frombits(uint64(number)), nil
	case tagTable, tagText:
		payload, err := r.readPayload(number)
		return tag, string(payload), err
	case tagBytes:
		// The copy is never nil, which would be stored as NULL.
		payload, err := r.readPayload(number)
		return tag, append([]byte{}, payload...), err
	default:
		return tag, nil, errMalformedStream
	}
}

// readPayload returns the next length bytes, which are valid until the next call.
func (r *rowReader) readPayload(length int64) ([]byte, error) {
	if length < 0 || length > maxValueBytes {
		return nil, errMalformedStream
	}

	// The buffer grows with the actual input, so a corrupt length allocates nothing.
	r.payload.Reset()
	_, err := io.CopyN(&r.payload, r.reader, length)

	return r.payload.Bytes(), err
}
