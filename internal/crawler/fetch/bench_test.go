package fetch_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

// generateCatalogPage returns 1.5 MB that compress about as well as a real page of products.
func generateCatalogPage() []byte {
	const productFormat = `{"id":%d,"title":"Filter coffee %d","requires_shipping":true,"available":true,"price":"%d.90"},`

	var page []byte
	for i := 0; len(page) < 1_500_000; i++ {
		page = fmt.Appendf(page, productFormat, i*7919, i%500, i%40)
	}

	return page
}

// BenchmarkRequest includes the fake server's work, TLS and both permit transactions.
func BenchmarkRequest(b *testing.B) {
	page := generateCatalogPage()

	for name, handler := range map[string]http.Handler{
		"tiny":        fakeweb.Text("{}"),
		"1.5MB gzip":  newStreamingHandler("gzip", compressGzip(page)),
		"1.5MB plain": newStreamingHandler("", page),
	} {
		b.Run(name, func(b *testing.B) {
			web := startLoopbackWeb(b)
			web.AddSite("a.example", handler).SetRobots("User-agent: *\nDisallow: /admin")

			repositories := storetest.NewSQLite(b).Open(b)
			client := fetchtest.NewClient(b, repositories, web, fetchtest.DisableRateLimits)

			session := client.OpenSession(defaultPolicy.Catalog, "a.example", fetch.SessionOptions{})
			defer session.Close()

			b.ReportAllocs()

			for b.Loop() {
				if _, err := session.Get(b.Context(), mustParseURL("https://a.example/products.json?page=1"), policy.CatalogPage); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
