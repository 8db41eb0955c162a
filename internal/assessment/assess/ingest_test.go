package assess_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/cryptobyte"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/assessment/sources"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func (f *fixture) pollSource(source config.DomainSource) string {
	f.Helper()
	result, err := f.PollSource(f.Context(), source)
	f.requireNoError(err)

	return fmt.Sprint(result.NewCount, " of ", result.FoundCount)
}

func (f *fixture) writeDailyFile(pattern string, date time.Time, text string) {
	path := strings.Replace(pattern, config.DatePlaceholder, date.UTC().Format(time.DateOnly), 1)
	f.requireNoError(os.WriteFile(path, []byte(text), 0o600))
}

func TestDailyListsAreIngestedOnceAndBackfilled(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		source := config.DomainSource{ListLocation: filepath.Join(f.TempDir(), "{date}.txt"), NewlyRegistered: true}
		startedAt := time.Now()
		f.settings.Assessment.DomainSuffixes = []string{"example"}
		f.writeDailyFile(source.ListLocation, startedAt.Add(-day), "www.a.example\nshop.a.example\nb.test\n")
		f.assertEqual("first poll", f.pollSource(source), "1 of 1")
		f.assertEqual("second poll", f.pollSource(source), "0 of 0")
		time.Sleep(4 * day)

		if _, err := f.PollSource(f.Context(), source); err == nil {
			t.Error("got no error, expected one for a source without recent files")
		}

		f.writeDailyFile(source.ListLocation, startedAt.Add(day), "a.example\nc.example\n")
		f.writeDailyFile(source.ListLocation, startedAt.Add(3*day), "d.example\n")
		f.assertEqual("poll after a gap", f.pollSource(source), "2 of 3")
		f.assertEqual("first observation", *f.getReport("a.example").FirstSeenAt, startedAt.UTC())
		f.assertEqual("registration", *f.getReport("c.example").RegisteredAt, startedAt.Add(day).UTC())
	})
}

func TestZoneDiffSpansMissingDay(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		source := config.DomainSource{ZoneLocation: filepath.Join(f.TempDir(), "{date}.zone")}
		zone := ""
		appendToZone := func(name string, date time.Time) {
			zone += name + ". 3600 IN NS ns.host.test.\n"
			f.writeDailyFile(source.ZoneLocation, date, zone)
		}

		appendToZone("a.example", time.Now().Add(-day))
		appendToZone("b.example", time.Now())
		f.assertEqual("first poll", f.pollSource(source), "1 of 1")
		time.Sleep(2 * day)
		appendToZone("c.example", time.Now())
		f.assertEqual("poll after a gap", f.pollSource(source), "1 of 1")
		f.assertEqual("notes", joinSignalIDs(f.getReport("c.example"), assess.DirectionNote), "domain_young")
	})
}

func TestCTLogResumesAndSetsNoRegistrationDate(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t).Open(t))
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

	var tile cryptobyte.Builder
	for i := range 5 {
		template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{fmt.Sprintf("www.c%d.example", i)}}
		certificate, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
		f.requireNoError(err)
		tile.AddUint64(uint64(time.Now().UnixMilli()))
		tile.AddUint16(0)
		tile.AddUint24LengthPrefixed(func(leaf *cryptobyte.Builder) { leaf.AddBytes(certificate) })
		tile.AddUint32(0) // no extensions and no certificate chain
	}

	var size atomic.Int32
	logServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/checkpoint" {
			fmt.Fprintf(w, "log.example\n%d\nroot\n\n", size.Load())
		} else {
			_, _ = w.Write(tile.BytesOrPanic())
		}
	}))
	defer logServer.Close()

	for _, step := range []struct {
		size     int32
		expected string
	}{{2, "0 of 0"}, {4, "2 of 2"}, {5, "1 of 1"}, {5, "0 of 0"}} {
		size.Store(step.size)
		f.assertEqual("ingested", f.pollSource(config.DomainSource{CTLogURL: logServer.URL}), step.expected)
	}

	f.assertEqual("registration", f.getReport("c3.example").RegisteredAt, nil)
}

func (f *fixture) ingestDomains(names ...string) {
	observations := make([]sources.Observation, len(names))
	for i, name := range names {
		observations[i] = sources.Observation{Site: name, Source: "list", Timestamp: time.Now()}
	}

	_, err := f.IngestObservations(f.Context(), observations)
	f.requireNoError(err)
}

func TestDueDomainsPrioritizeInitialAssessmentsAndLimitWaitQueues(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		hoursAgo := func(hours time.Duration) time.Time { return time.Now().Add(-hours * time.Hour) }
		for _, domain := range []assessmentstore.Domain{
			{Name: "revisit", DueAt: hoursAgo(9), IsRevisit: true},
			{Name: "first", DueAt: hoursAgo(1)},
			{Name: "later", DueAt: hoursAgo(-1)},
			{Name: "done"},
			{Name: "x1", DueAt: hoursAgo(3), RateLimitGroup: "x"},
			{Name: "x2", DueAt: hoursAgo(8), RateLimitGroup: "x", IsRevisit: true},
			{Name: "y1", DueAt: hoursAgo(2), RateLimitGroup: "y"},
		} {
			f.ingestDomains(domain.Name)
			f.requireNoError(f.store.Assessment.ScheduleDomain(f.Context(), domain, db.Lease{}))
		}

		due, err := f.store.Assessment.ListDueDomains(f.Context(), 10, 1)
		f.requireNoError(err)
		f.assertEqual("due", due, "[x1 y1 first revisit]")
		backlog, err := f.GetBacklog(f.Context())
		f.requireNoError(err)
		f.assertEqual("backlog", backlog, "{3 2 [{x 1 1} {y 1 0}]}")
	})
}

func TestListOfSeveralBatchesIsStoredWhole(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		source := config.DomainSource{ListLocation: filepath.Join(f.TempDir(), "list.txt")}

		writeList := func(domainCount int) {
			var list strings.Builder
			for index := range domainCount {
				fmt.Fprintf(&list, "d%d.example\n", domainCount-index)
			}

			f.writeDailyFile(source.ListLocation, time.Now(), list.String())
		}

		writeList(631)
		f.assertEqual("first poll", f.pollSource(source), "631 of 631")

		writeList(1200)
		source.NewlyRegistered = true
		f.assertEqual("second poll", f.pollSource(source), "569 of 1200")
		f.assertEqual("registration of a known domain", *f.getReport("d1.example").RegisteredAt, time.Now().UTC())
	})
}
