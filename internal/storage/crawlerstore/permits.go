package crawlerstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// PermitTTL is how long a permit lasts without renewal, and therefore how long a killed process blocks a site.
const PermitTTL = db.LeaseTTL

// The reasons why a permit is denied or lost.
var (
	ErrOptedOut          = errors.New("shop owner has opted out")
	ErrDailyLimitReached = errors.New("daily request limit reached")
	ErrRobotsOutdated    = errors.New("robots.txt that allowed the request is outdated")
	ErrPermitLost        = errors.New("request permit expired")
)

// PermitRequest requests the exclusive right to send one request to a site.
type PermitRequest struct {
	Request        LoggedRequest // logged when the permit is granted; its nonce identifies the permit
	Site           string
	RateLimitGroup string
	Rules          policy.PermitRules
	PairedHost     string // the name of another host whose request delays and backoff also apply, or empty

	// The remaining fields are preconditions, which are checked in the transaction that grants the permit.

	Lease       db.Lease
	OptOutShops []string // ErrOptedOut if any of them has opted out
	MaxPerDay   int      // ErrDailyLimitReached after this many requests of Request.Kind to Request.Shop; 0 is unlimited

	// ErrRobotsOutdated if the origin has a newer robots.txt or this one has expired. An empty origin skips the check.
	RobotsOrigin    string
	RobotsFetchedAt time.Time
	RobotsExpiresAt time.Time
}

// RequestPermit is the exclusive right to send one request to a site. Its holder must pass it to ReleasePermit.
type RequestPermit struct {
	GrantedAt time.Time

	request         PermitRequest
	previousEndedAt time.Time // restored if the request is not sent
}

// PermitDecision is the result of AcquirePermit.
type PermitDecision struct {
	policy.PermitDecision
	Permit              RequestPermit // valid only if Granted
	LimitedByPairedHost bool          // the backoff is that of PermitRequest.PairedHost
}

// AcquirePermit applies request.Rules to the stored state and saves their decision. It never waits for a permit.
func (r *Repository) AcquirePermit(ctx context.Context, request PermitRequest) (PermitDecision, error) {
	request.Request.Nonce = truncateNonce(request.Request.Nonce)

	var decision PermitDecision
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := checkPermitPreconditions(ctx, tx, request); err != nil {
			return err
		}

		state, err := lockPermitState(ctx, tx, request)
		if err != nil {
			return err
		}

		pairedBackoffUntil, err := applyPairedHost(ctx, tx, request.PairedHost, &state)
		if err != nil {
			return err
		}

		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}

		now = now.Truncate(time.Millisecond) // GrantedAt is part of the request log's key

		if pairedBackoffUntil.After(now) {
			decision = PermitDecision{BackoffUntil: pairedBackoffUntil, LimitedByPairedHost: true}
			return nil
		}

		decision = PermitDecision{PermitDecision: request.Rules.DecidePermit(state, now)}
		if !decision.Granted {
			return saveReservations(ctx, tx, request, decision.PermitDecision)
		}

		decision.Permit = RequestPermit{GrantedAt: now, request: request, previousEndedAt: state.Site.EndedAt}
		return saveGrant(ctx, tx, decision.Permit, decision.PermitDecision)
	})
	if err != nil {
		return PermitDecision{}, fmt.Errorf("acquire request permit for site %s: %w", request.Site, err)
	}

	return decision, nil
}

func checkPermitPreconditions(ctx context.Context, tx db.Tx, request PermitRequest) error {
	if err := tx.RenewLease(ctx, request.Lease); err != nil {
		return err
	}

	for _, shopName := range request.OptOutShops {
		isOptedOut, err := ownershipstore.QueryOptedOut(ctx, tx.Session, shopName)
		if err != nil {
			return err
		}

		if isOptedOut {
			return ErrOptedOut
		}
	}

	if err := checkRobotsCurrent(ctx, tx, request); err != nil {
		return err
	}

	return checkDailyLimit(ctx, tx, request)
}

func checkRobotsCurrent(ctx context.Context, tx db.Tx, request PermitRequest) error {
	if request.RobotsOrigin == "" {
		return nil
	}

	const query = `SELECT count(*) FROM robots_files WHERE origin = ? AND fetched_at > ?`

	var newerFileCount int
	if err := tx.QueryRow(ctx, query, request.RobotsOrigin, db.EncodeTime(request.RobotsFetchedAt)).Scan(&newerFileCount); err != nil {
		return err
	}

	if newerFileCount > 0 || tx.DB.Now().After(request.RobotsExpiresAt) {
		return ErrRobotsOutdated
	}

	return nil
}

