package layout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// PriceCandidate is an amount in the page's visible text.
type PriceCandidate struct {
	price.Mention
	Score float64 // higher if it is more likely the main product's price

	segment      textSegment // contains the first digit
	segmentIndex int
	traits       traits
}

const (
	minLikelyScore    = 5.0
	minConfidentScore = 6.5

	maxPriceCandidates    = 2000 // a page with more is a price list
	maxAncestorDepth      = 3    // the number of ancestors whose attributes still describe a number
	maxPriceGroupDistance = 8    // the maximum distance in segments between a former and a current price
)

// IsLikely reports whether the score suffices if no other source has a price.
func (c PriceCandidate) IsLikely() bool { return c.Score >= minLikelyScore }

// IsConfident reports whether the candidate may override a different price in the markup.
func (c PriceCandidate) IsConfident() bool {
	const excludedTraits = traitHidden | traitLinked | traitUnitPrice | traitRestricted | traitNet | traitAuxiliaryElement

	return c.Score >= minConfidentScore && c.traits&excludedTraits == 0
}

// IsPresentedAsPrice reports whether the amount is labeled as a price or uncontested, rather than only mentioned.
func (c PriceCandidate) IsPresentedAsPrice() bool {
	return c.traits&(traitPrice|traitCurrent|traitUncontested) != 0
}

// IsAuxiliary reports whether the amount is a net, member or unit price, or another amount such as shipping.
func (c PriceCandidate) IsAuxiliary() bool {
	return c.traits&(traitAuxiliaryAmount|traitUnitPrice|traitRestricted|traitNet) != 0
}

// IsInMainProduct reports whether the amount is outside menus, carts and lists of other products.
func (c PriceCandidate) IsInMainProduct() bool { return c.traits&traitOutsideProduct == 0 }

// IsStrikethrough reports whether the amount is struck through, or labeled as a former or recommended price.
func (c PriceCandidate) IsStrikethrough() bool { return c.traits&traitStrikethrough != 0 }

// IsDiscountFrom reports whether c replaces former, an adjacent higher price.
func (c PriceCandidate) IsDiscountFrom(former PriceCandidate) bool {
	canBeFormer := former.traits&(traitOutsideProduct|traitAuxiliaryAmount|traitUnitPrice) == 0
	canBeCurrent := c.traits&(traitStrikethrough|traitUnitPrice|traitRestricted|traitNet) == 0

	areTwoSizes := c.traits&former.traits&traitSizeOption != 0

	if !canBeFormer || !canBeCurrent || areTwoSizes || !c.isCheaperNeighbor(former) {
		return false
	}

	if former.IsStrikethrough() {
		return true
	}

	isOnlyFormerRegular := former.traits&traitRegular != 0 && c.traits&traitRegular == 0

	return former.traits&traitCurrent == 0 && c.Score > former.Score && (c.traits&traitCurrent != 0 || isOnlyFormerRegular)
}

// IsPublicPriceOf reports whether c is what everyone pays in place of restricted, an adjacent lower price for members.
func (c PriceCandidate) IsPublicPriceOf(restricted PriceCandidate) bool {
	return c.IsConfident() && restricted.traits&traitRestricted != 0 && restricted.isCheaperNeighbor(c)
}

// HasPriceNearTitle reports whether amount occurs near the title, neither auxiliary nor struck through.
// It includes elements that are classified as outside the main product.
func (p *Page) HasPriceNearTitle(amount model.Amount) bool {
	const maxDistance = 30

	return slices.ContainsFunc(p.Prices, func(candidate PriceCandidate) bool {
		return candidate.Amount == amount && !candidate.IsAuxiliary() && !candidate.IsStrikethrough() &&
			p.measureTitleDistance(candidate.segment.position) <= maxDistance
	})
}

// IsStartingPrice reports whether a word such as "from" precedes candidate, on its line or the one above.
func (p *Page) IsStartingPrice(candidate PriceCandidate) bool {
	const maxLabelBytes = 20

	label := normalizeWords(p.text[max(0, candidate.Start-maxLabelBytes):candidate.Start])

	return startingPricePhrases.matchesSuffix(label)
}

// FindCompareAtPrice returns the former price adjacent to current, or an unknown amount.
func (p *Page) FindCompareAtPrice(current PriceCandidate) model.Amount {
	for _, former := range p.Prices {
		isShownAsFormer := former.traits&(traitStrikethrough|traitRegular) != 0 && former.traits&traitHidden == 0
		if isShownAsFormer && current.IsDiscountFrom(former) {
			return former.Amount
		}
	}

	return model.Amount{}
}

