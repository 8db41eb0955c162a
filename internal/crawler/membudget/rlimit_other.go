//go:build !linux && !darwin

package membudget

import "math"

// getDataRlimit reports no limit on systems without RLIMIT_DATA.
func getDataRlimit() uint64 { return math.MaxUint64 }
