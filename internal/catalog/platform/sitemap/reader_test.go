package sitemap

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
)

// crawlFixture simulates consecutive crawls of one shop. A body that starts with "/" is a redirect.
type crawlFixture struct {
	now           time.Time
	records       map[string]PageRecord
	activeIDs     []string
	requestedURLs []string

	freshCrawlCount int
}

// runCrawl fetches up to maxPageCount of the bodies, and returns the products by path.
func (f *crawlFixture) runCrawl(bodiesByPath map[string]string, maxPageCount int) map[string]platform.Item {
	var listing Listing
	for _, path := range slices.Sorted(maps.Keys(bodiesByPath)) {
		listing.Pages = append(listing.Pages, Page{URL: testOrigin + path})
	}

	f.now = f.now.Add(6 * time.Hour)
	if f.records == nil {
		f.records = map[string]PageRecord{}
	}

	records := slices.Collect(maps.Values(f.records))
	reader := NewReader(listing, records)
	items := map[string]platform.Item{}
	f.requestedURLs = SelectURLs(listing, records, f.now, Budget{MaxPageCount: maxPageCount, FreshCrawlCount: f.freshCrawlCount})

	for _, pageURL := range f.requestedURLs {
		path := strings.TrimPrefix(pageURL, testOrigin)
		result, _ := reader.ReadPage(pageURL, buildResponse(bodiesByPath, path), f.now)
		f.records[pageURL] = result.Record

		if result.Record.Outcome == OutcomeProduct {
			items[path] = result.Item
		}
	}

	f.activeIDs = reader.ListActiveProductIDs()

	return items
}

func buildResponse(bodiesByPath map[string]string, path string) *platform.Response {
	if strings.HasPrefix(bodiesByPath[path], "/") {
		path = bodiesByPath[path]
	}

	body := bodiesByPath[path]
	status := http.StatusOK

	switch body {
	case "":
		status = http.StatusNotFound
	case "down":
		status = http.StatusServiceUnavailable
	}

	finalURL, _ := url.Parse(testOrigin + path)

	return &platform.Response{URL: finalURL, Status: status, Body: []byte(body)}
}

func buildProductHTML(title, sku string) string {
	return fmt.Sprintf(`<h1>%s</h1><p class="price">9,90 €</p><p>SKU: %s</p><button>Add to cart</button>`, title, sku)
}

func TestProductIDsAreStableAcrossCrawls(t *testing.T) {
	type pages = map[string]string

	const (
		french     = `<html lang="fr">`
		english    = `<html lang="en">`
		postID     = `<body class="single-product postid-12">`
		canonicalA = `<link rel="canonical" href="/a">`
		canonicalB = `<link rel="canonical" href="/b">`
		alternateA = `<link rel="alternate" hreflang="en" href="/a">`
	)

	kettle := buildProductHTML("Kettle", "")
	kettleWithSKU := buildProductHTML("Kettle", "K")
	mug := buildProductHTML("Mug", "")

	for name, testCase := range map[string]struct {
		firstCrawl, secondCrawl pages
		expected                string // path=ID for each product of the second crawl
	}{
		"platform ID":         {pages{"/a": postID + kettleWithSKU}, pages{"/b": postID + buildProductHTML("Boiler", "B")}, "/b=12"},
		"moved and renamed":   {pages{"/a": kettleWithSKU}, pages{"/b": buildProductHTML("Boiler", "K")}, "/b=sku:K"},
		"moved without an ID": {pages{"/a": kettle}, pages{"/b": kettle}, "/b=path:/a"},
		"redirected":          {pages{"/a": kettle}, pages{"/a": "/b", "/b": kettle}, "/a=path:/a"},
		"renamed at same URL": {pages{"/a": kettle}, pages{"/a": buildProductHTML("Boiler", "")}, "/a=path:/a"},
		"gains a SKU":         {pages{"/a": kettle}, pages{"/a": kettleWithSKU}, "/a=path:/a"},
		"URL reused":          {pages{"/a": kettleWithSKU}, pages{"/a": buildProductHTML("Mug", "M")}, "/a=sku:M"},
		"successor":           {pages{"/a": kettle, "/b": mug}, pages{"/a": "/b", "/b": mug}, "/b=path:/b"},
		"same title":          {nil, pages{"/a": kettle, "/b": kettle}, "/a=path:/a /b=path:/b"},
		"same SKU on all": {
			pages{"/a": buildProductHTML("Kettle", "X1"), "/b": buildProductHTML("Mug", "X1")},
			pages{"/b": buildProductHTML("Mug", "X1"), "/c": buildProductHTML("Tray", "X1")},
			"/b=path:/b /c=path:/c",
		},
		"same canonical on all": {nil, pages{"/a": canonicalB + kettle, "/b": canonicalB + mug}, "/a=path:/b /b=path:/b#2"},
		"second URL":            {nil, pages{"/a": kettle, "/sale/a": canonicalA + kettle}, "/a=path:/a"},
		"translated by SKU": {
			nil, pages{"/a": english + kettleWithSKU, "/fr/a": french + buildProductHTML("Bouilloire", "K")}, "/a=sku:K",
		},
		"translated by link": {
			nil, pages{"/a": english + kettle, "/fr/a": french + alternateA + buildProductHTML("Bouilloire", "")}, "/a=path:/a",
		},
		"all link to one translation": {nil, pages{"/a": english + kettle, "/b": english + alternateA + mug}, "/a=path:/a /b=path:/b"},
		"duplicate becomes primary":   {pages{"/a": kettleWithSKU, "/b": kettleWithSKU}, pages{"/b": kettleWithSKU}, "/b=sku:K"},
	} {
		var fixture crawlFixture
		fixture.runCrawl(testCase.firstCrawl, 10)

		var got []string
		for path, item := range fixture.runCrawl(testCase.secondCrawl, 10) {
			got = append(got, path+"="+item.ID)
		}

		slices.Sort(got)

		if strings.Join(got, " ") != testCase.expected || len(fixture.activeIDs) != len(got) {
			t.Errorf("%s: got %q with active IDs %q, expected %s", name, got, fixture.activeIDs, testCase.expected)
		}
	}
}

