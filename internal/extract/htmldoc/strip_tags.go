package htmldoc

import (
	"math"
	"strings"

	"golang.org/x/net/html"
)

// prefixMarginBytes is the capacity reserved beyond a requested prefix, for the rest of its last word.
const prefixMarginBytes = 32

// StripTags returns the text of an HTML fragment in the format of ExtractText, without building a tree.
func StripTags(markup string) string {
	return NewFragment(markup).ExtractText()
}

// Fragment is HTML whose tags are stripped only as far as its readers need, and only once.
// It is not safe for concurrent use.
type Fragment struct {
	markup string
	writer lineWriter

	// The unread markup is textRun, which has no tags, followed by rest.
	textRun, rest string
}

// NewFragment returns the fragment of markup.
func NewFragment(markup string) *Fragment {
	return &Fragment{markup: markup, rest: markup}
}

// Markup returns the fragment's HTML.
func (f *Fragment) Markup() string {
	return f.markup
}

// ExtractText returns the result of StripTags.
func (f *Fragment) ExtractText() string {
	return f.ExtractPrefix(math.MaxInt)
}

// ExtractPrefix returns the first maxBytes bytes of the fragment's text. It may end inside a rune.
func (f *Fragment) ExtractPrefix(maxBytes int) string {
	text := &f.writer.text

	if missingBytes := maxBytes - text.Len(); missingBytes > 0 {
		text.Grow(min(missingBytes, len(f.textRun)+len(f.rest)-prefixMarginBytes) + prefixMarginBytes)
	}

	for text.Len() < maxBytes && len(f.textRun)+len(f.rest) > 0 {
		if f.textRun == "" {
			f.readMarkup()
		} else {
			f.writeTextRun(maxBytes - text.Len())
		}
	}

	return text.String()[:min(text.Len(), maxBytes)]
}

// readMarkup consumes the tag at the start of f.rest, or else moves the text before the next tag to f.textRun.
func (f *Fragment) readMarkup() {
	if tagStart := findTagStart(f.rest); tagStart > 0 {
		f.textRun, f.rest = f.rest[:tagStart], f.rest[tagStart:]
		return
	}

	var tag tagToken
	tag, f.rest = cutTag(f.rest)

	switch display := lookupDisplayType(tag.name); {
	case tag.isEndTag:
		f.writer.closeElement(display)
	case display != displayNone:
		f.writer.openElement(display)
	case !tag.isSelfClosing:
		f.rest = skipToEndTag(f.rest, tag.name.String())
	}
}

// writeTextRun consumes f.textRun up to the first space after minBytes, where no entity and no rune is cut.
func (f *Fragment) writeTextRun(minBytes int) {
	run := f.textRun
	if minBytes < len(run) {
		if distance := strings.IndexByte(run[minBytes:], ' '); distance >= 0 {
			run = run[:minBytes+distance]
		}
	}

	f.textRun = f.textRun[len(run):]
	f.writer.writeEscaped(run)
}

// writeEscaped decodes only the words that have an entity, because decoding copies its input twice.
func (w *lineWriter) writeEscaped(text string) {
	for {
		start := strings.IndexByte(text, '&')
		if start < 0 {
			w.writeText(text)
			return
		}

		end := len(text)
		if distance := strings.IndexByte(text[start:], ' '); distance >= 0 {
			end = start + distance
		}

		w.writeText(text[:start])
		w.writeText(html.UnescapeString(text[start:end]))
		text = text[end:]
	}
}
