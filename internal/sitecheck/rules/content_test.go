package rules

import (
	"crypto/x509"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

func newFileResponse(body string) FileResponse {
	return FileResponse{
		URL:         &url.URL{Scheme: "https", Host: "a.test", Path: "/file"},
		StatusCode:  http.StatusOK,
		ContentType: "text/plain",
		Body:        []byte(body),
	}
}

var contentRules = map[string]func(body string) Finding{
	"robots":   func(body string) Finding { return EvaluateRobots(newFileResponse(body)) },
	"sitemap":  func(body string) Finding { return EvaluateSitemap(newFileResponse(body), "https://a.test", true) },
	"llms":     func(body string) Finding { return EvaluateLLMsTxt(newFileResponse(body)) },
	"security": func(body string) Finding { return EvaluateSecurityTxt(newFileResponse(body), fixedTime) },
	"data":     func(body string) Finding { return EvaluateStructuredData(newHomePage(nil, body)) },
}

func wrapJSONLD(text string) string {
	return `<script type="application/ld+json">` + text + `</script>`
}

func TestContentRules(t *testing.T) {
	const contact = "Contact: mailto:a@a.test\r\n"
	const organization = `{"@type":"OnlineStore","name":"A","url":"/","logo":"/l.png"}`
	const productPrefix = `{"@type":"Product","name":"Tea","image":"t.png","offers":`

	for _, test := range []struct {
		ruleID           string
		body             string
		expectedStatus   Status
		expectedEvidence string
	}{
		{"robots", "", Pass, "open to search engines"},
		{"robots", "User-agent: *\nDisallow: /", Fail, "Googlebot, Bingbot"},
		{"robots", "User-agent: Googlebot\nDisallow: /", Fail, "home page: Googlebot, Applebot."},
		{"robots", "User-agent: Yandex\nDisallow: /", Pass, "YandexBot"},
		{"robots", "User-agent: GPTBot\nUser-agent: CCBot\nDisallow: /", Pass, "training crawlers: GPTBot, CCBot."},
		{"robots", "User-agent: PerplexityBot\nDisallow: /", Pass, "assistants: PerplexityBot."},
		{"robots", "Disallow: /a\nUser-agent: *\nDissalow: /b", Warn, "Line 3, “Dissalow: /b”, has no effect"},
		{"robots", "\uFEFF\n<!DOCTYPE html><p>Not found", Warn, "HTML page"},
		{"sitemap", "<!-- by a plug-in --><sitemapindex><sitemap><loc>https://a.test/1.xml</loc></sitemap></sitemapindex>", Pass, "1 further sitemap"},
		{"sitemap", "https://a.test/\nhttps://a.test/b\n", Pass, "2 pages"},
		{"sitemap", `<?xml version="1.0"?><rss><channel><item><link>https://a.test/tea</link></item></channel></rss>`, Pass, "feed"},
		{"sitemap", "<urlset></urlset>", Warn, "empty"},
		{"sitemap", "<urlset><url><loc>/b</loc></url></urlset>", Warn, "no full address"},
		{"sitemap", strings.Repeat("http://a.test/\n", 50_001), Warn, "at most 50,000"},
		{"sitemap", "<urlset><url><loc>https://a.test/</loc></url>", Fail, "truncated"},
		{"sitemap", `<?xml version="1.0"?><html><body>Welcome`, Fail, "HTML page"},
		{"llms", "\uFEFF# Tea\r\n\r\n- [Green](/green)", Pass, "“Tea” and 1 link"},
		{"llms", "Not found", Warn, "no title"},
		{"llms", "<!-- shop -->\n<html>\n# not a title", Warn, "HTML page"},
		{"security", "-----BEGIN PGP SIGNED MESSAGE-----\n\n" + contact + "expires: 2027-06-01T00:00:00.000z\n", Pass, "until 2027-06-01"},
		{"security", contact + "Expires: 2026-12-31T23:59:59Z", Fail, "expired"},
		{"security", contact + "Expires: next year", Warn, "no time"},
		{"security", contact, Warn, "0 Expires"},
		{"security", "Contact: a@a.test\nExpires: 2027-06-01T00:00:00Z", Warn, "mailto:"},
		{"security", "# Contact: mailto:a@a.test", Fail, "Contact line is required"},
		{"data", "<p>Welcome", Warn, "no structured data"},
		{"data", wrapJSONLD(`[{"@type":"Organization","name":"A brand"},` + organization + `]`), Pass, "OnlineStore, Organization in JSON-LD"},
		{"data", `<div itemscope itemtype="https://schema.org/Organization"><b itemprop="name">A &lt;/script></b></div>`, Warn, "lacks url, logo"},
		{"data", wrapJSONLD(organization) + wrapJSONLD(`{"@type":"WebSite",}`), Fail, "block 2 is not valid JSON"},
		{"data", wrapJSONLD(`{"@type":"Product","name":"Tea"}`), Warn, "“Tea” lacks image, offers"},
		{"data", wrapJSONLD(productPrefix + `{"price":"4,50"}}`), Warn, "priceCurrency, a price of only digits and a point, availability"},
		{"data", wrapJSONLD(productPrefix + `{"@type":"AggregateOffer","lowPrice":4.5,"priceCurrency":"EUR"}}`), Pass, "Product"},
	} {
		evaluate := contentRules[test.ruleID]
		got := evaluate(test.body)

		if got.Status != test.expectedStatus || !strings.Contains(got.Evidence, test.expectedEvidence) {
			t.Errorf("%s of %.80q: got %s %q, expected %s with %q",
				test.ruleID, test.body, got.Status, got.Evidence, test.expectedStatus, test.expectedEvidence)
		}

		if got.Status != Pass && got.AdviceText() == "" {
			t.Errorf("%s of %.80q: got %s without advice", test.ruleID, test.body, got.Status)
		}

		// A snippet that is a whole file, and not a JSON fragment, must pass the same rule.
		snippet := got.AdviceSnippet()
		if snippet == "" || snippet[0] == '"' {
			continue
		}

		if fixed := evaluate(snippet); fixed.Status != Pass {
			t.Errorf("%s of snippet %s: got %s %q, expected pass", test.ruleID, snippet, fixed.Status, fixed.Evidence)
		}
	}
}

func TestShortLivedCertificateUsesShorterWarningWindow(t *testing.T) {
	leaf := &x509.Certificate{NotBefore: fixedTime, NotAfter: fixedTime.Add(160 * time.Hour)}
	atHalfLifetime := EvaluateCertificate("a.test", leaf, fixedTime.Add(80*time.Hour))
	inLastQuarter := EvaluateCertificate("a.test", leaf, fixedTime.Add(130*time.Hour))

	if atHalfLifetime.Status != Pass || inLastQuarter.Status != Warn {
		t.Errorf("got %+v and %+v, expected pass and warn", atHalfLifetime, inLastQuarter)
	}
}

func TestMissingIntermediateCertificateIsReported(t *testing.T) {
	leaf := &x509.Certificate{DNSNames: []string{"a.test"}, RawIssuer: []byte("issuer"), NotAfter: fixedTime.Add(day)}
	got := EvaluateRejectedCertificate("a.test", []*x509.Certificate{leaf}, x509.UnknownAuthorityError{}, fixedTime)

	if len(got.EvidenceLines()) != 2 || !strings.Contains(got.AdviceSnippet(), "fullchain") {
		t.Errorf("got %+v, expected 2 lines of evidence and advice to serve the full chain", got)
	}
}

func FuzzFindingsArePrintable(f *testing.F) {
	for _, seed := range []string{
		"max-age=\"1\"; \x1b[2J=1",
		"a\u202e=b; SameSite=\xff",
		"default-src; 'nonce-,",
		"# \x07\nExpires: \x00",
		wrapJSONLD(`{"@type":["Product","\u001b"],"name":"\u009b"}`),
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		header := http.Header{}
		for _, name := range []string{hstsHeader, cspHeader, "X-Frame-Options", "X-Content-Type-Options", "Referrer-Policy", "Set-Cookie"} {
			header.Set(name, text)
		}

		var findings []Finding
		for _, evaluate := range headerRules {
			findings = append(findings, evaluate(newHomePage(header, "")))
		}

		for name, evaluate := range contentRules {
			if name != "data" || newHomePage(nil, text).Document != nil {
				findings = append(findings, evaluate(text))
			}
		}

		for _, finding := range findings {
			output := strings.ReplaceAll(finding.Evidence+finding.AdviceText()+finding.AdviceSnippet(), "\n", "")
			if !utf8.ValidString(output) || strings.ContainsFunc(output, unicode.IsControl) {
				t.Errorf("got %q, expected valid UTF-8 without control characters", output)
			}
		}
	})
}
