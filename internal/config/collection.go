package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// DefaultCollection contains the shops that are in no other collection.
const DefaultCollection = "default"

const (
	defaultCrawlInterval      = 6 * time.Hour
	stablePricesCrawlInterval = day
	minCrawlInterval          = time.Minute

	maxCollectionNameLength = 64
)

// The values of Collection.ListingStyle.
const (
	// StandardListing shows an unclaimed shop's products with a snippet, images and facts.
	StandardListing = "standard"
	// BriefListing shows only their name, price, stock, link, categories and snippet.
	BriefListing = "brief"
)

// Collection is a named set of shops with its own crawl interval and its own site.
type Collection struct {
	SiteOptions
	Branding
	Name            string   `toml:"name"`
	Title           string   `toml:"title"` // the title of its site
	Host            string   `toml:"host"`
	Languages       []string `toml:"languages"` // the first is the site's default
	Markets         []Market `toml:"markets"`   // the first is the site's default
	ListingStyle    string   `toml:"listing"`
	Interval        Duration `toml:"interval"`
	HasStablePrices bool     `toml:"slow_goods"` // prices change rarely, as for coffee

	// MessageFiles are paths by language. They override Config.MessageFiles.
	MessageFiles map[string]string `toml:"messages"`

	FactRules

	messageOverrides *locale.Overrides
}

// GetCollection returns the named collection's settings, or the defaults if it is not configured.
func (c *Config) GetCollection(name string) Collection {
	for i := range c.Collections {
		if c.Collections[i].Name == name {
			return c.Collections[i]
		}
	}

	collection := Collection{Name: name, messageOverrides: c.messageOverrides}
	collection.applyDefaults()

	return collection
}

// ListShopCollections returns the settings of each collection that contains shop. The result is never empty.
func (c *Config) ListShopCollections(shop *model.Shop) []Collection {
	if len(shop.Collections) == 0 {
		return []Collection{c.GetCollection(DefaultCollection)}
	}

	collections := make([]Collection, len(shop.Collections))
	for i, name := range shop.Collections {
		collections[i] = c.GetCollection(name)
	}

	return collections
}

// IsInCollection reports whether shop belongs to the named collection.
func IsInCollection(shop *model.Shop, collection string) bool {
	if len(shop.Collections) == 0 {
		return collection == DefaultCollection
	}

	return slices.Contains(shop.Collections, collection)
}

// ResolveCrawlInterval returns the shortest interval of the shop's collections, but at least the shop's own minimum.
func (c *Config) ResolveCrawlInterval(shop *model.Shop) time.Duration {
	shortest := c.getCollectionInterval(DefaultCollection)
	for i, name := range shop.Collections {
		interval := c.getCollectionInterval(name)
		if i == 0 || interval < shortest {
			shortest = interval
		}
	}

	return max(shortest, shop.MinCrawlInterval)
}

// getCollectionInterval avoids the copy that GetCollection makes, because each search calls it for every shop.
func (c *Config) getCollectionInterval(name string) time.Duration {
	for i := range c.Collections {
		if c.Collections[i].Name == name {
			return c.Collections[i].Interval.Duration
		}
	}

	return defaultCrawlInterval
}

// ComputeFreshnessTTL returns how long the shop's prices stay fresh after they were last observed.
func (c *Config) ComputeFreshnessTTL(shop *model.Shop) time.Duration {
	return model.ComputeFreshnessTTL(c.ResolveCrawlInterval(shop))
}

// The length is checked separately, because a counted repetition of these classes takes milliseconds to compile.
var collectionNamePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_-]*$`)

// NormalizeCollectionName returns the canonical form of a collection name. It returns that form also with an error.
func NormalizeCollectionName(rawName string) (string, error) {
	hyphenated := strings.Join(strings.Fields(rawName), "-")
	name := norm.NFC.String(strings.ToLower(width.Fold.String(hyphenated)))

	if !collectionNamePattern.MatchString(name) || utf8.RuneCountInString(name) > maxCollectionNameLength {
		return name, fmt.Errorf("invalid collection name %q: use up to %d letters, digits and hyphens", rawName, maxCollectionNameLength)
	}

	return name, nil
}

func (c *Collection) applyDefaults() {
	c.Title = cmp.Or(c.Title, DefaultSiteTitle)
	c.ListingStyle = cmp.Or(strings.ToLower(c.ListingStyle), StandardListing)

	if c.Interval.Duration == 0 {
		c.Interval.Duration = defaultCrawlInterval
		if c.HasStablePrices {
			c.Interval.Duration = stablePricesCrawlInterval
		}
	}

	if len(c.Languages) == 0 {
		c.Languages = c.messageOverrides.ListLanguages()
	}
}

func (c *Collection) validate() error {
	c.applyDefaults()

	var errs errorList

	name, err := NormalizeCollectionName(c.Name)
	errs.add(err)

	c.Name = name

	if c.Host != "" {
		host, err := model.CanonicalizeHost(c.Host)
		errs.add(err)

		c.Host = host
	}

	errs.add(c.validateMarkets())
	errs.add(c.validateFactRules())
	errs.add(c.validateFeaturedCategories())

	if c.ListingStyle != StandardListing && c.ListingStyle != BriefListing {
		errs.addf("listing must be %q or %q, got %q", StandardListing, BriefListing, c.ListingStyle)
	}

	if c.Interval.Duration < minCrawlInterval {
		errs.addf("interval must be at least %s, got %s", minCrawlInterval, c.Interval)
	}

	for i, language := range c.Languages {
		c.Languages[i] = strings.ToLower(language)
		errs.add(c.validateLanguage("languages", c.Languages[i]))
	}

	errs.add(c.validateBranding())

	return errs.join()
}

func (c *Config) validateCollections() error {
	var errs errorList
	for i := range c.Collections {
		collection := &c.Collections[i]
		if err := collection.validate(); err != nil {
			errs.addf("collection %q: %w", collection.Name, err)
		}

		for _, earlier := range c.Collections[:i] {
			if earlier.Name == collection.Name {
				errs.addf("duplicate collection name %q", collection.Name)
			}

			if earlier.Host != "" && model.DeriveShopName(earlier.Host) == model.DeriveShopName(collection.Host) {
				errs.addf("duplicate collection host %q", collection.Host)
			}
		}
	}

	return errs.join()
}
