package catalogstore

import (
	"database/sql"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// listingBuffer holds the listings and offers of one batch of a scan, which are half of what loading them allocates.
// What exceeds its capacity is allocated separately, and the capacity is zero until the first call of reset.
type listingBuffer struct {
	listings []model.Listing
	offers   []model.Offer

	// The counts since the last reset, which may exceed the capacity.
	listingCount int
	offerCount   int
}

// reset invalidates all listings and offers that b has returned, and grows it to hold as many.
func (b *listingBuffer) reset() {
	b.listings = slices.Grow(b.listings[:0], b.listingCount)
	b.offers = slices.Grow(b.offers[:0], b.offerCount)
	b.listingCount = 0
	b.offerCount = 0
}

// addListing returns a shallow copy of listing.
func (b *listingBuffer) addListing(listing *model.Listing) *model.Listing {
	b.listingCount++

	if len(b.listings) == cap(b.listings) {
		return new(*listing)
	}

	b.listings = append(b.listings, *listing)

	return &b.listings[len(b.listings)-1]
}

// scanIntoOffers is like the function of that name, but uses the memory of b.
func (b *listingBuffer) scanIntoOffers(target *[]model.Offer) sql.Scanner {
	return db.ColumnScannerFunc(func(column any) error {
		encoded, _ := column.([]byte)
		unused := b.offers[len(b.offers):]

		offers, err := decodeOffersInto(unused, encoded)
		if len(offers) <= cap(unused) {
			b.offers = b.offers[:len(b.offers)+len(offers)]
		}

		// An append to the offers of one listing must not overwrite those of the next.
		*target = slices.Clip(offers)
		b.offerCount += len(offers)

		return err
	})
}
