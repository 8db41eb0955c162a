package woocommerce

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
)

const testOrigin = "https://shop.example/"

// fakeShop serves the pages of a WooCommerce shop. A page that is a number is also sent as the status code.
type fakeShop struct {
	products, variations []string
	plainPermalinks      bool
}

func (s fakeShop) handleRequest(w http.ResponseWriter, r *http.Request) {
	route := r.URL.Query().Get("rest_route")
	if !s.plainPermalinks {
		_, route, _ = strings.Cut(r.URL.Path, "/wp-json")
	}

	pages := s.products
	if r.URL.Query().Get("type") == "variation" {
		pages = s.variations
	}

	pageNumber, _ := strconv.Atoi(r.URL.Query().Get("page"))
	body := "[]"

	switch {
	case route == "/":
		body = `{"name":"Bean &amp; Leaf","description":"Fresh"}`
	case route != "/"+productsRoute:
		body = "404"
	case pageNumber <= len(pages):
		body = pages[max(pageNumber, 1)-1]
	}

	w.Header().Set("X-WP-TotalPages", strconv.Itoa(len(pages)))

	if status, err := strconv.Atoi(body); err == nil {
		w.WriteHeader(status)
	}

	_, _ = io.WriteString(w, body)
}

func (s fakeShop) runCrawl(homePage *platform.Response) (*platformtest.Recorder, platform.Summary, error) {
	recorder := &platformtest.Recorder{}
	summary, err := crawlInto(recorder, &platformtest.FakeFetcher{Handler: s.handleRequest}, homePage)

	return recorder, summary, err
}

func crawlInto(recorder *platformtest.Recorder, fetcher platform.Fetcher, homePage *platform.Response) (platform.Summary, error) {
	root := Adapter{}.GuessRoot(platformtest.MustParseURL(testOrigin))
	source := platform.Source{Fetcher: fetcher, HomePage: homePage, Root: root}

	return recorder.Crawl(context.Background(), Adapter{}, source)
}

func buildListJSON(entries ...string) string { return "[" + strings.Join(entries, ",") + "]" }

func buildProductJSON(id, cents int, variationIDs ...int) string {
	var references []string
	for _, variationID := range variationIDs {
		references = append(references, fmt.Sprintf(`{"id":%d}`, variationID))
	}

	return fmt.Sprintf(`{"id":%d,"name":"Tea","permalink":"https://shop.example/tea/","is_in_stock":true,"variations":%s,
		"prices":{"price":"%d","currency_code":"EUR","currency_minor_unit":2}}`, id, buildListJSON(references...), cents)
}

const fullProductJSON = `{"id":1,"name":"Tea &#038; Cake","type":"variable","permalink":"https://shop.example/tea/",
	"short_description":"<p>Short</p>","description":"<p>Long</p>","average_rating":"4.33","review_count":3,
	"prices":{"price":"100","currency_code":"EUR","currency_minor_unit":2,"price_range":{"min_amount":"100"}},
	"images":[{"src":"/a.jpg"}],"categories":[{"name":"Hot &amp; Cold"}],"tags":[{"name":"new"}],"brands":[{"name":"Leaf"}],
	"attributes":[{"name":"Size","has_variations":true,"terms":[{"name":"1 kg","slug":"big"}]},{"name":"Cut","has_variations":true},
		{"name":"Origin","terms":[{"name":"Assam"},{"name":"Yunnan"}]}],
	"variations":[{"id":2,"attributes":[{"name":"Size","value":"big"},{"name":"Cut","value":null}]}]}`

func TestAllProductFieldsAreMapped(t *testing.T) {
	const variationJSON = `{"id":2,"sku":"T&amp;1",
		"permalink":"https://shop.example/tea/?attribute_size=big","is_in_stock":true,"is_on_backorder":true,
		"prices":{"price":"1500","regular_price":"2000","currency_code":"EUR","currency_minor_unit":3}}`

	const homePageHTML = `<html lang="de"><link rel="https://api.w.org/" href="http://inner.test/store/wp-json/">`

	shop := fakeShop{products: []string{buildListJSON(fullProductJSON)}, variations: []string{buildListJSON(variationJSON)}}
	recorder, summary, err := shop.runCrawl(platformtest.NewHomeResponse(testOrigin, homePageHTML))

	expectedInfo := model.ShopInfo{Title: "Bean & Leaf", Description: "Fresh", Language: "de", Currency: "EUR"}
	if err != nil || summary.Info != expectedInfo {
		t.Errorf("got %+v and error %v, expected %+v", summary.Info, err, expectedInfo)
	}

	if summary.Root.String() != testOrigin+"store/wp-json/" || summary.MayHavePageShift {
		t.Errorf("got %+v, expected the root store/wp-json/ and no page shift", summary)
	}

	expected := model.Product{
		ID: "1", Title: "Tea & Cake", URL: testOrigin + "tea/", Description: "<p>Short</p>\n<p>Long</p>",
		Brand: "Leaf", Categories: []string{"Hot & Cold"}, Tags: []string{"new"}, Options: []string{"Size", "Cut"},
		Attributes: []model.Attribute{{Name: "Origin", Value: "Assam, Yunnan"}},
		Images:     []string{testOrigin + "a.jpg"}, Rating: &model.Rating{Value: 4.33, Count: new(3)},
		Variants: []model.Variant{{
			ID: "2", Name: "1 kg", Link: "?attribute_size=big", SKU: "T&1", Backorder: true,
			PriceState: model.NewPriceState(model.ParseAmount("1.5"), model.ParseAmount("2"), "EUR", model.InStock),
		}},
	}
	if diff := cmp.Diff(expected, recorder.Items["1"].Product); diff != "" {
		t.Error(diff)
	}
}

