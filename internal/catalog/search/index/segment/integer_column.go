package segment

import (
	"encoding/binary"
	"math/bits"
)

// IntegerColumn is an array whose values take as many bytes as the greatest needs, which is none if all are zero.
type IntegerColumn struct {
	content     []byte
	width, mask uint32
}

// integerColumnPadding follows the values, so that each can be loaded as a uint32. Its last byte is the width.
const integerColumnPadding = 4

func encodeIntegerColumn(values []uint32) []byte {
	var union uint32
	for _, value := range values {
		union |= value
	}

	width := (bits.Len32(union) + 7) / 8
	content := make([]byte, width*len(values)+integerColumnPadding)

	for i, value := range values {
		binary.LittleEndian.PutUint32(content[i*width:], value)
	}

	content[len(content)-1] = byte(width)

	return content
}

func decodeIntegerColumn(content []byte) IntegerColumn {
	width := uint32(content[len(content)-1])
	return IntegerColumn{content: content, width: width, mask: 1<<(8*width) - 1}
}

func (f *File) readIntegerColumn(section sectionID) IntegerColumn {
	return decodeIntegerColumn(f.readSection[byte](section))
}

// Get returns the value at index.
func (c *IntegerColumn) Get(index uint32) uint32 {
	offset := int(index * c.width)
	return binary.LittleEndian.Uint32(c.content[offset:offset+4]) & c.mask
}