func TestPageWithDuplicateTitleIsDeferredOneCrawl(t *testing.T) {
	kettle := buildProductHTML("Kettle", "")

	for oldPageBody, expected := range map[string][]string{"/b": {"path:/a"}, kettle: {"path:/a", "path:/b"}} {
		var fixture crawlFixture
		fixture.runCrawl(map[string]string{"/a": kettle}, 10)

		for range 2 {
			fixture.runCrawl(map[string]string{"/a": oldPageBody, "/b": kettle}, 10)
		}

		if !slices.Equal(fixture.activeIDs, expected) {
			t.Errorf("got active IDs %q, expected %q", fixture.activeIDs, expected)
		}
	}
}

func TestOnlyRemovedProductsAreDelisted(t *testing.T) {
	var fixture crawlFixture
	fixture.runCrawl(map[string]string{
		"/a": buildProductHTML("A", "A"),
		"/b": buildProductHTML("B", "B"),
		"/c": buildProductHTML("C", "C"),
		"/d": buildProductHTML("D", "D"),
	}, 10)

	fixture.runCrawl(map[string]string{"/a": "", "/b": "down", "/c": "<title>Just a moment...</title>"}, 10)

	if expected := []string{"sku:B", "sku:C"}; !slices.Equal(fixture.activeIDs, expected) {
		t.Errorf("got active IDs %q, expected %q", fixture.activeIDs, expected)
	}

	records := slices.Collect(maps.Values(fixture.records))
	got := NewReader(Listing{IncompleteErr: errors.New("truncated")}, records).ListActiveProductIDs()

	if expected := []string{"sku:B", "sku:C", "sku:D"}; !slices.Equal(got, expected) {
		t.Errorf("incomplete listing: got active IDs %q, expected %q", got, expected)
	}
}

func TestFingerprintDependsOnlyOnExtractedData(t *testing.T) {
	var fixture crawlFixture

	computeFingerprint := func(body string) uint64 {
		items := fixture.runCrawl(map[string]string{"/a": body}, 1)
		return items["/a"].Fingerprint
	}

	kettle := buildProductHTML("Kettle", "K")
	original := computeFingerprint(kettle)

	if computeFingerprint(kettle+`<input name="token" value="1">`) != original {
		t.Error("the fingerprint changed with a form token")
	}

	if computeFingerprint(strings.Replace(kettle, "9,90", "8,90", 1)) == original {
		t.Error("the fingerprint did not change with the price")
	}
}

// Fingerprints are stored, so a different value makes the next crawl treat every product as changed.
func TestFingerprintIsStable(t *testing.T) {
	const expected uint64 = 0x41249139abd234c0

	var fixture crawlFixture

	items := fixture.runCrawl(map[string]string{"/a": buildProductHTML("Kettle", "K")}, 1)

	if got := items["/a"].Fingerprint; got != expected {
		t.Errorf("got fingerprint %#x, expected %#x", got, expected)
	}
}

func TestLargeShopIsCoveredAcrossCrawls(t *testing.T) {
	const pagesPerCrawl = 40

	bodies := map[string]string{}

	for i := range 100 {
		body := "<h1>News</h1>"
		if i%5 != 0 {
			body = buildProductHTML(fmt.Sprint("Tray ", i), "")
		}

		bodies[fmt.Sprint("/", i)] = body
	}

	var fixture crawlFixture
	for range 3 {
		fixture.runCrawl(bodies, pagesPerCrawl)
	}

	if len(fixture.activeIDs) != 80 {
		t.Fatalf("after three crawls: got %d products, expected 80", len(fixture.activeIDs))
	}

	recrawled := fixture.runCrawl(bodies, pagesPerCrawl)
	maps.Copy(recrawled, fixture.runCrawl(bodies, pagesPerCrawl))

	if len(recrawled) != 80 {
		t.Errorf("in two more crawls: got %d products, expected 80", len(recrawled))
	}

	fixture.now = fixture.now.Add(otherPageRecrawlInterval)

	items := fixture.runCrawl(bodies, pagesPerCrawl)
	if len(items) != 20 || len(fixture.requestedURLs) != 40 {
		t.Errorf("a month later: got %d products from %d pages, expected 20 from 40", len(items), len(fixture.requestedURLs))
	}
}

func TestSelectURLsPrioritizesModifiedProducts(t *testing.T) {
	now := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	listing := Listing{Pages: []Page{{URL: "stale"}, {URL: "changed", ModifiedAt: now.Add(-time.Hour)}}}

	records := []PageRecord{
		{URL: "stale", ReadAt: now.Add(-2 * day), Outcome: OutcomeProduct, ProductID: "1"},
		{URL: "changed", ReadAt: now.Add(-day), Outcome: OutcomeProduct, ProductID: "2"},
	}

	got := SelectURLs(listing, records, now, Budget{MaxPageCount: 1})
	if !slices.Equal(got, []string{"changed"}) {
		t.Errorf("got %q, expected only the changed page", got)
	}
}
