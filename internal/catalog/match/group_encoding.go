package match

import (
	"errors"
	"fmt"

	"github.com/shopwren/shopwren/internal/fieldcodec"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// A groupRecord is stored as the tables below, whose order and columns are a storage format. The last text of a row is
// its remainder: the JSON of the fields that have no column, so a new field needs no change here.
const (
	groupTable = iota // one row
	keyTable
	productTable
	itemTable
	shopTable  // of all items, in order
	offerTable // the samples of all items, in order
	tableCount
)

// columnCounts has the number of texts and that of numbers of each table.
var columnCounts = [tableCount][2]int{
	groupTable: {1, 1}, keyTable: {0, 1}, productTable: {5, 5}, itemTable: {2, 2}, shopTable: {0, 1}, offerTable: {7, 5},
}

var errInvalidTables = errors.New("the tables of the record have unexpected columns or row counts")

func addRow(table *fieldcodec.Table, texts []string, numbers ...int64) {
	table.AddRow(fieldcodec.Row{Texts: texts, Numbers: numbers})
}

func encodeGroupRecord(record *groupRecord) ([]byte, error) {
	var tables [tableCount]fieldcodec.Table

	for _, key := range record.Keys {
		addRow(&tables[keyTable], nil, key)
	}

	for _, product := range record.Products {
		if err := addProductRow(&tables[productTable], *product); err != nil {
			return nil, err
		}
	}

	for _, it := range record.Items {
		if err := addItemRows(&tables, *it); err != nil {
			return nil, err
		}
	}

	remainder := *record
	remainder.ProductCount = 0
	remainder.Products = nil
	remainder.Items = nil
	remainder.Keys = nil

	remainderJSON, err := db.EncodeRemainder(&remainder)
	addRow(&tables[groupTable], []string{remainderJSON}, int64(record.ProductCount))

	return catalogstore.EncodeGroupTables(tables[:]), err
}

// takeField returns the value of field, and clears it.
func takeField[Value any](field *Value) Value {
	value := *field
	*field = *new(Value)

	return value
}

func addProductRow(table *fieldcodec.Table, p productRecord) (err error) {
	texts := []string{takeField(&p.Title), takeField(&p.Brand), takeField(&p.DisplayBrand), takeField(&p.BrandInTitle), ""}
	numbers := []int64{
		int64(takeField(&p.Number)), takeField(&p.ShopID), int64(takeField(&p.OfferCount)),
		int64(takeField(&p.BrandRole)), db.EncodeBool(takeField(&p.MayBeFood)),
	}

	texts[len(texts)-1], err = db.EncodeRemainder(&p)
	addRow(table, texts, numbers...)

	return err
}

func decodeProductRow(row fieldcodec.Row, p *productRecord) error {
	*p = productRecord{
		Title: row.Texts[0], Brand: row.Texts[1], DisplayBrand: row.Texts[2], BrandInTitle: row.Texts[3],
		Number: uint32(row.Numbers[0]), ShopID: row.Numbers[1], OfferCount: int(row.Numbers[2]),
		BrandRole: brandRole(row.Numbers[3]), MayBeFood: row.Numbers[4] != 0,
	}

	return decodeRemainder(row, p)
}

func addItemRows(tables *[tableCount]fieldcodec.Table, it item) (err error) {
	shopIDs := takeField(&it.ShopIDs)
	for _, shopID := range shopIDs {
		addRow(&tables[shopTable], nil, shopID)
	}

	sample := takeField(&it.Sample)
	for _, offer := range sample {
		if err := addOfferRow(&tables[offerTable], *offer); err != nil {
			return err
		}
	}

	texts := []string{takeField(&it.MatchID), ""}
	texts[len(texts)-1], err = db.EncodeRemainder(&it)
	addRow(&tables[itemTable], texts, int64(len(shopIDs)), int64(len(sample)))

	return err
}

func addOfferRow(table *fieldcodec.Table, o offerRecord) (err error) {
	// A quantity without a unit would be read as none, so it stays in the remainder.
	var quantity model.Quantity
	if o.Facts.Quantity != nil && o.Facts.Quantity.Unit != "" {
		quantity = *takeField(&o.Facts.Quantity)
	}

	texts := []string{
		takeField(&o.Name), takeField(&o.SKU), takeField(&o.GTIN), takeField(&o.Facts.GTIN),
		string(takeField(&o.Currency)), string(quantity.Unit), "",
	}
	numbers := []int64{
		int64(takeField(&o.Product)), int64(takeField(&o.Number)), takeField(&o.PriceUnits),
		fieldcodec.EncodeFloat(quantity.Amount), fieldcodec.EncodeFloat(takeField(&o.Servings)),
	}

	texts[len(texts)-1], err = db.EncodeRemainder(&o)
	addRow(table, texts, numbers...)

	return err
}

func decodeOfferRow(row fieldcodec.Row, o *offerRecord) error {
	*o = offerRecord{
		Name: row.Texts[0], SKU: row.Texts[1], GTIN: row.Texts[2], Facts: model.ItemFacts{GTIN: row.Texts[3]},
		Currency: model.Currency(row.Texts[4]),
		Product:  uint32(row.Numbers[0]), Number: int(row.Numbers[1]), PriceUnits: row.Numbers[2],
		Servings: fieldcodec.DecodeFloat(row.Numbers[4]),
	}

	if unit := model.Unit(row.Texts[5]); unit != "" {
		o.Facts.Quantity = &model.Quantity{Amount: fieldcodec.DecodeFloat(row.Numbers[3]), Unit: unit}
	}

	return decodeRemainder(row, o)
}

// decodeRemainder sets the fields of target that have no column.
func decodeRemainder(row fieldcodec.Row, target any) error {
	remainder := row.Texts[len(row.Texts)-1]
	if remainder == "" {
		return nil
	}

	return db.DecodeJSON([]byte(remainder), target)
}

// decodeRows returns the result of decodeRow for each row. One allocation holds all of them.
func decodeRows[Record any](table *fieldcodec.Table, decodeRow func(fieldcodec.Row, *Record) error) ([]*Record, error) {
	records := make([]Record, table.RowCount)
	pointers := make([]*Record, table.RowCount)

	for i := range records {
		pointers[i] = &records[i]
		if err := decodeRow(table.GetRow(i), pointers[i]); err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
	}

	return pointers, nil
}

func decodeItems(tables []fieldcodec.Table) ([]*item, error) {
	offers, err := decodeRows(&tables[offerTable], decodeOfferRow)
	if err != nil {
		return nil, err
	}

	shopIDs := tables[shopTable].Numbers

	return decodeRows(&tables[itemTable], func(row fieldcodec.Row, it *item) error {
		shopCount := uint64(row.Numbers[0])
		offerCount := uint64(row.Numbers[1])

		if shopCount > uint64(len(shopIDs)) || offerCount > uint64(len(offers)) {
			return errInvalidTables
		}

		// Without spare capacity, an append to one item cannot overwrite the next.
		*it = item{MatchID: row.Texts[0], ShopIDs: shopIDs[:shopCount:shopCount], Sample: offers[:offerCount:offerCount]}
		shopIDs = shopIDs[shopCount:]
		offers = offers[offerCount:]

		return decodeRemainder(row, it)
	})
}

func hasExpectedColumns(tables []fieldcodec.Table) bool {
	if len(tables) != tableCount || tables[groupTable].RowCount != 1 {
		return false
	}

	for i, table := range tables {
		if table.RowCount > 0 && [2]int{table.TextColumnCount, table.NumberColumnCount} != columnCounts[i] {
			return false
		}
	}

	return true
}

// decodeGroupRecord also accepts the empty record of a merged group.
func decodeGroupRecord(encoded []byte, record *groupRecord) error {
	if len(encoded) == 0 {
		return nil
	}

	tables, err := catalogstore.DecodeGroupTables(encoded)
	if err != nil {
		return err
	}

	if !hasExpectedColumns(tables) {
		return errInvalidTables
	}

	if record.Products, err = decodeRows(&tables[productTable], decodeProductRow); err != nil {
		return err
	}

	if record.Items, err = decodeItems(tables); err != nil {
		return err
	}

	row := tables[groupTable].GetRow(0)
	record.ProductCount = int(row.Numbers[0])
	record.Keys = tables[keyTable].Numbers

	return decodeRemainder(row, record)
}
