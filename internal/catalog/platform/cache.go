package platform

import (
	"context"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/httpcache"
)

// MaxCacheAge is the time after which a page of a product list, a feed or a sitemap is requested unconditionally.
const MaxCacheAge = 3 * 24 * time.Hour

// Cache keeps what was read from the responses of one market, for conditional requests in later crawls.
// It may drop any entry. A storage failure ends the crawl after the adapter has returned.
type Cache interface {
	// Load returns the zero value if there is no entry for target.
	Load(ctx context.Context, target *url.URL) CacheEntry

	// Save replaces the entry for target. An entry without a validator deletes it.
	Save(ctx context.Context, target *url.URL, entry CacheEntry)
}

// CacheEntry is a response's validator and the result of reading it. It never contains the body.
type CacheEntry struct {
	Validator httpcache.Validator
	Content   string // in the reader's own format
}

// NoCache is the Cache that makes all requests unconditional.
type NoCache struct{}

// Load implements Cache.
func (NoCache) Load(context.Context, *url.URL) CacheEntry { return CacheEntry{} }

// Save implements Cache.
func (NoCache) Save(context.Context, *url.URL, CacheEntry) {}
