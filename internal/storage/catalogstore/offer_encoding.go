package catalogstore

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/fieldcodec"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// The column products.offers is a stored format: binaryFormatTag, the offer count, and a fieldcodec.Row for each offer.
// Every consumer of the change log reads it, so its size matters.

// The text columns of an offer.
const (
	idColumn = iota
	nameColumn
	skuColumn
	gtinColumn
	linkColumn
	currencyColumn
	offerTextCount
)

// The number columns of an offer.
const (
	priceColumn = iota
	stockColumn
	compareAtPriceColumn
	flagsColumn
	numberColumn // relative to the offer's index, which it usually equals
	sinceColumn
	untilColumn // 0 for a listed offer, whose SeenAt is the last-seen time of its product
	shippingCostColumn
	subscriptionPriceColumn
	minQuantityColumn
	offerNumberCount
)

// The bits of flagsColumn.
const (
	flagBackorder = 1 << iota
	flagRelisted
	flagShippingCost   // the cost is known
	flagLinkEndsWithID // the stored link lacks that suffix
)

const (
	unknownPrice = -1
	// typicalOfferBytes is the capacity that encodeOffers reserves per offer.
	typicalOfferBytes = 64
)

var errCorruptOffers = errors.New("a product's stored offers are corrupt; restore a backup")

// offerRow is the stored fields of an offer.
type offerRow struct {
	texts   [offerTextCount]string
	numbers [offerNumberCount]int64
}

func (r *offerRow) getColumns() fieldcodec.Row {
	return fieldcodec.Row{Texts: r.texts[:], Numbers: r.numbers[:]}
}

func (r *offerRow) setOffer(offer *model.Offer, index int) {
	linkPrefix, linkEndsWithID := strings.CutSuffix(offer.Link, offer.ID)

	flags := db.EncodeBool(offer.Backorder)*flagBackorder | db.EncodeBool(offer.Relisted)*flagRelisted
	flags |= db.EncodeBool(offer.ShippingCost.IsKnown())*flagShippingCost | db.EncodeBool(linkEndsWithID)*flagLinkEndsWithID

	r.texts = [...]string{
		idColumn:       offer.ID,
		nameColumn:     offer.Name,
		skuColumn:      offer.SKU,
		gtinColumn:     offer.GTIN,
		linkColumn:     linkPrefix,
		currencyColumn: string(offer.Currency),
	}

	r.numbers = [...]int64{
		priceColumn:             offer.Price.Units(),
		stockColumn:             int64(offer.Stock),
		compareAtPriceColumn:    offer.CompareAtPrice.Units(),
		flagsColumn:             flags,
		numberColumn:            int64(offer.Number - index),
		sinceColumn:             offer.Since.Unix(),
		shippingCostColumn:      offer.ShippingCost.Units(),
		subscriptionPriceColumn: offer.SubscriptionPrice.Units(),
		minQuantityColumn:       int64(offer.MinQuantity),
	}

	if !offer.Price.IsKnown() {
		r.numbers[priceColumn] = unknownPrice
	}

	if !offer.Listed {
		r.numbers[untilColumn] = offer.SeenAt.Unix()
	}
}

// populateOffer sets the stored fields of offer, which must be the zero value.
func (r *offerRow) populateOffer(offer *model.Offer, index int) {
	flags := r.numbers[flagsColumn]

	offer.ID = r.texts[idColumn]
	offer.Name = r.texts[nameColumn]
	offer.SKU = r.texts[skuColumn]
	offer.GTIN = r.texts[gtinColumn]
	offer.Number = int(r.numbers[numberColumn]) + index

	offer.Link = r.texts[linkColumn]
	if flags&flagLinkEndsWithID != 0 {
		offer.Link += offer.ID
	}

	price := model.AmountFromUnits(r.numbers[priceColumn])
	compareAtPrice := model.AmountFromUnits(r.numbers[compareAtPriceColumn])
	offer.PriceState = model.NewPriceState(price, compareAtPrice, model.Currency(r.texts[currencyColumn]), model.Stock(r.numbers[stockColumn]))

	offer.Backorder = flags&flagBackorder != 0
	offer.Relisted = flags&flagRelisted != 0
	offer.Listed = r.numbers[untilColumn] == 0
	offer.Since = decodeUnixSeconds(r.numbers[sinceColumn])
	offer.SeenAt = decodeUnixSeconds(max(r.numbers[sinceColumn], r.numbers[untilColumn]))
	offer.SubscriptionPrice = model.AmountFromUnits(cmp.Or(r.numbers[subscriptionPriceColumn], unknownPrice))
	offer.MinQuantity = int(r.numbers[minQuantityColumn])

	if flags&flagShippingCost != 0 {
		offer.ShippingCost = model.AmountFromUnits(r.numbers[shippingCostColumn])
	}
}

