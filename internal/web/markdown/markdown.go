// Package markdown renders the operator's texts as HTML. Raw HTML and script URLs in them are omitted.
package markdown

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extensionast "github.com/yuin/goldmark/extension/ast"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// Options configure Parse. A nil function leaves its references unchanged.
type Options struct {
	KeepLineBreaks bool // as in a postal address
	ResolveLink    func(reference string) string
	ResolveImage   func(reference string) (string, error)
}

// Document is a parsed text.
type Document struct {
	converter goldmark.Markdown
	source    []byte
	root      ast.Node
}

// Parse parses source, and resolves its links and images. An error starts with the line number.
func Parse(source string, options Options) (*Document, error) {
	// The default for alignment is a style attribute, which the Content-Security-Policy blocks.
	table := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	document := &Document{
		converter: goldmark.New(goldmark.WithExtensions(table, extension.Linkify, extension.Strikethrough)),
		source:    []byte(source),
	}

	if options.KeepLineBreaks {
		document.converter.Renderer().AddOptions(goldmarkhtml.WithHardWraps())
	}

	document.root = document.converter.Parser().Parse(text.NewReader(document.source))

	err := ast.Walk(document.root, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if !isEntering {
			return ast.WalkContinue, nil
		}

		return ast.WalkContinue, document.resolveReference(node, options)
	})

	return document, err
}

func (d *Document) resolveReference(node ast.Node, options Options) error {
	if link, ok := node.(*ast.Link); ok && options.ResolveLink != nil {
		link.Destination = []byte(options.ResolveLink(string(link.Destination)))
	}

	if image, ok := node.(*ast.Image); ok && options.ResolveImage != nil {
		imageURL, err := options.ResolveImage(string(image.Destination))
		if err != nil {
			return d.locateError(image.Pos(), fmt.Errorf("image: %w", err))
		}

		image.Destination = []byte(imageURL)
	}

	return nil
}

func (d *Document) locateError(offset int, err error) error {
	return fmt.Errorf("line %d: %w", d.computeLineNumber(offset), err)
}

func (d *Document) computeLineNumber(offset int) int {
	return 1 + bytes.Count(d.source[:max(offset, 0)], []byte("\n"))
}

// RemoveTitle removes the level 1 heading that starts the document, and returns its text, or "" if there is none.
func (d *Document) RemoveTitle() string {
	heading, ok := d.root.FirstChild().(*ast.Heading)
	if !ok || heading.Level != 1 {
		return ""
	}

	d.root.RemoveChild(d.root, heading)

	return d.extractText(heading)
}

// ExtractSummary returns the text of the first paragraph that has any, or "".
func (d *Document) ExtractSummary() string {
	summary := ""
	for node := d.root.FirstChild(); node != nil && summary == ""; node = node.NextSibling() {
		if node.Kind() == ast.KindParagraph {
			summary = d.extractText(node)
		}
	}

	return summary
}

// FindImage returns the resolved URL of the first image, or "".
func (d *Document) FindImage() string {
	imageURL := ""

	// The function returns no error.
	_ = ast.Walk(d.root, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if image, ok := node.(*ast.Image); ok {
			imageURL = cmp.Or(imageURL, string(image.Destination))
		}

		return ast.WalkContinue, nil
	})

	return imageURL
}

func (d *Document) extractText(node ast.Node) string {
	return strings.Join(strings.Fields(htmldoc.StripTags(string(d.renderNode(node)))), " ")
}

// Render returns the document as HTML.
func (d *Document) Render() template.HTML {
	var markup strings.Builder
	for node := d.root.FirstChild(); node != nil; node = node.NextSibling() {
		markup.WriteString(string(d.renderNode(node)))
	}

	return template.HTML(markup.String())
}

func (d *Document) renderNode(node ast.Node) template.HTML {
	// A page has its own level 1 heading.
	if heading, ok := node.(*ast.Heading); ok {
		heading.Level = max(heading.Level, 2)
	}

	var markup strings.Builder
	_ = d.converter.Renderer().Render(&markup, d.source, node) // fails only if the writer does

	if node.Kind() == extensionast.KindTable {
		return template.HTML(`<div class="scroll" tabindex="0">` + markup.String() + `</div>`)
	}

	return template.HTML(markup.String())
}

// Section is a run of ordinary Markdown, followed by a block unless it is the last section.
type Section struct {
	HTML  template.HTML
	Block *Block
}

// Block is the content of a fenced code block.
type Block struct {
	Text       string
	LineNumber int // of its opening fence
}

// SplitAtBlocks renders the document, apart from the fenced code blocks whose info string is name, in any letter case.
func (d *Document) SplitAtBlocks(name string) ([]Section, error) {
	var sections []Section
	var markup strings.Builder

	// Lines are counted from the previous block, so that the time is linear.
	lineNumber := 1
	countedUntil := 0

	err := ast.Walk(d.root, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if !isEntering {
			return ast.WalkContinue, nil
		}

		isTopLevel := node.Parent() == d.root

		fenced, ok := node.(*ast.FencedCodeBlock)
		if !ok || !strings.EqualFold(string(fenced.Language(d.source)), name) {
			if isTopLevel {
				markup.WriteString(string(d.renderNode(node)))
			}

			return ast.WalkContinue, nil
		}

		offset := fenced.Info.Segment.Start
		if !isTopLevel || !strings.EqualFold(string(fenced.Info.Value(d.source)), name) {
			return ast.WalkStop, d.locateError(offset, fmt.Errorf("a %s block must be outside lists and quotes, with its settings on the following lines", name))
		}

		lineNumber += bytes.Count(d.source[countedUntil:offset], []byte("\n"))
		countedUntil = offset

		block := &Block{Text: string(fenced.Lines().Value(d.source)), LineNumber: lineNumber}
		sections = append(sections, Section{HTML: template.HTML(markup.String()), Block: block})
		markup.Reset()

		return ast.WalkContinue, nil
	})

	return append(sections, Section{HTML: template.HTML(markup.String())}), err
}
