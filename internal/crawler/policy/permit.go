package policy

import (
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// reservationGracePeriod is how late a waiter may retry before waiters of lower priority proceed.
	reservationGracePeriod = 250 * time.Millisecond
	// maxPermitWait bounds one wait, so that a waiter notices an opt-out, a lost lease or a changed request delay,
	// and so that the reservation of a waiter that has gone expires.
	maxPermitWait = time.Minute
	// minPermitPollInterval prevents busy polling for an active permit when the request delay is zero.
	minPermitPollInterval = 20 * time.Millisecond
)

// PriorityReservation blocks requests of lower priority until it expires.
type PriorityReservation struct {
	Priority  Priority
	ExpiresAt time.Time
}

func (r PriorityReservation) blocks(priority Priority, now time.Time) bool {
	return r.Priority < priority && r.ExpiresAt.After(now)
}

// postpone returns readyAt, or the reservation's expiry if that is later and the reservation blocks priority.
func (r PriorityReservation) postpone(readyAt time.Time, priority Priority, now time.Time) time.Time {
	if r.blocks(priority, now) {
		return model.MaxTime(readyAt, r.ExpiresAt)
	}

	return readyAt
}

// addWaiter returns the reservation that results from a waiter that will retry after wait.
func (r PriorityReservation) addWaiter(priority Priority, now time.Time, wait time.Duration) PriorityReservation {
	if r.blocks(priority, now) {
		return r
	}

	return PriorityReservation{Priority: priority, ExpiresAt: now.Add(wait + reservationGracePeriod)}
}

// SiteState is the rate limit state of one site.
type SiteState struct {
	HasActivePermit bool
	EndedAt         time.Time // the end of the last request, or the expiry of the active permit
	BackoffUntil    time.Time
	CrawlDelay      time.Duration // as known at the last request
	Reservation     PriorityReservation
}

// GroupState is the state of one rate limit group.
type GroupState struct {
	NextRequestAt   time.Time
	BackoffUntil    time.Time
	BackoffDuration time.Duration // of the last backoff
	Reservation     PriorityReservation

	UnthrottledCount int64 // the requests since the last one that was throttled
}

// PermitState is the stored state on which a permit decision depends.
type PermitState struct {
	Site          SiteState
	Group         GroupState
	OperatorDelay time.Duration // the request delay that the operator has set for the shop
	OwnerDelay    time.Duration // the request delay that the shop's owner has set
}

// PermitRules are the rate limits that apply to one request (P6, P8). Its methods are pure functions.
type PermitRules struct {
	Priority      Priority
	RequestDelay  time.Duration // the minimum time since the end of the site's last request
	CrawlDelay    time.Duration // like RequestDelay, but it also applies to the site's next request
	DelayMargin   time.Duration // added to the effective delay
	GroupInterval time.Duration // the minimum time between the starts of two requests in the rate limit group
	RampUp        RampUp        // may lengthen GroupInterval

	MaxObeyedCrawlDelay time.Duration // see Job
}

// PermitDecision says whether a request may start now. Exactly one of Granted, Wait and BackoffUntil is set.
type PermitDecision struct {
	Granted        bool
	Wait           time.Duration // the caller should retry after this time
	BackoffUntil   time.Time     // a backoff forbids requests until this time
	LimitedByGroup bool          // the rate limit group, not the site, causes the wait or the backoff

	// The state to store.
	GroupNextRequestAt    time.Time           // if Granted
	GroupUnthrottledCount int64               // if Granted
	SiteReservation       PriorityReservation // if Wait is set
	GroupReservation      PriorityReservation // if Wait and LimitedByGroup are set
}

// MinDelay returns the delay that applies regardless of the stored state.
func (r PermitRules) MinDelay() time.Duration {
	return r.computeDelay(PermitState{})
}

func (r PermitRules) computeDelay(state PermitState) time.Duration {
	crawlDelay := max(r.CrawlDelay, state.Site.CrawlDelay)

	requestedDelay := max(crawlDelay, state.OwnerDelay)
	if r.MaxObeyedCrawlDelay > 0 {
		requestedDelay = min(crawlDelay, r.MaxObeyedCrawlDelay)
	}

	return max(r.RequestDelay, state.OperatorDelay, requestedDelay) + r.DelayMargin
}

// DecidePermit decides whether the request may start at now.
func (r PermitRules) DecidePermit(state PermitState, now time.Time) PermitDecision {
	site := state.Site
	group := state.Group

	backoffUntil := model.MaxTime(site.BackoffUntil, group.BackoffUntil)
	if backoffUntil.After(now) {
		return PermitDecision{BackoffUntil: backoffUntil, LimitedByGroup: group.BackoffUntil.After(site.BackoffUntil)}
	}

	siteWait := computeWait(r.computeSiteReadyTime(state, now), now)
	if siteWait > 0 {
		return PermitDecision{Wait: siteWait, SiteReservation: site.Reservation.addWaiter(r.Priority, now, siteWait)}
	}

	groupReadyAt := group.Reservation.postpone(group.NextRequestAt, r.Priority, now)

	groupWait := computeWait(groupReadyAt, now)
	if groupWait > 0 {
		return PermitDecision{
			Wait:             groupWait,
			LimitedByGroup:   true,
			SiteReservation:  site.Reservation.addWaiter(r.Priority, now, groupWait),
			GroupReservation: group.Reservation.addWaiter(r.Priority, now, groupWait),
		}
	}

	return r.grantPermit(group, now)
}

func (r PermitRules) computeSiteReadyTime(state PermitState, now time.Time) time.Time {
	site := state.Site
	delay := r.computeDelay(state)

	readyAt := site.EndedAt.Add(delay)
	if site.HasActivePermit && site.EndedAt.After(now) {
		// The active request may end at any moment, and the delay starts then.
		readyAt = now.Add(max(delay, minPermitPollInterval))
	}

	return site.Reservation.postpone(readyAt, r.Priority, now)
}

func computeWait(readyAt, now time.Time) time.Duration {
	return min(readyAt.Sub(now), maxPermitWait)
}

// RequestOutcome is the result of the request that a permit covered.
type RequestOutcome struct {
	Sent       bool // false if no connection was established
	Status     int  // 0 if there was no response
	Abandoned  bool // the response was not read completely
	Throttled  bool
	RetryAfter time.Duration // the backoff that a throttling response requests
}

// ReleaseDecision is the state of a site after a request.
type ReleaseDecision struct {
	EndedAt      time.Time
	BackoffUntil time.Time // zero unless the request was throttled
	// GroupNextRequestAt is set if the request was throttled, after which the ramp-up starts anew.
	GroupNextRequestAt time.Time
	// Reservation is for the session's next request. It must not replace an unexpired one of higher priority.
	Reservation PriorityReservation
}

// DecideRelease returns the state of a site after a request that was sent, and that ended at now.
func (r PermitRules) DecideRelease(outcome RequestOutcome, now time.Time) ReleaseDecision {
	decision := ReleaseDecision{EndedAt: now}
	if outcome.Abandoned {
		// The server continues to send until it notices the closed connection.
		decision.EndedAt = now.Add(r.RequestDelay)
	}

	nextRequestAt := decision.EndedAt.Add(min(r.MinDelay(), maxPermitWait))
	decision.Reservation = PriorityReservation{Priority: r.Priority, ExpiresAt: nextRequestAt.Add(reservationGracePeriod)}

	if outcome.Throttled {
		decision.BackoffUntil = now.Add(outcome.RetryAfter + r.DelayMargin)
		decision.GroupNextRequestAt = now.Add(r.RampUp.computeInterval(0))
	}

	return decision
}
