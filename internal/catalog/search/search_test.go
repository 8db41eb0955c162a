package search

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestQueryVariantsMatchExpectedProduct(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	queriesByTitle := map[string][]string{ // each query must match only its title
		"Espresso Grinder":          {"ESPRESSO", "espreso", "epsresso", "wspresso", "expreso grindr", "espr", "grinders espresso", "grinder for espresso"},
		"Strawberries":              {"strawberry", "straw berries", "berries"},
		"Café Crème":                {"cafe creme", `"cafe creme"`, "CAFÉ", "cafe\u0301"},
		"Möhren Saft":               {"möhren", "moehren", "mohren", "möhre", "möhrensaft", `"moehren saft"`},
		"Gruener Hafer":             {"grüner", "gruener"},
		"Kaffeebohnen":              {"kaffee bohnen", "bohnen", "bohne", "kaffeebohne", "kaffee"},
		"Große Äpfel":               {"grosse", "apfel", "aepfel"},
		"IŞIK İncir Çayları":        {"ışık", "isik", "incir", "İNCİR", "çay"},
		"有机高山绿茶":                    {"绿茶", "茶", "高山绿茶", "有机 绿茶"},
		"コーヒー豆":                     {"コーヒー", "こーひー", "ｺｰﾋｰ", "豆"},
		"Whey 1000 g":               {"whey 1kg", "1 kg", "1000g", "whey 1,000 g", "1,0 kilo"},
		"Syrup 0,75l":               {"750ml", "75 cl", ".75 l"},
		"Oats 1 lb":                 {"454 g", "16oz"},
		"Sony WH-1000XM4":           {"wh-1000xm4", "wh1000xm4", "WH 1000XM4", "wh-1000-xm4", "ＷＨ－１０００ＸＭ４"},
		"Sony WH-1000XM5":           {"1000xm5"},
		"Vitamin B12":               {"b12", "b-12", "b 12"},
		"Plywood 4 ft. x 8 ft.":     {"plywood 4x8", `48" x 96"`, "4'x8'"},
		"Elbow 1-1/2 in.":           {"1 1/2 inch", `1.5"`},
		"Men's Fire Pit™":           {"mens", "men", "firepit", `"fire pit"`, "pit"},
		"Adjustable Poet Bookcases": {"case", "book case"},
	}

	f.RecordCrawlTitles("a.test", slices.Collect(maps.Keys(queriesByTitle))...)

	for title, queries := range queriesByTitle {
		for _, text := range queries {
			if f.assertTitles(Query{Text: text}, title).Partial {
				t.Errorf("%s: got a partial match, expected a full match", text)
			}
		}
	}

	for _, text := range []string{"wh-1000xm3", "b13", "2kg", "table", "pot", `"pit fire"`, `"espreso"`, "茶绿", "?!", "zzzzzz"} {
		f.assertTitles(Query{Text: text})
	}
}

func TestModelNumbersMatchInSecondaryFields(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	cable := storetest.NewProduct("1", "Cable", "1")
	cable.Description = "Type 12/3, size 10, black"
	cable.Variants[0].SKU = "AB-77"
	cable.Variants[0].GTIN = "4006381333931"
	f.RecordCrawl("a.test", cable)

	for _, text := range []string{"12/3", "ab-77", "ab77", "4006381333931", "size 10 in black"} {
		if f.assertTitles(Query{Text: text}, "Cable").Partial {
			t.Errorf("%s: got a partial match, expected a full match", text)
		}
	}

	f.assertTitles(Query{Text: "3/12"})
}

func TestPartialMatchPruningKeepsHighIDFTerms(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	frequentTitles := slices.Repeat([]string{"Tea"}, partialMatchPruningThreshold)
	rareTitles := slices.Repeat([]string{"Mug"}, minPartialMatches)
	f.RecordCrawlTitles("a.test", slices.Concat(frequentTitles, rareTitles)...)

	result := f.runSearch(Query{Text: "tea mug"})
	if !result.Partial || result.Total != minPartialMatches || result.Hits[0].Title != "Mug" {
		t.Errorf("got %q with total %d, expected %d partial matches of Mug", listTitles(result), result.Total, minPartialMatches)
	}
}

