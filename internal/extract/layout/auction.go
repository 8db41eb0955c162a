package layout

import (
	"slices"

	"golang.org/x/net/html/atom"
)

var bidButtonPhrases = loadPhrases("bid button")

// maxBidDistance is the maximum distance of a bid button from the title, in text segments.
const maxBidDistance = 60

// IsAuction reports whether the main product has a bid or a bid button. Its markup then holds the bid as the price.
func (p *Page) IsAuction() bool { return p.hasBidButton || slices.ContainsFunc(p.Prices, p.isBid) }

// FindBuyNowPrice returns the fixed price of an auction: an amount above the bid that directly precedes a buy button.
func (p *Page) FindBuyNowPrice() (PriceCandidate, bool) {
	const maxButtonDistance = 4

	for _, candidate := range p.Prices {
		if !candidate.IsLikely() || candidate.IsAuxiliary() || candidate.traits&traitBid != 0 {
			continue
		}

		precedesButton := slices.ContainsFunc(p.buyButtons, func(button control) bool {
			distance := button.position - candidate.segment.position
			return distance >= 0 && distance <= maxButtonDistance
		})

		isAboveBid := precedesButton && slices.ContainsFunc(p.Prices, func(bid PriceCandidate) bool {
			return (p.isBid(bid) || bid.IsLikely()) && candidate.Amount.IsGreaterThan(bid.Amount)
		})
		if isAboveBid {
			return candidate, true
		}
	}

	return PriceCandidate{}, false
}

func (p *Page) isBid(candidate PriceCandidate) bool {
	const relevantTraits = traitBid | traitOutsideProduct | traitHidden | traitLinked

	// The score excludes an amount in a sentence that mentions a bid.
	return candidate.traits&relevantTraits == traitBid && candidate.IsLikely()
}

func (p *Page) isBidButton(button control) bool {
	if p.measureTitleDistance(button.position) > maxBidDistance {
		return false
	}

	if p.computeInheritedTraits(button.element)&(traitOutsideProduct|traitHidden) != 0 {
		return false
	}

	label := normalizeWords(extractControlLabel(button.element))

	// A link's label must be the phrase alone, since "bieten" also starts sentences.
	return slices.Contains(bidButtonPhrases(), label) || button.element.DataAtom != atom.A && bidButtonPhrases.matchesPrefix(label)
}
