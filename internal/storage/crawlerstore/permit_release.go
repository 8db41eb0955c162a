package crawlerstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ReleasePermit releases permit and logs outcome. If the request was throttled, it saves the site's backoff and the
// decision of crawlPolicy on a backoff of the whole rate limit group, and returns the end of the site's backoff.
func (r *Repository) ReleasePermit(
	ctx context.Context, permit RequestPermit, outcome policy.RequestOutcome, crawlPolicy policy.CrawlPolicy,
) (time.Time, error) {
	var backoffUntil time.Time
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if r.db.IsPostgres() && !outcome.Throttled {
			// If a crash loses this commit, the permit expires, which only delays the next request.
			if err := tx.Exec(ctx, `SET LOCAL synchronous_commit = off`); err != nil {
				return err
			}
		}

		if !outcome.Sent {
			return cancelPermit(ctx, tx, permit)
		}

		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}

		decision := permit.request.Rules.DecideRelease(outcome, now)
		if err := saveRelease(ctx, tx, permit, outcome, decision, now); err != nil {
			return err
		}

		if !outcome.Throttled {
			return nil
		}

		backoffUntil = decision.BackoffUntil
		if err := saveSiteBackoff(ctx, tx, permit.request.Site, backoffUntil); err != nil {
			return err
		}

		if err := restartRampUp(ctx, tx, permit.request.RateLimitGroup, decision.GroupNextRequestAt); err != nil {
			return err
		}

		return updateGroupBackoff(ctx, tx, permit.request.RateLimitGroup, crawlPolicy, now)
	})
	if err != nil {
		return backoffUntil, fmt.Errorf("release request permit for site %s: %w", permit.request.Site, err)
	}

	return backoffUntil, nil
}

// cancelPermit restores the site's state and deletes the log entry of a request that was not sent.
func cancelPermit(ctx context.Context, tx db.Tx, permit RequestPermit) error {
	logEntry := permit.request.Request

	err := tx.Exec(ctx, `UPDATE site_states SET permit_nonce = '', ended_at = ? WHERE site = ? AND permit_nonce = ?`,
		db.EncodeTime(permit.previousEndedAt), permit.request.Site, logEntry.Nonce)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `DELETE FROM request_log WHERE shop = ? AND sent_at = ? AND nonce = ?`,
		logEntry.Shop, db.EncodeTime(permit.GrantedAt), logEntry.Nonce)
}

// saveRelease saves decision, unless the permit was lost, and logs the response status.
func saveRelease(
	ctx context.Context, tx db.Tx, permit RequestPermit, outcome policy.RequestOutcome, decision policy.ReleaseDecision, now time.Time,
) error {
	// The CASE expressions keep an unexpired reservation of higher priority, which saves a SELECT per request.
	const query = `UPDATE site_states SET permit_nonce = '',
			responded_at = ?1, ended_at = ?2, crawl_delay_ms = ?3, rate_limit_group = ?4, throttled = ?5,
			reservation_priority = CASE WHEN reservation_priority < ?6 AND reservation_expires_at > ?1
				THEN reservation_priority ELSE ?6 END,
			reservation_expires_at = CASE WHEN reservation_priority < ?6 AND reservation_expires_at > ?1
				THEN reservation_expires_at ELSE ?7 END
		WHERE site = ?8 AND permit_nonce = ?9`

	request := permit.request
	logEntry := request.Request

	err := tx.Exec(ctx, query,
		db.EncodeTime(now), db.EncodeTime(decision.EndedAt), request.Rules.CrawlDelay.Milliseconds(),
		request.RateLimitGroup, db.EncodeBool(outcome.Throttled),
		int(decision.Reservation.Priority), db.EncodeTime(decision.Reservation.ExpiresAt),
		request.Site, logEntry.Nonce)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `UPDATE request_log SET status = ? WHERE shop = ? AND sent_at = ? AND nonce = ?`,
		outcome.Status, logEntry.Shop, db.EncodeTime(permit.GrantedAt), logEntry.Nonce)
}

// saveSiteBackoff extends the backoff of site, even if the permit was lost.
func saveSiteBackoff(ctx context.Context, tx db.Tx, site string, backoffUntil time.Time) error {
	return tx.Exec(ctx, `UPDATE site_states SET backoff_until = {greatest}(backoff_until, ?) WHERE site = ?`,
		db.EncodeTime(backoffUntil), site)
}

func restartRampUp(ctx context.Context, tx db.Tx, groupName string, nextRequestAt time.Time) error {
	return tx.Exec(ctx, `UPDATE rate_limit_groups SET unthrottled_count = 0, next_at = {greatest}(next_at, ?) WHERE name = ?`,
		db.EncodeTime(nextRequestAt), groupName)
}

// updateGroupBackoff loads the input of crawlPolicy.DecideGroupBackoff and saves its decision.
func updateGroupBackoff(ctx context.Context, tx db.Tx, groupName string, crawlPolicy policy.CrawlPolicy, now time.Time) error {
	group, err := lockRateLimitGroup(ctx, tx, groupName)
	if err != nil {
		return err
	}

	sample, err := sampleGroup(ctx, tx, groupName, group.ComputeSampleWindow(now))
	if err != nil {
		return err
	}

	decision := crawlPolicy.DecideGroupBackoff(group, sample, now)
	if !decision.Triggered {
		return nil
	}

	return tx.Exec(ctx, `UPDATE rate_limit_groups SET backoff_until = ?, backoff_ms = ? WHERE name = ?`,
		db.EncodeTime(decision.BackoffUntil), decision.Duration.Milliseconds(), groupName)
}

func sampleGroup(ctx context.Context, tx db.Tx, groupName string, window policy.SampleWindow) (policy.GroupSample, error) {
	const query = `SELECT count(*), count(nullif(throttled, 0)) FROM (
		SELECT throttled FROM site_states WHERE rate_limit_group = ? AND responded_at >= ? ORDER BY responded_at DESC LIMIT ?) AS latest`

	var sample policy.GroupSample
	err := tx.QueryRow(ctx, query, groupName, db.EncodeTime(window.Since), window.MaxSites).Scan(&sample.SiteCount, &sample.ThrottledCount)

	return sample, err
}
