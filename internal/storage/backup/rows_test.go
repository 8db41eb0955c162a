package backup

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func newRowReader(stream []byte) *rowReader {
	return &rowReader{reader: bufio.NewReader(bytes.NewReader(stream))}
}

func TestLengthPrefixDoesNotPreallocateMemory(t *testing.T) {
	stream := appendVarintItem(nil, tagTable, maxValueBytes)
	reader := newRowReader(append(stream, "shops a"...))

	_, err := reader.NextTable()
	if err == nil || reader.payload.Cap() > 1<<20 {
		t.Errorf("got %d allocated bytes and error %v, expected at most 1 MiB and an error", reader.payload.Cap(), err)
	}
}

func FuzzRowReader(f *testing.F) {
	var seed bytes.Buffer
	writer := &rowWriter{writer: &seed}

	storetest.RequireNoError(f, writer.BeginTable(db.Table{Name: "shops", Columns: []string{"a", "b", "c", "d", "e"}}))
	storetest.RequireNoError(f, writer.WriteRow([]any{nil, int64(-7), 1.5, "tea", []byte{0}}))
	storetest.RequireNoError(f, writer.writeEndTag())

	f.Add(seed.Bytes())
	f.Add([]byte("T\x02a0")) // a table without columns

	f.Fuzz(func(t *testing.T, stream []byte) {
		reader := newRowReader(stream)
		rowCount := 0

		for table, _ := reader.NextTable(); table != nil; table, _ = reader.NextTable() {
			for values, hasRow, _ := reader.AppendRow(nil); hasRow; values, hasRow, _ = reader.AppendRow(nil) {
				rowCount++
				if rowCount > len(stream) || len(values) != len(table.Columns) {
					t.Fatalf("got row %d with values %v for table %v from %d bytes", rowCount, values, table, len(stream))
				}
			}
		}
	})
}
