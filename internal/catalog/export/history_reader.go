package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	parquetMagic     = "PAR1"
	parquetBatchSize = 1000
	// maxRowsBeforeHeader is the number of title rows that may precede the header of a CSV file.
	maxRowsBeforeHeader = 20
)

// jsonCommentStart matches the start of a comment or of a Markdown code fence.
const jsonCommentStart = "(?://|#|```)"

var (
	jsonCommentPattern    = regexp.MustCompile(`^` + jsonCommentStart)
	jsonLinesStartPattern = regexp.MustCompile(`^\s*(?:` + jsonCommentStart + `.*\n\s*)*\{`)
	jsonArrayStartPattern = regexp.MustCompile(`^\s*\[\s*\{`)
)

// rawRow is one row of a history file, before its cells are parsed.
type rawRow struct {
	lineNumber int
	cells      []string // in the order of the column constants
	// defaultSeparator applies if no amount in the file shows its decimal separator.
	defaultSeparator decimalSeparator
	err              error // set if the row has no usable cells
}

// rawRowSeq yields the rows of a history file. A yielded error ends the sequence; an invalid row, which has its
// err field set, does not.
type rawRowSeq = iter.Seq2[rawRow, error]

// readHistoryRows streams the parsed rows of a history file. A row with an amount such as 1.349 is deferred to the end,
// because the decimal separator of the whole file decides its value.
func readHistoryRows(file io.Reader) iter.Seq2[importRow, error] {
	return func(yield func(importRow, error) bool) {
		var fileSeparators decimalSeparator
		var deferredRows []rawRow

		for row, err := range readRawRows(file) {
			if err != nil {
				yield(importRow{}, err)
				return
			}

			parsed := row.parse(unknownSeparator)
			if row.err == nil {
				fileSeparators |= detectDecimalSeparator(row.cells[priceColumn]) | detectDecimalSeparator(row.cells[compareAtPriceColumn])
			}

			if errors.Is(parsed.err, errAmbiguousAmount) {
				deferredRows = append(deferredRows, row)
			} else if !yield(parsed, nil) {
				return
			}
		}

		for _, row := range deferredRows {
			if !yield(row.parse(row.resolveSeparator(fileSeparators)), nil) {
				return
			}
		}
	}
}

func (r rawRow) parse(separator decimalSeparator) importRow {
	if r.err != nil {
		return importRow{lineNumber: r.lineNumber, err: r.err}
	}

	return parseRow(r.lineNumber, r.cells, separator)
}

// resolveSeparator returns the decimal separator of r, given those that the file shows.
// The default covers only what the export writes, which has no commas in amounts.
func (r rawRow) resolveSeparator(fileSeparators decimalSeparator) decimalSeparator {
	if fileSeparators != unknownSeparator || strings.Contains(r.cells[priceColumn]+r.cells[compareAtPriceColumn], ",") {
		return fileSeparators
	}

	return r.defaultSeparator
}

// readRawRows detects the format of a history file and streams its rows.
func readRawRows(file io.Reader) rawRowSeq {
	// Peek returns fewer bytes for a short file. A read error recurs when the rows are read.
	rawReader := bufio.NewReader(file)
	magic, _ := rawReader.Peek(len(parquetMagic))

	if string(magic) == parquetMagic {
		return readParquetRows(file)
	}

	textReader := bufio.NewReader(tabular.NewTextReader(rawReader))
	prefix, _ := textReader.Peek(textReader.Size())

	switch {
	case jsonArrayStartPattern.Match(prefix):
		return func(yield func(rawRow, error) bool) {
			yield(rawRow{}, errors.New("the file is a JSON array: expected one object per line, as jq -c '.[]' writes it"))
		}
	case jsonLinesStartPattern.Match(prefix):
		return readJSONRows(textReader)
	default:
		return readCSVRows(textReader)
	}
}

// jsonScalar accepts a JSON string, number or null, because other tools write IDs and prices as numbers.
type jsonScalar string

