package merchantfeed

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
)

const awinFixture = `aw_deep_link,product_name,merchant_product_id,description,search_price,currency,delivery_cost,merchant_deep_link,in_stock,Fashion:size,rrp_price
https://network.example/click?p=1,Grüntee,T1,"Mild, grün.
https://shop.example/a, b, c",4.50,EUR,3.90,https://shop.example/tee?variant=1&utm_source=awin,1,100 g,
https://network.example/click?p=2,Grüntee,T2,,30.00,EUR,0,https://shop.example/tee?variant=2,0,1 kg,35.00
https://network.example/click?ued=https%3A%2F%2Fwww.shop.example%2Findex.php%3Fid%3D7,"Cup, 12""",C,,1299.00,EUR,,,1,,
`

const expectedAwinProducts = `index.php?id=7 Cup, 12" https://www.shop.example/index.php?id=7 [C : 1299.00 unknown EUR in + unknown]
tee Grüntee https://shop.example/tee?variant=1 [T1 100 g: 4.50 unknown EUR in + 3.90] [T2 1 kg: 30.00 35.00 EUR out + 0.00]
`

func compressZip(contentsByName map[string]string) string {
	var buffer bytes.Buffer

	archive := zip.NewWriter(&buffer)
	for name, content := range contentsByName {
		file, _ := archive.Create(name)
		_, _ = io.WriteString(file, content)
	}

	_ = archive.Close()

	return buffer.String()
}

// readTable returns the products of a feed as text, followed by its warnings, malformed IDs and error.
func readTable(t *testing.T, body string, mapping Mapping) string {
	t.Helper()

	var (
		recorder platformtest.Recorder
		text     strings.Builder
	)

	source := platform.Source{Fetcher: &platformtest.FakeFetcher{Handler: newFeedHandler(body)}, Root: platformtest.MustParseURL(testFeedURL)}
	summary, err := recorder.Crawl(t.Context(), Adapter{ShopName: "shop.example", Mapping: mapping}, source)

	for _, id := range slices.Sorted(maps.Keys(recorder.Items)) {
		item := recorder.Items[id]
		fmt.Fprint(&text, id, " ", item.Title, " ", item.URL)

		for _, variant := range item.Variants {
			fmt.Fprintf(&text, " [%s %s: %s + %s]", variant.ID, variant.Name, platformtest.FormatPriceState(variant.PriceState), variant.ShippingCost)
		}

		text.WriteString("\n")
	}

	text.WriteString(strings.Join(summary.Warnings, "; "))

	if len(recorder.MalformedIDs) > 0 {
		fmt.Fprintf(&text, "malformed: %q", recorder.MalformedIDs)
	}

	if err != nil {
		text.WriteString(err.Error())
	}

	return text.String()
}

func rewriteAwinFixture(t *testing.T, delimiter rune) string {
	t.Helper()

	records, err := csv.NewReader(strings.NewReader(awinFixture)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}

	var text strings.Builder

	writer := csv.NewWriter(&text)
	writer.Comma = delimiter

	if err := writer.WriteAll(records); err != nil {
		t.Fatal(err)
	}

	return text.String()
}

func TestAwinFeedIsReadAsItIsServedOrSaved(t *testing.T) {
	header, rows, _ := strings.Cut(awinFixture, "\n")
	decimalComma := strings.NewReplacer("4.50", "4,50", "3.90", "3,90", "1299.00", "1.299,00")

	for name, body := range map[string]string{
		"plain":            awinFixture,
		"gzip":             compressGzip(awinFixture),
		"zip":              compressZip(map[string]string{"feed.csv": awinFixture, "__MACOSX/._feed.csv": "x"}),
		"tabs":             rewriteAwinFixture(t, '\t'),
		"pipes":            rewriteAwinFixture(t, '|'),
		"decimal comma":    decimalComma.Replace(rewriteAwinFixture(t, ';')),
		"BOM and CRLF":     "\uFEFF" + strings.ReplaceAll(awinFixture, "\n", "\r\n"),
		"header spelling":  strings.ToUpper(strings.ReplaceAll(header, "_", " ")) + "\n" + rows,
		"title, empty row": "Export; May\n\n" + header + "\n,,,\n" + rows + ",,,\n",
	} {
		if got := readTable(t, body, Mapping{}); got != expectedAwinProducts {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestUnusableValuesAreNamed(t *testing.T) {
	for _, testCase := range []struct{ old, replacement, expected string }{
		{"1299.00", "1.299", `ambiguous or no amounts, and so unknown: 1 (the first: line 5, "1.299")`},
		{",0,1 kg", ",soon,1 kg", `stock values that are not understood: 1 (the first: line 4, "soon")`},
		{"1299.00", "1299,00", `malformed: ["index.php?id=7"]`},
		{"30.00", "30,00", `malformed: [""]`},
		{",EUR,", ",,", "set the shop's feed_currency"},
		{"https://shop.example/tee?variant=2", "https://other.example/tee", `left out: 1 (the first: line 4, "other.example")`},
		{"Fashion:size,rrp_price", "Fashion:size,ean", `not plain digits, and so unknown: 1 (the first: line 4, "35.00")`},
		{"rrp_price", "Search Price", `line 1 has 2 columns named "search_price"`},
		{"ü", "\xfc", "not UTF-8"},
	} {
		got := readTable(t, strings.ReplaceAll(awinFixture, testCase.old, testCase.replacement), Mapping{})
		if !strings.Contains(got, testCase.expected) {
			t.Errorf("with %q: got\n%s\nexpected %q", testCase.replacement, got, testCase.expected)
		}
	}

	got := readTable(t, compressZip(map[string]string{"a.csv": awinFixture, "b.csv": awinFixture}), Mapping{})
	if !strings.Contains(got, "2 files instead of one") {
		t.Errorf("two files in an archive: got %s", got)
	}
}

func TestMappingSelectsColumns(t *testing.T) {
	const body = "Name;Deeplink;Preis;Versand;Größe;Lager;Klick\n" +
		"Tee;https://network.example/c?u=https%3A%2F%2Fshop.example%2Ftee%3Fawc%3D1;4,50 €;gratis;S;ja;https://network.example/c?p=1\n" +
		"Tee;https://shop.example/tee;8,00 €;;L;nein;https://network.example/c?p=2\n"

	columns := map[string]string{"title": "name", "link": "Deeplink", "price": "Preis", "shipping": "Versand", "size": "Größe", "availability": "Lager"}

	for _, testCase := range []struct{ setting, column, expected string }{
		{"title", "Name", "tee Tee https://shop.example/tee [S S: 4.50 unknown EUR in + 0.00] [L L: 8.00 unknown EUR out + unknown]"},
		{"gtin", "EAN", `no column "EAN", which the shop's feed_columns.gtin names; its columns are Name, Deeplink,`},
		{"link", "Klick", `no link leads to a product of shop.example (the first: line 2, "network.example")`},
	} {
		mapping := Mapping{Columns: maps.Clone(columns)}
		mapping.Columns[testCase.setting] = testCase.column

		if got := readTable(t, body, mapping); !strings.Contains(got, testCase.expected) {
			t.Errorf("%s = %q: got\n%s\nexpected %s", testCase.setting, testCase.column, got, testCase.expected)
		}
	}
}
