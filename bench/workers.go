package main

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
)

var workerShopsFlag = flag.Int("worker-shops", 60, "workers: number of shops")

const (
	// Shops become due one by one, as in production. Otherwise the first worker would claim them all.
	shopArrivalInterval = 300 * time.Millisecond

	shortIdleDuration = 5 * time.Second
	longIdleDuration  = 35 * time.Second
)

// workerPool is a number of "work" processes that share one PostgreSQL database.
type workerPool struct {
	*deployment
	shops       *shopServer
	workerCount int
}

// poolStats is the resource usage of a workerPool and its database during one workload.
type poolStats struct {
	databaseStats
	databaseCPUTime time.Duration
	workerCPUTimes  []time.Duration
	wallTime        time.Duration
}

func (h *harness) runWorkers(ctx context.Context) error {
	if getPostgresURL() == "" {
		logf("workers: skipped because -postgres is not set")
		return nil
	}

	shops, err := h.startShopifyShops(bulk.CatalogOptions{ShopCount: *workerShopsFlag, ProductsPerShop: *shopSizeFlag, HasSharedRange: true}, 0)
	if err != nil {
		return err
	}
	defer shops.Close()

	productCount := *workerShopsFlag * *shopSizeFlag
	rows := []string{"\ttransactions\trows read\trows written\tblocks\tdatabase CPU ms\ttotal CPU per worker"}

	var idleRows []string
	var crawlingStats []poolStats

	for _, workerCount := range []int{1, 3} {
		crawling, idle, err := h.measurePool(ctx, shops, workerCount)
		if err != nil {
			return err
		}

		crawlingStats = append(crawlingStats, crawling)
		rows = append(rows, fmt.Sprintf("%d: per 1,000 products%s", workerCount, crawling.formatCells(float64(productCount)/1000)))
		idleRows = append(idleRows, fmt.Sprintf("%d: per idle second%s", workerCount, idle.formatCells(idle.wallTime.Seconds())))
	}

	title := fmt.Sprintf("workers: first crawls with facts and matches, of %d products on PostgreSQL.", productCount)
	printTable(title, append(rows, idleRows...)...)

	single := crawlingStats[0]
	triple := crawlingStats[1]

	printRatio("rows written, three workers relative to one", triple.rowsWritten/single.rowsWritten)
	printRatio("blocks accessed, three workers relative to one", triple.blocksAccessed/single.blocksAccessed)
	printMaxGoal("transactions, three workers relative to one", triple.transactions/single.transactions, 1.2)

	return nil
}

// formatCells divides the database's figures by divisor.
func (s poolStats) formatCells(divisor float64) string {
	return fmt.Sprintf("\t%.0f\t%.0f\t%.0f\t%.0f\t%.1f\t%v",
		s.transactions/divisor, s.rowsRead/divisor, s.rowsWritten/divisor, s.blocksAccessed/divisor,
		toMilliseconds(s.databaseCPUTime)/divisor, s.workerCPUTimes)
}

func (h *harness) measurePool(ctx context.Context, shops *shopServer, workerCount int) (crawling, idle poolStats, err error) {
	logf("workers: %d", workerCount)

	d, err := h.newDeployment(ctx, true)
	if err != nil {
		return poolStats{}, poolStats{}, err
	}
	defer d.remove()

	// Any write creates the tables, which must not be measured.
	if err := runCommand(d.newCommand(ctx, "domains", "watch", "bench")); err != nil {
		return poolStats{}, poolStats{}, err
	}

	pool := &workerPool{deployment: d, shops: shops, workerCount: workerCount}

	crawling, err = pool.measureWorkload(ctx, func() error { return pool.crawlShops(ctx) })
	if err != nil {
		return poolStats{}, poolStats{}, err
	}

	idle, err = pool.measureIdleLoad(ctx)

	return crawling, idle, err
}

