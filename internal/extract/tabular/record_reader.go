package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// maxRecordLineCount bounds the search for a closing quote.
	maxRecordLineCount = 1000
	// maxMultilineCells bounds the time for one record, which is split again after each such cell.
	maxMultilineCells = 20
)

// recordReader splits delimited text into records. Unlike encoding/csv, it reads a stray quote as plain text,
// so that the quote cannot swallow the following rows.
type recordReader struct {
	scanner    *bufio.Scanner
	delimiter  string
	lookahead  []string // scanned lines that are not consumed yet
	lineNumber int      // of the last consumed line

	isTableBody bool // a header was read, so lines within quotes are never taken for the rows of a list
}

func newRecordReader(text io.Reader, delimiter string) *recordReader {
	return &recordReader{scanner: NewLineScanner(text), delimiter: delimiter}
}

// NewLineScanner returns a scanner for lines of up to MaxRowBytes, with any kind of line end.
func NewLineScanner(text io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, MaxRowBytes)
	scanner.Split(scanLine)

	return scanner
}

// scanLine is bufio.ScanLines that also accepts a bare carriage return, with which Excel for Mac ends lines.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}

	return bufio.ScanLines(data, atEOF)
}

// readRow returns the next record, which may be empty, or io.EOF.
func (r *recordReader) readRow() (Row, error) {
	line, ok := r.peekLine(0)
	if !ok {
		return Row{}, r.getEndError()
	}

	r.consumeLines(1)
	row := Row{LineNumber: r.lineNumber, Delimiter: r.delimiter, HasCommentPrefix: hasCommentPrefix(line)}

	cells, hasOpenQuote := splitCells(line, r.delimiter)
	for i := 0; hasOpenQuote && i < maxMultilineCells && r.lineNumber-row.LineNumber < maxRecordLineCount; i++ {
		lines := r.peekQuotedCell(line)
		if lines == nil || !r.isTableBody && r.areSeparateRows(lines, row.HasCommentPrefix) {
			break
		}

		r.consumeLines(len(lines) - 1)
		line = strings.Join(lines, "\n")
		cells, hasOpenQuote = splitCells(line, r.delimiter)
	}

	row.Cells = trimCells(cells)

	return row, nil
}

func (r *recordReader) getEndError() error {
	err := r.scanner.Err()

	switch {
	case err == nil:
		return io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d exceeds %d MiB", r.lineNumber+1, MaxRowBytes>>20)
	default:
		return err
	}
}

// peekLine returns the unconsumed line at index, which is at most len(r.lookahead).
func (r *recordReader) peekLine(index int) (string, bool) {
	if index == len(r.lookahead) {
		if r.scanner.Err() != nil || !r.scanner.Scan() {
			return "", false
		}

		r.lookahead = append(r.lookahead, r.scanner.Text())
	}

	return r.lookahead[index], true
}

func (r *recordReader) consumeLines(lineCount int) {
	r.lookahead = r.lookahead[lineCount:]
	r.lineNumber += lineCount
}

// peekQuotedCell returns firstLine and the following lines up to the one that closes its open quote.
// It returns nil if no line closes it at the end of a cell.
func (r *recordReader) peekQuotedCell(firstLine string) []string {
	lines := []string{firstLine}

	for byteCount := len(firstLine); byteCount < MaxRowBytes && len(lines) < maxRecordLineCount; {
		line, ok := r.peekLine(len(lines) - 1)
		if !ok {
			return nil
		}

		lines = append(lines, line)
		byteCount += len(line) + 1

		closeOffset := findClosingQuote(line)
		if closeOffset < 0 {
			continue
		}

		if !isCellEnd(line[closeOffset+1:], r.delimiter) {
			return nil
		}

		return lines
	}

	return nil
}

// areSeparateRows reports whether lines, which a pair of quotes would join, are records of their own:
// the first is a comment, or two of them have a URL in the same column.
func (r *recordReader) areSeparateRows(lines []string, startsWithCommentPrefix bool) bool {
	var urlColumns []int
	minCellCount := 1

	for i, line := range lines {
		cells, _ := splitCells(line, r.delimiter)
		if i == 0 {
			minCellCount = min(len(cells), 2)
		}

		if len(cells) < minCellCount {
			continue
		}

		for _, column := range findURLColumns(Row{Cells: trimCells(cells)}) {
			if slices.Contains(urlColumns, column) {
				return true
			}

			urlColumns = append(urlColumns, column)
		}

		if startsWithCommentPrefix && len(urlColumns) == 0 {
			return true
		}
	}

	return false
}

// splitCells splits one record. A quote is plain text unless a pair encloses the whole cell.
// hasOpenQuote reports a quote that starts a cell and is not closed.
func splitCells(line, delimiter string) (cells []string, hasOpenQuote bool) {
	for rest, hasNext := line, true; hasNext; {
		var cell string

		if content, isQuoted := strings.CutPrefix(strings.TrimLeft(rest, " \u00a0"), `"`); isQuoted {
			closeOffset := findClosingQuote(content)

			if closeOffset >= 0 && isCellEnd(content[closeOffset+1:], delimiter) {
				cells = append(cells, strings.ReplaceAll(content[:closeOffset], `""`, `"`))
				_, rest, hasNext = strings.Cut(content[closeOffset+1:], delimiter)

				continue
			}

			hasOpenQuote = hasOpenQuote || closeOffset < 0
		}

		cell, rest, hasNext = strings.Cut(rest, delimiter)
		cells = append(cells, cell)
	}

	return cells, hasOpenQuote
}

// findClosingQuote returns the offset of the first quote that is not doubled, or -1.
func findClosingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], `""`):
			i++
		case text[i] == '"':
			return i
		}
	}

	return -1
}

// isCellEnd reports whether only white space precedes the next delimiter or the end of rest.
func isCellEnd(rest, delimiter string) bool {
	padding, _, _ := strings.Cut(rest, delimiter)
	return strings.TrimSpace(padding) == ""
}
