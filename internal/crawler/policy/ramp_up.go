package policy

import "time"

// rampUpResetAge is the idle time after which a platform's rate starts anew, since its limits may have changed.
const rampUpResetAge = time.Hour

// RampUp raises the request rate of a hosted platform while it does not throttle (P8). The zero value is no ramp-up.
type RampUp struct {
	InitialRequestsPerSecond float64
	IncreasePerRequest       float64 // in requests per second
}

// computeInterval returns the minimum time to the next request after unthrottledCount requests without throttling.
func (r RampUp) computeInterval(unthrottledCount int64) time.Duration {
	if r.InitialRequestsPerSecond == 0 {
		return 0
	}

	return ComputeRequestInterval(r.InitialRequestsPerSecond + r.IncreasePerRequest*float64(unthrottledCount))
}

// ComputeRequestInterval returns the time between requests at a rate, with the safety margin.
func ComputeRequestInterval(requestsPerSecond float64) time.Duration {
	interval := time.Duration(float64(time.Second) / requestsPerSecond)
	return interval + ComputeSafetyMargin(interval)
}

// ComputeSafetyMargin returns the margin that makes a limit hold despite clock drift and rounding: 2.5% of it.
func ComputeSafetyMargin(limit time.Duration) time.Duration {
	const divisor = 40

	return limit / divisor
}

// grantPermit returns the decision to start a request at now, with the group's new state.
func (r PermitRules) grantPermit(group GroupState, now time.Time) PermitDecision {
	unthrottledCount := group.UnthrottledCount
	if now.Sub(group.NextRequestAt) > rampUpResetAge {
		unthrottledCount = 0
	}

	interval := max(r.GroupInterval, r.RampUp.computeInterval(unthrottledCount))

	return PermitDecision{Granted: true, GroupNextRequestAt: now.Add(interval), GroupUnthrottledCount: unthrottledCount + 1}
}
