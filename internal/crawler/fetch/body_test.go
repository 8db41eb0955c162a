package fetch_test

import (
	"bytes"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestBodiesWithinLimitAreReadCompletely(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		session := f.openSession(defaultPolicy.Catalog, "a.example")

		for _, size := range []int{0, 1, 32 << 10, 32<<10 + 1, 512 << 10, 4<<20 + 1} {
			content := generateRandomBytes(size)
			resourceType := policy.ResourceType{Name: "sample", MaxBytes: int64(size + size/100 + 100), Timeout: time.Minute}

			for name, handler := range map[string]http.Handler{
				"uncompressed":     newStreamingHandler("", content),
				"gzip":             newStreamingHandler("gzip", compressGzip(content)),
				"two gzip members": newStreamingHandler("gzip", compressGzip(content[:size/3]), compressGzip(content[size/3:])),
			} {
				site.Override("/", handler)

				response, err := session.Get(f.Context(), mustParseURL("https://a.example/"), resourceType)
				if err != nil || !bytes.Equal(response.Body, content) {
					f.Errorf("%d bytes, %s: got error %v, expected the complete body", size, name, err)
				}
			}
		}

		site.Override("/map.xml.gz", newStreamingHandler("", compressGzip([]byte("<urlset/>"))))

		response, err := session.Get(f.Context(), mustParseURL("https://a.example/map.xml.gz"), policy.Sitemap)
		if err != nil || string(response.Body) != "<urlset/>" {
			f.Errorf("gzip sitemap: got error %v, expected the decompressed body", err)
		}

		if site.ConnectionCount() != 1 {
			f.Errorf("got %d connections, expected 1", site.ConnectionCount())
		}
	})
}

func TestInvalidBodyReturnsErrorWithoutTruncation(t *testing.T) {
	withFixture(t, func(f *fixture) {
		resourceType := policy.ResourceType{Name: "sample", MaxBytes: 1 << 20, Timeout: 30 * time.Second}
		atLimit := make([]byte, resourceType.MaxBytes)
		overLimit := make([]byte, resourceType.MaxBytes+1)
		smallGzip := compressGzip(generateRandomBytes(1000))

		// The trailer declares a size of one byte.
		falseTrailerGzip := compressGzip(make([]byte, 2*resourceType.MaxBytes))
		copy(falseTrailerGzip[len(falseTrailerGzip)-4:], []byte{1, 0, 0, 0})

		site := f.addShop("a.example")
		session := f.openSession(defaultPolicy.Catalog, "a.example")

		for name, test := range map[string]struct {
			handler  http.Handler
			expected fetch.FailureCause
		}{
			"at limit":                  {newStreamingHandler("", atLimit), 0},
			"gzip at limit":             {newStreamingHandler("gzip", compressGzip(atLimit)), 0},
			"one byte over limit":       {newStreamingHandler("", atLimit, []byte{0}), fetch.BodyTooLarge},
			"gzip one byte over limit":  {newStreamingHandler("gzip", compressGzip(overLimit)), fetch.BodyTooLarge},
			"Content-Length over limit": {fakeweb.WithHeader("Content-Length", fmt.Sprint(1<<40), newSlowHandler(100)), fetch.BodyTooLarge},
			"endless":                   {newEndlessHandler("", atLimit), fetch.BodyTooLarge},
			"endless gzip":              {newEndlessHandler("gzip", compressGzip(atLimit)), fetch.BodyTooLarge},
			"false gzip trailer":        {newStreamingHandler("gzip", falseTrailerGzip), fetch.BodyTooLarge},
			"slow":                      {newSlowHandler(100), fetch.TimedOut},
			"no response":               {fakeweb.Hang(), fetch.TimedOut},
			"truncated":                 {fakeweb.DisconnectAfter("{"), fetch.TruncatedBody},
			"truncated gzip":            {newStreamingHandler("gzip", smallGzip[:len(smallGzip)-9]), fetch.TruncatedBody},
			"protocol switch":           {http.HandlerFunc(switchProtocols), fetch.NoResponse},
			"unsupported encoding":      {newStreamingHandler("br", smallGzip), fetch.TruncatedBody},
		} {
			site.Override("/", test.handler)

			err := session.tryGet("https://a.example/", resourceType)
			if fetch.GetFailureCause(err) != test.expected || test.expected == 0 && err != nil {
				f.Errorf("%s: got %v, expected failure cause %d", name, err, test.expected)
			}
		}
	})
}

