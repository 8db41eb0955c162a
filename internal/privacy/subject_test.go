package privacy_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/privacy"
)

func TestParseSubjectNormalizesEachKind(t *testing.T) {
	for input, expected := range map[string]privacy.Subject{
		"a.example":              {Kind: privacy.KindDomain, Value: "a.example"},
		"https://www.a.example/": {Kind: privacy.KindDomain, Value: "a.example"},
		"de 314.159.262":         {Kind: privacy.KindVATID, Value: "DE314159262"},
		"de314159262.example":    {Kind: privacy.KindDomain, Value: "de314159262.example"},
		"Acme Handel GmbH":       {Kind: privacy.KindCompany, Value: "Acme Handel GmbH"},
		"ERIKA@acme.example":     {Kind: privacy.KindEmail, Value: "erika@acme.example"},
		"mailto:A@b.example":     {Kind: privacy.KindEmail, Value: "a@b.example"},
		"+49 30 23125123":        {Kind: privacy.KindPhone, Value: "+493023125123"},
		"tel:+49 30 23125123":    {Kind: privacy.KindPhone, Value: "+493023125123"},
		"0049 (0)30 231 251 23":  {Kind: privacy.KindPhone, Value: "+493023125123"},
	} {
		got, err := privacy.ParseSubject(input)
		if err != nil || got != expected {
			t.Errorf("ParseSubject(%q) = %v, %v; expected %v", input, got, err, expected)
		}
	}
}

func TestParseSubjectRejectsInvalidInput(t *testing.T) {
	for _, input := range []string{"", "?!", "030/23125123"} {
		if _, err := privacy.ParseSubject(input); !errors.Is(err, apperr.Invalid) {
			t.Errorf("ParseSubject(%q): got error %v, expected apperr.Invalid", input, err)
		}
	}
}

func FuzzParseSubject(f *testing.F) {
	for _, seed := range []string{"shop.example", "mailto:A@b.example", "tel:+49 30 23125123", "030 23125123", "127.0.0.1"} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, input string) {
		subject, err := privacy.ParseSubject(input)
		if err == nil && (subject.Value == "" || strings.ContainsRune(subject.Value, 0)) {
			t.Errorf("ParseSubject(%q) = %q, expected a non-empty value without NUL", input, subject)
		}
	})
}
