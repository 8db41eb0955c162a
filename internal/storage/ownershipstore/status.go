package ownershipstore

import (
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ownershipStatusCounter is incremented to serialize the transactions that depend on opt-outs and claims.
const ownershipStatusCounter = "standing"

// LockOwnershipStatus serializes tx with opt-outs and claims, so that a shop that is being added cannot miss one.
func LockOwnershipStatus(ctx context.Context, tx db.Tx) error {
	_, err := tx.IncrementCounter(ctx, ownershipStatusCounter, 1)
	return err
}

// UpdateOwnershipStatus recomputes the opt-out and claim columns of the named shop, if it exists.
func UpdateOwnershipStatus(ctx context.Context, tx db.Tx, shopName string) error {
	isOptedOut, err := queryAnyHostOptedOut(ctx, tx.Session, shopName)
	if err != nil {
		return err
	}

	var optedOutAt int64
	if isOptedOut {
		optedOutAt = db.EncodeTime(tx.DB.Now())
	}

	return tx.Exec(ctx, `UPDATE shops SET
			opted_out = ?2,
			opted_out_at = CASE WHEN opted_out = ?2 THEN opted_out_at ELSE ?3 END,
			claimed = (SELECT count(*) FROM members WHERE domain = ?1 AND is_manager = 1)
		WHERE name = ?1`, shopName, db.EncodeBool(isOptedOut), optedOutAt)
}

// publishOwnershipStatus calls UpdateOwnershipStatus and appends the change.
func publishOwnershipStatus(ctx context.Context, tx db.Tx, shopName string) error {
	if err := UpdateOwnershipStatus(ctx, tx, shopName); err != nil {
		return err
	}

	shopID, err := db.QueryValue[int64](ctx, tx.Session, `SELECT id FROM shops WHERE name = ?`, shopName)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}

	if err != nil {
		return err
	}

	return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
}
