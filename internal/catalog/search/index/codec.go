package index

import (
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/fieldcodec"
	"github.com/shopwren/shopwren/internal/model"
)

// codec is a symmetric encoder and decoder of fields. Each method takes a pointer, and either appends the value to
// the output or replaces it with the next value of the input. A reference is an earlier value that the field often equals.
//
// There are three streams. Booleans are bits of flags, words are in a text that the segment compresses, and all else
// is in the encoding of fieldcodec.
type codec struct {
	isEncoding bool
	flags      []byte
	flagCount  uint

	output, outputText []byte

	input     fieldcodec.Decoder
	inputText string // decoded strings are substrings of it, which avoids allocations
}

// encodeFields returns the fields that code passes to its codec. It reuses the memory of buffers.
func encodeFields(buffers segment.StoredFields, code func(*codec)) segment.StoredFields {
	encoder := codec{isEncoding: true, output: buffers.Binary[:0], outputText: buffers.Text[:0]}
	code(&encoder)

	header := fieldcodec.AppendString(make([]byte, 0, 64), string(encoder.flags))

	return segment.StoredFields{Binary: slices.Insert(encoder.output, 0, header...), Text: encoder.outputText}
}

func newDecoder(fields segment.StoredFields) *codec {
	decoder := &codec{input: fieldcodec.NewDecoder(fields.Binary), inputText: string(fields.Text)}
	decoder.flags = decoder.input.ReadBytes()

	return decoder
}

// codeFlag encodes and returns value, or decodes and returns the next value.
func (c *codec) codeFlag(value bool) bool {
	index := c.flagCount
	c.flagCount++

	if !c.isEncoding {
		return c.flags[index/8]>>(index%8)&1 != 0
	}

	if index%8 == 0 {
		c.flags = append(c.flags, 0)
	}

	if value {
		c.flags[index/8] |= 1 << (index % 8)
	}

	return value
}

func (c *codec) codeBool(value *bool) {
	*value = c.codeFlag(*value)
}

// codeInt is like codeFlag. A value that equals reference takes one bit.
func (c *codec) codeInt(value, reference int64) int64 {
	switch {
	case !c.codeFlag(value != reference):
		return reference
	case !c.isEncoding:
		return reference + c.input.ReadInt()
	}

	c.output = fieldcodec.AppendInt(c.output, value-reference)

	return value
}

func codeInteger[Value ~int | ~uint8](c *codec, value *Value, reference Value) {
	*value = Value(c.codeInt(int64(*value), int64(reference)))
}

func (c *codec) codeLength(length int) int {
	return int(c.codeInt(int64(length), 0))
}

func (c *codec) codeFloat(value *float64) {
	*value = fieldcodec.DecodeFloat(c.codeInt(fieldcodec.EncodeFloat(*value), 0))
}

func (c *codec) codeAmount(value *model.Amount, reference model.Amount) {
	switch {
	case !c.codeFlag(*value != reference):
		*value = reference
	case !c.codeFlag(value.IsKnown()):
		*value = model.Amount{}
	case c.codeFlag(value.Units()%segment.UnitsPerCent == 0):
		*value = model.AmountFromUnits(segment.UnitsPerCent * c.codeInt(value.Units()/segment.UnitsPerCent, 0))
	default:
		*value = model.AmountFromUnits(c.codeInt(value.Units(), 0))
	}
}

func (c *codec) codeAmounts(values ...*model.Amount) {
	for _, value := range values {
		c.codeAmount(value, model.Amount{})
	}
}

var unixEpoch = time.Unix(0, 0)

func (c *codec) codeTime(value *time.Time, reference time.Time) {
	milliseconds := c.codeInt(value.UnixMilli(), reference.UnixMilli())
	*value = time.UnixMilli(milliseconds).UTC()
}

func (c *codec) codeString(value *string) {
	length := c.codeLength(len(*value))
	if c.isEncoding {
		c.outputText = append(c.outputText, *value...)
		return
	}

	*value = c.inputText[:length]
	c.inputText = c.inputText[length:]
}

func (c *codec) codeStrings(values ...*string) {
	for _, value := range values {
		c.codeString(value)
	}
}

