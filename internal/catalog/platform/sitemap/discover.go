// Package sitemap reads shops that have no product list, from their sitemaps and product pages.
// A crawl calls Discover and SelectURLs, and passes the response for each selected URL to a Reader.
package sitemap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// PlatformName is the adapter name that is stored for a shop that is crawled from its sitemap.
const PlatformName = "sitemap"

const (
	maxSitemaps            = 100
	maxIndexDepth          = 3 // the protocol allows one level of index, but plugins nest them
	maxConsecutiveFailures = 3
	maxPages               = 100_000
	maxTotalURLBytes       = 16 << 20
	pageOverheadBytes      = 200 // the size of a page in memory, without its URL
)

var errTooManyPages = fmt.Errorf("the sitemaps name more pages than the %d, or %d MiB of addresses, that are kept",
	maxPages, maxTotalURLBytes>>20)

// Page is a sitemap entry that may be a product page.
type Page struct {
	URL             string
	ModifiedAt      time.Time // zero if the sitemap has no value
	IsLikelyProduct bool      // its path or the URL of its sitemap contains a word for "product"
}

// Listing contains the pages in a shop's sitemaps.
type Listing struct {
	Pages []Page // likely products first

	// IncompleteErr is the reason why pages may be missing. Only if it is nil does a missing page imply a removed product.
	IncompleteErr error

	// HasRepeatedPages is true if a page is in two parts of a paginated sitemap, where it may have displaced another.
	HasRepeatedPages bool
}

type queuedSitemap struct {
	url   *url.URL
	depth int
}

// discovery is the state of one call to Discover.
type discovery struct {
	Listing

	source   Source
	shopName string

	queue         []queuedSitemap
	seenSitemaps  map[string]bool
	sitemapByPage map[string]*url.URL // the first sitemap that named each page
	totalURLBytes int
	dequeuedCount int
	encoder       entryEncoder // of the current sitemap

	isLimitReached         bool
	hasProductSitemapPages bool // a sitemap with productTopic contained pages
	hasNonFeedPages        bool // a sitemap other than an RSS or Atom feed contained pages
}

// Source is the input of Discover.
type Source struct {
	Fetcher platform.Fetcher
	Cache   platform.Cache
	Now     time.Time

	// ReserveMemory is called for each page that is retained. Discover stops if it fails.
	ReserveMemory func(byteCount int) error
}

// Discover reads the sitemaps at declaredURLs, from robots.txt, or else /sitemap.xml, or else those at the default
// paths of platformName. It returns an error if it finds no page.
func Discover(ctx context.Context, source Source, root *url.URL, platformName string, declaredURLs []string) (Listing, error) {
	d := discovery{
		source:        source,
		shopName:      model.DeriveShopName(root.Hostname()),
		seenSitemaps:  map[string]bool{},
		sitemapByPage: map[string]*url.URL{},
	}

	for _, declaredURL := range declaredURLs {
		sitemapURL := resolveHTTPURL(root, declaredURL)
		if sitemapURL != nil {
			d.enqueue(sitemapURL, 0)
		}
	}

	d.drainQueue(ctx)

	d.readDefaultSitemaps(ctx, root, platformName)

	if len(d.Pages) == 0 {
		d.markIncomplete(platform.Errorf(platform.CauseNotFound,
			"the sitemaps of %s name no page of this shop; its owner can publish one, or name a product feed", d.shopName))

		return Listing{}, d.IncompleteErr
	}

	if !d.hasNonFeedPages {
		d.markIncomplete(errors.New("the shop's only sitemap is a feed, which names just its recent pages"))
	}

	slices.SortStableFunc(d.Pages, func(a, b Page) int { return a.computeRank() - b.computeRank() })

	return d.Listing, ctx.Err()
}

// markIncomplete sets IncompleteErr unless it is already set.
func (d *discovery) markIncomplete(err error) {
	if d.IncompleteErr == nil {
		d.IncompleteErr = err
	}
}

