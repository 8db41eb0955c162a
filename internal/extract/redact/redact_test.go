package redact_test

import (
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/redact"
)

func TestRedactTextReplacesOnlyErasedValues(t *testing.T) {
	redactor := redact.New(slices.Concat(
		redact.ListHashes(redact.KindEmail, "ann@mail.example"),
		redact.ListHashes(redact.KindPhone, "+493023125123"),
		redact.ListHashes(redact.KindVATID, "DE314159262"),
		redact.ListHashes(redact.KindCompany, "Müller & Söhne GmbH"),
	))

	for text, expected := range map[string]string{
		"Write to Ann@Mail.example.":                    "Write to [erased].",
		"ann [at] mail.example, ?to=ann%40mail.example": "[erased], ?to=[erased]",
		"+49 (0)30 231 251-23 or 030/23125123":          "[erased] or [erased]",
		"10115 004930 23125123 24":                      "10115 [erased] 24",
		"USt-IdNr. de 314.159.262":                      "USt-IdNr. [erased]",
		"<b>M&uuml;ller &amp; Söhne G.m.b.H</b>":        "<b>[erased]</b>",
		`{"a":"x\nann@mail.example","n":3023125123}`:    `{"a":"x\n[erased]","n":3023125123}`,
	} {
		if got := redactor.RedactText(text); got != expected {
			t.Errorf("RedactText(%q) = %q, expected %q", text, got, expected)
		}
	}

	for _, text := range []string{"joann@mail.example", "jo.ann@mail.example", "4003023125123", "030 231251234", "müller-söhne-gmbh.example", "Müller GmbH"} {
		if got := redactor.RedactText(text); got != text {
			t.Errorf("RedactText(%q) = %q, expected no change", text, got)
		}
	}
}
