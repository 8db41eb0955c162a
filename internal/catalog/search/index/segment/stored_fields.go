package segment

// StoredFields is what a hit shows of a document in one market. The segment compresses Text, and stores Binary verbatim.
type StoredFields struct{ Binary, Text []byte }

// A document has one record with the length-prefixed Binary and Text of each of its markets. The records are consecutive.
const (
	// docsPerSymbolTable is about the size of a shop, whose products repeat the same words, brands and URL prefixes.
	docsPerSymbolTable = 1024
	// trainingSampleBytes is the approximate amount of text from which a symbol table is built.
	trainingSampleBytes = 16 << 10
)

// storedFieldsBuilder buffers the records of the documents that share a symbol table.
type storedFieldsBuilder struct {
	pendingRecords     []byte // with uncompressed texts
	pendingRecordEnds  []int
	storedFieldOffsets []uint32 // per written document, followed by the end offset
	symbolTables       []symbolTable
	symbolEncoder      *symbolEncoder
}

func newStoredFieldsBuilder() storedFieldsBuilder {
	return storedFieldsBuilder{storedFieldOffsets: []uint32{0}, symbolEncoder: newSymbolEncoder()}
}

func appendMarketFields(record []byte, fields StoredFields) []byte {
	return appendLengthPrefixed(appendLengthPrefixed(record, fields.Binary), fields.Text)
}

func cutMarketFields(record []byte) (fields StoredFields, rest []byte) {
	fields.Binary, rest = cutLengthPrefixed(record)
	fields.Text, rest = cutLengthPrefixed(rest)

	return fields, rest
}

func (b *Builder) addStoredFields(document *Document) {
	for layerIndex := range 1 + len(document.FurtherMarkets) {
		b.pendingRecords = appendMarketFields(b.pendingRecords, document.getMarket(layerIndex).StoredFields)
	}

	b.pendingRecordEnds = append(b.pendingRecordEnds, len(b.pendingRecords))
	if len(b.pendingRecordEnds) == docsPerSymbolTable {
		b.flushStoredFields()
	}
}

// flushStoredFields builds a symbol table for the pending records, and writes them.
func (b *Builder) flushStoredFields() {
	if len(b.pendingRecordEnds) == 0 {
		return
	}

	b.symbolEncoder.train(sampleTexts(b.pendingRecords))
	b.symbolTables = append(b.symbolTables, b.symbolEncoder.table)

	var record, codes []byte

	start := 0
	for _, end := range b.pendingRecordEnds {
		record = record[:0]

		for rest := b.pendingRecords[start:end]; len(rest) > 0; {
			var fields StoredFields
			fields, rest = cutMarketFields(rest)

			codes = b.symbolEncoder.appendEncoded(codes[:0], fields.Text)
			record = appendMarketFields(record, StoredFields{Binary: fields.Binary, Text: codes})
		}

		b.writer.writeRecord(record)
		b.storedFieldOffsets = append(b.storedFieldOffsets, uint32(b.writer.length))
		start = end
	}

	b.pendingRecords = b.pendingRecords[:0]
	b.pendingRecordEnds = b.pendingRecordEnds[:0]
}

// sampleTexts returns evenly spaced texts of records.
func sampleTexts(records []byte) [][]byte {
	var (
		texts      [][]byte
		totalBytes int
	)

	for len(records) > 0 {
		var fields StoredFields
		fields, records = cutMarketFields(records)

		text := fields.Text[:min(len(fields.Text), trainingSampleBytes/8)]
		texts = append(texts, text)
		totalBytes += len(text)
	}

	samples := texts[:0]
	seenBytes := 0
	sampledBytes := 0

	for _, text := range texts {
		seenBytes += len(text)

		if sampledBytes*totalBytes < seenBytes*trainingSampleBytes {
			samples = append(samples, text)
			sampledBytes += len(text)
		}
	}

	return samples
}

// StoredFieldsBuffer is the scratch memory of [Segment.ReadStoredFields].
type StoredFieldsBuffer struct{ record, firstText, furtherText []byte }

func (s *Segment) readStoredRecord(doc DocID, buffer []byte) []byte {
	offsets := s.readSectionRange[uint32](storedFieldOffsetsSection, int(doc), 2)
	return s.readRecord(recordLocation{Offset: offsets[0], Length: offsets[1] - offsets[0]}, buffer)
}

// ReadStoredFields returns the stored fields of a document's first market, and those in the layer at layerIndex if that
// is a further one. They are valid until the next call with buffer.
func (s *Segment) ReadStoredFields(doc DocID, layerIndex int, buffer *StoredFieldsBuffer) (first, further StoredFields) {
	buffer.record = s.readStoredRecord(doc, buffer.record)
	table := &s.readSectionRange[symbolTable](symbolTablesSection, int(doc/docsPerSymbolTable), 1)[0]

	first, rest := cutMarketFields(buffer.record)
	for range layerIndex {
		further, rest = cutMarketFields(rest)
	}

	buffer.firstText = table.appendDecoded(buffer.firstText[:0], first.Text)
	buffer.furtherText = table.appendDecoded(buffer.furtherText[:0], further.Text)
	first.Text = buffer.firstText
	further.Text = buffer.furtherText

	return first, further
}
