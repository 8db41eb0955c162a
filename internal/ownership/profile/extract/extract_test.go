package extract_test

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

type htmlByPageKind map[extract.PageKind]string

func parsePage(domain, markup string) (*htmldoc.Document, error) {
	return htmldoc.Parse([]byte(markup), "text/html; charset=utf-8", &url.URL{Scheme: "https", Host: domain, Path: "/"})
}

func newExtractorWithPages(t testing.TB, domain string, pages htmlByPageKind) *extract.SiteExtractor {
	t.Helper()

	extractor := extract.NewSiteExtractor(domain, currentYear)
	for _, kind := range slices.Sorted(maps.Keys(pages)) {
		document, err := parsePage(domain, pages[kind])
		if err != nil {
			t.Fatalf("parse page of kind %d: %v", kind, err)
		}

		extractor.AddPage(document, kind)
	}

	return extractor
}

// formatSuggestions returns "field=value" for each suggestion.
func formatSuggestions(suggestions []extract.Suggestion) []string {
	var pairs []string
	for _, suggestion := range suggestions {
		pairs = append(pairs, string(suggestion.Field)+"="+suggestion.Value)
	}

	return pairs
}

const (
	currentYear = 2026

	companyNoticeHTML     = `<h1>Impressum</h1><p>Nordlicht Bau GmbH<br>Hafenstraße 5<br>20457 Hamburg</p>`
	expectedCompanyFields = "name=Nordlicht Bau GmbH|legal_name=Nordlicht Bau GmbH|address=Hafenstraße 5, 20457 Hamburg"
	jsonLDTemplate        = `<script type="application/ld+json">%s</script>`
)

