package crawl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// minAnomalyProducts is the minimum number of affected products. In a smaller shop, real changes often affect most products.
	minAnomalyProducts = 5

	// factorTolerance is the ratio within which price factors count as equal.
	// Converted prices are rounded to whole units or to .95, so their factors vary.
	factorTolerance = 1.03

	// minTenfoldFactor is below 10 by the rounding of prices, as from 12.99 to 1.30.
	minTenfoldFactor = 9.91

	factorKind        = "factor"
	massDelistingKind = "vanished"

	crawlsToConfirmChange    = 2
	crawlsToConfirmUnlisting = 3 // shops close for an hour to change their theme
)

// anomaly is an implausible observation that is accepted only after consecutive crawls have confirmed it.
type anomaly struct {
	key                string // stored with the shop: the kind, followed by the factor for a price anomaly
	requiredCrawlCount int
	description        string
}

var (
	emptyCatalogAnomaly = anomaly{
		key:                "empty",
		requiredCrawlCount: crawlsToConfirmUnlisting,
		description:        "the product list is suddenly empty",
	}
	closedShopAnomaly = anomaly{
		key:                "closed",
		requiredCrawlCount: crawlsToConfirmUnlisting,
		description:        "the shop is closed",
	}
	lostCurrencyAnomaly = anomaly{
		key:                "currency",
		requiredCrawlCount: crawlsToConfirmChange,
		description:        "the shop no longer says which currency its prices are in",
	}
)

// recordOccurrence counts the anomaly in state, and reports whether it is now confirmed.
func (a anomaly) recordOccurrence(state *model.CrawlState, previousState model.CrawlState) bool {
	state.Anomaly = a.key
	state.AnomalyCount = 1

	if a.matchesKey(previousState.Anomaly) {
		state.AnomalyCount = previousState.AnomalyCount + 1
	}

	return state.AnomalyCount >= a.requiredCrawlCount
}

func (a anomaly) matchesKey(otherKey string) bool {
	kind, factor := parseAnomalyKey(a.key)
	otherKind, otherFactor := parseAnomalyKey(otherKey)

	return kind == otherKind && areWithinRatio(factor, otherFactor, factorTolerance)
}

// parseAnomalyKey returns a factor of 0 for a key without one.
func parseAnomalyKey(key string) (string, float64) {
	kind, factorText, _ := strings.Cut(key, " ")
	factor, _ := strconv.ParseFloat(factorText, 64)

	return kind, factor
}

func isMajority(affectedCount, totalCount int) bool {
	return affectedCount >= minAnomalyProducts && 2*affectedCount > totalCount
}

func detectMassDelisting(missingCount, listedCount int) (anomaly, bool) {
	if !isMajority(missingCount, listedCount) {
		return anomaly{}, false
	}

	return anomaly{
		key:                massDelistingKind,
		requiredCrawlCount: crawlsToConfirmChange,
		description:        fmt.Sprintf("%d of %d products vanished at once", missingCount, listedCount),
	}, true
}

// priceChange is how the prices of one known product changed.
type priceChange struct {
	product         uint32
	factor          float64 // the median of new price divided by old price; 0 if the price became zero or unknown
	hasLostCurrency bool
}

// isShownBy reports whether change is an instance of the anomaly.
func (a anomaly) isShownBy(change priceChange) bool {
	kind, factor := parseAnomalyKey(a.key)
	if change.hasLostCurrency {
		return kind == lostCurrencyAnomaly.key
	}

	return kind == factorKind && !isNearOne(change.factor) && areWithinRatio(factor, change.factor, factorTolerance*factorTolerance)
}

// priceChangeStats collects the price changes of known products in one crawl. Each product counts once.
type priceChangeStats struct {
	productCount int // products that were listed and are seen again, changed or not
	changes      []priceChange
}

