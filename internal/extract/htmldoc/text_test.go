package htmldoc

import (
	"net/url"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func parseDocument(t testing.TB, body string) *Document {
	t.Helper()

	document, err := Parse([]byte(body), "", &url.URL{Scheme: "https", Host: "shop.example", Path: "/a/b"})
	if err != nil {
		t.Fatal(err)
	}

	return document
}

var textCases = map[string]string{
	"<p>One  <b>two</b>\n three</p><p>four<BR>five":                      "One two three\nfour\nfive",
	"Salt <0.5&nbsp;g &amp; more&hellip; <":                              "Salt <0.5 g & more… <",
	`<a title="a > b" href=it's>x</a><!-- <p>no</p> -->y`:                "xy",
	"a<script>if (1<b) '</p>'</SCRIPT><style>p{}</style><svg/>b":         "ab",
	"Kaf\u00adfee\x1b[2J \u202eup":                                       "Kaffee[2J up",
	"x<table><tr><td><p>Fat</p></td> <td><p>2 g</p></td></tr></table>y":  "x\nFat\t2 g\ny",
	"x<table><tr><th><th>100 g<th>30 g<tr><td>Protein<td><td>24</table>": "x\n\t100 g\t30 g\nProtein\t\t24",
	"<ul><li>a</li><li></li><li>b</li></ul><img alt='cut":                "a\nb",
}

func TestExtractTextAndStripTagsAgree(t *testing.T) {
	for fragment, expected := range textCases {
		if got := StripTags(fragment); got != expected {
			t.Errorf("StripTags(%q) = %q, expected %q", fragment, got, expected)
		}

		if got := parseDocument(t, fragment).Text(); got != expected {
			t.Errorf("Text of %q = %q, expected %q", fragment, got, expected)
		}
	}
}

func FuzzStripTags(f *testing.F) {
	for fragment := range textCases {
		f.Add(fragment)
	}

	f.Fuzz(func(t *testing.T, fragment string) {
		text := StripTags(fragment)
		isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !utf8.ValidString(text) || strings.ContainsFunc(text, isControl) || strings.Contains(text, "\n\n") || strings.Contains(text, "  ") {
			t.Errorf("text %q is not normalized", text)
		}
	})
}

func BenchmarkStripTags(b *testing.B) {
	description := strings.Repeat(`<p class="lead"><strong>Washed coffee</strong> from the hills of Sidama, dried slowly on raised beds.</p>
<ul><li><span style="font-weight: 400;">Tastes of peach &amp; black tea, and is roasted for filter – every Tuesday.</span></li></ul>`, 5)
	b.SetBytes(int64(len(description)))

	for b.Loop() {
		StripTags(description)
	}
}
