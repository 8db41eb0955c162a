package assess

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

const (
	urlSecret     = "s3cret"
	secretBaseURL = "https://" + urlSecret + ":" + urlSecret + "@registry.example/" + urlSecret + "?key=" + urlSecret
	// successBody is a valid response of both registries.
	successBody = `{"valid":true,"events":[{"eventAction":"registration","eventDate":"1997-10-30"}]}`
)

// registryFixture runs the lookups of one scheduled assessment against an in-memory transport.
type registryFixture struct {
	client   *registryClient
	settings config.Assessment
	session  *assessmentSession
	domain   assessmentstore.Domain
	log      strings.Builder

	statusCode   int
	body         string
	latency      time.Duration
	transportErr error
	requestCount int
}

// runForEachRegistry runs test on a fake clock, once with only VIES and once with only RDAP configured.
func runForEachRegistry(t *testing.T, test func(t *testing.T, f *registryFixture)) {
	for name, settings := range map[string]config.Assessment{
		viesSource: {VIESURL: secretBaseURL},
		rdapSource: {RDAPURL: secretBaseURL},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newRegistryFixture(settings)) })
		})
	}
}

func newRegistryFixture(settings config.Assessment) *registryFixture {
	f := &registryFixture{settings: settings, statusCode: http.StatusOK, body: successBody}
	f.session = &assessmentSession{
		domain:      "shop.example",
		isScheduled: true,
		State:       StateRead,
		Home:        homepage.Facts{Kind: homepage.KindShop},
		Notice:      Notice{Details: &legalnotice.Notice{VATID: "DE314159262"}},
	}

	transport := &backoffTransport{next: f, clock: f, parseRetryAfter: func(http.Header) time.Duration { return time.Hour }}
	f.client = newRegistryClient(transport, "test", f, slog.New(slog.NewTextHandler(&f.log, nil)))

	return f
}

func (f *registryFixture) Now() time.Time { return time.Now() }

func (f *registryFixture) RoundTrip(request *http.Request) (*http.Response, error) {
	f.requestCount++

	select {
	case <-time.After(f.latency):
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}

	if f.transportErr != nil {
		return nil, f.transportErr
	}

	return &http.Response{StatusCode: f.statusCode, Body: io.NopCloser(strings.NewReader(f.body))}, nil
}

func (f *registryFixture) runLookups(ctx context.Context) {
	f.session.VisitedAt = time.Now()
	f.client.updateFindings(ctx, f.settings, f.session, &f.domain)
}

// occupySlots takes every request slot for duration.
func (f *registryFixture) occupySlots(duration time.Duration) {
	for range maxConcurrentRegistryRequests {
		f.client.semaphore <- struct{}{}
		time.AfterFunc(duration, func() { <-f.client.semaphore })
	}
}

func (f *registryFixture) assertHasResult(t *testing.T, expected bool) {
	t.Helper()

	hasResult := f.session.VIES.Valid != nil || !f.domain.RegisteredAt.IsZero()
	if hasResult != expected {
		t.Errorf("has a result: got %t, expected %t", hasResult, expected)
	}
}

// assertWarnings expects count log lines that contain text, and no secret in the log.
func (f *registryFixture) assertWarnings(t *testing.T, count int, text string) {
	t.Helper()

	log := f.log.String()
	if strings.Count(log, "level=WARN") != count || strings.Count(log, "domain=shop.example") != count || !strings.Contains(log, text) {
		t.Errorf("got log %q, expected %d warnings with %q", log, count, text)
	}

	if strings.Contains(log, urlSecret) {
		t.Errorf("log %q contains a secret from the URL", log)
	}
}

func TestLookupIsRepeatedAfterQueueTimeout(t *testing.T) {
	runForEachRegistry(t, func(t *testing.T, f *registryFixture) {
		f.occupySlots(registryQueueTimeout + time.Second)
		f.runLookups(t.Context())
		f.assertHasResult(t, false)
		f.assertWarnings(t, 1, "no free request slot")

		f.runLookups(t.Context())
		f.assertHasResult(t, true)
	})
}

