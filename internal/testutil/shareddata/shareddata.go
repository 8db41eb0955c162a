// Package shareddata locates public test data, which is stored in ../shared/data and never in the repository.
package shareddata

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FindProjectRoot returns the directory of the main module.
func FindProjectRoot(t testing.TB) string {
	t.Helper()

	workingDirectory, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}

	// The benchmark module has a go.mod too, but no internal directory.
	for directory := workingDirectory; directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		if pathExists(filepath.Join(directory, "go.mod")) && pathExists(filepath.Join(directory, "internal")) {
			return directory
		}
	}

	t.Fatalf("working directory %s is outside the project", workingDirectory)

	return ""
}

func pathExists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// ResolvePath returns the path of the data file or directory name. It skips the test if there is no ../shared.
// If ../shared exists and lacks name, it fails the test, so that missing data cannot disable a test unnoticed.
func ResolvePath(t testing.TB, name string) string {
	t.Helper()

	sharedDirectory := filepath.Join(FindProjectRoot(t), "..", "shared")
	if !pathExists(sharedDirectory) {
		t.Skipf("no public test data: %s does not exist", sharedDirectory)
	}

	path := filepath.Join(sharedDirectory, "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("public test data %q is missing: %v", name, err)
	}

	return path
}

// Glob returns the names that match pattern, in the form that ReadFile accepts. It fails the test if there is none.
func Glob(t testing.TB, pattern string) []string {
	t.Helper()

	names, err := fs.Glob(os.DirFS(ResolvePath(t, ".")), pattern)
	if err != nil {
		t.Fatalf("match pattern %q: %v", pattern, err)
	}

	if len(names) == 0 {
		t.Fatalf("no public test data matches %q", pattern)
	}

	return names
}

// ReadFile returns the content of the data file name, decompressed if name ends in .gz.
func ReadFile(t testing.TB, name string) []byte {
	t.Helper()

	content, err := os.ReadFile(ResolvePath(t, name))
	if err != nil {
		t.Fatal(err)
	}

	if !strings.HasSuffix(name, ".gz") {
		return content
	}

	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		t.Fatalf("read gzip header of %s: %v", name, err)
	}

	decompressed, err := io.ReadAll(reader)
	if err != nil {
		t.Fatalf("decompress %s: %v", name, err)
	}

	return decompressed
}

// ReadJSONLines decodes the data file name as JSON lines.
func ReadJSONLines[Row any](t testing.TB, name string) []Row {
	t.Helper()

	decoder := json.NewDecoder(bytes.NewReader(ReadFile(t, name)))

	var rows []Row
	for decoder.More() {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			t.Fatalf("decode row %d of %s: %v", len(rows)+1, name, err)
		}

		rows = append(rows, row)
	}

	return rows
}
