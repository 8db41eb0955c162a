package merchantfeed

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
)

const testFeedURL = "https://shop.example/feed"

var testNow = time.Date(2030, time.May, 15, 12, 0, 0, 0, time.UTC)

const rssFixture = `<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Shop</title>
<item><g:id>t1</g:id><g:item_group_id>t</g:item_group_id><title>Thé &amp; Co - 100 g</title><link>https://shop.example/t?v=1</link>
 <description><![CDATA[<p>No </item> here</p>]]></description><g:shipping><g:price>3.00 EUR</g:price></g:shipping>
 <g:price>5.00 EUR</g:price><g:sale_price>4.00 EUR</g:sale_price><g:sale_price_effective_date>2030-05-01T00:00+0100/2030-05-15</g:sale_price_effective_date>
 <g:availability>in stock</g:availability><g:size>100 g</g:size><g:color>black</g:color><g:gtin>2000000000015</g:gtin><g:brand>Leaf</g:brand>
 <g:product_type>Drinks &gt; Tea</g:product_type><g:image_link>https://shop.example/1.jpg</g:image_link>
 <g:additional_image_link>https://shop.example/2.jpg</g:additional_image_link><g:additional_image_link>https://shop.example/3.jpg</g:additional_image_link></item>
<!-- <item><g:id>old</g:id></item> -->
<item><g:id>c</g:id><g:title>"Big" cup</g:title><g:link>https://shop.example/c</g:link><g:price>1.299,50 EUR</g:price><g:availability>preorder</g:availability></item>
<item><g:id>t2</g:id><g:item_group_id>t</g:item_group_id><title>Thé &amp; Co - 1 kg</title><link>https://shop.example/t?v=2</link>
 <g:price>EUR 40</g:price><g:availability>out_of_stock</g:availability><g:size>1 kg</g:size><g:color>black</g:color></item>
</channel></rss>`

const tsvFixture = "Our feed\n\nID\tItem Group ID\ttitle\tlink\tdescription\tprice\tsale price\tsale_price_effective_date\tavailability\tsize\tcolor\tgtin\tbrand\tproduct_type\timage_link\tadditional_image_link\tshipping\n" +
	"t1\tt\tThé & Co - 100 g\thttps://shop.example/t?v=1\t\"<p>No </item> here</p>\"\t5.00 EUR\t4.00 EUR\t2030-05-01/2030-05-15T23:00:00Z\tin_stock\t100 g\tblack\t2000000000015\tLeaf\tDrinks > Tea\thttps://shop.example/1.jpg\thttps://shop.example/2.jpg, https://shop.example/3.jpg\t3.00 EUR\n" +
	"c\t\t\"Big\" cup\thttps://shop.example/c\t\t1,299.50 EUR\t0.00 EUR\t\tbackorder\n" +
	"t\t\tThé & Co\thttps://shop.example/t\t\t4.00 EUR\n" +
	"t2\tt\tThé & Co - 1 kg\thttps://shop.example/t?v=2\t\t40.00 EUR\t\t\tout of stock\t1 kg\tblack\n"

