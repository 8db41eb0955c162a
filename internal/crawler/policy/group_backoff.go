package policy

import (
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// The backoff of a rate limit group depends on its most recently requested sites.
const (
	maxSampledSites = 20
	maxSampleAge    = 10 * time.Minute
)

// SampleWindow selects the MaxSites sites of a rate limit group that responded last, not before Since.
type SampleWindow struct {
	Since    time.Time
	MaxSites int
}

// GroupSample counts the sites in a SampleWindow.
type GroupSample struct {
	SiteCount      int
	ThrottledCount int // the sites whose last response throttled
}

// GroupBackoffDecision says whether all sites of a rate limit group back off, and for how long.
type GroupBackoffDecision struct {
	Triggered    bool
	Duration     time.Duration
	BackoffUntil time.Time
}

// ComputeSampleWindow returns the window for DecideGroupBackoff. It excludes responses from before the end of the
// last backoff, so that none counts twice.
func (g GroupState) ComputeSampleWindow(now time.Time) SampleWindow {
	return SampleWindow{Since: model.MaxTime(g.BackoffUntil, now.Add(-maxSampleAge)), MaxSites: maxSampledSites}
}

// DecideGroupBackoff triggers a backoff if the throttling sites are both a quorum and a majority of sample (P8).
// The duration doubles, unless the last backoff ended at least MaxGroupBackoff ago.
func (p CrawlPolicy) DecideGroupBackoff(group GroupState, sample GroupSample, now time.Time) GroupBackoffDecision {
	hasQuorum := sample.ThrottledCount >= p.GroupBackoffQuorum
	hasMajority := 2*sample.ThrottledCount > sample.SiteCount

	if !hasQuorum || !hasMajority {
		return GroupBackoffDecision{}
	}

	duration := p.InitialGroupBackoff
	if now.Before(group.BackoffUntil.Add(p.MaxGroupBackoff)) {
		duration = min(2*group.BackoffDuration, p.MaxGroupBackoff)
	}

	return GroupBackoffDecision{Triggered: true, Duration: duration, BackoffUntil: now.Add(duration)}
}
