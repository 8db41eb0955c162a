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
	maxStatementDistance = 50 // from the title, in text segments
	maxStatementBytes    = 120
)

var (
	inStockPhrases        = loadPhrases("in stock")
	outOfStockPhrases     = loadPhrases("out of stock")
	productSubjectPhrases = loadPhrases("product subject")
	conditionPhrases      = loadPhrases("condition")
	futurePhrases         = loadPhrases("future")
	notifyButtonPhrases   = loadPhrases("notify button")
)

// StockEvidence is what the text near the title and the buy buttons show of the main product's stock.
type StockEvidence struct {
	HasInStockText    bool
	HasOutOfStockText bool
	HasEnabledButton  bool
	HasSoldOutButton  bool // the nearest buy button is disabled and labeled as sold out
}

// Stock returns model.StockUnknown if the evidence is missing or in conflict.
func (s StockEvidence) Stock() model.Stock {
	isAvailable := s.HasInStockText || s.HasEnabledButton
	isUnavailable := s.HasOutOfStockText || s.HasSoldOutButton

	switch {
	case isUnavailable && !isAvailable:
		return model.OutOfStock
	case isAvailable && !isUnavailable:
		return model.InStock
	default:
		return model.StockUnknown
	}
}

// CollectStockEvidence reads the text near the title and the buy buttons.
func (p *Page) CollectStockEvidence() StockEvidence {
	evidence := StockEvidence{HasEnabledButton: slices.ContainsFunc(p.buyButtons, p.isButtonEnabled)}
	if p.HasBuyButton() && htmldoc.HasAttr(p.buyButtons[0].element, "disabled") {
		button := p.buyButtons[0].element
		isDisplayed := p.computeInheritedTraits(button)&traitHidden == 0
		evidence.HasSoldOutButton = isDisplayed && ParseStockStatement(extractControlLabel(button)) == model.OutOfStock
	}

	for _, segment := range p.segments {
		switch p.readStockStatement(segment) {
		case model.InStock:
			evidence.HasInStockText = true
		case model.OutOfStock:
			// Themes hide their notification form with CSS while the product can be bought.
			isUnusedForm := evidence.HasEnabledButton && notifyButtonPhrases.matchesAnywhere(normalizeWords(p.sliceSegmentText(segment)))
			evidence.HasOutOfStockText = evidence.HasOutOfStockText || !isUnusedForm
		case model.StockUnknown:
		}
	}

	return evidence
}

// HasOutOfStockNotice reports whether an element for the stock state, directly after the title, says that the product
// cannot be ordered. Such a page often has neither a price nor a buy button.
func (p *Page) HasOutOfStockNotice() bool {
	const maxDistance = 15

	return slices.ContainsFunc(p.segments, func(segment textSegment) bool {
		return p.measureTitleDistance(segment.position) <= maxDistance && p.readStockStatement(segment) == model.OutOfStock &&
			p.collectNearbyTraits(segment.element)&traitStock != 0
	})
}

// readStockStatement returns what segment states about the main product's stock.
func (p *Page) readStockStatement(segment textSegment) model.Stock {
	if segment.end-segment.start > maxStatementBytes || p.measureTitleDistance(segment.position) > maxStatementDistance {
		return model.StockUnknown
	}

	if p.computeInheritedTraits(segment.element)&(traitOutsideProduct|traitHidden|traitLinked) != 0 {
		return model.StockUnknown
	}

	stock := ParseStockStatement(p.sliceSegmentText(segment))
	if stock == model.StockUnknown {
		return stock
	}

	isAboutVariant := p.collectNearbyTraits(segment.element)&(traitVariant|traitStock) == traitVariant
	if isAboutVariant || isInactiveBadge(segment.element) {
		return model.StockUnknown
	}

	return stock
}

// collectNearbyTraits returns the attribute traits of element and its parent.
func (p *Page) collectNearbyTraits(element *html.Node) traits {
	result := extractAttributeTraits(element)
	if element.Parent != nil && !p.titleAncestors[element.Parent] {
		result |= extractAttributeTraits(element.Parent)
	}

	return result
}

// isInactiveBadge detects the sold-out badge of Shopify's themes. Every page has it, and CSS displays it only
// within an element of the class "price--sold-out".
func isInactiveBadge(element *html.Node) bool {
	isBadge := false
	for ; element != nil && element.DataAtom != atom.Body; element = element.Parent {
		class := readTruncatedAttribute(element, "class")
		if strings.Contains(class, "price--sold-out") {
			return false
		}

		isBadge = isBadge || strings.Contains(class, "price__badge")
	}

	return isBadge
}

// ParseStockStatement parses a text such as "Availability: 3 in stock" or "This item is currently sold out".
func ParseStockStatement(text string) model.Stock {
	if len(text) > maxStatementBytes {
		return model.StockUnknown
	}

	label, value, hasLabel := strings.Cut(text, ":")
	if !hasLabel {
		value = text
	}

	words := normalizeWords(strings.TrimLeft(value, " 0123456789+>"))
	rest, hasInStockPhrase := inStockPhrases.cutPrefix(words)

	switch {
	case outOfStockPhrases.matchesPrefix(words):
		return model.OutOfStock
	case hasInStockPhrase:
		return parseInStockStatement(value, normalizeWords(rest))
	case hasLabel && isZeroCount(normalizeWords(value)) && inStockPhrases.matchesPrefix(normalizeWords(label)):
		return model.OutOfStock
	case productSubjectPhrases.matchesPrefix(words) && outOfStockPhrases.matchesAnywhere(words) && !conditionPhrases.matchesAnywhere(words):
		return model.OutOfStock
	default:
		return model.StockUnknown
	}
}

// parseInStockStatement applies a count or a date in text, whose phrase for "in stock" precedes followingWords.
func parseInStockStatement(text, followingWords string) model.Stock {
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "0 "), isZeroCount(followingWords):
		return model.OutOfStock
	case futurePhrases.matchesPrefix(followingWords):
		return model.StockUnknown
	default:
		return model.InStock
	}
}

// isZeroCount reports whether words is "0" or "0 pieces", unlike a delivery time such as "0-2 days".
func isZeroCount(words string) bool {
	unit, isZero := strings.CutPrefix(words, " 0 ")
	return isZero && (unit == "" || piecePhrases.matchesPrefix(" "+unit))
}
