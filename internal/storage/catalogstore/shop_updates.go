package catalogstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/auditstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// ShopParams describes a shop to add. For an existing shop, empty fields change nothing.
type ShopParams struct {
	Name        string
	StartURL    string // replaces the stored URL only if the shop was never crawled successfully or is failing
	Collections []string
	CatalogHost model.CatalogHost

	// KeepsStoredURL makes StartURL apply only to a new shop.
	KeepsStoredURL bool

	// Markets are added to those of the shop; see model.AddMarkets.
	Markets []model.MarketSettings

	// These apply if Markets is empty.
	FeedURL        string // of the shop's first market
	StorefrontPath string // only of a new shop, because it would change the prices of a known one
}

// AddShops inserts shops or extends the settings of existing ones, and returns the names of the inserted shops.
// A removed shop stays removed. Its error is an apperr.Conflict in the cases that SetCatalogHost names.
func (r *Repository) AddShops(ctx context.Context, shops []ShopParams) ([]string, error) {
	var addedNames []string

	err := r.db.Write(ctx, func(tx db.Tx) error {
		addedNames = nil

		if err := ownershipstore.LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		shopIDs := make([]int64, len(shops))
		for i, shop := range shops {
			shopID, isNew, err := upsertShop(ctx, tx, shop)
			if err != nil {
				return fmt.Errorf("shop %q: %w", shop.Name, err)
			}

			shopIDs[i] = shopID
			if isNew {
				addedNames = append(addedNames, shop.Name)
			}
		}

		if err := checkCatalogHostsUnique(ctx, tx); err != nil {
			return err
		}

		return tx.AppendChanges(ctx, db.ShopChanged, shopIDs, nil)
	})
	if err != nil {
		return nil, fmt.Errorf("add %d shops: %w", len(shops), err)
	}

	return addedNames, nil
}

// upsertShop requires that the caller has called ownershipstore.LockOwnershipStatus.
func upsertShop(ctx context.Context, tx db.Tx, shop ShopParams) (shopID int64, isNew bool, err error) {
	original := model.MarketSettings{StorefrontPath: shop.StorefrontPath, FeedURL: shop.FeedURL}
	if len(shop.Markets) > 0 {
		original = shop.Markets[0]
	}

	rowCount, err := tx.ExecCount(ctx, `INSERT INTO shops (name, start_url, added_at, market, storefront_path, feed_url)
		VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING`,
		shop.Name, shop.StartURL, db.EncodeTime(tx.DB.Now()), original.Market, original.StorefrontPath, original.FeedURL)
	if err != nil {
		return 0, false, err
	}

	isNew = rowCount > 0
	if isNew {
		if err := ownershipstore.UpdateOwnershipStatus(ctx, tx, shop.Name); err != nil {
			return 0, false, err
		}
	}

	if shop.KeepsStoredURL {
		shop.StartURL = ""
	}

	shopID, err = db.QueryValue[int64](ctx, tx.Session, `UPDATE shops SET
			start_url = CASE WHEN last_success_at = 0 OR failure_count > 0 THEN coalesce(nullif(?2, ''), start_url) ELSE start_url END
		WHERE name = ?1 RETURNING id`, shop.Name, shop.StartURL)
	if err != nil {
		return 0, false, err
	}

	if len(shop.Markets) > 0 || shop.FeedURL != "" {
		if err := updateMarkets(ctx, tx, shopID, shop.extendMarkets); err != nil {
			return 0, false, err
		}
	}

	if shop.CatalogHost.IsSet() {
		if err := updateCatalogHost(ctx, tx, shop.Name, shop.CatalogHost); err != nil {
			return 0, false, err
		}
	}

	var values []any
	for _, collection := range shop.Collections {
		values = append(values, shopID, collection)
	}

	err = tx.InsertRows(ctx, `INSERT INTO shop_collections (shop_id, collection) VALUES {rows} ON CONFLICT DO NOTHING`, 2, values)
	return shopID, isNew, err
}

