package tabular_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/shopwren/shopwren/internal/extract/tabular"
)

func formatShopList(text string) string {
	var results []string
	for entry, err := range tabular.ReadShopList(strings.NewReader(text)) {
		switch {
		case err != nil:
			results = append(results, "ERROR "+err.Error())
		case entry.IsTitle:
		case entry.Err != nil:
			results = append(results, "INVALID "+entry.Err.Error())
		default:
			results = append(results, entry.ShopURL.Name+entry.Field("note"))
		}
	}

	return strings.Join(results, " ")
}

func TestReadShopListAcceptsCommonFormats(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Name\tURL\r\nA\ta.test\r\nB\tb.test\r\n")
	if err != nil {
		t.Fatal(err)
	}

	const expected = "a.test b.test"
	for name, text := range map[string]string{
		"plain":             "a.test\nb.test",
		"byte order mark":   "\uFEFFa.test\r\n\r\nb.test\r\n",
		"CR line endings":   "a.test\rb.test\r",
		"comments":          "# mine, all of them\na.test  # good\n  b.test\n",
		"full URLs":         "HTTPS://WWW.A.TEST/products/x?y=1,2\nb.test./",
		"title":             "My shops, January\n\na.test\nb.test\n",
		"semicolons":        "Shops;;\n;;\nName;Web Site;Price\nA;a.test;1,50\n\"B; Ltd\";b.test;2,50\n",
		"sep declaration":   "sep=;\nshop;x\na.test;1\nb.test;2\n",
		"named shop column": "Shop,URL,Mail\nAlpha,a.test,x@c.test\nB.B,b.test,y@c.test\n",
		"no header":         "1,Alpha,a.test,9.90\n2,Beta,b.test,8.50\n",
		"column by header":  "source,domain\nx.test,a.test\nx.test,b.test\n",
		"UTF-16":            utf16,
	} {
		if got := formatShopList(text); got != expected {
			t.Errorf("%s: got %q, expected %q", name, got, expected)
		}
	}
}

func TestReadShopListReportsErrors(t *testing.T) {
	for text, expected := range map[string]string{
		"a.test\nnonsense\nb.test": `a.test INVALID line 2: "nonsense" names no shop: "nonsense" lacks an ending such as .com b.test`,
		"a.test,b.test\n":          "INVALID line 1: found two URLs",
		"hello\nworld\n":           "ERROR found no host name",
		"PK\x03\x04":               "ERROR read .xlsx workbook",
		"a\x00.\x00t\x00":          "ERROR not UTF-8 text: NUL byte",
		"shop,NOTE\na.test,!\n":    "a.test!",
		"a.test\n" + strings.Repeat("x", tabular.MaxRowBytes+1): "ERROR line 2 exceeds 1 MiB",
	} {
		if got := formatShopList(text); !strings.HasPrefix(got, expected) {
			t.Errorf("%.30q: got %s, expected %s", text, got, expected)
		}
	}
}

func TestReadShopListStreamsPastSample(t *testing.T) {
	if got := strings.Count(formatShopList(strings.Repeat("a.test\n", 1000)), "a.test"); got != 1000 {
		t.Errorf("got %d entries, expected 1000", got)
	}
}

func FuzzReadShopList(f *testing.F) {
	f.Add("Name;URL\n\"A\";a.test\n")
	f.Fuzz(func(t *testing.T, text string) {
		for entry, err := range tabular.ReadShopList(strings.NewReader(text)) {
			if err == nil && entry.Err == nil && entry.ShopURL.Name == "" {
				t.Error("entry has neither a URL nor an error")
			}
		}

		if got := tabular.UnescapeFormula(tabular.EscapeFormula(text)); got != text {
			t.Errorf("escape round trip: got %q, expected %q", got, text)
		}
	})
}
