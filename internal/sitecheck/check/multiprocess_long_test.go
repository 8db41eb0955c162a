//go:build long

package check_test

import (
	"bufio"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/shopwren/shopwren/internal/app/fetchclient"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/sitecheck/check/checktest"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const childConfigEnvVar = "SHOPWREN_TEST_CHECK_CHILD"

// childConfig points a child process at the parent's database and fake web.
type childConfig struct {
	DataDirectory string
	PostgresURL   string
	ResolverAddr  string
	RootPEM       []byte
	Ports         map[int]int
}

// runChildProcess prints "ready", waits for EOF on stdin, runs concurrent checks, and prints each report's ID.
func runChildProcess(t *testing.T, configJSON string) {
	var settings childConfig
	if err := json.Unmarshal([]byte(configJSON), &settings); err != nil {
		t.Fatal(err)
	}

	var database storetest.Database
	database.Directory = settings.DataDirectory
	database.PostgresURL = settings.PostgresURL
	f := fixture{T: t, store: database.Open(t)}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(settings.RootPEM)

	client, err := fetchclient.New(f.store, fetch.Options{
		Policy:          policy.Default(),
		ContactEmail:    "operator@bot.example",
		AllowedNetworks: []netip.Prefix{netip.MustParsePrefix(fakeweb.AllowedCIDR)},
		ResolverAddress: settings.ResolverAddr,
		MapPort:         func(_ string, port int) int { return settings.Ports[port] },
		RootCAs:         roots,
	})

	f.requireNoError(err)

	f.checker = checktest.NewChecker(t, f.store, client, new(config.Default()))

	fmt.Println("ready")
	_, _ = io.ReadAll(os.Stdin)

	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() {
			report, err := f.checker.RunCheck(t.Context(), "a.test")
			if err == nil {
				fmt.Println("report", report.ID)
			}
		})
	}

	callers.Wait()
}

func TestConcurrentCallersInTwoProcessesShareOneSession(t *testing.T) {
	if configJSON := os.Getenv(childConfigEnvVar); configJSON != "" {
		runChildProcess(t, configJSON)
		return
	}

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, startLoopbackWeb(t), database)
		site := f.addHealthySite("a.test")

		configJSON, err := json.Marshal(childConfig{
			DataDirectory: database.Directory,
			PostgresURL:   database.PostgresURL,
			ResolverAddr:  f.web.DNS.Addr(),
			RootPEM:       f.web.RootPEM(),
			Ports:         map[int]int{80: f.web.MapPort("a.test", 80), 443: f.web.MapPort("a.test", 443)},
		})

		f.requireNoError(err)

		var stdinPipes []io.Closer
		var outputs []io.Reader

		for range 2 {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestConcurrentCallersInTwoProcessesShareOneSession$")
			child.Env = append(os.Environ(), childConfigEnvVar+"="+string(configJSON))
			stdin, err := child.StdinPipe()
			f.requireNoError(err)
			stdout, err := child.StdoutPipe()
			f.requireNoError(err)

			f.requireNoError(child.Start())
			t.Cleanup(func() { _ = child.Wait() })

			output := bufio.NewReader(stdout)
			_, err = output.ReadString('\n')
			f.requireNoError(err)
			stdinPipes = append(stdinPipes, stdin)
			outputs = append(outputs, output)
		}

		for _, stdin := range stdinPipes {
			f.requireNoError(stdin.Close())
		}

		combinedOutput, err := io.ReadAll(io.MultiReader(outputs...))
		f.requireNoError(err)

		report := f.runCheck("a.test")
		if count := strings.Count(string(combinedOutput), "report "+report.ID); count != 20 {
			t.Errorf("%d callers got report %s, expected 20; output:\n%s", count, report.ID, combinedOutput)
		}

		if targets := site.Requests().Targets(); len(targets) != 7 {
			t.Errorf("got requests %v, expected 7", targets)
		}

		if violations := f.web.FindViolations(); len(violations) > 0 {
			t.Errorf("crawl policy violations: %v", violations)
		}
	})
}
