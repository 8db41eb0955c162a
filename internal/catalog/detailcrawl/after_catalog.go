package detailcrawl

import (
	"context"

	"github.com/shopwren/shopwren/internal/model"
)

// CrawlAfterCatalog is Crawl for a shop whose catalog crawl has just ended.
// If the shop throttled that crawl, it sends no request and reports all products as remaining.
func (c *Crawler) CrawlAfterCatalog(ctx context.Context, shop *model.Shop, options Options) (Result, error) {
	if shop.LastCrawl.Throttled {
		return Result{
			RemainingCount: shop.LastCrawl.ProductCount,
			Reason:         "the shop asked for fewer requests; try again later",
		}, nil
	}

	return c.Crawl(ctx, shop.Name, options)
}