func (c PriceCandidate) isCheaperNeighbor(other PriceCandidate) bool {
	const maxPriceRatio = 10

	isAdjacent := abs(c.segmentIndex-other.segmentIndex) <= maxPriceGroupDistance
	isCheaper := other.Amount.IsGreaterThan(c.Amount) && other.Amount.Units() <= c.Amount.Units()*maxPriceRatio

	return isAdjacent && isCheaper && (c.Symbol == other.Symbol || c.Symbol == "" || other.Symbol == "")
}

func abs(n int) int { return max(n, -n) }

// containedAmounts summarizes the distinct amounts inside an element.
type containedAmounts struct {
	first       model.Amount
	hasMultiple bool
}

func (p *Page) findPrices() {
	for mention := range price.Scan(p.text, p.currencyHints) {
		if len(p.Prices) == maxPriceCandidates {
			break
		}

		firstDigit := mention.Start + strings.IndexAny(p.text[mention.Start:], "0123456789")
		index := p.findSegmentIndex(firstDigit)

		candidate := PriceCandidate{Mention: mention, segment: p.segments[index], segmentIndex: index}
		if mention.Amount.IsPositive() && (mention.Symbol != "" || p.isPriceWithoutSymbol(candidate)) {
			p.Prices = append(p.Prices, candidate)
			p.recordAmountOnAncestors(candidate)
		}
	}
}

func (p *Page) recordAmountOnAncestors(candidate PriceCandidate) {
	for element := candidate.segment.element; element != nil; element = element.Parent {
		amounts := p.amountsByElement[element]
		if amounts.hasMultiple || amounts.first == candidate.Amount {
			return
		}

		p.amountsByElement[element] = containedAmounts{
			first:       cmp.Or(amounts.first, candidate.Amount),
			hasMultiple: amounts.first.IsKnown(),
		}
	}
}

// isPriceWithoutSymbol reports whether a number without a currency symbol is labeled as a price.
// The symbol is often rendered by CSS or as an icon.
func (p *Page) isPriceWithoutSymbol(candidate PriceCandidate) bool {
	const (
		maxLabelBytes  = 30
		maxSuffixBytes = 3
	)

	if p.measureTitleDistance(candidate.segment.position) > maxTitleDistance {
		return false
	}

	before := p.text[min(candidate.segment.start, candidate.Start):candidate.Start]
	after := p.text[candidate.End:max(candidate.segment.end, candidate.End)]

	if len(before) > maxLabelBytes || len(after) > maxSuffixBytes {
		return false
	}

	if strings.ContainsFunc(after, unicode.IsLetter) || strings.ContainsAny(before, "(#%") {
		return false
	}

	before, after = p.sliceLineContext(candidate.Start, candidate.End)
	if len(before) <= maxLabelBytes && labelPhrasesByTrait[traitPrice].matchesAnywhere(normalizeWords(before)) {
		next, _ := utf8.DecodeRuneInString(strings.TrimSpace(after))
		return !strings.ContainsFunc(before, unicode.IsDigit) && !unicode.IsLetter(next)
	}

	element := candidate.segment.element
	isSingleDigit := candidate.End-candidate.Start == 1 // a quantity or a footnote

	if isSingleDigit || candidate.Start > candidate.segment.start || element.DataAtom == atom.Option {
		return false
	}

	return (extractAttributeTraits(element)|extractAttributeTraits(element.Parent))&traitPrice != 0
}

// assignPriceTraits sets the traits of each candidate. It requires p.Prices in document order.
func (p *Page) assignPriceTraits() {
	for i := range p.Prices {
		candidate := &p.Prices[i]
		candidate.traits = p.computeInheritedTraits(candidate.segment.element)

		if candidate.IsInMainProduct() {
			before, after := p.extractLabelAndSuffix(i)
			candidate.traits |= p.computeAncestorTraits(candidate.segment.element) | extractContextTraits(before, after)
			candidate.traits |= p.readIconTraits(candidate.segment.element)

			if p.followsSize(i) {
				candidate.traits |= traitSizeOption
			}
		}
	}

	p.acceptPiecePrices()
}

// sizePattern matches a number with any unit or container noun.
var sizePattern = regexp.MustCompile(`^\d[\d.,]* ?\pL[\pL .]{0,14}$`)

// followsSize reports whether the segment before p.Prices[index] is only a size, such as "473 ml".
func (p *Page) followsSize(index int) bool {
	previousIndex := p.findSegmentIndex(p.Prices[index].Start) - 1
	isAnotherPrice := index > 0 && p.Prices[index-1].segmentIndex >= previousIndex

	return previousIndex >= 0 && !isAnotherPrice && sizePattern.MatchString(p.sliceSegmentText(p.segments[previousIndex]))
}

