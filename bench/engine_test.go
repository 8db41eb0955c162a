package main

import (
	"context"
	"testing"
	"time"
)

func TestRelaxedRetryAddsLatencyOnlyIfNothingIsFound(t *testing.T) {
	sendQuery := withRelaxedRetry(func(_ context.Context, _ *server, query searchQuery) (searchResult, error) {
		if query.text == "oak table" || query.isRelaxed {
			return searchResult{total: 7, latency: time.Millisecond}, nil
		}

		return searchResult{latency: time.Millisecond}, nil
	})

	for text, expectedLatency := range map[string]time.Duration{"oak table": time.Millisecond, "oak tabel": 2 * time.Millisecond} {
		result, err := sendQuery(t.Context(), nil, newFilteredQuery(text, 0))
		if err != nil || result.total != 7 || result.latency != expectedLatency {
			t.Errorf("%q: got %+v and error %v, expected total 7 and latency %s", text, result, err, expectedLatency)
		}
	}
}
