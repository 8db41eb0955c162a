package search

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// seedSegments saves four shops, each small enough that the merge policy keeps the earlier segments.
func (f *fixture) seedSegments() {
	random := rand.New(rand.NewPCG(1, 1))

	for shopIndex, currency := range []string{"EUR", "EUR", "USD", "EUR"} {
		products := make([]model.Product, 256>>shopIndex)
		for i := range products {
			title := fmt.Sprint(pickRandom(random, "green tea ", "tea, green ", "stoneware mug "), i)
			price := pickRandom(random, "4", "5", "19")
			stock := pickRandom(random, "in", "out")
			size := pickRandom(random, "250g", "750ml")

			products[i] = newTestProduct(title, strings.Join([]string{price, currency, stock, size}, " "))
			products[i].Brand = fmt.Sprint("Brand ", random.IntN(30))
			products[i].Categories = []string{pickRandom(random, "Gifts", "Sale")}
		}

		numbers := f.RecordCrawl(fmt.Sprint(shopIndex, ".test"), products...)
		f.deriveFacts(numbers, nil)
		f.assignGroups(numbers, func(number uint32) int64 { return int64(number%50) + 1 })
		f.RequireNoError(f.index.Sync(f.Context()))
	}
}

func TestParallelSearchEqualsSequentialSearch(t *testing.T) {
	const cpuCount = 3

	previousCPUCount := runtime.GOMAXPROCS(cpuCount)
	defer runtime.GOMAXPROCS(previousCPUCount)

	f := newFixture(t)
	f.seedSegments()

	parallelIndex := f.OpenIndex()
	parallelSearcher := NewSearcher(parallelIndex, f.Store.DB, new(config.Config))
	parallelSearcher.minWorkPerWorker = 1

	for _, query := range []Query{
		{},
		{Text: "tea", Offset: 30},
		{Text: `"green tea"`, Explain: true},
		{Text: "stonwear"},
		{Text: "tea", Collapse: true},
		{Sort: SortByPrice, Currency: "EUR", Collapse: true},
		{Text: "green mug"},
		{Sort: SortByUnitPrice, Currency: "EUR"},
		{Brands: []string{"Brand 7"}, InStock: true},
		{MaxPrice: parseAmount("5")},
		{MaxPrice: parseAmount("5"), Currency: "EUR"},
	} {
		query.Facets = true
		f.reopenIndex()

		sequentialResult, sequentialErr := f.searcher.Search(t.Context(), query)
		expected := fmt.Sprint(f.marshalJSON(sequentialResult), sequentialErr)

		parallelResult, parallelErr := parallelSearcher.Search(t.Context(), query)
		got := fmt.Sprint(f.marshalJSON(parallelResult), parallelErr)

		if got != expected || sequentialResult.Total == 0 && parallelErr == nil {
			t.Errorf("%s: got\n%s\nexpected a non-empty result equal to\n%s", formatQuery(query), got, expected)
		}
	}

	f.RequireNoError(parallelIndex.Read(t.Context(), func(snapshot *index.Snapshot) error {
		if len(snapshot.Readers) < cpuCount {
			t.Errorf("got %d segments, expected at least one for each of %d workers", len(snapshot.Readers), cpuCount)
		}

		return nil
	}))
}

// runOnTwoGoroutines calls task in runParallel on both the calling goroutine and another one.
func runOnTwoGoroutines(task func()) {
	var started sync.WaitGroup
	started.Add(2)

	runParallel(nil, 2, 2, func(int) {
		started.Done()
		started.Wait()
		task()
	})
}

func TestWorkerCorruptionPanicPropagatesToCaller(t *testing.T) {
	err := segment.RecoverCorruption(nil, func() {
		runOnTwoGoroutines(func() { panic(segment.ErrCorrupt) })
	})
	if !errors.Is(err, segment.ErrCorrupt) {
		t.Errorf("got error %v, expected ErrCorrupt", err)
	}
}

func panicWithString() {
	panic("injected panic")
}

func TestWorkerPanicOfAnyTypePropagatesWithStack(t *testing.T) {
	err := apperr.RunWithRecover(func() error {
		return segment.RecoverCorruption(nil, func() { runOnTwoGoroutines(panicWithString) })
	})
	if err == nil || !strings.Contains(err.Error(), "injected panic") || !strings.Contains(err.Error(), "panicWithString") {
		t.Errorf("got error %v, expected the panic with the worker's stack", err)
	}
}
