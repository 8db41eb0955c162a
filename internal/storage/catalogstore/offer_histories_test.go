package catalogstore_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestOfferHistoriesEqualThoseOfProducts(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		start := time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)

		for dayIndex, price := range []string{"10", "12", "11"} {
			product := storetest.NewProduct("tea", "Tea", price)
			product.Variants = append(product.Variants, storetest.NewProduct("large", "Tea", price+"0").Variants...)

			storetest.SeedCrawl(t, store, "a.test", start.AddDate(0, 0, dayIndex), product)
		}

		listing, err := store.Catalog.GetListing(t.Context(), "a.test", "tea")
		storetest.RequireNoError(t, err)

		productHistories, err := store.Catalog.GetHistories(t.Context(), []*model.Listing{listing})
		storetest.RequireNoError(t, err)

		offers := []catalogstore.MatchedOffer{{Listing: listing, Offer: &listing.Offers[1]}, {Listing: listing, Offer: &listing.Offers[0]}}
		got, err := store.Catalog.GetOfferHistories(t.Context(), offers)
		storetest.RequireNoError(t, err)

		history := productHistories[listing.Number]
		if diff := cmp.Diff([]catalogstore.History{history.FilterByOffer(1), history.FilterByOffer(0)}, got); diff != "" || len(got[0]) != 3 {
			t.Errorf("got %d intervals, expected 3, with the difference %s", len(got[0]), diff)
		}
	})
}
