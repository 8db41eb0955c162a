package catalogstore

import (
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// SetCatalogHost sets or, with the zero value, clears the catalog host of a shop. It returns db.ErrNotFound for an unknown
// shop, and an apperr.Conflict error if the host belongs to another shop or an opt-out forbids the change.
func (r *Repository) SetCatalogHost(ctx context.Context, shopName string, host model.CatalogHost) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := ownershipstore.LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		if err := updateCatalogHost(ctx, tx, shopName, host); err != nil {
			return err
		}

		return checkCatalogHostsUnique(ctx, tx)
	})

	return db.WrapError(err, "set catalog host of shop %q", shopName)
}

// updateCatalogHost requires that the caller has called ownershipstore.LockOwnershipStatus.
func updateCatalogHost(ctx context.Context, tx db.Tx, shopName string, host model.CatalogHost) error {
	var (
		shopID           int64
		previous         model.CatalogHost
		isErasurePending bool
	)

	row := tx.QueryRow(ctx, `SELECT id, catalog_host, catalog_origin, opted_out_at > 0 FROM shops WHERE name = ?`, shopName)
	if err := row.Scan(&shopID, &previous.Name, &previous.Origin, &isErasurePending); err != nil || host == previous {
		return err
	}

	// Without its opted-out catalog host, the shop would publish that host's products again.
	if isErasurePending {
		if err := rejectOptedOutHost(ctx, tx, previous, "it cannot be changed until the shop's products are erased"); err != nil {
			return err
		}
	}

	if err := rejectOptedOutHost(ctx, tx, host, "it cannot be read"); err != nil {
		return err
	}

	// Revoking the leases stops a crawl that still reads the previous host.
	if err := tx.Exec(ctx, `DELETE FROM leases WHERE shop = ?`, shopName); err != nil {
		return err
	}

	if err := saveCatalogHost(ctx, tx, shopName, host); err != nil {
		return err
	}

	if err := invalidateProducts(ctx, tx, shopID, true); err != nil {
		return err
	}

	return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
}

func rejectOptedOutHost(ctx context.Context, tx db.Tx, host model.CatalogHost, consequence string) error {
	if !host.IsSet() {
		return nil
	}

	isOptedOut, err := ownershipstore.QueryOptedOut(ctx, tx.Session, host.Name)
	if err != nil || !isOptedOut {
		return err
	}

	return apperr.Conflict.Errorf("the owner of catalog host %s opted out, so %s", host.Name, consequence)
}

func saveCatalogHost(ctx context.Context, tx db.Tx, shopName string, host model.CatalogHost) error {
	err := tx.Exec(ctx, `UPDATE shops SET catalog_host = ?, catalog_origin = ? WHERE name = ?`, host.Name, host.Origin, shopName)
	if err != nil {
		return err
	}

	return ownershipstore.UpdateOwnershipStatus(ctx, tx, shopName)
}

// checkCatalogHostsUnique returns an apperr.Conflict error if two shops that are not removed would list the products of one host.
// It requires that the caller has called ownershipstore.LockOwnershipStatus.
func checkCatalogHostsUnique(ctx context.Context, tx db.Tx) error {
	const (
		selectPairs = `SELECT a.catalog_host, a.name, b.name FROM shops a, shops b
			WHERE a.catalog_host <> '' AND a.removed_at = 0 AND b.removed_at = 0 AND `
		query = selectPairs + `b.name = a.catalog_host UNION ALL ` +
			selectPairs + `b.catalog_host <> '' AND b.catalog_host = a.catalog_host AND a.id < b.id LIMIT 1`
	)

	var hostName, shopName, otherShopName string

	err := tx.QueryRow(ctx, query).Scan(&hostName, &shopName, &otherShopName)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}

	if err != nil {
		return err
	}

	return apperr.Conflict.Errorf("the shops %s and %s would both list the products of catalog host %s; keep only one of them",
		shopName, otherShopName, hostName)
}

// DeleteShopsByCatalogHost is DeleteShop for the shops, including removed ones, whose catalog host is hostName.
func (r *Repository) DeleteShopsByCatalogHost(ctx context.Context, hostName string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		shopNames, err := ownershipstore.QueryShopsByCatalogHost(ctx, tx.Session, hostName)
		if err != nil {
			return err
		}

		for _, shopName := range shopNames {
			if err := deleteShopRows(ctx, tx, shopName); err != nil {
				return err
			}
		}

		return nil
	})

	return db.WrapError(err, "delete shops with catalog host %q", hostName)
}
