package robots

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func evaluateURL(t *testing.T, file *File, rawURL string, tokens ...string) Decision {
	t.Helper()

	parsed, err := url.Parse(rawURL)
	if err != nil {
		t.Fatal(err)
	}

	return file.FindGroup(tokens...).Evaluate(parsed)
}

func TestConformanceCases(t *testing.T) {
	type conformanceCase struct {
		ID, Agent, URL string
		Robots         []byte `json:"robots_base64"`
		Allowed        bool
	}

	for _, test := range shareddata.ReadJSONLines[conformanceCase](t, "robots/cases.jsonl") {
		got := evaluateURL(t, Parse(test.Robots), test.URL, test.Agent)
		if got.Allowed != test.Allowed {
			t.Errorf("%s: %s: got %+v, expected Allowed=%t", test.ID, test.URL, got, test.Allowed)
		}
	}
}

func TestShopifyDefaultRobots(t *testing.T) {
	file := Parse(shareddata.ReadFile(t, "robots/shopify-2021.txt"))

	for path, isAllowed := range map[string]bool{
		"/products.json?limit=250&page=2": true,
		"/meta.json":                      true,
		"/policies/legal-notice":          false,
		"/collections/a+b":                false,
	} {
		got := evaluateURL(t, file, "https://shop.example"+path, "Shopwren")
		if got.Allowed != isAllowed {
			t.Errorf("%s: got %+v, expected Allowed=%t", path, got, isAllowed)
		}
	}

	if len(file.Ignored) != 0 || len(file.Sitemaps) == 0 {
		t.Errorf("got ignored lines %v and sitemaps %v, expected only sitemaps", file.Ignored, file.Sitemaps)
	}
}

func TestPathNormalization(t *testing.T) {
	for _, test := range []struct {
		pattern, path string
		matches       bool
	}{
		{"/tee", "/%74%65e", true},
		{"/%7euser", "/~user", true},
		{"/grün", "/gr%c3%bcn", true},
		{"/a%2Fb", "/a/b", false},
		{"/go?to=https://a.example", "/go?to=https%3a%2F%2Fa.example", true},
		{"/go?to=https%3A%2F%2Fa.example", "/go?to=https://a.example", true},
		{"/*to=%2F", "/go?to=%2Fcart", true},
		{"/go?a=1&b", "/go?a=1%26b", false},
		{"/a%2A", "/a*", true},
		{"/a%2A", "/ab", false},
		{"/a$b", "/a$b", true},
		{"/a%24", "/a$", true},
		{"/*?f[", "/x?f%5Bsize%5D=1", true},
		{"/*?$", "/x?", true},
		{"/a*a$", "/a", false},
		{"/", "", true},
		{"/", "/robots.txt", false},
	} {
		file := Parse([]byte("User-agent: *\nDisallow: " + test.pattern))

		got := evaluateURL(t, file, "https://shop.example"+test.path)
		if got.Allowed == test.matches {
			t.Errorf("pattern %q, path %q: got %+v, expected Allowed=%t", test.pattern, test.path, got, !test.matches)
		}
	}
}

func TestFirstMatchingTokenSelectsGroup(t *testing.T) {
	file := Parse([]byte("User-agent: *\r\nDisallow: /all\r\n\r\n" +
		"User-agent: WREN/2\r\nDisallow: /own # why\r\n" +
		"User-agent: wren-check\r\nDisallow:\r\n"))

	for expectedAgent, tokens := range map[string][]string{
		"wren-check": {"Wren-Profile", "Wren-Check", "Wren"},
		"wren":       {"Wren-Catalog", "Wren"},
		"*":          {"Wre"},
	} {
		got := file.FindGroup(tokens...).Agent
		if got != expectedAgent {
			t.Errorf("%v: got agent %q, expected %q", tokens, got, expectedAgent)
		}
	}

	expected := Decision{Rule: Line{Number: 5, Text: "Disallow: /own"}}

	got := evaluateURL(t, file, "https://shop.example/own/1", "Wren")
	if got != expected {
		t.Errorf("got %+v, expected %+v", got, expected)
	}
}