// Most names here are in no name list, so only their context on the page identifies them as personal.
func TestSuggestionsIncludeBusinessDataAndExcludePersonalData(t *testing.T) {
	for name, test := range map[string]struct {
		pages    htmlByPageKind
		expected string
		domain   string
	}{
		"a managing director above the general number": {pages: htmlByPageKind{
			extract.PageLegalNotice: companyNoticeHTML + `<p>Geschäftsführer: Xaver Okonkwo, Zsofia Quast<br>Telefon: 040 66969120<br>E-Mail: info@nordlicht.example</p>`,
			extract.PageHome:        `<meta name="description" content="Wir bauen Häuser aus Holz in ganz Hamburg. Okonkwo berät Sie gern. Er ist Zimmerer.">`,
		}, expected: "name=Nordlicht Bau GmbH|legal_name=Nordlicht Bau GmbH|description=Wir bauen Häuser aus Holz in ganz Hamburg.|" +
			"address=Hafenstraße 5, 20457 Hamburg|email=info@nordlicht.example|phone=+494066969120"},
		"direct numbers and emails of a team": {pages: htmlByPageKind{extract.PageLegalNotice: companyNoticeHTML, extract.PageContact: `<h1>Kontakt</h1>
			<div><h3>Xaver Okonkwo</h3><p>Vertrieb<br>Tel. 040 66969131<br>xaver.okonkwo@nordlicht.example</p></div>
			<div><h3>Zsofia Quast</h3><p>Tel. 040 66969132<br>zq@nordlicht.example</p></div>
			<h2>Lager</h2><p>Telefon: 040 66969133 (Frau Yilmaz)</p><h2>Büro</h2><p>Durchwahl: 040 66969134</p><h2>Notfall</h2><p>Telefon 0171 3920012</p>
			<h2>Einkauf</h2><p>Ihr Ansprechpartner: Ruaridh Nakamura<br>Telefon: 040 66969135<br>vertrieb@nordlicht.example</p>`,
		}, expected: expectedCompanyFields + "|email=vertrieb@nordlicht.example"},
		"the switchboard below a team": {pages: htmlByPageKind{extract.PageLegalNotice: companyNoticeHTML,
			extract.PageContact: `<p>Herr Okonkwo<br>Tel. 040 669691-31</p><p>Zentrale: 040 669691-0</p>`,
		}, expected: expectedCompanyFields + "|phone=+49406696910"},
		"a direct number with dots as separators": {pages: htmlByPageKind{extract.PageLegalNotice: companyNoticeHTML,
			extract.PageContact: `<p>Xaver Okonkwo<br>Tel. 040 · 6696 · 9131</p>`,
		}, expected: expectedCompanyFields},
		"a shop on a subdomain": {domain: "shop.nordlicht.example", pages: htmlByPageKind{
			extract.PageHome: `<title>Online-Shop | Nordlicht</title><footer><a href="https://instagram.com/quasts.shop">i</a><a href="https://instagram.com/nordlicht">i</a></footer>`,
		}, expected: "name=Nordlicht|social_profile=https://instagram.com/nordlicht"},
		"a day that is declared as closed": {pages: htmlByPageKind{
			extract.PageHome: fmt.Sprintf(jsonLDTemplate, `{"@type":"Store","openingHoursSpecification":[{"dayOfWeek":"Saturday","opens":"09:00","closes":"14:00"},
				{"dayOfWeek":"Sunday","opens":"00:00:00","closes":"00:00:00"}]}`),
		}, expected: "opening_hours=Sa 09:00-14:00"},
		"a direct number that is declared as the company's": {pages: htmlByPageKind{extract.PageLegalNotice: companyNoticeHTML,
			extract.PageHome:    fmt.Sprintf(jsonLDTemplate, `{"@type":"Organization","telephone":"+49 40 66969131","email":"okonkwo@nordlicht.example"}`),
			extract.PageContact: `<p>Xaver Okonkwo, Tel. 040 66969131</p>`,
		}, expected: expectedCompanyFields},
		"the address of the person in charge of the content": {pages: htmlByPageKind{
			extract.PageLegalNotice: `<h1>Impressum</h1><p>Nordlicht Bau GmbH</p><h2>Verantwortlich für den Inhalt</h2><p>Xaver Okonkwo<br>Amselweg 3<br>22301 Hamburg</p>`,
		}, expected: "name=Nordlicht Bau GmbH|legal_name=Nordlicht Bau GmbH"},
		"a sole trader": {pages: htmlByPageKind{
			extract.PageHome: `<title>Nordlicht – Keramik von Zsofia Quast</title><footer><a href="https://instagram.com/zsofia.quast">i</a></footer>` +
				fmt.Sprintf(jsonLDTemplate, `{"@type":"LocalBusiness","name":"Zsofia Quast","telephone":"+494066969120","address":{"streetAddress":"Amselweg 3","postalCode":"22301"}}`),
			extract.PageLegalNotice: `<title>Impressum</title><p>Zsofia Quast<br>Amselweg 3<br>22301 Hamburg</p><h2>Kontakt</h2><p>Telefon: 040 66969120<br>hallo@nordlicht.example</p>`,
			extract.PageAbout:       `<p>Ich bin Zsofia und drehe seit vielen Jahren Tassen, Teller und Schalen in meiner kleinen Werkstatt am Kanal.</p>`,
		}, expected: "name=Nordlicht|email=hallo@nordlicht.example"},
		"a sole trader whose domain is her name": {domain: "zsofia-quast.example", pages: htmlByPageKind{
			extract.PageHome:        `<title>Zsofia Quast</title><a href="https://instagram.com/zsofiaquast">i</a>`,
			extract.PageLegalNotice: `<title>Impressum</title><p>Zsofia Quast<br>Amselweg 3<br>22301 Hamburg<br>zsofia.quast@mail.example</p>`,
		}},
		"a registered merchant": {pages: htmlByPageKind{
			extract.PageLegalNotice: `<title>Impressum</title><p>Anna Quast e.K.<br>Amselweg 3<br>22301 Hamburg<br>Telefon: 040 66969120</p>`,
		}},
		"a trade name with an owner": {pages: htmlByPageKind{
			extract.PageLegalNotice: `<title>Impressum</title><p>Bäckerei Nordlicht<br>Inhaberin: Zsofia Quast<br>Marktplatz 3<br>22301 Hamburg<br>Mobil: 0171 3920012</p>`,
		}, expected: "name=Bäckerei Nordlicht|legal_name=Bäckerei Nordlicht"},
		"a corporation that bears its founder's name": {pages: htmlByPageKind{
			extract.PageLegalNotice: `<title>Impressum</title><p>Anna Quast GmbH<br>Hafenstraße 5<br>20457 Hamburg<br>Geschäftsführerin: Anna Quast</p>`,
		}, expected: "name=Anna Quast GmbH|legal_name=Anna Quast GmbH|address=Hafenstraße 5, 20457 Hamburg"},
		"social profiles": {pages: htmlByPageKind{extract.PageHome: `<footer><a href="https://www.linkedin.com/in/xaver-okonkwo">a</a><a href="https://www.linkedin.com/in/nordlicht">b</a>
			<a href="https://www.linkedin.com/company/nl-bau/about?trk=1">c</a><a href="https://www.xing.com/profile/Zsofia_Quast">d</a><a href="https://x.com/zq88">e</a>
			<a href="https://instagram.com/nordlicht_bau/">f</a><a href="https://instagram.com/okonkwo.nordlicht">g</a><a href="https://facebook.com/sharer.php?u=nordlicht">h</a></footer>`,
		}, expected: "social_profile=https://www.linkedin.com/company/nl-bau|social_profile=https://instagram.com/nordlicht_bau"},
		"an English about page": {pages: htmlByPageKind{extract.PageAbout: `<h1>About us</h1>
			<p>Ruaridh Nakamura opened our doors with one van, one ladder and a firm belief that gardens should be fun.</p>
			<p>Every garden that we plant is drawn by Yilmaz first, and then built with stone from the nearest quarry.</p>
			<p>The Yilmaz family has looked after the lawns and hedges of this valley for three long generations now.</p>
			<p>We design and look after gardens across North Yorkshire, large and small. Founded in 1998 by Xaver Okonkwo, we now employ twenty.</p>`,
		}, expected: "description=We design and look after gardens across North Yorkshire, large and small.|founding_year=1998"},
		"services beside people": {pages: htmlByPageKind{extract.PageServices: `<nav><h2>Menu</h2></nav><h1>Our services</h1><h2>Garden Design</h2><h2>Tree Surgery</h2>
			<p>We fell any tree.</p><h2>Ruaridh Nakamura</h2><h2>Pruning with Zsofia Quast</h2><h2>Why choose us?</h2><h3>Fair prices</h3><h2>Our team</h2><h3>Okonkwo</h3><h3>Yilmaz</h3>`,
		}, expected: "service=Garden Design|service=Tree Surgery"},
		"lists on the home page": {pages: htmlByPageKind{extract.PageHome: `<h2>Unsere Leistungen</h2><ul><li>Dachausbau<li>Carports</ul><h2>Produkte</h2><h3>Gartenhaus Sylt</h3><h3>Hochbeet</h3>
			<h2>Kontakt</h2><ul><li>Anfahrt<li>Parken</ul><p>Öffnungszeiten</p><table><tr><td>Mo.–Fr.<td>8–12 und 13–17 Uhr</table><p>Das Werk wurde 2031 gegründet.</p>`,
		}, expected: "opening_hours=Mo-Fr 08:00-12:00; Mo-Fr 13:00-17:00|service=Dachausbau|service=Carports|product=Hochbeet"},
		"structured data": {pages: htmlByPageKind{extract.PageHome: fmt.Sprintf(jsonLDTemplate, `[{"@type":"Bakery","name":"Nordlicht | Bread","foundingDate":"1987-04-01","logo":{"url":"/l.png"},
			"founder":{"@type":"Person","name":"Xaver Okonkwo","email":"x@nordlicht.example"},"description":"Bread as Okonkwo has baked it for many years now.",
			"address":{"streetAddress":"1 Mill Lane","addressLocality":"York","postalCode":"YO1 7HH","addressCountry":"GB"},"telephone":"+44 1904 620000",
			"openingHoursSpecification":[{"dayOfWeek":["https://schema.org/Saturday","Sunday"],"opens":"08:00:00","closes":"12:30:00"}]},
			{"@type":"Product","name":"Rye Loaf","brand":{"@type":"Organization","name":"Other Mill"}}]`),
		}, expected: "name=Nordlicht|logo=https://nordlicht.example/l.png|founding_year=1987|address=1 Mill Lane, York YO1 7HH|phone=+441904620000|" +
			"opening_hours=Sa,Su 08:00-12:30|product=Rye Loaf"},
	} {
		if test.domain == "" {
			test.domain = "nordlicht.example"
		}

		suggestions := newExtractorWithPages(t, test.domain, test.pages).BuildSuggestions()

		got := strings.Join(formatSuggestions(suggestions), "|")
		if got != test.expected {
			t.Errorf("%s:\ngot      %s\nexpected %s", name, got, test.expected)
		}

		for _, suggestion := range suggestions {
			for _, personName := range []string{"okonkwo", "xaver", "zsofia", "nakamura", "yilmaz"} {
				if suggestion.Quotation == "" || strings.Contains(strings.ToLower(suggestion.Quotation), personName) {
					t.Errorf("%s: quotation of %s is empty or contains %q: %q", name, suggestion.Field, personName, suggestion.Quotation)
				}
			}
		}
	}
}

