package main

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
)

// runConditional crawls shops that have not changed, first without validators and then with ETags.
func (h *harness) runConditional(ctx context.Context) error {
	shops, err := h.startShopifyShops(bulk.CatalogOptions{ShopCount: *shopsFlag, ProductsPerShop: *shopSizeFlag, HasSharedRange: true}, 0)
	if err != nil {
		return err
	}
	defer shops.Close()

	directory, err := os.MkdirTemp(h.tempDirectory, "conditional-")
	if err != nil {
		return err
	}

	shopwren := h.newShopwrenCrawler(ctx, shops, true)

	var unmeasured, unchanged, notModified crawlStats

	runCrawls := func(stats *crawlStats, phase string, runCount int) error {
		for range runCount {
			if err := stats.measureRun(shops, phase, shopwren.newCommand(directory, phase)); err != nil {
				return fmt.Errorf("%s crawl: %w", phase, err)
			}
		}

		return nil
	}

	if err := runCrawls(&unmeasured, "first", 1); err != nil {
		return err
	}

	if err := forbidProductWrites(directory); err != nil {
		return err
	}

	if err := runCrawls(&unchanged, "unchanged", *runsFlag); err != nil {
		return err
	}

	for _, shop := range shops.shops {
		shop.HasETags.Store(true)
	}

	if err := runCrawls(&unmeasured, "validators", 1); err != nil {
		return err
	}

	if err := runCrawls(&notModified, "not-modified", *runsFlag); err != nil {
		return err
	}

	if err := verifyConditionalCrawl(shops, shopwren, directory); err != nil {
		return err
	}

	productCount := *shopsFlag * *shopSizeFlag
	formatCells := func(stats *crawlStats) string {
		return fmt.Sprintf("%s\t%.1f", stats.formatCells(productCount), toMegabytes(stats.bodyBytes))
	}

	printTable(fmt.Sprintf("conditional: %d shops with %d products in all", *shopsFlag, productCount),
		"\tproducts per CPU second\tpeak MB\trequests\tMB of bodies",
		"unchanged, status 200"+formatCells(&unchanged),
		"unchanged, status 304"+formatCells(&notModified))

	printRatio("CPU speedup with status 304", unchanged.getMedianCPUSeconds()/notModified.getMedianCPUSeconds())

	return nil
}

// verifyConditionalCrawl checks that the last crawl got only status 304, and left all products in dataDirectory.
func verifyConditionalCrawl(shops *shopServer, shopwren *crawler, dataDirectory string) error {
	requests := shops.Requests()
	if count := requests.CountStatus(http.StatusNotModified); count != len(requests) {
		return fmt.Errorf("%d responses had status 304, expected all %d", count, len(requests))
	}

	actual, err := shopwren.readContents(dataDirectory)
	if err != nil {
		return err
	}

	if expected := computeExpectedContents(shops.generator); actual != expected {
		return fmt.Errorf("stored %+v, expected %+v", actual, expected)
	}

	return nil
}
