package catalogstore

import (
	"errors"

	"github.com/shopwren/shopwren/internal/fieldcodec"
)

var errCorruptGroupRecord = errors.New("a product group's stored record is corrupt; restore a backup")

// EncodeGroupTables returns a value of the column product_groups.record. The matcher defines the tables.
func EncodeGroupTables(tables []fieldcodec.Table) []byte {
	const typicalRecordBytes = 512

	buffer := append(make([]byte, 0, typicalRecordBytes), binaryFormatTag)

	return fieldcodec.AppendTables(buffer, tables)
}

// DecodeGroupTables decodes the result of EncodeGroupTables.
func DecodeGroupTables(encoded []byte) ([]fieldcodec.Table, error) {
	decoder := fieldcodec.NewDecoder(encoded[1:])

	tables := decoder.ReadTables()
	if !decoder.IsComplete() {
		return nil, errCorruptGroupRecord
	}

	return tables, nil
}
