package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
)

var marketShopsFlag = flag.Int("market-shops", 10, "markets: number of shops")

// maxSecondMarketGrowth is the share of a shop's disk usage that a second market may add.
const maxSecondMarketGrowth = 1.0 / 3

// runMarkets crawls the same shops in one market, and then adds a second and a third.
func (h *harness) runMarkets(ctx context.Context) error {
	generator, err := newGenerator(bulk.CatalogOptions{ShopCount: *marketShopsFlag, ProductsPerShop: *shopSizeFlag, HasSharedRange: true})
	if err != nil {
		return err
	}

	shops, err := h.startShopServer()
	if err != nil {
		return err
	}
	defer shops.Close()

	for shopIndex := range *marketShopsFlag {
		shops.origins = append(shops.origins, shops.addMultiMarketShop(generator, shopIndex))
	}

	dataDirectory := filepath.Join(h.tempDirectory, "markets")
	productCount := float64(*marketShopsFlag * *shopSizeFlag)
	rows := []string{"markets\tdatabase, bytes per product\tindex, bytes per product\tgrowth over one market"}

	var usages []diskUsage

	for _, market := range []string{"US", "GB", "DE"} {
		usage, err := h.crawlMarket(ctx, shops, dataDirectory, market)
		if err != nil {
			return err
		}

		usages = append(usages, usage)
		rows = append(rows, fmt.Sprintf("%d\t%.0f\t%.0f\t%.1f%%", len(usages),
			float64(usage.databaseBytes)/productCount, float64(usage.indexBytes)/productCount, 100*computeGrowth(usages[0], usage)))
	}

	printTable(fmt.Sprintf("markets: %d shops of %d products, all sold in every market.", *marketShopsFlag, *shopSizeFlag), rows...)

	if growth := computeGrowth(usages[0], usages[1]); growth > maxSecondMarketGrowth {
		return fmt.Errorf("a second market adds %.1f%% of disk usage, expected at most a third", 100*growth)
	}

	return os.RemoveAll(dataDirectory)
}

func computeGrowth(before, after diskUsage) float64 {
	return float64(after.computeTotal())/float64(before.computeTotal()) - 1
}

// crawlMarket adds market to all shops and crawls them. The command fails unless every market is complete.
func (h *harness) crawlMarket(ctx context.Context, shops *shopServer, dataDirectory, market string) (diskUsage, error) {
	logf("adding the market %s", market)

	command := h.newShopwrenCommand(ctx, dataDirectory, slices.Concat([]string{"crawl", "--market", market}, shops.origins)...)
	shops.configureNetwork(command)

	if output, err := command.CombinedOutput(); err != nil {
		return diskUsage{}, fmt.Errorf("crawl market %s: %w\n%s", market, err, output)
	}

	return readDiskUsage(dataDirectory)
}
