package storetest

import (
	"maps"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// NewProduct returns a product with one variant that is in stock and priced in euros.
func NewProduct(id, title, price string) model.Product {
	priceState := model.NewPriceState(model.ParseAmount(price), model.Amount{}, "EUR", model.InStock)

	return model.Product{
		ID:       id,
		Title:    title,
		URL:      "https://shop.test/products/" + id,
		Variants: []model.Variant{{ID: id, PriceState: priceState}},
	}
}

// SeedCrawl stores a complete crawl in which the shop lists exactly these products, and returns their numbers.
// It adds the shop if it is new. Each call for a shop needs a later crawledAt, in whole seconds.
func SeedCrawl(t testing.TB, store *storage.Repositories, shopName string, crawledAt time.Time, products ...model.Product) []uint32 {
	t.Helper()

	return SeedMarketCrawl(t, store, shopName, "", crawledAt, products...)
}

// SeedMarketCrawl is SeedCrawl for the market of country, which it adds if it is new. An empty country is the default market.
func SeedMarketCrawl(
	t testing.TB, store *storage.Repositories, shopName, country string, crawledAt time.Time, products ...model.Product,
) []uint32 {
	t.Helper()

	ctx := t.Context()
	shop := addShop(t, store, shopName, country)

	knownProducts, err := store.Catalog.GetKnownProducts(ctx, shop)
	RequireNoError(t, err)

	storedOffers := loadOffers(t, store, shop)

	page := make([]catalogstore.PageProduct, len(products))
	for i := range products {
		page[i] = catalogstore.PageProduct{Product: &products[i], Number: knownProducts[products[i].ID].Number}
	}

	RequireNoError(t, store.Catalog.SaveProductPage(ctx, db.Lease{}, shop.ID, crawledAt, page))

	commit := catalogstore.CrawlCommit{ShopID: shop.ID, MarketID: shop.MarketID, CrawlState: shop.CrawlState, Seen: roaring.New()}
	commit.CrawlState.LastSuccessAt = crawledAt
	commit.CrawlState.LastCrawl = model.Crawl{StartedAt: crawledAt, Outcome: model.CrawlComplete, ProductCount: len(products)}

	addUpdate := func(number uint32, product model.Product) {
		offers, closedIntervals := model.MergeOffers(storedOffers[number], product.Variants, crawledAt)
		commit.Updates = append(commit.Updates, catalogstore.OfferUpdate{
			Product: number, Offers: offers, ClosedIntervals: closedIntervals, ID: product.ID, URL: product.URL,
		})
	}

	numbers := make([]uint32, len(page))
	for i, product := range page {
		numbers[i] = product.Number
		commit.Seen.Add(product.Number)
		addUpdate(product.Number, *product.Product)

		for _, variant := range product.Variants {
			commit.CrawlState.Currency = variant.Currency
		}
	}

	for _, product := range knownProducts {
		if product.IsListed && !commit.Seen.Contains(product.Number) {
			addUpdate(product.Number, model.Product{})
		}
	}

	RequireNoError(t, store.Catalog.CommitCrawl(ctx, db.Lease{}, commit))
	return numbers
}

func loadOffers(t testing.TB, store *storage.Repositories, market *model.Shop) map[uint32][]model.Offer {
	t.Helper()

	numbers, err := store.Catalog.ListProductNumbers(t.Context(), market.ID)
	RequireNoError(t, err)

	listings, err := store.Catalog.ListListings(t.Context(), numbers.ToArray(), catalogstore.WithoutDetails)
	RequireNoError(t, err)

	offersByProduct := make(map[uint32][]model.Offer, len(listings))
	for _, listing := range listings {
		offersByProduct[listing.Number] = listing.InMarket(market).Offers
	}

	return offersByProduct
}

func addShop(t testing.TB, store *storage.Repositories, shopName, country string) *model.Shop {
	t.Helper()

	params := catalogstore.ShopParams{Name: shopName, StartURL: "https://" + shopName}
	if country != "" {
		params.Markets = []model.MarketSettings{{Market: country}}
	}

	_, err := store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{params})
	RequireNoError(t, err)

	shop, err := store.Catalog.GetShop(t.Context(), shopName)
	RequireNoError(t, err)

	if country != "" {
		return shop.FindMarket(country)
	}

	return shop
}

// SeedCorrection stores correction, and keeps the product's other corrections.
func SeedCorrection(t testing.TB, store *storage.Repositories, product uint32, correction model.Correction) {
	t.Helper()

	stored, err := store.Catalog.GetCorrectionValues(t.Context(), roaring.BitmapOf(product))
	RequireNoError(t, err)

	key := catalogstore.CorrectionKey{Product: product, Field: correction.Field}
	values := map[string]string{}
	maps.Copy(values, stored[key])
	values[correction.VariantID] = correction.Value

	RequireNoError(t, store.Catalog.ReplaceCorrections(t.Context(), catalogstore.CorrectionValues{key: values}))
}
