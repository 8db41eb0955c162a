//go:build long && unix

package shopper_test

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	watchlistItemCount = 20
	mcpPath            = "/mcp"
)

// listBenchmarkPaths returns a path for each route by name, about one product of one shop, or nil if that has no category.
func listBenchmarkPaths(f *fixture, shopName string, product model.Product) map[string]string {
	stored, err := f.Store.Catalog.GetListing(f.t.Context(), shopName, product.ID)
	requireNoError(f.t, err)

	if len(stored.Facts.Categories) == 0 {
		return nil
	}

	term := url.QueryEscape(strings.Fields(product.Title)[2])
	category := "/" + stored.Facts.Categories[0]
	brand := "/brand/" + listing.BuildSlug(product.Brand)
	productPath := "/product/" + shopName + "/" + product.ID
	productAPIPath := "/api/v1/shops/" + shopName + "/products/" + product.ID
	offerKey := shopName + "/" + product.ID + "/" + product.Variants[0].ID

	canonicalGroupPath := f.sendGet("/p/slug/" + stored.ProductGroupID).Header().Get("Location")
	offerQuery := "product=" + product.ID + "&variant=" + product.Variants[0].ID

	return map[string]string{
		"about":             "/about",
		"alert-form":        "/alerts?shop=" + shopName + "&" + offerQuery,
		"alert-feed":        "/alerts/feed?kind=drop&q=" + term,
		"shop-link":         "/go/" + shopName + "?" + offerQuery,
		"watchlist":         "/watchlist",
		"api-shop":          "/api/v1/shops/" + shopName,
		"api-elsewhere":     productAPIPath + "/elsewhere",
		"mcp-search":        mcpPath + "?q=" + term,
		"guide":             "/guides/protein",
		"home":              "/",
		"deals":             "/deals",
		"everything":        "/search?sort=total_price",
		"search":            "/search?q=" + term,
		"search-broad":      "/search?q=whey&flavor=vanilla&sort=unit_price&shipping=true",
		"suggest":           "/suggest?q=" + term[:2],
		"ranking":           "/category" + category,
		"ranking-shipping":  "/category" + category + "?per=serving&shipping=true",
		"brand":             brand,
		"brand-category":    brand + category,
		"brands":            "/brands",
		"calculator":        "/calculator?amount=30&q=" + term,
		"calculator-item":   "/calculator?amount=30&item=" + offerKey,
		"compare":           "/compare?item=" + offerKey + "&find=" + term,
		"categories":        "/categories",
		"product":           productPath,
		"product-group":     canonicalGroupPath,
		"api-product-group": "/api/v1/product-groups/" + stored.ProductGroupID,
		"sitemap-shop":      "/sitemap-shop.xml?part=1&name=" + shopName,
		"shop":              "/shop/" + shopName,
		"shops":             "/shops",
		"sitemap":           "/sitemap.xml",
		"sitemap-pages":     "/sitemap-pages.xml",
		"sitemap-brands":    "/sitemap-brands.xml",
		"api-search":        "/api/v1/search?collapse=true&q=" + term,
		"api-everything":    "/api/v1/search?collapse=true&sort=total_price",
		"api-product":       productAPIPath,
		"api-history":       productAPIPath + "/history",
		"api-shops":         "/api/v1/shops",
	}
}

// writeBenchmarkGuide returns a directory with one guide that has three rankings.
func writeBenchmarkGuide(b *testing.B) string {
	text := "# Protein\n" + buildRankingBlock("category: whey") + buildRankingBlock("category: creatine") +
		buildRankingBlock("category: whey\nper: g\nshipping: yes\nrows: 10")

	directory := b.TempDir()
	requireNoError(b, os.WriteFile(filepath.Join(directory, "protein.md"), []byte(text), 0o600))

	return directory
}

// newWatchlistClient returns a client whose cookie lists watchlistItemCount of products.
// The client follows no redirect to another host.
func newWatchlistClient(b *testing.B, serverURL string, products []model.Product) *http.Client {
	jar, err := cookiejar.New(nil)
	requireNoError(b, err)

	client := &http.Client{Jar: jar, CheckRedirect: func(request *http.Request, previous []*http.Request) error {
		if request.URL.Host != previous[0].URL.Host {
			return http.ErrUseLastResponse
		}

		return nil
	}}

	// Adjacent products would share database pages.
	for chunk := range slices.Chunk(products, len(products)/watchlistItemCount) {
		product := chunk[0]
		offerKey := formatBenchmarkShopName(0) + "/" + product.ID + "/" + product.Variants[0].ID

		response, err := client.PostForm(serverURL+"/watchlist/add", url.Values{"item": {offerKey}})
		requireNoError(b, err)
		response.Body.Close()

		if response.StatusCode != http.StatusOK {
			b.Fatalf("add %s to the watchlist: got status %d, expected 200", offerKey, response.StatusCode)
		}
	}

	return client
}

// newBenchmarkRequest returns a GET request, or for mcpPath a call of search_catalog with the parameter q.
func newBenchmarkRequest(b *testing.B, target string) *http.Request {
	request, err := http.NewRequest(http.MethodGet, target, nil)
	requireNoError(b, err)

	if request.URL.Path != mcpPath {
		return request
	}

	const callFormat = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search_catalog","arguments":{"catalog":{"query":%q}}}}`

	request, err = http.NewRequest(http.MethodPost, target, strings.NewReader(fmt.Sprintf(callFormat, request.FormValue("q"))))
	requireNoError(b, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")

	return request
}

// BenchmarkPages sends sequential page and API requests over loopback, with compression, on a catalog of 100,000 products.
func BenchmarkPages(b *testing.B) {
	f := openLargeCatalog(b)

	pathsByRoute := map[string][]string{}
	products := generateRange(0, 0)

	for shopIndex, product := range products[:benchmarkShopCount] {
		for name, path := range listBenchmarkPaths(f, formatBenchmarkShopName(shopIndex), product) {
			pathsByRoute[name] = append(pathsByRoute[name], path)
		}
	}

	server := httptest.NewServer(f.handler)
	defer server.Close()

	client := newWatchlistClient(b, server.URL, products)

	for _, name := range slices.Sorted(maps.Keys(pathsByRoute)) {
		paths := pathsByRoute[name]
		b.Run(name, func(b *testing.B) {
			var latencies, cpuTimes []time.Duration
			for b.Loop() {
				request := newBenchmarkRequest(b, server.URL+paths[rand.IntN(len(paths))])
				startedAt := time.Now()
				startCPUTime := measureCPUTime(b)
				response, err := client.Do(request)
				requireNoError(b, err)
				_, _ = io.Copy(io.Discard, response.Body)
				response.Body.Close()

				if response.StatusCode >= http.StatusBadRequest {
					b.Fatalf("%s: got status %d, expected less than 400", response.Request.URL, response.StatusCode)
				}

				latencies = append(latencies, time.Since(startedAt))
				cpuTimes = append(cpuTimes, measureCPUTime(b)-startCPUTime)
			}

			for unit, times := range map[string][]time.Duration{"ms": latencies, "cpu-ms": cpuTimes} {
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-"+unit)
				b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-"+unit)
			}
		})
	}
}

// measureCPUTime returns the CPU time of this process: the server, the client and the garbage collector.
func measureCPUTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	requireNoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))

	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
