// Package redirects sends the visitors of the operator's former site to the new pages.
package redirects

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// Register loads each site's redirects when server starts. Call it after the features that add site loaders for pages.
func Register(server *httpx.Server) {
	tableByCollection := map[string]table{}

	server.AddSiteLoader(func(site *config.Site) error {
		loaded, err := loadTable(site, func(reference string) httpx.PathMatch { return server.MatchPath(site, reference) })
		tableByCollection[site.Name] = loaded

		return err
	})

	server.FindRedirect = func(r *httpx.Request) string {
		found := tableByCollection[r.Site.Name].findRule(r.URL)
		if found == nil {
			return ""
		}

		return found.targetURL.String()
	}
}

// table holds the rules of one site, by the key of their source.
type table map[sourceKey]*rule

// rule is one redirect.
type rule struct {
	config.Redirect
	position string // for error messages

	sourceURL, targetURL *url.URL
	// localTargetURL is targetURL without scheme and host, or nil if the target is on another host.
	localTargetURL *url.URL
}

// sourceKey is equal for all spellings of a URL. It ignores the host.
type sourceKey struct{ path, query string }

var trackingParameters = []string{"gclid", "fbclid", "msclkid", "srsltid"}

func buildSourceKey(source *url.URL) sourceKey {
	var pairs []string

	// url.ParseQuery would drop pairs with a semicolon or a bare percent sign, and so make different URLs equal.
	for pair := range strings.SplitSeq(source.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if pair != "" && !strings.HasPrefix(name, "utm_") && !slices.Contains(trackingParameters, name) {
			pairs = append(pairs, normalizeQueryText(name)+"="+normalizeQueryText(value))
		}
	}

	slices.Sort(pairs)

	return sourceKey{path: norm.NFC.String(path.Clean("/" + source.Path)), query: strings.Join(pairs, "&")}
}

func normalizeQueryText(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		text = decoded
	}

	return url.QueryEscape(norm.NFC.String(text))
}

// findRule returns the rule for the path and query of requestURL, else that for its path alone, or nil.
func (t table) findRule(requestURL *url.URL) *rule {
	if len(t) == 0 {
		return nil
	}

	key := buildSourceKey(requestURL)

	found, ok := t[key]
	if !ok {
		found, ok = t[sourceKey{path: key.path}]
	}

	// A rule that only changes the spelling, such as /brand/a/ to /brand/a, also matches its own target.
	if !ok || found.isRespelling() && found.localTargetURL.Path == requestURL.Path {
		return nil
	}

	return found
}

func (r *rule) isRespelling() bool {
	if r.localTargetURL == nil || r.localTargetURL.Path == r.sourceURL.Path {
		return false
	}

	return buildSourceKey(r.localTargetURL).path == buildSourceKey(r.sourceURL).path
}
