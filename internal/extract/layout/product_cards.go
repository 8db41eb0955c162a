package layout

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// isProductCard reports whether element advertises another product, regardless of its class. A card has a price and
// a link, and either links its image and heading to the same URL or has similar siblings.
func (p *Page) isProductCard(element *html.Node) bool {
	if !p.amountsByElement[element].first.IsKnown() {
		return false
	}

	features := p.extractCardFeatures(element)
	if !features.hasLink {
		return false
	}

	siblingCount := p.countSimilarSiblings(element, htmldoc.NextElement) + p.countSimilarSiblings(element, htmldoc.PreviousElement)
	linksImageAndHeading := features.headingLink != "" && features.headingLink == features.imageLink

	return siblingCount >= 2 || siblingCount == 1 && features.hasImageOrHeading || linksImageAndHeading
}

// countSimilarSiblings counts up to two adjacent siblings that have the tag and class of element, a price and a link.
func (p *Page) countSimilarSiblings(element *html.Node, nextSibling func(*html.Node) *html.Node) int {
	count := 0
	for sibling := nextSibling(element); sibling != nil && count < 2; sibling = nextSibling(sibling) {
		isSimilar := sibling.Data == element.Data && extractFirstClass(sibling) == extractFirstClass(element)
		if !isSimilar || !p.amountsByElement[sibling].first.IsKnown() || p.titleAncestors[sibling] {
			break
		}

		if !p.extractCardFeatures(sibling).hasLink {
			break
		}

		count++
	}

	return count
}

func extractFirstClass(element *html.Node) string {
	class, _, _ := strings.Cut(strings.TrimSpace(readTruncatedAttribute(element, "class")), " ")
	return strings.TrimRight(class, "0123456789")
}

// cardFeatures are the signals that an element is a product card.
type cardFeatures struct {
	hasLink                bool // to another page
	hasImageOrHeading      bool
	headingLink, imageLink string
}

// extractCardFeatures returns the zero value for an element that is too large to be a card.
func (p *Page) extractCardFeatures(element *html.Node) cardFeatures {
	const maxNodes = 400
	features := cardFeatures{hasLink: p.isLinkToOtherPage(element)}
	nodeCount := 0

	for node := range element.Descendants() {
		nodeCount++
		if nodeCount > maxNodes {
			return cardFeatures{}
		}

		switch {
		case node.DataAtom == atom.Img && p.isLinkToOtherPage(node.Parent):
			features.imageLink = htmldoc.Attr(node.Parent, "href")
		case isHeading(node.Parent) && p.isLinkToOtherPage(node):
			features.headingLink = htmldoc.Attr(node, "href")
		}

		features.hasLink = features.hasLink || p.isLinkToOtherPage(node)
		features.hasImageOrHeading = features.hasImageOrHeading || node.DataAtom == atom.Img || isHeading(node)
	}

	return features
}
