package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/xuri/excelize/v2"
)

const (
	maxWorkbookBytes = 64 << 20
	// maxDecompressedWorkbookBytes is enough for a full sheet of a million domains.
	maxDecompressedWorkbookBytes = 256 << 20
)

// openWorkbook reads an .xlsx file into memory.
func openWorkbook(file io.Reader) (*excelize.File, error) {
	content, err := io.ReadAll(io.LimitReader(file, maxWorkbookBytes+1))
	if err != nil {
		return nil, err
	}

	if len(content) > maxWorkbookBytes {
		return nil, fmt.Errorf("the file exceeds %d MiB", maxWorkbookBytes>>20)
	}

	// With equal limits, the library writes no temporary files.
	workbook, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{
		UnzipSizeLimit:    maxDecompressedWorkbookBytes,
		UnzipXMLSizeLimit: maxDecompressedWorkbookBytes,
		ShortDatePattern:  "yyyy-mm-dd",
	})
	if err != nil {
		return nil, err
	}

	if len(workbook.GetSheetList()) == 0 {
		return nil, errors.Join(errors.New("the ZIP archive contains no sheet"), workbook.Close())
	}

	return workbook, nil
}

// readSheetRows streams the non-empty rows of one sheet. Iteration stops after an error.
func readSheetRows(workbook *excelize.File, sheetName string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := yieldSheetRows(workbook, sheetName, yield); err != nil {
			yield(Row{}, fmt.Errorf("read sheet %q: %w", sheetName, err))
		}
	}
}

func yieldSheetRows(workbook *excelize.File, sheetName string, yield func(Row, error) bool) error {
	rows, err := workbook.Rows(sheetName)
	if err != nil {
		return err
	}
	defer rows.Close()

	for rowNumber := 1; rows.Next(); rowNumber++ {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}

		row := Row{SheetName: sheetName, LineNumber: rowNumber, Cells: trimCells(cells)}
		row.HasCommentPrefix = hasCommentPrefix(row.Cell(0))

		if row.Cells != nil && !yield(row, nil) {
			return nil
		}
	}

	return rows.Error()
}
