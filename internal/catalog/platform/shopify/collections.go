package shopify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	collectionListFile = "collections.json"
	collectionListName = "Shopify collection list"

	// allProductsHandle names the collection that every shop has. It is sorted by title, so its window is another one.
	allProductsHandle = "all"

	maxCollectionListPages = 20
	maxHandleBytes         = 255
	collectionBytes        = 100 // in memory, without the handle

	// maxCollectionPages limits the requests for the products of all collections.
	maxCollectionPages = 1000
	// maxPagesWithoutNewProduct ends the reading of collections that only repeat each other.
	maxPagesWithoutNewProduct = 300

	// maxDeletionsPerCrawl is the number of products beyond the stated count that deletions during a crawl can explain.
	maxDeletionsPerCrawl = 25

	unknownCount = -1
)

// collection is a part of the catalog with a window of maxFeedProducts of its own.
type collection struct {
	handle       string
	productCount int // may include unpublished products, or be unknownCount
}

func (c collection) buildFeedPath() string {
	if c.handle == "" {
		return feedFile
	}

	return "collections/" + url.PathEscape(c.handle) + "/" + feedFile
}

// collectionReader reads the products that the shop's own feed omits.
type collectionReader struct {
	*catalogReader

	pageCount              int
	pagesWithoutNewProduct int
	firstErr               error // of a collection that could not be read
}

// readByCollection continues after the shop's feed has reached its limit. It returns nil only if the shop's own
// product count shows that the crawl has seen everything, because a product need not be in any collection.
func (r *catalogReader) readByCollection(ctx context.Context) error {
	r.fetchMetadata(ctx)

	reader := &collectionReader{catalogReader: r}

	err := reader.readCollections(ctx)
	if r.hasSeenAllProducts() && !r.collector.IsStopped() {
		return nil
	}

	if err != nil {
		return err
	}

	statedCount := ""
	if count := r.metadata.parseProductCount(); count != unknownCount {
		statedCount = fmt.Sprintf(" of the %d that the shop states", count)
	}

	return cmp.Or[error](reader.firstErr, platform.Errorf(platform.CausePaginationLimit,
		"Shopify lists at most 25,000 products at once; with the collections that gave %d%s, so others may exist; "+
			"to be sure of all, name the shop's Google Merchant feed", r.collector.SeenCount(), statedCount))
}

// parseProductCount returns unknownCount for the values at which Shopify stops counting.
func (m shopMetadata) parseProductCount() int {
	count, err := strconv.Atoi(string(m.ProductCount))
	if err != nil || count <= 0 || count == maxFeedProducts || count == maxFeedProducts+1 {
		return unknownCount
	}

	return count
}

func (r *catalogReader) hasSeenAllProducts() bool {
	count := r.metadata.parseProductCount()
	excess := r.collector.SeenCount() - count

	return count != unknownCount && excess >= 0 && excess <= maxDeletionsPerCrawl
}

// isDone searches the collections for each missing product before that is delisted, even if the count is reached.
func (r *collectionReader) isDone() bool {
	isAtLimit := r.pageCount >= maxCollectionPages || r.pagesWithoutNewProduct >= maxPagesWithoutNewProduct

	return isAtLimit || r.hasSeenAllProducts() && !r.collector.HasMissingProducts()
}

func (r *collectionReader) readCollections(ctx context.Context) error {
	if r.isDone() {
		return nil
	}

	collections, err := r.listCollections(ctx)
	if err != nil {
		return err
	}

	// A large collection fills its pages, and often contains the smaller ones.
	slices.SortStableFunc(collections, func(a, b collection) int { return cmp.Compare(b.productCount, a.productCount) })

	for _, source := range append(collections, collection{handle: allProductsHandle, productCount: unknownCount}) {
		if r.isDone() || source.handle == allProductsHandle && r.hasSeenAllProducts() {
			break
		}

		err := r.readCollection(ctx, source)

		switch {
		case r.collector.IsStopped():
			return err
		case err == nil, isListUnavailable(err), platform.HasCause(err, platform.CausePaginationLimit):
		case platform.HasCause(err, platform.CauseBadResponse) && r.firstErr == nil:
			r.firstErr = err
		default:
			return err
		}
	}

	return nil
}

