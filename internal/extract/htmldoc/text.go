package htmldoc

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// ExtractText returns the text of node as lines joined by "\n". A table row is one line with tab-separated cells,
// including empty ones. White space is collapsed, and there are no empty lines and no other control characters.
// Scripts, styles and templates are omitted. Content hidden by CSS is included, since that is how inactive tabs are built.
func ExtractText(node *html.Node) string { return ExtractTextPrefix(node, math.MaxInt) }

// ExtractTextPrefix is like ExtractText, but stops after the text node that reaches minBytes.
func ExtractTextPrefix(node *html.Node, minBytes int) string {
	var writer lineWriter
	writer.writeNode(node, minBytes)

	return writer.text.String()
}

// ExtractGridText is like ExtractText, but separates adjacent spans directly inside a div or a list item by a space.
// Style sheets lay them out as the cells of a row.
func ExtractGridText(node *html.Node) string {
	writer := lineWriter{separatesSpans: true}
	writer.writeNode(node, math.MaxInt)

	return writer.text.String()
}

// displayType is an element's effect on the flow of text.
type displayType uint8

const (
	displayInline displayType = iota
	displayBlock
	displayRow
	displayCell
	displayNone
)

func lookupDisplayType(tag atom.Atom) displayType {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Br, atom.Button, atom.Caption, atom.Center,
		atom.Dd, atom.Details, atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hr, atom.Legend,
		atom.Li, atom.Main, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Pre, atom.Section, atom.Select, atom.Summary, atom.Ul:
		return displayBlock
	case atom.Tr, atom.Table:
		return displayRow
	case atom.Td, atom.Th:
		return displayCell
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Svg, atom.Title, atom.Iframe, atom.Textarea,
		atom.Noembed, atom.Noframes:
		return displayNone
	default:
		return displayInline
	}
}

// IsBlock reports whether node starts its own line or table cell.
func IsBlock(node *html.Node) bool {
	display := lookupDisplayType(node.DataAtom)
	return display != displayInline && display != displayNone
}

// IsNonRendered reports whether the content of node is never rendered as text, as that of a script.
func IsNonRendered(node *html.Node) bool { return lookupDisplayType(node.DataAtom) == displayNone }

// lineWriter defers separators until more text follows.
type lineWriter struct {
	text                               strings.Builder
	hasPendingSpace, hasPendingNewline bool
	pendingTabCount                    int
	rowHasCell                         bool
	rowHasText                         bool
	cellIsEmpty                        bool
	separatesSpans                     bool
}

func (w *lineWriter) writeNode(node *html.Node, minBytes int) {
	if node.Type == html.TextNode {
		w.writeText(node.Data)
		return
	}

	display := lookupDisplayType(node.DataAtom)
	if display == displayNone {
		return
	}

	if w.separatesSpans && isGridCell(node) {
		w.hasPendingSpace = true
	}

	w.openElement(display)
	for child := node.FirstChild; child != nil && w.text.Len() < minBytes; child = child.NextSibling {
		w.writeNode(child, minBytes)
	}

	w.closeElement(display)
}

func isGridCell(node *html.Node) bool {
	followsSpan := node.DataAtom == atom.Span && node.PrevSibling != nil && node.PrevSibling.DataAtom == atom.Span
	return followsSpan && (node.Parent.DataAtom == atom.Div || node.Parent.DataAtom == atom.Li)
}

func (w *lineWriter) openElement(display displayType) {
	if display != displayCell {
		w.closeElement(display)
		return
	}

	if w.rowHasCell {
		w.pendingTabCount++
		w.hasPendingNewline = !w.rowHasText
	}

	w.rowHasCell = true
	w.cellIsEmpty = true
}

func (w *lineWriter) closeElement(display displayType) {
	switch display {
	case displayBlock:
		w.hasPendingNewline = w.hasPendingNewline || !w.cellIsEmpty
	case displayRow:
		w.hasPendingNewline = true
		w.pendingTabCount = 0
		w.rowHasCell = false
		w.rowHasText = false
		w.cellIsEmpty = false
	}
}

func (w *lineWriter) writeText(text string) {
	for text != "" {
		if byteCount := measureNormalizedPrefix(text); byteCount > 0 {
			w.flushSeparators()
			w.text.WriteString(text[:byteCount])
			text = text[byteCount:]
			continue
		}

		r, size := utf8.DecodeRuneInString(text)
		w.hasPendingSpace = w.hasPendingSpace || unicode.IsSpace(r)
		text = text[size:]
	}
}

// measureNormalizedPrefix returns the length of the longest prefix of text that is printable words separated by single spaces.
func measureNormalizedPrefix(text string) int {
	end := 0
	previousWeight := uint8(spaceWeight)

	for end < len(text) {
		weight := weightByByte[text[end]]
		if weight+previousWeight < breakWeight {
			previousWeight = weight
			end++

			continue
		}

		r, size := utf8.DecodeRuneInString(text[end:])
		if size == 1 || !isPrintable(r) {
			break
		}

		previousWeight = 0
		end += size
	}

	return len(strings.TrimSuffix(text[:end], " "))
}

// A run of printable ASCII and single spaces ends where the weights of two adjacent bytes add up to breakWeight.
// That takes one predictable branch for each byte, where a test for spaces is mispredicted at most words.
const (
	spaceWeight = 1
	breakWeight = 2 * spaceWeight
)

var weightByByte = buildWeightTable()

func buildWeightTable() [256]uint8 {
	var table [256]uint8
	for c := range table {
		if c < ' ' || c > '~' {
			table[c] = breakWeight
		}
	}

	table[' '] = spaceWeight

	return table
}

func isPrintable(r rune) bool {
	const (
		noBreakSpace    = 0xA0
		softHyphen      = 0xAD
		firstArabicRune = 0x600 // no bidirectional control character precedes it
		zeroWidthSpace  = 0x200B
		byteOrderMark   = 0xFEFF
	)

	if r < firstArabicRune {
		return r > noBreakSpace && r != softHyphen
	}

	return r != zeroWidthSpace && r != byteOrderMark && !unicode.IsSpace(r) && !unicode.Is(unicode.Bidi_Control, r)
}

func (w *lineWriter) flushSeparators() {
	switch {
	case w.text.Len() == 0:
	case w.hasPendingNewline:
		w.text.WriteByte('\n')
	case w.hasPendingSpace && w.pendingTabCount == 0:
		w.text.WriteByte(' ')
	}

	for ; w.pendingTabCount > 0; w.pendingTabCount-- {
		w.text.WriteByte('\t')
	}

	w.hasPendingSpace = false
	w.hasPendingNewline = false
	w.cellIsEmpty = false
	w.rowHasText = true
}