// Fingerprints are stored, so a different value makes the next crawl treat every product as changed.
func TestFingerprintIsStable(t *testing.T) {
	const expected uint64 = 0x634f03801c44166d

	shop := fakeShop{
		products:   []string{buildListJSON(fullProductJSON)},
		variations: []string{buildListJSON(buildProductJSON(2, 150))},
	}

	recorder, _, err := shop.runCrawl(nil)
	if err != nil {
		t.Fatal(err)
	}

	if got := recorder.Items["1"].Fingerprint; got != expected {
		t.Errorf("got fingerprint %#x, expected %#x", got, expected)
	}
}

func TestVariationPagesAreFetchedLazily(t *testing.T) {
	var recorder platformtest.Recorder

	for _, cents := range []int{300, 350} {
		shop := fakeShop{
			products: []string{
				buildListJSON(buildProductJSON(1, 1, 2, 9), buildProductJSON(3, 500)),
				buildListJSON(buildProductJSON(1, 1, 2, 9), buildProductJSON(4, 1, 5), buildProductJSON(6, 1, 7)),
			},
			variations: []string{
				buildListJSON(buildProductJSON(2, 200), buildProductJSON(5, 400), `{"id":7,"prices":1}`),
				buildListJSON(buildProductJSON(9, cents)),
				buildListJSON(buildProductJSON(10, 1)),
			},
		}

		fetcher := &platformtest.FakeFetcher{Handler: shop.handleRequest}

		_, err := crawlInto(&recorder, fetcher, nil)
		if err != nil || len(fetcher.Requests) != 5 || recorder.Items["1"].Variants[1].Price.Units() != int64(cents)*100 {
			t.Fatalf("got %+v, requests %q and error %v, expected %d cents and 5 requests",
				recorder.Items["1"], fetcher.Requests, err, cents)
		}
	}

	if recorder.ChangedCount != 4 || !slices.Equal(recorder.MalformedIDs, []string{"6", "6"}) {
		t.Errorf("got %d changed products and malformed IDs %q, expected 4 and ID 6 twice",
			recorder.ChangedCount, recorder.MalformedIDs)
	}
}

func TestBufferedVariationsCountAsRetainedMemory(t *testing.T) {
	var variations []string
	for id := 2; id <= 100; id++ {
		variations = append(variations, buildProductJSON(id, 100))
	}

	shop := fakeShop{
		products:   []string{buildListJSON(buildProductJSON(1, 100, 100))},
		variations: []string{buildListJSON(variations...)},
	}

	for maxMemoryBytes, expectedErr := range map[int]error{10_000: platformtest.ErrMemoryLimit, 100_000: nil} {
		recorder := &platformtest.Recorder{MaxMemoryBytes: maxMemoryBytes}

		_, err := crawlInto(recorder, &platformtest.FakeFetcher{Handler: shop.handleRequest}, nil)
		if !errors.Is(err, expectedErr) {
			t.Errorf("limit of %d bytes: got error %v, expected %v", maxMemoryBytes, err, expectedErr)
		}
	}
}

func TestPasswordProtectedProductIsSkipped(t *testing.T) {
	buildFlaggedProduct := func(id int, flag string) string {
		return strings.Replace(buildProductJSON(id, 100), `"name"`, `"is_password_protected": `+flag+`,"name"`, 1)
	}

	page := buildListJSON(buildFlaggedProduct(1, "true"), buildFlaggedProduct(2, "false"))
	recorder, _, err := fakeShop{products: []string{page}}.runCrawl(nil)

	if _, found := recorder.Items["2"]; err != nil || !found || len(recorder.Items) != 1 || len(recorder.MalformedIDs) > 0 {
		t.Errorf("got products %v, malformed IDs %q and error %v, expected only product 2", recorder.Items, recorder.MalformedIDs, err)
	}
}