func TestQueueTimeDoesNotCountTowardRequestTimeout(t *testing.T) {
	runForEachRegistry(t, func(t *testing.T, f *registryFixture) {
		f.occupySlots(registryQueueTimeout - time.Second)
		f.latency = 2 * time.Second

		f.runLookups(t.Context())
		f.assertHasResult(t, true)
	})
}

func TestLookupIsRepeatedAfterCancellation(t *testing.T) {
	// The context ends in the queue with the longer wait, and during the request with the shorter one.
	for _, queueTime := range []time.Duration{0, 2 * time.Second} {
		runForEachRegistry(t, func(t *testing.T, f *registryFixture) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()

			f.occupySlots(queueTime)
			f.latency = 2 * time.Second
			f.runLookups(ctx)
			f.assertHasResult(t, false)
			f.assertWarnings(t, 0, "")

			f.runLookups(t.Context())
			f.assertHasResult(t, true)
		})
	}
}

func TestLookupIsRepeatedAfterBackoff(t *testing.T) {
	runForEachRegistry(t, func(t *testing.T, f *registryFixture) {
		f.statusCode = http.StatusTooManyRequests
		f.runLookups(t.Context())

		f.statusCode = http.StatusOK
		f.runLookups(t.Context())
		f.assertHasResult(t, false)
		f.assertWarnings(t, 1, "status 429")

		time.Sleep(time.Hour)
		f.runLookups(t.Context())
		f.assertHasResult(t, true)

		if f.requestCount != 2 {
			t.Errorf("got %d requests, expected 2", f.requestCount)
		}
	})
}

func TestLookupErrorsAreLoggedWithoutURL(t *testing.T) {
	for expectedText, injectFailure := range map[string]func(*registryFixture){
		"unexpected status 500": func(f *registryFixture) { f.statusCode = http.StatusInternalServerError },
		"decode response":       func(f *registryFixture) { f.body = "<html>" },
		"connection refused":    func(f *registryFixture) { f.transportErr = errors.New("connection refused") },
		"deadline exceeded":     func(f *registryFixture) { f.latency = time.Minute },
	} {
		t.Run(expectedText, func(t *testing.T) {
			runForEachRegistry(t, func(t *testing.T, f *registryFixture) {
				injectFailure(f)
				f.runLookups(t.Context())
				f.assertHasResult(t, false)
				f.assertWarnings(t, 1, expectedText)
			})
		})
	}
}

func TestVIESErrorInResponseBodyIsLogged(t *testing.T) {
	for expectedText, body := range map[string]string{
		"MS_MAX_CONCURRENT_REQ": `{"valid":false,"userError":"MS_MAX_CONCURRENT_REQ"}`,
		"MS_UNAVAILABLE":        `{"errorWrappers":[{"error":"MS_UNAVAILABLE"}]}`,
	} {
		f := newRegistryFixture(config.Assessment{VIESURL: secretBaseURL})
		f.body = body

		f.runLookups(t.Context())
		f.assertHasResult(t, false)
		f.assertWarnings(t, 1, expectedText)
	}
}

func TestRDAPQueryWithResponseIsNotRepeatedImmediately(t *testing.T) {
	for statusCode, expectedWarningCount := range map[int]int{http.StatusNotFound: 0, http.StatusInternalServerError: 1} {
		f := newRegistryFixture(config.Assessment{RDAPURL: secretBaseURL})
		f.statusCode = statusCode

		f.runLookups(t.Context())
		f.runLookups(t.Context())
		f.assertWarnings(t, expectedWarningCount, "")

		if f.requestCount != 1 {
			t.Errorf("status %d: got %d requests, expected 1", statusCode, f.requestCount)
		}
	}
}
