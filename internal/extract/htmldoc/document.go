// Package htmldoc parses web pages and sitemaps into text, links, meta values and structured data.
package htmldoc

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/language"

	"github.com/shopwren/shopwren/internal/model"
)

// Document is a parsed page. It shares no memory with the body that it was parsed from.
type Document struct {
	Root *html.Node // at most 512 elements deep, so recursion is safe
	Body *html.Node // Root for a frameset
	URL  *url.URL   // never nil, but empty for a page without a URL

	baseURL      *url.URL
	title        *html.Node
	language     string
	meta         map[string][]string
	anchors      []*html.Node
	linkElements []*html.Node
	scripts      []*html.Node
	itemScopes   []*html.Node // elements that start a microdata or RDFa item
}

// Parse parses a page in any character set. contentType may be empty and pageURL nil.
// It returns an error for a page that exceeds the limits of depth or size.
func Parse(body []byte, contentType string, pageURL *url.URL) (*Document, error) {
	text, err := decodeToUTF8(body, contentType)
	if err != nil {
		return nil, fmt.Errorf("decode the page as UTF-8: %w", err)
	}

	if _, err := measureTree(string(text)); err != nil {
		return nil, err
	}

	root, err := html.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("parse the page: %w", err)
	}

	document := &Document{Root: root, Body: root, URL: cmp.Or(pageURL, &url.URL{}), meta: map[string][]string{}}
	document.indexElements(root)
	document.baseURL = cmp.Or(document.baseURL, document.URL)

	return document, nil
}

// decodeToUTF8 returns valid UTF-8 unchanged, because charset.DetermineEncoding inspects only the first 1,024 bytes.
func decodeToUTF8(body []byte, contentType string) (text []byte, err error) {
	text = body
	if !utf8.Valid(body) {
		encoding, _, _ := charset.DetermineEncoding(body, contentType)
		text, err = encoding.NewDecoder().Bytes(body)
	}

	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}

func (d *Document) indexElements(parent *html.Node) {
	for node := parent.FirstChild; node != nil; node = node.NextSibling {
		if node.Type != html.ElementNode || node.Namespace != "" {
			continue
		}

		d.indexElement(node)
		if node.DataAtom != atom.Template {
			d.indexElements(node)
		}
	}
}

func (d *Document) indexElement(node *html.Node) {
	switch node.DataAtom {
	case atom.Html:
		d.language = cmp.Or(Attr(node, "lang"), Attr(node, "xml:lang"))
	case atom.Body:
		d.Body = node
	case atom.Title:
		d.title = cmp.Or(d.title, node)
	case atom.Base:
		if d.baseURL == nil && HasAttr(node, "href") {
			d.baseURL = resolveReference(d.URL, Attr(node, "href"))
		}
	case atom.Meta:
		d.indexMetaElement(node)
	case atom.A, atom.Area:
		d.anchors = append(d.anchors, node)
	case atom.Link:
		d.linkElements = append(d.linkElements, node)
	case atom.Script:
		d.scripts = append(d.scripts, node)
	}

	if isItemScope(node) {
		d.itemScopes = append(d.itemScopes, node)
	}
}

func (d *Document) indexMetaElement(node *html.Node) {
	for _, attribute := range node.Attr {
		if attribute.Key != "name" && attribute.Key != "property" && attribute.Key != "http-equiv" {
			continue
		}

		if content := model.SanitizeLine(Attr(node, "content")); content != "" {
			name := strings.ToLower(strings.TrimSpace(attribute.Val))
			d.meta[name] = append(d.meta[name], content)
		}
	}
}

// Title returns the text of the title element.
func (d *Document) Title() string {
	if d.title == nil {
		return ""
	}

	return model.SanitizeLine(RawText(d.title))
}

// Language returns the declared language, such as "de" or "pt-BR", or "".
func (d *Document) Language() string {
	declared, _, _ := strings.Cut(cmp.Or(d.language, d.Meta("content-language", "og:locale")), ",")
	tag, err := language.Parse(strings.TrimSpace(declared))
	if err != nil || tag.IsRoot() {
		return ""
	}

	return tag.String()
}

// Meta returns the content of the first meta element that has one of names, in lower case, as its name, property or http-equiv.
// That includes Open Graph: Meta("og:title").
func (d *Document) Meta(names ...string) string {
	for _, name := range names {
		if contents := d.meta[name]; len(contents) > 0 {
			return contents[0]
		}
	}

	return ""
}

// MetaValues returns the content of every meta element with that name, in document order.
func (d *Document) MetaValues(name string) []string { return d.meta[name] }

// Scripts returns the script elements. RawText returns their content.
func (d *Document) Scripts() []*html.Node { return d.scripts }

// Text returns the visible text of the page.
func (d *Document) Text() string { return ExtractText(d.Body) }
