package policy_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

func TestDecideGroupBackoff(t *testing.T) {
	newGroup := func(lastDuration, endedAgo time.Duration) policy.GroupState {
		return policy.GroupState{BackoffDuration: lastDuration, BackoffUntil: testNow.Add(-endedAgo)}
	}

	tests := []struct {
		name             string
		group            policy.GroupState
		throttledCount   int
		siteCount        int
		expectedDuration time.Duration // 0 if no backoff is triggered
	}{
		{"below quorum", policy.GroupState{}, 2, 2, 0},
		{"exactly half", policy.GroupState{}, 3, 6, 0},
		{"quorum and majority", policy.GroupState{}, 3, 5, time.Minute},
		{"doubles", newGroup(4*time.Minute, time.Second), 3, 3, 8 * time.Minute},
		{"is capped", newGroup(32*time.Minute, time.Second), 3, 3, time.Hour},
		{"doubles within an hour", newGroup(4*time.Minute, time.Hour-time.Second), 3, 3, 8 * time.Minute},
		{"resets after an hour", newGroup(4*time.Minute, time.Hour), 3, 3, time.Minute},
	}

	for _, test := range tests {
		var expected policy.GroupBackoffDecision
		if test.expectedDuration > 0 {
			expected = policy.GroupBackoffDecision{
				Triggered:    true,
				Duration:     test.expectedDuration,
				BackoffUntil: testNow.Add(test.expectedDuration),
			}
		}

		sample := policy.GroupSample{SiteCount: test.siteCount, ThrottledCount: test.throttledCount}

		got := policy.Default().DecideGroupBackoff(test.group, sample, testNow)
		if got != expected {
			t.Errorf("%s: got %+v, expected %+v", test.name, got, expected)
		}
	}
}

func TestComputeSampleWindow(t *testing.T) {
	tests := []struct {
		name          string
		backoffUntil  time.Time
		expectedSince time.Time
	}{
		{"no backoff", time.Time{}, testNow.Add(-10 * time.Minute)},
		{"old backoff", testNow.Add(-time.Hour), testNow.Add(-10 * time.Minute)},
		{"recent backoff", testNow.Add(-time.Minute), testNow.Add(-time.Minute)},
		{"active backoff", testNow.Add(time.Minute), testNow.Add(time.Minute)},
	}

	for _, test := range tests {
		expected := policy.SampleWindow{Since: test.expectedSince, MaxSites: 20}

		got := policy.GroupState{BackoffUntil: test.backoffUntil}.ComputeSampleWindow(testNow)
		if got != expected {
			t.Errorf("%s: got %+v, expected %+v", test.name, got, expected)
		}
	}
}
