package segment

import (
	"encoding/binary"
	"reflect"
	"testing"
)

func TestStoredTypesHaveNoPadding(t *testing.T) {
	for _, values := range []any{
		[]storedOfferDetails{}, []symbolTable{}, []ShopRun{}, []DocValues{},
		[]header{}, []trailer{}, []codeEntry{}, []hashSlot{}, []affixEntry{}, []fuzzyEntry{}, []termBlock{},
	} {
		valueType := reflect.TypeOf(values).Elem()

		if fieldBytes := binary.Size(reflect.Zero(valueType).Interface()); fieldBytes != int(valueType.Size()) {
			t.Errorf("%s takes %d bytes, expected the %d of its fields", valueType, valueType.Size(), fieldBytes)
		}
	}
}
