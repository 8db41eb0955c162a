//go:build unix

package cputime

import (
	"time"

	"golang.org/x/sys/unix"
)

func readThreadTime() time.Duration {
	var spec unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &spec) // fails only for an unknown clock

	return time.Duration(spec.Nano())
}
