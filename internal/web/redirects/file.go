package redirects

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/tabular"
)

const maxRowCount = 200_000

var (
	sourceHeaders = []string{"from", "from url", "old", "old url", "old path", "source", "source url", "redirect from", "origin"}
	targetHeaders = []string{"to", "to url", "new", "new url", "new path", "target", "target url", "redirect to", "destination", "destination url"}
)

// readRules returns the unparsed rules in a CSV or .xlsx file.
func readRules(path string) ([]*rule, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var rules []*rule
	var layout sheetLayout

	for row, err := range tabular.ReadFileRows(file) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}

		if row.SheetName != layout.sheetName {
			layout = sheetLayout{sheetName: row.SheetName}
		}

		if !layout.isDataRow(row) {
			continue
		}

		if len(rules) == maxRowCount {
			return nil, fmt.Errorf("%s has more than %d rows", path, maxRowCount)
		}

		position := path + ", " + row.FormatPosition()
		if layout.hasUnquotedDelimiter(row) {
			return nil, fmt.Errorf("%s: got more cells than in the first row; put a URL that contains %q in double quotes", position, row.Delimiter)
		}

		redirect := config.Redirect{From: row.Cell(layout.sourceColumn), To: row.Cell(layout.targetColumn)}
		rules = append(rules, &rule{Redirect: redirect, position: position})
	}

	if len(rules) == 0 {
		return nil, fmt.Errorf(`%s has no redirects: expected the columns "from" and "to", with paths such as /old-page`, path)
	}

	return rules, nil
}

// sheetLayout finds the columns of one sheet: by its header, or else as the first two that have a URL.
type sheetLayout struct {
	sheetName                  string
	hasColumns                 bool
	sourceColumn, targetColumn int
	columnCount                int
}

// isDataRow updates the layout from row. It returns false for a title, a header and a comment.
func (l *sheetLayout) isDataRow(row tabular.Row) bool {
	sourceColumn := row.FindColumn(sourceHeaders...)
	targetColumn := row.FindColumn(targetHeaders...)

	if sourceColumn >= 0 && targetColumn >= 0 {
		l.setColumns(sourceColumn, targetColumn, row)
		return false
	}

	if row.HasCommentPrefix {
		return false
	}

	if l.hasColumns {
		return true
	}

	sourceColumn = slices.IndexFunc(row.Cells, resemblesURL)
	if sourceColumn < 0 {
		return false
	}

	// Without a second URL the next cell is the target, so that the row is reported as invalid.
	targetOffset := max(slices.IndexFunc(row.Cells[sourceColumn+1:], resemblesURL), 0)
	l.setColumns(sourceColumn, sourceColumn+1+targetOffset, row)

	return true
}

func (l *sheetLayout) setColumns(sourceColumn, targetColumn int, row tabular.Row) {
	l.hasColumns = true
	l.sourceColumn = sourceColumn
	l.targetColumn = targetColumn
	l.columnCount = len(row.Cells)
}

// hasUnquotedDelimiter reports whether a URL was probably split, which would make a part of it the whole source or target.
func (l *sheetLayout) hasUnquotedDelimiter(row tabular.Row) bool {
	return row.Delimiter == "," && len(row.Cells) > l.columnCount && strings.Join(row.Cells[l.columnCount:], "") != ""
}

func resemblesURL(cell string) bool {
	return strings.HasPrefix(cell, "/") || hasHTTPScheme(cell)
}

func hasHTTPScheme(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}
