package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

var (
	historyShopsFlag = flag.Int("history-shops", 40, "history: number of shops")
	changesFlag      = flag.Float64("changes", 12, "history: mean number of price changes per product and year")
)

const (
	day                     = 24 * time.Hour
	year                    = 365 * day
	crawlInterval           = 6 * time.Hour
	crawlsPerYear           = int(year / crawlInterval)
	changeLogRetention      = 7 * day
	productPageRequestCount = 1000
	maxBytesPerPriceChange  = 35
)

// historySimulation writes a year of crawls to a database, on a fake clock.
type historySimulation struct {
	now    time.Time
	random *rand.Rand
	store  *storage.Repositories
	shops  []*loadedShop
	offers map[uint32][]model.Offer // as stored, by product number

	offerCount  int
	changeCount int
}

func (h *harness) runHistory(ctx context.Context) error {
	dataDirectory := filepath.Join(h.tempDirectory, "history")

	source, err := newRealisticCatalog(*historyShopsFlag, *shopSizeFlag)
	if err != nil {
		return err
	}

	simulation := &historySimulation{
		now:    time.Now().Add(-year - time.Hour).Truncate(time.Second),
		random: rand.New(rand.NewPCG(1, 2)),
		offers: map[uint32][]model.Offer{},
	}

	logf("simulating a year of crawls")

	growthBytes, err := simulation.run(ctx, dataDirectory, source)
	if err != nil {
		return err
	}

	exported, err := h.digestHistoryExport(ctx, dataDirectory)
	if err != nil {
		return err
	}

	expectedRowCount := simulation.offerCount + simulation.changeCount
	if exported.RowCount != expectedRowCount {
		return fmt.Errorf("exported %d price intervals, expected %d", exported.RowCount, expectedRowCount)
	}

	latencies, meanCPUTime, err := h.measureProductPages(ctx, dataDirectory, simulation)
	if err != nil {
		return err
	}

	title := fmt.Sprintf("history: %d offers, crawled every 6 hours for a year. The export has all %d price changes.",
		simulation.offerCount, simulation.changeCount)
	printTable(title,
		fmt.Sprintf("database growth\t%.1f MB", toMegabytes(growthBytes)),
		fmt.Sprintf("product page, p50\t%.2f ms", toMilliseconds(computeQuantile(latencies, p50))),
		fmt.Sprintf("product page, p99\t%.2f ms", toMilliseconds(computeQuantile(latencies, p99))),
		fmt.Sprintf("product page, mean CPU\t%.2f ms", toMilliseconds(meanCPUTime)))
	printMaxGoal("bytes of disk per price change", float64(growthBytes)/float64(simulation.changeCount), maxBytesPerPriceChange)

	return os.RemoveAll(dataDirectory)
}

// run returns by how many bytes the database grew after the first crawls.
// That includes log tables, indexes and free pages, because the database is never vacuumed.
func (s *historySimulation) run(ctx context.Context, dataDirectory string, source catalog) (int64, error) {
	store, err := storage.Open(ctx, db.Options{Directory: dataDirectory, Clock: func() time.Time { return s.now }})
	if err != nil {
		return 0, err
	}
	defer store.DB.Close()

	s.store = store

	if err := s.loadShops(ctx, source); err != nil {
		return 0, err
	}

	sizeBefore, err := readDatabaseSize(dataDirectory)
	if err != nil {
		return 0, err
	}

	for range crawlsPerYear {
		if err := s.simulateCrawlInterval(ctx); err != nil {
			return 0, err
		}
	}

	sizeAfter, err := readDatabaseSize(dataDirectory)
	if err != nil {
		return 0, err
	}

	return sizeAfter - sizeBefore, nil
}

func (s *historySimulation) loadShops(ctx context.Context, source catalog) error {
	for shopIndex := range source.shopCount {
		shop, err := loadShop(ctx, s.store, formatShopName(shopIndex), nil, source.generateProducts(shopIndex), s.now)
		if err != nil {
			return err
		}

		s.shops = append(s.shops, shop)

		for _, product := range shop.products {
			s.offerCount += len(product.Variants)
			s.offers[product.Number] = model.AppendInitialOffers(nil, product.Variants, s.now)
		}
	}

	return nil
}

// simulateCrawlInterval advances the clock, commits one crawl per shop, and prunes the logs as a server does.
func (s *historySimulation) simulateCrawlInterval(ctx context.Context) error {
	s.now = s.now.Add(crawlInterval)
	changeProbability := *changesFlag / float64(crawlsPerYear)

	for _, shop := range s.shops {
		var updates []catalogstore.OfferUpdate
		for i := range shop.products {
			if s.random.Float64() < changeProbability {
				updates = append(updates, s.toggleSale(&shop.products[i]))
			}
		}

		if err := shop.commitCrawl(ctx, s.now, updates); err != nil {
			return err
		}
	}

	crawlRetention := config.Default().Retention.Crawls.Duration
	if err := s.store.Catalog.PruneCrawls(ctx, s.now.Add(-crawlRetention)); err != nil {
		return err
	}

	return s.store.DB.PruneChanges(ctx, s.now.Add(-changeLogRetention))
}

// toggleSale ends a product's sale, or starts one with the current prices as compare-at prices.
func (s *historySimulation) toggleSale(product *catalogstore.PageProduct) catalogstore.OfferUpdate {
	const unitsPerCent = 100

	salePercent := 60 + s.random.Int64N(36)
	offers := s.offers[product.Number]

	for i := range product.Variants {
		variant := &product.Variants[i]
		if variant.CompareAtPrice.IsKnown() {
			variant.Price = variant.CompareAtPrice
			variant.CompareAtPrice = model.Amount{}
		} else {
			saleCents := variant.Price.Units() * salePercent / 100 / unitsPerCent
			variant.CompareAtPrice = variant.Price
			variant.Price = model.AmountFromUnits(saleCents * unitsPerCent)
		}

		offers[i].SeenAt = s.now.Add(-crawlInterval)
	}

	update := catalogstore.OfferUpdate{Product: product.Number}
	update.Offers, update.ClosedIntervals = model.MergeOffers(offers, product.Variants, s.now)

	s.offers[product.Number] = update.Offers
	s.changeCount += len(update.ClosedIntervals)

	return update
}

func (h *harness) measureProductPages(
	ctx context.Context, dataDirectory string, simulation *historySimulation,
) (latencies []time.Duration, meanCPUTime time.Duration, err error) {
	if err := h.updateDerivedData(ctx, dataDirectory); err != nil {
		return nil, 0, err
	}

	s, err := h.startShopwrenServer(ctx, dataDirectory, "product-page")
	if err != nil {
		return nil, 0, err
	}
	defer s.stop()

	latencies = make([]time.Duration, productPageRequestCount)
	cpuTimeBefore := s.readCPUTime()

	for i := range latencies {
		shop := simulation.shops[simulation.random.IntN(len(simulation.shops))]
		product := shop.products[simulation.random.IntN(len(shop.products))]

		latencies[i], err = s.measureRequest(ctx, http.MethodGet, "/product/"+shop.Name+"/"+product.ID, nil, nil)
		if err != nil {
			return nil, 0, err
		}
	}

	cpuTime := s.readCPUTime() - cpuTimeBefore

	return latencies, cpuTime / productPageRequestCount, nil
}
