package cli_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestCorrectSetListAndClear(t *testing.T) {
	f := newFixture(t)
	store := f.openStore()
	storetest.SeedCrawl(t, store, "a.test", time.Now().Truncate(time.Second), storetest.NewProduct("1", "Beans 1 kg", "10"))

	assertUnitPrice := func(expected string) {
		t.Helper()

		listing, err := store.Catalog.GetListing(t.Context(), "a.test", "1")
		requireNoError(t, err)

		got := listing.Offers[0].UnitPrice().String()
		if got != expected {
			t.Fatalf("got unit price %s, expected %s", got, expected)
		}
	}

	f.assertCommand("correct set a.test/1/1 quantity 2 x 250 g", 0, "quantity is now 2 x 250 g")
	assertUnitPrice("20.00")

	f.assertCommand("correct list a.test", 0, "a.test/1/1  quantity")
	f.assertCommand("correct list --json", 0, `"variant_id":"1"`)

	f.assertCommand("correct set a.test/1 quantity plenty", 2, "is not a quantity")
	f.assertCommand("correct set a.test/1 price 5", 2, "cannot be corrected")
	f.assertCommand("correct set a.test/2 brand Fjell", 1, "not found")

	f.assertCommand("correct clear a.test/1", 0, "cleared")
	assertUnitPrice("10.00")

	f.assertCommand("correct clear a.test/1", 1, "not found")
}
