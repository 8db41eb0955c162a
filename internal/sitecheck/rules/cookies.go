package rules

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// cookie is a parsed Set-Cookie header without its value, which must never be stored.
type cookie struct {
	name       string
	attributes map[string]string // in lowercase
	isDeletion bool
}

// parseCookie is as lenient as browsers are. net/http rejects a cookie whose value has a quote or a non-ASCII character.
func parseCookie(line string, now time.Time) cookie {
	pair, attributeText, _ := strings.Cut(line, ";")
	name, _, hasName := strings.Cut(pair, "=")
	if !hasName {
		name = ""
	}

	name = cmp.Or(sanitizeAndTruncate(name, maxListItemLength), "(nameless)")
	parsed := cookie{name: name, attributes: map[string]string{}}

	for attribute := range strings.SplitSeq(strings.ToLower(attributeText), ";") {
		key, value, _ := strings.Cut(attribute, "=")
		parsed.attributes[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}

	if lifetime, err := http.ParseSetCookie("name=;" + attributeText); err == nil {
		hasExpired := !lifetime.Expires.IsZero() && lifetime.Expires.Before(now)
		parsed.isDeletion = lifetime.MaxAge < 0 || lifetime.MaxAge == 0 && hasExpired
	}

	return parsed
}

func (c cookie) hasAttribute(attribute string) bool {
	_, ok := c.attributes[attribute]
	return ok
}

func (c cookie) nameContainsAny(parts ...string) bool {
	name := strings.ToLower(c.name)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

func (c cookie) isSessionCookie() bool { return c.nameContainsAny("sess", "login") }

func (c cookie) hasKnownSameSite() bool {
	return slices.Contains([]string{"lax", "strict", "none"}, c.attributes["samesite"])
}

// findWorstViolation returns the status and description of the cookie's most severe problem, or Pass.
func (c cookie) findWorstViolation() (Status, string) {
	name := strings.ToLower(c.name)
	switch {
	case !c.hasAttribute("secure") && (strings.HasPrefix(name, "__secure-") || strings.HasPrefix(name, "__host-")):
		return Fail, "lacks Secure, which its name demands, so browsers drop it"
	case strings.HasPrefix(name, "__host-") && (c.hasAttribute("domain") || c.attributes["path"] != "/"):
		return Fail, "needs Path=/ and no Domain for its name, so browsers drop it"
	case !c.hasAttribute("secure") && c.attributes["samesite"] == "none":
		return Fail, "has SameSite=None without Secure, so browsers drop it"
	case !c.hasAttribute("secure") && c.isSessionCookie():
		return Fail, "seems to hold a session and lacks Secure, so it may travel over plain http"
	case !c.hasAttribute("httponly") && c.isSessionCookie():
		return Fail, "seems to hold a session and lacks HttpOnly, so scripts can read it"
	case !c.hasAttribute("secure"):
		return Warn, "lacks Secure, so it may travel over plain http"
	case c.hasAttribute("samesite") && !c.hasKnownSameSite():
		return Warn, "has a SameSite that is none of Lax, Strict and None"
	case !c.hasAttribute("samesite") && c.nameContainsAny("csrf", "xsrf"):
		return Warn, "guards against forged requests and lacks SameSite"
	}

	return Pass, ""
}

func (c cookie) formatRecommendedHeader() string {
	line := "Set-Cookie: " + c.name + "=VALUE; Path=/; Secure"
	if c.isSessionCookie() || c.hasAttribute("httponly") {
		line += "; HttpOnly"
	}

	switch c.attributes["samesite"] {
	case "strict":
		return line + "; SameSite=Strict"
	case "none":
		return line + "; SameSite=None"
	default:
		return line + "; SameSite=Lax"
	}
}

// EvaluateCookies evaluates the attributes of the cookies that the page sets.
func EvaluateCookies(home HomePage, now time.Time) Finding {
	const maxListedViolations = 10

	var names []string
	var cookies []cookie

	for _, line := range home.Header.Values("Set-Cookie") {
		parsed := parseCookie(line, now)
		if !parsed.isDeletion {
			names = append(names, parsed.name)
			cookies = append(cookies, parsed)
		}
	}

	if len(cookies) == 0 {
		return NewFinding(Pass, "The home page sets no cookie.")
	}

	finding := NewFinding(Pass, "The home page sets these cookies: %s.", FormatList(names))

	var recommendedHeaders []string
	for _, parsed := range cookies {
		// Beyond the limit, a violation is listed only if it worsens the status.
		status, violation := parsed.findWorstViolation()
		if status.IsWorseThan(finding.Status) || status != Pass && len(recommendedHeaders) < maxListedViolations {
			recommendedHeaders = append(recommendedHeaders, parsed.formatRecommendedHeader())
			finding = finding.withViolation(status, "%s %s.", QuoteText(parsed.name), violation).
				WithAdvice("Give the cookies these attributes.", recommendedHeaders...)
		}
	}

	return finding
}
