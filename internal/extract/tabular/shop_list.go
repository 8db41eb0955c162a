package tabular

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// sampleRowCount is the number of leading rows from which the layout of a list is detected.
// Comments do not count, up to maxSampleCommentCount.
const (
	sampleRowCount        = 200
	maxSampleCommentCount = 2000
)

var errNoURL = errors.New("found no host name or URL, such as shop.example")

// Entry is one row of a list of shops or domains.
type Entry struct {
	Row
	ShopURL model.ShopURL
	// Err is set if the row was skipped, and names its position. It does not stop the iteration.
	Err error
	// IsTitle marks a skipped row that is not an error: a title, or a sheet without shops.
	IsTitle bool
	layout  *listLayout
}

// Field returns the row's cell in the column of the first of headers that the list has, or "".
func (e Entry) Field(headers ...string) string {
	if e.layout == nil {
		return ""
	}

	for _, header := range e.layout.headers {
		if column := header.FindColumn(headers...); column >= 0 && column != e.layout.urlColumnIndex {
			return e.Cell(column)
		}
	}

	return ""
}

// ReadShopList streams a list of shops or domains: one per line, or one column of a table with an optional title and header.
// The file is text or an .xlsx workbook. Every row yields an entry, except for the header and comments.
// Iteration stops after an error.
func ReadShopList(file io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		// Peek returns fewer bytes for a short file.
		reader := bufio.NewReader(file)
		signature, err := reader.Peek(len(zipSignature))
		parser := &listParser{yield: yield}

		switch {
		case string(signature) == zipSignature:
			err = parser.parseWorkbook(reader)
		case err == nil || errors.Is(err, io.EOF):
			err = parser.parseTable(ReadRows(reader))
		}

		if err != nil && !parser.isStopped {
			yield(Entry{}, err)
		}
	}
}

// listParser yields the entries of one file.
type listParser struct {
	yield     func(Entry, error) bool
	isStopped bool // yield returned false
}

func (p *listParser) emitEntry(entry Entry) {
	if entry.Err != nil {
		entry.Err = fmt.Errorf("%s: %w", entry.FormatPosition(), entry.Err)
	}

	p.isStopped = p.isStopped || !p.yield(entry, nil)
}

// parseWorkbook reads each sheet as a list of its own.
func (p *listParser) parseWorkbook(file io.Reader) error {
	workbook, err := openWorkbook(file)
	if err != nil {
		return fmt.Errorf(`read .xlsx workbook: %w; save the list as "CSV UTF-8"`, err)
	}
	defer workbook.Close()

	for _, sheetName := range workbook.GetSheetList() {
		err := p.parseTable(readSheetRows(workbook, sheetName))
		if errors.Is(err, errNoURL) {
			skipErr := fmt.Errorf("skipped the sheet: %w", errNoURL)
			p.emitEntry(Entry{SheetName: sheetName, LineNumber: 1, Err: skipErr, IsTitle: true})
		} else if err != nil {
			return err
		}
	}

	return nil
}

func (p *listParser) parseTable(rows iter.Seq2[Row, error]) error {
	var sample []Row
	var layout *listLayout
	commentCount := 0

	for row, err := range rows {
		if err != nil || p.isStopped {
			return err
		}

		if layout != nil {
			p.parseDataRow(layout, row)
			continue
		}

		sample = append(sample, row)
		if row.HasCommentPrefix && commentCount < maxSampleCommentCount {
			commentCount++
		}

		if len(sample) < sampleRowCount+commentCount {
			continue
		}

		layout, err = p.parseSample(sample)
		if err != nil {
			return err
		}
	}

	if layout != nil || len(sample) == commentCount && detectLayout(sample) == nil {
		return nil
	}

	_, err := p.parseSample(sample)

	return err
}

// parseSample detects the layout of the non-empty sample, and yields its rows.
func (p *listParser) parseSample(sample []Row) (*listLayout, error) {
	layout := detectLayout(sample)
	if layout == nil {
		return nil, fmt.Errorf("%w; %s is %.200q", errNoURL, sample[0].FormatPosition(), sample[0].joinCells())
	}

	for i, row := range sample {
		isBelowHeader := i > layout.namedHeaderIndex

		switch {
		case isBelowHeader && (i >= layout.firstDataRowIndex || row.HasCommentPrefix || mentionsShop(row)):
			p.parseDataRow(layout, row)
		case i != layout.namedHeaderIndex && !row.HasCommentPrefix:
			p.emitEntry(Entry{Row: row, Err: fmt.Errorf("skipped %.200q as a title or header", row.joinCells()), IsTitle: true})
		}
	}

	return layout, nil
}

// parseDataRow yields row, unless it starts with # and has no valid URL, which makes it a comment.
func (p *listParser) parseDataRow(layout *listLayout, row Row) {
	entry := Entry{Row: row, layout: layout}
	entry.ShopURL, entry.Err = layout.parseShopURL(row)

	if entry.Err == nil || !row.HasCommentPrefix {
		p.emitEntry(entry)
	}
}

func (r Row) joinCells() string { return strings.TrimSpace(strings.Join(r.Cells, " ")) }
