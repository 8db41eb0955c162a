package match_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// listListings updates the catalog, and returns each product by its key "shop/product".
func (f *fixture) listListings() map[string]*model.Listing {
	f.Helper()
	f.computeMatchIDs()

	listingsByKey := map[string]*model.Listing{}

	err := f.store.Catalog.ForEachListingBatch(f.Context(), nil, catalogstore.WithoutDescription, func(listings []*model.Listing) error {
		for _, listing := range listings {
			listingsByKey[strings.TrimSuffix(listing.Shop.Name, ".example")+"/"+listing.ID] = listing
		}

		return nil
	})

	f.requireNoError(err)

	return listingsByKey
}

// assertGroups expects each group as its sorted, space-separated product keys.
func (f *fixture) assertGroups(expected ...string) {
	f.Helper()

	keysByGroup := map[string][]string{}
	for key, listing := range f.listListings() {
		if listing.ProductGroupID != "" {
			keysByGroup[listing.ProductGroupID] = append(keysByGroup[listing.ProductGroupID], key)
		}
	}

	var got []string
	for _, keys := range keysByGroup {
		slices.Sort(keys)
		got = append(got, strings.Join(keys, " "))
	}

	slices.Sort(got)

	if !slices.Equal(got, expected) {
		f.Fatalf("groups: got %q, expected %q", got, expected)
	}
}

func (f *fixture) countRows(source string) int {
	f.Helper()

	rowCount, err := db.QueryValue[int](f.Context(), f.store.DB.Session, `SELECT count(*) FROM `+source)
	f.requireNoError(err)

	return rowCount
}

func (f *fixture) execute(statement string, args ...any) {
	f.Helper()

	_, err := f.store.DB.WriteOne(f.Context(), statement, args...)
	f.requireNoError(err)
}

func TestGroupHoldsAllSizesAndFlavorsOfOneLine(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a",
			"Apex | Apex Summit Whey 1 kg | Vanilla | Chocolate",
			"Apex | Apex Summit Whey 2 kg Strawberry",
			"Apex | Apex Summit Casein 1 kg",
			"Apex | Apex Creatine 300 g",
			"Apex | Apex Creatine 120 Capsules",
			"Apex | Gift Card")

		f.recordCrawl("b", "Apex Nutrition | Summit Whey, Banana, 5 lb", "Boreas | Summit Whey 1 kg Vanilla")

		f.assertGroups("a/0 a/1 b/0", "a/2", "a/3", "a/4", "b/1")
		f.assertMatches()

		group, err := f.matcher.GetProductGroup(f.Context(), f.listListings()["b/0"].ProductGroupID)
		f.requireNoError(err)

		if group.Title != "Apex Summit Whey" || group.Brand != "Apex Nutrition" || len(group.Listings) != 3 {
			f.Errorf("got group %q of %q with %d products", group.Title, group.Brand, len(group.Listings))
		}
	})
}

func TestUnmatchedProductCostsOneMembershipAndNoRecord(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Apex | Trail Shoe | 41 | 42 | 43 | 44")
	f.assertGroups("a/0")

	for source, expected := range map[string]int{"group_products": 1, "posting_lists": 1, "product_groups": 0, "item_offers": 0} {
		if got := f.countRows(source); got != expected {
			t.Errorf("%s: got %d rows, expected %d", source, got, expected)
		}
	}
}

func TestMergedIDsRedirect(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		for _, shopName := range []string{"a", "b"} {
			f.recordCrawl(shopName, "Valdora | Oro 1 kg")
			f.recordCrawl(shopName+"2", " | Kaffee Gold 1 kg | =4006381333931")
		}

		f.assertMatches("a/0/0 b/0/0", "a2/0/0 b2/0/0")
		before := f.listListings()

		// This offer has the name of one item and the GTIN of the other.
		f.recordCrawl("c", "Valdora | Oro 1000 g | =4006381333931")
		f.assertMatches("a/0/0 a2/0/0 b/0/0 b2/0/0 c/0/0")
		f.assertGroups("a/0 a2/0 b/0 b2/0 c/0")

		for _, listing := range before {
			for _, id := range []string{listing.ProductGroupID, listing.Offers[0].MatchID} {
				if offers, err := f.matcher.ListOffers(f.Context(), id); len(offers) != 5 {
					f.Errorf("former ID %q: got %d offers and error %v, expected 5", id, len(offers), err)
				}
			}
		}
	})
}

