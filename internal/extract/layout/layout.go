// Package layout analyzes the visible text of a product page, without its structured data. It determines which
// heading is the product's title, which elements belong to other products, and which amount is the price.
package layout

import (
	"iter"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
)

// maxTitleDistance is the maximum distance, in text segments, from the title of a product's labels and of prices without a symbol.
const maxTitleDistance = 150

// Page is the result of analyzing a page's layout.
type Page struct {
	Title  string           // the main heading; empty if there is none
	Prices []PriceCandidate // by descending score

	textFlow
	document             *htmldoc.Document
	currencyHints        price.CurrencyHints
	titlePositions       []int               // one for each occurrence of the title
	titleAncestors       map[*html.Node]bool // their attributes describe the whole page, so they contribute no traits
	amountsByElement     map[*html.Node]containedAmounts
	inheritedTraitsCache map[*html.Node]traits
	strikethroughClasses map[string]bool
	recommendations      map[*html.Node]bool // blocks that advertise other products
	hasBidButton         bool
	buyButtons           []control // by ascending distance from the title
}

// Analyze analyzes document. names are the page's titles from markup and meta tags, the most reliable first.
func Analyze(document *htmldoc.Document, names []string, hints price.CurrencyHints) *Page {
	p := &Page{
		textFlow:             buildTextFlow(document.Root, hints),
		document:             document,
		currencyHints:        hints,
		titleAncestors:       map[*html.Node]bool{},
		recommendations:      map[*html.Node]bool{},
		amountsByElement:     map[*html.Node]containedAmounts{},
		inheritedTraitsCache: map[*html.Node]traits{},
	}

	p.strikethroughClasses = findStrikethroughClasses(p.styleSheets)
	p.markTitleAncestors(document.Body)
	p.findTitle(names)
	p.findPrices()
	p.excludeRecommendations()
	p.findButtons()
	p.assignPriceTraits()
	p.rankPrices()

	return p
}

// IsInMainProduct reports whether element is outside menus, carts and lists of other products.
func (p *Page) IsInMainProduct(element *html.Node) bool {
	return p.computeInheritedTraits(element)&traitOutsideProduct == 0
}

// ContainsTitle reports whether the title is inside element.
func (p *Page) ContainsTitle(element *html.Node) bool { return p.titleAncestors[element] }

// computeInheritedTraits returns the traits of element and its ancestors that apply to all its descendants.
func (p *Page) computeInheritedTraits(element *html.Node) traits {
	if element == nil || p.titleAncestors[element] {
		return 0
	}

	inherited, isCached := p.inheritedTraitsCache[element]
	if isCached {
		return inherited
	}

	inherited = p.computeInheritedTraits(element.Parent)
	if inherited&traitOutsideProduct == 0 {
		inherited |= p.extractPresentationTraits(element) & (traitOutsideProduct | traitHidden | traitLinked | traitStrikethrough)
		inherited |= extractAttributeTraits(element) & (traitOutsideProduct | traitHidden)

		if p.recommendations[element] || p.isProductCard(element) {
			inherited |= traitOutsideProduct
		}
	}

	p.inheritedTraitsCache[element] = inherited
	return inherited
}

func (p *Page) isLinkToOtherPage(element *html.Node) bool {
	if element.DataAtom != atom.A {
		return false
	}

	target := strings.TrimSpace(htmldoc.Attr(element, "href"))
	if target == "" || target[0] == '#' || target[0] == '?' || strings.HasPrefix(target, "javascript:") {
		return false
	}

	return len(p.document.URL.Path) <= 1 || !strings.HasSuffix(target, p.document.URL.RequestURI())
}

// measureTitleDistance returns the distance of position from the nearest title. Positions before it are penalized.
func (p *Page) measureTitleDistance(position int) int {
	const (
		distanceWithoutTitle = 60
		beforeTitleOffset    = 5
		beforeTitleFactor    = 3
	)

	if len(p.titlePositions) == 0 {
		return distanceWithoutTitle
	}

	minDistance := len(p.segments) * 4
	for _, titlePosition := range p.titlePositions {
		if position >= titlePosition {
			minDistance = min(minDistance, position-titlePosition)
		} else {
			minDistance = min(minDistance, beforeTitleOffset+beforeTitleFactor*(titlePosition-position))
		}
	}

	return minDistance
}

// FindLabeledValue returns the main product's text after a label such as "SKU:", on the same line or in the next cell.
func (p *Page) FindLabeledValue(isLabel func(text string) bool) string {
	const maxSegmentBytes = 80

	for i, segment := range p.segments {
		if segment.end-segment.start > maxSegmentBytes || p.measureTitleDistance(segment.position) > maxTitleDistance {
			continue
		}

		label, value, hasColon := strings.Cut(p.sliceSegmentText(segment), ":")
		if !hasColon || !isLabel(label) || !p.IsInMainProduct(segment.element) {
			continue
		}

		if value == "" && i+1 < len(p.segments) {
			continuesOnSameLine := p.text[segment.end] != '\n'
			if continuesOnSameLine || isLabelCell(segment.element) || isLabelCell(segment.element.Parent) {
				value = p.sliceSegmentText(p.segments[i+1])
			}
		}

		if !strings.Contains(value, ":") {
			return strings.TrimSpace(value)
		}
	}

	return ""
}

// FindElementsContaining yields the main product's elements whose text contains one of keywords, once per match.
func (p *Page) FindElementsContaining(keywords []string) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for _, keyword := range keywords {
			for offset := 0; ; offset += len(keyword) {
				index := strings.Index(p.text[offset:], keyword)
				if index < 0 {
					break
				}

				offset += index

				element := p.segments[p.findSegmentIndex(offset)].element
				if p.IsInMainProduct(element) && !yield(element) {
					return
				}
			}
		}
	}
}
