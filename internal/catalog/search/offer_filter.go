package search

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// staleBoost multiplies the relevance score of a product with stale prices.
const staleBoost = 0.875

// offerFilter filters and orders the offers of a product. Ranking and the building of hits both use it, so a hit
// shows the offer that it was ranked by.
type offerFilter struct {
	*Query
	nowSeconds                   uint32 // see segment.EncodeTime
	order                        segment.SortOrder
	filterByPrice                bool
	minPriceUnits, maxPriceUnits int64
	unit                         segment.Unit
	minSize, maxSize             float32
	needsOfferScan               bool              // a facet mask cannot prove that a product passes
	sizeMask, discountMask       segment.FacetMask // a passing product has at least one bit of each

	// State of the current product.
	currency       model.Currency
	exchangeRate   float64 // to ConvertTo, or 0 for no conversion
	isStale        bool
	currencyTier   uint8
	freshnessBoost float32 // for SortByRelevance

	// These are set only if the sort includes shipping.
	configuredShipping model.ShippingTerms
	detailsSource      offerDetailsSource

	undiscountedOffer segment.Offer    // see clearExpiredDiscount
	seenCurrencies    []model.Currency // of all products so far
	buffers           *variantBuffers  // nil in a filter that only builds hits
}

func newOfferFilter(query *Query, now time.Time) *offerFilter {
	f := &offerFilter{
		Query:         query,
		nowSeconds:    segment.EncodeTime(now),
		order:         segmentOrderBySort[query.Sort],
		filterByPrice: query.hasPriceFilter(),
		minPriceUnits: query.MinPrice.Units(),
		maxPriceUnits: math.MaxInt64,
		unit:          segment.EncodeUnit(query.Size.Unit),
		minSize:       float32(query.Size.Min),
		maxSize:       float32(cmp.Or(query.Size.Max, math.MaxFloat32)),
		sizeMask:      math.MaxUint64,
		discountMask:  math.MaxUint64,
	}

	if query.MaxPrice.IsKnown() {
		f.maxPriceUnits = query.MaxPrice.Units()
	}

	if query.Size.Below > 0 {
		f.maxSize = min(f.maxSize, math.Nextafter32(float32(query.Size.Below), 0))
	}

	if f.unit != 0 {
		f.sizeMask = segment.ComputeSizeMask(f.unit, f.minSize, f.maxSize)
	}

	if query.MinDiscount > 0 {
		f.discountMask = segment.DiscountMask
	}

	splitsSizeBucket := f.unit != 0 && !segment.CoversWholeSizeBuckets(f.unit, f.minSize, f.maxSize)
	f.needsOfferScan = splitsSizeBucket || query.MinDiscount > 0 || query.RankedOnly && !query.Sort.IsMonetary()

	return f
}

// setProductState sets the currency and staleness of the offers in subsequent calls.
func (f *offerFilter) setProductState(currency model.Currency, isStale bool) {
	f.isStale = isStale
	f.freshnessBoost = 1
	f.currencyTier = 0

	if isStale {
		f.freshnessBoost = staleBoost
	}

	if currency == "" && f.Sort.IsMonetary() {
		f.currencyTier = unknownCurrencyTier
	}

	if currency == f.currency {
		return
	}

	f.currency = currency
	f.exchangeRate = 0

	if f.canConvert(currency) {
		f.exchangeRate = f.ExchangeRates[f.ConvertTo] / f.ExchangeRates[currency]
	}

	if !slices.Contains(f.seenCurrencies, currency) {
		f.seenCurrencies = append(f.seenCurrencies, currency)
	}
}

// convertUnits converts an amount to the comparison currency. A result of at least one major unit is rounded to cents.
func (f *offerFilter) convertUnits(units int64) int64 {
	const (
		unitsPerCent = segment.UnitsPerMajor / 100
		maxUnits     = 1 << 62 // prevents an overflow
	)

	if f.exchangeRate == 0 || units <= 0 {
		return units
	}

	converted := min(float64(units)*f.exchangeRate, maxUnits)
	if converted < segment.UnitsPerMajor {
		return int64(math.Round(converted))
	}

	return int64(math.Round(converted/unitsPerCent)) * unitsPerCent
}