func (c *codec) codeRepeatedString(value *string, reference string) {
	if c.codeFlag(*value != reference) {
		c.codeString(value)
	} else {
		*value = reference
	}
}

// codeVariantName omits the first option, or all further ones, if reference has the same.
func (c *codec) codeVariantName(name *string, reference string) {
	if !c.codeFlag(*name != reference) {
		*name = reference
		return
	}

	first, further := splitFirstOption(*name)
	referenceFirst, referenceFurther := splitFirstOption(reference)

	c.codeRepeatedString(&first, referenceFirst)
	c.codeRepeatedString(&further, referenceFurther)

	if !c.isEncoding {
		*name = first + further
	}
}

// splitFirstOption leaves the separator at the start of further.
func splitFirstOption(name string) (first, further string) {
	first, _, _ = strings.Cut(name, model.OptionSeparator)
	return first, name[len(first):]
}

// codeIdentifier is for an ID or a code, which mostly differs from reference in a few digits.
func (c *codec) codeIdentifier(value *string, reference string) {
	switch {
	case !c.codeFlag(*value != reference):
		*value = reference
	case c.isEncoding:
		c.output = fieldcodec.AppendTextDelta(c.output, *value, reference)
	default:
		*value = c.input.ReadTextDelta(reference)
	}
}

// codeURL omits the start of the last path segment as far as it equals the slug of title.
func (c *codec) codeURL(url *string, title string) {
	var buffer [maxSlugBytes]byte

	slug := appendSlug(buffer[:0], title)
	slugStart := strings.LastIndexByte(strings.TrimSuffix(*url, "/"), '/') + 1
	before, after := (*url)[:slugStart], (*url)[slugStart:]

	slugLength := 0
	for slugLength < min(len(slug), len(after)) && slug[slugLength] == after[slugLength] {
		slugLength++
	}

	after = after[slugLength:]
	slugLength = int(c.codeInt(int64(slugLength), int64(len(slug))))
	c.codeStrings(&before, &after)

	if !c.isEncoding {
		*url = before + string(slug[:slugLength]) + after
	}
}

const maxSlugBytes = 256

// appendSlug appends the ASCII letters and digits of title in lowercase, with a hyphen for each run of other bytes.
// It only has to predict the slugs of shop platforms often, and quickly.
func appendSlug(slug []byte, title string) []byte {
	const lowercaseBit = 'a' - 'A'

	needsHyphen := false

	for _, character := range []byte(title[:min(len(title), maxSlugBytes)]) {
		lowercase := character | lowercaseBit
		if character-'0' > 9 && lowercase-'a' > 'z'-'a' {
			needsHyphen = len(slug) > 0
			continue
		}

		if needsHyphen {
			slug = append(slug, '-')
			needsHyphen = false
		}

		slug = append(slug, lowercase)
	}

	return slug
}

// linkTemplate is the text around the offer's ID in its link. If the link lacks the ID, it is all in before.
type linkTemplate struct{ before, after string }

// codeLink replaces the reference template with that of offer, whose ID must have been coded.
func (c *codec) codeLink(offer *model.Offer, template *linkTemplate) {
	before, after, hasID := strings.Cut(offer.Link, offer.ID)
	hasID = c.codeFlag(hasID)

	c.codeRepeatedString(&before, template.before)
	c.codeRepeatedString(&after, template.after)
	*template = linkTemplate{before: before, after: after}

	switch {
	case c.isEncoding:
	case hasID:
		offer.Link = before + offer.ID + after
	default:
		offer.Link = before
	}
}

// codeSliceLength allocates the elements of values if it decodes.
func codeSliceLength[Value any](c *codec, values *[]Value) {
	length := c.codeLength(len(*values))
	if !c.isEncoding && length > 0 {
		*values = make([]Value, length)
	}
}

func codeSlice[Value any](c *codec, values *[]Value, codeElement func(*codec, *Value)) {
	codeSliceLength(c, values)

	for i := range *values {
		codeElement(c, &(*values)[i])
	}
}

func codeOptional[Value any](c *codec, value **Value, codeValue func(*codec, *Value)) {
	if !c.codeFlag(*value != nil) {
		return
	}

	if !c.isEncoding {
		*value = new(Value)
	}

	codeValue(c, *value)
}
