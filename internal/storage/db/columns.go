package db

import (
	"database/sql"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"time"

	goccyjson "github.com/goccy/go-json"

	"github.com/RoaringBitmap/roaring/v2"
)

// Tables use only four column types, so that a backup can be restored into either engine:
// BIGINT (also for booleans and times), DOUBLE PRECISION, TEXT and {bytes}.

// ColumnScannerFunc adapts a function to sql.Scanner.
type ColumnScannerFunc func(column any) error

// Scan implements sql.Scanner.
func (f ColumnScannerFunc) Scan(column any) error { return f(column) }

// EncodeBool encodes a boolean as 0 or 1. Such a column scans directly into a bool.
func EncodeBool(value bool) int64 {
	if value {
		return 1
	}

	return 0
}

// EncodeTime encodes a time as Unix milliseconds, and the zero time as 0.
func EncodeTime(value time.Time) int64 {
	if value.IsZero() {
		return 0
	}

	return value.UnixMilli()
}

// ScanIntoTime decodes the result of EncodeTime. NULL is also the zero time.
func ScanIntoTime(target *time.Time) sql.Scanner {
	return ColumnScannerFunc(func(column any) error {
		var millis sql.NullInt64
		if err := millis.Scan(column); err != nil {
			return err
		}

		*target = time.Time{}
		if millis.Int64 != 0 {
			*target = time.UnixMilli(millis.Int64).UTC()
		}

		return nil
	})
}

// ScanIntoDuration decodes a number of milliseconds.
func ScanIntoDuration(target *time.Duration) sql.Scanner {
	return ColumnScannerFunc(func(column any) error {
		var millis sql.NullInt64
		if err := millis.Scan(column); err != nil {
			return err
		}

		*target = time.Duration(millis.Int64) * time.Millisecond
		return nil
	})
}

// JSONOptions defines the stored JSON format, which is that of encoding/json v1 without HTML escaping.
// Stored values are compared as text to detect changes, so their encoding must be deterministic.
var JSONOptions = json.JoinOptions(
	json.Deterministic(true),
	json.FormatNilSliceAsNull(true),
	json.FormatNilMapAsNull(true),
	jsonv1.OmitEmptyWithLegacySemantics(true),
	jsontext.EscapeForJS(true),
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true), // skips a costly check
)

// EncodeJSON encodes a value as JSON text.
func EncodeJSON(value any) (string, error) {
	encoded, err := json.Marshal(value, JSONOptions)
	return string(encoded), err
}

// EncodeRemainder encodes a struct whose frequent fields the caller has encoded in a binary form and cleared. The other
// fields are stored as JSON, so a new field needs no change to the binary form. The result is empty if none is set.
func EncodeRemainder[Struct any](remainder *Struct) (string, error) {
	if !hasJSONFields(reflect.ValueOf(remainder).Elem()) {
		return "", nil
	}

	// The copy keeps the caller's value on the stack.
	return EncodeJSON(new(*remainder))
}

// hasJSONFields reports whether a field of value is set that JSON may encode: an exported one, or an embedded struct.
func hasJSONFields(value reflect.Value) bool {
	if value.IsZero() {
		return false
	}

	for i := range value.NumField() {
		field := value.Field(i)
		if (field.CanInterface() || field.Kind() == reflect.Struct) && !field.IsZero() {
			return true
		}
	}

	return false
}

// DecodeJSON decodes the result of EncodeJSON. It uses goccy/go-json, which is faster than encoding/json/v2.
func DecodeJSON(encoded []byte, target any) error {
	return goccyjson.Unmarshal(encoded, target)
}

// ScanIntoJSON decodes the result of EncodeJSON. NULL and empty text leave target unchanged.
func ScanIntoJSON(target any) sql.Scanner {
	return ColumnScannerFunc(func(column any) error {
		switch text := column.(type) {
		case nil:
			return nil
		case string:
			if text == "" {
				return nil
			}

			return DecodeJSON([]byte(text), target)
		default:
			return fmt.Errorf("column has type %T, expected JSON text", column)
		}
	})
}

// EncodeBitmap encodes a set of product numbers. Nil is the empty set.
func EncodeBitmap(bitmap *roaring.Bitmap) []byte {
	if bitmap == nil {
		bitmap = roaring.New()
	}

	optimized := bitmap.Clone()
	optimized.RunOptimize()
	encoded, _ := optimized.ToBytes() // writing to memory cannot fail

	return encoded
}

// ScanIntoBitmap decodes the result of EncodeBitmap. NULL is the empty set.
func ScanIntoBitmap(target **roaring.Bitmap) sql.Scanner {
	return ColumnScannerFunc(func(column any) error {
		*target = roaring.New()

		encoded, _ := column.([]byte)
		if len(encoded) == 0 {
			return nil
		}

		return (*target).UnmarshalBinary(encoded)
	})
}
