//go:build long

package e2e

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// errorPrefix starts the message with which a command fails.
const errorPrefix = "shopwren: "

var loopbackURLPattern = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// process is a running or finished command with its captured output.
type process struct {
	*exec.Cmd
	stdout syncBuffer
	stderr syncBuffer
}

// getCombinedOutput returns standard output followed by standard error.
func (p *process) getCombinedOutput() string {
	return p.stdout.String() + p.stderr.String()
}

// syncBuffer is a buffer that is safe for concurrent reads and writes.
type syncBuffer struct {
	mutex   sync.Mutex
	builder strings.Builder
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return b.builder.Write(data)
}

func (b *syncBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return b.builder.String()
}

// start starts the fixture's executable. It is killed when the test ends.
func (f *fixture) start(args ...string) *process {
	argv := slices.Concat(f.wrapper, []string{f.executable}, args)

	p := &process{Cmd: exec.CommandContext(f.Context(), argv[0], argv[1:]...)}
	p.Env = f.env
	p.Dir = f.directory
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	p.SysProcAttr = f.sysProcAttr

	if err := p.Start(); err != nil {
		f.Fatal(err)
	}

	return p
}

// waitForExit requires the exit status expectedStatus and returns standard output.
func (f *fixture) waitForExit(p *process, expectedStatus int) string {
	f.Helper()

	err := p.Wait()
	if p.ProcessState.ExitCode() != expectedStatus {
		commandLine := strings.Join(p.Args[1:], " ")
		f.Fatalf("%s: got %v, expected exit status %d\n%s", commandLine, err, expectedStatus, p.getCombinedOutput())
	}

	return p.stdout.String()
}

func (f *fixture) sendSIGTERM(p *process) {
	f.Helper()

	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		f.Fatal(err)
	}
}

// stop sends SIGTERM and requires exit status 0.
func (f *fixture) stop(p *process) {
	f.Helper()

	f.sendSIGTERM(p)
	f.waitForExit(p, 0)
}

// run runs a command to completion, requires the exit status expectedStatus, and returns standard output.
func (f *fixture) run(expectedStatus int, args ...string) string {
	f.Helper()

	p := f.start(args...)

	return f.waitForExit(p, expectedStatus)
}

// waitForStderr returns the first match of pattern in the standard error of p. It fails the test if p reports an error.
func (f *fixture) waitForStderr(p *process, pattern *regexp.Regexp) string {
	f.Helper()

	var match string

	f.waitUntil("standard error matches "+pattern.String(), func() bool {
		stderr := p.stderr.String()
		if strings.Contains(stderr, errorPrefix) {
			f.Fatal(stderr)
		}

		match = pattern.FindString(stderr)

		return match != ""
	})

	return match
}

// startServer runs "serve" on a free port.
func (f *fixture) startServer(flags ...string) (server *process, baseURL string) {
	f.Helper()

	args := append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)
	server = f.start(args...)
	baseURL = f.waitForStderr(server, loopbackURLPattern)

	return server, baseURL
}
