package catalogstore

import (
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const reviewEntryColumns = `r.id, r.product, r.offer, r.kind, r.value, r.reason, r.evidence, r.status, r.priority, r.created_at`

func scanReviewEntry(row db.Scanner) (model.ReviewEntry, error) {
	var entry model.ReviewEntry
	err := row.Scan(&entry.ID, &entry.Product, &entry.Offer, &entry.Kind, &entry.Value, &entry.Reason,
		db.ScanIntoJSON(&entry.Evidence), &entry.Status, &entry.Priority, db.ScanIntoTime(&entry.CreatedAt))

	return entry, err
}

// GetReviewEntriesByKey returns the entries of products that have one of kinds, with any status.
func (r *Repository) GetReviewEntriesByKey(
	ctx context.Context, products *roaring.Bitmap, kinds []model.ReviewKind,
) (map[model.ReviewKey]model.ReviewEntry, error) {
	entriesByKey := map[model.ReviewKey]model.ReviewEntry{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		entry, err := scanReviewEntry(row)
		if err == nil && slices.Contains(kinds, entry.Kind) {
			entriesByKey[entry.ReviewKey] = entry
		}

		return err
	}, `SELECT `+reviewEntryColumns+` FROM review_entries r WHERE r.product {in numbers}`, encodeProductSet(r.db.Session, products))

	return entriesByKey, db.WrapError(err, "get review entries of %d products", products.GetCardinality())
}

// ReplaceReviewEntries makes entries the successors of stored, a result of GetReviewEntriesByKey. An entry whose key
// is in stored keeps its ID and status, and a stored entry without a successor is deleted. Equal sets cost no write.
func (r *Repository) ReplaceReviewEntries(
	ctx context.Context, lease db.Lease, stored map[model.ReviewKey]model.ReviewEntry, entries []model.ReviewEntry,
) error {
	withdrawn := maps.Clone(stored)
	changedProducts := roaring.New()
	seenKeys := make(map[model.ReviewKey]bool, len(entries))

	var changed []model.ReviewEntry
	for _, entry := range entries {
		previous, isStored := stored[entry.ReviewKey]
		isUnchanged := isStored && previous.Reason == entry.Reason && previous.Evidence == entry.Evidence

		if !isUnchanged && !seenKeys[entry.ReviewKey] {
			changed = append(changed, entry)
			changedProducts.Add(entry.Product)
		}

		seenKeys[entry.ReviewKey] = true
		delete(withdrawn, entry.ReviewKey)
	}

	var withdrawnIDs []int64
	for _, entry := range withdrawn {
		withdrawnIDs = append(withdrawnIDs, entry.ID)
	}

	if len(changed) == 0 && len(withdrawnIDs) == 0 {
		return nil
	}

	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := upsertReviewEntries(ctx, tx, changedProducts, changed); err != nil {
			return err
		}

		return tx.Exec(ctx, `DELETE FROM review_entries WHERE id {in numbers}`, db.EncodeList(tx.Session, withdrawnIDs))
	})

	return db.WrapError(err, "save %d and delete %d review entries", len(changed), len(withdrawnIDs))
}

// upsertReviewEntries skips the entries of those products that were deleted meanwhile.
func upsertReviewEntries(ctx context.Context, tx db.Tx, products *roaring.Bitmap, entries []model.ReviewEntry) error {
	const columnCount = 8

	shopIDsByProduct := map[uint32]int64{}

	err := tx.Each(ctx, func(row db.Scanner) error {
		var product uint32
		var shopID int64

		err := row.Scan(&product, &shopID)
		shopIDsByProduct[product] = shopID

		return err
	}, `SELECT number, shop_id FROM products WHERE number {in numbers} ORDER BY number {for update}`, encodeProductSet(tx.Session, products))
	if err != nil {
		return err
	}

	createdAt := db.EncodeTime(tx.DB.Now())

	var values []any
	for _, entry := range entries {
		evidence, err := db.EncodeJSON(entry.Evidence)
		if err != nil {
			return err
		}

		if shopID, exists := shopIDsByProduct[entry.Product]; exists {
			values = append(values, int64(entry.Product), entry.Offer, string(entry.Kind), entry.Value, entry.Reason, evidence, createdAt, shopID)
		}
	}

	return tx.InsertRows(ctx, `INSERT INTO review_entries (product, offer, kind, value, reason, evidence, created_at, shop_id) VALUES {rows}
		ON CONFLICT (product, offer, kind, value) DO UPDATE SET reason = excluded.reason, evidence = excluded.evidence`, columnCount, values)
}

// SaveReviewStatus sets the status of those of the entries that exist.
// It appends a change, so that the consumers of the change log apply the decision.
func (r *Repository) SaveReviewStatus(ctx context.Context, ids []int64, status model.ReviewStatus) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		productsByShop := map[int64]*roaring.Bitmap{}

		err := tx.Each(ctx, func(row db.Scanner) error {
			var product uint32
			var shopID int64

			if err := row.Scan(&product, &shopID); err != nil {
				return err
			}

			if productsByShop[shopID] == nil {
				productsByShop[shopID] = roaring.New()
			}

			productsByShop[shopID].Add(product)

			return nil
		}, `UPDATE review_entries SET status = ? WHERE id {in numbers} RETURNING product, shop_id`, string(status), db.EncodeList(tx.Session, ids))
		if err != nil {
			return err
		}

		for shopID, products := range productsByShop {
			if err := tx.AppendChange(ctx, db.ProductsChanged, shopID, products); err != nil {
				return err
			}
		}

		return nil
	})

	return db.WrapError(err, "set status of %d review entries to %q", len(ids), status)
}
