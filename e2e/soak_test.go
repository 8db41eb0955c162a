//go:build long

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// gauge is a metric that must stop growing after a warm-up.
type gauge struct {
	name      string
	maxGrowth float64
	samples   []float64
}

// addSample parses the gauge's value from a response of /metrics.
func (g *gauge) addSample(t *testing.T, metrics string) {
	_, rest, _ := strings.Cut(metrics, "\n"+g.name+" ")
	text, _, _ := strings.Cut(rest, "\n")

	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatalf("parse metric %s: %v", g.name, err)
	}

	g.samples = append(g.samples, value)
}

// assertStable compares the last quarter of the samples with the second. Caches and pools fill during the first.
func (g *gauge) assertStable(t *testing.T) {
	var medians [4]float64
	for i := range medians {
		start := i * len(g.samples) / len(medians)
		end := (i + 1) * len(g.samples) / len(medians)
		sorted := slices.Sorted(slices.Values(g.samples[start:end]))
		medians[i] = sorted[len(sorted)/2]
	}

	t.Logf("%s, median of each quarter: %.0f", g.name, medians)

	growth := medians[3] - medians[1]
	if growth > g.maxGrowth {
		t.Errorf("%s grew by %.0f, expected at most %.0f", g.name, growth, g.maxGrowth)
	}
}

// addGeneratedShops serves and adds shops that alternate between Shopify and WooCommerce.
func (f *fixture) addGeneratedShops(shopCount, productsPerShop int) []*storefront.Shop {
	var shops []*storefront.Shop

	args := []string{"add"}

	for i := range shopCount {
		host := fmt.Sprintf("shop%d.test", i)
		shop := storefront.New(storefront.Info{Name: host}, bulk.GenerateProducts(uint64(i), productsPerShop)...)

		var handler http.Handler = storefront.NewShopify(shop)
		if i%2 == 1 {
			handler = storefront.NewWooCommerce(shop)
		}

		shops = append(shops, shop)
		args = append(args, f.web.AddSite(host, handler).URL())
	}

	f.run(0, args...)

	return shops
}

func pickRandom[Item any](items []Item) Item {
	return items[rand.IntN(len(items))]
}

// getSoakDuration skips the test unless SHOPWREN_TEST_SOAK is set.
func getSoakDuration(t *testing.T) time.Duration {
	const minDuration = 4 * time.Minute

	value := os.Getenv("SHOPWREN_TEST_SOAK")
	if value == "" {
		t.Skip("set SHOPWREN_TEST_SOAK to a duration, such as 20m, and -timeout to a longer one")
	}

	duration, err := time.ParseDuration(value)
	if err != nil || duration < minDuration {
		t.Fatalf("SHOPWREN_TEST_SOAK: got %q, expected a duration of at least %s", value, minDuration)
	}

	return duration
}

func TestSoak(t *testing.T) {
	duration := getSoakDuration(t)

	f := newFixture(t)
	shops := f.addGeneratedShops(20, 300)
	configPath := f.writeFile("soak.toml", "rate_limit = 0\nmetrics_listen = '127.0.0.1:0'\n[[collection]]\nname = 'default'\ninterval = '1m'\n")
	server, baseURL := f.startServer("--config", configPath)
	metricsURL := f.waitForStderr(server, regexp.MustCompile(`http://\S+/metrics`))

	gauges := []*gauge{
		{name: "process_resident_memory_bytes", maxGrowth: 16 << 20},
		{name: "go_memstats_heap_alloc_bytes", maxGrowth: 8 << 20},
		{name: "go_goroutines", maxGrowth: 15},
		{name: "process_open_fds", maxGrowth: 10},
	}

	var changeCount, requestCount int

	deadline := time.Now().Add(duration)
	for time.Now().Before(deadline) {
		shop := pickRandom(shops)
		product := pickRandom(shop.Products())
		shop.SetPrice(pickRandom(product.Variants).ID, 500+rand.Int64N(5000), 0)
		changeCount++

		query := url.QueryEscape(pickRandom(strings.Fields(product.Title)))
		for _, path := range []string{"/", "/search?q=" + query, "/suggest?q=" + query, "/api/v1/search?limit=20&q=" + query} {
			f.fetchPage(baseURL + path)
			requestCount++
		}

		metrics := f.fetchPage(metricsURL)
		for _, g := range gauges {
			g.addSample(t, metrics)
		}

		time.Sleep(500 * time.Millisecond)
	}

	f.stop(server)

	for _, g := range gauges {
		g.assertStable(t)
	}

	errorLines := regexp.MustCompile(`.*level=(WARN|ERROR).*`).FindAllString(server.stderr.String(), 10)
	if errorLines != nil {
		t.Errorf("the server logged warnings or errors:\n%s", strings.Join(errorLines, "\n"))
	}

	for _, result := range decodeJSONLines[crawlResult](t, f.run(0, "shops", "--json")) {
		if result.Outcome != "complete" {
			t.Errorf("got %+v, expected a complete crawl", result)
		}
	}

	historyRowCount := strings.Count(f.run(0, "export", "history"), "\n")

	recordedCount := historyRowCount - len(f.exportOffers())
	if recordedCount < changeCount/4 {
		t.Errorf("recorded %d of %d price changes, expected at least a quarter", recordedCount, changeCount)
	}

	cpuTime := server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	t.Logf("served %d requests, sent %d and recorded %d price changes in %s of CPU time",
		requestCount, len(f.web.Requests()), recordedCount, cpuTime.Round(time.Second))
}
