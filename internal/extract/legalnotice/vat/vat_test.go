package vat

import (
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func TestIsValidMatchesReferenceData(t *testing.T) {
	type referenceRow struct {
		ID    string
		Valid bool
	}

	for _, row := range shareddata.ReadJSONLines[referenceRow](t, "vat-ids.jsonl") {
		if got := IsValid(row.ID); got != row.Valid {
			t.Errorf("IsValid(%q) = %v, expected %v", row.ID, got, row.Valid)
		}
	}
}

func TestFormatAndChecksumAreValidatedSeparately(t *testing.T) {
	for _, testCase := range []struct {
		id, country       string
		wellFormed, valid bool
	}{
		{"de 123.456.788", "DE", true, true},
		{"DE123456789", "DE", true, false},
		{"DE12345678", "DE", false, false},
		{"HR12345678903", "HR", true, true},
		{"HR12345678901", "HR", true, false},
		{"EL 123456783", "GR", true, true},
		{"GR123456783", "GR", true, true},
		{"XIGD001", "GB", true, true},
		{"", "", false, false},
	} {
		if got := IsWellFormed(testCase.id); got != testCase.wellFormed {
			t.Errorf("IsWellFormed(%q) = %v, expected %v", testCase.id, got, testCase.wellFormed)
		}

		if got := IsValid(testCase.id); got != testCase.valid {
			t.Errorf("IsValid(%q) = %v, expected %v", testCase.id, got, testCase.valid)
		}

		if got := ParseCountry(testCase.id); got != testCase.country {
			t.Errorf("ParseCountry(%q) = %q, expected %q", testCase.id, got, testCase.country)
		}
	}
}

func TestSplitForVIESNormalizesPrefixAndPadding(t *testing.T) {
	for id, expected := range map[string]string{
		"GR123456783":    "EL 123456783",
		"el 12345670":    "EL 012345670",
		"BE 123.456.749": "BE 0123456749",
		"NL1234560B01":   "NL 001234560B01",
		"DE123456788":    "DE 123456788",
	} {
		prefix, number := SplitForVIES(id)
		if got := prefix + " " + number; got != expected {
			t.Errorf("SplitForVIES(%q) = %q, expected %q", id, got, expected)
		}

		if !IsValid(id) {
			t.Errorf("IsValid(%q) = false, expected true", id)
		}
	}
}

func FuzzIsValid(f *testing.F) {
	for prefix := range schemes {
		f.Add(prefix + "123456789")
	}

	f.Fuzz(func(t *testing.T, id string) {
		if IsValid(id) && !IsWellFormed(id) {
			t.Errorf("%q is valid but not well formed", id)
		}
	})
}
