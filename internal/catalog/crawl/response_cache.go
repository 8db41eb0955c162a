package crawl

import (
	"context"
	"net/url"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const (
	maxCacheEntryBytes   = 8 << 20
	maxPendingCacheBytes = 128 << 10

	// cacheRetention exceeds platform.MaxCacheAge, because an expired entry still shows whether its validator hid a change.
	cacheRetention = 30 * 24 * time.Hour
)

// responseCache implements platform.Cache for one crawl of one market. An entry is checked against the stored products
// before each use, so it need not be written in the transaction of the crawl.
type responseCache struct {
	run *crawlRun

	pending      []catalogstore.CacheEntry
	pendingBytes int
	err          error // the first storage failure
}

// computeReaderHash identifies the program's version, because another one may read the same response differently.
func (r *crawlRun) computeReaderHash() uint64 {
	return xxh3.HashString(r.Client.UserAgent(r.Client.Policy().Catalog))
}

// mayUseValidators is false while an anomaly awaits confirmation, which needs a second, independent observation.
func (r *crawlRun) mayUseValidators() bool { return r.shop.Anomaly == "" }

// computeKey also keeps the URL of a feed, which may contain an API key, out of the table.
func (c *responseCache) computeKey(target *url.URL) int64 {
	return int64(xxh3.HashStringSeed(c.run.shop.Market+" "+target.String(), c.run.computeReaderHash()))
}

// Load implements platform.Cache.
func (c *responseCache) Load(ctx context.Context, target *url.URL) platform.CacheEntry {
	if c.err != nil || c.run.shop.LastCrawl.Outcome == "" {
		return platform.CacheEntry{}
	}

	entry, err := c.run.Catalog.GetCacheEntry(ctx, c.run.shop.MarketID, c.computeKey(target))
	if err != nil {
		c.err = err
		return platform.CacheEntry{}
	}

	if !c.run.mayUseValidators() {
		entry.Validator.FetchedAt = time.Time{}
	}

	return platform.CacheEntry{Validator: entry.Validator, Content: entry.Content}
}

// Save implements platform.Cache.
func (c *responseCache) Save(ctx context.Context, target *url.URL, entry platform.CacheEntry) {
	// PostgreSQL rejects text that is not UTF-8, which the query of a URL can contain.
	if len(entry.Content) > maxCacheEntryBytes || !utf8.ValidString(entry.Content) {
		entry = platform.CacheEntry{}
	}

	c.pending = append(c.pending, catalogstore.CacheEntry{Key: c.computeKey(target), Validator: entry.Validator, Content: entry.Content})
	c.pendingBytes += len(entry.Content)

	if c.pendingBytes > maxPendingCacheBytes {
		c.flush(ctx)
	}
}

// flush stores the pending entries, and sets c.err if that fails.
func (c *responseCache) flush(ctx context.Context) {
	if c.err == nil && len(c.pending) > 0 {
		pruneBefore := c.run.startedAt.Add(-cacheRetention)
		c.err = c.run.Catalog.SaveCacheEntries(ctx, c.run.lease, c.run.shop.MarketID, c.pending, pruneBefore)
	}

	c.pending = nil
	c.pendingBytes = 0
}
