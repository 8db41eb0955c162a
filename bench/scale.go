package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
)

var (
	scaleShopsFlag    = flag.Int("scale-shops", 10_000, "scale: number of shops")
	scaleProductsFlag = flag.Int("scale-products", 5_000_000, "scale: total number of products")
	scaleTimeFlag     = flag.Duration("scale-time", time.Minute, "scale: `duration` of searching while crawling")
)

const (
	// The crawl rate is that of 10,000 shops every 6 hours, regardless of the flags.
	scaleCrawlInterval = crawlInterval / 10_000

	scaleSearchInterval = 20 * time.Millisecond
	maxIdleQueries      = 1000
	idleSampleDuration  = 10 * time.Second
)

// scaleConfig keeps the loaded shops, which no server serves, from becoming due or stale.
const scaleConfig = "[[collection]]\nname = \"default\"\ninterval = \"365d\"\n"

// scaleRun searches a large catalog while the server crawls new shops.
type scaleRun struct {
	*harness
	dataDirectory  string
	store          *storage.Repositories
	newShops       *shopServer
	queries        []string
	sampleProducts []model.Product // of shop 0
	productCount   int             // before the new shops are crawled

	searchLatencies        []time.Duration // while crawling
	searchCPUTimes         []time.Duration // while not crawling
	crawlingCPUUtilization float64         // in cores
	idleCPUUtilization     float64
	peakAnonymousMemory    int64
	heap                   heapUsage
	crawlDuration          time.Duration // until all new products were matched
	peakResidentMemory     int64
	restartTime            time.Duration // from the start after a kill to the first search response
	requestRows            []string
}

func (h *harness) runScale(ctx context.Context) error {
	judgments, err := readJudgments()
	if err != nil {
		return err
	}

	productsPerShop := max(1, *scaleProductsFlag / *scaleShopsFlag)

	source, err := newRealisticCatalog(*scaleShopsFlag, productsPerShop)
	if err != nil {
		return err
	}

	r := &scaleRun{
		harness:        h,
		queries:        judgments.heldOutQueries,
		sampleProducts: source.generateProducts(0),
		productCount:   source.shopCount * productsPerShop,
	}

	if len(r.queries) == 0 {
		r.queries = source.generateQueries(0)
	}

	r.dataDirectory, err = h.prepareScaleDirectory(ctx, source)
	if err != nil {
		return err
	}

	r.store, err = storage.Open(ctx, db.Options{Directory: r.dataDirectory})
	if err != nil {
		return err
	}
	defer r.store.DB.Close()

	newShopCount := max(1, int(*scaleTimeFlag/scaleCrawlInterval))
	options := bulk.CatalogOptions{ShopCount: source.shopCount + newShopCount, ProductsPerShop: productsPerShop, HasSharedRange: true}

	r.newShops, err = h.startShopifyShops(options, source.shopCount)
	if err != nil {
		return err
	}
	defer r.newShops.Close()

	if err := r.measureUnderLoad(ctx); err != nil {
		return err
	}

	if err := r.measureAfterRestart(ctx); err != nil {
		return err
	}

	r.printResults()

	return printDiskGoal(r.dataDirectory, r.countAllProducts())
}

// countAllProducts includes the products of the new shops.
func (r *scaleRun) countAllProducts() int {
	return r.newShops.generator.ShopCount * r.newShops.generator.ProductsPerShop
}

// measureUnderLoad starts a server, searches while it crawls, and kills it.
func (r *scaleRun) measureUnderLoad(ctx context.Context) error {
	s, _, err := r.startAndSearch(ctx, "scale", r.productCount)
	if err != nil {
		return err
	}
	defer r.stopServer(s)

	if err := r.searchWhileCrawling(ctx, s); err != nil {
		return err
	}

	if *profileFlag == "" { // a killed process writes no profile
		_ = s.command.Process.Kill()
	}

	return nil
}

func (r *scaleRun) measureAfterRestart(ctx context.Context) error {
	s, restartTime, err := r.startAndSearch(ctx, "scale-pages", r.countAllProducts())
	if err != nil {
		return err
	}
	defer r.stopServer(s)

	r.restartTime = restartTime

	if err := r.measureRequests(ctx, s); err != nil {
		return err
	}

	r.measureIdleCPU(s)

	return r.measureSearchCPU(ctx, s)
}

func (r *scaleRun) stopServer(s *server) {
	s.stop()
	r.heap.addGCTrace(s.output.String())
}

// startAndSearch starts a server and returns the time until it responds to the empty query with expectedTotal.
func (r *scaleRun) startAndSearch(ctx context.Context, profileName string, expectedTotal int) (*server, time.Duration, error) {
	configPath := filepath.Join(r.tempDirectory, "scale.toml")
	if err := os.WriteFile(configPath, []byte(scaleConfig), 0o644); err != nil {
		return nil, 0, err
	}

	s, err := startServer(ctx, "/readyz", func(hostPort string) *exec.Cmd {
		command := r.newShopwrenCommand(ctx, r.dataDirectory, "serve", "--config", configPath, "--rate-limit", "0", "--listen", hostPort)
		configureSecrets(command)
		enableGCTrace(command)
		r.newShops.configureNetwork(command)
		enableProfiling(command, profileName)

		return command
	})
	if err != nil {
		return nil, 0, err
	}

	result, err := queryShopwren(ctx, s, searchQuery{})
	if err != nil {
		s.stop()
		return nil, 0, err
	}

	if result.total != expectedTotal {
		s.stop()
		return nil, 0, fmt.Errorf("the first search matched %d products, expected %d", result.total, expectedTotal)
	}

	return s, s.startupTime + result.latency, nil
}

