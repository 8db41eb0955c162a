package validation

import (
	"math"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// maxTokenPrice is the highest price that is presumed wrong if it contradicts another price and nothing else decides.
const maxTokenPrice = 1

var peerDescriptions = map[string]string{
	sourceItem:     "the same item in other shops",
	SourceVariants: "the product's other variants",
	sourceHistory:  "the offer's earlier prices",
	sourceCategory: "its category",
}

// Peers are the prices with which a product's offers are compared.
type Peers struct {
	// Distributions contains the group of each result of ListSamples, with that sample.
	Distributions map[model.PeerGroupID]*Distribution
	// GetHistory returns the chronological price intervals of an offer of the product.
	GetHistory func(offerNumber int) []model.PriceInterval
}

// Suspicion states what can change the result of FindOutliers, besides a decisive change of a distribution.
type Suspicion struct {
	IsSuspect     bool // any change of a verdict can
	IsUnconfirmed bool // further observations of the current price can
}

// FindOutliers sets or clears the exclusion as an outlier of each offer of a screened product in one market, and adds
// the findings to queue. It does not use product.Titles.
func FindOutliers(product Product, peers Peers, queue *Queue) Suspicion {
	if !IsPeerSource(product.Shop) {
		return Suspicion{}
	}

	var offers []*model.Offer
	for i := range product.Offers {
		if isComparable(&product.Offers[i]) {
			offers = append(offers, &product.Offers[i])
		}
	}

	cases := make([]priceCase, len(offers))
	hasSteadyPrice := false

	for i, variants := range compareVariants(offers) {
		offer := offers[i]
		intervals := peers.GetHistory(offer.Number)

		cases[i] = priceCase{product: product, offer: offer, variants: variants, history: compareHistory(intervals)}
		cases[i].isReduced = isReduced(offer, intervals)
		cases[i].prior = comparePriceRange(offer, product.Facts.Categories)
		cases[i].compareDistributions(peers.Distributions)
		hasSteadyPrice = hasSteadyPrice || cases[i].history.level == levelUnknown
	}

	compareSharedPrices(cases)

	var suspicion Suspicion
	for i := range cases {
		current := &cases[i]

		// Variants that all changed together do not confirm each other.
		if !hasSteadyPrice && current.variants.level == levelConfirmed {
			current.variants = evidence{}
		}

		current.applyVerdict(queue)

		worstLevel := max(current.item.level, current.variants.level, current.history.level, current.category.level, current.prior.level)
		suspicion.IsSuspect = suspicion.IsSuspect || worstLevel >= levelDisputed || current.bargain.isBargain || current.hasSizeConflict
		suspicion.IsUnconfirmed = suspicion.IsUnconfirmed || current.history.level == levelOutlier
	}

	return suspicion
}

// priceCase holds all evidence about the price of one offer.
type priceCase struct {
	product                                  Product
	offer                                    *model.Offer
	item, variants, history, category, prior evidence
	sharedPrice                              evidence // of the variants of another weight that have the same price
	bargain                                  evidence // of the first category in which the price is a bargain
	isReduced                                bool
	hasOtherSize                             bool // the product has several weights and several prices
	hasSizeConflict                          bool // the offer shares its price with a very different weight
}

// compareHistory finds a current price that is at an unconfirmed level.
func compareHistory(intervals []model.PriceInterval) evidence {
	if len(intervals) < 2 {
		return evidence{}
	}

	isImplausible := discount.FindImplausiblePrices(intervals)
	current := intervals[len(intervals)-1]

	if !isImplausible[len(intervals)-1] {
		return evidence{}
	}

	for i, earlier := range slices.Backward(intervals) {
		if !isImplausible[i] && earlier.Price.IsPositive() && earlier.Currency == current.Currency {
			return evidence{level: levelOutlier, isHigh: current.Price.IsGreaterThan(earlier.Price), expectedPrice: earlier.Price.Float()}
		}
	}

	return evidence{}
}

// compareDistributions sets the evidence of the item, and that of the categories: a confirmation by any of them,
// or else the most severe verdict.
func (c *priceCase) compareDistributions(distributions map[model.PeerGroupID]*Distribution) {
	if sample, ok := buildItemSample(c.offer); ok && distributions[sample.Group] != nil {
		c.item = distributions[sample.Group].getSummary().buildEvidence(sample.Bucket, 1)
	}

	for _, category := range c.product.Facts.Categories {
		sample, ok := buildCategorySample(c.offer, category)
		if !ok || distributions[sample.Group] == nil {
			continue
		}

		result := distributions[sample.Group].getSummary().buildEvidence(sample.Bucket, computeSizeFactor(c.offer))
		if result.isBargain && !c.bargain.isBargain {
			c.bargain = result
		}

		if c.category.level != levelConfirmed && (result.level == levelConfirmed || result.level > c.category.level) {
			c.category = result
		}
	}
}

// buildEvidence scales the median by sizeFactor to obtain the expected price.
func (s summary) buildEvidence(bucket int, sizeFactor float64) evidence {
	result := evidence{verdict: s.classify(bucket)}

	median := s.upperMedian
	if result.isHigh {
		median = s.lowerMedian
	}

	result.expectedPrice = convertFromBucket(median) * sizeFactor

	return result
}

// selectDecisiveEvidence returns the source that shows the price to be an outlier, or "". The closer peers decide first.
func (c *priceCase) selectDecisiveEvidence() (string, evidence) {
	switch {
	case c.item.level == levelConfirmed:
		return c.selectEvidenceAgainstQuantity()
	case c.item.level == levelOutlier:
		return sourceItem, c.item
	case c.history.level == levelOutlier && !c.isCorrection():
		return sourceHistory, c.history
	case c.variants.level == levelOutlier && c.category.level != levelConfirmed:
		return SourceVariants, c.variants
	case c.losesDispute(c.item):
		return sourceItem, c.item
	case c.losesDispute(c.variants):
		return SourceVariants, c.variants
	case c.sharedPrice.level == levelOutlier:
		return SourceVariants, c.sharedPrice
	case c.isCategoryOutlier(c.category):
		return sourceCategory, c.category
	case c.isUnexplainedBargain():
		return sourceCategory, c.bargain
	case c.category.level != levelConfirmed && c.isCategoryOutlier(c.prior):
		return SourcePrior, c.prior
	default:
		return "", evidence{}
	}
}

// selectEvidenceAgainstQuantity returns the source that shows the unit price to be too low, or "". Other shops confirm
// only the price of an item, because they copy its title and with it a wrong quantity.
func (c *priceCase) selectEvidenceAgainstQuantity() (string, evidence) {
	switch {
	case !c.category.isHigh && c.isCategoryOutlier(c.category):
		return sourceCategory, c.category
	case !c.prior.isHigh && c.category.level != levelConfirmed && c.isCategoryOutlier(c.prior):
		return SourcePrior, c.prior
	default:
		return "", evidence{}
	}
}

// isCorrection reports whether the peers show that the earlier price was the wrong one.
func (c *priceCase) isCorrection() bool {
	isContradicted := c.variants.level >= levelDisputed || c.item.level >= levelDisputed
	hasSize := c.offer.Facts.Quantity != nil

	return !isContradicted && (c.category.level == levelConfirmed || c.variants.level == levelConfirmed && hasSize)
}

// losesDispute reports whether the offer is on the wrong side of a tie between its peers.
func (c *priceCase) losesDispute(dispute evidence) bool {
	if dispute.level != levelDisputed {
		return false
	}

	if c.category.level != levelUnknown {
		return c.category.level >= levelUnusual && c.category.isHigh == dispute.isHigh
	}

	return !dispute.isHigh && c.offer.Price.Float() <= maxTokenPrice
}

// isCategoryOutlier is the weakest evidence, because a category mixes ordinary and premium goods.
func (c *priceCase) isCategoryOutlier(found evidence) bool {
	if found.level < levelOutlier || c.hasOwnLimit(found.isHigh) {
		return false
	}

	if found.level == levelExtreme || !found.isHigh {
		return true
	}

	return c.variants.level != levelConfirmed && !containsPhrase(c.product.Title, sectionRare)
}

// hasOwnLimit reports whether a collection's bounds replace the fence on one side.
func (c *priceCase) hasOwnLimit(isHigh bool) bool {
	return c.product.Rules.hasBounds(c.product.Listing, c.offer, func(bounds *Bounds) bool {
		limit := bounds.MinUnitPrice
		if isHigh {
			limit = bounds.MaxUnitPrice
		}

		return limit > 0 && bounds.Currency == c.offer.Currency
	})
}

func containsPhrase(text string, kind section) bool {
	tokens := token.Append(nil, text)

	var matches phraseMatches
	matches.findPhrases(tokens, 0, len(tokens))

	return matches[kind].text != ""
}

// applyVerdict sets the exclusion of the offer.
func (c *priceCase) applyVerdict(queue *Queue) {
	offer := c.offer
	offer.Facts.Exclusion = ""

	source, decisive := c.selectDecisiveEvidence()
	if source == "" {
		return
	}

	price := FormatMoney(offer.Price, offer.Currency)
	expectedPrice := FormatMoney(roundToTwoDigits(decisive.expectedPrice), offer.Currency)
	expectation := describeExpectation(source, expectedPrice, decisive.isHigh)

	found := newFinding(model.ExcludedPriceOutlier, source, price, "The price is %s, but %s.", price, expectation)
	found.evidence.Expected = expectedPrice

	offer.Facts.Exclusion = queue.fileFindings(c.product.Number, offer.Number, found)
}

// describeExpectation returns a clause. The price of SourcePrior is the limit of a range, and any other is a typical one.
func describeExpectation(source, price string, isHigh bool) string {
	switch {
	case source != SourcePrior:
		return "about " + price + " is expected from " + peerDescriptions[source]
	case isHigh:
		return "usual prices in its category end at about " + price
	default:
		return "usual prices in its category begin at about " + price
	}
}

// roundToTwoDigits keeps two significant digits, which is the precision of a bucket.
func roundToTwoDigits(price float64) model.Amount {
	step := math.Pow10(int(math.Floor(math.Log10(price))) - 1)
	return model.ParseAmount(strconv.FormatFloat(math.Round(price/step)*step, 'f', 2, 64))
}
