package merchantfeed

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const (
	maxItems     = 500_000
	maxItemBytes = 2 << 20
	// windowBytes is the size to which a slidingWindow is filled.
	windowBytes = 2 * maxItemBytes

	gzipMagic     = "\x1f\x8b"
	zipMagic      = "PK\x03\x04"
	zipEntryMagic = "PK\x01\x02"
	maxZipEntries = 1000

	// sniffBytes is the size of the prefix in which the first character of XML is searched.
	sniffBytes = 4096

	// maxXMLDeclarationBytes limits the search for the declared encoding.
	maxXMLDeclarationBytes = 200
)

var (
	errNotFeed = fmt.Errorf("%w: a feed is RSS, Atom, or a table with Google's columns id, title and link, "+
		"with Awin's product_name and search_price, or with those of the shop's feed_columns", jsonlist.ErrNoList)
	errTooManyItems = fmt.Errorf("it lists more than %d items", maxItems)
	errItemTooLarge = fmt.Errorf("one of its items takes more than %d MiB, or never ends", maxItemBytes>>20)
)

// forEachItem decompresses and parses a feed incrementally, and calls visit for each item.
// An item's values are substrings of a large buffer, so visit must clone those that it retains.
func forEachItem(body []byte, mapping Mapping, visit func(feedItem) error) error {
	reader, err := newDecodingReader(body)
	if err != nil {
		return err
	}

	buffered := bufio.NewReaderSize(reader, sniffBytes)
	prefix, _ := buffered.Peek(sniffBytes) // a later read returns the error again

	switch {
	case !bytes.HasPrefix(bytes.TrimSpace(prefix), []byte("<")):
		return forEachTableItem(buffered, mapping, visit)
	case len(mapping.Columns) > 0:
		return fmt.Errorf("%w: it is XML or HTML, and the shop's feed_columns describe a table", jsonlist.ErrNoList)
	default:
		return forEachXMLItem(&slidingWindow{source: buffered}, visit)
	}
}

// limitedReader fails once a feed exceeds its size limit. It returns the first error on every later read.
type limitedReader struct {
	source    io.Reader
	bytesRead int64
	err       error
}

func (r *limitedReader) Read(buffer []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}

	byteCount, err := r.source.Read(buffer)
	r.bytesRead += int64(byteCount)

	switch {
	case r.bytesRead > policy.CatalogPage.MaxBytes:
		r.err = fmt.Errorf("it holds more than %d MiB", policy.CatalogPage.MaxBytes>>20)
	case err != nil && !errors.Is(err, io.EOF):
		r.err = fmt.Errorf("it cannot be unpacked: %w", err)
	default:
		r.err = err
	}

	return byteCount, r.err
}

// slidingWindow buffers the next unparsed part of a feed. After fill, it contains at least one complete item.
type slidingWindow struct {
	source    io.Reader
	text      string
	bytesRead int64
	isAtEOF   bool // text extends to the end of the feed
}

func (w *slidingWindow) fill() error {
	if w.isAtEOF || len(w.text) >= maxItemBytes {
		return nil
	}

	var buffer strings.Builder
	buffer.Grow(int(min(w.bytesRead, windowBytes)))
	buffer.WriteString(w.text)

	byteCount, err := io.CopyN(&buffer, w.source, int64(windowBytes-len(w.text)))
	w.text = buffer.String()
	w.bytesRead += byteCount
	w.isAtEOF = errors.Is(err, io.EOF)

	if err != nil && !w.isAtEOF {
		return err
	}

	return nil
}

var xmlEncodingPattern = regexp.MustCompile(`^\s*<\?xml[^>]{0,50}encoding=["']([\w-]+)`)

// newDecodingReader returns a reader that decompresses body and converts it to UTF-8.
func newDecodingReader(body []byte) (io.Reader, error) {
	reader, err := openArchive(body)
	if err != nil {
		return nil, fmt.Errorf("it cannot be unpacked: %w", err)
	}

	buffered := bufio.NewReader(&limitedReader{source: reader})
	prefix, _ := buffered.Peek(maxXMLDeclarationBytes) // a later read returns the error again
	decoder := unicode.BOMOverride(selectDeclaredDecoder(prefix))

	return transform.NewReader(buffered, decoder), nil
}

// openArchive returns a reader of the file in a gzip or zip archive, or of body if it is neither.
func openArchive(body []byte) (io.Reader, error) {
	reader := bytes.NewReader(body)

	switch {
	case bytes.HasPrefix(body, []byte(gzipMagic)):
		return gzip.NewReader(reader)
	case !bytes.HasPrefix(body, []byte(zipMagic)):
		return reader, nil
	case bytes.Count(body, []byte(zipEntryMagic)) > maxZipEntries:
		return nil, fmt.Errorf("the zip archive has more than %d entries", maxZipEntries)
	}

	archive, err := zip.NewReader(reader, reader.Size())
	if err != nil {
		return nil, err
	}

	// Directories and the metadata that macOS adds are not feeds.
	files := slices.DeleteFunc(archive.File, func(file *zip.File) bool {
		return file.FileInfo().IsDir() || strings.HasPrefix(path.Base(file.Name), ".")
	})
	if len(files) != 1 {
		return nil, fmt.Errorf("the zip archive has %d files instead of one; save a workbook as CSV", len(files))
	}

	return files[0].Open()
}

// selectDeclaredDecoder returns the decoder for the encoding in the XML declaration at the start of prefix.
func selectDeclaredDecoder(prefix []byte) transform.Transformer {
	match := xmlEncodingPattern.FindSubmatch(prefix)
	if match == nil {
		return transform.Nop
	}

	// The declaration matched as ASCII, so the feed is not UTF-16 even if it declares that.
	encoding, name := charset.Lookup(string(match[1]))
	if encoding == nil || strings.HasPrefix(name, "utf") {
		return transform.Nop
	}

	return encoding.NewDecoder()
}
