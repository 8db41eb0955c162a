package layout

import (
	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

var recommendationPhrases = loadPhrases("recommendation")

// excludeRecommendations marks the blocks that advertise other products, but have neither a class that says so
// nor the structure of product cards.
func (p *Page) excludeRecommendations() {
	const maxHeadingBytes = 80

	for i, segment := range p.segments {
		isHeadingText := segment.end-segment.start <= maxHeadingBytes && (isHeading(segment.element) || isHeading(segment.element.Parent))
		if !isHeadingText || p.titleAncestors[segment.element] {
			continue
		}

		if recommendationPhrases.matchesAnywhere(normalizeWords(p.sliceSegmentText(segment))) {
			p.recommendations[p.findSectionAfterHeading(i)] = true
		}
	}

	p.excludeAlternatives()
	clear(p.inheritedTraitsCache)
}

// findSectionAfterHeading returns the smallest element with a price that begins with the heading at segmentIndex,
// or else the element after the heading. It returns nil if there is neither.
func (p *Page) findSectionAfterHeading(segmentIndex int) *html.Node {
	element := p.segments[segmentIndex].element
	for range maxAncestorDepth {
		parent := element.Parent
		if p.titleAncestors[parent] || segmentIndex > 0 && isAncestor(parent, p.segments[segmentIndex-1].element) {
			break
		}

		if p.amountsByElement[parent].first.IsKnown() {
			return parent
		}

		element = parent
	}

	// An empty section is filled by a script, and the element after it may be the buy box.
	if next := htmldoc.NextElement(element); next != nil && isHeading(element) && p.extractCardFeatures(next).hasLink {
		return next
	}

	return nil
}

// excludeAlternatives marks the block of each price that follows an out-of-stock statement and a link to another page.
func (p *Page) excludeAlternatives() {
	var statement *html.Node
	nextIndex := 0

	for _, candidate := range p.Prices {
		previous := p.segments[max(0, p.findSegmentIndex(candidate.Start)-1)].element
		if p.measureTitleDistance(candidate.segment.position) > maxTitleDistance || !p.isInLink(previous) {
			continue
		}

		if !p.IsInMainProduct(candidate.segment.element) {
			continue
		}

		for ; statement == nil && nextIndex < candidate.segmentIndex; nextIndex++ {
			if p.readStockStatement(p.segments[nextIndex]) == model.OutOfStock {
				statement = p.segments[nextIndex].element
			}
		}

		if statement == nil {
			continue
		}

		block := candidate.segment.element
		for depth := 0; depth < maxAncestorDepth && !isAncestor(block, previous); depth++ {
			block = block.Parent
		}

		if isAncestor(block, previous) && !isAncestor(block, statement) {
			p.recommendations[block] = true
		}
	}
}

// isAncestor reports whether ancestor is element or contains it.
func isAncestor(ancestor, element *html.Node) bool {
	for element != nil && element != ancestor {
		element = element.Parent
	}

	return element != nil
}
