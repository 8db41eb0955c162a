package productpage

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

type labeledPage struct {
	File, URL string
	Price     []string
}

// labelCorrections fixes labels that mistook a thousands separator for a decimal point.
// The pages show Rs 23,450, $229.990 and $5.000, the last two in Chile.
var labelCorrections = map[string]string{
	"0d1c8923ac06.html.gz": "23450",
	"8cb33a3e85d7.html.gz": "229990",
	"9f0c6ced874a.html.gz": "5000",
}

func (l labeledPage) isCorrect(amount model.Amount) bool {
	return slices.ContainsFunc(l.Price, func(label string) bool {
		label = cmp.Or(labelCorrections[l.File], label)
		return model.ParseAmount(strings.TrimSpace(label)) == amount
	})
}

type accuracyCounts struct{ correctCount, predictedCount, labeledCount float64 }

func (c *accuracyCounts) add(label labeledPage, amount model.Amount) {
	if len(label.Price) > 0 {
		c.labeledCount++
	}

	if amount.IsKnown() {
		c.predictedCount++
		if label.isCorrect(amount) {
			c.correctCount++
		}
	}
}

func (c *accuracyCounts) computePrecision() float64 { return c.correctCount / c.predictedCount }

func (c *accuracyCounts) computeF1() float64 {
	return 2 * c.correctCount / (c.predictedCount + c.labeledCount)
}

func TestPriceAccuracyOnDataset(t *testing.T) {
	t.Parallel()

	const (
		minPrecision = 0.95
		minF1        = 0.92
	)

	var counts accuracyCounts
	for _, label := range shareddata.ReadJSONLines[labeledPage](t, "product-pages/labels.jsonl") {
		body := shareddata.ReadFile(t, "product-pages/"+label.File)
		amount := extractFromHTML(t, label.URL, string(body)).Offer.Price
		counts.add(label, amount)

		if !label.isCorrect(amount) {
			t.Logf("%s: got %s, expected one of %v", label.File, amount, label.Price)
		}
	}

	t.Logf("%+v: precision %.3f, F1 %.3f", counts, counts.computePrecision(), counts.computeF1())

	if counts.computePrecision() < minPrecision || counts.computeF1() < minF1 {
		t.Errorf("expected a precision of at least %.2f and an F1 of at least %.2f", minPrecision, minF1)
	}
}

func TestOffersOfFailingPagesAreExtracted(t *testing.T) {
	type failingPage struct {
		File, URL string
		Expected  map[string]any // a list holds alternatives
	}

	for _, page := range shareddata.ReadJSONLines[failingPage](t, "failing-pages/cases.jsonl") {
		offer := extractFromHTML(t, page.URL, string(shareddata.ReadFile(t, "failing-pages/"+page.File))).Offer

		values := map[string]any{"price": nil, "currency": string(offer.Currency), "stock": offer.Stock.String()}
		if offer.Price.IsKnown() {
			values["price"] = offer.Price.String()
		}

		for field, got := range values {
			expected, isLabeled := page.Expected[field]
			alternatives, _ := expected.([]any)

			if isLabeled && got != expected && !slices.Contains(alternatives, got) {
				t.Errorf("%s: got %s %v, expected %v", page.File, field, got, expected)
			}
		}
	}
}

func TestProductPageClassificationOnDataset(t *testing.T) {
	t.Parallel()

	fileNames := slices.Concat(shareddata.Glob(t, "shop-pages/*.gz"), shareddata.Glob(t, "woocommerce/recorded/*.html.gz"))
	for _, fileName := range fileNames {
		body := shareddata.ReadFile(t, fileName)
		expected := strings.Contains(fileName, "product-")

		got := extractFromHTML(t, "https://shop.example/page", string(body)).IsProduct
		if got != expected {
			t.Errorf("%s: got IsProduct %v, expected %v", fileName, got, expected)
		}
	}
}

func TestRecordedWooCommerceVariationsAreExtracted(t *testing.T) {
	body := shareddata.ReadFile(t, "woocommerce/recorded/product-variable.html.gz")

	got := extractFromHTML(t, "http://woo.test/product/x/", string(body))
	if got.ID != "11" || len(got.Variants) != 4 || len(got.Options) != 2 || got.Sources["variants"] != SourceWooCommerce {
		t.Fatalf("got %+v, expected product 11 with 4 variants and 2 options from WooCommerce data", got)
	}

	variant := got.Variants[0]
	hasExpectedPrice := variant.Price.String() == "9.90" && variant.Currency == "EUR" && !variant.CompareAtPrice.IsKnown()

	if variant.ID != "12" || variant.Stock != model.InStock || !hasExpectedPrice {
		t.Errorf("got first variant %+v, expected ID 12, in stock, at 9.90 EUR without a compare-at price", variant)
	}
}

// BenchmarkExtract compares parsing plus extraction with html.Parse on the dataset's product pages of 200 to 450 KB.
// It alternates the two, so that machine load affects both equally, and reports the ratio of their minimum durations.
func BenchmarkExtract(b *testing.B) {
	type timedPage struct {
		body                           []byte
		parseDuration, extractDuration time.Duration
	}

	var pages []timedPage
	for _, fileName := range slices.Concat(shareddata.Glob(b, "product-pages/*.gz"), shareddata.Glob(b, "shop-pages/*product*.gz")) {
		body := shareddata.ReadFile(b, fileName)
		if len(body) >= 200_000 && len(body) <= 450_000 {
			pages = append(pages, timedPage{body: body, parseDuration: time.Hour, extractDuration: time.Hour})
		}
	}

	pageURL := &url.URL{Scheme: "https", Host: "shop.example", Path: "/product"}
	for b.Loop() {
		for i := range pages {
			page := &pages[i]
			start := time.Now()

			if _, err := html.Parse(bytes.NewReader(page.body)); err != nil {
				b.Fatal(err)
			}

			page.parseDuration = min(page.parseDuration, time.Since(start))
			start = time.Now()

			document, err := htmldoc.Parse(page.body, "text/html", pageURL)
			if err != nil {
				b.Fatal(err)
			}

			Extract(document)
			page.extractDuration = min(page.extractDuration, time.Since(start))
		}
	}

	var ratios []float64
	for _, page := range pages {
		ratios = append(ratios, float64(page.extractDuration)/float64(page.parseDuration))
	}

	slices.Sort(ratios)
	b.ReportMetric(float64(len(pages)), "pages")
	b.ReportMetric(ratios[len(ratios)/2], "median-ratio")
	b.ReportMetric(ratios[len(ratios)-1], "worst-ratio")
}

func TestTermsOfRecordedPages(t *testing.T) {
	for file, expected := range map[string]string{
		"shopify/deathwish-selling-plans.html.gz":    "19.99; 39.98 subscription=27.99; ",
		"prestashop/esprit-barbecue-product.html.gz": "149.00 shipping=10.90",
	} {
		extraction := extractFromHTML(t, testProductURL, string(shareddata.ReadFile(t, "platforms/"+file)))
		if got := formatTerms(extraction, "FR"); !strings.HasPrefix(got, expected) {
			t.Errorf("%s: got %q, expected the prefix %q", file, got, expected)
		}
	}
}