// addProduct records the median factor of a product's offers.
func (s *priceChangeStats) addProduct(product uint32, oldOffers, newOffers []model.Offer) {
	oldOffersByNumber := make([]*model.Offer, len(oldOffers)+len(newOffers))
	for i := range oldOffers {
		oldOffersByNumber[oldOffers[i].Number] = &oldOffers[i]
	}

	change := priceChange{product: product}

	var factors []float64

	for _, offer := range newOffers {
		oldOffer := oldOffersByNumber[offer.Number]
		if oldOffer == nil || !oldOffer.Listed || !offer.Listed || !oldOffer.Price.IsPositive() {
			continue
		}

		hasLostCurrency := oldOffer.Currency != "" && offer.Currency == ""
		hasOtherCurrency := oldOffer.Currency != offer.Currency && !hasLostCurrency
		change.hasLostCurrency = change.hasLostCurrency || hasLostCurrency

		if hasOtherCurrency || isSaleTransition(oldOffer.PriceState, offer.PriceState) {
			factors = append(factors, 1)
		} else {
			factors = append(factors, float64(offer.Price.Units())/float64(oldOffer.Price.Units()))
		}
	}

	if len(factors) > 0 {
		slices.Sort(factors)
		change.factor = factors[len(factors)/2]
		s.changes = append(s.changes, change)
	}
}

// selectProducts returns the products whose change satisfies isSelected.
func (s *priceChangeStats) selectProducts(isSelected func(priceChange) bool) *roaring.Bitmap {
	products := roaring.New()

	for _, change := range s.changes {
		if isSelected(change) {
			products.Add(change.product)
		}
	}

	return products
}

// isMostOfSeen reports whether products are more than half of those that were seen again, however few those are.
func (s *priceChangeStats) isMostOfSeen(products *roaring.Bitmap) bool {
	return 2*int(products.GetCardinality()) > s.productCount
}

// requiresDecision reports whether the prices moved so far that only the operator can confirm the anomaly.
func (s *priceChangeStats) requiresDecision(detected anomaly) bool {
	if kind, factor := parseAnomalyKey(detected.key); kind == factorKind {
		return isTenfold(factor)
	}

	return s.isMostOfSeen(s.selectProducts(func(change priceChange) bool { return isTenfold(change.factor) }))
}

func isTenfold(factor float64) bool {
	return factor >= minTenfoldFactor || factor <= 1/minTenfoldFactor
}

// isSaleTransition reports whether a sale began, ended or changed. The shop then displays both prices,
// so the change is intentional.
func isSaleTransition(oldState, newState model.PriceState) bool {
	hasBegun := newState.CompareAtPrice == oldState.Price
	hasEnded := oldState.CompareAtPrice == newState.Price
	hasChanged := newState.CompareAtPrice.IsKnown() && newState.CompareAtPrice == oldState.CompareAtPrice

	return newState.Price.IsPositive() && (hasBegun || hasEnded || hasChanged)
}

func (s *priceChangeStats) detectAnomaly() (anomaly, bool) {
	var factors []float64

	for _, change := range s.changes {
		if !change.hasLostCurrency {
			factors = append(factors, change.factor)
		}
	}

	lostCurrencyCount := len(s.changes) - len(factors)
	if isMajority(lostCurrencyCount, s.productCount) {
		return lostCurrencyAnomaly, true
	}

	factor, affectedCount := findDominantFactor(factors)
	if !isMajority(affectedCount, s.productCount) {
		return anomaly{}, false
	}

	return newFactorAnomaly(factor, affectedCount, s.productCount), true
}

func newFactorAnomaly(factor float64, affectedCount, productCount int) anomaly {
	return anomaly{
		key:                fmt.Sprintf("%s %g", factorKind, factor),
		requiredCrawlCount: crawlsToConfirmChange,
		description:        fmt.Sprintf("the prices of %d of %d products moved by one factor, %s", affectedCount, productCount, formatFactor(factor)),
	}
}

// formatFactor keeps three significant digits, because the shop's rounding of prices distorts the fourth.
func formatFactor(factor float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", factor), 64) // %g always yields a valid number
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func isNearOne(factor float64) bool { return areWithinRatio(factor, 1, factorTolerance) }

func areWithinRatio(a, b, ratio float64) bool { return max(a, b) <= min(a, b)*ratio }

// findDominantFactor returns the median and the size of the largest cluster of nearly equal factors.
// It ignores factors that are nearly 1.
func findDominantFactor(factors []float64) (median float64, clusterSize int) {
	factors = slices.DeleteFunc(slices.Clone(factors), isNearOne)
	slices.Sort(factors)

	low := 0
	for high := range factors {
		for factors[high] > factors[low]*factorTolerance*factorTolerance {
			low++
		}

		if high-low+1 > clusterSize {
			median = factors[(low+high)/2]
			clusterSize = high - low + 1
		}
	}

	return median, clusterSize
}
