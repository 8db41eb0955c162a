package validation

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// bucketsPerOctave makes a bucket 9% wide.
const bucketsPerOctave = 8

// The limits below are ratios to the median.
const (
	// maxItemRatio admits a sale of 80%, and excludes a shifted decimal point.
	maxItemRatio = 6
	// maxAgreementRatio is how far two prices may differ and still confirm each other.
	maxAgreementRatio = 2

	// A category's fences widen with its spread, between these ratios and maxCategoryRatio. The upper fence is the
	// wider one, because premium goods are far more common than bargains, and a high price wins no ranking.
	minLowerFenceRatio = 4
	minUpperFenceRatio = 6
	maxCategoryRatio   = 40
	// fenceQuartileMultiple is the distance of a fence from the median, in multiples of that side's quartile distance.
	fenceQuartileMultiple = 3
	// minBargainRatio is the narrowest inner fence, beyond which a low price needs an explanation.
	minBargainRatio = 1.9
	// bargainQuartileMultiple is the counterpart of fenceQuartileMultiple for the inner fence.
	bargainQuartileMultiple = 2
	// minUnusualRatio is the distance at which a category decides between two prices that contradict each other.
	minUnusualRatio = 3
)

// The smaller a category's sample, the less it decides.
const (
	minTieBreakSampleCount = 4  // between two prices that contradict each other
	minExtremeSampleCount  = 5  // on a price beyond maxCategoryRatio
	minFenceSampleCount    = 8  // on a price beyond the fences
	minBargainSampleCount  = 16 // on a price beyond the inner fence
)

func convertToBucket(value float64) int {
	return int(math.Round(math.Log2(value) * bucketsPerOctave))
}

func convertFromBucket(bucket int) float64 {
	return math.Exp2(float64(bucket) / bucketsPerOctave)
}

// verdict is the position of a price among its peers. The zero value means that the peers are no evidence.
type verdict struct {
	level     verdictLevel
	isHigh    bool // above the peers; set from levelUnusual up
	isBargain bool // below the inner fence of a category
}

type verdictLevel uint8

const (
	levelUnknown   verdictLevel = iota
	levelConfirmed              // it agrees with the majority
	levelUnusual                // far from the median, but within the fences
	levelDisputed               // half of the peers contradict the other half
	levelOutlier
	levelExtreme // beyond the widest fence
)

// Distribution is the histogram of the prices of one item or category in one currency, on a logarithmic scale.
// Its state depends only on the set of samples, and the cost of a verdict only on the number of buckets.
type Distribution struct {
	*model.PriceHistogram
	isItem bool

	current, published summary
	isOutdated         bool // current does not reflect the histogram
}

// NewDistribution wraps the stored histogram of id.
func NewDistribution(id model.PeerGroupID, histogram *model.PriceHistogram) *Distribution {
	distribution := &Distribution{PriceHistogram: histogram, isItem: isItemGroup(id), isOutdated: true}
	distribution.published = distribution.getSummary()

	return distribution
}

// AddSample adds a product to a bucket.
func (d *Distribution) AddSample(bucket int, product uint32) {
	d.Add(bucket, product)
	d.isOutdated = true
}

// RemoveSample removes a product from a bucket.
func (d *Distribution) RemoveSample(bucket int, product uint32) {
	d.Remove(bucket, product)
	d.isOutdated = true
}

// VisitChangedVerdicts calls visit with the products of each bucket whose verdict changed since the last call. If
// isDecisive is false, the change matters only to a product that has an outlier by other evidence.
func (d *Distribution) VisitChangedVerdicts(visit func(products []uint32, isDecisive bool)) {
	current := d.getSummary()

	for _, bucket := range d.Buckets {
		before := d.published.classify(bucket.Index)
		after := current.classify(bucket.Index)

		if before != after {
			visit(bucket.Products, max(before.level, after.level) >= levelDisputed || before.isBargain != after.isBargain)
		}
	}

	d.published = current
}

// summary holds the order statistics of a distribution, as bucket indexes.
type summary struct {
	isItem                       bool
	hasSeveralProducts           bool // one product's sizes and markets are no evidence about each other here
	sampleCount                  int
	lowerQuartile, upperQuartile int
	lowerMedian, upperMedian     int // equal for an odd sampleCount
}

