package htmldoc

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// The tag scanner finds tags in a string without allocating. html.Tokenizer copies its input and every attribute name,
// which makes a crawl more than 10% slower: see BenchmarkScanTags and docs/benchmarks.md.

// maxKnownTagNameBytes exceeds the length of every tag name that this package distinguishes.
const maxKnownTagNameBytes = 12

// asciiLowerBit converts an ASCII letter to lower case, and leaves a digit unchanged.
const asciiLowerBit = 0x20

type tagToken struct {
	name           atom.Atom // zero for a comment or an unknown element
	isEndTag       bool
	isSelfClosing  bool // only for <svg/>, since HTML elements ignore the slash
	attributeCount int
}

// findTagStart returns the offset of the first tag or comment, or len(text). The "<" in "<0.5 g" starts neither.
func findTagStart(text string) int {
	for offset := 0; ; offset++ {
		distance := strings.IndexByte(text[offset:], '<')
		offset += distance
		if distance < 0 || offset+1 == len(text) {
			return len(text)
		}

		next := text[offset+1]
		if isASCIILetter(next) || next == '/' || next == '!' || next == '?' {
			return offset
		}
	}
}

func isASCIILetter(char byte) bool {
	lower := char | asciiLowerBit
	return lower >= 'a' && lower <= 'z'
}

// cutTag parses the tag or comment at the start of text. An unterminated one consumes all of text.
func cutTag(text string) (tag tagToken, rest string) {
	if strings.HasPrefix(text, "<!--") {
		// The dashes may be shared, as in "<!-->".
		_, rest, _ = strings.Cut(text[len("<!"):], "-->")
		return tagToken{}, rest
	}

	text, tag.isEndTag = strings.CutPrefix(text[1:], "/")

	var name [maxKnownTagNameBytes]byte
	nameLength := 0
	for nameLength < min(len(text), len(name)) && isTagNameByte(text[nameLength]) {
		name[nameLength] = text[nameLength] | asciiLowerBit
		nameLength++
	}

	end, attributeCount := findTagEnd(text, nameLength)
	if end < 0 {
		return tagToken{}, ""
	}

	tag.name = atom.Lookup(name[:nameLength])
	tag.attributeCount = attributeCount
	tag.isSelfClosing = tag.name == atom.Svg && text[end-1] == '/'

	return tag, text[end+1:]
}

func isTagNameByte(char byte) bool {
	return char > ' ' && char != '>' && char != '/'
}

// findTagEnd returns the offset of the first ">" outside a quoted value, or -1, and the number of attributes before it.
func findTagEnd(text string, start int) (end, attributeCount int) {
	for offset := start; offset < len(text); offset++ {
		switch char := text[offset]; {
		case char == '>':
			return offset, attributeCount
		case (char <= ' ' || char == '/') && offset+1 < len(text) && text[offset+1] > ' ':
			attributeCount++
		case (char == '"' || char == '\'') && strings.HasSuffix(strings.TrimRight(text[:offset], " "), "="):
			valueLength := strings.IndexByte(text[offset+1:], char)
			if valueLength < 0 {
				return -1, 0
			}

			offset += valueLength + 1
		}
	}

	return -1, 0
}

// skipToEndTag returns text from the first end tag of the element name on, or "" if there is none.
func skipToEndTag(text, name string) string {
	for {
		tagStart := strings.Index(text, "</")
		nameStart := tagStart + len("</")
		if tagStart < 0 || len(text) < nameStart+len(name) {
			return ""
		}

		if strings.EqualFold(text[nameStart:nameStart+len(name)], name) {
			return text[tagStart:]
		}

		text = text[nameStart:]
	}
}
