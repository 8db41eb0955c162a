package catalogstore

import (
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// zstdMagic starts each block. It is invalid UTF-8, so no plain text starts with it.
var zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}

// plainDescription is a row of description_blocks as migration 019 created it.
type plainDescription struct {
	product, shopID int64
	text            string
}

// CompressPlainDescriptions replaces the rows that hold the plain text of one product with blocks.
// It is the value of db.Options.RewriteRows.
func CompressPlainDescriptions(ctx context.Context, tx db.Tx) error {
	var lastProduct int64

	for {
		batch, err := queryPlainDescriptions(ctx, tx, lastProduct)
		if err != nil || len(batch) == 0 {
			return db.WrapError(err, "read descriptions after product %d", lastProduct)
		}

		if err := replaceWithBlocks(ctx, tx, batch); err != nil {
			return db.WrapError(err, "compress descriptions after product %d", lastProduct)
		}

		lastProduct = batch[len(batch)-1].product
	}
}

// queryPlainDescriptions returns the next batch after lastProduct, which is empty only if none is left.
func queryPlainDescriptions(ctx context.Context, tx db.Tx, lastProduct int64) ([]plainDescription, error) {
	var batch []plainDescription
	batchBytes := 0

	// The test of the length is for SQLite, whose substr returns NULL for an empty value.
	err := tx.Each(ctx, func(row db.Scanner) error {
		var description plainDescription
		var content []byte

		if err := row.Scan(&description.product, &description.shopID, &content); err != nil {
			return err
		}

		description.text = string(content)
		batch = append(batch, description)

		if batchBytes += len(content); batchBytes > maxBatchBytes {
			return errBatchFull
		}

		return nil
	}, `SELECT first_product, shop_id, content FROM description_blocks
		WHERE first_product > ? AND (length(content) = 0 OR substr(content, 1, 4) <> ?) ORDER BY first_product LIMIT ?`,
		lastProduct, zstdMagic, maxBatchRowCount)
	if errors.Is(err, errBatchFull) {
		err = nil
	}

	return batch, err
}

func replaceWithBlocks(ctx context.Context, tx db.Tx, batch []plainDescription) error {
	products := make([]int64, len(batch))
	texts := make([]string, len(batch))

	var values []any
	runStart := 0

	for i, description := range batch {
		products[i] = description.product
		texts[i] = description.text

		if i+1 < len(batch) && batch[i+1].product == description.product+1 && batch[i+1].shopID == description.shopID {
			continue
		}

		for _, block := range encodeNewBlocks(texts[runStart : i+1]) {
			values = append(values, products[runStart+block.firstIndex], description.shopID, block.content)
		}

		runStart = i + 1
	}

	if err := tx.Exec(ctx, `DELETE FROM description_blocks WHERE first_product {in numbers}`, db.EncodeList(tx.Session, products)); err != nil {
		return err
	}

	return insertBlockRows(ctx, tx, values)
}
