package layout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxUnitPriceDistance is the maximum distance in segments between a price and its unit price.
	maxUnitPriceDistance = 16
	// maxPriceMentions limits the occurrences of the price next to which a unit price is sought.
	maxPriceMentions = 8

	referenceExpression = `(\d{1,4}(?:[.,]\d{1,3})?)? ?(fl\.? ?oz|\pL+)`
)

var (
	// Themes write "per" for screen readers after the slash.
	referenceSuffixPattern = compilePerPattern(`(?i)^[ *)]*(?:/ ?(?:{per})?|{per})` + referenceExpression)
	referenceLabelPattern  = compilePerPattern(`(?i)(?:/ ?|(?:^|\PL){per})` + referenceExpression + `[ ):]*$`)
	referenceEqualsPattern = regexp.MustCompile(`(?i)(?:^|[ (])` + referenceExpression + ` ?= ?$`)

	otherBasisPhrases = loadPhrases("other basis")
)

// compilePerPattern compiles expression at its first use. In expression, {per} is any word for "per" and a space.
func compilePerPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		perExpression := `(?:` + strings.Join(loadPhrasesBySection()["per"], "|") + `) `
		return regexp.MustCompile(strings.ReplaceAll(expression, "{per}", perExpression))
	})
}

// FindStatedQuantity returns the quantity that the unit prices next to the visible price imply, as in
// "7,99 € (31,96 € / kg)". It returns the zero value if there is none, or if they disagree.
func (p *Page) FindStatedQuantity(amount model.Amount, currency model.Currency) model.StatedQuantity {
	const excludedTraits = traitOutsideProduct | traitHidden | traitLinked | traitStrikethrough | traitRestricted | traitAuxiliaryAmount

	var mentions []PriceCandidate

	for _, candidate := range p.Prices {
		isShown := candidate.traits&(traitOutsideProduct|traitStrikethrough) == 0
		if isShown && price.IsEqualWithinCent(amount, candidate.Amount) && len(mentions) < maxPriceMentions {
			mentions = append(mentions, candidate)
		}
	}

	var result model.StatedQuantity

	for _, candidate := range p.Prices {
		isNearPrice := slices.ContainsFunc(mentions, func(mention PriceCandidate) bool {
			isOtherTaxBasis := candidate.traits&traitNet != 0 && mention.traits&traitNet == 0
			return abs(mention.segmentIndex-candidate.segmentIndex) <= maxUnitPriceDistance && !isOtherTaxBasis
		})
		if !isNearPrice || candidate.traits&excludedTraits != 0 || candidate.Symbol == "" || !candidate.Symbol.IsCompatibleWith(currency) {
			continue
		}

		stated := model.InferStatedQuantity(amount, candidate.Amount, p.findReferenceQuantity(candidate), currency)
		if stated.Unit == "" {
			continue
		}

		if result.Unit != "" {
			stated.Min = max(stated.Min, result.Min)
			stated.Max = min(stated.Max, result.Max)

			if stated.Unit != result.Unit || stated.Min > stated.Max {
				return model.StatedQuantity{}
			}
		}

		result = stated
	}

	return result
}

// findReferenceQuantity returns the weight or volume of which candidate is the price, or the zero value.
func (p *Page) findReferenceQuantity(candidate PriceCandidate) model.Quantity {
	before, after := p.sliceLineContext(candidate.Start, candidate.End)

	if match := referenceSuffixPattern().FindStringSubmatch(after); match != nil {
		if otherBasisPhrases.matchesPrefix(normalizeWords(after[len(match[0]):])) {
			return model.Quantity{}
		}

		return parseReferenceQuantity(match[1], match[2])
	}

	if match := referenceEqualsPattern.FindStringSubmatch(before); match != nil {
		return parseReferenceQuantity(match[1], match[2])
	}

	// After another amount, as in "31,96 € / kg 7,99 €", the reference belongs to that one.
	if match := referenceLabelPattern().FindStringSubmatch(before); match != nil {
		if label := strings.TrimSuffix(before, match[0]); !strings.ContainsAny(label, "0123456789") || endsWithPriceLabel(label) {
			return parseReferenceQuantity(match[1], match[2])
		}
	}

	return model.Quantity{}
}

func endsWithPriceLabel(text string) bool {
	words := normalizeWords(text)
	return labelPhrasesByTrait[traitPrice].matchesSuffix(words) || labelPhrasesByTrait[traitUnitPrice].matchesSuffix(words)
}

// parseReferenceQuantity returns one unit if number is empty.
func parseReferenceQuantity(number, unitName string) model.Quantity {
	const groupLength = 3

	reference := quantity.LookupUnit(unitName)
	if number == "" {
		return reference
	}

	number = strings.Replace(number, ",", ".", 1)

	// "1.000 g" has a thousands separator, and "1,000 kg" a decimal one.
	if integer, fraction, _ := strings.Cut(number, "."); len(fraction) == groupLength && reference.Amount == 1 {
		number = integer + fraction
	}

	count, _ := strconv.ParseFloat(number, 64)
	reference.Amount *= count

	return reference
}

// HasOtherVariantPrice reports whether the main product displays, outside its options, a price of variants other than amount.
func (p *Page) HasOtherVariantPrice(amount model.Amount, variants []model.Variant) bool {
	const excludedTraits = traitOutsideProduct | traitHidden | traitLinked | traitStrikethrough | traitUnitPrice

	isOtherPrice := map[model.Amount]bool{}
	for i := range variants {
		isOtherPrice[variants[i].Price] = variants[i].Price != amount
	}

	return slices.ContainsFunc(p.Prices, func(candidate PriceCandidate) bool {
		return candidate.traits&excludedTraits == 0 && isOtherPrice[candidate.Amount]
	})
}
