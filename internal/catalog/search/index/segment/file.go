package segment

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// mappingAlignment is the granularity of the start of a mapping on Windows, and a multiple of the page size elsewhere.
const mappingAlignment = 64 << 10

// File holds the bytes of a [Segment] or a [Dictionary]. It is safe for concurrent use.
//
// Its body is accessed through a memory mapping. Its records make up most of the file, and a search needs few of them, so
// they are read with a system call and do not add to the resident memory of the process.
type File struct {
	header
	records          []byte // nil if they are not mapped
	recordsSize      int
	body             []byte
	blockChecksums   []uint32
	checksum         uint32          // of blockChecksums, when the file was loaded
	verifiedBlocks   []atomic.Uint64 // one bit per block
	verifiedSections [sectionCount]atomic.Bool
	source           io.ReaderAt
	osFile           *os.File // nil for an in-memory file
	mapping          mmap.MMap
}

// open maps the file at path. It returns ErrCorrupt if the file is missing or does not match checksum.
func (f *File) open(path string, checksum uint32, mapsRecords bool) error {
	osFile, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("open index file %s: %w: the file is missing", path, ErrCorrupt)
	}

	if err != nil {
		return fmt.Errorf("open index file: %w", err)
	}

	f.source = osFile
	f.osFile = osFile

	if err := f.mapContent(checksum, mapsRecords); err != nil {
		closeErr := f.Close()
		return fmt.Errorf("open index file %s: %w", path, errors.Join(err, closeErr))
	}

	return nil
}

func (f *File) mapContent(expectedChecksum uint32, mapsRecords bool) error {
	fileInfo, err := f.osFile.Stat()
	if err != nil {
		return err
	}

	bodyOffset, bodyLength, err := f.readTrailer(fileInfo.Size())
	if err != nil {
		return err
	}

	mappingOffset := 0
	if !mapsRecords {
		mappingOffset = bodyOffset - bodyOffset%mappingAlignment
	}

	f.mapping, err = mmap.MapRegion(f.osFile, int(fileInfo.Size())-mappingOffset, mmap.RDONLY, 0, int64(mappingOffset))
	if err != nil {
		return fmt.Errorf("map file: %w", err)
	}

	if mapsRecords {
		f.records = f.mapping[:bodyOffset]
	}

	return f.runValidation(func() {
		f.loadBody(f.mapping[bodyOffset-mappingOffset:], bodyLength)
		if f.checksum != expectedChecksum {
			panic(ErrCorrupt)
		}
	})
}

// loadBytes makes f an in-memory file with a copy of content. It panics with ErrCorrupt if content is invalid.
func (f *File) loadBytes(content []byte) {
	aligned := allocateAlignedBytes(len(content))
	copy(aligned, content)
	f.source = bytes.NewReader(aligned)

	bodyOffset, bodyLength, err := f.readTrailer(int64(len(aligned)))
	if err != nil {
		panic(err)
	}

	f.records = aligned[:bodyOffset]
	f.loadBody(aligned[bodyOffset:], bodyLength)
}

func (f *File) readTrailer(fileSize int64) (bodyOffset, bodyLength int, err error) {
	var trailers [1]trailer

	// A read error implies a short read.
	trailerOffset := fileSize - int64(trailerSize)
	bytesRead, _ := f.source.ReadAt(castToBytes(trailers[:]), trailerOffset)

	bodyOffset = int(trailers[0].BodyOffset)
	bodyLength = int(trailers[0].BodyLength)
	checksumsEnd := bodyOffset + bodyLength + checksumSize*countBlocks(bodyLength)

	if bytesRead < trailerSize || bodyOffset%sectionAlignment != 0 || bodyLength < headerSize || int64(checksumsEnd) != trailerOffset {
		return 0, 0, fmt.Errorf("%w: the trailer does not match the file size %d", ErrCorrupt, fileSize)
	}

	f.recordsSize = bodyOffset

	return bodyOffset, bodyLength, nil
}

// loadBody takes the file from the start of its body. It panics with ErrCorrupt if the header is invalid.
func (f *File) loadBody(content []byte, bodyLength int) {
	f.body = content[:bodyLength:bodyLength]
	f.blockChecksums = castSlice[uint32](content[bodyLength : len(content)-trailerSize])
	f.checksum = computeBodyChecksum(f.blockChecksums)
	f.verifiedBlocks = make([]atomic.Uint64, len(f.blockChecksums)/64+1)
	f.header = castSlice[header](f.readVerifiedBytes(0, headerSize))[0]

	if f.Version != FormatVersion {
		panic(ErrCorrupt)
	}
}

// Close unmaps the file. Except for strings, no value that was read from it may be used afterwards.
// A second call does nothing.
func (f *File) Close() error {
	var unmapErr, closeErr error
	if f.mapping != nil {
		unmapErr = f.mapping.Unmap()
	}

	if f.osFile != nil {
		closeErr = f.osFile.Close()
		f.osFile = nil
	}

	return errors.Join(unmapErr, closeErr)
}

// readRecord verifies and returns the content of a record. It reuses buffer if that has the capacity.
func (f *File) readRecord(location recordLocation, buffer []byte) []byte {
	// The location may come from a block that was overwritten after its verification.
	if int(location.Offset)+int(location.Length) > f.recordsSize {
		panic(ErrCorrupt)
	}

	record := slices.Grow(buffer[:0], int(location.Length))[:location.Length]

	// A read error implies a short read.
	bytesRead, _ := f.source.ReadAt(record, int64(location.Offset))
	if bytesRead < len(record) {
		panic(ErrCorrupt)
	}

	return verifyRecord(record)
}

func (f *File) readVerifiedBytes(start, length int) []byte {
	for block := uint(start) / blockSize; block*blockSize < uint(start+length); block++ {
		if f.verifiedBlocks[block/64].Load()>>(block%64)&1 == 0 {
			f.verifyBlock(int(block))
		}
	}

	return f.body[start : start+length]
}

func (f *File) verifyBlock(block int) {
	if computeBlockChecksum(f.body, block) != f.blockChecksums[block] {
		panic(ErrCorrupt)
	}

	f.verifiedBlocks[block/64].Or(1 << (block % 64))
}

// readSection verifies and returns a whole section.
func (f *File) readSection[Value any](section sectionID) []Value {
	start := int(f.Sections[section].Start)
	length := int(f.Sections[section].Length)

	if !f.verifiedSections[section].Load() {
		f.readVerifiedBytes(start, length)
		f.verifiedSections[section].Store(true)
	}

	return castSlice[Value](f.body[start : start+length])
}

// readSectionRange verifies and returns count entries of a section, without accessing the others.
func (f *File) readSectionRange[Value any](section sectionID, firstIndex, count int) []Value {
	entrySize := int(unsafe.Sizeof(*new(Value)))
	start := int(f.Sections[section].Start) + firstIndex*entrySize

	return castSlice[Value](f.readVerifiedBytes(start, count*entrySize))
}

// readDocBytes returns the bytes of doc in a section of variable-length entries, whose offsets are in offsetsSection.
func (f *File) readDocBytes(offsetsSection, section sectionID, doc DocID) []byte {
	offsets := f.readIntegerColumn(offsetsSection)
	start := offsets.Get(uint32(doc))
	end := offsets.Get(uint32(doc) + 1)

	return f.readSectionRange[byte](section, int(start), int(end-start))
}

func (f *File) countSectionEntries[Value any](section sectionID) int {
	return int(f.Sections[section].Length) / int(unsafe.Sizeof(*new(Value)))
}
