package platform

import (
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

const maxURLBytes = 2048

// BuildOriginURL returns the URL of the root path on the scheme and host of pageURL.
func BuildOriginURL(pageURL *url.URL) *url.URL {
	return &url.URL{Scheme: pageURL.Scheme, Host: pageURL.Host, Path: "/"}
}

// ResolveDirectoryURL returns the directory of finalURL, the URL after redirects, if its last path segment is
// fileName. Otherwise it returns fallback.
func ResolveDirectoryURL(finalURL *url.URL, fileName string, fallback *url.URL) *url.URL {
	if !strings.HasSuffix(finalURL.Path, "/"+fileName) {
		return fallback
	}

	return finalURL.ResolveReference(&url.URL{Path: "./"})
}

// ResolveHTTPURL resolves a link from a shop against base. It returns "" unless the result is an http or https URL.
func ResolveHTTPURL(base *url.URL, link string) string {
	if link == "" || len(link) > maxURLBytes {
		return ""
	}

	if isSimpleHTTPSURL(link) {
		return link
	}

	resolved, err := base.Parse(model.SanitizeLine(link))
	if err != nil || resolved.Host == "" || resolved.Scheme != "https" && resolved.Scheme != "http" {
		return ""
	}

	resolved.User = nil
	resolved.RawQuery = strings.ReplaceAll(resolved.RawQuery, " ", "%20")

	return resolved.String()
}

// ResolveHTTPURLs applies ResolveHTTPURL to each link in place, and filters the list as SanitizeLines does.
func ResolveHTTPURLs(base *url.URL, links []string) []string {
	return sanitizeList(links, func(link string) string { return ResolveHTTPURL(base, link) })
}

var isSafeURLByte = func() [256]bool {
	var table [256]bool
	for char := '#'; char <= 'z'; char++ {
		table[char] = char != '@' && char != '\\'
	}

	return table
}()

// isSimpleHTTPSURL reports whether link can be used without parsing, which is true for nearly all links.
func isSimpleHTTPSURL(link string) bool {
	rest, found := strings.CutPrefix(link, "https://")
	if !found || rest == "" || rest[0] < 'a' {
		return false
	}

	for _, char := range []byte(rest) {
		if !isSafeURLByte[char] {
			return false
		}
	}

	return true
}
