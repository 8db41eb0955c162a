// Package magento reads the storefront GraphQL API of Magento and Adobe Commerce, version 2.4.2 or later.
package magento

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// fingerprintVersion is part of every fingerprint. Increment it when the same responses yield different products.
	fingerprintVersion = "2"

	endpointFile = "graphql"
	listName     = "Magento product list"
	pageSize     = 100
	maxPages     = 2000

	// maxSearchResults is the default result limit of the search engine behind the API.
	maxSearchResults         = 10_000
	firstPagePastSearchLimit = maxSearchResults/pageSize + 1

	// The API requires a filter, and this one matches all products. The query selects only fields of the core modules,
	// because one unknown field fails the whole query.
	productsQueryTemplate = `{products(filter:{price:{from:"0"}},pageSize:%d,currentPage:%d){total_count page_info{total_pages}items{` +
		`__typename uid sku name url_key url_suffix stock_status rating_summary review_count categories{name}` +
		`description{html}short_description{html}image{url}media_gallery{url disabled}` +
		`price_range{` + minimumPriceSelection + `maximum_price{final_price{value}}}` +
		`...on ConfigurableProduct{configurable_options{label}` +
		`variants{attributes{label}product{uid sku stock_status price_range{` + minimumPriceSelection + `}}}}}}}`
	minimumPriceSelection = `minimum_price{regular_price{value}final_price{value currency}}`
)

// unsupportedAPIMessages occur in the GraphQL errors of an API that is too old, disabled or not public.
var unsupportedAPIMessages = []string{
	"Cannot query field", "Unknown argument", "Unknown type", "is not defined by type",
	"graphql-authorization", "has been disabled",
}

// Adapter reads Magento shops. Its root is the directory that contains the graphql endpoint.
type Adapter struct{}

// Name implements platform.Adapter.
func (Adapter) Name() string { return "magento" }

// DetectRoot implements platform.Adapter.
func (Adapter) DetectRoot(homePage *platform.Response) *url.URL {
	isMagento := homePage.Header.Get("X-Magento-Tags") != "" ||
		homePage.Header.Get("X-Magento-Cache-Debug") != "" ||
		homePage.ContainsAny("text/x-magento-init", "data-mage-init", "/Magento_Theme/", "mage-cache-storage")
	if !isMagento {
		return nil
	}

	return platform.BuildOriginURL(homePage.URL)
}

// GuessRoot implements platform.Adapter.
func (Adapter) GuessRoot(origin *url.URL) *url.URL { return platform.BuildOriginURL(origin) }

// ReadCatalog implements platform.Adapter.
func (Adapter) ReadCatalog(ctx context.Context, source platform.Source) iter.Seq2[platform.Batch, error] {
	return func(yield func(platform.Batch, error) bool) {
		reader := &catalogReader{
			root:         source.Root,
			homePageInfo: platform.ExtractShopInfo(source.HomePage),
			pagination:   platform.Pagination{ListName: listName},
		}

		reader.collector = platform.NewCollector(source, reader.summarize, yield)

		err := reader.readPages(ctx)
		reader.collector.Finish(err)
	}
}

// catalogReader is the state of one crawl.
type catalogReader struct {
	root         *url.URL
	homePageInfo model.ShopInfo
	collector    *platform.Collector
	pagination   platform.Pagination
	hashInput    []byte

	isDone        bool
	isCountCapped bool // the total count equals maxSearchResults, so more products may exist
}

func (r *catalogReader) summarize() platform.Summary {
	info := r.homePageInfo
	info.Currency = r.pagination.Currency

	markets := platform.MarketTraits{HasSharedIDs: true} // store views share one catalog

	return platform.Summary{Info: info, Root: r.root, MayHavePageShift: r.pagination.PageNumber > 1, Markets: markets}
}

func (r *catalogReader) readPages(ctx context.Context) error {
	for !r.isDone {
		if err := r.readPage(ctx); err != nil {
			return err
		}
	}

	if r.isCountCapped {
		return r.newPaginationLimitError()
	}

	return r.pagination.CheckOrder(r.collector.HasMissingProducts)
}

func (r *catalogReader) readPage(ctx context.Context) error {
	page, err := r.fetchNextPage(ctx)
	if err != nil {
		return err
	}

	if err := r.pagination.CheckCurrency(page.Info.Currency); err != nil {
		return err
	}

	r.collectProducts(ctx, page)

	if err := r.collector.FlushPage(); err != nil {
		return err
	}

	_, err = r.pagination.RecordPage(page.EntryIDs)

	return err
}

