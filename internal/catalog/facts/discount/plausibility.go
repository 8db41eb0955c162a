package discount

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// ConfirmationPeriod is how long a new price level must be observed before it is plausible.
	ConfirmationPeriod = 7 * day

	// maxPriceRatio admits a sale of 80%, and excludes a shifted decimal point.
	maxPriceRatio = 6
	// maxRangeRatio is how far a price may lie outside the range of a level whose latest price is not comparable with it.
	maxRangeRatio = 2
)

var (
	maxPlaceholderPrice = model.ParseAmount("0.01")
	maxTokenPrice       = model.ParseAmount("1")

	// highValueCurrencies are those in which 99,999 is not a retail price.
	highValueCurrencies = []model.Currency{"AUD", "CAD", "CHF", "EUR", "GBP", "NZD", "USD"}
)

// priceLevel is a cluster of an offer's prices that have one currency and a similar magnitude.
type priceLevel struct {
	minPrice, maxPrice, latestPrice float64
	intervalIndexes                 []int
	observedDuration                time.Duration
	hasOrdinaryPrice                bool // false if every price resembles a placeholder
}

// FindImplausiblePrices reports for each of an offer's chronological intervals whether its price is a placeholder,
// or belongs to a price level that the rest of the history contradicts. A zero or unknown price is not marked.
func FindImplausiblePrices(intervals []model.PriceInterval) []bool {
	isImplausible := make([]bool, len(intervals))

	var currencies []model.Currency
	for i, interval := range intervals {
		isImplausible[i] = IsPlaceholder(interval.Price, interval.Currency)

		if !slices.Contains(currencies, interval.Currency) {
			currencies = append(currencies, interval.Currency)
		}
	}

	for _, currency := range currencies {
		for _, level := range selectImplausibleLevels(groupIntoLevels(intervals, currency)) {
			for _, index := range level.intervalIndexes {
				isImplausible[index] = true
			}
		}
	}

	return isImplausible
}

// IsPlausibleChange reports whether a change from oldPrice to newPrice, both positive, needs no confirmation.
func IsPlausibleChange(oldPrice, newPrice model.Amount, currency model.Currency) bool {
	return !IsPlaceholder(newPrice, currency) && computeRatio(oldPrice.Float(), newPrice.Float()) <= maxPriceRatio
}

// FilterPlausiblePrices returns a copy of an offer's intervals without those that have an implausible price.
func FilterPlausiblePrices(intervals []model.PriceInterval) []model.PriceInterval {
	return removeImplausiblePrices(intervals, FindImplausiblePrices(intervals))
}

// removeImplausiblePrices returns a copy of intervals without those that FindImplausiblePrices marked.
func removeImplausiblePrices(intervals []model.PriceInterval, isImplausible []bool) []model.PriceInterval {
	plausible := make([]model.PriceInterval, 0, len(intervals))
	for i, interval := range intervals {
		if !isImplausible[i] {
			plausible = append(plausible, interval)
		}
	}

	return plausible
}

func groupIntoLevels(intervals []model.PriceInterval, currency model.Currency) []*priceLevel {
	var levels []*priceLevel
	var previousLevel *priceLevel

	for i, interval := range intervals {
		if interval.Currency != currency || !interval.Price.IsPositive() || IsPlaceholder(interval.Price, currency) {
			previousLevel = nil
			continue
		}

		price := interval.Price.Float()

		level := findNearestLevel(levels, price)
		if level == nil {
			level = &priceLevel{minPrice: price, maxPrice: price}
			levels = append(levels, level)
		}

		// A price that changes with every crawl has intervals of zero length, so the time between them counts too.
		if level == previousLevel {
			level.observedDuration += min(interval.From.Sub(intervals[i-1].Until), model.MaxObservationGap)
		}

		level.observedDuration += interval.Until.Sub(interval.From)
		level.minPrice = min(level.minPrice, price)
		level.maxPrice = max(level.maxPrice, price)
		level.latestPrice = price
		level.intervalIndexes = append(level.intervalIndexes, i)
		level.hasOrdinaryPrice = level.hasOrdinaryPrice || !resemblesPlaceholder(interval.Price)
		previousLevel = level
	}

	return levels
}

// findNearestLevel returns the level to which price belongs, or nil.
func findNearestLevel(levels []*priceLevel, price float64) *priceLevel {
	var nearest *priceLevel
	nearestRatio := math.Inf(1)

	for _, level := range levels {
		ratio := computeRatio(level.latestPrice, price)
		isInRange := price >= level.minPrice/maxRangeRatio && price <= level.maxPrice*maxRangeRatio

		if (ratio <= maxPriceRatio || isInRange) && ratio < nearestRatio {
			nearest = level
			nearestRatio = ratio
		}
	}

	return nearest
}

// selectImplausibleLevels returns the unconfirmed levels. If no level is confirmed, it omits the best supported one.
func selectImplausibleLevels(levels []*priceLevel) []*priceLevel {
	if len(levels) <= 1 {
		return nil
	}

	baseline := slices.MaxFunc(levels, compareSupport) // the earliest among equals

	return slices.DeleteFunc(levels, func(level *priceLevel) bool {
		isConfirmed := level.hasOrdinaryPrice && level.observedDuration >= ConfirmationPeriod
		return isConfirmed || level == baseline
	})
}

func compareSupport(a, b *priceLevel) int {
	return cmp.Or(
		cmp.Compare(a.computeRank(), b.computeRank()),
		cmp.Compare(a.observedDuration/day, b.observedDuration/day),
		cmp.Compare(len(a.intervalIndexes), len(b.intervalIndexes)),
	)
}

// computeRank orders levels first by whether they lasted, and then by whether they have an ordinary price.
func (l *priceLevel) computeRank() int {
	rank := 0
	if l.observedDuration >= ConfirmationPeriod {
		rank += 2
	}

	if l.hasOrdinaryPrice {
		rank++
	}

	return rank
}

func computeRatio(a, b float64) float64 { return max(a, b) / min(a, b) }

// IsPlaceholder reports whether price is never a real price, regardless of the offer's history.
func IsPlaceholder(price model.Amount, currency model.Currency) bool {
	const minDigitCount = 5

	if !price.IsPositive() {
		return false
	}

	return !price.IsGreaterThan(maxPlaceholderPrice) || isAllNines(price, minDigitCount) && slices.Contains(highValueCurrencies, currency)
}

// IsProbablePlaceholder also reports a price of 9,999 without a crossed-out price, which only few real goods have.
func IsProbablePlaceholder(state model.PriceState) bool {
	const minDigitCount = 4

	if IsPlaceholder(state.Price, state.Currency) {
		return true
	}

	return !state.CompareAtPrice.IsKnown() && isAllNines(state.Price, minDigitCount) && slices.Contains(highValueCurrencies, state.Currency)
}

// resemblesPlaceholder reports whether price is a common placeholder that can also be real, such as 1.00 or 999.
func resemblesPlaceholder(price model.Amount) bool {
	const minDigitCount = 3

	return !price.IsGreaterThan(maxTokenPrice) || isAllNines(price, minDigitCount)
}

// isAllNines reports whether the integer part of price consists of at least minDigitCount nines.
func isAllNines(price model.Amount, minDigitCount int) bool {
	digits := strconv.FormatInt(int64(price.Float()), 10)
	return len(digits) >= minDigitCount && strings.Trim(digits, "9") == ""
}
