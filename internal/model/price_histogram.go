package model

import (
	"cmp"
	"slices"
	"time"
)

// PeerGroupID identifies a set of comparable prices, such as those of one item in one currency.
type PeerGroupID int64

// PriceSample is a product's membership in one bucket of a peer group's histogram.
type PriceSample struct {
	Group  PeerGroupID
	Bucket int
}

// Compare orders samples by group, and then by bucket.
func (s PriceSample) Compare(other PriceSample) int {
	return cmp.Or(cmp.Compare(s.Group, other.Group), cmp.Compare(s.Bucket, other.Bucket))
}

// ValidationState is what the validation of a product depends on besides the product. Most products have the zero value.
type ValidationState struct {
	Samples   []PriceSample // sorted
	IsSuspect bool          // any change among its peers can change an exclusion
	ShopID    int64
	RecheckAt time.Time // from then on, each crawl of the shop validates the product again
}

// Equal reports whether both states are the same.
func (s ValidationState) Equal(other ValidationState) bool {
	return slices.Equal(s.Samples, other.Samples) && s.IsSuspect == other.IsSuspect && s.RecheckAt.Equal(other.RecheckAt)
}

// PriceHistogram holds the products of a peer group by price bucket.
type PriceHistogram struct {
	Buckets []PriceBucket // sorted by Index; none is empty
}

// PriceBucket holds the products whose prices are in one range.
type PriceBucket struct {
	Index    int
	Products []uint32 // sorted
}

func (h *PriceHistogram) searchBucket(index int) (int, bool) {
	return slices.BinarySearchFunc(h.Buckets, index, func(bucket PriceBucket, index int) int { return cmp.Compare(bucket.Index, index) })
}

// Add puts product into the bucket with the given index, unless it is there.
func (h *PriceHistogram) Add(index int, product uint32) {
	position, hasBucket := h.searchBucket(index)
	if !hasBucket {
		h.Buckets = slices.Insert(h.Buckets, position, PriceBucket{Index: index})
	}

	bucket := &h.Buckets[position]
	if offset, hasProduct := slices.BinarySearch(bucket.Products, product); !hasProduct {
		bucket.Products = slices.Insert(bucket.Products, offset, product)
	}
}

// Remove deletes product from the bucket with the given index, if it is there.
func (h *PriceHistogram) Remove(index int, product uint32) {
	position, hasBucket := h.searchBucket(index)
	if !hasBucket {
		return
	}

	bucket := &h.Buckets[position]
	if offset, hasProduct := slices.BinarySearch(bucket.Products, product); hasProduct {
		bucket.Products = slices.Delete(bucket.Products, offset, offset+1)
	}

	if len(bucket.Products) == 0 {
		h.Buckets = slices.Delete(h.Buckets, position, position+1)
	}
}
