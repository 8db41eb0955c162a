package model_test

import (
	"math/big"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/model"
)

func FuzzParseAmountIsExact(f *testing.F) {
	for _, seed := range []string{"12.90", ".5", "7.", "0.00001", "99999999999999999999", "1290", "-1", "1e3"} {
		f.Add(seed, uint8(2))
	}

	f.Fuzz(func(t *testing.T, text string, decimals uint8) {
		for i, amount := range []model.Amount{model.ParseAmount(text), model.ParseMinorUnits(text, int(decimals))} {
			if !amount.IsKnown() {
				continue
			}

			expected, isNumber := new(big.Rat).SetString(text)

			// Only ParseMinorUnits, at index 1, has implied decimal places.
			impliedDecimals := big.NewInt(int64(i) * int64(decimals))
			scale := new(big.Int).Exp(big.NewInt(10), impliedDecimals, nil)
			got := big.NewRat(amount.Units(), 10_000)
			got.Mul(got, new(big.Rat).SetInt(scale))

			if !isNumber || got.Cmp(expected) != 0 || model.ParseAmount(amount.FormatDecimal("JPY")) != amount {
				t.Errorf("parse %q with %d decimals: got the inexact amount %v", text, decimals, amount)
			}
		}
	})
}

func FuzzShopURLOriginRoundTrips(f *testing.F) {
	for _, seed := range []string{
		"WWW.Bücher.example.", "http://u:p@a.test:80/x?y#z", "[::ffff:192.0.2.1]:8443", "//a.test",
		"a@b.test", "b\xfccher.example", "[2001:db8::1%25\u202e]",
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		shopURL, err := model.ParseShopURL(text)
		if err != nil {
			return
		}

		reparsed, err := model.ParseShopURL(shopURL.Origin())
		if err != nil || reparsed.Name != shopURL.Name || model.SanitizeLine(shopURL.Name) != shopURL.Name {
			t.Errorf("ParseShopURL(%q) has the name %q, but its origin has %q (error %v)", text, shopURL.Name, reparsed.Name, err)
		}
	})
}

func FuzzSanitizeLine(f *testing.F) {
	f.Add(" a\x1b[2J\u009b\u202e\xff\r\nb ")
	f.Fuzz(func(t *testing.T, text string) {
		isUnsafe := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		for _, sanitized := range []string{model.SanitizeLine(text), model.EscapeQuery(text)} {
			if !utf8.ValidString(sanitized) || strings.ContainsFunc(sanitized, isUnsafe) || model.SanitizeLine(sanitized) != sanitized {
				t.Errorf("input %q: got the unsafe output %q", text, sanitized)
			}
		}
	})
}
