package rules

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// HomePage is the response for a site's home page.
type HomePage struct {
	URL      *url.URL
	Header   http.Header
	Document *htmldoc.Document // nil if the body could not be parsed
}

const sendHeaderAdvice = "Send this header with every page."

// findMetaContents returns the "content" of each meta element in the head that has the given attribute value.
func (h HomePage) findMetaContents(attribute, value string) []string {
	if h.Document == nil {
		return nil
	}

	var contents []string
	for node := range h.Document.Root.Descendants() {
		if node.DataAtom == atom.Body {
			break
		}

		if node.DataAtom == atom.Meta && strings.EqualFold(htmldoc.Attr(node, attribute), value) {
			contents = append(contents, htmldoc.Attr(node, "content"))
		}
	}

	return contents
}

// splitHeaderValues returns the comma-separated values of header lines, in lowercase.
func splitHeaderValues(lines []string) []string {
	combined := strings.ToLower(strings.Join(lines, ","))

	var values []string
	for value := range strings.SplitSeq(combined, ",") {
		value = strings.TrimSpace(value)
		if value != "" {
			values = append(values, value)
		}
	}

	return values
}

func (h HomePage) describeHeader(name string) string {
	return name + " is " + QuoteText(strings.Join(h.Header.Values(name), ", "))
}

const (
	hstsHeader            = "Strict-Transport-Security"
	recommendedHSTSHeader = hstsHeader + ": max-age=31536000"
	secondsPerDay         = 24 * 60 * 60
	minHSTSMaxAgeSeconds  = 180 * secondsPerDay
)

// EvaluateHSTS evaluates the first Strict-Transport-Security header, as browsers do (RFC 6797, section 8.1).
func EvaluateHSTS(home HomePage) Finding {
	const advice = "Send this header over https. Add “; includeSubDomains” once every subdomain has https too."

	if home.URL.Scheme != "https" {
		return NewFinding(Warn, "The page is served over plain http, where HSTS has no effect.").
			WithAdvice("Set up https first. "+advice, recommendedHSTSHeader)
	}

	lines := home.Header.Values(hstsHeader)
	if len(lines) == 0 {
		return NewFinding(Warn, "There is no %s header.", hstsHeader).WithAdvice(advice, recommendedHSTSHeader)
	}

	description := hstsHeader + " is " + QuoteText(lines[0])
	maxAgeSeconds, err := parseMaxAge(lines[0])

	switch {
	case err != nil:
		return NewFinding(Fail, "%s. Browsers ignore it, because %v.", description, err).WithAdvice(advice, recommendedHSTSHeader)
	case maxAgeSeconds == 0:
		return NewFinding(Fail, "%s, which turns HSTS off.", description).WithAdvice(advice, recommendedHSTSHeader)
	case maxAgeSeconds < minHSTSMaxAgeSeconds:
		return NewFinding(Warn, "%s, which lasts less than 180 days.", description).WithAdvice(advice, recommendedHSTSHeader)
	default:
		return NewFinding(Pass, "%s, which lasts %d days.", description, maxAgeSeconds/secondsPerDay)
	}
}

// parseMaxAge returns the max-age of an HSTS header in seconds, capped at 32 bits. Its errors appear in reports.
func parseMaxAge(header string) (uint64, error) {
	if strings.Contains(header, ",") {
		return 0, errors.New("it has a comma where only semicolons may stand")
	}

	var seconds uint64
	seen := map[string]bool{}

	for directive := range strings.SplitSeq(strings.ToLower(header), ";") {
		name, value, _ := strings.Cut(directive, "=")
		name = strings.TrimSpace(name)
		value = strings.TrimSpace(value)

		if seen[name] {
			return 0, errors.New("it gives " + name + " twice")
		}

		// Unknown directives are ignored, even if they are repeated.
		seen[name] = name == "max-age" || name == "includesubdomains"
		if name != "max-age" {
			continue
		}

		unquoted, err := strconv.Unquote(value)
		if err == nil && value[0] == '"' {
			value = unquoted
		}

		seconds, err = strconv.ParseUint(value, 10, 32)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return 0, errors.New("its max-age is no number of seconds")
		}
	}

	if !seen["max-age"] {
		return 0, errors.New("it has no max-age")
	}

	return seconds, nil
}

