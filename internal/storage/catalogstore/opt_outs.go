package catalogstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// PurgeOptedOutShops deletes the catalog, history, organization and checks of all domains that opted out by cutoff.
// A shop keeps its name and the operator's settings, so that it is crawled again if the opt-out is revoked.
func (r *Repository) PurgeOptedOutShops(ctx context.Context, cutoff time.Time) error {
	shopNames, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT name FROM shops WHERE opted_out_at BETWEEN 1 AND ?1
		UNION SELECT domain FROM organizations WHERE opted_out_at BETWEEN 1 AND ?1`, db.EncodeTime(cutoff))
	if err != nil {
		return fmt.Errorf("list shops opted out by %v: %w", cutoff, err)
	}

	for _, shopName := range shopNames {
		err := r.db.Write(ctx, func(tx db.Tx) error {
			return purgeOptedOutShop(ctx, tx, shopName, cutoff)
		})
		if err != nil {
			return fmt.Errorf("purge opted-out shop %q: %w", shopName, err)
		}
	}

	_, err = r.db.WriteOne(ctx, `DELETE FROM checks WHERE domain IN (SELECT shop FROM opt_outs WHERE opted_out_at <= ?)`, db.EncodeTime(cutoff))
	return db.WrapError(err, "delete checks of domains opted out by %v", cutoff)
}

// purgeOptedOutShop checks cutoff again under the lock, because the opt-out may have been revoked meanwhile.
func purgeOptedOutShop(ctx context.Context, tx db.Tx, shopName string, cutoff time.Time) error {
	if err := ownershipstore.LockOwnershipStatus(ctx, tx); err != nil {
		return err
	}

	err := tx.Exec(ctx, `DELETE FROM organizations WHERE domain = ? AND opted_out_at BETWEEN 1 AND ?`, shopName, db.EncodeTime(cutoff))
	if err != nil {
		return err
	}

	shops, err := queryShops(ctx, tx.Session, `WHERE name = ? AND opted_out_at BETWEEN 1 AND ?`, shopName, db.EncodeTime(cutoff))
	if err != nil || len(shops) == 0 {
		return err
	}

	// Deleting and reinserting the row cascades to every table that references the shop or its products.
	if err := deleteShopRows(ctx, tx, shopName); err != nil {
		return err
	}

	shop := shops[0]
	params := ShopParams{Name: shopName, StartURL: shop.StartURL, Collections: shop.Collections, Markets: shop.ListMarketSettings()}

	shopID, _, err := upsertShop(ctx, tx, params)
	if err != nil {
		return err
	}

	if err := saveCatalogHost(ctx, tx, shopName, shop.CatalogHost); err != nil {
		return err
	}

	err = tx.Exec(ctx, `UPDATE shops SET opted_out_at = 0, added_at = ?, removed_at = ?, paused = ?, min_crawl_interval_ms = ? WHERE id = ?`,
		db.EncodeTime(shop.AddedAt), db.EncodeTime(shop.RemovedAt), db.EncodeBool(shop.Paused), shop.MinCrawlInterval.Milliseconds(), shopID)
	if err != nil {
		return err
	}

	return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
}
