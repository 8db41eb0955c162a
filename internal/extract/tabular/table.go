package tabular

import (
	"errors"
	"io"
	"iter"
)

// ErrNoHeader is the error of ReadTable for a file without the expected header.
var ErrNoHeader = errors.New("no header row")

// ReadTable streams the header and the following rows of a table. The header is the first line in the first 64 KiB
// that isHeader accepts, and determines the delimiter. Unlike in ReadRows, a quoted cell may contain any text.
func ReadTable(file io.Reader, isHeader func(Row) bool) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := yieldTable(file, isHeader, yield); err != nil && !errors.Is(err, io.EOF) {
			yield(Row{}, err)
		}
	}
}

func yieldTable(file io.Reader, isHeader func(Row) bool, yield func(Row, error) bool) error {
	textReader, lines, err := peekLines(file)
	if err != nil {
		return err
	}

	delimiter := findHeaderDelimiter(lines, isHeader)
	if delimiter == "" {
		return ErrNoHeader
	}

	records := newRecordReader(textReader, delimiter)

	for {
		row, err := records.readRow()
		if errors.Is(err, io.EOF) && !records.isTableBody {
			return ErrNoHeader
		}

		if err != nil {
			return err
		}

		records.isTableBody = records.isTableBody || isHeader(row)
		if records.isTableBody && row.hasContent() && !yield(row, nil) {
			return nil
		}
	}
}

func findHeaderDelimiter(lines []string, isHeader func(Row) bool) string {
	for _, line := range lines {
		for i := range delimiters {
			delimiter := delimiters[i : i+1]

			cells, _ := splitCells(line, delimiter)
			if len(cells) > 1 && isHeader(Row{Delimiter: delimiter, Cells: trimCells(cells)}) {
				return delimiter
			}
		}
	}

	return ""
}