func (r *catalogReader) fetchNextPage(ctx context.Context) (*platform.ListPage, error) {
	r.pagination.PageNumber++
	if r.pagination.PageNumber > maxPages {
		return nil, r.newPaginationLimitError()
	}

	query := fmt.Sprintf(productsQueryTemplate, pageSize, r.pagination.PageNumber)
	pageURL := r.root.ResolveReference(&url.URL{Path: endpointFile})
	pageURL.RawQuery = "query=" + url.QueryEscape(query)

	page, err := r.collector.FetchPage(ctx, platform.PageRequest{
		URL:    pageURL,
		Name:   platform.FormatPageName(r.pagination.PageNumber, listName),
		Inputs: fingerprintVersion,
		IDKey:  "uid",
		Parse:  r.parsePage,
	})
	if err != nil {
		return nil, err
	}

	r.root = platform.ResolveDirectoryURL(page.URL, endpointFile, r.root)

	return page, r.detectLastPage(page.Info, len(page.EntryIDs))
}

func (r *catalogReader) parsePage(page *platform.ListPage) error {
	body := jsonlist.Element{Raw: bytes.TrimPrefix(page.Body, []byte("\uFEFF"))}

	entries, err := jsonlist.Split(body.Raw, "data", "products", "items")
	if err != nil || page.Status != http.StatusOK {
		return r.classifyFailure(page.Response, err)
	}

	page.Entries = entries
	page.Info.Currency = platform.FindFirstCurrency(entries, "price_range", "minimum_price", "final_price", "currency")
	page.Info.TotalPages, _ = strconv.Atoi(body.FindScalar("data", "products", "page_info", "total_pages")) // 0 if absent
	page.Info.TotalCount, _ = strconv.Atoi(body.FindScalar("data", "products", "total_count"))              // 0 if absent

	return nil
}

// detectLastPage sets isDone and isCountCapped from a page with productCount products.
func (r *catalogReader) detectLastPage(info platform.PageInfo, productCount int) error {
	switch {
	case productCount == 0 && r.pagination.PageNumber == firstPagePastSearchLimit:
		return r.newPaginationLimitError()
	case productCount == 0 && r.pagination.PageNumber > 1:
		// Past the last page, Magento returns an error. An empty list without an error means that its search engine failed.
		return platform.Errorf(platform.CauseBadResponse,
			"page %d of the %s is empty, although the one before announced more; try again later",
			r.pagination.PageNumber, listName)
	}

	isLastPage, err := r.pagination.IsLastPage(productCount, info.TotalPages)
	if err != nil {
		return err
	}

	r.isDone = isLastPage
	r.pagination.TotalCount = info.TotalCount
	r.isCountCapped = r.pagination.TotalCount == maxSearchResults

	return nil
}

func (r *catalogReader) collectProducts(ctx context.Context, page *platform.ListPage) {
	hashPrefix := fingerprintVersion + r.root.String()

	r.collector.CollectEntries(ctx, page, func(id string, element jsonlist.Element) {
		r.hashInput = append(r.hashInput[:0], hashPrefix...)
		r.hashInput = append(r.hashInput, element.Raw...)

		r.collector.Add(id, xxh3.Hash(r.hashInput), func() (model.Product, error) {
			var decoded product
			if err := element.Decode(&decoded); err != nil {
				return model.Product{}, err
			}

			return decoded.toModel(r.root)
		})
	})
}

// classifyFailure prefers the GraphQL error in the body, which can occur with any status, including 200.
func (r *catalogReader) classifyFailure(response *platform.Response, parseErr error) error {
	message := findFirstErrorMessage(response.Body)

	switch {
	case message == "":
		return platform.ClassifyFailure(response, listName, r.pagination.PageNumber, parseErr)
	case r.pagination.PageNumber == 1 && response.ContainsAny(unsupportedAPIMessages...):
		return platform.Errorf(platform.CauseNotFound, "no public %s: %s answered %.200q; it needs Magento 2.4.2 or later",
			listName, response.URL.Host, message)
	case r.pagination.PageNumber == firstPagePastSearchLimit:
		return r.newPaginationLimitError()
	default:
		return platform.Errorf(platform.CauseBadResponse,
			"page %d of the %s could not be read: %s answered %.200q; try again later",
			r.pagination.PageNumber, listName, response.URL.Host, message)
	}
}

func findFirstErrorMessage(body []byte) string {
	graphQLErrors, err := jsonlist.Split(body, "errors")
	if err != nil || len(graphQLErrors) == 0 {
		return ""
	}

	return graphQLErrors[0].FindScalar("message")
}

func (r *catalogReader) newPaginationLimitError() error {
	return platform.Errorf(platform.CausePaginationLimit,
		"the %s gave no more after %d products; for the rest, name the shop's Google Merchant feed",
		listName, r.collector.SeenCount())
}
