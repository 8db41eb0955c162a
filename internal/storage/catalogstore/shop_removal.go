package catalogstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// MarkShopRemoved hides a shop and keeps its data. It revokes the shop's leases, which stops its running jobs,
// and returns the time of the removal. It returns db.ErrNotFound for an unknown or already removed shop.
func (r *Repository) MarkShopRemoved(ctx context.Context, shopName string) (time.Time, error) {
	removedAt := r.db.Now().Truncate(time.Second)

	err := r.db.Write(ctx, func(tx db.Tx) error {
		err := tx.ExecEach(ctx, []string{
			`DELETE FROM leases WHERE shop = ?`,
			`DELETE FROM scheduled_crawls WHERE shop = ?`,
			`DELETE FROM crawl_requests WHERE shop = ?`,
		}, shopName)
		if err != nil {
			return err
		}

		shopID, err := db.QueryValue[int64](ctx, tx.Session,
			`UPDATE shops SET removed_at = ? WHERE name = ? AND removed_at = 0 RETURNING id`, db.EncodeTime(removedAt), shopName)
		if err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
	})

	return removedAt, db.WrapError(err, "remove shop %q", shopName)
}

// RestoreShop reverts MarkShopRemoved. It returns db.ErrNotFound unless the shop is removed.
func (r *Repository) RestoreShop(ctx context.Context, shopName string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := ownershipstore.LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		shopID, err := db.QueryValue[int64](ctx, tx.Session,
			`UPDATE shops SET removed_at = 0 WHERE name = ? AND removed_at > 0 RETURNING id`, shopName)
		if err != nil {
			return err
		}

		if err := checkCatalogHostsUnique(ctx, tx); err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
	})

	return db.WrapError(err, "restore removed shop %q", shopName)
}

// ListRemovedShops returns the removed shops, sorted by name.
func (r *Repository) ListRemovedShops(ctx context.Context) ([]*model.Shop, error) {
	shops, err := queryShops(ctx, r.db.Session, `WHERE removed_at > 0 ORDER BY name`)
	return shops, db.WrapError(err, "list removed shops")
}

// DeleteRemovedShop is DeleteShop for a shop that was removed by cutoff. It returns db.ErrNotFound for any other shop.
func (r *Repository) DeleteRemovedShop(ctx context.Context, shopName string, cutoff time.Time) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		// The update locks the row, so that a concurrent restore either prevents the deletion or finds no shop.
		err := tx.ExecExisting(ctx, `UPDATE shops SET removed_at = removed_at WHERE name = ? AND removed_at BETWEEN 1 AND ?`,
			shopName, db.EncodeTime(cutoff))
		if err != nil {
			return err
		}

		return deleteShopRows(ctx, tx, shopName)
	})
	if err != nil {
		return fmt.Errorf("delete removed shop %q: %w", shopName, err)
	}

	return nil
}

// CountRemovedShops returns the number of removed shops.
func (r *Repository) CountRemovedShops(ctx context.Context) (int, error) {
	shopCount, err := db.QueryValue[int](ctx, r.db.Session, `SELECT count(*) FROM shops WHERE removed_at > 0`)
	return shopCount, db.WrapError(err, "count removed shops")
}
