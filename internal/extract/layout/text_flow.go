package layout

import (
	"sort"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/model"
)

// maxTextBytes limits the text that is analyzed per page.
const maxTextBytes = 1 << 20

// textSegment locates one text node in textFlow.text.
type textSegment struct {
	element    *html.Node
	start, end int
	position   int // the number of preceding segments, excluding those in links and select elements
}

// textFlow is a page's visible text, joined so that a price split across several elements is contiguous.
type textFlow struct {
	text                  string
	segments              []textSegment
	headingSegmentIndexes []int // the first segment of each h1
	controls              []control
	styleSheets           []string
}

// control is a button, input or link. Its position is on the scale of textSegment.position.
type control struct {
	element  *html.Node
	position int
}

type flowWriter struct {
	textFlow
	currencyHints                      price.CurrencyHints
	buffer                             strings.Builder
	lineStart                          int
	position                           int
	hasPendingSpace, hasPendingNewline bool
	inHeading                          bool
}

func buildTextFlow(root *html.Node, hints price.CurrencyHints) textFlow {
	writer := flowWriter{currencyHints: hints}
	writer.writeChildren(root, false)
	writer.text = writer.buffer.String()

	return writer.textFlow
}

func (w *flowWriter) writeChildren(parent *html.Node, inMenu bool) {
	for node := parent.FirstChild; node != nil; node = node.NextSibling {
		switch {
		case node.Type == html.TextNode:
			w.writeTextNode(node, inMenu)
		case node.DataAtom == atom.Style:
			w.styleSheets = append(w.styleSheets, htmldoc.RawText(node))
		case node.Type == html.ElementNode && !htmldoc.IsNonRendered(node):
			w.writeElement(node, inMenu)
		}
	}
}

func (w *flowWriter) writeElement(node *html.Node, inMenu bool) {
	switch node.DataAtom {
	case atom.Button, atom.Input, atom.A:
		w.controls = append(w.controls, control{element: node, position: w.position})
	case atom.H1:
		w.inHeading = true
	}

	isBlock := htmldoc.IsBlock(node)
	w.hasPendingNewline = w.hasPendingNewline || isBlock
	w.writeChildren(node, inMenu || node.DataAtom == atom.A || node.DataAtom == atom.Select)
	w.hasPendingNewline = w.hasPendingNewline || isBlock
	w.inHeading = w.inHeading && node.DataAtom != atom.H1
}

func (w *flowWriter) writeTextNode(node *html.Node, inMenu bool) {
	trimmed := strings.TrimSpace(node.Data)
	text := price.NormalizeDigits(model.SanitizeLine(trimmed[:min(len(trimmed), maxTextBytes)]))
	w.hasPendingSpace = w.hasPendingSpace || !strings.HasPrefix(node.Data, trimmed) || text == ""

	if text == "" || w.buffer.Len() > maxTextBytes {
		return
	}

	if len(w.segments) > 0 {
		separator := w.chooseSeparator(text, node.Parent)
		w.buffer.WriteString(separator)

		if separator == "\n" {
			w.lineStart = w.buffer.Len()
		}
	}

	if w.inHeading {
		w.headingSegmentIndexes = append(w.headingSegmentIndexes, len(w.segments))
		w.inHeading = false
	}

	w.segments = append(w.segments, textSegment{
		element:  node.Parent,
		start:    w.buffer.Len(),
		end:      w.buffer.Len() + len(text),
		position: w.position,
	})

	w.buffer.WriteString(text)
	w.hasPendingSpace = !strings.HasSuffix(node.Data, trimmed)
	w.hasPendingNewline = false

	if !inMenu {
		w.position++
	}
}

// chooseSeparator returns the separator to write before the segment text. A tab prevents two numbers from merging.
func (w *flowWriter) chooseSeparator(text string, element *html.Node) string {
	lastSegment := w.segments[len(w.segments)-1]
	line := w.buffer.String()[w.lineStart:]
	lastText := w.buffer.String()[lastSegment.start:]

	switch {
	case endsWithDigit(line) && w.isCents(text, element) && !endsWithCents(line) && !isStrikethroughTag(lastSegment.element):
		return "."
	case endsWithDigit(line) && isDecimalPart(text), endsWithNumberSeparator(line) && w.isCents(text, element):
		return ""
	case w.hasPendingNewline:
		isNumberAfterSymbol := textnorm.IsDigit(text[0]) && price.IsSymbol(line, w.currencyHints)
		isSymbolAfterNumber := isNumber(line) && price.IsSymbol(text, w.currencyHints)

		if isNumberAfterSymbol || isSymbolAfterNumber {
			return " "
		}

		return "\n"
	case endsWithDigit(line) && textnorm.IsDigit(text[0]):
		isThousandsGroup := len(lastText) <= 3 && isNumber(lastText)
		if isThousandsGroup && !isStrikethroughTag(lastSegment.element) && !isStrikethroughTag(element) {
			return " "
		}

		return "\t"
	case w.hasPendingSpace || element != lastSegment.element && !endsWithNumberSeparator(line):
		return " "
	default:
		return ""
	}
}

// isCents reports whether text is two digits that are formatted as the cents of the preceding number.
func (w *flowWriter) isCents(text string, element *html.Node) bool {
	if len(text) < 2 || !textnorm.IsDigit(text[0]) || !textnorm.IsDigit(text[1]) || isStrikethroughTag(element) {
		return false
	}

	rest := strings.Trim(text[2:], " *")
	if rest != "" && !price.IsSymbol(rest, w.currencyHints) {
		return false
	}

	isAdjacent := !w.hasPendingSpace && !w.hasPendingNewline
	isSuperscript := element.DataAtom == atom.Sup || element.Parent.DataAtom == atom.Sup

	return isAdjacent || isSuperscript || extractAttributeTraits(element)&traitCents != 0
}

func isNumberSeparator(c byte) bool { return c == '.' || c == ',' }

func isNumber(text string) bool {
	const maxNumberBytes = 15

	return text != "" && len(text) <= maxNumberBytes && textnorm.IsDigit(text[0]) && strings.Trim(text, "0123456789., -") == ""
}

func endsWithDigit(text string) bool { return text != "" && textnorm.IsDigit(text[len(text)-1]) }

func endsWithNumberSeparator(text string) bool {
	return text != "" && isNumberSeparator(text[len(text)-1]) && endsWithDigit(text[:len(text)-1])
}

func endsWithCents(text string) bool {
	return len(text) > 3 && endsWithNumberSeparator(text[:len(text)-2])
}

func isDecimalPart(text string) bool {
	return isNumberSeparator(text[0]) && (len(text) == 1 || textnorm.IsDigit(text[1]) || text[1] == '-')
}

// findSegmentIndex returns the index of the segment that contains offset, or else of the next one.
func (f *textFlow) findSegmentIndex(offset int) int {
	index := sort.Search(len(f.segments), func(i int) bool { return f.segments[i].end > offset })

	return min(index, len(f.segments)-1)
}

func (f *textFlow) sliceSegmentText(segment textSegment) string {
	return f.text[segment.start:segment.end]
}

// sliceLineContext returns the text before and after f.text[start:end] on the same line.
// Each part is truncated to a length that fits any label.
func (f *textFlow) sliceLineContext(start, end int) (before, after string) {
	const maxContextBytes = 100
	before = f.text[max(0, start-maxContextBytes):start]
	after, _, _ = strings.Cut(f.text[end:min(len(f.text), end+maxContextBytes)], "\n")

	return before[strings.LastIndexByte(before, '\n')+1:], after
}