func TestCrawlDelayAndSignalApplyToPrecedingUserAgents(t *testing.T) {
	file := Parse([]byte(`User-agent: *
Crawl-delay: 2.5
Content-Signal: ai-train=no, Search = No
User-agent: slow
Crawl-delay: 1e30
Content-Signal: search=yes
Content-Signal: /blog search=no
Disallow: /x
User-agent: plain
Allow: /
User-agent: quick
Crawl-delay: 0`))

	for token, expected := range map[string]struct {
		crawlDelay    time.Duration
		refusesSearch bool
	}{
		"other": {2500 * time.Millisecond, true},
		"plain": {2500 * time.Millisecond, true},
		"slow":  {1e9 * time.Second, false},
		"quick": {0, true},
	} {
		got := file.FindGroup(token)
		if got.CrawlDelay != expected.crawlDelay || !got.HasCrawlDelay || got.RefusesSearch != expected.refusesSearch {
			t.Errorf("%s: got %+v, expected %+v", token, got, expected)
		}
	}

	if evaluateURL(t, file, "https://shop.example/x", "other").Allowed {
		t.Error("/x is allowed: an extension directive ended the group")
	}
}

func TestIgnoredLinesAreReported(t *testing.T) {
	file := Parse([]byte(`Disallow: /early
User-agent: *
Disallow /cart
Noindex: /x
Disallow: cart
Crawl-delay: soon
Sitemap: /map.xml
# fine
Disallow:
Sitemap: https://shop.example/map.xml`))

	var lineNumbers []int
	for _, line := range file.Ignored {
		lineNumbers = append(lineNumbers, line.Number)
	}

	expectedLineNumbers := []int{1, 3, 4, 5, 6, 7}
	if !slices.Equal(lineNumbers, expectedLineNumbers) {
		t.Errorf("got ignored lines %+v, expected lines %v", file.Ignored, expectedLineNumbers)
	}

	expectedSitemaps := []string{"https://shop.example/map.xml"}
	if !slices.Equal(file.Sitemaps, expectedSitemaps) {
		t.Errorf("got sitemaps %v, expected %v", file.Sitemaps, expectedSitemaps)
	}
}

func TestLineCrossingSizeLimitIsDropped(t *testing.T) {
	const (
		prefix          = "User-agent: *\nDisallow: /\n#"
		ruleBeforeLimit = "\nAllow: /"
	)

	padding := strings.Repeat("x", 512<<10-len(prefix)-len(ruleBeforeLimit))
	file := Parse([]byte(prefix + padding + ruleBeforeLimit + "public\n"))

	got := evaluateURL(t, file, "https://shop.example/private")
	if !file.Truncated || got.Allowed {
		t.Errorf("got %+v with Truncated=%t, expected the truncated Allow rule to be dropped", got, file.Truncated)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*b$\nCrawl-delay: 1\nContent-Signal: / search=no", "/a%2fb")
	f.Fuzz(func(t *testing.T, content, path string) {
		group := Parse([]byte(content)).FindGroup("wren")
		if group.CrawlDelay < 0 {
			t.Errorf("got negative Crawl-delay %v", group.CrawlDelay)
		}

		got := group.Evaluate(&url.URL{Path: path})
		if !got.Allowed && got.Rule.Number == 0 {
			t.Errorf("got %+v, expected the disallowing rule", got)
		}
	})
}

func FuzzWildcardsAgreeWithRegexp(f *testing.F) {
	f.Add("/a*ab*b$", "/aabab")
	f.Add("/"+strings.Repeat("*a", 60)+"b", "/"+strings.Repeat("a", 500))

	f.Fuzz(func(t *testing.T, pattern, path string) {
		pattern = normalizePath(pattern, true)
		path = normalizePath(path, false)

		expression := strings.NewReplacer(`\*`, ".*", `\$`, "$").Replace(regexp.QuoteMeta(pattern))
		expected := regexp.MustCompile("^" + expression).MatchString(path)

		got := matchPattern(pattern, path)
		if got != expected {
			t.Errorf("pattern %q, path %q: got %t, expected %t", pattern, path, got, expected)
		}
	})
}
