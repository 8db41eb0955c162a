package woocommerce

import (
	"fmt"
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

const recordingDirectory = "woocommerce/recorded/"

// newReplayHandler serves the recorded responses, and status 404 for all other requests.
func newReplayHandler(t testing.TB) http.HandlerFunc {
	type exchange struct {
		Request string `json:"path_and_query"`
		File    string `json:"body_file"`
		State   string `json:"shop_state"`
		Headers [][2]string
	}

	exchanges := shareddata.ReadJSONLines[exchange](t, recordingDirectory+"index.jsonl")

	return func(w http.ResponseWriter, r *http.Request) {
		index := slices.IndexFunc(exchanges, func(recorded exchange) bool {
			return recorded.State == "default" && recorded.Request == r.URL.RequestURI()
		})
		if index < 0 {
			http.NotFound(w, r)
			return
		}

		for _, header := range exchanges[index].Headers {
			w.Header().Add(header[0], header[1])
		}

		_, _ = w.Write(shareddata.ReadFile(t, recordingDirectory+exchanges[index].File))
	}
}

// groundTruthRow is a product or variation as it was entered into the recorded shop.
type groundTruthRow struct {
	Case       string
	Product    int  `json:"product_id"`
	Variation  *int `json:"variation_id"`
	Name       string
	Options    []struct{ Value string }
	Price      string
	Regular    string `json:"regular_price"`
	Currency   model.Currency
	InStock    bool   `json:"in_stock"`
	Visibility string `json:"catalog_visibility"`
	Backorder  bool
	Published  bool
	SKU        string
}

func (r groundTruthRow) toVariant() model.Variant {
	variant := model.Variant{ID: fmt.Sprint(r.Product), Backorder: r.Backorder}
	if r.Variation != nil {
		variant.ID = fmt.Sprint(*r.Variation)
	}

	var values []string
	for _, option := range r.Options {
		if option.Value != "" {
			values = append(values, option.Value)
		}
	}

	variant.Name = strings.Join(values, " / ")

	stock := model.ConvertStockFlag(&r.InStock)
	variant.PriceState = model.NewPriceState(model.ParseAmount(r.Price), model.ParseAmount(r.Regular), r.Currency, stock)

	return variant
}

// typographyReplacer reverts the typographic quotes, dashes and multiplication signs that WordPress inserts.
var typographyReplacer = strings.NewReplacer("“", `"`, "”", `"`, "’", "'", "–", "-", "×", "x")

func TestRecordedShopMatchesGroundTruth(t *testing.T) {
	var recorder platformtest.Recorder

	fetcher := &platformtest.FakeFetcher{Handler: newReplayHandler(t)}
	homePage := platformtest.NewHomeResponse(testOrigin, string(shareddata.ReadFile(t, recordingDirectory+"home.html.gz")))
	source := platform.Source{Fetcher: fetcher, HomePage: homePage, Root: Adapter{}.DetectRoot(homePage)}

	summary, err := recorder.Crawl(t.Context(), Adapter{}, source)
	if err != nil || summary.Info.Currency != "EUR" || summary.Info.Title == "" || len(fetcher.Requests) != 7 {
		t.Fatalf("got summary %+v, requests %q and error %v, expected EUR, a title and 7 requests", summary, fetcher.Requests, err)
	}

	expected := map[string][]model.Variant{}

	for _, row := range shareddata.ReadJSONLines[groundTruthRow](t, recordingDirectory+"entered.jsonl") {
		if !row.Published || row.Visibility != "visible" {
			continue
		}

		id := fmt.Sprint(row.Product)
		item := recorder.Items[id]
		variantIndex := len(expected[id])
		expected[id] = append(expected[id], row.toVariant())

		if typographyReplacer.Replace(item.Title) != typographyReplacer.Replace(row.Name) {
			t.Errorf("%s: got title %q, expected %q", row.Case, item.Title, row.Name)
		}

		if row.SKU != "" && item.Variants[variantIndex].SKU != row.SKU {
			t.Errorf("%s: got SKU %q, expected %q", row.Case, item.Variants[variantIndex].SKU, row.SKU)
		}
	}

	got := map[string][]model.Variant{}

	for id, item := range recorder.Items {
		for _, variant := range item.Variants {
			variant.Link = ""
			variant.SKU = ""
			got[id] = append(got[id], variant)
		}
	}

	if diff := cmp.Diff(expected, got); diff != "" {
		t.Error(diff)
	}

	_, err = recorder.Crawl(t.Context(), Adapter{}, source)
	if err != nil || recorder.ChangedCount != len(expected) {
		t.Errorf("unchanged crawl: got %d changed products and error %v, expected none", recorder.ChangedCount-len(expected), err)
	}
}

func TestRecordedDecimalSettingsAreApplied(t *testing.T) {
	for decimals, expected := range map[string]string{"0": "10.00", "3": "9.90"} {
		pathPrefix := recordingDirectory + "settings/decimals-" + decimals
		shop := fakeShop{
			products:   []string{string(shareddata.ReadFile(t, pathPrefix+".json.gz"))},
			variations: []string{string(shareddata.ReadFile(t, pathPrefix+"-variations.json.gz"))},
		}

		recorder, _, err := shop.runCrawl(nil)
		if err != nil || recorder.Items["11"].Variants[0].Price.String() != expected {
			t.Errorf("%s decimals: got %+v and error %v, expected price %s", decimals, recorder.Items["11"].Variants, err, expected)
		}
	}
}

func TestComingSoonPageReportsShopClosed(t *testing.T) {
	body := shareddata.ReadFile(t, recordingDirectory+"settings/coming-soon-home.html.gz")

	_, _, err := fakeShop{}.runCrawl(platformtest.NewHomeResponse(testOrigin, string(body)))
	platformtest.AssertCause(t, err, platform.CauseShopClosed)
}

func TestUnlistedVariationsHaveUnknownPrices(t *testing.T) {
	body := shareddata.ReadFile(t, "woocommerce/babasbeans-coffee-in.json.gz")

	recorder, _, err := fakeShop{products: []string{string(body)}}.runCrawl(nil)
	if err != nil || len(recorder.Items) != 10 {
		t.Fatalf("got %d products and error %v, expected 10", len(recorder.Items), err)
	}

	got := platformtest.FormatPriceState(recorder.Items["3381"].Variants[0].PriceState)
	if !strings.HasPrefix(got, "499.00 unknown INR") {
		t.Errorf("simple product: got %s, expected 499.00 INR", got)
	}

	for id, item := range recorder.Items {
		for _, variant := range item.Variants {
			if variant.ID != id && variant.Price.IsKnown() || variant.Currency != "INR" {
				t.Errorf("%s: got %+v, expected INR, and an unknown price for a variation", item.Title, variant)
			}
		}
	}
}

func BenchmarkRecordedShop(b *testing.B) {
	platformtest.RunBenchmark(b, Adapter{}, testOrigin+"wp-json/", newReplayHandler(b))
}
