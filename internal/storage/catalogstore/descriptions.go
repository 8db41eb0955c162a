package catalogstore

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/klauspost/compress/zstd"

	"github.com/shopwren/shopwren/internal/fieldcodec"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// The descriptions of consecutive products of one shop are stored as one block, because they share most of their markup
// and boilerplate: a block takes half the bytes and CPU time of separately compressed texts, and holds a repeated text once.
//
// A block is a Zstandard frame of strings. The first is that of description_blocks.first_product. A product stays in the
// block with which it was inserted, and a change rewrites the block, so no former text remains. Shops share no block.

// These limits apply when a block is created. They bound the cost of reading or changing one description.
const (
	maxBlockProductCount = 128
	maxBlockTextBytes    = 128 << 10
)

// selectDescriptionBlocks selects the blocks of the products in its argument.
const selectDescriptionBlocks = `SELECT first_product, content FROM description_blocks WHERE first_product IN (
		SELECT (SELECT max(first_product) FROM description_blocks WHERE first_product <= number) FROM products WHERE number {in numbers})
	ORDER BY first_product`

var errCorruptDescriptions = errors.New("a block of stored descriptions is corrupt; restore a backup")

// The constructors fail only for invalid options.
var (
	getBlockEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(2*maxBlockTextBytes))
		return encoder
	})
	getBlockDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(256<<20))
		return decoder
	})
)

var blockBufferPool = sync.Pool{New: func() any { return new([]byte) }}

// appendDescriptionBlock appends the value of the column description_blocks.content.
func appendDescriptionBlock(buffer []byte, descriptions []string) []byte {
	fields := blockBufferPool.Get().(*[]byte)
	defer blockBufferPool.Put(fields)

	*fields = (*fields)[:0]
	for _, description := range descriptions {
		*fields = fieldcodec.AppendString(*fields, description)
	}

	return getBlockEncoder().EncodeAll(*fields, buffer)
}

// visitDescriptionBlock calls visit with each product of a block. The description is valid only during the call.
func visitDescriptionBlock(firstProduct uint32, content []byte, visit func(product uint32, description []byte)) (err error) {
	fields := blockBufferPool.Get().(*[]byte)
	defer blockBufferPool.Put(fields)

	*fields, err = getBlockDecoder().DecodeAll(content, (*fields)[:0])
	if err != nil {
		return errors.Join(errCorruptDescriptions, err)
	}

	decoder := fieldcodec.NewDecoder(*fields)
	for product := firstProduct; !decoder.IsComplete(); product++ {
		description := decoder.ReadBytes()
		if decoder.IsCorrupt() {
			return errCorruptDescriptions
		}

		visit(product, description)
	}

	return nil
}

// DecodeDescriptionBlock returns the descriptions in a value of description_blocks.content, in the order of their products.
func DecodeDescriptionBlock(content []byte) ([]string, error) {
	var descriptions []string
	err := visitDescriptionBlock(0, content, func(_ uint32, description []byte) {
		descriptions = append(descriptions, string(description))
	})

	return descriptions, err
}

// forEachDescriptionBlock calls visit with the blocks that query selects for products. The content is valid only during the call.
func forEachDescriptionBlock(
	ctx context.Context, session db.Session, query string, products []uint32, visit func(firstProduct uint32, content []byte) error,
) error {
	var firstProduct uint32
	var content sql.RawBytes

	return session.Each(ctx, func(row db.Scanner) error {
		if err := row.Scan(&firstProduct, &content); err != nil {
			return err
		}

		return visit(firstProduct, content)
	}, query, db.EncodeList(session, products))
}

// newBlock is an encoded block of products that have no numbers yet.
type newBlock struct {
	firstIndex int // in the list of new products
	content    []byte
}

