package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const (
	chunkBytes          = 32 << 10
	maxSpoolMemoryBytes = 4 << 20 // per spool
	// At most maxLargeSpools spools may exceed largeSpoolBytes at a time, which bounds the disk usage of endless bodies.
	largeSpoolBytes = 8 << 20
	maxLargeSpools  = 8
	// A longer compressed body is also decompressed during the transfer, to stop an endless gzip bomb early.
	// Nearly all real bodies are shorter, and are decompressed only once.
	maxUncheckedCompressedBytes = 512 << 10
)

var (
	errTooLarge            = errors.New("body exceeds size limit")
	errUnsupportedEncoding = errors.New("unsupported Content-Encoding")
)

type chunk = [chunkBytes]byte

// spool stores a body as it was transferred: the start in memory chunks, and the rest in a temporary file.
type spool struct {
	allocator    *bodyAllocator
	maxBytes     int64
	isCompressed bool

	chunks            []*chunk // the first is not charged to the spool budget
	inMemoryBytes     int64
	file              *os.File
	size              int64
	isLarge           bool  // holds one of bodyAllocator.largeSpoolSlots
	decompressedBytes int64 // 0 until measured
}

// spoolBody reads the body of response. On success the caller must discard the spool.
func (a *bodyAllocator) spoolBody(ctx context.Context, response *http.Response, resourceType policy.ResourceType) (*spool, error) {
	body := &spool{allocator: a, maxBytes: resourceType.MaxBytes}

	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "gzip", "x-gzip":
		body.isCompressed = true
	case "br", "zstd", "deflate", "compress":
		return nil, errUnsupportedEncoding
	}

	succeeded := false
	defer func() {
		if !succeeded {
			body.discard()
		}
	}()

	var err error
	switch {
	case resourceType.Name == policy.Robots.Name:
		err = body.receivePrefix(ctx, response.Body)
	case response.ContentLength > body.maxBytes:
		err = errTooLarge
	default:
		mayBeGzipFile := resourceType.Name == policy.Sitemap.Name
		err = body.receiveAll(ctx, response.Body, mayBeGzipFile)
	}

	if err != nil {
		return nil, err
	}

	succeeded = true
	return body, nil
}

// receivePrefix stores the decompressed body up to one byte beyond the limit, so that a parser can detect truncation.
func (s *spool) receivePrefix(ctx context.Context, source io.Reader) error {
	s.maxBytes++

	err := s.withDecompressedReader(source, func(decompressed io.Reader) error {
		return s.copyFrom(ctx, io.LimitReader(decompressed, s.maxBytes))
	})

	s.isCompressed = false

	return err
}

// receiveAll stores the complete body without decompressing it.
func (s *spool) receiveAll(ctx context.Context, source io.Reader, mayBeGzipFile bool) error {
	if err := s.copyFrom(ctx, io.LimitReader(source, maxUncheckedCompressedBytes)); err != nil {
		return err
	}

	if mayBeGzipFile && s.size >= int64(len(gzipMagic)) && bytes.HasPrefix(s.chunks[0][:], []byte(gzipMagic)) {
		s.isCompressed = true
	}

	if s.size < maxUncheckedCompressedBytes {
		return nil
	}

	if !s.isCompressed {
		return s.copyFrom(ctx, source)
	}

	remainder := io.TeeReader(source, spoolWriter{ctx: ctx, spool: s})
	return s.measureDecompressedSize(io.MultiReader(s.newReader(), remainder))
}

func (s *spool) copyFrom(ctx context.Context, source io.Reader) error {
	buffer := s.allocator.acquireChunk()
	defer s.allocator.chunkPool.Put(buffer)

	_, err := io.CopyBuffer(spoolWriter{ctx: ctx, spool: s}, source, buffer[:])
	return err
}

// spoolWriter adapts spool.write to io.Writer.
type spoolWriter struct {
	ctx   context.Context
	spool *spool
}

func (w spoolWriter) Write(data []byte) (int, error) {
	if err := w.spool.write(w.ctx, data); err != nil {
		return 0, err
	}

	return len(data), nil
}

func (s *spool) write(ctx context.Context, data []byte) error {
	s.size += int64(len(data))
	if s.size > s.maxBytes {
		return errTooLarge
	}

	if s.size > largeSpoolBytes && !s.isLarge {
		if err := s.allocator.largeSpoolSlots.Acquire(ctx, 1); err != nil {
			return err
		}

		s.isLarge = true
	}

	overflow := s.writeToMemory(data)
	if len(overflow) == 0 {
		return nil
	}

	if err := s.writeToFile(overflow); err != nil {
		return fmt.Errorf("%w: %w", errLocalResource, err)
	}

	return nil
}

// writeToMemory returns the part of data for which no memory is available.
func (s *spool) writeToMemory(data []byte) []byte {
	for len(data) > 0 && s.file == nil {
		chunkOffset := s.inMemoryBytes % chunkBytes
		if chunkOffset == 0 && !s.tryAppendChunk() {
			break
		}

		copiedBytes := copy(s.chunks[len(s.chunks)-1][chunkOffset:], data)
		s.inMemoryBytes += int64(copiedBytes)
		data = data[copiedBytes:]
	}

	return data
}

func (s *spool) tryAppendChunk() bool {
	if s.inMemoryBytes == maxSpoolMemoryBytes {
		return false
	}

	if len(s.chunks) > 0 && !s.allocator.spoolBudget.TryAcquire(chunkBytes) {
		return false
	}

	s.chunks = append(s.chunks, s.allocator.acquireChunk())
	return true
}

func (s *spool) writeToFile(data []byte) error {
	if s.file == nil {
		if err := os.MkdirAll(s.allocator.spoolDirectory, 0o700); err != nil {
			return err
		}

		file, err := os.CreateTemp(s.allocator.spoolDirectory, "shopwren-body-")
		if err != nil {
			return err
		}

		s.file = file

		// Where an open file can be unlinked, a killed process leaves nothing behind. Elsewhere discard removes it.
		_ = os.Remove(file.Name())
	}

	_, err := s.file.Write(data)
	return err
}

// ReadAt reads the stored bytes. The caller must not read beyond s.size.
func (s *spool) ReadAt(buffer []byte, offset int64) (int, error) {
	byteCount := 0
	for byteCount < len(buffer) && offset < s.inMemoryBytes {
		start := offset % chunkBytes
		end := min(chunkBytes, start+s.inMemoryBytes-offset)

		copiedBytes := copy(buffer[byteCount:], s.chunks[offset/chunkBytes][start:end])
		byteCount += copiedBytes
		offset += int64(copiedBytes)
	}

	if byteCount == len(buffer) {
		return byteCount, nil
	}

	fileByteCount, err := s.file.ReadAt(buffer[byteCount:], offset-s.inMemoryBytes)
	return byteCount + fileByteCount, err
}

// newReader returns a reader of the bytes stored so far.
func (s *spool) newReader() io.Reader { return io.NewSectionReader(s, 0, s.size) }

// discard releases the spool's memory and file. It is idempotent, and s may be nil.
func (s *spool) discard() {
	if s == nil {
		return
	}

	for _, usedChunk := range s.chunks {
		s.allocator.chunkPool.Put(usedChunk)
	}

	chargedChunkCount := max(len(s.chunks)-1, 0)
	s.allocator.spoolBudget.Release(int64(chargedChunkCount) * chunkBytes)

	if s.isLarge {
		s.allocator.largeSpoolSlots.Release(1)
	}

	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}

	*s = spool{allocator: s.allocator}
}
