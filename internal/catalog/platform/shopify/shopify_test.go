package shopify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

const testOrigin = "https://shop.example/"

// fakeShop serves a Shopify shop. A body that is a number is also sent as the status code.
type fakeShop struct {
	pages      []string
	cookies    []string // the currency of each page
	meta, home string
}

func (s fakeShop) handleRequest(w http.ResponseWriter, r *http.Request) {
	body := "404"

	switch r.URL.Path {
	case "/":
		body = cmp.Or(s.home, body)
	case "/meta.json":
		body = cmp.Or(s.meta, body)
	case "/products.json":
		pageNumber, _ := strconv.Atoi(r.URL.Query().Get("page"))

		body = buildFeedJSON()
		if pageNumber <= len(s.pages) {
			body = s.pages[pageNumber-1]
		}

		if pageNumber <= len(s.cookies) {
			http.SetCookie(w, &http.Cookie{Name: "cart_currency", Value: s.cookies[pageNumber-1]})
		}
	}

	if status, err := strconv.Atoi(body); err == nil {
		w.WriteHeader(status)
	}

	_, _ = io.WriteString(w, body)
}

// newEuroShop returns a shop with one page of products in EUR.
func newEuroShop(page string) fakeShop {
	return fakeShop{pages: []string{page}, cookies: []string{"EUR"}}
}

func buildFeedJSON(products ...string) string {
	return `{"products":[` + strings.Join(products, ",") + `]}`
}

func buildProductJSON(id int) string {
	return fmt.Sprintf(`{"id":%d,"title":"Tea","handle":"tea","variants":[{"id":7,"title":"Default Title","price":"4.50"}]}`, id)
}

// runCrawl crawls source at testOrigin.
func runCrawl(recorder *platformtest.Recorder, source platform.Source) (platform.Summary, error) {
	source.Root = platformtest.MustParseURL(testOrigin)
	return recorder.Crawl(context.Background(), Adapter{}, source)
}

func (s fakeShop) crawlInto(recorder *platformtest.Recorder) (platform.Summary, error) {
	return runCrawl(recorder, platform.Source{Fetcher: &platformtest.FakeFetcher{Handler: s.handleRequest}})
}

// recordedProduct contains the fields of a recorded feed that are compared with the adapter's output.
type recordedProduct struct {
	ID       json.Number
	Body     string `json:"body_html"`
	Variants []struct {
		ID, Price      json.Number
		CompareAtPrice json.Number `json:"compare_at_price"`
		Available      bool
	}
}

func assertMatchesRecordedProduct(t *testing.T, fileName string, got platform.Item, expected recordedProduct) {
	t.Helper()

	if got.Description != expected.Body || len(got.Variants) != len(expected.Variants) {
		t.Fatalf("%s: product %s has a different description or variant count", fileName, expected.ID)
	}

	for i, variant := range expected.Variants {
		price, _ := variant.Price.Float64()

		compareAtPrice, _ := variant.CompareAtPrice.Float64()
		if compareAtPrice <= price {
			variant.CompareAtPrice = "unknown"
		}

		stock := "out"
		if variant.Available {
			stock = "in"
		}

		expectedState := fmt.Sprintf("%s %s EUR %s", variant.Price, variant.CompareAtPrice, stock)
		gotState := platformtest.FormatPriceState(got.Variants[i].PriceState)

		if got.Variants[i].ID != variant.ID.String() || gotState != expectedState {
			t.Errorf("%s: variant %s: got %s, expected %s", fileName, variant.ID, gotState, expectedState)
		}
	}
}

