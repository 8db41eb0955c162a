//go:build long

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/market"
)

var shellBlockPattern = regexp.MustCompile("(?s)```sh\n(.*?)```")

// startShellBlocks runs all shell blocks of markdown in one shell, with a shops.txt of the shops that the manual uses.
func (f *fixture) startShellBlocks(markdown string) *process {
	if err := market.New(time.Now()).Serve(f.web); err != nil {
		f.Fatal(err)
	}

	coffeeURL := f.web.Site("fernhill-coffee.example").URL()
	teaURL := f.web.Site("thistledown-tea.example").URL()
	f.writeFile("shops.txt", coffeeURL+"\n"+teaURL+"\n")

	script := []string{
		// Replace "go build ." with a link to the binary that is already built.
		`go() { [ "$*" = "build ." ] && ln -s "$(command -v shopwren)" .; }`,
		// The shell must survive SIGTERM to return the server's exit status.
		"trap : TERM",
	}

	for _, match := range shellBlockPattern.FindAllStringSubmatch(markdown, -1) {
		script = append(script, match[1])
	}

	f.setChildEnv("PATH", filepath.Dir(binaryPath)+":"+os.Getenv("PATH"))
	f.setChildEnv("SHOPWREN_LISTEN", "127.0.0.1:0")
	f.setChildEnv("SHOPWREN_PUBLIC_URL", "")
	f.executable = "sh"
	f.sysProcAttr = &syscall.SysProcAttr{Setpgid: true}

	return f.start("-ec", strings.Join(script, "\n"))
}

func TestReadmeCommandsServeASite(t *testing.T) {
	t.Parallel()

	f := newFixture(t)

	// The demo, which precedes this section, has its own test.
	_, section, _ := strings.Cut(f.readFile("../README.md"), "## Your own shops")
	shell := f.startShellBlocks(section)

	signalProcessGroup := func(signal syscall.Signal) {
		_ = syscall.Kill(-shell.Process.Pid, signal) // fails if all processes have exited
	}
	defer signalProcessGroup(syscall.SIGKILL)

	baseURL := f.waitForStderr(shell, loopbackURLPattern)

	f.assertContains(f.fetchPage(baseURL+"/search?q=espresso"), "Millrace Espresso")
	f.assertContains(f.readFile(f.resolvePath("offers.csv")), "Millrace Espresso", "Jasmine Pearls")

	signalProcessGroup(syscall.SIGTERM)

	output := f.waitForExit(shell, 0)
	f.assertContains(output, "fernhill-coffee.example: complete", "Millrace Espresso")
}

func TestFirstCrawlMatchesItsDocumentation(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	markdown := f.readFile("../docs/first-crawl.md")
	shell := f.startShellBlocks(markdown)
	output := f.waitForExit(shell, 0)

	documentedResults := regexp.MustCompile(`(?m)^\S+: complete, .*`).FindAllString(markdown, 2)
	f.assertContains(output, documentedResults[0], documentedResults[1], "GBP, in stock, seen", "Added 0 rows")

	f.executable = binaryPath
	_, exportsSection, _ := strings.Cut(markdown, "## Exports")

	for _, dataset := range []string{"offers", "history"} {
		rows := decodeJSONLines[map[string]any](t, f.run(0, "export", dataset))
		for field := range rows[0] {
			f.assertContains(exportsSection, "`"+field+"`")
		}
	}
}
