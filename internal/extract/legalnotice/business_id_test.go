package legalnotice

import "testing"

func TestBusinessIDIsNotVATID(t *testing.T) {
	for source, expected := range map[string]string{
		"W-IdNr.: DE123456788":                                                "",
		"DE123456788 (W-IdNr.)":                                               "",
		"USt-IdNr.: DE123456788-00001":                                        "",
		"<h2>Umsatzsteuer-ID</h2>W-IdNr.: DE 123 456 789 - 00001":             "",
		"Keine Umsatzsteuer nach § 19 UStG, W-IdNr. DE123456789":              "",
		"Wirtschafts-Identifikationsnummer gemäß § 139c AO: DE123456788":      "",
		"Wirtschaftsidentifikationsnummer nach § 139c AO<br>DE123456788":      "",
		"Business identification number (W-ID): DE123456788":                  "",
		"W-IdNr.: DE123456788-00001<br>USt-IdNr.: DE314159262":                "DE314159262",
		"W-IdNr.: DE123456788, USt-IdNr.: DE123456788":                        "DE123456788",
		"USt-IdNr. / W-IdNr.: DE123456788":                                    "DE123456788",
		"Umsatzsteuer-ID bzw. Wirtschafts-Identifikationsnummer: DE123456788": "DE123456788",
		"USt-IdNr.: DE123456788 - 01067 Dresden":                              "DE123456788",
	} {
		if got := extractFromHTML(t, `<html lang="de"><h1>Impressum</h1>`+source).VATID; got != expected {
			t.Errorf("%s: got VAT ID %q, expected %q", source, got, expected)
		}
	}
}
