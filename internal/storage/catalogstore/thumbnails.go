package catalogstore

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// thumbnailBytesCounter holds the total size of all thumbnails.
	thumbnailBytesCounter = "thumbnail bytes"
	// thumbnailHashBytes is the length of the SHA-256 prefix that identifies a thumbnail.
	thumbnailHashBytes = 16
)

// ErrThumbnailBudgetExceeded means that a new thumbnail would exceed the limit on the total size.
var ErrThumbnailBudgetExceeded = errors.New("the thumbnail size budget is exhausted")

// GetThumbnailBytes returns the total size of all thumbnails.
func (r *Repository) GetThumbnailBytes(ctx context.Context) (int64, error) {
	totalBytes, err := db.QueryValue[int64](ctx, r.db.Session, `SELECT coalesce(max(value), 0) FROM counters WHERE name = ?`, thumbnailBytesCounter)
	return totalBytes, db.WrapError(err, "get total thumbnail size")
}

// GetThumbnail returns the content of a thumbnail, or db.ErrNotFound.
func (r *Repository) GetThumbnail(ctx context.Context, hash string) ([]byte, error) {
	content, err := db.QueryValue[[]byte](ctx, r.db.Session, `SELECT content FROM thumbnails WHERE hash = ?`, hash)
	return content, db.WrapError(err, "get thumbnail %q", hash)
}

// ListShopsByThumbnail returns the shops that list a product with this thumbnail.
func (r *Repository) ListShopsByThumbnail(ctx context.Context, hash string) ([]*model.Shop, error) {
	shops, err := queryShops(ctx, r.db.Session,
		`WHERE id IN (SELECT shop_id FROM product_thumbnails JOIN products ON number = product WHERE hash = ? AND listed = 1)`, hash)

	return shops, db.WrapError(err, "list shops with thumbnail %q", hash)
}

// SaveThumbnail sets the thumbnail of a product and returns its hash. Equal content is stored once, and empty content
// removes the thumbnail. It returns ErrThumbnailBudgetExceeded if the total size would exceed maxTotalBytes.
func (r *Repository) SaveThumbnail(
	ctx context.Context, lease db.Lease, listing *model.Listing, content []byte, maxTotalBytes int64,
) (string, error) {
	var hash string
	if len(content) > 0 {
		digest := sha256.Sum256(content)
		hash = hex.EncodeToString(digest[:thumbnailHashBytes])
	}

	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := lockThumbnails(ctx, tx); err != nil {
			return err
		}

		if err := unlinkThumbnail(ctx, tx, listing.Number); err != nil {
			return err
		}

		if hash != "" {
			if err := linkThumbnail(ctx, tx, listing.Number, hash, content, maxTotalBytes); err != nil {
				return err
			}
		}

		return upsertPageFacts(ctx, tx, listing.Shop.ID, listing.Number, func(facts *model.PageFacts) { facts.Thumbnail = hash })
	})

	return hash, db.WrapError(err, "save thumbnail of product %d", listing.Number)
}

// lockThumbnails serializes the transactions that change thumbnails.
func lockThumbnails(ctx context.Context, tx db.Tx) error {
	_, err := tx.IncrementCounter(ctx, thumbnailBytesCounter, 0)
	return err
}

func linkThumbnail(ctx context.Context, tx db.Tx, product uint32, hash string, content []byte, maxTotalBytes int64) error {
	rowCount, err := tx.ExecCount(ctx, `INSERT INTO thumbnails (hash, content) VALUES (?, ?) ON CONFLICT DO NOTHING`, hash, content)
	if err != nil {
		return err
	}

	if rowCount > 0 {
		totalBytes, err := tx.IncrementCounter(ctx, thumbnailBytesCounter, len(content))
		if err != nil {
			return err
		}

		if totalBytes > maxTotalBytes {
			return ErrThumbnailBudgetExceeded
		}
	}

	return tx.Exec(ctx, `INSERT INTO product_thumbnails (product, hash) VALUES (?, ?)`, int64(product), hash)
}

func unlinkThumbnail(ctx context.Context, tx db.Tx, product uint32) error {
	hashes, err := db.Collect(ctx, tx.Session, db.ScanOne[string], `DELETE FROM product_thumbnails WHERE product = ? RETURNING hash`, int64(product))
	if err != nil {
		return err
	}

	return deleteUnreferencedThumbnails(ctx, tx, hashes)
}

// deleteUnreferencedThumbnails deletes those of hashes that no product references.
func deleteUnreferencedThumbnails(ctx context.Context, tx db.Tx, hashes []string) error {
	sizes, err := db.Collect(ctx, tx.Session, db.ScanOne[int], `DELETE FROM thumbnails WHERE hash {in texts}
		AND NOT EXISTS (SELECT 1 FROM product_thumbnails p WHERE p.hash = thumbnails.hash)
		RETURNING length(content)`, db.EncodeList(tx.Session, hashes))
	if err != nil {
		return err
	}

	freedBytes := 0
	for _, size := range sizes {
		freedBytes += size
	}

	_, err = tx.IncrementCounter(ctx, thumbnailBytesCounter, -freedBytes)
	return err
}
