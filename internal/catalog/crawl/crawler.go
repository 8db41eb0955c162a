// Package crawl fetches the catalog of a shop, stores its products and maintains their price history.
//
// A crawl selects a source (a platform adapter, a configured feed or the sitemap), stores product text page by page,
// and commits price and listing changes at the end, unless they look like an anomaly.
package crawl

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/catalog/platform/merchantfeed"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/membudget"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// MaxConcurrency is the maximum number of concurrent crawls in one process.
// A crawl spends most of its time waiting for request permits.
const MaxConcurrency = 256

// Crawler runs catalog crawls.
type Crawler struct {
	Catalog CatalogStore
	OptOuts OptOutStore
	Leases  LeaseStore
	Client  *fetch.Client

	// ConfiguredMarkets are those of all collections. They may give a country another currency than its own.
	ConfiguredMarkets []config.Market

	// GetSelectors returns the operator's selectors for a shop's product pages, or nil. It may itself be nil.
	GetSelectors func(shopName string) *selector.Fields

	// GetFeedMapping returns the operator's description of a shop's feed. It may be nil.
	GetFeedMapping func(*model.Shop) merchantfeed.Mapping

	// MaxMemoryBytes limits the memory that all concurrent crawls retain. If 0, it is derived from the memory limit.
	MaxMemoryBytes int64

	memoryPool     *membudget.Pool
	memoryPoolOnce sync.Once
}

// Options configures crawls. The callbacks may be nil, and are called from the goroutine of each crawl.
type Options struct {
	Priority policy.Priority

	// Interval is the time between the shop's scheduled crawls, which share its daily quota of product pages.
	// If 0, one crawl may use the whole quota.
	Interval time.Duration

	// IsMarketDue selects the markets of a shop that are crawled. If it is nil, all active ones are.
	IsMarketDue func(market *model.Shop) bool

	// OnWait is called once if another run holds the shop's lease, and the crawl then waits for it.
	// If OnWait is nil, such a crawl fails with db.ErrLeaseHeld.
	OnWait func(shopName string)

	// OnProgress is called after each page.
	OnProgress func(shopName string, productCount, requestCount int)

	// AfterCrawl is called after the crawl has released its lease.
	AfterCrawl func(ctx context.Context, shop *model.Shop) error
}

// Crawl crawls a stored shop and returns its updated state. If the shop has moved, its successor is added, crawled and
// appended to the result. Failures of the shop are reported in LastCrawl; an error comes from ctx or the database.
func (c *Crawler) Crawl(ctx context.Context, shopName string, options Options) ([]*model.Shop, error) {
	return c.crawlAndFollowMoves(ctx, shopName, options, func(string) bool { return true })
}

// CrawlAll crawls shops concurrently, each once, and calls report for each finished shop. Calls to report are serialized.
func (c *Crawler) CrawlAll(ctx context.Context, shopNames []string, options Options, report func(*model.Shop) error) error {
	var mutex sync.Mutex

	claimedNames := make(map[string]bool, len(shopNames))
	for _, shopName := range shopNames {
		claimedNames[shopName] = true
	}

	tryClaim := func(shopName string) bool {
		mutex.Lock()
		defer mutex.Unlock()

		wasClaimed := claimedNames[shopName]
		claimedNames[shopName] = true

		return !wasClaimed
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(MaxConcurrency)

	for _, shopName := range shopNames {
		group.Go(func() error {
			shops, err := c.crawlAndFollowMoves(ctx, shopName, options, tryClaim)
			if errors.Is(err, db.ErrLeaseLost) || errors.Is(err, db.ErrNotFound) {
				shops = append(shops, newInterruptedShop(shopName))
				err = nil
			}

			mutex.Lock()
			defer mutex.Unlock()

			for _, shop := range shops {
				reportErr := report(shop)
				err = errors.Join(err, reportErr)
			}

			return err
		})
	}

	return group.Wait()
}

func newInterruptedShop(shopName string) *model.Shop {
	const reason = "the shop was removed, opted out or was taken over by another run meanwhile; 'shopwren shops' shows its state"

	return &model.Shop{Name: shopName, LastCrawl: model.Crawl{Outcome: model.CrawlFailed, Reason: reason}}
}

// crawlAndFollowMoves also crawls the successor of a moved shop, if it was never crawled and tryClaim returns true.
func (c *Crawler) crawlAndFollowMoves(
	ctx context.Context,
	shopName string,
	options Options,
	tryClaim func(string) bool,
) ([]*model.Shop, error) {
	var shops []*model.Shop

	for range c.Client.Policy().MaxRedirects {
		shop, err := c.crawlWithLease(ctx, shopName, options)
		if err != nil {
			return shops, err
		}

		shops = append(shops, shop)
		if shop.MovedTo == "" {
			break
		}

		shopName = shop.MovedTo

		successor, err := c.Catalog.GetShop(ctx, shopName)
		if errors.Is(err, db.ErrNotFound) {
			break
		}

		if err != nil {
			return shops, err
		}

		if successor.LastCrawl.Outcome != "" || !tryClaim(shopName) {
			break
		}
	}

	return shops, nil
}

func (c *Crawler) crawlWithLease(ctx context.Context, shopName string, options Options) (*model.Shop, error) {
	var shop *model.Shop

	work := func(ctx context.Context, lease db.Lease) error {
		var err error

		shop, err = c.crawlShop(ctx, lease, options)

		return err
	}

	jobName := c.Client.Policy().Catalog.Name

	var err error
	if options.OnWait == nil {
		err = c.Leases.WithLease(ctx, shopName, jobName, work)
	} else {
		err = c.Leases.AwaitLease(ctx, shopName, jobName, options.OnWait, work)
	}

	if err != nil {
		return nil, err
	}

	if options.AfterCrawl != nil {
		if err := options.AfterCrawl(ctx, shop); err != nil {
			return nil, err
		}
	}

	return shop, nil
}