func TestRecordedFeedsMatchSourceData(t *testing.T) {
	updatedAtPattern := regexp.MustCompile(`("updated_at": ?")20`)

	for _, fileName := range shareddata.Glob(t, "shopify/*.json.gz") {
		body := shareddata.ReadFile(t, fileName)

		var feed struct{ Products []recordedProduct }
		if err := json.Unmarshal(body, &feed); err != nil {
			t.Fatal(err)
		}

		var recorder platformtest.Recorder

		_, err := newEuroShop(string(body)).crawlInto(&recorder)
		if err != nil || len(recorder.Items) != len(feed.Products) {
			t.Fatalf("%s: got %d products and error %v, expected %d", fileName, len(recorder.Items), err, len(feed.Products))
		}

		for _, expected := range feed.Products {
			assertMatchesRecordedProduct(t, fileName, recorder.Items[expected.ID.String()], expected)
		}

		laterBody := updatedAtPattern.ReplaceAllString(string(body), "${1}21")

		_, err = newEuroShop(laterBody).crawlInto(&recorder)
		if err != nil || recorder.ChangedCount != len(feed.Products) {
			t.Errorf("%s with a new updated_at: got %d changed products and error %v, expected none",
				fileName, recorder.ChangedCount-len(feed.Products), err)
		}
	}
}

const fullProductJSON = `{"id":9007199254740993,"title":" Earl\u001b  Grey &amp; ","handle":"thé","body_html":"<p>a\u0000b</p>","vendor":"Leaf",
	"product_type":"Tea","tags":"black, , black,citrus","options":[{"name":"Size"}],
	"images":[{"src":"//cdn.example/a.jpg"},{"src":"javascript:alert(1)"}],"variants":[
	{"id":2,"title":"100 g","sku":42,"price":"4.50","compare_at_price":"6.00","available":true},
	{"id":1,"title":"1 kg","sku":null,"price":"99999999999.00","compare_at_price":null},
	{"id":2,"title":"again","price":"1.00"}]}`

func TestAllProductFieldsAreMapped(t *testing.T) {
	const homePageHTML = `<html lang="en-gb"><meta name="description" content="Tea &amp; more"><script>Shopify.shop = "x"</script>`

	shop := fakeShop{pages: []string{buildFeedJSON(fullProductJSON)}, meta: `{"name":"Leaf & Co","currency":"GBP","country":"GB"}`}
	fetcher := &platformtest.FakeFetcher{Handler: shop.handleRequest}
	homePage := platformtest.NewHomeResponse(testOrigin, homePageHTML)

	var recorder platformtest.Recorder

	summary, err := runCrawl(&recorder, platform.Source{Fetcher: fetcher, HomePage: homePage})

	expectedInfo := model.ShopInfo{Title: "Leaf & Co", Description: "Tea & more", Language: "en-GB", Currency: "GBP", Country: "GB"}
	if err != nil || summary.Info != expectedInfo {
		t.Errorf("got %+v and error %v, expected %+v", summary.Info, err, expectedInfo)
	}

	salePriceState := model.NewPriceState(model.ParseAmount("4.5"), model.ParseAmount("6"), "GBP", model.InStock)
	expected := model.Product{
		ID: "9007199254740993", Title: "Earl Grey &amp;", URL: testOrigin + "products/th%C3%A9", Description: "<p>ab</p>",
		Brand: "Leaf", Categories: []string{"Tea"}, Tags: []string{"black", "citrus"}, Options: []string{"Size"},
		Images: []string{"https://cdn.example/a.jpg"},
		Variants: []model.Variant{
			{ID: "2", Name: "100 g", Link: "?variant=2", SKU: "42", PriceState: salePriceState},
			{ID: "1", Name: "1 kg", Link: "?variant=1", Currency: "GBP"},
		},
	}

	if diff := gocmp.Diff(expected, recorder.Items[expected.ID].Product); diff != "" {
		t.Error(diff)
	}

	expectedRequests := []string{"/meta.json", "/products.json?limit=250&page=1", "/products.json?limit=250&page=2"}
	if !slices.Equal(fetcher.Requests, expectedRequests) {
		t.Errorf("got requests %q, expected %q", fetcher.Requests, expectedRequests)
	}
}

