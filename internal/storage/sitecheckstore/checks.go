package sitecheckstore

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// checkRequestCounter is incremented to serialize the transactions that create checks.
const checkRequestCounter = "checks_asked"

// ErrTooManyChecks means that a site has reached its hourly limit of checks.
var ErrTooManyChecks = errors.New("the site's hourly check limit is reached")

// Check is one health check of a site, from its request to its result.
type Check struct {
	ID, Domain         string
	Port               string // empty for the default ports
	Site               string
	StartURL           string // the origin at which the check starts
	RequestedAt        time.Time
	CurrentStep        string // what is being fetched
	CompletedStepCount int
	EndedAt            time.Time
	Report             string // JSON; empty while in progress, and after a refusal
	SavedState         string // JSON for the next check
	RefusalReason      string
}

// queryCheck returns the first check that matches whereClause, or db.ErrNotFound.
func queryCheck(ctx context.Context, session db.Session, whereClause string, args ...any) (Check, error) {
	const selectChecks = `SELECT id, domain, port, site, start_url, requested_at, current_step, completed_step_count,
		ended_at, report, saved_state, refusal_reason FROM checks `

	var check Check
	err := session.QueryRow(ctx, selectChecks+whereClause, args...).Scan(
		&check.ID, &check.Domain, &check.Port, &check.Site, &check.StartURL,
		db.ScanIntoTime(&check.RequestedAt), &check.CurrentStep, &check.CompletedStepCount,
		db.ScanIntoTime(&check.EndedAt), &check.Report, &check.SavedState, &check.RefusalReason,
	)

	return check, err
}

// GetCheck returns a check by its id, or db.ErrNotFound.
func (r *Repository) GetCheck(ctx context.Context, checkID string) (Check, error) {
	check, err := queryCheck(ctx, r.db.Session, `WHERE id = ?`, checkID)
	return check, db.WrapError(err, "get check %q", checkID)
}

// GetLatestCheck returns a domain's newest check that has a report, or db.ErrNotFound.
func (r *Repository) GetLatestCheck(ctx context.Context, domain string) (Check, error) {
	check, err := queryCheck(ctx, r.db.Session, `WHERE domain = ? AND report <> '' ORDER BY ended_at DESC LIMIT 1`, domain)
	return check, db.WrapError(err, "get latest check of domain %q", domain)
}

// ListLatestChecks returns the ID, Domain and Report of each domain's newest check of its default ports that has a report.
func (r *Repository) ListLatestChecks(ctx context.Context, domains []string) ([]Check, error) {
	checks, err := db.Collect(ctx, r.db.Session, func(row db.Scanner) (Check, error) {
		var check Check
		err := row.Scan(&check.ID, &check.Domain, &check.Report)

		return check, err
	}, `SELECT id, domain, report FROM checks WHERE id IN (
		SELECT (SELECT id FROM checks WHERE domain = d.domain AND port = '' AND report <> '' ORDER BY ended_at DESC LIMIT 1)
		FROM (SELECT DISTINCT domain FROM checks WHERE domain {in texts}) d)`, db.EncodeList(r.db.Session, domains))

	return checks, db.WrapError(err, "list latest checks of %d domains", len(domains))
}

// GetPreviousCheck returns the newest check that has a report and the domain and port of running, or db.ErrNotFound.
func (r *Repository) GetPreviousCheck(ctx context.Context, running Check) (Check, error) {
	check, err := queryCheck(ctx, r.db.Session,
		`WHERE domain = ? AND port = ? AND report <> '' ORDER BY ended_at DESC LIMIT 1`, running.Domain, running.Port)

	return check, db.WrapError(err, "get previous check of domain %q", running.Domain)
}

// GetOrCreateCheck returns the check with the domain and port of requested that is in progress, or whose report is
// younger than maxReportAge. If there is none, it inserts requested, or returns ErrTooManyChecks if the site had
// maxPerHour checks in the last hour. A maxPerHour of 0 means no limit.
func (r *Repository) GetOrCreateCheck(ctx context.Context, requested Check, maxReportAge time.Duration, maxPerHour int) (Check, error) {
	var check Check

	err := r.db.Write(ctx, func(tx db.Tx) error {
		if _, err := tx.IncrementCounter(ctx, checkRequestCounter, 1); err != nil {
			return err
		}

		now := tx.DB.Now()

		var err error
		check, err = queryCheck(ctx, tx.Session, `WHERE domain = ? AND port = ? AND (ended_at = 0 OR ended_at > ? AND report <> '') LIMIT 1`,
			requested.Domain, requested.Port, db.EncodeTime(now.Add(-maxReportAge)))
		if !errors.Is(err, db.ErrNotFound) {
			return err
		}

		recentCount, err := db.QueryValue[int](ctx, tx.Session, `SELECT count(*) FROM checks WHERE site = ? AND requested_at > ?`,
			requested.Site, db.EncodeTime(now.Add(-time.Hour)))
		if err != nil {
			return err
		}

		if maxPerHour > 0 && recentCount >= maxPerHour {
			return ErrTooManyChecks
		}

		check = requested

		return tx.Exec(ctx, `INSERT INTO checks (id, domain, port, site, start_url, requested_at) VALUES (?, ?, ?, ?, ?, ?)`,
			check.ID, check.Domain, check.Port, check.Site, check.StartURL, db.EncodeTime(now))
	})

	return check, db.WrapError(err, "get or create check of domain %q", requested.Domain)
}

// UpdateCheck stores the progress or the result of a check, under the lease of its site.
func (r *Repository) UpdateCheck(ctx context.Context, lease db.Lease, check Check) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		redactor, err := assessmentstore.QueryRedactor(ctx, tx.Session)
		if err != nil {
			return err
		}

		return tx.Exec(ctx, `UPDATE checks
			SET current_step = ?, completed_step_count = ?, ended_at = ?, report = ?, saved_state = ?, refusal_reason = ? WHERE id = ?`,
			check.CurrentStep, check.CompletedStepCount, db.EncodeTime(check.EndedAt),
			redactor.RedactText(check.Report), redactor.RedactText(check.SavedState), check.RefusalReason, check.ID)
	})

	return db.WrapError(err, "update check %q of domain %q", check.ID, check.Domain)
}

// PruneChecks deletes the checks that were requested before a time.
func (r *Repository) PruneChecks(ctx context.Context, before time.Time) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM checks WHERE requested_at < ?`, db.EncodeTime(before))
	return db.WrapError(err, "prune checks before %v", before)
}
