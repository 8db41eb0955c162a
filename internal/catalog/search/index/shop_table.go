package index

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// ShopState is a public market of a shop as of one snapshot.
type ShopState struct {
	*model.Shop
	ShopSummary
	lastSeen catalogstore.LastSeen
	priceTTL time.Duration
}

// ShopSummary holds the values of a shop that every search needs.
type ShopSummary struct {
	Ordinal int32 // an index into Snapshot.ShopNames
	// The times, in Unix microseconds, until which all of the shop's products are fresh, and at least one is.
	AllFreshUntil, AnyFreshUntil int64
}

// IsProductStale reports whether the prices of a product are stale at the time now.
// A product whose first crawl has not finished counts as fresh.
func (s *ShopState) IsProductStale(productNumber uint32, now time.Time) bool {
	seenAt := s.lastSeen.LookupProduct(productNumber)
	return !seenAt.IsZero() && model.IsStale(seenAt, s.priceTTL, now)
}

func newShopState(shop *model.Shop, lastSeen catalogstore.LastSeen, priceTTL time.Duration) *ShopState {
	newestSeenAt := shop.AddedAt
	oldestSeenAt := shop.AddedAt

	if len(lastSeen) > 0 {
		newestSeenAt = lastSeen[0].At
		oldestSeenAt = lastSeen[len(lastSeen)-1].At
	}

	return &ShopState{
		Shop:          shop,
		AllFreshUntil: model.FreshUntil(oldestSeenAt, priceTTL).UnixMicro(),
		AnyFreshUntil: model.FreshUntil(newestSeenAt, priceTTL).UnixMicro(),
		lastSeen:      lastSeen,
		priceTTL:      priceTTL,
	}
}

// shopTable holds the public shops. It is immutable once it is built.
type shopTable struct {
	byID      map[int64]*ShopState // by model.Shop.MarketID
	names     []string             // by ordinal
	languages analysis.Languages   // of all shops so far
}

func (ix *Index) loadShopTable(ctx context.Context) (*shopTable, error) {
	shops, err := ix.catalog.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	table := &shopTable{byID: make(map[int64]*ShopState, len(shops))}
	if err := ix.addShops(ctx, table, shops, nil); err != nil {
		return nil, err
	}

	return table, nil
}

// reloadShops returns a copy of previous with the current state of the shops with shopIDs.
func (ix *Index) reloadShops(ctx context.Context, previous *shopTable, shopIDs []int64) (*shopTable, error) {
	if len(shopIDs) == 0 {
		return previous, nil
	}

	shops, err := ix.catalog.ListShopsByID(ctx, shopIDs)
	if err != nil {
		return nil, err
	}

	table := &shopTable{byID: maps.Clone(previous.byID), names: slices.Clip(previous.names), languages: previous.languages}

	slices.Sort(shopIDs)
	maps.DeleteFunc(table.byID, func(_ int64, state *ShopState) bool {
		_, isReloaded := slices.BinarySearch(shopIDs, state.ID)
		return isReloaded
	})

	if err := ix.addShops(ctx, table, shops, previous.byID); err != nil {
		return nil, err
	}

	return table, nil
}

// addShops adds the public markets of shops to table. A shop in previousByID keeps its ordinal.
func (ix *Index) addShops(ctx context.Context, table *shopTable, shops []*model.Shop, previousByID map[int64]*ShopState) error {
	shops = slices.DeleteFunc(shops, func(shop *model.Shop) bool { return !shop.IsPublic() })

	lastSeenByMarket, err := ix.catalog.GetLastSeen(ctx, model.ListMarketIDs(shops))
	if err != nil {
		return err
	}

	for _, shop := range shops {
		ordinal := table.assignOrdinal(shop, previousByID)
		priceTTL := ix.priceTTL(shop)

		for _, market := range shop.ListMarkets() {
			if market.IsPublic() {
				state := newShopState(market, lastSeenByMarket[market.MarketID], priceTTL)
				state.Ordinal = ordinal
				table.languages |= analysis.ParseLanguage(market.Language)
				table.byID[market.MarketID] = state
			}
		}
	}

	return nil
}

func (t *shopTable) assignOrdinal(shop *model.Shop, previousByID map[int64]*ShopState) int32 {
	for _, market := range shop.ListMarkets() {
		if previous := previousByID[market.MarketID]; previous != nil && previous.Name == shop.Name {
			return previous.Ordinal
		}
	}

	t.names = append(t.names, shop.Name)

	return int32(len(t.names) - 1)
}
