package layout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

var (
	netPhrases   = loadPhrases("net")
	grossPhrases = loadPhrases("gross")

	// taxRatePattern matches the rate in "zzgl. 19 % MwSt." and "+ %20 KDV". A rate of 0 is kept, since "alv 0 %" labels a net price.
	taxRatePattern = regexp.MustCompile(`[1-9]\d*([.,]\d+)? ?%|% ?\d+`)
)

// FindGrossPrice returns the price with tax, if amount is a net price and the page also shows what a consumer pays.
// A label between two prices may belong to either, so their ratio decides which one includes the tax.
func (p *Page) FindGrossPrice(amount model.Amount) (PriceCandidate, bool) {
	const (
		maxCandidates  = 20
		excludedTraits = traitOutsideProduct | traitStrikethrough | traitAuxiliaryAmount | traitUnitPrice | traitRestricted
	)

	candidates := slices.DeleteFunc(slices.Clone(p.Prices[:min(len(p.Prices), maxCandidates)]), func(candidate PriceCandidate) bool {
		return candidate.traits&excludedTraits != 0
	})

	isDisplayed := false
	for _, net := range candidates {
		if !price.IsEqualWithinCent(amount, net.Amount) {
			continue
		}

		isDisplayed = isDisplayed || net.traits&traitHidden == 0
		for _, gross := range candidates {
			if p.isNetAndGross(net, gross) {
				return gross, true
			}
		}
	}

	// Only the markup has the net price.
	if !isDisplayed && len(candidates) > 0 && candidates[0].IsLikely() && price.IsGrossOf(candidates[0].Amount, amount) {
		return candidates[0], true
	}

	return PriceCandidate{}, false
}

// HasNetPriceOf reports whether the best price is labeled as net, and gross is that price with tax.
func (p *Page) HasNetPriceOf(gross model.Amount) bool {
	return len(p.Prices) > 0 && price.IsGrossOf(gross, p.Prices[0].Amount) && p.collectTaxTraits(p.Prices[0])&traitNet != 0
}

func (p *Page) isNetAndGross(net, gross PriceCandidate) bool {
	const (
		maxDistance   = 2 * maxPriceGroupDistance
		maxTaxPercent = 28
	)

	isInRange := gross.Amount.IsGreaterThan(net.Amount) && gross.Amount.Units()-net.Amount.Units() <= net.Amount.Units()/100*maxTaxPercent
	if !isInRange || abs(net.segmentIndex-gross.segmentIndex) > maxDistance {
		return false
	}

	netTraits := p.collectTaxTraits(net)
	grossTraits := p.collectTaxTraits(gross)

	if !price.IsGrossOf(gross.Amount, net.Amount) {
		return netTraits == traitNet && grossTraits == traitGross
	}

	// Two prices with the same single label are those of two variants or quantities.
	hasSameLabel := netTraits == grossTraits && netTraits != traitNet|traitGross
	if hasSameLabel {
		return netTraits != 0 && p.countTaxLabels(net, gross) == 1
	}

	return netTraits&traitNet != 0 || p.hasOwnGrossLabel(gross, net)
}

// hasOwnGrossLabel distinguishes a gross price from a former price that is followed by a note on both prices.
func (p *Page) hasOwnGrossLabel(gross, net PriceCandidate) bool {
	before, after := p.sliceLineContext(gross.Start, gross.End)
	isLabeled := (gross.traits|parseTaxTraits(before)|parseTaxTraits(after))&traitGross != 0
	between := p.text[min(net.End, gross.End):max(net.Start, gross.Start, min(net.End, gross.End))]

	return isLabeled && gross.traits&traitRegular == 0 && strings.Trim(between, " \t-–") != ""
}

// collectTaxTraits returns traitNet and traitGross according to the attributes of candidate and the text next to it.
func (p *Page) collectTaxTraits(candidate PriceCandidate) traits {
	before, after := p.sliceTaxContext(candidate)

	return candidate.traits&(traitNet|traitGross) | parseTaxTraits(before) | parseTaxTraits(after)
}

// countTaxLabels counts the labels before, between and after two prices.
func (p *Page) countTaxLabels(a, b PriceCandidate) int {
	if a.Start > b.Start {
		a, b = b, a
	}

	before, _ := p.sliceTaxContext(a)
	_, after := p.sliceTaxContext(b)
	count := 0

	for _, text := range []string{before, p.text[a.End:max(a.End, b.Start)], after} {
		if parseTaxTraits(text) != 0 {
			count++
		}
	}

	return count
}

// sliceTaxContext returns the text before and after candidate, across lines and up to the adjacent prices.
func (p *Page) sliceTaxContext(candidate PriceCandidate) (before, after string) {
	const maxContextBytes = 40

	start := max(0, candidate.Start-maxContextBytes)
	end := min(len(p.text), candidate.End+maxContextBytes)

	for _, other := range p.Prices {
		if other.End <= candidate.Start {
			start = max(start, other.End)
		} else if other.Start >= candidate.End {
			end = min(end, other.Start)
		}
	}

	return p.text[start:candidate.Start], p.text[candidate.End:end]
}

func parseTaxTraits(text string) traits {
	text = taxRatePattern.ReplaceAllString(text, " ")
	words := normalizeWords(strings.ReplaceAll(text, "+", " plus "))

	var result traits
	if netPhrases.matchesAnywhere(words) {
		result |= traitNet
	}

	if grossPhrases.matchesAnywhere(words) {
		result |= traitGross
	}

	return result
}
