package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	productsFlag   = flag.Int("products", 1_000_000, "search: number of products")
	warmUpFlag     = flag.Int("warm-up", 20_000, "search: maximum number of warm-up queries per engine")
	warmUpTimeFlag = flag.Duration("warm-up-time", 2*time.Minute, "search: maximum `duration` of the warm-up per engine")
	loadOnlyFlag   = flag.Bool("load-only", false, "search: only load the peers' indexes into the cache")
)

const concurrentClientCount = 16

// engineStats are the measurements of one engine.
type engineStats struct {
	name             string
	results          []searchResult // by query index
	warmUpCount      int
	meanCPUTime      time.Duration
	queriesPerSecond float64 // with concurrentClientCount clients
	startupTime      time.Duration
	residentMemory   int64
	anonymousMemory  int64 // resident memory without mapped files
}

func (h *harness) runSearch(ctx context.Context) error {
	judgments, err := readJudgments()
	if err != nil {
		return err
	}

	shopCount := max(1, *productsFlag / *shopSizeFlag)

	source, err := newRealisticCatalog(shopCount, *shopSizeFlag)
	if err != nil {
		return err
	}

	if *loadOnlyFlag {
		return runEngines(ctx, h.listPeerStarters(), source, func(*engine) error { return nil })
	}

	warmUpQueries := judgments.tuningQueries
	queries := judgments.heldOutQueries

	if len(queries) == 0 {
		warmUpQueries = source.generateQueries(0)
		queries = source.generateQueries(shopCount - 1)
	}

	var allStats []engineStats
	var probes []probeResults // parallel to allStats

	err = h.forEachEngine(ctx, source, func(e *engine) error {
		stats, err := e.measureQueries(ctx, warmUpQueries, queries)
		if err != nil {
			return err
		}

		results, err := e.runProbes(ctx)
		allStats = append(allStats, stats)
		probes = append(probes, results)

		return err
	})
	if err != nil {
		return err
	}

	printSearchTable(allStats, shopCount**shopSizeFlag, len(queries))

	if len(allStats) == 1 {
		return nil
	}

	printSearchGoals(allStats[0], allStats[1:])

	for i, results := range probes {
		if !results.agreesWith(probes[0]) {
			probeErr := fmt.Errorf("probe results of %s differ: got %v, expected those of Shopwren, %v", allStats[i].name, results, probes[0])
			err = errors.Join(err, probeErr)
		}
	}

	if err == nil {
		fmt.Printf("  All returned the same totals and facet counts for %d probe queries, within %d products.\n", len(probeQueries), maxProbeDifference)
	}

	return err
}

// measureQueries warms the engine up, sends each of queries once from one client, and then again from many.
func (e *engine) measureQueries(ctx context.Context, warmUpQueries, queries []string) (engineStats, error) {
	stats := engineStats{name: e.name, startupTime: e.startupTime}

	for start := time.Now(); stats.warmUpCount < *warmUpFlag && time.Since(start) < *warmUpTimeFlag; stats.warmUpCount++ {
		text := warmUpQueries[stats.warmUpCount%len(warmUpQueries)]
		if _, err := e.search(ctx, newFilteredQuery(text, stats.warmUpCount)); err != nil {
			return engineStats{}, err
		}
	}

	cpuTimeBefore := e.readCPUTime()

	for i, text := range queries {
		result, err := e.search(ctx, newFilteredQuery(text, i))
		if err != nil {
			return engineStats{}, err
		}

		stats.results = append(stats.results, result)
	}

	stats.meanCPUTime = (e.readCPUTime() - cpuTimeBefore) / time.Duration(len(queries))

	throughput, err := e.measureThroughput(ctx, queries)
	if err != nil {
		return engineStats{}, err
	}

	stats.queriesPerSecond = throughput
	stats.residentMemory = e.readMemory("VmRSS")
	stats.anonymousMemory = e.readMemory("RssAnon")

	return stats, nil
}

