package merchantfeed

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/extract/tabular"
)

const maxColumns = 1000

// forEachTableItem parses delimited text. Without a mapping, the header selects Awin's or Google's column names.
func forEachTableItem(text io.Reader, mapping Mapping, visit func(feedItem) error) error {
	var (
		table  *tableLayout
		header tabular.Row
	)

	isHeader := func(row tabular.Row) bool { return len(row.Cells) <= maxColumns && selectSchema(row, mapping) != nil }

	for row, err := range tabular.ReadTable(text, isHeader) {
		switch {
		case errors.Is(err, tabular.ErrNoHeader) && len(mapping.Columns) > 0:
			return fmt.Errorf("%w: no row has the columns of the shop's feed_columns (%s)", jsonlist.ErrNoList, mapping.formatColumns())
		case errors.Is(err, tabular.ErrNoHeader):
			return errNotFeed
		case err != nil:
		case table == nil:
			header = row
			table, err = newTableLayout(row, mapping)
		case !slices.Equal(row.Cells, header.Cells): // joined files repeat the header
			err = visit(table.parseRow(row))
		}

		if err != nil {
			return err
		}
	}

	return nil
}

// tableLayout is the result of matching a header with a schema.
type tableLayout struct {
	columns     []boundColumn // in the order of their precedence
	columnCount int
	isNetwork   bool
}

type boundColumn struct {
	index         int
	field         itemField
	subAttributes []string // from a header such as "shipping(country:price)"
}

func newTableLayout(header tabular.Row, mapping Mapping) (*tableLayout, error) {
	selected := selectSchema(header, mapping)
	layout := &tableLayout{columnCount: len(header.Cells), isNetwork: selected.isNetwork}
	names := normalizeHeader(header)

	for _, column := range selected.columns {
		matchCount := 0

		for index, name := range names {
			if name == column.name {
				layout.columns = append(layout.columns, boundColumn{index, column.field, parseSubAttributeNames(header.Cells[index])})
				matchCount++
			}
		}

		switch {
		case matchCount > 1 && !column.field.isRepeatable():
			return nil, fmt.Errorf("%s has %d columns named %q; remove all but one", header.FormatPosition(), matchCount, column.label)
		case matchCount == 0 && column.setting != "":
			return nil, fmt.Errorf("it has no column %q, which the shop's feed_columns.%s names; its columns are %.500s",
				column.label, column.setting, strings.Join(header.Cells, ", "))
		}
	}

	return layout, nil
}

func (t *tableLayout) parseRow(row tabular.Row) feedItem {
	item := feedItem{lineNumber: row.LineNumber, isFromNetwork: t.isNetwork, hasExtraCells: t.hasExtraCells(row)}

	for _, column := range t.columns {
		cell := row.Cell(column.index)

		switch {
		case cell == "":
		case column.field == fieldAdditionalImages:
			cell = strings.ReplaceAll(cell, ", ", ",")
			item.setField(column.field, strings.ReplaceAll(cell, ",http", "\nhttp"))
		case column.field.isGroup():
			item.setGroupFromCell(column.field, column.subAttributes, cell)
		default:
			item.setField(column.field, cell)
		}
	}

	return item
}

// hasExtraCells detects an unquoted delimiter, which moves the following values into other columns.
// Empty extra cells are only trailing delimiters, unless an amount seems to be split at its decimal comma.
func (t *tableLayout) hasExtraCells(row tabular.Row) bool {
	if len(row.Cells) <= t.columnCount {
		return false
	}

	isSplitAmount := func(column boundColumn) bool {
		isAmount := slices.Contains([]itemField{fieldRegularPrice, fieldSalePrice, fieldCompareAtPrice, fieldShipping}, column.field)
		fraction, _, _ := strings.Cut(row.Cell(column.index+1), " ")

		return isAmount && len(fraction) == 2 && strings.Trim(fraction, digits) == ""
	}

	return slices.ContainsFunc(row.Cells[t.columnCount:], func(cell string) bool { return cell != "" }) ||
		row.Delimiter == "," && slices.ContainsFunc(t.columns, isSplitAmount)
}
