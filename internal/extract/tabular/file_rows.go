package tabular

import (
	"bufio"
	"fmt"
	"io"
	"iter"
)

// ReadFileRows is like ReadRows, but also reads an .xlsx workbook, of which it streams one sheet after the other.
func ReadFileRows(file io.Reader) iter.Seq2[Row, error] {
	reader := bufio.NewReader(file)

	// A read error recurs in ReadRows.
	if signature, _ := reader.Peek(len(zipSignature)); string(signature) != zipSignature {
		return ReadRows(reader)
	}

	return func(yield func(Row, error) bool) {
		workbook, err := openWorkbook(reader)
		if err != nil {
			yield(Row{}, fmt.Errorf(`read .xlsx workbook: %w; save the table as "CSV UTF-8"`, err))
			return
		}
		defer workbook.Close()

		for _, sheetName := range workbook.GetSheetList() {
			for row, err := range readSheetRows(workbook, sheetName) {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}