func TestPHPOutputBeforeListIsIgnored(t *testing.T) {
	prefixes := []string{
		"\uFEFF",
		"\n\n",
		"<br />\n<b>Warning</b>: Undefined $a[] or [0] in {closure} on line 3<br />\n",
		"[02-Jan] Notice\n",
	}

	for _, prefix := range prefixes {
		for list, expectedCount := range map[string]int{buildListJSON(buildProductJSON(1, 100)): 1, "[]": 0} {
			recorder, _, err := fakeShop{products: []string{prefix + list}}.runCrawl(nil)
			if err != nil || len(recorder.Items) != expectedCount {
				t.Errorf("%q: got %d products and error %v, expected %d", prefix+list, len(recorder.Items), err, expectedCount)
			}
		}
	}
}

func TestFallsBackToRestRouteWithoutPermalinks(t *testing.T) {
	shop := fakeShop{products: []string{buildListJSON(buildProductJSON(1, 100))}, plainPermalinks: true}

	recorder, summary, err := shop.runCrawl(nil)
	if err != nil || len(recorder.Items) != 1 || summary.Root.String() != testOrigin+"?rest_route=/" {
		t.Errorf("got %d products at %s and error %v, expected 1 at ?rest_route=/", len(recorder.Items), summary.Root, err)
	}
}

func TestFailuresAreClassifiedByCause(t *testing.T) {
	first := buildListJSON(buildProductJSON(1, 100))
	mixed := buildListJSON(buildProductJSON(1, 100), buildProductJSON(2, 100, 3))
	inDollars := strings.Replace(buildListJSON(buildProductJSON(3, 100)), "EUR", "USD", 1)

	for name, testCase := range map[string]struct {
		fakeShop
		cause        platform.Cause
		productCount int
	}{
		"no shop":                    {fakeShop{products: []string{"404"}}, platform.CauseNotFound, 0},
		"a page with JSON":           {fakeShop{products: []string{"<html><script>a=" + first}}, platform.CauseNotFound, 0},
		"an error object":            {fakeShop{products: []string{`{"errors":` + first + "}"}}, platform.CauseNotFound, 0},
		"PHP fatal error":            {fakeShop{products: []string{"<b>Fatal error</b>: out of memory"}}, platform.CauseBadResponse, 0},
		"truncated":                  {fakeShop{products: []string{mixed[:len(mixed)-1]}}, platform.CauseBadResponse, 0},
		"truncated after empty list": {fakeShop{products: []string{first[:strings.Index(first, "[]")+2]}}, platform.CauseBadResponse, 0},
		"404 later":                  {fakeShop{products: []string{first, "404"}}, platform.CauseBadResponse, 1},
		"empty too early":            {fakeShop{products: []string{first, "[]", first}}, platform.CauseBadResponse, 1},
		"page ignored":               {fakeShop{products: []string{first, first}}, platform.CauseBadResponse, 1},
		"currency changes":           {fakeShop{products: []string{first, inDollars}}, platform.CauseBadResponse, 1},
		"variations refused":         {fakeShop{products: []string{mixed}, variations: []string{"403"}}, platform.CauseBadResponse, 1},
		"variations in dollars":      {fakeShop{products: []string{mixed}, variations: []string{inDollars}}, platform.CauseBadResponse, 1},
	} {
		t.Run(name, func(t *testing.T) {
			recorder, _, err := testCase.runCrawl(nil)
			platformtest.AssertCause(t, err, testCase.cause)

			if len(recorder.Items) != testCase.productCount {
				t.Errorf("got %d products, expected %d", len(recorder.Items), testCase.productCount)
			}
		})
	}
}

func FuzzDecodeMatchesEncodingJSON(f *testing.F) {
	f.Add([]byte(fullProductJSON))
	f.Add([]byte(buildProductJSON(1, 100)))

	f.Fuzz(func(t *testing.T, text []byte) {
		shop := fakeShop{products: []string{buildListJSON(string(text))}, variations: []string{string(text)}}
		recorder, _, _ := shop.runCrawl(nil)
		recorder.AssertStorable(t)
		platformtest.CompareDecoders[product](t, slices.Clone(text))
	})
}

func TestCatalogOnlyProductIsNotPurchasable(t *testing.T) {
	for fields, expected := range map[string]bool{
		`"type":"simple","is_purchasable":false`:                     true,
		`"type":"simple","is_purchasable":true`:                      false,
		`"type":"simple"`:                                            false,
		`"type":"simple","is_purchasable":false,"is_in_stock":false`: false,
		`"type":"external","is_purchasable":false`:                   false,
	} {
		productJSON := `{"id":1,"name":"Tea","permalink":"/tea",` +
			`"prices":{"price":"900","currency_code":"EUR","currency_minor_unit":2},` + fields + `}`
		shop := fakeShop{products: []string{buildListJSON(productJSON)}}

		recorder, _, err := shop.runCrawl(nil)
		if err != nil {
			t.Fatal(err)
		}

		if actual := recorder.Items["1"].NotPurchasable; actual != expected {
			t.Errorf("%s: got NotPurchasable %v, expected %v", fields, actual, expected)
		}
	}
}
