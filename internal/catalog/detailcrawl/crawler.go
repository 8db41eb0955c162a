// Package detailcrawl fetches the data that a product list omits: ratings, GTINs and nutrition facts from product
// pages, and each product's image. It pauses while the shop's catalog crawl runs.
package detailcrawl

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/thumbnail"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// leaseJobName identifies the lease. The requests themselves use the policy of the Catalog job.
	leaseJobName = "Details"

	day      = 24 * time.Hour
	pageTTL  = 14 * day
	imageTTL = 90 * day

	// gonePageTTL is short, because the product is not ranked until its page is seen again.
	gonePageTTL = 2 * day
	// retryDelay is the delay after a transient failure.
	retryDelay = day

	// A scheduled crawl is short and slow, so that it neither saturates a rate limit group nor causes a 429.
	maxProductsPerSession = 200
	productDelay          = 4 * time.Second
	backlogDelay          = time.Hour
)

// Crawler runs detail crawls.
type Crawler struct {
	Catalog CatalogStore
	Leases  LeaseStore
	Client  *fetch.Client

	// MaxThumbnailBytes limits the total size of all stored thumbnails.
	MaxThumbnailBytes int64
}

// Options configures a detail crawl.
type Options struct {
	// Scheduled limits the crawl to some of the due products, with a delay after each.
	// Otherwise it fetches every page, and every image that is missing or changed.
	Scheduled bool

	// OnProgress is called after each product. It may be nil.
	OnProgress func(productCount, requestCount int)
}

// Result summarizes a detail crawl.
type Result struct {
	// The numbers of pages, images and nutrition labels that were read.
	PageCount  int
	ImageCount int
	LabelCount int

	RequestCount int

	// SkippedCount is the number of pages and images that were refused, missing or unusable.
	SkippedCount int

	// RemainingCount is the number of products that are deferred to a later crawl.
	RemainingCount int

	// Reason explains why products remain, or else why the first resource was skipped.
	Reason string
}

// Crawl fetches the details of a shop's stored products, the most overdue first.
// Failures of the shop are reported in the Result; an error comes from ctx or the database.
func (c *Crawler) Crawl(ctx context.Context, shopName string, options Options) (Result, error) {
	var result Result

	work := func(ctx context.Context, lease db.Lease) error {
		var err error

		result, err = c.runCrawl(ctx, lease, options)

		return err
	}

	var err error
	if options.Scheduled {
		err = c.Leases.WithLease(ctx, shopName, leaseJobName, work)
	} else {
		err = c.Leases.AwaitLease(ctx, shopName, leaseJobName, nil, work)
	}

	if errors.Is(err, db.ErrLeaseLost) || errors.Is(err, db.ErrNotFound) {
		return Result{RemainingCount: max(result.RemainingCount, 1), Reason: "the shop was removed or opted out meanwhile"}, nil
	}

	return result, err
}

// SaveProductImage stores a thumbnail of encodedImage as if it had been fetched from the listing's primary image URL.
func (c *Crawler) SaveProductImage(ctx context.Context, listing *model.Listing, encodedImage []byte) error {
	content, err := thumbnail.Generate(ctx, encodedImage)
	if err != nil {
		return err
	}

	if _, err := c.Catalog.SaveThumbnail(ctx, db.Lease{}, listing, content, c.MaxThumbnailBytes); err != nil {
		return err
	}

	state := catalogstore.DetailCrawlState{ImageURL: getPrimaryImageURL(listing), ImageDueAt: c.Leases.Now().Add(imageTTL)}

	return c.Catalog.SaveDetailCrawlState(ctx, db.Lease{}, listing.Number, state)
}

// PruneThumbnails deletes the thumbnails that no shop references, and those that exceed a lowered MaxThumbnailBytes.
func (c *Crawler) PruneThumbnails(ctx context.Context) error {
	if err := c.Catalog.PruneThumbnails(ctx); err != nil {
		return err
	}

	// Thumbnails of delisted products are evicted from 90% of the budget, to leave space for new products.
	delistedThresholdBytes := c.MaxThumbnailBytes / 10 * 9

	return c.Catalog.TrimThumbnails(ctx, delistedThresholdBytes, c.MaxThumbnailBytes)
}
