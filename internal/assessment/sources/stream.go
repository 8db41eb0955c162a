package sources

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

var errNotFound = fmt.Errorf("unexpected status 404: %w", fs.ErrNotExist)

func isURL(location string) bool {
	scheme, _, observations := strings.Cut(strings.ToLower(location), "://")
	return observations && (scheme == "http" || scheme == "https")
}

// RedactLocation returns location without credentials and query, where feeds often take an API key, for storage and display.
func RedactLocation(location string) string {
	if !isURL(location) {
		return location
	}

	parsed, err := url.Parse(location)
	if err != nil {
		return "a malformed URL"
	}

	return parsed.Scheme + "://" + parsed.Host + parsed.EscapedPath()
}

// forEachStream calls read with the decompressed content at location: once, or for each file of a zip archive.
// It fails if the total size exceeds maxBytes.
func (r Reader) forEachStream(ctx context.Context, location string, maxBytes int64, read func(io.Reader) error) error {
	content, err := r.openLocation(ctx, location)
	if err != nil {
		return fmt.Errorf("open %s: %w", RedactLocation(location), err)
	}
	defer content.Close()

	limiter := &limitedReader{ctx: ctx, maxBytes: maxBytes}
	if err := readDecompressed(content, limiter, read); err != nil {
		return fmt.Errorf("read %s: %w", RedactLocation(location), err)
	}

	return nil
}

// openLocation returns errors that do not contain location.
func (r Reader) openLocation(ctx context.Context, location string) (io.ReadCloser, error) {
	if !isURL(location) {
		file, err := os.Open(location)
		if err != nil {
			return nil, errors.Unwrap(err)
		}

		return file, nil
	}

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, unwrapURLError(err)
	}

	request.Header.Set("User-Agent", r.UserAgent)
	response, err := r.Client.Do(request)
	if err != nil {
		return nil, unwrapURLError(err)
	}

	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}

	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, errNotFound
	}

	return nil, fmt.Errorf("unexpected status %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

// unwrapURLError removes the URL, which may contain an API key, from err.
func unwrapURLError(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}

	return err
}

// readDecompressed detects the format by its magic number, because feeds rarely have a reliable name or content type.
func readDecompressed(content io.Reader, limiter *limitedReader, read func(io.Reader) error) error {
	const gzipMagic, zipMagic = "\x1f\x8b", "PK\x03\x04"

	buffered := bufio.NewReader(content)
	magic, err := buffered.Peek(len(zipMagic))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		decompressed, err := gzip.NewReader(buffered)
		if err != nil {
			return err
		}

		return read(limiter.wrapReader(decompressed))
	case bytes.HasPrefix(magic, []byte(zipMagic)):
		return readZipArchive(buffered, limiter, read)
	default:
		return read(limiter.wrapReader(buffered))
	}
}

// readZipArchive copies the archive to a temporary file, because its central directory is at the end.
func readZipArchive(content io.Reader, limiter *limitedReader, read func(io.Reader) error) error {
	spool, err := os.CreateTemp("", "shopwren-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()

	// The compressed size has the same limit, but is counted separately.
	compressed := *limiter
	size, err := io.Copy(spool, compressed.wrapReader(content))
	if err != nil {
		return err
	}

	archive, err := zip.NewReader(spool, size)
	if err != nil {
		return err
	}

	// A workbook is one document, not an archive of lists.
	if slices.ContainsFunc(archive.File, func(file *zip.File) bool { return file.Name == "xl/workbook.xml" }) {
		return read(limiter.wrapReader(io.NewSectionReader(spool, 0, size)))
	}

	for _, file := range archive.File {
		if file.Name == "[Content_Types].xml" || file.Name == "mimetype" {
			return errors.New("unsupported spreadsheet or office document: save it as CSV")
		}
	}

	for _, file := range archive.File {
		if err := readZipEntry(file, limiter, read); err != nil {
			return fmt.Errorf("archive entry %q: %w", file.Name, err)
		}
	}

	return nil
}

func readZipEntry(file *zip.File, limiter *limitedReader, read func(io.Reader) error) error {
	name := strings.ToLower(path.Base(file.Name))
	if file.FileInfo().IsDir() || name[0] == '.' || strings.HasPrefix(name, "readme") || strings.HasPrefix(name, "licen") {
		return nil
	}

	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()

	return read(limiter.wrapReader(content))
}

// limitedReader fails once the total read from its successive sources exceeds maxBytes, or ctx is done.
type limitedReader struct {
	ctx       context.Context
	maxBytes  int64
	bytesRead int64
	source    io.Reader
}

func (r *limitedReader) wrapReader(content io.Reader) io.Reader {
	r.source = content
	return r
}

// Read implements io.Reader.
func (r *limitedReader) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}

	count, err := r.source.Read(buffer)
	r.bytesRead += int64(count)
	if r.bytesRead > r.maxBytes {
		return 0, fmt.Errorf("content exceeds the limit of %d MiB", r.maxBytes>>20)
	}

	return count, err
}