func newFeedHandler(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func crawlFeed(body string, recorder *platformtest.Recorder, now time.Time) (platform.Summary, error) {
	source := platform.Source{
		Fetcher: &platformtest.FakeFetcher{Handler: newFeedHandler(body)},
		Root:    platformtest.MustParseURL(testFeedURL),
		Now:     now,
	}

	return recorder.Crawl(context.Background(), Adapter{ShopName: "shop.example"}, source)
}

func compressGzip(text string) string {
	var buffer bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()

	return buffer.String()
}

func TestAllFormatsYieldSameProducts(t *testing.T) {
	inEuros := func(price, compareAtPrice string, stock model.Stock) model.PriceState {
		return model.NewPriceState(model.ParseAmount(price), model.ParseAmount(compareAtPrice), "EUR", stock)
	}

	expected := []model.Product{{
		ID: "t", Title: "Thé & Co", URL: "https://shop.example/t?v=1", Description: "<p>No </item> here</p>",
		Brand: "Leaf", Categories: []string{"Drinks", "Tea"}, Options: []string{"Size"},
		Attributes: []model.Attribute{{Name: "Color", Value: "black"}},
		Images:     []string{"https://shop.example/1.jpg", "https://shop.example/2.jpg", "https://shop.example/3.jpg"},
		Variants: []model.Variant{
			{ID: "t1", SKU: "t1", Name: "100 g", GTIN: "2000000000015", PriceState: inEuros("4", "5", model.InStock), ShippingCost: model.ParseAmount("3")},
			{ID: "t2", SKU: "t2", Name: "1 kg", Link: "https://shop.example/t?v=2", PriceState: inEuros("40", "", model.OutOfStock)},
		},
	}, {
		ID: "c", Title: `"Big" cup`, URL: "https://shop.example/c",
		Variants: []model.Variant{{ID: "c", SKU: "c", PriceState: inEuros("1299.5", "", model.InStock), Backorder: true}},
	}}

	utf16Encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	utf16Feed, _ := utf16Encoder.String(strings.ReplaceAll(tsvFixture, "\n", "\r\n"))
	latin1Feed, _ := charmap.ISO8859_1.NewEncoder().String(strings.Replace(rssFixture, "UTF-8", "ISO-8859-1", 1))

	rssToAtom := strings.NewReplacer(
		"<rss", "<feed", "</rss>", "</feed>",
		"<channel>", "", "</channel>", "",
		"<item>", "<entry><id>urn:x</id>", "></item>", "></entry>",
		"description>", "summary>",
		"<link>", `<link rel="self" href="/x"/><link href="`, "</link>", `"/>`,
	)

	for name, body := range map[string]string{
		"RSS":     rssFixture,
		"Atom":    rssToAtom.Replace(rssFixture),
		"Latin-1": latin1Feed,
		"gzip":    compressGzip(rssFixture),
		"TSV":     "\uFEFF" + tsvFixture,
		"UTF-16":  utf16Feed,
	} {
		var recorder platformtest.Recorder

		summary, err := crawlFeed(body, &recorder, testNow)
		if err != nil || summary.Info.Currency != "EUR" || recorder.ChangedCount != 2 || len(recorder.MalformedIDs) > 0 {
			t.Errorf("%s: got %d products, malformed IDs %q, summary %+v and error %v, expected 2 products in EUR",
				name, recorder.ChangedCount, recorder.MalformedIDs, summary, err)
		}

		got := []model.Product{recorder.Items["t"].Product, recorder.Items["c"].Product}
		if diff := cmp.Diff(expected, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// Fingerprints are stored, so a different value makes the next crawl treat every product as changed.
func TestFingerprintIsStable(t *testing.T) {
	const expected uint64 = 0x77addd7301b6de83

	var recorder platformtest.Recorder

	_, err := crawlFeed(rssFixture, &recorder, testNow)
	if err != nil {
		t.Fatal(err)
	}

	if got := recorder.Items["t"].Fingerprint; got != expected {
		t.Errorf("got fingerprint %#x, expected %#x", got, expected)
	}
}

func TestSalePriceExpiresInUnchangedFeed(t *testing.T) {
	const crawlInterval = 7 * time.Hour

	var recorder platformtest.Recorder

	for i, expected := range []string{"4.00 5.00 EUR in", "4.00 5.00 EUR in", "5.00 unknown EUR in"} {
		_, err := crawlFeed(rssFixture, &recorder, testNow.Add(time.Duration(i)*crawlInterval))

		got := platformtest.FormatPriceState(recorder.Items["t"].Variants[0].PriceState)
		if err != nil || got != expected {
			t.Errorf("crawl %d: got %s and error %v, expected %s", i, got, err, expected)
		}
	}

	if recorder.ChangedCount != 3 {
		t.Errorf("got %d changed products, expected 3", recorder.ChangedCount)
	}
}

func TestAmbiguousPricesAreUnknown(t *testing.T) {
	for _, fields := range []itemFields{
		{fieldRegularPrice: "1.299 EUR"},
		{fieldRegularPrice: "-5.00 EUR"},
		{fieldRegularPrice: "ask us"},
		{fieldRegularPrice: "#DIV/0!"},
		{fieldRegularPrice: "5.00 EUR", fieldSalePrice: "4.00 EUR", fieldSaleDates: "until Easter"},
	} {
		item := feedItem{fields: fields}

		state, _ := item.computePriceState(testNow)
		if state.Price.IsKnown() {
			t.Errorf("%q: got %s, expected an unknown price", fields, state.Price)
		}
	}
}

func TestFindCommonTitlePrefix(t *testing.T) {
	for titles, expected := range map[string]string{
		"Whey 1 kg|Whey 1 lb": "Whey",
		"No 5|No 5":           "No 5",
		"Tea|Teapot":          "",
		"Tea|Tea large":       "Tea",
	} {
		if got := findCommonTitlePrefix(strings.Split(titles, "|")); got != expected {
			t.Errorf("%s: got %q, expected %q", titles, got, expected)
		}
	}
}

func TestFailuresAreClassifiedByCause(t *testing.T) {
	compressed := compressGzip(tsvFixture)

	for body, cause := range map[string]platform.Cause{
		"<html><title>Shop</title>":              platform.CauseNotFound,
		"id,name,url\n1,Tea,x":                   platform.CauseNotFound,
		"":                                       platform.CauseBadResponse,
		strings.TrimSuffix(rssFixture, "</rss>"): platform.CauseBadResponse,
		compressed[:len(compressed)-9]:           platform.CauseBadResponse,
	} {
		var recorder platformtest.Recorder

		_, err := crawlFeed(body, &recorder, testNow)
		platformtest.AssertCause(t, err, cause)

		if recorder.ChangedCount > 0 {
			t.Errorf("%.20q: got %d products, expected none", body, recorder.ChangedCount)
		}
	}
}

func TestMalformedItemIsSkipped(t *testing.T) {
	var recorder platformtest.Recorder

	body := strings.Replace(rssFixture, "<item>", "<item><g:id>x</g:id><title>a < b\x01<item>", 1)

	_, err := crawlFeed(body, &recorder, testNow)
	if err != nil || recorder.ChangedCount != 2 || len(recorder.MalformedIDs) != 1 {
		t.Errorf("got %d products, malformed IDs %q and error %v, expected 2 products and 1 malformed",
			recorder.ChangedCount, recorder.MalformedIDs, err)
	}
}

func TestLargeFeedIsStreamed(t *testing.T) {
	description := strings.Repeat("Leaf ", 2000)

	for _, format := range []struct{ header, itemTemplate, footer, sizeLimit string }{
		{
			header: "<rss>",
			itemTemplate: "<item><g:id>%d</g:id><g:item_group_id>g%d</g:item_group_id><title>Tea</title><link>/t</link>" +
				"<description><![CDATA[%s]]></description></item>",
			footer:    "</rss>",
			sizeLimit: "more than 2 MiB",
		},
		{
			header:       "id\titem_group_id\ttitle\tlink\tdescription\n",
			itemTemplate: "%d\tg%d\tTea\t/t\t\"%s\n\"\n",
			sizeLimit:    "exceeds 1 MiB",
		},
	} {
		var items strings.Builder
		for id := range 600 {
			fmt.Fprintf(&items, format.itemTemplate, id, id%300, description)
		}

		var recorder platformtest.Recorder

		_, err := crawlFeed(format.header+items.String()+format.footer, &recorder, testNow)
		if err != nil || recorder.ChangedCount != 300 {
			t.Fatalf("got %d products and error %v, expected 300", recorder.ChangedCount, err)
		}

		for id, got := range recorder.Items {
			if len(got.Variants) != 2 || strings.Count(got.Description, "Leaf") != 2000 {
				t.Fatalf("product %s: got %d variants and %d bytes of description, expected 2 and the whole description",
					id, len(got.Variants), len(got.Description))
			}
		}

		oversizedItem := fmt.Sprintf(format.itemTemplate, 1, 1, strings.Repeat(description, 500))

		_, err = crawlFeed(format.header+oversizedItem+format.footer, &recorder, testNow)
		if err == nil || !strings.Contains(err.Error(), format.sizeLimit) {
			t.Errorf("oversized item: got error %v, expected the item size limit", err)
		}
	}
}

func TestItemLimitIsEnforced(t *testing.T) {
	var recorder platformtest.Recorder

	_, err := crawlFeed("id\ttitle\tlink\tprice\n"+strings.Repeat("1\tTea\n", maxItems+1), &recorder, testNow)
	if err == nil || !strings.Contains(err.Error(), "more than 500000 items") || recorder.ChangedCount > 0 {
		t.Errorf("got %d products and error %v, expected none and the item count limit", recorder.ChangedCount, err)
	}
}

// buildGroupedFeed returns a TSV feed of itemCount items. computeGroupID maps an item's index to its product.
func buildGroupedFeed(itemCount int, computeGroupID func(int) int) string {
	var feed strings.Builder
	feed.WriteString("id\titem_group_id\ttitle\tlink\tprice\n")

	for i := range itemCount {
		fmt.Fprintf(&feed, "v%d\t%d\tTea\thttps://shop.example/t\t1 EUR\n", i, computeGroupID(i))
	}

	return feed.String()
}

func TestVariantLimitIsEnforced(t *testing.T) {
	var recorder platformtest.Recorder

	feed := buildGroupedFeed(platform.MaxVariants+1, func(int) int { return 1 })

	_, err := crawlFeed(feed, &recorder, testNow)
	if err != nil || len(recorder.MalformedIDs) != 1 || recorder.ChangedCount > 0 {
		t.Errorf("got %d products, malformed IDs %q and error %v, expected only 1 malformed",
			recorder.ChangedCount, recorder.MalformedIDs, err)
	}
}

func TestDecompressedSizeLimitIsEnforced(t *testing.T) {
	item := "<item><title>" + strings.Repeat("a", 1<<20) + "</title></item>"
	body := compressGzip("<rss><channel>" + strings.Repeat(item, 65))

	_, err := crawlFeed(body, &platformtest.Recorder{}, testNow)
	if !strings.Contains(fmt.Sprint(err), "more than 64 MiB") {
		t.Errorf("got error %v, expected the feed size limit", err)
	}
}

func TestBufferedItemsCountAsRetainedMemory(t *testing.T) {
	// Each product has two items, which are the given distance apart.
	for distance, expectedErr := range map[int]error{1: nil, 500: platformtest.ErrMemoryLimit} {
		feed := buildGroupedFeed(1000, func(i int) int { return i%distance + i/(2*distance)*distance })

		_, err := crawlFeed(feed, &platformtest.Recorder{MaxMemoryBytes: 100_000}, testNow)
		if !errors.Is(err, expectedErr) {
			t.Errorf("distance %d: got error %v, expected %v", distance, err, expectedErr)
		}
	}
}

func FuzzFeed(f *testing.F) {
	f.Add(rssFixture)
	f.Add(tsvFixture)
	f.Add(awinFixture)
	f.Add(compressZip(map[string]string{"feed.csv": awinFixture}))
	f.Add("id;structured_title;link;price;shipping;installment\n1;:\"Tea\";/t;9 EUR;DE:::4,95 EUR,AT:::9 EUR;3:3 EUR")

	f.Fuzz(func(t *testing.T, body string) {
		var recorder platformtest.Recorder
		if _, err := crawlFeed(body, &recorder, testNow); err == nil {
			recorder.AssertStorable(t)
		}
	})
}

func BenchmarkRSS(b *testing.B) {
	const itemTemplate = `<item><g:id>%d</g:id><title>Tea %[1]d</title><link>https://shop.example/%[1]d</link><description>%s</description>
			<g:price>5.00 EUR</g:price><g:availability>in_stock</g:availability></item>`

	var items strings.Builder
	for id := range 1000 {
		fmt.Fprintf(&items, itemTemplate, id, strings.Repeat("Leaves &amp; buds. ", 50))
	}

	platformtest.RunBenchmark(b, Adapter{}, testFeedURL, newFeedHandler("<rss>"+items.String()+"</rss>"))
}
