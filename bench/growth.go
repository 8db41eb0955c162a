package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

var (
	growthShopsFlag    = flag.Int("growth-shops", 10, "growth: the smaller number of shops")
	growthVariantsFlag = flag.Int("growth-variants", 200, "growth: the smaller number of variants of one product")
)

const (
	growthFactor = 10
	// variantShopCount is the number of shops that sell the product with many variants.
	variantShopCount = 3
	// minRangeShopCount is the number of shops with which the cost of one change is compared.
	minRangeShopCount = 2
)

// growthResult is the CPU time of the default crawl of shops that all sell the same products.
type growthResult struct {
	first, priceChange, titleChange time.Duration
}

func (h *harness) runGrowth(ctx context.Context) error {
	rows := []string{"shops\tproducts\tvariants\tfirst crawl: CPU s\tone price changed: CPU ms\tone title changed: CPU ms"}
	productRange := bulk.GenerateProducts(0, *shopSizeFlag)

	cases := []struct {
		shopCount int
		products  []storefront.Product
	}{
		{minRangeShopCount, productRange},
		{*growthShopsFlag, productRange},
		{growthFactor * *growthShopsFlag, productRange},
		{variantShopCount, generateVariants(*growthVariantsFlag)},
		{variantShopCount, generateVariants(growthFactor * *growthVariantsFlag)},
	}

	results := make([]growthResult, len(cases))
	for i, c := range cases {
		result, variantCount, err := h.measureGrowth(ctx, c.shopCount, c.products)
		if err != nil {
			return fmt.Errorf("%d shops with %d products: %w", c.shopCount, len(c.products), err)
		}

		results[i] = result
		rows = append(rows, fmt.Sprintf("%d\t%d\t%d\t%.2f\t%d\t%d", c.shopCount, len(c.products), variantCount,
			result.first.Seconds(), result.priceChange.Milliseconds(), result.titleChange.Milliseconds()))
	}

	printTable("growth: all shops sell the same products. Each change is one crawl of the first shop.", rows...)
	printRatio("CPU for ten times the shops", results[2].first.Seconds()/results[1].first.Seconds())
	printRatio("CPU for ten times the variants", results[4].first.Seconds()/results[3].first.Seconds())
	printRatio("CPU for one price, most shops against two", results[2].priceChange.Seconds()/results[0].priceChange.Seconds())
	printRatio("CPU for one title, most shops against two", results[2].titleChange.Seconds()/results[0].titleChange.Seconds())

	return nil
}

// generateVariants returns one product in variantCount combinations of a size and an invented flavor.
func generateVariants(variantCount int) []storefront.Product {
	const sizeCount = 10

	product := storefront.Product{ID: 1, Handle: "whey", Title: "Summit Whey", Brand: "Apex", Options: []string{"Size", "Flavor"}}
	for i := range variantCount {
		step := i%sizeCount + 1
		product.Variants = append(product.Variants, storefront.Variant{
			ID:     int64(i + 2),
			Values: []string{fmt.Sprintf("%d g", 250*step), bulk.GenerateName(uint64(i / sizeCount))},
			Price:  int64(900 * step),
		})
	}

	return []storefront.Product{product}
}

// measureGrowth also returns the number of variants in one shop. It fails unless nearly all of them are matched.
func (h *harness) measureGrowth(ctx context.Context, shopCount int, products []storefront.Product) (growthResult, int, error) {
	server, err := h.startShopServer()
	if err != nil {
		return growthResult{}, 0, err
	}
	defer server.Close()

	dataDirectory, err := os.MkdirTemp(h.tempDirectory, "growth-")
	if err != nil {
		return growthResult{}, 0, err
	}
	defer os.RemoveAll(dataDirectory)

	// Only the first shop changes, so the others share one catalog.
	changingShop := storefront.New(storefront.Info{Name: "First Shop"}, products...)
	otherShop := storefront.New(storefront.Info{Name: "Other Shop"}, products...)

	origins := []string{server.AddSite(formatShopName(0), storefront.NewShopify(changingShop)).URL()}
	for shopIndex := 1; shopIndex < shopCount; shopIndex++ {
		origins = append(origins, server.AddSite(formatShopName(shopIndex), storefront.NewShopify(otherShop)).URL())
	}

	measureCrawl := func(phase string, origins ...string) (time.Duration, error) {
		command := h.newShopwrenCommand(ctx, dataDirectory, append([]string{"crawl"}, origins...)...)
		server.configureNetwork(command)
		enableProfiling(command, fmt.Sprintf("growth-%s-%dx%d", phase, shopCount, len(products)))

		usage, err := measureCommand(command)

		return usage.cpuTime, err
	}

	var result growthResult

	result.first, err = measureCrawl("first", origins...)
	if err != nil {
		return growthResult{}, 0, err
	}

	var priceTimes, titleTimes []time.Duration
	for run := range *runsFlag {
		product := products[run%len(products)]

		changingShop.SetPrice(product.Variants[0].ID, product.Variants[0].Price+int64(run+1), 0)

		priceTime, err := measureCrawl("price", origins[0])
		if err != nil {
			return growthResult{}, 0, err
		}

		changingShop.UpdateProduct(product.ID, func(p *storefront.Product) { p.Title += " New" })

		titleTime, err := measureCrawl("title", origins[0])
		if err != nil {
			return growthResult{}, 0, err
		}

		priceTimes = append(priceTimes, priceTime)
		titleTimes = append(titleTimes, titleTime)
	}

	result.priceChange = computeQuantile(priceTimes, p50)
	result.titleChange = computeQuantile(titleTimes, p50)

	offerCount, err := h.verifyOffersAreMatched(ctx, dataDirectory)

	return result, offerCount / shopCount, err
}

// verifyOffersAreMatched returns the number of offers. Generated titles may repeat within a shop, which prevents a few matches.
func (h *harness) verifyOffersAreMatched(ctx context.Context, dataDirectory string) (int, error) {
	const minMatchedShare = 0.98

	type offer struct {
		MatchID string `json:"match"`
	}

	var offerCount, matchedCount int

	err := forEachOutputRow(h.newShopwrenCommand(ctx, dataDirectory, "export", "offers"), func(row offer) {
		offerCount++

		if row.MatchID != "" {
			matchedCount++
		}
	})
	if err == nil && float64(matchedCount) < minMatchedShare*float64(offerCount) {
		err = fmt.Errorf("only %d of %d offers are matched", matchedCount, offerCount)
	}

	return offerCount, err
}