// readFormat12Row reads an offer of format 12, which has no tag, stores each field in full, and lacks the other columns.
func (r *offerRow) readFormat12Row(decoder *fieldcodec.Decoder, index int) {
	for _, column := range [...]int{idColumn, nameColumn, linkColumn, skuColumn, gtinColumn, currencyColumn} {
		r.texts[column] = decoder.ReadString()
	}

	for _, column := range [...]int{numberColumn, priceColumn, compareAtPriceColumn, stockColumn, flagsColumn, sinceColumn, untilColumn} {
		r.numbers[column] = decoder.ReadInt()
	}

	r.numbers[numberColumn] -= int64(index)
}

// encodeOffers omits the absent offers, which follow all others.
func encodeOffers(offers []model.Offer) []byte {
	for len(offers) > 0 && offers[len(offers)-1].IsAbsent {
		offers = offers[:len(offers)-1]
	}

	buffer := make([]byte, 0, typicalOfferBytes*len(offers)+2)
	return appendOffers(buffer, offers)
}

func appendOffers(buffer []byte, offers []model.Offer) []byte {
	buffer = append(buffer, binaryFormatTag)
	buffer = fieldcodec.AppendInt(buffer, len(offers))

	var row, previous offerRow
	for i := range offers {
		row.setOffer(&offers[i], i)
		buffer = fieldcodec.AppendRow(buffer, row.getColumns(), previous.getColumns())
	}

	return buffer
}

func decodeOffers(encoded []byte) ([]model.Offer, error) {
	return decodeOffersInto([]model.Offer{}, encoded)
}

// decodeOffersInto reuses the memory of buffer if it is large enough.
func decodeOffersInto(buffer []model.Offer, encoded []byte) ([]model.Offer, error) {
	// The form of format 12 begins with the offer count, which the tag cannot be mistaken for: it is the varint of -1.
	fields, hasTag := bytes.CutPrefix(encoded, []byte{binaryFormatTag})
	decoder := fieldcodec.NewDecoder(fields)

	offers := append(buffer[:0], make([]model.Offer, decoder.ReadLength())...)

	var row offerRow
	for i := range offers {
		if hasTag {
			decoder.ReadRow(row.getColumns())
		} else {
			row.readFormat12Row(&decoder, i)
		}

		row.populateOffer(&offers[i], i)
	}

	if !decoder.IsComplete() {
		return nil, errCorruptOffers
	}

	return offers, nil
}

// scanIntoOffers decodes the column products.offers. Afterward, listed offers need updateOfferSeenAt.
func scanIntoOffers(target *[]model.Offer) sql.Scanner {
	return db.ColumnScannerFunc(func(column any) error {
		encoded, _ := column.([]byte)
		offers, err := decodeOffers(encoded)
		*target = offers

		return err
	})
}

// updateOfferSeenAt advances SeenAt of the listed offers to the last-seen time of their product.
func updateOfferSeenAt(offers []model.Offer, seenAt time.Time) {
	for i := range offers {
		if offers[i].Listed && seenAt.After(offers[i].SeenAt) {
			offers[i].SeenAt = seenAt
		}
	}
}

// hasListedOffer relies on listed offers preceding delisted ones.
func hasListedOffer(offers []model.Offer) bool {
	return len(offers) > 0 && offers[0].Listed
}

func decodeUnixSeconds(seconds int64) time.Time {
	return time.Unix(seconds, 0).UTC()
}

// EncodeAmount encodes an amount in ten-thousandths, and an unknown amount as NULL.
func EncodeAmount(amount model.Amount) any {
	if !amount.IsKnown() {
		return nil
	}

	return amount.Units()
}

// ScanIntoAmount decodes the result of EncodeAmount.
func ScanIntoAmount(target *model.Amount) sql.Scanner {
	return db.ColumnScannerFunc(func(column any) error {
		*target = model.Amount{}
		if units, ok := column.(int64); ok {
			*target = model.AmountFromUnits(units)
		}

		return nil
	})
}
