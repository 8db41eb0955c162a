//go:build unix

package assess_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/assessment/assess/assesstest"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// domainClass is a kind of domain and its share of the newly registered ones.
type domainClass struct {
	name    string
	percent int
	// firstYearSessionCount is per domain. Each session of a parked domain also costs a DNS lookup to enter its wait queue.
	firstYearSessionCount float64
}

var domainMix = []domainClass{{"dead", 30, 8}, {"parked", 45, 4}, {"other", 20, 4}, {"shop", 5, 61 + 305/7}}

// BenchmarkAssessDomains requires -benchtime 1x. It runs the real scheduler under the crawl policy, over TLS on loopback
// sockets, with the shared home pages and legal notices. Its CPU time includes the fake sites, their certificates and DNS.
func BenchmarkAssessDomains(b *testing.B) {
	const newDomainsPerDay = 250_000
	const twoCoreSecondsPerDay = 2 * 24 * 3600

	cpuSecondsByClass := map[string]float64{}
	for _, class := range domainMix {
		b.Run(class.name, func(b *testing.B) {
			cpuSecondsByClass[class.name] = measureCPUSecondsPerDomain(b, 600, domainClass{name: class.name, percent: 100})
		})
	}

	b.Run("mix", func(b *testing.B) {
		measureCPUSecondsPerDomain(b, 3000, domainMix...)
		cpuSecondsByClass["parked"] += cpuSecondsByClass["dead"]
		seconds := 0.0
		dailySessionCount := 0.0

		for _, class := range domainMix {
			sessionCount := newDomainsPerDay * float64(class.percent) / 100 * class.firstYearSessionCount
			seconds += sessionCount * cpuSecondsByClass[class.name]
			dailySessionCount += sessionCount
		}

		b.ReportMetric(100*seconds/twoCoreSecondsPerDay, "%-of-two-cores-after-a-year")
		b.ReportMetric(dailySessionCount/(24*3600), "visits/s-after-a-year")
	})
}

// measureCPUSecondsPerDomain returns the CPU seconds per domain, from ingestion to stored assessment.
func measureCPUSecondsPerDomain(b *testing.B, count int, classes ...domainClass) float64 {
	web, err := fakeweb.Start()
	if err != nil {
		b.Fatal(err)
	}
	defer web.Close()

	f := &fixture{TB: b, web: web, store: storetest.NewSQLite(b).Open(b)}

	// The simulation test measures the group rate limit, so it is disabled here.
	client := fetchtest.NewClient(b, f.store, web, func(options *fetch.Options) { options.Policy.GroupRequestsPerSecond = 1e9 })
	f.Assessor = assesstest.NewAssessor(f.store, client, new(config.Default()))
	names := f.addBenchmarkDomains(count, classes)

	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	startedAt := time.Now()
	cpuSeconds := getCPUSeconds()
	f.ingestDomains(names...)
	options := scheduler.Options{JobTypes: []scheduler.JobType{assess.NewJobType(f.Assessor)}}
	logger := slog.New(slog.NewTextHandler(f, nil))
	running.Go(func() { scheduler.New(f.store.Scheduler, f.store.DB, logger, options).Run(ctx) })

	for due := names; len(due) > 0; time.Sleep(100 * time.Millisecond) {
		due, err = f.ListDueDomains(ctx, 1)
		f.requireNoError(err)
	}

	cpuSeconds = getCPUSeconds() - cpuSeconds
	b.ReportMetric(float64(len(names))/cpuSeconds, "domains/cpu-s")
	b.ReportMetric(float64(len(names))/time.Since(startedAt).Seconds(), "domains/s")
	b.ReportMetric(float64(len(web.Requests()))/float64(len(names)), "requests/domain")
	stop()
	running.Wait()

	return cpuSeconds / float64(len(names))
}

func (f *fixture) addBenchmarkDomains(count int, classes []domainClass) (names []string) {
	sites := loadSampleSites(f)
	for _, class := range classes {
		for i := range count * class.percent / 100 {
			// A hashed prefix interleaves the classes in name order.
			names = append(names, fmt.Sprintf("%x-%s.example", uint32(i)*2654435761, class.name))
			if handlers := sites[class.name]; len(handlers) > 0 {
				f.web.AddSite(names[len(names)-1], handlers[i%len(handlers)], fakeweb.WithIP("127.0.0.1")).SetRobots("User-agent: *\nDisallow: /admin\n")
			}
		}
	}

	return names
}

// loadSampleSites returns handlers by class. Each serves a home page with on-site links, a favicon, and a legal notice at any other path.
func loadSampleSites(t testing.TB) map[string][]http.Handler {
	type label struct {
		File   string
		IsShop bool `json:"is_shop"`
	}

	sites := map[string][]http.Handler{"parked": {fakeweb.HTML(parkedHomeHTML + strings.Repeat(`<a href="/offer">Related search</a>`, 300))}}
	linkedHost := regexp.MustCompile(`href="(https?:)?//[^/"]+`)
	notices := shareddata.ReadJSONLines[label](t, "legal-notices/labels.jsonl")

	for i, class := range shareddata.ReadJSONLines[label](t, "home-pages/labels.jsonl") {
		home := newGzipHandler(linkedHost.ReplaceAll(shareddata.ReadFile(t, "home-pages/"+class.File), []byte(`href="`)))
		notice := newGzipHandler(shareddata.ReadFile(t, "legal-notices/"+notices[i%len(notices)].File))

		kind := "other"
		if class.IsShop {
			kind = "shop"
		}

		sites[kind] = append(sites[kind], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/":
				home.ServeHTTP(w, r)
			case strings.Contains(r.URL.Path, "ico"):
				newFaviconHandler(r.Host).ServeHTTP(w, r)
			default:
				notice.ServeHTTP(w, r)
			}
		}))
	}

	return sites
}

func newGzipHandler(page []byte) http.Handler {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(page) // writing to a bytes.Buffer cannot fail
	_ = writer.Close()

	return fakeweb.WithHeader("Content-Encoding", "gzip", fakeweb.HTML(compressed.String()))
}

func getCPUSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail for RUSAGE_SELF

	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
