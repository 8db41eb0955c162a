package segment

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"
)

// codesPerBucket is the mean number of entries in a record of the hash table of codes.
const codesPerBucket = 128

// codeEntry states that a variant has a SKU or GTIN. Only documents with several variants have entries.
type codeEntry struct {
	Key          uint32 // see EncodeCodeKey
	Doc          DocID
	VariantIndex uint16
}

func compareCodeEntries(a, b codeEntry) int { return cmp.Compare(a.Doc, b.Doc) }

func computeCodeBucket(key uint32, bucketCount int) int {
	return int(uint64(key) * uint64(bucketCount) >> 32)
}

// addCode adds a code of a variant of the current document.
func (b *Builder) addCode(code string, variantIndex int) {
	b.termBuffer = b.termBuffer[:0]
	b.tokenizer.Reset(code)

	for b.tokenizer.Next() {
		b.termBuffer = append(b.termBuffer, b.tokenizer.Text...)
	}

	if len(b.termBuffer) > 0 && variantIndex <= math.MaxUint16 {
		doc := DocID(len(b.productNumbers) - 1)
		b.codes = append(b.codes, codeEntry{Key: EncodeCodeKey(b.termBuffer), Doc: doc, VariantIndex: uint16(variantIndex)})
	}
}

// writeCodeBuckets writes the codes of the current layer, and returns the location of each bucket. A bucket has its
// entries by ascending key: the varint of the distance from the previous key, the document, and the varint of the variant.
func (b *Builder) writeCodeBuckets() []recordLocation {
	buckets := make([][]codeEntry, (len(b.codes)+codesPerBucket-1)/codesPerBucket)
	for _, code := range b.codes {
		bucket := computeCodeBucket(code.Key, len(buckets))
		buckets[bucket] = append(buckets[bucket], code)
	}

	var record []byte

	locations := make([]recordLocation, len(buckets))
	for i, bucket := range buckets {
		record = appendCodeBucket(record[:0], bucket)
		locations[i] = b.writer.writeRecord(record)
	}

	return locations
}

func appendCodeBucket(record []byte, bucket []codeEntry) []byte {
	slices.SortFunc(bucket, func(a, b codeEntry) int { return cmp.Compare(a.Key, b.Key) })

	previousKey := codeKeyKind
	for _, code := range bucket {
		record = binary.AppendUvarint(record, uint64(code.Key-previousKey)>>keyKindBitCount)
		record = binary.LittleEndian.AppendUint16(record, code.Doc)
		record = binary.AppendUvarint(record, uint64(code.VariantIndex))
		previousKey = code.Key
	}

	return record
}

// appendCodeEntries appends the entries of docs that have key.
func (s *Segment) appendCodeEntries(entries []codeEntry, key uint32, docs DocSet) []codeEntry {
	bucketCount := s.countSectionEntries[recordLocation](codeBucketsSection)
	if bucketCount == 0 {
		return entries
	}

	location := s.readSectionRange[recordLocation](codeBucketsSection, computeCodeBucket(key, bucketCount), 1)[0]
	record := s.readRecord(location, nil)

	for entryKey := codeKeyKind; len(record) > 0 && entryKey <= key; {
		distance, rest := cutUvarint(record)
		doc := binary.LittleEndian.Uint16(rest)
		variantIndex, rest := cutUvarint(rest[docIDSize:])

		entryKey += uint32(distance) << keyKindBitCount
		record = rest

		if entryKey == key && docs.Has(doc) {
			entries = append(entries, codeEntry{Key: key, Doc: doc, VariantIndex: uint16(variantIndex)})
		}
	}

	return entries
}

// findDocCodes returns those of the sorted entries that belong to doc.
func findDocCodes(entries []codeEntry, doc DocID) []codeEntry {
	if len(entries) == 0 {
		return nil
	}

	start := sort.Search(len(entries), func(i int) bool { return entries[i].Doc >= doc })
	end := sort.Search(len(entries), func(i int) bool { return entries[i].Doc > doc })

	return entries[start:end]
}
