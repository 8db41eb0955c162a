package enrich

import (
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func (f *fixture) addShop(params catalogstore.ShopParams) {
	f.Helper()

	params.Name = "a.test"
	params.StartURL = "https://a.test"

	_, err := f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{params})
	f.requireNoError(err)
}

func TestEachMarketHasItsOwnOutliers(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.addShop(catalogstore.ShopParams{Markets: []model.MarketSettings{{Market: "DE"}, {Market: "FR"}}})
		f.recordCrawl("a.test", newProduct("Honey", "250 g=5", "500 g=9", "1 kg=16"))

		listing := f.getListing("Honey")
		offers, _ := model.MergeOffers(nil, newProduct("Honey", "250 g=5", "500 g=900", "1 kg=16").Variants, f.now)

		f.requireNoError(f.store.Catalog.CommitCrawl(f.Context(), db.Lease{}, catalogstore.CrawlCommit{
			ShopID:     listing.Shop.ID,
			MarketID:   listing.Shop.FindMarket("FR").MarketID,
			CrawlState: listing.Shop.CrawlState,
			Updates:    []catalogstore.OfferUpdate{{Product: listing.Number, Offers: offers}},
			Seen:       roaring.BitmapOf(listing.Number),
		}))

		f.updateFacts()

		views := f.getListing("Honey").ListMarkets()
		f.assertEqual("exclusion in DE", views[0].Offers[1].ExclusionReason(), "")
		f.assertEqual("exclusion in FR", views[1].Offers[1].ExclusionReason(), model.ExcludedPriceOutlier)
		f.assertEqual("value under review", f.listOpenEntries()[0].Value, "900.00 EUR")
	})
}

func TestBoundsOfEachListingCollectionApply(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		supplements := newWheyCollection("supplements")
		supplements.Bounds = []validation.Bounds{{Unit: "kg", MaxQuantity: 3}}

		pantry := newFoodCollection(validation.Bounds{Unit: "kg", MinQuantity: 1})
		pantry.Name = "pantry"

		f.restartEnricher(supplements, pantry)
		f.addShop(catalogstore.ShopParams{Collections: []string{"pantry", "supplements"}})
		f.recordCrawl("a.test", newProduct("Whey", "500 g=15", "2 kg=50", "5 kg=110"), newProduct("Potatoes 5 kg", "=6"))
		f.updateFacts()

		f.assertExclusions("a.test", "Whey", "out_of_bounds ranked out_of_bounds")
		f.assertExclusions("a.test", "Potatoes 5 kg", "ranked") // the collection of supplements does not list it
	})
}
