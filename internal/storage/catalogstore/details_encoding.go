package catalogstore

import (
	"database/sql"
	"errors"

	"github.com/shopwren/shopwren/internal/fieldcodec"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

var errCorruptDetails = errors.New("a product's stored details are corrupt; restore a backup")

// appendDetails appends the value of the column products.details, which is a stored format.
func appendDetails(buffer []byte, details *model.Details) ([]byte, error) {
	buffer = append(buffer, binaryFormatTag)
	buffer = fieldcodec.AppendString(buffer, details.Brand)
	buffer = fieldcodec.AppendStrings(buffer, details.Categories)
	buffer = fieldcodec.AppendStrings(buffer, details.Tags)
	buffer = fieldcodec.AppendStrings(buffer, details.Options)

	buffer = fieldcodec.AppendInt(buffer, len(details.Attributes))
	for _, attribute := range details.Attributes {
		buffer = fieldcodec.AppendString(buffer, attribute.Name)
		buffer = fieldcodec.AppendString(buffer, attribute.Value)
	}

	buffer = fieldcodec.AppendSimilarStrings(buffer, details.Images)

	remainder := *details
	remainder.Brand = ""
	remainder.Categories = nil
	remainder.Tags = nil
	remainder.Options = nil
	remainder.Attributes = nil
	remainder.Images = nil

	return appendRemainder(buffer, &remainder)
}

func decodeDetails(encoded []byte, details *model.Details) error {
	if len(encoded) == 0 {
		return nil
	}

	if isJSONForm(encoded) {
		return db.DecodeJSON(encoded, details)
	}

	decoder := fieldcodec.NewDecoder(encoded[1:])
	details.Brand = decoder.ReadString()
	details.Categories = decoder.ReadStrings()
	details.Tags = decoder.ReadStrings()
	details.Options = decoder.ReadStrings()

	details.Attributes = decoder.ReadList[model.Attribute]()
	for i := range details.Attributes {
		details.Attributes[i] = model.Attribute{Name: decoder.ReadString(), Value: decoder.ReadString()}
	}

	details.Images = decoder.ReadSimilarStrings()
	readRemainder(&decoder, details)

	if !decoder.IsComplete() {
		return errCorruptDetails
	}

	return nil
}

func scanIntoDetails(target *model.Details) sql.Scanner {
	return db.ColumnScannerFunc(func(column any) error {
		encoded, _ := column.([]byte)
		return decodeDetails(encoded, target)
	})
}
