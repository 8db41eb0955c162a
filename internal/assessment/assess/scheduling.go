package assess

import (
	"context"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	day                 = 24 * time.Hour
	week                = 7 * day
	storedTimePrecision = time.Millisecond

	// unreachableShopTimeout is how long a shop is retried after its last successful fetch.
	unreachableShopTimeout = 90 * day
	// sessionsPerGroupRequest is the number of concurrent sessions per request per second of a rate limit group.
	// It keeps the group busy while sessions wait out their request delays.
	sessionsPerGroupRequest = 4
)

// unresolvedRetryOffsets apply until a domain has received a request. Such a retry costs only a DNS lookup.
var unresolvedRetryOffsets = []time.Duration{day, 3 * day, 7 * day, 14 * day, 30 * day, 60 * day, 90 * day}

// updatePhase restarts the schedule when a site receives its first request, becomes a shop, or stops being one.
func (f *Findings) updatePhase(previous *Findings) {
	isFirstRequest := f.PhaseStartedAt.IsZero() && f.RequestCount > 0
	if f.IsShop() != previous.IsShop() || isFirstRequest {
		f.PhaseStartedAt = f.VisitedAt
		f.OpeningObserved = f.IsShop() && previous.wasKindObserved()
	}
}

func scheduleNextAssessment(domain assessmentstore.Domain, findings *Findings, backoffUntil time.Time) assessmentstore.Domain {
	domain.RateLimitGroup = ""

	// If a backoff prevented all requests, the same assessment is still pending.
	if !backoffUntil.IsZero() && findings.RequestCount == 0 {
		domain.DueAt = backoffUntil
		return domain
	}

	domain.DueAt = computeNextDueTime(domain, findings)
	domain.IsRevisit = true

	return domain
}

// computeNextDueTime returns the zero time if the domain is not to be assessed again.
func computeNextDueTime(domain assessmentstore.Domain, findings *Findings) time.Time {
	now := findings.VisitedAt
	switch {
	case findings.IsShop() && now.Sub(findings.ReadAt) >= unreachableShopTimeout:
		return time.Time{}
	case findings.IsShop() && now.Sub(estimateOpeningTime(domain, findings)) < policy.NewShopMaxAge:
		return now.Add(policy.NewShopAssessInterval)
	case findings.IsShop():
		return now.Add(policy.EstablishedShopAssessInterval)
	case findings.PhaseStartedAt.IsZero():
		return findNextRetryTime(now, findings.FirstVisitedAt, unresolvedRetryOffsets)
	case findings.State == StatePostponed && findings.PhaseStartedAt.Equal(now):
		return now.Add(day) // the first session ended before it could classify the site
	default:
		return findNextRetryTime(now, findings.PhaseStartedAt, policy.ReassessmentAges())
	}
}

// estimateOpeningTime assumes that a shop is as old as its domain, unless its opening was observed.
func estimateOpeningTime(domain assessmentstore.Domain, findings *Findings) time.Time {
	if findings.OpeningObserved || domain.RegisteredAt.IsZero() || domain.RegisteredAt.After(findings.PhaseStartedAt) {
		return findings.PhaseStartedAt
	}

	return domain.RegisteredAt
}

// findNextRetryTime returns the first start+offset after now, or the zero time.
func findNextRetryTime(now, start time.Time, offsets []time.Duration) time.Time {
	for _, offset := range offsets {
		if retryAt := start.Add(offset); retryAt.After(now) {
			return retryAt
		}
	}

	return time.Time{}
}

// scheduleOptOutRecheck schedules an opted-out domain weekly, because its owner may revoke the opt-out.
func scheduleOptOutRecheck(domain assessmentstore.Domain, now time.Time) assessmentstore.Domain {
	domain.DueAt = now.Add(week)
	domain.IsRevisit = true
	domain.RateLimitGroup = ""

	return domain
}

// ListDueDomains returns up to limit due domains, initial assessments before reassessments.
func (a *Assessor) ListDueDomains(ctx context.Context, limit int) ([]string, error) {
	return a.store.ListDueDomains(ctx, limit, a.maxSessionsPerGroup())
}

// RunScheduledAssessment assesses a domain if it is still due. If its rate limit group is saturated, it moves the domain
// to the group's wait queue instead, so that thousands of parked domains on one IP address cannot occupy all workers.
func (a *Assessor) RunScheduledAssessment(ctx context.Context, name string) error {
	request := assessRequest{domain: name, priority: policy.PriorityAssessment, isScheduled: true}
	return a.leases.WithLease(ctx, name, sessionLeaseName, func(ctx context.Context, lease db.Lease) error {
		_, err := a.assessDomain(ctx, request, lease)
		return err
	})
}

// Backlog counts the due assessments.
type Backlog struct {
	InitialCount      int
	ReassessmentCount int
	WaitQueues        []assessmentstore.DomainBacklog // the part that waits for a rate limit group, longest queue first
}

// GetBacklog counts the due assessments.
func (a *Assessor) GetBacklog(ctx context.Context) (Backlog, error) {
	queues, err := a.store.ListDomainBacklogs(ctx)
	if err != nil {
		return Backlog{}, err
	}

	var backlog Backlog
	for _, queue := range queues {
		backlog.InitialCount += queue.FirstVisitCount
		backlog.ReassessmentCount += queue.RevisitCount

		if queue.RateLimitGroup != "" {
			backlog.WaitQueues = append(backlog.WaitQueues, queue)
		}
	}

	return backlog, nil
}

func (a *Assessor) maxSessionsPerGroup() int {
	requestsPerSecond := max(a.client.Policy().GroupRequestsPerSecond, 1)
	return int(min(sessionsPerGroupRequest*requestsPerSecond, MaxConcurrency))
}

// sessionCounter counts this process's active sessions per rate limit group.
type sessionCounter struct {
	mutex        sync.Mutex
	countByGroup map[string]int
}

// addCount adds delta to the count of group, and returns the new count.
func (c *sessionCounter) addCount(group string, delta int) int {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	count := c.countByGroup[group] + delta
	c.countByGroup[group] = count

	if count == 0 {
		delete(c.countByGroup, group)
	}

	return count
}
