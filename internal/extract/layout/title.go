package layout

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxTitleBytes = 400
	maxHeadings   = 30 // per search strategy
)

// ComputeSimilarity returns the token overlap of two names, from 0 to 1. If one contains the other, it is above 0.6.
func ComputeSimilarity(a, b string) float64 {
	shorter := tokenizeName(a)
	longer := tokenizeName(b)
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}

	if len(shorter) == 0 {
		return 0
	}

	commonCount := 0.0
	for _, token := range shorter {
		if slices.Contains(longer, token) {
			commonCount++
		}
	}

	return 0.6*commonCount/float64(len(shorter)) + 0.4*commonCount/float64(len(longer))
}

// SimilarityThreshold is the minimum similarity of two names for the same product.
const SimilarityThreshold = 0.6

// tokenizeName splits name into words, or into characters in scripts without spaces.
func tokenizeName(name string) []string {
	var tokens []string
	for word := range strings.FieldsSeq(normalizeWords(name[:min(len(name), maxTitleBytes)])) {
		if strings.ContainsFunc(word, isUnspacedScript) {
			tokens = append(tokens, strings.Split(word, "")...)
		} else {
			tokens = append(tokens, word)
		}
	}

	return tokens
}

type heading struct {
	element  *html.Node
	position int
	text     string
	score    float64
}

// findTitle selects the heading most similar to names, and records its repetitions, as for mobile layouts.
func (p *Page) findTitle(names []string) {
	const maxTitleRepeats = 4
	headings := p.findH1Headings(names)
	if !slices.ContainsFunc(headings, func(h heading) bool { return h.score >= SimilarityThreshold }) {
		headings = append(headings, p.findFallbackHeadings(names)...)
	}

	var best heading
	for _, candidate := range headings {
		if candidate.score > best.score {
			best = candidate
		}
	}

	p.Title = best.text
	clear(p.inheritedTraitsCache) // traits depend on titleAncestors

	for _, candidate := range headings {
		if candidate.text == best.text && candidate.score == best.score && len(p.titlePositions) < maxTitleRepeats {
			p.titlePositions = append(p.titlePositions, candidate.position)
			p.markTitleAncestors(candidate.element)
		}
	}
}

func (p *Page) markTitleAncestors(element *html.Node) {
	for ; element != nil; element = element.Parent {
		p.titleAncestors[element] = true
	}
}

func (p *Page) findH1Headings(names []string) []heading {
	const (
		baseScore    = 0.1
		hiddenFactor = 0.6 // a dialog may repeat the title more completely than the visible heading
	)

	var headings []heading
	for _, segmentIndex := range p.headingSegmentIndexes[:min(len(p.headingSegmentIndexes), maxHeadings)] {
		element := p.segments[segmentIndex].element
		isLink := p.isInLink(element)

		for element.DataAtom != atom.H1 {
			element = element.Parent
		}

		text := model.SanitizeLine(htmldoc.ExtractTextPrefix(element, maxTitleBytes+1))
		classAndID := readTruncatedAttribute(element, "class") + readTruncatedAttribute(element, "id")

		if len(text) > maxTitleBytes || strings.Contains(classAndID, "logo") {
			continue
		}

		score := baseScore
		if !isLink && !strings.EqualFold(text, p.document.Meta("og:site_name")) {
			score += computeMaxSimilarity(text, names)
		}

		if p.computeInheritedTraits(element)&traitHidden != 0 {
			score *= hiddenFactor
		}

		headings = append(headings, heading{element: element, position: p.segments[segmentIndex].position, text: text, score: score})
	}

	return headings
}

func (p *Page) isInLink(element *html.Node) bool {
	return element != nil && (p.isLinkToOtherPage(element) || p.isInLink(element.Parent))
}

// findFallbackHeadings is used if no h1 matches names. It returns the segments that are a prefix of a name
// or more than a third of it.
func (p *Page) findFallbackHeadings(names []string) []heading {
	const minTitleBytes = 4

	var headings []heading
	for _, segment := range p.segments {
		text := p.sliceSegmentText(segment)
		if len(text) < minTitleBytes || len(text) > maxTitleBytes {
			continue
		}

		matchesName := slices.ContainsFunc(names, func(name string) bool {
			isPrefix := len(text) <= len(name) && strings.EqualFold(name[:len(text)], text)
			return isPrefix || len(text)*3 > len(name) && strings.Contains(name, text)
		})
		if !matchesName || strings.EqualFold(text, p.document.Meta("og:site_name")) {
			continue
		}

		score := computeMaxSimilarity(text, names)
		parent := segment.element.Parent

		switch {
		case p.isInLink(segment.element):
			score /= 3
		case isHeading(segment.element) || isHeading(parent):
		case segment.element.DataAtom == atom.Li || parent.DataAtom == atom.Li || p.computeInheritedTraits(segment.element)&traitHidden != 0:
			score /= 2 // a breadcrumb or a dialog
		default:
			score *= 0.8
		}

		headings = append(headings, heading{element: segment.element, position: segment.position, text: text, score: score})
		if len(headings) == maxHeadings {
			break
		}
	}

	return headings
}

func computeMaxSimilarity(text string, names []string) float64 {
	best := 0.0
	for _, name := range names {
		best = max(best, ComputeSimilarity(text, name))
	}

	return best
}

func isHeading(element *html.Node) bool {
	return element.DataAtom == atom.H1 || element.DataAtom == atom.H2 || element.DataAtom == atom.H3 || element.DataAtom == atom.H4
}
