//go:build long && linux

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/hostile"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const memoryLimitBytes = 512 << 20

var (
	homeEndpoint     = endpoint{path: "/", platform: storefront.NewPlain}
	sitemapEndpoint  = endpoint{path: "/sitemap.xml", platform: storefront.NewPlain}
	productsEndpoint = endpoint{path: "/products.json", platform: newShopifyHandler}
	imageEndpoint    = endpoint{path: "/poster.png", platform: newShopifyHandler}
	robotsEndpoint   = endpoint{path: "/robots.txt", platform: newShopifyHandler}
)

// limitMemory makes later processes crash if they allocate more than memoryLimitBytes.
// It also reduces the stack size, because with cgo each thread's entire stack counts toward the limit.
func (f *fixture) limitMemory() {
	script := fmt.Sprintf(`ulimit -d %d && ulimit -s 512 && exec "$0" "$@"`, memoryLimitBytes>>10)
	f.wrapper = []string{"sh", "-c", script}
}

// measurePeakMemory polls p until it exits, and returns its peak resident size in bytes.
func measurePeakMemory(p *process) int {
	var peakKiB int

	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))

		_, value, isRunning := strings.Cut(string(status), "VmHWM:")
		if !isRunning {
			return peakKiB << 10
		}

		_, _ = fmt.Sscan(value, &peakKiB)

		time.Sleep(50 * time.Millisecond)
	}
}

// These responses are within all size limits, but need many times their size when parsed.
func TestConcurrentExpensiveResponsesShareOneMemoryBudget(t *testing.T) {
	t.Parallel()

	const siteCount = 12

	tests := map[string]struct {
		target  endpoint
		handler http.Handler
		command string
	}{
		"crawl tags":     {homeEndpoint, hostile.ManyNodesHTML(250_000), "crawl"},
		"crawl unclosed": {homeEndpoint, hostile.UnclosedHTML(480), "crawl"},
		"crawl variants": {productsEndpoint, hostile.ManyVariantsJSON(60, 9999), "crawl"},
		"crawl nulls":    {productsEndpoint, hostile.NullVariantsJSON(800_000), "crawl"},
		"assess tags":    {homeEndpoint, hostile.ManyNodesHTML(250_000), "assess"},
		"check unclosed": {homeEndpoint, hostile.UnclosedHTML(480), "check"},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)

			var siteURLs []string
			for i := range siteCount {
				site := f.addHostileSite(fmt.Sprint("site", i), test.target, test.handler)
				siteURLs = append(siteURLs, site.URL())
			}

			runOnSites[any](f, siteURLs, test.command)
		})
	}
}

// addBudgetFillingSites adds enough sites to saturate every memory budget, and returns their URLs.
func (f *fixture) addBudgetFillingSites() []string {
	var largeImage bytes.Buffer
	if err := png.Encode(&largeImage, image.NewNRGBA(image.Rect(0, 0, 5000, 5000))); err != nil {
		f.Fatal(err)
	}

	newPaddedProductList := func(paddingBytes int) http.Handler {
		return fakeweb.Content("application/json", `{"products":[]}`+strings.Repeat(" ", paddingBytes))
	}

	longComment := "# " + strings.Repeat("x", 5000) + "\n"

	groups := map[string]struct {
		siteCount int
		target    endpoint
		handler   http.Handler
	}{
		"tags":     {4, homeEndpoint, hostile.ManyNodesHTML(290_000)},
		"trees":    {12, homeEndpoint, hostile.ManyNodesHTML(30_000)},
		"huge":     {4, productsEndpoint, newPaddedProductList(63 << 20)},
		"large":    {12, productsEndpoint, newPaddedProductList(7 << 20)},
		"variants": {8, productsEndpoint, hostile.ManyVariantsJSON(6, 9999)},
		"pixels":   {4, imageEndpoint, fakeweb.Content("image/png", largeImage.String())},
		"sitemap":  {12, sitemapEndpoint, hostile.LargeSitemap(60_000)},
		"robots":   {60, robotsEndpoint, fakeweb.Text("User-agent: *\n" + strings.Repeat(longComment, 100))},
	}

	var siteURLs []string

	for name, group := range groups {
		for i := range group.siteCount {
			site := f.addHostileSite(fmt.Sprint(name, i), group.target, group.handler)
			site.Override("/shop/0*", fakeweb.Status(http.StatusBadGateway))
			site.Override("/products/crowded-*", http.NotFoundHandler())
			siteURLs = append(siteURLs, site.URL())
		}
	}

	return siteURLs
}

// This test measures resident memory, as a container does. ulimit would also count the address space of freed buffers.
func TestPeakMemoryWithAllBudgetsSaturated(t *testing.T) {
	t.Parallel()

	const (
		goodShopCount    = 20
		productsPerShop  = 3
		maxResidentBytes = 512_000_000
	)

	f := newFixture(t)
	f.setChildEnv("GOMEMLIMIT", fmt.Sprint(memoryLimitBytes*7/10))

	siteURLs := f.addBudgetFillingSites()

	for i := range goodShopCount {
		site := f.addShopifySite(fmt.Sprintf("good%d.test", i), productsPerShop)
		siteURLs = append(siteURLs, site.URL())
	}

	crawl := f.startOnSites(siteURLs, "crawl", "--details")
	peakBytes := measurePeakMemory(crawl)
	results := collectResults[crawlResult](f, crawl, len(siteURLs))

	t.Logf("peak memory: %d MiB", peakBytes>>20)

	if peakBytes == 0 || peakBytes > maxResidentBytes {
		t.Errorf("peak memory: got %d bytes, expected 1 to %d\n%s", peakBytes, maxResidentBytes, &crawl.stderr)
	}

	for _, result := range results {
		if strings.HasPrefix(result.Shop, "good") && result.ProductCount != productsPerShop {
			t.Errorf("got %+v, expected %d products", result, productsPerShop)
		}

		if strings.HasPrefix(result.Shop, "robots") && result.Outcome != "complete" {
			t.Errorf("got %+v, expected a complete crawl", result)
		}
	}
}
