package segment

import (
	"encoding/binary"
	"hash/crc32"
	"unsafe"
)

// FormatVersion must be incremented when the layout or the text analysis changes, so that old files are rebuilt.
const FormatVersion = 20

const (
	// blockSize is the number of bytes of the body that one checksum covers.
	blockSize    = 4 << 10
	checksumSize = 4
	// sectionAlignment is the alignment of the body and of each section.
	sectionAlignment = 8

	headerSize  = int(unsafe.Sizeof(header{}))
	trailerSize = int(unsafe.Sizeof(trailer{}))
)

var castagnoliTable = crc32.MakeTable(crc32.Castagnoli)

type sectionID int

// The sections of a segment. Those that most searches read are adjacent, because the operating system maps the
// neighbors of each accessed page.
const (
	primaryTokenOffsetsSection sectionID = iota
	primaryTokensSection
	variantsSection
	variantKeysSection
	storedFieldOffsetsSection
	symbolTablesSection
	brandsSection
	categoriesSection
	attributeListsSection
	offerDetailsSection
	layerHeadersSection // one header per further layer
	shopRunsSection     // from here on, each layer has its own
	docValuesSection
	offerOffsetsSection
	offersSection
	packedOffersSection
	variantOffsetsSection
	codeBucketsSection
	inStockDocsSection
	earliestExpirySection
	docAttributesSection
	offerAttributesSection
	distinctFacetMasksSection
	facetMasksSection
	inStockFacetMasksSection
	offerSortOrdersSection
	statedShippingDocsSection
	sortBoundsSection // followed by one section for each further SortOrder
	sectionCount      = sortBoundsSection + sectionID(sortOrderCount)
)

// The sections of a dictionary.
const (
	hashSlotsSection sectionID = iota
	prefixesSection
	suffixesSection
	fuzzyOffsetsSection
	fuzzyEntriesSection
	termCountSection
	termBlocksSection
	termEntriesSection
)

// trailer ends a file, which consists of records, the body, one checksum per block of the body, and the trailer.
// Numbers are in native byte order, which must be little-endian, so that columns can be used in place.
type trailer struct{ BodyOffset, BodyLength uint32 }

// header starts the body.
type header struct {
	// Count is the number of documents of a segment, or the number of segments of a dictionary.
	Count, Version uint32
	Sections       [sectionCount]struct{ Start, Length uint32 }
}

// recordLocation locates a record, which consists of its content and the content's checksum. Length includes both.
type recordLocation struct{ Offset, Length uint32 }

func countBlocks(length int) int { return (length + blockSize - 1) / blockSize }

func computeBlockChecksum(body []byte, block int) uint32 {
	start := block * blockSize
	end := min(len(body), start+blockSize)

	return crc32.Checksum(body[start:end], castagnoliTable)
}

func computeBodyChecksum(blockChecksums []uint32) uint32 {
	return crc32.Checksum(castToBytes(blockChecksums), castagnoliTable)
}

// verifyRecord returns the content of record. It panics with ErrCorrupt if the checksum does not match.
func verifyRecord(record []byte) []byte {
	content := record[:len(record)-checksumSize]
	if crc32.Checksum(content, castagnoliTable) != binary.LittleEndian.Uint32(record[len(content):]) {
		panic(ErrCorrupt)
	}

	return content
}

// cutUvarint returns the varint at the start of content, and the bytes after it.
func cutUvarint(content []byte) (value uint64, rest []byte) {
	for i := 0; ; i++ {
		value |= uint64(content[i]&^varintContinuationBit) << (7 * i & 63)
		if content[i] < varintContinuationBit {
			return value, content[i+1:]
		}
	}
}

func appendLengthPrefixed[Content string | []byte](buffer []byte, content Content) []byte {
	buffer = binary.AppendUvarint(buffer, uint64(len(content)))
	return append(buffer, content...)
}

// cutLengthPrefixed is the inverse of appendLengthPrefixed.
func cutLengthPrefixed(buffer []byte) (content, rest []byte) {
	length, rest := cutUvarint(buffer)
	return rest[:length], rest[length:]
}

// castSlice reinterprets content. Value must not contain pointers. Records are not aligned, which amd64 and arm64 permit.
func castSlice[Value any](content []byte) []Value {
	count := len(content) / int(unsafe.Sizeof(*new(Value)))
	if count == 0 {
		return nil
	}

	return unsafe.Slice((*Value)(unsafe.Pointer(&content[0])), count)
}

// castToBytes reinterprets values. Value must have no padding, which holds arbitrary bytes of the process's memory.
func castToBytes[Value any](values []Value) []byte {
	data := unsafe.Pointer(unsafe.SliceData(values))
	return unsafe.Slice((*byte)(data), len(values)*int(unsafe.Sizeof(*new(Value))))
}

// allocateAlignedBytes returns length zero bytes that are aligned for any section.
func allocateAlignedBytes(length int) []byte {
	words := make([]uint64, length/8+1)
	return castToBytes(words)[:length]
}

func alignOffset(alignment, offset int) int { return (offset + alignment - 1) / alignment * alignment }
