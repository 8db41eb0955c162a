package export

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/goccy/go-json"
	"github.com/parquet-go/parquet-go"
)

const (
	writeBufferSize = 256 << 10
	// parquetRowsPerGroup bounds memory use, because a row group is buffered until it is full.
	parquetRowsPerGroup = 100_000
)

// Format is a file format.
type Format string

// The supported formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
	Parquet   Format = "parquet"
)

// ParseFormat parses a format name in any letter case.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(name))

	switch format {
	case JSONLines, CSV, Parquet:
		return format, nil
	default:
		return "", fmt.Errorf("invalid format %q: expected %s, %s or %s", name, JSONLines, CSV, Parquet)
	}
}

// A recordProducer calls emit with each batch of records, and may reuse the batch afterwards.
type recordProducer[Record any] func(emit func(batch []Record) error) error

// writeRecords encodes the records of produce to output. The struct tags of Record define the fields of all formats.
func writeRecords[Record any](output io.Writer, format Format, produce recordProducer[Record]) error {
	buffered := bufio.NewWriterSize(output, writeBufferSize)

	var err error
	switch format {
	case CSV:
		err = writeCSV(buffered, produce)
	case Parquet:
		err = writeParquet(buffered, produce)
	default:
		err = writeJSONLines(buffered, produce)
	}

	// The records before an error are still written.
	flushErr := buffered.Flush()
	if err != nil {
		return err
	}

	return flushErr
}

// writeJSONLines uses goccy/go-json, because encoding dominates an export. BenchmarkWriteJSONLines compares the encoders.
func writeJSONLines[Record any](output io.Writer, produce recordProducer[Record]) error {
	encoder := json.NewEncoder(output)
	encoder.SetEscapeHTML(false)

	return produce(func(batch []Record) error {
		for i := range batch {
			if err := encoder.Encode(&batch[i]); err != nil {
				return err
			}
		}

		return nil
	})
}

func writeCSV[Record any](output io.Writer, produce recordProducer[Record]) error {
	schema := newCSVSchema[Record]()
	writer := csv.NewWriter(output)

	if err := writer.Write(schema.listColumnNames()); err != nil {
		return err
	}

	var cells []string
	err := produce(func(batch []Record) error {
		for i := range batch {
			cells = schema.appendCells(cells[:0], &batch[i])
			if err := writer.Write(cells); err != nil {
				return err
			}
		}

		return nil
	})

	writer.Flush()
	if err != nil {
		return err
	}

	return writer.Error()
}

func writeParquet[Record any](output io.Writer, produce recordProducer[Record]) error {
	writer := parquet.NewGenericWriter[Record](output,
		parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(parquetRowsPerGroup))

	err := produce(func(batch []Record) error {
		_, err := writer.Write(batch)
		return err
	})
	if err != nil {
		// Omit the footer, so that no reader mistakes the truncated file for a complete one.
		return err
	}

	return writer.Close()
}
