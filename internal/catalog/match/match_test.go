package match_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func (f *fixture) saveCrawlState(shop *model.Shop) {
	f.Helper()

	commit := catalogstore.CrawlCommit{ShopID: shop.ID, CrawlState: shop.CrawlState}
	f.requireNoError(f.store.Catalog.CommitCrawl(f.Context(), db.Lease{}, commit))
}

// listRematchedProducts calls change and updates the matches. It returns the products of the new MatchesChanged entries.
func (f *fixture) listRematchedProducts(change func()) []uint32 {
	f.Helper()

	position, err := f.store.DB.GetLatestChangePosition(f.Context())
	f.requireNoError(err)

	change()
	f.computeMatchIDs()

	entries, err := f.store.DB.ListChanges(f.Context(), position, 100)
	f.requireNoError(err)

	var products []uint32
	for _, entry := range entries {
		if entry.Kind == db.MatchesChanged {
			products = append(products, entry.Products.ToArray()...)
		}
	}

	return products
}

func TestMatchIDIsStableAcrossMembershipChanges(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", fryer, kettle)
		f.assertMatches()

		f.recordCrawl("b", fryer)
		matchID := f.computeMatchIDs()["a/0/0"]

		f.recordCrawl("c", fryer)
		f.assertMatches("a/0/0 b/0/0 c/0/0")

		f.recordCrawl("a")
		f.assertMatches("b/0/0 c/0/0")

		offers, err := f.store.Catalog.ListMatchOffers(f.Context(), matchID)
		if len(offers) != 2 || offers[1].Listing.Shop.Name != "c.example" {
			f.Fatalf("match %q: got %v and error %v, expected the offers of b and c", matchID, offers, err)
		}

		f.requireNoError(f.store.Catalog.DeleteShop(f.Context(), "b.example"))

		if _, err := f.store.Catalog.ListMatchOffers(f.Context(), matchID); !errors.Is(err, db.ErrNotFound) {
			f.Fatalf("match with one shop: got %v, expected ErrNotFound", err)
		}

		f.assertMatches()

		f.recordCrawl("a", fryer)
		f.assertMatches("a/0/0 c/0/0")
	})
}

func TestChangedProductIsRematched(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", fryer, kettle)

		for range 2 {
			f.recordCrawl("b", fryer)
			f.assertMatches("a/0/0 b/0/0")

			f.recordCrawl("b", kettle)
			f.assertMatches("a/1/0 b/0/0")
		}
	})
}

func TestNonPublicShopIsRemovedFromMatches(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", fryer)
		f.recordCrawl("b", fryer)

		for _, reason := range []model.UnlistedReason{model.UnlistedNone, model.UnlistedBlocked, model.UnlistedNone} {
			shop := f.getShop("b")
			shop.UnlistedReason = reason
			f.saveCrawlState(shop)

			if reason == model.UnlistedNone {
				f.assertMatches("a/0/0 b/0/0")
			} else {
				f.assertMatches()
			}
		}
	})
}

func TestShopIsMatchedAfterFirstCrawlEnds(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", fryer)

	_, err := f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{{Name: "b.example", StartURL: "https://b.example"}})
	f.requireNoError(err)

	shop := f.getShop("b")
	page := []catalogstore.PageProduct{{Product: new(match.ParseTestProduct("0", fryer)), Listed: true}}
	f.requireNoError(f.store.Catalog.SaveProductPage(f.Context(), db.Lease{}, shop.ID, f.now, page))
	f.assertMatches()

	shop.LastCrawl = model.Crawl{StartedAt: f.now, Outcome: model.CrawlPartial}
	f.saveCrawlState(shop)
	f.assertMatches("a/0/0 b/0/0")
}

func TestAmbiguousOfferIsUnmatchedUntilOneCandidateRemains(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", fryer)
		f.recordCrawl("b", blackFryer, whiteFryer)
		f.assertMatches()

		f.recordCrawl("b", blackFryer)
		f.assertMatches("a/0/0 b/0/0")
	})
}

func TestUnderspecifiedOfferDoesNotLinkColorsTransitively(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", blackFryer)
		f.recordCrawl("b", fryer)
		f.recordCrawl("c", whiteFryer)
		f.recordCrawl("d", whiteFryer)

		f.assertMatches("a/0/0 b/0/0", "c/0/0 d/0/0")
	})
}

