package model

import (
	"regexp"
	"strconv"
	"sync"
)

// SizeRange is a half-open range of net quantities. A MaxExclusive of 0 means no upper bound.
type SizeRange struct {
	Unit              Unit
	Min, MaxExclusive float64
}

var sizeRangePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{1,9})-(\d{0,9})(g|ml|count)$`)
})

// ParseSizeRange parses a range such as "250-500g" or "1000-ml". It returns the zero value for any other text.
func ParseSizeRange(text string) SizeRange {
	groups := sizeRangePattern().FindStringSubmatch(text)
	if groups == nil {
		return SizeRange{}
	}

	// The pattern admits only digits. An empty upper bound parses as 0.
	lower, _ := strconv.ParseFloat(groups[1], 64)
	upper, _ := strconv.ParseFloat(groups[2], 64)

	return SizeRange{Unit: Unit(groups[3]), Min: lower, MaxExclusive: upper}
}

// Contains reports whether quantity is known and within the range.
func (r SizeRange) Contains(quantity *Quantity) bool {
	if quantity == nil || quantity.Unit != r.Unit {
		return false
	}

	return quantity.Amount >= r.Min && (r.MaxExclusive == 0 || quantity.Amount < r.MaxExclusive)
}
