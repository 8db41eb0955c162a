package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

var traitWeights = []struct {
	trait  traits
	weight float64
}{
	{traitPrice, 2},
	{traitCurrent, 1},
	{traitProminent, 1},
	{traitRegular, -0.5},
	{traitRestricted, -2},
	{traitNet, -2},
	{traitHidden, -2},
	{traitLinked, -2.5},
	{traitAuxiliaryElement, -3},
	{traitUnitPrice, -3.5},
	{traitAuxiliaryAmount, -6},
	{traitStrikethrough, -8},
	{traitOutsideProduct, -10},
}

// rankPrices scores the candidates and sorts them by descending score.
func (p *Page) rankPrices() {
	metadataAmounts := p.collectMetadataAmounts()

	occurrenceCounts := map[model.Amount]int{}
	for _, candidate := range p.Prices {
		if candidate.traits&(traitOutsideProduct|traitStrikethrough|traitAuxiliaryAmount) == 0 {
			occurrenceCounts[candidate.Amount]++
		}
	}

	for i := range p.Prices {
		candidate := &p.Prices[i]

		score := candidate.traits.sumWeights()
		score += p.scorePosition(*candidate)
		score += p.scoreNeighbors(i)
		score += applyWeightIf(candidate.Symbol != "", 1)
		score += applyWeightIf(occurrenceCounts[candidate.Amount] > 1, 0.5)
		score += applyWeightIf(metadataAmounts[candidate.Amount], 1)
		candidate.Score = score
	}

	slices.SortStableFunc(p.Prices, func(a, b PriceCandidate) int { return cmp.Compare(b.Score, a.Score) })
	p.boostUncontestedPrice()
}

// boostUncontestedPrice raises the best score if no other amount has a similar one, since many pages label no price.
func (p *Page) boostUncontestedPrice() {
	const (
		minScoreMargin = 3
		bonus          = 1
	)

	if len(p.Prices) == 0 {
		return
	}

	best := &p.Prices[0]
	if best.Symbol == "" || best.traits&^(traitPrice|traitCurrent|traitProminent|traitGross|traitSizeOption) != 0 {
		return
	}

	isContested := slices.ContainsFunc(p.Prices, func(other PriceCandidate) bool {
		return other.Amount != best.Amount && other.Score > best.Score-minScoreMargin
	})
	if !isContested {
		best.Score += bonus
		best.traits |= traitUncontested
	}
}

func applyWeightIf(condition bool, weight float64) float64 {
	if condition {
		return weight
	}

	return 0
}

func (t traits) sumWeights() float64 {
	sum := 0.0
	for _, entry := range traitWeights {
		sum += applyWeightIf(t&entry.trait != 0, entry.weight)
	}

	return sum
}

// scorePosition favors an amount that is near the title and a buy button, and alone on its line.
func (p *Page) scorePosition(candidate PriceCandidate) float64 {
	const (
		maxButtonDistance  = 15
		maxBuyBoxDistance  = 50 // caps the title distance of an amount at the first buy button
		maxShortLineLength = 25
		proseLength        = 70
	)

	segment := candidate.segment
	isNearCandidate := func(button control) bool { return abs(button.position-segment.position) <= maxButtonDistance }

	titleDistance := p.measureTitleDistance(segment.position)
	if p.HasBuyButton() && isNearCandidate(p.buyButtons[0]) {
		titleDistance = min(titleDistance, maxBuyBoxDistance)
	}

	before, after := p.sliceLineContext(candidate.Start, candidate.End)
	contextLength := utf8.RuneCountInString(before) + utf8.RuneCountInString(after)
	isInSentence := (segment.end-segment.start)-(candidate.End-candidate.Start) > proseLength/2
	isInTitleAncestor := p.titleAncestors[segment.element]

	score := 4 - 0.75*math.Log2(1+float64(titleDistance)/3)
	score += applyWeightIf(slices.ContainsFunc(p.buyButtons, isNearCandidate), 1)
	score += applyWeightIf(contextLength <= maxShortLineLength || isInTitleAncestor, 1)
	score += applyWeightIf(contextLength > proseLength || isInSentence, -1)
	score += applyWeightIf(isInSentence && !isInTitleAncestor, -1.5)
	score += applyWeightIf(strings.HasSuffix(before, "("), -1.5)

	return score
}

// scoreNeighbors favors the lower of two adjacent prices, as in a sale or a range.
func (p *Page) scoreNeighbors(index int) float64 {
	const (
		minFeeRatio     = 5
		maxRangeRatio   = 3
		auxiliaryTraits = traitAuxiliaryAmount | traitAuxiliaryElement
		ignoredTraits   = auxiliaryTraits | traitOutsideProduct | traitUnitPrice | traitLinked | traitHidden
	)

	candidate := p.Prices[index]
	neighbors := p.Prices[max(0, index-2):min(len(p.Prices), index+3)]
	score := 0.0

	for _, neighbor := range neighbors {
		distance := abs(candidate.segmentIndex - neighbor.segmentIndex)
		isDiscountedPrice := func(other PriceCandidate) bool {
			return other.traits&auxiliaryTraits == 0 && other.Amount.IsGreaterThan(candidate.Amount) &&
				other.Amount.Units()+candidate.Amount.Units() == neighbor.Amount.Units()
		}

		switch {
		case neighbor.traits&ignoredTraits != 0 || distance > maxPriceGroupDistance:
		case !neighbor.IsStrikethrough() && neighbor.Amount.Units() > candidate.Amount.Units()*minFeeRatio:
			return -2 // candidate is a bonus, a fee or an installment
		case !candidate.isCheaperNeighbor(neighbor):
		case slices.ContainsFunc(neighbors, isDiscountedPrice):
			return -1 // candidate is probably the discount
		case neighbor.IsStrikethrough():
			return 1.5
		case neighbor.Amount.Units() < candidate.Amount.Units()*maxRangeRatio && distance <= maxPriceGroupDistance/2:
			score = 0.75
		}
	}

	return score
}

// collectMetadataAmounts returns the set of amounts with a currency symbol in the page's title and meta description.
func (p *Page) collectMetadataAmounts() map[model.Amount]bool {
	metadata := p.document.Title() + "\n" + p.document.Meta("og:title") + "\n" + p.document.Meta("description", "og:description")

	amounts := map[model.Amount]bool{}
	for mention := range price.Scan(price.NormalizeDigits(metadata), p.currencyHints) {
		if mention.Symbol != "" {
			amounts[mention.Amount] = true
		}
	}

	return amounts
}

// IsBestPriceAmbiguous reports whether a different amount elsewhere on the page scores almost as high as the best one.
// Adjacent amounts are a range or a sale, which the score resolves.
func (p *Page) IsBestPriceAmbiguous() bool {
	const (
		minScoreMargin = 0.5
		maxRepeats     = 10
	)

	return slices.ContainsFunc(p.Prices, func(other PriceCandidate) bool {
		best := p.Prices[0]
		isAdjacentToBest := slices.ContainsFunc(p.Prices[:min(len(p.Prices), maxRepeats)], func(repeat PriceCandidate) bool {
			return repeat.Amount == best.Amount && abs(repeat.segmentIndex-other.segmentIndex) <= maxPriceGroupDistance
		})

		return other.Amount != best.Amount && other.Score > best.Score-minScoreMargin && !isAdjacentToBest
	})
}
