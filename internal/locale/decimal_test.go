package locale_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/locale"
)

func TestParseDecimal(t *testing.T) {
	for _, test := range []struct{ text, english, germanAndTurkish string }{
		{" 24,50 ", "24.50", "24.50"},
		{"24.50", "24.50", "24.50"},
		{",5", ".5", ".5"},
		{"0.125", "0.125", "0.125"},
		{"0,125", "0.125", "0.125"},
		{"1.000", "1.000", "1000"},
		{"1,000", "1000", "1.000"},
		{"1,234.50", "1234.50", ""},
		{"1.234,50", "", "1234.50"},
		{"1\u00a0234", "1234", "1234"},
		{"24 50", "", ""},
		{"1,2,3", "", ""},
		{"-1", "", ""},
		{"1e3", "", ""},
		{",", "", ""},
	} {
		for code, expected := range map[string]string{"en": test.english, "de": test.germanAndTurkish, "tr": test.germanAndTurkish} {
			if got := locale.Lookup(code).ParseDecimal(test.text); got != expected {
				t.Errorf("%q in %s: got %q, expected %q", test.text, code, got, expected)
			}
		}
	}
}
