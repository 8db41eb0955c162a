package httpx

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/config"
)

// PathMatch tells whether a site serves a path.
type PathMatch int

// The results of MatchPath.
const (
	NoPage       PathMatch = iota
	PossiblePage           // a route matches, but stored data decides whether the page exists
	LivePage
)

// DeclarePages tells MatchPath which of the routes' paths that start with pathPrefix exist. hasPage gets the rest of the path.
func (s *Server) DeclarePages(pathPrefix string, hasPage func(site *config.Site, suffix string) bool) {
	s.hasPageByPrefix[pathPrefix] = hasPage
}

// MatchPath tells whether site serves a GET request for reference, a path with an optional language prefix and query.
func (s *Server) MatchPath(site *config.Site, reference string) PathMatch {
	parsed, err := url.Parse(reference)
	if err != nil {
		return NoPage
	}

	language, pagePath := s.splitLanguagePrefix(parsed.Path)
	if language != "" && !slices.Contains(site.Languages, language) {
		return NoPage
	}

	pattern := s.findPattern(parsed)
	if pattern == unmatchedPattern {
		return NoPage
	}

	for prefix, hasPage := range s.hasPageByPrefix {
		suffix, ok := strings.CutPrefix(pagePath, prefix)
		if !ok {
			continue
		}

		if hasPage(site, suffix) {
			return LivePage
		}

		return NoPage
	}

	if !strings.Contains(strings.TrimSuffix(pattern, "{$}"), "{") {
		return LivePage
	}

	return PossiblePage
}

const unmatchedPattern = "/"

func (s *Server) findPattern(target *url.URL) string {
	_, pattern := s.mux.Handler(&http.Request{Method: http.MethodGet, URL: target})
	return pattern
}

// splitLanguagePrefix returns the supported language that is the first segment of path, or "", and the path without it.
func (s *Server) splitLanguagePrefix(path string) (language, pagePath string) {
	firstSegment, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if !slices.Contains(s.languages, firstSegment) {
		return "", path
	}

	return firstSegment, "/" + rest
}

// localizeLink adds the prefix of language to a link that the operator wrote, if it is the path of a page without one.
func (s *Server) localizeLink(site *config.Site, language, reference string) string {
	localized := site.LocalizePath(language, reference)
	if !config.IsLocalPath(reference) || s.MatchPath(site, localized) == NoPage {
		return reference
	}

	return localized
}
