package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

type jsonObject = map[string]any

// jsonLines is a request body of newline-delimited JSON values.
type jsonLines []byte

func (l *jsonLines) add(value any) {
	encoded, _ := json.Marshal(value) // the benchmarks pass only encodable values

	*l = append(*l, encoded...)
	*l = append(*l, '\n')
}

func forEachJSONLine[Row any](reader io.Reader, visit func(Row)) error {
	scanner := bufio.NewScanner(reader)
	for lineNumber := 1; scanner.Scan(); lineNumber++ {
		var row Row
		if err := json.Unmarshal(scanner.Bytes(), &row); err != nil {
			return fmt.Errorf("decode line %d: %w", lineNumber, err)
		}

		visit(row)
	}

	return scanner.Err()
}

// readJSONFile decodes all JSON values in a file, which is decompressed if path ends in ".gz".
func readJSONFile[Row any](path string) ([]Row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var reader io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		reader, err = gzip.NewReader(file)
		if err != nil {
			return nil, fmt.Errorf("decompress %s: %w", path, err)
		}
	}

	var rows []Row

	decoder := json.NewDecoder(reader)
	for {
		var row Row

		err := decoder.Decode(&row)
		if errors.Is(err, io.EOF) {
			return rows, nil
		}

		if err != nil {
			return nil, fmt.Errorf("decode value %d of %s: %w", len(rows)+1, path, err)
		}

		rows = append(rows, row)
	}
}
