// Command bench measures the built binary and compares it with peer programs. It requires Linux.
//
//	go run -C bench . [flags] [benchmark…]
//
// Each benchmark has a file with its flags and its run method, and an entry in benchmarks.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
)

type benchmark struct {
	name        string
	description string
	run         func(*harness, context.Context) error
}

var benchmarks = []benchmark{
	{"crawl", "first and unchanged crawls, against Scrapy and Colly", (*harness).runCrawl},
	{"growth", "CPU time by the number of shops that sell one range, and of variants", (*harness).runGrowth},
	{"conditional", "a crawl that is answered with 304, against an unchanged one", (*harness).runConditional},
	{"history", "disk usage per price change and product page latency, after a year", (*harness).runHistory},
	{"disk", "disk usage per product, with its index", (*harness).runDisk},
	{"markets", "disk usage of a second and a third market", (*harness).runMarkets},
	{"search", "latency over HTTP and memory, against Meilisearch and OpenSearch", (*harness).runSearch},
	{"relevance", "nDCG@10 on judged queries, against Meilisearch, OpenSearch and FTS5", (*harness).runRelevance},
	{"accuracy", "quantities, categories and matches on ten real catalogs", (*harness).runAccuracy},
	{"traps", "facts of products that are easy to misread", (*harness).runTraps},
	{"features", "every command, page and tool, at two input sizes", (*harness).runFeatures},
	{"operator", "the operator's pages, with 10,000 shops and 100,000 entries in the review queue", (*harness).runOperator},
	{"workers", "PostgreSQL load with one worker and with three", (*harness).runWorkers},
	{"scale", "memory, search latency while crawling and restart time, with 10,000 shops", (*harness).runScale},
}

var (
	cacheFlag   = flag.String("cache", getDefaultCacheDirectory(), "`directory` for the peers and for loaded databases")
	binaryFlag  = flag.String("binary", "", "measure this `file` instead of a fresh build")
	profileFlag = flag.String("profile", "", "write Shopwren's CPU profiles to this `directory`")
)

// getDefaultCacheDirectory avoids root's home directory, because OpenSearch must run as another user.
func getDefaultCacheDirectory() string {
	directory, err := os.UserCacheDir()
	if err != nil || os.Getuid() == 0 {
		directory = "/var/cache"
	}

	return filepath.Join(directory, "shopwren-bench")
}

func main() {
	flag.Usage = printUsage

	if err := run(); err != nil {
		logf("bench: %v", err)
		os.Exit(1)
	}
}

func run() error {
	selected, err := parseArguments()
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	h, err := newHarness(*cacheFlag)
	if err != nil {
		return err
	}

	err = h.runBenchmarks(ctx, selected)
	cleanupErr := os.RemoveAll(h.tempDirectory)

	return errors.Join(err, cleanupErr)
}

func printUsage() {
	logf("Usage: go run -C bench . [flags] [benchmark…]\n\nBenchmarks, all by default:")

	for _, entry := range benchmarks {
		logf("  %-12s %s", entry.name, entry.description)
	}

	logf("\nFlags:")
	flag.PrintDefaults()
}

// parseArguments returns the selected benchmarks. Flags may precede and follow their names.
func parseArguments() ([]benchmark, error) {
	flag.Parse()

	if flag.NArg() == 0 {
		return benchmarks, nil
	}

	var selected []benchmark
	for flag.NArg() > 0 {
		name := flag.Arg(0)

		index := slices.IndexFunc(benchmarks, func(entry benchmark) bool { return entry.name == name })
		if index < 0 {
			return nil, fmt.Errorf("unknown benchmark %q; see -help", name)
		}

		selected = append(selected, benchmarks[index])

		if err := flag.CommandLine.Parse(flag.Args()[1:]); err != nil {
			return nil, err
		}
	}

	return selected, nil
}

func (h *harness) runBenchmarks(ctx context.Context, selected []benchmark) error {
	h.binaryPath = *binaryFlag
	if h.binaryPath == "" {
		path, err := h.buildProgram(ctx, "..", "shopwren")
		if err != nil {
			return err
		}

		h.binaryPath = path
	}

	for _, entry := range selected {
		if err := entry.run(h, ctx); err != nil {
			return fmt.Errorf("%s: %w", entry.name, err)
		}
	}

	return nil
}
