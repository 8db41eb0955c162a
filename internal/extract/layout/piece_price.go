package layout

import (
	"slices"
	"strings"
)

var piecePhrases = loadPhrases("piece")

// acceptPiecePrices makes an amount such as "£1.50 / unit" an ordinary price if the product has only unit prices.
// Next to another price, it is that of one piece of a pack.
func (p *Page) acceptPiecePrices() {
	const ignoredTraits = traitOutsideProduct | traitUnitPrice | traitStrikethrough | traitAuxiliaryAmount

	if slices.ContainsFunc(p.Prices, func(candidate PriceCandidate) bool { return candidate.traits&ignoredTraits == 0 }) {
		return
	}

	for i := range p.Prices {
		candidate := &p.Prices[i]
		_, after := p.sliceLineContext(candidate.Start, candidate.End)

		if strings.HasPrefix(strings.TrimSpace(after), "/") && piecePhrases.matchesPrefix(normalizeWords(after)) {
			candidate.traits &^= traitUnitPrice
		}
	}
}