func (p ShopParams) extendMarkets(shop *model.Shop) []model.MarketSettings {
	if len(p.Markets) > 0 {
		return model.AddMarkets(shop, p.Markets)
	}

	markets := shop.ListMarketSettings()
	markets[0].FeedURL = p.FeedURL

	return markets
}

func queryShopID(ctx context.Context, session db.Session, shopName string) (int64, error) {
	return db.QueryValue[int64](ctx, session, `SELECT id FROM shops WHERE name = ?`, shopName)
}

// updateShop executes a statement with the shop's id as ?1 and value as ?2, and appends the change.
// It returns db.ErrNotFound for an unknown shop.
func (r *Repository) updateShop(ctx context.Context, shopName, statement string, value any) error {
	return r.db.Write(ctx, func(tx db.Tx) error {
		shopID, err := queryShopID(ctx, tx.Session, shopName)
		if err != nil {
			return err
		}

		if err := tx.Exec(ctx, statement, shopID, value); err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
	})
}

// RemoveShopFromCollection removes a shop from one collection, and keeps its data.
func (r *Repository) RemoveShopFromCollection(ctx context.Context, shopName, collection string) error {
	err := r.updateShop(ctx, shopName, `DELETE FROM shop_collections WHERE shop_id = ?1 AND collection = ?2`, collection)
	return db.WrapError(err, "remove shop %q from collection %q", shopName, collection)
}

// SetShopPaused pauses or resumes a shop's crawls. Pausing also revokes the lease of job, which stops a running crawl.
func (r *Repository) SetShopPaused(ctx context.Context, shopName string, paused bool, job string) error {
	err := r.updateShop(ctx, shopName, `UPDATE shops SET paused = ?2 WHERE id = ?1`, db.EncodeBool(paused))
	if !paused {
		return db.WrapError(err, "resume shop %q", shopName)
	}

	if err == nil {
		err = r.db.RevokeLease(ctx, shopName, job)
	}

	return db.WrapError(err, "pause shop %q", shopName)
}

// SetMinCrawlInterval sets a lower bound on the crawl interval of a shop's collections. Zero removes it.
func (r *Repository) SetMinCrawlInterval(ctx context.Context, shopName string, interval time.Duration) error {
	err := r.updateShop(ctx, shopName, `UPDATE shops SET min_crawl_interval_ms = ?2 WHERE id = ?1`, interval.Milliseconds())
	return db.WrapError(err, "set minimum crawl interval of shop %q to %v", shopName, interval)
}

// DeleteShop deletes a shop with its products and history, and revokes its leases. It returns db.ErrNotFound for an unknown shop.
func (r *Repository) DeleteShop(ctx context.Context, shopName string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		return deleteShopRows(ctx, tx, shopName)
	})

	return db.WrapError(err, "delete shop %q", shopName)
}

func deleteShopRows(ctx context.Context, tx db.Tx, shopName string) error {
	if err := tx.Exec(ctx, `DELETE FROM leases WHERE shop = ?`, shopName); err != nil {
		return err
	}

	shopID, err := queryShopID(ctx, tx.Session, shopName)
	if err != nil {
		return err
	}

	products, err := queryProductNumbers(ctx, tx.Session, shopID)
	if err != nil {
		return err
	}

	if err := tx.Exec(ctx, `DELETE FROM shops WHERE id = ?`, shopID); err != nil {
		return err
	}

	if err := auditstore.DeleteEntriesOfShop(ctx, tx, shopName); err != nil {
		return err
	}

	if err := tx.AppendChange(ctx, db.ProductsChanged, shopID, products); err != nil {
		return err
	}

	if !products.IsEmpty() {
		if err := tx.AppendChange(ctx, db.DataErased, shopID, nil); err != nil {
			return err
		}
	}

	return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
}