func isListUnavailable(err error) bool {
	return platform.HasCause(err, platform.CauseNotFound) || errors.Is(err, platform.ErrDisallowed)
}

func (r *collectionReader) readCollection(ctx context.Context, source collection) error {
	list := newFeed("Shopify collection "+source.handle, source, r.currency)
	entryCount := 0

	for list.PageNumber = 1; list.PageNumber < maxPages && !r.isDone(); list.PageNumber++ {
		previousSeenCount := r.collector.SeenCount()
		r.pageCount++
		r.pagesWithoutNewProduct++

		pageEntryCount, err := r.readPage(ctx, list)
		if err != nil {
			return err
		}

		if r.collector.SeenCount() > previousSeenCount {
			r.pagesWithoutNewProduct = 0
		}

		// The count saves the request for an empty page.
		entryCount += pageEntryCount
		if pageEntryCount == 0 || pageEntryCount < pageSize && source.productCount != unknownCount && entryCount >= source.productCount {
			break
		}
	}

	return nil
}

// listCollections returns the collections that may have products, except allProductsHandle.
func (r *collectionReader) listCollections(ctx context.Context) ([]collection, error) {
	var collections []collection

	isKnown := map[string]bool{allProductsHandle: true}

	for pageNumber := 1; pageNumber <= maxCollectionListPages; pageNumber++ {
		values, err := r.fetchCollectionList(ctx, pageNumber)
		if isListUnavailable(err) {
			break
		}

		if err != nil {
			return nil, err
		}

		knownCount := len(isKnown)
		retainedBytes := 0

		for _, value := range values {
			source := decodeCollection(value)
			if !isKnown[source.handle] && source.productCount != 0 && r.isRequestable(source) {
				collections = append(collections, source)
			}

			isKnown[source.handle] = true
			retainedBytes += collectionBytes + len(value)
		}

		if err := r.collector.ReserveMemory(retainedBytes); err != nil {
			return nil, err
		}

		if len(isKnown) == knownCount {
			break
		}
	}

	return collections, nil
}

func (r *collectionReader) isRequestable(source collection) bool {
	isSegment := strings.Trim(source.handle, ".") != "" && !strings.ContainsAny(source.handle, `/\`)

	return isSegment && !model.MayBePersonalPage(r.buildPageURL(source.buildFeedPath(), 1))
}

// fetchCollectionList returns the collections of one page, in the format of decodeCollection.
func (r *collectionReader) fetchCollectionList(ctx context.Context, pageNumber int) ([]string, error) {
	page, err := r.collector.FetchPage(ctx, platform.PageRequest{
		URL:   r.buildPageURL(collectionListFile, pageNumber),
		Name:  platform.FormatPageName(pageNumber, collectionListName),
		Parse: func(page *platform.ListPage) error { return parseCollectionList(page, pageNumber) },
	})
	if err != nil {
		return nil, err
	}

	return page.Info.Values, r.collector.CollectPage(ctx, page, func() error { return nil })
}

func parseCollectionList(page *platform.ListPage, pageNumber int) error {
	entries, err := jsonlist.Split(bytes.TrimPrefix(page.Body, []byte("\uFEFF")), "collections")
	if err != nil || page.Status != http.StatusOK {
		return platform.ClassifyFailure(page.Response, collectionListName, pageNumber, err)
	}

	for _, entry := range entries[:min(len(entries), pageSize)] {
		productCount, err := strconv.Atoi(entry.FindScalar("products_count"))
		if err != nil || productCount < 0 {
			productCount = unknownCount
		}

		if handle := entry.FindScalar("handle"); len(handle) <= maxHandleBytes && platform.SanitizeLine(handle) == handle {
			page.Info.Values = append(page.Info.Values, strconv.Itoa(productCount)+" "+handle)
		}
	}

	return nil
}

// decodeCollection parses "COUNT HANDLE".
func decodeCollection(value string) collection {
	countText, handle, _ := strings.Cut(value, " ")
	productCount, _ := strconv.Atoi(countText) // 0 skips the collection

	return collection{handle: handle, productCount: productCount}
}
