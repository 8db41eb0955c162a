// Package platform defines the interface between a catalog crawl and the adapters in its subdirectories, and the
// helpers that adapters share. An adapter selects the URLs to request and converts the responses to products.
// It has no network client, database or clock of its own.
package platform

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/model"
)

// Adapter reads the catalogs of one platform.
type Adapter interface {
	// Name returns the platform's name in lowercase, such as "shopify".
	Name() string

	// DetectRoot returns the catalog's root URL if homePage belongs to this platform, and nil otherwise.
	DetectRoot(homePage *Response) *url.URL

	// GuessRoot returns the root URL to try if the home page shows no platform or is disallowed. It may return nil.
	GuessRoot(origin *url.URL) *url.URL

	// ReadCatalog returns an iterator over the whole catalog. It sends requests only while the caller iterates.
	// Only the last batch can have an error, and that batch is still valid.
	ReadCatalog(ctx context.Context, source Source) iter.Seq2[Batch, error]
}

// Source is the input of an adapter for one crawl. The adapter does not modify it.
type Source struct {
	Fetcher  Fetcher
	Cache    Cache // may be nil
	Root     *url.URL
	HomePage *Response // nil if this crawl did not fetch the home page
	Market   string    // the country whose prices are read, or empty; Root includes the market's storefront path
	Now      time.Time // determines whether a dated sale price applies

	// MaxProductPages is this crawl's share of the daily quota of product pages.
	MaxProductPages int

	// KnownProducts contains the stored products by ID. It may be nil.
	KnownProducts map[string]model.KnownProduct
}

// Batch is the output of an adapter since its previous batch. The caller applies the fields in the order of their
// declaration. It owns Changed; the other slices are valid only until the next batch.
type Batch struct {
	// Summary replaces the summary of all earlier batches.
	Summary Summary

	// UnchangedIDs contains the products that match their KnownProduct. They were not decoded.
	UnchangedIDs []string

	// SkippedIDs contains the products that exist but were not read in this crawl. They are left as they are.
	SkippedIDs []string

	// Malformed contains the products that exist but cannot be read. They must not be delisted.
	Malformed []MalformedProduct

	// WithdrawnIDs contains the products that the shop marks as not public. They are delisted without confirmation.
	WithdrawnIDs []string

	// MemoryDelta is the change, in bytes, of the memory that the adapter retains between requests.
	// The caller stops the iteration if it cannot reserve that memory.
	MemoryDelta int

	// IsPageEnd is true if the batch completes a page of the product list. Only then can Changed be non-empty.
	IsPageEnd bool

	// Changed contains the new and changed products of the page.
	Changed []Item
}

// Item is a product and the hash of all inputs that it was built from: its source text without the fields that
// change in every response, its currency, its base URL and the adapter's fingerprint version.
type Item struct {
	model.Product
	Fingerprint uint64
}

// MalformedProduct is an entry of a product list that cannot be read.
type MalformedProduct struct {
	ID  string // empty if the entry has no valid ID
	Err error
}

// Summary describes the shop and its catalog.
type Summary struct {
	// Info has empty fields where the crawl found no value. Without Source.HomePage, only the currency may be set.
	Info model.ShopInfo

	// Root is the catalog's root URL after redirects. The next crawl starts there, if they were all permanent.
	Root *url.URL

	// MayHavePageShift is true if a deletion during the crawl could have moved a product to a page that was already read.
	MayHavePageShift bool

	Markets MarketTraits

	// Warnings describe values that the adapter could not use. They become part of the crawl's reason.
	Warnings []string
}

// MarketTraits describes how a product list relates to the markets of its shop. The zero value is safe for any list.
type MarketTraits struct {
	// SelectsCountry means that the requests name Source.Market. Otherwise a root can serve only one market.
	SelectsCountry bool
	// HasSharedIDs means that a product has the same ID in all markets of a shop.
	HasSharedIDs bool
	// IsCurrencyConfirmed means that the shop prices Source.Market in Info.Currency, even if the country has another.
	IsCurrencyConfirmed bool
}

// ErrDisallowed is wrapped by a Fetcher's error if robots.txt disallows the URL.
// Unlike other errors it is permanent, so an adapter can continue without an optional request that fails with it.
var ErrDisallowed = errors.New("robots.txt disallows it")

// ErrPagesRemaining ends a crawl that did not fetch every product page. It saw the whole list, so it can still delist products.
var ErrPagesRemaining = errors.New("a large shop is covered over several crawls")

// Fetcher sends requests to the shop under the crawl policy.
// An error means that there is no response; adapters wrap and return it.
type Fetcher interface {
	Get(ctx context.Context, target *url.URL, resourceType policy.ResourceType) (*Response, error)

	// GetIfModified is Get with a precondition, unless validator is zero.
	GetIfModified(ctx context.Context, target *url.URL, resourceType policy.ResourceType, validator httpcache.Validator) (*Response, error)
}

// Response is an HTTP response with any status, after redirects. Body is valid only until the next request.
type Response struct {
	URL    *url.URL
	Status int
	Header http.Header
	Body   []byte

	// TemporaryRedirectURL is the first URL that responded with a temporary redirect, or nil.
	TemporaryRedirectURL *url.URL

	IsNotModified bool                // status 304 confirms the request's validator
	Validator     httpcache.Validator // of a response with a body

	shopInfo *model.ShopInfo    // set by Retain
	platform *homepage.Platform // set by DetectPlatform
}
