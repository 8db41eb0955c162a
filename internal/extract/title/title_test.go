package title_test

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/title"
)

// joinSpans returns the words of each span of kind, with "; " between spans.
func joinSpans(parsed *title.Title, kind title.Kind) string {
	var texts []string
	for span := range parsed.SelectSpans(kind) {
		texts = append(texts, strings.Join(parsed.Tokens[span.Start:span.End].Words(), " "))
	}

	return strings.Join(texts, "; ")
}

func TestBrandIsMasked(t *testing.T) {
	for _, test := range []struct{ text, brand, expected string }{
		{"Cliff Protein Creatine 500 g", "Cliff Protein", "cliff protein"},
		{"NORTHPEAK Whey", "North Peak", "northpeak"},
		{"North-Peak® Whey", "NorthPeak GmbH", "north peak"},
		{"Northpeak Nutrition Whey", "Northpeak", "northpeak nutrition"},
		{"Northpeak Whey", "The Northpeak Nutrition Co.", "northpeak"},
		{"Marlow's Espresso", "Marlow", "marlow s"},
		{"Bakers Pick Zinc", "Baker's Pick", "bakers pick"},
		{"Oak & Ash Espresso", "Oak and Ash Coffee Roasters", "oak ash"},
		{"Zinc 60 caps - 9Fuel", "9fuel", "9 fuel"},
		{"Whey Labs Creatine", "Whey Labs", "whey labs"},
		{"Whey Isolate", "Whey Labs", ""},
		{"Ultra Prime Whey", "Prime Nutrition", ""},
		{"Whey Protein Vanilla", "Whey Protein", ""},
		{"Organic Coffee Beans", "Coffee Beans", ""},
		{"Creatine Monohydrate 1 kg", "Creatine Monohydrate", ""},
		{"Night Owl", "Night Owl", ""},
		{"Peaks Whey", "Peak", ""},
		{"Whey - 1 kg", "-", ""},
	} {
		got := joinSpans(new(title.Parser).Parse(test.text, test.brand), title.Brand)
		if got != test.expected {
			t.Errorf("%q by %q: got brand %q, expected %q", test.text, test.brand, got, test.expected)
		}
	}
}

func TestClauses(t *testing.T) {
	for text, expected := range map[string]string{
		"Whey 1 kg + free shaker 700 ml":    "free shaker 700 ml",
		"Whey with free shaker 2 kg":        "with free shaker",
		"Whey 2 kg + Creatine 250 g gratis": "creatine 250 g gratis",
		"Kreatin inkl. Messlöffel 500 g":    "inkl messloffel",
		"Kreatin 300 g - Shaker Hediyeli":   "shaker hediyeli",
		"Whey 1 kg (shaker offert)":         "shaker offert",
		"Free Shaker + Whey 1 kg":           "free shaker",
		"Case for Phone 15":                 "for phone 15",
		"Kapseln für Siebträger 50 Stück":   "fur siebtrager",
		"Sugar Free Syrup":                  "",
		"BPA Free Shaker":                   "",
		"Whey + Gluten Free Oats":           "",
		"Whey + Creatine":                   "",
		"Zinc with Selenium":                "",
		"Bars 2 + 1":                        "",
		"Coffee 500 g + 100 g free":         "",
		"Coffee 3 for 2":                    "",
		"BCAA for Women":                    "",
		"Glass Pour Over Dripper":           "",
		"Free Shaker":                       "",
	} {
		if got := joinSpans(new(title.Parser).Parse(text, ""), title.Clause); got != expected {
			t.Errorf("%q: got clause %q, expected %q", text, got, expected)
		}
	}
}

