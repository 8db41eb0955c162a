package shoplinks

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// robotPattern matches what robots add to a browser's User-Agent. "bot" needs a delimiter, because it occurs in names of phones.
var robotPattern = regexp.MustCompile(`bot[/;)-]|bot$|crawler|spider|compatible;|https?://|headless|lighthouse|preview`)

// automatedRequestHeaders mark a prefetch, a preview, or a request that a robot signed.
var automatedRequestHeaders = []string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz", "Signature-Agent"}

// isHumanNavigation reports whether nothing in r shows that it is other than a person's click in a browser.
func isHumanNavigation(r *http.Request) bool {
	if r.Method != http.MethodGet {
		return false
	}

	if slices.ContainsFunc(automatedRequestHeaders, func(name string) bool { return r.Header.Get(name) != "" }) {
		return false
	}

	// Browsers send this header only to HTTPS and loopback origins.
	if destination := r.Header.Get("Sec-Fetch-Dest"); destination != "" && destination != "document" {
		return false
	}

	const maxUserAgentBytes = 512

	userAgent := strings.ToLower(r.UserAgent())

	return strings.HasPrefix(userAgent, "mozilla/") && len(userAgent) <= maxUserAgentBytes && !robotPattern.MatchString(userAgent)
}
