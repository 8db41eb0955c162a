// Package membudget bounds the memory that a process uses for data received from sites, so that the total fits
// into 512 MB.
package membudget

import (
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sync/semaphore"
)

// The budget sizes, in acquisition order. To avoid deadlock, never wait for a budget while holding a later one.
const (
	// SpoolBytes is for bodies in transfer. The excess is written to a file.
	SpoolBytes = 32 << 20
	// BodyBytes is for complete bodies of regular size.
	BodyBytes = 48 << 20
	// TreeBytes is for parsed pages of regular size.
	TreeBytes = 24 << 20
	// LargeBytes is for rare, large allocations, so that regular ones never queue behind them.
	LargeBytes = 128 << 20
)

// Large is the process-wide budget for large bodies and trees, image decoding, and finishing large crawls.
var Large = semaphore.NewWeighted(LargeBytes)

const (
	// The rest of the memory is for SQLite, threads and the mapped search index.
	goMemoryRatio       = 0.7
	fallbackMemoryBytes = 512 << 20
	// RLIMIT_DATA also counts mappings that are not resident, such as thread stacks.
	unusedMappingBytes = 112 << 20
)

// ApplyMemoryLimit sets the runtime's soft memory limit once, and returns it in bytes. GOMEMLIMIT takes precedence.
var ApplyMemoryLimit = sync.OnceValue(func() int64 {
	_, _ = memlimit.Set(memlimit.WithRatio(goMemoryRatio), memlimit.WithProvider(detectMemoryBytes)) // detectMemoryBytes never fails
	return debug.SetMemoryLimit(-1)
})

// detectMemoryBytes returns the memory of the cgroup or else the machine, capped by RLIMIT_DATA.
func detectMemoryBytes() (uint64, error) {
	totalBytes, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		totalBytes = fallbackMemoryBytes
	}

	rlimitBytes := getDataRlimit()
	usableBytes := rlimitBytes - min(rlimitBytes/4, unusedMappingBytes)

	return min(totalBytes, usableBytes), nil
}
