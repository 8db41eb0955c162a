package fieldcodec

import (
	"encoding/binary"
	"strconv"
	"unsafe"
)

// A text delta encodes a text by its difference from the previous one of a list or column, because the IDs, SKUs,
// names and image URLs of one product are similar. A text consists of a stem and an optional trailing decimal number.
// The fields are:
//
//   - a header with the length of the literal and the flags below
//   - with hasAffixes, the lengths of the prefix and the suffix that the stem shares with the previous stem
//   - the literal, which is the rest of the stem
//   - with hasNumber, the difference from the previous number
//
// A header without a literal length means that the stem equals the previous one.
const (
	hasNumber = 1 << iota
	hasAffixes
	headerFlagCount = iota
)

const (
	// maxNumberDigits keeps a number, and the difference of two, within an int64.
	maxNumberDigits = 18
	// minAffixBytes is the length from which affixes save more than their two fields cost.
	minAffixBytes = 3
)

// splitTrailingNumber returns text and 0 if it has no trailing number. Leading zeros belong to the stem.
func splitTrailingNumber(text string) (stem string, number int64) {
	stemLength := len(text)
	weight := int64(1)

	for i := len(text) - 1; i >= max(0, len(text)-maxNumberDigits); i-- {
		digit := text[i] - '0'
		if digit > 9 {
			break
		}

		if digit != 0 || weight == 1 {
			stemLength = i
		}

		number += int64(digit) * weight
		weight *= 10
	}

	return text[:stemLength], number
}

// computeAffixLengths returns the lengths of the common prefix and suffix, which do not overlap.
func computeAffixLengths(a, b string) (prefixLength, suffixLength int) {
	maxLength := min(len(a), len(b))

	for prefixLength < maxLength && a[prefixLength] == b[prefixLength] {
		prefixLength++
	}

	for prefixLength+suffixLength < maxLength && a[len(a)-1-suffixLength] == b[len(b)-1-suffixLength] {
		suffixLength++
	}

	return prefixLength, suffixLength
}

// AppendTextDelta appends the difference of text from previous.
func AppendTextDelta(buffer []byte, text, previous string) []byte {
	stem, number := splitTrailingNumber(text)
	previousStem, previousNumber := splitTrailingNumber(previous)

	if len(stem) == len(text) {
		return appendStem(buffer, stem, previousStem, 0)
	}

	buffer = appendStem(buffer, stem, previousStem, hasNumber)

	return AppendInt(buffer, number-previousNumber)
}

func appendStem(buffer []byte, stem, previousStem string, flags uint64) []byte {
	if stem == previousStem {
		return binary.AppendUvarint(buffer, flags)
	}

	prefixLength, suffixLength := computeAffixLengths(stem, previousStem)

	literal := stem
	if prefixLength+suffixLength >= minAffixBytes {
		literal = stem[prefixLength : len(stem)-suffixLength]
		flags |= hasAffixes
	}

	buffer = binary.AppendUvarint(buffer, uint64(len(literal)+1)<<headerFlagCount|flags)

	if flags&hasAffixes != 0 {
		buffer = binary.AppendUvarint(buffer, uint64(prefixLength))
		buffer = binary.AppendUvarint(buffer, uint64(suffixLength))
	}

	return append(buffer, literal...)
}

// ReadTextDelta reads the result of AppendTextDelta.
func (d *Decoder) ReadTextDelta(previous string) string {
	// Most values decode to less than this multiple of their size, so their texts take one allocation.
	const typicalExpansion = 3

	if d.decodedTexts == nil {
		d.decodedTexts = make([]byte, 0, typicalExpansion*(len(d.encoded)-d.offset))
	}

	start := len(d.decodedTexts)
	previousStem, previousNumber := splitTrailingNumber(previous)

	header := d.readUint()
	d.readStem(header, previousStem)

	if header&hasNumber != 0 {
		d.decodedTexts = strconv.AppendInt(d.decodedTexts, previousNumber+d.ReadInt(), 10)
	}

	// The bytes never change, because decodedTexts is only appended to.
	text := d.decodedTexts[start:]

	return unsafe.String(unsafe.SliceData(text), len(text))
}

// readStem appends the stem to decodedTexts.
func (d *Decoder) readStem(header uint64, previousStem string) {
	if header>>headerFlagCount == 0 {
		d.decodedTexts = append(d.decodedTexts, previousStem...)
		return
	}

	var prefixLength, suffixLength uint64
	if header&hasAffixes != 0 {
		prefixLength = d.readUint()
		suffixLength = d.readUint()
	}

	literalLength := header>>headerFlagCount - 1
	stemLength := uint64(len(previousStem))

	if prefixLength > stemLength || suffixLength > stemLength-prefixLength || literalLength > uint64(len(d.encoded)-d.offset) {
		d.MarkCorrupt()
		return
	}

	d.decodedTexts = append(d.decodedTexts, previousStem[:prefixLength]...)
	d.decodedTexts = append(d.decodedTexts, d.encoded[d.offset:][:literalLength]...)
	d.decodedTexts = append(d.decodedTexts, previousStem[stemLength-suffixLength:]...)
	d.offset += int(literalLength)
}

// AppendSimilarStrings is AppendStrings for texts of which each resembles the previous one.
func AppendSimilarStrings(buffer []byte, texts []string) []byte {
	buffer = AppendInt(buffer, len(texts))

	previous := ""
	for _, text := range texts {
		buffer = AppendTextDelta(buffer, text, previous)
		previous = text
	}

	return buffer
}

// ReadSimilarStrings reads the result of AppendSimilarStrings.
func (d *Decoder) ReadSimilarStrings() []string {
	texts := d.ReadList[string]()

	previous := ""
	for i := range texts {
		texts[i] = d.ReadTextDelta(previous)
		previous = texts[i]
	}

	return texts
}
