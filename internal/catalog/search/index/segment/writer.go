package segment

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
)

const maxChunkSize = 1 << 20

// chunkedBuffer accumulates bytes without copying them when it grows.
type chunkedBuffer struct {
	chunks [][]byte
	length int
}

func (b *chunkedBuffer) add(content []byte) {
	last := len(b.chunks) - 1
	if last < 0 || cap(b.chunks[last])-len(b.chunks[last]) < len(content) {
		capacity := max(len(content), min(b.length, maxChunkSize))
		b.chunks = append(b.chunks, make([]byte, 0, capacity))
		last++
	}

	b.chunks[last] = append(b.chunks[last], content...)
	b.length += len(content)
}

const writeBufferSize = 64 << 10

// fileWriter writes a [File]. The bufio.Writer retains the first error, which finish returns.
type fileWriter struct {
	buffer *bufio.Writer
	length int

	bodyOffset     int
	blockChecksums []uint32
}

func newFileWriter(output io.Writer) fileWriter {
	return fileWriter{buffer: bufio.NewWriterSize(output, writeBufferSize)}
}

func (w *fileWriter) write(content []byte) {
	_, _ = w.buffer.Write(content)
	w.length += len(content)
}

func (w *fileWriter) writeRecord(content []byte) recordLocation {
	location := recordLocation{Offset: uint32(w.length), Length: uint32(len(content) + checksumSize)}

	w.write(content)
	w.write(binary.LittleEndian.AppendUint32(w.buffer.AvailableBuffer(), crc32.Checksum(content, castagnoliTable)))

	return location
}

// writeBody writes content and updates the checksums of the blocks that it spans.
func (w *fileWriter) writeBody(content []byte) {
	offset := w.length - w.bodyOffset
	w.write(content)

	for len(content) > 0 {
		checksum := &w.blockChecksums[offset/blockSize]
		byteCount := min(len(content), blockSize-offset%blockSize)
		*checksum = crc32.Update(*checksum, castagnoliTable, content[:byteCount])

		content = content[byteCount:]
		offset += byteCount
	}
}

func makePadding(length int) []byte {
	return make([]byte, alignOffset(sectionAlignment, length)-length)
}

// finish writes everything that follows the records, and returns the file's checksum. A dictionary has one layer.
// A further layer shares each section of the first that it does not have.
func (w *fileWriter) finish(count int, sectionsByLayer ...*[sectionCount][]byte) (uint32, error) {
	headers := make([]header, len(sectionsByLayer))
	headers[0] = header{Count: uint32(count), Version: FormatVersion}

	if len(headers) > 1 {
		sectionsByLayer[0][layerHeadersSection] = castToBytes(headers[1:])
	}

	bodyChunks := [][]byte{castToBytes(headers[:1])}
	bodyLength := headerSize

	for layer, sections := range sectionsByLayer {
		headers[layer] = headers[0]

		for i, section := range sections {
			if layer > 0 && !isLayerSection(sectionID(i)) {
				continue
			}

			headers[layer].Sections[i].Start = uint32(bodyLength)
			headers[layer].Sections[i].Length = uint32(len(section))

			bodyChunks = append(bodyChunks, section, makePadding(len(section)))
			bodyLength = alignOffset(sectionAlignment, bodyLength+len(section))
		}
	}

	w.write(makePadding(w.length))
	w.bodyOffset = w.length
	w.blockChecksums = make([]uint32, countBlocks(bodyLength))

	for _, chunk := range bodyChunks {
		w.writeBody(chunk)
	}

	w.write(castToBytes(w.blockChecksums))
	w.write(castToBytes([]trailer{{BodyOffset: uint32(w.bodyOffset), BodyLength: uint32(bodyLength)}}))

	if err := w.buffer.Flush(); err != nil {
		return 0, err
	}

	return computeBodyChecksum(w.blockChecksums), nil
}
