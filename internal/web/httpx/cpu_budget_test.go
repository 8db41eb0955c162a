package httpx_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/cputime"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const defaultRateLimit = 300

// handleCostlyRoute adds a route whose requests each cost cpuTime, as a search worker would record it.
func (f *fixture) handleCostlyRoute(cpuTime time.Duration) {
	f.Handle("GET /costly", httpx.StaticLimits, func(r *httpx.Request) error {
		if record := cputime.GetRecorder(r.Context()); record != nil {
			record(cpuTime)
		}

		return nil
	})
}

func TestClientWithinRequestLimitGetsAtMostATenthOfACore(t *testing.T) {
	const (
		requestCost     = 100 * time.Millisecond
		requestInterval = 200 * time.Millisecond
		duration        = 10 * time.Minute
	)

	f := newFixture(t, defaultRateLimit)
	f.handleCostlyRoute(requestCost)

	var used time.Duration
	for range duration / requestInterval {
		if f.sendRequest("GET /costly").Code == http.StatusOK {
			used += requestCost
		}

		f.now = f.now.Add(requestInterval)
	}

	if used > duration/10 || used < duration/25 {
		t.Errorf("the client used %s of CPU time in %s, expected 4%% to 10%%", used, duration)
	}
}

func TestCPUDebtBlocksOnlyItsClientUntilRetryAfter(t *testing.T) {
	f := newFixture(t, defaultRateLimit)
	f.handleCostlyRoute(10 * time.Second)
	f.sendRequest("GET /costly")

	refused := f.sendRequest("GET /greet/Ada")
	retryAfterSeconds, err := strconv.Atoi(refused.Header().Get("Retry-After"))
	if refused.Code != http.StatusTooManyRequests || err != nil {
		t.Fatalf("got status %d and Retry-After error %v, expected 429", refused.Code, err)
	}

	if status := f.sendRequest("GET /greet/Ada", "From", "198.51.100.7:1").Code; status != http.StatusOK {
		t.Errorf("another client got status %d", status)
	}

	if status := f.sendRequest("GET http://tee.example/greet/Ada").Code; status != http.StatusOK {
		t.Errorf("a site without a read limit returned status %d", status)
	}

	f.now = f.now.Add(time.Duration(retryAfterSeconds+1) * time.Second)
	if status := f.sendRequest("GET /greet/Ada").Code; status != http.StatusOK {
		t.Errorf("got status %d after Retry-After", status)
	}
}