func (s *jsonScalar) UnmarshalJSON(encoded []byte) error {
	switch {
	case string(encoded) == "null":
		return nil
	case encoded[0] == '"':
		return json.Unmarshal(encoded, (*string)(s))
	}

	*s = jsonScalar(encoded)

	return nil
}

// jsonAmount is a jsonScalar in which the point of a JSON number is never a thousands separator.
type jsonAmount struct{ jsonScalar }

func (a *jsonAmount) UnmarshalJSON(encoded []byte) error {
	if ambiguousAmountPattern.Match(encoded) {
		a.jsonScalar = jsonScalar(encoded) + "0"
		return nil
	}

	return a.jsonScalar.UnmarshalJSON(encoded)
}

func readJSONRows(reader io.Reader) rawRowSeq {
	return func(yield func(rawRow, error) bool) {
		scanner := tabular.NewLineScanner(reader)

		lineNumber := 0
		for scanner.Scan() {
			lineNumber++

			line := bytes.TrimSuffix(bytes.TrimSpace(scanner.Bytes()), []byte(","))
			if len(line) == 0 || jsonCommentPattern.Match(line) {
				continue
			}

			if !yield(parseJSONRow(lineNumber, line), nil) {
				return
			}
		}

		if err := scanner.Err(); err != nil {
			yield(rawRow{}, fmt.Errorf("line %d: %w", lineNumber+1, err))
		}
	}
}

func parseJSONRow(lineNumber int, line []byte) rawRow {
	var object struct {
		Shop, Currency, Stock, From, Until jsonScalar
		Price, Was                         jsonAmount

		ProductID jsonScalar `json:"product_id"`
		VariantID jsonScalar `json:"variant_id"`

		Market json.RawMessage // empty only if the key is missing
	}
	if err := json.Unmarshal(line, &object); err != nil {
		return rawRow{lineNumber: lineNumber, err: errors.New("invalid JSON: expected one object per line")}
	}

	cells := []string{
		shopColumn:           string(object.Shop),
		productIDColumn:      string(object.ProductID),
		variantIDColumn:      string(object.VariantID),
		priceColumn:          string(object.Price.jsonScalar),
		compareAtPriceColumn: string(object.Was.jsonScalar),
		currencyColumn:       string(object.Currency),
		stockColumn:          string(object.Stock),
		fromColumn:           string(object.From),
		untilColumn:          string(object.Until),
	}

	if len(object.Market) > 0 {
		var market string
		if err := json.Unmarshal(object.Market, &market); err != nil {
			return rawRow{lineNumber: lineNumber, err: fmt.Errorf("invalid market %.40s: expected a country code or null", object.Market)}
		}

		cells = append(cells, market)
	}

	return rawRow{lineNumber: lineNumber, cells: cells, defaultSeparator: decimalPoint}
}

func readCSVRows(reader io.Reader) rawRowSeq {
	return func(yield func(rawRow, error) bool) {
		if err := yieldCSVRows(reader, yield); err != nil {
			yield(rawRow{}, err)
		}
	}
}

// yieldCSVRows finds the header and yields the rows after it. It returns the error that ends the sequence.
func yieldCSVRows(reader io.Reader, yield func(rawRow, error) bool) error {
	columnNames := newCSVSchema[HistoryRow]().listColumnNames()
	missingHeaderErr := fmt.Errorf("missing header: expected the columns %s, as 'export history' writes them",
		strings.Join(columnNames[:marketColumn], ", "))

	var columnIndexes []int
	titleRowCount := 0

	for row, err := range tabular.ReadRows(reader) {
		if err != nil {
			return err
		}

		switch {
		case columnIndexes != nil:
			selected := selectCells(row, columnIndexes)
			isComment := row.HasCommentPrefix && !selected.hasValidShop()

			if !isComment && !yield(selected, nil) {
				return nil
			}
		case row.HasCommentPrefix:
			// Without all the column names, the row is a comment and the indexes stay nil.
			columnIndexes, _ = findColumnIndexes(row, columnNames)
		case row.FindColumn("shop") >= 0 && len(row.Cells) > 1:
			columnIndexes, err = findColumnIndexes(row, columnNames)
			if err != nil {
				return err
			}
		case titleRowCount == maxRowsBeforeHeader:
			return missingHeaderErr
		default:
			titleRowCount++
		}
	}

	if columnIndexes == nil && titleRowCount > 0 {
		return missingHeaderErr
	}

	return nil
}

