package main

import (
	"os/exec"
	"regexp"
	"strconv"
)

// gcTracePattern matches the heap's MiB at the start of a collection, at its end, and those that are live.
var gcTracePattern = regexp.MustCompile(`\d+->(\d+)->(\d+) MB`)

// heapUsage holds the maximums over all collections of a process.
type heapUsage struct{ peakBytes, liveBytes int64 }

// enableGCTrace makes a Go program write a line per collection to standard error.
func enableGCTrace(command *exec.Cmd) {
	command.Env = append(command.Environ(), "GODEBUG=gctrace=1")
}

// addGCTrace raises the maximums to those in the output of a process.
func (u *heapUsage) addGCTrace(output string) {
	for _, match := range gcTracePattern.FindAllStringSubmatch(output, -1) {
		// The pattern admits only numbers.
		peak, _ := strconv.ParseInt(match[1], 10, 64)
		live, _ := strconv.ParseInt(match[2], 10, 64)

		u.peakBytes = max(u.peakBytes, peak<<20)
		u.liveBytes = max(u.liveBytes, live<<20)
	}
}
