package fetch

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

func FuzzParseRetryAfter(f *testing.F) {
	for _, seed := range []string{"2.0", "-1", "NaN", "Inf", "1e300", "Fri, 31 Dec 9999 23:59:59 GMT"} {
		f.Add(seed, "Mon, 01 Jan 0001 00:00:00 GMT")
	}

	crawlPolicy := policy.Default()
	f.Fuzz(func(t *testing.T, retryAfter, responseDate string) {
		got := parseRetryAfter(retryAfter, responseDate, time.Unix(0, 0), crawlPolicy)
		if got < 0 || got > crawlPolicy.MaxRetryAfter {
			t.Errorf("Retry-After %q, Date %q: got %v, expected 0 to %v", retryAfter, responseDate, got, crawlPolicy.MaxRetryAfter)
		}
	})
}
