// Package bigcartel reads the public product list of a Big Cartel shop.
package bigcartel

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"regexp"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	listFile = "products.json"
	listName = "Big Cartel product list"
	maxPages = 200
)

// currencyPattern matches the account's currency in the script that Big Cartel adds to each page.
var currencyPattern = regexp.MustCompile(`bigcartel\.account(?:\.currency\s*=[^"'\n;]{0,80}|\s*=\s*\{[^}]{0,500}?"?currency"?\s*:\s*)["']([A-Za-z]{3})["']`)

// Adapter reads Big Cartel shops. Its root is the directory that contains products.json.
type Adapter struct{}

// Name implements platform.Adapter.
func (Adapter) Name() string { return "bigcartel" }

// DetectRoot implements platform.Adapter.
func (a Adapter) DetectRoot(homePage *platform.Response) *url.URL {
	if homePage.DetectPlatform().Name != a.Name() {
		return nil
	}

	return platform.BuildOriginURL(homePage.URL)
}

// GuessRoot returns nil, because Big Cartel hosts every shop's home page and marks it.
func (Adapter) GuessRoot(*url.URL) *url.URL { return nil }

// ReadCatalog implements platform.Adapter.
func (Adapter) ReadCatalog(ctx context.Context, source platform.Source) iter.Seq2[platform.Batch, error] {
	return func(yield func(platform.Batch, error) bool) {
		reader := &catalogReader{
			source:     source,
			root:       source.Root,
			info:       platform.ExtractShopInfo(source.HomePage),
			pagination: platform.Pagination{ListName: listName},
		}

		reader.collector = platform.NewCollector(source, reader.summarize, yield)

		err := reader.readPages(ctx)
		reader.collector.Finish(err)
	}
}

// catalogReader is the state of one crawl.
type catalogReader struct {
	source     platform.Source
	root       *url.URL
	info       model.ShopInfo
	collector  *platform.Collector
	pagination platform.Pagination

	mayHavePageShift bool
}

func (r *catalogReader) summarize() platform.Summary {
	return platform.Summary{Info: r.info, Root: r.root, MayHavePageShift: r.mayHavePageShift}
}

func (r *catalogReader) readPages(ctx context.Context) error {
	if err := r.readCurrency(ctx); err != nil {
		return err
	}

	for r.pagination.PageNumber = 1; r.pagination.PageNumber <= maxPages; r.pagination.PageNumber++ {
		page, err := r.fetchPage(ctx)
		if err != nil {
			return err
		}

		// A shop that lists everything at once ignores the page number, so a repeated page is the regular end.
		isEnd := r.pagination.PageNumber > 1 && !r.pagination.HasNewEntry(page.EntryIDs) || len(page.EntryIDs) == 0

		// A repeated page is collected only to be cached.
		if !isEnd || !page.Validator.IsZero() {
			r.collector.CollectEntries(ctx, page, r.collectProduct)
		}

		if isEnd {
			return r.pagination.CheckOrder(r.collector.HasMissingProducts)
		}

		if _, err := r.pagination.RecordPage(page.EntryIDs); err != nil {
			return err
		}

		r.mayHavePageShift = r.pagination.PageNumber > 1

		if err := r.collector.FlushPage(); err != nil {
			return err
		}
	}

	return platform.Errorf(platform.CausePaginationLimit, "the %s has more than %d pages", listName, maxPages)
}

// readCurrency takes the currency from the home page, because the list names none.
func (r *catalogReader) readCurrency(ctx context.Context) error {
	homePage, err := r.source.LoadHomePage(ctx)
	if homePage == nil {
		return err
	}

	if match := currencyPattern.FindSubmatch(homePage.Body); match != nil {
		r.info.Currency = model.ParseCurrency(string(match[1]))
	}

	return nil
}

func (r *catalogReader) fetchPage(ctx context.Context) (*platform.ListPage, error) {
	pageNumber := r.pagination.PageNumber

	pageURL := r.root.JoinPath(listFile)
	if pageNumber > 1 {
		pageURL.RawQuery = fmt.Sprint("page=", pageNumber)
	}

	page, err := r.collector.FetchPage(ctx, platform.PageRequest{
		URL:    pageURL,
		Name:   platform.FormatPageName(pageNumber, listName),
		Inputs: string(r.info.Currency),
		IDKey:  "id",
		Parse:  r.parsePage,
	})
	if err != nil {
		return nil, err
	}

	r.root = platform.ResolveDirectoryURL(page.URL, listFile, r.root)

	return page, nil
}

func (r *catalogReader) parsePage(page *platform.ListPage) error {
	if page.URL.Path == "/maintenance" {
		return platform.Errorf(platform.CauseShopClosed, "the shop is in maintenance mode; it is read again when it opens")
	}

	entries, err := jsonlist.Split(page.Body)
	if err != nil || page.Status != http.StatusOK {
		return platform.ClassifyFailure(page.Response, listName, r.pagination.PageNumber, err)
	}

	page.Entries = entries

	return nil
}

func (r *catalogReader) collectProduct(id string, element jsonlist.Element) {
	var decoded product

	err := element.Decode(&decoded)

	switch {
	case err != nil:
		r.collector.AddMalformed(id, err)
	case decoded.IsProtected:
		r.collector.Withdraw(string(decoded.ID))
	default:
		r.collector.AddProduct(decoded.toModel(r.root, r.source.Market, r.info.Currency))
	}
}
