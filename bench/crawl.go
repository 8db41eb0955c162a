package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
)

var (
	shopsFlag    = flag.Int("shops", 100, "crawl, conditional, disk: number of shops")
	shopSizeFlag = flag.Int("shop-size", 1000, "products per shop")
	rangeFlag    = flag.String("range", "both", "crawl: whether shops resell each other's items: shared, separate or both")
	runsFlag     = flag.Int("runs", 3, "crawl, growth, search: number of runs; the median is reported")
)

const shopifyPageSize = 250

// crawler is a program that crawls all shops into a data directory.
type crawler struct {
	name         string
	isPeer       bool
	newCommand   func(dataDirectory, phase string) *exec.Cmd
	readContents func(dataDirectory string) (contents, error)

	first     crawlStats
	unchanged crawlStats
}

// crawlStats accumulates the runs of one crawler in one phase.
type crawlStats struct {
	cpuTimes     []time.Duration
	peakMemory   int64
	requestCount int
	bodyBytes    int64 // of the last run
}

func (h *harness) runCrawl(ctx context.Context) error {
	if !slices.Contains([]string{"shared", "separate", "both"}, *rangeFlag) {
		return fmt.Errorf("-range is %q, expected shared, separate or both", *rangeFlag)
	}

	for _, rangeName := range []string{"shared", "separate"} {
		if *rangeFlag != "both" && *rangeFlag != rangeName {
			continue
		}

		options := bulk.CatalogOptions{ShopCount: *shopsFlag, ProductsPerShop: *shopSizeFlag, HasSharedRange: rangeName == "shared"}
		if err := h.compareCrawlers(ctx, options); err != nil {
			return fmt.Errorf("%s range: %w", rangeName, err)
		}
	}

	return nil
}

func (h *harness) compareCrawlers(ctx context.Context, options bulk.CatalogOptions) error {
	shops, err := h.startShopifyShops(options, 0)
	if err != nil {
		return err
	}
	defer shops.Close()

	storeOnly := h.newShopwrenCrawler(ctx, shops, true)
	full := h.newShopwrenCrawler(ctx, shops, false)

	peers, err := h.newPeerCrawlers(ctx, shops)
	if err != nil {
		return err
	}

	crawlers := append([]*crawler{storeOnly, full}, peers...)
	expected := computeExpectedContents(shops.generator)

	for range *runsFlag {
		if err := h.measureCrawlers(shops, crawlers, expected); err != nil {
			return err
		}
	}

	printCrawlTable(crawlers, expected, options.HasSharedRange)

	if len(peers) > 0 {
		printCrawlGoals(storeOnly, full, peers)
	}

	return nil
}

func (h *harness) newShopwrenCrawler(ctx context.Context, shops *shopServer, storeOnly bool) *crawler {
	name := "Shopwren with facts, matches, index"
	profilePrefix := "full-"
	args := append([]string{"crawl"}, shops.origins...)

	if storeOnly {
		name = "Shopwren --store-only"
		profilePrefix = "store-only-"
		args = append(args, "--store-only")
	}

	if !shops.generator.HasSharedRange {
		profilePrefix += "separate-"
	}

	return &crawler{
		name: name,
		newCommand: func(dataDirectory, phase string) *exec.Cmd {
			command := h.newShopwrenCommand(ctx, dataDirectory, args...)
			shops.configureNetwork(command)
			enableProfiling(command, profilePrefix+phase)

			return command
		},
		readContents: func(dataDirectory string) (contents, error) {
			manifests, _ := filepath.Glob(filepath.Join(dataDirectory, "index", "*.manifest"))
			if !storeOnly && len(manifests) == 0 {
				return contents{}, errors.New("the crawl built no search index")
			}

			return h.readShopwrenContents(ctx, dataDirectory)
		},
	}
}

func (h *harness) newPeerCrawlers(ctx context.Context, shops *shopServer) ([]*crawler, error) {
	newPeer := func(name, program string, args ...string) *crawler {
		newCommand := func(dataDirectory, _ string) *exec.Cmd {
			paths := []string{"peers/schema.sql", filepath.Join(dataDirectory, peerDatabaseName)}
			command := exec.CommandContext(ctx, program, slices.Concat(args, paths, shops.origins)...)
			shops.configureRootCA(command)

			return command
		}

		return &crawler{name: name, isPeer: true, newCommand: newCommand, readContents: readPeerContents}
	}

	var peers []*crawler

	if isPeerSelected(scrapyPeer) {
		prefix, version, err := h.installPackages(ctx, "scrapy", "orjson")
		if err != nil {
			return nil, err
		}

		peers = append(peers, newPeer("Scrapy "+version, filepath.Join(prefix, "bin", "python"), "peers/spider.py"))
	}

	if isPeerSelected(collyPeer) {
		path, err := h.buildProgram(ctx, "peers/colly", "colly", "CGO_ENABLED=1")
		if err != nil {
			return nil, err
		}

		peers = append(peers, newPeer("Colly", path))
	}

	return peers, nil
}