func TestHeadNounClass(t *testing.T) {
	for expected, texts := range map[title.Class][]string{
		title.Substance: {
			"Banana Bread Whey", "Whey Protein Chocolate Brownie", "Iced Coffee | Whey Protein", "Creatine + free shaker",
			"Whey 2 kg Shaker", "Magnesium 1 Bottle", "Proteína sabor galleta", "Protein Chocolate Cookie 2 kg",
		},
		title.Substance | title.Brew: {"Grüner Tee", "Café pour machine", "Thé de Noël", "Espresso - Chocolate, Biscuit", "Mocha Cake Coffee"},
		title.Powder:                 {"Créatine en poudre", "Eiweißpulver Keks", "Protein Powder - Brownie Bites"},
		title.Capsule:                {"Green Tea 90 Capsules", "Creatine Caps", "Cápsulas de café", "Kaffeekapseln"},
		title.Bar:                    {"Whey Protein Bar", "Barrita de proteína", "Barre Whey", "Proteinriegel Kaffee"},
		title.Snack:                  {"Protein Cookie", "Protein Peanut Butter Cookie", "Coffee Biscuits"},
		title.Food:                   {"Protein Pancake Mix", "Sirop de café", "Kaffeesirup"},
		title.Cosmetic:               {"Serum Vitamin C", "Vitamin A Serum", "Kettle Descaler", "Kaffeeseife"},
		title.Merchandise:            {"Creatine Team Tee", "Camiseta Whey", "Hoodie Creatine", "Whey Club - T-Shirt", "Kreatin Havlusu"},
		title.Vessel:                 {"Bottle 900 ml", "Creatine Steel Bottle", "Tasse à café", "Shaker Whey 700 ml", "Kahve Fincanı"},
		title.Device:                 {"Coffee Grinder", "Moulin à café", "Machine à café", "Creatine Scoop", "Koffiemolen"},
		title.Accessory:              {"Coffee Capsule Holder", "Kaffeefilter", "Filtros de café"},
		0:                            {"", "Merlot 750 ml Bottle", "Pfefferminz Tee", "The Ethiopia Guji"},
	} {
		for _, text := range texts {
			if got := new(title.Parser).Parse(text, "").Head; got.Class != expected {
				t.Errorf("%q: got head %+v, expected class %d", text, got, expected)
			}
		}
	}
}

func TestParserReusesResultsAndKeepsThemIntact(t *testing.T) {
	var parser title.Parser

	first := parser.Parse("Acme Whey + free shaker", "Acme")
	other := parser.Parse("Acme Whey + free shaker", "")

	if parser.Parse("Acme Whey + free shaker", "") != other || joinSpans(other, title.Brand) != "" {
		t.Error("expected one result without a brand for a text without one")
	}

	parser.ParseInto(new(title.Title), "Coffee Grinder", "")

	if got := joinSpans(first, title.Brand); got != "acme" {
		t.Errorf("got brand %q after another parse", got)
	}
}

func assertInvariants(t *testing.T, parsed *title.Title) {
	t.Helper()

	end := 0
	for _, span := range parsed.Spans {
		if span.Start != end || span.End <= span.Start {
			t.Fatalf("span %+v does not continue at token %d", span, end)
		}

		end = span.End
	}

	if end != len(parsed.Tokens) || parsed.SubjectEnd > end {
		t.Fatalf("got %d tokens, but the spans end at %d and the subject at %d", len(parsed.Tokens), end, parsed.SubjectEnd)
	}

	if parsed.Head.Class != 0 && !slices.Contains(parsed.Nouns, parsed.Head) || parsed.Head.End > end {
		t.Fatalf("head %+v is not among the nouns %+v", parsed.Head, parsed.Nouns)
	}
}

// FuzzParse also parses a sample of the texts repeated to 512 KiB. A linear parse takes a fraction of a second;
// a quadratic stage exceeds the fuzzer's limit for one input.
func FuzzParse(f *testing.F) {
	const (
		repeatedBytes  = 512 << 10
		sampleInterval = 8192
	)

	f.Add("Acme's Whey Protein Cookies & Cream 2 x 1 kg + free shaker 700 ml (30 servings) ", "Acme Nutrition")
	f.Add("Tasse à café für AB-1200 | inkl. Löffel ", "Tasse")
	f.Add("a a + with for free mug ", "a a")
	f.Add("\xff-® ", "®")

	f.Fuzz(func(t *testing.T, text, brand string) {
		var parser title.Parser

		parsed := parser.Parse(text, brand)
		assertInvariants(t, parsed)

		var reused title.Title
		parser.ParseInto(&reused, "Acme Cocoa Whey WP-1000X 2 x 1 kg, 500 mg + free shaker", "Acme")
		parser.ParseInto(&reused, text, brand)

		// Formatting treats an empty slice like a nil one.
		if actual, expected := fmt.Sprint(reused), fmt.Sprint(*parsed); actual != expected {
			t.Errorf("ParseInto returns %s, expected %s", actual, expected)
		}

		if crc32.ChecksumIEEE([]byte(text))%sampleInterval == 1 {
			assertInvariants(t, parser.Parse(strings.Repeat(text, repeatedBytes/(len(text)+1)), brand))
		}
	})
}
