package vat

import "testing"

func TestVerifyRegisterNumberDetectsWrongCheckDigit(t *testing.T) {
	for _, test := range []struct{ scheme, country, valid, invalid string }{
		{scheme: SchemeVAT, country: "FI", valid: "2077474-0", invalid: "2077474-1"},
		{scheme: "luhn", country: "SE", valid: "556123-4567", invalid: "556123-4568"},
		{scheme: "siren", country: "FR", valid: "12345678200010", invalid: "123456783"},
		{scheme: "ico", country: "CZ", valid: "12345679", invalid: "12345678"},
		{scheme: "two-pass mod 11", country: "EE", valid: "12345678", invalid: "12345679"},
		{scheme: "uid", country: "CH", valid: "CHE-123.456.788", invalid: "CHE-123.456.789"},
		{scheme: "maticna", country: "SI", valid: "1234579000", invalid: "1234578000"},
		{scheme: "firmenbuch", country: "AT", valid: "FN 123456d", invalid: "FN 123456a"},
		{scheme: "mersis", country: "TR", valid: "0123456789000001", invalid: "0123456789100001"},
	} {
		for number, expected := range map[string]bool{test.valid: true, test.invalid: false} {
			if got := VerifyRegisterNumber(test.scheme, test.country, number); got == nil || *got != expected {
				t.Errorf("scheme %s, number %s: expected validity %t", test.scheme, number, expected)
			}
		}
	}
}

func TestMERSISNumberWithoutTaxNumberHasNoVerdict(t *testing.T) {
	if got := VerifyRegisterNumber("mersis", "TR", "1234567890100001"); got != nil {
		t.Errorf("got %t, expected nil", *got)
	}
}
