package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
)

func TestSoleTraderContactDetailsAreNotSuggested(t *testing.T) {
	const contactHTML = `<br>Amselweg 3<br>22301 Hamburg</p><h2>Kontakt</h2><p>Telefon: 040 66969120</p><p>E-Mail: nordlicht@mail.example</p>`

	homeHTML := `<meta name="description" content="Tassen und Teller aus Steinzeug, von Hand gedreht. Abholung im Amselweg 3 ist möglich.">` +
		fmt.Sprintf(jsonLDTemplate, `{"@type":"Store","name":"Nordlicht","telephone":"+494066969120","email":"info@mail.example",
			"address":{"streetAddress":"Amselweg 3","postalCode":"22301","addressLocality":"Hamburg"}}`)

	for name, noticeHTML := range map[string]string{
		"owner below the trade name": `<p>Keramik Nordlicht<br>Inhaberin: Zsofia Quast` + contactHTML,
		"owner above the trade name": `<p>Anna Quast<br>Keramik Nordlicht` + contactHTML,
		"owner after the address":    `<p>Keramik Nordlicht` + contactHTML + `<p>Inh. Zsofia Quast</p>`,
		"representative":             `<p>Keramik Nordlicht` + contactHTML + `<p>Vertreten durch: Zsofia Quast</p>`,
		"registered merchant":        `<p>Keramik Nordlicht e.K.` + contactHTML,
		"small business statement":   `<p>Keramik Nordlicht` + contactHTML + `<p>Kleinunternehmerin nach § 19 UStG</p>`,
		"trading name":               `<p>Zsofia Quast trading as Nordlicht` + contactHTML,
		"no trade name":              `<p>Zsofia Quast` + contactHTML,
	} {
		pages := htmlByPageKind{extract.PageHome: homeHTML, extract.PageLegalNotice: `<title>Impressum</title>` + noticeHTML}
		suggestions := newExtractorWithPages(t, "nordlicht.example", pages).BuildSuggestions()
		text := strings.Join(formatSuggestions(suggestions), "|")

		for _, personalValue := range []string{"Amselweg", "66969120", "@mail.example"} {
			if strings.Contains(text, personalValue) {
				t.Errorf("%s: suggestions contain %q: %s", name, personalValue, text)
			}
		}

		if !strings.Contains(text, "description=Tassen und Teller") {
			t.Errorf("%s: got %s, expected the first sentence of the description", name, text)
		}
	}
}
