package magento

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

const testOrigin = "https://shop.example/"

func newPagesHandler(pages ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for i, page := range pages {
			if r.URL.Path == "/graphql" && strings.Contains(r.URL.Query().Get("query"), fmt.Sprintf("currentPage:%d)", i+1)) {
				_, _ = io.WriteString(w, page)
				return
			}
		}

		http.NotFound(w, r)
	}
}

func crawlPages(pages ...string) (*platformtest.Recorder, platform.Summary, error) {
	source := platform.Source{
		Fetcher: &platformtest.FakeFetcher{Handler: newPagesHandler(pages...)},
		Root:    platformtest.MustParseURL(testOrigin),
	}

	recorder := &platformtest.Recorder{}
	summary, err := recorder.Crawl(context.Background(), Adapter{}, source)

	return recorder, summary, err
}

func buildPageJSON(totalPages int, items ...string) string {
	return fmt.Sprintf(`{"data":{"products":{"page_info":{"total_pages":%d},"items":[%s]}}}`, totalPages, strings.Join(items, ","))
}

func buildProductJSON(id, productType string) string {
	return fmt.Sprintf(`{"uid":%q,"__typename":%q,"name":"Tea","url_key":"tea","stock_status":"IN_STOCK",
		"price_range":{"minimum_price":{"final_price":{"value":5,"currency":"EUR"}},"maximum_price":{"final_price":{"value":9}}}}`,
		id, productType)
}

const configurableProductJSON = `{"uid":"MQ==","__typename":"ConfigurableProduct","name":"Tea &amp; Co","url_key":"thé","url_suffix":".html",
	"rating_summary":87,"review_count":3,"categories":[{"name":"Tea"}],"description":{"html":"<p>Long</p>"},"short_description":null,
	"image":{"url":"https://shop.example/placeholder/a.png"},"media_gallery":[{"url":"https://shop.example/b.jpg"},{"url":"/c.jpg","disabled":true}],
	"configurable_options":[{"label":"Size"},{"label":"Cut"}],"variants":[{"attributes":[{"label":"1 kg"},{"label":"fine"}],
	"product":{"uid":"Mg==","sku":"T1","stock_status":"OUT_OF_STOCK",
	"price_range":{"minimum_price":{"regular_price":{"value":20},"final_price":{"value":17.900000000000002,"currency":"EUR"}}}}}]}`

func TestAllPagesAndProductTypesAreRead(t *testing.T) {
	recorder, summary, err := crawlPages(
		buildPageJSON(2, configurableProductJSON, "null", buildProductJSON("s", "SimpleProduct")),
		buildPageJSON(2, buildProductJSON("g", "GroupedProduct"), buildProductJSON("b", "BundleProduct"),
			buildProductJSON("d", "DownloadableProduct")),
	)
	if err != nil || summary.Info.Currency != "EUR" || recorder.ChangedCount != 5 || len(recorder.MalformedIDs) != 1 {
		t.Fatalf("got %d products, malformed IDs %q, summary %+v and error %v, expected 5 products in EUR and 1 malformed",
			recorder.ChangedCount, recorder.MalformedIDs, summary, err)
	}

	expected := model.Product{
		ID: "MQ==", Title: "Tea & Co", URL: testOrigin + "th%C3%A9.html", Description: "<p>Long</p>",
		Categories: []string{"Tea"}, Options: []string{"Size", "Cut"}, Images: []string{testOrigin + "b.jpg"},
		Rating: &model.Rating{Value: 4.35, Count: new(3)},
		Variants: []model.Variant{{
			ID: "Mg==", Name: "1 kg / fine", SKU: "T1",
			PriceState: model.NewPriceState(model.ParseAmount("17.9"), model.ParseAmount("20"), "EUR", model.OutOfStock),
		}},
	}
	if diff := cmp.Diff(expected, recorder.Items["MQ=="].Product); diff != "" {
		t.Error(diff)
	}

	for id, expectedPrice := range map[string]string{"s": "5.00", "g": "unknown", "b": "unknown", "d": "unknown"} {
		if got := recorder.Items[id].Variants[0].Price.String(); got != expectedPrice {
			t.Errorf("product %s: got price %s, expected %s", id, got, expectedPrice)
		}
	}
}

// Fingerprints are stored, so a different value makes the next crawl treat every product as changed.
func TestFingerprintIsStable(t *testing.T) {
	const expected uint64 = 0x601d42b1c7630f5

	recorder, _, err := crawlPages(buildPageJSON(1, configurableProductJSON))
	if err != nil {
		t.Fatal(err)
	}

	if got := recorder.Items["MQ=="].Fingerprint; got != expected {
		t.Errorf("got fingerprint %#x, expected %#x", got, expected)
	}
}