// EvaluateFrameOptions evaluates whether other sites can embed the page. A frame-ancestors directive overrides X-Frame-Options.
func EvaluateFrameOptions(home HomePage) Finding {
	const name = "X-Frame-Options"
	const recommendedHeader = name + ": SAMEORIGIN"

	var permissiveSources []string
	for _, policy := range parsePolicies(home.Header.Values(cspHeader)) {
		sources, ok := policy["frame-ancestors"]
		if ok && !slices.ContainsFunc(sources, isAnyHost) {
			return NewFinding(Pass, "The Content-Security-Policy has %s.", quoteFrameAncestors(sources))
		}

		permissiveSources = append(permissiveSources, sources...)
	}

	values := splitHeaderValues(home.Header.Values(name))
	slices.Sort(values)
	values = slices.Compact(values)

	// Browsers also block embedding if the values conflict (HTML Standard, section 7.7).
	hasConflict := len(values) > 1 && slices.Contains(values, "allowall")
	isBlocked := slices.Contains(values, "deny") || slices.Contains(values, "sameorigin") || hasConflict

	switch {
	case len(permissiveSources) > 0:
		const evidence = "The Content-Security-Policy has %s, which lets any site frame the page, whatever %s says."
		return NewFinding(Warn, evidence, quoteFrameAncestors(permissiveSources), name).
			WithAdvice("Replace that directive with this one, and add the sites that may frame yours.", "frame-ancestors 'self'")
	case isBlocked:
		return NewFinding(Pass, "%s.", home.describeHeader(name))
	case len(values) > 0:
		return NewFinding(Fail, "%s. Browsers know only DENY and SAMEORIGIN, so any site can frame the page.", home.describeHeader(name)).
			WithAdvice(sendHeaderAdvice, recommendedHeader)
	}

	return NewFinding(Warn, "No header has frame-ancestors or %s, so any site can frame the page.", name).
		WithAdvice(sendHeaderAdvice, recommendedHeader)
}

func quoteFrameAncestors(sources []string) string {
	tokens := append([]string{"frame-ancestors"}, sources...)
	return QuoteText(strings.Join(tokens, " "))
}

// EvaluateContentTypeOptions evaluates the first X-Content-Type-Options value, as the Fetch Standard specifies.
func EvaluateContentTypeOptions(home HomePage) Finding {
	const name = "X-Content-Type-Options"
	const recommendedHeader = name + ": nosniff"

	values := splitHeaderValues(home.Header.Values(name))
	switch {
	case len(values) == 0:
		return NewFinding(Warn, "There is no %s header, so browsers may guess a file's type.", name).
			WithAdvice(sendHeaderAdvice, recommendedHeader)
	case values[0] != "nosniff":
		return NewFinding(Fail, "%s, which browsers ignore.", home.describeHeader(name)).WithAdvice(sendHeaderAdvice, recommendedHeader)
	}

	return NewFinding(Pass, "%s.", home.describeHeader(name))
}

// leakByReferrerPolicy describes what each standard policy discloses. A safe policy has an empty description.
var leakByReferrerPolicy = map[string]string{
	"no-referrer":                     "",
	"same-origin":                     "",
	"strict-origin":                   "",
	"strict-origin-when-cross-origin": "",
	"origin":                          "sends the site's name also over plain http",
	"origin-when-cross-origin":        "sends the site's name also over plain http",
	"no-referrer-when-downgrade":      "tells other sites each page's full address",
	"unsafe-url":                      "tells other sites each page's full address, also over plain http",
}

// EvaluateReferrerPolicy evaluates the last standard value. A meta element takes precedence over the header.
func EvaluateReferrerPolicy(home HomePage) Finding {
	const recommendedHeader = "Referrer-Policy: strict-origin-when-cross-origin"
	const advice = `Send this header with every page, and remove any <meta name="referrer">.`

	lines := slices.Concat(home.Header.Values("Referrer-Policy"), home.findMetaContents("name", "referrer"))
	values := splitHeaderValues(lines)

	if len(values) == 0 {
		return NewFinding(Pass, "None is set, so browsers use their safe default, strict-origin-when-cross-origin.")
	}

	for _, value := range slices.Backward(values) {
		leak, isStandard := leakByReferrerPolicy[value]
		if !isStandard {
			continue
		}

		if leak == "" {
			return NewFinding(Pass, "The referrer policy is %s.", QuoteText(value))
		}

		return NewFinding(Warn, "The referrer policy is %s, which %s.", QuoteText(value), leak).WithAdvice(advice, recommendedHeader)
	}

	return NewFinding(Warn, "The referrer policy is %s, which is none of the standard's values.", QuoteText(strings.Join(values, ", "))).
		WithAdvice(advice, recommendedHeader)
}