func TestPagesAreSelectedByLinkTextAndSitemap(t *testing.T) {
	const homeHTML = `<a href="/p/7">Über uns</a><a href="/team">Kontakt</a><a href="/about-anna">About</a><a href="/x#top">What we do</a>
		<a href="https://b.example/contact">Contact</a><a href="/katalog.pdf">Katalog</a>
		<a href="/blog/history">History</a><a href="/products/contact-grill">Contact grill</a>`

	extractor := newExtractorWithPages(t, "a.example", htmlByPageKind{extract.PageHome: homeHTML})
	for _, path := range []string{"/en/imprint/", "/unternehmen/mitarbeiter", "/produkte.html", "/news/about", "/about-a-very-good-year-for-tea"} {
		extractor.AddSitemapURL("https://www.a.example" + path)
	}

	var got []string
	for {
		page, ok := extractor.SelectNextPage(false)
		if !ok {
			break
		}

		got = append(got, page.URL.Path)
	}

	expected := []string{"/en/imprint/", "/p/7", "/x", "/produkte.html"}
	if !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func TestRedactURLKeepsOnlyAllowedWords(t *testing.T) {
	const origin = "https://a.example"

	for path, expectedPath := range map[string]string{
		"/de/ueber-uns.html":  "/de/ueber-uns.html",
		"/about-zsofia/2":     "/*/2",
		"/kontakt?an=quast":   "/kontakt",
		"/robots.txt":         "/robots.txt",
		"/img/quast_logo.png": "/img/*.png",
	} {
		pageURL, err := url.Parse(origin + path)
		if err != nil {
			t.Fatal(err)
		}

		if got := extract.RedactURL(pageURL); got != origin+expectedPath {
			t.Errorf("%s: got %s, expected %s", path, got, origin+expectedPath)
		}
	}
}

func TestParseHours(t *testing.T) {
	for _, test := range []struct{ text, expected string }{
		{"Montag bis Freitag: 9:00–18:00 Uhr\nSamstag: 10.30 - 14 Uhr", "Mo-Fr 09:00-18:00; Sa 10:30-14:00"},
		{"Mon–Fri 9am to 5:30pm, Sat & Sun 1-4 p.m.", "Mo-Fr 09:00-17:30; Sa,Su 13:00-16:00"},
		{"Di, Do von 8 bis 12 Uhr", "Tu,Th 08:00-12:00"},
		{"Sonnabend 9-5", "Sa 09:00-17:00"},
		{"täglich 18:00-02:00", "Mo-Su 18:00-02:00"},
		{"Mo-Sa 11-1 Uhr", "Mo-Sa 11:00-01:00"},
		{"Fri 6pm-11", "Fr 18:00-23:00"},
		{"Fri 6pm-2", "Fr 18:00-02:00"},
		{"Sun 1-5", "Su 13:00-17:00"},
		{"Mon 9-12, 2-8", "Mo 09:00-12:00; Mo 14:00-20:00"},
		{"Mo 8-12, 14-18", "Mo 08:00-12:00; Mo 14:00-18:00"},
		{"Sat 5-11", "Sa 05:00-11:00"},
		{"Fr 11:00-01:00", "Fr 11:00-01:00"},
		{"Sunday 12pm-12am", "Su 12:00-00:00"},
		{"Mo 30-45", ""},
		{"Mo-Fr 09:00-18:00; Sa 10:00-14:00", "Mo-Fr 09:00-18:00; Sa 10:00-14:00"},
	} {
		if got, _ := extract.ParseHours(test.text); got != test.expected {
			t.Errorf("%q: got %q, expected %q", test.text, got, test.expected)
		}
	}
}

func TestPublicNoticesYieldLegalNameEmailAndAddress(t *testing.T) {
	type noticeLabel struct{ File, Company, Email string }

	for _, label := range shareddata.ReadJSONLines[noticeLabel](t, "legal-notices/labels.jsonl") {
		_, domain, _ := strings.Cut(label.Email, "@")
		markup := string(shareddata.ReadFile(t, "legal-notices/"+label.File))
		suggestions := newExtractorWithPages(t, domain, htmlByPageKind{extract.PageLegalNotice: markup}).BuildSuggestions()
		got := extract.NormalizeValue(strings.Join(formatSuggestions(suggestions), " "))

		for _, expected := range []string{"legal_name=" + label.Company, "email=" + label.Email, "address="} {
			if !strings.Contains(got, extract.NormalizeValue(expected)) {
				t.Errorf("%s: missing suggestion %s", label.File, expected)
			}
		}
	}
}

func FuzzBuildSuggestions(f *testing.F) {
	const pageKindCount = uint8(extract.PageProducts) + 1

	f.Add(companyNoticeHTML+`<p>Inhaber: A B<br>Tel 040 123456 (Frau C)<br>Öffnungszeiten Mo-Fr 9-5</p><a href="//x.com/a">Über uns</a>`, uint8(1))
	f.Fuzz(func(t *testing.T, markup string, kind uint8) {
		document, err := parsePage("a.example", markup)
		if err != nil {
			return // the parser rejects input that exceeds its limits
		}

		extractor := extract.NewSiteExtractor("a.example", currentYear)
		extractor.AddPage(document, extract.PageKind(kind%pageKindCount))
		extractor.SelectNextPage(false)

		for _, suggestion := range extractor.BuildSuggestions() {
			if suggestion.Value == "" || strings.ContainsAny(suggestion.Value+suggestion.Quotation, "\x00\n") {
				t.Errorf("got %+v, expected a non-empty value and no control characters", suggestion)
			}
		}
	})
}

func BenchmarkLargeStaffDirectoryPage(b *testing.B) {
	var markup strings.Builder
	markup.WriteString(strings.Repeat(`<div class="a b c">`, 400))

	const staffEntryTemplate = `<h3>Anna Q%c%c%c</h3><p>Open Mo 9-5, Tel. 040 66%06d <a href="https://x.com/a%[4]d">a.q@a.example</a></p>`
	for i := range 20_000 {
		fmt.Fprintf(&markup, staffEntryTemplate, 'a'+i%26, 'a'+i/26%26, 'a'+i/676%26, i)
	}

	for b.Loop() {
		newExtractorWithPages(b, "a.example", htmlByPageKind{extract.PageServices: markup.String()}).BuildSuggestions()
	}
}
