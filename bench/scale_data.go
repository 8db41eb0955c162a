package main

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const crawlWaitTimeout = 10 * time.Minute

// prepareScaleDirectory returns a data directory with exactly the shops of source. It resumes an interrupted load.
func (h *harness) prepareScaleDirectory(ctx context.Context, source catalog) (string, error) {
	schemaHash, err := hashMigrations()
	if err != nil {
		return "", err
	}

	directory, err := h.ensureCached("scale-"+source.name, schemaHash, func(string) error { return nil })
	if err != nil {
		return "", err
	}

	store, err := storage.Open(ctx, db.Options{Directory: directory})
	if err != nil {
		return "", err
	}
	defer store.DB.Close()

	missingIndexes, err := pruneShops(ctx, store, source.shopCount)
	if err != nil {
		return "", err
	}

	if err := loadShops(ctx, store, source, missingIndexes); err != nil {
		return "", err
	}

	return directory, h.updateDerivedData(ctx, directory)
}

// pruneShops deletes the shops that an earlier run crawled or loaded only partly.
// It returns the indexes below shopCount that are then missing.
func pruneShops(ctx context.Context, store *storage.Repositories, shopCount int) ([]int, error) {
	shops, err := store.Catalog.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	isLoaded := make([]bool, shopCount)

	for _, shop := range shops {
		var shopIndex int
		_, _ = fmt.Sscanf(shop.Name, "shop-%d", &shopIndex)

		if shopIndex < shopCount && !shop.LastSuccessAt.IsZero() {
			isLoaded[shopIndex] = true
			continue
		}

		if err := store.Catalog.DeleteShop(ctx, shop.Name); err != nil {
			return nil, err
		}
	}

	var missingIndexes []int
	for shopIndex := range shopCount {
		if !isLoaded[shopIndex] {
			missingIndexes = append(missingIndexes, shopIndex)
		}
	}

	return missingIndexes, nil
}

// addShopsAndWait adds one shop per interval, and waits until a running scheduler has crawled them all and derived their
// facts and matches.
func addShopsAndWait(
	ctx context.Context, store *storage.Repositories, origins []string, interval time.Duration, productsPerShop int,
) error {
	var names []string

	ticks := time.Tick(interval)

	for _, origin := range origins {
		originURL, err := url.Parse(origin)
		if err != nil {
			return err
		}

		name := originURL.Hostname()
		if _, err := addShop(ctx, store, name, origin, nil); err != nil {
			return err
		}

		names = append(names, name)

		<-ticks
	}

	ctx, cancel := context.WithTimeout(ctx, crawlWaitTimeout)
	defer cancel()

	for _, name := range names {
		if err := waitForCrawl(ctx, store, name, productsPerShop); err != nil {
			return fmt.Errorf("wait for the crawl of %s: %w", name, err)
		}
	}

	for {
		isPending, err := hasPendingEnrichment(ctx, store)
		if err != nil || !isPending {
			return err
		}

		time.Sleep(pollInterval)
	}
}

func waitForCrawl(ctx context.Context, store *storage.Repositories, shopName string, expectedCount int) error {
	for {
		shop, err := store.Catalog.GetShop(ctx, shopName)
		if err != nil {
			return err
		}

		crawl := shop.LastCrawl
		if crawl.Outcome == "" {
			time.Sleep(pollInterval)
			continue
		}

		if crawl.ProductCount != expectedCount {
			return fmt.Errorf("got %d products, expected %d: %s", crawl.ProductCount, expectedCount, crawl.Reason)
		}

		return nil
	}
}
