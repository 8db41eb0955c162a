//go:build linux || darwin

package membudget

import (
	"math"
	"syscall"
)

// getDataRlimit returns the soft RLIMIT_DATA (ulimit -d) in bytes.
func getDataRlimit() uint64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit); err != nil {
		return math.MaxUint64
	}

	return limit.Cur
}
