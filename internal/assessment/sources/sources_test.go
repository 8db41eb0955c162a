package sources

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var fixedTime = time.Date(2026, 5, 4, 12, 0, 0, 0, time.UTC)

func newReader(suffixes ...string) Reader {
	return Reader{Client: &http.Client{}, Now: func() time.Time { return fixedTime }, Suffixes: suffixes}
}

func writeTempFile(t *testing.T, content string) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), "source")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}

	return path
}

func compressGzip(content string) string {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = io.WriteString(writer, content)
	_ = writer.Close()

	return compressed.String()
}

func buildZipArchive(namesAndContents ...string) string {
	var compressed bytes.Buffer
	archive := zip.NewWriter(&compressed)
	for pair := range slices.Chunk(namesAndContents, 2) {
		file, _ := archive.Create(pair[0])
		_, _ = io.WriteString(file, pair[1])
	}

	_ = archive.Close()
	return compressed.String()
}

type observationCollector []Observation

func (c *observationCollector) add(observation Observation) error {
	*c = append(*c, observation)
	return nil
}

func (c *observationCollector) joinSites() string {
	var sites []string
	for _, observation := range *c {
		sites = append(sites, observation.Site)
	}

	return strings.Join(sites, " ")
}

func assertErrorContains(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, expected one containing %q", err, part)
	}
}

func TestReadListDeduplicatesSitesInEveryCompressionFormat(t *testing.T) {
	const first = "WWW.Tea.example\r\n*.shop.tea.example\nbücher.example\n"
	const second = "co.uk\n192.0.2.1\nnot a name\nhttps://a.b.test/x\n"
	const expectedSites = "tea.example xn--bcher-kva.example b.test"

	expectedStats := Stats{FoundCount: 3, DuplicateCount: 1, InvalidEntryCount: 3}
	for _, content := range []string{
		first + second, compressGzip(first + second),
		buildZipArchive("README.txt", "see vendor.example", "1.txt", first, "__MACOSX/._1.txt", "\x00", "2.txt", second),
	} {
		var observations observationCollector
		stats, err := newReader().ReadList(t.Context(), writeTempFile(t, content), false, observations.add)
		if err != nil || observations.joinSites() != expectedSites || stats != expectedStats {
			t.Errorf("got %q, %+v, %v; expected %q, %+v", observations.joinSites(), stats, err, expectedSites, expectedStats)
		}
	}
}

func TestReadListFromURLParsesDatesFiltersSuffixesAndRedactsKey(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("key") != "secret" {
			w.WriteHeader(http.StatusForbidden)
		}

		const table = "no;domain_name;create_date\n1;a.example;2026-05-01 10:00\n2;b.test;\n3;c.example;01/02/2026\n"
		_, _ = io.WriteString(w, buildZipArchive("day.csv", table))
	}))
	defer server.Close()

	var observations observationCollector
	stats, err := newReader(".Example").ReadList(t.Context(), server.URL+"/day?key=secret", false, observations.add)
	source := server.URL + "/day"

	expected := observationCollector{
		{Site: "a.example", Source: source, Timestamp: time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC), IsRegistration: true},
		{Site: "c.example", Source: source, Timestamp: fixedTime},
	}
	if err != nil || !slices.Equal(observations, expected) || stats.InvalidDateCount != 1 {
		t.Errorf("got %v, %+v, %v; expected %v and 1 invalid date", observations, stats, err, expected)
	}

	_, err = newReader().ReadList(t.Context(), server.URL+"/day?key=wrong", false, observations.add)
	assertErrorContains(t, err, source+": unexpected status 403")
}

func TestInvalidSourcesReturnDescriptiveErrors(t *testing.T) {
	var observations observationCollector
	compressed := compressGzip(strings.Repeat("a.example\n", 300_000))
	err := newReader().forEachStream(t.Context(), writeTempFile(t, compressed), 1<<20, func(content io.Reader) error {
		_, err := io.Copy(io.Discard, content)
		return err
	})

	assertErrorContains(t, err, "limit of 1 MiB")

	_, err = newReader().ReadList(t.Context(), writeTempFile(t, compressed[:60]), true, observations.add)
	assertErrorContains(t, err, "unexpected EOF")

	_, err = newReader().ReadList(t.Context(), writeTempFile(t, buildZipArchive("[Content_Types].xml", "")), true, observations.add)
	assertErrorContains(t, err, "save it as CSV")

	_, err = newReader().ReadList(t.Context(), filepath.Join(t.TempDir(), "absent"), true, observations.add)
	assertErrorContains(t, err, "absent")

	_, err = newReader("d e").ReadList(t.Context(), writeTempFile(t, ""), true, observations.add)
	assertErrorContains(t, err, "invalid domain suffix")
}
