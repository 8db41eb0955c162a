// Package lightspeed reads a Lightspeed eCom (C-Series) shop, whose pages are also served as JSON.
package lightspeed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	listDirectory = "collection/"
	listName      = "Lightspeed product list"
	maxPages      = 2000

	// The default order is by page views, so it changes between two pages.
	listQuery = "format=json&limit=100&sort=newest"
)

// Adapter reads Lightspeed shops. Its root is the directory of one of the shop's languages.
type Adapter struct{}

// Name implements platform.Adapter.
func (Adapter) Name() string { return "lightspeed" }

// DetectRoot implements platform.Adapter.
func (a Adapter) DetectRoot(homePage *platform.Response) *url.URL {
	if homePage.DetectPlatform().Name != a.Name() {
		return nil
	}

	return homePage.URL.ResolveReference(&url.URL{Path: "./"})
}

// GuessRoot returns nil, because Lightspeed hosts every shop's home page and marks it.
func (Adapter) GuessRoot(*url.URL) *url.URL { return nil }

// ReadCatalog implements platform.Adapter.
func (Adapter) ReadCatalog(ctx context.Context, source platform.Source) iter.Seq2[platform.Batch, error] {
	return func(yield func(platform.Batch, error) bool) {
		reader := &catalogReader{
			source:       source,
			shop:         shopSettings{root: source.Root},
			homePageInfo: platform.ExtractShopInfo(source.HomePage),
			pagination:   platform.Pagination{ListName: listName},
			pendingByID:  map[string]model.Product{},
		}

		reader.collector = platform.NewCollector(source, reader.summarize, yield)

		err := reader.readCatalog(ctx)
		reader.collector.Finish(err)
	}
}

// catalogReader is the state of one crawl.
type catalogReader struct {
	source       platform.Source
	shop         shopSettings
	homePageInfo model.ShopInfo
	collector    *platform.Collector
	pagination   platform.Pagination

	// pendingByID contains the products with options, each with the one variant that the list has.
	pendingByID map[string]model.Product
}

func (r *catalogReader) summarize() platform.Summary {
	info := r.homePageInfo
	info.Currency = r.pagination.Currency

	markets := platform.MarketTraits{HasSharedIDs: true} // a shop's languages share one catalog

	return platform.Summary{Info: info, Root: r.shop.root, MayHavePageShift: r.pagination.PageNumber > 1, Markets: markets}
}

func (r *catalogReader) readCatalog(ctx context.Context) error {
	listErr := r.readList(ctx)

	// After a refusal or a network failure, no further request is sent.
	maxPageCount := r.source.MaxProductPages
	if listErr != nil && !platform.HasCause(listErr, platform.CauseBadResponse) {
		maxPageCount = 0
	}

	if r.collector.IsStopped() {
		return listErr
	}

	pageErr := r.readProductPages(ctx, maxPageCount)

	if listErr == nil && (pageErr == nil || errors.Is(pageErr, platform.ErrPagesRemaining)) {
		listErr = r.pagination.CheckOrder(r.collector.HasMissingProducts)
	}

	return cmp.Or(listErr, pageErr)
}

func (r *catalogReader) readList(ctx context.Context) error {
	for r.pagination.PageNumber = 1; r.pagination.PageNumber <= maxPages; r.pagination.PageNumber++ {
		isLastPage, err := r.readListPage(ctx)
		if err != nil || isLastPage {
			return err
		}
	}

	return platform.Errorf(platform.CausePaginationLimit, "the %s has more than %d pages", listName, maxPages)
}

func (r *catalogReader) readListPage(ctx context.Context) (isLastPage bool, err error) {
	page, err := r.fetchListPage(ctx)
	if err != nil {
		return false, err
	}

	r.pagination.TotalCount = page.Info.TotalCount

	isLastPage, err = r.pagination.IsLastPage(len(page.EntryIDs), page.Info.TotalPages)
	if err != nil {
		return false, err
	}

	if err := r.pagination.CheckCurrency(page.Info.Currency); err != nil {
		return false, err
	}

	_, progressErr := r.pagination.RecordPage(page.EntryIDs)

	if err := r.collector.CollectPage(ctx, page, func() error { return r.collectEntries(page) }); err != nil {
		return false, err
	}

	return isLastPage, cmp.Or(r.collector.FlushPage(), progressErr)
}

func (r *catalogReader) fetchListPage(ctx context.Context) (*platform.ListPage, error) {
	pageNumber := r.pagination.PageNumber

	path := listDirectory
	if pageNumber > 1 {
		path += fmt.Sprintf("page%d.html", pageNumber)
	}

	pageURL := r.shop.root.ResolveReference(&url.URL{Path: path, RawQuery: listQuery})

	page, err := r.collector.FetchPage(ctx, platform.PageRequest{
		URL:   pageURL,
		Name:  platform.FormatPageName(pageNumber, listName),
		IDKey: "vid", // a setting makes the list name each variant
		Parse: r.parseListPage,
	})
	if err != nil {
		return nil, err
	}

	if directory, found := strings.CutSuffix(page.URL.Path, path); found {
		r.shop.root = page.URL.ResolveReference(&url.URL{Path: directory})
	}

	return page, nil
}

func (r *catalogReader) parseListPage(page *platform.ListPage) error {
	entries, err := jsonlist.SplitValues(page.Body, "collection", "products")

	// The shop's settings follow the list, so a body that is cut off there has prices without a currency.
	if err == nil && jsonlist.FindMember(page.Body).Raw == nil {
		err = jsonlist.ErrTruncated
	}

	if err != nil || page.Status != http.StatusOK {
		return platform.ClassifyFailure(page.Response, listName, r.pagination.PageNumber, err)
	}

	body := jsonlist.Element{Raw: page.Body}
	r.shop.update(body)

	page.Entries = entries
	page.Info.Currency = r.shop.currency
	page.Info.TotalPages, _ = strconv.Atoi(body.FindScalar("collection", "pages")) // 0 if absent
	page.Info.TotalCount, _ = strconv.Atoi(body.FindScalar("collection", "count")) // 0 if absent

	return nil
}

// collectEntries adds the products without options, and retains the others until their pages are read.
func (r *catalogReader) collectEntries(page *platform.ListPage) error {
	retainedBytes := 0

	for _, entry := range page.Entries {
		product, err := r.shop.parseListEntry(entry)
		_, isPending := r.pendingByID[product.ID]

		switch {
		case err != nil:
			r.collector.AddMalformed(entry.FindScalar("id"), err)
		case isPending || r.collector.HasSeen(product.ID):
			page.IsUncacheable = true
		case product.Variants[0].Name == "" || product.URL == "" || !platform.IsValidID(product.ID):
			r.collector.AddProduct(product)
		default:
			page.IsUncacheable = true // the product is built from this entry and its page
			r.pendingByID[product.ID] = product
			retainedBytes += 2 * len(entry.Raw) // the decoder's copy, and the product
		}
	}

	return r.collector.ReserveMemory(retainedBytes)
}
