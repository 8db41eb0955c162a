//go:build long

package fetch_test

import (
	"fmt"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

// measurePeakMemory samples the bytes that the Go runtime holds while work runs, including those of the fake web.
func measurePeakMemory(work func()) uint64 {
	debug.FreeOSMemory()

	var peakBytes uint64
	done := make(chan struct{})
	ticks := time.Tick(20 * time.Millisecond)

	var sampler sync.WaitGroup
	sampler.Go(func() {
		for {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			peakBytes = max(peakBytes, stats.Sys-stats.HeapReleased)

			select {
			case <-ticks:
			case <-done:
				return
			}
		}
	})

	work()
	close(done)
	sampler.Wait()

	return peakBytes
}

func fetchValidPages(t *testing.T, session *fetch.Session, host string, expectedSize int) {
	for range 4 {
		response, err := session.Get(t.Context(), mustParseURL("https://"+host+"/"), policy.CatalogPage)
		if err != nil || len(response.Body) != expectedSize {
			t.Errorf("%s: got error %v, expected a body of %d bytes", host, err, expectedSize)
		}

		time.Sleep(500 * time.Millisecond) // simulates waiting for the database
	}
}

func fetchHostilePage(t *testing.T, session *fetch.Session, host string) {
	resourceType := policy.CatalogPage
	resourceType.Timeout = 15 * time.Second

	_, err := session.Get(t.Context(), mustParseURL("https://"+host+"/"), resourceType)

	cause := fetch.GetFailureCause(err)
	if cause != fetch.BodyTooLarge && cause != fetch.TimedOut {
		t.Errorf("%s: got %v, expected BodyTooLarge or TimedOut", host, err)
	}
}

func TestHundredShopsStayWithinMemoryBudget(t *testing.T) {
	const validShopCount = 100

	page := generateCatalogPage()
	validHandlers := []http.Handler{newStreamingHandler("gzip", compressGzip(page)), newStreamingHandler("", page)}

	hostileHandlers := []http.Handler{
		newStreamingHandler("gzip", compressGzip(make([]byte, 100<<20))),
		newEndlessHandler("gzip", compressGzip(make([]byte, 1<<20))),
		newEndlessHandler("", page),
		newStallingHandler(generateRandomBytes(5 << 20)),
		newSlowHandler(100),
	}

	for _, test := range []struct {
		hostileShopCount int
		maxMegabytes     uint64
	}{{0, 200}, {100, 400}} {
		t.Run(fmt.Sprint(test.hostileShopCount, " hostile shops"), func(t *testing.T) {
			web := startLoopbackWeb(t)
			client := fetchtest.NewClient(t, storetest.NewSQLite(t).Open(t), web, fetchtest.DisableRateLimits)

			crawlShop := func(i int) {
				host := fmt.Sprintf("s%d.example", i)

				session := client.OpenSession(defaultPolicy.Catalog, host, fetch.SessionOptions{})
				defer session.Close()

				if i < validShopCount {
					web.AddSite(host, validHandlers[i%len(validHandlers)]).SetRobots("\n")
					fetchValidPages(t, session, host, len(page))
				} else {
					web.AddSite(host, hostileHandlers[i%len(hostileHandlers)]).SetRobots("\n")
					fetchHostilePage(t, session, host)
				}
			}

			peakBytes := measurePeakMemory(func() { runParallel(validShopCount+test.hostileShopCount, crawlShop) })
			peakMegabytes := peakBytes / 1e6
			t.Logf("peak: %d MB", peakMegabytes)

			// The race detector makes sync.Pool drop buffers at random.
			if peakMegabytes > test.maxMegabytes && !isRaceDetectorEnabled() {
				t.Errorf("got a peak of %d MB, expected at most %d MB", peakMegabytes, test.maxMegabytes)
			}
		})
	}
}

func isRaceDetectorEnabled() bool {
	buildInfo, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(buildInfo.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
