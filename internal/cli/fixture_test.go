package cli_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/cli"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

// fixture runs commands in the test process, with a temporary data directory.
// Its resolver is a closed loopback port, so no host name resolves unless startFakeWeb was called.
type fixture struct {
	t            *testing.T
	env          map[string]string
	stdin        string
	dependencies app.Dependencies
}

func newFixture(t *testing.T) *fixture {
	env := map[string]string{"SHOPWREN_DATA": t.TempDir(), "SHOPWREN_RESOLVER": "127.0.0.1:1"}

	return &fixture{t: t, env: env}
}

// openStore creates a database that later commands use, and opens it for the test.
func (f *fixture) openStore() *storage.Repositories {
	database := storetest.NewSQLite(f.t)
	f.env["SHOPWREN_DATA"] = database.Directory

	return database.Open(f.t)
}

// startFakeWeb starts an empty fake web that later commands fetch from, without rate limits.
func (f *fixture) startFakeWeb() *fakeweb.Web {
	f.t.Helper()

	web, err := fakeweb.Start()
	requireNoError(f.t, err)
	f.t.Cleanup(func() { web.Close() })

	f.dependencies.ConfigureClient = func(options *fetch.Options) {
		*options = fetchtest.NewOptions(web)
		fetchtest.DisableRateLimits(options)
	}

	return web
}

func (f *fixture) newProcess(stdout, stderr io.Writer) cli.Process {
	return cli.Process{
		Stdin:        strings.NewReader(f.stdin),
		Stdout:       stdout,
		Stderr:       stderr,
		Getenv:       func(name string) string { return f.env[name] },
		Dependencies: f.dependencies,
	}
}

// assertCommand runs commandLine, checks its exit status, and checks that its output contains each expected text.
// It returns standard output and standard error combined.
func (f *fixture) assertCommand(commandLine string, expectedStatus int, expectedTexts ...string) string {
	f.t.Helper()

	var output strings.Builder

	status := cli.Run(f.t.Context(), strings.Fields(commandLine), f.newProcess(&output, &output))
	if status != expectedStatus {
		f.t.Errorf("%s: got status %d, expected %d\n%s", commandLine, status, expectedStatus, &output)
	}

	for _, expected := range expectedTexts {
		if !strings.Contains(output.String(), expected) {
			f.t.Errorf("%s: expected %q in the output\n%s", commandLine, expected, &output)
		}
	}

	return output.String()
}

// backgroundCommand is a long-running command. It blocks unless its log is read.
type backgroundCommand struct {
	log    io.Reader // standard error; it ends when the command exits
	stop   context.CancelFunc
	status chan int
}

// startCommand runs commandLine until it is stopped or the test ends.
func (f *fixture) startCommand(commandLine string) *backgroundCommand {
	logReader, logWriter := io.Pipe()
	ctx, stop := context.WithCancel(f.t.Context())
	command := &backgroundCommand{log: logReader, stop: stop, status: make(chan int, 1)}
	process := f.newProcess(io.Discard, logWriter)

	go func() {
		defer logWriter.Close()

		command.status <- cli.Run(ctx, strings.Fields(commandLine), process)
	}()

	f.t.Cleanup(func() {
		stop()
		command.discardLog()
	})

	return command
}

// discardLog returns when the command has exited.
func (c *backgroundCommand) discardLog() {
	_, _ = io.Copy(io.Discard, c.log)
}

// writeTempFile creates a file in a temporary directory and returns its path.
func writeTempFile(t *testing.T, name, content string) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), name)
	requireNoError(t, os.WriteFile(path, []byte(content), 0o600))

	return path
}

func requireNoError(t *testing.T, err error) {
	t.Helper()

	if err != nil {
		t.Fatal(err)
	}
}
