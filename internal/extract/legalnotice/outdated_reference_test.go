package legalnotice

import "testing"

func TestTMGCitationIsQuotedWithoutSurroundingText(t *testing.T) {
	for source, expected := range map[string]string{
		"<h2>Angaben gemäß § 5 TMG</h2>":                                   "Angaben gemäß § 5 TMG",
		"Max Mustermann ist gemäß § 7 Abs.1 TMG für Inhalte zuständig":     "gemäß § 7 Abs.1 TMG",
		"Nach §§ 8 bis 10 TMG sind wir nicht verpflichtet":                 "Nach §§ 8 bis 10 TMG",
		"Information pursuant to Section 5 of the German Telemedia Act":    "Information pursuant to Section 5 of the German Telemedia Act",
		"Anbieter im Sinne des Telemediengesetzes ist Erika Mustermann":    "Anbieter im Sinne des Telemediengesetzes",
		"Angaben gemäß § 5 DDG (ehemals § 5 TMG)":                          "",
		"Angaben gemäß § 5 DDG<br>TMG Maschinenbau GmbH, Ring 5, TMG-Haus": "",
	} {
		if got := extractFromHTML(t, source).TMGCitation; got != expected {
			t.Errorf("%s: got %q, expected %q", source, got, expected)
		}
	}
}

func TestODRLinkIsFoundInLinksAndText(t *testing.T) {
	for source, expected := range map[string]string{
		`<footer><a href="https://ec.europa.eu/consumers/odr/main/?lng=PL">Spory</a></footer>`: "https://ec.europa.eu/consumers/odr",
		"Plattform zur Streitbeilegung: www.ec.europa.eu/consumers/odr.":                       "www.ec.europa.eu/consumers/odr",
		`<a href="https://webgate.ec.europa.eu/odr/">SOL</a>`:                                  "https://webgate.ec.europa.eu/odr",
		`<a href="https://ec.europa.eu/taxation_customs/vies">VIES</a>`:                        "",
		"Die OS-Plattform der EU wurde eingestellt.":                                           "",
	} {
		if got := extractFromHTML(t, source).ODRLink; got != expected {
			t.Errorf("%s: got %q, expected %q", source, got, expected)
		}
	}
}