// clearExpiredDiscount returns offer, or a copy without its discount if that has expired or the price is stale.
// The copy is valid until the next call.
func (f *offerFilter) clearExpiredDiscount(offer *segment.Offer) *segment.Offer {
	if offer.DiscountPercent == 0 || !f.isStale && f.nowSeconds <= offer.DiscountExpiresAt {
		return offer
	}

	f.undiscountedOffer = *offer
	f.undiscountedOffer.DiscountPercent = 0
	f.undiscountedOffer.DroppedAt = 0

	return &f.undiscountedOffer
}

// acceptsOffer reports whether offer, a result of clearExpiredDiscount, passes all offer filters.
func (f *offerFilter) acceptsOffer(offer *segment.Offer) bool {
	if f.filterByPrice {
		price := f.convertUnits(offer.Price)
		if f.currency == "" || price < f.minPriceUnits || price > f.maxPriceUnits {
			return false
		}
	}

	return (!f.InStock || offer.Stock == model.InStock) &&
		(f.unit == 0 || offer.Unit == f.unit && offer.Size >= f.minSize && offer.Size <= f.maxSize) &&
		int(offer.DiscountPercent) >= f.MinDiscount &&
		(!f.RankedOnly || f.isRanked(offer))
}

// isRanked reports whether offer has a usable value for the sort.
func (f *offerFilter) isRanked(offer *segment.Offer) bool {
	return f.adjustSortKey(offer.SortKey(f.order)) != segment.Unranked && f.currencyTier == 0
}

// isBuyable reports whether offer may be presented as the cheapest.
func (f *offerFilter) isBuyable(offer *segment.Offer) bool {
	return offer.IsRanked && offer.Price > 0 && offer.Stock != model.OutOfStock && !f.isStale
}

// adjustSortKey applies the current product's staleness and exchange rate to a sort key, or to a bound of sort keys.
func (f *offerFilter) adjustSortKey(key float64) float64 {
	switch {
	case f.isStale && f.order != segment.ByRating && f.order != segment.ByStaticBoost:
		return segment.Unranked
	case f.exchangeRate != 0 && f.Sort.IsMonetary():
		return key * f.exchangeRate
	default:
		return key
	}
}

// adjustPosition applies the current product's state to a position, or to a bound of positions.
func (f *offerFilter) adjustPosition(position sortPosition) sortPosition {
	key := f.adjustSortKey(position.key)
	if key == segment.Unranked {
		return sortPosition{tier: unrankedTier, key: key}
	}

	return sortPosition{tier: position.tier + f.currencyTier, key: key}
}

// selectBestOffer returns the index of the first offer in sort order that passes the filters, or -1.
// A ranked offer precedes an excluded one, and then an offer in stock precedes all others.
// The function getPreference may be nil. A negative result excludes the offer,
// and a higher one breaks a tie of the sort key.
func (f *offerFilter) selectBestOffer(offers []segment.Offer, getPreference func(offerIndex int) int) int {
	bestIndex := -1
	bestPreference := 0

	var best segment.Offer
	for i := range offers {
		preference := 0
		if getPreference != nil {
			preference = getPreference(i)
		}

		if preference < 0 {
			continue
		}

		offer := f.clearExpiredDiscount(&offers[i])
		if f.acceptsOffer(offer) && (bestIndex < 0 || f.compareOffers(offer, &best, bestPreference-preference) < 0) {
			bestIndex = i
			bestPreference = preference
			best = *offer
		}
	}

	return bestIndex
}

var stockRank = [...]int{model.InStock: 0, model.StockUnknown: 1, model.OutOfStock: 2}

func (f *offerFilter) compareOffers(a, b *segment.Offer, preferenceOrder int) int {
	if a.IsRanked != b.IsRanked {
		if a.IsRanked {
			return -1
		}

		return 1
	}

	if a.Stock != b.Stock {
		return stockRank[a.Stock] - stockRank[b.Stock]
	}

	first := f.computeOfferKey(a)
	second := f.computeOfferKey(b)

	return cmp.Or(
		cmp.Compare(first.tier, second.tier),
		cmp.Compare(first.key, second.key),
		preferenceOrder,
		cmp.Compare(computePriceRank(a), computePriceRank(b)),
	)
}

// computePriceRank orders a zero price after all positive prices, and an unknown price last.
func computePriceRank(offer *segment.Offer) uint64 {
	if offer.Price <= 0 {
		return math.MaxInt64 + uint64(-offer.Price)
	}

	return uint64(offer.Price)
}