func TestPhrasesAndExclusions(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	phraseAcrossFields := storetest.NewProduct("3", "Beans, dark", "1")
	phraseAcrossFields.Brand = "Roast"
	f.RecordCrawl("a.test", storetest.NewProduct("1", "Dark roast", "1"),
		storetest.NewProduct("2", "Roast, dark and decaf", "1"), phraseAcrossFields)

	f.assertTitles(Query{Text: `"dark roast"`}, "Dark roast")
	f.assertTitles(Query{Text: `„dark roast`}, "Dark roast")
	f.assertTitles(Query{Text: `dark -decaf -bean`}, "Dark roast")
	f.assertTitles(Query{Text: `-"dark roast" -decaf`}, "Beans, dark")
	f.assertTitles(Query{Text: `dark - decaf`}, "Roast, dark and decaf")
	f.assertTitles(Query{Text: `dark-decaf`}, "Roast, dark and decaf")
	f.assertTitles(Query{Text: `dark roast -dark`})
}

func TestExactTermsRankFirstAndAreNotCorrected(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Toffee", "Coffee", "Coffee mug", "Teapot", "Pots", "Pot", "Potato")

	result := f.assertTitles(Query{Text: "toffee"}, "Toffee")
	if len(result.Corrections) > 0 {
		t.Errorf("got corrections %v, expected none", result.Corrections)
	}

	f.assertTitles(Query{Text: "pot"}, "Pot", "Pots")

	result = f.runSearch(Query{Text: "cofee"})
	if !slices.Equal(result.Corrections, []Correction{{Original: "cofee", Corrected: "coffee"}}) {
		t.Errorf("got corrections %v, expected cofee to coffee", result.Corrections)
	}
}

func TestPartialMatchesAreFlagged(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Blue kettle", "Blue enamel mug", "Green plate")

	if !f.assertTitles(Query{Text: "blue enamel saucer"}, "Blue enamel mug", "Blue kettle").Partial {
		t.Error("Partial is false although no product has all terms")
	}

	if f.assertTitles(Query{Text: "blue enamel"}, "Blue enamel mug").Partial {
		t.Error("Partial is true although a product has all terms")
	}

	f.assertTitles(Query{Text: `"blue kettle" enamel`}, "Blue kettle")
	f.assertTitles(Query{Text: "blue saucer -mug"}, "Blue kettle")
	f.assertTitles(Query{Text: "blue enamel", MinPrice: model.ParseAmount("99")})
}

func TestFieldWeightsAndScoreExplanations(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	described := storetest.NewProduct("1", "Mug", "1")
	tagged := storetest.NewProduct("2", "Scale", "1")
	titled := storetest.NewProduct("3", "Steel kettle", "1")
	described.Description = "<p>Goes with a steel&nbsp;<b>kettle</b></p><style>.hidden{}</style>"
	tagged.Tags = []string{"kettles", "steel"}
	f.RecordCrawl("a.test", described, tagged, titled)

	result := f.assertTitles(Query{Text: "steel kettle", Explain: true}, "Steel kettle", "Scale", "Mug")
	for _, hit := range result.Hits {
		explanation := hit.Explanation
		sum := 0.0
		for _, word := range explanation.Words {
			sum += word.Score
		}

		ratio := sum * explanation.TitleBoost * explanation.StaticBoost / explanation.Score
		if len(explanation.Words) != 2 || ratio < 0.9999 || ratio > 1.0001 {
			t.Errorf("%s: got %+v, expected 2 word scores that explain the total", hit.Title, explanation)
		}
	}

	f.assertTitles(Query{Text: "hidden"})
}

