package htmldoc

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func TestParseDecodesCharsets(t *testing.T) {
	for name, testCase := range map[string]struct{ body, contentType string }{
		"undeclared UTF-8 after a long head": {"<!--" + strings.Repeat(" ", 2000) + "--><p>Größe €", ""},
		"UTF-8 declared as Latin-1":          {"<p>Größe €", "text/html; charset=iso-8859-1"},
		"UTF-8 with a byte order mark":       {"\uFEFF<p>Größe €", ""},
		"undeclared Windows-1252":            {"<p>Gr\xf6\xdfe \x80", ""},
		"declared in the header":             {"<p>Gr\xf6\xdfe \xa4", "text/html; charset=iso-8859-15"},
		"declared in the page":               {"<meta charset=iso-8859-15><p>Gr\xf6\xdfe \xa4", "text/html"},
		"UTF-16":                             {"\xff\xfeG\x00r\x00\xf6\x00\xdf\x00e\x00 \x00\xac\x20", ""},
	} {
		document, err := Parse([]byte(testCase.body), testCase.contentType, nil)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}

		if got := document.Text(); got != "Größe €" {
			t.Errorf("%s: got text %q", name, got)
		}
	}
}

func TestParseRejectsDocumentsOverLimits(t *testing.T) {
	var unclosed strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}

	for cause, body := range map[string]string{
		"512":        strings.Repeat("<div>", 600),
		"tags":       strings.Repeat("<br>", maxTags+1),
		"attributes": "<p" + strings.Repeat(" a", maxAttributesPerTag+1) + ">",
		"unclosed":   "<p>" + unclosed.String() + strings.Repeat("<p>x", 10_000),
	} {
		if _, err := Parse([]byte(body), "", nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, expected an error that contains %q", err, cause)
		}
	}
}

func TestMetadataAndLinksAreExtracted(t *testing.T) {
	document := parseDocument(t, `<html lang="pt_br"><title> Café
		&amp; Co </title><base href="/shop/"><meta property="OG:Image" content="1.jpg"><meta property="og:image" content="2.jpg">
		<link rel="Shortcut Icon" href="i.png"><svg><title>Logo</title></svg><a name="top"></a><a href="%zz">broken</a>
		<a href=" legal?a=b c " title="Legal">Legal</a><a href="//Other.example/"><img alt="Imprint"></a><template><a href="x">x</a></template>`)
	if got := document.Title(); got != "Café & Co" {
		t.Errorf("got title %q", got)
	}

	if got := document.Language(); got != "pt-BR" {
		t.Errorf("got language %q", got)
	}

	if got := document.MetaValues("og:image"); !slices.Equal(got, []string{"1.jpg", "2.jpg"}) {
		t.Errorf("got images %q", got)
	}

	var links []string
	for _, link := range append(document.Links(), document.FindLinksByRel("icon")...) {
		links = append(links, link.URL.String()+" "+link.Text)
	}

	expected := []string{"https://shop.example/shop/legal?a=b%20c Legal", "https://other.example/ Imprint", "https://shop.example/shop/i.png "}
	if !slices.Equal(links, expected) {
		t.Errorf("got links %q, expected %q", links, expected)
	}
}

func TestIsChallenge(t *testing.T) {
	menu := strings.Repeat(`<a href="/x">x</a>`, 20)
	for _, testCase := range []struct {
		status   int
		header   http.Header
		body     string
		expected bool
	}{
		{403, http.Header{"Cf-Mitigated": {"challenge"}}, "", true},
		{202, http.Header{"X-Amzn-Waf-Action": {"challenge"}}, "", true},
		{200, nil, "\n<!DOCTYPE html><title>Just a moment...</title>", true},
		{200, nil, `<html><div id="px-captcha"></div>`, true},
		{503, nil, `<script>window._cf_chl_opt={}</script>` + menu, true},
		{200, nil, `<title>Just a Moment... Tea</title>` + menu, false},
		{200, nil, `<title>Contact</title><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script><div class="g-recaptcha">`, false},
		{200, nil, `{"products":[{"body_html":"<title>Just a moment...</title>"}]}`, false},
		{403, nil, `<title>Forbidden</title>`, false},
	} {
		if got := IsChallenge(testCase.status, testCase.header, []byte(testCase.body)); got != testCase.expected {
			t.Errorf("IsChallenge(%d, %v, %.50q) = %v", testCase.status, testCase.header, testCase.body, got)
		}
	}
}

func TestDatasetPagesParseAndAreNotChallenges(t *testing.T) {
	for _, name := range slices.Concat(shareddata.Glob(t, "home-pages/*.gz"), shareddata.Glob(t, "legal-notices/*.gz")) {
		body := shareddata.ReadFile(t, name)
		if _, err := Parse(body, "", nil); err != nil || IsChallenge(http.StatusOK, nil, body) {
			t.Errorf("%s: rejected or classified as a challenge (error: %v)", name, err)
		}
	}
}
