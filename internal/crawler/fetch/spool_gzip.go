package fetch

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net/http"

	"github.com/klauspost/compress/gzip"
)

const (
	gzipMagic = "\x1f\x8b"
	// gzipSizeFieldBytes is the length of ISIZE, which ends a gzip member (RFC 1952).
	gzipSizeFieldBytes = 4
	// maxPrefixBytes is how much of a body is searched for a throttle signal.
	maxPrefixBytes = 16 << 10
)

// gzipDecompressor has a larger input buffer than gzip's default, because decompression takes a slow path at the end
// of each buffer.
type gzipDecompressor struct {
	gzip.Reader
	input *bufio.Reader
}

// withDecompressedReader calls consume with the content of source, decompressed if the spool is compressed.
func (s *spool) withDecompressedReader(source io.Reader, consume func(decompressed io.Reader) error) error {
	if !s.isCompressed {
		return consume(source)
	}

	decompressor, ok := s.allocator.decompressorPool.Get().(*gzipDecompressor)
	if !ok {
		decompressor = &gzipDecompressor{input: bufio.NewReaderSize(nil, chunkBytes)}
	}
	defer s.allocator.decompressorPool.Put(decompressor)

	decompressor.input.Reset(source)

	err := decompressor.Reset(decompressor.input)
	if errors.Is(err, io.EOF) {
		return consume(http.NoBody)
	}

	if err != nil {
		return err
	}

	return consume(&decompressor.Reader)
}

// measureDecompressedSize reads source to its end and sets s.decompressedBytes.
func (s *spool) measureDecompressedSize(source io.Reader) error {
	return s.withDecompressedReader(source, func(decompressed io.Reader) error {
		size, err := countBytes(decompressed, s.maxBytes)
		s.decompressedBytes = size

		return err
	})
}

// countBytes reads source to its end, or returns errTooLarge once it exceeds limit.
func countBytes(source io.Reader, limit int64) (int64, error) {
	size, err := io.Copy(io.Discard, io.LimitReader(source, limit+1))
	if size > limit {
		return 0, errTooLarge
	}

	return size, err
}

// readGzipTrailerSize returns the decompressed size that the gzip trailer declares, if no size has been measured and
// the declared one is plausible. A correct value saves one decompression pass.
func (s *spool) readGzipTrailerSize() (size int64, ok bool) {
	if !s.isCompressed || s.decompressedBytes > 0 || s.size < gzipSizeFieldBytes {
		return 0, false
	}

	var sizeField [gzipSizeFieldBytes]byte
	if _, err := s.ReadAt(sizeField[:], s.size-gzipSizeFieldBytes); err != nil {
		return 0, false
	}

	size = int64(binary.LittleEndian.Uint32(sizeField[:]))
	return size, size > 0 && size <= min(s.maxBytes, largeSpoolBytes)
}

// fitsPooledBuffer reports whether the decompressed body is expected to fit into a pooled buffer.
func (s *spool) fitsPooledBuffer() bool {
	if _, ok := s.readGzipTrailerSize(); ok {
		return true
	}

	isSizeKnown := !s.isCompressed || s.decompressedBytes > 0
	return isSizeKnown && max(s.size, s.decompressedBytes) <= largeSpoolBytes
}

func (s *spool) computeDecompressedSize() (int64, error) {
	if !s.isCompressed {
		return s.size, nil
	}

	if s.decompressedBytes == 0 {
		if err := s.measureDecompressedSize(s.newReader()); err != nil {
			return 0, err
		}
	}

	return s.decompressedBytes, nil
}

// readPrefix returns as much of the first maxPrefixBytes as can be decompressed.
func (s *spool) readPrefix() []byte {
	var prefix []byte
	_ = s.withDecompressedReader(s.newReader(), func(decompressed io.Reader) error {
		var err error
		prefix, err = io.ReadAll(io.LimitReader(decompressed, maxPrefixBytes))

		return err
	})

	return prefix
}
