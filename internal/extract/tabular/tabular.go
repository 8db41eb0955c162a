// Package tabular parses lists, CSV tables and workbooks as saved by text editors and spreadsheets,
// and escapes cells against formula injection.
package tabular

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// sniffBytes is the size of the prefix that is inspected to detect the format.
	sniffBytes = 64 << 10
	// MaxRowBytes is far above the size of any real row. It bounds memory use for a file that is not a table.
	MaxRowBytes = 1 << 20

	delimiters   = "\t;|,"
	zipSignature = "PK\x03\x04"
)

// NewTextReader decodes file as UTF-8, or in the encoding that its byte order mark specifies.
func NewTextReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Row is a non-empty row. Its cells are trimmed of surrounding white space.
type Row struct {
	SheetName  string // empty in a text file
	LineNumber int
	Delimiter  string // empty in a workbook
	Cells      []string
	// HasCommentPrefix marks a row that starts with #. It is a comment unless it is a valid row or header of its table.
	HasCommentPrefix bool
}

// FormatPosition returns the position of the row for a message, such as "line 3".
func (r Row) FormatPosition() string {
	if r.SheetName != "" {
		return fmt.Sprintf("sheet %q, row %d", r.SheetName, r.LineNumber)
	}

	return fmt.Sprintf("line %d", r.LineNumber)
}

// Cell returns the cell at index column, or "" if column is out of range.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}

	return r.Cells[column]
}

// hasContent is false for an empty row and a Markdown code fence.
func (r Row) hasContent() bool { return r.Cells != nil && !strings.HasPrefix(r.Cell(0), "```") }

// FindColumn returns the column index of the first of names that occurs in the header row r, or -1.
// It ignores case, spaces, hyphens, underscores and number signs.
func (r Row) FindColumn(names ...string) int {
	for _, name := range names {
		column := slices.IndexFunc(r.Cells, func(cell string) bool {
			return NormalizeHeader(cell) == NormalizeHeader(name)
		})
		if column >= 0 {
			return column
		}
	}

	return -1
}

var headerSeparatorRemover = strings.NewReplacer(" ", "", "-", "", "_", "", "#", "", "\u00a0", "")

// NormalizeHeader returns the form in which FindColumn compares column names.
func NormalizeHeader(name string) string {
	return headerSeparatorRemover.Replace(strings.ToLower(name))
}

// ReadRows streams the rows of a table delimited by commas, semicolons, tabs or pipes. A plain list is a table with one column.
// Empty rows are skipped. Iteration stops after an error.
func ReadRows(file io.Reader) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := yieldRows(file, yield); err != nil && !errors.Is(err, io.EOF) {
			yield(Row{}, err)
		}
	}
}

// yieldRows returns the error that ends the sequence, which is io.EOF after the last row.
func yieldRows(file io.Reader, yield func(Row, error) bool) error {
	textReader, lines, err := peekLines(file)
	if err != nil {
		return err
	}

	records := newRecordReader(textReader, detectDelimiter(lines))
	for {
		row, err := records.readRow()
		if err != nil {
			return err
		}

		isDelimiterDeclaration := row.LineNumber == 1 && strings.HasPrefix(row.Cell(0), "sep=") // written for Excel

		if row.hasContent() && !isDelimiterDeclaration && !yield(row, nil) {
			return nil
		}
	}
}

// peekLines returns a reader of the whole decoded file, and the non-empty lines in its first sniffBytes.
func peekLines(file io.Reader) (io.Reader, []string, error) {
	textReader := bufio.NewReaderSize(NewTextReader(file), sniffBytes)

	prefix, err := textReader.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}

	lines := strings.FieldsFunc(string(prefix), func(char rune) bool { return char == '\n' || char == '\r' })
	if len(lines) > 0 && strings.Contains(strings.TrimRight(lines[0], "\x00"), "\x00") {
		return nil, nil, errors.New(`not UTF-8 text: NUL byte in the first line; save the file as "CSV UTF-8" or as plain text`)
	}

	return textReader, lines, nil
}

func hasCommentPrefix(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// detectDelimiter returns the delimiter that occurs outside quotes on the largest number of lines.
// The comma loses a tie, because it also occurs in numbers. Lines that start with # count only if there are no others.
func detectDelimiter(lines []string) string {
	if uncommentedLines := slices.DeleteFunc(slices.Clone(lines), hasCommentPrefix); len(uncommentedLines) > 0 {
		lines = uncommentedLines
	}

	var lineCounts [len(delimiters)]int
	for _, line := range lines {
		unquoted := quotedTextPattern.ReplaceAllString(strings.TrimSpace(line), "")

		for i, delimiter := range delimiters {
			if strings.ContainsRune(unquoted, delimiter) {
				lineCounts[i]++
			}
		}
	}

	index := slices.Index(lineCounts[:], slices.Max(lineCounts[:]))

	return delimiters[index : index+1]
}

var quotedTextPattern = regexp.MustCompile(`"[^"]*"`)

// trimCells removes white space and NUL padding in place. It returns nil if all cells are empty.
func trimCells(cells []string) []string {
	isEmpty := true
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.Trim(cell, "\x00"))
		isEmpty = isEmpty && cells[i] == ""
	}

	if isEmpty {
		return nil
	}

	return cells
}

// EscapeFormula prefixes cell with an apostrophe if a spreadsheet would otherwise evaluate it as a formula.
func EscapeFormula(cell string) string {
	if cell != "" && strings.ContainsRune("=+-@\t\r'", rune(cell[0])) {
		return "'" + cell
	}

	return cell
}

// UnescapeFormula reverses EscapeFormula.
func UnescapeFormula(cell string) string { return strings.TrimPrefix(cell, "'") }
