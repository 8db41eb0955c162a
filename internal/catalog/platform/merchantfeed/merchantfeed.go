// Package merchantfeed reads a product feed: a Google Merchant feed as RSS 2.0, Atom or a table, or the table of an
// affiliate network.
package merchantfeed

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// fingerprintVersion is part of every fingerprint. Increment it when the same feed yields different products.
	fingerprintVersion = "2"

	feedName = "product feed"
	pageSize = 250 // products per yielded page
)

// Adapter reads a feed that an operator or shop owner configured. Its root is the feed's URL.
type Adapter struct {
	ShopName string // selects the rows of an affiliate network's table by their links
	Mapping  Mapping
}

// Name implements platform.Adapter.
func (Adapter) Name() string { return "merchantfeed" }

// DetectRoot returns nil, because home pages do not link to their feed.
func (Adapter) DetectRoot(*platform.Response) *url.URL { return nil }

// GuessRoot returns nil, because feeds have no conventional URL.
func (Adapter) GuessRoot(*url.URL) *url.URL { return nil }

// ReadCatalog implements platform.Adapter.
func (a Adapter) ReadCatalog(ctx context.Context, source platform.Source) iter.Seq2[platform.Batch, error] {
	return func(yield func(platform.Batch, error) bool) {
		reader := &catalogReader{
			Adapter:       a,
			feedURL:       source.Root,
			baseURL:       platform.BuildOriginURL(source.Root),
			market:        source.Market,
			now:           source.Now,
			info:          platform.ExtractShopInfo(source.HomePage),
			pageInfo:      &platform.PageInfo{},
			pendingGroups: map[string]*itemGroup{},
		}

		reader.collector = platform.NewCollector(source, reader.summarize, yield)

		err := reader.readFeed(ctx)
		reader.collector.Finish(err)
	}
}

// catalogReader is the state of one crawl.
type catalogReader struct {
	Adapter

	feedURL       *url.URL
	baseURL       *url.URL // of relative links; the path of feedURL may contain a key
	market        string
	pageInfo      *platform.PageInfo // has the currency of the first price, and the warnings as its Values
	now           time.Time
	collector     *platform.Collector
	info          model.ShopInfo
	pendingGroups map[string]*itemGroup // by product ID, until all items were read
	hashInput     []byte
}

// itemGroup collects the items of one product.
type itemGroup struct {
	expectedCount int
	items         []feedItem
	reservedBytes int // for items
}

// Approximate sizes in memory, without the strings' contents.
const (
	groupOverheadBytes = 100
	fieldOverheadBytes = 32 // including the unused capacity of a growing slice
)

func (r *catalogReader) summarize() platform.Summary {
	// Merchant Center requires a product to have the same ID in every country.
	markets := platform.MarketTraits{HasSharedIDs: true}

	info := r.info
	info.Currency = r.pageInfo.Currency

	return platform.Summary{Info: info, Root: r.feedURL, Markets: markets, Warnings: r.pageInfo.Values}
}

func (r *catalogReader) readFeed(ctx context.Context) error {
	page, err := r.collector.FetchPage(ctx, platform.PageRequest{
		URL:    r.feedURL,
		Name:   "the " + feedName,
		Inputs: fmt.Sprintf("%s %q", fingerprintVersion, r.Adapter),
		Parse:  checkStatus,
	})
	if err != nil {
		return err
	}

	r.pageInfo = &page.Info

	if err := r.collector.CollectPage(ctx, page, func() error { return r.collectItems(page.Response) }); err != nil {
		return err
	}

	return r.collector.FlushPage()
}

func checkStatus(page *platform.ListPage) error {
	if page.Status != http.StatusOK {
		return platform.ClassifyFailure(page.Response, feedName, 1, nil)
	}

	return nil
}

// collectItems parses the feed twice. A product's items can be anywhere in it, so the first pass counts them.
// That pass also detects a malformed feed before any product is yielded.
func (r *catalogReader) collectItems(response *platform.Response) error {
	survey, err := r.countItems(response)

	// A network may know the shop under another host name.
	if otherName := survey.findOtherShopName(); err == nil && otherName != "" {
		r.pageInfo.Values = append(r.pageInfo.Values, fmt.Sprintf("all links lead to %s instead of %s", otherName, r.ShopName))
		r.ShopName = otherName
		survey, err = r.countItems(response)
	}

	if err != nil {
		return err
	}

	if err := survey.validate(r.ShopName); err != nil {
		return newFeedError(err)
	}

	r.pageInfo.Currency = survey.currency
	r.pageInfo.Values = append(r.pageInfo.Values, survey.listWarnings()...)

	return forEachItem(response.Body, r.Mapping, r.collectItem)
}

