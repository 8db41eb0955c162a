package sources

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/cryptobyte"
)

// buildTileLeaf builds the entry at index, for site<index>.example. Odd entries are precertificates.
func buildTileLeaf(t testing.TB, index int) string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	site := fmt.Sprintf("site%d.example", index)
	isPrecertificate := index%2 == 1
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{"*." + site, "www." + site}}

	if isPrecertificate {
		poison := asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 11129, 2, 4, 3}
		template.ExtraExtensions = []pkix.Extension{{Id: poison, Critical: true, Value: asn1.NullBytes}}
	}

	certificate, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}

	content := func(data []byte) cryptobyte.BuilderContinuation {
		return func(b *cryptobyte.Builder) { b.AddBytes(data) }
	}

	var b cryptobyte.Builder
	b.AddUint64(uint64(fixedTime.UnixMilli()) + uint64(index))
	b.AddUint16(uint16(index % 2))

	if isPrecertificate {
		b.AddBytes(make([]byte, 32))
		b.AddUint24LengthPrefixed(content([]byte("TBSCertificate")))
	} else {
		b.AddUint24LengthPrefixed(content(certificate))
	}

	b.AddUint16LengthPrefixed(content([]byte{0, 0, 5, 0, 0, 0, byte(index >> 8), byte(index)}))
	if isPrecertificate {
		b.AddUint24LengthPrefixed(content(certificate))
	}

	b.AddUint16LengthPrefixed(content(make([]byte, 64)))
	return string(b.BytesOrPanic())
}

func startCTLogServer(t *testing.T, size int, tiles map[string][]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leaves, isTile := tiles[strings.TrimPrefix(r.URL.Path, "/log/tile/data/")]
		switch {
		case r.URL.Path == "/log/checkpoint":
			fmt.Fprintf(w, "ct.example/log\n%d\nAAAA\n\n— ct.example/log AAAA\n", size)
		case isTile:
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = io.WriteString(w, compressGzip(strings.Join(leaves, "")))
		default:
			w.WriteHeader(http.StatusForbidden) // like an object store without the list permission
		}
	}))
	t.Cleanup(server.Close)

	return server.URL + "/log/"
}

func TestCTLogResumesWithoutGapsOrDuplicates(t *testing.T) {
	var leaves []string
	for index := range 520 {
		leaves = append(leaves, buildTileLeaf(t, index))
	}

	var observations observationCollector
	var position int64
	readLog := func(prefix string, maxEntries int64) error {
		_, err := newReader().ReadCTLog(t.Context(), prefix, position, maxEntries, func(batch []Observation, next int64) error {
			observations = append(observations, batch...)
			position = next

			return nil
		})

		return err
	}

	shortLog := startCTLogServer(t, 260, map[string][]string{"000": leaves[:256], "001.p/4": leaves[256:260]})
	logWithoutPartialTile := startCTLogServer(t, 300, map[string][]string{"001": leaves[256:512]})
	truncatedLog := startCTLogServer(t, 520, map[string][]string{"001": leaves[256:512], "002.p/8": leaves[512:519]})

	for _, step := range []struct {
		prefix           string
		maxEntries       int64
		expectedPosition int64
	}{{shortLog, 100, 100}, {shortLog, 1000, 260}, {logWithoutPartialTile, 1000, 300}, {shortLog, 1000, 300}} {
		if err := readLog(step.prefix, step.maxEntries); err != nil || position != step.expectedPosition {
			t.Fatalf("got position %d and error %v, expected position %d", position, err, step.expectedPosition)
		}
	}

	assertErrorContains(t, readLog(truncatedLog, 1000), "entry 8 of 8")
	if position != 512 || len(observations) != 512 {
		t.Fatalf("got position %d and %d sites, expected 512 of each", position, len(observations))
	}

	for index, got := range observations {
		expectedSite := fmt.Sprintf("site%d.example", index)
		expectedTime := fixedTime.Add(time.Duration(index) * time.Millisecond)

		if got.Site != expectedSite || got.IsRegistration || got.Timestamp != expectedTime {
			t.Fatalf("entry %d: got %+v, expected %s at %s without registration", index, got, expectedSite, expectedTime)
		}
	}
}

func TestFormatTilePath(t *testing.T) {
	for tile, expected := range map[int64]string{0: "000", 999: "999", 1000: "x001/000", 5006007: "x005/x006/007"} {
		if got := formatTilePath(tile); got != expected {
			t.Errorf("formatTilePath(%d) = %s, expected %s", tile, got, expected)
		}
	}
}

func FuzzParseTile(f *testing.F) {
	f.Add([]byte(buildTileLeaf(f, 0) + buildTileLeaf(f, 1)))
	f.Fuzz(func(t *testing.T, tile []byte) {
		if entries, err := parseTile(tile, 2); err == nil && len(entries[0].certificate)+len(entries[1].certificate) > len(tile) {
			t.Error("the certificates are longer than the tile")
		}
	})
}
