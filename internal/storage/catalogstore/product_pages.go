package catalogstore

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// productNumberCounter holds the highest product number that was assigned.
const productNumberCounter = "product"

// PageProduct is a new or changed product from one page of a shop's product list.
type PageProduct struct {
	*model.Product
	Number uint32 // 0 for a new product, whose number SaveProductPage assigns
	// Listed stores a new product with its variants as offers, and with Fingerprint. Otherwise it is hidden until CommitCrawl lists it.
	Listed      bool
	Fingerprint uint64

	// FurtherMarketID is 0 for the shop's original market. Only that one updates the URL in the product's row.
	FurtherMarketID int64
	// KeepsText leaves the stored text unchanged, because an earlier market supplies it.
	KeepsText bool

	encodedDetails []byte
	encodedOffers  []byte
}

// pageEncoder reuses its buffers between pages, because allocating them costs more than the encoding.
type pageEncoder struct {
	detailsBuffer []byte
	offersBuffer  []byte
	offers        []model.Offer
}

var pageEncoderPool = sync.Pool{New: func() any { return new(pageEncoder) }}

// encodePage sets the encoded fields of each product. They are valid until the next call.
func (e *pageEncoder) encodePage(page []PageProduct, seenAt time.Time, redactor *redact.Redactor) (err error) {
	e.detailsBuffer = e.detailsBuffer[:0]
	e.offersBuffer = e.offersBuffer[:0]

	for i := range page {
		product := &page[i]
		redactProduct(redactor, product.Product)

		detailsOffset := len(e.detailsBuffer)
		if e.detailsBuffer, err = appendDetails(e.detailsBuffer, &product.Details); err != nil {
			return err
		}

		product.encodedDetails, _, err = RedactDetails(redactor, e.detailsBuffer[detailsOffset:])
		if err != nil {
			return err
		}

		e.offers = e.offers[:0]
		if product.Listed {
			e.offers = model.AppendInitialOffers(e.offers, product.Variants, seenAt)
		}

		offersOffset := len(e.offersBuffer)
		e.offersBuffer = appendOffers(e.offersBuffer, e.offers)
		product.encodedOffers = e.offersBuffer[offersOffset:]
	}

	return nil
}

// SaveProductPage inserts the new products of a page, and updates the text of the changed ones, in one transaction.
func (r *Repository) SaveProductPage(ctx context.Context, lease db.Lease, shopID int64, seenAt time.Time, page []PageProduct) error {
	redactor, err := assessmentstore.QueryRedactor(ctx, r.db.Session)
	if err != nil {
		return err
	}

	encoder := pageEncoderPool.Get().(*pageEncoder)
	defer pageEncoderPool.Put(encoder)

	if err := encoder.encodePage(page, seenAt, redactor); err != nil {
		return fmt.Errorf("encode %d products of shop %d: %w", len(page), shopID, err)
	}

	var newProducts, existingProducts []*PageProduct
	var newDescriptions []string

	for i := range page {
		if page[i].Number == 0 {
			newProducts = append(newProducts, &page[i])
			newDescriptions = append(newDescriptions, page[i].Description)
		} else {
			existingProducts = append(existingProducts, &page[i])
		}
	}

	blocks := encodeNewBlocks(newDescriptions)

	err = r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		changedProducts, err := updateProductText(ctx, tx, existingProducts)
		if err != nil {
			return err
		}

		if err := insertProducts(ctx, tx, shopID, seenAt, newProducts); err != nil {
			return err
		}

		if err := insertDescriptionBlocks(ctx, tx, shopID, newProducts, blocks); err != nil {
			return err
		}

		for _, product := range newProducts {
			changedProducts.Add(product.Number)
		}

		return tx.AppendChange(ctx, db.ProductsChanged, shopID, changedProducts)
	})
	if err != nil {
		return fmt.Errorf("save %d products of shop %d: %w", len(page), shopID, err)
	}

	return nil
}

// updateProductText returns the products whose stored text differed.
func updateProductText(ctx context.Context, tx db.Tx, products []*PageProduct) (*roaring.Bitmap, error) {
	textProducts := roaring.New()
	descriptionsByProduct := make(map[uint32]string, len(products))

	for _, product := range products {
		if !product.KeepsText {
			textProducts.Add(product.Number)
			descriptionsByProduct[product.Number] = product.Description
		}
	}

	changedProducts, err := updateDescriptions(ctx, tx, textProducts, func(product uint32, _ string) string { return descriptionsByProduct[product] })
	if err != nil {
		return nil, err
	}

	for _, product := range products {
		rowCount, err := product.updateText(ctx, tx, changedProducts.Contains(product.Number))
		if err != nil {
			return nil, err
		}

		if rowCount > 0 {
			changedProducts.Add(product.Number)
		}
	}

	return changedProducts, nil
}

// updateText also resets the fingerprint: until CommitCrawl the row has new text and old offers, so none describes it.
func (p *PageProduct) updateText(ctx context.Context, tx db.Tx, hasNewDescription bool) (rowCount int64, err error) {
	number := int64(p.Number)
	isChanged := db.EncodeBool(hasNewDescription)

	switch {
	case p.FurtherMarketID == 0 && p.KeepsText:
		return tx.ExecCount(ctx, `UPDATE products SET url = ?2, fingerprint = 0 WHERE number = ?1 AND url <> ?2`, number, p.URL)
	case p.FurtherMarketID == 0:
		return tx.ExecCount(ctx, `UPDATE products SET title = ?2, url = ?3, details = ?4, fingerprint = 0
			WHERE number = ?1 AND (title <> ?2 OR url <> ?3 OR details <> ?4 OR ?5 = 1)`,
			number, p.Title, p.URL, p.encodedDetails, isChanged)
	case p.KeepsText:
		return 0, nil
	}

	rowCount, err = tx.ExecCount(ctx, `UPDATE products SET title = ?2, details = ?3, fingerprint = 0
		WHERE number = ?1 AND (title <> ?2 OR details <> ?3 OR ?4 = 1)`, number, p.Title, p.encodedDetails, isChanged)
	if err != nil || rowCount == 0 {
		return 0, err
	}

	return rowCount, tx.Exec(ctx, `UPDATE market_offers SET fingerprint = 0 WHERE product = ? AND market_id = ?`, number, p.FurtherMarketID)
}

// insertProducts assigns each product its Number and inserts it.
func insertProducts(ctx context.Context, tx db.Tx, shopID int64, addedAt time.Time, products []*PageProduct) error {
	const columnCount = 10

	if len(products) == 0 {
		return nil
	}

	lastNumber, err := tx.IncrementCounter(ctx, productNumberCounter, len(products))
	if err != nil {
		return err
	}

	firstNumber := uint32(lastNumber) - uint32(len(products)) + 1

	// Converting these to interface values once avoids two allocations per row.
	var shopIDValue any = shopID
	var addedAtValue any = db.EncodeTime(addedAt)

	values := make([]any, 0, columnCount*len(products))
	for i, product := range products {
		product.Number = firstNumber + uint32(i)
		values = append(values,
			int64(product.Number), shopIDValue, product.ID, int64(product.Fingerprint), db.EncodeBool(product.Listed), addedAtValue,
			product.Title, product.URL, product.encodedOffers, product.encodedDetails)
	}

	return tx.InsertRows(ctx, `INSERT INTO products (number, shop_id, id, fingerprint, listed, added_at, title, url, offers, details)
		VALUES {rows}`, columnCount, values)
}