// newFeedError returns the error for a feed whose content cannot be used.
func newFeedError(err error) error {
	cause := platform.CauseBadResponse
	if errors.Is(err, jsonlist.ErrNoList) {
		cause = platform.CauseNotFound
	}

	return platform.Errorf(cause, "the %s cannot be read: %v", feedName, err)
}

// normalizeItem completes item, and reports whether it belongs to the shop.
func (r *catalogReader) normalizeItem(item *feedItem) bool {
	item.applyStructuredText()
	item.setField(fieldCurrency, r.Mapping.Currency)

	return !item.isFromNetwork || item.identifyByLink(r.ShopName)
}

// countItems creates a group for each product.
func (r *catalogReader) countItems(response *platform.Response) (*feedSurvey, error) {
	var (
		survey     feedSurvey
		reserveErr error
	)

	err := forEachItem(response.Body, r.Mapping, func(item feedItem) error {
		if survey.itemCount+survey.foreignLinks.count >= maxItems {
			return errTooManyItems
		}

		if !r.normalizeItem(&item) {
			survey.addForeignItem(&item)
			return nil
		}

		survey.addItem(&item)
		reserveErr = r.countGroupItem(item.productID())

		return reserveErr
	})

	switch {
	case err == nil || reserveErr != nil:
		return &survey, reserveErr
	case len(response.Body) == 0 || response.IsChallenge():
		return &survey, platform.ClassifyFailure(response, feedName, 1, err)
	default:
		return &survey, newFeedError(err)
	}
}

func (r *catalogReader) countGroupItem(productID string) error {
	if group, ok := r.pendingGroups[productID]; ok {
		group.expectedCount++
		return nil
	}

	r.pendingGroups[strings.Clone(productID)] = &itemGroup{expectedCount: 1}

	return r.collector.ReserveMemory(groupOverheadBytes + len(productID))
}

// collectItem buffers item in its group, and adds the product after the group's last item.
func (r *catalogReader) collectItem(item feedItem) error {
	if !r.normalizeItem(&item) {
		// The link of such a row may be in another column, so the row can be that of any product.
		if item.hasExtraCells {
			r.collector.AddMalformed("", newExtraCellsError(&item))
		}

		return nil
	}

	for field, value := range item.fields {
		item.fields[field] = strings.Clone(value)
	}

	id := item.productID()
	if id == "" {
		r.addProduct(id, []feedItem{item})
		return nil
	}

	group := r.pendingGroups[id]
	if group.expectedCount > platform.MaxVariants {
		r.collector.AddMalformed(id, platform.ErrTooManyVariants)
		return nil
	}

	group.items = append(group.items, item)
	if len(group.items) < group.expectedCount {
		itemBytes := item.estimateBytes()
		group.reservedBytes += itemBytes

		return r.collector.ReserveMemory(itemBytes)
	}

	r.collector.ReleaseMemory(group.reservedBytes + groupOverheadBytes + len(id))
	r.addProduct(id, group.items)
	delete(r.pendingGroups, id)

	if r.collector.SeenCount()%pageSize == 0 {
		return r.collector.FlushPage()
	}

	return nil
}

func newExtraCellsError(item *feedItem) error {
	return fmt.Errorf("%s has more cells than the header; put a value that contains the separator in quotes", item.formatPosition())
}

func (r *catalogReader) addProduct(id string, items []feedItem) {
	if index := slices.IndexFunc(items, func(item feedItem) bool { return item.hasExtraCells }); index >= 0 {
		r.collector.AddMalformed(id, newExtraCellsError(&items[index]))
		return
	}

	r.hashInput = append(r.hashInput[:0], fingerprintVersion...)
	r.hashInput = append(r.hashInput, r.feedURL.Host...)
	r.hashInput = append(r.hashInput, r.market...)

	for i := range items {
		for _, value := range items[i].fields {
			r.hashInput = append(r.hashInput, value...)
			r.hashInput = append(r.hashInput, 0)
		}

		// A sale can begin or end without a change in the feed.
		isSaleActive, _ := isWithinPeriod(items[i].fields[fieldSaleDates], r.now)
		r.hashInput = strconv.AppendBool(r.hashInput, isSaleActive)
		r.pageInfo.ExpireAt(findNextTransition(items[i].fields[fieldSaleDates], r.now))
	}

	r.collector.Add(id, xxh3.Hash(r.hashInput), func() (model.Product, error) {
		return convertItemsToProduct(dropParentItem(items), r.baseURL, r.market, r.now), nil
	})
}
