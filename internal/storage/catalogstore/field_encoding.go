package catalogstore

import (
	"github.com/shopwren/shopwren/internal/fieldcodec"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// binaryFormatTag starts the value of a binary column, and distinguishes it from the form of format 12.
const binaryFormatTag = 1

// isJSONForm reports whether encoded, which is not empty, is JSON, as details and facts are in format 12.
func isJSONForm(encoded []byte) bool {
	return encoded[0] == '{'
}

// appendRemainder appends the result of db.EncodeRemainder.
func appendRemainder[Value any](buffer []byte, remainder *Value) ([]byte, error) {
	encoded, err := db.EncodeRemainder(remainder)
	return fieldcodec.AppendString(buffer, encoded), err
}

// readRemainder decodes the result of appendRemainder into target, and keeps its other fields.
func readRemainder(decoder *fieldcodec.Decoder, target any) {
	if encoded := decoder.ReadBytes(); len(encoded) > 0 && db.DecodeJSON(encoded, target) != nil {
		decoder.MarkCorrupt()
	}
}
