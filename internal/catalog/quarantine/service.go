// Package quarantine lets the operator accept or reject the anomalous results that crawls have stored.
// The command line and the operator's pages both use it. Package crawl detects the anomalies.
package quarantine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Store reads shops and stores decisions.
type Store interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ListShops(ctx context.Context) ([]*model.Shop, error)
	GetQuarantineStatuses(ctx context.Context) (map[int64]model.QuarantineStatus, error)
	ListQuarantines(ctx context.Context, marketIDs []int64) ([]model.Quarantine, error)
	GetQuarantinedCrawl(ctx context.Context, marketID int64) (*catalogstore.QuarantinedCrawl, error)
	SetQuarantineRejectedAt(ctx context.Context, lease db.Lease, marketID int64, rejectedAt time.Time) error
	DeleteQuarantine(ctx context.Context, lease db.Lease, marketID int64) error
}

// Leases provides per-shop leases and the database's clock.
type Leases interface {
	Now() time.Time
	PreemptLease(ctx context.Context, shopName, job string, work func(context.Context, db.Lease) error) error
}

// Applier stores the observations of a quarantined crawl.
type Applier interface {
	ApplyQuarantinedCrawl(ctx context.Context, lease db.Lease, market *model.Shop, quarantined *catalogstore.QuarantinedCrawl) error
}

// Service lists quarantined results and records decisions on them.
type Service struct {
	store             Store
	leases            Leases
	applier           Applier
	log               *audit.Log
	updateDerivedData func(context.Context) error
}

// NewService creates a Service.
func NewService(store Store, leases Leases, applier Applier, log *audit.Log, updateDerivedData func(context.Context) error) *Service {
	s := &Service{store: store, leases: leases, applier: applier, log: log, updateDerivedData: updateDerivedData}
	audit.RegisterKind(log, rejectionKind, s.loadRejectedAt, s.saveRejectedAt)

	return s
}

// Entry is the quarantined result of one market.
type Entry struct {
	model.Quarantine
	Shop *model.Shop // the view of the market
}

// IsSuperseded reports whether a later crawl was applied. The entry then only keeps its remaining rejected prices out.
func (e Entry) IsSuperseded() bool { return !e.CrawledAt.After(e.Shop.LastSuccessAt) }

// Filter selects entries.
type Filter struct {
	Shop       string // empty for all
	IsRejected bool   // selects the rejected entries instead of the undecided ones
	Limit      int    // 0 for no limit
}

// List returns entries of active markets, sorted by shop name, and the number of entries without the limit.
func (s *Service) List(ctx context.Context, filter Filter) (entries []Entry, totalCount int, err error) {
	markets, err := s.listMarkets(ctx, filter)
	if err != nil {
		return nil, 0, err
	}

	totalCount = len(markets)
	if filter.Limit > 0 {
		markets = markets[:min(filter.Limit, totalCount)]
	}

	indexByMarketID := make(map[int64]int, len(markets))
	for i, market := range markets {
		indexByMarketID[market.MarketID] = i
	}

	quarantines, err := s.store.ListQuarantines(ctx, slices.Collect(maps.Keys(indexByMarketID)))
	if err != nil {
		return nil, 0, err
	}

	slices.SortFunc(quarantines, func(a, b model.Quarantine) int { return indexByMarketID[a.MarketID] - indexByMarketID[b.MarketID] })

	for _, quarantine := range quarantines {
		entries = append(entries, Entry{Quarantine: quarantine, Shop: markets[indexByMarketID[quarantine.MarketID]]})
	}

	return entries, totalCount, nil
}

// CountUndecided returns the number of results that are neither accepted nor rejected.
func (s *Service) CountUndecided(ctx context.Context) (int, error) {
	markets, err := s.listMarkets(ctx, Filter{})
	return len(markets), err
}

func (s *Service) listMarkets(ctx context.Context, filter Filter) ([]*model.Shop, error) {
	statuses, err := s.store.GetQuarantineStatuses(ctx)
	if err != nil || len(statuses) == 0 {
		return nil, err
	}

	shops, err := s.store.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	var markets []*model.Shop

	for _, shop := range shops {
		if shop.OptedOut || filter.Shop != "" && shop.Name != filter.Shop {
			continue
		}

		for _, market := range shop.ListActiveMarkets() {
			status, hasQuarantine := statuses[market.MarketID]
			if hasQuarantine && filter.IsRejected == (status == model.QuarantineRejected) {
				markets = append(markets, market)
			}
		}
	}

	return markets, nil
}
