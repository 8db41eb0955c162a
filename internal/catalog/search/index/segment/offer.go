package segment

import (
	"math"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// Offer holds the fixed-size values of one variant that filters, facets and sorting use. A fact that is only
// displayed belongs in the stored fields instead. Prices are in ten-thousandths, as in [model.Amount.Units].
type Offer struct {
	Price                        int64 // NoPrice if unknown
	UnitPrice, ProteinPrice      int64 // 0 if unknown
	Size                         float32
	RatingKey                    uint32 // of the product; greater is better, and 0 means no rating
	DroppedAt, DiscountExpiresAt uint32 // the start and end of the verified discount; see EncodeTime
	Stock                        model.Stock
	Unit                         Unit   // of Size and UnitPrice
	DiscountPercent              uint8  // the verified discount
	IsRanked                     bool   // see model.Offer.IsRanked
	CreatinePrice                uint32 // 0 if unknown; the price of a gram needs no more bits
	ServingPrice                 uint32 // 0 if unknown
	DetailsOrdinal               uint32 // see Segment.OfferDetails; the builder sets it
}

const (
	// NoPrice is an unknown price. It is below every price range.
	NoPrice = -1
	// UnitsPerMajor is the number of price units in a major currency unit.
	UnitsPerMajor = 10_000
	// UnitsPerCent is the number of price units in a hundredth of a major unit.
	UnitsPerCent = UnitsPerMajor / 100
)

// EncodeTime returns timestamp in Unix seconds, clamped to the range of a uint32.
func EncodeTime(timestamp time.Time) uint32 {
	return uint32(min(max(timestamp.Unix(), 0), math.MaxUint32))
}

// Unit is an index into Units.
type Unit uint8

// Units lists the units of sizes. Index 0 is an unknown size.
var Units = [...]model.Unit{"", model.UnitGram, model.UnitMilliliter, model.UnitCount}

// EncodeUnit returns the index of unit in Units, or 0 for an invalid unit.
func EncodeUnit(unit model.Unit) Unit {
	return Unit(max(0, slices.Index(Units[:], unit)))
}

// SortOrder is a sort criterion for offers.
type SortOrder int

// The values of SortOrder.
const (
	ByStaticBoost SortOrder = iota // buyable offers first
	ByPrice
	ByUnitPrice
	ByProteinPrice
	ByCreatinePrice
	ByServingPrice
	ByRating
	ByDiscount
	ByNewestDrop
	sortOrderCount
)

// Unranked is the sort key of an offer that has no usable value for a sort order.
var Unranked = math.Inf(1)

// SortKey returns the offer's key for order. Smaller keys sort first.
func (o *Offer) SortKey(order SortOrder) float64 {
	var key float64

	switch order {
	case ByStaticBoost:
		return -o.computeStaticBoost()
	case ByRating:
		key = -float64(o.RatingKey)
	case ByPrice:
		key = float64(o.Price)
	case ByUnitPrice:
		key = float64(o.UnitPrice)
	case ByProteinPrice:
		key = float64(o.ProteinPrice)
	case ByCreatinePrice:
		key = float64(o.CreatinePrice)
	case ByServingPrice:
		key = float64(o.ServingPrice)
	case ByDiscount:
		key = -float64(o.DiscountPercent)
	case ByNewestDrop:
		key = -float64(o.DroppedAt)
	}

	if key == 0 || order != ByRating && (o.Price <= 0 || !o.IsRanked) {
		return Unranked
	}

	return key
}

// computeMinSortKey returns the smallest key of offers for order.
func computeMinSortKey(offers []Offer, order SortOrder) float64 {
	minKey := Unranked
	for i := range offers {
		minKey = min(minKey, offers[i].SortKey(order))
	}

	return minKey
}

// A static boost multiplies the text score. The stock boosts only decide between nearly equal scores.
var boostByStock = [...]float64{model.InStock: 1, model.StockUnknown: 63.0 / 64, model.OutOfStock: 31.0 / 32}

const excludedBoost = 0.75

func (o *Offer) computeStaticBoost() float64 {
	boost := boostByStock[o.Stock]
	if !o.IsRanked {
		boost *= excludedBoost
	}

	return boost
}
