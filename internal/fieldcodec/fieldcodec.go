// Package fieldcodec encodes the binary values of the database and of the search index, which are sequences of fields.
// Numbers are signed varints, and strings and lists have a length prefix. The encoding is part of the stored format.
package fieldcodec

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// AppendInt appends a number, which takes one byte from -64 to 63.
func AppendInt[Number ~int | ~int64](buffer []byte, number Number) []byte {
	return binary.AppendVarint(buffer, int64(number))
}

// EncodeFloat reverses the bytes of number, because those of a round number are mostly trailing zeros.
func EncodeFloat(number float64) int64 {
	return int64(bits.ReverseBytes64(math.Float64bits(number)))
}

// DecodeFloat is the inverse of EncodeFloat.
func DecodeFloat(encoded int64) float64 {
	return math.Float64frombits(bits.ReverseBytes64(uint64(encoded)))
}

// AppendFloat appends the result of EncodeFloat.
func AppendFloat(buffer []byte, number float64) []byte {
	return AppendInt(buffer, EncodeFloat(number))
}

// AppendString appends the length and the bytes of text.
func AppendString(buffer []byte, text string) []byte {
	buffer = AppendInt(buffer, len(text))
	return append(buffer, text...)
}

// AppendStrings appends the number of texts, and then each one.
func AppendStrings(buffer []byte, texts []string) []byte {
	buffer = AppendInt(buffer, len(texts))
	for _, text := range texts {
		buffer = AppendString(buffer, text)
	}

	return buffer
}

// Decoder reads fields, and must not be copied once it has. After an error its results are meaningless, and IsCorrupt is true.
type Decoder struct {
	encoded      []byte
	encodedText  string // a copy of encoded that ReadString creates, so that all strings share one allocation
	decodedTexts []byte // the memory of the texts that are stored as deltas
	offset       int
	isCorrupt    bool
}

// NewDecoder returns a Decoder at the first field of encoded.
func NewDecoder(encoded []byte) Decoder {
	return Decoder{encoded: encoded}
}

// IsComplete reports whether all input was read without an error.
func (d *Decoder) IsComplete() bool {
	return !d.isCorrupt && d.offset == len(d.encoded)
}

// IsCorrupt reports whether a field was invalid.
func (d *Decoder) IsCorrupt() bool {
	return d.isCorrupt
}

// MarkCorrupt records that the caller found a field to be invalid.
func (d *Decoder) MarkCorrupt() {
	d.isCorrupt = true
	d.offset = len(d.encoded)
}

func (d *Decoder) readUint() uint64 {
	const continuationBit = 0x80

	// Most numbers have one byte.
	if d.offset < len(d.encoded) && d.encoded[d.offset] < continuationBit {
		d.offset++
		return uint64(d.encoded[d.offset-1])
	}

	number, size := binary.Uvarint(d.encoded[d.offset:])
	if size <= 0 {
		d.MarkCorrupt()
		return 0
	}

	d.offset += size
	return number
}

// ReadInt reads the result of AppendInt.
func (d *Decoder) ReadInt() int64 {
	zigzag := d.readUint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// ReadFloat reads the result of AppendFloat.
func (d *Decoder) ReadFloat() float64 {
	return DecodeFloat(d.ReadInt())
}

// ReadLength reads the length of a string or list, which cannot exceed the number of remaining bytes.
func (d *Decoder) ReadLength() int {
	length := d.ReadInt()
	if length < 0 || length > int64(len(d.encoded)-d.offset) {
		d.MarkCorrupt()
		return 0
	}

	return int(length)
}

// ReadBytes reads the result of AppendString as a slice of the input.
func (d *Decoder) ReadBytes() []byte {
	length := d.ReadLength()
	d.offset += length

	return d.encoded[d.offset-length : d.offset]
}

// ReadString reads the result of AppendString. The result does not refer to the input.
func (d *Decoder) ReadString() string {
	length := d.ReadLength()
	if length == 0 {
		return ""
	}

	if d.encodedText == "" {
		d.encodedText = string(d.encoded)
	}

	d.offset += length

	return d.encodedText[d.offset-length : d.offset]
}

// ReadList reads a length, and returns that many zero values for the caller to read into. It returns nil for an empty list.
// Each element must take at least one byte.
func (d *Decoder) ReadList[Element any]() []Element {
	length := d.ReadLength()
	if length == 0 {
		return nil
	}

	return make([]Element, length)
}

// ReadStrings reads the result of AppendStrings.
func (d *Decoder) ReadStrings() []string {
	texts := d.ReadList[string]()
	for i := range texts {
		texts[i] = d.ReadString()
	}

	return texts
}
