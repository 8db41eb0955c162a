package recrawl

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// LoggedCrawl is a past crawl of one market.
type LoggedCrawl struct {
	model.Crawl
	Market string
}

// ListCrawlLog returns at most limit crawls of the active markets of shop, newest first.
func (s *Schedule) ListCrawlLog(ctx context.Context, shop *model.Shop, limit int) ([]LoggedCrawl, error) {
	var entries []LoggedCrawl

	for _, market := range shop.ListActiveMarkets() {
		crawls, err := s.Catalog.ListCrawls(ctx, market.MarketID, limit)
		if err != nil {
			return nil, err
		}

		for _, crawl := range crawls {
			entries = append(entries, LoggedCrawl{Crawl: crawl, Market: market.Market})
		}
	}

	slices.SortStableFunc(entries, func(a, b LoggedCrawl) int { return b.StartedAt.Compare(a.StartedAt) })

	return entries[:min(limit, len(entries))], nil
}