func checkDailyLimit(ctx context.Context, tx db.Tx, request PermitRequest) error {
	if request.MaxPerDay == 0 {
		return nil
	}

	const query = `SELECT count(*) FROM request_log WHERE shop = ? AND sent_at > ? AND kind = ?`
	windowStart := tx.DB.Now().Add(-policy.DailyQuotaWindow)

	var requestCount int
	if err := tx.QueryRow(ctx, query, request.Request.Shop, db.EncodeTime(windowStart), request.Request.Kind).Scan(&requestCount); err != nil {
		return err
	}

	if requestCount >= request.MaxPerDay {
		return ErrDailyLimitReached
	}

	return nil
}

// lockPermitState locks the site before its rate limit group, as every transaction that locks both must.
func lockPermitState(ctx context.Context, tx db.Tx, request PermitRequest) (policy.PermitState, error) {
	delays, err := queryRequestDelays(ctx, tx.Session, request.Request.Shop)
	if err != nil {
		return policy.PermitState{}, err
	}

	site, err := lockSite(ctx, tx, request.Site)
	if err != nil {
		return policy.PermitState{}, err
	}

	group, err := lockRateLimitGroup(ctx, tx, request.RateLimitGroup)
	if err != nil {
		return policy.PermitState{}, err
	}

	return policy.PermitState{
		Site:          site,
		Group:         group,
		OperatorDelay: delays[RequestDelayByOperator],
		OwnerDelay:    delays[RequestDelayByOwner],
	}, nil
}

// saveReservations saves the reservations of a decision to wait. A backoff decision has none.
func saveReservations(ctx context.Context, tx db.Tx, request PermitRequest, decision policy.PermitDecision) error {
	if decision.Wait == 0 {
		return nil
	}

	if decision.LimitedByGroup {
		err := tx.Exec(ctx, `UPDATE rate_limit_groups SET reservation_priority = ?, reservation_expires_at = ? WHERE name = ?`,
			int(decision.GroupReservation.Priority), db.EncodeTime(decision.GroupReservation.ExpiresAt), request.RateLimitGroup)
		if err != nil {
			return err
		}
	}

	return tx.Exec(ctx, `UPDATE site_states SET reservation_priority = ?, reservation_expires_at = ? WHERE site = ?`,
		int(decision.SiteReservation.Priority), db.EncodeTime(decision.SiteReservation.ExpiresAt), request.Site)
}

// saveGrant marks permit as active, clears both reservations and logs the request.
func saveGrant(ctx context.Context, tx db.Tx, permit RequestPermit, decision policy.PermitDecision) error {
	logEntry := permit.request.Request
	expiresAt := permit.GrantedAt.Add(PermitTTL)

	err := tx.Exec(ctx, `UPDATE site_states SET permit_nonce = ?, ended_at = ?, reservation_expires_at = 0 WHERE site = ?`,
		logEntry.Nonce, db.EncodeTime(expiresAt), permit.request.Site)
	if err != nil {
		return err
	}

	err = tx.Exec(ctx, `UPDATE rate_limit_groups SET next_at = ?, unthrottled_count = ?, reservation_expires_at = 0 WHERE name = ?`,
		db.EncodeTime(decision.GroupNextRequestAt), decision.GroupUnthrottledCount, permit.request.RateLimitGroup)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `INSERT INTO request_log (shop, sent_at, nonce, job, kind, url) VALUES (?, ?, ?, ?, ?, ?)`,
		logEntry.Shop, db.EncodeTime(permit.GrantedAt), logEntry.Nonce, logEntry.Job, logEntry.Kind, logEntry.URL)
}

// RenewPermit extends permit to PermitTTL from now, and returns its new expiry or ErrPermitLost.
func (r *Repository) RenewPermit(ctx context.Context, permit RequestPermit) (time.Time, error) {
	var expiresAt time.Time
	err := r.db.Write(ctx, func(tx db.Tx) error {
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}

		expiresAt = now.Add(PermitTTL)

		rowCount, err := tx.ExecCount(ctx, `UPDATE site_states SET ended_at = ? WHERE site = ? AND permit_nonce = ?`,
			db.EncodeTime(expiresAt), permit.request.Site, permit.request.Request.Nonce)
		if err != nil {
			return err
		}

		if rowCount == 0 {
			return ErrPermitLost
		}

		return nil
	})
	if err != nil {
		return time.Time{}, fmt.Errorf("renew request permit for site %s: %w", permit.request.Site, err)
	}

	return expiresAt, nil
}
