package rules

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	sniffLength       = 2048
	maxSitemapEntries = 50_000 // the limit of the sitemaps protocol
)

// FileResponse is the response for one of a site's well-known files.
type FileResponse struct {
	URL         *url.URL // as requested, before redirects
	StatusCode  int
	ContentType string
	Body        []byte
}

func (f FileResponse) origin() string { return f.URL.Scheme + "://" + f.URL.Host }

// decodeText returns body without a byte order mark and surrounding whitespace.
func decodeText(body []byte) string {
	return strings.TrimSpace(strings.TrimPrefix(string(body), "\uFEFF"))
}

// isHTML sniffs the content, because servers also send other files as text/html.
func (f FileResponse) isHTML() bool {
	prefix := strings.ToLower(decodeText(f.Body[:min(len(f.Body), sniffLength)]))
	if !strings.HasPrefix(prefix, "<") || strings.Contains(prefix, "<urlset") || strings.Contains(prefix, "<sitemapindex") {
		return false
	}

	if strings.Contains(prefix, "<html") || strings.HasPrefix(f.ContentType, "text/html") {
		return true
	}

	// DetectContentType classifies anything that starts with a comment as HTML.
	return !strings.HasPrefix(prefix, "<!--") && strings.HasPrefix(http.DetectContentType([]byte(prefix)), "text/html")
}

// evaluateMissing returns a finding and true if the response is an error or an HTML page instead of the named file.
func (f FileResponse) evaluateMissing(name string) (Finding, bool) {
	switch {
	case f.StatusCode == http.StatusUnauthorized, f.StatusCode == http.StatusForbidden, f.StatusCode >= http.StatusInternalServerError:
		return NewFinding(NotChecked, "%s answers %d, which does not say whether there is a %s.", f.URL, f.StatusCode, name), true
	case f.StatusCode/100 != 2:
		return NewFinding(Warn, "There is no %s: %s answers %d.", name, f.URL, f.StatusCode), true
	case f.isHTML():
		return NewFinding(Warn, "There is no %s: %s answers %d with an HTML page.", name, f.URL, f.StatusCode), true
	}

	return Finding{}, false
}

// EvaluateSitemap evaluates the sitemap of the site at origin. If robots.txt declares it, a missing sitemap is a failure.
func EvaluateSitemap(response FileResponse, origin string, isDeclared bool) Finding {
	addAdvice := func(finding Finding) Finding {
		return finding.withAdviceIfChecked("Turn on your shop system's sitemap, or list your pages like this at "+response.URL.String()+".",
			`<?xml version="1.0" encoding="UTF-8"?>`,
			`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`,
			"  <url><loc>"+origin+"/</loc></url>",
			"</urlset>")
	}

	if finding, isMissing := response.evaluateMissing("sitemap"); isMissing {
		if isDeclared && finding.Status == Warn {
			finding = finding.withViolation(Fail, "robots.txt declares one there.")
		}

		return addAdvice(finding)
	}

	entryCount := 0
	isIndex := false
	invalidURL := ""

	for entry, err := range htmldoc.ParseSitemap(response.Body) {
		if entry.IsInFeed {
			return NewFinding(Pass, "%s is an RSS or Atom feed, which search engines take as a sitemap.", response.URL)
		}

		if err != nil {
			return addAdvice(NewFinding(Fail, "%s cannot be read: %v.", response.URL, err))
		}

		entryCount++
		isIndex = isIndex || entry.IsSitemap

		scheme, _, _ := strings.Cut(strings.ToLower(entry.URL), "://")
		if scheme != "https" && scheme != "http" {
			invalidURL = entry.URL
		}
	}

	entrySummary := FormatCount(entryCount, "page", "pages")
	if isIndex {
		entrySummary = FormatCount(entryCount, "further sitemap", "further sitemaps")
	}

	finding := NewFinding(Pass, "%s lists %s.", response.URL, entrySummary)
	switch {
	case entryCount == 0:
		return addAdvice(finding.withViolation(Warn, "An empty sitemap helps no crawler."))
	case invalidURL != "":
		return addAdvice(finding.withViolation(Warn, "%s is no full address, so crawlers skip it.", QuoteText(invalidURL)))
	case entryCount > maxSitemapEntries:
		return finding.withViolation(Warn, "A sitemap may list at most 50,000.").
			WithAdvice("Split it, and list the parts in a sitemap index.")
	case !isDeclared:
		return finding.WithEvidence("robots.txt does not declare it.").
			WithAdvice("Add this line to robots.txt, so that every crawler finds it.", "Sitemap: "+response.URL.String())
	}

	return finding
}