func TestResourceTypeLimitsAreEnforced(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.Override("/hang", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).Flush() // the headers have a shorter timeout
			<-r.Context().Done()
		}))

		session := f.openSession(defaultPolicy.Catalog, "a.example")
		compressedMebibyte := compressGzip(make([]byte, 1<<20))

		for resourceType, limits := range map[policy.ResourceType]struct{ mebibytes, seconds int }{
			policy.CatalogPage: {64, 90},
			policy.Sitemap:     {50, 90},
			policy.Image:       {10, 30},
			policy.HTML:        {8, 30},
			policy.ProductPage: {8, 30},
			policy.SmallFile:   {1, 20},
		} {
			atLimit := bytes.Repeat(compressedMebibyte, limits.mebibytes)
			site.Override("/bomb", newStreamingHandler("gzip", atLimit, compressGzip([]byte{0})))

			for path, expected := range map[string]string{
				"/bomb": fmt.Sprintf("limit of %d MiB", limits.mebibytes),
				"/hang": fmt.Sprintf("within %d s", limits.seconds),
			} {
				err := session.tryGet("https://a.example"+path, resourceType)
				if err == nil || !strings.Contains(err.Error(), expected) {
					f.Errorf("%s, %s: got %v, expected an error containing %q", resourceType.Name, path, err, expected)
				}
			}
		}

		site.Override("/long-location", fakeweb.Redirect("/"+strings.Repeat("a", 8<<10)))
		session.assertFails("https://a.example/long-location", fetch.BadRedirect)
	})
}

func TestStalledBodiesDoNotBlockOtherShops(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const maxDuration = 1100 * time.Millisecond

		content := generateRandomBytes(3 << 20)
		sites := f.addShops(13)

		runParallel(len(sites), func(i int) {
			session := f.openSession(defaultPolicy.Catalog, sites[i].Host)
			homeURL := "https://" + sites[i].Host + "/"

			if i > 0 {
				sites[i].Override("/", newStallingHandler(content))
				session.assertFails(homeURL, fetch.TimedOut)

				return
			}

			time.Sleep(5 * time.Second)
			sites[i].Override("/", newStreamingHandler("", content))

			startedAt := time.Now()
			body := session.mustGet(homeURL).Body
			elapsed := time.Since(startedAt)

			if !bytes.Equal(body, content) || elapsed > maxDuration {
				f.Errorf("got %d bytes in %v, expected the complete body within %v", len(body), elapsed, maxDuration)
			}
		})
	})
}

// assertBodyCapacity fetches a body of size bytes in capacity+1 concurrent sessions, each of which retains it for one
// minute. It checks that exactly one session has to wait for another.
func (f *fixture) assertBodyCapacity(resourceType policy.ResourceType, size, capacity int) {
	f.Helper()

	handler := newStreamingHandler("gzip", compressGzip(make([]byte, size)))
	sites := f.addShops(capacity + 1)
	latencies := make([]time.Duration, len(sites))
	startedAt := time.Now()

	runParallel(len(sites), func(i int) {
		sites[i].Override("/", handler)

		session := f.openSession(defaultPolicy.Catalog, sites[i].Host)
		defer session.Close()

		if err := session.tryGet("https://"+sites[i].Host+"/", resourceType); err != nil {
			f.Error(err)
		}

		latencies[i] = time.Since(startedAt)
		time.Sleep(time.Minute)
	})

	slices.Sort(latencies)

	if latencies[capacity-1] > time.Minute || latencies[capacity] < time.Minute {
		f.Errorf("got latencies %v, expected exactly %d below one minute", latencies, capacity)
	}
}

func TestRetainedBodiesCountAgainstMemoryBudget(t *testing.T) {
	withFixture(t, func(f *fixture) {
		// Each body takes a buffer of 8 MiB from a budget of 48 MiB.
		f.assertBodyCapacity(policy.Image, 7<<20, 6)
	})
}

func TestBufferedCatalogPageCountIsLimited(t *testing.T) {
	withFixture(t, func(f *fixture) {
		pageSlotCount := 2*runtime.GOMAXPROCS(0) + 2
		f.assertBodyCapacity(policy.CatalogPage, 1000, pageSlotCount)
	})
}
