package recrawl

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// minLateThreshold keeps a crawl that is only waiting for a worker from counting as late.
	minLateThreshold = 15 * time.Minute
	// persistentFailureCount is reached after about a day of retries.
	persistentFailureCount = 7
)

// classifier determines the states of shops at one time.
type classifier struct {
	now                time.Time
	isCrawling         map[string]bool                  // by shop name
	quarantineStatuses map[int64]model.QuarantineStatus // by market id
}

func (s *Schedule) loadClassifier(ctx context.Context) (*classifier, error) {
	leasedShops, err := s.Leases.ListLeasedShops(ctx, s.Config.CrawlPolicy().Catalog.Name)
	if err != nil {
		return nil, err
	}

	quarantineStatuses, err := s.Catalog.GetQuarantineStatuses(ctx)
	if err != nil {
		return nil, err
	}

	isCrawling := make(map[string]bool, len(leasedShops))
	for _, shopName := range leasedShops {
		isCrawling[shopName] = true
	}

	return &classifier{now: s.Now(), isCrawling: isCrawling, quarantineStatuses: quarantineStatuses}, nil
}

func (c *classifier) hasQuarantine(market *model.Shop) bool {
	return c.quarantineStatuses[market.MarketID] != ""
}

func (c *classifier) needsDecision(market *model.Shop) bool {
	return market.LastCrawl.Quarantined && c.quarantineStatuses[market.MarketID] != model.QuarantineRejected
}

func hasProblem(market *model.Shop) bool { return market.FailureCount > 0 || market.PartialCount > 0 }

// selectReportedMarket returns the first active market that needs a decision, or else that has a problem, or else shop.
func (c *classifier) selectReportedMarket(shop *model.Shop) *model.Shop {
	markets := shop.ListActiveMarkets()
	if index := slices.IndexFunc(markets, c.needsDecision); index >= 0 {
		return markets[index]
	}

	if index := slices.IndexFunc(markets, hasProblem); index >= 0 {
		return markets[index]
	}

	return shop
}

func (c *classifier) classifyShop(shop *model.Shop, nextCrawlAt time.Time, interval time.Duration) (state ShopState, advice string) {
	market := c.selectReportedMarket(shop)
	isLate := !c.isCrawling[shop.Name] && c.now.Sub(nextCrawlAt) > max(interval/10, minLateThreshold)

	switch {
	case market.OptedOut:
		return StateOptedOut, "its owner opted out, and only a new ownership proof reverts that"
	case market.Paused:
		return StatePaused, "its prices are not updated until you resume it"
	case market.LastCrawl.Quarantined:
		return StateQuarantined, c.quarantineStatuses[market.MarketID].DescribeNextStep()
	case market.UnlistedReason == model.UnlistedUnserved:
		return ShopState(market.UnlistedReason), fmt.Sprintf("market %s has no prices and is tried daily; 'shopwren set --market' drops it", market.Market)
	case market.UnlistedReason != model.UnlistedNone:
		return ShopState(market.UnlistedReason), "it is excluded from the listings, and returns automatically when a crawl succeeds"
	case market.FailureCount >= persistentFailureCount && market.TemporaryRedirect.To == "":
		const format = "%d consecutive crawls failed: open the shop in a browser, and remove it if it is gone"
		return StateFailing, fmt.Sprintf(format, market.FailureCount)
	case market.FailureCount > 0:
		return StateFailing, "it is retried automatically, with increasing delays"
	case isLate:
		return StateLate, "its crawl is overdue: 'shopwren doctor' reports the cause"
	case market.PartialCount > 0:
		return StatePartial, "the products that were fetched are stored, and the crawl is retried automatically"
	case market.LastCrawl.Outcome == "":
		return StateNew, ""
	default:
		return StateHealthy, ""
	}
}
