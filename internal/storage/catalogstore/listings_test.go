package catalogstore_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestForEachListingBatchLimitsBatchSizeAndVisitsAll(t *testing.T) {
	const unknownNumber = 1 << 20

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)

		products := make([]model.Product, 20)
		for i := range products {
			products[i] = storetest.NewProduct(strconv.Itoa(i), "Tea", "3")
			products[i].Description = strings.Repeat("x", 512<<10)
		}

		expected := storetest.SeedCrawl(t, store, "a.test", newJanuaryDate(1), products...)

		withUnknownNumber := roaring.BitmapOf(expected...)
		withUnknownNumber.Add(unknownNumber)

		for _, selection := range []*roaring.Bitmap{nil, withUnknownNumber} {
			var actual []uint32

			err := store.Catalog.ForEachListingBatch(t.Context(), selection, catalogstore.WithDescription, func(batch []*model.Listing) error {
				if len(batch) == len(products) {
					t.Error("got all products in one batch, expected the size limit to split them")
				}

				for _, listing := range batch {
					actual = append(actual, listing.Number)
				}

				return nil
			})
			if err != nil || !slices.Equal(actual, expected) {
				t.Errorf("got numbers %v and error %v, expected %v", actual, err, expected)
			}
		}
	})
}
