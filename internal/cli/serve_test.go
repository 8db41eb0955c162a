package cli_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// logEntry is one line of the JSON log.
type logEntry struct {
	Message string `json:"msg"`
	Level   string `json:"level"`
	URL     string `json:"url"`
}

func TestServeCrawlsShopAddedByAnotherProcess(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.env["SHOPWREN_LISTEN"] = "127.0.0.1:0"

	shop := storefront.New(storefront.Info{}, storefront.NewNumberedProducts(3)...)
	f.startFakeWeb().AddSite("a.test", storefront.NewShopify(shop))

	server := f.startCommand("serve --json --contact operator@bot.example")

	scanner := bufio.NewScanner(server.log)
	for scanner.Scan() {
		var entry logEntry
		err := json.Unmarshal(scanner.Bytes(), &entry)

		switch {
		case err != nil || entry.Level == "ERROR":
			t.Errorf("unexpected log line: %s", scanner.Bytes())
			server.stop()
		case entry.Message == "serving":
			statusCode, _ := fetchURL(t, entry.URL+"/readyz")
			if statusCode != http.StatusOK {
				t.Errorf("GET /readyz: got status %d, expected 200", statusCode)
			}

			f.assertCommand("add a.test", 0, "added")
		case entry.Message == "catalog crawl finished":
			server.stop()
		}
	}

	status := <-server.status
	if status != 0 {
		t.Errorf("got status %d after stopping, expected 0", status)
	}

	f.assertCommand("shops --json", 0, `"outcome":"complete"`, `"state":"ok"`, `"next_read":"2`)
}

func TestServeReflectsWritesFromOtherProcesses(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	store := f.openStore()
	seedPriceHistory(t, store)

	searchURL := f.startServerWithoutCrawling() + "/api/v1/search?"
	waitUntilBodyContains(t, searchURL+"q=guji", `"total":1,`)

	storetest.SeedCrawl(t, store, "other.test", time.Now().Truncate(time.Second), storetest.NewProduct("1", "Sencha 100 g", "8"))
	waitUntilBodyContains(t, searchURL+"q=sencha&unit=g", `"unit_price":"80.00"`)

	f.assertCommand("remove other.test", 0, "other.test")
	waitUntilBodyContains(t, searchURL, `"facets":{"shop":[{"value":"shop.test","count":1}]`)
}

// startServerWithoutCrawling runs the serve command until the test ends, and returns its base URL.
func (f *fixture) startServerWithoutCrawling() string {
	f.t.Helper()

	server := f.startCommand("serve --json --no-crawl --rate-limit 0 --listen 127.0.0.1:0")

	firstLine, err := bufio.NewReader(server.log).ReadBytes('\n')
	requireNoError(f.t, err)

	go server.discardLog()

	var entry logEntry
	if err := json.Unmarshal(firstLine, &entry); err != nil || entry.URL == "" {
		f.t.Fatalf("got first log line %s, expected one with the server's URL", firstLine)
	}

	return entry.URL
}

func waitUntilBodyContains(t *testing.T, url, expected string) {
	t.Helper()

	const timeout = time.Minute

	startedAt := time.Now()
	for time.Since(startedAt) < timeout {
		_, body := fetchURL(t, url)
		if strings.Contains(body, expected) {
			t.Logf("%s returned %s after %s", url, expected, time.Since(startedAt).Round(time.Millisecond))
			return
		}

		time.Sleep(20 * time.Millisecond)
	}

	t.Fatalf("%s did not return %s within %s", url, expected, timeout)
}

func fetchURL(t *testing.T, url string) (statusCode int, body string) {
	t.Helper()

	response, err := http.Get(url)
	requireNoError(t, err)
	defer response.Body.Close()

	content, err := io.ReadAll(response.Body)
	requireNoError(t, err)

	return response.StatusCode, string(content)
}