// EvaluateLLMsTxt evaluates /llms.txt, whose only required part is a heading with the site's name (llmstxt.org).
func EvaluateLLMsTxt(response FileResponse) Finding {
	addAdvice := func(finding Finding) Finding {
		return finding.withAdviceIfChecked("If AI assistants are to get a guide to the site, serve one like this as plain text at /llms.txt.",
			"# "+model.DeriveShopName(response.URL.Hostname()), "",
			"> What you offer, in one sentence.", "",
			"## Pages", "",
			"- [Home]("+response.origin()+"/)")
	}

	if finding, isMissing := response.evaluateMissing("llms.txt"); isMissing {
		return addAdvice(finding)
	}

	text := decodeText(response.Body)
	for line := range strings.Lines(text) {
		if title, isTitle := strings.CutPrefix(line, "# "); isTitle {
			linkCount := strings.Count(text, "](")
			return NewFinding(Pass, "%s has the title %s and %s.", response.URL, QuoteText(title), FormatCount(linkCount, "link", "links"))
		}
	}

	return addAdvice(NewFinding(Warn, "%s has no title, which is a line that starts with “# ”.", response.URL))
}

// EvaluateSecurityTxt evaluates security.txt against RFC 9116. It does not quote contacts, because they may identify a person.
func EvaluateSecurityTxt(response FileResponse, now time.Time) Finding {
	finding, isMissing := response.evaluateMissing("security.txt")
	if !isMissing {
		finding = evaluateSecurityTxtContent(response, now)
	}

	if finding.Status == Pass {
		return finding
	}

	// RFC 9116 recommends an expiry of less than one year.
	expiresAt := now.UTC().AddDate(0, 11, 0).Truncate(day)

	return finding.withAdviceIfChecked("Serve this as plain text at /.well-known/security.txt, with an address that somebody reads.",
		"Contact: mailto:security@"+model.DeriveShopName(response.URL.Hostname()),
		"Expires: "+expiresAt.Format(time.RFC3339))
}

func evaluateSecurityTxtContent(response FileResponse, now time.Time) Finding {
	fields := parseSecurityTxtFields(decodeText(response.Body))
	contacts := fields["contact"]

	finding := NewFinding(Pass, "%s gives %s.", response.URL, FormatCount(len(contacts), "contact", "contacts"))
	finding = evaluateContacts(finding, contacts)
	finding = evaluateExpiry(finding, fields["expires"], now)

	if !strings.HasPrefix(strings.ToLower(response.ContentType), "text/plain") {
		finding = finding.withViolation(Warn, "It is served as %s, and must be text/plain.", QuoteText(response.ContentType))
	}

	if response.URL.Scheme != "https" {
		finding = finding.withViolation(Warn, "It must be served over https.")
	}

	return finding
}

func parseSecurityTxtFields(text string) map[string][]string {
	fields := map[string][]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, ":")
		name = strings.ToLower(strings.TrimSpace(name))

		if name == "contact" || name == "expires" {
			fields[name] = append(fields[name], strings.TrimSpace(value))
		}
	}

	return fields
}

func evaluateContacts(finding Finding, contacts []string) Finding {
	if len(contacts) == 0 {
		return finding.withViolation(Fail, "A Contact line is required.")
	}

	for _, contact := range contacts {
		contactURL, err := url.Parse(contact)
		if err != nil || contactURL.Scheme == "" || contactURL.Scheme == "http" {
			return finding.withViolation(Warn, "A contact must start with mailto:, tel: or https://.")
		}
	}

	return finding
}

func evaluateExpiry(finding Finding, values []string, now time.Time) Finding {
	if len(values) != 1 {
		return finding.withViolation(Warn, "It has %d Expires lines, and needs exactly one.", len(values))
	}

	expiresAt, err := time.Parse(time.RFC3339, strings.ToUpper(values[0]))
	switch {
	case err != nil:
		return finding.withViolation(Warn, "Its Expires, %s, is no time of the form 2030-12-31T00:00:00Z.", QuoteText(values[0]))
	case expiresAt.Before(now):
		return finding.withViolation(Fail, "It expired on %s.", formatTimestamp(expiresAt))
	default:
		return finding.WithEvidence("It is valid until %s.", formatTimestamp(expiresAt))
	}
}
