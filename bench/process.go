package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	memorySampleInterval = 10 * time.Millisecond
	maxErrorOutputBytes  = 2000
)

// resourceUsage is what a process or a request consumed.
type resourceUsage struct {
	cpuTime    time.Duration // user plus system time
	wallTime   time.Duration
	peakMemory int64 // resident bytes
}

// measureCommand runs command to completion. Its error includes the end of the command's output.
func measureCommand(command *exec.Cmd) (resourceUsage, error) {
	var output bytes.Buffer
	command.Stderr = &output

	if command.Stdout == nil {
		command.Stdout = &output
	}

	start := time.Now()

	if err := command.Start(); err != nil {
		return resourceUsage{}, err
	}

	exited := make(chan error, 1)
	go func() { exited <- command.Wait() }()

	// The peak is sampled because a child inherits its parent's ru_maxrss, so wait(2) never reports less than ours.
	var usage resourceUsage
	ticks := time.Tick(memorySampleInterval)

	for {
		select {
		case <-ticks:
			usage.peakMemory = max(usage.peakMemory, readProcessMemory(command.Process.Pid, "VmHWM"))
		case err := <-exited:
			if err != nil {
				return usage, newCommandError(command, err, output.Bytes())
			}

			usage.cpuTime = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			usage.wallTime = time.Since(start)

			return usage, nil
		}
	}
}

// runCommand is measureCommand for commands whose resource usage is not reported.
func runCommand(command *exec.Cmd) error {
	_, err := measureCommand(command)
	return err
}

// forEachOutputRow runs command and calls visit for each JSON line of its standard output.
func forEachOutputRow[Row any](command *exec.Cmd, visit func(Row)) error {
	reader, writer := io.Pipe()
	defer reader.Close()

	command.Stdout = writer

	go func() {
		err := runCommand(command)
		writer.CloseWithError(err)
	}()

	return forEachJSONLine(reader, visit)
}

func newCommandError(command *exec.Cmd, cause error, output []byte) error {
	tail := output[max(0, len(output)-maxErrorOutputBytes):]
	return fmt.Errorf("%s: %w\n%s", filepath.Base(command.Path), cause, tail)
}

// readProcessMemory returns a field of /proc/PID/status, such as VmRSS, in bytes. It returns 0 after the process exits.
func readProcessMemory(pid int, field string) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, value, _ := strings.Cut(string(status), field+":")

	var kibibytes int64
	_, _ = fmt.Sscan(value, &kibibytes)

	return kibibytes << 10
}

// readProcessCPUTime returns the CPU time that a running process has used.
func readProcessCPUTime(pid int) time.Duration {
	clockID := int32(^pid<<3 | 2) // as returned by clock_getcpuclockid(3)

	var cpuTime unix.Timespec
	_ = unix.ClockGettime(clockID, &cpuTime)

	return time.Duration(cpuTime.Nano())
}