// readIconTraits detects a price that only an icon beside it marks as that of a card or a membership.
func (p *Page) readIconTraits(element *html.Node) traits {
	icon := htmldoc.NextElement(element)
	if icon == nil || element.Parent == nil || p.amountsByElement[element.Parent].hasMultiple {
		return 0
	}

	if icon.DataAtom != atom.Img {
		icon = findFirstChildElement(icon)
	}

	if icon == nil || icon.DataAtom != atom.Img {
		return 0
	}

	return extractAttributeTraits(icon) & traitRestricted
}

func findFirstChildElement(parent *html.Node) *html.Node {
	for child := range parent.ChildNodes() {
		if child.Type == html.ElementNode {
			return child
		}
	}

	return nil
}

// computeAncestorTraits returns the traits of element and its nearest ancestors.
// An element with several amounts, such as "price--on-sale", contributes only traitPrice.
func (p *Page) computeAncestorTraits(element *html.Node) traits {
	var result traits
	for range maxAncestorDepth + 1 {
		if element == nil || p.titleAncestors[element] {
			break
		}

		elementTraits := extractAttributeTraits(element) | p.extractPresentationTraits(element)&(traitCurrent|traitProminent)
		switch {
		case p.amountsByElement[element].hasMultiple:
			elementTraits &= traitPrice
		case elementTraits&traitPrice == 0 && result&traitPrice != 0:
			// Outside the price element, keywords such as "old" and "new" do not refer to the price.
			elementTraits &^= traitCurrent | traitRegular | traitStrikethrough | traitUnitPrice | traitRestricted | traitNet | traitGross
		case result&traitCurrent != 0:
			elementTraits &^= traitStrikethrough | traitRegular
		}

		result |= elementTraits &^ (traitOutsideProduct | traitHidden | traitStock | traitVariant)
		element = element.Parent
	}

	if result&(traitStrikethrough|traitRegular) != 0 {
		result &^= traitCurrent
	}

	return result
}

// extractLabelAndSuffix returns the text before and after p.Prices[index], each up to the adjacent price.
func (p *Page) extractLabelAndSuffix(index int) (before, after string) {
	const maxLabelBytes = 45

	candidate := p.Prices[index]
	if p.titleAncestors[candidate.segment.element] && isHeading(candidate.segment.element) {
		return "", ""
	}

	before, after = p.sliceLineContext(candidate.Start, candidate.End)
	if index > 0 && candidate.Start-p.Prices[index-1].End <= len(before) {
		before = p.sliceLabelBetween(p.Prices[index-1], candidate)
	} else if before == "" {
		before = p.findLabelAbove(candidate)
	}

	if index+1 < len(p.Prices) && p.Prices[index+1].Start-candidate.End <= len(after) {
		lastSegment := p.segments[p.findSegmentIndex(candidate.End-1)]
		suffixEnd := min(p.Prices[index+1].Start, lastSegment.end)
		after = p.text[candidate.End:max(candidate.End, suffixEnd)]
	}

	return before[max(0, len(before)-maxLabelBytes):], after
}

// sliceLabelBetween returns the part of the text between two prices on one line that is the label of candidate.
func (p *Page) sliceLabelBetween(previous, candidate PriceCandidate) string {
	between := p.text[previous.End:candidate.Start]
	if strings.Trim(between, " -–") == "" {
		return "" // a price range
	}

	previousHasSuffix := previous.segment.end > previous.End+3
	segmentPrefix := p.text[min(candidate.segment.start, candidate.Start):candidate.Start]

	if previousHasSuffix && len(segmentPrefix) < len(between) {
		return p.text[min(previous.segment.end, candidate.Start):candidate.Start]
	}

	return between
}

// findLabelAbove returns the segment before candidate if it is a label, as in a table or a description list.
func (p *Page) findLabelAbove(candidate PriceCandidate) string {
	segmentIndex := p.findSegmentIndex(candidate.Start)
	if segmentIndex == 0 {
		return ""
	}

	previousSegment := p.segments[segmentIndex-1]
	label := p.sliceSegmentText(previousSegment)
	if strings.ContainsFunc(label, unicode.IsDigit) || p.titleAncestors[previousSegment.element] {
		return ""
	}

	if strings.HasSuffix(label, ":") || isLabelCell(previousSegment.element) || isLabelCell(previousSegment.element.Parent) {
		return label
	}

	return ""
}

func isLabelCell(element *html.Node) bool {
	isTableCell := element.DataAtom == atom.Td || element.DataAtom == atom.Th

	return element.DataAtom == atom.Dt || isTableCell && htmldoc.NextElement(element) != nil
}

// HasAmount reports whether the main product shows amount, as any kind of price.
func (p *Page) HasAmount(amount model.Amount) bool {
	return slices.ContainsFunc(p.Prices, func(candidate PriceCandidate) bool {
		return candidate.IsInMainProduct() && price.IsEqualWithinCent(amount, candidate.Amount)
	})
}