// Fingerprints are stored, so a different value makes the next crawl treat every product as changed.
func TestFingerprintIsStable(t *testing.T) {
	const expected uint64 = 0x203e5e638b33433a

	var recorder platformtest.Recorder

	_, err := newEuroShop(buildFeedJSON(fullProductJSON)).crawlInto(&recorder)
	if err != nil {
		t.Fatal(err)
	}

	if got := recorder.Items["9007199254740993"].Fingerprint; got != expected {
		t.Errorf("got fingerprint %#x, expected %#x", got, expected)
	}
}

func TestCurrencySourcePrecedence(t *testing.T) {
	const (
		meta      = `{"currency":"EUR","country":"DE"}`
		home      = `Shopify.country = "US"; Shopify.currency = {"active":"USD","rate":"1.0"};`
		converted = `Shopify.currency = {"active":"USD","rate":"0.007"};`
	)

	for name, testCase := range map[string]struct {
		shop         fakeShop
		metaErr      error
		market       string
		expected     string // the currency, or "failure"
		requestCount int
	}{
		"cookie first":           {shop: fakeShop{cookies: []string{"CHF"}, meta: meta, home: home}, expected: "CHF", requestCount: 2},
		"then meta.json":         {shop: fakeShop{meta: meta, home: home}, expected: "EUR", requestCount: 3},
		"then the home page":     {shop: fakeShop{home: home}, expected: "USD", requestCount: 4},
		"converted home page":    {shop: fakeShop{home: converted}, requestCount: 4},
		"meta.json disallowed":   {shop: fakeShop{home: converted}, metaErr: platform.ErrDisallowed, requestCount: 4},
		"meta.json down":         {shop: fakeShop{meta: "503", home: converted}, expected: "failure", requestCount: 3},
		"meta.json truncated":    {shop: fakeShop{meta: meta[:9]}, expected: "failure", requestCount: 3},
		"meta.json unreachable":  {metaErr: io.ErrUnexpectedEOF, expected: "failure", requestCount: 3},
		"home page down":         {shop: fakeShop{home: "500"}, expected: "failure", requestCount: 3},
		"one of two down":        {shop: fakeShop{meta: "503", home: home}, expected: "USD", requestCount: 4},
		"foreign market":         {shop: fakeShop{meta: meta, home: home}, market: "CH", requestCount: 3},
		"foreign market, cookie": {shop: fakeShop{cookies: []string{"CHF"}, meta: meta}, market: "CH", expected: "CHF", requestCount: 2},
		"foreign market, home":   {shop: fakeShop{home: home}, market: "CH", requestCount: 4},
		"own market":             {shop: fakeShop{meta: meta}, market: "DE", expected: "EUR", requestCount: 3},
	} {
		shop := testCase.shop
		shop.pages = []string{buildFeedJSON(buildProductJSON(1))}
		fetcher := &platformtest.FakeFetcher{Handler: shop.handleRequest, Errors: map[string]error{"/meta.json": testCase.metaErr}}

		var recorder platformtest.Recorder

		_, err := runCrawl(&recorder, platform.Source{Fetcher: fetcher, Market: testCase.market})

		got := "failure"
		if err == nil || recorder.ChangedCount > 0 {
			got = string(recorder.Items["1"].Variants[0].Currency)
		}

		// Without a cookie the product is requested first, and this shop does not serve it.
		if len(shop.cookies) == 0 {
			testCase.requestCount++
		}

		if got != testCase.expected || len(fetcher.Requests) != testCase.requestCount {
			t.Errorf("%s: got %q after requests %q (error %v), expected %q after %d requests",
				name, got, fetcher.Requests, err, testCase.expected, testCase.requestCount)
		}

		hasCountryParameter := strings.Contains(fetcher.Requests[0], "&country=")
		if hasCountryParameter != (testCase.market != "") {
			t.Errorf("%s: got request %q for market %q", name, fetcher.Requests[0], testCase.market)
		}
	}
}

