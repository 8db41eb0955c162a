package htmldoc

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/model"
)

// Link is an element with an href attribute.
type Link struct {
	URL  *url.URL // absolute if the page has a URL; of any scheme, such as mailto or tel
	Text string   // its text, then the titles, labels and alt texts of the element and its descendants
	Node *html.Node
}

// Links returns the page's anchors in document order.
func (d *Document) Links() []Link {
	links := make([]Link, 0, len(d.anchors))
	for _, anchor := range d.anchors {
		if !HasAttr(anchor, "href") {
			continue
		}

		if target := d.ResolveURL(Attr(anchor, "href")); target != nil {
			links = append(links, Link{URL: target, Text: extractLinkText(anchor), Node: anchor})
		}
	}

	return links
}

func extractLinkText(anchor *html.Node) string {
	const maxTextBytes = 500
	text := model.SanitizeLine(ExtractTextPrefix(anchor, maxTextBytes))
	add := func(label string) {
		label = model.SanitizeLine(label)
		if len(text) < maxTextBytes && !strings.Contains(text, label) {
			text = strings.TrimSpace(text + " " + label)
		}
	}

	add(Attr(anchor, "title"))
	add(Attr(anchor, "aria-label"))
	add(Attr(anchor, "alt"))

	for node := range anchor.Descendants() {
		if node.DataAtom == atom.A {
			break
		}

		add(Attr(node, "alt"))
		add(Attr(node, "title"))
	}

	return text
}

// FindLinksByRel returns the link elements with a relation such as "canonical" or "icon".
func (d *Document) FindLinksByRel(relation string) []Link {
	var links []Link
	for _, node := range d.linkElements {
		if !HasAttrToken(node, "rel", relation) || Attr(node, "href") == "" {
			continue
		}

		if target := d.ResolveURL(Attr(node, "href")); target != nil {
			links = append(links, Link{URL: target, Text: model.SanitizeLine(Attr(node, "title")), Node: node})
		}
	}

	return links
}

// ResolveURL resolves reference against the page's base URL. It returns nil if reference is malformed.
func (d *Document) ResolveURL(reference string) *url.URL {
	return resolveReference(d.baseURL, reference)
}

var lineBreakRemover = strings.NewReplacer("\n", "", "\r", "", "\t", "")

func resolveReference(base *url.URL, reference string) *url.URL {
	target, err := base.Parse(lineBreakRemover.Replace(strings.TrimSpace(reference)))
	if err != nil {
		return nil
	}

	target.Host = strings.ToLower(target.Host)
	target.RawQuery = model.EscapeQuery(target.RawQuery)

	return target
}
