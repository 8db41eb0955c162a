package catalogstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// shopCache holds all shops as of a change log position, so that ListShops reloads only the changed ones.
type shopCache struct {
	mutex    sync.Mutex
	position int64
	shops    []*model.Shop // sorted by name
}

// ListShops returns the shops that are not removed, sorted by name, including those that are not public.
// The shops are shared between callers and must not be modified.
func (r *Repository) ListShops(ctx context.Context) ([]*model.Shop, error) {
	cache := &r.shopCache
	cache.mutex.Lock()
	defer cache.mutex.Unlock()

	position, err := r.db.GetLatestChangePosition(ctx)
	if err != nil {
		return nil, fmt.Errorf("list shops: %w", err)
	}

	if position != cache.position || cache.shops == nil {
		shops, err := r.reloadShops(ctx, cache.shops, cache.position, position)
		if err != nil {
			return nil, fmt.Errorf("list shops at position %d: %w", position, err)
		}

		shops = slices.DeleteFunc(shops, func(shop *model.Shop) bool { return !shop.RemovedAt.IsZero() })
		slices.SortFunc(shops, func(a, b *model.Shop) int { return strings.Compare(a.Name, b.Name) })
		cache.shops = shops
		cache.position = position
	}

	return slices.Clone(cache.shops), nil
}

// reloadShops returns cachedShops updated to at least latestPosition. It loads all shops if that is cheaper.
func (r *Repository) reloadShops(
	ctx context.Context, cachedShops []*model.Shop, cachedPosition, latestPosition int64,
) ([]*model.Shop, error) {
	changeCount := latestPosition - cachedPosition
	if cachedShops == nil || changeCount < 0 || changeCount > int64(len(cachedShops)) {
		return queryShops(ctx, r.db.Session, ``)
	}

	changes, err := db.DrainChanges(ctx, r.db, cachedPosition)
	if errors.Is(err, db.ErrChangesPruned) {
		return queryShops(ctx, r.db.Session, ``)
	}

	if err != nil {
		return nil, err
	}

	changedShops, err := r.ListShopsByID(ctx, slices.Sorted(maps.Keys(changes.ShopIDs)))
	if err != nil {
		return nil, err
	}

	unchangedShops := slices.DeleteFunc(slices.Clone(cachedShops), func(shop *model.Shop) bool {
		return changes.ShopIDs[shop.ID]
	})

	return append(unchangedShops, changedShops...), nil
}
