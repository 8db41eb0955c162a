package catalogstore_test

import (
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestScanListingSetsReturnsSameListingsFromReusedMemory(t *testing.T) {
	store := storetest.NewSQLite(t).Open(t)

	products := make([]model.Product, 9)
	for i := range products {
		products[i] = storetest.NewProduct(strconv.Itoa(i), "Tea "+strconv.Itoa(i), "3")
		for _, name := range []string{"Green", "Black"}[i%3:] {
			products[i].Variants = append(products[i].Variants, model.Variant{ID: name, Name: name})
		}
	}

	numbers := storetest.SeedCrawl(t, store, "a.test", newJanuaryDate(1), products...)

	// The second set fits into the memory of the first, and the third exceeds it.
	sets := []*roaring.Bitmap{roaring.BitmapOf(numbers[:3]...), roaring.BitmapOf(numbers[4:6]...), roaring.BitmapOf(numbers...)}

	assertListings := func(set *roaring.Bitmap, actual []*model.Listing) error {
		expected, err := store.Catalog.ListListings(t.Context(), set.ToArray(), catalogstore.WithDescription)

		for _, listing := range actual {
			_ = append(listing.Offers, model.Offer{})
		}

		if !reflect.DeepEqual(actual, expected) {
			t.Errorf("listings of products %v differ from those of ListListings", set)
		}

		for _, listing := range actual {
			listing.CanonicalBrand = "Valdora"
			listing.Offers[0].MatchID = "m1"
		}

		return err
	}

	if err := store.Catalog.ScanListingSets(t.Context(), slices.Values(sets), catalogstore.WithDescription, assertListings); err != nil {
		t.Fatal(err)
	}
}