func findColumnIndexes(header tabular.Row, names []string) ([]int, error) {
	indexes := make([]int, len(names))
	for i, name := range names {
		indexes[i] = header.FindColumn(name)
		if indexes[i] < 0 && i == marketColumn {
			return indexes[:i], nil
		}

		if indexes[i] < 0 {
			return nil, fmt.Errorf("line %d: the header lacks the column %q", header.LineNumber, name)
		}
	}

	return indexes, nil
}

func (r rawRow) hasValidShop() bool {
	if r.err != nil {
		return false
	}

	_, err := model.ParseShopURL(r.cells[shopColumn])

	return err == nil
}

func selectCells(row tabular.Row, columnIndexes []int) rawRow {
	minCellCount := slices.Max(columnIndexes[:marketColumn]) + 1 // a spreadsheet may omit an empty last cell
	if len(row.Cells) < minCellCount {
		err := fmt.Errorf("the row has %d cells, expected %d", len(row.Cells), minCellCount)
		return rawRow{lineNumber: row.LineNumber, err: err}
	}

	cells := make([]string, len(columnIndexes))
	for i, columnIndex := range columnIndexes {
		cells[i] = row.Cell(columnIndex)
	}

	// Spreadsheets choose another delimiter where the comma is the decimal separator.
	if row.Delimiter != "," {
		return newUnescapedRow(row.LineNumber, cells, unknownSeparator)
	}

	return newUnescapedRow(row.LineNumber, cells, decimalPoint)
}

func newUnescapedRow(lineNumber int, cells []string, defaultSeparator decimalSeparator) rawRow {
	for i, cell := range cells {
		cells[i] = tabular.UnescapeFormula(cell)
	}

	return rawRow{lineNumber: lineNumber, cells: cells, defaultSeparator: defaultSeparator}
}

func readParquetRows(file io.Reader) rawRowSeq {
	return func(yield func(rawRow, error) bool) {
		if err := yieldParquetRows(file, yield); err != nil && !errors.Is(err, io.EOF) {
			yield(rawRow{}, fmt.Errorf("read Parquet file: %w", err))
		}
	}
}

// yieldParquetRows returns the error that ends the sequence, which is io.EOF after the last row.
func yieldParquetRows(file io.Reader, yield func(rawRow, error) bool) error {
	reader, columnCount, err := openParquet(file)
	if err != nil {
		return err
	}

	schema := newCSVSchema[HistoryRow]()
	batch := make([]HistoryRow, parquetBatchSize)
	rowNumber := 0

	for {
		rowCount, err := reader.Read(batch)

		for i := range rowCount {
			rowNumber++
			cells := schema.appendCells(nil, &batch[i])[:columnCount]

			if !yield(newUnescapedRow(rowNumber, cells, decimalPoint), nil) {
				return nil
			}
		}

		if err != nil {
			return err
		}
	}
}

// openParquet also returns the number of leading columns of HistoryRow that the file has.
func openParquet(reader io.Reader) (*parquet.GenericReader[HistoryRow], int, error) {
	file, ok := reader.(*os.File)
	if !ok {
		return nil, 0, errors.New("the format requires random access: pass a file path instead of a pipe")
	}

	fileInfo, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}

	parquetFile, err := parquet.OpenFile(file, fileInfo.Size())
	if err != nil {
		return nil, 0, err
	}

	// NewGenericReader panics on a schema that it cannot convert.
	if _, err := parquet.Convert(parquet.SchemaOf(HistoryRow{}), parquetFile.Schema()); err != nil {
		return nil, 0, err
	}

	columnCount := marketColumn
	if _, hasMarket := parquetFile.Schema().Lookup("market"); hasMarket {
		columnCount++
	}

	return parquet.NewGenericReader[HistoryRow](parquetFile), columnCount, nil
}
