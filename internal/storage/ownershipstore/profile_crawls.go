package ownershipstore

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ProfileCrawl is the latest crawl that an organization requested for its profile.
type ProfileCrawl struct {
	Domain                  string
	RequestedAt, ActiveAt   time.Time
	Ended                   bool
	Running                 bool // also false if its process crashed
	PageCount, RequestCount int
	FailureReason           string
}

// GetProfileCrawl returns the latest profile crawl of a domain, or db.ErrNotFound. The job is that of the crawl's lease.
func (r *Repository) GetProfileCrawl(ctx context.Context, domain, job string) (ProfileCrawl, error) {
	crawl, err := queryProfileCrawl(ctx, r.db.Session, domain, job, r.db.Now())
	return crawl, db.WrapError(err, "get profile crawl of organization %q", domain)
}

func queryProfileCrawl(ctx context.Context, session db.Session, domain, job string, now time.Time) (ProfileCrawl, error) {
	row := session.QueryRow(ctx, `SELECT domain, requested_at, active_at, ended = 1, page_count, request_count, failure_reason,
			EXISTS (SELECT 1 FROM leases WHERE shop = ?1 AND job = ?2 AND expires_at > ?3)
		FROM profile_crawls WHERE domain = ?1`, domain, job, db.EncodeTime(now))

	var crawl ProfileCrawl
	var isLeased bool

	err := row.Scan(&crawl.Domain, db.ScanIntoTime(&crawl.RequestedAt), db.ScanIntoTime(&crawl.ActiveAt), &crawl.Ended,
		&crawl.PageCount, &crawl.RequestCount, &crawl.FailureReason, &isLeased)
	if err != nil {
		return ProfileCrawl{}, err
	}

	// A new crawl has db.LeaseTTL to acquire its lease.
	isStarting := now.Sub(crawl.RequestedAt) < db.LeaseTTL
	crawl.Running = !crawl.Ended && (isLeased || isStarting)

	return crawl, nil
}

// StartProfileCrawl records and returns a new crawl. If the latest is running or was active within minInterval,
// it returns that one instead, and isNew is false.
func (r *Repository) StartProfileCrawl(
	ctx context.Context, domain, job string, minInterval time.Duration,
) (crawl ProfileCrawl, isNew bool, err error) {
	err = r.writeWithProfileLock(ctx, domain, func(tx db.Tx) error {
		now := r.db.Now().Truncate(time.Millisecond)

		latest, err := queryProfileCrawl(ctx, tx.Session, domain, job, now)
		isFirst := errors.Is(err, db.ErrNotFound)

		if err != nil && !isFirst {
			return err
		}

		isNew = isFirst || !latest.Running && now.Sub(latest.ActiveAt) >= minInterval
		if !isNew {
			crawl = latest
			return nil
		}

		crawl = ProfileCrawl{Domain: domain, RequestedAt: now, ActiveAt: now, Running: true}

		return tx.Exec(ctx, `INSERT INTO profile_crawls (domain, requested_at, active_at, ended, page_count, request_count, failure_reason)
			VALUES (?1, ?2, ?2, 0, 0, 0, '')
			ON CONFLICT (domain) DO UPDATE SET requested_at = ?2, active_at = ?2, ended = 0, page_count = 0, request_count = 0, failure_reason = ''`,
			domain, db.EncodeTime(now))
	})

	return crawl, isNew, db.WrapError(err, "start profile crawl of organization %q", domain)
}

// UpdateProfileCrawl stores the progress or the end of a crawl, and its suggestions. It returns db.ErrNotFound if a new
// proof ended the crawl. A crawl that ends successfully deletes the unedited suggestions that it did not find again.
func (r *Repository) UpdateProfileCrawl(ctx context.Context, lease db.Lease, crawl ProfileCrawl, suggestions []ProfileEntry) error {
	err := r.writeWithProfileLock(ctx, crawl.Domain, func(tx db.Tx) error {
		if err := tx.RenewLease(ctx, lease); err != nil {
			return err
		}

		err := tx.ExecExisting(ctx, `UPDATE profile_crawls SET active_at = ?, ended = ?, page_count = ?, request_count = ?, failure_reason = ?
			WHERE domain = ? AND requested_at = ? AND ended = 0`,
			db.EncodeTime(r.db.Now()), db.EncodeBool(crawl.Ended), crawl.PageCount, crawl.RequestCount, crawl.FailureReason,
			crawl.Domain, db.EncodeTime(crawl.RequestedAt))
		if err != nil {
			return err
		}

		fingerprints := make([]string, len(suggestions))
		for i, suggestion := range suggestions {
			fingerprints[i] = suggestion.Fingerprint

			if _, err := upsertProfileSuggestion(ctx, tx, crawl.Domain, suggestion); err != nil {
				return err
			}
		}

		if !crawl.Ended || crawl.FailureReason != "" {
			return nil
		}

		return tx.Exec(ctx, `DELETE FROM profile_entries WHERE domain = ? AND status = 'suggested' AND edited = 0 AND NOT (fingerprint {in texts})`,
			crawl.Domain, db.EncodeList(tx.Session, fingerprints))
	})

	return db.WrapError(err, "update profile crawl of organization %q", crawl.Domain)
}
