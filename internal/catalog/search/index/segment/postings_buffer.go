package segment

import (
	"math/bits"
	"sync"
)

const (
	// maxCopiedPostingsBytes limits the memory of a PostingsBuffer. A query of many frequent words reads its further
	// postings from the mapping, which takes no heap but makes their pages resident.
	maxCopiedPostingsBytes = 16 << 20

	minPostingsChunkBytes = 128 << 10
)

// postingsChunkPools has a pool of *[]byte for each power of two. All buffers share them, so that each does not keep
// the memory of the largest query that it ever served.
var postingsChunkPools [bits.UintSize]sync.Pool

func computeSizeClass(length int) int { return bits.Len(uint(length - 1)) }

// PostingsBuffer holds the memory of the postings that were read since its last Reset.
type PostingsBuffer struct {
	chunks      []*[]byte
	unusedBytes []byte // of one of chunks
	terms       []TermPostings
	copiedBytes int
}

// Reset invalidates all postings that were read with the buffer, and releases their memory to other buffers.
func (b *PostingsBuffer) Reset() {
	for _, chunk := range b.chunks {
		postingsChunkPools[computeSizeClass(len(*chunk))].Put(chunk)
	}

	// Both would keep released chunks alive.
	clear(b.chunks)
	clear(b.terms)

	*b = PostingsBuffer{chunks: b.chunks[:0], terms: b.terms[:0]}
}

// allocateBytes does not clear the bytes.
func (b *PostingsBuffer) allocateBytes(length int) []byte {
	b.copiedBytes += length

	if length <= len(b.unusedBytes) {
		allocated := b.unusedBytes[:length:length]
		b.unusedBytes = b.unusedBytes[length:]

		return allocated
	}

	sizeClass := computeSizeClass(max(length, minPostingsChunkBytes))

	chunk, ok := postingsChunkPools[sizeClass].Get().(*[]byte)
	if !ok {
		chunk = new(make([]byte, 1<<sizeClass))
	}

	b.chunks = append(b.chunks, chunk)
	if rest := (*chunk)[length:]; len(rest) > len(b.unusedBytes) {
		b.unusedBytes = rest
	}

	return (*chunk)[:length:length]
}

// AllocateFromArena returns length values from the unused capacity of arena, which it replaces if that is too small.
// It does not clear them.
func AllocateFromArena[Value any](arena *[]Value, length int) []Value {
	start := len(*arena)
	if start+length > cap(*arena) {
		*arena = make([]Value, 0, cap(*arena)*3/2+length)
		start = 0
	}

	*arena = (*arena)[:start+length]

	return (*arena)[start : start+length : start+length]
}
