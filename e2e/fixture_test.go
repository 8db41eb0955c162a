//go:build long

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const (
	waitTimeout  = 3 * time.Minute
	pollInterval = 200 * time.Millisecond
)

// binaryPath is the binary that TestMain builds.
var binaryPath string

func TestMain(m *testing.M) {
	if err := buildAndRunTests(m); err != nil {
		fmt.Fprintln(os.Stderr, "build the binary:", err)
		os.Exit(1)
	}
}

func buildAndRunTests(m *testing.M) error {
	directory, err := os.MkdirTemp("", "shopwren-e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)

	binaryPath = filepath.Join(directory, "shopwren")

	build := exec.Command("go", "build", "-o", binaryPath, "..")
	build.Stderr = os.Stderr

	if err := build.Run(); err != nil {
		return err
	}

	m.Run() // sets the exit status that applies when TestMain returns

	return nil
}

// fixture is a working directory and a fake web, which is the only network that the binary can reach.
type fixture struct {
	*testing.T
	web       *fakeweb.Web
	directory string

	// Settings for the processes that start creates.
	env         []string
	executable  string
	wrapper     []string // a command that runs executable
	sysProcAttr *syscall.SysProcAttr
}

// newFixture also registers a cleanup that fails the test if any request violated the crawl policy.
func newFixture(t *testing.T) *fixture {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}

	f := &fixture{T: t, web: web, directory: t.TempDir(), executable: binaryPath}
	t.Cleanup(func() {
		web.Close()
		f.assertNoPolicyViolations()
	})

	rootCAPath := f.writeFile("root.pem", string(web.RootPEM()))

	f.setChildEnv("PATH", os.Getenv("PATH"))
	f.setChildEnv("SSL_CERT_FILE", rootCAPath)
	f.setChildEnv("SHOPWREN_DATA", f.resolvePath("data"))
	f.setChildEnv("SHOPWREN_RESOLVER", web.DNS.Addr())
	f.setChildEnv("SHOPWREN_ALLOW_NET", fakeweb.AllowedCIDR)
	f.setChildEnv("SHOPWREN_PUBLIC_URL", "https://bot.example")

	return f
}

// setChildEnv sets an environment variable for the processes that are started afterwards.
func (f *fixture) setChildEnv(name, value string) {
	f.env = append(f.env, name+"="+value)
}

// setConfig writes the configuration file of the processes that are started afterwards.
func (f *fixture) setConfig(toml string) {
	path := f.writeFile("shopwren.toml", toml)
	f.setChildEnv("SHOPWREN_CONFIG", path)
}

// resolvePath returns the path of name in the working directory.
func (f *fixture) resolvePath(name string) string {
	return filepath.Join(f.directory, name)
}

// writeFile creates a file in the working directory and returns its path.
func (f *fixture) writeFile(name, content string) string {
	f.Helper()

	path := f.resolvePath(name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		f.Fatal(err)
	}

	return path
}

func (f *fixture) readFile(path string) string {
	f.Helper()

	content, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}

	return string(content)
}

func (f *fixture) waitUntil(description string, condition func() bool) {
	f.Helper()

	deadline := time.Now().Add(waitTimeout)
	for !condition() {
		if time.Now().After(deadline) {
			f.Fatalf("timed out after %s waiting until %s", waitTimeout, description)
		}

		time.Sleep(pollInterval)
	}
}

func (f *fixture) assertNoPolicyViolations() {
	f.Helper()

	for _, violation := range f.web.FindViolations() {
		f.Error(violation)
	}
}

func (f *fixture) assertContains(text string, substrings ...string) {
	f.Helper()

	for _, expected := range substrings {
		if !strings.Contains(text, expected) {
			f.Errorf("expected %q in:\n%.3000s", expected, text)
		}
	}
}

// newShopifyShop returns a shop with numbered products, and its handler.
func newShopifyShop(productCount int) (*storefront.Shop, http.Handler) {
	shop := storefront.New(storefront.Info{}, storefront.NewNumberedProducts(productCount)...)
	return shop, storefront.NewShopify(shop)
}

// addShopifySite serves a shop with numbered products at host.
func (f *fixture) addShopifySite(host string, productCount int) *fakeweb.Site {
	_, handler := newShopifyShop(productCount)
	return f.web.AddSite(host, handler)
}

func decodeJSON[Value any](t testing.TB, data []byte) Value {
	t.Helper()

	var value Value
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("decode %.1000q: %v", data, err)
	}

	return value
}

func decodeJSONLines[Row any](t testing.TB, text string) []Row {
	t.Helper()

	var rows []Row
	for line := range strings.Lines(text) {
		rows = append(rows, decodeJSON[Row](t, []byte(line)))
	}

	return rows
}

// offerRow is a row of "export offers", as a user's script would decode it.
type offerRow struct {
	Shop           string
	ProductID      string `json:"product_id"`
	VariantID      string `json:"variant_id"`
	Title          string
	Variant        string
	Price          string
	CompareAtPrice string `json:"was"`
	Currency       string
	Stock          string
	Backorder      bool
	Listed         bool
}

// crawlResult is a row of "crawl --json" or "shops --json".
type crawlResult struct {
	Shop         string
	Outcome      string
	Reason       string
	ProductCount int `json:"products"`
}

func (f *fixture) exportOffers(flags ...string) []offerRow {
	f.Helper()

	output := f.run(0, append(flags, "export", "offers")...)

	return decodeJSONLines[offerRow](f, output)
}

// claimDomain returns the token of the domain's first member.
func (f *fixture) claimDomain(domain string) string {
	f.Helper()

	output := f.run(0, "owner", "claim", domain, "--json")
	rows := decodeJSONLines[struct{ Token string }](f, output)

	return rows[0].Token
}

func (f *fixture) assertOfferCount(expectedCount int, flags ...string) {
	f.Helper()

	offers := f.exportOffers(flags...)
	if len(offers) != expectedCount {
		f.Errorf("export offers %v: got %d offers, expected %d", flags, len(offers), expectedCount)
	}
}