// measureThroughput returns the median queries per second of -runs passes over queries.
func (e *engine) measureThroughput(ctx context.Context, queries []string) (float64, error) {
	var durations []time.Duration

	for range *runsFlag {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(concurrentClientCount)

		start := time.Now()

		for i, text := range queries {
			group.Go(func() error {
				_, err := e.search(ctx, newFilteredQuery(text, i))
				return err
			})
		}

		if err := group.Wait(); err != nil {
			return 0, err
		}

		durations = append(durations, time.Since(start))
	}

	return float64(len(queries)) / computeQuantile(durations, p50).Seconds(), nil
}

// computeLatency returns a quantile in milliseconds.
func (s engineStats) computeLatency(quantile float64) float64 {
	var latencies []time.Duration
	for _, result := range s.results {
		latencies = append(latencies, result.latency)
	}

	return toMilliseconds(computeQuantile(latencies, quantile))
}

// formatWorkload shows whether the engines found similar amounts, without which their times would not be comparable.
func (s engineStats) formatWorkload() string {
	var totals []int
	var partialCount, emptyCount int

	for _, result := range s.results {
		totals = append(totals, result.total)

		if result.total == 0 {
			emptyCount++
		} else if result.isPartial {
			partialCount++
		}
	}

	return fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d",
		s.name, computeQuantile(totals, p50), computeQuantile(totals, p99), partialCount, emptyCount, s.warmUpCount)
}

func printSearchTable(allStats []engineStats, productCount, queryCount int) {
	workloadRows := []string{"\tgroups found: p50\tp99\tpartial results\tempty results\twarm-up queries"}
	rows := []string{fmt.Sprintf(
		"\tp50 ms\tp99 ms\tmean CPU ms\tqueries per second, %d clients\tresident MB\twithout mapped files\tstartup s", concurrentClientCount)}

	for _, stats := range allStats {
		workloadRows = append(workloadRows, stats.formatWorkload())
		rows = append(rows, fmt.Sprintf("%s\t%.2f\t%.2f\t%.2f\t%.0f\t%.0f\t%.0f\t%.1f",
			stats.name, stats.computeLatency(p50), stats.computeLatency(p99),
			toMilliseconds(stats.meanCPUTime), stats.queriesPerSecond,
			toMegabytes(stats.residentMemory), toMegabytes(stats.anonymousMemory),
			stats.startupTime.Seconds()))
	}

	printTable(fmt.Sprintf("search: %d products, %d queries, collapsed and with all facets.", productCount, queryCount), rows...)
	printTable("search: what the queries found.", workloadRows...)
}

// printSearchGoals compares each figure with the peer that is best in it, and memory with the peer of the lowest median.
func printSearchGoals(shopwren engineStats, peers []engineStats) {
	const minSpeedup, maxMemoryShare = 3, 0.25

	findBestPeer := func(computeCost func(engineStats) float64) engineStats {
		return slices.MinFunc(peers, func(a, b engineStats) int { return cmp.Compare(computeCost(a), computeCost(b)) })
	}

	fastest := findBestPeer(func(s engineStats) float64 { return s.computeLatency(p50) })
	bestTail := findBestPeer(func(s engineStats) float64 { return s.computeLatency(p99) })
	bestThroughput := findBestPeer(func(s engineStats) float64 { return -s.queriesPerSecond })

	printMinGoal("p50, speedup over "+fastest.name, fastest.computeLatency(p50)/shopwren.computeLatency(p50), minSpeedup)
	printMinGoal("p99, speedup over "+bestTail.name, bestTail.computeLatency(p99)/shopwren.computeLatency(p99), minSpeedup)
	printMinGoal("queries per second, relative to "+bestThroughput.name, shopwren.queriesPerSecond/bestThroughput.queriesPerSecond, minSpeedup)
	printMaxGoal("resident memory, relative to "+fastest.name, float64(shopwren.residentMemory)/float64(fastest.residentMemory), maxMemoryShare)
}