func TestNullVariantsAreDistinguishedFromEmptyList(t *testing.T) {
	buildConfigurable := func(id, variantsJSON string) string {
		return strings.Replace(buildProductJSON(id, "ConfigurableProduct"), `"name"`, `"variants":`+variantsJSON+`,"name"`, 1)
	}

	recorder, _, err := crawlPages(buildPageJSON(1, buildConfigurable("failed", "null"), buildConfigurable("none", "[]")))
	if _, found := recorder.Items["none"]; err != nil || !found || recorder.ChangedCount != 1 || len(recorder.MalformedIDs) != 1 {
		t.Errorf("got %d products, malformed IDs %q and error %v, expected 1 product and 1 malformed",
			recorder.ChangedCount, recorder.MalformedIDs, err)
	}
}

// referenceOffer is a product or variant, as encoding/json decodes it.
type referenceOffer struct {
	UID   string
	Stock string `json:"stock_status"`
	Range struct {
		Minimum struct {
			Final struct{ Value json.Number } `json:"final_price"`
		} `json:"minimum_price"`
	} `json:"price_range"`
}

type referenceVariant struct{ Product referenceOffer }

func matchesReference(got model.Variant, expected referenceVariant) bool {
	return got.ID == expected.Product.UID &&
		got.Price == model.ParseAmount(expected.Product.Range.Minimum.Final.Value.String()) &&
		(got.Stock == model.InStock) == (expected.Product.Stock == "IN_STOCK")
}

func TestRecordedResponseMatchesSourceData(t *testing.T) {
	var recording struct {
		Page struct{ Items []json.RawMessage } `json:"products_page1_trimmed"`
	}

	err := json.Unmarshal(shareddata.ReadFile(t, "magento/graphql-products.json.gz"), &recording)
	if err != nil || len(recording.Page.Items) == 0 {
		t.Fatalf("the recording has no items: %v", err)
	}

	for _, itemJSON := range recording.Page.Items {
		var expected struct {
			referenceOffer
			Variants []referenceVariant
		}
		if err := json.Unmarshal(itemJSON, &expected); err != nil {
			t.Fatal(err)
		}

		if len(expected.Variants) == 0 {
			expected.Variants = []referenceVariant{{Product: expected.referenceOffer}}
		}

		recorder, _, err := crawlPages(buildPageJSON(1, string(itemJSON)))
		if err != nil {
			t.Fatal(err)
		}

		got := recorder.Items[expected.UID].Variants
		if !slices.EqualFunc(got, expected.Variants, matchesReference) {
			t.Errorf("product %s: got %+v, expected %+v", expected.UID, got, expected.Variants)
		}
	}
}

func TestFailuresAreClassifiedByCause(t *testing.T) {
	const errorPage = `{"errors":[{"message":"Internal server error"}],"data":{"products":null}}`

	first := buildPageJSON(3, buildProductJSON("a", "SimpleProduct"))
	inDollars := strings.Replace(buildPageJSON(2, buildProductJSON("b", "")), "EUR", "USD", 1)
	capped := strings.Replace(buildPageJSON(1, buildProductJSON("a", "")), `"page_info"`, `"total_count":10000,"page_info"`, 1)

	var pagesWithinLimit []string
	for i := range maxSearchResults / pageSize {
		pagesWithinLimit = append(pagesWithinLimit, buildPageJSON(120, buildProductJSON(fmt.Sprint(i), "SimpleProduct")))
	}

	for name, testCase := range map[string]struct {
		pages []string
		cause platform.Cause
	}{
		"no API":           {nil, platform.CauseNotFound},
		"old schema":       {[]string{`{"errors":[{"message":"Cannot query field \"uid\""}]}`}, platform.CauseNotFound},
		"failed query":     {[]string{errorPage}, platform.CauseBadResponse},
		"truncated":        {[]string{first[:len(first)-1]}, platform.CauseBadResponse},
		"empty early":      {[]string{first, buildPageJSON(3)}, platform.CauseBadResponse},
		"page ignored":     {[]string{first, first, first}, platform.CauseBadResponse},
		"currency changes": {[]string{first, inDollars}, platform.CauseBadResponse},
		"search limit":     {append(pagesWithinLimit, errorPage), platform.CausePaginationLimit},
		"search is down":   {[]string{first, buildPageJSON(0)}, platform.CauseBadResponse},
		"count is capped":  {[]string{capped}, platform.CausePaginationLimit},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := crawlPages(testCase.pages...)
			platformtest.AssertCause(t, err, testCase.cause)
		})
	}
}

func FuzzDecodeMatchesEncodingJSON(f *testing.F) {
	f.Add([]byte(configurableProductJSON))

	f.Fuzz(func(t *testing.T, text []byte) {
		recorder, _, _ := crawlPages(buildPageJSON(1, string(text)))
		recorder.AssertStorable(t)
		platformtest.CompareDecoders[product](t, slices.Clone(text))
	})
}

func BenchmarkConfigurableProducts(b *testing.B) {
	items := make([]string, pageSize)
	for i := range items {
		items[i] = strings.Replace(configurableProductJSON, "MQ==", fmt.Sprint(i), 1)
	}

	platformtest.RunBenchmark(b, Adapter{}, testOrigin, newPagesHandler(buildPageJSON(1, items...)))
}
