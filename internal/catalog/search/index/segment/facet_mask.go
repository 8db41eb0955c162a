package segment

import (
	"math"
	"math/bits"
	"slices"
)

// FacetMask has one bit for each value of the offer-level facets: stock, discount, price and size.
type FacetMask uint64

// The lower bounds of the facet buckets. A price or size belongs to the last bucket that it reaches, and a discount
// to all buckets that it reaches. Prices are in major units, and SizeBuckets is indexed by Unit.
var (
	DiscountBuckets = [...]uint8{1, 10, 25, 50}
	PriceBuckets    = [...]int64{0, 5, 10, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 500_000}
	SizeBuckets     = [len(Units)][7]float32{
		1: {0, 100, 250, 500, 1000, 2000, 5000},
		2: {0, 100, 250, 500, 1000, 2000, 5000},
		3: {0, 10, 30, 60, 100, 200, 500},
	}
)

// The bit layout of a FacetMask.
const (
	FirstStockBit    = 0
	FirstDiscountBit = FirstStockBit + len(boostByStock)
	FirstPriceBit    = FirstDiscountBit + len(DiscountBuckets)
	FirstSizeBit     = FirstPriceBit + len(PriceBuckets)
	FacetBitCount    = FirstSizeBit + (len(Units)-1)*len(SizeBuckets[0])

	DiscountMask FacetMask = (1<<len(DiscountBuckets) - 1) << FirstDiscountBit
	PriceMask    FacetMask = (1<<len(PriceBuckets) - 1) << FirstPriceBit
)

// ComputeSizeBit returns the bit index of SizeBuckets[unit][bucket].
func ComputeSizeBit(unit Unit, bucket int) int {
	return FirstSizeBit + int(unit-1)*len(SizeBuckets[0]) + bucket
}

// ComputeSizeMask returns the bits of all buckets that overlap the range from minSize to maxSize.
func ComputeSizeMask(unit Unit, minSize, maxSize float32) FacetMask {
	lastBucket := findSizeBucket(unit, maxSize)

	var mask FacetMask
	for bucket := findSizeBucket(unit, minSize); bucket <= lastBucket; bucket++ {
		mask |= 1 << ComputeSizeBit(unit, bucket)
	}

	return mask
}

// CoversWholeSizeBuckets reports whether every size in the buckets of [ComputeSizeMask] is in the range from minSize to maxSize.
func CoversWholeSizeBuckets(unit Unit, minSize, maxSize float32) bool {
	bounds := SizeBuckets[unit][:]
	endsAtBound := maxSize == math.MaxFloat32 || slices.Contains(bounds, math.Nextafter32(maxSize, math.MaxFloat32))

	return slices.Contains(bounds, minSize) && endsAtBound
}

func findSizeBucket(unit Unit, size float32) int {
	bucket := len(SizeBuckets[unit]) - 1
	for bucket > 0 && size < SizeBuckets[unit][bucket] {
		bucket--
	}

	return bucket
}

func computePriceMask(price int64) FacetMask {
	bucket := 0
	for bucket+1 < len(PriceBuckets) && price >= PriceBuckets[bucket+1]*UnitsPerMajor {
		bucket++
	}

	return 1 << (FirstPriceBit + bucket)
}

// ComputePriceCeiling returns a price above all prices in the mask. It returns false if the mask has the last bucket or none.
func (m FacetMask) ComputePriceCeiling() (ceiling int64, isBounded bool) {
	nextBucket := bits.Len64(uint64(m&PriceMask) >> FirstPriceBit)
	if nextBucket == 0 || nextBucket == len(PriceBuckets) {
		return 0, false
	}

	return PriceBuckets[nextBucket] * UnitsPerMajor, true
}

// ComputeFacetMask returns the facet values of the offer at price, which is its own or a converted one.
func (o *Offer) ComputeFacetMask(price int64) FacetMask {
	mask := FacetMask(1) << (FirstStockBit + o.Stock)

	for bucket := 0; bucket < len(DiscountBuckets) && o.DiscountPercent >= DiscountBuckets[bucket]; bucket++ {
		mask |= 1 << (FirstDiscountBit + bucket)
	}

	if price != NoPrice {
		mask |= computePriceMask(price)
	}

	if o.Unit != 0 {
		mask |= 1 << ComputeSizeBit(o.Unit, findSizeBucket(o.Unit, o.Size))
	}

	return mask
}

// PackedOffer is an offer in 64 bits: its FacetMask in the low bits, and its quantized price in the high bits.
type PackedOffer uint64

const quantizedPriceBitCount = 64 - FacetBitCount

// QuantizePrice maps price to the leading bits of its float32 form, without the sign. The mapping is monotonic and
// distinguishes prices that differ by 0.05%. NoPrice maps to the minimum.
func QuantizePrice(price int64) PackedOffer {
	if price == NoPrice {
		return 0
	}

	floatBits := math.Float32bits(float32(price) + 1)
	return PackedOffer(floatBits >> (31 - quantizedPriceBitCount))
}

// QuantizedPrice returns the result of [QuantizePrice] for the offer's price.
func (p PackedOffer) QuantizedPrice() PackedOffer { return p >> FacetBitCount }

// FacetMask returns the offer's facet values.
func (p PackedOffer) FacetMask() FacetMask { return FacetMask(p) & (1<<FacetBitCount - 1) }
