package db_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Stored values are compared as text, so a different encoding would make every row look changed.
func TestEncodeJSONKeepsStoredFormat(t *testing.T) {
	value := struct {
		Text    string            `json:"text"`
		Map     map[string]string `json:"map"`
		NilList []int             `json:"nil_list"`
		NilMap  map[string]int    `json:"nil_map"`
		False   bool              `json:"false,omitempty"`
		Zero    int               `json:"zero,omitempty"`
	}{
		Text: "<&>\u2028\xff",
		Map:  map[string]string{"c": "", "b": "", "a": ""},
	}

	const expected = `{"text":"<&>\u2028` + "\uFFFD" + `","map":{"a":"","b":"","c":""},"nil_list":null,"nil_map":null}`

	got, err := db.EncodeJSON(value)
	if err != nil || got != expected {
		t.Errorf("got %s and error %v, expected %s", got, err, expected)
	}
}