func TestCurrencyChangeUpdatesProduct(t *testing.T) {
	var recorder platformtest.Recorder

	for _, currency := range []string{"EUR", "USD"} {
		shop := fakeShop{pages: []string{buildFeedJSON(buildProductJSON(1))}, cookies: []string{currency}}
		_, err := shop.crawlInto(&recorder)

		got := recorder.Items["1"].Variants[0]
		if err != nil || string(got.Currency) != currency || got.Name != "" {
			t.Errorf("got %+v and error %v, expected an unnamed variant in %s", got, err, currency)
		}
	}
}

func TestFailuresAreClassifiedByCause(t *testing.T) {
	const challengeHTML = `<html><title>Just a moment...</title><script>window._cf_chl_opt={}</script>`

	first := buildFeedJSON(buildProductJSON(1), buildProductJSON(2))
	second := buildFeedJSON(buildProductJSON(3))

	for name, testCase := range map[string]struct {
		fakeShop
		cause        platform.Cause
		productCount int
	}{
		"headless":         {fakeShop{pages: []string{"404"}}, platform.CauseNotFound, 0},
		"HTML page":        {fakeShop{pages: []string{"<html>Welcome"}}, platform.CauseNotFound, 0},
		"password":         {fakeShop{pages: []string{`<form action="/password">`}}, platform.CauseShopClosed, 0},
		"unpaid":           {fakeShop{pages: []string{"402"}}, platform.CauseShopClosed, 0},
		"challenge":        {fakeShop{pages: []string{challengeHTML}}, platform.CauseBotChallenge, 0},
		"down":             {fakeShop{pages: []string{"503"}}, platform.CauseBadResponse, 0},
		"empty body":       {fakeShop{pages: []string{""}}, platform.CauseBadResponse, 0},
		"truncated":        {fakeShop{pages: []string{first[:len(first)-2]}}, platform.CauseBadResponse, 0},
		"404 later":        {fakeShop{pages: []string{first, "404"}}, platform.CauseBadResponse, 2},
		"offset limit":     {fakeShop{pages: []string{first, "400"}}, platform.CausePaginationLimit, 2},
		"page ignored":     {fakeShop{pages: slices.Repeat([]string{first}, 3)}, platform.CauseBadResponse, 2},
		"currency changes": {fakeShop{pages: []string{first, second}, cookies: []string{"EUR", "USD"}}, platform.CauseBadResponse, 2},
	} {
		t.Run(name, func(t *testing.T) {
			var recorder platformtest.Recorder

			_, err := testCase.crawlInto(&recorder)
			platformtest.AssertCause(t, err, testCase.cause)

			if len(recorder.Items) != testCase.productCount {
				t.Errorf("got %d products, expected %d", len(recorder.Items), testCase.productCount)
			}
		})
	}
}

func TestPaginationLimitIsEnforced(t *testing.T) {
	var shop fakeShop
	for id := range 200 {
		shop.pages = append(shop.pages, buildFeedJSON(buildProductJSON(id)))
	}

	_, err := shop.crawlInto(&platformtest.Recorder{})
	platformtest.AssertCause(t, err, platform.CausePaginationLimit)
}

func TestDuplicateAndMalformedProductsAreSkipped(t *testing.T) {
	shop := fakeShop{pages: []string{
		buildFeedJSON(buildProductJSON(1), `{"id":8,"title":"x","variants":"none"}`, `null`, `{"id":9,"title":oops}`, buildProductJSON(2)),
		buildFeedJSON(buildProductJSON(2), buildProductJSON(3)),
		buildFeedJSON(buildProductJSON(3)),
	}}

	var recorder platformtest.Recorder

	summary, err := shop.crawlInto(&recorder)
	if err != nil || recorder.ChangedCount != 3 || !summary.MayHavePageShift {
		t.Errorf("got %d products, summary %+v and error %v, expected 3 and a possible page shift", recorder.ChangedCount, summary, err)
	}

	if expected := []string{"8", "", "9"}; !slices.Equal(recorder.MalformedIDs, expected) {
		t.Errorf("got malformed IDs %q, expected %q", recorder.MalformedIDs, expected)
	}
}