func TestProductWithVariantsMergesGroupsOfUnknownFlavors(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", "Apex | Summit Whey Moon Rock 1 kg", "Apex | Summit Whey Star Dust 1 kg")
		f.assertGroups("a/0", "a/1")

		f.recordCrawl("b", "Apex | Summit Whey 1 kg | Moon Rock | Star Dust")
		f.assertMatches("a/0/0 b/0/0", "a/1/0 b/0/1")
		f.assertGroups("a/0 a/1 b/0")
	})
}

func TestIDsSurviveRenamingAndRevision(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", kettle, fryer)
		f.recordCrawl("b", kettle)
		before := f.listListings()

		f.recordCrawl("a", "Zephyr | Electric Kettle KT200UK", "Zephyr | Zephyr Dual Fryer AF400UK")
		f.computeMatchIDs()

		// The change log has no pending entry, so only the settings can trigger the next pass.
		f.execute(`UPDATE group_products SET fingerprint = 1`)
		f.execute(`DELETE FROM match_shop_fingerprints`)
		f.requireNoError(f.store.Catalog.SaveMatchSettings(f.Context(), db.Lease{}, `{"revision":1}`))

		for key, listing := range f.listListings() {
			if listing.ProductGroupID != before[key].ProductGroupID || listing.Offers[0].MatchID != before[key].Offers[0].MatchID {
				f.Errorf("%s: got IDs %q and %q, expected %q and %q",
					key, listing.ProductGroupID, listing.Offers[0].MatchID, before[key].ProductGroupID, before[key].Offers[0].MatchID)
			}
		}

		if rowCount := f.countRows("group_products WHERE fingerprint = 1"); rowCount != 0 {
			f.Errorf("got %d products of the earlier revision, expected none", rowCount)
		}
	})
}

func TestMatchIDsOfEarlierFormatSurvive(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		for _, shopName := range []string{"a", "b", "c", "d"} {
			f.recordCrawl(shopName, kettle)
		}

		const keptID, mergedID = "m0000000000000001", "mf000000000000002"

		f.execute(`INSERT INTO former_matches VALUES (1, 0, ?1), (2, 0, ?1), (3, 0, ?2), (4, 0, ?2)`, keptID, mergedID)

		if matchID := f.computeMatchIDs()["d/0/0"]; matchID != keptID {
			f.Errorf("got match ID %q, expected %q", matchID, keptID)
		}

		if offers, err := f.matcher.ListOffers(f.Context(), mergedID); len(offers) != 4 {
			f.Errorf("merged ID: got %d offers and error %v, expected 4", len(offers), err)
		}
	})
}

func TestBrandIsRecognizedInTitleWheneverItBecomesKnown(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("liftstore", "Liftstore | 9Vitality Zinc 60 Capsules", "Liftstore | 9Vitality Iron 60 Capsules")
		f.recordCrawl("pantry", " | 9vitality Zinc 60 caps", " | 9vitality Maca 60 caps")
		f.assertMatches()

		f.recordCrawl("third", "9 Vitality | Biotin 90 Tablets")
		f.assertMatches("liftstore/0/0 pantry/0/0")
	})
}

func TestBrandAliases(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", "Summit Peak Nutrition | Casein 1 kg", "Summit Peak Nutrition | Maca 90 Capsules", "Valdora | Oro 1 kg")
		f.recordCrawl("b", "SPN | Casein 1 kg", "SPN | Maca 90 Capsules", "Casa Rossi | Oro 1 kg")
		f.assertMatches()

		// A shared GTIN teaches the initials, but not the name of a wholesaler.
		f.recordCrawl("c", "Summit Peak Nutrition | Zinc | =4006381333931", "Valdora | Rossa | =036000291452")
		f.recordCrawl("d", "SPN | Zinc | =4006381333931", "Casa Rossi | Rossa | =036000291452")
		f.assertMatches("a/0/0 b/0/0", "a/1/0 b/1/0", "c/0/0 d/0/0", "c/1/0 d/1/0")

		// The second matcher has no configuration, and keeps that of the first.
		for _, brands := range [][]config.Brand{{{Name: "Valdora", Aliases: []string{"Casa Rossi"}}}, nil} {
			f.matcher = newMatcher(f.store, brands...)
			f.assertMatches("a/0/0 b/0/0", "a/1/0 b/1/0", "a/2/0 b/2/0", "c/0/0 d/0/0", "c/1/0 d/1/0")
		}

		f.matcher = newMatcher(f.store, config.Brand{Name: "Boreas"})
		f.assertMatches("a/0/0 b/0/0", "a/1/0 b/1/0", "c/0/0 d/0/0", "c/1/0 d/1/0")
	})
}

