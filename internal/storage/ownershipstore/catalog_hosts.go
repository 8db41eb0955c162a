package ownershipstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// QueryShopsByCatalogHost returns the names of the shops, including removed ones, whose catalog host is hostName.
func QueryShopsByCatalogHost(ctx context.Context, session db.Session, hostName string) ([]string, error) {
	return db.Collect(ctx, session, db.ScanOne[string], `SELECT name FROM shops WHERE catalog_host = ? AND catalog_host <> ''`, hostName)
}

// queryAnyHostOptedOut reports whether an opt-out covers the named shop or its catalog host.
func queryAnyHostOptedOut(ctx context.Context, session db.Session, shopName string) (bool, error) {
	catalogHosts, err := db.Collect(ctx, session, db.ScanOne[string], `SELECT catalog_host FROM shops WHERE name = ? AND catalog_host <> ''`, shopName)
	if err != nil {
		return false, err
	}

	for _, hostName := range append(catalogHosts, shopName) {
		isOptedOut, err := QueryOptedOut(ctx, session, hostName)
		if err != nil || isOptedOut {
			return isOptedOut, err
		}
	}

	return false, nil
}

// publishHostStatus calls publishOwnershipStatus for the shop named hostName, and for those whose catalog host it is.
func publishHostStatus(ctx context.Context, tx db.Tx, hostName string) error {
	shopNames, err := QueryShopsByCatalogHost(ctx, tx.Session, hostName)
	if err != nil {
		return err
	}

	for _, shopName := range append(shopNames, hostName) {
		if err := publishOwnershipStatus(ctx, tx, shopName); err != nil {
			return err
		}
	}

	return nil
}