func TestPaginationIsConsistent(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	var titles []string
	for i := range 150 {
		titles = append(titles, strings.Repeat("very ", i%7)+"green "+strings.Repeat("fine ", i%3)+"tea n"+strconv.Itoa(i))
	}

	f.RecordCrawlTitles("a.test", titles...)
	var pagedTitles []string
	for offset := 0; offset < 200; offset += 25 {
		page := f.runSearch(Query{Text: "green tea", Offset: offset, Limit: 25})
		pagedTitles = append(pagedTitles, listTitles(page)...)
	}

	if len(pagedTitles) != len(titles) {
		t.Errorf("got %d hits, expected %d", len(pagedTitles), len(titles))
	}

	f.assertTitles(Query{Text: "green tea", Limit: 1000}, pagedTitles...)
}

func TestSuggestions(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", "Green tea", "Green teapot", "Black tea", "Red teal scarf", "Möhren")
	f.RecordCrawlTitles("hidden.test", "Green teaspoon")
	f.RequireNoError(f.Store.Catalog.DeleteShop(t.Context(), "hidden.test"))

	for text, expected := range map[string][]string{
		"te":       {"tea", "teal", "teapot"},
		"Green te": {"Green tea", "Green teapot"},
		"moh":      {"möhren"},
		"gren":     {"green"},
		"black sc": {},
		"":         {},
		"tea -gr":  {},
	} {
		got, err := f.searcher.Suggest(t.Context(), Query{Text: text})
		if err != nil || !slices.Equal(got, expected) {
			t.Errorf("%q: got %q, %v, expected %q", text, got, err, expected)
		}
	}
}

func TestFindMatchingProductsRequiresAllTermsAndFilters(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	teas := f.RecordCrawlTitles("a.test", "Green tea", "Black tea")
	f.RequireNoError(f.index.Sync(t.Context()))
	mugs := f.RecordCrawlTitles("b.test", "Green mug")

	for _, test := range []struct {
		query    Query
		expected []uint32
	}{
		{Query{}, slices.Concat(teas, mugs)},
		{Query{Text: "green"}, []uint32{teas[0], mugs[0]}},
		{Query{Text: "green", Shops: []string{"b.test"}}, mugs},
		{Query{Text: "black mug"}, nil},
	} {
		matches, err := f.searcher.FindMatchingProducts(t.Context(), test.query)
		f.RequireNoError(err)

		if got := matches.Products.ToArray(); !slices.Equal(got, test.expected) {
			t.Errorf("%s: got %v, expected %v", formatQuery(test.query), got, test.expected)
		}
	}
}

func FuzzQuery(f *testing.F) {
	catalog := newFixture(f)
	catalog.RecordCrawlTitles("a.test", "Möhren Saft 0,75 l", "Sony WH-1000XM4", "绿茶 2x250g", "Men's fire pit for the garden")

	for _, seed := range []string{`"a b" -c -"d`, "1 1/2\" x 3'", "wh-1000xm4 绿茶", "\xff-\u0301", "ǅ ŉ ﬃ ㍿", "for -pit", "mohrensaft s"} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		_, err := catalog.searcher.Search(t.Context(), Query{Text: text, Explain: true})
		if err != nil && !errors.Is(err, ErrInvalidQuery) {
			t.Fatal(err)
		}

		_, err = catalog.searcher.Suggest(t.Context(), Query{Text: text})
		if err != nil && !errors.Is(err, ErrInvalidQuery) {
			t.Fatal(err)
		}
	})
}

func TestCompoundInDescriptionIsNoMatchInAnySegment(t *testing.T) {
	f := newFixture(t)

	lamp := newTestProduct("Lamp", "20 EUR in")
	lamp.Description = "Fits on a bookcase."
	f.RecordCrawl("a.test", lamp, newTestProduct("Oak Bookcase", "90 EUR in"), newTestProduct("Book Stand", "10 EUR in"))

	f.assertTitles(Query{Text: "case"}, "Oak Bookcase")
	f.assertTitles(Query{Text: "bookcase"}, "Oak Bookcase", "Lamp")
}