func TestOneShopHasOneOfferInAnItem(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", kettle, kettle)
		f.recordCrawl("b", kettle)
		f.recordCrawl("c", kettle, kettle)

		for _, keys := range f.listMatches() {
			if strings.Count(keys, "a/") > 1 || strings.Count(keys, "c/") > 1 {
				f.Errorf("match %q has two products of one shop", keys)
			}
		}

		if f.computeMatchIDs()["b/0/0"] == "" {
			f.Error("duplicate listings prevented the match of b")
		}
	})
}

func TestManyVariantsFindTheirItems(t *testing.T) {
	t.Parallel()

	const variantCount = 300

	line := "Apex | Bulk Oats"
	for i := range variantCount {
		line += fmt.Sprintf(" | %d g", 1000+i)
	}

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", line)
	f.recordCrawl("b", line)

	matchIDs := f.computeMatchIDs()
	for i := range variantCount {
		if !areMatched(matchIDs, fmt.Sprint("a/0/", i), fmt.Sprint("b/0/", i)) {
			t.Fatalf("variant %d is not matched with its equal", i)
		}
	}
}

// countingCatalog counts the listings and the memberships that a matcher loads.
type countingCatalog struct {
	match.CatalogStore
	rowCount int
}

func (c *countingCatalog) ScanListings(
	ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error,
) error {
	c.rowCount += int(numbers.GetCardinality())
	return c.CatalogStore.ScanListings(ctx, numbers, depth, visit)
}

func (c *countingCatalog) ScanListingRanges(
	ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, minOfferCount int, visit catalogstore.ListingSetVisitor,
) error {
	c.rowCount += int(numbers.GetCardinality())
	return c.CatalogStore.ScanListingRanges(ctx, numbers, depth, minOfferCount, visit)
}

func (c *countingCatalog) ListItemOffersByMatch(ctx context.Context, matchIDs []string, limit int) ([]catalogstore.ItemOffer, error) {
	offers, err := c.CatalogStore.ListItemOffersByMatch(ctx, matchIDs, limit)
	c.rowCount += len(offers)

	return offers, err
}

func TestChangedTitleLoadsSameRowsInAnyNumberOfShops(t *testing.T) {
	t.Parallel()

	countRows := func(shopCount int) int {
		f := newFixture(t, storetest.NewSQLite(t))
		for i := range shopCount {
			f.recordCrawl(fmt.Sprint("s", i), kettle)
		}

		f.computeMatchIDs()

		catalog := &countingCatalog{CatalogStore: f.store.Catalog}
		f.matcher = match.New(match.Stores{Catalog: catalog, DB: f.store.DB, Changes: f.store.Scheduler}, &config.Config{})

		rematched := f.listRematchedProducts(func() { f.recordCrawl("s0", "Zephyr | Electric Kettle KT200UK") })
		if len(f.computeMatchIDs()) != shopCount || rematched != nil {
			t.Errorf("%d shops: the changed title changed the matches of products %v", shopCount, rematched)
		}

		return catalog.rowCount
	}

	few := countRows(6)
	many := countRows(40)

	if few != many {
		t.Errorf("got %d loaded rows in 6 shops, and %d in 40", few, many)
	}
}

func TestNewBrandRequeuesNoOtherBrandWithItsFirstWord(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Northern Forge | Trail Shoe", "Northern Forge | Rain Jacket")
	f.computeMatchIDs()

	catalog := &countingCatalog{CatalogStore: f.store.Catalog}
	f.matcher = match.New(match.Stores{Catalog: catalog, DB: f.store.DB, Changes: f.store.Scheduler}, &config.Config{})

	f.recordCrawl("b", "Northern Lights | Desk Lamp")
	f.computeMatchIDs()

	if catalog.rowCount != 1 {
		t.Errorf("got %d loaded products, expected only the new one", catalog.rowCount)
	}
}
