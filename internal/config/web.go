package config

import (
	"errors"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
)

// SiteOptions are the settings of a collection that affect only its site.
type SiteOptions struct {
	// Tagline is the heading of the home page, by language.
	Tagline map[string]string `toml:"tagline"`
	// FeaturedCategories are the rankings on the home page. The default is the largest categories.
	FeaturedCategories []string `toml:"featured_categories"`
	// DisableReadRateLimit disables the rate limit for reads. Forms stay limited, because any client can send this site's Host header.
	DisableReadRateLimit bool `toml:"unlimited"`
	// DisableAPI excludes the collection's shops from the JSON API and MCP.
	DisableAPI bool `toml:"no_api"`
}

// Web holds the settings that all sites share.
type Web struct {
	// TrustedProxies are the IP ranges whose X-Forwarded-For header is trusted.
	TrustedProxies []string `toml:"trusted_proxies"`
	// ExchangeRatesFile is the path of a file with the European Central Bank's reference rates.
	ExchangeRatesFile string       `toml:"rates"`
	Pages             []CustomPage `toml:"page"`
}

// CustomPage is a page that the operator provides, such as a legal notice.
type CustomPage struct {
	Name       string `toml:"name"` // the last segment of its URL path
	Title      string `toml:"title"`
	File       string `toml:"file"`
	Text       string `toml:"text"`       // Markdown; Config.Validate loads it from File
	Language   string `toml:"language"`   // empty for all languages
	Collection string `toml:"collection"` // empty for all collections
}

// ParseTrustedProxies returns the IP ranges of the trusted proxies.
func (w *Web) ParseTrustedProxies() ([]netip.Prefix, error) {
	return parseIPRanges("web.trusted_proxies", w.TrustedProxies)
}

// SelectPages returns the best page of each name for site and language.
func (w *Web) SelectPages(site *Site, language string) []CustomPage {
	var pages []CustomPage
	for _, page := range w.Pages {
		if page.Collection != "" && page.Collection != site.Name {
			continue
		}

		index := slices.IndexFunc(pages, func(other CustomPage) bool { return other.Name == page.Name })

		switch {
		case index < 0:
			pages = append(pages, page)
		case page.scoreMatch(site, language) > pages[index].scoreMatch(site, language):
			pages[index] = page
		}
	}

	return pages
}

// scoreMatch ranks a site's own page above a shared one. Within each, it ranks a page in language first,
// then a page for all languages, and then a page in another language.
func (p *CustomPage) scoreMatch(site *Site, language string) int {
	score := 0
	if p.Collection == site.Name {
		score += 4
	}

	switch p.Language {
	case "":
		score++
	case language:
		score += 2
	}

	return score
}

func (w *Web) resolvePaths(configPath string) {
	w.ExchangeRatesFile = resolveRelativePath(configPath, w.ExchangeRatesFile)
	for i := range w.Pages {
		w.Pages[i].File = resolveRelativePath(configPath, w.Pages[i].File)
	}
}

func (c *Config) validateWeb() error {
	var errs errorList

	_, err := c.Web.ParseTrustedProxies()
	errs.add(err)

	if c.Web.ExchangeRatesFile != "" {
		if _, err := os.Stat(c.Web.ExchangeRatesFile); err != nil {
			errs.addf("web.rates: %w", err)
		}
	}

	for i := range c.Web.Pages {
		page := &c.Web.Pages[i]
		if err := errors.Join(page.validate(), c.ValidateLanguage(page.Language)); err != nil {
			errs.addf("web.page %q: %w", page.Name, err)
		}
	}

	for _, collection := range c.Collections {
		for language := range collection.Tagline {
			errs.add(collection.validateLanguage("tagline", language))
		}
	}

	return errs.join()
}

var pageNamePattern = regexp.MustCompile(`^[a-z0-9-]{1,64}$`)

func (p *CustomPage) validate() error {
	p.Name = strings.ToLower(p.Name)
	p.Language = strings.ToLower(p.Language)

	var errs errorList

	var fileErr error
	if p.File != "" {
		p.Text, fileErr = ReadTextFile(p.File)
		errs.add(fileErr)
	}

	if p.Collection != "" {
		collection, err := NormalizeCollectionName(p.Collection)
		errs.add(err)

		p.Collection = collection
	}

	if !pageNamePattern.MatchString(p.Name) {
		errs.addf("name is part of a URL, so it must be 1 to 64 of a to z, digits and hyphens")
	}

	if p.Title == "" {
		errs.addf("title is required")
	}

	if p.Text == "" && fileErr == nil {
		errs.addf("file or text is required, with content in Markdown")
	}

	return errs.join()
}