func TestSinglePageReportsPageShiftOnlyWhenFull(t *testing.T) {
	for productCount, expected := range map[int]bool{pageSize - 1: false, pageSize: true} {
		var products []string
		for id := range productCount {
			products = append(products, buildProductJSON(id+1))
		}

		summary, err := fakeShop{pages: []string{buildFeedJSON(products...)}}.crawlInto(&platformtest.Recorder{})
		if err != nil || summary.MayHavePageShift != expected {
			t.Errorf("%d products: got %+v and error %v, expected MayHavePageShift %t", productCount, summary, err, expected)
		}
	}
}

func TestRedirectUpdatesRootURL(t *testing.T) {
	fetcher := &platformtest.FakeFetcher{Handler: func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "shop.example" {
			http.Redirect(w, r, "https://www.shop.example"+r.URL.RequestURI(), http.StatusMovedPermanently)
			return
		}

		newEuroShop(buildFeedJSON(buildProductJSON(1))).handleRequest(w, r)
	}}

	summary, err := runCrawl(&platformtest.Recorder{}, platform.Source{Fetcher: fetcher})
	if err != nil || summary.Root.String() != "https://www.shop.example/" || len(fetcher.Requests) != 3 {
		t.Errorf("got root %s, requests %q and error %v, expected the www host and 3 requests", summary.Root, fetcher.Requests, err)
	}
}

func TestFetcherErrorIsPropagated(t *testing.T) {
	fetcher := &platformtest.FakeFetcher{Errors: map[string]error{"/products.json": platform.ErrDisallowed}}

	_, err := runCrawl(&platformtest.Recorder{}, platform.Source{Fetcher: fetcher})
	if !errors.Is(err, platform.ErrDisallowed) {
		t.Errorf("got error %v, expected ErrDisallowed", err)
	}
}

func TestDetectRootOnRecordedHomePages(t *testing.T) {
	for _, fileName := range shareddata.Glob(t, "shop-pages/*-home-*") {
		homePage := platformtest.NewHomeResponse(testOrigin, string(shareddata.ReadFile(t, fileName)))
		isDetected := Adapter{}.DetectRoot(homePage) != nil

		if expected := strings.Contains(fileName, "shopify"); isDetected != expected {
			t.Errorf("%s: got detection %t, expected %t", fileName, isDetected, expected)
		}
	}
}

func FuzzDecodeMatchesEncodingJSON(f *testing.F) {
	f.Add([]byte(fullProductJSON))
	f.Add([]byte(`{"title":"\ud83d\ude00 \ud83d \/","tags":["a",null],"body_html":null,"variants":[{"id":"7","price":1.5e1,"x":[{}]}]}`))

	f.Fuzz(func(t *testing.T, text []byte) {
		compareDecoders(t, bytes.Clone(text))

		var recorder platformtest.Recorder

		_, _ = newEuroShop(buildFeedJSON(string(text))).crawlInto(&recorder) // any error is acceptable, but no panic
		recorder.AssertStorable(t)
	})
}

func BenchmarkRecordedFeeds(b *testing.B) {
	var products []string
	for _, name := range shareddata.Glob(b, "shopify/*.json.gz") {
		var feed struct{ Products []json.RawMessage }
		if err := json.Unmarshal(shareddata.ReadFile(b, name), &feed); err != nil {
			b.Fatal(err)
		}

		for _, text := range feed.Products {
			var compact bytes.Buffer
			if err := json.Compact(&compact, text); err != nil {
				b.Fatal(err)
			}

			products = append(products, compact.String())
		}
	}

	platformtest.RunBenchmark(b, Adapter{}, testOrigin, newEuroShop(buildFeedJSON(products...)).handleRequest)
}
