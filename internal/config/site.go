package config

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// Site is the configuration of the pages served under one host name.
type Site struct {
	Collection
	// Scope is the collection whose shops the site shows, or empty for all shops.
	Scope string
	// URL is the site's scheme and host, or empty if none is configured.
	URL string
}

// ResolveSiteByHost returns the site for a Host header, or MainSite if no collection has that host.
func (c *Config) ResolveSiteByHost(host string) Site {
	hostname, _, err := net.SplitHostPort(host)
	if err != nil {
		hostname = host
	}

	hostname = strings.TrimSuffix(strings.ToLower(hostname), ".")
	canonicalName := model.DeriveShopName(hostname)

	for _, collection := range c.Collections {
		if collection.Host != "" && model.DeriveShopName(collection.Host) == canonicalName {
			return c.ResolveSiteByScope(collection.Name)
		}
	}

	return c.MainSite()
}

// MainSite returns the site that shows all shops. It uses the settings of the only collection, or else of the default one.
func (c *Config) MainSite() Site {
	if len(c.Collections) == 1 {
		return Site{Collection: c.Collections[0], URL: c.PublicURL}
	}

	return Site{Collection: c.GetCollection(DefaultCollection), URL: c.PublicURL}
}

// ResolveSiteByScope returns the site with the given Scope.
// Its URL has the scheme and port of the public URL, or uses https if no public URL is set.
func (c *Config) ResolveSiteByScope(scope string) Site {
	if scope == "" {
		return c.MainSite()
	}

	site := Site{Collection: c.GetCollection(scope), Scope: scope, URL: c.PublicURL}

	publicURL, err := url.Parse(c.PublicURL)
	if err != nil || site.Host == "" {
		return site
	}

	site.URL = cmp.Or(publicURL.Scheme, "https") + "://" + site.Host
	if publicURL.Port() != "" {
		site.URL += ":" + publicURL.Port()
	}

	return site
}

// LocalizePath returns the canonical form of path, such as /search?q=tea, in one of the site's languages.
func (s *Site) LocalizePath(language, path string) string {
	return s.LanguagePrefix(language) + path
}

// LanguagePrefix returns the path prefix of the pages in language. It is empty for a site with one language.
func (s *Site) LanguagePrefix(language string) string {
	if len(s.Languages) == 1 {
		return ""
	}

	return "/" + language
}
