package policy_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

var testNow = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

var catalogRules = policy.PermitRules{
	Priority:      policy.PriorityCatalog,
	RequestDelay:  time.Second,
	DelayMargin:   25 * time.Millisecond,
	GroupInterval: 500 * time.Millisecond,
}

// addMillis returns the time that lies millis milliseconds after testNow.
func addMillis(millis int) time.Time { return testNow.Add(time.Duration(millis) * time.Millisecond) }

func newReservation(priority policy.Priority, expiresInMillis int) policy.PriorityReservation {
	return policy.PriorityReservation{Priority: priority, ExpiresAt: addMillis(expiresInMillis)}
}

// newSiteWait returns the decision that makes a catalog request wait for its site, and reserves the site meanwhile.
func newSiteWait(millis int) policy.PermitDecision {
	return policy.PermitDecision{
		Wait:            time.Duration(millis) * time.Millisecond,
		SiteReservation: newReservation(policy.PriorityCatalog, millis+250),
	}
}

func TestDecidePermit(t *testing.T) {
	granted := policy.PermitDecision{Granted: true, GroupNextRequestAt: addMillis(500), GroupUnthrottledCount: 1}
	interactive := newReservation(policy.PriorityInteractive, 3000)

	tests := map[string]struct {
		site          policy.SiteState
		group         policy.GroupState
		operatorDelay time.Duration
		ownerDelay    time.Duration
		expected      policy.PermitDecision
	}{
		"unknown site":         {expected: granted},
		"delay has elapsed":    {site: policy.SiteState{EndedAt: addMillis(-1025)}, expected: granted},
		"margin remains":       {site: policy.SiteState{EndedAt: addMillis(-1000)}, expected: newSiteWait(25)},
		"stored Crawl-delay":   {site: policy.SiteState{EndedAt: testNow, CrawlDelay: 5 * time.Second}, expected: newSiteWait(5025)},
		"operator delay":       {site: policy.SiteState{EndedAt: testNow}, operatorDelay: 7 * time.Second, expected: newSiteWait(7025)},
		"wait is capped":       {site: policy.SiteState{EndedAt: testNow}, ownerDelay: time.Hour, expected: newSiteWait(60_000)},
		"active permit":        {site: policy.SiteState{HasActivePermit: true, EndedAt: addMillis(30_000)}, expected: newSiteWait(1025)},
		"expired permit":       {site: policy.SiteState{HasActivePermit: true, EndedAt: addMillis(-25)}, expected: newSiteWait(1000)},
		"backoff has ended":    {site: policy.SiteState{BackoffUntil: testNow}, expected: granted},
		"same priority waits":  {site: policy.SiteState{Reservation: newReservation(policy.PriorityCatalog, 3000)}, expected: granted},
		"lower priority waits": {site: policy.SiteState{Reservation: newReservation(policy.PriorityDetails, 3000)}, expected: granted},
		"expired reservation":  {site: policy.SiteState{Reservation: newReservation(policy.PriorityInteractive, 0)}, expected: granted},
		"higher priority waits for site": {
			site:     policy.SiteState{Reservation: interactive},
			expected: policy.PermitDecision{Wait: 3 * time.Second, SiteReservation: interactive},
		},
		"higher priority waits for group": {
			group: policy.GroupState{Reservation: interactive},
			expected: policy.PermitDecision{
				Wait:             3 * time.Second,
				LimitedByGroup:   true,
				SiteReservation:  newReservation(policy.PriorityCatalog, 3250),
				GroupReservation: interactive,
			},
		},
		"group interval remains": {
			group: policy.GroupState{NextRequestAt: addMillis(400)},
			expected: policy.PermitDecision{
				Wait:             400 * time.Millisecond,
				LimitedByGroup:   true,
				SiteReservation:  newReservation(policy.PriorityCatalog, 650),
				GroupReservation: newReservation(policy.PriorityCatalog, 650),
			},
		},
		"site wait precedes group wait": {
			site:     policy.SiteState{EndedAt: testNow},
			group:    policy.GroupState{NextRequestAt: addMillis(5000)},
			expected: newSiteWait(1025),
		},
		"site backoff is longer": {
			site:     policy.SiteState{BackoffUntil: addMillis(9000)},
			group:    policy.GroupState{BackoffUntil: addMillis(8000)},
			expected: policy.PermitDecision{BackoffUntil: addMillis(9000)},
		},
		"group backoff is longer": {
			site:     policy.SiteState{BackoffUntil: addMillis(8000)},
			group:    policy.GroupState{BackoffUntil: addMillis(9000)},
			expected: policy.PermitDecision{BackoffUntil: addMillis(9000), LimitedByGroup: true},
		},
	}

	for name, test := range tests {
		state := policy.PermitState{Site: test.site, Group: test.group, OperatorDelay: test.operatorDelay, OwnerDelay: test.ownerDelay}

		got := catalogRules.DecidePermit(state, testNow)
		if got != test.expected {
			t.Errorf("%s: got %+v, expected %+v", name, got, test.expected)
		}
	}
}

func TestActivePermitIsNotPolledWithoutDelay(t *testing.T) {
	state := policy.PermitState{Site: policy.SiteState{HasActivePermit: true, EndedAt: addMillis(30_000)}}

	got := policy.PermitRules{}.DecidePermit(state, testNow)
	if got.Granted || got.Wait != 20*time.Millisecond {
		t.Errorf("got %+v, expected a wait of 20ms", got)
	}
}

func TestDecideRelease(t *testing.T) {
	tests := map[string]struct {
		crawlDelay time.Duration
		outcome    policy.RequestOutcome
		expected   policy.ReleaseDecision
	}{
		"complete response": {
			expected: policy.ReleaseDecision{EndedAt: testNow, Reservation: newReservation(policy.PriorityCatalog, 1275)},
		},
		"abandoned response": {
			outcome:  policy.RequestOutcome{Abandoned: true},
			expected: policy.ReleaseDecision{EndedAt: addMillis(1000), Reservation: newReservation(policy.PriorityCatalog, 2275)},
		},
		"reservation is capped": {
			crawlDelay: 5 * time.Minute,
			expected:   policy.ReleaseDecision{EndedAt: testNow, Reservation: newReservation(policy.PriorityCatalog, 60_250)},
		},
		"throttled": {
			outcome: policy.RequestOutcome{Throttled: true, RetryAfter: 9 * time.Second},
			expected: policy.ReleaseDecision{
				GroupNextRequestAt: addMillis(0),
				EndedAt:            testNow,
				BackoffUntil:       addMillis(9025),
				Reservation:        newReservation(policy.PriorityCatalog, 1275),
			},
		},
	}

	for name, test := range tests {
		rules := catalogRules
		rules.CrawlDelay = test.crawlDelay

		got := rules.DecideRelease(test.outcome, testNow)
		if got != test.expected {
			t.Errorf("%s: got %+v, expected %+v", name, got, test.expected)
		}
	}
}