func (d *discovery) hasErrorOtherThanNotFound() bool {
	return d.IncompleteErr != nil && !platform.HasCause(d.IncompleteErr, platform.CauseNotFound)
}

// enqueue keeps the queue sorted by topic, so that the limits drop the sitemaps that are least likely to list products.
func (d *discovery) enqueue(sitemapURL *url.URL, depth int) {
	if d.seenSitemaps[sitemapURL.String()] {
		return
	}

	if depth > maxIndexDepth {
		d.markIncomplete(fmt.Errorf("sitemap indexes are nested more than %d deep", maxIndexDepth))
		return
	}

	nextTopic := classifySitemapURL(sitemapURL) + 1

	index, _ := slices.BinarySearchFunc(d.queue, nextTopic, func(queued queuedSitemap, topic sitemapTopic) int {
		return cmp.Compare(classifySitemapURL(queued.url), topic)
	})
	if index > maxSitemaps {
		return // the queue already exceeds the limit, which drainQueue reports
	}

	d.seenSitemaps[sitemapURL.String()] = true
	d.queue = slices.Insert(d.queue, index, queuedSitemap{url: sitemapURL, depth: depth})
	d.queue = d.queue[:min(len(d.queue), maxSitemaps+1)]
}

func (d *discovery) drainQueue(ctx context.Context) {
	consecutiveFailures := 0

	for ; len(d.queue) > 0; d.dequeuedCount++ {
		sitemap := d.queue[0]
		d.queue = d.queue[1:]

		if d.hasProductSitemapPages && classifySitemapURL(sitemap.url) == otherTopic {
			continue
		}

		if d.dequeuedCount >= maxSitemaps {
			d.markIncomplete(fmt.Errorf("the shop has more than the %d sitemaps that are read", maxSitemaps))
			return
		}

		err := d.readSitemap(ctx, sitemap)
		if err == nil {
			consecutiveFailures = 0
		} else {
			consecutiveFailures++

			if !d.hasErrorOtherThanNotFound() {
				d.IncompleteErr = err
			}
		}

		isChallenged := platform.HasCause(err, platform.CauseBotChallenge)
		if consecutiveFailures == maxConsecutiveFailures || d.isLimitReached || isChallenged || ctx.Err() != nil {
			return
		}
	}
}

func (d *discovery) readSitemap(ctx context.Context, sitemap queuedSitemap) error {
	cached := d.source.Cache.Load(ctx, sitemap.url)

	var validator httpcache.Validator
	if cached.Validator.IsUsable(d.source.Now, platform.MaxCacheAge) {
		validator = cached.Validator
	}

	response, err := d.source.Fetcher.GetIfModified(ctx, sitemap.url, policy.Sitemap, validator)
	if err != nil {
		return fmt.Errorf("reading the sitemap %s: %w", sitemap.url, err)
	}

	d.encoder = entryEncoder{isDisabled: response.Validator.IsZero()}

	if response.IsNotModified {
		return d.addEntries(sitemap, response.URL, decodeEntries(cached.Content))
	}

	if err := checkResponse(response); err != nil {
		return err
	}

	if err := d.addEntries(sitemap, response.URL, htmldoc.ParseSitemap(response.Body)); err != nil {
		return err
	}

	entry := platform.CacheEntry{Content: string(d.encoder.content)}
	if !d.encoder.isDisabled {
		entry.Validator = cached.Validator.Renew(response.Validator, !haveSameURLs(cached.Content, entry.Content))
	}

	if !entry.Validator.IsZero() || !cached.Validator.IsZero() {
		d.source.Cache.Save(ctx, sitemap.url, entry)
	}

	return nil
}

