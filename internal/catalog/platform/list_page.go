package platform

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

// PageRequest describes a request for one page of a product list, or for a whole feed.
type PageRequest struct {
	URL  *url.URL
	Name string // for error messages, such as "page 2 of the product list"

	// Inputs contains everything but the response that determines the products, such as the adapter's revision.
	Inputs string

	// IDKey is the member that identifies an entry.
	IDKey string

	// Parse sets Entries and Info from a response other than 304, or returns why it is no such page.
	Parse func(page *ListPage) error

	IsUnconditional bool
}

// ListPage is one page of a product list.
type ListPage struct {
	*Response

	Entries  []jsonlist.Element // nil if IsNotModified; they alias the body
	EntryIDs []string           // one for each entry; empty for an entry without an ID

	// Info comes from the cache if IsNotModified. An adapter may change it until CollectPage returns.
	Info PageInfo

	// IsUncacheable is set by an adapter that needs the page's entries in every crawl.
	IsUncacheable bool

	requestURL        *url.URL
	inputHash         uint64
	previousValidator httpcache.Validator
	previous          pageSnapshot
}

// PageInfo contains what an adapter needs of a page besides its products. The JSON names are a stored format.
type PageInfo struct {
	Currency   model.Currency `json:"currency,omitempty"`
	TotalCount int            `json:"total_count,omitzero"`
	TotalPages int            `json:"total_pages,omitzero"`

	// ExpiresAt is the time at which the same body yields other products, or zero.
	ExpiresAt time.Time `json:"expires_at,omitzero"`

	// Values contains further data in the adapter's own format.
	Values []string `json:"values,omitempty"`
}

// ExpireAt moves ExpiresAt to expiresAt, if that is earlier and not zero.
func (i *PageInfo) ExpireAt(expiresAt time.Time) {
	if !expiresAt.IsZero() && (i.ExpiresAt.IsZero() || expiresAt.Before(i.ExpiresAt)) {
		i.ExpiresAt = expiresAt.UTC()
	}
}

// FormatPageName returns the PageRequest.Name of a numbered page.
func FormatPageName(pageNumber int, listName string) string {
	return fmt.Sprintf("page %d of the %s", pageNumber, listName)
}

// FetchPage requests a page. The request is conditional only if the stored products are exactly those that the
// cached response yielded, so a 304 has the same effect as that response would have.
func (c *Collector) FetchPage(ctx context.Context, request PageRequest) (*ListPage, error) {
	cached := c.cache.Load(ctx, request.URL)
	page := &ListPage{
		requestURL:        request.URL,
		inputHash:         xxh3.HashString(request.Inputs),
		previousValidator: cached.Validator,
		previous:          decodeSnapshot(cached.Content),
	}

	var validator httpcache.Validator
	if !request.IsUnconditional && cached.Validator.IsUsable(c.now, MaxCacheAge) && c.hasSameInputs(page) && c.isStored(&page.previous) {
		validator = cached.Validator
	}

	response, err := c.fetcher.GetIfModified(ctx, request.URL, policy.CatalogPage, validator)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.Name, err)
	}

	page.Response = response

	if response.IsNotModified {
		page.Info = page.previous.Info
		page.EntryIDs = page.previous.listEntryIDs()

		return page, nil
	}

	if err := request.Parse(page); err != nil {
		return nil, err
	}

	page.EntryIDs = make([]string, len(page.Entries))
	for i, entry := range page.Entries {
		page.EntryIDs[i] = entry.FindScalar(request.IDKey)
	}

	return page, nil
}

func (c *Collector) hasSameInputs(page *ListPage) bool {
	expiresAt := page.previous.Info.ExpiresAt

	return page.previous.InputHash == page.inputHash && (expiresAt.IsZero() || c.now.Before(expiresAt))
}

// CollectPage adds the products of page: from the cache after a 304, and otherwise by calling collect.
// Call it for an empty page too, so that the end of the list is cached.
func (c *Collector) CollectPage(ctx context.Context, page *ListPage, collect func() error) error {
	if page.IsNotModified {
		c.replaySnapshot(&page.previous)
		return nil
	}

	if page.Validator.IsZero() && page.previousValidator.IsZero() {
		return collect()
	}

	snapshot := &pageSnapshot{InputHash: page.inputHash, Version: snapshotVersion}

	c.recording = snapshot
	err := collect()
	c.recording = nil

	if err != nil || c.IsStopped() {
		return err
	}

	var entry CacheEntry

	if !page.IsUncacheable && len(snapshot.Malformed) <= maxCachedMalformedProducts {
		hasChanged := c.hasSameInputs(page) && snapshot.Checksum != page.previous.Checksum

		entry.Validator = page.previousValidator.Renew(page.Validator, hasChanged)
		entry.Content = snapshot.encode(page)
	}

	c.cache.Save(ctx, page.requestURL, entry)

	return nil
}

// CollectEntries is CollectPage for an adapter that adds each entry on its own.
func (c *Collector) CollectEntries(ctx context.Context, page *ListPage, addEntry func(id string, entry jsonlist.Element)) {
	_ = c.CollectPage(ctx, page, func() error { // its only errors are those of this function
		for i, entry := range page.Entries {
			addEntry(page.EntryIDs[i], entry)
		}

		return nil
	})
}
