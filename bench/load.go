package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	loadGCPercent       = 1000
	prefetchedShopCount = 8
)

// prepareDataDirectory returns a data directory with source, its facts, matches and index.
// Benchmarks share the directory and must not modify it.
func (h *harness) prepareDataDirectory(ctx context.Context, source catalog) (string, error) {
	schemaHash, err := hashMigrations()
	if err != nil {
		return "", err
	}

	// The version includes the date because prices are stale after a day.
	version := time.Now().UTC().Format(time.DateOnly) + schemaHash

	directory, err := h.ensureCached("shopwren-"+source.name, version, func(directory string) error {
		return loadCatalog(ctx, db.Options{Directory: directory}, source)
	})
	if err != nil {
		return "", err
	}

	return directory, h.updateDerivedData(ctx, directory)
}

// updateDerivedData updates facts, matches and the index by running a search, which does that first.
func (h *harness) updateDerivedData(ctx context.Context, dataDirectory string) error {
	command := h.newShopwrenCommand(ctx, dataDirectory, "search", "--limit", "1", "the")
	enableProfiling(command, "derive")

	usage, err := measureCommand(command)
	if err != nil {
		return err
	}

	logf("facts, matches and index: %.1f CPU seconds in %s, %.0f MB",
		usage.cpuTime.Seconds(), usage.wallTime.Round(time.Second), toMegabytes(usage.peakMemory))

	return nil
}

// hashMigrations returns a value that changes with the database schema.
func hashMigrations() (string, error) {
	paths, err := filepath.Glob("../internal/storage/db/migrations/*.sql")
	if err != nil {
		return "", err
	}

	var migrations digest
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}

		migrations.addRow(string(content))
	}

	return fmt.Sprint(migrations), nil
}

// loadCatalog writes source directly to a database. The result equals that of first crawls, without their cost.
func loadCatalog(ctx context.Context, options db.Options, source catalog) error {
	store, err := storage.Open(ctx, options)
	if err != nil {
		return err
	}
	defer store.DB.Close()

	shopIndexes := make([]int, source.shopCount)
	for i := range shopIndexes {
		shopIndexes[i] = i
	}

	return loadShops(ctx, store, source, shopIndexes)
}

// loadShops generates each shop's products while earlier shops are being written.
func loadShops(ctx context.Context, store *storage.Repositories, source catalog, shopIndexes []int) error {
	// The live heap is small, so the default setting would collect constantly.
	previousGCPercent := debug.SetGCPercent(loadGCPercent)
	defer debug.SetGCPercent(previousGCPercent)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	prefetched := prefetchProducts(ctx, source, shopIndexes)

	for loadedCount, shopIndex := range shopIndexes {
		logLoadProgress(loadedCount, len(shopIndexes))

		var countries []string
		if source.hasMarkets {
			countries = listCountries(shopIndex)
		}

		products := <-prefetched
		now := store.DB.Now().Truncate(time.Second)

		if _, err := loadShop(ctx, store, formatShopName(shopIndex), countries, products, now); err != nil {
			return err
		}
	}

	return nil
}

func prefetchProducts(ctx context.Context, source catalog, shopIndexes []int) <-chan []model.Product {
	prefetched := make(chan []model.Product, prefetchedShopCount)

	go func() {
		defer close(prefetched)

		for _, shopIndex := range shopIndexes {
			select {
			case prefetched <- source.generateProducts(shopIndex):
			case <-ctx.Done():
				return
			}
		}
	}()

	return prefetched
}

// loadedShop is a shop whose crawl results the benchmark writes directly.
type loadedShop struct {
	*model.Shop
	store          *storage.Repositories
	products       []catalogstore.PageProduct
	productNumbers *roaring.Bitmap
}

