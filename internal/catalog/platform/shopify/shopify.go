// Package shopify reads the public product feed of a Shopify shop.
package shopify

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

// PlatformName is the name of the platform and of its adapter.
const PlatformName = "shopify"

const (
	// fingerprintVersion is part of every fingerprint. Increment it when the same feed yields different products.
	fingerprintVersion = "1"

	feedFile = "products.json"
	feedName = "Shopify product feed"

	pageSize        = 250
	maxFeedProducts = 25_000                       // Shopify responds with status 400 beyond this offset
	maxPages        = maxFeedProducts/pageSize + 1 // including the empty last page
)

var errWindowExceeded = platform.Errorf(platform.CausePaginationLimit, "Shopify lists at most 25,000 products at once")

// Adapter reads Shopify shops. Its root is the directory that contains products.json.
type Adapter struct{}

// Name implements platform.Adapter.
func (Adapter) Name() string { return PlatformName }

// DetectRoot implements platform.Adapter.
func (Adapter) DetectRoot(homePage *platform.Response) *url.URL {
	if !isShopifyPage(homePage) {
		return nil
	}

	return platform.BuildOriginURL(homePage.URL)
}

func isShopifyPage(page *platform.Response) bool {
	return strings.EqualFold(page.Header.Get("Powered-By"), "Shopify") ||
		page.Header.Get("X-Shopid") != "" ||
		page.ContainsAny("Shopify.shop", "Shopify.currency", "Shopify.theme", "/cdn/shop/t/")
}

// GuessRoot implements platform.Adapter.
func (Adapter) GuessRoot(origin *url.URL) *url.URL { return platform.BuildOriginURL(origin) }

// ReadCatalog implements platform.Adapter.
func (Adapter) ReadCatalog(ctx context.Context, source platform.Source) iter.Seq2[platform.Batch, error] {
	return func(yield func(platform.Batch, error) bool) {
		reader := &catalogReader{
			fetcher:      source.Fetcher,
			root:         source.Root,
			market:       strings.ToUpper(source.Market),
			homePageInfo: platform.ExtractShopInfo(source.HomePage),
			shopFeed:     newFeed(feedName, collection{}, ""),
		}

		reader.shopFeed.ExpectedCount = min(len(source.KnownProducts), maxFeedProducts)
		reader.collector = platform.NewCollector(source, reader.summarize, yield)

		if source.HomePage != nil {
			reader.storefront = parseStorefrontSettings(source.HomePage)

			// The metadata precedes the feed, because after a 429 only catalog pages may be requested.
			if isShopifyPage(source.HomePage) {
				reader.fetchMetadata(ctx)
			}
		}

		err := reader.readFeed(ctx)
		reader.collector.Finish(err)
	}
}

// catalogReader is the state of one crawl.
type catalogReader struct {
	fetcher   platform.Fetcher
	root      *url.URL
	market    string
	collector *platform.Collector
	shopFeed  *feed

	homePageInfo model.ShopInfo
	metadata     shopMetadata
	storefront   *storefrontSettings // nil until a home page was read
	feedLocation feedLocation        // of the first page
	currency     model.Currency
}

func (r *catalogReader) summarize() platform.Summary {
	info := r.homePageInfo
	info.Title = cmp.Or(platform.SanitizeLine(r.metadata.Name), info.Title)
	info.Description = cmp.Or(platform.SanitizeLine(r.metadata.Description), info.Description)
	pathCountry, _ := model.ParseLocalePath(r.root.Path)
	info.Country = cmp.Or(r.market, pathCountry, r.metadata.parseCountry())
	info.Currency = r.currency

	// A deletion after a full first page can leave the second page empty.
	mayHavePageShift := r.shopFeed.PageNumber > 2 || r.collector.SeenCount() >= pageSize

	return platform.Summary{Info: info, Root: r.root, MayHavePageShift: mayHavePageShift, Markets: r.describeMarkets()}
}

func (r *catalogReader) readFeed(ctx context.Context) error {
	if err := r.checkShipping(); err != nil {
		return err
	}

	err := r.readShopFeed(ctx)
	if platform.HasCause(err, platform.CausePaginationLimit) {
		return r.readByCollection(ctx)
	}

	return err
}

func (r *catalogReader) readShopFeed(ctx context.Context) error {
	list := r.shopFeed

	// Only an empty page ends the feed: Shopify omits products after paginating, so any page can be short.
	for list.PageNumber = 1; list.PageNumber <= maxPages; list.PageNumber++ {
		entryCount, err := r.readPage(ctx, list)
		if err != nil {
			return err
		}

		if entryCount == 0 {
			return list.CheckOrder(r.collector.HasMissingProducts)
		}
	}

	return errWindowExceeded
}

// readPage adds the products of the current page of list, and returns the number of its entries.
func (r *catalogReader) readPage(ctx context.Context, list *feed) (int, error) {
	page, err := r.fetchPage(ctx, list)
	if err != nil {
		return 0, err
	}

	r.collectProducts(ctx, page)

	if len(page.EntryIDs) == 0 {
		return 0, nil
	}

	if err := r.collector.FlushPage(); err != nil {
		return 0, err
	}

	_, err = list.RecordPage(page.EntryIDs)

	return len(page.EntryIDs), err
}

// decodeBuffers is reused for each product. Crawls share it through a pool, because most of them are waiting.
type decodeBuffers struct {
	hashInput []byte
	reader    jsonlist.Reader
	product   product
}

var decodeBufferPool = sync.Pool{New: func() any { return new(decodeBuffers) }}

func (r *catalogReader) collectProducts(ctx context.Context, page *platform.ListPage) {
	// In products and variants, updated_at is the time of the response.
	volatileKey := []byte(`"updated_at"`)
	productURLPrefix := r.root.ResolveReference(&url.URL{Path: "products/"}).String()
	linkParameter := r.buildLinkParameter()
	hashPrefix := fingerprintVersion + string(r.currency) + productURLPrefix + linkParameter

	buffers := decodeBufferPool.Get().(*decodeBuffers)
	defer decodeBufferPool.Put(buffers)

	r.collector.SetExpectedPageSize(min(len(page.Entries), pageSize))

	r.collector.CollectEntries(ctx, page, func(id string, element jsonlist.Element) {
		buffers.hashInput = append(buffers.hashInput[:0], hashPrefix...)
		buffers.hashInput = jsonlist.AppendWithoutTimestamps(buffers.hashInput, element.Raw, volatileKey)

		r.collector.Add(id, xxh3.Hash(buffers.hashInput), func() (model.Product, error) {
			if err := buffers.product.decode(&buffers.reader, element); err != nil {
				return model.Product{}, err
			}

			converted := buffers.product.toModel(r.root, productURLPrefix, r.currency)
			addLinkParameter(converted.Variants, linkParameter)

			return converted, nil
		})
	})
}

func classifyFailure(list *feed, response *platform.Response, parseErr error) error {
	genericErr := platform.ClassifyFailure(response, list.ListName, list.PageNumber, parseErr)
	closureErr := CheckClosure(response)

	switch {
	case genericErr.Cause == platform.CauseBotChallenge:
		return genericErr
	case closureErr != nil:
		return closureErr
	case response.Status == http.StatusBadRequest && list.PageNumber > 1:
		return errWindowExceeded
	default:
		return genericErr
	}
}