// addEntries adds the entries of sitemap, which was served from finalURL.
func (d *discovery) addEntries(sitemap queuedSitemap, finalURL *url.URL, entries iter.Seq2[htmldoc.SitemapEntry, error]) error {
	d.seenSitemaps[finalURL.String()] = true
	parent := queuedSitemap{url: finalURL, depth: sitemap.depth}
	topic := classifySitemapURL(sitemap.url)

	for entry, err := range entries {
		if errors.Is(err, htmldoc.ErrNotSitemap) {
			return platform.Errorf(platform.CauseNotFound, "%s was read, but %v", sitemap.url, err)
		}

		if err != nil {
			return platform.Errorf(platform.CauseBadResponse, "%s was read, but %v", sitemap.url, err)
		}

		if err := d.addEntry(entry, parent, topic); err != nil {
			return err
		}
	}

	return nil
}

// checkResponse returns an error if response is a bot challenge or its status is not 200.
func checkResponse(response *platform.Response) error {
	switch {
	case response.IsChallenge():
		return platform.Errorf(platform.CauseBotChallenge,
			"%s answers with a bot check; the shop's owner can let this crawler through", response.URL)
	case response.Status == http.StatusOK:
		return nil
	case response.Status == http.StatusNotFound, response.Status == http.StatusGone:
		return platform.Errorf(platform.CauseNotFound, "%s does not exist (status %d)", response.URL, response.Status)
	default:
		return platform.Errorf(platform.CauseBadResponse,
			"%s answers with status %d; it is tried again in a later crawl", response.URL, response.Status)
	}
}

// addEntry enqueues or records an entry of the sitemap parent, which has the given topic.
func (d *discovery) addEntry(entry htmldoc.SitemapEntry, parent queuedSitemap, topic sitemapTopic) error {
	entryURL := resolveHTTPURL(parent.url, entry.URL)
	if entryURL == nil {
		return nil
	}

	isShopURL := model.DeriveShopName(entryURL.Hostname()) == d.shopName
	isSitemap := entry.IsSitemap || isSitemapPath(entryURL)

	if !isSitemap && (!isShopURL || !isProductCandidate(entryURL)) {
		return nil
	}

	if !d.encoder.isDisabled {
		entry.URL = entryURL.String()
		d.encoder.add(entry)
	}

	if isSitemap {
		if isShopURL || entryURL.Host == parent.url.Host {
			d.enqueue(entryURL, parent.depth+1)
		} else {
			d.markIncomplete(fmt.Errorf("%s names a sitemap on %s, which is not this shop", parent.url, entryURL.Host))
		}

		return nil
	}

	if !entry.IsInFeed {
		d.hasNonFeedPages = true
	}

	return d.addPage(entryURL, parent.url, entry.ModifiedAt, topic)
}

func (d *discovery) addPage(pageURL, sitemapURL *url.URL, modifiedAt time.Time, topic sitemapTopic) error {
	rawURL := pageURL.String()
	if firstSitemapURL, found := d.sitemapByPage[rawURL]; found {
		d.HasRepeatedPages = d.HasRepeatedPages || isOtherPartOfSitemap(firstSitemapURL, sitemapURL)
		return nil
	}

	d.totalURLBytes += len(rawURL)
	if len(d.Pages) == maxPages || d.totalURLBytes > maxTotalURLBytes {
		d.isLimitReached = true
		return errTooManyPages
	}

	if err := d.source.ReserveMemory(pageOverheadBytes + 2*len(rawURL)); err != nil {
		d.isLimitReached = true
		return err
	}

	isLikelyProduct := topic == productTopic || model.HasProductPath(pageURL)
	d.Pages = append(d.Pages, Page{URL: rawURL, ModifiedAt: modifiedAt, IsLikelyProduct: isLikelyProduct})
	d.sitemapByPage[rawURL] = sitemapURL

	if topic == productTopic {
		d.hasProductSitemapPages = true
	}

	return nil
}

// isOtherPartOfSitemap reports whether two sitemap URLs differ, and only in their digits.
func isOtherPartOfSitemap(first, second *url.URL) bool {
	return first != second && removeDigits(first) == removeDigits(second)
}

func removeDigits(sitemapURL *url.URL) string {
	return strings.Join(strings.FieldsFunc(sitemapURL.String(), unicode.IsDigit), "")
}