// loadShop stores a first crawl of products in each of countries, or in the unnamed market if there is none.
func loadShop(
	ctx context.Context, store *storage.Repositories, name string, countries []string, products []model.Product, crawledAt time.Time,
) (*loadedShop, error) {
	shop, err := addShop(ctx, store, name, "https://"+name, countries)
	if err != nil {
		return nil, err
	}

	page := make([]catalogstore.PageProduct, len(products))
	for i := range products {
		page[i] = catalogstore.PageProduct{Product: &products[i], Listed: true}
	}

	if err := store.Catalog.SaveProductPage(ctx, db.Lease{}, shop.ID, crawledAt, page); err != nil {
		return nil, err
	}

	loaded := &loadedShop{Shop: shop, store: store, products: page, productNumbers: roaring.New()}
	for _, product := range page {
		loaded.productNumbers.Add(product.Number)
	}

	// The home market is last, because its commit marks the shop as loaded.
	for _, market := range shop.ListMarkets()[1:] {
		if err := loaded.commitFurtherMarket(ctx, market, crawledAt); err != nil {
			return nil, err
		}
	}

	if err := loaded.commitCrawl(ctx, crawledAt, nil); err != nil {
		return nil, err
	}

	return loaded, nil
}

// addShop adds a shop unless it exists, and returns its record. No scheduler fetches its product pages and images.
func addShop(ctx context.Context, store *storage.Repositories, name, origin string, countries []string) (*model.Shop, error) {
	params := catalogstore.ShopParams{Name: name, StartURL: origin}
	for _, country := range countries {
		params.Markets = append(params.Markets, model.MarketSettings{Market: country})
	}

	if _, err := store.Catalog.AddShops(ctx, []catalogstore.ShopParams{params}); err != nil {
		return nil, err
	}

	shop, err := store.Catalog.GetShop(ctx, name)
	if err != nil {
		return nil, err
	}

	return shop, store.Catalog.PostponeDetailCrawl(ctx, shop.ID, store.DB.Now().Add(2*year))
}

// commitFurtherMarket stores a first crawl of market, whose prices are converted from those of the home market.
func (s *loadedShop) commitFurtherMarket(ctx context.Context, market *model.Shop, crawledAt time.Time) error {
	conversion := furtherMarkets[market.Market]
	currency := model.Currency(conversion.Currency)

	convertAmount := func(amount model.Amount) model.Amount {
		return model.AmountFromUnits(100 * conversion.ConvertAmount(int64(math.Round(100*amount.Float()))))
	}

	var updates []catalogstore.OfferUpdate

	for _, product := range s.products {
		variants := slices.Clone(product.Variants)
		for i, variant := range variants {
			variants[i].PriceState = model.NewPriceState(convertAmount(variant.Price), convertAmount(variant.CompareAtPrice), currency, variant.Stock)
		}

		updates = append(updates, catalogstore.OfferUpdate{
			Product: product.Number,
			Offers:  model.AppendInitialOffers(nil, variants, crawledAt),
			ID:      product.ID,
			URL:     product.URL + "?country=" + market.Market,
		})
	}

	return s.commitMarketCrawl(ctx, market, currency, crawledAt, updates)
}

// commitCrawl stores a complete crawl of the home market that saw all products.
func (s *loadedShop) commitCrawl(ctx context.Context, crawledAt time.Time, updates []catalogstore.OfferUpdate) error {
	return s.commitMarketCrawl(ctx, s.Shop, "USD", crawledAt, updates)
}

func (s *loadedShop) commitMarketCrawl(
	ctx context.Context, market *model.Shop, currency model.Currency, crawledAt time.Time, updates []catalogstore.OfferUpdate,
) error {
	market.Platform = "shopify"
	market.Currency = currency
	market.Language = "en"
	market.LastSuccessAt = crawledAt
	market.LastCrawl = model.Crawl{StartedAt: crawledAt, Outcome: model.CrawlComplete, ProductCount: len(s.products)}

	commit := catalogstore.CrawlCommit{
		ShopID:     s.ID,
		MarketID:   market.MarketID,
		CrawlState: market.CrawlState,
		Updates:    updates,
		Seen:       s.productNumbers,
	}

	return s.store.Catalog.CommitCrawl(ctx, db.Lease{}, commit)
}
