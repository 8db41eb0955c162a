package crawl_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func TestFeedKeyIsInNoReasonOrRequestLog(t *testing.T) {
	const feed = "id,title,link,price\n1,Tea,tea.html,4 EUR\n"

	for name, handler := range map[string]http.HandlerFunc{
		"relative link": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, feed) },
		"status 403":    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"redirect loop": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.RequestURI+"x", http.StatusFound) },
		"truncated body": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, feed)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				f.registerShop("shop.example", shops.Options{FeedURL: "https://network.example/apikey/SECRET/feed?token=SECRET"})
				f.web.AddSite("shop.example", http.NotFoundHandler())

				f.web.AddSite("network.example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if r.URL.Path != "/robots.txt" {
						handler(w, r)
					}
				}))

				crawled, err := f.crawler.Crawl(f.Context(), "shop.example", crawl.Options{})
				f.requireNoError(err)

				requests, err := f.store.Crawler.ListLoggedRequests(f.Context(), crawlerstore.RequestFilter{Shop: "network.example", Limit: 100})
				f.requireNoError(err)

				text := fmt.Sprint(crawled[0].LastCrawl.Reason, requests)

				if crawled[0].LastCrawl.ProductCount > 0 {
					listing, err := f.store.Catalog.GetListing(f.Context(), "shop.example", "1")
					f.requireNoError(err)

					text += listing.URL
				}

				if strings.Contains(text, "SECRET") || !strings.Contains(text, "network.example"+model.RedactedPath) {
					f.Errorf("got %s, expected only redacted URLs", text)
				}
			})
		})
	}
}

func TestCrawlEqualsRecordedAwinFeed(t *testing.T) {
	body := shareddata.ReadFile(t, shareddata.Glob(t, "platforms/awin/*.csv.gz")[0])

	rows, err := csv.NewReader(bytes.NewReader(body)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}

	var offers []recordedOffer

	for _, row := range rows[1:] {
		getCell := func(column string) string { return row[slices.Index(rows[0], column)] }
		link, _ := url.Parse(getCell("merchant_deep_link"))
		price, _ := strconv.ParseFloat(getCell("search_price"), 64)

		body = bytes.ReplaceAll(body, []byte(link.Host), []byte("shop.example"))
		offers = append(offers, recordedOffer{
			strings.Trim(link.Path, "/"), getCell("merchant_product_id"), getCell("product_name"), link.Path, price, getCell("in_stock") == "1",
		})
	}

	withLoopbackFixture(t, func(f *fixture) {
		f.registerShop("shop.example", shops.Options{FeedURL: "https://network.example/feed"})
		f.web.AddSite("shop.example", http.NotFoundHandler())
		f.web.AddSite("network.example", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }))

		crawled, err := f.crawler.Crawl(f.Context(), "shop.example", crawl.Options{})
		f.requireNoError(err)

		if got := crawled[0].LastCrawl; got.Outcome != model.CrawlComplete || got.Reason != "" {
			f.Fatalf("got crawl %+v, expected a complete one without a reason", got)
		}

		f.assertRecordedOffers(crawled[0], offers, "EUR")

		for i, row := range rows[1:] {
			listing, err := f.store.Catalog.GetListing(f.Context(), "shop.example", offers[i].productID)
			f.requireNoError(err)

			expected := model.ParseAmount(row[slices.Index(rows[0], "delivery_cost")])
			if got := listing.Offers[0].ShippingCost; got != expected {
				f.Errorf("product %s: got shipping %s, expected %s", listing.ID, got, expected)
			}
		}
	})
}
