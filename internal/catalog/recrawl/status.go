package recrawl

import (
	"context"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// meanIntervalWindow is the period over which ShopStatus.MeanInterval is computed.
	meanIntervalWindow = 7 * day
)

// ShopState summarizes the condition of a shop.
type ShopState string

// The states. Each model.UnlistedReason is a state too.
const (
	StateHealthy     ShopState = "ok"
	StateNew         ShopState = "new"
	StateLate        ShopState = "late"
	StateQuarantined ShopState = "held"
	StatePartial     ShopState = "partial"
	StateFailing     ShopState = "failing"
	StatePaused      ShopState = "paused"
	StateOptedOut    ShopState = "opted_out"
)

// ListShopStates returns all states, starting with those that need the operator's attention.
func ListShopStates() []ShopState {
	return []ShopState{
		StateFailing,
		StateLate,
		StateQuarantined,
		StatePartial,
		ShopState(model.UnlistedMoved),
		ShopState(model.UnlistedBlocked),
		ShopState(model.UnlistedClosed),
		ShopState(model.UnlistedEmpty),
		ShopState(model.UnlistedUnserved),
		StatePaused,
		StateOptedOut,
		StateNew,
		StateHealthy,
	}
}

// ShopStatus describes one shop for the operator.
type ShopStatus struct {
	*model.Shop
	State          ShopState
	NextCrawlAt    time.Time // zero if the shop must not be crawled
	Interval       time.Duration
	MeanInterval   time.Duration // between last week's successful crawls; zero if there were fewer than two
	RateLimitGroup string        // empty if unknown
	IsCrawling     bool
	HasQuarantine  bool   // in any active market, decided or not
	Advice         string // what happens next and what to do; supplements LastCrawl.Reason
}

// ListShopStatuses returns the status of every shop, sorted by name.
func (s *Schedule) ListShopStatuses(ctx context.Context) ([]ShopStatus, error) {
	shops, err := s.Catalog.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	return s.DescribeShops(ctx, shops)
}

// DescribeShops returns the statuses of shops, in the same order.
func (s *Schedule) DescribeShops(ctx context.Context, shops []*model.Shop) ([]ShopStatus, error) {
	nextCrawls, err := s.computeNextCrawls(ctx, shops)
	if err != nil {
		return nil, err
	}

	classifier, err := s.loadClassifier(ctx)
	if err != nil {
		return nil, err
	}

	meanIntervals, err := s.Catalog.GetMeanCrawlIntervals(ctx, model.ListMarketIDs(shops), classifier.now.Add(-meanIntervalWindow))
	if err != nil {
		return nil, err
	}

	statuses := make([]ShopStatus, len(shops))
	for i, shop := range shops {
		status := ShopStatus{
			Shop:           shop,
			NextCrawlAt:    nextCrawls[i].DueAt,
			Interval:       s.Config.ResolveCrawlInterval(shop),
			MeanInterval:   meanIntervals[shop.MarketID],
			RateLimitGroup: nextCrawls[i].RateLimitGroup,
			IsCrawling:     classifier.isCrawling[shop.Name],
		}

		status.State, status.Advice = classifier.classifyShop(shop, status.NextCrawlAt, status.Interval)
		status.HasQuarantine = slices.ContainsFunc(shop.ListActiveMarkets(), classifier.hasQuarantine)
		statuses[i] = status
	}

	return statuses, nil
}

// GroupShopsByState returns all shops by state, each group sorted by name. It is much cheaper than ListShopStatuses.
func (s *Schedule) GroupShopsByState(ctx context.Context) (map[ShopState][]*model.Shop, error) {
	shops, err := s.Catalog.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	classifier, err := s.loadClassifier(ctx)
	if err != nil {
		return nil, err
	}

	backoffs, err := s.SiteStates.GetBackedOffSiteStates(ctx)
	if err != nil {
		return nil, err
	}

	shopsByState := map[ShopState][]*model.Shop{}

	for _, shop := range shops {
		nextCrawl := s.computeNextCrawl(shop, backoffs)
		state, _ := classifier.classifyShop(shop, nextCrawl.DueAt, s.Config.ResolveCrawlInterval(shop))
		shopsByState[state] = append(shopsByState[state], shop)
	}

	return shopsByState, nil
}

// CountShopsNeedingAttention counts the shops whose state does not usually end by itself.
// It omits quarantined ones, which have a count of their own.
func (s *Schedule) CountShopsNeedingAttention(ctx context.Context) (int, error) {
	shopsByState, err := s.GroupShopsByState(ctx)
	shopCount := 0

	for _, state := range []ShopState{StateFailing, StateLate, ShopState(model.UnlistedMoved), ShopState(model.UnlistedUnserved)} {
		shopCount += len(shopsByState[state])
	}

	return shopCount, err
}

// IsSlow reports whether an otherwise healthy shop's mean interval exceeds its configured interval by more than 10%.
func (s ShopStatus) IsSlow() bool {
	return (s.State == StateHealthy || s.State == StateLate) && s.MeanInterval > s.Interval+s.Interval/10
}
