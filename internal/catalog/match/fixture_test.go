package match_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// Products in the format of match.ParseTestProduct.
const (
	fryer      = "Zephyr | Zephyr Air Fryer AF400UK"
	blackFryer = "Zephyr | Air Fryer AF400UK Black"
	whiteFryer = "Zephyr | Air Fryer AF400UK White"
	kettle     = "Zephyr | Kettle KT200UK"
)

// fixture holds a Matcher and its database. Its methods name a shop without the suffix ".example",
// and an offer by the key "shop/product/variant".
type fixture struct {
	testing.TB
	store   *storage.Repositories
	matcher *match.Matcher
	now     time.Time

	collections    []config.Collection
	productsByShop map[string][]model.Product // of the last crawl
}

func newFixture(t testing.TB, database storetest.Database) *fixture {
	store := database.Open(t)

	return &fixture{
		TB: t, store: store, matcher: newMatcher(store), now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC),
		productsByShop: map[string][]model.Product{},
	}
}

func newMatcher(store *storage.Repositories, brands ...config.Brand) *match.Matcher {
	return match.New(match.Stores{Catalog: store.Catalog, DB: store.DB, Changes: store.Scheduler}, &config.Config{Brands: brands})
}

func forEachDatabase(t *testing.T, test func(f *fixture)) {
	t.Parallel()

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		test(newFixture(t, database))
	})
}

func (f *fixture) requireNoError(err error) {
	f.Helper()

	if err != nil {
		f.Fatal(err)
	}
}

// recordCrawl stores a crawl that found exactly the products in lines. Each product's ID is its index.
func (f *fixture) recordCrawl(shopName string, lines ...string) {
	f.Helper()

	products := make([]model.Product, len(lines))
	for i, line := range lines {
		products[i] = match.ParseTestProduct(strconv.Itoa(i), line)
	}

	f.recordCrawlProducts(shopName, products...)
}

func (f *fixture) recordCrawlProducts(shopName string, products ...model.Product) {
	f.Helper()

	f.now = f.now.Add(time.Hour)
	f.productsByShop[shopName] = products
	storetest.SeedCrawl(f, f.store, shopName+".example", f.now, products...)
}

func (f *fixture) getShop(shopName string) *model.Shop {
	f.Helper()

	shop, err := f.store.Catalog.GetShop(f.Context(), shopName+".example")
	f.requireNoError(err)

	return shop
}

func (f *fixture) deriveFacts() {
	f.Helper()

	stores := enrich.Stores{Catalog: f.store.Catalog, DB: f.store.DB, Changes: f.store.Scheduler}
	enricher := enrich.New(stores, &config.Config{Collections: f.collections})
	f.requireNoError(enricher.UpdateFacts(f.Context()))
}

// computeMatchIDs updates facts and matches, and returns the match ID of each matched offer by its key.
func (f *fixture) computeMatchIDs() map[string]string {
	f.Helper()

	f.deriveFacts()
	f.requireNoError(f.matcher.Update(f.Context()))
	f.deriveFacts()

	matchIDs := map[string]string{}
	err := f.store.Catalog.ForEachListingBatch(f.Context(), nil, catalogstore.WithoutDescription, func(listings []*model.Listing) error {
		for _, listing := range listings {
			shopName := strings.TrimSuffix(listing.Shop.Name, ".example")
			for _, offer := range listing.Offers {
				if offer.MatchID != "" {
					matchIDs[shopName+"/"+listing.ID+"/"+offer.ID] = offer.MatchID
				}
			}
		}

		return nil
	})

	f.requireNoError(err)

	return matchIDs
}

// listMatches updates the matches, and returns each as its sorted, space-separated offer keys.
func (f *fixture) listMatches() []string {
	f.Helper()

	keysByMatchID := map[string][]string{}
	for key, matchID := range f.computeMatchIDs() {
		keysByMatchID[matchID] = append(keysByMatchID[matchID], key)
	}

	var matches []string
	for _, keys := range keysByMatchID {
		slices.Sort(keys)
		matches = append(matches, strings.Join(keys, " "))
	}

	slices.Sort(matches)

	return matches
}

func (f *fixture) assertMatches(expected ...string) {
	f.Helper()

	got := f.listMatches()
	if !slices.Equal(got, expected) {
		f.Fatalf("matches: got %q, expected %q", got, expected)
	}
}

func (f *fixture) findOffers(keys ...string) []catalogstore.MatchedOffer {
	f.Helper()

	var offers []catalogstore.MatchedOffer
	for _, key := range keys {
		parts := strings.Split(key, "/")

		offer, err := f.matcher.FindOffer(f.Context(), parts[0]+".example", parts[1], parts[2])
		f.requireNoError(err)

		offers = append(offers, offer)
	}

	return offers
}
