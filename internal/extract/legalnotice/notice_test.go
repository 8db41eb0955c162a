package legalnotice

import (
	"encoding/json"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func parseHTML(source string) (*htmldoc.Document, error) {
	pageURL := &url.URL{Scheme: "https", Host: "shop.example"}
	return htmldoc.Parse([]byte(source), "text/html", pageURL)
}

func extractFromHTML(t testing.TB, source string) Notice {
	t.Helper()

	document, err := parseHTML(source)
	if err != nil {
		t.Fatalf("parse HTML %.90q: %v", source, err)
	}

	return Extract(document)
}

type noticeFixture struct{ name, expected, source string }

func loadNoticeFixtures(t testing.TB) []noticeFixture {
	t.Helper()

	return slices.Concat(readNoticeFixtures(t, "testdata/notices.txt"), readNoticeFixtures(t, "testdata/notices_by_country.txt"))
}

func readNoticeFixtures(t testing.TB, path string) []noticeFixture {
	t.Helper()

	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}

	var notices []noticeFixture
	for _, entry := range strings.Split(string(content), "\n== ")[1:] {
		parts := strings.SplitN(entry, "\n", 3)
		name, language, _ := strings.Cut(parts[0], " @")
		source := `<html lang="` + language + `">` + strings.ReplaceAll(parts[2], "\n", "<br>")
		notices = append(notices, noticeFixture{name: name, expected: strings.TrimSpace(parts[1]), source: source})
	}

	return notices
}

func TestExtractFromFakeNotices(t *testing.T) {
	for _, fixture := range loadNoticeFixtures(t) {
		notice := extractFromHTML(t, fixture.source)
		fields := []string{
			notice.Company, notice.PostalCode, notice.Country, notice.VATID,
			notice.RegisterNumber, notice.RegisterCourt, notice.Email, notice.Phone,
		}

		got := strings.TrimSpace(strings.Join(fields, " | "))
		if got != fixture.expected {
			t.Errorf("%s:\n     got %s\nexpected %s", fixture.name, got, fixture.expected)
		}

		encoded, err := json.Marshal(notice)
		if err != nil {
			t.Fatalf("%s: encode notice: %v", fixture.name, err)
		}

		if strings.Contains(string(encoded), "Mustermann") {
			t.Errorf("%s: JSON contains a personal name: %s", fixture.name, encoded)
		}
	}
}

func TestRecordHasEvidenceAndNulls(t *testing.T) {
	notice := extractFromHTML(t, "<p>Muster GmbH<br>Ring 1 c/o Max Mustermann<br>50667 Köln<br>USt-IdNr.: DE 123456789 (Max Mustermann)")
	const expected = `{"company":"Muster GmbH","address":"Ring 1, 50667 Köln","postal_code":"50667","country":"DE","vat_id":"DE123456789","vat_valid":false,` +
		`"register_number":null,"register_valid":null,"register_court":null,"email":null,"phone":null,"tmg_citation":null,"odr_link":null,` +
		`"evidence":{"address":"Ring 1, 50667 Köln",` +
		`"company":"Muster GmbH","postal_code":"Ring 1, 50667 Köln","vat_id":"USt-IdNr DE 123456789"}}`

	got, err := json.Marshal(notice)
	if err != nil || string(got) != expected {
		t.Errorf("got %s (error %v), expected %s", got, err, expected)
	}

	var decoded Notice
	if err := json.Unmarshal(got, &decoded); err != nil || !reflect.DeepEqual(decoded, notice) {
		t.Errorf("JSON round trip: got %+v (error %v), expected %+v", decoded, err, notice)
	}
}

func TestExtractFromLabeledPublicNotices(t *testing.T) {
	rows := shareddata.ReadJSONLines[map[string]string](t, "legal-notices/labels.jsonl")
	correctCountByField := map[string]int{}
	for _, expected := range rows {
		source := shareddata.ReadFile(t, "legal-notices/"+expected["file"])
		notice := extractFromHTML(t, string(source))

		for field, got := range map[string]string{
			"company":         notice.Company,
			"vat_id":          notice.VATID,
			"register_number": notice.RegisterNumber,
			"register_court":  notice.RegisterCourt,
			"email":           notice.Email,
			"phone":           notice.Phone,
			"postal_code":     notice.PostalCode,
			"country":         notice.Country,
		} {
			if normalizeForComparison(got) == normalizeForComparison(expected[field]) {
				correctCountByField[field]++
			} else {
				t.Errorf("%s: %s: got %q, expected %q", expected["file"], field, got, expected[field])
			}
		}
	}

	t.Logf("correct values per field in %d notices: %v", len(rows), correctCountByField)
}

func TestExtractFromFailingPages(t *testing.T) {
	type failingPage struct {
		File, Kind string
		Expected   map[string]any // a string, or a list of alternatives
	}

	for _, page := range shareddata.ReadJSONLines[failingPage](t, "failing-pages/cases.jsonl") {
		if page.Kind != "legal" {
			continue
		}

		notice := extractFromHTML(t, string(shareddata.ReadFile(t, "failing-pages/"+page.File)))
		valueByField := map[string]any{"company": notice.Company, "register_number": notice.RegisterNumber, "postal_code": notice.PostalCode}

		for field, expected := range page.Expected {
			alternatives, _ := expected.([]any)
			if !slices.Contains(alternatives, valueByField[field]) && valueByField[field] != expected {
				t.Errorf("%s: %s: got %q, expected %q", page.File, field, valueByField[field], expected)
			}
		}
	}
}

var punctuationRemover = strings.NewReplacer(" ", "", ".", "", "-", "")

func normalizeForComparison(text string) string {
	return strings.ToLower(punctuationRemover.Replace(text))
}

func FuzzExtract(f *testing.F) {
	for _, notice := range loadNoticeFixtures(f) {
		f.Add(notice.source)
	}

	f.Fuzz(func(t *testing.T, source string) {
		document, err := parseHTML(source)
		if err != nil {
			return // the input exceeds the parser's limits
		}

		notice := Extract(document)
		if (notice.VATID == "") != (notice.Evidence["vat_id"] == "") {
			t.Errorf("got %+v, expected both or neither of a VAT ID and its evidence", notice)
		}
	})
}

func TestAddressContainsOnlyStreetPostalCodeAndTown(t *testing.T) {
	for source, expected := range map[string]string{
		"Thorben Mustermann Berliner Straße 5 a, 10715 Berlin Tel. 030 123456": "Berliner Straße 5 a, 10715 Berlin",
		"Muster GmbH<br>An der alten Mühle 112<br>D-61348 Bad Homburg":         "An der alten Mühle 112, 61348 Bad Homburg",
		"dont le siège est situé 12 rue de la Paix, 75002 Paris.":              "12 rue de la Paix, 75002 Paris",
		"z siedzibą w Łodzi (90-001), ul. Prosta 5/7, wpisana":                 "ul. Prosta 5/7, 90-001",
	} {
		if got := extractFromHTML(t, source).Address; got != expected {
			t.Errorf("%s: got %q, expected %q", source, got, expected)
		}
	}
}
