// Package vtex reads the public catalog search of a VTEX shop.
package vtex

import (
	"context"
	"fmt"
	"iter"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	searchPath = "api/catalog_system/pub/products/search"
	listName   = "VTEX product list"

	pageSize   = 50
	windowSize = 2500 // the results of one query that VTEX serves
	maxPages   = 5000 // of all queries

	// The default order is by a score, which changes between two pages.
	ascendingOrder  = "OrderByNameASC"
	descendingOrder = "OrderByNameDESC"
)

// Adapter reads VTEX shops. Its root is the shop's origin.
type Adapter struct{}

// Name implements platform.Adapter.
func (Adapter) Name() string { return "vtex" }

// DetectRoot implements platform.Adapter.
func (a Adapter) DetectRoot(homePage *platform.Response) *url.URL {
	if homePage.DetectPlatform().Name != a.Name() {
		return nil
	}

	return platform.BuildOriginURL(homePage.URL)
}

// GuessRoot returns nil, because a storefront that VTEX does not host need not serve its API.
func (Adapter) GuessRoot(*url.URL) *url.URL { return nil }

// ReadCatalog implements platform.Adapter.
func (Adapter) ReadCatalog(ctx context.Context, source platform.Source) iter.Seq2[platform.Batch, error] {
	return func(yield func(platform.Batch, error) bool) {
		reader := &catalogReader{source: source, root: source.Root, info: platform.ExtractShopInfo(source.HomePage)}
		reader.collector = platform.NewCollector(source, reader.summarize, yield)

		err := reader.readCatalog(ctx)
		reader.collector.Finish(err)
	}
}

// catalogReader is the state of one crawl.
type catalogReader struct {
	source       platform.Source
	root         *url.URL
	info         model.ShopInfo
	salesChannel string // empty for the shop's default
	collector    *platform.Collector
	pageCount    int // of all queries
}

// query is one search, and the position in its results.
type query struct {
	platform.Pagination

	categoryPath string // such as "/1/12/", or empty for all products
	order        string
	isDone       bool

	parent     *query              // the query that this one reads a part of, or nil
	coveredIDs map[uint64]struct{} // the hashed IDs that this query and its parts have returned
}

func newQuery(parent *query, categoryPath, order string) *query {
	return &query{
		Pagination:   platform.Pagination{ListName: listName},
		categoryPath: categoryPath,
		order:        order,
		parent:       parent,
		coveredIDs:   map[uint64]struct{}{},
	}
}

func (q *query) hasNextPage() bool { return !q.isDone && q.PageNumber < windowSize/pageSize }

// markCovered records ids in q and in the queries that it is a part of.
func (q *query) markCovered(ids []string) {
	for search := q; search != nil; search = search.parent {
		for _, id := range ids {
			search.coveredIDs[xxh3.HashString(id)] = struct{}{}
		}
	}
}

func (r *catalogReader) summarize() platform.Summary {
	return platform.Summary{Info: r.info, Root: r.root, MayHavePageShift: r.pageCount > 1}
}

func (r *catalogReader) readCatalog(ctx context.Context) error {
	if err := r.readCurrency(ctx); err != nil {
		return err
	}

	allProducts := newQuery(nil, "", ascendingOrder)
	if err := r.readPage(ctx, allProducts); err != nil {
		return err
	}

	if allProducts.TotalCount > windowSize {
		return r.readByCategory(ctx, allProducts)
	}

	if err := r.readWindow(ctx, allProducts); err != nil {
		return err
	}

	if !allProducts.isDone {
		return r.newPaginationLimitError()
	}

	return allProducts.CheckOrder(r.collector.HasMissingProducts)
}

// readWindow reads the remaining pages that VTEX serves for search.
func (r *catalogReader) readWindow(ctx context.Context, search *query) error {
	for search.hasNextPage() {
		if err := r.readPage(ctx, search); err != nil {
			return err
		}
	}

	return nil
}

func (r *catalogReader) readPage(ctx context.Context, search *query) error {
	page, err := r.fetchNextPage(ctx, search)
	if err != nil {
		return err
	}

	totalPages := int(math.Ceil(float64(search.TotalCount) / pageSize))

	search.isDone, err = search.IsLastPage(len(page.EntryIDs), totalPages)
	if err != nil {
		return err
	}

	if totalPages == 0 && len(page.EntryIDs) < pageSize {
		search.isDone = true
	}

	search.markCovered(page.EntryIDs)
	r.collector.CollectEntries(ctx, page, r.collectProduct)

	if err := r.collector.FlushPage(); err != nil {
		return err
	}

	_, err = search.RecordPage(page.EntryIDs)

	return err
}

func (r *catalogReader) fetchNextPage(ctx context.Context, search *query) (*platform.ListPage, error) {
	r.pageCount++
	if r.pageCount > maxPages {
		return nil, r.newPaginationLimitError()
	}

	offset := search.PageNumber * pageSize
	search.PageNumber++

	pageURL := r.root.JoinPath(searchPath)
	pageURL.RawQuery = fmt.Sprintf("_from=%d&_to=%d&O=%s", offset, offset+pageSize-1, search.order)

	if search.categoryPath != "" {
		pageURL.RawQuery += "&fq=C:" + search.categoryPath
	}

	if r.salesChannel != "" {
		pageURL.RawQuery += "&sc=" + url.QueryEscape(r.salesChannel)
	}

	page, err := r.collector.FetchPage(ctx, platform.PageRequest{
		URL:    pageURL,
		Name:   platform.FormatPageName(r.pageCount, listName),
		Inputs: string(r.info.Currency),
		IDKey:  "productId",
		Parse:  r.parsePage,
	})
	if err != nil {
		return nil, err
	}

	if directory, found := strings.CutSuffix(page.URL.Path, searchPath); found {
		r.root = page.URL.ResolveReference(&url.URL{Path: directory})
	}

	// The header has the form "0-49/1234". A 304 may lack it, so the first of several pages is never conditional.
	_, total, hasTotal := strings.Cut(page.Header.Get("Resources"), "/")
	if hasTotal || !page.IsNotModified {
		search.TotalCount, _ = strconv.Atoi(total) // 0 if absent
	}

	page.IsUncacheable = search.PageNumber == 1 && len(page.EntryIDs) >= pageSize

	return page, nil
}

func (r *catalogReader) parsePage(page *platform.ListPage) error {
	// VTEX responds with status 206 if the query has further results.
	response := *page.Response
	if response.Status == http.StatusPartialContent {
		response.Status = http.StatusOK
	}

	entries, err := jsonlist.Split(response.Body)
	if err != nil || response.Status != http.StatusOK {
		return platform.ClassifyFailure(&response, listName, r.pageCount, err)
	}

	page.Entries = entries

	return nil
}

func (r *catalogReader) collectProduct(id string, element jsonlist.Element) {
	product, err := parseProduct(element, r.root, r.info.Currency)
	if err != nil {
		r.collector.AddMalformed(id, err)
		return
	}

	r.collector.AddProduct(product)
}

func (r *catalogReader) newPaginationLimitError() error {
	return platform.Errorf(platform.CausePaginationLimit,
		"the %s gave no more after %d products; for the rest, name the shop's Google Merchant feed",
		listName, r.collector.SeenCount())
}
