package textnorm

import (
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestFold(t *testing.T) {
	tests := []struct{ name, text, expected string }{
		{"ASCII", "Whey 2x250G, [A-Z]", "whey 2x250g, [a-z]"},
		{"precomposed diacritics", "Café Crème Żółć Việt", "cafe creme zolc viet"},
		{"combining diacritics", "Cafe\u0301 Mu\u0308hle", "cafe muhle"},
		{"sharp s", "Eiweiß EIWEIẞ", "eiweiss eiweiss"},
		{"Turkish i", "İSTANBUL ılık", "istanbul ilik"},
		{"letters without decomposition", "Ærø Œuf Þór Đà Ðe", "aero oeuf thor da de"},
		{"diacritic on a letter without decomposition", "ǽ ǿ", "ae o"},
		{"Greek", "ΚΑΦΈΣ καφές", "καφεσ καφεσ"},
		{"compatibility letters", "ﬁlter 2 ℓ ĳs \u00B5g 𝐁old", "filter 2 l ijs \u03BCg bold"},
		{"full-width ASCII", "ＡＢ－１２", "ab-12"},
		{"symbols", "Brand™ m² 1½ 20ºC", "brand™ m² 1½ 20ºc"},
		{"marks of other scripts", "がらす हिंदी 커피", "がらす हिंदी 커피"},
		{"invalid UTF-8", "a\xffb", "a\uFFFDb"},
	}

	for _, test := range tests {
		if got := Fold(test.text); got != test.expected {
			t.Errorf("%s: Fold(%q): got %q, expected %q", test.name, test.text, got, test.expected)
		}
	}
}

func TestFoldIsIdempotentAndKeepsEveryLetter(t *testing.T) {
	var once, twice []byte
	for r := range rune(unicode.MaxRune + 1) {
		once = AppendRune(once[:0], r)
		twice = Append(twice[:0], string(once))

		if string(once) != string(twice) || !utf8.Valid(once) {
			t.Errorf("%U: got %q after one fold and %q after two", r, once, twice)
		}

		if len(once) == 0 && unicode.IsLetter(r) {
			t.Errorf("%U: got an empty result for a letter", r)
		}
	}
}

func TestFoldingDoesNotAllocate(t *testing.T) {
	allocationCount := testing.AllocsPerRun(100, func() {
		var buffer [64]byte
		Append(buffer[:0], "Crème Eiweiß ﬁlter ＡＢ καφές がらす")
		Fold("lower-case ascii")
	})

	if allocationCount != 0 {
		t.Errorf("got %v allocations, expected 0", allocationCount)
	}
}