func (d *Distribution) getSummary() summary {
	if !d.isOutdated {
		return d.current
	}

	count := 0
	hasSeveralProducts := false

	for _, bucket := range d.Buckets {
		count += len(bucket.Products)
		hasSeveralProducts = hasSeveralProducts || len(bucket.Products) > 1 || bucket.Products[0] != d.Buckets[0].Products[0]
	}

	d.isOutdated = false
	d.current = summary{
		isItem:             d.isItem,
		hasSeveralProducts: hasSeveralProducts,
		sampleCount:        count,
		lowerQuartile:      d.findBucketOfRank(count / 4),
		lowerMedian:        d.findBucketOfRank((count - 1) / 2),
		upperMedian:        d.findBucketOfRank(count / 2),
		upperQuartile:      d.findBucketOfRank(count - 1 - count/4),
	}

	return d.current
}

// findBucketOfRank returns the bucket of the sample that has the zero-based rank, or 0 if there is none.
func (d *Distribution) findBucketOfRank(rank int) int {
	index := slices.IndexFunc(d.Buckets, func(bucket model.PriceBucket) bool {
		rank -= len(bucket.Products)
		return rank < 0
	})
	if index < 0 {
		return 0
	}

	return d.Buckets[index].Index
}

// classify returns the verdict on a sample in bucket.
func (s summary) classify(bucket int) verdict {
	if !s.hasSeveralProducts {
		return verdict{}
	}

	toLower := convertFromBucket(bucket - s.lowerMedian)
	toUpper := convertFromBucket(bucket - s.upperMedian)

	if !s.isItem {
		result := s.classifyInCategory(toLower, toUpper)
		innerFence := s.computeLowerFence(minBargainRatio, bargainQuartileMultiple)
		result.isBargain = s.sampleCount >= minBargainSampleCount && 1/toLower > innerFence

		return result
	}

	return classifyAgainstMedians(toLower, toUpper, maxItemRatio)
}

// classifyAgainstMedians takes the ratios of a price to the lower and to the upper median of prices that should be equal.
func classifyAgainstMedians(toLower, toUpper, maxRatio float64) verdict {
	switch {
	case toUpper > maxRatio:
		return verdict{level: levelOutlier, isHigh: true}
	case toLower < 1/maxRatio:
		return verdict{level: levelOutlier}
	case toLower > maxRatio:
		return verdict{level: levelDisputed, isHigh: true}
	case toUpper < 1/maxRatio:
		return verdict{level: levelDisputed}
	case toLower <= maxAgreementRatio && toUpper >= 1.0/maxAgreementRatio:
		return verdict{level: levelConfirmed}
	default:
		return verdict{}
	}
}

func (s summary) computeLowerFence(minRatio float64, quartileMultiple int) float64 {
	return max(minRatio, convertFromBucket(quartileMultiple*(s.lowerMedian-s.lowerQuartile)))
}

func (s summary) classifyInCategory(toLower, toUpper float64) verdict {
	isHigh := toUpper > 1
	ratio := max(toUpper, 1/toLower)

	fence := s.computeLowerFence(minLowerFenceRatio, fenceQuartileMultiple)
	if isHigh {
		fence = max(minUpperFenceRatio, convertFromBucket(fenceQuartileMultiple*(s.upperQuartile-s.upperMedian)))
	}

	switch {
	case s.sampleCount < minTieBreakSampleCount:
		return verdict{}
	case s.sampleCount >= minExtremeSampleCount && ratio > maxCategoryRatio:
		return verdict{level: levelExtreme, isHigh: isHigh}
	case s.sampleCount >= minFenceSampleCount && ratio > fence:
		return verdict{level: levelOutlier, isHigh: isHigh}
	case ratio > minUnusualRatio:
		return verdict{level: levelUnusual, isHigh: isHigh}
	case max(toLower, 1/toUpper) <= maxAgreementRatio:
		return verdict{level: levelConfirmed}
	default:
		return verdict{}
	}
}
