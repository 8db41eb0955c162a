package catalogstore

import (
	"context"
	"fmt"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// The queries that select candidates for eviction.
const (
	selectOptedOutThumbnails = `SELECT number, shop_id
		FROM shops JOIN products ON shop_id = shops.id JOIN product_thumbnails ON product = number WHERE opted_out = 1 LIMIT ?`
	selectDelistedThumbnails = `SELECT number, shop_id FROM product_thumbnails JOIN products ON number = product WHERE listed = 0 LIMIT ?`
	selectNewestThumbnails   = `SELECT number, shop_id FROM product_thumbnails JOIN products ON number = product ORDER BY product DESC LIMIT ?`
)

// PruneThumbnails deletes the thumbnails of shops that were deleted or opted out.
func (r *Repository) PruneThumbnails(ctx context.Context) error {
	if err := r.evictThumbnails(ctx, 0, selectOptedOutThumbnails); err != nil {
		return fmt.Errorf("evict thumbnails of opted-out shops: %w", err)
	}

	for {
		hashes, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT hash FROM thumbnails
			WHERE NOT EXISTS (SELECT 1 FROM product_thumbnails p WHERE p.hash = thumbnails.hash) LIMIT ?`, maxBatchRowCount)
		if err != nil || len(hashes) == 0 {
			return db.WrapError(err, "list unreferenced thumbnails")
		}

		err = r.db.Write(ctx, func(tx db.Tx) error {
			if err := lockThumbnails(ctx, tx); err != nil {
				return err
			}

			return deleteUnreferencedThumbnails(ctx, tx, hashes)
		})
		if err != nil {
			return fmt.Errorf("delete %d unreferenced thumbnails: %w", len(hashes), err)
		}
	}
}

// TrimThumbnails evicts the thumbnails of delisted products while the total size exceeds delistedThresholdBytes,
// and then those of the newest products while it exceeds maxTotalBytes.
func (r *Repository) TrimThumbnails(ctx context.Context, delistedThresholdBytes, maxTotalBytes int64) error {
	if err := r.evictThumbnails(ctx, delistedThresholdBytes, selectDelistedThumbnails); err != nil {
		return fmt.Errorf("trim thumbnails of delisted products to %d bytes: %w", delistedThresholdBytes, err)
	}

	err := r.evictThumbnails(ctx, maxTotalBytes, selectNewestThumbnails)
	return db.WrapError(err, "trim thumbnails to %d bytes", maxTotalBytes)
}

// evictThumbnails removes the thumbnails of the products from candidateQuery while the total size exceeds maxTotalBytes.
func (r *Repository) evictThumbnails(ctx context.Context, maxTotalBytes int64, candidateQuery string) error {
	var candidates []*model.Listing

	for {
		totalBytes, err := r.GetThumbnailBytes(ctx)
		if err != nil || totalBytes <= maxTotalBytes {
			return err
		}

		if len(candidates) == 0 {
			candidates, err = db.Collect(ctx, r.db.Session, scanEvictionCandidate, candidateQuery, maxBatchRowCount)
			if err != nil || len(candidates) == 0 {
				return err
			}
		}

		if _, err := r.SaveThumbnail(ctx, db.Lease{}, candidates[0], nil, 0); err != nil {
			return err
		}

		candidates = candidates[1:]
	}
}

func scanEvictionCandidate(row db.Scanner) (*model.Listing, error) {
	listing := &model.Listing{Shop: new(model.Shop)}
	err := row.Scan(&listing.Number, &listing.Shop.ID)

	return listing, err
}