func (r *scaleRun) searchWhileCrawling(ctx context.Context, s *server) error {
	logf("searching while %d shops are crawled", len(r.newShops.shops))

	crawlsDone := make(chan struct{})
	start := time.Now()
	cpuTimeBefore := s.readCPUTime()
	group, ctx := errgroup.WithContext(ctx)

	group.Go(func() error {
		defer close(crawlsDone)

		// All products are new, which is the most expensive case for a crawl.
		return addShopsAndWait(ctx, r.store, r.newShops.origins, scaleCrawlInterval, r.newShops.generator.ProductsPerShop)
	})

	group.Go(func() error { return r.searchUntil(ctx, s, crawlsDone) })

	if err := group.Wait(); err != nil {
		return err
	}

	cpuTime := s.readCPUTime() - cpuTimeBefore
	r.crawlDuration = time.Since(start)
	r.crawlingCPUUtilization = cpuTime.Seconds() / r.crawlDuration.Seconds()
	r.peakResidentMemory = s.readMemory("VmHWM")

	return nil
}

// searchUntil sends one query per scaleSearchInterval until done is closed. It does not wait for responses,
// because a stall of the server would otherwise delay only one query.
func (r *scaleRun) searchUntil(ctx context.Context, s *server, done <-chan struct{}) error {
	var mu sync.Mutex

	group, ctx := errgroup.WithContext(ctx)
	ticks := time.Tick(scaleSearchInterval)

	for i := 0; ; i++ {
		group.Go(func() error {
			result, err := queryShopwren(ctx, s, newFilteredQuery(r.queries[i%len(r.queries)], i))

			mu.Lock()
			defer mu.Unlock()

			r.searchLatencies = append(r.searchLatencies, result.latency)

			return err
		})

		r.peakAnonymousMemory = max(r.peakAnonymousMemory, s.readMemory("RssAnon"))

		select {
		case <-done:
			return group.Wait()
		case <-ctx.Done():
			return group.Wait()
		case <-ticks:
		}
	}
}

func (r *scaleRun) measureRequests(ctx context.Context, s *server) error {
	if err := s.signInAsOperator(ctx); err != nil {
		return err
	}

	requests, err := s.prepareCatalogRequests(ctx, r.sampleProducts, r.queries[0])
	if err != nil {
		return err
	}

	for _, request := range requests {
		usage, err := request.measure(ctx, s)
		if err != nil {
			return err
		}

		row := fmt.Sprintf("%s\t%.1f\t%.1f", request.name, toMilliseconds(usage.cpuTime), toMilliseconds(usage.wallTime))
		r.requestRows = append(r.requestRows, row)
		r.peakAnonymousMemory = max(r.peakAnonymousMemory, s.readMemory("RssAnon"))
	}

	return nil
}

func (r *scaleRun) measureIdleCPU(s *server) {
	cpuTimeBefore := s.readCPUTime()

	time.Sleep(idleSampleDuration)

	cpuTime := s.readCPUTime() - cpuTimeBefore
	r.idleCPUUtilization = cpuTime.Seconds() / idleSampleDuration.Seconds()
}

// measureSearchCPU records the CPU time of each search, which unlike latency is valid on a busy machine.
func (r *scaleRun) measureSearchCPU(ctx context.Context, s *server) error {
	for i, text := range r.queries[:min(len(r.queries), maxIdleQueries)] {
		cpuTimeBefore := s.readCPUTime()

		if _, err := queryShopwren(ctx, s, newFilteredQuery(text, i)); err != nil {
			return err
		}

		r.searchCPUTimes = append(r.searchCPUTimes, s.readCPUTime()-cpuTimeBefore)
	}

	return nil
}

func (r *scaleRun) printResults() {
	title := fmt.Sprintf("scale: %d shops and %d products. %d searches while %d new shops of %d products were crawled and matched in %.0f s.",
		*scaleShopsFlag, r.productCount, len(r.searchLatencies), len(r.newShops.shops), r.newShops.generator.ProductsPerShop,
		r.crawlDuration.Seconds())

	printTable(title,
		"search latency while crawling, p50 and p99\t"+formatQuantiles(r.searchLatencies),
		fmt.Sprintf("CPU while crawling\t%.0f%% of a core", 100*r.crawlingCPUUtilization),
		"CPU per search without crawling, p50 and p99\t"+formatQuantiles(r.searchCPUTimes),
		fmt.Sprintf("idle CPU\t%.1f%% of a core", 100*r.idleCPUUtilization),
		fmt.Sprintf("peak resident memory\t%.0f MB", toMegabytes(r.peakResidentMemory)),
		fmt.Sprintf("peak memory without mapped files\t%.0f MB", toMegabytes(r.peakAnonymousMemory)),
		fmt.Sprintf("peak live Go heap\t%.0f MB", toMegabytes(r.heap.liveBytes)),
		fmt.Sprintf("restart after a kill, up to the first search response\t%.2f s", r.restartTime.Seconds()),
		fmt.Sprintf("data directory\t%.0f MB", toMegabytes(computeDirectorySize(r.dataDirectory))))

	rows := append([]string{"\tCPU ms\tmedian ms"}, r.requestRows...)
	printTable("scale: each request in isolation.", rows...)

	printMaxGoal("search while crawling, p99 ms", toMilliseconds(computeQuantile(r.searchLatencies, p99)), 25)
	printMaxGoal("peak Go heap with garbage, MB", toMegabytes(r.heap.peakBytes), 1000)
}

func formatQuantiles(durations []time.Duration) string {
	median := computeQuantile(durations, p50)
	tail := computeQuantile(durations, p99)

	return fmt.Sprintf("%.1f and %.1f ms", toMilliseconds(median), toMilliseconds(tail))
}