// measureCrawlers runs each crawler on an empty directory, and again after only updated_at has changed.
func (h *harness) measureCrawlers(shops *shopServer, crawlers []*crawler, expected contents) error {
	directories := make([]string, len(crawlers))

	for i, c := range crawlers {
		directory, err := os.MkdirTemp(h.tempDirectory, "crawl-")
		if err != nil {
			return err
		}

		directories[i] = directory

		if err := c.first.measureRun(shops, c.name, c.newCommand(directory, "first")); err != nil {
			return fmt.Errorf("first crawl of %s: %w", c.name, err)
		}
	}

	shops.prepareResponses()

	for i, c := range crawlers {
		if err := c.measureUnchangedCrawl(shops, directories[i], expected); err != nil {
			return fmt.Errorf("unchanged crawl of %s: %w", c.name, err)
		}
	}

	return nil
}

// measureUnchangedCrawl also verifies the contents of dataDirectory, and then removes it.
func (c *crawler) measureUnchangedCrawl(shops *shopServer, dataDirectory string, expected contents) error {
	if !c.isPeer {
		if err := forbidProductWrites(dataDirectory); err != nil {
			return err
		}
	}

	if err := c.unchanged.measureRun(shops, c.name, c.newCommand(dataDirectory, "unchanged")); err != nil {
		return err
	}

	actual, err := c.readContents(dataDirectory)
	if err != nil {
		return err
	}

	if actual != expected {
		return fmt.Errorf("stored %+v, expected %+v", actual, expected)
	}

	return os.RemoveAll(dataDirectory)
}

func (s *crawlStats) measureRun(shops *shopServer, crawlerName string, command *exec.Cmd) error {
	shops.ClearLog()

	usage, err := measureCommand(command)
	if err != nil {
		return err
	}

	logf("%s: %.2f CPU seconds", crawlerName, usage.cpuTime.Seconds())

	requests := shops.Requests()
	s.cpuTimes = append(s.cpuTimes, usage.cpuTime)
	s.peakMemory = max(s.peakMemory, usage.peakMemory)
	s.requestCount = len(requests)
	s.bodyBytes = shops.resetSentBodyBytes()

	pagesPerShop := (*shopSizeFlag+shopifyPageSize-1)/shopifyPageSize + 1 // the last page is empty
	expectedPageCount := *shopsFlag * pagesPerShop

	pageCount := requests.CountPath("/products.json")
	if pageCount != expectedPageCount {
		return fmt.Errorf("requested %d pages, expected %d", pageCount, expectedPageCount)
	}

	return nil
}

func (s *crawlStats) getMedianCPUSeconds() float64 {
	return computeQuantile(s.cpuTimes, p50).Seconds()
}

func (s *crawlStats) formatCells(productCount int) string {
	throughput := float64(productCount) / s.getMedianCPUSeconds()
	return fmt.Sprintf("\t%.0f\t%.0f\t%d", throughput, toMegabytes(s.peakMemory), s.requestCount)
}

func printCrawlTable(crawlers []*crawler, expected contents, hasSharedRange bool) {
	productCount := expected.Products.RowCount

	rows := []string{"\tfirst: products per CPU second\tpeak MB\trequests\tunchanged: products per CPU second\tpeak MB\trequests"}
	for _, c := range crawlers {
		rows = append(rows, c.name+c.first.formatCells(productCount)+c.unchanged.formatCells(productCount))
	}

	rangeName := "no shared range"
	if hasSharedRange {
		rangeName = "shared range"
	}

	title := fmt.Sprintf(
		"crawl, %s: %d shops. All stored the same %d products and %d prices, and Shopwren's unchanged crawls wrote no product row.",
		rangeName, *shopsFlag, productCount, expected.History.RowCount)

	printTable(title, rows...)
}

func printCrawlGoals(storeOnly, full *crawler, peers []*crawler) {
	var firstSeconds, unchangedSeconds []float64
	for _, peer := range peers {
		firstSeconds = append(firstSeconds, peer.first.getMedianCPUSeconds())
		unchangedSeconds = append(unchangedSeconds, peer.unchanged.getMedianCPUSeconds())
	}

	bestFirst := slices.Min(firstSeconds)
	bestUnchanged := slices.Min(unchangedSeconds)

	printMinGoal("default first crawl, speedup over the faster peer", bestFirst/full.first.getMedianCPUSeconds(), 1)
	printMinGoal("default unchanged crawl", bestUnchanged/full.unchanged.getMedianCPUSeconds(), 1)
	printMinGoal("first crawl with --store-only", bestFirst/storeOnly.first.getMedianCPUSeconds(), 2)
	printMinGoal("unchanged crawl with --store-only", bestUnchanged/storeOnly.unchanged.getMedianCPUSeconds(), 5)
}
