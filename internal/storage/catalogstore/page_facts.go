package catalogstore

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// UpdatePageFacts applies update to the facts from a product's page, and sets their fetch time to now.
func (r *Repository) UpdatePageFacts(
	ctx context.Context, lease db.Lease, shopID int64, product uint32, update func(*model.PageFacts),
) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		return upsertPageFacts(ctx, tx, shopID, product, update)
	})

	return db.WrapError(err, "update page facts of product %d", product)
}

func upsertPageFacts(ctx context.Context, tx db.Tx, shopID int64, product uint32, update func(*model.PageFacts)) error {
	oldJSON, err := db.QueryValue[string](ctx, tx.Session, `SELECT facts FROM page_facts WHERE product = ? {for update}`, int64(product))
	if errors.Is(err, db.ErrNotFound) {
		oldJSON = "{}"
	} else if err != nil {
		return err
	}

	var facts model.PageFacts
	if err := db.ScanIntoJSON(&facts).Scan(oldJSON); err != nil {
		return err
	}

	update(&facts)

	newJSON, err := db.EncodeJSON(facts)
	if err != nil {
		return err
	}

	if err := redactTexts(ctx, tx.Session, &newJSON); err != nil {
		return err
	}

	err = tx.Exec(ctx, `INSERT INTO page_facts (product, fetched_at, facts) VALUES (?, ?, ?)
		ON CONFLICT (product) DO UPDATE SET fetched_at = excluded.fetched_at, facts = excluded.facts`,
		int64(product), db.EncodeTime(tx.DB.Now()), newJSON)
	if err != nil || newJSON == oldJSON {
		return err
	}

	return tx.AppendChange(ctx, db.ProductsChanged, shopID, roaring.BitmapOf(product))
}
