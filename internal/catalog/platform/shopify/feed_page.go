package shopify

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

// feed is the product list of the whole shop or of one collection, and the position in it.
type feed struct {
	platform.Pagination

	collection collection // zero for the whole shop
}

func (f *feed) isFirstPageOfShop() bool { return f.collection.handle == "" && f.PageNumber == 1 }

// fetchPage returns the current page of list. On the shop's first page it also sets the root and the currency.
func (r *catalogReader) fetchPage(ctx context.Context, list *feed) (*platform.ListPage, error) {
	pageURL := r.buildPageURL(list.collection.buildFeedPath(), list.PageNumber)
	request := platform.PageRequest{
		URL:    pageURL,
		Name:   platform.FormatPageName(list.PageNumber, list.ListName),
		Inputs: fingerprintVersion,
		IDKey:  "id",
		Parse:  func(page *platform.ListPage) error { return r.parsePage(list, pageURL, page) },
	}

	for {
		page, err := r.collector.FetchPage(ctx, request)
		if err != nil {
			return nil, err
		}

		if err := r.establishCurrency(ctx, list, pageURL, page); err != nil {
			return nil, err
		}

		// A shop can change its currency and keep its amounts, which leaves the body as it was.
		if !page.IsNotModified || page.Info.Currency == r.currency {
			page.Info.Currency = r.currency
			return page, nil
		}

		request.IsUnconditional = true
	}
}

// parsePage sets page.Info.Values to the price sample, if that may be needed for the currency.
func (r *catalogReader) parsePage(list *feed, pageURL *url.URL, page *platform.ListPage) error {
	body := bytes.TrimPrefix(page.Body, []byte("\uFEFF"))
	needsCurrency := list.isFirstPageOfShop() && parseCurrencyCookie(page.Header) == ""

	if needsCurrency && !r.isPrimaryFeed(pageURL, page.URL) {
		body = bytes.Clone(body) // it must stay valid during the requests for the currency
	}

	entries, err := jsonlist.Split(body, "products")
	if err != nil || page.Status != http.StatusOK {
		return classifyFailure(list, page.Response, err)
	}

	page.Entries = entries

	if needsCurrency {
		page.Info.Values = selectSampleVariant(entries).encode()
	}

	return nil
}

func (r *catalogReader) isPrimaryFeed(requestedURL, finalURL *url.URL) bool {
	return finalURL.String() == requestedURL.String() && r.isPrimaryMarket()
}

// establishCurrency sets the currency from the shop's first page, and checks that each other page has the same market.
func (r *catalogReader) establishCurrency(ctx context.Context, list *feed, pageURL *url.URL, page *platform.ListPage) error {
	if err := r.checkFeedLocation(pageURL, page.URL); err != nil {
		return err
	}

	currency := parseCurrencyCookie(page.Header)

	if list.isFirstPageOfShop() {
		isPrimaryFeed := r.isPrimaryFeed(pageURL, page.URL)

		r.root = platform.ResolveDirectoryURL(page.URL, feedFile, r.root)
		r.feedLocation = parseFeedLocation(page.URL)

		if currency == "" {
			var err error

			currency, err = r.resolveCurrency(ctx, page.Info, isPrimaryFeed)
			if err != nil {
				return err
			}
		}

		r.currency = currency
		list.Currency = currency
	}

	if len(page.EntryIDs) == 0 {
		return nil
	}

	if currency == "" && parseFeedLocation(page.URL) != r.feedLocation {
		return platform.Errorf(platform.CauseBadResponse, "page %d of the %s came from %s, which may be another market; try again later",
			list.PageNumber, list.ListName, page.URL)
	}

	return list.CheckCurrency(currency)
}

// buildPageURL returns the URL of a page of the list at escapedPath, which is relative to the root.
func (r *catalogReader) buildPageURL(escapedPath string, pageNumber int) *url.URL {
	pageURL := r.root.JoinPath(escapedPath)
	pageURL.RawQuery = "limit=" + strconv.Itoa(pageSize) + "&page=" + strconv.Itoa(pageNumber)

	if r.market != "" {
		pageURL.RawQuery += "&country=" + url.QueryEscape(r.market)
	}

	return pageURL
}

func newFeed(name string, source collection, currency model.Currency) *feed {
	return &feed{Pagination: platform.Pagination{ListName: name, Currency: currency}, collection: source}
}
