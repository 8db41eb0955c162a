package cputime

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// threadTimeUnit is the unit of GetThreadTimes.
const threadTimeUnit = 100 * time.Nanosecond

var getThreadTimes = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetThreadTimes")

func readThreadTime() time.Duration {
	var creationTime, exitTime, kernelTime, userTime int64

	// The call fails only for an invalid handle.
	_, _, _ = getThreadTimes.Call(uintptr(windows.CurrentThread()),
		uintptr(unsafe.Pointer(&creationTime)), uintptr(unsafe.Pointer(&exitTime)),
		uintptr(unsafe.Pointer(&kernelTime)), uintptr(unsafe.Pointer(&userTime)))

	return time.Duration(kernelTime+userTime) * threadTimeUnit
}
