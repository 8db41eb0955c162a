package extract

import (
	"regexp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
)

// pageRegion classifies the part of a page that contains an element.
type pageRegion int

const (
	regionContent     pageRegion = iota
	regionArticle                // content in which a <header> is not boilerplate
	regionBoilerplate            // navigation, header and footer
	regionPersonal               // by or about a person, such as a review or a team member's card
)

const (
	maxBlocks = 3000
	maxImages = 30 // a logo is among the first images
)

var personalRegionPattern = regexp.MustCompile(`(?i)testimonial|review|team|staff|author|comment|mitarbeiter|kundenstimme|vcard|person\b`)

// pageOutline holds the elements that one traversal of a page collects.
type pageOutline struct {
	blocks  []*html.Node // the content's paragraphs, headings and list items
	images  []*html.Node
	regions map[*html.Node]pageRegion // of links and images
}

func buildOutline(body *html.Node) *pageOutline {
	outline := &pageOutline{regions: map[*html.Node]pageRegion{}}
	outline.walkChildren(body, regionContent)

	return outline
}

func (o *pageOutline) walkChildren(parent *html.Node, parentRegion pageRegion) {
	for node := range parent.ChildNodes() {
		if node.Type != html.ElementNode || htmldoc.IsNonRendered(node) {
			continue
		}

		region := classifyRegion(node, parentRegion)

		switch {
		case node.DataAtom == atom.A:
			o.regions[node] = region
		case node.DataAtom == atom.Img && len(o.images) < maxImages:
			o.regions[node] = region
			o.images = append(o.images, node)
		case region.isContent() && len(o.blocks) < maxBlocks && (node.DataAtom == atom.P || getOutlineLevel(node) > 0):
			o.blocks = append(o.blocks, node)
		}

		o.walkChildren(node, region)
	}
}

func (r pageRegion) isContent() bool {
	return r == regionContent || r == regionArticle
}

func classifyRegion(node *html.Node, parentRegion pageRegion) pageRegion {
	switch {
	case node.DataAtom == atom.Main:
		return regionContent
	case !parentRegion.isContent():
		return parentRegion
	case node.DataAtom == atom.Article:
		return regionArticle
	case node.DataAtom == atom.Blockquote || personalRegionPattern.MatchString(joinClassAndID(node)):
		return regionPersonal
	case parentRegion == regionContent && legalnotice.IsBoilerplate(node):
		return regionBoilerplate
	default:
		return parentRegion
	}
}

func joinClassAndID(node *html.Node) string {
	return htmldoc.Attr(node, "class") + " " + htmldoc.Attr(node, "id")
}