func TestOnlyMembershipChangesAreAppendedToChangeLog(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", fryer, kettle)

		got := f.listRematchedProducts(func() { f.recordCrawl("b", fryer) })
		if !slices.Equal(got, []uint32{1, 3}) {
			f.Errorf("after a new match: got products %v, expected [1 3]", got)
		}

		repricedProduct := match.ParseTestProduct("0", fryer)
		repricedProduct.Variants[0].Price = model.ParseAmount("9")

		got = f.listRematchedProducts(func() { f.recordCrawlProducts("b", repricedProduct) })
		if got != nil {
			f.Errorf("after a new price: got products %v, expected none", got)
		}
	})
}

func TestFirstPassHandlesPrunedChangeLog(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", fryer)
		f.recordCrawl("b", fryer)
		f.requireNoError(f.store.DB.PruneChanges(f.Context(), f.store.DB.Now().Add(time.Hour)))

		f.requireNoError(f.matcher.Update(f.Context()))
		f.assertMatches("a/0/0 b/0/0")
	})
}

// assertCatalogIsConsistent checks what must hold after any sequence of crawls.
func (f *fixture) assertCatalogIsConsistent() {
	f.Helper()

	for _, keys := range f.listMatches() {
		shops := map[string]bool{}
		for key := range strings.FieldsSeq(keys) {
			shops[key[:strings.IndexByte(key, '/')]] = true
		}

		if len(shops) < 2 || len(shops) != len(strings.Fields(keys)) {
			f.Fatalf("match %q: expected one offer of each of at least two shops", keys)
		}
	}

	for key, listing := range f.listListings() {
		if (listing.ProductGroupID != "") != listing.IsListed() {
			f.Fatalf("product %s: got group %q while listed = %t", key, listing.ProductGroupID, listing.IsListed())
		}
	}
}

func TestRandomCrawlsKeepCatalogConsistent(t *testing.T) {
	t.Parallel()

	productPool := []string{
		fryer, blackFryer, whiteFryer, kettle,
		"Zephyr | Air Fryer AF400UK | Black | White",
		"Zephyr | Air Fryer",
		"Zephyr | Air Fryer | #AF400UK",
		" | Zephyr Air Fryer AF400",
		"Zephyr | Heissluft | =4006381333931",
		"Zephyr | Air Fryer AF400UK | =4006381333931",
		"Apex | Summit Whey 1 kg | Moon Rock | Star Dust",
		"Apex | Summit Whey Moon Rock 1 kg",
		"Apex | Summit Whey Star Dust 1 kg",
	}

	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := newFixture(t, storetest.NewSQLite(t))

		for range 40 {
			products := make([]string, random.IntN(4))
			for i := range products {
				products[i] = productPool[random.IntN(len(productPool))]
			}

			f.recordCrawl(fmt.Sprint("s", random.IntN(5)), products...)

			if random.IntN(3) > 0 {
				f.assertCatalogIsConsistent()
			}
		}

		// Whatever came before, equal offers match, and delisted products leave nothing behind.
		for shop := range 5 {
			f.recordCrawl(fmt.Sprint("s", shop), "Boreas | Toaster TS900UK")
		}

		f.assertMatches("s0/0/0 s1/0/0 s2/0/0 s3/0/0 s4/0/0")

		for shop := range 5 {
			f.recordCrawl(fmt.Sprint("s", shop))
		}

		f.assertMatches()

		for _, source := range []string{"posting_lists", "group_products", "item_offers", "product_groups WHERE merged_into = 0"} {
			if rowCount := f.countRows(source); rowCount != 0 {
				t.Errorf("seed %d: got %d rows in %s, expected none", seed, rowCount, source)
			}
		}
	}
}

func TestItemOfManyShopsIsOneMatch(t *testing.T) {
	t.Parallel()

	const shopCount = 70

	f := newFixture(t, storetest.NewSQLite(t))
	for i := range shopCount {
		f.recordCrawl(fmt.Sprint("s", i), kettle)
	}

	matchCount := len(f.listMatches())
	offerCount := len(f.computeMatchIDs())

	if matchCount != 1 || offerCount != shopCount {
		t.Errorf("got %d matches with %d offers, expected 1 with %d", matchCount, offerCount, shopCount)
	}
}

func TestConcurrentProcessesProduceConsistentMatches(t *testing.T) {
	t.Parallel()

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database)
		f.recordCrawl("a", fryer, kettle)
		f.recordCrawl("b", kettle, fryer)

		var waitGroup sync.WaitGroup
		for _, matcher := range []*match.Matcher{f.matcher, newMatcher(database.Open(t))} {
			waitGroup.Go(func() {
				if err := matcher.Update(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}

		waitGroup.Wait()
		f.assertMatches("a/0/0 b/1/0", "a/1/0 b/0/0")
	})
}