// encodeNewBlocks divides the descriptions of consecutive products into blocks.
func encodeNewBlocks(descriptions []string) []newBlock {
	var blocks []newBlock
	var buffer []byte

	firstIndex := 0
	textBytes := 0

	for i, description := range descriptions {
		textBytes += len(description)
		if i+1-firstIndex < maxBlockProductCount && textBytes < maxBlockTextBytes && i < len(descriptions)-1 {
			continue
		}

		buffer = appendDescriptionBlock(buffer[:0], descriptions[firstIndex:i+1])
		blocks = append(blocks, newBlock{firstIndex: firstIndex, content: bytes.Clone(buffer)})

		firstIndex = i + 1
		textBytes = 0
	}

	return blocks
}

func insertDescriptionBlocks(ctx context.Context, tx db.Tx, shopID int64, products []*PageProduct, blocks []newBlock) error {
	var values []any
	for _, block := range blocks {
		values = append(values, int64(products[block.firstIndex].Number), shopID, block.content)
	}

	return insertBlockRows(ctx, tx, values)
}

// insertBlockRows takes the first product, the shop id and the content of each block.
func insertBlockRows(ctx context.Context, tx db.Tx, values []any) error {
	return tx.InsertRows(ctx, `INSERT INTO description_blocks (first_product, shop_id, content) VALUES {rows}`, 3, values)
}

// updateDescriptions calls replace with the stored description of each of products, and stores the result.
// It returns the products whose description changed.
func updateDescriptions(
	ctx context.Context, tx db.Tx, products *roaring.Bitmap, replace func(product uint32, stored string) string,
) (*roaring.Bitmap, error) {
	changedProducts := roaring.New()
	if products.IsEmpty() {
		return changedProducts, nil
	}

	contentByBlock := map[uint32][]byte{}

	// The lock orders a crawl and an erasure that change the same block.
	err := forEachDescriptionBlock(ctx, tx.Session, selectDescriptionBlocks+` {for update}`, products.ToArray(), func(firstProduct uint32, content []byte) error {
		descriptions, err := DecodeDescriptionBlock(content)
		isChanged := false

		for i, stored := range descriptions {
			product := firstProduct + uint32(i)
			if products.Contains(product) {
				descriptions[i] = replace(product, stored)
			}

			if descriptions[i] != stored {
				changedProducts.Add(product)
				isChanged = true
			}
		}

		if isChanged {
			contentByBlock[firstProduct] = appendDescriptionBlock(nil, descriptions)
		}

		return err
	})
	if err != nil {
		return nil, err
	}

	for _, firstProduct := range slices.Sorted(maps.Keys(contentByBlock)) {
		err := tx.Exec(ctx, `UPDATE description_blocks SET content = ? WHERE first_product = ?`, contentByBlock[firstProduct], int64(firstProduct))
		if err != nil {
			return nil, err
		}
	}

	return changedProducts, nil
}

// loadDescriptions sets the Description of listings, and returns them. With maxBytes above 0, it stops after that many
// bytes, and returns the listings up to there, which must be sorted by number.
func loadDescriptions(ctx context.Context, session db.Session, listings []*model.Listing, maxBytes int) ([]*model.Listing, error) {
	numbers := make([]uint32, len(listings))
	listingsByNumber := make(map[uint32]*model.Listing, len(listings))

	for i, listing := range listings {
		numbers[i] = listing.Number
		listingsByNumber[listing.Number] = listing
	}

	loadedCount := 0
	loadedBytes := 0

	setDescription := func(product uint32, description []byte) {
		if listing := listingsByNumber[product]; listing != nil {
			listing.Description = string(description)
			loadedCount++
			loadedBytes += len(description)
		}
	}

	err := forEachDescriptionBlock(ctx, session, selectDescriptionBlocks, numbers, func(firstProduct uint32, content []byte) error {
		if maxBytes > 0 && loadedBytes > maxBytes {
			return errBatchFull
		}

		return visitDescriptionBlock(firstProduct, content, setDescription)
	})
	if errors.Is(err, errBatchFull) {
		return listings[:loadedCount], nil
	}

	return listings, err
}
