package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shopwren/shopwren/internal/crawler/membudget"
)

const (
	// Larger bodies and parsed HTML trees use the large budget. Image and HTML bodies never do: their consumers may wait
	// for the large budget while they hold the body, which would deadlock.
	maxRegularBodyBytes = 10 << 20
	maxRegularTreeBytes = 8 << 20
	// memoryWaitTimeout bounds the wait for a budget in case callers never release their bodies.
	memoryWaitTimeout = 5 * time.Minute

	// Pooled buffers have a capacity of 1<<minBufferBits to 1<<maxBufferBits. Larger ones are rare and not pooled.
	minBufferBits = 15
	maxBufferBits = 23
)

var (
	// errLocalResource marks an error of this machine, which must not be attributed to the site.
	errLocalResource     = errors.New("buffer response body")
	errMemoryWaitTimeout = fmt.Errorf("%w: memory budget held by other sessions for %v", errLocalResource, memoryWaitTimeout)
)

// bodyAllocator manages the memory of response bodies, in two phases.
//
// During the transfer, a body is stored undecoded in a spool, which uses memory if some is free and otherwise a file.
// A site that never finishes therefore holds nothing that other sessions wait for. Once the body is complete and within
// its limit, it waits for a buffer of its size while holding no other buffer, which rules out deadlock.
type bodyAllocator struct {
	spoolDirectory string

	spoolBudget     *semaphore.Weighted
	bodyBudget      *semaphore.Weighted
	treeBudget      *semaphore.Weighted
	largeBudget     *semaphore.Weighted
	largeSpoolSlots *semaphore.Weighted
	// A catalog page triples in size when it is decoded, and then waits for the database. More than a few per core
	// only fill memory and evict CPU caches.
	catalogPageSlots *semaphore.Weighted

	chunkPool        sync.Pool
	decompressorPool sync.Pool
	bufferPools      [maxBufferBits + 1]sync.Pool // indexed by size class
}

func newBodyAllocator(spoolDirectory string, largeBudget *semaphore.Weighted) *bodyAllocator {
	catalogPageSlotCount := 2*runtime.GOMAXPROCS(0) + 2

	return &bodyAllocator{
		spoolDirectory:   cmp.Or(spoolDirectory, os.TempDir()),
		spoolBudget:      semaphore.NewWeighted(membudget.SpoolBytes),
		bodyBudget:       semaphore.NewWeighted(membudget.BodyBytes),
		treeBudget:       semaphore.NewWeighted(membudget.TreeBytes),
		largeBudget:      cmp.Or(largeBudget, membudget.Large),
		largeSpoolSlots:  semaphore.NewWeighted(maxLargeSpools),
		catalogPageSlots: semaphore.NewWeighted(int64(catalogPageSlotCount)),
	}
}

func (a *bodyAllocator) selectBodyBudget(capacity int) (budget *semaphore.Weighted, weight int64) {
	if capacity > maxRegularBodyBytes {
		return a.largeBudget, min(2*int64(capacity), membudget.LargeBytes) // includes the strings copied from the body
	}

	return a.bodyBudget, int64(capacity)
}

func (a *bodyAllocator) selectTreeBudget(size int64) (budget *semaphore.Weighted, weight int64) {
	if size > maxRegularTreeBytes {
		return a.largeBudget, min(size, membudget.LargeBytes)
	}

	return a.treeBudget, size
}

func acquireBudget(ctx context.Context, budget *semaphore.Weighted, weight int64) error {
	ctx, cancel := context.WithTimeoutCause(ctx, memoryWaitTimeout, errMemoryWaitTimeout)
	defer cancel()

	if err := budget.Acquire(ctx, weight); err != nil {
		return context.Cause(ctx)
	}

	return nil
}

// computeSizeClass returns the base-2 logarithm of size, rounded up.
func computeSizeClass(size int) int { return bits.Len(uint(size - 1)) }

func (a *bodyAllocator) acquireBuffer(ctx context.Context, size int) ([]byte, error) {
	sizeClass := max(computeSizeClass(size), minBufferBits)
	isPooled := sizeClass <= maxBufferBits

	capacity := size
	if isPooled {
		capacity = 1 << sizeClass
	}

	budget, weight := a.selectBodyBudget(capacity)
	if err := acquireBudget(ctx, budget, weight); err != nil {
		return nil, err
	}

	if isPooled {
		if buffer, ok := a.bufferPools[sizeClass].Get().(*[]byte); ok {
			return (*buffer)[:size], nil
		}
	}

	return make([]byte, size, capacity), nil
}

func (a *bodyAllocator) releaseBuffer(buffer []byte) {
	if buffer == nil {
		return
	}

	sizeClass := computeSizeClass(cap(buffer))
	if sizeClass <= maxBufferBits {
		a.bufferPools[sizeClass].Put(&buffer)
	}

	budget, weight := a.selectBodyBudget(cap(buffer))
	budget.Release(weight)
}

func (a *bodyAllocator) acquireChunk() *chunk {
	if pooledChunk, ok := a.chunkPool.Get().(*chunk); ok {
		return pooledChunk
	}

	return new(chunk)
}

// loadBody decompresses a complete spool into a buffer, which the caller must pass to releaseBuffer.
func (a *bodyAllocator) loadBody(ctx context.Context, body *spool) ([]byte, error) {
	if trailerSize, ok := body.readGzipTrailerSize(); ok {
		// After any other error the trailer may be wrong, so the size is measured below.
		buffer, err := a.readIntoBuffer(ctx, body, trailerSize)
		if err == nil || errors.Is(err, errLocalResource) || ctx.Err() != nil {
			return buffer, err
		}
	}

	size, err := body.computeDecompressedSize()
	if err != nil || size == 0 {
		return nil, err
	}

	return a.readIntoBuffer(ctx, body, size)
}

// readIntoBuffer returns an error unless the decompressed body has exactly size bytes.
func (a *bodyAllocator) readIntoBuffer(ctx context.Context, body *spool, size int64) ([]byte, error) {
	buffer, err := a.acquireBuffer(ctx, int(size))
	if err != nil {
		return nil, err
	}

	succeeded := false
	defer func() {
		if !succeeded {
			a.releaseBuffer(buffer)
		}
	}()

	err = body.withDecompressedReader(body.newReader(), func(decompressed io.Reader) error {
		if _, err := io.ReadFull(decompressed, buffer); err != nil {
			return err
		}

		_, err := countBytes(decompressed, 0) // expects EOF
		return err
	})
	if err != nil {
		return nil, err
	}

	succeeded = true
	return buffer, nil
}
