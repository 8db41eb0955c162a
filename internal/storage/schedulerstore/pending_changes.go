package schedulerstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// PendingChanges is what changed between a consumer's cursor and a position in the change log.
type PendingChanges struct {
	Cursor, Position int64
	Products         *roaring.Bitmap
	Shops            map[int64]bool // the IDs of the shops with a db.ShopChanged entry
}

// GetPendingChanges returns the changed shops, and the products with a change of one of kinds, after the cursor of consumer.
// If the change log was pruned beyond the cursor, it returns every shop and no product.
func (r *Repository) GetPendingChanges(ctx context.Context, consumer string, kinds ...db.ChangeKind) (PendingChanges, error) {
	pending, err := r.loadPendingChanges(ctx, consumer, kinds)
	if err != nil {
		return PendingChanges{}, fmt.Errorf("get pending changes of consumer %q: %w", consumer, err)
	}

	return pending, nil
}

func (r *Repository) loadPendingChanges(ctx context.Context, consumer string, kinds []db.ChangeKind) (PendingChanges, error) {
	cursor, err := r.db.GetConsumerCursor(ctx, consumer)
	if err != nil {
		return PendingChanges{}, err
	}

	changes, err := db.DrainChanges(ctx, r.db, cursor, kinds...)
	if err == nil {
		return PendingChanges{Cursor: cursor, Position: changes.Position, Products: changes.Products, Shops: changes.ShopIDs}, nil
	}

	if !errors.Is(err, db.ErrChangesPruned) {
		return PendingChanges{}, err
	}

	position, err := r.db.GetLatestChangePosition(ctx)
	if err != nil {
		return PendingChanges{}, err
	}

	pending := PendingChanges{Cursor: cursor, Position: position, Products: roaring.New(), Shops: map[int64]bool{}}
	if err := r.MarkAllShopsPending(ctx, pending); err != nil {
		return PendingChanges{}, err
	}

	return pending, nil
}

// MarkAllShopsPending adds every shop to pending.Shops.
func (r *Repository) MarkAllShopsPending(ctx context.Context, pending PendingChanges) error {
	shopIDs, err := db.Collect(ctx, r.db.Session, db.ScanOne[int64], `SELECT id FROM shops`)
	if err != nil {
		return fmt.Errorf("list shop IDs: %w", err)
	}

	for _, shopID := range shopIDs {
		pending.Shops[shopID] = true
	}

	return nil
}