// measureIdleLoad subtracts a short run from a long one, which cancels the startup cost.
func (p *workerPool) measureIdleLoad(ctx context.Context) (poolStats, error) {
	measureIdlePeriod := func(duration time.Duration) (poolStats, error) {
		return p.measureWorkload(ctx, func() error {
			time.Sleep(duration)
			return nil
		})
	}

	// The workers first finish what follows the matches, such as alerts and the validation of matched prices.
	if _, err := measureIdlePeriod(longIdleDuration); err != nil {
		return poolStats{}, err
	}

	short, err := measureIdlePeriod(shortIdleDuration)
	if err != nil {
		return poolStats{}, err
	}

	long, err := measureIdlePeriod(longIdleDuration)
	if err != nil {
		return poolStats{}, err
	}

	return poolStats{
		databaseStats:   long.subtract(short.databaseStats),
		databaseCPUTime: long.databaseCPUTime - short.databaseCPUTime,
		workerCPUTimes:  long.workerCPUTimes,
		wallTime:        long.wallTime - short.wallTime,
	}, nil
}

// measureWorkload measures from the workers' start to their exit.
func (p *workerPool) measureWorkload(ctx context.Context, workload func() error) (poolStats, error) {
	statsBefore, err := p.readDatabaseStats(ctx)
	if err != nil {
		return poolStats{}, err
	}

	stats, err := p.runWorkload(ctx, workload)
	if err != nil {
		return poolStats{}, err
	}

	statsAfter, err := p.readDatabaseStats(ctx)
	if err != nil {
		return poolStats{}, err
	}

	stats.databaseStats = statsAfter.subtract(statsBefore)

	return stats, nil
}

// runWorkload runs the workers until workload returns. It returns the CPU and wall times, without databaseStats.
func (p *workerPool) runWorkload(ctx context.Context, workload func() error) (poolStats, error) {
	start := time.Now()

	var workers []*server
	for index := range p.workerCount {
		worker, err := p.startWorker(ctx, index)
		if err != nil {
			return poolStats{}, err
		}
		defer worker.stop()

		workers = append(workers, worker)
	}

	if err := workload(); err != nil {
		return poolStats{}, err
	}

	stats := poolStats{wallTime: time.Since(start)}
	for _, worker := range workers {
		stats.workerCPUTimes = append(stats.workerCPUTimes, worker.readCPUTime().Round(100*time.Millisecond))
	}

	databaseCPUTime, err := p.postgres.readCPUTime(ctx)
	if err != nil {
		return poolStats{}, err
	}

	stats.databaseCPUTime = databaseCPUTime

	return stats, nil
}

// startWorker starts a worker with its own data directory, as on a separate machine.
func (p *workerPool) startWorker(ctx context.Context, index int) (*server, error) {
	machine := *p.deployment
	machine.dataDirectory = filepath.Join(p.dataDirectory, strconv.Itoa(index))

	return startServer(ctx, "/readyz", func(hostPort string) *exec.Cmd {
		command := machine.newCommand(ctx, "work", "--metrics-listen", hostPort)
		p.shops.configureNetwork(command)

		return command
	})
}

// crawlShops adds all shops, and waits until the workers have crawled them and derived their facts and matches.
func (p *workerPool) crawlShops(ctx context.Context) error {
	store, err := storage.Open(ctx, p.getDatabaseOptions())
	if err != nil {
		return err
	}
	defer store.DB.Close()

	return addShopsAndWait(ctx, store, p.shops.origins, shopArrivalInterval, *shopSizeFlag)
}

// hasPendingEnrichment reports whether any product awaits its facts or matches.
func hasPendingEnrichment(ctx context.Context, store *storage.Repositories) (bool, error) {
	factChanges, err := store.Scheduler.GetPendingChanges(ctx, "facts", db.ProductsChanged)
	if err != nil {
		return false, err
	}

	if !factChanges.Products.IsEmpty() {
		return true, nil
	}

	matchChanges, err := store.Scheduler.GetPendingChanges(ctx, "match", db.ProductsChanged, db.FactsChanged)
	if err != nil {
		return false, err
	}

	return !matchChanges.Products.IsEmpty(), nil
}
