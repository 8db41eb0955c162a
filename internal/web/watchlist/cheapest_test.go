package watchlist_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const sharedItemCount = 30

// generateSharedRange returns a random part of one range, with random prices and stock.
func generateSharedRange(random *rand.Rand, currency model.Currency) []model.Product {
	var products []model.Product
	for index := range sharedItemCount {
		product := newProduct(fmt.Sprint(index), fmt.Sprintf("Iron Dumbbell %d kg", index+1), "Ironbark", "", fmt.Sprint(20+random.IntN(8)))
		product.Variants[0].Currency = currency

		if random.IntN(sharedItemCount) < index {
			product = markSoldOut(product)
		}

		if random.IntN(8) > 0 {
			products = append(products, product)
		}
	}

	return products
}

// The shops are stale, opted out, in other markets or in several, so the lowest stored prices are often not buyable.
func TestShortlistAgreesWithAllOffers(t *testing.T) {
	storetest.ForEachDatabase(t, compareShortlistsWithAllOffers)
}

func compareShortlistsWithAllOffers(t *testing.T, database storetest.Database) {
	f := newFixture(t, fmt.Sprintf("db = %q", database.PostgresURL))
	random := rand.New(rand.NewPCG(1, 2))
	currencies := map[string]model.Currency{"DE": "EUR", "FR": "EUR", "US": "USD"}

	for number := range 24 {
		crawledAt := webtest.Now
		if number%4 == 0 {
			crawledAt = crawledAt.Add(-100 * time.Hour)
		}

		for _, country := range [][]string{{"DE"}, {"FR"}, {"US"}, {"FR", "DE"}, {"US", "DE"}}[number%5] {
			storetest.SeedMarketCrawl(t, f.Store, fmt.Sprintf("shop%d.test", number), country, crawledAt, generateSharedRange(random, currencies[country])...)
		}
	}

	storetest.RequireNoError(t, f.UpdateDerivedData(t.Context()))
	storetest.RequireNoError(t, f.Store.Ownership.SaveOptOut(t.Context(), "shop5.test", false))

	var refs []listing.ItemRef
	for number := range uint32(2 * sharedItemCount) {
		refs = append(refs, listing.ItemRef{ProductNumber: number + 1})
	}

	view := f.ListingService.NewSiteView(f.Config.MainSite())
	shortenedCount := 0

	for _, marketCode := range []string{"", "DE", "FR", "US"} {
		completeItems, err := view.ResolveItems(t.Context(), refs, marketCode)
		storetest.RequireNoError(t, err)

		cheapestItems, err := view.ResolveCheapestItems(t.Context(), refs, marketCode)
		storetest.RequireNoError(t, err)

		for i, complete := range completeItems {
			if actual, expected := formatLowestPrices(cheapestItems[i]), formatLowestPrices(complete); actual != expected {
				t.Errorf("market %q, %s: got %s, expected %s", marketCode, complete.Title, actual, expected)
			}

			if len(cheapestItems[i].Offers) < len(complete.Offers) {
				shortenedCount++
			}
		}
	}

	if shortenedCount == 0 {
		t.Error("no shortlist omitted an offer")
	}
}

func formatLowestPrices(item *listing.ResolvedItem) string {
	var text string
	for _, currency := range []model.Currency{"EUR", "USD"} {
		offers, status := item.ListBuyableOffers(currency)
		text += fmt.Sprintf(" %s %s", currency, status)

		if len(offers) > 0 {
			text += " " + offers[0].Price.String()
		}
	}

	return text
}
