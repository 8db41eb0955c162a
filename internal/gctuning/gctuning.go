// Package gctuning sets how far the heap of the process grows between two garbage collections.
package gctuning

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// Between two garbage collections the heap grows by minHeapGrowthBytes, or by minGCPercent of the live heap if that is more.
// The default of 100% collects a small heap too often and doubles a large one. docs/benchmarks.md has the measurement.
const (
	minHeapGrowthBytes = 24 << 20
	minGCPercent       = 40
	// minBulkHeapGrowthBytes replaces minHeapGrowthBytes during bulk work, which allocates up to 80 KB for each product.
	minBulkHeapGrowthBytes = 100 << 20

	// runtimeMinHeapBytes is the smallest heap that the runtime applies the percentage to.
	runtimeMinHeapBytes = 4 << 20
	gcTuningInterval    = 50 * time.Millisecond
)

// bulkWorkCount is the number of running calls of RunBulkWork.
var bulkWorkCount atomic.Int32

// RunBulkWork calls work, during which the process uses more memory and less CPU time.
func RunBulkWork(work func() error) error {
	bulkWorkCount.Add(1)
	defer bulkWorkCount.Add(-1)

	return work()
}

// TuneGCPercent adjusts the GC percentage to the live heap until ctx ends. It polls, because a cleanup function runs only
// after the sweep, which on a busy machine is so late that the percentage for a small heap is applied to a large one.
func TuneGCPercent(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticks := time.Tick(gcTuningInterval)
	currentPercent := 0

	for {
		metrics.Read(samples)

		percent := computeGCPercent(samples[0].Value.Uint64())
		if percent != currentPercent {
			debug.SetGCPercent(percent)
			currentPercent = percent
		}

		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func computeGCPercent(liveBytes uint64) int {
	growthBytes := uint64(minHeapGrowthBytes)
	if bulkWorkCount.Load() > 0 {
		growthBytes = minBulkHeapGrowthBytes
	}

	return max(minGCPercent, int(100*growthBytes/max(liveBytes, runtimeMinHeapBytes)))
}
