package locale_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/locale"
)

func TestFormatAttribute(t *testing.T) {
	for _, test := range []struct{ language, attribute, value, expected string }{
		{"en", "origin", "papua new guinea", "Papua New Guinea"},
		{"de", "origin", "ethiopia", "Äthiopien"},
		{"fr", "roast", "medium", "Moyenne"},
		{"nl", "grind", "whole bean", "Hele bonen"},
		{"tr", "flavor", "strawberry cream", "Çilek krema"},
		{"fr", "flavor", "white chocolate peanut butter", "Chocolat blanc-beurre de cacahuète"},
		{"tr", "flavor", "icy strawberry", "Icy strawberry"},
		{"es", "flavor", "", ""},
	} {
		if actual := locale.Lookup(test.language).FormatAttribute(test.attribute, test.value); actual != test.expected {
			t.Errorf("%+v: got %q", test, actual)
		}
	}
}
